/* Alpha masks: a mip chain of alpha alone, each level with a cutoff at which it covers as much as
 * the image does (Castano, "Computing Alpha Mipmaps", 2010). */
#ifndef SGI_RENDER_RASTER_MASK_H
#define SGI_RENDER_RASTER_MASK_H

#include "base/memory.h"
#include "shaders_c/mask_layout.h"

/* `pixels` are the RGBA8 of the material's base colour texture. NULL when memory runs out. */
sgi_mask *sgi_mask_new(sgi_heap *heap, const sgi_material *material, const uint32_t *pixels,
                       uint32_t width, uint32_t height);
void sgi_mask_free(sgi_heap *heap, sgi_mask *mask);

/* The texture coordinates that a mask is read with, or NULL. */
static inline const void *sgi_mask_uvs(const sgi_mask *mask, const sgi_mesh *mesh)
{
    return mask->texture.uv_set && mesh->material_uv.data ? mesh->material_uv.data : mesh->uv0.data;
}

#endif
