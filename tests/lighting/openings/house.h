/* A row of rooms of 3 m along X, with a doorway of 1 m by 2 m in each wall but the first. The last
 * one leads outside. Places are given before the house is turned. */
#ifndef TESTS_OPENINGS_HOUSE_H
#define TESTS_OPENINGS_HOUSE_H

#include "base/maths.h"
#include "support/check.h"
#include "support/scenes.h"

#include <softgi/probes.h>
#include <softgi/runtime.h>

typedef struct row_house {
    int rooms;
    float angle;     /* degrees about Y */
    float thickness; /* of the walls; 0 for sheets */
} row_house;

enum { ROW_GROUND = 0 }; /* its renderer */

vec3s row_place(const row_house *house, float x, float y, float z);
/* One that is flat in some axis is a double-sided sheet. */
test_object row_block(const row_house *house, sgi_box box);
sgi_scene *row_scene(const row_house *house, const sgi_settings *settings);

/* A board of that size with its middle at a place, turned further about Y. */
void row_board(const row_house *house, vec3s size, vec3s middle, float degrees,
               float transform[16]);
/* A leaf that just fills the doorway in wall 1 to `rooms`, slid along Z. */
void row_leaf(const row_house *house, int wall, float slide, float transform[16]);
/* Adds a box occluder, and updates. */
uint32_t row_add_door(sgi_runtime *runtime, const float transform[16]);
void row_move_door(sgi_runtime *runtime, uint32_t door, const float transform[16]);

/* Of the opening in that wall. */
float row_open_share(const row_house *house, const sgi_runtime *runtime, int wall);
/* Green irradiance of the ground, and the mean of a probe's. */
float row_floor_light(const row_house *house, const sgi_runtime *runtime, float x, float z);
float row_probe_light(const row_house *house, const sgi_runtime *runtime, float x, float y,
                      float z);

#endif
