/* Reading a material's textures a pixel at a time, as the baker and the runtime do. */
#ifndef SGI_FORMAT_TEXTURE_LOOKUP_H
#define SGI_FORMAT_TEXTURE_LOOKUP_H

#include "base/images.h"
#include "base/maths.h"

static inline uint32_t sgi_wrapped_pixel(float coordinate, sgi_wrap mode, uint32_t size)
{
    float pixel = sgi_wrapped(coordinate, mode) * (float)size;
    return pixel > 0.0f ? (uint32_t)SGI_MIN(pixel, (float)(size - 1)) : 0;
}

/* `uv` is the mesh's: this applies the texture's transform and wrapping. */
static inline size_t sgi_nearest_pixel(const sgi_texture *texture, vec2s uv, uint32_t width,
                                       uint32_t height)
{
    const float *m = texture->transform;
    uint32_t x = sgi_wrapped_pixel(m[0] * uv.x + m[2] * uv.y + m[4], texture->wrap_u, width);
    uint32_t y = sgi_wrapped_pixel(m[1] * uv.x + m[3] * uv.y + m[5], texture->wrap_v, height);
    return (size_t)y * width + x;
}

#endif
