/* Bilinear stretching, in 8-bit fixed point. A vector of columns goes down the rows, so each row of
 * the source is filtered across only once. */
#include "render/post/stretch.h"

#include "base/lanes.h"
#include "base/types.h"

typedef uint16_t vhalves __attribute__((vector_size(4 * LANES)));

/* The bytes of pixels, each in 16 bits. */
typedef struct wide_pixels {
    vhalves even, odd;
} wide_pixels;

/* Where a row or a column lies in the source: `weight` 256ths of the way to the one after `first`.
 */
typedef struct source_place {
    vint first, second, weight;
} source_place;

VINLINE source_place place_of(uint32_t start, uint32_t from, uint32_t to)
{
    vfloat at =
        (vto_float(vlane_index() + (int32_t)start) + 0.5f) * ((float)from / (float)to) - 0.5f;
    vint fixed = vround(vclamp(at, 0.0f, (float)(from - 1)) * 256.0f);
    return (source_place){fixed >> 8, (fixed + 255) >> 8, (fixed & 255) * 0x10001};
}

VINLINE wide_pixels blend(wide_pixels a, wide_pixels b, vint weight)
{
    vhalves share = (vhalves)weight, rest = 256 - share;
    return (wide_pixels){(a.even * rest + b.even * share + 128) >> 8,
                         (a.odd * rest + b.odd * share + 128) >> 8};
}

VINLINE wide_pixels fetch(const char *row, vint columns)
{
    vhalves bytes = (vhalves)vgather_int(row, columns);
    return (wide_pixels){bytes & 255, bytes >> 8};
}

VINLINE wide_pixels across(const sgi_byte_picture *from, int32_t y, const source_place *columns)
{
    const char *row = from->pixels + (size_t)SGI_MIN((uint32_t)y, from->height - 1) * from->pitch;
    return blend(fetch(row, columns->first), fetch(row, columns->second), columns->weight);
}

void SGI_KERNEL(sgi_stretch_rows)(const sgi_byte_picture *from, const sgi_byte_picture *to,
                                  uint32_t first_row, uint32_t end_row)
{
    int32_t rows[SGI_STRETCH_ROWS], weights[SGI_STRETCH_ROWS];
    for (uint32_t i = 0; i < SGI_STRETCH_ROWS; i += LANES) {
        source_place place = place_of(first_row + i, from->height, to->height);
        vstore_int(rows + i, place.first);
        vstore_int(weights + i, place.weight);
    }
    for (uint32_t x = 0; x < to->width; x += LANES) {
        source_place columns = place_of(x, from->width, to->width);
        int32_t row = rows[0];
        wide_pixels above = across(from, row, &columns), below = across(from, row + 1, &columns);
        for (uint32_t i = 0; i < end_row - first_row; i++) {
            for (; row < rows[i]; row++) {
                above = below;
                below = across(from, row + 2, &columns);
            }
            wide_pixels mixed = blend(above, below, vsplat_int(weights[i]));
            vint pixels = (vint)(mixed.even | mixed.odd << 8);
            char *out = to->pixels + (first_row + i) * to->pitch + sizeof(uint32_t) * x;
            if (x + LANES <= to->width)
                vstore_int(out, pixels);
            else
                memcpy(out, &pixels, sizeof(uint32_t) * (to->width - x));
        }
    }
}
