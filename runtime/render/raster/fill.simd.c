/* Pixels of triangles with no alpha mask. Most triangles are a few pixels across, and a loop over
 * their blocks would cost more in mispredicted branches than in work, so those have none. */
#include "render/raster/blocks.h"
#include "render/raster/fragments.h"

/* What stays the same over a triangle. */
typedef struct triangle_constants {
    sgi_tile *tile;
    sgi_scan across, down; /* one pixel */
    vint mark;
} triangle_constants;

VINLINE triangle_constants constants_of(sgi_tile *tile, const sgi_batch *batch, int triangle)
{
    return (triangle_constants){tile, sgi_scan_coefficient(batch, triangle, 0),
                                sgi_scan_coefficient(batch, triangle, 1),
                                vsplat_int((int32_t)batch->marks[triangle])};
}

VINLINE void fill_block(const triangle_constants *with, uint32_t at, sgi_scan scan)
{
    VUNROLL
    for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++) {
        sgi_write_fragments(with->tile, at + part * LANES, sgi_scan_fragments(scan), with->mark);
        scan = sgi_scan_step(scan, with->down, vsplat_int(SGI_VECTOR_ROWS));
    }
}

/* Tries every block of a rectangle. The width must be a constant, so that its loop unrolls. */
VINLINE void fill_rectangle(sgi_tile *tile, const sgi_batch *batch, int triangle, uint32_t width,
                            uint32_t height)
{
    triangle_constants with = constants_of(tile, batch, triangle);
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    uint32_t at = sgi_block_index(area.left, area.top);
    sgi_scan start = sgi_scan_at(batch, triangle, 0, 0);
    for (uint32_t row = 0; row < height; row++) {
        sgi_scan scan = start;
        VUNROLL
        for (uint32_t column = 0; column < width; column++) {
            fill_block(&with, at + sgi_block_index(column, row), scan);
            scan = sgi_scan_step(scan, with.across, vsplat_int(SGI_BLOCK_SIZE));
        }
        start = sgi_scan_step(start, with.down, vsplat_int(SGI_BLOCK_SIZE));
    }
}

VINLINE void fill_spans(sgi_tile *tile, const sgi_batch *batch, int triangle)
{
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    sgi_spans spans;
    sgi_find_spans(batch, triangle, area, &spans);
    triangle_constants with = constants_of(tile, batch, triangle);
    sgi_scan start = sgi_scan_at(batch, triangle, 0, 0);
    for (uint32_t row = 0; row <= area.bottom - area.top; row++) {
        int32_t first = spans.first[row], last = spans.last[row];
        sgi_scan scan = sgi_scan_step(start, with.across, vsplat_int(first * SGI_BLOCK_SIZE));
        for (int32_t column = first; column <= last; column++) {
            fill_block(&with, sgi_block_index(area.left + (uint32_t)column, area.top + row), scan);
            scan = sgi_scan_step(scan, with.across, vsplat_int(SGI_BLOCK_SIZE));
        }
        start = sgi_scan_step(start, with.down, vsplat_int(SGI_BLOCK_SIZE));
    }
}

/* Each copy of a loop is long where a block is several vectors, so there are fewer of them. */
VINLINE void fill_large(sgi_tile *tile, const sgi_batch *batch, int triangle)
{
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    uint32_t width = area.right - area.left + 1, height = area.bottom - area.top + 1;
    if (width == 1 && LANES > 4)
        fill_rectangle(tile, batch, triangle, 1, height);
    else if (width == 2 && LANES > 4)
        fill_rectangle(tile, batch, triangle, 2, height);
    else if (width == 3 && LANES > 8)
        fill_rectangle(tile, batch, triangle, 3, height);
    else if (width == 4 && LANES > 8)
        fill_rectangle(tile, batch, triangle, 4, height);
    else
        fill_spans(tile, batch, triangle);
}

static __attribute__((noinline)) void fill_batch(sgi_tile *tile, const sgi_batch *batch)
{
    for (uint64_t left = batch->live & batch->tiny; left; left &= left - 1)
        fill_rectangle(tile, batch, __builtin_ctzll(left), 1, 1);
    for (uint64_t left = batch->live & batch->small & ~batch->tiny; left; left &= left - 1)
        fill_rectangle(tile, batch, __builtin_ctzll(left), 2, 2);
    for (uint64_t left = batch->live & ~(batch->small | batch->tiny); left; left &= left - 1)
        fill_large(tile, batch, __builtin_ctzll(left));
}

void SGI_KERNEL(sgi_raster_fill)(sgi_tile *tile, const sgi_meshlet_instance *instance,
                                 const sgi_batch *batch)
{
    if (instance->mask)
        SGI_KERNEL(sgi_raster_fill_cutout)(tile, instance, batch);
    else if (tile->work->kind != SGI_PASS_BLENDED)
        fill_batch(tile, batch);
    else
        SGI_KERNEL(sgi_fragments_add)(tile, instance, batch);
}
