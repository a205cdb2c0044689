/* Flat mirrors. What one shows is the scene from the camera's own image behind it, so that view is
 * drawn, in just the pixels that show the mirror. Nothing is marked by the user or kept between
 * frames: a mirror is any set of polished, flat faces that lie in one plane.
 *
 *     pieces.c        a tile that shows such faces notes their planes, and is put off
 *     planes.c        the pieces of all tiles are merged, and the planes that matter most chosen
 *     views.c         each plane's view is drawn, one after another
 *     image.simd.c    into one image of the frame's size, which is blurred into levels
 *     lookup.simd.c   the tiles that were put off are shaded, and read it
 *
 * Positions count from the eye. */
#ifndef SGI_RENDER_MIRRORS_MIRRORS_H
#define SGI_RENDER_MIRRORS_MIRRORS_H

#include "base/cpu.h"
#include "render/raster/raster.h"

#include <softgi/render.h>

struct sgi_worker;

/* A pixel may show a solid mirror, and a blended one in front of it. */
enum { SGI_MIRRORS_SOLID, SGI_MIRRORS_BLENDED, SGI_MIRROR_LAYERS };

enum { SGI_MOST_MIRRORS = 63, SGI_MIRROR_LEVELS = 7 };

/* A mirror that is worth less than this share of the frame's pixels is left to the probes, and one
 * that is worth twice as much shows in full: for silver, 30 pixels square at 720p. */
#define SGI_MIRROR_LEAST_WORTH (1.0f / 2048)

/* From this roughness on, the image fades into the probes. */
#define SGI_MIRROR_FADE_ROUGHNESS (0.6f * SGI_POLISHED_ROUGHNESS)

/* Half of GGX's rays turn by less than twice its alpha. So do those of a Gaussian with a deviation
 * of this many alphas. */
#define SGI_MIRROR_LOBE_DEVIATION 1.7f
/* The deviation of a tap of a level, in its texels. */
#define SGI_MIRROR_TAP_DEVIATION 0.65f

/* What some face of a plane is. */
enum { SGI_MIRROR_METAL = 1, SGI_MIRROR_UNBUMPED = 2 };

/* Some faces in one plane. */
typedef struct sgi_mirror_plane {
    vec3s normal, anchor;    /* toward the viewer, and a point of it */
    float radius, thickness; /* no corner is farther from the anchor, or from the plane */
    float tolerance;         /* another plane may stand for it if it strays no more than this */
    float smoothest, roughest;
    float pixels, worth; /* its pixels, and those times the share of light that they reflect */
    float priority;
    uint32_t layer, traits;
} sgi_mirror_plane;

/* The part of a plane that a tile shows. */
typedef struct sgi_mirror_piece {
    sgi_mirror_plane plane;
    uint32_t columns, rows; /* a bit for each of blocks that it is in */
} sgi_mirror_piece;

/* One layer of one tile. Labels count from 1, and 0 is no mirror. */
typedef struct sgi_mirror_tile {
    uint8_t labels[SGI_TILE_PIXELS]; /* of `pieces`, in the order of sgi_tile_index */
    sgi_mirror_piece pieces[SGI_MOST_MIRRORS];
    uint8_t views[1 + SGI_MOST_MIRRORS]; /* for each of those labels, that of its view */
    uint32_t piece_count;
    /* A bit for each level of the image that is written here, and for each that is blurred from the
     * one before. Elsewhere the image is all zeros. */
    uint8_t written, blurred;
    bool waits; /* it has not been shaded without its mirrors */
} sgi_mirror_tile;

/* See image.h. */
typedef struct sgi_mirror_texel {
    uint32_t mantissas, rest;
} sgi_mirror_texel;

typedef struct sgi_mirror_layer {
    SGI_ARRAY(sgi_mirror_tile) tiles; /* empty unless some draw could be a mirror of this layer */
    SGI_ARRAY(sgi_mirror_texel) texels;
} sgi_mirror_layer;

