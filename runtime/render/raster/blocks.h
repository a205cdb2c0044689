/* A tile's blocks of pixels as lanes, for the rasteriser's kernels. */
#ifndef SGI_RENDER_RASTER_BLOCKS_H
#define SGI_RENDER_RASTER_BLOCKS_H

#include "base/lanes_raster.h"
#include "render/raster/pass.h"

enum {
    SGI_BLOCK_VECTORS = SGI_BLOCK_PIXELS / LANES,
    SGI_VECTOR_ROWS = LANES / SGI_BLOCK_SIZE,
    SGI_BLOCK_SHIFT = 2
};

VINLINE void sgi_prefetch(const void *data, size_t size)
{
    enum { CACHE_LINE = 64 };
    for (size_t i = 0; i < size; i += CACHE_LINE)
        __builtin_prefetch((const char *)data + i);
    __builtin_prefetch((const char *)data + size - 1);
}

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

VINLINE uint32_t sgi_block_index(uint32_t column, uint32_t row)
{
    return (row * SGI_TILE_BLOCKS + column) * SGI_BLOCK_PIXELS;
}

/* A triangle's functions at a vector of pixels, or their change over a step. Edges wrap, and are
 * right again within the tile. */
typedef struct sgi_scan {
    vuint edges[3];
    vfloat depth;
} sgi_scan;

VINLINE vint sgi_lane_x(void)
{
    return vlane_index() & (SGI_BLOCK_SIZE - 1);
}

VINLINE vint sgi_lane_y(void)
{
    return vlane_index() >> SGI_BLOCK_SHIFT;
}

/* Coefficient 0 is the step of a pixel along x, 1 along y, and 2 the value at the first pixel. */
VINLINE sgi_scan sgi_scan_coefficient(const sgi_batch *batch, int triangle, int which)
{
    return (sgi_scan){{(vuint)vsplat_int(batch->edges[0][which][triangle]),
                       (vuint)vsplat_int(batch->edges[1][which][triangle]),
                       (vuint)vsplat_int(batch->edges[2][which][triangle])},
                      vsplat(batch->depth[which][triangle])};
}

/* from + step times */
VINLINE sgi_scan sgi_scan_step(sgi_scan from, sgi_scan step, vint times)
{
    return (sgi_scan){{from.edges[0] + step.edges[0] * (vuint)times,
                       from.edges[1] + step.edges[1] * (vuint)times,
                       from.edges[2] + step.edges[2] * (vuint)times},
                      from.depth + step.depth * vto_float(times)};
}

/* At the vector whose first pixel is (x, y) from the triangle's. */
VINLINE sgi_scan sgi_scan_at(const sgi_batch *batch, int triangle, uint32_t x, uint32_t y)
{
    sgi_scan scan = sgi_scan_coefficient(batch, triangle, 2);
    scan = sgi_scan_step(scan, sgi_scan_coefficient(batch, triangle, 0), sgi_lane_x() + (int32_t)x);
    return sgi_scan_step(scan, sgi_scan_coefficient(batch, triangle, 1), sgi_lane_y() + (int32_t)y);
}

/* The bits of the depth, made negative outside the triangle. Positive floats compare as their bits
 * do. */
VINLINE vint sgi_scan_fragments(sgi_scan scan)
{
    vuint outside = scan.edges[0] | scan.edges[1] | scan.edges[2];
    return (vint)((vuint)scan.depth | (outside & 0x80000000u));
}

/* For each row of a triangle's blocks, the first and last that no edge has wholly outside. All
 * count from its first block, and a row with none has its last before its first. */
typedef struct sgi_spans {
    int32_t first[SGI_TILE_BLOCKS], last[SGI_TILE_BLOCKS];
} sgi_spans;

VINLINE void sgi_find_spans(const sgi_batch *batch, int triangle, sgi_blocks area, sgi_spans *spans)
{
    const float slack = 1.0f / 32; /* of a block, for the rough reciprocal */
    for (uint32_t row = 0; row <= area.bottom - area.top; row += LANES) {
        vuint y = ((vuint)vlane_index() + row) * SGI_BLOCK_SIZE;
        vfloat first = vsplat(0.0f), last = vsplat((float)(area.right - area.left));
        VUNROLL
        for (int e = 0; e < 3; e++) {
            vint a = vsplat_int(batch->edges[e][0][triangle]), zero = {0};
            vint b = vsplat_int(batch->edges[e][1][triangle]);
            vuint rise = (vuint)(vmax_int(a, zero) + vmax_int(b, zero)) * (SGI_BLOCK_SIZE - 1);
            vint best = (vint)(y * (vuint)b + rise + (uint32_t)batch->edges[e][2][triangle]);
            vfloat crossing = vto_float(best) * vrcp_rough(vto_float(a) * -SGI_BLOCK_SIZE);
            first = vmax(first, vkeep(a > 0, crossing - slack));
            last = vmin(last, vselect(a < 0, crossing + slack, last));
        }
        vstore_int(spans->first + row, -vto_int(vfloor(-vmin(first, vsplat(SGI_TILE_BLOCKS)))));
        vstore_int(spans->last + row, vto_int(vfloor(last)));
    }
}

/* Keeps the nearer fragments, given as sgi_scan_fragments gives them, of the vector at `at`. */
VINLINE void sgi_write_fragments(sgi_tile *tile, uint32_t at, vint depth, vint mark)
{
    vint old = vload_int(tile->solid.depth + at);
    vstore_int(tile->solid.depth + at, vmax_int(depth, old));
    vstore_int(tile->solid.ids + at,
               vselect_greater(depth, old, mark, vload_int(tile->solid.ids + at)));
}

#endif
