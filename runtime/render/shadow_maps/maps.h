/* The inside of the shadow maps.
 *
 * A light's map is never drawn whole. Each level is a grid of pages that is fixed in the world. A
 * pixel takes the level that suits its size, and its page is drawn then if no earlier pixel or
 * frame has drawn it. This follows Lefohn, Sengupta and Owens, "Resolution-Matched Shadow Maps"
 * (2007), with no pass to find the pages.
 *
 *     shadows.c        which lights have maps in a frame, and how fine they are
 *     reader.c         the page that holds a point
 *     draw.c           drawing a page, or the zones of it that have changed
 *     pages.c          the cache
 *     visibility.h     reading a map at points
 *     penumbra.simd.c  the same for a light that has a radius
 *     band_shares.h    what that sees at one width
 *     windows.simd.c   summaries of blocks of texels, which that reads
 *     hull.simd.c      reading it for all the points in a convex hull at once
 *     occlusion.c      whether a box is hidden from a light */
#ifndef SGI_RENDER_SHADOW_MAPS_MAPS_H
#define SGI_RENDER_SHADOW_MAPS_MAPS_H

#include "render/shadow_maps/pages.h"
#include "render/shadow_maps/shadows.h"

enum {
    SGI_READER_SITES = 2048,
    SGI_READER_LEVELS = 256,
    SGI_READER_LIGHTS = 32,
    SGI_SPARE_PAGES = 16,
    SGI_FEWEST_SPARES = 4 /* in a small frame */
};

/* A light with a radius has further maps of its static casters, drawn from just outside the rim of
 * its source. They lie to either side along each axis: a directional light's x and y, or the
 * world's x, y and z. */
enum { SGI_RIM_MAPS = 6 };

/* What a map's static depth follows from. */
typedef struct sgi_map_placement {
    bool directional, has_static;
    float vector[3];     /* toward a directional light, or the position of another */
    float range, radius; /* what is within the radius is the lamp itself */
    float source;        /* as in sgi_shadow_view */
    uint64_t static_revision;
} sgi_map_placement;

typedef struct sgi_shadow_map {
    sgi_shadow_view view;
    sgi_map_placement placement;
    uint64_t stamp; /* differs for each light and placement; 0: the light has no pages */
    bool in_frame, has_dynamic, is_rim;
    bool is_flat;    /* its source is an area light, not a ball */
    float facing[3]; /* the way that the light travels */
    uint32_t rims;   /* the first of its rim maps, or 0 if it has none */
} sgi_shadow_map;

/* Texels from a site's base, beyond which floats no longer count them. */
#define SGI_FARTHEST_TEXEL 0x1p22f

/* A site that a reader has found in this frame. Its texels count from the page of `base`, which is
 * the one under the camera, or in the middle of a face. */
typedef struct sgi_known_site {
    sgi_shadow_site site;
    sgi_page_key base;
} sgi_known_site;

/* The pages of a light's cube that a reader has found in this frame, for each kind of caster. Those
 * of dynamic casters hold the static ones too. */
typedef struct sgi_known_cube {
    uint8_t faces[SGI_CASTER_KINDS]; /* a bit for each that is known */
    const sgi_shadow_page *pages[SGI_CASTER_KINDS][SGI_CUBE_FACES];
} sgi_known_cube;

struct sgi_shadow_reader {
    _Alignas(64) const sgi_shadow_map *maps;
    /* Caches by hash: each light's last site, sites with no page, and sites with one. */
    const sgi_known_site *last[SGI_READER_LIGHTS];
    sgi_known_site levels[SGI_READER_LEVELS];
    sgi_known_site known[SGI_READER_SITES];
    SGI_ARRAY(sgi_known_cube) cubes; /* one a light */
    struct sgi_shadows *shadows;
    sgi_tile *tile;
    uint64_t closed_zones; /* of the tile: they hide everything */
    /* Pages of its own, for when a shared one is still being drawn or there is no room for it. */
    SGI_ARRAY(sgi_stored_page) spares;
    sgi_page_key spare_keys[SGI_SPARE_PAGES];
    uint32_t next_spare;
    struct sgi_window_cache *windows; /* NULL until a light has a radius */
    uint32_t resets;
    sgi_shadow_stats stats;
};

struct sgi_shadows {
    sgi_heap *heap;
    const sgi_raster *raster;
    const sgi_world *world;
    SGI_ARRAY(sgi_shadow_map) maps; /* one a light, and then any rim maps */
    uint64_t stamps;
    sgi_page_cache cache;
    float coarsening; /* levels that are added to all, so that their pages fit the cache */
    float eye[3];
    float sight[3];     /* as in sgi_shadow_view; all 0 for a pinhole */
    float focal;        /* pixels */
    double depth_range; /* texels: no pixel is this far from the camera in its own level */
    uint32_t workers;
    sgi_shadow_reader *readers;
};

