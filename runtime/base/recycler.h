/* A heap for what comes and goes. It keeps each block that is freed, for the next request of about
 * that size, so it asks the host for memory only when more is in use than ever before. */
#ifndef SGI_BASE_RECYCLER_H
#define SGI_BASE_RECYCLER_H

#include "base/memory.h"

enum { SGI_SIZE_CLASSES = 4 * 64 };

/* It must not move, and is for one thread at a time. Clearing `source` frees all that it holds. */
typedef struct sgi_recycler {
    sgi_heap heap; /* allocate from this */
    sgi_heap *source;
    struct sgi_kept_block *kept[SGI_SIZE_CLASSES];
} sgi_recycler;

SGI_SHARED void sgi_recycler_init(sgi_recycler *recycler, sgi_heap *source);

#endif
