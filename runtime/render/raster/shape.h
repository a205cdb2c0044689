/* A mesh cut into meshlets: small groups of nearby triangles, each with its own copy of their
 * positions, under a tree of boxes. */
#ifndef SGI_RENDER_RASTER_SHAPE_H
#define SGI_RENDER_RASTER_SHAPE_H

#include "format/shells.h"
#include "render/raster/tree.h"

#include <softgi/level.h>

enum {
    SGI_MESHLET_BITS = 6,
    SGI_MESHLET_TRIANGLES = 1 << SGI_MESHLET_BITS,
    SGI_MESHLET_VERTICES = 3 * SGI_MESHLET_TRIANGLES,
    SGI_WIDEST_VECTOR = 16 /* arrays are padded so that a vector may start at any element */
};

/* Radians by which the normals of a flat face may differ, as they do if stored in few bits. */
#define SGI_FLAT_CURVE 0.002f

typedef struct sgi_meshlet {
    sgi_box bounds;
    /* Every face's normal is within an angle of the axis; this is its sine, or 1 for no cone. */
    float cone_axis[3], cone_sine;
    uint32_t submesh;
    uint32_t first_vertex, first_triangle;
    uint16_t vertex_count, triangle_count;
    uint64_t flat; /* a bit for each triangle that is shaded flat, before any pose */
} sgi_meshlet;

/* A tree of fewer triangles, which may be drawn in place of a group's. */
typedef struct sgi_shape_level {
    uint32_t use; /* these two as in sgi_detail_level */
    float error;
    uint32_t root;
} sgi_shape_level;

/* The levels of detail that a node of the tree has, if it is the root of a group. */
typedef struct sgi_node_levels {
    uint32_t submesh;
    sgi_range levels;
    float least_error; /* of any of them */
} sgi_node_levels;

typedef struct sgi_shape_tree {
    sgi_mesh mesh;               /* its arrays are borrowed */
    const sgi_float3 *positions; /* borrowed: the mesh's, or those of its last pose */
    sgi_shells shells;
    sgi_tree tree; /* of the meshlets; from its root, only those of the full mesh are reached */
    SGI_ARRAY(sgi_node_levels) node_levels; /* one a node, or none */
    SGI_ARRAY(sgi_shape_level) levels;
    SGI_ARRAY(sgi_meshlet) meshlets;
    /* A meshlet's run starts at 3 first_vertex, and holds every x, then every y, then every z. */
    SGI_ARRAY(float) coordinates;
    SGI_ARRAY(uint32_t) vertices; /* the mesh's index of each; only in a shape that deforms */
    /* A meshlet's run starts at 3 first_triangle: first corners, then second, then third. */
    uint8_t *corners;
    uint32_t *triangles; /* the mesh's index of each; past its own in a level of detail */
} sgi_shape_tree;

/* `mesh` is from sgi_geometry_view_mesh. Safe on any thread. NULL when memory runs out. */
sgi_shape_tree *sgi_shape_new(sgi_heap *heap, const sgi_mesh *mesh, bool deforms);
/* Likewise of a mesh that does not deform, with the levels of detail that the geometry has. */
sgi_shape_tree *sgi_shape_with_levels(sgi_heap *heap, const sgi_geometry *geometry, uint32_t mesh);
void sgi_shape_free(sgi_heap *heap, sgi_shape_tree *shape);

/* Moves the vertices of a shape that deforms. `positions` are borrowed until the next call. */
void sgi_shape_pose(sgi_shape_tree *shape, const sgi_float3 *positions);

#endif
