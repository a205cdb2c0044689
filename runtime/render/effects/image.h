/* Sampling a part of an image. Only for *.simd.c files. */
#ifndef SGI_RENDER_EFFECTS_IMAGE_H
#define SGI_RENDER_EFFECTS_IMAGE_H

#include "render/pipeline.h"
#include "shaders_c/color.h"
#include "shaders_c/texture.h"

typedef struct vrgba {
    vvec3 color;
    vfloat alpha;
} vrgba;

/* `offset` runs from -0.5 to 0.5 over the part. The result stays `margin` inside it, so that a
 * filter does not reach the next page of a flip-book. */
VINLINE vfloat within_part(const sgi_placed_image *image, int axis, vfloat offset, vfloat margin)
{
    float span = image->span[axis];
    vfloat limit = vmax(0.5f * fabsf(span) - margin, vsplat(0.0f));
    return image->corner[axis] + 0.5f * span + vmin(vmax(offset * span, -limit), limit);
}

/* The colour is sRGB. */
VINLINE vrgba sample_part(const sgi_pipeline *pipeline, const sgi_placed_image *image, vfloat x,
                          vfloat y, vfloat lod)
{
    const sgi_packed_texture *packed = &pipeline->materials.textures.at[image->packed];
    vint coarsest = vto_int(vclamp(lod + (0.5f + 0.5f * MIP_BLEND_WIDTH), 0.0f, SGI_PACKED_LEVELS));
    vfloat half = vpower_of_two(coarsest - 1);
    vtexture_point point =
        texture_locate(packed, within_part(image, 0, x, half * (1.0f / packed->width)),
                       within_part(image, 1, y, half * (1.0f / packed->height)), lod);
    vtap tap;
    texture_tap(packed, &point, false, &tap);
    if (packed->contents.filter == SGI_FILTER_NEAREST)
        texture_harden(&point, &tap);
    vchannels texel = texture_read(packed, &tap);
    if (vany(point.share > 0)) {
        texture_tap(packed, &point, true, &tap);
        texel = channels_sum(texel, texture_read(packed, &tap));
    }
    /* The filter rounds, and a clear or a solid texel must be exactly so. */
    const float rounding = 1.0f / 2048;
    vfloat alpha = channel_unit(&texel, SGI_PACKED_ALPHA) * (1.0f + 2.0f * rounding) - rounding;
    return (vrgba){{channel_unit(&texel, SGI_PACKED_COLOR),
                    channel_unit(&texel, SGI_PACKED_COLOR + 1),
                    channel_unit(&texel, SGI_PACKED_COLOR + 2)},
                   vsaturate(alpha)};
}

/* The colour is linear, and white if there is no image. */
VINLINE vrgba read_part(const sgi_pipeline *pipeline, const sgi_placed_image *image, vfloat x,
                        vfloat y, vfloat lod)
{
    if (image->packed == SGI_NONE)
        return (vrgba){vgrey3(vsplat(1.0f)), vsplat(1.0f)};
    vrgba texel = sample_part(pipeline, image, x, y, lod);
    return (vrgba){srgb_decode_bytes(texel.color), texel.alpha};
}

/* How much of a pixel, `offset` from the middle of a band `width` pixels wide, is in the band. */
VINLINE vfloat band_coverage(vfloat offset, float width, bool smooth)
{
    if (smooth)
        return vclamp(0.5f * (width + 1.0f) - vabs(offset), 0.0f, SGI_MIN(width, 1.0f));
    return vkeep((offset >= -0.5f * width) & (offset < 0.5f * width), vsplat(1.0f));
}

#endif
