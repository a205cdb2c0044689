/* A tile's depths as metres from the camera: the frame's depth buffer, and the depth view. */
#include "render/kernels.h"
#include "render/shading/pixels.h"

VINLINE vfloat metres_at(const sgi_viewpoint *viewpoint, const sgi_tile *tile, uint32_t pixel,
                         float empty)
{
    vfloat depth = vload(tile->solid.depth + pixel);
    return vselect(depth > 0.0f, depth_to_distance(viewpoint, depth) + viewpoint->advance,
                   vsplat(empty));
}

void SGI_KERNEL(sgi_paint_depth)(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    for (uint32_t at = 0; at < SGI_TILE_PIXELS; at += LANES) {
        vfloat metres = metres_at(&pipeline->viewpoint, worker->tile, at, 0.0f);
        for (int c = 0; c < 3; c++)
            vstore(worker->shaded.radiance[c] + at, metres);
        vstore_int(worker->shaded.keys + at, vsplat_int(0));
    }
}

void SGI_KERNEL(sgi_write_depth)(const sgi_pipeline *pipeline, const sgi_tile *tile, float *buffer,
                                 size_t pitch)
{
    char *corner = (char *)buffer + tile->y * pitch + tile->x * sizeof(float);
    for (uint32_t y = 0; y < tile->height; y += SGI_BLOCK_SIZE) {
        float rows[SGI_BLOCK_SIZE][SGI_TILE_SIZE];
        for (uint32_t x = 0; x < tile->width; x += SGI_BLOCK_SIZE) {
            float block[SGI_BLOCK_PIXELS];
            for (uint32_t i = 0; i < SGI_BLOCK_PIXELS; i += LANES)
                vstore(block + i,
                       metres_at(&pipeline->viewpoint, tile, sgi_tile_index(x, y) + i, FLT_MAX));
            for (uint32_t row = 0; row < SGI_BLOCK_SIZE; row++)
                memcpy(rows[row] + x, block + row * SGI_BLOCK_SIZE, sizeof(float[SGI_BLOCK_SIZE]));
        }
        for (uint32_t row = 0; row < SGI_MIN(tile->height - y, (uint32_t)SGI_BLOCK_SIZE); row++)
            memcpy(corner + (y + row) * pitch, rows[row], tile->width * sizeof(float));
    }
}
