/* The nodes, skins, morph weights and clips that one object uses, picked out of a level and
 * numbered afresh, so that each instance can be posed apart. A skeleton never changes. */
#ifndef SGI_LIGHTING_ANIMATION_SKELETON_H
#define SGI_LIGHTING_ANIMATION_SKELETON_H

#include "format/level.h"

typedef struct sgi_channel {
    uint32_t clip;    /* the level's first of that name; 0 among what plays from the start */
    uint32_t track;   /* of the level */
    uint32_t subject; /* a node of the skeleton, or the first of its morph weights */
} sgi_channel;

typedef struct sgi_clip {
    const char *name;
    sgi_range channels;
    float duration;
} sgi_clip;

/* Node, skin and weight set 0 stand for none. */
typedef struct sgi_skeleton {
    const sgi_level *level;
    SGI_ARRAY(sgi_node_record) nodes; /* at rest */
    SGI_ARRAY(uint32_t) node_objects; /* the level's object in whose space each node lies */
    SGI_ARRAY(sgi_range) skins, weight_sets;
    SGI_ARRAY(sgi_joint) joints;
    SGI_ARRAY(float) weights; /* at rest */
    SGI_ARRAY(sgi_channel) channels;
    /* The first is what plays from the start. Its name is NULL unless it equals a later one. */
    SGI_ARRAY(sgi_clip) clips;
} sgi_skeleton;

/* What a renderer hangs on, in its skeleton. */
typedef struct sgi_attachment {
    uint32_t node, skin, weight_set;
} sgi_attachment;

typedef struct sgi_skeletons {
    sgi_skeleton **of_object;    /* NULL where there is nothing to pose */
    sgi_attachment *attachments; /* one a renderer */
} sgi_skeletons;

/* A skeleton for the dynamic renderers of each object. `as_one` puts every renderer of every object
 * into the skeleton of object 0. It all belongs to the heap, after a failure too. */
sgi_result sgi_skeletons_build(sgi_skeletons *built, const sgi_level *level, bool as_one,
                               sgi_heap *heap, sgi_error *error);

#endif
