/* The meshes that one pipeline draws. A change to one reaches the rasteriser only when the next
 * frame begins. Until then the rasteriser holds the last frame's scene, which is what picking asks
 * about. */
#ifndef SGI_RENDER_MESHES_H
#define SGI_RENDER_MESHES_H

#include "lighting/animation/deformer.h"
#include "render/raster/scene.h"

#include <softgi/render.h>

typedef struct sgi_mesh_surface {
    sgi_material material;
    sgi_prepared_material prepared;
} sgi_mesh_surface;

typedef struct sgi_added_mesh {
    uint32_t handle; /* or index */
    uint32_t flags;
    uint32_t holder; /* as in sgi_draw */
    sgi_geometry geometry;
    sgi_mesh_shapes shapes;
    sgi_mesh_surface *surfaces; /* one a submesh */
    sgi_deformer *deformer;     /* NULL until it is first deformed */
    float transform[16];
    float world[16]; /* the same, but for a deformer that has flipped it */
} sgi_added_mesh;

/* Each implies those before it. */
typedef enum sgi_mesh_change {
    SGI_MESH_UNCHANGED,
    SGI_MESH_MOVED,
    SGI_MESH_DEFORMED,
    SGI_MESH_SET_UP
} sgi_mesh_change;

typedef struct sgi_mesh_slot {
    sgi_added_mesh *mesh;  /* NULL in a free slot */
    sgi_added_mesh *drawn; /* what the rasteriser has; it may have been removed since */
    sgi_mesh_change change;
} sgi_mesh_slot;

typedef struct sgi_added_meshes {
    SGI_ARRAY(sgi_mesh_slot) slots;
    SGI_ARRAY(uint32_t) free, changed; /* slots; each has room for all */
    sgi_handles handles;
    bool half_updated; /* the last update failed, so the draws cannot be read */
} sgi_added_meshes;

/* Brings the rasteriser's draws up to date with the added meshes and the world's bodies. */
sgi_result sgi_pipeline_update_draws(sgi_pipeline *pipeline, sgi_error *error);

#endif
