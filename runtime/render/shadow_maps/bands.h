/* The bands into which a penumbra's casters are sorted, by its width. Only for *.simd.c files.
 *
 * Band 0 is the sharp shadow. Band k is filtered over blocks 2^k texels wide, which gives the
 * penumbra of a disc whose image has about that radius. */
#ifndef SGI_RENDER_SHADOW_MAPS_BANDS_H
#define SGI_RENDER_SHADOW_MAPS_BANDS_H

#include "render/shadow_maps/windows.h"
#include "shaders_c/shadow_map.h"

/* About a lamp, the widest blocks are the texels of this level: a quarter of a radian. Their
 * windows fit the one page that a face has, SGI_BLOCK_LEVELS lower. */
enum { WIDEST_LAMP_BAND = -2, MOST_BANDS = 16 };

/* With this, a filtered edge agrees with that of a disc half way out. */
#define BLOCKS_A_RADIUS 1.08f

/* In blocks: next to nothing of a window's weight is farther from its point. */
#define WINDOW_REACH 2.0f

/* How much larger a lamp's source looks in the corner of a face than in its middle. */
#define GREATEST_STRETCH 1.32f

/* A caster this share of the way to the one right over the point, or more, is no sign of light,
 * even in the plane of the point's own surface. It stops being one from half as far. */
#define NO_SIGN_OF_LIGHT 0.4f

/* As sgi_cell_range, with no room for peaks between the texels. That room is as high as the texels
 * scatter, so their top is half way from the floor to the ceiling. */
VINLINE sgi_depth_range texel_range(const sgi_shadow_page *page, uint32_t column, uint32_t row)
{
    const sgi_shadow_cell *cell = &page->cells[row * SGI_CELL_PITCH + column];
    sgi_depth_range range = sgi_cell_range(page, column, row);
    float steepness = __builtin_fabsf(cell->slope_x) + __builtin_fabsf(cell->slope_y);
    range.ceiling -= SGI_MAX(0.5f * (cell->ceiling - cell->floor) - steepness, 0.0f);
    return range;
}

/* The radius of the penumbra, in a level's texels, for each unit of its depth between the caster
 * and the point. */
VINLINE float texels_a_depth(const sgi_shadow_view *map, int32_t level)
{
    float source = BLOCKS_A_RADIUS * map->source;
    return map->directional ? source : source * sgi_power_of_two(-level) * (1.0f / SGI_FACE_TEXEL);
}

/* The last band that can hold a caster, for points in a level that are no lower than a depth. */
VINLINE int32_t count_bands(const sgi_shadow_view *map, int32_t level, float depth)
{
    if (!map->directional)
        return WIDEST_LAMP_BAND - level;
    float widest = (map->top * sgi_power_of_two(-level) - depth) * texels_a_depth(map, level);
    int32_t bands = 0;
    while (bands < MOST_BANDS && sgi_power_of_two(bands) < widest)
        bands++;
    return bands;
}

/* Where the windows about the lanes' blocks are in the reader's cache, until it is next asked.
 * Other lanes get some window. */
vint SGI_KERNEL(sgi_find_windows)(sgi_shadow_reader *reader, const sgi_block_grid *grid,
                                  vint column, vint row, uint32_t lanes);

/* The depths that those windows would span, for blocks that are cells. It reads no texel. */
shadow_bounds SGI_KERNEL(sgi_find_ranges)(sgi_shadow_reader *reader, const sgi_block_grid *grid,
                                          vint column, vint row, uint32_t lanes);

#endif
