#include "render/textures/cache.h"

#include <string.h>

enum {
    PIXELS_FOR_SLOT = 96, /* a frame of Sponza samples a page for about every 120 pixels */
    WINDOWS_IN_RING = 8,
    LEAST_WINDOW = 64
};

static uint32_t slot_at(const sgi_texture_cache *cache, uint32_t thread, uint32_t place)
{
    return 1 + thread * cache->ring_size + (cache->rings[thread].window + place) % cache->ring_size;
}

/* Two threads may have decoded the same page, so a table need not name this slot. */
static void evict(const sgi_texture_cache *cache, uint32_t slot)
{
    sgi_slot_holder *holder = &cache->holders[slot];
    for (uint32_t thread = 0; holder->entry && thread < cache->threads; thread++)
        if (holder->entry[thread * holder->stride] == slot)
            holder->entry[thread * holder->stride] = 0;
    holder->entry = NULL;
}

static void publish(const sgi_texture_cache *cache, uint32_t slot)
{
    const sgi_slot_holder *holder = &cache->holders[slot];
    for (uint32_t thread = 0; thread < cache->threads; thread++)
        holder->entry[thread * holder->stride] = (uint16_t)slot;
}

void sgi_texture_cache_empty(sgi_texture_cache *cache)
{
    for (uint32_t thread = 0; thread < cache->threads; thread++) {
        for (uint32_t i = 0; i < cache->ring_size; i++)
            evict(cache, slot_at(cache, thread, i));
        cache->rings[thread].loads = 0;
    }
}

static void free_blocks(const sgi_texture_cache *cache, sgi_heap *heap)
{
    sgi_free(heap, cache->texels);
    sgi_free(heap, cache->holders);
    sgi_free(heap, cache->rings);
}

static bool grow(sgi_texture_cache *cache, sgi_heap *heap, uint32_t threads, uint32_t ring_size)
{
    const size_t slots = 1 + (size_t)threads * ring_size;
    const sgi_texture_cache larger = {
        SGI_NEW(heap, uint64_t, slots * SGI_TEXELS_IN_PAGE),
        SGI_NEW(heap, sgi_slot_holder, slots),
        SGI_NEW(heap, sgi_slot_ring, threads),
        threads,
        ring_size,
        SGI_MIN(SGI_MAX(ring_size / WINDOWS_IN_RING, LEAST_WINDOW), ring_size)};
    if (!larger.texels || !larger.holders || !larger.rings) {
        free_blocks(&larger, heap);
        return false;
    }
    sgi_texture_cache_empty(cache);
    free_blocks(cache, heap);
    *cache = larger;
    return true;
}

bool sgi_texture_cache_turn(sgi_texture_cache *cache, sgi_heap *heap, uint32_t threads,
                            size_t pages, size_t pixels)
{
    const size_t wanted = SGI_MIN(pages, pixels / PIXELS_FOR_SLOT) / threads + LEAST_WINDOW;
    const uint32_t ring_size = (uint32_t)SGI_MIN(wanted, UINT16_MAX / threads);
    if (pages && ring_size > cache->ring_size)
        return grow(cache, heap, threads, ring_size);
    for (uint32_t thread = 0; thread < cache->threads; thread++) {
        sgi_slot_ring *ring = &cache->rings[thread];
        const uint32_t filled = SGI_MIN(ring->loads, cache->window_size);
        for (uint32_t i = 0; i < filled; i++)
            publish(cache, slot_at(cache, thread, i));
        for (uint32_t i = 0; i < filled; i++)
            evict(cache, slot_at(cache, thread, cache->window_size + i));
        *ring = (sgi_slot_ring){(ring->window + filled) % cache->ring_size, 0};
    }
    return true;
}

void sgi_texture_cache_load(const sgi_texture_cache *cache, uint32_t thread,
                            const sgi_packed_texture *packed, uint32_t page,
                            sgi_texels_decode_fn *decode)
{
    const uint32_t slot = slot_at(cache, thread, cache->rings[thread].loads++ % cache->window_size);
    sgi_slot_holder *holder = &cache->holders[slot];
    if (holder->entry)
        holder->entry[thread * holder->stride] = 0;
    *holder = (sgi_slot_holder){packed->slots + page, packed->page_count};
    sgi_texture_slots(packed, thread)[page] = (uint16_t)slot;
    uint64_t *to = cache->texels + (size_t)slot * SGI_TEXELS_IN_PAGE;
    if (page < packed->plain_pages)
        memcpy(to, packed->texels + (size_t)page * SGI_TEXELS_IN_PAGE,
               SGI_TEXELS_IN_PAGE * sizeof *to);
    else
        decode(packed->coded + packed->starts[page - packed->plain_pages], to);
}
