/* More realtime texels for charts that curve. */
#ifndef SGI_BAKE_UV_CURVATURE_H
#define SGI_BAKE_UV_CURVATURE_H

#include "bake/uv/charts.h"

/* Stretches each chart, whose corners are in texels, along the ways in which it turns. False when
 * memory runs out. */
bool sgi_charts_follow_curves(sgi_heap *heap, const sgi_uv_surface *surface, sgi_charts *charts);

#endif
