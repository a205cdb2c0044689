/* Finding the cuts of a baked lightmap's cell (see sgi_cell_cut). */
#ifndef SGI_LIGHTING_LEVEL_CUTS_H
#define SGI_LIGHTING_LEVEL_CUTS_H

#include "format/lightmaps.h"

/* The first of a cell's cuts, or of a later cell's. */
static inline const sgi_cell_cut *sgi_cuts_search(const sgi_baked *baked, uint32_t cell)
{
    const sgi_cell_cut *cut = baked->cuts.at;
    for (uint32_t span = baked->cuts.count; span > 0; span /= 2)
        cut += cut[span / 2].cell < cell ? span - span / 2 : 0;
    return cut;
}

/* What that search gives for each cell that is cut. */
typedef struct sgi_cut_index {
    uint32_t *ranks;  /* for each word of `cut_cells`, the bits that are set before it */
    uint32_t *firsts; /* for each of those bits */
} sgi_cut_index;

/* For a cell that is cut. */
static inline const sgi_cell_cut *sgi_cuts_look_up(const sgi_baked *baked,
                                                   const sgi_cut_index *index, uint32_t cell)
{
    uint32_t before = baked->cut_cells.at[cell / 32] & ((1u << cell % 32) - 1);
    return baked->cuts.at + index->firsts[index->ranks[cell / 32] + __builtin_popcount(before)];
}

#endif
