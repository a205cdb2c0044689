/* The compressed form of a texture's page. It lives only in memory. Its first byte is its kind.
 *
 * A page of few colours is a palette, and exact: their number less one, their texels, and then an
 * index for each texel of the page, in as many bits as sgi_palette_bits gives.
 *
 * Any other page is cut into 16 blocks of 4 by 4. Colour becomes YCoCg-R (Malvar and Sullivan,
 * 2003), and each channel of each block goes through the integer cosine transform of H.264 (Malvar
 * et al., "Low-Complexity Transform and Quantization in H.264/AVC", 2003). A band is one of the 16
 * coefficients of one channel, in all blocks. Its values share a step and a number of bits, so that
 * a block is a lane of the decoder, and a band that is faint is left out. The mean of a block is
 * kept to the nearest byte, so a flat block is exact.
 *
 * After sgi_bands_header come a byte for each band that is kept, and then the bits. Each block has
 * its own stream of them, highest bit first; the streams are interleaved byte by byte. */
#ifndef SGI_RENDER_TEXTURES_CODEC_H
#define SGI_RENDER_TEXTURES_CODEC_H

#include "base/cpu.h"
#include "shaders_c/texture_layout.h"

enum { SGI_CODED_PALETTE, SGI_CODED_BANDS };

enum {
    SGI_CODED_BLOCKS = 16,
    SGI_BANDS = 16,     /* of a channel: 4 times the frequency down, plus that across */
    SGI_BAND_SHIFT = 4, /* a coefficient has this many bits below the point */
    SGI_BAND_STEP = 4,  /* a band's byte has the step in this unit, less one, in its high bits */
    SGI_BAND_BITS_MASK = 7, /* and the bits of a value, less the least, in these */
    SGI_BAND_LEAST_BITS = 2,
    SGI_BAND_MOST_BITS = SGI_BAND_LEAST_BITS + SGI_BAND_BITS_MASK,
    SGI_BAND_MOST_STEPS = 256 / (SGI_BAND_BITS_MASK + 1),

    SGI_MOST_CODED_BYTES = 2560,
    SGI_CODED_OVERREAD = SGI_CODED_BLOCKS /* the decoder loads this far past a page's end */
};

/* Not aligned in a page. */
typedef struct sgi_bands_header {
    uint8_t kind, band_count;
    int8_t bases[SGI_PACKED_CHANNELS];  /* added to the means of the blocks */
    uint16_t kept[SGI_PACKED_CHANNELS]; /* a bit for each band */
} sgi_bands_header;

static inline uint32_t sgi_palette_bits(uint32_t colors)
{
    return colors == 1 ? 0 : colors <= 16 ? 4 : 8;
}

/* Returns the bytes written. `coarseness` scales the error: 1 is the usual, and with 0 the page is
 * a palette however many colours it has. */
size_t sgi_texels_encode(const uint64_t texels[SGI_TEXELS_IN_PAGE], float coarseness,
                         uint8_t coded[SGI_MOST_CODED_BYTES]);

/* Every instruction set gives the same bytes. */
typedef void sgi_texels_decode_fn(const uint8_t *coded, uint64_t *texels);
SGI_KERNEL_DECLARE(sgi_texels_decode_fn, sgi_texels_decode);

#endif
