#include "bake/baking.h"

sgi_result sgi_bake_tracer(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}

sgi_result sgi_bake_visible_backs(sgi_baking *baking)
{
    (void)baking;
    return SGI_OK;
}
#include "trace/tracer.h"
void sgi_tracer_destroy(sgi_tracer *tracer)
{
    (void)tracer;
}
