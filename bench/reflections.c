/* reflections LEVEL.sgi [avx2]: what reflection probes add to a frame of 1280x720 on two threads,
 * in milliseconds of wall time. The level's first light turns, so they are relit in every frame.
 * Each of its cameras walks forward, and frames with and without them take turns. */
#include <softgi/render.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720, PAIRS = 41 };

static const float WALK = 0.4f; /* of the way to the camera's target */

static sgi_error error;

static void check(sgi_result result)
{
    if (result != SGI_OK) {
        fprintf(stderr, "reflections: %s\n", error.message);
        exit(1);
    }
}

static double milliseconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static int compare(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double times[PAIRS])
{
    qsort(times, PAIRS, sizeof *times, compare);
    return times[PAIRS / 2];
}

static double draw(sgi_runtime *runtime, sgi_pipeline *pipeline, const sgi_camera *camera, int on)
{
    static uint32_t pixels[WIDTH * HEIGHT];
    const sgi_frame frame = {.struct_size = sizeof frame,
                             .width = WIDTH,
                             .height = HEIGHT,
                             .pixels = pixels,
                             .camera = camera,
                             .disabled = on ? 0 : SGI_FEATURE_REFLECTIONS};
    sgi_light light = {.struct_size = sizeof light};
    if (sgi_light_get(runtime, 0, &light) == SGI_OK && light.mode == SGI_MODE_REALTIME) {
        light.direction[0] += 0.002f;
        check(sgi_light_set(runtime, 0, &light, &error));
    }
    check(sgi_runtime_update(runtime));
    const double start = milliseconds();
    check(sgi_pipeline_draw(pipeline, &frame, &error));
    return milliseconds() - start;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "usage: reflections LEVEL.sgi [avx2]\n");
        return 2;
    }
    const sgi_host host = {.struct_size = sizeof host,
                           .threads = 2,
                           .max_isa = argc > 2 ? SGI_ISA_AVX2 : SGI_ISA_BEST};
    sgi_level *level;
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    check(sgi_level_load(argv[1], &host, &level, &error));
    check(sgi_runtime_create(level, &host, &runtime, &error));
    check(sgi_pipeline_create(runtime, &host, &pipeline, &error));
    for (uint32_t index = 0; index < sgi_level_count(level, SGI_KIND_CAMERA); index++) {
        sgi_camera camera = {.struct_size = sizeof camera};
        check(sgi_level_get_camera(level, index, &camera));
        double without[PAIRS], added[PAIRS];
        for (int pair = 0; pair < PAIRS; pair++) {
            double times[2];
            for (int i = 0; i < 2; i++) {
                for (int c = 0; c < 3; c++)
                    camera.position[c] +=
                        (camera.target[c] - camera.position[c]) * WALK / (2 * PAIRS);
                times[(pair + i) % 2] = draw(runtime, pipeline, &camera, (pair + i) % 2);
            }
            without[pair] = times[0];
            added[pair] = times[1] - times[0];
        }
        printf("%-12s %6.2f without, %+.2f with\n", sgi_level_name(level, SGI_KIND_CAMERA, index),
               median(without), median(added));
    }
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    return 0;
}
