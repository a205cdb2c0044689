/* Putting the steps' outputs together as the level's sgi_transport. */
#ifndef SGI_BAKE_RADIOSITY_STORE_H
#define SGI_BAKE_RADIOSITY_STORE_H

#include "bake/radiosity/cluster_view.h"
#include "bake/radiosity/landing_map.h"
#include "bake/radiosity/links.h"
#include "bake/radiosity/taps.h"

typedef struct sgi_transport_parts {
    const sgi_surfel_set *surfels;
    const sgi_gather_points *points;
    const sgi_system_layout *layout;
    const sgi_landing_map *landing;
    const sgi_hierarchy *hierarchy;
    const sgi_packed_links *links;
    const sgi_texel_taps *taps;
    const sgi_cluster_view *view;
} sgi_transport_parts;

/* `heap` is the level's, on which the parts' finished records already lie. False: no memory. */
bool sgi_transport_store(sgi_heap *heap, const sgi_transport_parts *parts, sgi_transport *out);

#endif
