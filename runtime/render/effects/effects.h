/* A frame's effects, placed for its viewpoint. Positions count from the eye.
 *
 *     accept.c         checking what the caller gave
 *     place.c          what is in view, and where (place_lines.c for lines)
 *     walls.c          where a decal ends
 *     points.simd.c    light and fog at single points: sprites, and the eye for held meshes
 *     decals.simd.c    painting a batch of surfaces
 *     sprites.simd.c   laying sprites among a tile's blended faces
 *     tile.simd.c      which of them a tile has, and the fog over its solid faces
 *     paint.simd.c     lines and overlays, on the finished picture */
#ifndef SGI_RENDER_EFFECTS_EFFECTS_H
#define SGI_RENDER_EFFECTS_EFFECTS_H

#include "render/effects/walls.h"
#include "render/shading/culling.h"

typedef struct sgi_placed_image {
    uint32_t packed; /* an index into the pipeline's textures, or SGI_NONE for plain white */
    float corner[2], span[2]; /* of the part; a span is negative where it is mirrored */
} sgi_placed_image;

/* Pixels of the frame, from the first up to the end. */
typedef struct sgi_pixel_box {
    uint16_t first[2], end[2];
} sgi_pixel_box;

typedef struct sgi_placed_sprite {
    float position[3], distance;
    float centre[2], size[2]; /* pixels */
    float cosine, sine;
    sgi_pixel_box box;
    sgi_placed_image image;
    float lod;
    float color[3], alpha; /* the colour comes to include its light and the fog */
    float haze[3];         /* the fog's own light in front of it */
    float hardness;        /* one over its softness, or 0 */
    sgi_sprite_mode mode;
    bool smooth; /* pixels at its edge are partly covered */
} sgi_placed_sprite;

typedef struct sgi_placed_decal {
    sgi_box bounds;
    float position[3], normal[3];
    float across[3], down[3]; /* their products with an offset run from -0.5 to 0.5 over it */
    float per_depth;
    sgi_decal_walls walls;
    sgi_placed_image image;
    float lod; /* log2 of its texels in a pixel, before a packet's `lod_offset` */
    const sgi_decal *given;
} sgi_placed_decal;

/* The colours of these two are as the target holds them: linear, or sRGB. */
typedef struct sgi_placed_line {
    float from[2], way[2], length, width; /* pixels; `way` is a unit vector */
    /* At `from`, and over a pixel: one over the distance or, if orthographic, the distance. */
    float depth, depth_step;
    sgi_pixel_box box;
    float color[4];
    bool on_top;
} sgi_placed_line;

typedef struct sgi_placed_overlay {
    sgi_pixel_box box;
    sgi_placed_image image;
    float lod, color[4];
    const sgi_overlay *given;
} sgi_placed_overlay;

/* Items in the order that they are drawn, and the tiles that each may touch. */
typedef struct sgi_tile_spans {
    SGI_ARRAY(uint32_t) items;
    SGI_ARRAY(uint32_t)
    spans; /* bytes from the lowest: first and last column, first and last row */
} sgi_tile_spans;

typedef struct sgi_effects {
    SGI_ARRAY(sgi_placed_sprite) sprites;
    SGI_ARRAY(sgi_placed_decal) decals;
    SGI_ARRAY(sgi_placed_line) lines;
    SGI_ARRAY(sgi_placed_overlay) overlays;
    sgi_tile_spans sprite_spans, decal_spans; /* sprites go from front to back */
    SGI_ARRAY(uint64_t) sorting;              /* twice as long as the sprites */
    SGI_ARRAY(float) depth;                   /* of the frame, if surfaces may hide a line */
    sgi_wall_cache walls;
    bool has_lit_sprites;
    /* For held meshes: the lamps that reach the eye, dimmed by their shadows there. */
    SGI_ARRAY(sgi_lamp) held_lamps;
    SGI_ARRAY(sgi_culled_lamp) held_list;
} sgi_effects;

/* Those of a worker's tile. */
typedef struct sgi_tile_effects {
    SGI_ARRAY(uint32_t) sprites, decals;
} sgi_tile_effects;

sgi_result sgi_effects_accept(const sgi_frame *frame, const sgi_runtime *runtime, sgi_error *error);

/* For an accepted frame, once its lamps have been gathered. */
sgi_result sgi_effects_place(sgi_pipeline *pipeline, const sgi_frame *frame,
                             const sgi_viewpoint *viewpoint, sgi_error *error);

/* Lights the sprites and finds the held meshes' lamps, once the pipeline has its frame. */
typedef void sgi_light_effects_fn(sgi_pipeline *pipeline);
SGI_KERNEL_DECLARE(sgi_light_effects_fn, sgi_light_effects);

#endif
