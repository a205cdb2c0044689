/* Whether a wall stands between two nearby points on surfaces. Light must not be blurred,
 * interpolated or shared between two such points. */
#ifndef SGI_BAKE_SURFACE_WALLS_H
#define SGI_BAKE_SURFACE_WALLS_H

#include "bake/trace/tracer.h"

/* Each point is just off its face (see sgi_tracer_lift), and comes with that face's unit normal. */
bool sgi_wall_parts(const sgi_tracer *tracer, vec3s a, vec3s a_normal, vec3s b, vec3s b_normal);

/* Realtime light is too coarse to be shared across a doorway either, since a door may shut it.
 * These count the gates of a bake's openings too. The first two look along the straight way. */
bool sgi_gate_between(const sgi_tracer *tracer, vec3s a, vec3s b);
bool sgi_wall_between(const sgi_tracer *tracer, vec3s a, vec3s b);
bool sgi_wall_or_gate_parts(const sgi_tracer *tracer, vec3s a, vec3s a_normal, vec3s b,
                            vec3s b_normal);
/* The same, if there is also no way round it or over it within `detour` metres, as there is for a
 * pole or a step. */
bool sgi_wall_shuts_off(const sgi_tracer *tracer, vec3s a, vec3s a_normal, vec3s b, vec3s b_normal,
                        float detour);

#endif
