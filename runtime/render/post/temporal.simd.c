/* The pixels of temporal.h. A vector holds rows of one block, and colours are worked on as 16-bit
 * numbers: the even bytes of each pixel, and the odd. */
#include "base/lanes_quads.h"
#include "render/kernels.h"
#include "render/raster/blocks.h"

/* In pixels a frame. No crawl shows at such a speed, and a cut is faster still. */
static const float TOO_FAST = 8.0f;
/* In steps of a byte, as a mean over a block: a last picture that lies so far outside the colours
 * of this one had other light. */
static const float TOO_STALE = 6.0f;

/* What is thinner than a pixel drops out of some frames. Its blocks keep the last picture for this
 * many, unclamped, as long as so many of their pixels show that the light is the same. */
enum { THIN_FRAMES = 12, LEAST_ALIKE = 6, UNLIKE_BITS = 0xf8f8f8 };
/* In pixels a frame. Any faster, it would leave its blocks. */
static const float TOO_FAST_FOR_THIN = 2.0f;

enum { TAPS = 4, TAP_BITS = 6, INFINITE_BITS = 0x7f800000 };

typedef int16_t vsigned_short __attribute__((vector_size(4 * LANES)));

/* ---- Depths ---- */

void SGI_KERNEL(sgi_keep_depths)(const sgi_pipeline *pipeline, const sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    const size_t pitch = pipeline->canvas.pitch / SGI_BLOCK_SIZE;
    float *corner =
        pipeline->temporal->now.depths.at + (tile->y * pitch + tile->x) / SGI_BLOCK_SIZE;
    for (uint32_t row = 0; row * SGI_BLOCK_SIZE < tile->height; row++)
        for (uint32_t column = 0; column * SGI_BLOCK_SIZE < tile->width; column += LANES) {
            vint nearest[LANES];
            VUNROLL
            for (uint32_t block = 0; block < LANES; block++) {
                nearest[block] = (vint){0};
                VUNROLL
                for (uint32_t i = 0; i < SGI_BLOCK_PIXELS; i += LANES) {
                    uint32_t at = sgi_block_index(column + block, row) + i;
                    vint moving = (vload_int(worker->shaded.keys + at) & SGI_KEY_MOVING) > 0;
                    nearest[block] = vmax_int(vmax_int(nearest[block], moving & INFINITE_BITS),
                                              vload_int(tile->solid.depth + at));
                }
            }
            vtranspose(nearest);
            VUNROLL
            for (uint32_t i = 1; i < LANES; i++)
                nearest[0] = vmax_int(nearest[0], nearest[i]);
            vstore_int(corner + row * pitch + column, nearest[0]);
        }
}

/* ---- Patches ---- */

#define FOUR_LANES(f, i, k) f((i), k), f((i) + 1, k), f((i) + 2, k), f((i) + 3, k)
#if LANES == 16
#define EACH_LANE(f, k) \
    FOUR_LANES(f, 0, k), FOUR_LANES(f, 4, k), FOUR_LANES(f, 8, k), FOUR_LANES(f, 12, k)
#elif LANES == 8
#define EACH_LANE(f, k) FOUR_LANES(f, 0, k), FOUR_LANES(f, 4, k)
#else
#define EACH_LANE(f, k) FOUR_LANES(f, 0, k)
#endif
#define ACROSS(i, k) ((i) + (k) + ((i) % 4 + (k)) / 4 * (LANES - 4))
#define DOWN(i, k) ((i) + 4 * (k) % LANES)
#define SLIDE(a, b, way, k) \
    ((k) == 0   ? (a) \
     : (k) == 1 ? __builtin_shufflevector(a, b, EACH_LANE(way, 1)) \
     : (k) == 2 ? __builtin_shufflevector(a, b, EACH_LANE(way, 2)) \
                : __builtin_shufflevector(a, b, EACH_LANE(way, 3)))

/* Rows of a block, from `pixels` on. */
VINLINE vint load_rows(const uint32_t *pixels, size_t pitch)
{
    static const uint32_t rows[16] = {[4] = 1, [8] = 2, [12] = 3};
    return vload_row(pixels, rows, pitch * sizeof *pixels, 0);
}

/* 8x8 pixels: the left half and the right. */
typedef struct patch {
    vint halves[2][2 * SGI_BLOCK_VECTORS];
} patch;

