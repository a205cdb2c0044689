/* The solver's vector kernels, and the plain data that they work on. */
#ifndef SGI_LIGHTING_RADIOSITY_KERNELS_H
#define SGI_LIGHTING_RADIOSITY_KERNELS_H

#include "base/cpu.h"
#include "format/lightmaps.h"
#include "format/radiosity_codecs.h"
#include "lighting/radiosity/light_cache.h"
#include "lighting/world/world.h"

/* Radiance stays below this, so that SGI_WEIGHT_GAIN cannot make it overflow. */
#define SGI_MAX_RADIANCE 1e12f

/* A change is judged against the irradiance plus this, so that a fading light ends. */
#define SGI_DARK_IRRADIANCE 1e-3f

/* Red, green, blue and a spare. A node holds radiance times SGI_WEIGHT_GAIN. */
typedef float sgi_rgb __attribute__((vector_size(16)));

typedef struct sgi_received {
    float irradiance[3];
    uint32_t direction; /* as in sgi_texel, with the share of the sources */
} sgi_received;

/* A material slot as it is now. The spare of its albedo is 0 if it emits nothing. */
typedef struct sgi_slot_light {
    sgi_rgb albedo, emission;
} sgi_slot_light;

typedef struct sgi_group_light {
    float irradiance[3][SGI_BATCH];
} sgi_group_light;

enum { SGI_BODY_MAP_SIDE = 64 };

/* One moving body as a light sees it. A point p lies at (x, y) / w in the map, where x, y, w and q
 * are rows[i] . (p - origin, 1). Its nearness to the light is q / w. */
typedef struct sgi_body_map {
    float origin[3], rows[4][4];
    float nearness[SGI_BODY_MAP_SIDE * SGI_BODY_MAP_SIDE];
} sgi_body_map;

typedef struct sgi_body_map_kernels {
    /* Fills a map whose view is set. Faces within `lamp_radius` of its origin are left out. */
    void (*draw_body)(sgi_body_map *map, const sgi_body *body, float lamp_radius);
    /* Adds a map's shadow to the landings of a group's `surfels`, which has a bit for each. Returns
     * those that any of it falls on. */
    uint32_t (*cast_shadow)(const sgi_surfel_group *group, uint32_t surfels,
                            const sgi_body_map *map, uint32_t landings[SGI_BATCH]);
} sgi_body_map_kernels;

typedef struct sgi_surfel_kernels {
    /* `direct` has an entry for each group of the level. */
    void (*add_page)(const sgi_light_page *page, const float color[3], sgi_group_light *direct);
    /* The radiance of surfels: what they emit, and reflect of direct and of received light. */
    void (*radiate)(const sgi_transport *transport, sgi_range groups, const sgi_slot_light *slots,
                    const sgi_group_light *direct, const sgi_received *received, sgi_rgb *nodes);
} sgi_surfel_kernels;

typedef struct sgi_gather_task {
    const sgi_transport *transport;
    const sgi_rgb *nodes;
    uint32_t next_packet; /* the first of the cut that is gathered after this one */
} sgi_gather_task;

typedef struct sgi_gathered {
    float change; /* the largest of a gather point, relative */
    float light;  /* the mean irradiance, summed over the colours */
} sgi_gathered;

typedef struct sgi_gather_kernels {
    sgi_gathered (*gather)(const sgi_gather_task *task, uint32_t block, sgi_received *received);
    /* Returns what a ball there gets, as `light` does. */
    float (*gather_probe)(const sgi_gather_task *task, uint32_t probe, sgi_sh *light);
    /* The plain sum of each lane. */
    void (*gather_coarse)(const sgi_link_packet *packets, uint32_t count,
                          const sgi_link_packet *end, const sgi_rgb *nodes,
                          sgi_rgb sums[SGI_BATCH]);
    /* See sources.c. Sets the source light of a block's points from those of its packets listed. */
    void (*gather_sources)(const sgi_transport *transport, uint32_t block, const uint32_t *packets,
                           uint32_t count, const sgi_rgb *nodes, float source_light[SGI_BATCH]);
    /* Adds the share of the sources to a block's points, which have none. */
    void (*mark_sources)(const float source_light[SGI_BATCH], float gain,
                         sgi_received points[SGI_BATCH]);
    /* Scales a block's light, and then adds to it. */
    void (*advance)(sgi_received points[SGI_BATCH], sgi_rgb factor,
                    const sgi_rgb glides[SGI_BATCH]);
    void (*resolve)(const sgi_transport *transport, sgi_range batches, const sgi_received *received,
                    sgi_texel *texels);
} sgi_gather_kernels;

/* A frame's drawing leaves nothing of the solver's in the caches, and bytes that are read in a
 * row arrive many times as fast as those that are missed one by one. */
static inline void sgi_warm_up(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 64)
        (void)((const volatile char *)bytes)[at];
}

/* The same without waiting. Without the barrier GCC takes the loop for one that does nothing. */
static inline void sgi_prefetch(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at += 64) {
        __builtin_prefetch((const char *)bytes + at);
        __asm__ volatile("");
    }
}

SGI_KERNEL_DECLARE(const sgi_body_map_kernels, sgi_body_maps);
SGI_KERNEL_DECLARE(const sgi_surfel_kernels, sgi_surfel);
SGI_KERNEL_DECLARE(const sgi_gather_kernels, sgi_gather);

#endif
