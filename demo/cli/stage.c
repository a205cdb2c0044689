#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static sgi_result copy_cameras(cli_stage *stage, sgi_error *error)
{
    stage->camera_count = sgi_level_count(stage->level, SGI_KIND_CAMERA);
    stage->cameras = calloc(stage->camera_count + 1, sizeof *stage->cameras);
    if (!stage->cameras)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < stage->camera_count; i++) {
        stage->cameras[i].struct_size = sizeof *stage->cameras;
        sgi_level_get_camera(stage->level, i, &stage->cameras[i]);
    }
    return SGI_OK;
}

static void keep_added_camera(void *user, const char *name, const sgi_camera *camera)
{
    cli_stage *stage = user;
    if (stage->added_name && strcmp(name, stage->added_name) == 0)
        stage->added = *camera;
}

static sgi_result start(cli_stage *stage, const cli_options *options, uint32_t frames,
                        sgi_error *error)
{
    bool is_level = cli_has_extension(options->input, ".sgi");
    sgi_result result = is_level
                            ? sgi_level_load(options->input, &options->host, &stage->level, error)
                            : cli_bake(options, &stage->level, error);
    if (result == SGI_OK)
        result = copy_cameras(stage, error);
    if (result == SGI_OK)
        result = sgi_runtime_create(stage->level, &options->host, &stage->runtime, error);
    if (result == SGI_OK && frames)
        result = sgi_runtime_settle(stage->runtime);
    if (result == SGI_OK && is_level) {
        sgi_import_desc edits = cli_import_desc(options);
        edits.added_camera = keep_added_camera;
        edits.user = stage;
        stage->added_name = options->camera;
        result = sgi_runtime_edit(stage->runtime, &edits, stage->cameras, error);
    }
    if (result == SGI_OK)
        result = sgi_runtime_set_time(stage->runtime, options->time, error);
    for (uint32_t i = 0; result == SGI_OK && i < frames; i++)
        result = sgi_runtime_update(stage->runtime);
    return result == SGI_OK && !frames ? sgi_runtime_settle(stage->runtime) : result;
}

sgi_result cli_stage_open(cli_stage *stage, const cli_options *options, uint32_t frames,
                          sgi_error *error)
{
    *stage = (cli_stage){0};
    sgi_result result = start(stage, options, frames, error);
    if (result != SGI_OK)
        cli_stage_close(stage);
    return result;
}

void cli_stage_close(cli_stage *stage)
{
    sgi_runtime_destroy(stage->runtime);
    sgi_level_destroy(stage->level);
    free(stage->cameras);
    *stage = (cli_stage){0};
}

sgi_result cli_stage_camera(const cli_stage *stage, const char *name, sgi_camera *camera,
                            sgi_error *error)
{
    if (name && stage->added.struct_size && strcmp(name, stage->added_name) == 0) {
        *camera = stage->added;
        return SGI_OK;
    }
    uint32_t index = name ? sgi_level_find(stage->level, SGI_KIND_CAMERA, name) : 0;
    if (index < stage->camera_count) {
        *camera = stage->cameras[index];
        return SGI_OK;
    }
    if (stage->camera_count == 0)
        return cli_error(error, SGI_ERROR_ARGUMENT, "the level has no camera");
    char known[512] = "";
    for (uint32_t i = 0; i < stage->camera_count; i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "",
                 sgi_level_name(stage->level, SGI_KIND_CAMERA, i));
    return cli_error(error, SGI_ERROR_ARGUMENT, "there is no camera \"%s\"; the level has: %s",
                     name, known);
}
