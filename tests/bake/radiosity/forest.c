#include "bake/radiosity/forest.h"

#include "support/check.h"

static void lay_out(sgi_heap *heap, const uint32_t *sizes, uint32_t count, sgi_system_layout *out)
{
    sgi_system_contents *systems = SGI_NEW(heap, sgi_system_contents, count);
    SGI_ARRAY(uint32_t) lanes = {0};
    require(systems);
    for (uint32_t s = 0, surfel = 0; s < count; s++) {
        sgi_range groups = {lanes.count / SGI_BATCH, (sizes[s] + SGI_BATCH - 1) / SGI_BATCH};
        systems[s] = (sgi_system_contents){.groups = groups, .surfel_count = sizes[s]};
        for (uint32_t i = 0; i < groups.count * SGI_BATCH; i++)
            require(SGI_PUSH(heap, lanes, i < sizes[s] ? surfel++ : SGI_NONE));
    }
    *out = (sgi_system_layout){.systems = systems,
                               .system_count = count,
                               .group_count = lanes.count / SGI_BATCH,
                               .lane_surfels = lanes.at};
}

test_forest *test_forest_grow(const test_surfel *surfels, const uint32_t *sizes, uint32_t systems,
                              uint32_t threads)
{
    test_forest *forest = calloc(1, sizeof *forest);
    require(forest);
    sgi_baking *baking = &forest->baking;
    sgi_heap *heap = &baking->scratch;
    *baking = (sgi_baking){.level = &forest->level, .progress = &forest->progress};
    sgi_host host;
    assert_ok(sgi_host_read(&host, &(sgi_host){sizeof host, .threads = threads}, &error));
    sgi_heap_init(&forest->level.heap, &host);
    sgi_heap_init(heap, &host);
    sgi_progress_start(&forest->progress);
    assert_ok(sgi_jobs_start(heap, &host, &baking->jobs, &error));

    lay_out(heap, sizes, systems, &forest->layout);
    uint32_t lanes = forest->layout.group_count * SGI_BATCH, count = 0;
    sgi_radiosity_surfel *at = SGI_NEW(heap, sgi_radiosity_surfel, lanes);
    sgi_outlook *around = SGI_NEW(heap, sgi_outlook, lanes);
    float *seen = SGI_NEW(heap, float, lanes);
    uint64_t *regions = SGI_NEW(heap, uint64_t, lanes);
    require(at && around && seen && regions);
    for (uint32_t lane = 0; lane < lanes; lane++) {
        if (forest->layout.lane_surfels[lane] == SGI_NONE)
            continue;
        const test_surfel *surfel = &surfels[count];
        around[count] = (sgi_outlook){{{0, surfel->sky, 0}}, surfel->sky};
        seen[count] = surfel->seen;
        regions[count] = (uint64_t)(surfel->emitted > 0) << 32 | surfel->region;
        at[count++] = (sgi_radiosity_surfel){.position = surfel->position,
                                             .normal = surfel->normal,
                                             .area = 1.0f,
                                             .spacing = 1.0f,
                                             .emitted = surfel->emitted};
    }
    assert_ok(sgi_hierarchy_build(baking, 1.0f, &(sgi_surfel_set){.at = at, .count = count},
                                  &(sgi_surfel_tally){seen, regions, around}, &forest->layout,
                                  &forest->hierarchy));
    return forest;
}

void test_forest_destroy(test_forest *forest)
{
    sgi_jobs_stop(forest->baking.jobs);
    sgi_progress_stop(&forest->progress);
    sgi_heap_clear(&forest->baking.scratch);
    sgi_heap_clear(&forest->level.heap);
    free(forest);
}

test_surfel test_floor_surfel(uint32_t index)
{
    uint32_t at[2] = {0, 0};
    for (uint32_t bit = 0; index >> bit; bit++)
        at[bit % 2] |= (index >> bit & 1) << bit / 2;
    return (test_surfel){{{(float)at[0], 0, (float)at[1]}}, {{0, 1, 0}}, .seen = 1.0f};
}

uint32_t test_leaf_surfel(const test_forest *forest, uint32_t leaf)
{
    return forest->layout.lane_surfels[forest->hierarchy.leaf_nodes[leaf]];
}

const double *test_node_radiance(test_forest *forest, const double *of_surfels)
{
    const sgi_hierarchy *hierarchy = &forest->hierarchy;
    uint32_t first = hierarchy->black_node + 1;
    double *radiance = SGI_NEW(&forest->baking.scratch, double, first + hierarchy->clusters.count);
    require(radiance);
    for (uint32_t lane = 0; lane < hierarchy->first_sky_node; lane++)
        if (forest->layout.lane_surfels[lane] != SGI_NONE)
            radiance[lane] = of_surfels[forest->layout.lane_surfels[lane]];
    for (uint32_t i = 0; i < hierarchy->clusters.count; i++) {
        sgi_cluster cluster = hierarchy->clusters.at[i];
        radiance[first + i] = (1.0 - cluster.share) * radiance[cluster.first] +
                              cluster.share * radiance[cluster.second];
    }
    return radiance;
}
