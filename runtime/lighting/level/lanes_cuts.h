/* Following the cuts of a baked lightmap (see sgi_cell_cut), in lanes. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_LEVEL_LANES_CUTS_H
#define SGI_LIGHTING_LEVEL_LANES_CUTS_H

#include "lighting/level/cuts.h"
#include "shaders_c/lightmap.h"

static inline bool lightmap_is_cut(const sgi_baked *baked, uint32_t cell)
{
    return baked->cut_cells.at[cell / 32] >> cell % 32 & 1;
}

/* Sends the lanes that lie in a cut to its block, for a level that has cuts. The point's indices
 * count from texel `first`, and `cuts` may be NULL. Takes and gives whether all lanes lie in one
 * cell. */
VINLINE bool lightmap_follow_cuts(const sgi_baked *baked, const sgi_cut_index *cuts, uint32_t first,
                                  bool in_one_cell, vlightmap_point *point)
{
    if (in_one_cell && !lightmap_is_cut(baked, first + point->index[0]))
        return true;
    vint index;
    memcpy(&index, point->index, sizeof index);
    vint cells = index + (int32_t)first;
    vint marks = vgather_int(baked->cut_cells.at, cells >> 5);
    uint32_t lanes = vbits(((marks >> (cells & 31)) & 1) != 0);
    if (!lanes)
        return false;
    while (lanes) {
        uint32_t cell = first + point->index[__builtin_ctz(lanes)];
        vint left = cells == (int32_t)cell;
        lanes &= ~vbits(left);
        for (const sgi_cell_cut *cut = cuts ? sgi_cuts_look_up(baked, cuts, cell)
                                            : sgi_cuts_search(baked, cell);
             cut < SGI_END(baked->cuts) && cut->cell == cell; cut++) {
            vint within = left;
            for (int i = 0; i < 2; i++)
                within &= point->right * cut->lines[i][0] + point->down * cut->lines[i][1] >=
                          -cut->lines[i][2];
            index = vselect_int(within, vsplat_int((int32_t)(cut->block - first)), index);
            left &= ~within;
        }
    }
    vstore_indices(point->index, index);
    return vall(index == index[0]);
}

#endif
