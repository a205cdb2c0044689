/* Drawing a frame. One job takes a tile from its triangles to its finished colours, while they are
 * all in the cache; two short passes over rows then anti-alias and present the picture. */
#include "base/error.h"
#include "format/descriptors.h"
#include "render/debug_views/probe_balls.h"
#include "render/kernels.h"

enum {
    BAND_ROWS = 16,
    METER_STEP = 8,       /* pixels between the samples that set the exposure */
    CANVAS_ALIGNMENT = 64 /* pixels: the edges that the widest vector holds */
};

static const float MAX_BIAS = 32.0f; /* stops */

static uint32_t count_of(uint32_t size, uint32_t piece)
{
    return (size + piece - 1) / piece;
}

static float milliseconds(double seconds)
{
    return (float)(seconds * 1e3);
}

/* ---- Before ---- */

static sgi_result accept_frame(sgi_frame *ours, const sgi_frame *theirs, sgi_error *error)
{
    SGI_TRY(SGI_STRUCT_READ(sgi_frame, ours, theirs, error));
    SGI_REQUIRE(ours->width && ours->height && ours->pixels, SGI_ERROR_ARGUMENT,
                "a frame needs a width, a height and pixels");
    SGI_REQUIRE(SGI_MAX(ours->width, ours->height) <= SGI_MAX_IMAGE_SIZE, SGI_ERROR_LIMIT,
                "a side of a frame is at most %u pixels", SGI_MAX_IMAGE_SIZE);
    SGI_REQUIRE((uint32_t)ours->format <= SGI_TARGET_RGB32F, SGI_ERROR_ARGUMENT,
                "unknown target format %u", (uint32_t)ours->format);
    SGI_REQUIRE(sgi_view_name(ours->view), SGI_ERROR_ARGUMENT, "unknown view %u",
                (uint32_t)ours->view);
    SGI_REQUIRE(sgi_shading_name(ours->shading), SGI_ERROR_ARGUMENT, "unknown shading %u",
                (uint32_t)ours->shading);
    size_t row = ours->width * (ours->format == SGI_TARGET_RGB32F ? sizeof(float[3]) : 4);
    ours->pitch = ours->pitch ? ours->pitch : row;
    SGI_REQUIRE(ours->pitch >= row, SGI_ERROR_ARGUMENT, "the frame's pitch is less than a row");
    SGI_REQUIRE(sgi_all_between(&ours->exposure, 1, 0.0f, FLT_MAX) &&
                    sgi_all_between(&ours->elapsed, 1, 0.0f, FLT_MAX) &&
                    sgi_all_between(&ours->dusk_radiance, 1, 0.0f, FLT_MAX),
                SGI_ERROR_ARGUMENT,
                "exposure, elapsed time and dusk radiance must be finite, and not negative");
    SGI_REQUIRE(sgi_all_between(&ours->exposure_bias, 1, -MAX_BIAS, MAX_BIAS), SGI_ERROR_ARGUMENT,
                "the exposure bias must be within %g stops", (double)MAX_BIAS);
    SGI_REQUIRE(sgi_all_between(&ours->wipe, 1, 0.0f, 1.0f), SGI_ERROR_ARGUMENT,
                "the wipe must be from 0 to 1");
    ours->depth_pitch = ours->depth_pitch ? ours->depth_pitch : ours->width * sizeof(float);
    SGI_REQUIRE(ours->depth_pitch >= ours->width * sizeof(float), SGI_ERROR_ARGUMENT,
                "the frame's depth pitch is less than a row");
    SGI_REQUIRE(ours->viewport < SGI_MAX_VIEWPORTS, SGI_ERROR_LIMIT,
                "the viewport is %u; it must be less than %u", ours->viewport, SGI_MAX_VIEWPORTS);
    return SGI_OK;
}

static bool fit_canvas(sgi_canvas *canvas, sgi_heap *heap, const sgi_frame *frame)
{
    size_t pitch = count_of(frame->width + 1, CANVAS_ALIGNMENT) * CANVAS_ALIGNMENT;
    size_t rows = count_of(frame->height, SGI_BLOCK_SIZE) * SGI_BLOCK_SIZE;
    size_t margin = SGI_EDGE_MARGIN * pitch;
    if (!SGI_RESERVE(heap, canvas->colors, (rows + 1) * pitch) ||
        !SGI_RESERVE(heap, canvas->edges, frame->height * pitch + 2 * margin))
        return false;
    canvas->pitch = pitch;
    memset(canvas->edges.at, 0, margin);
    memset(canvas->edges.at + margin + frame->height * pitch, 0, margin);
    return true;
}

