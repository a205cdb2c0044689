/* A runtime: a world, the solver that lights it, and two copies of the result, so that one frame
 * can be drawn while the next is solved. */
#ifndef SGI_LIGHTING_RUNTIME_H
#define SGI_LIGHTING_RUNTIME_H

#include "lighting/bodies/lighter.h"
#include "lighting/bodies/texel_places.h"
#include "lighting/interface.h"
#include "lighting/openings/dimming.h"
#include "lighting/radiosity/solver.h"
#include "lighting/reflections/reflector.h"
#include "lighting/world/state.h"

typedef struct sgi_solve_result {
    sgi_indirect_light light;
    sgi_solver_report report;
    uint64_t world_revision; /* when it was solved */
} sgi_solve_result;

struct sgi_runtime {
    sgi_world_state state;
    sgi_solver *solver; /* NULL without realtime GI */
    sgi_solver_budget budget;
    sgi_door_watch *door_watch;
    sgi_dimmer dimmer; /* written by a publish */
    sgi_body_lighter lighter;
    sgi_reflector reflector;
    sgi_texel_places places; /* empty until there is a body */
    sgi_sh *realtime_probes;
    sgi_solve_result solved; /* written by a solve; it has no texels */
    bool unpublished;
    sgi_solve_result published; /* read by everything else */
    uint64_t published_revision;
};

#endif
