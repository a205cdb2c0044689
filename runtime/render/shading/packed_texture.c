/* Building a packed texture: its maps are decoded, stretched to one size and interleaved; then each
 * mip level is averaged from the last, in linear light, and cut into strips. Mipmaps are from
 * Williams, "Pyramidal Parametrics", 1983. */
#include "render/shading/packed_texture.h"

#include "base/error.h"
#include "image/decode.h"
#include "render/sampler.h"

#include <math.h>
#include <string.h>

/* Fine enough that each sRGB byte, the darkest too, has entries of its own. */
enum { LINEAR_STEPS = 8192 };

typedef struct srgb_tables {
    uint16_t to_linear[256];
    uint8_t to_encoded[LINEAR_STEPS];
} srgb_tables;

typedef struct texel {
    uint8_t bytes[SGI_PACKED_CHANNELS];
} texel;

/* One level, row by row. */
typedef struct mip_level {
    uint32_t width, height;
    texel *texels;
} mip_level;

/* Which channels of a map's image go to which bytes of the packed texture. */
static const struct {
    uint8_t from, to, count;
} PLACES[SGI_MAP_COUNT] = {
    [SGI_MAP_BASE_COLOR] = {0, SGI_PACKED_COLOR, 4},
    [SGI_MAP_NORMAL] = {0, SGI_PACKED_NORMAL, 2},
    [SGI_MAP_METALLIC_ROUGHNESS] = {1, SGI_PACKED_ROUGHNESS, 2},
    [SGI_MAP_OCCLUSION] = {0, SGI_PACKED_ALPHA, 1}, /* after the base colour, over its alpha */
    [SGI_MAP_EMISSION] = {0, SGI_PACKED_COLOR, 3},
};

static void fill_tables(srgb_tables *tables)
{
    for (int i = 0; i < 256; i++)
        tables->to_linear[i] =
            (uint16_t)lrintf(sgi_srgb_to_linear((float)i / 255.0f) * (LINEAR_STEPS - 1));
    for (int i = 0, nearest = 0; i < LINEAR_STEPS; i++) {
        if (nearest < 255 && 2 * i > tables->to_linear[nearest] + tables->to_linear[nearest + 1])
            nearest++;
        tables->to_encoded[i] = (uint8_t)nearest;
    }
}

/* ---- The first level ---- */

/* By a fraction of 256, two channels at a time. */
static uint32_t mix_pixels(uint32_t a, uint32_t b, uint32_t fraction)
{
    const uint32_t even = 0x00ff00ffu, half = 0x00800080u;
    uint32_t red_blue = (a & even) * (256 - fraction) + (b & even) * fraction + half;
    uint32_t green_alpha = (a >> 8 & even) * (256 - fraction) + (b >> 8 & even) * fraction + half;
    return (red_blue >> 8 & even) | (green_alpha & ~even);
}

typedef struct linear_taps {
    uint32_t low, high, fraction;
} linear_taps;

static linear_taps taps_for(uint32_t index, uint32_t size, uint32_t source_size, sgi_wrap wrap,
                            sgi_filter filter)
{
    /* In 256ths of a source texel, counted from texel -1. */
    uint32_t place = (uint32_t)((2 * (uint64_t)index + 1) * source_size * 128 / size) + 128;
    if (filter == SGI_FILTER_NEAREST)
        place = (place + 128) & ~255u;
    int32_t high = (int32_t)(place >> 8);
    return (linear_taps){sgi_wrap_texel(high - 1, source_size, wrap),
                         sgi_wrap_texel(high, source_size, wrap), place & 255};
}

static uint32_t stretched_pixel(const sgi_bitmap *bitmap, const mip_level *target, uint32_t column,
                                uint32_t row, const sgi_texture_contents *contents)
{
    linear_taps x =
        taps_for(column, target->width, bitmap->width, contents->wrap[0], contents->filter);
    linear_taps y =
        taps_for(row, target->height, bitmap->height, contents->wrap[1], contents->filter);
    const uint32_t *top = bitmap->pixels + (size_t)y.low * bitmap->width;
    const uint32_t *bottom = bitmap->pixels + (size_t)y.high * bitmap->width;
    return mix_pixels(mix_pixels(top[x.low], top[x.high], x.fraction),
                      mix_pixels(bottom[x.low], bottom[x.high], x.fraction), y.fraction);
}

static inline void place_pixel(texel *to, uint64_t pixel, sgi_map map)
{
    uint64_t word, mask = (((uint64_t)1 << 8 * PLACES[map].count) - 1) << 8 * PLACES[map].to;
    memcpy(&word, to, sizeof word);
    word = (word & ~mask) | (pixel >> 8 * PLACES[map].from << 8 * PLACES[map].to & mask);
    memcpy(to, &word, sizeof word);
}

