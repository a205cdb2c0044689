/* Direct light on the surfels, before the bodies' shadows: a light shoots its flux at the static
 * faces, and each surfel's irradiance is what lands on it over its area. */
#ifndef SGI_LIGHTING_RADIOSITY_SHOOTING_H
#define SGI_LIGHTING_RADIOSITY_SHOOTING_H

#include "base/jobs.h"
#include "lighting/radiosity/tiles.h"

/* Each shoots one light at a time, on any thread. */
typedef struct sgi_shooter {
    sgi_flux_map map;
    sgi_flux_tile *queue;
} sgi_shooter;

typedef struct sgi_shooting {
    const sgi_transport *transport;
    const sgi_flux_tile_kernels *kernels;
    sgi_static_faces faces;
    sgi_face_tree tree;
    sgi_box bounds; /* around the surfels */
    float usual_spacing;
    sgi_shooter *shooters;
    uint32_t shooter_count, queue_size, patch_count;
} sgi_shooting;

/* It must not move afterwards. False: out of memory. */
bool sgi_shooting_start(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                        const sgi_level *level);

/* Afterwards the map's `touched` surfels are the lit ones. In their landings `flux` has become the
 * irradiance, and `moment` the middle of where it fell, in the world. */
void sgi_shoot(const sgi_shooting *shooting, sgi_shooter *shooter, const sgi_unit_light *lamp);

#define SGI_FOR_EACH_TOUCHED(surfel, map, group) \
    for (uint32_t left_ = (map)->touched[group], surfel = 0; \
         left_ && ((surfel) = (group)*SGI_BATCH + (uint32_t)__builtin_ctz(left_), true); \
         left_ &= left_ - 1)

/* ---- landings.c ---- */

void sgi_landings_clear(const sgi_shooting *shooting, sgi_flux_map *map);
/* The last part of sgi_shoot. */
void sgi_landings_resolve(const sgi_shooting *shooting, sgi_flux_map *map);

/* ---- version_1.c ---- */

/* A level from a version 1 file has no map. Its grids come first, then the tree, then the rest. */
bool sgi_version_1_grids(sgi_shooting *shooting, sgi_heap *heap);
bool sgi_version_1_owners(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa);

#endif