VINLINE void load_patch(patch *to, const uint32_t *corner, size_t pitch)
{
    VUNROLL
    for (size_t i = 0; i < 4 * (size_t)SGI_BLOCK_VECTORS; i++)
        to->halves[i % 2][i / 2] =
            load_rows(corner + i / 2 * SGI_VECTOR_ROWS * pitch + i % 2 * SGI_BLOCK_SIZE, pitch);
}

/* Vector i of the block that is `rows` down in a half. */
VINLINE vint slide_down(const vint *half, int i, int rows)
{
    const vint *from = half + i + rows / SGI_VECTOR_ROWS;
    return SLIDE(from[0], from[1], DOWN, rows % SGI_VECTOR_ROWS);
}

VINLINE vint slide_across(const vint halves[2], int columns)
{
    return SLIDE(halves[0], halves[1], ACROSS, columns);
}

/* ---- Where a block was ---- */

/* For LANES blocks side by side. */
typedef struct past_places {
    vfloat x, y;     /* of a block's first pixel */
    vfloat depth;    /* that it has now */
    vfloat parallax; /* the square of the pixels by which a unit of depth moves it */
    vfloat weight;   /* not above 0 if there is nothing to take */
    vint slow;
} past_places;

/* An edge's two pixels may be in two blocks, which then both go with the nearer. `edges` has a byte
 * for each pixel of each row, and of the row above. */
VINLINE vfloat depth_at_edges(const float *depths, size_t pitch, const uint8_t *edges,
                              size_t edge_pitch)
{
    vint left = {0}, right = {0};
    VUNROLL
    for (size_t row = 0; row < SGI_BLOCK_SIZE; row++) {
        left |= vload_int(edges + row * edge_pitch - 1);
        right |= vload_int(edges + row * edge_pitch);
    }
    vint above = vload_int(edges - edge_pitch) & SGI_EDGE_BELOW * 0x01010101;
    vint below = vload_int(edges + 3 * edge_pitch) & SGI_EDGE_BELOW * 0x01010101;
    vfloat sides = vmax(vkeep((left & SGI_EDGE_RIGHT) != 0, vload(depths - 1)),
                        vkeep((right & SGI_EDGE_RIGHT << 24) != 0, vload(depths + 1)));
    vfloat ends =
        vmax(vkeep(above != 0, vload(depths - pitch)), vkeep(below != 0, vload(depths + pitch)));
    return vmax(vload(depths), vmax(sides, ends));
}

VINLINE past_places find_past(const sgi_pipeline *pipeline, uint32_t left, uint32_t top,
                              vfloat depth)
{
    const float(*back)[4] = (const float(*)[4])pipeline->temporal->back;
    const float half = 0.5f * SGI_BLOCK_SIZE, y = (float)top + half;
    const float width = (float)pipeline->frame.width, height = (float)pipeline->frame.height;
    const vfloat x = vto_float(vlane_index() * SGI_BLOCK_SIZE + (int32_t)left) + half;
    vvec3 seen =
        vmadd3(vmadd3(vmadd3(vsplat3(back[2]), vsplat3(back[1]), vsplat(y)), vsplat3(back[0]), x),
               vsplat3(back[3]), depth);
    vfloat scale = 1.0f / seen.z, was_x = seen.x * scale, was_y = seen.y * scale;
    vfloat slide_x = (back[3][0] - was_x * back[3][2]) * scale;
    vfloat slide_y = (back[3][1] - was_y * back[3][2]) * scale;
    vfloat speed2 = (was_x - x) * (was_x - x) + (was_y - y) * (was_y - y);
    /* All that is read, of either picture, is within the frame. */
    const float margin = half + 2.0f;
    vint inside = (seen.z > 0.0f) & (vmin(vmin(was_x, x), was_y) >= margin - 1.0f) &
                  (vmax(was_x, x) <= width - margin) & (was_y <= height - margin) &
                  (depth <= FLT_MAX);
    vfloat weight = pipeline->temporal->weight * (1.0f - speed2 * (1.0f / (TOO_FAST * TOO_FAST)));
    return (past_places){was_x - half,
                         was_y - half,
                         depth,
                         slide_x * slide_x + slide_y * slide_y,
                         vkeep(inside, weight),
                         speed2 < TOO_FAST_FOR_THIN * TOO_FAST_FOR_THIN};
}

