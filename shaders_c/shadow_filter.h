/* Percentage-closer filtering (Reeves, Salesin and Cook 1987) of one page of a shadow map. */
#ifndef SGI_SHADERS_SHADOW_FILTER_H
#define SGI_SHADERS_SHADOW_FILTER_H

#include "shaders_c/lanes_raster.h"
#include "shadows/maps.h"

/* A point on a surface, in a page's terms. Depth is greater toward the light. */
typedef struct shadow_receiver {
    vfloat x, y;             /* from the centre of the nearest texel, within half a texel */
    vfloat depth;            /* with its bias */
    vfloat slope_x, slope_y; /* of the surface's depth, a texel */
} shadow_receiver;

/* Quadratic B-spline weights of the three nearest texels. */
VINLINE void spline_weights(vfloat offset, vfloat weights[3])
{
    weights[0] = 0.5f * (0.5f - offset) * (0.5f - offset);
    weights[2] = weights[0] + offset;
    weights[1] = 1.0f - weights[0] - weights[2];
}

/* `corner` indexes the first of the 3x3 texels. A texel casts a shadow if it is nearer the light
 * than both the point and the surface's plane there, so a plane never shadows itself. */
VINLINE vfloat filter_shadow(const sgi_shadow_page *page, vint corner, shadow_receiver receiver)
{
    uint32_t index[LANES];
    vstore_indices(index, corner);
    vfloat across[3], down[3];
    spline_weights(receiver.x, across);
    spline_weights(receiver.y, down);
    vfloat first = receiver.depth - (receiver.x + 1.0f) * receiver.slope_x -
                   (receiver.y + 1.0f) * receiver.slope_y;
    vfloat shadow = {0};
    VUNROLL
    for (int row = 0; row < 3; row++) {
        vint casters[4];
        vload_records(page->depth + row * SGI_PAGE_SIZE, index, sizeof(float), casters);
        vfloat plane = first + (float)row * receiver.slope_y, sum = {0};
        VUNROLL
        for (int column = 0; column < 3; column++) {
            sum = vadd_where_greater((vfloat)casters[column], vmax(plane, receiver.depth), sum,
                                     across[column]);
            plane += receiver.slope_x;
        }
        shadow += sum * down[row];
    }
    /* The weights sum to 1 only roughly, and full shadow must be 0. */
    return vmax(1.0f - 1.00001f * shadow, vsplat(0.0f));
}

#endif
