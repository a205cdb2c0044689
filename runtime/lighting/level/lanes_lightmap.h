/* The bilinear fetch of either kind of lightmap, in lanes. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_LEVEL_LANES_LIGHTMAP_H
#define SGI_LIGHTING_LEVEL_LANES_LIGHTMAP_H

#include "format/lanes_texel.h"
#include "shaders_c/color.h"
#include "shaders_c/lightmap.h"

/* Decodes the last byte of baked texels, which their sample has for its focus. */
VINLINE vlightmap_sample lightmap_of_baked(vlightmap_sample sample)
{
    vfloat t = sample.focus * (1.0f / SGI_FOCUS_UNIT);
    return (vlightmap_sample){sample.irradiance, vscale3(sample.direction, vmax(t, vsplat(1.0f))),
                              vmin(t, vsplat(1.0f))};
}

/* `pitch` is the page's width. `source_excess` is NULL for a baked lightmap. */
VINLINE vlightmap_sample lightmap_read(const sgi_texel *texels, size_t pitch,
                                       const vlightmap_point *point, const vfloat *source_excess)
{
    vint top[4], bottom[4]; /* colour and direction, left and then right */
    vload_row_pairs(texels, texels + pitch, point->index, sizeof *texels, top, bottom);
    vtranspose_groups(top);
    vtranspose_groups(bottom);

    vcorner_weights weights = corner_weights(point);
    const vuint shares[4] = {(vuint)top[1], (vuint)top[3], (vuint)bottom[1], (vuint)bottom[3]};
    VUNROLL
    for (int i = 0; i < 4; i++)
        if (source_excess)
            weights.of[i] *= 1.0f + *source_excess * vto_float((vint)(shares[i] >> 24));
    vvec3 sum = vtexel_accumulate(vgrey3(vsplat(-0.0f)), top[0], weights.of[0]);
    sum = vtexel_accumulate(sum, top[2], weights.of[1]);
    sum = vtexel_accumulate(sum, bottom[0], weights.of[2]);
    sum = vtexel_accumulate(sum, bottom[2], weights.of[3]);

    vlightmap_sample sample = {.irradiance = vtexel_irradiance(sum)};
    sample.direction =
        filter_signed_bytes(top[1], top[3], bottom[1], bottom[3], byte_weights(point),
                            1.0f / SGI_DIRECTION_UNIT, &sample.focus);
    return sample;
}

/* A realtime texel spans folds and mouldings, so its light is turned to the vertex normal. It is
 * added to the baked light, and their directions are weighted by their luminance. */
VINLINE vlightmap_sample lightmap_add_realtime(vlightmap_sample baked, vlightmap_sample realtime,
                                               vfloat gain, vvec3 vertex_normal)
{
    vfloat tilt = lightmap_tilt(realtime.direction, vertex_normal);
    vvec3 light = vscale3(realtime.irradiance, gain * vmax(tilt, vsplat(SGI_LEAST_REALTIME_TILT)));
    vvec3 sum = vadd3(baked.irradiance, light);
    vfloat share = luminance(light) * vrcp_rough(luminance(sum) + 1e-30f);
    return (vlightmap_sample){sum, vlerp3(baked.direction, realtime.direction, share),
                              baked.focus - baked.focus * share};
}

#endif
