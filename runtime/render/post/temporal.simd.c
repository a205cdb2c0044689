/* The pixels of temporal.h. A vector holds rows of one block, and colours are worked on as 16-bit
 * numbers: the even bytes of each pixel, and the odd. */
#include "base/lanes_quads.h"
#include "render/kernels.h"
#include "render/raster/blocks.h"

/* In pixels a frame. No crawl shows at such a speed, and a cut is faster still. */
static const float TOO_FAST = 16.0f;
/* In steps of a byte, as a mean over a block: a last picture that lies so far outside the colours
 * of this one had other light. */
static const float TOO_STALE = 6.0f;

enum { TAPS = 4, TAP_BITS = 6, FOOTPRINT = SGI_BLOCK_SIZE + TAPS - 1, INFINITE_BITS = 0x7f800000 };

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

/* ---- Where a block was ---- */

/* Rows of a block, from `pixels` on. */
VINLINE vint load_rows(const void *pixels, size_t pitch)
{
    static const uint32_t rows[16] = {[4] = 1, [8] = 2, [12] = 3};
    return vload_row(pixels, rows, pitch * sizeof(uint32_t), 0);
}

/* For LANES blocks side by side. */
typedef struct past_places {
    vfloat x, y;     /* of a block's first pixel */
    vfloat depth;    /* that it has now */
    vfloat parallax; /* the square of the pixels by which a unit of depth moves it */
    vfloat weight;   /* not above 0 if there is nothing to take */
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
    return (past_places){was_x - half, was_y - half, depth, slide_x * slide_x + slide_y * slide_y,
                         vkeep(inside, weight)};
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
 * exactly `unit`. */
VINLINE void spline_taps(float t, int32_t unit, vshort taps[TAPS])
{
    const quad cubic = {-0.5f, 1.5f, -1.5f, 0.5f}, square = {1.0f, -2.5f, 2.0f, -0.5f};
    const quad linear = {-0.5f, 0.0f, 0.5f, 0.0f}, rounding = {-0.5f, 0.0f, 0.5f, -0.5f};
    quad_int whole = __builtin_convertvector(
        ((cubic * t + square) * t + linear) * (t * (float)unit) + rounding, quad_int);
    whole[1] = unit - whole[0] - whole[2] - whole[3];
    VUNROLL
    for (int i = 0; i < TAPS; i++)
        taps[i] = (uint16_t)whole[i] + (vshort){0};
}

/* To a byte in each 16 bits. */
VINLINE vint to_bytes(vshort sum)
{
    vsigned_short value = ((vsigned_short)sum + (1 << (TAP_BITS - 1))) >> TAP_BITS;
    return (vint)((value & (value > 0)) | (value > 255)) & 0x00ff00ff;
}

/* The block whose first pixel is at (x, y) of a picture. */
VINLINE void resample(const uint32_t *colors, size_t pitch, float x, float y,
                      vint block[SGI_BLOCK_VECTORS])
{
    enum { WIDTH = SGI_MAX(LANES, 8) };
    const int32_t column = (int32_t)x, row = (int32_t)y;
    uint32_t between[2][SGI_BLOCK_SIZE][WIDTH];
    vshort taps[TAPS];
    colors += (size_t)(row - 1) * pitch + (column - 1);
    spline_taps(y - (float)row, 1 << TAP_BITS, taps);
    for (int first = 0; first < WIDTH; first += LANES) {
        VUNROLL
        for (int odd = 0; odd < 2; odd++) {
            vshort rows[FOOTPRINT];
            VUNROLL
            for (int i = 0; i < FOOTPRINT; i++) {
                vshort bytes = (vshort)vload_int(colors + i * pitch + first);
                rows[i] = odd ? bytes >> 8 : bytes & 255;
            }
            VUNROLL
            for (int i = 0; i < SGI_BLOCK_SIZE; i++)
                vstore_int(between[odd][i] + first,
                           (vint)(rows[i] * taps[0] + rows[i + 1] * taps[1] +
                                  rows[i + 2] * taps[2] + rows[i + 3] * taps[3]));
        }
    }
    spline_taps(x - (float)column, INT16_MAX, taps);
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        vshort sums[2] = {{0}};
        VUNROLL
        for (int k = 0; k < 2 * TAPS; k++)
            sums[k % 2] += vscale_shorts(
                (vshort)load_rows(between[k % 2][i * SGI_VECTOR_ROWS] + k / 2, WIDTH), taps[k / 2]);
        block[i] = to_bytes(sums[0]) | (vint)((vuint)to_bytes(sums[1]) << 8);
    }
}

/* ---- Blending ---- */

