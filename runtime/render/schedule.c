#include "render/schedule.h"

#include <string.h>

/* Tiles are only put in classes, within which neighbours follow one another. */
enum { SLOW, USUAL, QUICK, CLASSES };

/* The mean time is multiplied and divided by this for the bounds of a usual tile. */
static const float SPREAD = 1.5f;

bool sgi_schedule_fit(sgi_schedule *schedule, sgi_heap *heap, uint32_t tiles, uint32_t workers)
{
    bool known = schedule->seconds.count == tiles;
    if (!SGI_RESIZE(heap, schedule->order, tiles) || !SGI_RESIZE(heap, schedule->strips, workers) ||
        !SGI_RESIZE(heap, schedule->seconds, tiles))
        return false;
    if (!known)
        memset(schedule->seconds.at, 0, tiles * sizeof *schedule->seconds.at);
    return true;
}

/* Down the first column, up the second, and so on. */
static uint32_t tile_along_path(uint32_t step, uint32_t columns, uint32_t rows)
{
    uint32_t column = step / rows, row = column % 2 ? rows - 1 - step % rows : step % rows;
    return row * columns + column;
}

static int class_of(float seconds, float mean)
{
    return seconds > mean * SPREAD ? SLOW : seconds * SPREAD < mean ? QUICK : USUAL;
}

void sgi_schedule_start(sgi_schedule *schedule, uint32_t columns)
{
    const uint32_t tiles = schedule->order.count, strips = schedule->strips.count;
    float mean = 0.0f;
    for (uint32_t tile = 0; tile < tiles; tile++)
        mean += schedule->seconds.at[tile] / (float)tiles;
    uint32_t listed = 0;
    for (uint32_t i = 0; i < strips; i++) {
        const uint32_t first = listed, end = (uint32_t)((uint64_t)tiles * (i + 1) / strips);
        atomic_init(&schedule->strips.at[i].next, first);
        schedule->strips.at[i].end = end;
        for (int wanted = 0; wanted < CLASSES; wanted++)
            for (uint32_t step = first; step < end; step++) {
                uint32_t tile = tile_along_path(step, columns, tiles / columns);
                if (class_of(schedule->seconds.at[tile], mean) == wanted)
                    schedule->order.at[listed++] = tile;
            }
    }
}

static uint32_t tiles_left(const sgi_strip *strip)
{
    uint32_t next = atomic_load_explicit(&strip->next, memory_order_relaxed);
    return next < strip->end ? strip->end - next : 0;
}

uint32_t sgi_schedule_take(const sgi_schedule *schedule, uint32_t worker)
{
    for (sgi_strip *strip = &schedule->strips.at[worker];;) {
        uint32_t next = atomic_fetch_add_explicit(&strip->next, 1, memory_order_relaxed);
        if (next < strip->end)
            return schedule->order.at[next];
        for (sgi_strip *other = schedule->strips.at; other < SGI_END(schedule->strips); other++)
            if (tiles_left(other) > tiles_left(strip))
                strip = other;
    }
}
