/* Finds the neighbours that see much the same as a gather point: those that are near, face its way
 * and lie on its side of any wall. Their weights fall with distance and with the turn of the
 * normal, as in Ward, Rubinstein and Clear 1988, "A Ray Tracing Solution for Diffuse
 * Interreflection". */
#include "bake/radiosity/ray_pools.h"

/* In texels: the Gaussian's deviation. It cuts the noise to two fifths, and realtime detail
 * restores the shadows that it blurs.  */
static const float SIGMA = 0.7f;

static void add_to_pool(sgi_ray_pools *pools, uint32_t lane, sgi_neighbor neighbor)
{
    uint32_t member = 0;
    while (member < pools->member_count && pools->members[member] != neighbor.id)
        member++;
    if (member == pools->member_count) {
        pools->members[pools->member_count++] = neighbor.id;
        pools->relevance[member] = 0.0f;
    }
    sgi_pool_entry entry = {member, expf(-0.5f * neighbor.cost / (SIGMA * SIGMA))};
    pools->relevance[member] += entry.weight;
    pools->entries[lane][pools->sizes[lane]++] = entry;
}

void sgi_ray_pools_find(const sgi_tracer *tracer, const sgi_gather_points *points,
                        const uint32_t block[SGI_BATCH], sgi_ray_pools *pools)
{
    pools->member_count = 0;
    memset(pools->sizes, 0, sizeof pools->sizes);
    for (uint32_t lane = 0; lane < SGI_BATCH && block[lane] != SGI_NONE; lane++) {
        sgi_neighbor near[SGI_POOL_NEIGHBORS];
        uint32_t count = sgi_gather_points_near(tracer, points, &points->at[block[lane]],
                                                3.5f * SIGMA, SGI_POOL_NEIGHBORS, near);
        add_to_pool(pools, lane, (sgi_neighbor){block[lane], 0.0f});
        for (uint32_t i = 0; i < count; i++)
            if (near[i].id != block[lane])
                add_to_pool(pools, lane, near[i]);
    }
}
