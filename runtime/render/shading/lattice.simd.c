/* Which pixels of lattice.h are shaded, and the colours of the others. */
#include "render/shading/lattice.h"

#include "base/lanes_raster.h"
#include "render/raster/list.h"
#include <stdlib.h>

enum { PASSES = 5 };
/* Within a pair. Just past a crease, depths are still nearly in a line, but the keys jump. */
enum { MOST_KEY_CHANGE = 4 };

/* A pass's pixels have known ones at (x, y) and (-y, x) to both sides. */
static const struct {
    uint16_t phases;
    int32_t x, y;
} PASS[PASSES] = {{0x0001, 0, 0}, {0x0400, 2, 2}, {0x0104, 2, 0}, {0xa0a0, 1, 1}, {0x5a5a, 1, 0}};

typedef struct shading_rate {
    uint32_t sure_passes; /* these are shaded whole */
    float tolerance;      /* in steps of an 8-bit picture: how much adjacent pixels may disagree */
    bool careful;         /* of hard texels, and of lines that one pair alone would miss */
} shading_rate;

static const shading_rate RATES[] = {[SGI_SHADING_FULL] = {4, 10.0f, true},
                                     [SGI_SHADING_FAST] = {2, 48.0f, false},
                                     [SGI_SHADING_REFERENCE] = {.sure_passes = PASSES}};

/* The change of slope, within a pixel, that makes another surface. */
static const float MOST_BEND = 1.0f;

/* The radiance in one step of a byte, for an exposed radiance x, is about a + b x + c x^2. */
static const float TONE_MAPPED_LEVEL[3] = {0.0004f, 0.016f, 0.012f};
static const float CUT_OFF_LEVEL[3] = {0.0003f, 0.009f, 0.0f};
/* Floats may be exposed and graded in any way, so they are held to ten bits at every radiance. */
static const float FLOAT_LEVEL[3] = {0.0f, 0.001f, 0.0f};

/* The rasteriser snaps corners, so a steep plane bends by about this share of its slope. */
#define SNAPPED_SLOPE 0.0625f

/* ---- The order of phases ---- */

/* Four phases of the blocks from `block` on. */
VINLINE void load_phases(const void *layer, uint32_t block, uint32_t phase, vint words[4])
{
    static const uint32_t consecutive[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vload_records((const uint32_t *)layer + block * SGI_BLOCK_PIXELS + phase, consecutive,
                  sizeof(uint32_t[SGI_BLOCK_PIXELS]), words);
}

static void read_layer(lattice *restrict grid, const sgi_layer_buffer *restrict layer)
{
    for (uint32_t block = 0; block < grid->rows * SGI_TILE_BLOCKS; block += LANES) {
        size_t first = block / SGI_TILE_BLOCKS * BLOCK_ROW_PIXELS + block % SGI_TILE_BLOCKS;
        const vint beyond =
            vlane_index() + (int32_t)(block % SGI_TILE_BLOCKS) >= (int32_t)grid->columns;
        for (uint32_t phase = 0; phase < SGI_BLOCK_PIXELS; phase += 4) {
            vint ids[4], depths[4];
            load_phases(layer->ids, block, phase, ids);
            load_phases(layer->depth, block, phase, depths);
            VUNROLL
            for (uint32_t i = 0; i < 4; i++) {
                size_t at = first + (size_t)(phase + i) * SGI_TILE_BLOCKS;
                vint empty = (ids[i] == (int32_t)SGI_NONE) | beyond;
                vstore_int(grid->meshlets + at,
                           (vint)((vuint)ids[i] >> SGI_ID_MESHLET_SHIFT) | empty);
                vstore_int(grid->depth + at, depths[i] | empty);
            }
        }
    }
}

static void from_phases(void *words, uint32_t rows)
{
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t *to = (uint32_t *)words + row * BLOCK_ROW_PIXELS;
        vint phases[SGI_TILE_BLOCKS / LANES][SGI_BLOCK_PIXELS];
        for (uint32_t part = 0; part < SGI_TILE_BLOCKS / LANES; part++)
            for (uint32_t first = 0; first < SGI_BLOCK_PIXELS; first += LANES) {
                vint lanes[LANES];
                VUNROLL
                for (uint32_t i = 0; i < LANES; i++)
                    lanes[i] = vload_int(to + (first + i) * SGI_TILE_BLOCKS + part * LANES);
                vtranspose(lanes);
                VUNROLL
                for (uint32_t i = 0; i < LANES; i++)
                    phases[part][(i * SGI_BLOCK_PIXELS + first) / LANES] = lanes[i];
            }
        for (uint32_t i = 0; i < BLOCK_ROW_PIXELS / LANES; i++)
            vstore_int(to + i * LANES, phases[i / SGI_BLOCK_PIXELS][i % SGI_BLOCK_PIXELS]);
    }
}

/* ---- Neighbours ---- */

