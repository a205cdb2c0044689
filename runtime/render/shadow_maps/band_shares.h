/* What one band of a penumbra sees about points. Only for *.simd.c files.
 *
 * Band 1 reads the texels themselves, since few pixels would share a block so small. Wider bands
 * read a window of blocks. */
#ifndef SGI_RENDER_SHADOW_MAPS_BAND_SHARES_H
#define SGI_RENDER_SHADOW_MAPS_BAND_SHARES_H

#include "render/shadow_maps/bands.h"

/* A caster counts as shared by two bands from when the wider has about one part in this many. */
#define SPLIT_ONSET 8.0f

enum { SIDES = 4 }; /* of a point in a map: +x, -x, +y, -y */

/* Points that share a level and a face. Depths are those of windows.h. */
typedef struct soft_points {
    sgi_block_grid grid; /* of band 0 */
    uint32_t lanes;
    float unit; /* of a depth in the level's pages */
    vfloat x, y, depth;
    vfloat surface, slope_x, slope_y, across; /* as in shadow_plane */
    vfloat spread;  /* texels of a penumbra's radius for a unit of depth */
    vfloat height;  /* up to what hides them */
    vfloat tallest; /* a caster that is higher has the penumbra of this height */
} soft_points;

/* The shares of a window that show light, a caster of this band or a wider one, and one of a wider.
 */
typedef struct band_shares {
    vfloat lit, hidden, beyond;
    vfloat split;        /* this band's part of the casters that it shares with the next */
    vfloat sides[SIDES]; /* the light in the blocks to each side */
} band_shares;

/* What a band compares a depth with. */
typedef struct band_test {
    vfloat slack;     /* how far over its plane the points' own surface can be */
    vfloat sharpness; /* one over that */
    vfloat spread;    /* as in soft_points, in blocks */
    vfloat doubt;     /* one over the height from which a depth stops being a sign of light */
    vfloat tallest;
} band_test;

VINLINE band_test test_of_band(const soft_points *points, int32_t band)
{
    vfloat slack = 0.5f * (vabs(points->slope_x) + vabs(points->slope_y));
    slack = (slack + SHADOW_ABOVE * points->across) * sgi_power_of_two(band);
    return (band_test){slack, vrcp_rough(slack), points->spread * sgi_power_of_two(-band),
                       vrcp_rough(0.5f * NO_SIGN_OF_LIGHT * points->height + 1e-30f),
                       points->tallest};
}

/* Adds what lies `height` over the points, where their surface lies `rise` over them. Returns how
 * far it shows light. */
VINLINE vfloat count_depth(band_shares *shares, const band_test *test, vfloat weight, vfloat height,
                           vfloat rise)
{
    vfloat clear = vmax(rise + test->slack, vsplat(0.0f));
    vfloat radius = vmin(height, test->tallest) * test->spread;
    vfloat above = vsaturate((height - clear) * test->sharpness);
    vfloat hiding = weight * above, wider = vsaturate(radius - 1.0f);
    shares->hidden += hiding * vsaturate(2.0f * radius - 1.0f);
    shares->beyond += hiding * wider;
    shares->split += hiding * vmin(SPLIT_ONSET * wider, 1.0f - wider);
    return 1.0f - vmax(above, vmin(height * test->doubt - 1.0f, vsplat(1.0f)));
}

/* ---- Band 1 ---- */

enum { NEAR_TAPS = 6, NEAR_BEFORE = NEAR_TAPS / 2 - 1 };

/* A biweight that ends three texels out, at `t` between the middle two. */
VINLINE void near_weights(vfloat t, vfloat weights[NEAR_TAPS])
{
    vfloat sum = {0};
    VUNROLL
    for (int i = 0; i < NEAR_TAPS; i++) {
        vfloat out = (t - (float)(i - NEAR_BEFORE)) * (2.0f / NEAR_TAPS), left = 1.0f - out * out;
        sum += weights[i] = left * left;
    }
    sum = 1.0f / sum;
    VUNROLL
    for (int i = 0; i < NEAR_TAPS; i++)
        weights[i] *= sum;
}

/* Adds to the shares of the lanes that are in the page. A side is its two outer lines of texels. */
VINLINE void read_texels(const sgi_shadow_page *page, const page_place *at, vint here,
                         const soft_points *points, band_shares *shares)
{
    const band_test test = test_of_band(points, 1);
    const vfloat x = vkeep(here, at->x - vto_float(at->column));
    const vfloat y = vkeep(here, at->y - vto_float(at->row)), depth = at->depth * points->unit;
    vfloat across[NEAR_TAPS], down[NEAR_TAPS];
    near_weights(x, across);
    near_weights(y, down);
    uint32_t index[LANES];
    vstore_indices(index, first_tap(at->column - 1, at->row - 1));
    vfloat first = points->surface - points->depth - points->slope_x * (x + (float)NEAR_BEFORE) -
                   points->slope_y * (y + (float)NEAR_BEFORE);
    for (int row = 0; row < NEAR_TAPS; row++, first += points->slope_y) {
        vint texels[8];
        vload_records(page->depth + row * SGI_PAGE_SIZE, index, sizeof(float), texels);
        vload_records(page->depth + row * SGI_PAGE_SIZE + 2, index, sizeof(float), texels + 4);
        vfloat weight = vkeep(here, down[row]), lit[NEAR_TAPS], sum = {0};
        VUNROLL
        for (int i = 0; i < NEAR_TAPS; i++) {
            vfloat height = (vfloat)texels[i < 4 ? i : i + 2] * points->unit - depth;
            lit[i] = count_depth(shares, &test, weight * across[i], height,
                                 first + points->slope_x * (float)i);
            sum += across[i] * lit[i];
        }
        shares->lit += weight * sum;
        shares->sides[0] += 0.5f * weight * (lit[NEAR_TAPS - 2] + lit[NEAR_TAPS - 1]);
        shares->sides[1] += 0.5f * weight * (lit[0] + lit[1]);
        if (row < 2 || row >= NEAR_TAPS - 2)
            shares->sides[row < 2 ? 3 : 2] += vkeep(here, 0.5f * sum);
    }
}

