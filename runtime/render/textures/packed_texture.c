/* Building a packed texture: its maps are decoded, stretched to one size and interleaved; then each
 * mip level is averaged from the last, in linear light, and cut into pages. Mipmaps are from
 * Williams, "Pyramidal Parametrics", 1983. */
#include "render/textures/packed_texture.h"

#include "base/error.h"
#include "image/decode.h"
#include "render/sampler.h"
#include "render/textures/codec.h"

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
    uint32_t red, green, blue; /* linear, times their weight */
    uint64_t even, odd;        /* those bytes of the texels, in 16 bits each */
    uint32_t color_weight, normal_squares, count;
} texel_sum;

static inline void add_texel(texel_sum *sum, const texel *value, bool has_alpha,
                             const srgb_tables *tables)
{
    const uint8_t *bytes = value->bytes, *normal = bytes + SGI_PACKED_NORMAL;
    const uint32_t weight = has_alpha ? bytes[SGI_PACKED_ALPHA] + 1u : 1u;
    uint64_t word;
    memcpy(&word, value, sizeof word);
    sum->red += tables->to_linear[bytes[0]] * weight;
    sum->green += tables->to_linear[bytes[1]] * weight;
    sum->blue += tables->to_linear[bytes[2]] * weight;
    sum->even += word & 0x00ff00ff00ff00ffu;
    sum->odd += word >> 8 & 0x00ff00ff00ff00ffu;
    sum->color_weight += weight;
    sum->normal_squares += (uint32_t)(normal[0] * normal[0] + normal[1] * normal[1]);
    sum->count++;
}

static inline float channel_mean(const texel_sum *sum, int channel)
{
    uint16_t total = (uint16_t)((channel & 1 ? sum->odd : sum->even) >> channel / 2 * 16);
    return (float)total * (1.0f / (float)sum->count);
}

static inline uint8_t color_mean(const texel_sum *sum, uint32_t total, const srgb_tables *tables)
{
    return tables->to_encoded[(int)((float)total * (1.0f / (float)sum->color_weight) + 0.5f)];
}

/* Bumps that a level is too small for become roughness, so that their highlights do not sparkle:
 * the variance of the normals adds to GGX's alpha squared (after Toksvig, "Mipmapping Normal Maps",
 * 2005). */
static inline void store_mean(texel *to, const texel_sum *sum, const srgb_tables *tables)
{
    float x = channel_mean(sum, SGI_PACKED_NORMAL), y = channel_mean(sum, SGI_PACKED_NORMAL + 1);
    float variance = (float)sum->normal_squares * (1.0f / (float)sum->count) - x * x - y * y;
    float alpha = glm_pow2(channel_mean(sum, SGI_PACKED_ROUGHNESS) * (1.0f / 255.0f));
    float alpha2 = alpha * alpha + SGI_MAX(variance, 0.0f) * (1.0f / (127.0f * 127.0f));

    /* lrintf rounds halves to even, so the levels do not drift upward. */
    uint8_t *bytes = to->bytes;
    bytes[0] = color_mean(sum, sum->red, tables);
    bytes[1] = color_mean(sum, sum->green, tables);
    bytes[2] = color_mean(sum, sum->blue, tables);
    bytes[SGI_PACKED_ALPHA] = (uint8_t)lrintf(channel_mean(sum, SGI_PACKED_ALPHA));
    bytes[SGI_PACKED_NORMAL] = (uint8_t)lrintf(x);
    bytes[SGI_PACKED_NORMAL + 1] = (uint8_t)lrintf(y);
    bytes[SGI_PACKED_ROUGHNESS] = (uint8_t)SGI_MIN(lrintf(255.0f * sqrtf(sqrtf(alpha2))), 255);
    bytes[SGI_PACKED_METALLIC] = (uint8_t)lrintf(channel_mean(sum, SGI_PACKED_METALLIC));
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
                    add_texel(&sum, &from.texels[row * from.width + column], has_alpha, tables);
            store_mean(to++, &sum, tables);
        }
    }
}

/* ---- Pages ---- */

/* A texture of up to the first many texels is left plain. So are the levels of any other that have
 * up to the second. */
enum { SMALL_TEXTURE = 256 * 256, SMALL_LEVEL = 64 * 64 };

static uint32_t pages_along(uint32_t size)
{
    return size / SGI_TEXTURE_PAGE_STEP + 1;
}

static void lay_out_levels(sgi_packed_texture *packed, uint32_t width, uint32_t height)
{
    const bool plain = packed->contents.of_effect || width * height <= SMALL_TEXTURE;
    packed->width = (float)width;
    packed->height = (float)height;
    for (int level = SGI_PACKED_LEVELS - 1; level >= 0; level--) {
        uint32_t across = SGI_MAX(width >> level, 1u), down = SGI_MAX(height >> level, 1u);
        if (across == 1 && down == 1)
            packed->page_count = 0;
        packed->sizes[level] = across | down << 16;
        packed->pages[level] = packed->page_count | pages_along(across) << SGI_PAGE_NUMBER_BITS;
        packed->page_count += pages_along(across) * pages_along(down);
        if (plain || across * down <= SMALL_LEVEL)
            packed->plain_pages = packed->page_count;
    }
}