static void place_map(const mip_level *target, const sgi_bitmap *bitmap, sgi_map map,
                      const sgi_texture_contents *contents)
{
    texel *to = target->texels;
    if (bitmap->width == target->width && bitmap->height == target->height) {
        const uint32_t *from = bitmap->pixels;
        for (size_t i = 0, count = (size_t)target->width * target->height; i < count; i++)
            place_pixel(to + i, from[i], map);
        return;
    }
    for (uint32_t y = 0; y < target->height; y++)
        for (uint32_t x = 0; x < target->width; x++)
            place_pixel(to++, stretched_pixel(bitmap, target, x, y, contents), map);
}

static sgi_result interleave(const sgi_texture_contents *contents, const sgi_world *world,
                             sgi_heap *scratch, mip_level *result, sgi_error *error)
{
    sgi_bitmap bitmaps[SGI_MAP_COUNT] = {0};
    *result = (mip_level){1, 1, NULL};
    for (int map = 0; map < SGI_MAP_COUNT; map++) {
        const sgi_image image = sgi_world_image(world, contents->images[map]);
        if (contents->images[map])
            SGI_TRY(sgi_image_decode_from(world->level, contents->images[map], &image, scratch,
                                          &bitmaps[map], error));
        result->width = SGI_MAX(result->width, bitmaps[map].width);
        result->height = SGI_MAX(result->height, bitmaps[map].height);
    }
    result->texels = SGI_NEW(scratch, texel, (size_t)result->width * result->height);
    if (!result->texels)
        return SGI_OUT_OF_MEMORY(error);
    for (int map = 0; map < SGI_MAP_COUNT; map++) {
        if (bitmaps[map].pixels)
            place_map(result, &bitmaps[map], (sgi_map)map, contents);
        sgi_free(scratch, bitmaps[map].pixels);
    }
    return SGI_OK;
}

/* The filter mixes in the colour of a clear texel, which is often black and would leave a dark rim.
 * So it takes that of its most solid neighbour. */
static void bleed_colors(const mip_level *level)
{
    for (size_t y = 0; y < level->height; y++)
        for (size_t x = 0; x < level->width; x++) {
            texel *own = &level->texels[y * level->width + x];
            const texel *best = own;
            if (own->bytes[SGI_PACKED_ALPHA])
                continue;
            for (size_t row = y - (y > 0); row <= y + 1 && row < level->height; row++)
                for (size_t column = x - (x > 0); column <= x + 1 && column < level->width;
                     column++) {
                    const texel *other = &level->texels[row * level->width + column];
                    if (other->bytes[SGI_PACKED_ALPHA] > best->bytes[SGI_PACKED_ALPHA])
                        best = other;
                }
            memmove(own->bytes, best->bytes, SGI_PACKED_ALPHA);
        }
}

/* ---- Mipmaps ---- */

typedef struct texel_sum {
    uint32_t channels[SGI_PACKED_CHANNELS]; /* colour is linear, times its weight */
    uint32_t color_weight, normal_squares, count;
} texel_sum;

static inline void add_texel(texel_sum *sum, texel value, bool has_alpha, const srgb_tables *tables)
{
    const uint8_t *bytes = value.bytes, *normal = bytes + SGI_PACKED_NORMAL;
    uint32_t weight = has_alpha ? bytes[SGI_PACKED_ALPHA] + 1u : 1u;
    for (int c = 0; c < SGI_PACKED_ALPHA; c++)
        sum->channels[c] += tables->to_linear[bytes[c]] * weight;
    for (int c = SGI_PACKED_ALPHA; c < SGI_PACKED_CHANNELS; c++)
        sum->channels[c] += bytes[c];
    sum->color_weight += weight;
    sum->normal_squares += (uint32_t)(normal[0] * normal[0] + normal[1] * normal[1]);
    sum->count++;
}

/* Bumps that a level is too small for become roughness, so that their highlights do not sparkle:
 * the variance of the normals adds to GGX's alpha squared (after Toksvig, "Mipmapping Normal Maps",
 * 2005). */
static inline texel mean_texel(const texel_sum *sum, const srgb_tables *tables)
{
    float share = 1.0f / (float)sum->count, color_share = 1.0f / (float)sum->color_weight;
    float means[SGI_PACKED_CHANNELS];
    texel mean;
    for (int c = 0; c < SGI_PACKED_ALPHA; c++)
        mean.bytes[c] = tables->to_encoded[(int)((float)sum->channels[c] * color_share + 0.5f)];
    for (int c = SGI_PACKED_ALPHA; c < SGI_PACKED_CHANNELS; c++)
        means[c] = (float)sum->channels[c] * share;

    float x = means[SGI_PACKED_NORMAL], y = means[SGI_PACKED_NORMAL + 1];
    float variance = ((float)sum->normal_squares * share - x * x - y * y) / (127.0f * 127.0f);
    float alpha = means[SGI_PACKED_ROUGHNESS] * means[SGI_PACKED_ROUGHNESS] / (255.0f * 255.0f);
    float alpha2 = alpha * alpha + SGI_MAX(variance, 0.0f);
    means[SGI_PACKED_ROUGHNESS] = 255.0f * sqrtf(sqrtf(SGI_MIN(alpha2, 1.0f)));

    /* lrintf rounds halves to even, so the levels do not drift upward. */
    for (int c = SGI_PACKED_ALPHA; c < SGI_PACKED_CHANNELS; c++)
        mean.bytes[c] = (uint8_t)lrintf(means[c]);
    return mean;
}

