/* A convex hull about the pixels of a subtile: its frustum, cut by two parallel planes. The depth
 * of a flat surface is linear in the pixel, so the hull about one has no thickness. */
#include "render/pipeline.h"
#include "render/raster/blocks.h"
#include "render/shading/pixels.h"

enum { LAST = SGI_SUBTILE_SIZE - 1 };

/* Depths at the subtile's first pixel, and their change from one pixel to the next. */
typedef struct slab {
    float far, near, slope_x, slope_y;
} slab;

VINLINE slab fit_slab(const sgi_layer_buffer *layer, uint32_t first, uint32_t blocks, float slope_x,
                      float slope_y)
{
    vfloat far = vsplat(FLT_MAX), near = -far;
    vfloat plane = vto_float(sgi_lane_x()) * slope_x + vto_float(sgi_lane_y()) * slope_y;
    for (; blocks; blocks &= blocks - 1) {
        uint32_t block = (uint32_t)__builtin_ctz(blocks);
        uint32_t column = block % SGI_SUBTILE_BLOCKS, row = block / SGI_SUBTILE_BLOCKS;
        uint32_t at = first + sgi_block_index(column, row);
        float rise = SGI_BLOCK_SIZE * (slope_x * (float)column + slope_y * (float)row);
        VUNROLL
        for (uint32_t i = 0; i < SGI_BLOCK_VECTORS; i++, at += LANES) {
            vint empty = vload_int(layer->ids + at) == (int32_t)SGI_NONE;
            vfloat off =
                vload(layer->depth + at) - plane - (rise + slope_y * (float)(i * SGI_VECTOR_ROWS));
            off = (vfloat)((vint)off | empty); /* a NaN, which is passed over */
            far = vmin(off, far);
            near = vmax(off, near);
        }
    }
    return (slab){vleast(far), vgreatest(near), slope_x, slope_y};
}

/* Tilted as three of the subtile's corners are, if the pixels then lie closer to it than to one
 * that faces the camera. */
static slab thinnest_slab(const sgi_layer_buffer *layer, uint32_t first, uint32_t blocks)
{
    if (blocks == UINT16_MAX) {
        const float *depth = layer->depth + first;
        float across = depth[sgi_tile_index(LAST, 0)] - *depth;
        float down = depth[sgi_tile_index(0, LAST)] - *depth;
        slab tilted = fit_slab(layer, first, blocks, across / LAST, down / LAST);
        float farthest = tilted.far + SGI_MIN(across, 0.0f) + SGI_MIN(down, 0.0f);
        float thickness = tilted.near - tilted.far;
        if (thickness >= 0.0f && thickness <= 0.5f * SGI_MIN(fabsf(across) + fabsf(down), farthest))
            return tilted;
    }
    return fit_slab(layer, first, blocks, 0.0f, 0.0f);
}

bool SGI_KERNEL(sgi_bound_subtile)(const sgi_viewpoint *viewpoint, const sgi_tile *tile,
                                   const sgi_layer_buffer *layer, uint32_t subtile, uint32_t blocks,
                                   sgi_shadow_hull *hull)
{
    uint32_t left = subtile % SGI_SUBTILE_COLUMNS * SGI_SUBTILE_SIZE;
    uint32_t top = subtile / SGI_SUBTILE_COLUMNS * SGI_SUBTILE_SIZE;
    slab bounds = thinnest_slab(layer, sgi_tile_index(left, top), blocks);
    if (bounds.far > bounds.near)
        return false;
    const int32_t first = (int32_t)sgi_tile_index(left, top);
    for (int i = 0; i < SGI_HULL_CORNERS; i += LANES) {
        vint corner = vlane_index() + i;
        vfloat x = vto_float((corner & 1) * LAST), y = vto_float((corner >> 1 & 1) * LAST);
        vfloat depth = vselect((corner & 4) == 0, vsplat(bounds.far), vsplat(bounds.near)) +
                       x * bounds.slope_x + y * bounds.slope_y;
        vint pixel = first + (corner & 1) * (int32_t)sgi_tile_index(LAST, 0) +
                     (corner >> 1 & 1) * (int32_t)sgi_tile_index(0, LAST);
        vvec3 position = pixel_position(viewpoint, corner_of(tile), pixel, depth);
        vstore(hull->corners[0] + i, position.x);
        vstore(hull->corners[1] + i, position.y);
        vstore(hull->corners[2] + i, position.z);
    }
    return true;
}