/* The share of its weight that a block keeps, if something nearer was in front of where it was. */
VINLINE float share_unhidden(const sgi_pipeline *pipeline, const past_places *past, uint32_t lane)
{
    const size_t pitch = pipeline->canvas.pitch / SGI_BLOCK_SIZE;
    size_t x = (size_t)(past->x[lane] + 0.5f), y = (size_t)(past->y[lane] + 0.5f);
    const float *top = pipeline->temporal->last.depths.at + y / SGI_BLOCK_SIZE * pitch;
    const float *bottom = top + (y % SGI_BLOCK_SIZE ? pitch : 0);
    size_t left = x / SGI_BLOCK_SIZE, right = (x + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE;
    float nearest = SGI_MAX(SGI_MAX(top[left], top[right]), SGI_MAX(bottom[left], bottom[right]));
    float nearer = SGI_MAX(nearest - past->depth[lane], 0.0f);
    return nearest <= FLT_MAX ? 1.0f / (1.0f + past->parallax[lane] * nearer * nearer) : 0.0f;
}

/* ---- Its colours then ---- */

/* Of Catmull and Rom's spline, which blurs little however often it is applied. They add up to
 * exactly `unit`, and each is in both halves of its lane. */
VINLINE void spline_taps(vfloat place, int32_t unit, vint taps[TAPS])
{
    const vfloat t = place - vfloor(place), scaled = 0.5f * (float)unit * t;
    taps[0] = vround(((2.0f - t) * t - 1.0f) * scaled);
    taps[2] = vround(((4.0f - 3.0f * t) * t + 1.0f) * scaled);
    taps[3] = vround((t - 1.0f) * t * scaled);
    taps[1] = unit - taps[0] - taps[2] - taps[3];
    VUNROLL
    for (int i = 0; i < TAPS; i++)
        taps[i] = (taps[i] & 0xffff) | (vint)((vuint)taps[i] << 16);
}

/* How each block is read from the last picture. */
typedef struct filters {
    vint corners; /* of their patches */
    vint down[TAPS], across[TAPS];
} filters;

VINLINE vshort tap_of(const vint *tap, uint32_t lane)
{
    return (vshort)vsplat_int(((const int32_t *)tap)[lane]);
}

/* To a byte in each 16 bits. */
VINLINE vint to_bytes(vshort sum)
{
    vsigned_short value = ((vsigned_short)sum + (1 << (TAP_BITS - 1))) >> TAP_BITS;
    return (vint)((value & (value > 0)) | (value > 255)) & 0x00ff00ff;
}

VINLINE void resample(const patch *from, const filters *with, uint32_t lane,
                      vint block[SGI_BLOCK_VECTORS])
{
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        vint even[2], odd[2];
        VUNROLL
        for (int half = 0; half < 2; half++) {
            vshort sums[2] = {{0}};
            VUNROLL
            for (int k = 0; k < TAPS; k++) {
                vshort bytes = (vshort)slide_down(from->halves[half], i, k);
                sums[0] += (bytes & 255) * tap_of(&with->down[k], lane);
                sums[1] += (bytes >> 8) * tap_of(&with->down[k], lane);
            }
            even[half] = (vint)sums[0];
            odd[half] = (vint)sums[1];
        }
        vshort sums[2] = {{0}};
        VUNROLL
        for (int k = 0; k < TAPS; k++) {
            sums[0] += vscale_shorts((vshort)slide_across(even, k), tap_of(&with->across[k], lane));
            sums[1] += vscale_shorts((vshort)slide_across(odd, k), tap_of(&with->across[k], lane));
        }
        block[i] = to_bytes(sums[0]) | (vint)((vuint)to_bytes(sums[1]) << 8);
    }
}

/* ---- Blending ---- */

/* Of the halves of all lanes. */
VINLINE float sum_of_shorts(vint shorts)
{
    quad_int groups[LANES / 4], sum = {0};
    memcpy(groups, &shorts, sizeof groups);
    VUNROLL
    for (int i = 0; i < LANES / 4; i++)
        sum += groups[i];
    int32_t halves = sum[0] + sum[1] + sum[2] + sum[3];
    return (float)((halves >> 16) + (halves & 0xffff));
}

/* Holds each pixel within the colours of a square of the patch, which runs from `first` to 2 pixels
 * across and down from it. Returns the mean of what that took. */
