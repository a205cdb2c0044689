/* Unpacking lightmap texels in lanes, as texel.h packs them. Only for *.simd.c files. */
#ifndef SGI_FORMAT_LANES_TEXEL_H
#define SGI_FORMAT_LANES_TEXEL_H

#include "base/lanes_quads.h"
#include "format/lightmaps.h"

/* An RGB9E5 colour is its mantissas, left where they are, times this power of two and RGB9E5_UNIT.
 */
#define RGB9E5_POWER(packed) (((packed) >> 4 & 31 << 23) | 96 << 23)
#define RGB9E5_MANTISSA(packed, channel) ((packed)&511 << 9 * (channel))
#define RGB9E5_UNIT(channel) (0x1p7f * SGI_TEXEL_SCALE / (float)(1 << 9 * (channel)))

/* Adds a weighted `color` to a sum, which vtexel_irradiance finishes. */
VINLINE vvec3 vtexel_accumulate(vvec3 sum, vint packed, vfloat weight)
{
    vvec3 mantissas = {vto_float(RGB9E5_MANTISSA(packed, 0)), vto_float(RGB9E5_MANTISSA(packed, 1)),
                       vto_float(RGB9E5_MANTISSA(packed, 2))};
    return vmadd3(sum, mantissas, (vfloat)RGB9E5_POWER(packed) * weight);
}

VINLINE vvec3 vtexel_irradiance(vvec3 sum)
{
    return (vvec3){sum.x * RGB9E5_UNIT(0), sum.y * RGB9E5_UNIT(1), sum.z * RGB9E5_UNIT(2)};
}

/* From the last byte of the detail, over SGI_DETAIL_GAIN_UNIT, to what each unit of a realtime
 * texel's last byte adds to its weight. */
VINLINE vfloat vsource_excess(vfloat stored)
{
    vfloat root = 1.0f + stored;
    return (root * root * root - 1.0f) * (1.0f / SGI_SOURCE_SHARE_UNIT);
}

/* One channel of the `color` of four texels. */
VINLINE quad quad_texel_irradiance(quad_int colors, int channel)
{
    return __builtin_convertvector(RGB9E5_MANTISSA(colors, channel), quad) *
           ((quad)RGB9E5_POWER(colors) * RGB9E5_UNIT(channel));
}

/* One axis of the `direction` of four texels. */
VINLINE quad quad_texel_direction(quad_int directions, int axis)
{
    return quad_signed_byte(directions, axis) * (1.0f / SGI_DIRECTION_UNIT);
}

#endif
