/* What doors do to the lookup of probes. */
#ifndef SGI_LIGHTING_OPENINGS_PROBE_GATES_H
#define SGI_LIGHTING_OPENINGS_PROBE_GATES_H

#include "lighting/openings/doors.h"

/* Moves a position that is next to a door to where that side's light is looked up. */
void sgi_doors_step_aside(const sgi_doors *doors, float position[3]);

#endif
