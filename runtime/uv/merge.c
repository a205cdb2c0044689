#include "uv/merge.h"

sgi_result sgi_merge_charts(sgi_baking *baking, sgi_heap *heap, const sgi_surface *surface,
                            sgi_layout_rules rules, sgi_charts *charts)
{
    (void)baking, (void)heap, (void)surface, (void)rules, (void)charts;
    return SGI_OK;
}
