/* Which charts of a renderer lie over one another, as a rug does over a floor. */
#ifndef SGI_BAKE_UV_STACKS_H
#define SGI_BAKE_UV_STACKS_H

#include "bake/uv/charts.h"

/* Bucket c of `stacks` gets the charts that lie within `reach` metres over or under chart c, and
 * face its way. Needs the tracer. False: no memory. */
bool sgi_stacks_find(sgi_heap *heap, const sgi_uv_surface *surface, const sgi_charts *charts,
                     uint32_t renderer, float reach, sgi_buckets *stacks);

#endif
