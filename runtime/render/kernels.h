/* The steps of a frame that are compiled for each instruction set, in the order that they run. */
#ifndef SGI_RENDER_KERNELS_H
#define SGI_RENDER_KERNELS_H

#include "render/pipeline.h"

/* Bytes of zeroed memory for a worker's `sorter`. */
typedef size_t sgi_sorter_size_fn(void);
SGI_KERNEL_DECLARE(sgi_sorter_size_fn, sgi_sorter_size);

/* Shades a layer of the worker's tile: the solid one into `shaded`, a blended one over it. */
typedef void sgi_shade_layer_fn(const sgi_pipeline *pipeline, sgi_worker *worker,
                                const sgi_layer_buffer *layer);
SGI_KERNEL_DECLARE(sgi_shade_layer_fn, sgi_shade_layer);

/* Exposes and tone-maps the worker's shaded tile onto the canvas. */
typedef void sgi_develop_tile_fn(const sgi_pipeline *pipeline, const sgi_worker *worker);
SGI_KERNEL_DECLARE(sgi_develop_tile_fn, sgi_develop_tile);

typedef void sgi_rows_fn(const sgi_pipeline *pipeline, uint32_t first_row, uint32_t end_row);
/* Fills in rows of the canvas's edges. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_find_edges);
/* Copies rows of the canvas to the target. With anti-aliasing, it needs every row's edges. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_present_rows);

/* Bits of the canvas's `edges`: the pixel differs from that neighbour. */
enum { SGI_EDGE_BELOW = 1, SGI_EDGE_RIGHT = 2 };

#endif
