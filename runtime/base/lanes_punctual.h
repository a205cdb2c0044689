/* The formulas of punctual.h, with a point in each lane. Only for *.simd.c files. */
#ifndef SGI_BASE_LANES_PUNCTUAL_H
#define SGI_BASE_LANES_PUNCTUAL_H

#include "base/lanes_rectangle.h"

VINLINE vfloat range_window(const sgi_punctual *light, vfloat distance2)
{
    vfloat reach2 = distance2 * light->inverse_range2;
    return vmax(1.0f - reach2 * reach2, vsplat(0.0f));
}

VINLINE vfloat cone_falloff(const sgi_punctual *light, vfloat cosine)
{
    vfloat ramp = vsaturate(cosine * light->cone_scale + light->cone_offset);
    return ramp * ramp;
}

typedef struct vincident {
    vvec3 toward;       /* unit */
    vfloat attenuation; /* of the light's power */
} vincident;

/* For any light but an area light. */
VINLINE vincident point_incident(const sgi_punctual *light, vvec3 position)
{
    if (light->directional)
        return (vincident){vsplat3(light->toward), vsplat(1.0f)};
    vvec3 offset = vsub3(vsplat3(light->position), position);
    vfloat distance2 = vmax(vdot3(offset, offset), vsplat(SGI_MIN_LIGHT_DISTANCE2));
    vfloat nearness = vrsqrt(distance2);
    vvec3 toward = vscale3(offset, nearness);
    return (vincident){toward, nearness * nearness * range_window(light, distance2) *
                                   cone_falloff(light, vdot3(toward, vsplat3(light->toward)))};
}

VINLINE vincident area_incident(const sgi_punctual *light, vvec3 position, vvec3 normal)
{
    rectangle_outline outline;
    if (!outline_rectangle(light, &position, &normal, &outline))
        return (vincident){vsplat3(light->toward), vsplat(0.0f)};
    vvec3 sum = polygon_irradiance(outline.corners, outline.count);
    vvec3 offset = vsub3(vsplat3(light->position), position), toward = vnormalize3(sum);
    return (vincident){toward, vdot3(sum, toward) * outline.radiance *
                                   range_window(light, vdot3(offset, offset))};
}

/* Any light on a surface, without its cookie. */
VINLINE vincident surface_incident(const sgi_punctual *light, vvec3 position, vvec3 normal)
{
    return light->area ? area_incident(light, position, normal) : point_incident(light, position);
}

/* The same at a point in the air. */
VINLINE vincident punctual_incident(const sgi_punctual *light, vvec3 position)
{
    return surface_incident(light, position, vgrey3(vsplat(0.0f)));
}

#endif
