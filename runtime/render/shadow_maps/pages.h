/* The cache in which threads share the pages of shadow maps, and frames keep them. A page follows
 * from its key and the scene alone, so what the cache holds never changes an image. */
#ifndef SGI_RENDER_SHADOW_MAPS_PAGES_H
#define SGI_RENDER_SHADOW_MAPS_PAGES_H

#include "base/cpu.h"
#include "render/raster/depth.h"
#include "shaders_c/shadow_page.h"

/* A zone is the part of a page that is drawn again when a dynamic caster in it changes. A set of
 * zones is a bit for each, row by row. */
enum {
    SGI_ZONE_SIZE = 16,
    SGI_ZONE_COLUMNS = SGI_PAGE_SIZE / SGI_ZONE_SIZE,
    SGI_PAGE_ZONES = SGI_ZONE_COLUMNS * SGI_ZONE_COLUMNS
};

typedef struct sgi_page_key {
    uint64_t stamp; /* of the light's map */
    int64_t x, y;   /* the first texel inside the border */
    int64_t zero;   /* directional: texels toward the light from the origin to depth 0 */
    uint32_t light;
    int8_t level, face;
    bool cube;    /* a whole face, at SGI_CUBE_LEVEL */
    bool dynamic; /* dynamic casters, over a copy of the static ones */
} sgi_page_key;

typedef struct sgi_stored_page {
    sgi_shadow_page page;
    bool blank; /* it has no casters of its kind; if they are static, `page` is not filled in */
    /* Of dynamic casters: a hash of those in each zone and of their poses, and their revision. */
    uint64_t casters[SGI_PAGE_ZONES], revision;
} sgi_stored_page;

/* Starts a tile from some zones of a page or, if that is NULL, from the depth `empty`. The other
 * zones hide everything: `open` has those of the tile that do not yet. */
typedef void sgi_page_load_fn(sgi_layer_buffer *tile, const sgi_shadow_page *page, float empty,
                              uint64_t zones, uint64_t open);
SGI_KERNEL_DECLARE(sgi_page_load_fn, sgi_page_load);

/* Copies some zones of a tile into a page, and the others from `rest` unless that is NULL. `angle`
 * is a texel's on a cube, or 0 along a directional light. */
typedef void sgi_page_store_fn(sgi_shadow_page *page, const sgi_layer_buffer *tile, float angle,
                               uint64_t zones, const sgi_shadow_page *rest);
SGI_KERNEL_DECLARE(sgi_page_store_fn, sgi_page_store);

typedef struct sgi_page_slot {
    sgi_page_key key;
    sgi_stored_page *stored;
    uint64_t used; /* the last frame that did; 0: none will again */
    uint32_t next; /* in its bucket, or SGI_NONE */
    atomic_bool ready;
} sgi_page_slot;

/* In the order that slots are taken for new pages. */
typedef enum sgi_slot_kind {
    SGI_SLOT_IDLE,     /* stale, or a fine page that has long been unused */
    SGI_SLOT_OLD_FINE, /* not used by the last frame; memory that was never used goes first */
    SGI_SLOT_OLD,
    SGI_SLOT_NOT_CURRENT,
    SGI_SLOT_KINDS
} sgi_slot_kind;

typedef struct sgi_page_cache {
    sgi_heap *heap;
    SGI_ARRAY(sgi_page_slot) slots;
    SGI_ARRAY(uint32_t) buckets;
    uint32_t touched, backed; /* later slots have never held a page, and have no memory for one */
    uint32_t cursors[SGI_SLOT_KINDS]; /* no earlier slot is of that kind in this frame */
    uint32_t fine_room, fine_used;    /* for pages other than a cube's, in this frame */
    uint32_t all_used;
    uint64_t frame;
    atomic_bool locked;
} sgi_page_cache;

/* Lets one frame use this many fine pages and as many of cubes, and takes the memory for `first`.
 * A frame that needs more than any before it takes more. It keeps what it has. False when memory
 * runs out. */
bool sgi_page_cache_reserve(sgi_page_cache *cache, sgi_heap *heap, uint32_t fine, uint32_t cube,
                            uint32_t first);
void sgi_page_cache_next_frame(sgi_page_cache *cache);

typedef enum sgi_page_claim {
    SGI_CLAIM_NONE,  /* the page may be read once it is `ready` */
    SGI_CLAIM_DRAW,  /* the caller must draw it, and then set `ready` */
    SGI_CLAIM_UPDATE /* likewise, but it holds the dynamic casters of an earlier frame */
} sgi_page_claim;

/* The key's slot, which lasts for the frame. NULL if there is no room or memory for it or, with
 * `only_kept`, unless the last frame or this one has had casters in it. */
sgi_page_slot *sgi_page_cache_find(sgi_page_cache *cache, const sgi_page_key *key, bool only_kept,
                                   sgi_page_claim *claim);

#endif
