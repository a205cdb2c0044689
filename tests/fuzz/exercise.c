#include "fuzz/fuzz.h"

#include <softgi/bake.h>
#include <softgi/probes.h>
#include <softgi/render.h>
#include <stdio.h>
#include <stdlib.h>

static void *allocate_modestly(void *user, size_t size)
{
    (void)user;
    return size <= (size_t)64 << 20 ? malloc(size) : NULL;
}

static void release(void *user, void *block)
{
    (void)user;
    free(block);
}

const sgi_host fuzz_host = {
    .struct_size = sizeof fuzz_host, .allocate = allocate_modestly, .release = release};

void fuzz_write(const char *path, const void *data, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(data, 1, size, file) != size || fclose(file) != 0)
        abort();
}

static void sample(const sgi_runtime *runtime)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    uint32_t cell = 0;
    sgi_probe probe;
    for (int i = -4; i <= 4; i++)
        sgi_probe_sample(runtime, (float[]){(float)(i * i * i) / 8, 0.5f, (float)i / 3}, &cell,
                         &probe);
    for (uint32_t i = 0; i < SGI_MIN(sgi_level_count(level, SGI_KIND_RENDERER), 16); i++) {
        const sgi_surface_point points[] = {{i, 0, {0, 0}, {1, 1}, {0}},
                                            {i, 1, {0.7f, 1}, {0.3f, 0}, {0, 1, 0}}};
        sgi_surface_light lights[2];
        sgi_lightmap_sample(runtime, points, 2, lights);
        sgi_renderer_get_probe(runtime, i, &cell, &probe);
    }
}

static void render(const sgi_runtime *runtime, const sgi_camera *camera)
{
    enum { SIDE = 16 };
    uint32_t pixels[SIDE * SIDE];
    sgi_frame frame = {.struct_size = sizeof frame,
                       .width = SIDE,
                       .height = SIDE,
                       .format = SGI_TARGET_RGBA8,
                       .pixels = pixels,
                       .camera = camera,
                       .exposure = 1};
    sgi_pipeline *pipeline = NULL;
    if (sgi_pipeline_create(runtime, &fuzz_host, &pipeline, NULL) == SGI_OK)
        sgi_pipeline_draw(pipeline, &frame, NULL);
    sgi_pipeline_destroy(pipeline);
}

void fuzz_run_level(const sgi_level *level, const sgi_import_desc *edits, bool draw)
{
    uint32_t count = sgi_level_count(level, SGI_KIND_CAMERA);
    sgi_camera *cameras = calloc(count + 1, sizeof *cameras);
    sgi_runtime *runtime = NULL;
    if (cameras && sgi_runtime_create(level, &fuzz_host, &runtime, NULL) == SGI_OK) {
        for (uint32_t i = 0; i < count; i++) {
            cameras[i].struct_size = sizeof *cameras;
            sgi_level_get_camera(level, i, &cameras[i]);
        }
        sgi_runtime_update(runtime);
        sgi_runtime_edit(runtime, edits, cameras, NULL);
        sgi_runtime_set_time(runtime, 0.7, NULL);
        sgi_runtime_update(runtime);
        sample(runtime);
        if (draw)
            render(runtime, cameras);
    }
    sgi_runtime_destroy(runtime);
    free(cameras);
}

static void promise(bool kept, const char *what, const sgi_error *error)
{
    if (!kept) {
        fprintf(stderr, "%s: %s\n", what, error->message);
        abort();
    }
}

void fuzz_import(const char *path, const sgi_import_desc *desc)
{
    sgi_scene *scene = NULL;
    sgi_error error = {0};
    sgi_result result = sgi_scene_import(path, desc, &scene, &error);
    if (result != SGI_OK) {
        promise(!scene && error.code == result && *error.message, "a refusal names its cause",
                &error);
        return;
    }
    sgi_bake_desc bake = {
        .struct_size = sizeof bake, .quality = SGI_QUALITY_NONE, .host = &fuzz_host};
    sgi_level *level = NULL;
    result = sgi_bake(scene, &bake, &level, &error);
    promise(result == SGI_OK || result == SGI_ERROR_MEMORY, "an imported scene is valid", &error);
    if (level)
        fuzz_run_level(level, desc, false);
    sgi_level_destroy(level);
    sgi_scene_destroy(scene);
}
