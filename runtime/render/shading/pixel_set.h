/* Sets of a tile's pixels, and lists of them. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_PIXEL_SET_H
#define SGI_RENDER_SHADING_PIXEL_SET_H

#include "base/lanes_records.h"
#include "render/raster/raster.h"

enum { BLOCK_ROW_PIXELS = SGI_TILE_BLOCKS * SGI_BLOCK_PIXELS };

/* For each block of a tile, a bit for each pixel. */
typedef struct pixel_set {
    _Alignas(64) uint32_t blocks[SGI_TILE_BLOCK_COUNT];
} pixel_set;

static inline void pixel_set_add(pixel_set *set, uint32_t pixel)
{
    set->blocks[pixel / SGI_BLOCK_PIXELS] |= 1u << pixel % SGI_BLOCK_PIXELS;
}

VINLINE uint32_t covered_pixels(const sgi_layer_buffer *layer, uint32_t block)
{
    uint32_t empty = 0;
    VUNROLL
    for (uint32_t i = 0; i < SGI_BLOCK_PIXELS; i += LANES)
        empty |= vbits(vload_int(layer->ids + block * SGI_BLOCK_PIXELS + i) == (int32_t)SGI_NONE)
                 << i;
    return empty ^ UINT16_MAX;
}

/* A square's part of a set, as deferred.h has it. `first` is the square's first pixel. */
static inline uint64_t pixel_set_square(const pixel_set *set, uint32_t first)
{
    const uint32_t *top = set->blocks + first / SGI_BLOCK_PIXELS, *bottom = top + SGI_TILE_BLOCKS;
    return (top[0] | top[1] << SGI_BLOCK_PIXELS) |
           (uint64_t)(bottom[0] | bottom[1] << SGI_BLOCK_PIXELS) << 2 * SGI_BLOCK_PIXELS;
}

/* Row n lists the bits that are set in the byte n. */
extern const uint16_t SGI_BITS_OF_BYTES[256][8];

/* Appends the pixels of such a part to a list, and returns its new end. It writes eight past that.
 */
VINLINE uint16_t *list_square(uint16_t *end, uint32_t first, uint64_t pixels)
{
    typedef uint16_t eight __attribute__((vector_size(16)));
    const eight corner = (uint16_t)first + (eight){0};
    VUNROLL
    for (uint32_t bit = 0; bit < 64; bit += 8) {
        uint32_t byte = pixels >> bit & 255;
        eight listed;
        memcpy(&listed, SGI_BITS_OF_BYTES[byte], sizeof listed);
        listed += corner + (uint16_t)(bit % 32 + bit / 32 * BLOCK_ROW_PIXELS);
        memcpy(end, &listed, sizeof listed);
        end += __builtin_popcount(byte);
    }
    return end;
}

/* Repeats a list's last pixel, for a packet past its end. */
VINLINE void pad_list(uint16_t *end)
{
    vstore_int(end, vsplat_int(end[-1] * 0x10001));
}

VINLINE vint load_listed(const uint16_t *pixels)
{
    uint16_t listed __attribute__((vector_size(2 * LANES)));
    memcpy(&listed, pixels, sizeof listed);
    return __builtin_convertvector(listed, vint);
}

#endif
