/* Building a packed texture from a runtime's images. */
#ifndef SGI_RENDER_SHADING_PACKED_TEXTURE_H
#define SGI_RENDER_SHADING_PACKED_TEXTURE_H

#include "lighting/world/world.h"
#include "shaders_c/texture_layout.h"

/* Decodes the images of its `contents`; smaller ones are stretched to the largest. Safe on any
 * thread. */
sgi_result sgi_packed_texture_build(sgi_packed_texture *packed, const sgi_world *world,
                                    sgi_heap *heap, sgi_error *error);

#endif