/* Holds each pixel within the colours of the 3x3 about it. Returns the mean of what that took. */
VINLINE float clamp_block(const uint32_t *canvas, size_t pitch, vint block[SGI_BLOCK_VECTORS])
{
    vint taken = {0};
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        const uint32_t *corner = canvas + i * SGI_VECTOR_ROWS * pitch - pitch - 1;
        vint least = load_rows(corner, pitch), most = least;
        VUNROLL
        for (int k = 1; k < 9; k++) {
            vint colors = load_rows(corner + k / 3 * pitch + k % 3, pitch);
            least = vmin_bytes(least, colors);
            most = vmax_bytes(most, colors);
        }
        vint held = vmin_bytes(vmax_bytes(block[i], least), most);
        taken += (vint)vweigh_pairs(vsplat_int(0x010101), vdiffer_bytes(held, block[i]));
        block[i] = held;
    }
    uint32_t halves = 0;
    VUNROLL
    for (int lane = 0; lane < LANES; lane++)
        halves += (uint32_t)taken[lane];
    return (float)((halves >> 16) + (halves & 0xffff)) * (1.0f / (3 * SGI_BLOCK_PIXELS));
}

/* `marks` has a word for each row, LANES apart, with a byte for each pixel that is to be blended.
 */
VINLINE void blend_block(uint32_t *pixels, size_t pitch, const vint past[SGI_BLOCK_VECTORS],
                         const uint32_t *marks, float weight)
{
    const vint share = vsplat_int((int32_t)(weight * 256.0f) * 0x10001);
    const vint own_byte = (vint)(((vuint){0} + 255) << 8 * (vuint)sgi_lane_x());
    VUNROLL
    for (int i = 0; i < SGI_BLOCK_VECTORS; i++) {
        uint32_t *first = pixels + i * SGI_VECTOR_ROWS * pitch;
        vint marked = vspread_row(load_rows(marks + i * SGI_VECTOR_ROWS * LANES, LANES), 0);
        vshort then = (vshort)(share & ((marked & own_byte) != 0)), rest = 256 - then;
        vshort now = (vshort)load_rows(first, pitch), old = (vshort)past[i];
        vshort blended = ((now & 255) * rest + (old & 255) * then + 128) >> 8 |
                         (((now >> 8) * rest + (old >> 8) * then + 128) & 0xff00);
        VUNROLL
        for (int row = 0; row < SGI_VECTOR_ROWS; row++)
            memcpy(first + row * pitch, (const char *)&blended + row * sizeof(quad), sizeof(quad));
    }
}

/* The LANES blocks from (left, top) on. */
static void steady_blocks(const sgi_pipeline *pipeline, uint32_t left, uint32_t top)
{
    const sgi_temporal *temporal = pipeline->temporal;
    const size_t pitch = pipeline->canvas.pitch, first = top * pitch + left;
    const uint8_t *edges = pipeline->canvas.edges.at + SGI_EDGE_MARGIN * pitch + first;
    uint32_t marks[SGI_BLOCK_SIZE + 1][LANES];
    vint any = {0};
    VUNROLL
    for (size_t row = 0; row < SGI_BLOCK_SIZE; row++) {
        const uint8_t *own = edges + row * pitch;
        vint beside = vload_int(own) | (vload_int(own - 1) & SGI_EDGE_RIGHT * 0x01010101) |
                      (vload_int(own - pitch) & SGI_EDGE_BELOW * 0x01010101);
        vstore_int(marks[row], beside);
        any |= beside;
    }
    if (!vany(any != 0))
        return;
    const size_t blocks = pitch / SGI_BLOCK_SIZE;
    const float *depths = temporal->now.depths.at + (top * blocks + left) / SGI_BLOCK_SIZE;
    const past_places past =
        find_past(pipeline, left, top, depth_at_edges(depths, blocks, edges, pitch));
    for (uint32_t lanes = vbits((any != 0) & (past.weight > 0.0f)); lanes; lanes &= lanes - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(lanes);
        const size_t at = first + (size_t)lane * SGI_BLOCK_SIZE;
        vint block[SGI_BLOCK_VECTORS];
        resample(temporal->last.colors.at, pitch, past.x[lane], past.y[lane], block);
        float stale =
            clamp_block(pipeline->canvas.colors.at + at, pitch, block) * (1.0f / TOO_STALE);
        float share = share_unhidden(pipeline, &past, lane) * SGI_MAX(1.0f - stale * stale, 0.0f);
        blend_block(temporal->now.colors.at + at, pitch, block, &marks[0][lane],
                    past.weight[lane] * share);
    }
}

/* The frame's outermost blocks are left as they are. */
void SGI_KERNEL(sgi_steady_edges)(const sgi_pipeline *pipeline, uint32_t first_row,
                                  uint32_t end_row)
{
    for (uint32_t top = SGI_MAX(first_row, (uint32_t)SGI_BLOCK_SIZE);
         top < end_row && top + SGI_BLOCK_SIZE < pipeline->frame.height; top += SGI_BLOCK_SIZE)
        for (uint32_t left = 0; left < pipeline->frame.width; left += LANES * SGI_BLOCK_SIZE)
            steady_blocks(pipeline, left, top);
}
