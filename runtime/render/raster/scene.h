/* The draws of a running level. Draw i is the level's renderer i. After those, the draws of added
 * bodies and of the pipeline's own meshes take turns, so that either kind can grow. */
#ifndef SGI_RENDER_RASTER_SCENE_H
#define SGI_RENDER_RASTER_SCENE_H

#include "base/recycler.h"
#include "render/raster/shapes.h"
#include "render/shading/materials.h"

/* What goes with a draw. Like the draw, it changes only when the scene is updated. */
typedef struct sgi_draw_owner {
    uint32_t handle;        /* of its renderer or mesh, as the public API knows it */
    atomic_uint probe_cell; /* any value gives the same probe */
    sgi_shape_tree *posed;  /* or NULL */
    sgi_raster_state *states;
    /* A pose that waits for the scene's update, or NULL, and the transform that goes with it. */
    const sgi_float3 *next_positions;
    float next_world[16];
    bool is_listed; /* in `posing` */
} sgi_draw_owner;

typedef struct sgi_raster_scene {
    sgi_heap *heap;
    sgi_recycler recycler; /* for what comes and goes */
    const sgi_world *world;
    sgi_materials *materials;
    sgi_shape_store shapes;
    sgi_raster *raster;
    SGI_ARRAY(sgi_draw_owner) owners;
    SGI_ARRAY(uint32_t) posing;     /* draws; it has room for all */
    sgi_raster_state *level_states; /* one a material slot */
    uint64_t revision;              /* of the world's bodies, as last followed */
    bool blends;                    /* some draw has had alpha-blended faces */
    bool polished[2];               /* likewise polished ones: solid, and blended */
} sgi_raster_scene;

/* All of it belongs to the heap, after a failure too. `materials` has been started. */
sgi_result sgi_raster_scene_create(sgi_materials *materials, sgi_isa isa, sgi_raster_scene **scene,
                                   sgi_error *error);

/* Follows the world's assets and bodies, and commits all changes. After a failure, the draws
 * cannot be read until it has succeeded. */
sgi_result sgi_raster_scene_update(sgi_raster_scene *scene, sgi_error *error);

static inline const sgi_raster *sgi_raster_scene_draws(const sgi_raster_scene *scene)
{
    return scene->raster;
}

static inline uint32_t sgi_draw_of_mesh(const sgi_raster_scene *scene, uint32_t slot)
{
    return scene->world->level->renderers.count + 2 * slot + 1;
}

/* Whether a draw is of a pipeline's mesh. `index` is then its slot, and otherwise its body. */
static inline bool sgi_draw_is_mesh(const sgi_raster_scene *scene, uint32_t draw, uint32_t *index)
{
    uint32_t first = scene->world->level->renderers.count;
    bool is_mesh = draw >= first && (draw - first) % 2;
    *index = draw < first ? draw : (is_mesh ? 0 : first) + (draw - first) / 2;
    return is_mesh;
}

/* Fills a draw, whose states the caller then sets with sgi_raster_scene_set_state. With
 * `positions`, its shape is one that deforms, and a copy of it is posed. A NULL shape empties the
 * draw. The shape is borrowed until then. */
sgi_result sgi_raster_scene_place(sgi_raster_scene *scene, uint32_t index, uint32_t handle,
                                  sgi_draw draw, const sgi_float3 *positions, sgi_error *error);
void sgi_raster_scene_set_state(sgi_raster_scene *scene, uint32_t index, uint32_t submesh,
                                const sgi_raster_state *state);
/* `positions` is NULL unless they have changed. Poses are taken up together, in parallel, by the
 * next update. */
void sgi_raster_scene_move(sgi_raster_scene *scene, uint32_t index, const float world[16],
                           const sgi_float3 *positions);

#endif
