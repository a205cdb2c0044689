/* Which tile a thread draws next. No picture depends on it.
 *
 * Each thread has a strip of the frame, so that it meets the same textures, triangles and shadow
 * pages again, and helps with the others when its own is done. Within a strip, the tiles that took
 * longest in the last frame come first and the quickest last, so that the threads finish together.
 */
#ifndef SGI_RENDER_SCHEDULE_H
#define SGI_RENDER_SCHEDULE_H

#include "base/memory.h"

#include <stdatomic.h>

/* A range of `order`. */
typedef struct sgi_strip {
    _Alignas(64) atomic_uint next;
    uint32_t end;
} sgi_strip;

typedef struct sgi_schedule {
    SGI_ARRAY(float) seconds; /* that each tile took, row by row: the caller fills it in */
    SGI_ARRAY(uint32_t) order;
    SGI_ARRAY(sgi_strip) strips;
} sgi_schedule;

/* False if memory runs out. */
bool sgi_schedule_fit(sgi_schedule *schedule, sgi_heap *heap, uint32_t tiles, uint32_t workers);

void sgi_schedule_start(sgi_schedule *schedule, uint32_t columns);

/* Call it once for each tile, from any threads at once. */
uint32_t sgi_schedule_take(const sgi_schedule *schedule, uint32_t worker);

#endif