/* Two pixels to either side of one phase of a row of blocks. */
typedef struct pair {
    int32_t ahead, behind; /* from the pixel's own index */
    int32_t outer;         /* the column of blocks in which one is outside the tile, or -1 */
    float slack;           /* SNAPPED_SLOPE, or a NaN if one is outside in every column */
} pair;

VINLINE int32_t offset_to(int32_t x, int32_t dx, int32_t dy)
{
    return (((x + dx) & 3) - x + dy * SGI_BLOCK_SIZE) * SGI_TILE_BLOCKS + ((x + dx) >> 2);
}

VINLINE pair pair_about(const lattice *grid, uint32_t row, uint32_t phase, int32_t dx, int32_t dy)
{
    const int32_t size = SGI_BLOCK_SIZE, x = (int32_t)phase % size, y = (int32_t)phase / size;
    const int32_t line = (int32_t)row * size + y;
    if (line < abs(dy) || line + abs(dy) >= (int32_t)grid->rows * size)
        return (pair){.slack = NAN};
    return (pair){offset_to(x, dx, dy), offset_to(x, -dx, -dy),
                  x < abs(dx)           ? 0
                  : x + abs(dx) >= size ? SGI_TILE_BLOCKS - 1
                                        : -1,
                  SNAPPED_SLOPE};
}

/* Where a pair is on the surface of the pixels at `at`: their depths are in a line, and one of the
 * two is of the same meshlet. `keys` gets that one's. */
VINLINE vint joins(const lattice *grid, const uint32_t *known, pair two, ptrdiff_t at, vint columns,
                   vfloat bend, vint *keys)
{
    const int32_t *meshlets = grid->meshlets + at;
    vfloat ahead = vload(grid->depth + at + two.ahead), own = vload(grid->depth + at);
    vfloat behind = vload(grid->depth + at + two.behind);
    vint straight = vabs(ahead + behind - 2.0f * own) < bend + two.slack * vabs(ahead - behind);
    vint with_ahead = vload_int(meshlets) == vload_int(meshlets + two.ahead);
    vint with_behind = vload_int(meshlets) == vload_int(meshlets + two.behind);
    vint first = vload_int(known + at + two.ahead), second = vload_int(known + at + two.behind);
    vint alike = ((first - second + MOST_KEY_CHANGE) & SGI_KEY_SURFACE) <= 2 * MOST_KEY_CHANGE;
    *keys = vselect_int(with_ahead, first, second);
    return straight & alike & (with_ahead | with_behind) & (columns != two.outer);
}

/* The difference that shows as `tolerance` steps, at a radiance. */
typedef struct allowance {
    vfloat terms[3];
} allowance;

VINLINE allowance allowance_of(const lattice *grid, float tolerance)
{
    return (allowance){{vsplat(grid->level[0] * tolerance + FLT_MIN),
                        vsplat(grid->level[1] * tolerance), vsplat(grid->level[2] * tolerance)}};
}

VINLINE vfloat allowed_at(const allowance *of, vfloat radiance)
{
    return of->terms[0] + radiance * (of->terms[1] + radiance * of->terms[2]);
}

/* ---- A pass ---- */

/* Gives the pixels at `at` the mean of the pairs that they may use, and returns where that will do.
 * It is in doubt by the difference between the pairs' means, and half of that within a pair. */
VINLINE vint fill_colors(sgi_shaded_tile *shaded, ptrdiff_t at, const pair pairs[2],
                         const vint usable[2], const allowance *allowed)
{
    const vint both = usable[0] & usable[1];
    const vfloat weight = vselect(both, vsplat(0.25f), vsplat(0.5f));
    vint smooth = usable[0] | usable[1];
    VUNROLL
    for (int c = 0; c < 3; c++) {
        float *own = shaded->radiance[c] + at;
        vfloat sums[2], steps[2];
        VUNROLL
        for (int i = 0; i < 2; i++) {
            vfloat ahead = vload(own + pairs[i].ahead), behind = vload(own + pairs[i].behind);
            sums[i] = vkeep(usable[i], ahead + behind);
            steps[i] = vkeep(usable[i], vabs(ahead - behind));
        }
        vfloat mean = (sums[0] + sums[1]) * weight, step = vmax(steps[0], steps[1]);
        vfloat doubt = step + vselect(both, vabs(sums[0] - sums[1]), step);
        smooth &= doubt < allowed_at(allowed, vmax(mean - 0.5f * step, vsplat(0.0f)));
        vstore(own, mean);
    }
    return smooth;
}

/* Returns where the pixels at `at` are not predicted. */
VINLINE vint refine_phase(const lattice *grid, sgi_shaded_tile *shaded, const pair pairs[2],
                          ptrdiff_t at, vint columns, bool careful, const allowance *allowed)
{
    const vfloat bend = grid->bend[0] + grid->bend[1] * vload(grid->depth + at);
    vint keys[2];
    const vint usable[2] = {joins(grid, shaded->keys, pairs[0], at, columns, bend, &keys[0]),
                            joins(grid, shaded->keys, pairs[1], at, columns, bend, &keys[1])};
    vint key = vselect_int(usable[0], keys[0], keys[1]);
    vint smooth = fill_colors(shaded, at, pairs, usable, allowed);
    vstore_int(shaded->keys + at, key);
    return careful ? ~(smooth & usable[0] & usable[1]) | ((key & SGI_KEY_HARD) != 0) : ~smooth;
}

