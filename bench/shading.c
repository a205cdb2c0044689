/* What the cheaper kinds of shading lose, and how much edges crawl.
 *
 *     shading loss SCENE    plays the benchmark's script with each kind, against `reference`
 *     shading crawl SCENE   pans slowly, against the same frames with 4x4 samples a pixel
 *
 * Both take --camera, --size, --frames and --threads. With --lamps and no scene, they play the inn.
 * -o PREFIX writes every picture. Crawl is the root mean square change of a pixel's error from one
 * frame to the next, in 8-bit steps: over the frame, and where depth jumps within the pixel. */
#include "bench/inn/inn.h"
#include "cli/options.h"

#include <cglm/struct.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WARM_UP = 12, SUPERSAMPLING = 4, MOST_METHODS = 5 };

static const float PAN[2] = {0.2f, 0.1f}; /* pixels a frame, to the right and up */
static const float SIDESTEP = 0.001f;     /* metres a frame */
static const float DEPTH_JUMP = 1.03f;

typedef struct method {
    const char *name;
    sgi_shading shading;
    uint32_t disabled;
    bool alone; /* no frame follows from the last */
} method;

typedef struct session {
    cli_options options;
    cli_stage stage;
    sgi_pipeline *pipeline;
    sgi_camera camera;
    sgi_frame frame;
    size_t pixels;
} session;

static sgi_error error;

static void check(sgi_result result)
{
    if (result != SGI_OK)
        exit(cli_report(&error));
}

static void *zeros(size_t count, size_t size)
{
    void *block = calloc(count, size);
    if (!block)
        exit(cli_fail("out of memory"));
    return block;
}

static double decibels(double mean_square)
{
    return 10.0 * log10(255.0 * 255.0 / mean_square);
}

static void save(const session *s, const char *name, int32_t number, const uint8_t *rgba)
{
    char path[4096];
    if (!s->options.output || number < 0)
        return;
    snprintf(path, sizeof path, "%s%s-%02d.png", s->options.output, name, number);
    check(cli_write_png(path, s->frame.width, s->frame.height, rgba, &error));
}

/* Each method has a viewport, and so a history, of its own. Returns processor milliseconds. */
static double draw(const session *s, const method *methods, uint32_t which, int32_t number,
                   uint8_t *rgba)
{
    sgi_frame frame = s->frame;
    frame.pixels = rgba;
    frame.viewport = which;
    frame.shading = methods[which].shading;
    frame.disabled |= methods[which].disabled;
    frame.elapsed = methods[which].alone ? 0.0f : (float)BENCH_TIME_STEP;
    clock_t start = clock();
    check(sgi_pipeline_draw(s->pipeline, &frame, &error));
    double milliseconds = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
    save(s, methods[which].name, number, rgba);
    return milliseconds;
}

/* All methods share the exposure that suits the first frame. */
static void expose(session *s, uint8_t *rgba)
{
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    s->frame.pixels = rgba;
    check(sgi_pipeline_draw(s->pipeline, &s->frame, &error));
    check(sgi_pipeline_get_stats(s->pipeline, &stats));
    s->frame.exposure = stats.exposure;
}

/* ---- Loss ---- */

static double mean_square_error(const uint8_t *a, const uint8_t *b, size_t pixels)
{
    int64_t sum = 0;
    for (size_t i = 0; i < 4 * pixels; i++)
        sum += (int64_t)(a[i] - b[i]) * (a[i] - b[i]);
    return (double)sum / (3.0 * (double)pixels);
}

