/* One measured run. */
#include "bench/bench.h"
#include "bench/inn/inn.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Played before the first measured frame, so that buffers have grown and caches are warm. */
enum { WARM_UP_FRAMES = 8 };

typedef struct player {
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    bench_script script;
    sgi_camera camera;
    sgi_frame frame;
    sgi_frame_stats stats;                                               /* of the last frame */
    double triangles, static_shadow_triangles, dynamic_shadow_triangles; /* means */
} player;

const char *bench_column_name(bench_column column)
{
    static const char *const NAMES[BENCH_COLUMNS] = {"frame",    "animation", "gi",   "shadows",
                                                     "geometry", "pixels",    "post", "cpu",
                                                     "work",     "serial"};
    return NAMES[column];
}

static sgi_result play_frame(player *play, int32_t number, bench_times *times, sgi_error *error)
{
    clock_t cpu_start = clock();
    double start = cli_seconds();
    sgi_result result = bench_script_play(&play->script, number, &play->camera, error);
    double animation = 1e3 * (cli_seconds() - start);
    if (result == SGI_OK)
        result = sgi_pipeline_draw_and_update(play->pipeline, &play->frame, play->runtime, NULL,
                                              NULL, error);
    double drawn = cli_seconds();

    sgi_pipeline_get_stats(play->pipeline, &play->stats);
    *times = (bench_times){{[BENCH_FRAME] = 1e3 * (drawn - start),
                            [BENCH_ANIMATION] = animation,
                            [BENCH_GI] = play->stats.update_ms,
                            [BENCH_SHADOWS] = play->stats.shadow_ms,
                            [BENCH_GEOMETRY] = play->stats.geometry_ms,
                            [BENCH_PIXELS] = play->stats.pixel_ms,
                            [BENCH_POST] = play->stats.post_ms,
                            [BENCH_CPU] = 1e3 * (double)(clock() - cpu_start) / CLOCKS_PER_SEC,
                            [BENCH_WORK] = animation + play->stats.work_ms,
                            [BENCH_SERIAL] = animation + play->stats.serial_ms}};
    play->frame.elapsed = (float)BENCH_TIME_STEP; /* exposure adapts from the frame before */
    return result;
}

static sgi_result play_all(player *play, bench_run *run, sgi_error *error)
{
    sgi_result result = SGI_OK;
    for (int32_t i = -WARM_UP_FRAMES; result == SGI_OK && i < 0; i++)
        result = play_frame(play, i, &run->times[0], error);
    for (uint32_t i = 0; result == SGI_OK && i < run->frames; i++) {
        result = play_frame(play, (int32_t)i, &run->times[i], error);
        play->triangles += (double)play->stats.triangles_drawn / run->frames;
        play->static_shadow_triangles += (double)play->stats.static_shadow_triangles / run->frames;
        play->dynamic_shadow_triangles +=
            (double)play->stats.dynamic_shadow_triangles / run->frames;
    }
    return result;
}

static json_t *describe_memory(const player *play)
{
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    sgi_level_get_info(sgi_runtime_level(play->runtime), &info);
    sgi_runtime_get_stats(play->runtime, &stats);
    return json_pack("{sI sI sI}", "level", (json_int_t)info.memory, "runtime",
                     (json_int_t)stats.memory, "renderer", (json_int_t)play->stats.memory);
}

static json_t *describe_run(const player *play, const cli_options *options, const bench_run *run)
{
    char cpu[128], hash[17];
    const sgi_frame *frame = &play->frame;
    snprintf(hash, sizeof hash, "%016" PRIx64,
             (uint64_t)XXH3_64bits(frame->pixels, 4 * (size_t)frame->width * frame->height));
    json_t *report = json_pack(
        "{ss ss so so ss si si si si ss si si so s{sI sI sI}}", "label", run->label, "version",
        sgi_version(), "scene", cli_json_text(options->input), "processor",
        cli_json_text(bench_cpu_name(cpu, sizeof cpu)), "isa",
        sgi_isa_name(sgi_isa_select(options->host.max_isa)), "threads", (int)options->host.threads,
        "width", (int)frame->width, "height", (int)frame->height, "frames", (int)run->frames,
        "image_hash", hash, "moving_lights", (int)play->script.light_count, "moving_objects",
        (int)play->script.object_count, "memory", describe_memory(play), "triangles_per_frame",
        "view", (json_int_t)play->triangles, "static_shadows",
        (json_int_t)play->static_shadow_triangles, "dynamic_shadows",
        (json_int_t)play->dynamic_shadow_triangles);
    int failed =
        json_object_update_new(report, bench_describe_level(sgi_runtime_level(play->runtime)));
    failed |= json_object_update_new(report, bench_summarise(run->times, run->frames));
    if (options->build) {
        sgi_runtime_stats stats = {.struct_size = sizeof stats};
        sgi_runtime_get_stats(play->runtime, &stats);
        failed |= json_object_update_new(
            report, json_pack("{si si si}", "lights", (int)stats.light_slots, "lamps",
                              (int)options->lamps, "bodies", (int)options->bodies));
    }
    if (!failed)
        return report;
    json_decref(report);
    return NULL;
}

sgi_result bench_measure(const cli_stage *stage, const cli_options *options, bench_run *run,
                         sgi_error *error)
{
    player play = {.runtime = stage->runtime, .stats.struct_size = sizeof play.stats};
    play.frame = (sgi_frame){.struct_size = sizeof play.frame,
                             .width = options->width,
                             .height = options->height,
                             .pixels = calloc((size_t)options->width * options->height, 4),
                             .camera = &play.camera,
                             .disabled = options->disabled,
                             .shading = options->shading};
    run->frames = options->frames;
    run->times = calloc(run->frames, sizeof *run->times);
    sgi_result result = cli_stage_camera(stage, options->camera, &play.camera, error);
    if (result == SGI_OK)
        result = sgi_pipeline_create(stage->runtime, &options->host, &play.pipeline, error);
    if (result == SGI_OK && options->build)
        result = inn_script_open(&play.script, stage->runtime, &play.camera, options, error);
    else if (result == SGI_OK)
        result = bench_script_open(&play.script, stage->runtime, play.pipeline, &play.camera,
                                   options->camera != NULL, error);
    if (result == SGI_OK && run->times && play.frame.pixels) {
        result = play_all(&play, run, error);
        run->report = describe_run(&play, options, run);
    }
    if (result == SGI_OK && !run->report)
        result = cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    bench_script_close(&play.script);
    sgi_pipeline_destroy(play.pipeline);
    run->image = play.frame.pixels;
    return result;
}

void bench_run_free(bench_run *run)
{
    free(run->times);
    free(run->image);
    json_decref(run->report);
    *run = (bench_run){0};
}