static bool fit_worker(sgi_worker *worker, sgi_heap *heap, const sgi_lamps *lamps)
{
    uint32_t lights = lamps->ranges.count;
    if (!worker->layer_lamps)
        worker->layer_lamps = SGI_NEW(heap, sgi_layer_lamps, 1);
    if (!worker->layer_lamps || !SGI_RESERVE(heap, worker->lamps, lights) ||
        !SGI_RESERVE(heap, worker->layer_lamps->forward, lights) ||
        !SGI_RESERVE(heap, worker->layer_lamps->deferred, lights))
        return false;
    if (!lamps->may_be_crowded)
        return true;
    if (!worker->deferred)
        worker->deferred = SGI_NEW(heap, sgi_deferred, 1);
    const uint32_t samples = SGI_GRID_SQUARES * SGI_MOST_SQUARE_SAMPLES;
    return worker->deferred && SGI_RESERVE(heap, worker->deferred->uses, samples) &&
           SGI_RESERVE(heap, worker->deferred->samples, samples) &&
           SGI_RESERVE(heap, worker->deferred->scratch, lights);
}

static bool take_bodies(sgi_pipeline *pipeline)
{
    sgi_heap *heap = &pipeline->heap;
    pipeline->proxy_kernels = sgi_proxy_kernels_for(pipeline->isa);
    pipeline->proxies = sgi_runtime_proxies(pipeline->runtime, &pipeline->own_proxies, heap);
    for (uint32_t i = 0; pipeline->proxies && i < sgi_jobs_workers(pipeline->jobs); i++) {
        sgi_worker *worker = &pipeline->workers[i];
        if (!worker->body_grid)
            worker->body_grid = SGI_NEW(heap, sgi_body_grid, 1);
        if (!worker->body_grid ||
            !SGI_RESERVE(heap, worker->body_grid->near, pipeline->proxies->bodies.count) ||
            !SGI_RESIZE(heap, worker->body_grid->notes, pipeline->proxies->bodies.count))
            return false;
    }
    return pipeline->proxies != NULL;
}

static bool make_room(sgi_pipeline *pipeline, const sgi_frame *frame)
{
    sgi_heap *heap = &pipeline->heap;
    for (uint32_t i = 0; i < sgi_jobs_workers(pipeline->jobs); i++)
        if (!fit_worker(&pipeline->workers[i], heap, &pipeline->lamps))
            return false;
    bool shows_charts = frame->view == SGI_VIEW_UV1 || frame->view == SGI_VIEW_UV2;
    uint32_t tiles = count_of(frame->width, SGI_TILE_SIZE) * count_of(frame->height, SGI_TILE_SIZE);
    return sgi_schedule_fit(&pipeline->schedule, heap, tiles, sgi_jobs_workers(pipeline->jobs)) &&
           take_bodies(pipeline) && sgi_mirrors_fit(pipeline, frame) &&
           sgi_materials_begin_frame(&pipeline->materials, (size_t)frame->width * frame->height) &&
           (!sgi_frame_blooms(frame) ||
            sgi_bloom_fit(&pipeline->bloom, heap, frame->width, frame->height)) &&
           (!shows_charts || sgi_chart_labels_find(&pipeline->charts, pipeline->level, heap)) &&
           (frame->format == SGI_TARGET_RGB32F || fit_canvas(&pipeline->canvas, heap, frame)) &&
           sgi_temporal_fit(pipeline->temporal, heap, frame, pipeline->canvas.pitch);
}

static sgi_result take_up_history(sgi_pipeline *pipeline, const sgi_viewpoint *viewpoint,
                                  sgi_error *error)
{
    sgi_history *history = sgi_history_for(
        &pipeline->histories[viewpoint->viewport][viewpoint->orthographic], viewpoint);
    uint32_t workers = sgi_jobs_workers(pipeline->jobs);
    if (!history->shadows)
        history->shadows =
            sgi_shadows_new(&pipeline->heap, sgi_raster_scene_draws(pipeline->scene), workers);
    if (!history->shadows)
        return SGI_OUT_OF_MEMORY(error);
    pipeline->shadows = history->shadows;
    pipeline->adaptation = &history->adaptation;
    pipeline->temporal = &history->temporal;
    for (uint32_t i = 0; i < workers; i++)
        pipeline->workers[i].shadows = sgi_shadows_reader(history->shadows, i);
    return SGI_OK;
}

