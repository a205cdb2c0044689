/* Shading fewer pixels than a tile has, as in Mallett and Yuksel, "Deferred Adaptive Compute
 * Shading" (2018). Only for *.simd.c files.
 *
 * A sparse lattice is shaded first. Each later pass doubles it with the pixels that lie midway
 * between four known ones. Such a pixel takes the mean of those that are on its own surface, if
 * they nearly agree. Otherwise it is shaded. So edges, texture detail and the edges of shadows get
 * every pixel, and no pixel depends on an earlier frame. The pixels of a block join in this order:
 *
 *     0 4 2 4
 *     4 3 4 3
 *     2 4 1 4
 *     4 3 4 3 */
#ifndef SGI_RENDER_SHADING_LATTICE_H
#define SGI_RENDER_SHADING_LATTICE_H

#include "render/pipeline.h"
#include "render/shading/pixel_set.h"

/* A pixel's phase is its place in its block. Until a solid layer is finished, each row of blocks of
 * `shaded` is in the order of phases, so that a vector holds one phase of adjacent blocks. */
VINLINE vint phase_index(vint pixel)
{
    return (pixel & -BLOCK_ROW_PIXELS) | (pixel & (SGI_BLOCK_PIXELS - 1)) * SGI_TILE_BLOCKS |
           (pixel >> 4 & (SGI_TILE_BLOCKS - 1));
}

typedef struct lattice {
    /* The solid layer, in the order of phases. An empty pixel has a NaN, and a negative meshlet. */
    _Alignas(64) float depth[SGI_TILE_PIXELS];
    int32_t meshlets[SGI_TILE_PIXELS];
    const struct shading_rate *rate;
    sgi_shaded_tile *shaded;
    uint32_t columns, rows; /* of blocks */
    uint32_t pass;          /* the next */
    float level[3];         /* the radiance in a step of the picture's bytes, as a polynomial */
    float bend[2];          /* the bend that a surface may have, as a polynomial in its depth */
} lattice;

/* Sets the pixels of the worker's solid layer that are shaded first. */
void SGI_KERNEL(sgi_start_lattice)(lattice *grid, const sgi_pipeline *pipeline, sgi_worker *worker,
                                   pixel_set *wanted);

/* Once those are shaded: interpolates what it can of the next pass, and sets the rest. After the
 * last pass it puts `shaded` in the order of sgi_tile_index, and returns false. */
bool SGI_KERNEL(sgi_refine_lattice)(lattice *grid, pixel_set *wanted);

#endif
