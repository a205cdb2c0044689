#include "bake/baking.h"

sgi_result sgi_bake_realtime_detail(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