/* All that can fail, before a pixel is written. */
static sgi_result prepare(sgi_pipeline *pipeline, const sgi_frame *given, sgi_error *error)
{
    sgi_frame frame;
    sgi_camera camera;
    SGI_TRY(accept_frame(&frame, given, error));
    SGI_TRY(sgi_camera_accept(&camera, frame.camera, error));
    frame.exposure = frame.exposure > 0.0f ? frame.exposure : camera.exposure;
    SGI_TRY(sgi_effects_accept(&frame, pipeline->runtime, error));
    sgi_viewpoint viewpoint = sgi_viewpoint_of(&camera, frame.width, frame.height);
    SGI_TRY(sgi_pipeline_update_draws(pipeline, error));
    viewpoint.viewport = frame.viewport;
    SGI_TRY(take_up_history(pipeline, &viewpoint, error));
    sgi_box bounds = sgi_raster_bounds(sgi_raster_scene_draws(pipeline->scene));
    sgi_viewpoint_fit(&viewpoint, &bounds);
    SGI_TRY(sgi_shadows_begin(pipeline->shadows, pipeline->world, &viewpoint, error));
    const sgi_shadows *maps = frame.disabled & SGI_FEATURE_SHADOW_MAPS ? NULL : pipeline->shadows;
    if (!sgi_lamps_gather(&pipeline->lamps, &pipeline->heap, pipeline->world, &viewpoint, maps) ||
        !make_room(pipeline, &frame))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_effects_place(pipeline, &frame, &viewpoint, error));
    pipeline->frame = frame;
    pipeline->viewpoint = viewpoint;
    sgi_temporal_advance(pipeline->temporal, &frame, &viewpoint,
                         sgi_raster_revision(sgi_raster_scene_draws(pipeline->scene)));
    for (uint32_t i = 0; i < sgi_jobs_workers(pipeline->jobs); i++)
        pipeline->workers[i].raster_seconds = pipeline->workers[i].shading_seconds = 0.0;
    return SGI_OK;
}

/* ---- Tiles ---- */

static bool is_metered(const sgi_frame *frame)
{
    return frame->exposure == 0.0f && frame->format != SGI_TARGET_RGB32F &&
           sgi_view_is_exposed(frame->view);
}

static vec3s radiance_at(const sgi_shaded_tile *shaded, uint32_t x, uint32_t y)
{
    uint32_t pixel = sgi_tile_index(x, y);
    return (vec3s){
        {shaded->radiance[0][pixel], shaded->radiance[1][pixel], shaded->radiance[2][pixel]}};
}

/* The side of a wipe that has no GI does not count, so that moving it keeps the exposure. */
static void meter_tile(const sgi_frame *frame, sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    float wiped = frame->wipe < 1.0f ? frame->wipe * (float)frame->width : 0.0f;
    for (uint32_t y = 0; y < tile->height; y += METER_STEP)
        for (uint32_t x = 0; x < tile->width; x += METER_STEP)
            if ((float)(tile->x + x) >= wiped)
                sgi_histogram_add(&worker->histogram,
                                  sgi_luminance(radiance_at(&worker->shaded, x, y)));
}

static void write_floats(const sgi_frame *frame, const sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    for (uint32_t y = 0; y < tile->height; y++) {
        char *row = (char *)frame->pixels + (tile->y + y) * frame->pitch;
        for (uint32_t x = 0; x < tile->width; x++) {
            vec3s color = radiance_at(&worker->shaded, x, y);
            for (int c = 0; c < 3; c++)
                color.raw[c] = color.raw[c] > 0.0f ? SGI_MIN(color.raw[c], FLT_MAX) : 0.0f;
            memcpy(row + (tile->x + x) * sizeof color.raw, color.raw, sizeof color.raw);
        }
    }
}

