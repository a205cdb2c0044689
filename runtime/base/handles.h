/* Handles that go stale. Each is the next number of a counter whose cell in a table is free, so a
 * look-up is one read, and no number comes again until the counter has gone round its whole range.
 * The table stays at most half full. Doubling it cannot make two handles meet. */
#ifndef SGI_BASE_HANDLES_H
#define SGI_BASE_HANDLES_H

#include "base/memory.h"

/* The ranges lie above every index of a level, and apart. */
#define SGI_FIRST_RUNTIME_HANDLE 0x40000000u
#define SGI_FIRST_PIPELINE_HANDLE 0xc0000000u

typedef struct sgi_handle_cell {
    uint32_t handle; /* 0: free */
    uint32_t kind, slot;
} sgi_handle_cell;

typedef struct sgi_handles {
    uint32_t first, end; /* the range; to start a table, set these two alone */
    uint32_t issued;     /* the counter, from `first` */
    uint32_t count, size;
    sgi_handle_cell *cells;
} sgi_handles;

/* Makes room for `more` handles. False when memory runs out. */
SGI_SHARED bool sgi_handles_reserve(sgi_handles *table, sgi_heap *heap, size_t more);
/* There must be room. */
SGI_SHARED uint32_t sgi_handle_issue(sgi_handles *table, uint32_t kind, uint32_t slot);

/* Its slot, or SGI_NONE if it is stale, of another kind, or no handle at all. */
static inline uint32_t sgi_handle_find(const sgi_handles *table, uint32_t kind, uint32_t handle)
{
    if (!table->size || !handle)
        return SGI_NONE;
    const sgi_handle_cell *cell = &table->cells[handle & (table->size - 1)];
    return cell->handle == handle && cell->kind == kind ? cell->slot : SGI_NONE;
}

static inline void sgi_handle_revoke(sgi_handles *table, uint32_t handle)
{
    table->cells[handle & (table->size - 1)].handle = 0;
    table->count--;
}

#endif
