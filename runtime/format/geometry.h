/* Meshes: one array for each vertex attribute, in which each mesh has a run. */
#ifndef SGI_FORMAT_GEOMETRY_H
#define SGI_FORMAT_GEOMETRY_H

#include "format/detail_levels.h"

typedef struct sgi_triangle {
    uint32_t v[3]; /* counted from the mesh's first vertex */
} sgi_triangle;

typedef struct sgi_joint_indices {
    uint16_t v[4];
} sgi_joint_indices;

/* Each member is named as the stream of sgi_mesh that it holds. */
#define SGI_VERTEX_CHUNKS(X) \
    X(sgi_float3, positions, "VPOS") \
    X(sgi_float3, normals, "VNRM") /* unit length, or zero: use the face's */ \
    X(sgi_float4, tangents, "VTAN") \
    X(sgi_float4, colors, "VCOL") \
    X(sgi_float2, uv0, "VUV0") \
    X(sgi_float2, material_uv, "VUVM") \
    X(sgi_float2, uv1, "VUV1") \
    X(sgi_float2, uv2, "VUV2") \
    X(sgi_joint_indices, joints, "VJNT") \
    X(sgi_float4, weights, "VWGT") \
    X(uint32_t, remap, "VMAP")

#define SGI_FIRST_VERTEX_MEMBER(type, member, tag) uint32_t member;

typedef struct sgi_mesh_record {
    uint32_t vertex_count;
    sgi_range triangles;
    sgi_range submeshes; /* at least one; their triangles count from the mesh's first */
    sgi_box bounds;      /* of the vertices that triangles use */
    SGI_VERTEX_CHUNKS(SGI_FIRST_VERTEX_MEMBER) /* its first vertex in that array, or SGI_NONE */
    uint32_t given_vertices; /* before the baker split any; 0 if it has neither of these: */
    sgi_range morphs;
    sgi_range influences; /* equally many for each given vertex in turn */
} sgi_mesh_record;

typedef struct sgi_morph_record {
    uint32_t positions, normals; /* the first of one delta for each given vertex, or SGI_NONE */
} sgi_morph_record;

/* Four of a vertex's joints after its first four. */
typedef struct sgi_influence {
    sgi_joint_indices joints;
    sgi_float4 weights;
} sgi_influence;

#define SGI_GEOMETRY_CHUNKS(X) \
    X(sgi_mesh_record, meshes, "MESH") \
    X(sgi_submesh, submeshes, "SUBM") \
    X(sgi_triangle, triangles, "TRIS") \
    X(sgi_morph_record, morphs, "MRPH") \
    X(sgi_float3, deltas, "MDEL") \
    X(sgi_influence, influences, "INFL") \
    X(sgi_detail_group, detail_groups, "DGRP") \
    X(uint32_t, group_members, "DMEM") \
    X(sgi_detail_level, detail_levels, "DLVL") \
    SGI_VERTEX_CHUNKS(X)

typedef struct sgi_geometry {
    SGI_GEOMETRY_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_geometry;

/* A mesh's run of one attribute, or NULL. */
#define SGI_VERTICES(geometry, mesh, attribute) \
    ((mesh)->attribute == SGI_NONE ? NULL : (geometry)->attribute.at + (mesh)->attribute)

static inline uint32_t sgi_given_vertex(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                        uint32_t vertex)
{
    return mesh->remap == SGI_NONE ? vertex : geometry->remap.at[mesh->remap + vertex];
}

static inline sgi_range sgi_vertex_influences(const sgi_geometry *geometry,
                                              const sgi_mesh_record *mesh, uint32_t vertex)
{
    if (!mesh->influences.count)
        return (sgi_range){0, 0};
    uint32_t each = mesh->influences.count / mesh->given_vertices;
    return (sgi_range){mesh->influences.first + each * sgi_given_vertex(geometry, mesh, vertex),
                       each};
}

/* Checks a caller's mesh and appends it. A failure leaves the geometry as it was. */
SGI_SHARED sgi_result sgi_geometry_add_mesh(sgi_geometry *geometry, sgi_heap *heap,
                                            const sgi_mesh *mesh, sgi_error *error);

/* A mesh as sgi_level_get_mesh gives it. */
SGI_SHARED sgi_mesh sgi_geometry_view_mesh(const sgi_geometry *geometry, uint32_t index);

/* Forgets the meshes added since `before` was copied from it. */
SGI_SHARED void sgi_geometry_rewind(sgi_geometry *geometry, const sgi_geometry *before);

SGI_SHARED void sgi_geometry_free(sgi_geometry *geometry, sgi_heap *heap);

sgi_result sgi_geometry_validate(const sgi_geometry *geometry, sgi_error *error);

/* detail_levels.c: a mesh's run of `detail_groups`, and the checks of them all. */
SGI_SHARED sgi_range sgi_detail_groups_of(const sgi_geometry *geometry, uint32_t mesh);
sgi_result sgi_detail_levels_validate(const sgi_geometry *geometry, sgi_error *error);

/* deformation.c: the morph targets and joint sets of a mesh that is being added or checked. */
sgi_result sgi_deformation_append(sgi_geometry *geometry, sgi_heap *heap, const sgi_mesh *mesh,
                                  sgi_mesh_record *record, sgi_error *error);
sgi_result sgi_deformation_check(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                 sgi_error *error);

#endif
