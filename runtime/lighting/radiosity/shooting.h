/* Direct light on the surfels, before the bodies' shadows: a light shoots its flux at the static
 * faces, and each surfel's irradiance is what lands on it over its area. */
#ifndef SGI_LIGHTING_RADIOSITY_SHOOTING_H
#define SGI_LIGHTING_RADIOSITY_SHOOTING_H

#include "base/jobs.h"
#include "lighting/radiosity/tiles.h"

enum { SGI_SLOW_SHOTS = 2 }; /* a sun and a torch */

/* Each shoots one light at a time, on any thread. */
typedef struct sgi_shooter {
    sgi_flux_map map;
    sgi_light_view views[6];
    uint32_t sources[2]; /* along an area light's width and height */
    sgi_flux_tile *queue;
    uint32_t next, end;        /* in the queue */
    uint32_t work, spare_work; /* done so far; left for slits */
} sgi_shooter;

typedef struct sgi_shooting {
    const sgi_transport *transport;
    sgi_tile_draw_fn *draw;
    const sgi_tile_readers *readers;
    sgi_static_faces faces;
    sgi_face_tree tree;
    sgi_box bounds; /* around the surfels */
    float usual_spacing;
    vec3s wall_axis;       /* level, and along or across most walls */
    sgi_shooter *shooters; /* `shooter_count` for whole shots, and then one for each slow one */
    uint32_t shooter_count, queue_size, patch_count;
} sgi_shooting;

/* It must not move afterwards. False: out of memory. */
bool sgi_shooting_start(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                        const sgi_level *level);

/* Before a light with a cookie is shot. False: out of memory. */
bool sgi_shooting_reserve_tints(sgi_shooting *shooting, sgi_heap *heap);

sgi_unit_light sgi_unit_light_of(const sgi_light *light);

void sgi_shot_begin(const sgi_shooting *shooting, sgi_shooter *shooter, const sgi_unit_light *lamp);

/* Does about this much more of the work, and returns whether that was all. The map's `touched`
 * surfels are then the lit ones. In their landings `flux` has become the irradiance, and `moment`
 * the middle of where it fell, in the world. */
bool sgi_shot_continue(const sgi_shooting *shooting, sgi_shooter *shooter, uint32_t work);

static inline void sgi_shoot(const sgi_shooting *shooting, sgi_shooter *shooter,
                             const sgi_unit_light *lamp)
{
    sgi_shot_begin(shooting, shooter, lamp);
    sgi_shot_continue(shooting, shooter, UINT32_MAX);
}

#define SGI_FOR_EACH_TOUCHED(surfel, map, group) \
    for (uint32_t left_ = (map)->touched[group], surfel = 0; \
         left_ && ((surfel) = (group)*SGI_BATCH + (uint32_t)__builtin_ctz(left_), true); \
         left_ &= left_ - 1)

/* ---- landings.c ---- */

void sgi_landings_clear(const sgi_shooting *shooting, sgi_flux_map *map);
/* Of a shot that is done. */
void sgi_landings_scale(const sgi_shooting *shooting, sgi_flux_map *map, float factor);
/* The last part of a shot. */
void sgi_landings_resolve(const sgi_shooting *shooting, sgi_flux_map *map);

/* ---- version_1.c ---- */

/* A level from a version 1 file has no map. Its grids come first, then the tree, then the rest. */
bool sgi_version_1_grids(sgi_shooting *shooting, sgi_heap *heap);
bool sgi_version_1_owners(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa);

#endif
