/* Pixels of triangles with no alpha mask. */
#include "raster/blocks.h"

/* From this width in blocks, finding a row's ends costs less than trying each block. */
enum { WIDE = 4 };

VINLINE void fill_triangle(sgi_tile *tile, sgi_pass_kind kind, const sgi_batch *batch, int triangle)
{
    sgi_scan scan = sgi_scan_start(batch, triangle);
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    vint id = vsplat_int((int32_t)batch->ids[triangle]);
    for (uint32_t y = area.top; y <= area.bottom; y++) {
        uint32_t left = area.left, right = area.right;
        if (right - left + 1 >= WIDE) {
            uint32_t touched = sgi_scan_row(&scan, batch, triangle, area, y);
            if (!touched)
                continue;
            left = (uint32_t)__builtin_ctz(touched);
            right = 31u - (uint32_t)__builtin_clz(touched);
        }
        for (uint32_t x = left; x <= right; x++) {
            VUNROLL
            for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++)
                sgi_write_fragments(tile, kind,
                                    (y * SGI_TILE_BLOCKS + x) * SGI_BLOCK_PIXELS + part * LANES,
                                    sgi_scan_depth(&scan, x * SGI_BLOCK_SIZE,
                                                   y * SGI_BLOCK_SIZE + part * SGI_VECTOR_ROWS),
                                    id);
        }
    }
}

VINLINE void fill_batch(sgi_tile *tile, sgi_pass_kind kind, const sgi_batch *batch, uint64_t live)
{
    for (; live; live &= live - 1)
        fill_triangle(tile, kind, batch, __builtin_ctzll(live));
}

void SGI_KERNEL(sgi_raster_fill)(sgi_tile *tile, const sgi_piece *piece, const sgi_batch *batch,
                                 uint64_t live)
{
    if (piece->mask)
        SGI_KERNEL(sgi_raster_fill_cutout)(tile, piece, batch, live);
    else if (tile->work->kind == SGI_PASS_SOLID)
        fill_batch(tile, SGI_PASS_SOLID, batch, live);
    else if (tile->work->kind == SGI_PASS_DEPTH)
        fill_batch(tile, SGI_PASS_DEPTH, batch, live);
    else
        fill_batch(tile, SGI_PASS_PEEL, batch, live);
}
