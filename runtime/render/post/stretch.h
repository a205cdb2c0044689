/* Stretching a finished picture over a larger one. */
#ifndef SGI_RENDER_POST_STRETCH_H
#define SGI_RENDER_POST_STRETCH_H

#include "base/cpu.h"

/* Four bytes a pixel. */
typedef struct sgi_byte_picture {
    char *pixels;
    size_t pitch;
    uint32_t width, height;
} sgi_byte_picture;

/* Fills in rows of `to`. */
typedef void sgi_stretch_rows_fn(const sgi_byte_picture *from, const sgi_byte_picture *to,
                                 uint32_t first_row, uint32_t end_row);
SGI_KERNEL_DECLARE(sgi_stretch_rows_fn, sgi_stretch_rows);

enum { SGI_STRETCH_ROWS = 16 }; /* the most in one call */

#endif
