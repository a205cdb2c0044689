/* A tile's blocks of pixels as lanes, for the rasteriser's kernels. */
#ifndef SGI_RASTER_BLOCKS_H
#define SGI_RASTER_BLOCKS_H

#include "raster/pass.h"
#include "shaders_c/lanes_raster.h"

enum {
    SGI_BLOCK_VECTORS = SGI_BLOCK_PIXELS / LANES,
    SGI_VECTOR_ROWS = LANES / SGI_BLOCK_SIZE,
    SGI_BLOCK_SHIFT = 2
};

/* A rectangle of blocks, with both ends in it. */
typedef struct sgi_blocks {
    uint32_t left, right, top, bottom;
} sgi_blocks;

/* From pixels within the tile. */
VINLINE vuint sgi_pack_blocks(vint left, vint right, vint top, vint bottom)
{
    vuint pixels = (vuint)left | (vuint)right << 8 | (vuint)top << 16 | (vuint)bottom << 24;
    return pixels >> SGI_BLOCK_SHIFT & (0xffu >> SGI_BLOCK_SHIFT) * 0x01010101u;
}

VINLINE sgi_blocks sgi_unpack_blocks(uint32_t packed)
{
    return (sgi_blocks){packed & 255, packed >> 8 & 255, packed >> 16 & 255, packed >> 24};
}

/* One triangle of a batch, at the lanes of the tile's first vector. Sums wrap, and are right again
 * within the tile. */
typedef struct sgi_scan {
    vuint edges[3];
    vfloat depth;
    uint32_t edge_x[3], edge_y[3]; /* steps of one pixel */
    float depth_x, depth_y;
} sgi_scan;

VINLINE vint sgi_lane_x(void)
{
    return vlane_index() & (SGI_BLOCK_SIZE - 1);
}

VINLINE vint sgi_lane_y(void)
{
    return vlane_index() >> SGI_BLOCK_SHIFT;
}

VINLINE sgi_scan sgi_scan_start(const sgi_batch *batch, int triangle)
{
    sgi_scan scan;
    VUNROLL
    for (int e = 0; e < 3; e++) {
        scan.edge_x[e] = (uint32_t)batch->edges[e][0][triangle];
        scan.edge_y[e] = (uint32_t)batch->edges[e][1][triangle];
        scan.edges[e] = (vuint)sgi_lane_x() * scan.edge_x[e] +
                        (vuint)sgi_lane_y() * scan.edge_y[e] +
                        (uint32_t)batch->edges[e][2][triangle];
    }
    scan.depth_x = batch->depth[0][triangle];
    scan.depth_y = batch->depth[1][triangle];
    scan.depth = vto_float(sgi_lane_x()) * scan.depth_x + vto_float(sgi_lane_y()) * scan.depth_y +
                 batch->depth[2][triangle];
    return scan;
}

/* The bits of the depth at the vector whose first pixel is (x, y), made negative outside the
 * triangle. Positive floats compare as their bits do. */
VINLINE vint sgi_scan_depth(const sgi_scan *scan, uint32_t x, uint32_t y)
{
    vuint outside = {0};
    VUNROLL
    for (int e = 0; e < 3; e++)
        outside |= scan->edges[e] + (scan->edge_x[e] * x + scan->edge_y[e] * y);
    vfloat depth = scan->depth + (scan->depth_x * (float)x + scan->depth_y * (float)y);
    return (vint)((vuint)depth | (outside & 0x80000000u));
}

/* A bit for each block of row `y` in the area that no edge has wholly outside. */
VINLINE uint32_t sgi_scan_row(const sgi_scan *scan, const sgi_batch *batch, int triangle,
                              sgi_blocks area, uint32_t y)
{
    uint32_t touched = 0;
    for (uint32_t first = area.left; first <= area.right; first += LANES) {
        vuint x = ((vuint)vlane_index() + first) * SGI_BLOCK_SIZE, outside = {0};
        VUNROLL
        for (int e = 0; e < 3; e++) {
            int32_t rise =
                SGI_MAX(batch->edges[e][0][triangle], 0) + SGI_MAX(batch->edges[e][1][triangle], 0);
            outside |= x * scan->edge_x[e] + (scan->edge_y[e] * y * SGI_BLOCK_SIZE +
                                              (uint32_t)batch->edges[e][2][triangle] +
                                              (uint32_t)rise * (SGI_BLOCK_SIZE - 1));
        }
        touched |= vsign_bits((vint)~outside) << first;
    }
    return touched & (uint32_t)((2ull << area.right) - 1);
}

/* Keeps the nearer fragments, given as sgi_scan_depth gives them, of the vector at `at`. */
VINLINE void sgi_write_fragments(sgi_tile *tile, sgi_pass_kind kind, uint32_t at, vint depth,
                                 vint id)
{
    if (kind == SGI_PASS_PEEL) {
        vint old = vload_int(tile->blended.depth + at);
        vint keep = (depth > vload_int(tile->work->behind + at)) & (depth < old);
        vstore_int(tile->blended.depth + at, vselect_int(keep, depth, old));
        vstore_int(tile->blended.ids + at,
                   vselect_int(keep, id, vload_int(tile->blended.ids + at)));
        return;
    }
    vint old = vload_int(tile->solid.depth + at);
    vstore_int(tile->solid.depth + at, vmax_int(depth, old));
    if (kind == SGI_PASS_SOLID)
        vstore_int(tile->solid.ids + at,
                   vselect_greater(depth, old, id, vload_int(tile->solid.ids + at)));
}

#endif
