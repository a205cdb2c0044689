/* A mesh as the UV steps see it: measured in texels, with neighbours found by position.
 *
 * Corner 3 f + i is vertex i of face f. Edge 3 f + i runs from that corner to the next. */
#ifndef SGI_BAKE_UV_SURFACE_H
#define SGI_BAKE_UV_SURFACE_H

#include "bake/surface/keys.h"
#include "bake/uv/metric.h"

/* A function of a surface that fails when memory runs out also fails when the bake is cancelled. */
typedef struct sgi_uv_surface {
    sgi_baking *baking;
    uint32_t face_count, vertex_count;
    const sgi_triangle *triangles;
    const sgi_float3 *vertex_normals; /* the mesh's own, or NULL */
    mat3s normal_transform;           /* for those, up to their length */
    vec3s *positions;                 /* of each vertex */
    uint32_t *welded;                 /* of each vertex: the first one at its position */
    vec3s *normals;                   /* of each face */
    float *areas;                     /* of each face; 0 if it is degenerate */
    uint32_t *original;               /* of each face: itself, or the face that it repeats */
    bool *two_sided;                  /* of each face: in any of the mesh's renderers */
    uint32_t *across; /* of each edge of a distinct face: the neighbour's edge, or SGI_NONE */
} sgi_uv_surface;

/* `two_sided` has an entry for each submesh of the geometry. Faces of different `octaves`, if those
 * are not NULL, share no vertex and are no neighbours. False: no memory. */
bool sgi_uv_surface_build(sgi_baking *baking, sgi_heap *heap, const sgi_mesh_record *mesh,
                          const sgi_metric *metric, const uint8_t *octaves, const bool *two_sided,
                          sgi_uv_surface *surface);

/* For each submesh of the geometry: whether a renderer with texels makes it double-sided. */
bool *sgi_two_sided_submeshes(sgi_heap *heap, const sgi_level *level);

/* For round `round` of a loop over a surface. */
static inline bool sgi_uv_cancelled(const sgi_uv_surface *surface, size_t round)
{
    return sgi_baking_poll(surface->baking, round) != SGI_OK;
}

/* Neither degenerate nor a repeat. */
static inline bool sgi_face_is_distinct(const sgi_uv_surface *surface, uint32_t face)
{
    return surface->areas[face] > 0.0f && surface->original[face] == face;
}

static inline uint32_t sgi_next_corner(uint32_t corner)
{
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t sgi_corner_vertex(const sgi_uv_surface *surface, uint32_t corner)
{
    return surface->triangles[corner / 3].v[corner % 3];
}

static inline uint32_t sgi_corner_welded(const sgi_uv_surface *surface, uint32_t corner)
{
    return surface->welded[sgi_corner_vertex(surface, corner)];
}

static inline vec3s sgi_corner_position(const sgi_uv_surface *surface, uint32_t corner)
{
    return surface->positions[sgi_corner_vertex(surface, corner)];
}

static inline vec3s sgi_edge_vector(const sgi_uv_surface *surface, uint32_t edge)
{
    return glms_vec3_sub(sgi_corner_position(surface, sgi_next_corner(edge)),
                         sgi_corner_position(surface, edge));
}

static inline float sgi_edge_length(const sgi_uv_surface *surface, uint32_t edge)
{
    return glms_vec3_norm(sgi_edge_vector(surface, edge));
}

#endif
