/* The software renderer against Mesa's llvmpipe: the same level, frames, shading and threads.
 *
 * At stations along the benchmark's path each contestant draws a short run of frames in turn, so
 * that a busy machine slows them alike and each has the caches to itself. Only drawing is timed.
 * Neither side meters exposure, and softgi leaves out what the peer lacks. */
#include "bench/bench.h"
#include "bench/script.h"
#include "cli/options.h"
#include "renderer.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { WARM_UP_FRAMES = 2, FRAMES_PER_STATION = 8, USUAL_STATIONS = 8 };
enum { SOFTGI, SOFTGI_AVX2, REFERENCE, REFERENCE_AVX2, LLVMPIPE, LLVMPIPE_PREPASS, CONTESTANTS };
/* A pixel that is further off than this many 8-bit steps counts as different. */
enum { VISIBLE_DIFFERENCE = 16 };

enum {
    NOT_IN_PEER = SGI_FEATURE_ANTIALIASING | SGI_FEATURE_BODY_GI | SGI_FEATURE_BLOOM |
                  SGI_FEATURE_ANISOTROPY | SGI_FEATURE_MIRRORS | SGI_FEATURE_REFLECTIONS
};

static const struct {
    const char *name;
    sgi_shading shading;
    bool capped; /* to AVX2, which is the most that llvmpipe uses */
} FIELD[CONTESTANTS] = {
    [SOFTGI] = {.name = "softgi", .shading = SGI_SHADING_FULL},
    [SOFTGI_AVX2] = {.name = "softgi_avx2", .shading = SGI_SHADING_FULL, .capped = true},
    [REFERENCE] = {.name = "reference", .shading = SGI_SHADING_REFERENCE},
    [REFERENCE_AVX2] = {.name = "reference_avx2", .shading = SGI_SHADING_REFERENCE, .capped = true},
    [LLVMPIPE] = {.name = "llvmpipe"},
    [LLVMPIPE_PREPASS] = {.name = "llvmpipe_prepass"}};

typedef struct contest {
    cli_options options;
    cli_stage stage;
    bench_script script;
    sgi_pipeline *pipelines[LLVMPIPE];
    gl_renderer *peer;
    sgi_camera camera;
    sgi_frame frame;
    uint8_t *images; /* softgi's above the peer's */
    size_t image_size;
    uint32_t stations;
    double *wall_ms[CONTESTANTS], *cpu_ms[CONTESTANTS];
    double mean_difference, pixels_different;
} contest;

static sgi_result draw(contest *run, int who, sgi_error *error)
{
    run->frame.shading = FIELD[who].shading;
    if (who < LLVMPIPE)
        return sgi_pipeline_draw(run->pipelines[who], &run->frame, error);
    gl_frame frame = {&run->camera, run->frame.exposure, who == LLVMPIPE_PREPASS};
    return gl_renderer_draw(run->peer, &frame)
               ? SGI_OK
               : cli_error(error, SGI_ERROR_IO, "the peer cannot draw");
}

static sgi_result take_turn(contest *run, int who, uint32_t station, sgi_error *error)
{
    int32_t first = (int32_t)(station * BENCH_PATH_FRAMES / run->stations);
    for (int32_t i = -WARM_UP_FRAMES; i < FRAMES_PER_STATION; i++) {
        sgi_result result = bench_script_play(&run->script, first + i, &run->camera, error);
        if (result != SGI_OK)
            return result;
        sgi_runtime_update(run->stage.runtime);
        clock_t cpu_start = clock();
        double start = cli_seconds();
        result = draw(run, who, error);
        if (result != SGI_OK)
            return result;
        size_t slot = (size_t)station * FRAMES_PER_STATION + (i > 0 ? i : 0);
        run->wall_ms[who][slot] = 1e3 * (cli_seconds() - start);
        run->cpu_ms[who][slot] = 1e3 * (double)(clock() - cpu_start) / CLOCKS_PER_SEC;
    }
    return SGI_OK;
}

