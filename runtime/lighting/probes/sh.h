/* L2 spherical harmonics, in the basis of Sloan's "Stupid Spherical Harmonics Tricks" (2008). */
#ifndef SGI_LIGHTING_PROBES_SH_H
#define SGI_LIGHTING_PROBES_SH_H

#include "base/maths.h"

#include <softgi/probes.h>

/* Each basis function is one of these times 1, y, z, x, xy, yz, 3zz - 1, xz or xx - yy. */
static const float SGI_SH_CONSTANTS[9] = {0.28209479f,  -0.48860251f, 0.48860251f,
                                          -0.48860251f, 1.09254843f,  -1.09254843f,
                                          0.31539157f,  -1.09254843f, 0.54627422f};

/* Convolving with the clamped cosine over pi scales each band by this. */
static const float SGI_SH_COSINE[9] = {1.0f,  2.0f / 3, 2.0f / 3, 2.0f / 3, 0.25f,
                                       0.25f, 0.25f,    0.25f,    0.25f};

/* From a coefficient of radiance to the factor of its polynomial in irradiance / pi. */
static inline float sgi_sh_shading_factor(int coefficient)
{
    return SGI_SH_CONSTANTS[coefficient] * SGI_SH_COSINE[coefficient];
}

static inline void sgi_sh_basis(vec3s unit, float basis[9])
{
    float x = unit.x, y = unit.y, z = unit.z;
    float polynomials[9] = {1.0f, y, z, x, x * y, y * z, 3.0f * z * z - 1.0f, x * z, x * x - y * y};
    for (int i = 0; i < 9; i++)
        basis[i] = SGI_SH_CONSTANTS[i] * polynomials[i];
}

/* Adds light from one direction: `amount` is its radiance times its solid angle. */
static inline void sgi_sh_add(sgi_sh *sh, vec3s toward, vec3s amount)
{
    float basis[9];
    sgi_sh_basis(toward, basis);
    for (int channel = 0; channel < 3; channel++)
        for (int i = 0; i < 9; i++)
            sh->c[9 * channel + i] += basis[i] * amount.raw[channel];
}

struct sgi_coarse_sky;
/* The open sky's probe. Only a sky of that type needs an `image`. */
sgi_sh sgi_sh_from_sky(const sgi_sky *sky, const struct sgi_coarse_sky *image);

#endif
