/* Weak placeholders for what has not been written yet. */
#include "cli/cli.h"
#include <softgi/probes.h>
#define WEAK __attribute__((weak))
WEAK int command_compare(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK int command_view(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK const char *cli_bundled_scene(char *buffer, size_t size)
{
    (void)buffer;
    (void)size;
    return NULL;
}
