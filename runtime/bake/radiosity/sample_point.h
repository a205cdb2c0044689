/* A point on a surface from which rays can start. */
#ifndef SGI_BAKE_RADIOSITY_SAMPLE_POINT_H
#define SGI_BAKE_RADIOSITY_SAMPLE_POINT_H

#include "bake/surface/walls.h"

typedef struct sgi_sample_point {
    vec3s position; /* lifted just off the face */
    vec3s face_normal, normal;
} sgi_sample_point;

static inline sgi_sample_point sgi_sample_point_at(const sgi_tracer *tracer, const sgi_hit *hit)
{
    sgi_hit_point point = sgi_tracer_point(tracer, hit);
    return (sgi_sample_point){sgi_tracer_lift(tracer, point.position, point.face_normal),
                              point.face_normal, point.normal};
}

static inline bool sgi_sample_points_parted(const sgi_tracer *tracer, const sgi_sample_point *a,
                                            const sgi_sample_point *b)
{
    return sgi_wall_or_gate_parts(tracer, a->position, a->face_normal, b->position, b->face_normal);
}

/* The tests of burial.h take the size of a baked texel, of which a realtime one is usually 8 wide.
 */
static inline float sgi_burial_scale(float realtime_texel)
{
    return realtime_texel / 8.0f;
}

/* How open a direction is for something of this size: 0 if it is blocked at once, one half at two
 * sizes, and 1 if never. A bent normal is the mean of the directions, each times this. */
static inline float sgi_openness(float distance, float size)
{
    return 1.0f - 1.0f / (1.0f + 0.5f * distance / size);
}

#endif
