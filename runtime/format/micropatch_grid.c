#include "format/micropatch_grid.h"

/* So a surfel has three or more, and can follow a wall or the border of a material. */
static const float PATCHES_PER_SPACING = 1.8f;

enum { SLIVER_COLUMNS = 4 }; /* at most this many times what the triangle's width needs */

static uint32_t steps_over(float length, float size, float most)
{
    return (uint32_t)fminf(fmaxf(ceilf(length / size), 1.0f), most);
}

/* The apex faces the shortest edge, so that micropatches are as near square as they can be. */
sgi_micropatch_grid sgi_grid_plan(const vec3s corners[3], float spacing)
{
    float edges[3];
    uint32_t apex = 0;
    for (uint32_t i = 0; i < 3; i++) {
        edges[i] = glms_vec3_distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        apex = edges[i] < edges[apex] ? i : apex;
    }
    float size = spacing / PATCHES_PER_SPACING, longest = glms_vec3_max(sgi_v3(edges));
    uint32_t across =
        steps_over(2.0f * sgi_triangle_area(corners) / longest, size, SGI_GRID_MAX_COLUMNS);
    uint32_t columns =
        SGI_MIN(steps_over(edges[apex], size, SGI_GRID_MAX_COLUMNS), SLIVER_COLUMNS * across);
    return (sgi_micropatch_grid){{SGI_NONE, SGI_NONE},
                                 (uint16_t)steps_over(longest, size, UINT16_MAX),
                                 (uint16_t)(columns | apex << SGI_GRID_APEX_SHIFT),
                                 spacing};
}

vec3s sgi_grid_point(const sgi_micropatch_grid *grid, uint32_t patch, vec2s square)
{
    uint32_t columns = sgi_grid_columns(grid), apex = sgi_grid_apex(grid);
    uint32_t row = patch / columns, column = patch % columns;
    /* A row narrows toward the apex; the root spreads `square` evenly over its area. */
    float wide = (float)(grid->rows - row), narrow = wide - 1.0f;
    float width = sqrtf(glm_lerp(wide * wide, narrow * narrow, square.y)) / grid->rows;
    float across = ((float)column + square.x) / (float)columns;
    vec3s weights;
    weights.raw[apex] = 1.0f - width;
    weights.raw[(apex + 1) % 3] = width * across;
    weights.raw[(apex + 2) % 3] = width * (1.0f - across);
    return weights;
}
