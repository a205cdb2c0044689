#include "bake/baking.h"

sgi_result sgi_bake_channels(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