/* Of the frame that the peer drew last. */
static sgi_result compare_images(contest *run, sgi_error *error)
{
    const uint8_t *ours = run->images, *theirs = ours + run->image_size;
    gl_renderer_read(run->peer, run->images + run->image_size);
    sgi_result result = draw(run, SOFTGI, error);
    double share = 4.0 / (double)run->image_size / run->stations;
    for (size_t pixel = 0; pixel < run->image_size; pixel += 4) {
        int worst = 0;
        for (size_t c = pixel; c < pixel + 3; c++) {
            int difference = abs(ours[c] - theirs[c]);
            run->mean_difference += share * difference / 3.0;
            worst = difference > worst ? difference : worst;
        }
        run->pixels_different += share * (worst > VISIBLE_DIFFERENCE);
    }
    return result;
}

static sgi_result open_softgi(contest *run, sgi_error *error)
{
    sgi_host capped = run->options.host;
    capped.max_isa = sgi_isa_select(capped.max_isa) > SGI_ISA_AVX2 ? SGI_ISA_AVX2 : capped.max_isa;
    sgi_result result = cli_stage_open(&run->stage, &run->options, 0, error);
    sgi_runtime *runtime = run->stage.runtime;
    if (result == SGI_OK)
        result = cli_stage_camera(&run->stage, run->options.camera, &run->camera, error);
    for (int who = 0; result == SGI_OK && who < LLVMPIPE; who++)
        result = sgi_pipeline_create(runtime, FIELD[who].capped ? &capped : &run->options.host,
                                     &run->pipelines[who], error);
    if (result == SGI_OK)
        result = bench_script_open(&run->script, runtime, run->pipelines[SOFTGI], &run->camera,
                                   run->options.camera != NULL, error);
    if (result == SGI_OK)
        result = draw(run, SOFTGI, error);
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    sgi_pipeline_get_stats(run->pipelines[SOFTGI], &stats);
    run->frame.exposure = stats.exposure;
    return result;
}

/* Mesa reads its settings from the environment. Like softgi, it may blend mip levels over only
 * part of each step. */
static sgi_result open_peer(contest *run, sgi_error *error)
{
    char threads[16];
    snprintf(threads, sizeof threads, "%u",
             run->options.host.threads > 1 ? run->options.host.threads : 0);
    setenv("LP_NUM_THREADS", threads, 1);
    setenv("LIBGL_ALWAYS_SOFTWARE", "1", 1);
    setenv("GALLIUM_DRIVER", "llvmpipe", 1);
    setenv("GALLIVM_PERF", "brilinear", 0);
    run->peer =
        gl_renderer_create(run->stage.runtime, (int)run->frame.width, (int)run->frame.height);
    return run->peer ? SGI_OK : cli_error(error, SGI_ERROR_IO, "the peer cannot start");
}

static sgi_result play(contest *run, sgi_error *error)
{
    const cli_options *options = &run->options;
    run->frame = (sgi_frame){.struct_size = sizeof run->frame,
                             .width = options->width ? options->width : 1280,
                             .height = options->height ? options->height : 720,
                             .camera = &run->camera,
                             .disabled = NOT_IN_PEER};
    run->stations =
        options->frames ? (options->frames - 1) / FRAMES_PER_STATION + 1 : USUAL_STATIONS;
    run->image_size = 4 * (size_t)run->frame.width * run->frame.height;
    run->frame.pixels = run->images = calloc(2, run->image_size);
    bool allocated = run->images != NULL;
    for (int who = 0; who < CONTESTANTS; who++) {
        run->wall_ms[who] = calloc(run->stations, FRAMES_PER_STATION * sizeof(double));
        run->cpu_ms[who] = calloc(run->stations, FRAMES_PER_STATION * sizeof(double));
        allocated = allocated && run->wall_ms[who] && run->cpu_ms[who];
    }
    if (!allocated)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    sgi_result result = open_softgi(run, error);
    if (result == SGI_OK)
        result = open_peer(run, error);
    for (uint32_t station = 0; result == SGI_OK && station < run->stations; station++) {
        for (int who = 0; result == SGI_OK && who < CONTESTANTS; who++)
            result = take_turn(run, who, station, error);
        if (result == SGI_OK)
            result = compare_images(run, error);
    }
    if (result == SGI_OK && options->output)
        result = cli_write_png(options->output, run->frame.width, 2 * run->frame.height,
                               run->images, error);
    return result;
}

