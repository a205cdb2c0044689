/* Cuts: where a thin wall crosses a lightmap's cell, each side gets texels of its own. */
#ifndef SGI_BAKE_LIGHTMAP_CUTS_H
#define SGI_BAKE_LIGHTMAP_CUTS_H

#include "bake/lightmap/surfels.h"

/* From surfels that are joined. Writes their `extras`, and the level's `cuts` and `cut_cells`. */
sgi_result sgi_cuts_find(sgi_surfels *surfels, float share);

#endif
