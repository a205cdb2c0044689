/* The order in which surfels, gather points and probes are stored: by system, and within a system
 * in batches of SGI_BATCH. A batch of surfels is a group, and one of gather points a block.
 *
 * A lane is a place in that order, counted through all batches. It is the number by which the
 * stored data knows a gather point, and a surfel's is also its node. */
#ifndef SGI_BAKE_RADIOSITY_SYSTEMS_H
#define SGI_BAKE_RADIOSITY_SYSTEMS_H

#include "bake/radiosity/tally.h"

typedef struct sgi_system_contents {
    sgi_range groups, blocks, probes;
    uint32_t surfel_count; /* they fill its groups from the first lane on */
    sgi_box bounds;
} sgi_system_contents;

typedef struct sgi_system_layout {
    const sgi_system_contents *systems;
    uint32_t system_count; /* 0: the level has no surface and no probe */
    uint32_t group_count, block_count, probe_count;
    const uint32_t *lane_surfels; /* SGI_NONE pads a system's last group */
    const uint32_t *lane_points;  /* and its last block */
    const uint32_t *probes;
    const uint32_t *point_lanes; /* of each gather point; SGI_NONE if nothing reads it */
} sgi_system_layout;

sgi_result sgi_systems_lay_out(sgi_baking *baking, const sgi_surfel_set *surfels,
                               const sgi_surfel_tally *tally, const sgi_gather_points *points,
                               const sgi_outlook *outlooks, sgi_system_layout *out);

/* Gives the surfels of a group, and returns their number. */
static inline uint32_t sgi_group_surfels(const sgi_system_layout *layout, uint32_t group,
                                         const uint32_t **surfels)
{
    uint32_t count = 0;
    *surfels = layout->lane_surfels + (size_t)group * SGI_BATCH;
    while (count < SGI_BATCH && (*surfels)[count] != SGI_NONE)
        count++;
    return count;
}

#endif