VINLINE float clamp_block(const patch *within, int first, vint block[SGI_BLOCK_VECTORS])
{
    vint taken = {0};
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        vint lows[2], highs[2];
        VUNROLL
        for (int half = 0; half < 2; half++) {
            const vint *rows = within->halves[half];
            vint above = slide_down(rows, i, first), own = slide_down(rows, i, 1);
            lows[half] = vmin_bytes(vmin_bytes(above, own), slide_down(rows, i, 2));
            highs[half] = vmax_bytes(vmax_bytes(above, own), slide_down(rows, i, 2));
        }
        vint least = vmin_bytes(vmin_bytes(slide_across(lows, first), slide_across(lows, 1)),
                                slide_across(lows, 2));
        vint most = vmax_bytes(vmax_bytes(slide_across(highs, first), slide_across(highs, 1)),
                               slide_across(highs, 2));
        vint held = vmin_bytes(vmax_bytes(block[i], least), most);
        taken += (vint)vweigh_pairs(vsplat_int(0x010101), vdiffer_bytes(held, block[i]));
        block[i] = held;
    }
    return sum_of_shorts(taken) * (1.0f / (3 * SGI_BLOCK_PIXELS));
}

/* For each block, two bits at 8 x + 2 y: whether its pixel (x, y) has an edge on any side. */
VINLINE vint marks_of(const uint8_t *edges, size_t pitch)
{
    vuint marks = {0};
    VUNROLL
    for (uint32_t row = 0; row < SGI_BLOCK_SIZE; row++) {
        const uint8_t *own = edges + row * pitch;
        vint beside = vload_int(own) | (vload_int(own - 1) & SGI_EDGE_RIGHT * 0x01010101) |
                      (vload_int(own - pitch) & SGI_EDGE_BELOW * 0x01010101);
        marks |= (vuint)beside << 2 * row;
    }
    return (vint)marks;
}

/* The blocks that hold or touch a pixel with edges on opposite sides. */
VINLINE vint has_thin_pixel(const uint8_t *edges, ptrdiff_t pitch)
{
    vint upright = {0}, level = {0};
    VUNROLL
    for (ptrdiff_t row = -1; row <= SGI_BLOCK_SIZE; row++) {
        const uint8_t *own = edges + row * pitch;
        level |= vload_int(own) & vload_int(own - pitch);
        if (row >= 0 && row < SGI_BLOCK_SIZE)
            upright |=
                (vload_int(own - 2) & vload_int(own - 1)) | (vload_int(own) & vload_int(own + 1));
    }
    return ((upright & SGI_EDGE_RIGHT * 0x01010101) | (level & SGI_EDGE_BELOW * 0x01010101)) != 0;
}

VINLINE bool is_lit_alike(const uint32_t *pixels, size_t pitch, const vint past[SGI_BLOCK_VECTORS])
{
    uint32_t alike = 0;
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        vint change =
            vdiffer_bytes(load_rows(pixels + i * SGI_VECTOR_ROWS * pitch, pitch), past[i]);
        alike |= vbits((change & UNLIKE_BITS) == 0) << i * LANES;
    }
    return __builtin_popcount(alike) >= LEAST_ALIKE;
}

VINLINE void blend_block(uint32_t *pixels, size_t pitch, const vint past[SGI_BLOCK_VECTORS],
                         int32_t marks, float weight)
{
    const vint share = vsplat_int((int32_t)(weight * 256.0f) * 0x10001);
    const vuint own_bits = ((vuint){0} + 3) << (vuint)(8 * sgi_lane_x() + 2 * sgi_lane_y());
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        uint32_t *first = pixels + i * SGI_VECTOR_ROWS * pitch;
        vint marked = (marks & (vint)(own_bits << 2 * i * SGI_VECTOR_ROWS)) != 0;
        vshort then = (vshort)(share & marked), rest = 256 - then;
        vshort now = (vshort)load_rows(first, pitch), old = (vshort)past[i];
        vshort blended = ((now & 255) * rest + (old & 255) * then + 128) >> 8 |
                         (((now >> 8) * rest + (old >> 8) * then + 128) & 0xff00);
        VUNROLL
        for (int row = 0; row < SGI_VECTOR_ROWS; row++)
            memcpy(first + row * pitch, (const char *)&blended + row * sizeof(quad), sizeof(quad));
    }
}

/* LANES blocks side by side. */
typedef struct strip {
    past_places past;
    filters with;
    vint marks;
    size_t first;    /* pixel */
    uint32_t wanted; /* a bit for each that is to be blended */
    uint32_t thin;   /* and for each that has lately had something thin */
} strip;

