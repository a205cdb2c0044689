/* The nodes, skins and clips of one model, which all its objects share. Only those that are needed
 * join the scene. */
#ifndef SGI_IMPORT_SCENE_FILE_RIG_H
#define SGI_IMPORT_SCENE_FILE_RIG_H

#include "import/model/model.h"

/* For each node, what some of the clips do to it. */
typedef struct sgi_rig_effects {
    bool *moves;  /* it or an ancestor is animated */
    bool *morphs; /* its morph weights are */
} sgi_rig_effects;

typedef struct sgi_rig {
    sgi_scene *scene;
    const sgi_model *model;
    sgi_heap *heap;
    bool *playing; /* for each of the model's animations: the object at hand starts with it */
    sgi_rig_effects of_playing, of_all;
    uint32_t *nodes, *skins, *morph_weights, *clips; /* the scene's index of each, or 0 */
    bool bound;                                      /* to some object */
    const sgi_model_part *frozen_part; /* the latest that was fixed in its pose of rest */
    uint32_t frozen_mesh;
} sgi_rig;

sgi_result sgi_rig_init(sgi_rig *rig, sgi_scene *scene, const sgi_model *model, sgi_heap *heap,
                        sgi_error *error);

/* Begins an object. `choice` is the value of its key `animation`, or NULL. */
sgi_result sgi_rig_choose(sgi_rig *rig, const json_t *choice, sgi_error *error);

/* Whether what the object starts with moves this part. */
bool sgi_rig_animates(const sgi_rig *rig, const sgi_model_part *part);

/* Sets a renderer's mesh, node, skin, morph weights and transform. A static one stays in the pose
 * of rest. */
sgi_result sgi_rig_attach(sgi_rig *rig, const sgi_model_part *part, sgi_renderer *renderer,
                          sgi_error *error);

/* Gives an object that has dynamic renderers the model's named nodes, and starts its clips. */
sgi_result sgi_rig_bind(sgi_rig *rig, uint32_t object, sgi_error *error);

/* After the last object: adds the tracks of the nodes and morph weights that joined the scene. */
sgi_result sgi_rig_finish(const sgi_rig *rig, sgi_error *error);

#endif
