/* The precomputed light transport of realtime GI, as a level stores it. */
#ifndef SGI_GI_TRANSPORT_H
#define SGI_GI_TRANSPORT_H

#include "level/chunk.h"

/* Tags start with G. Every array is empty in a level without realtime GI. */
#define SGI_TRANSPORT_CHUNKS(X) X(uint32_t, texel_clusters, "GTCL")

typedef struct sgi_transport {
    SGI_TRANSPORT_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_transport;

/* Called when every other section is known to be valid. */
sgi_result sgi_transport_validate(const sgi_level *level, sgi_error *error);

/* The cluster under a realtime texel, or SGI_NONE: for the view that shows clusters. */
uint32_t sgi_transport_texel_cluster(const sgi_level *level, uint32_t texel);

#endif
