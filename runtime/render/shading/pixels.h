/* What the pixels of a tile look at, with a pixel in each lane: the formulas of raster/viewpoint.h.
 * Positions count from the eye. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_PIXELS_H
#define SGI_RENDER_SHADING_PIXELS_H

#include "base/lanes.h"
#include "render/raster/raster.h"

/* From the frame's left and top to the centre of a tile's first pixel. */
typedef struct tile_corner {
    float x, y;
} tile_corner;

static inline tile_corner corner_of(const sgi_tile *tile)
{
    return (tile_corner){(float)tile->x + 0.5f, (float)tile->y + 0.5f};
}

/* The inverse of sgi_tile_index. */
VINLINE vfloat pixel_column(vint pixel)
{
    return vto_float((pixel >> 2 & (SGI_TILE_SIZE - SGI_BLOCK_SIZE)) | (pixel & 3));
}

VINLINE vfloat pixel_row(vint pixel)
{
    return vto_float(((vint)((vuint)pixel / SGI_TILE_SIZE) & ~3) | (pixel >> 2 & 3));
}

VINLINE vfloat depth_to_distance(const sgi_viewpoint *viewpoint, vfloat depth)
{
    return viewpoint->orthographic ? viewpoint->far_plane - depth : 1.0f / depth;
}

/* `from`, plus how far a pixel is off the axis at a distance of 1. */
VINLINE vvec3 add_pixel_offset(vvec3 from, const sgi_viewpoint *viewpoint, tile_corner corner,
                               vint pixel)
{
    float size = 1.0f / viewpoint->focal;
    vfloat right = (pixel_column(pixel) + (corner.x - 0.5f * (float)viewpoint->width)) * size;
    vfloat up = ((0.5f * (float)viewpoint->height - corner.y) - pixel_row(pixel)) * size;
    return vmadd3(vmadd3(from, vsplat3(viewpoint->right), right), vsplat3(viewpoint->up), up);
}

/* The way that a pixel looks. Its part along `forward` is 1. */
VINLINE vvec3 pixel_ray(const sgi_viewpoint *viewpoint, tile_corner corner, vint pixel)
{
    vvec3 forward = vsplat3(viewpoint->forward);
    return viewpoint->orthographic ? forward : add_pixel_offset(forward, viewpoint, corner, pixel);
}

VINLINE vvec3 pixel_position(const sgi_viewpoint *viewpoint, tile_corner corner, vint pixel,
                             vfloat depth)
{
    vvec3 along = vscale3(pixel_ray(viewpoint, corner, pixel), depth_to_distance(viewpoint, depth));
    return viewpoint->orthographic ? add_pixel_offset(along, viewpoint, corner, pixel) : along;
}

/* Metres. */
VINLINE vfloat pixel_width(const sgi_viewpoint *viewpoint, vfloat depth)
{
    return 1.0f / (viewpoint->focal * (viewpoint->orthographic ? vsplat(1.0f) : depth));
}

#endif
