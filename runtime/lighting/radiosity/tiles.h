/* A light's view of the static faces, tile by tile. Each sample of a tile is a ray from the light
 * that carries its share of the flux, and the tile is a small reflective shadow map. */
#ifndef SGI_LIGHTING_RADIOSITY_TILES_H
#define SGI_LIGHTING_RADIOSITY_TILES_H

#include "base/punctual.h"
#include "lighting/radiosity/face_tree.h"

enum {
    SGI_FLUX_TILE_SIDE = 16, /* one vector of the widest kind */
    SGI_FLUX_TILE_SAMPLES = SGI_FLUX_TILE_SIDE * SGI_FLUX_TILE_SIDE,
    SGI_FLUX_TILE_FACES = 4 * SGI_FLUX_TILE_SAMPLES
};

/* A light of unit intensity. */
typedef struct sgi_unit_light {
    sgi_punctual light; /* its power is 1 */
    float radius;       /* of a point or spot light, in metres */
    bool casts_shadows;
} sgi_unit_light;

/* A point at x, y and z along the axes from the origin is seen at (x, y) by a directional light,
 * and at (x, y) / z by another. Its nearness is -z or 1 / z, and is linear across a face. */
typedef struct sgi_light_view {
    vec3s origin, axes[3];
} sgi_light_view;

typedef struct sgi_flux_tile {
    float corner[2], step; /* sample i lies at corner + (i + 1/2) step */
    uint8_t view;
    uint8_t splits_left;
} sgi_flux_tile;

/* A face that covered a sample when it was drawn. Planes are over a tile's columns and rows. */
typedef struct sgi_drawn_face {
    float weights[3][3], slack[3]; /* of its corners, not normalised; what each was widened by */
    float nearness[3], least, most;
    float tie_scale, tie_offset; /* these move a nearness forward by what rounding may hide */
    float spacing;
    uint32_t face;
    bool back;
    uint8_t low[2], high[2]; /* the columns and rows that it may cover */
} sgi_drawn_face;

/* A sample is sure if it lies well inside a micropatch that no face crosses. It then proves that
 * the light reaches the surfel's side of every wall. */
enum { SGI_LANDED_SURE = 1, SGI_LANDED_UNDER = 2, SGI_LANDED_SAMPLE = 4 };

/* What has landed on a surfel. Points are counted from the view's origin. */
typedef struct sgi_landing {
    _Alignas(16) float moment[3]; /* the sum of each sample's point times its flux */
    float flux;
    float witness[3]; /* just short of where the first sample ended */
    /* Samples times SGI_LANDED_SAMPLE. UNDER: the first lay on a layer under another. */
    uint32_t state;
} sgi_landing;

/* One thread's means to shoot a light. */
typedef struct sgi_flux_map {
    const sgi_static_faces *faces;
    const sgi_face_tree *tree;
    sgi_unit_light lamp;
    sgi_light_view view;
    sgi_flux_tile tile;

    _Alignas(64) float nearness[SGI_FLUX_TILE_SAMPLES];
    float flux[SGI_FLUX_TILE_SAMPLES];
    float farthest; /* the least of `nearness` */
    sgi_drawn_face drawn[SGI_FLUX_TILE_FACES];
    uint32_t drawn_count;
    uint32_t work; /* the nodes, leaves and faces that the tile has met */

    sgi_landing *landings; /* one a surfel; all zero but where `touched` says */
    uint16_t *touched;     /* for each group, a bit for each surfel */
} sgi_flux_map;

typedef struct sgi_flux_tile_kernels {
    /* Finds where the tile's samples end. Gives up, with false, if they lie too far apart for the
     * surfels there and the tile has splits left. */
    bool (*draw)(sgi_flux_map *map);
    /* Whether light passes an opening that is only a few samples wide. */
    bool (*has_slit)(const sgi_flux_map *map);
    /* Adds each sample's flux to the surfel that it ends on. */
    void (*deposit)(sgi_flux_map *map);
} sgi_flux_tile_kernels;

SGI_KERNEL_DECLARE(const sgi_flux_tile_kernels, sgi_flux_tiles);

#endif
