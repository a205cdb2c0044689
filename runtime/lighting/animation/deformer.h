/* One instance's own vertices, morphed and skinned by a clip or by an engine, or given outright. */
#ifndef SGI_LIGHTING_ANIMATION_DEFORMER_H
#define SGI_LIGHTING_ANIMATION_DEFORMER_H

#include "base/jobs.h"
#include "lighting/animation/deform.h"

#include <softgi/runtime.h>

typedef struct sgi_deformer {
    /* The result, in the mesh's space. */
    sgi_float3 *positions;
    const sgi_float3 *normals; /* NULL: flat-shaded */
    sgi_box bounds;
    /* Its joints mirror it, which would reverse its faces. So x has been negated, and its world
     * matrix must negate x again: every reader knows what a mirroring matrix does to faces. */
    bool flipped;

    /* What a clip gives it, or NULL. They are borrowed, and read by each run. */
    const sgi_matrix *clip_joints;
    uint32_t clip_joint_count;
    const float *clip_weights;

    /* What the engine has given it, in the clip's place. */
    bool has_joints, has_weights, has_vertices;
    sgi_matrix *joints;
    float *weights;

    uint32_t joint_count; /* up to the last that has any weight */
    float *joint_shares;  /* the weight of each, in all vertices together */
    sgi_deformation work;
    struct sgi_deformer *next; /* in a list to be run */
} sgi_deformer;

/* One block of the heap, which has no result until it is run. NULL when memory runs out. */
sgi_deformer *sgi_deformer_new(sgi_heap *heap, const sgi_geometry *geometry,
                               const sgi_mesh_record *mesh);

/* Runs those that follow `first` too, sharing out their vertices among the threads. */
void sgi_deformers_run(sgi_deformer *first, sgi_jobs *jobs);

/* Checks a caller's pose, which may be NULL, keeps a copy, and runs it. A deformer that is NULL is
 * made first. A failure changes nothing. */
SGI_SHARED sgi_result sgi_deformer_apply(sgi_deformer **deformer, sgi_heap *heap,
                                         const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                         const sgi_mesh_pose *pose, sgi_jobs *jobs,
                                         sgi_error *error);

#endif