VINLINE void refine_rows(const lattice *restrict grid, bool careful, pixel_set *restrict wanted)
{
    const int32_t dx = PASS[grid->pass].x, dy = PASS[grid->pass].y;
    const uint32_t phases = PASS[grid->pass].phases;
    const allowance allowed = allowance_of(grid, 2.0f * grid->rate->tolerance / (float)dx);
    sgi_shaded_tile *shaded = grid->shaded;
    pair pairs[SGI_BLOCK_PIXELS][2];
    for (uint32_t row = 0; row < grid->rows; row++) {
        /* They differ only in the first and the last row. */
        for (uint32_t set = row < 2 || row + 1 == grid->rows ? phases : 0; set; set &= set - 1) {
            const uint32_t phase = (uint32_t)__builtin_ctz(set);
            pairs[phase][0] = pair_about(grid, row, phase, dx, dy);
            pairs[phase][1] = pair_about(grid, row, phase, -dy, dx);
        }
        for (uint32_t column = 0; column < grid->columns; column += LANES) {
            const vint columns = vlane_index() + (int32_t)column;
            vint rough = {0}, covered = {0};
            for (uint32_t set = phases; set; set &= set - 1) {
                const int32_t phase = __builtin_ctz(set), bit = 1 << phase;
                const ptrdiff_t at = row * BLOCK_ROW_PIXELS + phase * SGI_TILE_BLOCKS + column;
                rough |=
                    bit & refine_phase(grid, shaded, pairs[phase], at, columns, careful, &allowed);
                covered |= bit & (vload_int(grid->meshlets + at) >= 0);
            }
            vstore_int(wanted->blocks + row * SGI_TILE_BLOCKS + column, rough & covered);
        }
    }
}

/* ---- The passes in turn ---- */

/* The other views are for finding faults, and nothing says that an engine's shader is smooth. */
static const shading_rate *rate_of(const sgi_frame *frame)
{
    bool exact = frame->view != SGI_VIEW_FINAL || (frame->shader && RATES[frame->shading].careful);
    return &RATES[exact ? SGI_SHADING_REFERENCE : frame->shading];
}

static void set_levels(lattice *grid, const sgi_pipeline *pipeline)
{
    const float *level = pipeline->frame.format == SGI_TARGET_RGB32F            ? FLOAT_LEVEL
                         : sgi_pipeline_has(pipeline, SGI_FEATURE_TONE_MAPPING) ? TONE_MAPPED_LEVEL
                                                                                : CUT_OFF_LEVEL;
    grid->level[0] = level[0] / pipeline->exposure;
    grid->level[1] = level[1];
    grid->level[2] = level[2] * pipeline->exposure;
}

static void want_first_pixels(const lattice *grid, const sgi_layer_buffer *layer, pixel_set *wanted)
{
    uint32_t phases = 0;
    for (uint32_t pass = 0; pass < grid->pass; pass++)
        phases |= PASS[pass].phases;
    for (uint32_t row = 0; row < grid->rows; row++) {
        for (uint32_t column = 0; column < grid->columns; column++) {
            uint32_t block = row * SGI_TILE_BLOCKS + column;
            wanted->blocks[block] = covered_pixels(layer, block) & phases;
        }
    }
}

void SGI_KERNEL(sgi_start_lattice)(lattice *grid, const sgi_pipeline *pipeline, sgi_worker *worker,
                                   pixel_set *wanted)
{
    const sgi_tile *tile = worker->tile;
    grid->rate = rate_of(&pipeline->frame);
    grid->shaded = &worker->shaded;
    grid->columns = (tile->width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE;
    grid->rows = (tile->height + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE;
    grid->pass = grid->rate->sure_passes;
    memset(wanted, 0, sizeof *wanted);
    want_first_pixels(grid, &tile->solid, wanted);
    if (grid->pass == PASSES)
        return;
    read_layer(grid, &tile->solid);
    set_levels(grid, pipeline);
    float bend = MOST_BEND / pipeline->viewpoint.focal;
    grid->bend[0] = pipeline->viewpoint.orthographic ? bend : 0.0f;
    grid->bend[1] = pipeline->viewpoint.orthographic ? 0.0f : bend;
}

bool SGI_KERNEL(sgi_refine_lattice)(lattice *grid, pixel_set *wanted)
{
    if (grid->pass == PASSES) {
        for (int c = 0; c < 3; c++)
            from_phases(grid->shaded->radiance[c], grid->rows);
        from_phases(grid->shaded->keys, grid->rows);
        return false;
    }
    if (grid->rate->careful)
        refine_rows(grid, true, wanted);
    else
        refine_rows(grid, false, wanted);
    grid->pass++;
    return true;
}
