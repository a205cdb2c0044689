/* A page's texels and cells. */
#include "shadows/pages.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WINDOW = SGI_PAGE_CELL + 2 * SGI_PAGE_BORDER };

/* In texels: how far under every texel a point is surely in shadow, and the rounding within which
 * it is on the plane, toward the light and across it. */
#define FLOOR_MARGIN 1.0f
#define CEILING_MARGIN 0.1f
#define SLOPE_MARGIN 0.02f

/* A steeper plane is more likely a step than a surface. */
#define STEEPEST 32.0f

static float slope_at(const float *middle, int stride, float limit)
{
    float slope =
        (middle[stride * SGI_PAGE_CELL / 2] - middle[-stride * SGI_PAGE_CELL / 2]) / SGI_PAGE_CELL;
    return fabsf(slope) <= limit ? slope : 0.0f;
}

/* The plane has the slopes of the cell's middle. It is raised to clear every texel, and as much
 * again as they scatter, since a rough surface may have peaks between them. */
static sgi_shadow_cell bound_cell(const sgi_shadow_page *page, int x, int y, float angle)
{
    const float *window = page->depth + y * SGI_PAGE_SIZE + x;
    const float *middle = window + WINDOW / 2 * (SGI_PAGE_SIZE + 1);
    float texel = angle > 0.0f ? angle * *middle : 1.0f; /* as a depth */
    float slope_x = slope_at(middle, 1, STEEPEST * texel);
    float slope_y = slope_at(middle, SGI_PAGE_SIZE, STEEPEST * texel);
    float top[WINDOW], bottom[WINDOW], least[WINDOW]; /* the first two are off the plane */
    for (int column = 0; column < WINDOW; column++) {
        top[column] = -FLT_MAX;
        bottom[column] = least[column] = FLT_MAX;
        for (int row = 0; row < WINDOW; row++) {
            float depth = window[row * SGI_PAGE_SIZE + column];
            float off = depth - (slope_y * (float)row + slope_x * (float)column);
            top[column] = SGI_MAX(top[column], off);
            bottom[column] = SGI_MIN(bottom[column], off);
            least[column] = SGI_MIN(least[column], depth);
        }
    }
    for (int half = WINDOW / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; i++) {
            top[i] = SGI_MAX(top[i], top[i + half]);
            bottom[i] = SGI_MIN(bottom[i], bottom[i + half]);
            least[i] = SGI_MIN(least[i], least[i + half]);
        }
    }
    float shift = slope_x * (float)(x - SGI_PAGE_BORDER) + slope_y * (float)(y - SGI_PAGE_BORDER);
    float margin = CEILING_MARGIN * texel + SLOPE_MARGIN * (fabsf(slope_x) + fabsf(slope_y));
    return (sgi_shadow_cell){{slope_x, slope_y, top[0] + (top[0] - bottom[0]) - shift - margin},
                             least[0] - FLOOR_MARGIN * texel};
}

void sgi_page_store(sgi_shadow_page *page, const float *blocks, float angle)
{
    for (uint32_t y = 0; y < SGI_PAGE_SIZE; y++)
        for (uint32_t x = 0; x < SGI_PAGE_SIZE; x += SGI_BLOCK_SIZE)
            memcpy(page->depth + y * SGI_PAGE_SIZE + x, blocks + sgi_tile_index(x, y),
                   SGI_BLOCK_SIZE * sizeof *blocks);
    for (int row = 0; row < SGI_PAGE_STEP / SGI_PAGE_CELL; row++)
        for (int column = 0; column < SGI_PAGE_STEP / SGI_PAGE_CELL; column++)
            page->cells[row * SGI_PAGE_CELLS + column] =
                bound_cell(page, column * SGI_PAGE_CELL, row * SGI_PAGE_CELL, angle);
}

void sgi_page_load(const sgi_shadow_page *page, float *blocks)
{
    for (uint32_t y = 0; y < SGI_PAGE_SIZE; y++)
        for (uint32_t x = 0; x < SGI_PAGE_SIZE; x += SGI_BLOCK_SIZE)
            memcpy(blocks + sgi_tile_index(x, y), page->depth + y * SGI_PAGE_SIZE + x,
                   SGI_BLOCK_SIZE * sizeof *blocks);
}
