/* The small emitters: too easy for random rays to miss, so that rays are aimed at them. */
#ifndef SGI_BAKE_RADIOSITY_EMITTERS_H
#define SGI_BAKE_RADIOSITY_EMITTERS_H

#include "bake/radiosity/surfels.h"
#include "bake/radiosity/texel_sites.h"

enum { SGI_AIMED_RAYS = 64 };

typedef struct sgi_small_emitters {
    const bool *aimed_at; /* one a surfel: it is part of one */
    /* One a surfel. Those of different kinds may differ in brightness without bound, and share no
     * link. Those that are not expected to emit are of kind 0. */
    const uint32_t *kinds;
    const float *area_per_ray; /* one a material slot */
    const uint32_t *patches;   /* the micropatches that are aimed at */
    const double *ray_sums;    /* the running sum of their shares of a set's rays */
    uint32_t patch_count;
} sgi_small_emitters;

sgi_result sgi_small_emitters_find(sgi_baking *baking, const sgi_surfel_set *surfels,
                                   sgi_small_emitters *out);

/* For realtime detail, on the bake's own heap. */
sgi_result sgi_emitter_points_make(sgi_baking *baking, const sgi_surfel_set *surfels,
                                   const uint32_t *lane_surfels, uint32_t lanes,
                                   sgi_emitter_points *out);

#endif
