/* How an instance measures its mesh: lengths in texels, whatever its rotation and mirroring. */
#ifndef SGI_BAKE_UV_METRIC_H
#define SGI_BAKE_UV_METRIC_H

#include "base/maths.h"
#include "format/level.h"

/* The squared length of a vector v of the mesh is v' g v. */
typedef struct sgi_metric {
    double g[3][3];
} sgi_metric;

sgi_metric sgi_metric_of(const sgi_level *level, uint32_t renderer, float texels_per_metre);

/* sum += metric * weight */
void sgi_metric_add(sgi_metric *sum, const sgi_metric *metric, double weight);

double sgi_metric_trace(const sgi_metric *metric);

/* Whether lengths along each axis, and the angles between axes, agree within `tolerance`. */
bool sgi_metric_agrees(const sgi_metric *a, const sgi_metric *b, double tolerance);

/* A transform without mirroring, after which ordinary lengths are the metric's. */
mat3s sgi_metric_transform(const sgi_metric *metric);

/* Lengths on a face are halved for each of its `octaves`, which may be NULL. */
double sgi_metric_area(const sgi_metric *metric, const sgi_geometry *geometry,
                       const sgi_mesh_record *mesh, const uint8_t *octaves);

/* How much longer `metric` makes each face than `shape` does, in the direction where that is most:
 * the root mean square over the surface. */
double sgi_metric_stretch(const sgi_metric *metric, const sgi_metric *shape,
                          const sgi_geometry *geometry, const sgi_mesh_record *mesh);

#endif