/* ---- Wider bands ---- */

/* The points' surface in a window. */
typedef struct window_place {
    vfloat weights[2][SGI_WINDOW_SIZE];
    vfloat surface, slope_x, slope_y; /* at the middle block, and over a block */
    band_test test;
    uint32_t slots[LANES];
} window_place;

/* Of a quadratic B-spline, at `t` from the middle of the middle block. */
VINLINE void window_weights(vfloat t, vfloat weights[SGI_WINDOW_SIZE])
{
    weights[0] = 0.5f * (0.5f - t) * (0.5f - t);
    weights[1] = 0.75f - t * t;
    weights[2] = 0.5f * (0.5f + t) * (0.5f + t);
}

/* In the blocks of a band, from 2 on. */
typedef struct block_place {
    sgi_block_grid grid;
    vfloat x, y;
    vint column, row;
} block_place;

VINLINE block_place place_in_blocks(sgi_shadow_reader *reader, const soft_points *points,
                                    int32_t band)
{
    block_place at = {.grid = points->grid};
    at.grid.size = SGI_MIN(band, (int32_t)SGI_BLOCK_LEVELS);
    at.grid.level += band - at.grid.size;
    const float *shift =
        sgi_shadow_find_level(reader, at.grid.light, at.grid.level, at.grid.face)->site.shift;
    const float scale = sgi_power_of_two(-band), in_level = sgi_power_of_two(-at.grid.size);
    at.x = points->x * scale + (shift[0] + 0.5f) * in_level;
    at.y = points->y * scale + (shift[1] + 0.5f) * in_level;
    at.column = vto_int(vfloor(at.x));
    at.row = vto_int(vfloor(at.y));
    return at;
}

VINLINE void place_in_window(sgi_shadow_reader *reader, const soft_points *points, int32_t band,
                             uint32_t lanes, window_place *at)
{
    const block_place in = place_in_blocks(reader, points, band);
    vfloat x = in.x - vto_float(in.column) - 0.5f, y = in.y - vto_float(in.row) - 0.5f;
    window_weights(x, at->weights[0]);
    window_weights(y, at->weights[1]);
    at->slope_x = points->slope_x * sgi_power_of_two(band);
    at->slope_y = points->slope_y * sgi_power_of_two(band);
    at->surface = points->surface - at->slope_x * x - at->slope_y * y;
    at->test = test_of_band(points, band);
    vint slots = SGI_KERNEL(sgi_find_windows)(reader, &in.grid, in.column, in.row, lanes);
    vstore_indices(at->slots, slots * (int32_t)sizeof(sgi_window));
}

/* Whether a window holds nothing over the surface, or nothing as high as its band. */
VINLINE vint is_clear(const sgi_window *windows, const soft_points *points, const window_place *at)
{
    vint bounds[4];
    vload_records(&windows->bounds, at->slots, 1, bounds);
    vfloat tilt = vabs((vfloat)bounds[0] - at->slope_x) + vabs((vfloat)bounds[1] - at->slope_y);
    vint flat = (vfloat)bounds[2] + tilt <= at->surface + at->test.slack;
    return flat | (((vfloat)bounds[3] - points->depth) * at->test.spread <= 0.5f);
}

VINLINE band_shares read_window(const sgi_window *windows, const soft_points *points,
                                const window_place *at)
{
    band_shares shares = {0};
    vfloat lit[SGI_WINDOW_SIZE][SGI_WINDOW_SIZE];
    for (int y = 0; y < SGI_WINDOW_SIZE; y++)
        for (int x = 0; x < SGI_WINDOW_SIZE; x++) {
            vint block[4];
            vload_records(&windows->blocks[y][x], at->slots, 1, block);
            const vfloat weight = at->weights[0][x] * at->weights[1][y];
            vfloat middle = vto_float(block[3] & SGI_WHOLE_SHARE) * (1.0f / SGI_WHOLE_SHARE);
            vfloat top = vto_float((vint)((vuint)block[3] >> 16)) * (1.0f / SGI_WHOLE_SHARE);
            const vfloat parts[SGI_BLOCK_LAYERS] = {1.0f - middle - top, middle, top};
            vfloat rise = at->surface - points->depth + at->slope_x * (float)(x - 1) +
                          at->slope_y * (float)(y - 1);
            lit[y][x] = vsplat(0.0f);
            VUNROLL
            for (int i = 0; i < SGI_BLOCK_LAYERS; i++)
                lit[y][x] += parts[i] * count_depth(&shares, &at->test, weight * parts[i],
                                                    (vfloat)block[i] - points->depth, rise);
            shares.lit += weight * lit[y][x];
        }
    for (int i = 0; i < SGI_WINDOW_SIZE; i++) {
        shares.sides[0] += at->weights[1][i] * lit[i][2];
        shares.sides[1] += at->weights[1][i] * lit[i][0];
        shares.sides[2] += at->weights[0][i] * lit[2][i];
        shares.sides[3] += at->weights[0][i] * lit[0][i];
    }
    return shares;
}

#endif
