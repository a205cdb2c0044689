/* The rays that measure visibility, and where they end. They come in sets: one for each gather
 * point, in order, and then several for each probe. */
#ifndef SGI_BAKE_RADIOSITY_RAYS_H
#define SGI_BAKE_RADIOSITY_RAYS_H

#include "bake/radiosity/emitters.h"
#include "bake/radiosity/gate_sets.h"
#include "bake/radiosity/gather_points.h"

/* Besides a surfel, a ray may end in one of these. A lost ray is left out of the count: it met a
 * surface with no surfel, or an emitter that the other kind of ray accounts for. */
#define SGI_RAY_LOST 0xfffffffeu
#define SGI_RAY_BLACK 0xffffffffu /* on the back of a one-sided face, or on no face */

/* With a ray's sky cell: it meets no face that casts shadows, so the sky shines along it. */
enum { SGI_RAY_ESCAPES = 1 << 15 };

/* A gather point's rays have a density of cosine / pi over directions. A probe's have 1 / (4 pi),
 * as if the cosine were always this. */
#define SGI_PROBE_COSINE 0.25f

typedef struct sgi_aimed_ray {
    uint32_t end, gates;
    float weight; /* in ordinary rays */
} sgi_aimed_ray;

/* What a gather point sees. */
typedef struct sgi_outlook {
    vec3s bent_normal; /* see sgi_openness */
    float sky;         /* its form factor */
} sgi_outlook;

typedef struct sgi_gather_rays {
    uint32_t per_set, sets, first_probe_set, sets_per_probe;
    const uint32_t *ends;      /* `per_set` for each set */
    const uint16_t *sky_cells; /* in each ray's direction, wherever it ends */
    const uint32_t *gates;     /* numbers in `gate_table`; NULL without openings */
    sgi_gate_table gate_table;
    const sgi_aimed_ray *aimed; /* SGI_AIMED_RAYS for each set; NULL without small emitters */
    /* How many rays ended in each micropatch, from more than a spacing away. A shorter ray is from
     * inside a crack, where what it sees matters to little else. */
    const atomic_uint *hits;
    const sgi_outlook *outlooks; /* of each gather point */
    /* SGI_TEXEL_SAMPLES for each gather point: where its rays start. Some may be the same. */
    const vec3s *origins;
} sgi_gather_rays;

static inline uint32_t sgi_ray_gates(const sgi_gather_rays *rays, size_t ray)
{
    return rays->gates ? rays->gates[ray] : 0;
}

typedef struct sgi_ray_inputs {
    const sgi_radiosity_quality *quality;
    const sgi_surfel_set *surfels;
    const sgi_small_emitters *emitters;
    const sgi_gather_points *points;
    const sgi_atlas_coverage *coverage; /* that the gather points were placed in */
} sgi_ray_inputs;

sgi_result sgi_gather_rays_trace(sgi_baking *baking, float share, const sgi_ray_inputs *in,
                                 sgi_gather_rays *out);

#endif
