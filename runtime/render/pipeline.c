/* Making a pipeline, and asking it about its last frame. */
#include "render/pipeline.h"

#include "base/error.h"
#include "render/kernels.h"

const char *sgi_view_name(sgi_view view)
{
    static const char *const names[] = {"final",    "direct",     "indirect", "baked",
                                        "realtime", "albedo",     "uv1",      "uv2",
                                        "clusters", "shadowmask", "overlap",  "shadow_source",
                                        "cascades", "validity",   "probes",   "depth"};
    return (size_t)view < SGI_COUNT_OF(names) ? names[view] : NULL;
}

const char *sgi_shading_name(sgi_shading shading)
{
    static const char *const names[] = {"full", "fast", "reference"};
    return (size_t)shading < SGI_COUNT_OF(names) ? names[shading] : NULL;
}

static bool index_cuts(sgi_pipeline *pipeline)
{
    const sgi_baked *baked = &pipeline->level->baked;
    sgi_cut_index *index = &pipeline->cuts;
    if (!baked->cuts.count)
        return true;
    uint32_t count = 0;
    for (const uint32_t *word = baked->cut_cells.at; word < SGI_END(baked->cut_cells); word++)
        count += (uint32_t)__builtin_popcount(*word);
    index->ranks = SGI_NEW(&pipeline->heap, uint32_t, baked->cut_cells.count + count);
    if (!index->ranks)
        return false;
    index->firsts = index->ranks + baked->cut_cells.count;
    for (uint32_t word = 0, rank = 0; word < baked->cut_cells.count; word++) {
        index->ranks[word] = rank;
        for (uint32_t bits = baked->cut_cells.at[word]; bits; bits &= bits - 1)
            index->firsts[rank++] =
                (uint32_t)(sgi_cuts_search(baked, 32 * word + __builtin_ctz(bits)) -
                           baked->cuts.at);
    }
    return true;
}

static bool create_workers(sgi_pipeline *pipeline)
{
    sgi_heap *heap = &pipeline->heap;
    uint32_t count = sgi_jobs_workers(pipeline->jobs);
    pipeline->workers = SGI_NEW(heap, sgi_worker, count);
    if (!pipeline->workers)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        sgi_worker *worker = &pipeline->workers[i];
        worker->tile = sgi_tile_new(heap);
        worker->sorter = sgi_alloc(heap, 1, SGI_KERNEL_PICK(pipeline->isa, sgi_sorter_size)());
        if (!worker->tile || !worker->sorter)
            return false;
    }
    return true;
}

static sgi_result set_up(sgi_pipeline *pipeline, const sgi_host *host, sgi_error *error)
{
    sgi_heap *heap = &pipeline->heap;
    SGI_TRY(sgi_jobs_start(heap, host, &pipeline->jobs, error));
    SGI_TRY(
        sgi_materials_start(&pipeline->materials, pipeline->world, heap, pipeline->jobs, error));
    SGI_TRY(sgi_raster_scene_create(&pipeline->materials, pipeline->isa, &pipeline->scene, error));
    if (!index_cuts(pipeline) || !create_workers(pipeline))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}

sgi_result sgi_pipeline_create(const sgi_runtime *runtime, const sgi_host *host,
                               sgi_pipeline **pipeline, sgi_error *error)
{
    SGI_REQUIRE(runtime && pipeline, SGI_ERROR_ARGUMENT, "the runtime or the result is NULL");
    sgi_host services;
    SGI_TRY(sgi_host_read(&services, host, error));
    sgi_pipeline *made = sgi_heap_new_owner(&services, sizeof *made);
    if (!made)
        return SGI_OUT_OF_MEMORY(error);
    made->runtime = runtime;
    made->world = sgi_runtime_world(runtime);
    made->indirect = sgi_runtime_published(runtime);
    made->level = made->world->level;
    made->isa = sgi_isa_select(services.max_isa);
    sgi_result result = set_up(made, &services, error);
    if (result == SGI_OK)
        *pipeline = made;
    else
        sgi_pipeline_destroy(made);
    return result;
}

void sgi_pipeline_destroy(sgi_pipeline *pipeline)
{
    if (!pipeline)
        return;
    sgi_jobs_stop(pipeline->jobs);
    sgi_heap_clear(&pipeline->heap);
}

sgi_result sgi_pipeline_get_stats(const sgi_pipeline *pipeline, sgi_frame_stats *stats)
{
    if (!pipeline)
        return SGI_ERROR_ARGUMENT;
    sgi_frame_stats ours = pipeline->stats;
    ours.memory = pipeline->heap.in_use;
    return sgi_struct_write(stats, &ours, sizeof ours);
}

static bool layer_has_pixel(const sgi_tile *tile, uint32_t pixel)
{
    for (uint32_t i = 0; i < tile->blended_block_count; i++)
        if (tile->blended_blocks[i] == pixel / SGI_BLOCK_PIXELS)
            return tile->blended.ids[pixel] != SGI_NONE;
    return false;
}

/* No frame keeps its visibility buffer, so the pixel's tile is drawn again, in a worker's scratch
 * memory. The draws are still those of the last frame. */
uint32_t sgi_pipeline_pick(const sgi_pipeline *pipeline, uint32_t x, uint32_t y, float position[3])
{
    if (!pipeline || x >= pipeline->viewpoint.width || y >= pipeline->viewpoint.height ||
        pipeline->meshes.half_updated)
        return SGI_NONE;
    const sgi_raster *raster = sgi_raster_scene_draws(pipeline->scene);
    sgi_tile *tile = pipeline->workers->tile;
    uint32_t column = x % SGI_TILE_SIZE, row = y % SGI_TILE_SIZE;
    uint32_t pixel = sgi_tile_index(column, row);
    tile->two_sided = pipeline->frame.view == SGI_VIEW_VALIDITY;
    sgi_raster_draw_tile(raster, &pipeline->viewpoint, x - column, y - row, tile);
    bool blended = sgi_raster_next_layer(raster, tile) && layer_has_pixel(tile, pixel);
    const sgi_layer_buffer *layer = blended ? &tile->blended : &tile->solid;
    uint32_t id = layer->ids[pixel];
    float depth = layer->depth[pixel];
    if (id == SGI_NONE)
        return SGI_NONE;
    sgi_fragment_source source = sgi_raster_source(raster, id);
    float distance = sgi_depth_to_distance(&pipeline->viewpoint, depth);
    vec3s point = sgi_pixel_point(&pipeline->viewpoint, x, y,
                                  source.held ? distance * SGI_HELD_SHRINK : distance);
    if (position)
        sgi_v3_store(position, glms_vec3_add(sgi_v3(pipeline->viewpoint.eye), point));
    return pipeline->scene->owners.at[source.draw].handle;
}
