/* Probes and their tetrahedral mesh, as a level stores them. */
#ifndef SGI_PROBES_PROBE_DATA_H
#define SGI_PROBES_PROBE_DATA_H

#include "level/chunk.h"

#include <softgi/probes.h>

/* Tags start with P. A level that was not baked has positions at most. */
#define SGI_PROBE_CHUNKS(X) \
    X(sgi_float3, positions, "PPOS") \
    X(sgi_probe, baked, "PBAK") /* empty, or one for each position */

typedef struct sgi_probe_data {
    SGI_PROBE_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_probe_data;

sgi_result sgi_probe_data_validate(const sgi_level *level, sgi_error *error);

#endif
