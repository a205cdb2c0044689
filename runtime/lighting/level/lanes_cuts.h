/* Following the cuts of a baked lightmap (see sgi_cell_cut), in lanes. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_LEVEL_LANES_CUTS_H
#define SGI_LIGHTING_LEVEL_LANES_CUTS_H

#include "format/lightmaps.h"
#include "shaders_c/lightmap.h"

/* The first of a cell's cuts, or of a later cell's. */
static inline const sgi_cell_cut *lightmap_find_cuts(const sgi_baked *baked, uint32_t cell)
{
    const sgi_cell_cut *cut = baked->cuts.at;
    for (uint32_t span = baked->cuts.count; span > 0; span /= 2)
        cut += cut[span / 2].cell < cell ? span - span / 2 : 0;
    return cut;
}

static inline bool lightmap_is_cut(const sgi_baked *baked, uint32_t cell)
{
    return baked->cut_cells.at[cell / 32] >> cell % 32 & 1;
}

/* Sends the lanes that lie in a cut to its block, for a level that has cuts. The point's indices
 * count from texel `first`. Takes and gives whether all lanes lie in one cell. */
VINLINE bool lightmap_follow_cuts(const sgi_baked *baked, uint32_t first, bool in_one_cell,
                                  vlightmap_point *point)
{
    if (in_one_cell && !lightmap_is_cut(baked, first + point->index[0]))
        return true;
    vint index;
    memcpy(&index, point->index, sizeof index);
    vint cells = index + (int32_t)first;
    vint marks = vgather_int(baked->cut_cells.at, cells >> 5);
    if (vall(((marks >> (cells & 31)) & 1) == 0))
        return false;
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t cell = (uint32_t)cells[lane];
        if (cells[lane] < 0 || !lightmap_is_cut(baked, cell))
            continue;
        vint left = cells == (int32_t)cell;
        cells |= left; /* done */
        for (const sgi_cell_cut *cut = lightmap_find_cuts(baked, cell);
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
