/* Sizes are rounded up to one of four classes between each power of two and the next, which wastes
 * a fifth at most. */
#include "base/recycler.h"

enum { LEAST_SIZE = 64 };

/* Lies just before the bytes that are handed out. */
typedef struct sgi_kept_block {
    struct sgi_kept_block *next;
    size_t size_class;
} sgi_kept_block;

static void *allocate(void *user, size_t size)
{
    sgi_recycler *recycler = user;
    unsigned long long last = SGI_MAX(size, LEAST_SIZE) - 1;
    size_t shift = (size_t)(63 - __builtin_clzll(last) - 2), quarters = (size_t)(last >> shift);
    size_t size_class = 4 * shift + quarters % 4;
    sgi_kept_block *block = recycler->kept[size_class];
    if (block)
        recycler->kept[size_class] = block->next;
    else
        block = sgi_alloc(recycler->source, 1, sizeof *block + ((quarters + 1) << shift));
    if (!block)
        return NULL;
    block->size_class = size_class;
    return block + 1;
}

static void release(void *user, void *bytes)
{
    sgi_recycler *recycler = user;
    sgi_kept_block *block = (sgi_kept_block *)bytes - 1;
    block->next = recycler->kept[block->size_class];
    recycler->kept[block->size_class] = block;
}

void sgi_recycler_init(sgi_recycler *recycler, sgi_heap *source)
{
    *recycler = (sgi_recycler){.source = source};
    sgi_heap_init(&recycler->heap,
                  &(sgi_host){.user = recycler, .allocate = allocate, .release = release});
}
