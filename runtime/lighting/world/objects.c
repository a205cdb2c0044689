/* The objects of a running level: its own, and those that are spawned from models. */
#include "format/descriptors.h"
#include "format/pose.h"
#include "lighting/world/state.h"

sgi_result sgi_require_object(const sgi_runtime *runtime, uint32_t index, uint32_t *slot,
                              sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    const sgi_world *world = &SGI_STATE_OF(runtime)->world;
    *slot = index < world->level->objects.count
                ? index
                : sgi_handle_find(&world->handles, SGI_THING_OBJECT, index);
    SGI_REQUIRE(*slot != SGI_NONE, SGI_ERROR_ARGUMENT, "there is no object %u", index);
    return SGI_OK;
}

/* `performers` has room. */
static void put(sgi_world_state *state, uint32_t slot, const sgi_live_object *object)
{
    sgi_live_object *kept = &state->objects.at[slot];
    *kept = *object;
    kept->first = kept->last = SGI_NONE;
    kept->performer = state->performers.count;
    if (object->actor)
        state->performers.at[state->performers.count++] = slot;
}

sgi_result sgi_objects_start(sgi_world_state *state, sgi_error *error)
{
    const sgi_level *level = state->world.level;
    sgi_heap *heap = &state->heap;
    sgi_skeletons skeletons;
    SGI_TRY(sgi_skeletons_build(&skeletons, level, false, heap, error));
    if (!SGI_RESIZE(heap, state->objects, level->objects.count) ||
        !SGI_RESERVE(heap, state->performers, level->objects.count))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < level->objects.count; i++) {
        const sgi_skeleton *skeleton = skeletons.of_object[i];
        sgi_live_object object = {.handle = i,
                                  .pose = level->objects.at[i],
                                  .actor = skeleton ? sgi_actor_new(heap, skeleton, 0.0) : NULL};
        if (skeleton && !object.actor)
            return SGI_OUT_OF_MEMORY(error);
        sgi_m4_store(object.matrix.m, sgi_object_matrix(&object.pose));
        put(state, i, &object);
    }
    if (!sgi_members_start(state, skeletons.attachments))
        return SGI_OUT_OF_MEMORY(error);
    sgi_free(heap, skeletons.attachments);
    sgi_free(heap, skeletons.of_object);
    return SGI_OK;
}

/* ---- Spawning ---- */

static bool reserve_object(sgi_world_state *state, uint32_t renderers)
{
    sgi_heap *heap = &state->heap;
    size_t total = (size_t)state->objects.count + !state->free_objects.count;
    return SGI_RESERVE(heap, state->objects, total) &&
           SGI_RESERVE(heap, state->performers, total) &&
           SGI_RESERVE(heap, state->free_objects, total) && sgi_bodies_reserve(state, renderers) &&
           sgi_handles_reserve(&state->world.handles, heap, (size_t)renderers + 1);
}

static sgi_result prepare_renderers(sgi_world_state *state, const sgi_live_object *object,
                                    sgi_recruit *recruits, sgi_error *error)
{
    const sgi_prefab *prefab = object->model->model;
    const sgi_level *level = prefab->level;
    for (uint32_t i = 0; i < level->renderers.count; i++) {
        sgi_recruit *recruit = &recruits[i];
        recruit->renderer = level->renderers.at[i];
        recruit->renderer.mesh = prefab->meshes[recruit->renderer.mesh];
        recruit->member = (sgi_member){.name = sgi_level_name(level, SGI_KIND_RENDERER, i),
                                       .base = &prefab->object_matrices[recruit->renderer.object],
                                       .attachment = prefab->attachments[i]};
        SGI_TRY(sgi_recruit_prepare(state, recruit, object,
                                    prefab->slots + level->instances.at[i].first_slot, error));
    }
    return SGI_OK;
}

static uint32_t enlist(sgi_world_state *state, sgi_live_object *object, sgi_recruit *recruits,
                       uint32_t count)
{
    uint32_t slot = state->free_objects.count ? state->free_objects.at[--state->free_objects.count]
                                              : state->objects.count++;
    object->handle = sgi_handle_issue(&state->world.handles, SGI_THING_OBJECT, slot);
    object->model->users++;
    put(state, slot, object);
    for (uint32_t i = 0; i < count; i++) {
        recruits[i].member.object = slot;
        sgi_recruit_enlist(state, &recruits[i]);
    }
    return object->handle;
}

