/* Each inlet's irradiance at a texel, from the patches around it and from the lamps. */
#ifndef SGI_BAKE_OPENINGS_ESTIMATE_H
#define SGI_BAKE_OPENINGS_ESTIMATE_H

#include "bake/openings/inlets.h"

typedef struct sgi_inlet_estimator {
    const sgi_inlet_work *work;
    struct sgi_patch_ring *rings; /* one a patch */
} sgi_inlet_estimator;

sgi_result sgi_inlet_estimator_start(sgi_inlet_estimator *estimator, const sgi_inlet_work *work,
                                     float share);

/* For a texel that has a patch. Where there is one inlet only, its light is given as 1. */
void sgi_inlet_estimate(const sgi_inlet_estimator *estimator, uint32_t texel,
                        sgi_inlet_light *estimate);

#endif
