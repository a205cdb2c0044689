/* The links of every block and probe, packed as the solver reads them. */
#ifndef SGI_BAKE_RADIOSITY_LINKS_H
#define SGI_BAKE_RADIOSITY_LINKS_H

#include "bake/radiosity/form_factors.h"

typedef struct sgi_packed_links {
    SGI_ARRAY(sgi_link_block) blocks;
    SGI_ARRAY(sgi_link_sector) sectors;
    SGI_ARRAY(sgi_link_packet) packets;
    SGI_ARRAY(sgi_probe_links) probes;
    sgi_gated_nodes gated;
} sgi_packed_links;

sgi_result sgi_links_make(sgi_baking *baking, float share, const sgi_radiosity_quality *quality,
                          const sgi_system_layout *layout, const sgi_form_factor_inputs *in,
                          sgi_packed_links *out);

#endif
