/* For each gather point of a block, the neighbours whose rays it shares: its pool. */
#ifndef SGI_BAKE_RADIOSITY_RAY_POOLS_H
#define SGI_BAKE_RADIOSITY_RAY_POOLS_H

#include "bake/radiosity/gather_points.h"

enum {
    SGI_POOL_NEIGHBORS = 21, /* on a regular grid, all the texels within the reach */
    SGI_POOL_SIZE = SGI_POOL_NEIGHBORS + 1,
    SGI_MAX_POOL_MEMBERS = SGI_BATCH * SGI_POOL_SIZE
};

typedef struct sgi_pool_entry {
    uint32_t member;
    float weight;
} sgi_pool_entry;

typedef struct sgi_ray_pools {
    /* The gather points that are in any of the pools, and the sum of each one's weights. */
    uint32_t members[SGI_MAX_POOL_MEMBERS], member_count;
    float relevance[SGI_MAX_POOL_MEMBERS];
    sgi_pool_entry entries[SGI_BATCH][SGI_POOL_SIZE]; /* a lane's first is its own gather point */
    uint32_t sizes[SGI_BATCH];
} sgi_ray_pools;

/* `block` has a gather point for each lane, until one is SGI_NONE. */
void sgi_ray_pools_find(const sgi_tracer *tracer, const sgi_gather_points *points,
                        const uint32_t block[SGI_BATCH], sgi_ray_pools *pools);

#endif
