/* Compressing a page of a texture; codec.h has the format. Loops over the blocks have a fixed
 * count, so that compilers put them in lanes. */
#include "base/types.h"
#include "render/textures/codec.h"

#include <math.h>
#include <string.h>

enum { BLOCKS = SGI_CODED_BLOCKS, FEW_COLORS = 16 };

/* Detail hides error, so a channel's step is this times the root of its mean coefficient. An error
 * in chroma is halved on the way back to red, green and blue. */
static const float COARSENESS[SGI_PACKED_CHANNELS] = {2.2f, 6.0f, 5.5f, 2.0f,
                                                      4.5f, 4.5f, 7.0f, 7.0f};

/* ---- Palettes ---- */

/* 0 if there are more than `most` colours. */
static size_t encode_palette(const uint64_t *texels, uint32_t most, uint8_t *coded)
{
    enum { TABLE_BITS = 9, TABLE_SIZE = 1 << TABLE_BITS };
    uint16_t table[TABLE_SIZE] = {0}; /* an index plus one */
    uint64_t colors[SGI_TEXELS_IN_PAGE];
    uint8_t indices[SGI_TEXELS_IN_PAGE];
    uint32_t count = 0;
    for (int i = 0; i < SGI_TEXELS_IN_PAGE; i++) {
        size_t at = texels[i] * 0x9e3779b97f4a7c15u >> (64 - TABLE_BITS);
        while (table[at] && colors[table[at] - 1] != texels[i])
            at = (at + 1) % TABLE_SIZE;
        if (!table[at]) {
            if (count == most)
                return 0;
            colors[count++] = texels[i];
            table[at] = (uint16_t)count;
        }
        indices[i] = (uint8_t)(table[at] - 1);
    }
    const size_t bits = sgi_palette_bits(count), start = 2 + count * sizeof *colors;
    coded[0] = SGI_CODED_PALETTE;
    coded[1] = (uint8_t)(count - 1);
    memcpy(coded + 2, colors, count * sizeof *colors);
    memset(coded + start, 0, SGI_TEXELS_IN_PAGE);
    for (size_t i = 0; i < SGI_TEXELS_IN_PAGE; i++)
        coded[start + i * bits / 8] |= (uint8_t)(indices[i] << i * bits % 8);
    return start + SGI_TEXELS_IN_PAGE * bits / 8;
}

/* ---- Bands ---- */

typedef int16_t band[BLOCKS];

static void split_channels(const uint64_t *texels, band values[SGI_PACKED_CHANNELS][16])
{
    for (int texel = 0; texel < 16; texel++) {
        for (int block = 0; block < BLOCKS; block++) {
            int row = block / 4 * 4 + texel / 4, column = block % 4 * 4 + texel % 4;
            const int8_t *bytes = (const int8_t *)&texels[row * SGI_TEXTURE_PAGE_SIDE + column];
#pragma GCC unroll 8
            for (int c = 0; c < SGI_PACKED_CHANNELS; c++)
                values[c][texel][block] = (int16_t)bytes[c];
        }
        for (int block = 0; block < BLOCKS; block++) {
            int blue = values[2][texel][block], orange = values[0][texel][block] - blue;
            int rest = blue + (orange >> 1), green = values[1][texel][block] - rest;
            values[0][texel][block] = (int16_t)(rest + (green >> 1));
            values[1][texel][block] = (int16_t)orange;
            values[2][texel][block] = (int16_t)green;
        }
    }
}

static inline void transform(int16_t *restrict a, int16_t *restrict b, int16_t *restrict c,
                             int16_t *restrict d)
{
    for (int i = 0; i < BLOCKS; i++) {
        int outer = a[i] + d[i], inner = b[i] + c[i], wide = a[i] - d[i], narrow = b[i] - c[i];
        a[i] = (int16_t)(outer + inner);
        b[i] = (int16_t)(2 * wide + narrow);
        c[i] = (int16_t)(outer - inner);
        d[i] = (int16_t)(wide - 2 * narrow);
    }
}

typedef struct band_writer {
    uint8_t bands[SGI_PACKED_CHANNELS * SGI_BANDS];
    uint8_t streams[SGI_PACKED_CHANNELS * SGI_BANDS * SGI_BAND_MOST_BITS / 8 + 1][BLOCKS];
    uint32_t count, bit;
} band_writer;

static int largest_value(int bits)
{
    return (1 << (bits - 1)) - 1;
}

/* `scale` takes the values to the decoder's coefficients. `steps` is in SGI_BAND_STEP. */
static void write_band(band_writer *to, const band values, float scale, int bits, int steps)
{
    const int largest = largest_value(bits);
    const float factor = scale / (float)(steps * SGI_BAND_STEP), lift = (float)largest + 0.5f;
    const uint16_t mask = (uint16_t)((1 << bits) - 1);
    const uint16_t place = (uint16_t)(1 << (16 - bits - (int)(to->bit % 8)));
    uint8_t *restrict high = to->streams[to->bit / 8], *restrict low = to->streams[to->bit / 8 + 1];
    uint16_t windows[BLOCKS];
    for (int i = 0; i < BLOCKS; i++) {
        int16_t lifted = (int16_t)(int)((float)values[i] * factor + lift);
        int16_t value = (int16_t)(SGI_MIN(lifted, (int16_t)(2 * largest)) - largest);
        windows[i] = (uint16_t)(((uint16_t)value & mask) * place);
    }
    for (int i = 0; i < BLOCKS; i++)
        high[i] |= (uint8_t)(windows[i] >> 8);
    for (int i = 0; i < BLOCKS; i++)
        low[i] = (uint8_t)windows[i];
    to->bands[to->count++] =
        (uint8_t)((steps - 1) * (SGI_BAND_BITS_MASK + 1) + bits - SGI_BAND_LEAST_BITS);
    to->bit += (uint32_t)bits;
}

