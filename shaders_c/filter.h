/* Bilinear filtering of texels of eight signed bytes, in 16-bit arithmetic. All eight channels are
 * filtered side by side, and only the result is transposed into lanes. */
#ifndef SGI_SHADERS_FILTER_H
#define SGI_SHADERS_FILTER_H

#include "shaders_c/lanes_records.h"

enum {
    TEXEL_BYTES = 8,
    FRACTION_BITS = 8, /* of a position between texels */
    FRACTION_UNIT = 1 << FRACTION_BITS,
    FULL_SHARE = 32767
};

/* The four texels of a sample. Each weight is in both halves of its lane. */
typedef struct vfootprint {
    _Alignas(vint) uint32_t index[LANES]; /* of the top left texel */
    vint across;                          /* left and right: two bytes that sum to 255 */
    vint top, bottom;                     /* these sum to the sample's share */
} vfootprint;

/* Channels 2 i and 2 i + 1 are the halves of pairs[i]: signed bytes times 255. */
typedef struct vchannels {
    vint pairs[4];
} vchannels;

VINLINE vint both_halves(vint value)
{
    return value | value << 16;
}

/* `x` and `y` have FRACTION_BITS below the point; `share` is out of FULL_SHARE. */
VINLINE void footprint_weigh(vfootprint *footprint, vint x, vint y, vint share)
{
    vint right = both_halves(x & (FRACTION_UNIT - 1));
    vint down = both_halves(y & (FRACTION_UNIT - 1)) << (15 - FRACTION_BITS);
    footprint->across = (right ^ 0x00ff00ff) | (vint)((vuint)right << 8);
    footprint->bottom = (vint)vscale_shorts((vshort)both_halves(share), (vshort)down);
    footprint->top = (vint)((vshort)both_halves(share) - (vshort)footprint->bottom);
}

/* `top` and `bottom` hold pairs of bytes: one channel of the left and the right texel. */
VINLINE vshort filter_pairs(vint top, vint bottom, vint across, vint top_weight, vint bottom_weight)
{
    return vscale_shorts(vweigh_pairs(top, across), (vshort)top_weight) +
           vscale_shorts(vweigh_pairs(bottom, across), (vshort)bottom_weight);
}

/* One row, in the sense of vload_row, of a sample. `pitch` is in texels. */
VINLINE vshort filter_row(const uint64_t *texels, size_t pitch, const vfootprint *at, int row)
{
    return filter_pairs(vpair_bytes(vload_row(texels, at->index, TEXEL_BYTES, row)),
                        vpair_bytes(vload_row(texels + pitch, at->index, TEXEL_BYTES, row)),
                        vspread_row(at->across, row), vspread_row(at->top, row),
                        vspread_row(at->bottom, row));
}

/* The sum of a sample and, unless it is NULL, a second one. */
VINLINE vchannels filter_texels(const uint64_t *texels, size_t pitch, const vfootprint *first,
                                const vfootprint *second)
{
    vchannels result;
    VUNROLL
    for (int row = 0; row < 4; row++)
        result.pairs[row] = (vint)filter_row(texels, pitch, first, row);
    if (second) {
        VUNROLL
        for (int row = 0; row < 4; row++)
            result.pairs[row] =
                (vint)((vshort)result.pairs[row] + filter_row(texels, pitch, second, row));
    }
    vtranspose_groups(result.pairs);
    return result;
}

/* The signed byte in one half of `pair`, times `scale`. */
VINLINE vfloat half_value(vint pair, int half, float scale)
{
    vint high = half ? pair : (vint)((vuint)pair << 16);
    return vto_float(high) * (scale * (32768.0f / FULL_SHARE) / (255.0f * 65536.0f));
}

VINLINE vfloat channel_signed(const vchannels *channels, int channel, float scale)
{
    return half_value(channels->pairs[channel / 2], channel & 1, scale);
}

/* Of a channel that is stored less 128: from 0 to 1, give or take 0.0001. */
VINLINE vfloat channel_unit(const vchannels *channels, int channel)
{
    return channel_signed(channels, channel, 1.0f / 255.0f) + 128.0f / 255.0f;
}

#endif