static uint32_t halved(uint32_t size)
{
    return SGI_MAX(size / 2, 1u);
}

/* Where a texel of the next level starts. An odd size gives its middle texel three sources. */
static uint32_t source_start(uint32_t index, uint32_t size)
{
    return size == 1 ? index : 2 * index + (size & 1 && index > size / 4);
}

/* In place: each texel is written before all that are still to be read. */
static void shrink(mip_level *level, bool has_alpha, const srgb_tables *tables)
{
    mip_level from = *level;
    level->width = halved(from.width);
    level->height = halved(from.height);
    texel *to = level->texels;
    for (uint32_t y = 0; y < level->height; y++) {
        uint32_t top = source_start(y, from.height), bottom = source_start(y + 1, from.height);
        for (uint32_t x = 0; x < level->width; x++) {
            uint32_t left = source_start(x, from.width), right = source_start(x + 1, from.width);
            texel_sum sum = {0};
            for (size_t row = top; row < bottom; row++)
                for (uint32_t column = left; column < right; column++)
                    add_texel(&sum, from.texels[row * from.width + column], has_alpha, tables);
            *to++ = mean_texel(&sum, tables);
        }
    }
}

/* ---- Strips ---- */

static uint32_t strip_count(uint32_t width)
{
    return width / SGI_STRIP_WIDTH + 1;
}

static void store_strips(uint64_t *to, const mip_level *level, const sgi_wrap wrap[2])
{
    for (uint32_t strip = 0; strip < strip_count(level->width); strip++) {
        uint32_t columns[SGI_STRIP_PITCH];
        for (uint32_t i = 0; i < SGI_STRIP_PITCH; i++)
            columns[i] =
                sgi_wrap_texel((int32_t)(strip * SGI_STRIP_WIDTH + i) - 1, level->width, wrap[0]);
        for (int32_t y = -1; y <= (int32_t)level->height; y++) {
            const texel *row =
                level->texels + (size_t)sgi_wrap_texel(y, level->height, wrap[1]) * level->width;
            for (int i = 0; i < SGI_STRIP_PITCH; i++, to++) {
                memcpy(to, &row[columns[i]], sizeof *to);
                *to ^= SGI_PACKED_SIGNS;
            }
        }
    }
}

/* Returns the number of texels. */
static size_t lay_out_levels(sgi_packed_texture *packed, uint32_t width, uint32_t height)
{
    size_t first = 0, size = 0;
    for (int level = 0; level < SGI_PACKED_LEVELS; level++) {
        packed->first[level] = (uint32_t)first;
        packed->width[level] = (float)width;
        packed->height[level] = (float)height;
        size = (size_t)strip_count(width) * (height + 2) * SGI_STRIP_PITCH;
        if (width > 1 || height > 1)
            first += size;
        width = halved(width);
        height = halved(height);
    }
    return first + size;
}

static sgi_result store_levels(sgi_packed_texture *packed, mip_level *level, sgi_heap *heap,
                               sgi_error *error)
{
    packed->texels = SGI_NEW(heap, uint64_t, lay_out_levels(packed, level->width, level->height));
    if (!packed->texels)
        return SGI_OUT_OF_MEMORY(error);
    srgb_tables tables;
    fill_tables(&tables);
    if (packed->contents.bleeds)
        bleed_colors(level);
    store_strips(packed->texels, level, packed->contents.wrap);
    for (int i = 1; level->width > 1 || level->height > 1; i++) {
        shrink(level, packed->contents.has_alpha, &tables);
        store_strips(packed->texels + packed->first[i], level, packed->contents.wrap);
    }
    return SGI_OK;
}

sgi_result sgi_packed_texture_build(sgi_packed_texture *packed, const sgi_world *world,
                                    sgi_heap *heap, sgi_error *error)
{
    sgi_heap scratch;
    sgi_heap_init_like(&scratch, heap);
    mip_level first;
    sgi_result result = interleave(&packed->contents, world, &scratch, &first, error);
    if (result == SGI_OK)
        result = store_levels(packed, &first, heap, error);
    sgi_heap_clear(&scratch);
    return result;
}
