/* Finding doorways by their jambs. One cell of the division may run right through a thick wall, and
 * then no portal lies in its doorway. */
#ifndef SGI_BAKE_OPENINGS_JAMBS_H
#define SGI_BAKE_OPENINGS_JAMBS_H

#include "bake/trace/tracer.h"

/* Whether a triangle is long and narrow, and faces another across a gap in a wall that goes on to
 * both sides. The centre of `hole` is in that gap, and its size is only a guess. */
bool sgi_jamb_find_hole(const sgi_tracer *tracer, uint32_t renderer, uint32_t triangle,
                        sgi_opening *hole);

#endif