/* In whole bytes, from a base in the middle of their range. False if all are the base. */
static bool write_means(band_writer *to, band sums, int8_t *base)
{
    int16_t least = INT16_MAX, most = INT16_MIN;
    for (int i = 0; i < BLOCKS; i++) {
        sums[i] = (int16_t)((sums[i] + 8) >> 4);
        least = SGI_MIN(least, sums[i]);
        most = SGI_MAX(most, sums[i]);
    }
    int middle = SGI_MIN(SGI_MAX((least + most) / 2, INT8_MIN), INT8_MAX);
    int reach = SGI_MAX(most - middle, middle - least), bits = SGI_BAND_LEAST_BITS;
    *base = (int8_t)middle;
    if (!reach)
        return false;
    while (largest_value(bits) < reach)
        bits++;
    for (int i = 0; i < BLOCKS; i++)
        sums[i] = (int16_t)(sums[i] - middle);
    write_band(to, sums, 1 << SGI_BAND_SHIFT, bits, (1 << SGI_BAND_SHIFT) / SGI_BAND_STEP);
    return true;
}

/* With the fewest bits that give a step of at most `coarsest`, and then the finest step that they
 * allow. False if the band is within that step of nothing. */
static bool write_detail(band_writer *to, const band values, float scale, float peak,
                         float coarsest)
{
    if (peak <= coarsest)
        return false;
    int bits = SGI_BAND_LEAST_BITS;
    coarsest = SGI_MIN(coarsest, SGI_BAND_STEP * (SGI_BAND_MOST_STEPS - 1));
    while (bits < SGI_BAND_MOST_BITS && peak > coarsest * ((float)largest_value(bits) + 0.5f))
        bits++;
    int steps = (int)(peak / (SGI_BAND_STEP * ((float)largest_value(bits) + 0.5f))) + 1;
    write_band(to, values, scale, bits, steps);
    return true;
}

/* Returns a bit for each band that is kept. */
static uint16_t write_channel(band_writer *to, band values[SGI_BANDS], float coarseness,
                              int8_t *base)
{
    /* By how many of a band's two frequencies are odd: from the transform's output to the decoder's
     * coefficient, and how much of that makes a unit of error in the block. */
    static const float scales[3] = {1.0f, 16.0f / 20, 16.0f / 25}, units[3] = {4.0f, 5.06f, 6.4f};
    for (size_t i = 0; i < 4; i++)
        transform(values[4 * i], values[4 * i + 1], values[4 * i + 2], values[4 * i + 3]);
    for (size_t i = 0; i < 4; i++)
        transform(values[i], values[4 + i], values[8 + i], values[12 + i]);
    float peaks[SGI_BANDS], total = 0.0f;
    for (int b = 1; b < SGI_BANDS; b++) {
        int16_t peak = 0;
        for (int i = 0; i < BLOCKS; i++)
            peak = SGI_MAX(peak, SGI_MAX(values[b][i], (int16_t)-values[b][i]));
        int odd = (b & 1) + (b >> 2 & 1);
        peaks[b] = (float)peak * scales[odd];
        total += peaks[b] / units[odd];
    }
    float step = coarseness * sqrtf(total / (SGI_BANDS - 1));
    uint32_t kept = write_means(to, values[0], base);
    for (int b = 1; b < SGI_BANDS; b++) {
        int odd = (b & 1) + (b >> 2 & 1);
        kept |= (uint32_t)write_detail(to, values[b], scales[odd], peaks[b], step * units[odd])
                << b;
    }
    return (uint16_t)kept;
}

_Static_assert(sizeof(sgi_bands_header) + sizeof(band_writer) <= SGI_MOST_CODED_BYTES,
               "the longest page fits");

size_t sgi_texels_encode(const uint64_t texels[SGI_TEXELS_IN_PAGE], float coarseness,
                         uint8_t coded[SGI_MOST_CODED_BYTES])
{
    size_t size =
        encode_palette(texels, coarseness == 0.0f ? SGI_TEXELS_IN_PAGE : FEW_COLORS, coded);
    if (size)
        return size;
    band values[SGI_PACKED_CHANNELS][SGI_BANDS];
    split_channels(texels, values);
    band_writer writer = {0};
    sgi_bands_header header = {.kind = SGI_CODED_BANDS};
    for (int c = 0; c < SGI_PACKED_CHANNELS; c++)
        header.kept[c] =
            write_channel(&writer, values[c], coarseness * COARSENESS[c], &header.bases[c]);
    header.band_count = (uint8_t)writer.count;
    size = (writer.bit + 7) / 8 * sizeof *writer.streams;
    memcpy(coded, &header, sizeof header);
    memcpy(coded + sizeof header, writer.bands, writer.count);
    memcpy(coded + sizeof header + writer.count, writer.streams, size);
    return sizeof header + writer.count + size;
}
