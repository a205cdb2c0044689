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

/* Red, green, blue and a spare. A node holds radiance times SGI_WEIGHT_GAIN. */
typedef float sgi_rgb __attribute__((vector_size(16)));

typedef struct sgi_received {
    float irradiance[3];
    uint32_t direction; /* as in sgi_texel */
} sgi_received;

/* A material slot as it is now. */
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

typedef struct sgi_gather_kernels {
    /* Returns the largest relative change of a gather point. */
    float (*gather)(const sgi_transport *transport, sgi_range blocks, const sgi_rgb *nodes,
                    sgi_received *received);
    void (*gather_probes)(const sgi_transport *transport, sgi_range probes, const sgi_rgb *nodes,
                          sgi_sh *solution);
    /* See sources.c. Block b reads `packets` from first_packets[b] to first_packets[b + 1]. */
    void (*gather_sources)(const sgi_transport *transport, sgi_range blocks,
                           const uint32_t *first_packets, const uint32_t *packets,
                           const sgi_rgb *nodes, float *source_light);
    void (*resolve)(const sgi_transport *transport, sgi_range batches, const sgi_received *received,
                    const float *source_light, sgi_texel *solution);
} sgi_gather_kernels;

SGI_KERNEL_DECLARE(const sgi_body_map_kernels, sgi_body_maps);
SGI_KERNEL_DECLARE(const sgi_surfel_kernels, sgi_surfel);
SGI_KERNEL_DECLARE(const sgi_gather_kernels, sgi_gather);

#endif