static void cut_page(const mip_level *level, const sgi_wrap wrap[2], uint32_t page, uint64_t *to)
{
    const int32_t left = (int32_t)(page % pages_along(level->width) * SGI_TEXTURE_PAGE_STEP) - 1;
    const int32_t top = (int32_t)(page / pages_along(level->width) * SGI_TEXTURE_PAGE_STEP) - 1;
    uint32_t columns[SGI_TEXTURE_PAGE_SIDE];
    for (int32_t x = 0; x < SGI_TEXTURE_PAGE_SIDE; x++)
        columns[x] = sgi_wrap_texel(left + x, level->width, wrap[0]);
    for (int32_t y = 0; y < SGI_TEXTURE_PAGE_SIDE; y++) {
        const texel *row =
            level->texels + (size_t)sgi_wrap_texel(top + y, level->height, wrap[1]) * level->width;
        for (int x = 0; x < SGI_TEXTURE_PAGE_SIDE; x++, to++) {
            memcpy(to, &row[columns[x]], sizeof *to);
            *to ^= SGI_PACKED_SIGNS;
        }
    }
}

typedef struct page_store {
    sgi_packed_texture *packed;
    sgi_heap *scratch;
    SGI_ARRAY(uint8_t) coded;
} page_store;

static bool store_level(page_store *store, const mip_level *level, int index)
{
    const sgi_packed_texture *packed = store->packed;
    /* Each level costs a quarter of the last, so it can afford to be finer. */
    const bool exact = index == 0 && packed->contents.filter == SGI_FILTER_NEAREST;
    const float coarseness = exact ? 0.0f : index == 0 ? 1.0f : index == 1 ? 0.75f : 0.4f;
    for (uint32_t i = 0; i < pages_along(level->width) * pages_along(level->height); i++) {
        size_t page = packed->pages[index] % (1u << SGI_PAGE_NUMBER_BITS) + i;
        if (page < packed->plain_pages) {
            cut_page(level, packed->contents.wrap, i, packed->texels + page * SGI_TEXELS_IN_PAGE);
            continue;
        }
        uint64_t texels[SGI_TEXELS_IN_PAGE];
        uint8_t coded[SGI_MOST_CODED_BYTES];
        cut_page(level, packed->contents.wrap, i, texels);
        packed->starts[page - packed->plain_pages] = store->coded.count;
        if (!SGI_APPEND(store->scratch, store->coded, coded,
                        sgi_texels_encode(texels, coarseness, coded)))
            return false;
    }
    return true;
}

/* From the texels that lie on a coarse lattice. */
static float measure_least_roughness(const mip_level *level)
{
    enum { SAMPLES_ALONG = 127, ONE_IN = 20 };
    uint32_t counts[256] = {0}, total = 0, value = 0;
    for (size_t y = 0; y < level->height; y += level->height / SAMPLES_ALONG | 1)
        for (size_t x = 0; x < level->width; x += level->width / SAMPLES_ALONG | 1, total++)
            counts[level->texels[y * level->width + x].bytes[SGI_PACKED_ROUGHNESS]]++;
    for (uint32_t below = counts[0]; below <= total / ONE_IN; below += counts[value])
        value++;
    return (float)value / 255.0f;
}

static bool store_levels(sgi_packed_texture *packed, mip_level *level, uint32_t threads,
                         sgi_heap *heap, sgi_heap *scratch)
{
    lay_out_levels(packed, level->width, level->height);
    const uint32_t coded_pages = packed->page_count - packed->plain_pages;
    packed->texels = SGI_NEW(heap, uint64_t, (size_t)packed->plain_pages * SGI_TEXELS_IN_PAGE);
    packed->starts = coded_pages ? SGI_NEW(heap, uint32_t, coded_pages) : NULL;
    if (!packed->texels || (coded_pages && !packed->starts))
        return false;
    packed->least_roughness = measure_least_roughness(level);
    srgb_tables tables;
    fill_tables(&tables);
    if (packed->contents.of_effect)
        bleed_colors(level);
    page_store store = {.packed = packed, .scratch = scratch};
    bool stored = store_level(&store, level, 0);
    for (int i = 1; stored && (level->width > 1 || level->height > 1); i++) {
        shrink(level, packed->contents.has_alpha, &tables);
        stored = store_level(&store, level, i);
    }
    if (!stored || !coded_pages)
        return stored;
    packed->coded = SGI_NEW(heap, uint8_t, (size_t)store.coded.count + SGI_CODED_OVERREAD);
    packed->slots = SGI_NEW(heap, uint16_t, (size_t)threads * packed->page_count);
    if (packed->coded)
        memcpy(packed->coded, store.coded.at, store.coded.count);
    return packed->coded && packed->slots;
}

sgi_result sgi_packed_texture_build(sgi_packed_texture *packed, const sgi_world *world,
                                    uint32_t threads, sgi_heap *heap, sgi_error *error)
{
    sgi_heap scratch;
    sgi_heap_init_like(&scratch, heap);
    mip_level first;
    sgi_result result = interleave(&packed->contents, world, &scratch, &first, error);
    if (result == SGI_OK && !store_levels(packed, &first, threads, heap, &scratch)) {
        sgi_packed_texture_free(packed, heap);
        result = SGI_OUT_OF_MEMORY(error);
    }
    sgi_heap_clear(&scratch);
    return result;
}

void sgi_packed_texture_free(sgi_packed_texture *packed, sgi_heap *heap)
{
    sgi_free(heap, packed->texels);
    sgi_free(heap, packed->starts);
    sgi_free(heap, packed->coded);
    sgi_free(heap, packed->slots);
    *packed = (sgi_packed_texture){.contents = packed->contents};
}
