/* The two ends of bloom: summing a tile's glare, and adding the glow to the finished picture. */
#include "base/lanes_records.h"
#include "render/kernels.h"
#include "shaders_c/color.h"

/* Exposed radiance above the first glares. The second keeps a highlight of one pixel from flashing.
 */
static const float GLARE_FROM = 2.0f, MOST_GLARE = 64.0f;
/* A glow that changes no byte, even of black. */
static const float UNSEEN = 2e-4f;

VINLINE vfloat glare_of(const float *radiance, float exposure, vint shown)
{
    return vkeep(shown, vclamp(vload(radiance) * exposure - GLARE_FROM, 0.0f, MOST_GLARE));
}

/* Most cells have none. Pixels past the frame's edge count here too. */
VINLINE bool may_glare(const sgi_shaded_tile *shaded, uint32_t left, uint32_t top, float exposure)
{
    vfloat most = vsplat(0.0f);
    VUNROLL
    for (uint32_t i = 0; i < SGI_BLOOM_CELL * SGI_BLOOM_CELL; i += LANES) {
        const uint32_t half = 2 * SGI_BLOCK_PIXELS;
        uint32_t at = sgi_tile_index(left, top + i / half * SGI_BLOCK_SIZE) + i % half;
        VUNROLL
        for (int c = 0; c < 3; c++)
            most = vmax(vload(shaded->radiance[c] + at), most);
    }
    return vany(most * exposure > GLARE_FROM);
}

VINLINE sgi_glow glare_of_cell(const sgi_worker *worker, uint32_t left, uint32_t top,
                               float exposure)
{
    const sgi_tile *tile = worker->tile;
    const sgi_shaded_tile *shaded = &worker->shaded;
    if (!may_glare(shaded, left, top, exposure))
        return (sgi_glow){0};
    vvec3 sum = vgrey3(vsplat(0.0f));
    VUNROLL
    for (uint32_t i = 0; i < SGI_BLOOM_CELL * SGI_BLOOM_CELL; i += LANES) {
        uint32_t block = i / SGI_BLOCK_PIXELS, within = i % SGI_BLOCK_PIXELS;
        uint32_t x = left + block % 2 * SGI_BLOCK_SIZE, y = top + block / 2 * SGI_BLOCK_SIZE;
        vint place = vlane_index() + (int32_t)within;
        vint shown = (place % SGI_BLOCK_SIZE < (int32_t)(tile->width - x)) &
                     (place / SGI_BLOCK_SIZE < (int32_t)(tile->height - y));
        uint32_t first = sgi_tile_index(x, y) + within;
        sum = vadd3(sum, (vvec3){glare_of(shaded->radiance[0] + first, exposure, shown),
                                 glare_of(shaded->radiance[1] + first, exposure, shown),
                                 glare_of(shaded->radiance[2] + first, exposure, shown)});
    }
    sgi_glow total = {0};
    for (int lane = 0; lane < LANES && vany(sum.x + sum.y + sum.z > 0.0f); lane++)
        total += (sgi_glow){sum.x[lane], sum.y[lane], sum.z[lane], 0.0f};
    return total;
}

void SGI_KERNEL(sgi_sum_glare)(const sgi_pipeline *pipeline, const sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    const sgi_bloom_level *level = pipeline->bloom.levels;
    for (uint32_t y = 0; y < tile->height; y += SGI_BLOOM_CELL) {
        sgi_glow *row = level->cells + (size_t)(tile->y + y) / SGI_BLOOM_CELL * level->columns;
        for (uint32_t x = 0; x < tile->width; x += SGI_BLOOM_CELL)
            row[(tile->x + x) / SGI_BLOOM_CELL] = glare_of_cell(worker, x, y, pipeline->exposure);
    }
}