sgi_result sgi_object_store(sgi_world_state *state, sgi_asset *model, const float *transform,
                            uint32_t *handle, sgi_error *error)
{
    sgi_heap *heap = &state->recycler.heap;
    const sgi_skeleton *skeleton = model->model->skeleton;
    uint32_t count = model->model->level->renderers.count;
    sgi_live_object object = {.model = model};
    sgi_m4_store(object.matrix.m, glms_mat4_identity());
    if (transform)
        SGI_TRY(sgi_matrix_accept(object.matrix.m, transform, error));
    if (!reserve_object(state, count))
        return SGI_OUT_OF_MEMORY(error);

    sgi_recruit *recruits = SGI_NEW(heap, sgi_recruit, count);
    object.actor = skeleton ? sgi_actor_new(heap, skeleton, state->clock) : NULL;
    sgi_result result = recruits && (object.actor || !skeleton)
                            ? prepare_renderers(state, &object, recruits, error)
                            : SGI_OUT_OF_MEMORY(error);
    if (result == SGI_OK) {
        *handle = enlist(state, &object, recruits, count);
    } else {
        for (uint32_t i = 0; recruits && i < count; i++)
            sgi_recruit_discard(state, &recruits[i]);
        sgi_free(heap, object.actor);
    }
    sgi_free(heap, recruits);
    return result;
}

sgi_result sgi_object_remove(sgi_runtime *runtime, uint32_t handle, sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, handle, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_live_object *object = &state->objects.at[slot];
    SGI_REQUIRE(object->model, SGI_ERROR_ARGUMENT,
                "object %u is the level's own: it can be hidden, but not removed", handle);
    while (object->last != SGI_NONE)
        sgi_member_remove(state, object->last);
    if (object->actor) {
        uint32_t last = state->performers.at[--state->performers.count];
        state->performers.at[object->performer] = last;
        state->objects.at[last].performer = object->performer;
    }
    sgi_free(&state->recycler.heap, object->actor);
    object->model->users--;
    sgi_handle_revoke(&state->world.handles, handle);
    state->free_objects.at[state->free_objects.count++] = slot;
    return SGI_OK;
}

/* ---- Changing ---- */

static sgi_result move(sgi_world_state *state, uint32_t slot, const sgi_live_object *wanted,
                       sgi_error *error)
{
    const sgi_member *members = state->members.at;
    for (uint32_t i = wanted->first; i != SGI_NONE; i = members[i].next) {
        sgi_body moved = state->world.bodies.at[i];
        SGI_TRY(sgi_require_dynamic(state, i, "moving it", error));
        SGI_TRY(sgi_member_place(&members[i], &state->world.renderers[i], wanted, &moved, error));
    }
    state->objects.at[slot] = *wanted;
    for (uint32_t i = wanted->first; i != SGI_NONE; i = members[i].next)
        sgi_member_follow(state, i, SGI_BODY_MOVED);
    return SGI_OK;
}

static sgi_object pose_of(const sgi_live_object *object)
{
    return object->pose.struct_size ? object->pose : sgi_object_of_matrix(object->matrix.m);
}

sgi_result sgi_object_set(sgi_runtime *runtime, uint32_t index, const sgi_object *object,
                          sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_live_object wanted = state->objects.at[slot];
    const sgi_object present = pose_of(&wanted);
    SGI_TRY(sgi_object_accept(&wanted.pose, object, error));
    if (sgi_same(&wanted.pose, &present, sizeof present))
        return SGI_OK;
    sgi_m4_store(wanted.matrix.m, sgi_object_matrix(&wanted.pose));
    return move(state, slot, &wanted, error);
}

sgi_result sgi_object_set_transform(sgi_runtime *runtime, uint32_t index, const float transform[16],
                                    sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_live_object wanted = state->objects.at[slot];
    SGI_TRY(sgi_matrix_accept(wanted.matrix.m, transform, error));
    if (sgi_same(&wanted.matrix, &state->objects.at[slot].matrix, sizeof wanted.matrix))
        return SGI_OK;
    wanted.pose = (sgi_object){0};
    return move(state, slot, &wanted, error);
}

sgi_result sgi_object_get(const sgi_runtime *runtime, uint32_t index, sgi_object *object)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, NULL));
    const sgi_object pose = pose_of(&SGI_STATE_OF(runtime)->objects.at[slot]);
    return sgi_struct_write(object, &pose, sizeof pose);
}

sgi_result sgi_object_set_flags(sgi_runtime *runtime, uint32_t index, uint32_t flags, bool on,
                                sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    const uint32_t first = state->objects.at[slot].first;
    for (uint32_t i = first; i != SGI_NONE; i = state->members.at[i].next)
        SGI_TRY(sgi_flags_check(state, i, flags, on, error));
    for (uint32_t i = first; i != SGI_NONE; i = state->members.at[i].next)
        sgi_flags_store(state, i, flags, on);
    return SGI_OK;
}
