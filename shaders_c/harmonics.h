/* Light probes: L2 spherical harmonics in the form of appendix A10 of Sloan, "Stupid Spherical
 * Harmonics Tricks" (2008). */
#ifndef SGI_SHADERS_HARMONICS_H
#define SGI_SHADERS_HARMONICS_H

#include "shaders_c/lanes.h"

#include <softgi/probes.h>

VINLINE vfloat harmonics_channel(const sgi_sh_vectors *sh, int channel, vvec3 n)
{
    const float *a = sh->a[channel], *b = sh->b[channel];
    vfloat linear = a[3] + a[0] * n.x + a[1] * n.y + a[2] * n.z;
    vfloat quadratic = b[0] * (n.x * n.y) + b[1] * (n.y * n.z) + b[2] * (n.z * n.z) +
                       b[3] * (n.z * n.x) + sh->c[channel] * (n.x * n.x - n.y * n.y);
    return vmax(linear + quadratic, vsplat(0.0f));
}

/* Irradiance / pi for a unit normal. Never negative. */
VINLINE vvec3 harmonics_evaluate(const sgi_sh_vectors *sh, vvec3 normal)
{
    return (vvec3){harmonics_channel(sh, 0, normal), harmonics_channel(sh, 1, normal),
                   harmonics_channel(sh, 2, normal)};
}

#endif
