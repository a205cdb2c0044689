/* The walls at which a decal ends, so that one on a floor does not run on into the next room. */
#ifndef SGI_RENDER_EFFECTS_WALLS_H
#define SGI_RENDER_EFFECTS_WALLS_H

#include "render/raster/raster.h"

enum { SGI_DECAL_WALLS = 4 };

/* A face whose cosine with a decal is less than this is a wall to it, and takes no paint. */
#define SGI_DECAL_LEAST_COSINE 0.25f

/* A decal's box in the world. */
typedef struct sgi_decal_box {
    float centre[3];
    float halves[3][3]; /* from there to two edges, and out of the surface */
} sgi_decal_box;

/* It keeps the offsets v from its centre for which each plane . (v, 1) is above 0. */
typedef struct sgi_decal_walls {
    uint32_t count;
    sgi_float4 planes[SGI_DECAL_WALLS];
} sgi_decal_walls;

typedef struct sgi_known_walls {
    sgi_decal_box box;
    uint64_t frame; /* when it was last asked for; 0: never */
    sgi_decal_walls walls;
} sgi_known_walls;

/* Decals have no handles, so they are known again by their boxes. */
typedef struct sgi_wall_cache {
    SGI_ARRAY(sgi_known_walls) table;
    uint64_t frame, revision; /* the second is of the static draws */
} sgi_wall_cache;

/* Starts a frame of this many decals. False when memory runs out. */
bool sgi_wall_cache_begin(sgi_wall_cache *cache, sgi_heap *heap, const sgi_raster *raster,
                          uint32_t decals);

sgi_decal_walls sgi_walls_of(sgi_wall_cache *cache, const sgi_raster *raster,
                             const sgi_decal_box *box);

#endif
