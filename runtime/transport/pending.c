#include "bake/baking.h"

sgi_result sgi_bake_transport(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
