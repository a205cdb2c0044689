/* What the solver needs to shoot a light at the surfels: the stored surfel of each micropatch, and
 * the area over which each surfel spreads what lands on it. */
#ifndef SGI_BAKE_RADIOSITY_LANDING_MAP_H
#define SGI_BAKE_RADIOSITY_LANDING_MAP_H

#include "bake/radiosity/systems.h"

typedef struct sgi_landing_map {
    SGI_ARRAY(sgi_micropatch_grid) grids;
    SGI_ARRAY(uint32_t) owners;
    SGI_ARRAY(float) areas;
} sgi_landing_map;

sgi_result sgi_landing_map_make(sgi_baking *baking, float share, const sgi_surfel_set *surfels,
                                const sgi_system_layout *layout, sgi_landing_map *out);

#endif
