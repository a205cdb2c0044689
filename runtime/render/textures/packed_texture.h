/* Building a packed texture from a runtime's images. */
#ifndef SGI_RENDER_TEXTURES_PACKED_TEXTURE_H
#define SGI_RENDER_TEXTURES_PACKED_TEXTURE_H

#include "lighting/world/world.h"
#include "shaders_c/texture_layout.h"

/* Decodes the images of its `contents`; smaller ones are stretched to the largest. `threads` will
 * sample it. Safe on any thread. */
sgi_result sgi_packed_texture_build(sgi_packed_texture *packed, const sgi_world *world,
                                    uint32_t threads, sgi_heap *heap, sgi_error *error);

/* Keeps its `contents`. Empty the cache first. */
void sgi_packed_texture_free(sgi_packed_texture *packed, sgi_heap *heap);

#endif
