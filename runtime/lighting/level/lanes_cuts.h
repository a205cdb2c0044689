/* Following the cuts of a baked lightmap (see sgi_cell_cut), in lanes. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_LEVEL_LANES_CUTS_H
#define SGI_LIGHTING_LEVEL_LANES_CUTS_H

#include "lighting/level/cuts.h"
#include "shaders_c/lightmap.h"

static inline bool lightmap_is_cut(const sgi_baked *baked, uint32_t cell)
{
    return baked->cut_cells.at[cell / 32] >> cell % 32 & 1;
}

/* The lanes whose cell is cut. The point's indices count from texel `first`. */
VINLINE uint32_t lightmap_cut_lanes(const sgi_baked *baked, uint32_t first, bool in_one_cell,
                                    const vlightmap_point *point)
{
    if (in_one_cell)
        return lightmap_is_cut(baked, first + point->index[0]) ? (1u << LANES) - 1 : 0;
    vint cells = vload_int(point->index) + (int32_t)first;
    return vbits(((vgather_int(baked->cut_cells.at, cells >> 5) >> (cells & 31)) & 1) != 0);
}

/* Sends the lanes that lie in a cut to its block, for the cell that `cut` is the first of. */
VINLINE void lightmap_enter_cuts(const sgi_baked *baked, const sgi_cell_cut *cut, uint32_t cell,
                                 uint32_t first, vlightmap_point *point)
{
    vint index = vload_int(point->index), left = index == (int32_t)(cell - first);
    for (; cut < SGI_END(baked->cuts) && cut->cell == cell; cut++) {
        vint within = left;
        for (int i = 0; i < 2; i++)
            within &= point->right * cut->lines[i][0] + point->down * cut->lines[i][1] >=
                      -cut->lines[i][2];
        index = vselect_int(within, vsplat_int((int32_t)(cut->block - first)), index);
        left &= ~within;
    }
    vstore_indices(point->index, index);
}

/* Takes from a set of lanes those that share its first one's index, and gives that index. */
VINLINE uint32_t lightmap_take_cell(const vlightmap_point *point, uint32_t *lanes)
{
    uint32_t index = point->index[__builtin_ctz(*lanes)];
    *lanes &= ~vbits(vload_int(point->index) == (int32_t)index);
    return index;
}

/* All of that, for a level that has cuts. */
VINLINE void lightmap_follow_cuts(const sgi_baked *baked, uint32_t first, bool in_one_cell,
                                  vlightmap_point *point)
{
    for (uint32_t lanes = lightmap_cut_lanes(baked, first, in_one_cell, point); lanes;) {
        uint32_t cell = first + lightmap_take_cell(point, &lanes);
        lightmap_enter_cuts(baked, sgi_cuts_search(baked, cell), cell, first, point);
    }
}

#endif
