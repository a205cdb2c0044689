/* The realtime GI solver. It reads a world, and finds what changed by the revisions. */
#ifndef SGI_LIGHTING_RADIOSITY_SOLVER_H
#define SGI_LIGHTING_RADIOSITY_SOLVER_H

#include "base/jobs.h"
#include "lighting/world/world.h"

typedef struct sgi_solver sgi_solver;

typedef struct sgi_solver_report {
    bool changed; /* some probes or texels have */
    bool settled; /* another step would change nothing */
    uint32_t lights_evaluated, systems_solved, systems;
} sgi_solver_report;

typedef struct sgi_solver_budget {
    float milliseconds; /* 0: no limit */
    bool has_focus;
    bool settling; /* no work may wait for a later step */
    float focus[3];
} sgi_solver_budget;

/* It belongs to `heap`, and borrows the rest. `*solver` is NULL if the level has nothing to solve.
 */
sgi_result sgi_solver_create(const sgi_world *world, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                             sgi_solver **solver, sgi_error *error);

/* These make room before a light or a body is added. False: out of memory. */
bool sgi_solver_reserve_light(sgi_solver *solver, uint32_t slot, const sgi_light *light);
/* The same before a light changes. */
bool sgi_solver_reserve_cookie(sgi_solver *solver, const sgi_light *light);
bool sgi_solver_reserve_bodies(sgi_solver *solver, uint32_t count);

struct sgi_body_lighter;
/* From then on it bounces the light of the lighter's bodies. False: out of memory. */
bool sgi_solver_attach_bodies(sgi_solver *solver, struct sgi_body_lighter *lighter);

struct sgi_group_light;
/* The realtime lights' direct irradiance on each group of surfels. NULL if `solver` is. */
const struct sgi_group_light *sgi_solver_direct(const sgi_solver *solver);

/* One bounce more. Allocates nothing, and writes only to the solver and to `probes`, which get
 * realtime light alone. These two calls take the same array each time, zero at first, and write
 * only what has changed. */
sgi_solver_report sgi_solver_step(sgi_solver *solver, const sgi_solver_budget *budget,
                                  sgi_sh *probes);
/* The light of the steps so far, in the texels of all realtime pages. */
void sgi_solver_write_texels(sgi_solver *solver, sgi_texel *texels);

#endif
