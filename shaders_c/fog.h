/* Fog whose density falls exponentially with height. Its integral along a straight line has a
 * closed form, and Beer's law turns that into the share of light that gets through. */
#ifndef SGI_SHADERS_FOG_H
#define SGI_SHADERS_FOG_H

#include "base/lanes.h"

#include <softgi/effects.h>

/* e^x within 0.0003%, by a power of two and a Taylor series. It is constant beyond 60 either way.
 */
VINLINE vfloat exponential(vfloat x)
{
    x = vclamp(x, -60.0f, 60.0f);
    vint twos = vround(x * 1.442695f);
    x -= vto_float(twos) * 0.6931472f;
    return vpower_of_two(twos) *
           (1.0f + x * (1.0f + x * (0.5f + x * (1.0f / 6 + x * (1.0f / 24 + x * (1.0f / 120))))));
}

/* The mean of e^-t from 0 to x. */
VINLINE vfloat mean_falloff(vfloat x)
{
    const float small = 0.25f; /* below this, the difference would lose its digits */
    return vselect(x < small, 1.0f - x * (0.5f - x * (1.0f / 6 - x * (1.0f / 24))),
                   (1.0f - exponential(-x)) / vmax(x, vsplat(small)));
}

/* The share of light that reaches the camera over `length` metres of a ray, which leaves it at
 * `height` and gains `slope` of height in each metre. */
VINLINE vfloat fog_transmittance(const sgi_fog *fog, vfloat height, vfloat slope, vfloat length)
{
    vfloat metres = vmax(length - fog->start, vsplat(0.0f));
    if (fog->thickness > 0.0f) {
        vfloat rise = slope * metres;
        vfloat lowest = height + slope * fog->start + vmin(rise, vsplat(0.0f));
        float per_height = 1.0f / (fog->thickness > 1e-15f ? fog->thickness : 1e-15f);
        metres *= mean_falloff(vabs(rise) * per_height);
        metres *= exponential((fog->height - lowest) * per_height);
    }
    return exponential(-fog->density * metres);
}

#endif
