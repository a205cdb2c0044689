/* The flying camera. */
#ifndef VIEWER_FLIGHT_H
#define VIEWER_FLIGHT_H

#include "viewer/canvas.h"
#include "viewer/vectors.h"

#include <softgi/level.h>

#define DEFAULT_FOV 60.0f /* as in sgi_camera */

typedef struct flight {
    vec3s position, velocity;
    bearing heading;
    float roll;                     /* radians, clockwise about the line of sight */
    float near_plane, ortho_height; /* as in sgi_camera */
    float fov;                      /* vertical, in degrees */
    float speed;                    /* metres a second */
} flight;

/* Keeps the speed. */
void flight_jump(flight *f, const sgi_camera *camera);
sgi_camera flight_camera(const flight *f);
void flight_turn(flight *f, float right, float up);
/* `thrust` is to the right, straight up and forward, in multiples of the speed. */
void flight_advance(flight *f, vec3s thrust, float seconds);

/* Between the world and the camera's axes: right, up and forward. */
vec3s flight_to_view(const flight *f, vec3s position);
vec3s flight_to_world(const flight *f, vec3s seen);
/* Between the camera's axes and a screen of this size. `seen` must be ahead of the camera. */
point flight_project(const flight *f, point screen, vec3s seen);
vec3s flight_unproject(const flight *f, point screen, point at, float depth);

#endif