static void report(contest *run)
{
    uint32_t frames = run->stations * FRAMES_PER_STATION;
    double wall[CONTESTANTS], cpu[CONTESTANTS];
    for (int who = 0; who < CONTESTANTS; who++) {
        wall[who] = bench_percentile(run->wall_ms[who], frames, 0.5);
        cpu[who] = bench_percentile(run->cpu_ms[who], frames, 0.5);
    }
    double best = fmin(wall[LLVMPIPE], wall[LLVMPIPE_PREPASS]);
    const char *isa = sgi_isa_name(sgi_isa_select(run->options.host.max_isa));
    char processor[128];
    bench_cpu_name(processor, sizeof processor);
    if (run->options.json) {
        json_t *all = json_pack(
            "{so ss so si si sf sf sf sf}", "processor", cli_json_text(processor), "isa", isa,
            "peer", cli_json_text(gl_driver_name()), "threads", (int)run->options.host.threads,
            "frames", (int)frames, "ratio", best / wall[SOFTGI], "ratio_avx2",
            best / wall[SOFTGI_AVX2], "mean_difference", run->mean_difference, "pixels_different",
            run->pixels_different);
        for (int who = 0; who < CONTESTANTS; who++)
            json_object_set_new(all, FIELD[who].name,
                                json_pack("{sf sf}", "median", wall[who], "cpu_median", cpu[who]));
        json_dumpf(all, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
        putchar('\n');
        json_decref(all);
        return;
    }
    printf("%s, %s, %u threads, %u frames at %ux%u\nagainst %s\n\n%-18s %9s %9s %9s\n", processor,
           isa, run->options.host.threads, frames, run->frame.width, run->frame.height,
           gl_driver_name(), "median ms", "wall", "cpu", "speed");
    for (int who = 0; who < CONTESTANTS; who++)
        printf("%-18s %9.2f %9.2f %9.2f\n", FIELD[who].name, wall[who], cpu[who], best / wall[who]);
    puts("\nSpeed is a multiple of llvmpipe's at its best. `reference` is softgi shading every "
         "pixel.");
    printf("The images differ by %.2f of 255 on average; %.2f%% of pixels by more than %d.\n",
           run->mean_difference, 100.0 * run->pixels_different, VISIBLE_DIFFERENCE);
}

static int compete(contest *run)
{
    sgi_error error;
    sgi_result result = play(run, &error);
    if (result == SGI_OK)
        report(run);
    gl_renderer_destroy(run->peer);
    bench_script_close(&run->script);
    for (int who = 0; who < CONTESTANTS; who++) {
        if (who < LLVMPIPE)
            sgi_pipeline_destroy(run->pipelines[who]);
        free(run->wall_ms[who]);
        free(run->cpu_ms[who]);
    }
    cli_stage_close(&run->stage);
    free(run->images);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}

int main(int count, char **arguments)
{
    const char *accepted = "oczfjstiqh";
    contest run = {
        .options = {.host = {.struct_size = sizeof(sgi_host), .threads = cli_cpu_count()},
                    .edits = calloc((size_t)count, sizeof(const char *))}};
    bool wants_help = false;
    int status = run.options.edits
                     ? cli_parse_options(count, arguments, accepted, &run.options, &wants_help)
                     : cli_fail("out of memory");
    if (status == STATUS_DONE && (wants_help || !run.options.input)) {
        puts("against_llvmpipe SCENE [OPTION...]\n-o writes the last frame, softgi's above the "
             "peer's.\n");
        cli_print_options(accepted);
        status = wants_help ? STATUS_DONE : STATUS_USAGE;
    } else if (status == STATUS_DONE) {
        status = compete(&run);
    }
    free(run.options.edits);
    return status;
}
