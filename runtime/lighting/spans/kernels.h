/* The inner loops of softgi/spans.h, compiled for each instruction set. */
#ifndef SGI_LIGHTING_SPANS_KERNELS_H
#define SGI_LIGHTING_SPANS_KERNELS_H

#include "base/cpu.h"
#include "lighting/level/layers.h"

#include <softgi/spans.h>

/* One side of a renderer in one page: a place in texels is uv * scale + offset. */
typedef struct sgi_span_map {
    sgi_layers layers; /* all NULL if it has no page */
    float scale[2], offset[2];
    const sgi_baked *cuts; /* NULL unless the page is a baked one, of a level with cuts */
    uint32_t first_texel;  /* of that page */
} sgi_span_map;

typedef void sgi_span_lightmaps_fn(const sgi_span_map *baked, const sgi_span_map *realtime,
                                   const sgi_span *span);
SGI_KERNEL_DECLARE(sgi_span_lightmaps_fn, sgi_span_lightmaps);

typedef void sgi_span_probe_fn(const sgi_sh_vectors *sh, const float occlusion[4],
                               const sgi_span *span);
SGI_KERNEL_DECLARE(sgi_span_probe_fn, sgi_span_probe);

#endif
