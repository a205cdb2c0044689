/* The shapes of a runtime's meshes, each built once however many renderers have it. */
#ifndef SGI_RENDER_RASTER_SHAPES_H
#define SGI_RENDER_RASTER_SHAPES_H

#include "base/jobs.h"
#include "lighting/world/world.h"
#include "render/raster/shape.h"

typedef struct sgi_mesh_shapes {
    sgi_shape_tree *rigid, *deforming; /* NULL until needed; the second is only ever copied */
} sgi_mesh_shapes;

typedef struct sgi_added_shapes {
    uint32_t handle; /* 0: the world's asset in this slot is no mesh */
    /* A copy of what the rasteriser reads, since picking goes on after the mesh is removed. */
    sgi_geometry *geometry;
    sgi_mesh_shapes shapes;
} sgi_added_shapes;

typedef struct sgi_shape_store {
    const sgi_world *world;
    sgi_heap *heap;
    sgi_mesh_shapes *of_level;
    SGI_ARRAY(sgi_added_shapes) added; /* one for each of the world's assets */
    uint64_t assets_revision;
} sgi_shape_store;

/* Builds those of the level's renderers, in parallel. These three fail only for lack of memory. */
bool sgi_shapes_start(sgi_shape_store *store, const sgi_world *world, sgi_heap *heap,
                      sgi_jobs *jobs);
/* Builds those of the meshes that were added since, and frees those of the ones removed. */
bool sgi_shapes_follow(sgi_shape_store *store);
const sgi_shape_tree *sgi_shapes_require(sgi_shape_store *store, uint32_t mesh, bool deforms);

/* A shape to be posed, in one block of the heap. It borrows what posing does not change. */
sgi_shape_tree *sgi_shape_copy(sgi_heap *heap, const sgi_shape_tree *deforming);

#endif
