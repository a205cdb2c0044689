#include "cli/cli.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct edit_listener {
    cli_stage *stage;
    cli_guard guard;
    bool out_of_memory;
} edit_listener;

static bool add_camera(cli_stage *stage, const char *name, const sgi_camera *camera)
{
    uint32_t count = stage->camera_count;
    if ((count & (count - 1)) == 0) { /* the lists are full at each power of two */
        size_t capacity = count ? 2 * (size_t)count : 1;
        sgi_camera *cameras = realloc(stage->cameras, capacity * sizeof *cameras);
        char **names = realloc(stage->camera_names, capacity * sizeof *names);
        stage->cameras = cameras ? cameras : stage->cameras;
        stage->camera_names = names ? names : stage->camera_names;
        if (!cameras || !names)
            return false;
    }
    stage->cameras[count] = *camera;
    stage->camera_names[count] = strdup(name);
    stage->camera_count += stage->camera_names[count] != NULL;
    return stage->camera_count > count;
}

static sgi_result copy_cameras(cli_stage *stage, sgi_error *error)
{
    for (uint32_t i = 0; i < sgi_level_count(stage->level, SGI_KIND_CAMERA); i++) {
        sgi_camera camera = {.struct_size = sizeof camera};
        sgi_level_get_camera(stage->level, i, &camera);
        if (!add_camera(stage, sgi_level_name(stage->level, SGI_KIND_CAMERA, i), &camera))
            return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    }
    return SGI_OK;
}

static void keep_added_camera(void *user, const char *name, const sgi_camera *camera)
{
    edit_listener *listener = user;
    listener->out_of_memory |= !add_camera(listener->stage, name, camera);
}

static void guard_input(void *user, const char *path)
{
    cli_guard_input(&((edit_listener *)user)->guard, path);
}

/* Applies --set to a level that was loaded. An edit may read a file too: a sky. */
static sgi_result edit(cli_stage *stage, const cli_options *options, sgi_error *error)
{
    uint32_t count = stage->camera_count;
    sgi_camera *edited = calloc(count + 1, sizeof *edited); /* an added camera moves the stage's */
    if (!edited)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < count; i++)
        edited[i] = stage->cameras[i];
    edit_listener listener = {.stage = stage, .guard.options = options};
    sgi_import_desc desc = cli_import_desc(options);
    desc.added_camera = keep_added_camera;
    desc.depends_on = guard_input;
    desc.user = &listener;
    sgi_result result = sgi_runtime_edit(stage->runtime, &desc, edited, error);
    for (uint32_t i = 0; i < count; i++)
        stage->cameras[i] = edited[i];
    free(edited);
    if (listener.out_of_memory)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    return result == SGI_OK ? cli_guard_check(&listener.guard, error) : result;
}

bool cli_is_imported(const cli_options *options)
{
    return !options->build && !cli_is_level(options->input);
}

static sgi_result start(cli_stage *stage, const cli_options *options, uint32_t frames,
                        sgi_error *error)
{
    bool is_level = cli_is_level(options->input);
    sgi_result result = is_level
                            ? sgi_level_load(options->input, &options->host, &stage->level, error)
                            : cli_bake(options, &stage->level, error);
    if (result == SGI_OK)
        result = copy_cameras(stage, error);
    if (result == SGI_OK)
        result = sgi_runtime_create(stage->level, &options->host, &stage->runtime, error);
    if (result == SGI_OK && frames)
        result = sgi_runtime_settle(stage->runtime);
    if (result == SGI_OK && !cli_is_imported(options))
        result = edit(stage, options, error);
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
    for (uint32_t i = 0; i < stage->camera_count; i++)
        free(stage->camera_names[i]);
    free(stage->camera_names);
    free(stage->cameras);
    *stage = (cli_stage){0};
}

sgi_result cli_stage_camera(const cli_stage *stage, const char *name, sgi_camera *camera,
                            sgi_error *error)
{
    for (uint32_t i = 0; i < stage->camera_count; i++) {
        if (!name || strcmp(name, stage->camera_names[i]) == 0) {
            *camera = stage->cameras[i];
            return SGI_OK;
        }
    }
    if (stage->camera_count == 0)
        return cli_error(error, SGI_ERROR_ARGUMENT, "the level has no camera");
    char known[512] = "";
    for (uint32_t i = 0; i < stage->camera_count; i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "",
                 stage->camera_names[i]);
    return cli_error(error, SGI_ERROR_ARGUMENT, "there is no camera \"%s\"; the level has: %s",
                     name, known);
}

sgi_result cli_stage_draw(const cli_stage *stage, const cli_options *options, sgi_frame frame,
                          sgi_frame_stats *stats, sgi_error *error)
{
    sgi_camera camera;
    frame.camera = &camera;
    sgi_pipeline *pipeline = NULL;
    sgi_result result = cli_stage_camera(stage, options->camera, &camera, error);
    if (result == SGI_OK)
        result = sgi_pipeline_create(stage->runtime, &options->host, &pipeline, error);
    if (result == SGI_OK)
        result = sgi_pipeline_draw(pipeline, &frame, error);
    if (result == SGI_OK && stats)
        sgi_pipeline_get_stats(pipeline, stats);
    sgi_pipeline_destroy(pipeline);
    return result;
}
