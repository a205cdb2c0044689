#include "cli/cli.h"

const char *cli_light_type_name(sgi_light_type type)
{
    static const char *const names[] = {"directional", "point", "spot", "area"};
    return names[type];
}

const char *cli_mode_name(sgi_mode mode)
{
    static const char *const names[] = {"realtime", "mixed", "baked"};
    return names[mode];
}

const char *cli_mixed_mode_name(sgi_mixed_mode mode)
{
    static const char *const names[] = {"shadowmask", "distance_shadowmask", "baked_indirect",
                                        "subtractive"};
    return names[mode];
}