static void shade_tile(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    sgi_view view = pipeline->frame.view;
    sgi_tile *tile = worker->tile;
    if (view == SGI_VIEW_DEPTH) {
        SGI_KERNEL_PICK(pipeline->isa, sgi_paint_depth)(pipeline, worker);
        return;
    }
    worker->lamps.count =
        sgi_lamps_cull(&pipeline->lamps, &pipeline->viewpoint, tile, worker->lamps.at);
    SGI_KERNEL_PICK(pipeline->isa, sgi_list_effects)(pipeline, worker);
    SGI_KERNEL_PICK(pipeline->isa, sgi_shade_solid)(pipeline, worker);
    if (view == SGI_VIEW_PROBES)
        sgi_probe_balls_draw(pipeline, worker);
    SGI_KERNEL_PICK(pipeline->isa, sgi_fog_solid)(pipeline, worker);
    if (sgi_view_is_radiance(view) || view == SGI_VIEW_ALBEDO)
        SGI_KERNEL_PICK(pipeline->isa, sgi_shade_blended)(pipeline, worker);
}

static void draw_tile(const sgi_pipeline *pipeline, uint32_t index, uint32_t worker_index)
{
    const sgi_frame *frame = &pipeline->frame;
    const sgi_raster *raster = sgi_raster_scene_draws(pipeline->scene);
    sgi_worker *worker = &pipeline->workers[worker_index];
    uint32_t columns = count_of(frame->width, SGI_TILE_SIZE);
    bool is_late = pipeline->mirrors.drawn;
    if (is_late && !sgi_mirrors_want_tile(&pipeline->mirrors, index))
        return;

    double start = sgi_seconds();
    worker->tile->two_sided = frame->view == SGI_VIEW_VALIDITY;
    sgi_raster_draw_tile(raster, &pipeline->viewpoint, index % columns * SGI_TILE_SIZE,
                         index / columns * SGI_TILE_SIZE, worker->tile);
    bool waits = !is_late && sgi_mirrors_put_off(pipeline, worker, index);
    double drawn = sgi_seconds();
    worker->raster_seconds += drawn - start;
    if (waits)
        return;
    sgi_write_depth_fn *write_depth = SGI_KERNEL_PICK(pipeline->isa, sgi_write_depth);
    if (frame->depth)
        write_depth(pipeline, worker->tile, frame->depth, frame->depth_pitch);
    if (pipeline->effects.depth.count)
        write_depth(pipeline, worker->tile, pipeline->effects.depth.at,
                    frame->width * sizeof(float));
    shade_tile(pipeline, worker);
    if (is_metered(frame) && (!is_late || sgi_mirrors_waited(&pipeline->mirrors, index)))
        meter_tile(frame, worker);
    if (frame->format == SGI_TARGET_RGB32F)
        write_floats(frame, worker);
    else
        SGI_KERNEL_PICK(pipeline->isa, sgi_tone_map_tile)(pipeline, worker);
    worker->triangles += worker->tile->triangles;
    double end = sgi_seconds();
    worker->shading_seconds += end - drawn;
    pipeline->schedule.seconds.at[index] = (float)(end - start);
}

static void draw_next_tile(void *context, uint32_t turn, uint32_t worker)
{
    (void)turn;
    const sgi_pipeline *pipeline = context;
    draw_tile(pipeline, sgi_schedule_take(&pipeline->schedule, worker), worker);
}

static void run_on_tiles(sgi_pipeline *pipeline)
{
    sgi_schedule_start(&pipeline->schedule, count_of(pipeline->frame.width, SGI_TILE_SIZE));
    sgi_jobs_run(pipeline->jobs, pipeline->schedule.order.count, draw_next_tile, pipeline);
}

static void draw_tiles(sgi_pipeline *pipeline)
{
    const sgi_frame *frame = &pipeline->frame;
    uint32_t workers = sgi_jobs_workers(pipeline->jobs);
    for (uint32_t i = 0; i < workers; i++) {
        pipeline->workers[i].histogram = (sgi_histogram){{0}};
        pipeline->workers[i].triangles = 0;
    }
    pipeline->exposure = is_metered(frame)
                             ? exp2f(pipeline->adaptation->stops + frame->exposure_bias)
                         : frame->exposure > 0.0f ? frame->exposure
                                                  : 1.0f;
    run_on_tiles(pipeline);
    pipeline->mirrors.drawn = sgi_mirrors_draw(pipeline, shade_tile);
    if (pipeline->mirrors.drawn)
        run_on_tiles(pipeline);
    pipeline->mirrors.drawn = false;
    if (!is_metered(frame))
        return;
    sgi_histogram *total = &pipeline->workers->histogram;
    for (uint32_t i = 1; i < workers; i++)
        for (int bin = 0; bin < SGI_HISTOGRAM_BINS; bin++)
            total->counts[bin] += pipeline->workers[i].histogram.counts[bin];
    sgi_adaptation_measure(pipeline->adaptation, total, frame->dusk_radiance);
}

