/* The inside of the shadow maps, which the shader reads.
 *
 * A light's map is never drawn whole. It is a set of levels, in which a texel is 2^level wide:
 * metres across a directional light, or tangents on a face of the cube about any other. Each level
 * is a grid of pages that is fixed in the world. A pixel takes the level that suits its size, and
 * its page is drawn then if no earlier pixel or frame has drawn it. This is resolution-matched
 * shadow mapping (Lefohn, Sengupta and Owens 2007), with no pass to find the pages. */
#ifndef SGI_SHADOWS_MAPS_H
#define SGI_SHADOWS_MAPS_H

#include "shadows/pages.h"
#include "shadows/shadows.h"

enum {
    SGI_PAGE_BORDER = 1, /* texels repeated from the neighbours, for the filter */
    SGI_PAGE_STEP = SGI_PAGE_SIZE - 2 * SGI_PAGE_BORDER,
    SGI_READER_SITES = 64,
    SGI_READER_PAGES = 256,
    SGI_SPARE_PAGES = 8
};

typedef struct sgi_shadow_map {
    /* What its static depth follows from. */
    struct sgi_map_placement {
        uint32_t directional;
        float vector[3]; /* toward a directional light, or the position of another */
        float range;
        uint32_t has_static;
        uint64_t static_revision;
    } placement;
    uint64_t stamp; /* differs for each light and placement; 0: the light has no map */
    bool has_dynamic;
    float axes[3][3];       /* directional: the map's x and y, and the way to the light */
    float from_eye[3];      /* not directional: its position less the camera's */
    float finest, coarsest; /* levels */
} sgi_shadow_map;

/* Where a reader last read one level of one face of a map. The shader's coordinates are relative to
 * the camera; `shift` takes them to texels that are whole at the centres, and to the page's depth.
 */
typedef struct sgi_shadow_site {
    uint32_t tag; /* from sgi_shadow_tag; 0: none */
    float shift[3];
    int32_t x, y;                /* the first texel inside the page's border */
    const sgi_shadow_page *page; /* NULL: nothing casts there */
    sgi_page_key base;           /* of the page at texel (0, 0) */
} sgi_shadow_site;

typedef struct sgi_known_page {
    uint32_t tag;
    int32_t x, y;
    const sgi_shadow_page *page;
} sgi_known_page;

struct sgi_shadow_reader {
    _Alignas(64) const sgi_shadow_map *maps;
    float texel_angle; /* the widest that a texel may be, over its distance from the camera */
    sgi_shadow_site sites[SGI_READER_SITES];
    sgi_known_page known[SGI_READER_PAGES];
    struct sgi_shadows *shadows;
    sgi_tile *tile;
    sgi_shadow_page *spares; /* for when the shared pages cannot serve */
    uint32_t next_spare;
    sgi_shadow_stats stats;
};

struct sgi_shadows {
    sgi_heap *heap;
    const sgi_raster *raster;
    SGI_ARRAY(sgi_shadow_map) maps; /* one a light */
    uint64_t stamps;
    sgi_page_cache cache;
    float eye[3];
    double depth_range; /* texels: no pixel is this far from the camera in its own level */
    uint32_t workers;
    sgi_shadow_reader *readers;
};

/* Faces are +X, -X, +Y, -Y, +Z, -Z. On one, x and y run along the next two axes in turn. */
static inline uint32_t sgi_shadow_tag(uint32_t light, int32_t level, int32_t face)
{
    return (light + 1) << 11 | (uint32_t)face << 8 | (uint32_t)(level + 128);
}

/* Sets a site up for this level and face, at no page yet. */
void sgi_shadow_site_open(const sgi_shadow_reader *reader, sgi_shadow_site *site, uint32_t light,
                          int32_t level, int32_t face);

/* Moves a site to the page that holds this texel, which is drawn if need be. The page lasts until
 * the next call. */
void sgi_shadow_site_move(sgi_shadow_reader *reader, sgi_shadow_site *site, int32_t x, int32_t y);

/* Makes the reader look each page up again. */
void sgi_shadow_reader_forget(sgi_shadow_reader *reader);

#endif
