/* The data of a shadow map, as the shaders read it. This header has no lanes in it.
 *
 * A map is a stack of levels, and a level is a grid of pages. Across a directional light, a texel
 * is 2^level metres wide. About any other light, a level covers the six faces of a cube, and a
 * texel spans SGI_FACE_TEXEL times 2^level in tangents. Faces are +X, -X, +Y, -Y, +Z, -Z; on each,
 * x and y run along the next two axes in turn. Depth is greater toward the light. */
#ifndef SGI_SHADERS_SHADOW_PAGE_H
#define SGI_SHADERS_SHADOW_PAGE_H

#include "base/types.h"

enum {
    SGI_PAGE_SIZE = 128,
    SGI_PAGE_BORDER = 4, /* texels repeated from the neighbours: twice the filter's reach */
    SGI_PAGE_STEP = SGI_PAGE_SIZE - 2 * SGI_PAGE_BORDER,
    SGI_PAGE_CELL = 8,                              /* texels along a side of a cell */
    SGI_PAGE_CELLS = SGI_PAGE_STEP / SGI_PAGE_CELL, /* along a side of the page */
    SGI_CELL_PITCH = SGI_PAGE_CELLS + 1,            /* a power of two */
    SGI_CUBE_FACES = 6,
    SGI_CUBE_LEVEL = -6, /* the coarsest that a pixel takes about a lamp: one page a face */
    SGI_MAP_SPHERES = 6  /* testing more costs as much as reading the map */
};

/* At SGI_CUBE_LEVEL, this makes a face two texels narrower than a page's step. */
#define SGI_FACE_TEXEL (128.0f / (SGI_PAGE_STEP - 2))

/* Two parallel planes that bound the depths of a cell and of a border about it. Most pixels need no
 * more than these. */
typedef struct sgi_shadow_cell {
    float slope_x, slope_y; /* over a texel */
    float ceiling, floor;   /* at the page's first texel inside its border */
} sgi_shadow_cell;

typedef struct sgi_shadow_page {
    _Alignas(64) float depth[SGI_PAGE_SIZE * SGI_PAGE_SIZE]; /* row by row */
    /* Of the face in each texel, its slopes in depth over a texel, to about 1%. The word is that
     * along x as a float, and its low half is the high half of that along y. Bit 0 is set where the
     * light sees the face's back. */
    uint32_t facets[SGI_PAGE_SIZE * SGI_PAGE_SIZE];
    sgi_shadow_cell cells[SGI_PAGE_CELLS * SGI_CELL_PITCH];
} sgi_shadow_page;

/* A light's map as one frame sees it. Positions are relative to the camera. */
typedef struct sgi_shadow_view {
    bool directional;
    float axes[3][3];  /* directional: the map's x and y, and the way to the light */
    float position[3]; /* of any other light */
    float texel_angle; /* the widest that a texel should be, over the length of sight_to */
    /* The camera is taken to see a point p along the vector p * perspective + sight. */
    float perspective, sight[3];
    bool has_static;        /* without static casters, few surfaces are in it */
    float finest, coarsest; /* levels */
    /* The radius of the light's source: in metres, or as a tangent if directional. 0 is sharp. */
    float source;
    float top; /* directional: metres toward the light from the camera to the highest caster */
    /* Where a map has only a few casters, the centre and radius of a sphere about each. */
    uint32_t sphere_count;
    sgi_float4 spheres[SGI_MAP_SPHERES];
} sgi_shadow_view;

/* Where a page lies in its level. */
typedef struct sgi_shadow_site {
    int32_t level, face;
    float shift[3]; /* from the view's coordinates to texels, and to the page's depth */
    int32_t x, y;   /* the first texel inside the page's border */
    const sgi_shadow_page *page; /* NULL: nothing casts there */
} sgi_shadow_site;

#endif
