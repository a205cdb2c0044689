/* An alpha mask in memory: a mip chain of alpha alone. Plain data, for any file to include. */
#ifndef SGI_SHADERS_MASK_LAYOUT_H
#define SGI_SHADERS_MASK_LAYOUT_H

#include <softgi/level.h>

enum { SGI_MASK_LEVELS = 15 }; /* from SGI_MAX_IMAGE_SIZE down to 1 */

/* A level has the border that wrapping gives, so its first row and column are of texel -1. It is
 * cut into upright strips, each of which repeats a column of the next. One load of 16 bytes then
 * has a bilinear footprint in its first two and its last two. */
enum { SGI_MASK_STRIP = 14, SGI_MASK_STEP = SGI_MASK_STRIP - 1 };

typedef struct sgi_mask_level {
    uint32_t width, height;
    float cutoff; /* solid from this filtered value up; texels run from 0 to 255 */
    uint8_t *strips;
} sgi_mask_level;

typedef struct sgi_mask {
    sgi_texture texture;
    uint32_t level_count;
    sgi_mask_level levels[SGI_MASK_LEVELS];
} sgi_mask;

#endif