static void measure_loss(session *s)
{
    static const method METHODS[] = {{"reference", .shading = SGI_SHADING_REFERENCE},
                                     {"full", .shading = SGI_SHADING_FULL},
                                     {"fast", .shading = SGI_SHADING_FAST}};
    enum { COUNT = sizeof METHODS / sizeof *METHODS };
    const int32_t frames = (int32_t)s->options.frames;
    uint8_t *reference = zeros(s->pixels, 4), *picture = zeros(s->pixels, 4);
    double errors[COUNT] = {0}, worst[COUNT] = {0}, times[COUNT] = {0};
    bench_script script;
    check(
        s->options.lamps
            ? inn_script_open(&script, s->stage.runtime, &s->camera, &s->options, &error)
            : bench_script_open(&script, s->stage.runtime, s->pipeline, &s->camera, false, &error));
    for (int32_t number = -2; number < frames; number++) {
        check(bench_script_play(&script, number, &s->camera, &error));
        check(sgi_runtime_update(s->stage.runtime));
        if (s->frame.exposure == 0.0f)
            expose(s, picture);
        for (uint32_t i = 0; i < COUNT; i++) {
            double time = draw(s, METHODS, i, number, i ? picture : reference);
            double wrong =
                i && number >= 0 ? mean_square_error(picture, reference, s->pixels) : 0.0;
            times[i] += number >= 0 ? time / frames : 0.0;
            errors[i] += wrong / frames;
            worst[i] = fmax(worst[i], wrong);
        }
    }
    printf("%-10s %8s %10s %12s\n", "shading", "PSNR", "at worst", "drawing, ms");
    for (uint32_t i = 0; i < COUNT; i++)
        printf("%-10s %8.1f %10.1f %12.1f\n", METHODS[i].name, decibels(errors[i]),
               decibels(worst[i]), times[i]);
    bench_script_close(&script);
    free(reference);
    free(picture);
}

/* ---- Crawl ---- */

typedef struct truth {
    uint8_t *samples, *rgba;
    float *depths, (*colors)[3];
    bool *edges;
} truth;

static sgi_camera panned(const sgi_camera *start, uint32_t height, int32_t number)
{
    sgi_camera camera = *start;
    vec3s eye = {{start->position[0], start->position[1], start->position[2]}};
    vec3s sight =
        glms_vec3_sub((vec3s){{start->target[0], start->target[1], start->target[2]}}, eye);
    vec3s right = glms_vec3_crossn(sight, (vec3s){{0, 1, 0}});
    float pixel = glm_rad(start->fov > 0.0f ? start->fov : 60.0f) / (float)height;
    sight = glms_vec3_rotate(sight, (float)number * PAN[1] * pixel, right);
    sight = glms_vec3_rotate(sight, (float)number * -PAN[0] * pixel, (vec3s){{0, 1, 0}});
    glm_vec3_muladds(right.raw, (float)number * SIDESTEP, camera.position);
    glm_vec3_add(camera.position, sight.raw, camera.target);
    return camera;
}

static void draw_truth(const session *s, int32_t number, truth *t)
{
    sgi_frame frame = s->frame;
    frame.width *= SUPERSAMPLING;
    frame.height *= SUPERSAMPLING;
    frame.pixels = t->samples;
    frame.depth = t->depths;
    frame.viewport = MOST_METHODS;
    frame.shading = SGI_SHADING_REFERENCE;
    frame.disabled |= SGI_FEATURE_ANTIALIASING;
    check(sgi_pipeline_draw(s->pipeline, &frame, &error));
    memset(t->colors, 0, s->pixels * sizeof *t->colors);
    for (size_t i = 0; i < s->pixels; i++) {
        size_t first = (i / s->frame.width * frame.width + i % s->frame.width) * SUPERSAMPLING;
        float nearest = FLT_MAX, farthest = 0.0f;
        for (size_t k = 0; k < (size_t)SUPERSAMPLING * SUPERSAMPLING; k++) {
            size_t at = first + k / SUPERSAMPLING * frame.width + k % SUPERSAMPLING;
            nearest = fminf(nearest, t->depths[at]);
            farthest = fmaxf(farthest, t->depths[at]);
            for (size_t c = 0; c < 3; c++)
                t->colors[i][c] += (float)t->samples[4 * at + c] / (SUPERSAMPLING * SUPERSAMPLING);
        }
        t->edges[i] = farthest / DEPTH_JUMP > nearest;
        for (size_t c = 0; c < 4; c++)
            t->rgba[4 * i + c] = c < 3 ? (uint8_t)lrintf(t->colors[i][c]) : UINT8_MAX;
    }
    save(s, "truth", number, t->rgba);
}

/* Sums of squares and their counts: over the frame, and at edges. */
typedef struct tally {
    double errors[2], changes[2], error_count[2], change_count[2];
    float (*last_errors)[3];
} tally;

static void compare(const truth *t, const uint8_t *rgba, size_t pixels, bool has_last, tally *sums)
{
    for (size_t i = 0; i < pixels; i++)
        for (size_t c = 0; c < 3; c++) {
            float wrong = (float)rgba[4 * i + c] - t->colors[i][c];
            float change = has_last ? wrong - sums->last_errors[i][c] : 0.0f;
            sums->last_errors[i][c] = wrong;
            for (int where = 0; where <= t->edges[i]; where++) {
                sums->errors[where] += wrong * wrong;
                sums->changes[where] += change * change;
                sums->error_count[where]++;
                sums->change_count[where] += has_last;
            }
        }
}

