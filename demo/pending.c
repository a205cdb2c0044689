/* Weak placeholders for what has not been written yet. */
#include "cli/cli.h"
#include <softgi/probes.h>
#define WEAK __attribute__((weak))
WEAK int command_compare(const cli_options *o)
{
    (void)o;
    return 1;
}
