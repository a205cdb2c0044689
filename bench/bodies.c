/* bodies LEVEL.sgi [CRATES]: what moving bodies cost, in processor milliseconds on one thread. The
 * level's animations run, and its first camera is drawn at 1280x720 with and without the bodies'
 * light. CRATES occluders are added on a grid around what the camera looks at, 1.5 m apart. */
#include <softgi/render.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 8 };

static sgi_error error;

static void check(sgi_result result)
{
    if (result != SGI_OK) {
        fprintf(stderr, "bodies: %s\n", error.message);
        exit(1);
    }
}

/* Keeps the least time of all frames. */
static void keep(double *least, clock_t start)
{
    *least = fmin(*least, 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC);
}

static void place_crates(sgi_runtime *runtime, const sgi_camera *camera, uint32_t *crates,
                         uint32_t count, int frame)
{
    const uint32_t side = (uint32_t)ceil(sqrt(count));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t column = i % side, row = i / side;
        sgi_occluder crate = {.struct_size = sizeof crate,
                              .transform = {0.6f, [5] = 0.6f, [10] = 0.6f, [13] = 0.3f, [15] = 1},
                              .base_color = {0.5f, 0.4f, 0.3f}};
        crate.transform[12] =
            camera->target[0] + 1.5f * (float)column - 0.75f * (float)side + 0.01f * (float)frame;
        crate.transform[14] = camera->target[2] + 1.5f * (float)row - 0.75f * (float)side;
        check(frame ? sgi_occluder_set_transform(runtime, crates[i], crate.transform, &error)
                    : sgi_occluder_add(runtime, &crate, &crates[i], &error));
    }
}

int main(int argc, char **argv)
{
    static uint32_t pixels[WIDTH * HEIGHT], crates[100000];
    const uint32_t count = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    if (argc < 2 || count > sizeof crates / sizeof *crates) {
        fprintf(stderr, "usage: bodies LEVEL.sgi [CRATES]\n");
        return 2;
    }
    sgi_level *level;
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    sgi_camera camera = {.struct_size = sizeof camera};
    check(sgi_level_load(argv[1], NULL, &level, &error));
    check(sgi_level_get_camera(level, 0, &camera));
    check(sgi_runtime_create(level, NULL, &runtime, &error));
    check(sgi_pipeline_create(runtime, NULL, &pipeline, &error));
    place_crates(runtime, &camera, crates, count, 0);
    double moving = INFINITY, resting = INFINITY, drawing[2] = {INFINITY, INFINITY};
    for (int f = 1; f <= FRAMES; f++) {
        place_crates(runtime, &camera, crates, count, f);
        check(sgi_runtime_set_time(runtime, f / 60.0, &error));
        clock_t start = clock();
        check(sgi_runtime_update(runtime));
        keep(&moving, start);
        for (int i = 0; i < 2; i++) {
            sgi_frame frame = {.struct_size = sizeof frame,
                               .width = WIDTH,
                               .height = HEIGHT,
                               .pixels = pixels,
                               .camera = &camera,
                               .exposure = 1,
                               .disabled = (f + i) % 2 ? SGI_FEATURE_BODY_GI : 0};
            start = clock();
            check(sgi_pipeline_draw(pipeline, &frame, &error));
            if (i)
                keep(&drawing[(f + i) % 2], start);
        }
    }
    check(sgi_runtime_settle(runtime));
    clock_t start = clock();
    check(sgi_runtime_update(runtime));
    keep(&resting, start);
    printf("update %.2f, at rest %.3f; drawing %.2f, without their light %.2f\n", moving, resting,
           drawing[0], drawing[1]);
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    return 0;
}
