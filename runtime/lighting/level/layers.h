/* A lightmap's layers as the public API gives them. */
#ifndef SGI_LIGHTING_LEVEL_LAYERS_H
#define SGI_LIGHTING_LEVEL_LAYERS_H

#include "format/lightmaps.h"

/* One page. A layer that is NULL reads as its neutral value. */
typedef struct sgi_layers {
    uint32_t width, height;
    const sgi_texel *texels;
    const uint32_t *shadowmask, *detail;
    bool is_baked;
} sgi_layers;

/* `texels` holds all pages of that kind. */
sgi_layers sgi_layers_baked(const sgi_level *level, const sgi_texel *texels, uint32_t page);
sgi_layers sgi_layers_realtime(const sgi_level *level, const sgi_texel *texels, uint32_t page);

/* A texel in the encoding that sgi_layer describes. */
sgi_float4 sgi_layers_read(const sgi_layers *layers, sgi_layer layer, size_t texel);

sgi_result sgi_layers_copy(const sgi_layers *layers, sgi_layer layer, const sgi_pixels *pixels,
                           sgi_error *error);
/* Replaces one texel of a copy that has been made. */
void sgi_layers_put(const sgi_pixels *pixels, uint32_t width, size_t texel, sgi_float4 value);

#endif
