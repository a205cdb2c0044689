/* A world together with what its setters need, and what the files of this folder call in one
 * another. */
#ifndef SGI_LIGHTING_WORLD_STATE_H
#define SGI_LIGHTING_WORLD_STATE_H

#include "base/error.h"
#include "base/jobs.h"
#include "base/recycler.h"
#include "lighting/world/world.h"

#include <softgi/runtime.h>
#include <string.h>

typedef struct sgi_world_state {
    sgi_heap heap;         /* owns the runtime and all that is in it */
    sgi_recycler recycler; /* for what renderers, occluders and objects own */
    sgi_jobs *jobs;
    sgi_isa isa;
    sgi_world world;

    sgi_sh image_ambient; /* of the sky's image at intensity 1 */
    sgi_object *objects;
    uint32_t *first_of_object, *next_of_object; /* each object's renderers, ending in SGI_NONE */
    struct sgi_animator *animator;
    SGI_ARRAY(sgi_renderer) renderers; /* the world's */
    SGI_ARRAY(uint32_t) free_bodies;   /* has room for all of them */
} sgi_world_state;

/* A runtime starts with its world's state. */
#define SGI_STATE_OF(runtime) \
    _Generic((runtime), const sgi_runtime * : (const sgi_world_state *)(runtime), \
             default : (sgi_world_state *)(runtime))

#define SGI_REQUIRE_RUNTIME(runtime) SGI_REQUIRE(runtime, SGI_ERROR_ARGUMENT, "the runtime is NULL")

/* Bit for bit, for structs without padding. */
static inline bool sgi_same(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

/* Each starts its part from the level. False: out of memory. */
void sgi_environment_start(sgi_world_state *state);
bool sgi_lights_start(sgi_world_state *state);
bool sgi_colors_start(sgi_world_state *state);
bool sgi_renderers_start(sgi_world_state *state);

/* Fails unless there is a runtime, and it has that object or renderer. */
static inline sgi_result sgi_require_index(const sgi_runtime *runtime, sgi_kind kind,
                                           uint32_t index, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_REQUIRE(index < sgi_level_count(SGI_STATE_OF(runtime)->world.level, kind),
                SGI_ERROR_ARGUMENT, "there is no %s %u",
                kind == SGI_KIND_OBJECT ? "object" : "renderer", index);
    return SGI_OK;
}

/* Finds the body of a renderer. */
static inline sgi_result sgi_require_renderer(const sgi_runtime *runtime, uint32_t index,
                                              uint32_t *body, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    *body = sgi_world_find_renderer(&SGI_STATE_OF(runtime)->world, index);
    SGI_REQUIRE(*body != SGI_NONE, SGI_ERROR_ARGUMENT, "there is no renderer %u", index);
    return SGI_OK;
}

static inline sgi_slot_colors sgi_colors_of(const sgi_material *material)
{
    sgi_slot_colors colors;
    memcpy(colors.base_color, material->base_color, sizeof colors.base_color);
    memcpy(colors.emission, material->emission, sizeof colors.emission);
    return colors;
}

/* ---- lights.c ---- */

/* Accepts a caller's new light, and finds the slot that it would get. Changes nothing. */
sgi_result sgi_light_admit(const sgi_world *world, const sgi_light *light, sgi_light *accepted,
                           uint32_t *slot, sgi_error *error);
bool sgi_light_store(sgi_world_state *state, const sgi_light *accepted, uint32_t slot);

/* ---- occluders.c ---- */

sgi_result sgi_occluder_store(sgi_world_state *state, const sgi_occluder *occluder, uint32_t *index,
                              sgi_error *error);

/* ---- bodies.c ---- */

typedef enum sgi_body_change {
    SGI_BODY_RECOLOURED,
    SGI_BODY_MOVED,
    SGI_BODY_DEFORMED,
    SGI_BODY_SET_UP
} sgi_body_change;

/* A body at the origin, without its kind, materials and colours. */
sgi_body sgi_body_of_mesh(const sgi_geometry *geometry, const sgi_mesh_record *mesh);
/* Records a change to a mover. Each kind implies those before it. */
void sgi_body_touch(sgi_world *world, uint32_t index, sgi_body_change change);
/* Makes room for `count` more. False when memory runs out. */
bool sgi_bodies_reserve(sgi_world_state *state, uint32_t count);
/* Gives a body its materials and their colours. NULL: material 0. False when memory runs out. */
bool sgi_body_dress(sgi_world_state *state, sgi_body *body, const uint32_t *materials);
void sgi_body_undress(sgi_world_state *state, const sgi_body *body);
/* Puts a dressed body in a reserved slot, which it returns, and gives it a handle. */
uint32_t sgi_body_add(sgi_world_state *state, const sgi_body *body, const sgi_renderer *renderer);
void sgi_body_remove(sgi_world_state *state, uint32_t index);
/* Sets what follows from its descriptor's flags and its materials. */
void sgi_body_apply_flags(const sgi_world *world, sgi_body *body, const sgi_renderer *renderer);

#endif
