/* Building an alpha mask. Averaging alpha makes thin features fade, so each mip level gets the
 * cutoff at which it covers the same share as the full image. */
#include "render/raster/mask.h"

#include "base/types.h"
#include "render/sampler.h"

#include <math.h>

enum { VALUES = 256 };

/* The chain ends before a level that cannot come this near to the image's coverage, such as one in
 * which a fine mesh has blurred to an even grey. Aliasing is the lesser fault. */
#define COVERAGE_TOLERANCE 0.04f

static bool store_level(sgi_heap *heap, const sgi_texture *texture, const uint8_t *alpha,
                        sgi_mask_level *level)
{
    const uint32_t width = level->width, height = level->height, strips = width / SGI_MASK_STEP + 1;
    uint8_t *to = SGI_NEW(heap, uint8_t, (size_t)strips * (height + 2) * SGI_MASK_STRIP);
    level->strips = to;
    for (uint32_t strip = 0; to && strip < strips; strip++) {
        uint32_t columns[SGI_MASK_STRIP];
        for (int32_t x = 0; x < SGI_MASK_STRIP; x++)
            columns[x] =
                sgi_wrap_texel((int32_t)strip * SGI_MASK_STEP + x - 1, width, texture->wrap_u);
        for (int32_t y = -1; y <= (int32_t)height; y++) {
            const uint8_t *row = alpha + (size_t)sgi_wrap_texel(y, height, texture->wrap_v) * width;
            for (int x = 0; x < SGI_MASK_STRIP; x++)
                *to++ = row[columns[x]];
        }
    }
    return level->strips != NULL;
}

/* The share of the level that is at least each value, filtered as the rasteriser filters it. */
static void measure_coverage(const sgi_mask_level *level, float coverage[VALUES])
{
    uint32_t counts[VALUES] = {0};
    for (size_t x = 1; x <= level->width; x++) {
        const uint8_t *at = level->strips + x % SGI_MASK_STEP +
                            (x / SGI_MASK_STEP * (level->height + 2) + 1) * SGI_MASK_STRIP;
        for (uint32_t y = 0; y < level->height; y++, at += SGI_MASK_STRIP) {
            uint32_t left = 3u * at[0] + at[SGI_MASK_STRIP];
            uint32_t right = 3u * at[1] + at[SGI_MASK_STRIP + 1];
            counts[(3 * left + right + 8) / 16]++;
        }
    }
    uint32_t total = 0;
    for (int value = VALUES - 1; value >= 0; value--) {
        total += counts[value];
        coverage[value] = (float)total / (float)(level->width * level->height);
    }
}

/* Sets the cutoff in the middle of those that cover `target`, and returns how far off it is. */
static float match_coverage(sgi_mask_level *level, float target)
{
    float coverage[VALUES];
    measure_coverage(level, coverage);
    int high = VALUES - 1;
    while (high > 0 && coverage[high] < target)
        high--;
    int low = high;
    while (low > 0 && coverage[low - 1] == coverage[high])
        low--;
    level->cutoff = 0.5f * (float)(low + high - 1);
    return coverage[high] - target;
}

/* In place. */
static sgi_mask_level halve(uint8_t *alpha, const sgi_mask_level *from)
{
    sgi_mask_level half = {.width = SGI_MAX(from->width / 2, 1),
                           .height = SGI_MAX(from->height / 2, 1)};
    size_t right = from->width > 1, below = from->height > 1 ? from->width : 0;
    for (size_t y = 0; y < half.height; y++) {
        for (size_t x = 0; x < half.width; x++) {
            const uint8_t *at = alpha + 2 * y * from->width + 2 * x;
            alpha[y * half.width + x] =
                (uint8_t)((at[0] + at[right] + at[below] + at[below + right] + 2) / 4);
        }
    }
    return half;
}

static bool build_levels(sgi_heap *heap, sgi_mask *mask, uint8_t *alpha)
{
    sgi_mask_level *last = mask->levels;
    if (!store_level(heap, &mask->texture, alpha, last))
        return false;
    float coverage[VALUES];
    measure_coverage(last, coverage);
    float target = last->cutoff < VALUES - 1 ? coverage[(int)ceilf(fmaxf(last->cutoff, 0))] : 0;
    for (; last->width > 1 || last->height > 1; last++, mask->level_count++) {
        sgi_mask_level next = halve(alpha, last);
        if (!store_level(heap, &mask->texture, alpha, &next))
            return false;
        next.cutoff = last->cutoff;
        if (target > 0.0f && target < 1.0f && match_coverage(&next, target) > COVERAGE_TOLERANCE) {
            sgi_free(heap, next.strips);
            break;
        }
        last[1] = next;
    }
    return true;
}

sgi_mask *sgi_mask_new(sgi_heap *heap, const sgi_material *material, const uint32_t *pixels,
                       uint32_t width, uint32_t height)
{
    size_t texels = (size_t)width * height;
    sgi_mask *mask = SGI_NEW(heap, sgi_mask, 1);
    uint8_t *alpha = SGI_NEW(heap, uint8_t, texels);
    bool built = mask && alpha;
    if (built) {
        for (size_t i = 0; i < texels; i++)
            alpha[i] = (uint8_t)(pixels[i] >> 24);
        float cutoff =
            (VALUES - 1) * material->alpha_cutoff / fmaxf(material->base_color[3], 1e-9f);
        mask->texture = material->base_color_texture;
        mask->level_count = 1;
        mask->levels[0] = (sgi_mask_level){width, height, cutoff, NULL};
        built = build_levels(heap, mask, alpha);
    }
    sgi_free(heap, alpha);
    if (built)
        return mask;
    sgi_mask_free(heap, mask);
    return NULL;
}

void sgi_mask_free(sgi_heap *heap, sgi_mask *mask)
{
    for (uint32_t i = 0; mask && i < mask->level_count; i++)
        sgi_free(heap, mask->levels[i].strips);
    sgi_free(heap, mask);
}
