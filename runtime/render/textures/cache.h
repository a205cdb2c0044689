/* The decoded pages of compressed textures, kept from frame to frame. A page decodes to the same
 * texels every time, so no image depends on what is here.
 *
 * Threads share the pages without a lock. Each has its own table of where they are, and its own
 * ring of slots, of which a window is free when a frame begins. It decodes the pages that it lacks
 * into that window, around again if they are many. Between frames the other threads are told of
 * them, and the window moves on over the oldest pages. */
#ifndef SGI_RENDER_TEXTURES_CACHE_H
#define SGI_RENDER_TEXTURES_CACHE_H

#include "base/memory.h"
#include "render/textures/codec.h"

/* The page in a slot, as its entries in a texture's `slots`. */
typedef struct sgi_slot_holder {
    uint16_t *entry; /* the first thread's; NULL in a free slot */
    size_t stride;   /* to the next thread's */
} sgi_slot_holder;

typedef struct sgi_slot_ring {
    _Alignas(64) uint32_t window; /* where it begins */
    uint32_t loads;               /* in this frame */
} sgi_slot_ring;

/* All zero is a cache with no room. */
typedef struct sgi_texture_cache {
    uint64_t *texels; /* slot 0 stands for none, and the rings follow it */
    sgi_slot_holder *holders;
    sgi_slot_ring *rings;
    uint32_t threads, ring_size, window_size;
} sgi_texture_cache;

/* Call it before each frame. `pages` counts those of all compressed textures. The cache allocates
 * only when they or the pixels are more than ever before. False when memory runs out. */
bool sgi_texture_cache_turn(sgi_texture_cache *cache, sgi_heap *heap, uint32_t threads,
                            size_t pages, size_t pixels);

void sgi_texture_cache_empty(sgi_texture_cache *cache);

/* For a page that the thread lacks. It may push out another that the thread loaded in this frame,
 * but none of the last 32. */
void sgi_texture_cache_load(const sgi_texture_cache *cache, uint32_t thread,
                            const sgi_packed_texture *packed, uint32_t page,
                            sgi_texels_decode_fn *decode);

static inline uint16_t *sgi_texture_slots(const sgi_packed_texture *packed, uint32_t thread)
{
    return packed->slots + (size_t)thread * packed->page_count;
}

#endif
