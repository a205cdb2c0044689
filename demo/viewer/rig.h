/* The lights and the sky as a scene states them. A level's may differ: quality none makes them all
 * realtime, and a bake may change a mode or give a range. */
#ifndef VIEWER_RIG_H
#define VIEWER_RIG_H

#include "cli/cli.h"

#include <jansson.h>

/* The level's lights come first. A light keeps its place when it is removed, so all the rigs of one
 * level can share their indices and their names. */
typedef struct light_rig {
    const sgi_level *level;
    json_t *names; /* a list, in which none repeats */
    sgi_mixed_mode mixed_mode;
    float shadow_distance;
    sgi_sky sky;
    uint32_t count;
    bool removed[SGI_MAX_LIGHTS];
    sgi_light lights[SGI_MAX_LIGHTS];
} light_rig;

/* The caller releases `names`. */
void rig_read(light_rig *rig, const sgi_level *level);

const char *rig_name(const light_rig *rig, uint32_t light);
/* SGI_NONE if there is no such light, removed or not. */
uint32_t rig_find(const light_rig *rig, const char *name);
/* Names it `stem`, with a number after it if that is taken. SGI_NONE if the rig is full. */
uint32_t rig_add(light_rig *rig, const char *stem, const sgi_light *light);

bool rig_is_directional(const light_rig *rig, uint32_t light);
/* The brightest directional light, or SGI_NONE. */
uint32_t rig_sun(const light_rig *rig);

/* Whether they would be saved alike. */
bool rig_same_light(const light_rig *rig, const sgi_light *a, const sgi_light *b);
bool rig_same_sky(const sgi_sky *a, const sgi_sky *b);

/* The `settings`, `sky` and `lights` of a draft. */
json_t *rig_to_draft(const light_rig *rig);
void rig_from_draft(light_rig *rig, json_t *draft);

#endif
