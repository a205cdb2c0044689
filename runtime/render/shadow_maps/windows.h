/* Summaries of the blocks of a shadow map, which stand for their texels in a wide filter. A reader
 * makes them from the pages as they are needed, and keeps them for the frame.
 *
 * Depths here are the same in every level: metres from the camera toward a directional light, and
 * those of the pages for any other. */
#ifndef SGI_RENDER_SHADOW_MAPS_WINDOWS_H
#define SGI_RENDER_SHADOW_MAPS_WINDOWS_H

#include "render/shadow_maps/maps.h"

enum {
    SGI_BLOCK_LEVELS = 3, /* a block is at most 2 to this power texels wide: a cell */
    SGI_BLOCK_LAYERS = 3,
    SGI_WINDOW_SIZE = 3, /* blocks along a side */
    SGI_KEPT_BLOCKS = 2048,
    SGI_KEPT_WINDOWS = 512
};

/* The texels under a tent that is twice as wide as the block, sorted by depth into layers. */
typedef struct sgi_block_layers {
    float depths[SGI_BLOCK_LAYERS]; /* the least of all, and the means of the two higher layers */
    uint32_t shares;                /* of those two, in 16 bits each, with the top one's high */
} sgi_block_layers;

enum { SGI_WHOLE_SHARE = 0xffff };

/* The blocks of one size in one level of a map. */
typedef struct sgi_block_grid {
    uint32_t light;
    int32_t level, face;
    int32_t size; /* as a power of two */
    bool clamped; /* to the page of a cube's face */
} sgi_block_grid;

typedef struct sgi_block_tag {
    uint64_t place, owner;
} sgi_block_tag;

typedef struct sgi_kept_block {
    sgi_block_tag tag;
    sgi_block_layers layers;
} sgi_kept_block;

typedef struct sgi_window {
    sgi_block_tag tag;
    /* A plane over the top layers, from the middle block and over a block, and their highest. */
    struct {
        float slope_x, slope_y, ceiling, highest;
    } bounds;
    sgi_block_layers blocks[SGI_WINDOW_SIZE][SGI_WINDOW_SIZE];
} sgi_window;

/* The least and greatest depth in the window about a cell, from the bounds of its cells. */
typedef struct sgi_kept_range {
    sgi_block_tag tag;
    sgi_depth_range range;
} sgi_kept_range;

typedef struct sgi_window_cache {
    /* The last are for a lane whose place in the cache another lane has taken. */
    sgi_window windows[SGI_KEPT_WINDOWS + SGI_WIDEST_VECTOR];
    sgi_kept_block blocks[SGI_KEPT_BLOCKS];
    sgi_kept_range ranges[SGI_KEPT_BLOCKS];
} sgi_window_cache;

/* For exponents from -126 to 127. */
static inline float sgi_power_of_two(int32_t exponent)
{
    return (union {
               int32_t bits;
               float value;
           }){(exponent + 127) << 23}
        .value;
}

#endif
