/* Realtime detail: what realtime texels are too coarse for, kept at the baked ones. */
#ifndef SGI_DETAIL_DETAIL_H
#define SGI_DETAIL_DETAIL_H

#include "trace/coverage.h"

/* One baked texel. Realtime coordinates are in texels, with centres on whole numbers. */
typedef struct sgi_detail_texel {
    const sgi_page *page; /* of the realtime lightmap; NULL: the texel stays neutral */
    vec3s position, face_normal, normal; /* of the surface nearest its centre, lifted */
    float size;                          /* of a realtime texel there, in metres */
    float weight;                        /* the realtime texels' area that it stands for */
    vec2s lookup;                        /* where that point reads the realtime lightmap */
    vec2s center;                        /* and where its centre would, on or off the surface */
    bool straddles;                      /* it lies in more than one realtime chart */

    bool enclosed; /* something is near it */
    bool buried;
    float openness; /* its irradiance, if all that is not near had a radiance of 1 / pi */

    vec2s target; /* where it should read instead */
} sgi_detail_texel;

typedef struct sgi_detailing {
    sgi_baking *baking;
    sgi_coverage coverage;
    sgi_detail_texel *texels;
    void *context; /* of the pass that is running */
} sgi_detailing;

typedef void sgi_detail_fn(const sgi_detailing *work, uint32_t texel);

/* Runs on every texel that has a page. */
sgi_result sgi_detail_pass(sgi_detailing *work, float share, sgi_detail_fn *function);

/* A texel of the same chart that has a page, or NULL. */
const sgi_detail_texel *sgi_detail_neighbor(const sgi_detailing *work, uint32_t texel, int dx,
                                            int dy);

/* The four realtime texels of a bilinear lookup: bit 0 of the index is x, bit 1 is y. */
typedef struct sgi_detail_taps {
    vec2s first;
    uint32_t texels[4];
    float weights[4];
} sgi_detail_taps;

sgi_detail_taps sgi_detail_taps_at(const sgi_page *page, vec2s lookup);

/* Sets `enclosed`, `buried` and `openness`. */
sgi_result sgi_detail_measure_openness(sgi_detailing *work, float share);

/* Sets `target`. */
void sgi_detail_avoid_walls(const sgi_detailing *work, uint32_t texel);

#endif