/* Whether a caster in this box of the world matters to a light's map. Where the walls are not in
 * the map, the level's portals stand in for them. */
bool sgi_shadow_may_cast(const sgi_shadows *shadows, uint32_t light, const sgi_box *box);

/* A site that no point is in. */
extern const sgi_known_site sgi_shadow_nowhere;

static inline const sgi_shadow_site *sgi_shadow_last_site(const sgi_shadow_reader *reader,
                                                          uint32_t light)
{
    const sgi_known_site *known = reader->last[light % SGI_READER_LIGHTS];
    return known->base.light == light ? &known->site : &sgi_shadow_nowhere.site;
}

/* A level's site with no page, for its shift. It lasts until the reader is asked for another. */
const sgi_known_site *sgi_shadow_find_level(sgi_shadow_reader *reader, uint32_t light,
                                            int32_t level, int32_t face);

/* The site that holds a point, with its page drawn if need be. It lasts until the reader is next
 * asked for a site or a page, and so do the pages below. */
const sgi_shadow_site *sgi_shadow_find_site(sgi_shadow_reader *reader, uint32_t light,
                                            int32_t level, int32_t face, float x, float y);

/* The page of a key, drawn if need be. NULL if nothing casts there. */
const sgi_shadow_page *sgi_shadow_get_page(sgi_shadow_reader *reader, const sgi_page_key *key);

void sgi_shadow_find_face(sgi_shadow_reader *reader, uint32_t light, int32_t face,
                          sgi_casters casters);

/* Texels from the first of a cube's page to the middle of its face. */
enum { SGI_FACE_MIDDLE = SGI_PAGE_STEP / 2 };

/* A face of the light's cube. NULL if nothing casts there. */
static inline const sgi_shadow_page *sgi_shadow_face(sgi_shadow_reader *reader, uint32_t light,
                                                     int32_t face, sgi_casters casters)
{
    const sgi_known_cube *cube = &reader->cubes.at[light];
    if (!(cube->faces[casters] >> face & 1))
        sgi_shadow_find_face(reader, light, face, casters);
    return cube->pages[casters][face];
}

/* The first and last column and row of a page's cells between two corners. These are in texels
 * from the first inside the border, and are clamped to the page. */
static inline void sgi_cells_between(const float low[2], const float high[2], uint32_t first[2],
                                     uint32_t last[2])
{
    for (int i = 0; i < 2; i++) {
        first[i] = (uint32_t)SGI_MIN(SGI_MAX(low[i], 0.0f), SGI_PAGE_STEP - 1.0f) / SGI_PAGE_CELL;
        last[i] = (uint32_t)SGI_MAX(SGI_MIN(high[i], SGI_PAGE_STEP - 1.0f), 0.0f) / SGI_PAGE_CELL;
    }
}

/* The lowest corner of a cell's floor and the highest of its ceiling, its border included. */
typedef struct sgi_depth_range {
    float floor, ceiling;
} sgi_depth_range;

static inline sgi_depth_range sgi_cell_range(const sgi_shadow_page *page, uint32_t column,
                                             uint32_t row)
{
    const sgi_shadow_cell *cell = &page->cells[row * SGI_CELL_PITCH + column];
    float rise = SGI_PAGE_CELL *
                 (cell->slope_x * ((float)column + 0.5f) + cell->slope_y * ((float)row + 0.5f));
    float slack = (0.5f * SGI_PAGE_CELL + SGI_PAGE_BORDER) *
                  (__builtin_fabsf(cell->slope_x) + __builtin_fabsf(cell->slope_y));
    return (sgi_depth_range){cell->floor + rise - slack, cell->ceiling + rise + slack};
}

/* A box as a page sees it. Texels count from the first inside the border. */
typedef struct sgi_box_image {
    float low[2], high[2]; /* texels */
    float nearest;         /* the greatest depth */
    /* If it is known, the box itself: its centre and three half sides, as homogeneous texel x,
     * texel y, depth and w. */
    bool has_sides;
    float centre[4], sides[3][4];
} sgi_box_image;

/* Whether the box is under the floor of every cell that it covers. */
bool sgi_page_hides(const sgi_shadow_page *page, const sgi_box_image *box);

/* Drops all that the reader has found. */
void sgi_shadow_reader_reset(sgi_shadow_reader *reader);
/* Drops what refers to one of its spare pages. */
void sgi_shadow_reader_forget(sgi_shadow_reader *reader, uint32_t spare);

#endif
