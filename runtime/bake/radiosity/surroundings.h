/* What each surfel sees around it. Surfels that agree in that get much the same light. */
#ifndef SGI_BAKE_RADIOSITY_SURROUNDINGS_H
#define SGI_BAKE_RADIOSITY_SURROUNDINGS_H

#include "bake/radiosity/systems.h"

/* Cosine-weighted means. */
typedef struct sgi_surroundings {
    vec3s bent_normal; /* see sgi_openness */
    float sky;         /* the share of its view that is sky */
    float log_depth;   /* in octaves */
} sgi_surroundings;

/* Gives one for each lane that has a surfel. */
sgi_result sgi_surroundings_trace(sgi_baking *baking, float share, const sgi_surfel_set *surfels,
                                  const sgi_system_layout *layout, const sgi_surroundings **out);

#endif