static void measure_crawl(session *s)
{
    static const method METHODS[MOST_METHODS] = {
        {"aliased", SGI_SHADING_REFERENCE, .disabled = SGI_FEATURE_ANTIALIASING},
        {"one-frame", SGI_SHADING_REFERENCE, .alone = true},
        {"reference", .shading = SGI_SHADING_REFERENCE},
        {"full", .shading = SGI_SHADING_FULL},
        {"fast", .shading = SGI_SHADING_FAST}};
    const size_t samples = s->pixels * SUPERSAMPLING * SUPERSAMPLING;
    const sgi_camera start = s->camera;
    truth t = {zeros(samples, 4), zeros(s->pixels, 4), zeros(samples, sizeof *t.depths),
               zeros(s->pixels, sizeof *t.colors), zeros(s->pixels, sizeof *t.edges)};
    uint8_t *picture = zeros(s->pixels, 4);
    tally tallies[MOST_METHODS];
    for (uint32_t i = 0; i < MOST_METHODS; i++)
        tallies[i] = (tally){.last_errors = zeros(s->pixels, sizeof *t.colors)};
    s->frame.disabled |= SGI_FEATURE_DITHER;
    expose(s, picture);
    for (int32_t number = -WARM_UP; number < (int32_t)s->options.frames; number++) {
        s->camera = panned(&start, s->frame.height, number);
        if (number >= 0)
            draw_truth(s, number, &t);
        for (uint32_t i = number >= 0 ? 0 : 2; i < MOST_METHODS; i++) {
            draw(s, METHODS, i, number, picture);
            if (number >= 0)
                compare(&t, picture, s->pixels, number > 0, &tallies[i]);
        }
    }
    printf("%-10s %8s %10s %8s %10s\n", "method", "crawl", "at edges", "PSNR", "at edges");
    for (tally *sums = tallies; sums < tallies + MOST_METHODS; sums++) {
        printf("%-10s %8.2f %10.2f %8.1f %10.1f\n", METHODS[sums - tallies].name,
               sqrt(sums->changes[0] / sums->change_count[0]),
               sqrt(sums->changes[1] / sums->change_count[1]),
               decibels(sums->errors[0] / sums->error_count[0]),
               decibels(sums->errors[1] / sums->error_count[1]));
        free(sums->last_errors);
    }
    free(t.samples);
    free(t.rgba);
    free(t.depths);
    free(t.colors);
    free(t.edges);
    free(picture);
}

int main(int argc, char **argv)
{
    session s = {.options = {.host = {.struct_size = sizeof(sgi_host), .threads = cli_cpu_count()},
                             .width = CLI_DEFAULT_WIDTH,
                             .height = CLI_DEFAULT_HEIGHT,
                             .frames = 16,
                             .bodies = INN_BODIES}};
    bool help = false, loss = argc > 1 && strcmp(argv[1], "loss") == 0;
    if ((!loss && (argc < 2 || strcmp(argv[1], "crawl") != 0)) ||
        cli_parse_options(argc - 1, argv + 1, "czftiqoLB", &s.options, &help) != STATUS_DONE ||
        (!s.options.input && !s.options.lamps)) {
        fputs("usage: shading loss|crawl SCENE [OPTION...]\n", stderr);
        return STATUS_USAGE;
    }
    if (!s.options.input) {
        s.options.input = "the inn";
        s.options.build = inn_build;
    }
    check(cli_stage_open(&s.stage, &s.options, 0, &error));
    check(cli_stage_camera(&s.stage, s.options.camera, &s.camera, &error));
    check(sgi_pipeline_create(s.stage.runtime, &s.options.host, &s.pipeline, &error));
    s.pixels = (size_t)s.options.width * s.options.height;
    s.frame = (sgi_frame){.struct_size = sizeof s.frame,
                          .width = s.options.width,
                          .height = s.options.height,
                          .camera = &s.camera};
    (loss ? measure_loss : measure_crawl)(&s);
    sgi_pipeline_destroy(s.pipeline);
    cli_stage_close(&s.stage);
    return STATUS_DONE;
}
