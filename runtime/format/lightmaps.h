/* Atlases and their texels. Texel (x, y) of a page has its centre at ((x, y) + 0.5) / size. */
#ifndef SGI_FORMAT_LIGHTMAPS_H
#define SGI_FORMAT_LIGHTMAPS_H

#include "format/chunk.h"

typedef struct sgi_page {
    uint32_t width, height; /* at least 2 each, so that a bilinear fetch has room */
    uint32_t first_texel;   /* pages follow one another without gaps, each row by row */
    uint32_t used_texels;   /* inside charts or their margins */
    uint32_t external;      /* baked elsewhere; such pages come first */
} sgi_page;

/* A texel of either kind of lightmap; texel.h packs and unpacks it. All zero is black. */
typedef struct sgi_texel {
    uint32_t color;     /* irradiance / SGI_TEXEL_SCALE, as RGB9E5 */
    uint32_t direction; /* d of SGI_LAYER_DIRECTION * 64, three signed bytes; then as below */
} sgi_texel;

/* Moves RGB9E5's range up to 4 million, since lamps are exported with thousands of candela. */
#define SGI_TEXEL_SCALE 64.0f
#define SGI_DIRECTION_UNIT 64.0f

/* The last byte of a baked texel's `direction`. Its low bit says that the texel was buried, and
 * filled from its neighbours. The rest, from 0 to 126, is t in these units. Up to 1, t is the
 * focus of the light: 0 if it is even, and 1 if it comes from one direction. Beyond 1 the focus is
 * 1, and d is t times what its bytes say, as it is under a low sun. */
#define SGI_TEXEL_BURIED 0x01000000u
#define SGI_FOCUS_UNIT 32.0f

/* In a realtime texel, the last byte of `direction` is the share of the light that has come
 * straight from the sky and from emitters, and takes the source gain. */
#define SGI_SOURCE_SHARE_UNIT 255.0f

/* Realtime detail: two signed bytes that move the realtime lookup by 1/64 texel each, a gain in
 * units of 1/128, and a signed byte b for the source gain, which is (1 + b / 128)^3. */
enum { SGI_DETAIL_SOURCE_SHIFT = 24 };
#define SGI_DETAIL_SHIFT_UNIT 64.0f
#define SGI_DETAIL_GAIN_UNIT 128.0f
#define SGI_DETAIL_NEUTRAL 0x00800000u

/* A bilinear lookup lies in a cell: the square between four texels. Where a thin wall crosses a
 * cell, no four values suit both its sides, and the page holds the darker. A cut gives a convex
 * part of such a cell four texels of its own. */
typedef struct sgi_cell_cut {
    uint32_t cell;  /* its top left texel */
    uint32_t block; /* the texel that stands in for it; the rest lie as in the cell's page */
    /* The part is where a x + b y + c >= 0 for both, with x and y from 0 to 1 across the cell. */
    float lines[2][3];
} sgi_cell_cut;

/* Each layer is empty, or has a value for every texel of every page and then for the cuts' blocks.
 */
#define SGI_BAKED_CHUNKS(X) \
    X(sgi_page, pages, "BPAG") \
    X(sgi_texel, texels, "BTEX") \
    X(uint32_t, shadowmask, "BMSK") /* channel 0 in the low byte; 255 is lit */ \
    X(uint32_t, detail, "BDET") \
    X(sgi_cell_cut, cuts, "BCUT") /* by cell; the first that holds a point applies */ \
    X(uint32_t, cut_cells, \
      "BCUM") /* with cuts, a bit for each texel of the pages: it is the cell of one */

typedef struct sgi_baked {
    SGI_BAKED_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_baked;

#define SGI_REALTIME_CHUNKS(X) \
    X(sgi_page, pages, "RPAG") \
    X(sgi_range, streams, "RSTR") /* of `uv2`: one for each vertex of its renderers' mesh */ \
    X(sgi_float2, uv2, "RUV2")

typedef struct sgi_realtime_layout {
    SGI_REALTIME_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_realtime_layout;

static inline uint32_t sgi_pages_texels(const sgi_page *pages, uint32_t count)
{
    return count ? pages[count - 1].first_texel + pages[count - 1].width * pages[count - 1].height
                 : 0;
}

/* The length of the baked layers that are not empty. */
static inline uint32_t sgi_baked_values(const sgi_baked *baked)
{
    uint32_t longest = SGI_MAX(baked->texels.count, baked->shadowmask.count);
    longest = SGI_MAX(longest, baked->detail.count);
    uint32_t texels = sgi_pages_texels(baked->pages.at, baked->pages.count);
    return SGI_MAX(longest, texels);
}

/* The placement for a side: a back that has none shares the front's. */
static inline const sgi_placement *sgi_placement_of(const sgi_placement sides[2], bool back)
{
    return &sides[back && sides[1].lightmap != SGI_NONE];
}

#endif
