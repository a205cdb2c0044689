/* Where the texels of a level's lightmaps are in the world, for the calls that know a point only by
 * its lightmap coordinates. They are those of the realtime pages, or else of the baked ones. */
#ifndef SGI_LIGHTING_BODIES_TEXEL_PLACES_H
#define SGI_LIGHTING_BODIES_TEXEL_PLACES_H

#include "base/maths.h"
#include "format/level.h"

/* The point of the surface that is nearest to the texel's centre. */
typedef struct sgi_texel_place {
    float position[3];
    int8_t normal[3]; /* of the face, times 127 */
    uint8_t nearness; /* 255 at the centre, and 0 in a texel that no face reads */
} sgi_texel_place;

typedef struct sgi_texel_places {
    sgi_texel_place *at;
    uint32_t *baked_texels; /* at the same points, if the places are realtime and light is baked */
} sgi_texel_places;

static inline bool sgi_places_are_realtime(const sgi_level *level)
{
    return level->realtime.pages.count > 0;
}

/* In texels, with centres on whole numbers. */
static inline vec2s sgi_place_in_page(const sgi_page *page, const sgi_placement *placement,
                                      const float uv[2])
{
    return (vec2s){
        {(uv[0] * placement->scale[0] + placement->offset[0]) * (float)page->width - 0.5f,
         (uv[1] * placement->scale[1] + placement->offset[1]) * (float)page->height - 0.5f}};
}

/* False when memory runs out; it can then be called again. */
bool sgi_texel_places_find(sgi_texel_places *places, const sgi_level *level, sgi_heap *heap);

#endif
