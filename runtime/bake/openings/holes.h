/* Feeling out a hole in a wall with rays. A hole is an opening whose depth is not yet known. */
#ifndef SGI_BAKE_OPENINGS_HOLES_H
#define SGI_BAKE_OPENINGS_HOLES_H

#include "bake/trace/tracer.h"

/* Whether no face that casts shadows lies between two points. */
bool sgi_way_is_clear(const sgi_tracer *tracer, vec3s from, vec3s to);

/* Whether something solid borders it all round. */
bool sgi_hole_is_framed(const sgi_tracer *tracer, const sgi_opening *hole);

/* Grows or shrinks a hole to all that is open around its centre, in its plane. False if the centre
 * is not open, or what is open has no end nearby. */
bool sgi_hole_spread(const sgi_tracer *tracer, sgi_opening *hole);

/* Moves the gate to the middle of the wall, and sets the depth. False in a passage that goes on
 * both ways, where the gate stays. */
bool sgi_hole_find_depth(const sgi_tracer *tracer, sgi_opening *hole);

/* Whether its two sides see each other through other holes of half its area, as in an arcade. */
bool sgi_hole_has_way_round(const sgi_tracer *tracer, const sgi_opening *hole);

void sgi_hole_find_clear_rays(const sgi_tracer *tracer, const sgi_opening *opening,
                              sgi_clear_rays *clear);

#endif
