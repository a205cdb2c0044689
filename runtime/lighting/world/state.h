/* A world together with what its setters need, and what the files of this folder call in one
 * another. */
#ifndef SGI_LIGHTING_WORLD_STATE_H
#define SGI_LIGHTING_WORLD_STATE_H

#include "base/cookie.h"
#include "base/error.h"
#include "base/jobs.h"
#include "base/recycler.h"
#include "lighting/animation/actor.h"
#include "lighting/animation/deformer.h"
#include "lighting/world/world.h"

#include <softgi/runtime.h>
#include <string.h>

/* What a model's objects are spawned from. */
typedef struct sgi_prefab {
    const sgi_level *level; /* a copy, without lighting */
    const sgi_skeleton *skeleton;
    const sgi_attachment *attachments;
    sgi_matrix *object_matrices;
    uint32_t *meshes, *slots; /* the handle of each mesh, and of each slot's material */
    SGI_ARRAY(sgi_asset) parts;
} sgi_prefab;

/* One of the level's objects, or a spawned one. */
typedef struct sgi_live_object {
    uint32_t handle;
    sgi_matrix matrix;
    sgi_object pose;      /* the same, if sgi_object_set gave it; otherwise all zero */
    sgi_asset *model;     /* NULL for the level's */
    sgi_actor *actor;     /* NULL if it has nothing to pose */
    uint32_t performer;   /* its place among those that have one */
    uint32_t first, last; /* its renderers' bodies, or SGI_NONE */
} sgi_live_object;

/* What places and deforms the body of a renderer. */
typedef struct sgi_member {
    uint32_t object;         /* a slot */
    uint32_t previous, next; /* among the object's, or SGI_NONE */
    const char *name;
    const sgi_matrix *base; /* of a spawned one: where its object lay in the model */
    sgi_attachment attachment;
    sgi_deformer *deformer; /* or NULL */
} sgi_member;

typedef struct sgi_world_state {
    sgi_heap heap;         /* owns the runtime and all that is in it */
    sgi_recycler recycler; /* for what renderers, occluders and objects own */
    sgi_jobs *jobs;
    sgi_isa isa;
    sgi_world world;

    sgi_sh image_ambient; /* of the sky's image at intensity 1 */
    double clock;
    sgi_cookies cookies;
    SGI_ARRAY(sgi_live_object) objects;                         /* the level's come first */
    SGI_ARRAY(uint32_t) performers;                             /* the objects that have an actor */
    SGI_ARRAY(sgi_member) members;                              /* one a body */
    SGI_ARRAY(sgi_renderer) renderers;                          /* the world's */
    SGI_ARRAY(uint32_t) free_bodies, free_objects, free_assets; /* each has room for all */
} sgi_world_state;

typedef enum sgi_body_change {
    SGI_BODY_RECOLOURED,
    SGI_BODY_MOVED,
    SGI_BODY_DEFORMED,
    SGI_BODY_SET_UP
} sgi_body_change;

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
bool sgi_environment_start(sgi_world_state *state);
bool sgi_lights_start(sgi_world_state *state);
bool sgi_colors_start(sgi_world_state *state);
sgi_result sgi_objects_start(sgi_world_state *state, sgi_error *error);

/* Finds the body of a renderer. */
static inline sgi_result sgi_require_renderer(const sgi_runtime *runtime, uint32_t index,
                                              uint32_t *body, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    *body = sgi_world_find_renderer(&SGI_STATE_OF(runtime)->world, index);
    SGI_REQUIRE(*body != SGI_NONE, SGI_ERROR_ARGUMENT, "there is no renderer %u", index);
    return SGI_OK;
}

/* For a change that only a dynamic renderer can take. */
static inline sgi_result sgi_require_dynamic(const sgi_world_state *state, uint32_t body,
                                             const char *change, sgi_error *error)
{
    SGI_REQUIRE(state->world.renderers[body].dynamic, SGI_ERROR_NEEDS_BAKE,
                "\"%s\" is static: %s needs a new bake", state->members.at[body].name, change);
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
/* The same two steps for a change to a light. */
sgi_result sgi_light_admit_change(const sgi_runtime *runtime, uint32_t index,
                                  const sgi_light *light, sgi_light *accepted, sgi_error *error);
bool sgi_light_change(sgi_world_state *state, const sgi_light *accepted, uint32_t index);

/* ---- occluders.c ---- */

sgi_result sgi_occluder_store(sgi_world_state *state, const sgi_occluder *occluder, uint32_t *index,
                              sgi_error *error);

/* ---- assets.c ---- */

/* Counts one more, or one fewer, user of an asset. A level's index is let be. */
void sgi_asset_hold(sgi_world *world, sgi_thing kind, uint32_t index);
void sgi_asset_release(sgi_world *world, sgi_thing kind, uint32_t index);
/* False if there is no such mesh. */
bool sgi_find_mesh(const sgi_world *world, uint32_t index, const sgi_geometry **geometry,
                   uint32_t *mesh);

/* ---- objects.c ---- */

/* Finds the slot of an object. */
sgi_result sgi_require_object(const sgi_runtime *runtime, uint32_t index, uint32_t *slot,
                              sgi_error *error);
sgi_result sgi_object_store(sgi_world_state *state, sgi_asset *model, const float *transform,
                            uint32_t *handle, sgi_error *error);

/* ---- members.c ---- */

/* A renderer on its way into the world. Until it is put in, it changes nothing. */
typedef struct sgi_recruit {
    sgi_renderer renderer;
    sgi_member member;
    sgi_body body;
} sgi_recruit;

/* Makes the body, and its deformer if it needs one, from the renderer and the member. */
sgi_result sgi_recruit_prepare(sgi_world_state *state, sgi_recruit *recruit,
                               const sgi_live_object *object, const uint32_t *materials,
                               sgi_error *error);
void sgi_recruit_discard(sgi_world_state *state, const sgi_recruit *recruit);
/* A slot must have been reserved. Returns its handle. */
uint32_t sgi_recruit_enlist(sgi_world_state *state, const sgi_recruit *recruit);
void sgi_member_remove(sgi_world_state *state, uint32_t index);
/* Makes the level's renderers members of its objects. False when memory runs out. */
bool sgi_members_start(sgi_world_state *state, const sgi_attachment *attachments);
/* Sets the matrix, bounds and vertices that a body would have. Fails beyond the limits. */
sgi_result sgi_member_place(const sgi_member *member, const sgi_renderer *renderer,
                            const sgi_live_object *object, sgi_body *body, sgi_error *error);
/* Moves a dynamic renderer's body to where it now belongs, if that is within the limits. */
void sgi_member_follow(sgi_world_state *state, uint32_t index, sgi_body_change change);

/* ---- renderers.c ---- */

sgi_result sgi_renderer_store(sgi_world_state *state, const sgi_renderer *renderer,
                              const uint32_t *materials, uint32_t *handle, sgi_error *error);
/* The two halves of a change of flags: only the first can fail. */
sgi_result sgi_flags_check(const sgi_world_state *state, uint32_t body, uint32_t flags, bool on,
                           sgi_error *error);
void sgi_flags_store(sgi_world_state *state, uint32_t body, uint32_t flags, bool on);

/* ---- bodies.c ---- */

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