/* One channel along a row of corners, for the pixels from `x` on. */
VINLINE vfloat glow_along(const sgi_glow *corners, uint32_t x, int channel)
{
    const sgi_glow *left = corners + x / SGI_BLOOM_CELL;
    vfloat t = (vto_float(vlane_index()) + ((float)(x % SGI_BLOOM_CELL) + 0.5f)) / SGI_BLOOM_CELL;
    vfloat glow = vlerp(vsplat(left[0][channel]), vsplat(left[1][channel]), t);
    if (LANES > SGI_BLOOM_CELL)
        glow = vselect(t > 1.0f,
                       vlerp(vsplat(left[1][channel]), vsplat(left[2][channel]), t - 1.0f), glow);
    return glow;
}

/* The steps by which a glow raises a byte. Near enough, sRGB is the root of an offset square, and
 * the tone curve's slope is the square of what is left to white. */
VINLINE vint steps_of(vint byte, vfloat glow, vfloat rounding)
{
    const float offset = 0.055f * 255;
    vfloat level = vto_float(byte), left = 255.0f - level * level * (1.0f / 255),
           root = level + offset;
    vfloat steps = vsqrt(root * root + glow * left * left) - root;
    return vmin_int(vto_int(steps + rounding), 255 - byte);
}

/* Up to a cell's rows of one vector of columns. `top` and `bottom` are in the target's order. */
VINLINE void add_glow(const sgi_pipeline *pipeline, uint32_t x, uint32_t y, uint32_t rows,
                      vvec3 top, vvec3 bottom, size_t bytes)
{
    const sgi_frame *frame = &pipeline->frame;
    bool dithered = sgi_pipeline_has(pipeline, SGI_FEATURE_DITHER);
    vfloat columns = vto_float(vlane_index() + (int32_t)x) * dither_place(1.0f, 0.0f);
    for (uint32_t row = 0; row < rows; row++) {
        char *at = (char *)frame->pixels + (y + row) * frame->pitch + sizeof(uint32_t) * x;
        vvec3 glow = vlerp3(top, bottom, vsplat(((float)row + 0.5f) / SGI_BLOOM_CELL));
        vfloat rounding =
            dithered ? 0.999f * dither_noise(columns + dither_place(0.0f, (float)(y + row)))
                     : vsplat(0.5f);
        vint pixels = {0};
        memcpy(&pixels, at, bytes);
        pixels =
            (vint)((vuint)pixels + (vuint)(steps_of(pixels & 255, glow.x, rounding) |
                                           steps_of(pixels >> 8 & 255, glow.y, rounding) << 8 |
                                           steps_of(pixels >> 16 & 255, glow.z, rounding) << 16));
        memcpy(at, &pixels, bytes);
    }
}

VINLINE vvec3 seen_glow(const sgi_glow *corners, uint32_t x, int first_channel)
{
    vvec3 glow = {glow_along(corners, x, first_channel), glow_along(corners, x, 1),
                  glow_along(corners, x, 2 - first_channel)};
    return vmax3(vsub3(glow, vgrey3(vsplat(UNSEEN))), vgrey3(vsplat(0.0f)));
}

void SGI_KERNEL(sgi_add_bloom)(const sgi_pipeline *pipeline, uint32_t first_row, uint32_t end_row)
{
    const sgi_bloom_level *corners = &pipeline->bloom.corners;
    uint32_t width = pipeline->frame.width;
    int first_channel = pipeline->frame.format == SGI_TARGET_BGRA8 ? 2 : 0;
    for (uint32_t y = first_row; y < end_row; y += SGI_BLOOM_CELL) {
        const sgi_glow *above = corners->cells + (size_t)y / SGI_BLOOM_CELL * corners->columns;
        uint32_t rows = SGI_MIN(end_row - y, SGI_BLOOM_CELL);
        for (uint32_t x = 0; x < width; x += LANES) {
            vvec3 top = seen_glow(above, x, first_channel);
            vvec3 bottom = seen_glow(above + corners->columns, x, first_channel);
            vvec3 both = vadd3(top, bottom);
            if (!vany(both.x + both.y + both.z > 0.0f))
                continue;
            if (x + LANES <= width)
                add_glow(pipeline, x, y, rows, top, bottom, sizeof(vint));
            else
                add_glow(pipeline, x, y, rows, top, bottom, sizeof(uint32_t) * (width - x));
        }
    }
}
