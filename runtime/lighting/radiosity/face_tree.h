/* A bounding volume hierarchy over static faces. A node has up to SGI_BATCH children and a leaf as
 * many faces, side by side, so that each takes one SIMD lane. */
#ifndef SGI_LIGHTING_RADIOSITY_FACE_TREE_H
#define SGI_LIGHTING_RADIOSITY_FACE_TREE_H

#include "base/cpu.h"
#include "lighting/radiosity/faces.h"

/* A position is good to this share of its largest coordinate: 16 units in the last place, since it
 * has been through the model's transform and the light's. */
#define SGI_ROUNDING 0x1p-20f

#define SGI_TREE_LEAF 0x80000000u

typedef struct sgi_face_node {
    _Alignas(64) float center[3][SGI_BATCH];
    float extent[3][SGI_BATCH];   /* from the centre to a side */
    float spacing[SGI_BATCH];     /* the least of the faces below */
    uint32_t children[SGI_BATCH]; /* a node, a leaf plus SGI_TREE_LEAF, or SGI_NONE */
} sgi_face_node;

/* A face's number lies above these. */
enum {
    SGI_FACE_MIRRORED = 1,
    SGI_FACE_MASKED = 2,
    SGI_FACE_SHADOWLESS = 4,
    SGI_FACE_FLAG_BITS = 3
};

typedef struct sgi_face_leaf {
    _Alignas(64) float corners[3][3][SGI_BATCH]; /* from the apex on; all 0 in a spare lane */
    float spacing[SGI_BATCH];                    /* between the surfels on the face */
    uint32_t faces[SGI_BATCH];
} sgi_face_leaf;

/* A segment meets a face. */
typedef struct sgi_face_crossing {
    uint32_t face;    /* with its flags */
    float along;      /* from 0 to 1 */
    float apex, next; /* the weights of the face's apex, and of the corner after it */
} sgi_face_crossing;

/* Returns true to end the search. */
typedef bool sgi_crossing_fn(void *context, const sgi_face_crossing *crossing);

typedef struct sgi_face_tree sgi_face_tree;

typedef struct sgi_face_tree_kernels {
    /* Visits the faces between two points, in no order. True if `visit` ended the search, or if it
     * is NULL and there is any. */
    bool (*cross)(const sgi_face_tree *tree, vec3s from, vec3s to, sgi_crossing_fn *visit,
                  void *context);
} sgi_face_tree_kernels;

SGI_KERNEL_DECLARE(const sgi_face_tree_kernels, sgi_face_trees);

struct sgi_face_tree {
    const sgi_face_tree_kernels *kernels;
    SGI_ARRAY(sgi_face_node) nodes; /* the root is the first */
    SGI_ARRAY(sgi_face_leaf) leaves;
};

/* Of the faces that meet light and have all of `flags`. It reads the grids of their map, and no
 * more of it. False: out of memory. */
bool sgi_face_tree_build(sgi_face_tree *tree, sgi_heap *heap, sgi_isa isa,
                         const sgi_static_faces *faces, uint32_t flags);

/* Whether a face, masked or not, lies between two points. Safe on any thread. */
static inline bool sgi_faces_part(const sgi_face_tree *tree, vec3s a, vec3s b)
{
    return tree->kernels->cross(tree, a, b, NULL, NULL);
}

/* Whether a wall parts a surfel from a point just off the surface near it. The straight way cuts
 * through a convex surface, so a low detour is tried too, as in the bake. */
bool sgi_wall_parts_surfel(const sgi_face_tree *tree, const sgi_transport *transport,
                           uint32_t surfel, vec3s point);

#endif
