/* What each of a frame's effects costs on one thread, at 1280x720, in usual numbers and ten times
 * as many. They are scattered over what a level's first camera sees. With a prefix, each picture is
 * written to PREFIX<case>.png. Usage: effects LEVEL.sgi [PREFIX] */
#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "bench/bench.h"

#include <softgi/render.h>
#include <stb/stb_image_write.h>
#include <time.h>

enum { WIDTH = 1280, HEIGHT = 720, FRAMES = 9, MOST = 20000, PUFF = 64 };

typedef struct props {
    sgi_sprite sparks[MOST], puffs[MOST];
    sgi_decal decals[MOST];
    sgi_line lines[MOST];
    sgi_overlay overlays[MOST];
    uint32_t pixels[HEIGHT][WIDTH];
    float depth[HEIGHT][WIDTH];
} props;

/* White, and clear toward its rim. */
static sgi_result add_puff(sgi_runtime *runtime, uint32_t *image, sgi_error *error)
{
    static uint32_t texels[PUFF][PUFF];
    for (int y = 0; y < PUFF; y++)
        for (int x = 0; x < PUFF; x++) {
            float radius = hypotf((float)x - 0.5f * (PUFF - 1), (float)y - 0.5f * (PUFF - 1));
            texels[y][x] = (uint32_t)(255 * glm_clamp_zo(2 - radius * 4 / PUFF)) << 24 | 0xffffff;
        }
    return sgi_image_add(
        runtime, &(sgi_image){sizeof(sgi_image), PUFF, PUFF, sizeof texels, texels}, image, error);
}

/* A point of a surface in the last frame, and the normal there. */
static void find_spot(const sgi_pipeline *pipeline, sgi_random *random, vec3s *point, vec3s *normal)
{
    vec3s right = {0}, below = {0};
    for (int tries = 0; tries < 100; tries++) {
        uint32_t x = (uint32_t)sgi_random_between(random, 0, WIDTH - 1);
        uint32_t y = (uint32_t)sgi_random_between(random, 0, HEIGHT - 1);
        if (sgi_pipeline_pick(pipeline, x, y, point->raw) != SGI_NONE &&
            sgi_pipeline_pick(pipeline, x + 1, y, right.raw) != SGI_NONE &&
            sgi_pipeline_pick(pipeline, x, y + 1, below.raw) != SGI_NONE)
            break;
    }
    *normal =
        sgi_unit_or(glms_vec3_cross(glms_vec3_sub(below, *point), glms_vec3_sub(right, *point)),
                    (vec3s){{0, 1, 0}});
}

static void scatter(props *all, const sgi_pipeline *pipeline, uint32_t image)
{
    enum { SPOTS = 500 };
    sgi_random random = {1};
    vec3s points[SPOTS] = {0}, normals[SPOTS];
    for (int i = 0; i < SPOTS; i++)
        find_spot(pipeline, &random, &points[i], &normals[i]);
    for (int i = 0; i < MOST; i++) {
        vec3s across[2], normal = normals[i % SPOTS];
        sgi_basis_around(normal, across);
        vec3s on = sgi_v3_madd(points[i % SPOTS], across[i / SPOTS % 2],
                               sgi_random_between(&random, -0.5f, 0.5f));
        vec3s off = sgi_v3_madd(on, normal, sgi_random_between(&random, 0.1f, 1));
        const sgi_image_part part = {.image = image};
        all->sparks[i] =
            (sgi_sprite){{off.x, off.y, off.z}, {0.05f, 0.05f}, 0,
                         {9, 4, 1, 1},          .part = part,   .mode = SGI_SPRITE_ADDITIVE};
        all->puffs[i] = (sgi_sprite){
            {off.x, off.y, off.z},  {0.25f, 0.25f},  0, {0.8f, 0.8f, 0.8f, 0.6f}, .part = part,
            .mode = SGI_SPRITE_LIT, .softness = 0.1f};
        all->decals[i] = (sgi_decal){{on.x, on.y, on.z},
                                     {normal.x, normal.y, normal.z},
                                     {0.25f, 0.25f},
                                     .color = {0.4f, 0.01f, 0.01f, 1},
                                     .part = part};
        all->lines[i] =
            (sgi_line){{on.x, on.y, on.z}, {off.x, off.y, off.z}, .color = {0, 1, 0, 1}};
        all->overlays[i] = (sgi_overlay){
            {sgi_random_between(&random, 0, WIDTH), sgi_random_between(&random, 0, HEIGHT)},
            {16, 16},
            {1, 1, 0, 1},
            .part = part};
    }
}

