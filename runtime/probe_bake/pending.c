#include "bake/baking.h"

sgi_result sgi_bake_probe_layout(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}

sgi_result sgi_bake_probe_light(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