/* A frame is exposed by what the one before it measured. Without one, it is drawn twice. */
static void expose_and_draw(sgi_pipeline *pipeline)
{
    const sgi_frame *frame = &pipeline->frame;
    if (is_metered(frame)) {
        if (frame->elapsed == 0.0f || !pipeline->adaptation->known)
            draw_tiles(pipeline);
        sgi_adaptation_advance(pipeline->adaptation, frame->elapsed);
    }
    draw_tiles(pipeline);
}

/* ---- After ---- */

/* Kernels that run in turn on each band of rows, while it is in the cache. */
typedef struct row_pass {
    const sgi_pipeline *pipeline;
    sgi_rows_fn *kernels[3];
    uint32_t count;
} row_pass;

static void run_band(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const row_pass *pass = context;
    uint32_t first = index * BAND_ROWS,
             end = SGI_MIN(first + BAND_ROWS, pass->pipeline->frame.height);
    for (uint32_t i = 0; i < pass->count; i++)
        pass->kernels[i](pass->pipeline, first, end);
}

static void run_on_rows(row_pass *pass)
{
    sgi_jobs_run(pass->pipeline->jobs, count_of(pass->pipeline->frame.height, BAND_ROWS), run_band,
                 pass);
}

static void present(sgi_pipeline *pipeline)
{
    bool has_canvas = pipeline->frame.format != SGI_TARGET_RGB32F;
    if (has_canvas && sgi_pipeline_has(pipeline, SGI_FEATURE_ANTIALIASING))
        run_on_rows(&(row_pass){pipeline, {SGI_KERNEL_PICK(pipeline->isa, sgi_find_edges)}, 1});
    row_pass pass = {.pipeline = pipeline};
    if (has_canvas)
        pass.kernels[pass.count++] = SGI_KERNEL_PICK(pipeline->isa, sgi_present_rows);
    if (sgi_frame_blooms(&pipeline->frame) && sgi_bloom_spread(&pipeline->bloom))
        pass.kernels[pass.count++] = SGI_KERNEL_PICK(pipeline->isa, sgi_add_bloom);
    if (pipeline->effects.lines.count || pipeline->effects.overlays.count)
        pass.kernels[pass.count++] = SGI_KERNEL_PICK(pipeline->isa, sgi_paint_rows);
    if (pass.count)
        run_on_rows(&pass);
}

/* The stages run mixed together in each tile, so its time is split as the workers' was. */
static void keep_stats(sgi_pipeline *pipeline, double setup, double tiles, double post)
{
    sgi_shadow_stats shadows = sgi_shadows_stats(pipeline->shadows);
    sgi_frame_stats stats = {.struct_size = sizeof stats,
                             .post_ms = milliseconds(post),
                             .exposure = pipeline->exposure,
                             .shadow_maps_drawn = shadows.pages_drawn,
                             .static_shadow_triangles = shadows.static_triangles,
                             .dynamic_shadow_triangles = shadows.dynamic_triangles};
    uint32_t workers = sgi_jobs_workers(pipeline->jobs);
    double raster = 0.0, shading = 1e-12;
    for (uint32_t i = 0; i < workers; i++) {
        raster += pipeline->workers[i].raster_seconds;
        shading += pipeline->workers[i].shading_seconds;
        stats.triangles_drawn += pipeline->workers[i].triangles;
    }
    double pages = fmin(shadows.milliseconds * 1e-3 * workers, shading);
    double scale = tiles / (raster + shading);
    stats.geometry_ms = milliseconds(setup + raster * scale);
    stats.shadow_ms = milliseconds(pages * scale);
    stats.pixel_ms = milliseconds((shading - pages) * scale);
    pipeline->stats = stats;
}

sgi_result sgi_pipeline_draw(sgi_pipeline *pipeline, const sgi_frame *frame, sgi_error *error)
{
    SGI_REQUIRE(pipeline, SGI_ERROR_ARGUMENT, "the pipeline is NULL");
    double start = sgi_seconds();
    SGI_TRY(prepare(pipeline, frame, error));
    double prepared = sgi_seconds();
    SGI_KERNEL_PICK(pipeline->isa, sgi_light_effects)(pipeline);
    expose_and_draw(pipeline);
    double drawn = sgi_seconds();
    present(pipeline);
    keep_stats(pipeline, prepared - start, drawn - prepared, sgi_seconds() - drawn);
    return SGI_OK;
}
