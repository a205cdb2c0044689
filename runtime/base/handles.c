#include "base/handles.h"

enum { LEAST_CELLS = 16, MOST_CELLS = 1 << 28 };

bool sgi_handles_reserve(sgi_handles *table, sgi_heap *heap, size_t more)
{
    size_t needed = 2 * (table->count + more);
    if (needed <= table->size)
        return true;
    if (needed > MOST_CELLS)
        return false;
    uint32_t size = LEAST_CELLS;
    while (size < needed)
        size *= 2;
    sgi_handle_cell *cells = SGI_NEW(heap, sgi_handle_cell, size);
    if (!cells)
        return false;
    for (uint32_t i = 0; i < table->size; i++)
        if (table->cells[i].handle)
            cells[table->cells[i].handle & (size - 1)] = table->cells[i];
    sgi_free(heap, table->cells);
    table->cells = cells;
    table->size = size;
    return true;
}

uint32_t sgi_handle_issue(sgi_handles *table, uint32_t kind, uint32_t slot)
{
    for (;;) {
        uint32_t handle = table->first + table->issued;
        table->issued = handle + 1 == table->end ? 0 : table->issued + 1;
        sgi_handle_cell *cell = &table->cells[handle & (table->size - 1)];
        if (!cell->handle) {
            *cell = (sgi_handle_cell){handle, kind, slot};
            table->count++;
            return handle;
        }
    }
}
