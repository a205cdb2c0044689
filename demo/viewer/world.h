/* A level that is ready to draw, and the user's changes to it. */
#ifndef VIEWER_WORLD_H
#define VIEWER_WORLD_H

#include "viewer/rig.h"
#include "viewer/vectors.h"

#include <limits.h>

typedef struct world {
    char path[PATH_MAX];
    uint32_t edit_count;  /* of the command line's, which apply to the first file alone */
    bool unbaked;         /* it has no lighting data */
    bool from_level_file; /* so there is no scene to bake again */
    bool unfinished;      /* a better bake was to follow */
    sgi_level *level;
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    sgi_level_info info;
    sgi_camera *cameras;
    uint32_t camera_count;
    json_t *stated;      /* the draft of the files, when they were read for this world */
    uint64_t stamp;      /* of `path`, when it was last read */
    json_t *baked_draft; /* what the bake was given */
    light_rig baked;     /* likewise */
    light_rig shown;     /* what world_show was last given */
    uint32_t realtime_copies[SGI_MAX_LIGHTS]; /* of lights that the level lacks, or cannot change */
    bool outdated_lights[SGI_MAX_LIGHTS];     /* each needs a new bake */
    const char *outdated_prop;                /* the name of one that does, or NULL */
    uint32_t torch;                           /* a light, or SGI_NONE */
    sgi_object *poses;                        /* of each object, at first */
    vec3s *shifts;                            /* of each renderer from where it was baked */
} world;

/* Takes the level, also when it fails. `scene` is what it was baked from, and `draft` that scene's.
 * Without them, the edits of `import` are applied to the running level. */
sgi_result world_create(sgi_level *level, const sgi_scene *scene, json_t *draft,
                        const sgi_import_desc *import, world **result, sgi_error *error);
void world_destroy(world *w);

/* Shows as much of `wanted` as can be shown without a bake. */
void world_show(world *w, const light_rig *wanted);
/* Says in `text` which change needs a new bake, if one does. */
bool world_needs_bake(const world *w, char *text, size_t size);
/* The diagonal of its bounds. */
float world_size(const world *w);
bool world_has_realtime_sky(const world *w);

/* NULL puts it out. */
void world_set_torch(world *w, const sgi_light *torch);
/* Turns the hue of all realtime emission away from its own. */
void world_turn_emission(world *w, float radians);

/* ---- props.c ---- */

/* Moves a dynamic renderer, with the rest of its object if that is all dynamic, and notes where to
 * in `changes`, which is part of a draft. */
void world_move_renderer(world *w, uint32_t index, vec3s by, json_t *changes);
bool world_is_dynamic(const world *w, uint32_t renderer);
/* As world_show, for the draft's objects and renderers. */
void world_show_props(world *w, const json_t *draft);

#endif
