/* Morph targets, then linear blend skinning, as glTF 2.0 defines both. */
#ifndef SGI_LIGHTING_ANIMATION_DEFORM_H
#define SGI_LIGHTING_ANIMATION_DEFORM_H

#include "format/geometry.h"

typedef struct sgi_deformation {
    const sgi_geometry *geometry;
    const sgi_mesh_record *mesh;
    const float *morph_weights; /* one for each of the mesh's targets, or NULL */
    const sgi_matrix *joints;   /* NULL: no skin */
    uint32_t joint_count;
    bool flip_x;                     /* negates x in the result */
    sgi_float3 *positions, *normals; /* the result; `normals` is NULL if the mesh has none */
} sgi_deformation;

/* Deforms some of the vertices, and gives their bounds. A vertex with no weight, or one that would
 * leave the limits, stays where it was. */
sgi_box sgi_deform(const sgi_deformation *work, sgi_range vertices);

/* One more than the last joint that has any weight, or 0. */
uint32_t sgi_joints_used(const sgi_geometry *geometry, const sgi_mesh_record *mesh);

/* Adds to sums[j] the weight that joint j has in all vertices together. */
void sgi_sum_joint_weights(const sgi_geometry *geometry, const sgi_mesh_record *mesh, float *sums,
                           uint32_t joint_count);

#endif
