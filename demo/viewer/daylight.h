/* The day cycle: the sun's path, the moon, and the colours of both and of the sky. */
#ifndef VIEWER_DAYLIGHT_H
#define VIEWER_DAYLIGHT_H

#include "viewer/vectors.h"

#include <softgi/level.h>

typedef struct daylight {
    float hour;       /* 0 to 24; the sun rises at 6 and sets at 18 */
    bearing noon;     /* of the sun */
    float irradiance; /* of a high sun */
} daylight;

typedef struct daylight_state {
    float direction[3], color[3], intensity; /* of the sun, or at night of the moon */
    sgi_sky sky;
} daylight_state;

/* A day in whose afternoon the sun is as bright as `sun`, and shines the same way. */
daylight daylight_through(const sgi_light *sun);
/* Turns the day's path, and sets its hour, so that the sun stands here. */
void daylight_place_sun(daylight *day, bearing sun);
bearing daylight_sun(const daylight *day);
void daylight_advance(daylight *day, float seconds);
daylight_state daylight_evaluate(const daylight *day);
/* For sgi_frame, so that night falls whatever the units of the sun. */
float daylight_dusk_radiance(const daylight *day);

#endif
