/* The boxes and ellipsoids that stand for a mesh, in the mesh's space. All bodies with the same
 * mesh and the same textures share one fit. */
#ifndef SGI_LIGHTING_BODIES_FIT_H
#define SGI_LIGHTING_BODIES_FIT_H

#include "lighting/bodies/partition.h"
#include "lighting/bodies/proxies.h"

enum { SGI_PART_MARKERS = 8 };

/* A point of the surface by which a part follows its mesh as that deforms. */
typedef struct sgi_part_marker {
    sgi_triangle triangle;
    float weights[3]; /* of the corners */
    float pull[4];    /* its weight in each of the part's axes, and in its centre */
} sgi_part_marker;

typedef struct sgi_fitted_part {
    vec3s center, half;
    vec3s axes[3]; /* right-handed, the longest first */
    float opacity;
    bool round; /* an ellipsoid, not a box */
    bool tight; /* a box on whose sides the faces lie */
    sgi_part_marker markers[SGI_PART_MARKERS];
} sgi_fitted_part;

/* One submesh's share in the colours of a part's faces. */
typedef struct sgi_part_tint {
    uint32_t part, submesh;
    vec3s albedo[SGI_FACES], emission[SGI_FACES];
} sgi_part_tint;

typedef struct sgi_body_fit {
    uint64_t key;
    uint32_t users;
    uint32_t part_count; /* the largest comes first; 0 if nothing is solid */
    sgi_fitted_part parts[SGI_MOST_PARTS];
    SGI_ARRAY(sgi_part_tint) tints;
} sgi_body_fit;

/* Equal for bodies that can share a fit. `mesh_key` is from sgi_mesh_key. */
uint64_t sgi_mesh_key(const sgi_geometry *geometry, const sgi_mesh_record *mesh);
uint64_t sgi_fit_key(const sgi_world *world, const sgi_body *body, uint64_t mesh_key);

/* Sets the parts and the tints. False when memory runs out. */
bool sgi_body_fit_make(sgi_body_fit *fit, const sgi_world *world, const sgi_body *body,
                       sgi_heap *heap);

#endif
