/* A scene is a level that is still growing and has no lighting data. */
#ifndef SGI_BAKE_SCENE_SCENE_H
#define SGI_BAKE_SCENE_SCENE_H

#include "base/error.h"
#include "format/level.h"

#include <softgi/scene.h>

struct sgi_scene {
    sgi_level level;                     /* first, so that its heap owns the scene */
    SGI_ARRAY(sgi_matrix) node_matrices; /* of each node at rest, within its object */
    uint32_t deformed_vertices;
};

#define SGI_REQUIRE_SCENE(scene) SGI_REQUIRE(scene, SGI_ERROR_ARGUMENT, "the scene is NULL")

/* Makes room for `more` items, so that nothing can fail once an `add` starts to change things. */
#define SGI_ROOM(level, array, more) \
    SGI_RESERVE(&(level)->heap, array, (size_t)(array).count + (more))

/* Checks the limit on a kind, and stores the next one's name. It is the last thing that can fail:
 * the caller then appends the item. `index` may be NULL. */
sgi_result sgi_scene_name_next(sgi_scene *scene, sgi_kind kind, const char *name, uint32_t *index,
                               sgi_error *error);

/* Gives the name's place in the strings; that of NULL is 0. False when memory runs out. */
bool sgi_scene_keep_name(sgi_scene *scene, const char *name, uint32_t *offset);

/* Replaces an encoded image by its pixels, since a runtime has no decoder. */
sgi_result sgi_scene_decode_cookie(sgi_scene *scene, uint32_t image, sgi_error *error);

#endif
