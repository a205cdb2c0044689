/* One walk of the draw list for one tile, and the stages that it goes through:
 *
 *     walk.simd.c      boxes, from front to back, against the tile and its depth
 *     meshlet.simd.c   vertices, culling and set-up of triangles (clip.c for the largest)
 *     fill.simd.c      pixels (cutout.simd.c for alpha masks, fragments.simd.c for blending) */
#ifndef SGI_RENDER_RASTER_PASS_H
#define SGI_RENDER_RASTER_PASS_H

#include "base/cpu.h"
#include "render/raster/list.h"

enum {
    SGI_SUBPIXEL_BITS = 8,
    SGI_SUBPIXELS = 1 << SGI_SUBPIXEL_BITS,
    /* Pixels from the tile's centre within which a vertex needs no clipping. An edge function then
     * stays below 2 (band + tile / 2)^2 subpixels, which fits 31 bits. */
    SGI_GUARD_BAND = 1900,
    SGI_CLIPPED_VERTICES = 8, /* a triangle cut by five planes */
    SGI_CELL_BLOCKS = 4,      /* along a side of a cell of coarse depth */
    SGI_TILE_CELLS = SGI_TILE_BLOCKS / SGI_CELL_BLOCKS,
    SGI_QUEUE_SIZE = 8192,
    SGI_TRANSFORM_SLOTS = 16
};

/* From the tile's centre to that of its first pixel, which is the origin after set-up. */
#define SGI_TILE_HALF (0.5f * (SGI_TILE_SIZE - 1))

typedef enum sgi_pass_kind {
    SGI_PASS_SOLID,
    SGI_PASS_BLENDED,
    SGI_PASS_DEPTH,
    SGI_PASS_SURVEY
} sgi_pass_kind;

/* A projection that starts from a draw's mesh. Its rows take (point - pivot, 1). The pivot is the
 * eye, so that what is near is exact however far it is from any origin. */
typedef struct sgi_transform {
    uint32_t draw; /* SGI_NONE: from the world */
    float pivot[3];
    bool has_near;
    float cut_slack, cut_overlap; /* as in sgi_projection */
    float rows[5][4];             /* the last is negative for what the near plane cuts away */
    double exact[5][4];
} sgi_transform;

/* A box that waits to be visited. */
typedef struct sgi_visit {
    float nearest; /* the greatest depth that it can have */
    uint32_t draw; /* SGI_NONE in a tree of draws */
    uint32_t child;
    uint32_t blocks; /* bytes from the lowest: its first and last column, first and last row */
} sgi_visit;

typedef struct sgi_tile_work {
    const sgi_raster *raster;
    sgi_projection projection;
    sgi_pass_kind kind;
    uint32_t trees;  /* a bit for each of sgi_casters */
    uint32_t holder; /* as in sgi_draw, of the held draws to visit; 0: none */
    bool met_blended;
    struct sgi_fragment_lists *lists; /* NULL until sgi_tile_reserve_blending */
    sgi_survey_fn *survey;
    void *survey_context;

    const float *occluders;                        /* the depths that hide things */
    float floors[SGI_TILE_CELLS * SGI_TILE_CELLS]; /* at most the least of them in each cell */
    sgi_transform transforms[SGI_TRANSFORM_SLOTS];
    uint32_t known_transforms; /* a bit for each */
    uint32_t waiting;
    sgi_visit queue[SGI_QUEUE_SIZE]; /* a heap, with the nearest at index 1 */
} sgi_tile_work;

/* One meshlet of one draw. */
typedef struct sgi_meshlet_instance {
    const sgi_transform *transform;
    const sgi_shape_tree *shape;
    const sgi_meshlet *meshlet;
    const sgi_mask *mask;
    uint32_t first_id;
    bool mirrored, two_sided;
} sgi_meshlet_instance;

typedef enum sgi_outcode {
    SGI_OUT_SIDES = 31, /* beyond each side of the tile, and in front of the near plane */
    /* Beyond the guard band, or in front of that plane or the eye: the rest means nothing. */
    SGI_OUT_GUARD = 32
} sgi_outcode;

typedef struct sgi_screen_vertex {
    int32_t x, y; /* subpixels from the centre of the tile's first pixel */
    float depth;
    uint32_t outcode;
} sgi_screen_vertex;

/* Triangles that are set up. A function of pixel (x, y) is [0] x + [1] y + [2], where x and y count
 * from the first of the triangle's blocks. */
typedef struct sgi_batch {
    _Alignas(64) int32_t edges[3][3][SGI_MESHLET_TRIANGLES]; /* inside where none is negative */
    float depth[3][SGI_MESHLET_TRIANGLES];
    float weights[3][3][SGI_MESHLET_TRIANGLES]; /* with a mask: the corners', up to their sum */
    uint32_t blocks[SGI_MESHLET_TRIANGLES];     /* as in sgi_visit */
    uint32_t ids[SGI_MESHLET_TRIANGLES];
    uint32_t marks[SGI_MESHLET_TRIANGLES]; /* written beside depths: ids, or a caster's facets */
    /* A bit for each triangle: those to draw, and those within one block, and within 2x2. */
    uint64_t live, tiny, small;
} sgi_batch;

/* A triangle in homogeneous coordinates, which hold wherever its corners are. */
typedef struct sgi_exact_triangle {
    double corners[3][3]; /* x, y and w of each */
    double z[3];
    double past_near[3]; /* negative for a corner that the near plane cuts away */
    /* Each corner's weight over w, as a function of pixels from the tile's centre. */
    double weights[3][3];
    bool has_near;
    bool clockwise; /* on the screen */
} sgi_exact_triangle;

/* False if it is seen edge on. */
bool sgi_triangle_project(const sgi_meshlet_instance *instance, uint32_t triangle,
                          sgi_exact_triangle *exact);

/* Interpolates values at the corners, over w, as a function of pixels from (x, y) of the tile. */
void sgi_triangle_plane(const sgi_exact_triangle *exact, const double values[3], uint32_t x,
                        uint32_t y, float plane[3]);

/* Cuts it to the near plane and the guard band, and returns the number of vertices. Corners that
 * are inside keep the places that `snapped` gives them, so that it still meets its neighbours. */
uint32_t sgi_triangle_clip(const sgi_exact_triangle *exact, const sgi_screen_vertex snapped[3],
                           sgi_screen_vertex polygon[SGI_CLIPPED_VERTICES]);

/* A bit for each of the meshlet's triangles that is part of the lamp at the eye. */
uint64_t sgi_lamp_triangles(const sgi_tile_work *work, const sgi_meshlet_instance *instance);

typedef void sgi_tile_fn(sgi_tile *tile);
typedef void sgi_meshlet_fn(sgi_tile *tile, const sgi_meshlet_instance *instance);
typedef void sgi_fill_fn(sgi_tile *tile, const sgi_meshlet_instance *instance,
                         const sgi_batch *batch);

SGI_KERNEL_DECLARE(sgi_tile_fn, sgi_raster_walk);
SGI_KERNEL_DECLARE(sgi_meshlet_fn, sgi_raster_draw_meshlet);
SGI_KERNEL_DECLARE(sgi_fill_fn, sgi_raster_fill);
SGI_KERNEL_DECLARE(sgi_fill_fn, sgi_raster_fill_cutout);

#endif
