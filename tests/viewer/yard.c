#include "viewer/yard.h"

#include "cli/cli.h"
#include "support/check.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void write_text(const char *path, const char *text)
{
    assert_ok(sgi_file_write(path, text, strlen(text), &error));
}

int count_files(const char *pattern, char first[256])
{
    glob_t found = {0};
    int count = glob(pattern, 0, NULL, &found) == 0 ? (int)found.gl_pathc : 0;
    if (first && count > 0)
        snprintf(first, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

void yard_write(const char *color)
{
    char text[1024];
    snprintf(
        text, sizeof text,
        "{\"settings\": {\"lightmap_resolution\": 2, \"realtime_resolution\": 1},"
        " \"probes\": {\"spacing\": 2},"
        " \"objects\": ["
        "  {\"name\": \"yard\", \"model\": \"yard.obj\", \"material\": {\"base_color\": [%s]}},"
        "  {\"name\": \"box\", \"model\": \"box.obj\", \"static\": false,"
        "   \"position\": [-0.8, 0, 0], \"material\": {\"base_color\": [0.9, 0, 0]}}],"
        " \"lights\": ["
        "  {\"name\": \"sun\", \"type\": \"directional\", \"direction\": [0, -1, 0.3],"
        "   \"intensity\": 3},"
        "  {\"name\": \"lamp\", \"type\": \"point\", \"mode\": \"mixed\","
        "   \"position\": [0.3, 2.3, -1], \"intensity\": 0.002}],"
        " \"cameras\": [{\"name\": \"front\", \"position\": [0, 1.5, 4], \"target\": [0, 1.5, 0]},"
        "  {\"name\": \"away\", \"position\": [0, 1.5, 4], \"target\": [0, 9, 5]}]}",
        color);
    write_text(YARD_FILE, text);
}

void yard_prepare(void)
{
    static const char *const leftovers[] = {YARD_CACHE "/*", "yard*"};
    char path[256], folder[PATH_MAX], cache[PATH_MAX + 8];
    for (size_t i = 0; i < sizeof leftovers / sizeof *leftovers; i++)
        while (count_files(leftovers[i], path) > 0)
            require(remove(path) == 0);
    require(getcwd(folder, sizeof folder));
    snprintf(cache, sizeof cache, "%s/cache", folder);
    setenv("XDG_CACHE_HOME", cache, 1);

    write_text("yard.obj", "v -3 0 3\nv 3 0 3\nv 3 0 -2\nv -3 0 -2\nv 3 3 -2\nv -3 3 -2\n"
                           "f 1 2 3 4\nf 4 3 5 6\n");
    write_text("box.obj", "v -0.3 0 0.3\nv 0.3 0 0.3\nv 0.3 0 -0.3\nv -0.3 0 -0.3\n"
                          "v -0.3 0.6 0.3\nv 0.3 0.6 0.3\nv 0.3 0.6 -0.3\nv -0.3 0.6 -0.3\n"
                          "f 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\nf 5 6 7 8\n");
    yard_write("0.8, 0.8, 0.8");
}

void patience(double *since, const char *what)
{
    const double limit_seconds = 60;
    if (*since == 0)
        *since = cli_seconds();
    if (cli_seconds() - *since > limit_seconds) {
        fail_msg("waited in vain for %s", what);
        abort();
    }
    usleep(5000);
}
