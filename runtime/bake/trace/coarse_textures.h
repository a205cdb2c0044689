/* What rays need of a level's images. Bounce light is smooth, so colours come from small filtered
 * copies that stay in the cache; alpha shapes shadows, so it keeps its full size. */
#ifndef SGI_BAKE_TRACE_COARSE_TEXTURES_H
#define SGI_BAKE_TRACE_COARSE_TEXTURES_H

#include "bake/baking.h"
#include "base/maths.h"

/* An array is NULL unless a material uses the image in that way. */
typedef struct sgi_coarse_texture {
    uint32_t width, height;
    uint32_t *colors; /* linear, as RGB9E5 */
    uint32_t alpha_width, alpha_height;
    uint8_t *alpha;
} sgi_coarse_texture;

/* One for each image. `baking`, which may be NULL, can cancel. */
sgi_result sgi_coarse_textures_make(const sgi_level *level, sgi_heap *heap, sgi_jobs *jobs,
                                    sgi_baking *baking, sgi_coarse_texture **coarse_textures,
                                    sgi_error *error);

/* `uv` is the mesh's: these apply the texture's transform and wrapping. */
vec3s sgi_coarse_texture_color(const sgi_coarse_texture *coarse_textures,
                               const sgi_texture *texture, vec2s uv);
float sgi_coarse_texture_alpha(const sgi_coarse_texture *coarse_textures,
                               const sgi_texture *texture, vec2s uv);

#endif
