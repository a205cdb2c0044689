/* One instance of a skeleton: the clip that it plays, and the pose that this gives it. */
#ifndef SGI_LIGHTING_ANIMATION_ACTOR_H
#define SGI_LIGHTING_ANIMATION_ACTOR_H

#include "lighting/animation/skeleton.h"

typedef struct sgi_playhead {
    uint32_t clip; /* of the skeleton */
    bool once, paused;
    float speed;
    double time, since; /* it was at `time` when the clock read `since` */
} sgi_playhead;

typedef struct sgi_local_pose {
    sgi_node_record *nodes;
    float *weights;
} sgi_local_pose;

typedef struct sgi_actor {
    const sgi_skeleton *skeleton;
    sgi_playhead now, before;
    double fade_start;
    float fade;
    bool frozen; /* it fades from `earlier` as that stands, and not from `before` */
    sgi_local_pose pose, earlier;
    double posed_time; /* of `now`, if that alone made the pose; otherwise NAN */

    /* The result. */
    sgi_matrix *nodes;  /* within their objects */
    sgi_matrix *joints; /* times their inverse binds */
    float *weights;
    bool moved, *skin_moved, *weights_moved; /* by the last sgi_actor_pose */
} sgi_actor;

/* Posed at the start of its first clip. One block of the heap; NULL when memory runs out. */
sgi_actor *sgi_actor_new(sgi_heap *heap, const sgi_skeleton *skeleton, double clock);

/* Safe on any thread, for different actors. */
void sgi_actor_pose(sgi_actor *actor, double clock);

/* Hands over to another playhead in `fade` seconds. The actor is posed at `clock`, and is to be
 * posed again. */
void sgi_actor_play(sgi_actor *actor, const sgi_playhead *next, float fade, double clock);

/* Seconds into its clip. It is not wrapped, since tracks may differ in their periods. */
double sgi_playhead_time(const sgi_playhead *head, const sgi_skeleton *skeleton, double clock);

/* The share that the present clip has in the pose. */
float sgi_actor_faded(const sgi_actor *actor, double clock);

#endif
