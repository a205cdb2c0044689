/* Bloom: a little of the light that is too bright to show spreads over what lies around it. */
#ifndef SGI_RENDER_POST_BLOOM_H
#define SGI_RENDER_POST_BLOOM_H

#include "base/memory.h"

enum { SGI_BLOOM_CELL = 8, SGI_BLOOM_LEVELS = 12 }; /* pixels on a side; enough for any frame */

/* Exposed red, green and blue, and a spare. */
typedef float sgi_glow __attribute__((vector_size(16)));

typedef struct sgi_bloom_level {
    uint32_t columns, rows;
    sgi_glow *cells;
} sgi_bloom_level;

typedef struct sgi_bloom {
    SGI_ARRAY(sgi_glow) memory;
    /* Each has cells twice as wide as the last. Tone mapping fills the first with the sum of its
     * pixels' glare. */
    sgi_bloom_level levels[SGI_BLOOM_LEVELS];
    uint32_t level_count;
    /* The light to add, at the corners of the first level's cells. A row has one to spare. */
    sgi_bloom_level corners;
} sgi_bloom;

/* False: out of memory. */
bool sgi_bloom_fit(sgi_bloom *bloom, sgi_heap *heap, uint32_t width, uint32_t height);
/* From the first level to `corners`. False, with those left as they were, if nothing glares. */
bool sgi_bloom_spread(sgi_bloom *bloom);

#endif
