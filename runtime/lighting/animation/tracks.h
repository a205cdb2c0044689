/* The value of an animation track at a time, with glTF 2.0's three interpolations. */
#ifndef SGI_LIGHTING_ANIMATION_TRACKS_H
#define SGI_LIGHTING_ANIMATION_TRACKS_H

#include "format/level.h"

#include <math.h>

static inline double sgi_looped_time(double seconds, double period)
{
    return period > 0.0 ? seconds - floor(seconds / period) * period : 0.0;
}

/* Between two quaternions of any length, the short way. `result` may be one of them. */
void sgi_slerp(const float *from, const float *to, float t, float *result);

/* Writes `track->width` floats. A track that loops does so both ways in time. */
void sgi_track_sample(const sgi_level *level, const sgi_track_record *track, double seconds,
                      bool loops, float *result);

#endif