/* It also asks for the parts of the last picture that are needed. */
static void plan_strip(const sgi_pipeline *pipeline, uint32_t left, uint32_t top, strip *plan)
{
    const sgi_temporal *temporal = pipeline->temporal;
    const size_t pitch = pipeline->canvas.pitch, blocks = pitch / SGI_BLOCK_SIZE;
    const size_t block = (top * blocks + left) / SGI_BLOCK_SIZE;
    plan->first = top * pitch + left;
    const uint8_t *edges = pipeline->canvas.edges.at + SGI_EDGE_MARGIN * pitch + plan->first;
    __builtin_prefetch(temporal->now.depths.at + block + 2 * blocks);
    __builtin_prefetch(temporal->last.depths.at + block + 2 * blocks);
    plan->wanted = 0;
    plan->marks = marks_of(edges, pitch);
    int32_t *holds = temporal->holds.at + block;
    vint hold =
        vmax_int(vload_int(holds) - 1, has_thin_pixel(edges, (ptrdiff_t)pitch) & THIN_FRAMES);
    if (!vany((plan->marks | hold) != 0)) {
        vstore_int(holds, hold);
        return;
    }
    const vfloat depth = depth_at_edges(temporal->now.depths.at + block, blocks, edges, pitch);
    hold &= depth <= FLT_MAX;
    vstore_int(holds, hold);
    plan->past = find_past(pipeline, left, top, depth);
    const vint thin = (hold > 0) & plan->past.slow;
    const vint wanted = ((plan->marks != 0) | thin) & (plan->past.weight > 0.0f);
    plan->thin = vbits(thin);
    const vfloat x = vkeep(wanted, plan->past.x), y = vkeep(wanted, plan->past.y);
    plan->wanted = vbits(wanted);
    plan->with.corners = (vto_int(y) - 1) * (int32_t)pitch + vto_int(x) - 1;
    spline_taps(y, 1 << TAP_BITS, plan->with.down);
    spline_taps(x, INT16_MAX, plan->with.across);
    for (uint32_t lanes = plan->wanted; lanes; lanes &= lanes - 1) {
        const uint32_t *corner =
            temporal->last.colors.at + plan->with.corners[__builtin_ctz(lanes)];
        VUNROLL
        for (size_t row = 0; row < 2 * (size_t)SGI_BLOCK_SIZE; row++)
            __builtin_prefetch(corner + row * pitch + SGI_BLOCK_SIZE);
    }
}

static void steady_strip(const sgi_pipeline *pipeline, const strip *plan)
{
    const sgi_temporal *temporal = pipeline->temporal;
    const size_t pitch = pipeline->canvas.pitch;
    for (uint32_t lanes = plan->wanted; lanes; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        const size_t at = plan->first + (size_t)lane * SGI_BLOCK_SIZE;
        vint block[SGI_BLOCK_VECTORS];
        patch pixels;
        load_patch(&pixels, temporal->last.colors.at + plan->with.corners[lane], pitch);
        resample(&pixels, &plan->with, lane, block);
        uint32_t *now = temporal->now.colors.at + at;
        float weight = plan->past.weight[lane] * share_unhidden(pipeline, &plan->past, lane);
        int32_t marks = -1;
        if (plan->thin >> lane & 1 && is_lit_alike(now, pitch, block)) {
            clamp_block(&pixels, 1, block); /* takes off the spline's halo */
        } else {
            load_patch(&pixels, pipeline->canvas.colors.at + at - pitch - 1, pitch);
            float stale = clamp_block(&pixels, 0, block) * (1.0f / TOO_STALE);
            weight *= SGI_MAX(1.0f - stale * stale, 0.0f);
            marks = plan->marks[lane];
        }
        blend_block(now, pitch, block, marks, weight);
    }
}

/* The frame's outermost blocks are left as they are. Each strip is planned one ahead. */
void SGI_KERNEL(sgi_steady_edges)(const sgi_pipeline *pipeline, uint32_t first_row,
                                  uint32_t end_row)
{
    strip plans[2];
    uint32_t waiting = 0;
    plans[waiting].wanted = 0;
    for (uint32_t top = SGI_MAX(first_row, (uint32_t)SGI_BLOCK_SIZE);
         top < end_row && top + SGI_BLOCK_SIZE < pipeline->frame.height; top += SGI_BLOCK_SIZE)
        for (uint32_t left = 0; left < pipeline->frame.width; left += LANES * SGI_BLOCK_SIZE) {
            plan_strip(pipeline, left, top, &plans[!waiting]);
            if (!plans[!waiting].wanted)
                continue;
            steady_strip(pipeline, &plans[waiting]);
            waiting = !waiting;
        }
    steady_strip(pipeline, &plans[waiting]);
}
