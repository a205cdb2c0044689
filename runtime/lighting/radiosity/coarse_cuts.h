/* A second, small set of links, which tells cheaply how the light of each block and probe changes.
 * They are packed as the level's are, but each lane is a whole block or probe. */
#ifndef SGI_LIGHTING_RADIOSITY_COARSE_CUTS_H
#define SGI_LIGHTING_RADIOSITY_COARSE_CUTS_H

#include "base/memory.h"
#include "format/radiosity_codecs.h"

/* A lane's sum, times this, is about the mean irradiance of its block, or of a ball at its probe.
 */
#define SGI_COARSE_SCALE sgi_weight_scale(SGI_LARGEST_WEIGHT, SGI_PI)

typedef struct sgi_coarse_cut {
    sgi_range receivers; /* up to SGI_BATCH. The blocks are numbered first, and then the probes */
    sgi_range packets;
} sgi_coarse_cut;

/* These are numbered after the level's nodes. */
typedef struct sgi_coarse_gated_node {
    uint32_t node;
    uint32_t like; /* a gated node of the level that has the same gates */
} sgi_coarse_gated_node;

typedef struct sgi_coarse_system {
    sgi_range cuts, gated_nodes;
} sgi_coarse_system;

typedef struct sgi_coarse_cuts {
    sgi_coarse_system *systems;
    SGI_ARRAY(sgi_coarse_cut) cuts;
    SGI_ARRAY(sgi_link_packet) packets;
    SGI_ARRAY(sgi_coarse_gated_node) gated_nodes;
} sgi_coarse_cuts;

/* False: out of memory. */
bool sgi_coarse_cuts_make(sgi_coarse_cuts *coarse, const sgi_transport *transport, sgi_heap *heap);

static inline sgi_range sgi_receiver_packets(const sgi_transport *transport, uint32_t receiver)
{
    return receiver < transport->blocks.count
               ? transport->blocks.at[receiver].packets
               : transport->probes.at[receiver - transport->blocks.count].packets;
}

#endif
