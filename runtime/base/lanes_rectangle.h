/* An area light as a point in each lane sees it: the sum of punctual.c. Only for *.simd.c files. */
#ifndef SGI_BASE_LANES_RECTANGLE_H
#define SGI_BASE_LANES_RECTANGLE_H

#include "base/lanes.h"
#include "base/punctual.h"

/* The part of a rectangle that is above the horizon. */
typedef struct rectangle_outline {
    vvec3 corners[8]; /* unit directions, in order; neighbours may be equal */
    int count;
    vfloat radiance; /* for a power of 1, before the range; 0 where none of it shows */
} rectangle_outline;

/* The angle between two unit vectors, times the normal of their plane. */
VINLINE vvec3 edge_term(vvec3 from, vvec3 to)
{
    vvec3 across = vcross3(from, vsub3(to, from));
    vfloat cosine = vdot3(from, to), t = 1.0f - vabs(cosine), ratio = SGI_ANGLE_OVER_SINE(t);
    if (vany(cosine < 0.0f))
        ratio =
            vselect(cosine < 0.0f, SGI_PI * vrsqrt(vdot3(across, across) + 1e-30f) - ratio, ratio);
    return vscale3(across, ratio);
}

/* Each edge keeps two ends. One that is wholly below shrinks to where the outline went under. */
VINLINE void cut_at_horizon(const vfloat heights[4], vvec3 corners[8])
{
    vvec3 ends[8], exit = corners[0];
    for (int i = 0; i < 4; i++) {
        int next = (i + 1) % 4;
        vint starts = heights[i] >= 0.0f, goes_on = heights[next] >= 0.0f;
        vvec3 crossing = vlerp3(corners[i], corners[next],
                                vkeep(starts ^ goes_on, heights[i] / (heights[i] - heights[next])));
        ends[2 * i] = vselect3(starts, corners[i], crossing);
        ends[2 * i + 1] = vselect3(goes_on, corners[next], crossing);
        exit = vselect3(starts & ~goes_on, crossing, exit);
    }
    for (int i = 0; i < 8; i++)
        corners[i] =
            vselect3((heights[i / 2] < 0.0f) & (heights[(i / 2 + 1) % 4] < 0.0f), exit, ends[i]);
}

/* A zero normal has no horizon. False if no lane sees any of the light. */
static __attribute__((noinline, unused)) bool outline_rectangle(const sgi_punctual *light,
                                                                const vvec3 *position,
                                                                const vvec3 *normal,
                                                                rectangle_outline *outline)
{
    vvec3 offset = vsub3(vsplat3(light->position), *position);
    vfloat distance2 = vdot3(offset, offset);
    vfloat least = SGI_LEAST_HALF_ANGLE * distance2 * vrsqrt_rough(distance2);
    vfloat width = vmax(least, vsplat(light->half_size[0]));
    vfloat height = vmax(least, vsplat(light->half_size[1])), heights[4];
    vint seen = {0}, cut = {0};
    for (int i = 0; i < 4; i++) {
        outline->corners[i] =
            vmadd3(vmadd3(offset, vsplat3(light->axes[0]), i % 3 ? width : -width),
                   vsplat3(light->axes[1]), i / 2 ? height : -height);
        heights[i] = vdot3(outline->corners[i], *normal);
        seen |= heights[i] >= 0.0f;
        cut |= heights[i] < 0.0f;
    }
    seen &= (vdot3(offset, vsplat3(light->toward)) > light->clearance) &
            (distance2 * light->inverse_range2 < 1.0f);
    if (!vany(seen))
        return false;
    outline->radiance = vkeep(seen, 0.25f / (width * height));
    outline->count = vany(seen & cut) ? 8 : 4;
    if (outline->count == 8)
        cut_at_horizon(heights, outline->corners);
    for (int i = 0; i < outline->count; i++)
        outline->corners[i] = vnormalize3(outline->corners[i]);
    return true;
}

/* The vector irradiance from a polygon of radiance 1, whose corners are unit directions. */
static __attribute__((noinline, unused)) vvec3 polygon_irradiance(const vvec3 *corners, int count)
{
    vvec3 sum = vgrey3(vsplat(0.0f)), from = corners[count - 1];
    for (int i = 0; i < count; from = corners[i++])
        sum = vadd3(sum, edge_term(from, corners[i]));
    return vscale3(sum, vsplat(0.5f));
}

#endif
