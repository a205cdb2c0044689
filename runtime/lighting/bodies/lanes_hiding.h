/* How the bodies change a point's irradiance. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_BODIES_LANES_HIDING_H
#define SGI_LIGHTING_BODIES_LANES_HIDING_H

#include "base/lanes_color.h"

/* The share of a point's irradiance that is left. What is hidden is known only from the probes
 * around the bodies, so it is taken to be at most as much brighter than the point's mean as L2
 * harmonics can show. As bodies fill the view it tends to that mean, so that nothing is left, but
 * by no more than that factor: the rest is light that probes lack, such as a Subtractive sun. */
VINLINE vfloat unhidden_share(vfloat covered, vfloat hidden_luminance, vvec3 irradiance)
{
    const float most_contrast = 4.0f;
    vfloat share =
        vmin(hidden_luminance / (luminance(irradiance) + 1e-30f), covered * most_contrast);
    return vsaturate(1.0f - vmin(vlerp(share, covered, covered), share * most_contrast));
}

#endif
