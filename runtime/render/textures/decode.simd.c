/* Decoding a page of a texture; codec.h has the format. */
#include "base/lanes_records.h"
#include "base/lanes_shorts.h"
#include "render/textures/codec.h"

enum { SIDE = SGI_TEXTURE_PAGE_SIDE };

static void decode_palette(const uint8_t *coded, uint64_t *texels)
{
    const uint32_t count = coded[1] + 1u, bits = sgi_palette_bits(count);
    const uint8_t *colors = coded + 2, *indices = colors + count * sizeof *texels;
    for (uint32_t i = 0; i < SGI_TEXELS_IN_PAGE; i += 2) {
        uint32_t first = indices[i * bits / 8], second = indices[(i + 1) * bits / 8] >> bits % 8;
        memcpy(texels + i, colors + (first & ((1u << bits) - 1)) * sizeof *texels, sizeof *texels);
        memcpy(texels + i + 1, colors + (second & ((1u << bits) - 1)) * sizeof *texels,
               sizeof *texels);
    }
}

typedef struct band_reader {
    const uint8_t *bands, *streams;
    uint32_t bit;
} band_reader;

VINLINE vint16 read_band(band_reader *from)
{
    uint32_t band = *from->bands++, bits = (band & SGI_BAND_BITS_MASK) + SGI_BAND_LEAST_BITS;
    int16_t step = (int16_t)((band / (SGI_BAND_BITS_MASK + 1) + 1) * SGI_BAND_STEP);
    const uint8_t *at = from->streams + from->bit / 8 * SGI_CODED_BLOCKS;
    vuint16 window = (vload_widened(at) << 8 | vload_widened(at + SGI_CODED_BLOCKS))
                     << (int)(from->bit % 8);
    from->bit += bits;
    return ((vint16)window >> (int)(16 - bits)) * step;
}

VINLINE void inverse_transform(const vint16 *from, size_t stride, vint16 to[4])
{
    vint16 sum = from[0] + from[2 * stride], difference = from[0] - from[2 * stride];
    vint16 outer = from[stride] + (from[3 * stride] >> 1);
    vint16 inner = (from[stride] >> 1) - from[3 * stride];
    to[0] = sum + outer;
    to[1] = difference + inner;
    to[2] = difference - inner;
    to[3] = sum - outer;
}

/* Into the 16 texels of each block, row by row. `bands` is all zero, before and after. */
VINLINE void decode_channel(band_reader *from, uint32_t kept, int base, vint16 *restrict bands,
                            vint16 *restrict values)
{
    vint16 mean = (vint16){0} + (int16_t)(base * (1 << SGI_BAND_SHIFT) + (1 << SGI_BAND_SHIFT) / 2);
    if (kept & 1)
        mean += read_band(from);
    if (kept <= 1) {
        VUNROLL
        for (int i = 0; i < 16; i++)
            values[i] = mean >> SGI_BAND_SHIFT;
        return;
    }
    bands[0] = mean;
    for (kept &= ~1u; kept; kept &= kept - 1)
        bands[__builtin_ctz(kept)] = read_band(from);
    vint16 columns[16];
    VUNROLL
    for (int x = 0; x < 4; x++)
        inverse_transform(bands + x, 4, columns + 4 * x);
    VUNROLL
    for (int y = 0; y < 4; y++) {
        vint16 row[4];
        inverse_transform(columns + y, 4, row);
        VUNROLL
        for (int x = 0; x < 4; x++) {
            values[4 * y + x] = row[x] >> SGI_BAND_SHIFT;
            bands[4 * y + x] = (vint16){0};
        }
    }
}

/* One texel of every block. Each group of to[i] has that of two blocks, from block 2 i. */
VINLINE void join_channels(vint16 values[SGI_PACKED_CHANNELS][16], int texel, vint16 to[4])
{
    vint16 orange = values[1][texel], green = values[2][texel];
    vint16 rest = values[0][texel] - (green >> 1), blue = rest - (orange >> 1);
    vint16 even[2], odd[2], low[2], high[2];
    vinterleave(vnarrow_shorts(blue + orange, values[4][texel]),
                vnarrow_shorts(rest + green, values[5][texel]), 1, even);
    vinterleave(vnarrow_shorts(blue, values[6][texel]),
                vnarrow_shorts(values[3][texel], values[7][texel]), 1, odd);
    vinterleave(even[0], odd[0], 2, low);
    vinterleave(even[1], odd[1], 2, high);
    vinterleave(low[0], high[0], 4, to);
    vinterleave(low[1], high[1], 4, to + 2);
}

/* A group of lanes is eight blocks: half of the page. */
VINLINE void store_blocks(vint16 values[SGI_PACKED_CHANNELS][16], uint64_t *texels)
{
    for (int texel = 0; texel < 16; texel += 2) {
        vint16 left[4], right[4];
        join_channels(values, texel, left);
        join_channels(values, texel + 1, right);
        VUNROLL
        for (int i = 0; i < 4; i++) {
            uint64_t *to = texels + (i / 2 * 4 + texel / 4) * SIDE + i % 2 * 8 + texel % 4;
            vint16 pairs[2];
            vinterleave(left[i], right[i], 8, pairs);
            vstore_groups(to, SGI_TEXELS_IN_PAGE / 2 * sizeof *to, pairs[0]);
            vstore_groups(to + 4, SGI_TEXELS_IN_PAGE / 2 * sizeof *to, pairs[1]);
        }
    }
}

void SGI_KERNEL(sgi_texels_decode)(const uint8_t *coded, uint64_t *texels)
{
    if (*coded == SGI_CODED_PALETTE) {
        decode_palette(coded, texels);
        return;
    }
    sgi_bands_header header;
    memcpy(&header, coded, sizeof header);
    vint16 bands[SGI_BANDS], values[SGI_PACKED_CHANNELS][16];
    VUNROLL
    for (int i = 0; i < SGI_BANDS; i++)
        bands[i] = (vint16){0};
    for (int block = 0; block < SGI_CODED_BLOCKS; block += SHORT_LANES) {
        const uint8_t *first = coded + sizeof header;
        band_reader reader = {first, first + header.band_count + block, 0};
        for (int c = 0; c < SGI_PACKED_CHANNELS; c++)
            decode_channel(&reader, header.kept[c], header.bases[c], bands, values[c]);
        store_blocks(values, texels + block * 16);
    }
}