typedef struct sgi_mirror_view {
    sgi_mirror_plane plane;
    float share;                /* it fades into the probes as it comes near to being left out */
    uint32_t level, last_level; /* of the image: the one that is drawn, 0 or 1, and the coarsest */
} sgi_mirror_view;

typedef struct sgi_mirrors {
    sgi_mirror_layer layers[SGI_MIRROR_LAYERS];
    uint32_t width, height, columns;
    /* Of each level, in texels. A level has a spare column and a spare row. The last marks the end.
     */
    int32_t firsts[SGI_MIRROR_LEVELS + 1], pitches[SGI_MIRROR_LEVELS + 1];
    sgi_mirror_view views[SGI_MOST_MIRRORS];
    bool enabled;
    bool drawn; /* the tiles that were put off are being shaded */
} sgi_mirrors;

/* ---- For a frame, in this order ---- */

/* False when memory runs out. */
bool sgi_mirrors_fit(sgi_pipeline *pipeline, const sgi_frame *frame);

/* For each tile, once its solid faces are drawn. True if it must wait for the mirrors, and then be
 * drawn again. One with mere specks of polish does not wait, as they seldom get a view. */
bool sgi_mirrors_put_off(const sgi_pipeline *pipeline, struct sgi_worker *worker, uint32_t index);

/* `shade` takes a worker's tile from its solid faces to its radiance. False if no tile waits. */
typedef void sgi_mirror_shader(const sgi_pipeline *pipeline, struct sgi_worker *worker);
bool sgi_mirrors_draw(sgi_pipeline *pipeline, sgi_mirror_shader *shade);

static inline const sgi_mirror_tile *sgi_mirror_tile_of(const sgi_mirrors *mirrors, uint32_t layer,
                                                        uint32_t index)
{
    const sgi_mirror_layer *of = &mirrors->layers[layer];
    return of->tiles.count && of->tiles.at[index].piece_count ? &of->tiles.at[index] : NULL;
}

/* After sgi_mirrors_draw: whether a tile is to be drawn again, and whether it was put off. */
bool sgi_mirrors_want_tile(const sgi_mirrors *mirrors, uint32_t index);
bool sgi_mirrors_waited(const sgi_mirrors *mirrors, uint32_t index);

/* ---- Between those files ---- */

/* How far a piece's corners may be from a plane, or infinity if it is not part of that plane. */
float sgi_mirror_distance(const sgi_mirror_plane *plane, const sgi_mirror_plane *piece);

/* Widens a plane's roughness and traits to those of a piece, and its thickness to a distance. */
void sgi_mirror_absorb(sgi_mirror_plane *plane, const sgi_mirror_plane *piece, float distance);

/* Fills in the views and each tile's `views`, and returns their number. */
uint32_t sgi_mirrors_choose(sgi_mirrors *mirrors, const sgi_viewpoint *viewpoint,
                            sgi_shading shading);

void sgi_mirrors_erase_tile(const sgi_mirrors *mirrors, uint32_t layer, uint32_t index);

/* The pixels by which a mirror's image moves, at most, when a ray turns by a radian. */
static inline float sgi_mirror_leverage(const sgi_viewpoint *viewpoint)
{
    return viewpoint->orthographic ? (float)viewpoint->height : viewpoint->focal;
}

/* The depth of a pixel of a mirrored view that is not to be drawn. */
#define SGI_CLOSED_DEPTH FLT_MAX

/* Copies the open pixels of the worker's shaded tile into the image. */
typedef void sgi_store_mirror_fn(const sgi_pipeline *pipeline, const struct sgi_worker *worker,
                                 uint32_t view);
SGI_KERNEL_DECLARE(sgi_store_mirror_fn, sgi_store_mirror);

/* Makes a tile's part of a level from the whole of the level before. */
typedef void sgi_blur_mirror_fn(const sgi_mirrors *mirrors, uint32_t layer, uint32_t index,
                                uint32_t level);
SGI_KERNEL_DECLARE(sgi_blur_mirror_fn, sgi_blur_mirror);

#endif
