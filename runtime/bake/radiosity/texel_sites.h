/* What the radiosity precompute leaves for realtime detail. */
#ifndef SGI_BAKE_RADIOSITY_TEXEL_SITES_H
#define SGI_BAKE_RADIOSITY_TEXEL_SITES_H

#include "bake/trace/tracer.h"

/* Where a realtime texel's light is gathered. It is the mean over the part of the texel that lies
 * on this point's side of any wall. */
typedef struct sgi_texel_site {
    vec3s position; /* in the world, lifted off the surface: an origin for rays */
    vec3s normal;
    uint32_t chart; /* as in sgi_atlas_coverage */
    bool lit;       /* false: it stays black */
    bool valid;     /* false: it is buried, and copies the neighbour at `position` if it has one */
} sgi_texel_site;

enum { SGI_EMITTER_POINTS = 16 };

typedef struct sgi_emitter_point {
    vec3s position, normal;
    float area, radiance; /* that it stands for; the radiance is a luminance */
} sgi_emitter_point;

/* SGI_EMITTER_POINTS, spread evenly, on each surfel that emits. */
typedef struct sgi_emitter_points {
    const uint32_t *firsts; /* one a surfel's node: into `at`, or SGI_NONE */
    const sgi_emitter_point *at;
} sgi_emitter_points;

typedef struct sgi_texel_sites {
    const sgi_texel_site *at; /* one a realtime texel */
    sgi_emitter_points emitters;
} sgi_texel_sites;

/* The luminance that a point emits, in whichever mode. */
static inline float sgi_emitted_at(const sgi_tracer *tracer, const sgi_hit *hit)
{
    vec3s factor = sgi_v3(sgi_tracer_material(tracer, hit)->emission);
    return glms_vec3_max(factor) > 0.0f
               ? sgi_luminance(glms_vec3_mul(factor, sgi_tracer_tint(tracer, hit).emission))
               : 0.0f;
}

#endif
