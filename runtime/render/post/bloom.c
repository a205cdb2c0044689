/* The glare is halved in size again and again, and the levels are added up on the way back, after
 * Jimenez, "Next Generation Post Processing in Call of Duty: Advanced Warfare", 2014. With the same
 * energy in each, the glow falls with the square of the distance, as that of the eye does. */
#include "render/post/bloom.h"

#include "base/types.h"

/* The coarsest level has at most this many cells on the frame's shorter side. */
enum { COARSEST_CELLS = 12 };

/* The share of the glare that spreads. */
static const float STRENGTH = 0.03f;

bool sgi_bloom_fit(sgi_bloom *bloom, sgi_heap *heap, uint32_t width, uint32_t height)
{
    sgi_bloom_level level = {.columns = (width + SGI_BLOOM_CELL - 1) / SGI_BLOOM_CELL,
                             .rows = (height + SGI_BLOOM_CELL - 1) / SGI_BLOOM_CELL};
    sgi_bloom_level corners = {.columns = level.columns + 2, .rows = level.rows + 1};
    size_t size = (size_t)corners.columns * corners.rows;
    if (!SGI_RESERVE(heap, bloom->memory, 3 * size))
        return false;
    corners.cells = bloom->memory.at;
    bloom->corners = corners;
    level.cells = corners.cells + size;
    for (bloom->level_count = 0;;) {
        bloom->levels[bloom->level_count++] = level;
        if (SGI_MIN(level.columns, level.rows) <= COARSEST_CELLS)
            return true;
        level = (sgi_bloom_level){(level.columns + 1) / 2, (level.rows + 1) / 2,
                                  level.cells + (size_t)level.columns * level.rows};
    }
}

/* Past its edge, a level repeats its last cell. */
static uint32_t inside(int32_t index, uint32_t count)
{
    return SGI_MIN((uint32_t)SGI_MAX(index, 0), count - 1);
}

static const sgi_glow *row_of(const sgi_bloom_level *level, int32_t y)
{
    return level->cells + (size_t)inside(y, level->rows) * level->columns;
}

static sgi_glow binomial(const sgi_glow *const rows[4], uint32_t x)
{
    return rows[0][x] + rows[3][x] + 3.0f * (rows[1][x] + rows[2][x]);
}

/* Each cell of `to` is a binomial mean of 4x4 of `from`, about a corner `step` cells on from the
 * last. The first of those corners is `first` cells from the edge. */
static void blur(const sgi_bloom_level *from, const sgi_bloom_level *to, int32_t first,
                 int32_t step, float gain)
{
    sgi_glow *out = to->cells;
    for (int32_t y = first; y < first + step * (int32_t)to->rows; y += step) {
        const sgi_glow *const rows[4] = {row_of(from, y - 2), row_of(from, y - 1), row_of(from, y),
                                         row_of(from, y + 1)};
        sgi_glow a, b = binomial(rows, 0), c = b, d = binomial(rows, inside(first, from->columns));
        for (int32_t x = first, next = first + 1; x < first + step * (int32_t)to->columns;
             x += step) {
            do {
                a = b, b = c, c = d;
                d = binomial(rows, inside(next, from->columns));
            } while (next++ <= x);
            *out++ = (a + d + 3.0f * (b + c)) * (gain / 64.0f);
        }
    }
}

static void add_enlarged(const sgi_bloom_level *from, const sgi_bloom_level *to)
{
    sgi_glow *out = to->cells;
    for (int32_t y = 0; y < (int32_t)to->rows; y++) {
        const sgi_glow *own = row_of(from, y / 2), *other = row_of(from, y / 2 + (y % 2 ? 1 : -1));
        for (int32_t x = 0; x < (int32_t)to->columns; x++) {
            uint32_t beside = inside(x / 2 + (x % 2 ? 1 : -1), from->columns);
            *out++ += (9.0f * own[x / 2] + 3.0f * (own[beside] + other[x / 2]) + other[beside]) *
                      (1.0f / 16);
        }
    }
}

bool sgi_bloom_spread(sgi_bloom *bloom)
{
    const sgi_bloom_level *levels = bloom->levels;
    uint32_t count = bloom->level_count;
    for (uint32_t i = 1; i < count; i++)
        blur(&levels[i - 1], &levels[i], 1, 2, 1.0f);
    sgi_glow sum = {0};
    for (uint32_t i = 0; i < levels[count - 1].columns * levels[count - 1].rows; i++)
        sum += levels[count - 1].cells[i];
    if (sum[0] + sum[1] + sum[2] == 0.0f)
        return false;
    for (uint32_t i = count - 1; i > 0; i--)
        add_enlarged(&levels[i], &levels[i - 1]);
    blur(levels, &bloom->corners, 0, 1,
         STRENGTH / (float)(count * SGI_BLOOM_CELL * SGI_BLOOM_CELL));
    return true;
}
