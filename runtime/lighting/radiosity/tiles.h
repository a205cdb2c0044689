/* A light's view of the static faces, tile by tile. Each sample of a tile is a ray from the light
 * that carries its share of the flux, and the tile is a small reflective shadow map. */
#ifndef SGI_LIGHTING_RADIOSITY_TILES_H
#define SGI_LIGHTING_RADIOSITY_TILES_H

#include "base/punctual.h"
#include "lighting/radiosity/face_tree.h"

enum {
    SGI_FLUX_TILE_SIDE = 16, /* one vector of the widest kind */
    SGI_FLUX_TILE_SAMPLES = SGI_FLUX_TILE_SIDE * SGI_FLUX_TILE_SIDE,
    SGI_FLUX_TILE_HITS = 8 * SGI_FLUX_TILE_SAMPLES
};

/* A light of unit intensity. */
typedef struct sgi_unit_light {
    sgi_punctual light; /* its power is 1 */
    float radius;       /* of a point or spot light, in metres */
    bool casts_shadows;
    uint32_t draft; /* 0 for its last shot where it rests; counts those while it moves */
} sgi_unit_light;

/* A point at x, y and z along the axes from the origin is seen at (x, y) by a directional light,
 * and at (x, y) / z by another. Its nearness is -z or 1 / z, and is linear across a face. */
typedef struct sgi_light_view {
    vec3s origin, axes[3];
} sgi_light_view;

typedef struct sgi_flux_tile {
    float corner[2], step; /* sample i lies at corner + (i + 1/2) step */
    uint8_t view, source;  /* an area light is shot from several points */
    uint8_t splits_left;
} sgi_flux_tile;

/* Where a tile's samples meet faces. Hit i of the first SGI_FLUX_TILE_SAMPLES is where sample i
 * ends. The others are on faces that cast no shadow, or that lie in the face where it ends. */
typedef struct sgi_tile_hits {
    _Alignas(64) float nearness[SGI_FLUX_TILE_HITS];
    float front[SGI_FLUX_TILE_HITS]; /* the nearness, moved forward by what rounding may hide */
    float apex[SGI_FLUX_TILE_HITS], next[SGI_FLUX_TILE_HITS]; /* as in sgi_face_crossing */
    /* With its flags, but SGI_FACE_MIRRORED says that the hit is on its back. Or SGI_NONE. */
    uint32_t faces[SGI_FLUX_TILE_HITS];
    uint32_t samples[SGI_FLUX_TILE_HITS];
    uint32_t count;
} sgi_tile_hits;

/* A sample is sure if it lies well inside a micropatch that no face crosses. It then proves that
 * the light reaches the surfel's side of every wall. */
enum { SGI_LANDED_SURE = 1, SGI_LANDED_UNDER = 2, SGI_LANDED_SAMPLE = 4 };

/* What has landed on a surfel. Points are counted from the map's `origin`. */
typedef struct sgi_landing {
    _Alignas(16) float moment[3]; /* the sum of each sample's point times its flux */
    float flux;
    float witness[3]; /* just short of where the first sample ended */
    /* Samples times SGI_LANDED_SAMPLE. UNDER: the first lay on a layer under another. */
    uint32_t state;
} sgi_landing;

/* One thread's means to shoot a light. */
typedef struct sgi_flux_map {
    sgi_tile_hits hits;
    float flux[SGI_FLUX_TILE_SAMPLES];
    float farthest; /* the least nearness at which a sample ends */
    uint32_t work;  /* the nodes, leaves and large faces that the tile has met */

    const sgi_static_faces *faces;
    const sgi_face_tree *tree;
    sgi_unit_light lamp;
    float widest_step;  /* between samples, in spacings of the surfels that they land on */
    vec3s origin;       /* of the light's views, before each is moved to its source */
    float source_share; /* of the light's flux */
    sgi_light_view view;
    sgi_flux_tile tile;

    sgi_landing *landings; /* one a surfel; all zero but where `touched` says */
    uint16_t *touched;     /* for each group, a bit for each surfel */
    /* For a light with a cookie, beside each landing: the sum of its samples' colours times their
     * flux, and in the end their mean. NULL until there is such a light. */
    vec3s *tints;
} sgi_flux_map;

/* Finds where the tile's samples end. Gives up, with false, if they lie too far apart for the
 * surfels there and the tile has splits left. */
typedef bool sgi_tile_draw_fn(sgi_flux_map *map);

/* These read a tile that has been drawn. */
typedef struct sgi_tile_readers {
    /* Whether light passes an opening that is only a few samples wide. */
    bool (*has_slit)(const sgi_flux_map *map);
    /* Whether three faces meet between neighbouring samples, where they may leave a hole. */
    bool (*has_junction)(const sgi_flux_map *map);
    /* Adds each hit's flux to its surfel. */
    void (*deposit)(sgi_flux_map *map);
} sgi_tile_readers;

SGI_KERNEL_DECLARE(sgi_tile_draw_fn, sgi_tile_draw);
SGI_KERNEL_DECLARE(const sgi_tile_readers, sgi_tile_reading);

static inline float sgi_tile_place(const sgi_flux_tile *tile, int axis, float sample)
{
    return tile->corner[axis] + (sample + 0.5f) * tile->step;
}

#endif
