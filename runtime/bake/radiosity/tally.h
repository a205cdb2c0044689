/* What the rays, all together, say about each surfel. */
#ifndef SGI_BAKE_RADIOSITY_TALLY_H
#define SGI_BAKE_RADIOSITY_TALLY_H

#include "bake/radiosity/rays.h"

/* Each array has an entry for each surfel. */
typedef struct sgi_surfel_tally {
    /* By about how many rays it is seen. A surfel that none sees lights nothing, and is not stored.
     */
    const float *seen;
    /* No link holds surfels of two regions. Each room that is sealed, or that doors can seal, is
     * one; and each kind of emitter in it is another. */
    const uint64_t *regions;
    const sgi_outlook *outlooks; /* of the gather point that feeds it */
} sgi_surfel_tally;

sgi_result sgi_surfel_tally_make(sgi_baking *baking, const sgi_surfel_set *surfels,
                                 const sgi_small_emitters *emitters,
                                 const sgi_gather_points *points, const sgi_gather_rays *rays,
                                 sgi_surfel_tally *out);

#endif
