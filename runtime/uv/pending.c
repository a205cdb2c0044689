#include "bake/baking.h"

sgi_result sgi_bake_uv1(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}

sgi_result sgi_bake_atlases(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}

sgi_result sgi_bake_uv2(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
