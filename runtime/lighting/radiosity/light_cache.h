/* What each realtime light gives the surfels at unit intensity, so that a new colour is a rescale.
 * Only the groups that a light does light are kept. They lie in pages from one pool, chained system
 * by system. */
#ifndef SGI_LIGHTING_RADIOSITY_LIGHT_CACHE_H
#define SGI_LIGHTING_RADIOSITY_LIGHT_CACHE_H

#include "lighting/radiosity/shooting.h"

enum { SGI_PAGE_GROUPS = 8, SGI_HIDDEN_BYTE = 3 };

/* A landing's offset counts in this share of the surfel's radius, so that a signed byte reaches all
 * of the surfel. */
#define SGI_OFFSET_RADII (SGI_SURFEL_REACH * 1.7724539f / 127.0f)

typedef struct sgi_light_page {
    /* Before the bodies' shadows. A `tinted` page is of a light with a cookie, and has colours: a
     * byte each of red, green and blue, times 2^(the last byte - 127). */
    union {
        _Alignas(64) float irradiance[SGI_PAGE_GROUPS][SGI_BATCH];
        uint32_t colors[SGI_PAGE_GROUPS][SGI_BATCH];
    };
    /* Bytes 0 to 2 lead from the surfel's position to the middle of where the light lands on it,
     * which is where bodies shadow it. The last is how much of the light they hide, in 255ths. */
    uint32_t landings[SGI_PAGE_GROUPS][SGI_BATCH];
    sgi_float4 spheres[SGI_PAGE_GROUPS]; /* around those middles */
    uint32_t groups[SGI_PAGE_GROUPS];
    /* A bit for each surfel: it is lit; its shadows must be cast again; bodies hide some of it. */
    uint16_t lit[SGI_PAGE_GROUPS], dirty_surfels[SGI_PAGE_GROUPS], shadowed[SGI_PAGE_GROUPS];
    uint32_t dirty; /* a bit for each group that has dirty surfels */
    uint32_t count;
    uint32_t next; /* or SGI_NONE */
    bool tinted;
} sgi_light_page;

typedef struct sgi_page_pool {
    SGI_ARRAY(sgi_light_page) pages; /* those past `count` have never been used */
    uint32_t first_free;             /* of a chain of used ones, or SGI_NONE */
    uint32_t taken;
} sgi_page_pool;

static inline uint32_t sgi_pages_for(uint32_t groups)
{
    return (groups + SGI_PAGE_GROUPS - 1) / SGI_PAGE_GROUPS;
}

static inline uint32_t sgi_pool_room(const sgi_page_pool *pool)
{
    return pool->pages.capacity - pool->taken;
}

static inline sgi_light_page *sgi_pool_page(const sgi_page_pool *pool, uint32_t index)
{
    return index == SGI_NONE ? NULL : &pool->pages.at[index];
}

#define SGI_FOR_EACH_PAGE(page, pool, first) \
    for (sgi_light_page *page = sgi_pool_page(pool, first); page; \
         page = sgi_pool_page(pool, (page)->next))

static inline sgi_float4 sgi_sphere_around(const sgi_box *box)
{
    vec3s center = sgi_box_center(box);
    return (sgi_float4){{center.x, center.y, center.z, 0.5f * glms_vec3_norm(sgi_box_size(box))}};
}

static inline vec3s sgi_landing_point(const sgi_transport *transport, uint32_t surfel,
                                      uint32_t landing)
{
    vec3s offset = {{(int8_t)landing, (int8_t)(landing >> 8), (int8_t)(landing >> 16)}};
    float radius = transport->groups.at[surfel / SGI_BATCH].radius[surfel % SGI_BATCH];
    return sgi_v3_madd(sgi_surfel_position(transport, surfel), offset, SGI_OFFSET_RADII * radius);
}

/* How many pages a light that has been shot fills in these groups. */
uint32_t sgi_pages_lit(const sgi_flux_map *map, sgi_range groups);

/* Makes a new chain of those pages, for which there must be room. All its surfels are dirty. */
uint32_t sgi_chain_store(sgi_page_pool *pool, const sgi_transport *transport,
                         const sgi_flux_map *map, sgi_range groups);

/* Adds a share of a chain's light to a shot that is done. */
void sgi_chain_recall(const sgi_page_pool *pool, const sgi_transport *transport, uint32_t first,
                      float share, sgi_flux_map *map);

/* Leaves SGI_NONE. */
void sgi_chain_free(sgi_page_pool *pool, uint32_t *first);

#endif