static sgi_result measure(sgi_pipeline *pipeline, const char *name, sgi_frame frame,
                          const char *prefix, sgi_error *error)
{
    double times[FRAMES];
    uint32_t pages = 0;
    for (int i = 0; i < FRAMES; i++) {
        clock_t start = clock();
        SGI_TRY(sgi_pipeline_draw(pipeline, &frame, error));
        times[i] = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
        sgi_frame_stats stats = {.struct_size = sizeof stats};
        sgi_pipeline_get_stats(pipeline, &stats);
        pages += stats.shadow_maps_drawn;
    }
    uint32_t count =
        frame.sprite_count + frame.decal_count + frame.line_count + frame.overlay_count;
    printf("%-8s %6u  %6.2f ms, %4u shadow pages drawn\n", name, count,
           bench_percentile(times, FRAMES, 0), pages);
    char path[1024];
    snprintf(path, sizeof path, "%s%s%u.png", prefix ? prefix : "", name, count);
    SGI_REQUIRE(!prefix || stbi_write_png(path, WIDTH, HEIGHT, 4, frame.pixels, 0), SGI_ERROR_IO,
                "cannot write %s", path);
    return SGI_OK;
}

#define MEASURE(name, ...) \
    SGI_TRY(measure(pipeline, name, \
                    (sgi_frame){sizeof(sgi_frame), WIDTH, HEIGHT, .pixels = all.pixels, \
                                .camera = camera, .elapsed = 1e-6f, __VA_ARGS__}, \
                    prefix, error))

static sgi_result measure_all(sgi_pipeline *pipeline, const sgi_camera *camera, uint32_t image,
                              const char *prefix, sgi_error *error)
{
    static props all;
    MEASURE("plain", .depth = NULL);
    scatter(&all, pipeline, image);
    MEASURE("depth", .depth = all.depth[0]);
    MEASURE("fog", .fog = {.color = {1, 1.1f, 1.3f}, .density = 0.08f, .thickness = 3});
    for (uint32_t times = 1; times <= 10; times += 9) {
        MEASURE("sparks", .sprites = all.sparks, .sprite_count = 2000 * times);
        MEASURE("puffs", .sprites = all.puffs, .sprite_count = 2000 * times);
        MEASURE("decals", .decals = all.decals, .decal_count = 300 * times);
        MEASURE("lines", .lines = all.lines, .line_count = 1000 * times);
        MEASURE("overlays", .overlays = all.overlays, .overlay_count = 500 * times);
    }
    return SGI_OK;
}

int main(int count, char **arguments)
{
    sgi_error error = {SGI_ERROR_ARGUMENT, "usage: effects LEVEL.sgi [PREFIX], with a camera"};
    sgi_level *level = NULL;
    sgi_runtime *runtime = NULL;
    sgi_pipeline *pipeline = NULL;
    sgi_camera camera = {.struct_size = sizeof camera};
    uint32_t image = 0;
    bool done = count > 1 && !sgi_level_load(arguments[1], NULL, &level, &error) &&
                !sgi_level_get_camera(level, 0, &camera) &&
                !sgi_runtime_create(level, NULL, &runtime, &error) &&
                !add_puff(runtime, &image, &error) && !sgi_runtime_settle(runtime) &&
                !sgi_pipeline_create(runtime, NULL, &pipeline, &error) &&
                !measure_all(pipeline, &camera, image, count > 2 ? arguments[2] : NULL, &error);
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    return done ? STATUS_DONE : cli_report(&error);
}
