#include "render/shadow_maps/pages.h"

#include "base/random.h"

#include <string.h>

/* A fine page that this many frames have not used is given up before any new memory is touched. */
enum { IDLE_FRAMES = 64 };

/* When a frame has used this share of the memory, it grows by this factor. The rest keeps pages of
 * the last frame that this one has yet to ask for. */
#define CROWDED_MEMORY 0.8f
#define MEMORY_GROWTH 1.5f

static uint32_t *bucket_of(const sgi_page_cache *cache, const sgi_page_key *key)
{
    uint64_t place = (uint64_t)key->x * 0x9e3779b97f4a7c15u + (uint64_t)key->y;
    uint64_t map = key->stamp << 16 | (uint64_t)key->face << 8 | (uint8_t)key->level;
    return &cache->buckets.at[(sgi_hash(place ^ map << 24) + key->dynamic) % cache->buckets.count];
}

static void link_slot(sgi_page_cache *cache, sgi_page_slot *slot)
{
    uint32_t *bucket = bucket_of(cache, &slot->key);
    slot->next = *bucket;
    *bucket = (uint32_t)(slot - cache->slots.at);
}

static bool add_slots(sgi_page_cache *cache, uint32_t total)
{
    if (!SGI_RESERVE(cache->heap, cache->buckets, total) ||
        !SGI_RESIZE(cache->heap, cache->slots, total))
        return false;
    cache->buckets.count = total;
    memset(cache->buckets.at, 0xff, total * sizeof *cache->buckets.at);
    for (uint32_t i = 0; i < cache->touched; i++)
        link_slot(cache, &cache->slots.at[i]);
    return true;
}

static bool back_slots(sgi_page_cache *cache, uint32_t total)
{
    total = SGI_MIN(total, cache->slots.count);
    SGI_ARRAY(sgi_stored_page) pages = {0}; /* not initialised, and the heap's from here on */
    if (total > cache->backed && !SGI_RESERVE(cache->heap, pages, total - cache->backed))
        return false;
    while (cache->backed < total)
        cache->slots.at[cache->backed++].stored = pages.at++;
    return true;
}

bool sgi_page_cache_reserve(sgi_page_cache *cache, sgi_heap *heap, uint32_t fine, uint32_t cube,
                            uint32_t first)
{
    cache->heap = heap;
    if (fine + cube > cache->slots.count && !add_slots(cache, fine + cube))
        return false;
    cache->fine_room = fine;
    return back_slots(cache, first);
}

void sgi_page_cache_next_frame(sgi_page_cache *cache)
{
    cache->frame = SGI_MAX(cache->frame, (uint64_t)IDLE_FRAMES) + 1;
    cache->fine_used = cache->all_used = 0;
    memset(cache->cursors, 0, sizeof cache->cursors);
}

static bool is_of_kind(const sgi_page_slot *slot, sgi_slot_kind kind, uint64_t frame)
{
    if (kind == SGI_SLOT_IDLE)
        return slot->used == 0 || (!slot->key.cube && slot->used + IDLE_FRAMES < frame);
    if (kind == SGI_SLOT_OLD_FINE && slot->key.cube)
        return false;
    return slot->used + (kind != SGI_SLOT_NOT_CURRENT) < frame;
}

/* Takes the next slot of a kind out of its bucket. */
static sgi_page_slot *evict(sgi_page_cache *cache, sgi_slot_kind kind)
{
    uint32_t *cursor = &cache->cursors[kind];
    while (*cursor < cache->touched && !is_of_kind(&cache->slots.at[*cursor], kind, cache->frame))
        ++*cursor;
    if (*cursor == cache->touched)
        return NULL;
    sgi_page_slot *slot = &cache->slots.at[*cursor];
    uint32_t *link = bucket_of(cache, &slot->key);
    while (*link != *cursor)
        link = &cache->slots.at[*link].next;
    *link = slot->next;
    return slot;
}

static sgi_page_slot *take_slot(sgi_page_cache *cache)
{
    sgi_page_slot *slot = evict(cache, SGI_SLOT_IDLE);
    if (!slot && cache->touched < cache->backed)
        slot = &cache->slots.at[cache->touched++];
    for (sgi_slot_kind kind = SGI_SLOT_OLD_FINE; !slot && kind < SGI_SLOT_KINDS; kind++)
        slot = evict(cache, kind);
    return slot;
}

static sgi_page_slot *find_locked(sgi_page_cache *cache, const sgi_page_key *key, bool only_kept,
                                  sgi_page_claim *claim)
{
    uint32_t index = *bucket_of(cache, key);
    while (index != SGI_NONE && memcmp(&cache->slots.at[index].key, key, sizeof *key) != 0)
        index = cache->slots.at[index].next;
    sgi_page_slot *slot = index == SGI_NONE ? NULL : &cache->slots.at[index];
    if (slot && slot->used == cache->frame)
        return slot;
    if (only_kept && !(slot && slot->used == cache->frame - 1 && !slot->stored->blank))
        return NULL;
    if (!key->cube && cache->fine_used == cache->fine_room)
        return NULL;
    if (slot) {
        *claim = key->dynamic ? SGI_CLAIM_UPDATE : SGI_CLAIM_NONE;
    } else {
        slot = take_slot(cache);
        if (!slot)
            return NULL;
        slot->key = *key;
        link_slot(cache, slot);
        *claim = SGI_CLAIM_DRAW;
    }
    cache->fine_used += !key->cube;
    /* A frame that cannot have more draws some pages twice, and is still right. */
    if ((float)++cache->all_used > CROWDED_MEMORY * (float)cache->backed)
        (void)back_slots(cache, (uint32_t)(MEMORY_GROWTH * (float)cache->backed) + 1);
    slot->used = cache->frame;
    atomic_store_explicit(&slot->ready, *claim == SGI_CLAIM_NONE, memory_order_relaxed);
    return slot;
}

sgi_page_slot *sgi_page_cache_find(sgi_page_cache *cache, const sgi_page_key *key, bool only_kept,
                                   sgi_page_claim *claim)
{
    *claim = SGI_CLAIM_NONE;
    while (atomic_exchange_explicit(&cache->locked, true, memory_order_acquire))
        continue;
    sgi_page_slot *slot = find_locked(cache, key, only_kept, claim);
    atomic_store_explicit(&cache->locked, false, memory_order_release);
    return slot;
}
