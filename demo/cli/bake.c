/* softgi bake, and the progress display of every command that bakes. */
#include "cli/cli.h"

#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

/* Without a terminal, a line is written this often. */
static const double LOG_INTERVAL = 5.0;

static atomic_bool interrupted;

static void interrupt(int number)
{
    (void)number;
    interrupted = true;
}

static bool show_progress(void *user, const char *stage, float fraction, float seconds_left)
{
    double *last_line = user;
    if (isatty(STDERR_FILENO)) {
        char bar[BAR_WIDTH + 1] = "";
        memset(bar, '#', (size_t)(fraction * BAR_WIDTH));
        fprintf(stderr, "\r\033[K[%-*s] %3.0f%%  %s, %.0f s left", BAR_WIDTH, bar, 100.0 * fraction,
                stage, ceilf(seconds_left));
    } else if (cli_seconds() > *last_line + LOG_INTERVAL) {
        *last_line = cli_seconds();
        fprintf(stderr, "softgi: %.0f%%, %s, %.0f s left\n", 100.0 * fraction, stage,
                ceilf(seconds_left));
    }
    return !interrupted;
}

sgi_import_desc cli_import_desc(const cli_options *options)
{
    return (sgi_import_desc){.struct_size = sizeof(sgi_import_desc),
                             .edit_count = options->edit_count,
                             .edits = options->edits,
                             .host = &options->host,
                             .message = cli_message};
}

sgi_result cli_bake(const cli_options *options, sgi_level **level, sgi_error *error)
{
    double start = cli_seconds(), last_line = start;
    const sgi_import_desc import = cli_import_desc(options);
    sgi_scene *scene = NULL;
    sgi_result result = sgi_scene_import(options->input, &import, &scene, error);
    if (result != SGI_OK)
        return result;

    const sgi_bake_desc desc = {.struct_size = sizeof desc,
                                .quality = options->quality,
                                .host = &options->host,
                                .progress = show_progress,
                                .message = cli_message,
                                .user = &last_line};
    sgi_error cause;
    void (*before)(int) = signal(SIGINT, interrupt);
    result = sgi_bake(scene, &desc, level, &cause);
    signal(SIGINT, before);
    sgi_scene_destroy(scene);
    if (result != SGI_OK)
        return cli_error(error, result, "%s: %s", options->input, cause.message);
    char done[64];
    snprintf(done, sizeof done, "baked in %.1f s", cli_seconds() - start);
    cli_message(NULL, SGI_SEVERITY_NOTE, done);
    return SGI_OK;
}

/* So that a mistyped folder is not found at the end of a long bake. */
static bool folder_exists_for(const char *path)
{
    char *copy = strdup(path);
    bool exists = !copy || access(dirname(copy), X_OK) == 0;
    free(copy);
    return exists;
}

int command_bake(const cli_options *options)
{
    if (cli_has_extension(options->input, ".sgi"))
        return cli_fail("%s is baked already; give a scene file or a model", options->input);
    if (!folder_exists_for(options->output))
        return cli_fail("%s: cannot write: %s", options->output, strerror(errno));
    sgi_error error;
    sgi_level *level = NULL;
    sgi_result result = cli_bake(options, &level, &error);
    if (result == SGI_OK)
        result = sgi_level_save(level, options->output, &error);
    sgi_level_destroy(level);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}
