/* Optimize Realtime UVs: fewer charts, so that fewer texels go to their borders. */
#ifndef SGI_BAKE_UV_MERGE_H
#define SGI_BAKE_UV_MERGE_H

#include "bake/uv/layout.h"

/* `surface` is that of `renderer`, at `density` texels a metre. Corners are in texels before and
 * after. Safe on any thread; gives no message with its result. */
sgi_result sgi_merge_charts(sgi_baking *baking, sgi_heap *heap, const sgi_uv_surface *surface,
                            uint32_t renderer, float density, sgi_layout_rules rules,
                            sgi_charts *charts);

#endif
