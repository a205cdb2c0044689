/* The steps of a frame that are compiled for each instruction set, in the order that they run. */
#ifndef SGI_RENDER_KERNELS_H
#define SGI_RENDER_KERNELS_H

#include "render/pipeline.h"

/* Bytes of zeroed memory for a worker's `sorter`. */
typedef size_t sgi_sorter_size_fn(void);
SGI_KERNEL_DECLARE(sgi_sorter_size_fn, sgi_sorter_size);

typedef void sgi_shade_fn(const sgi_pipeline *pipeline, sgi_worker *worker);
/* Lists the sprites and decals that may touch the worker's tile. */
SGI_KERNEL_DECLARE(sgi_shade_fn, sgi_list_effects);
/* Shades the solid faces of the worker's tile, and the sky, into `shaded`. */
SGI_KERNEL_DECLARE(sgi_shade_fn, sgi_shade_solid);
/* Puts the frame's fog, if it has any, in front of them. */
SGI_KERNEL_DECLARE(sgi_shade_fn, sgi_fog_solid);
/* Rasterises and shades the tile's alpha-blended faces, and lays them and its sprites over
 * `shaded`. */
SGI_KERNEL_DECLARE(sgi_shade_fn, sgi_shade_blended);

/* Fills `shaded` with the depth view. */
SGI_KERNEL_DECLARE(sgi_shade_fn, sgi_paint_depth);
/* Writes the tile's part of a frame's depth buffer, as sgi_frame describes it. */
typedef void sgi_write_depth_fn(const sgi_pipeline *pipeline, const sgi_tile *tile, float *buffer,
                                size_t pitch);
SGI_KERNEL_DECLARE(sgi_write_depth_fn, sgi_write_depth);

/* Exposes and tone-maps the worker's shaded tile onto the canvas. */
typedef void sgi_tone_map_tile_fn(const sgi_pipeline *pipeline, const sgi_worker *worker);
SGI_KERNEL_DECLARE(sgi_tone_map_tile_fn, sgi_tone_map_tile);
/* Fills in the tile's cells of the bloom's first level. */
SGI_KERNEL_DECLARE(sgi_tone_map_tile_fn, sgi_sum_glare);

/* Fills in the tile's part of the depths of the picture that is being kept. */
SGI_KERNEL_DECLARE(sgi_tone_map_tile_fn, sgi_keep_depths);

typedef void sgi_rows_fn(const sgi_pipeline *pipeline, uint32_t first_row, uint32_t end_row);
/* Fills in rows of the canvas's edges. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_find_edges);
/* Within the next, for whole blocks: blends the last picture into the one that is being kept. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_steady_edges);
/* Copies rows of the canvas to the target. With anti-aliasing, it needs every row's edges. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_present_rows);
/* Adds the bloom to rows of the target, from the top of one of its cells. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_add_bloom);
/* Paints the lines and overlays on rows of the target. */
SGI_KERNEL_DECLARE(sgi_rows_fn, sgi_paint_rows);

/* Bits of the canvas's `edges`: the pixel differs from that neighbour. */
enum { SGI_EDGE_BELOW = 1, SGI_EDGE_RIGHT = 2 };

#endif
