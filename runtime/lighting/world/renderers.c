/* The public calls on one renderer, but for its colours. */
#include "format/descriptors.h"
#include "format/pose.h"
#include "lighting/world/state.h"

sgi_result sgi_renderer_store(sgi_world_state *state, const sgi_renderer *renderer,
                              const uint32_t *materials, uint32_t *handle, sgi_error *error)
{
    sgi_recruit recruit = {.member.name = ""};
    const sgi_renderer *own = &recruit.renderer;
    SGI_TRY(sgi_renderer_accept(&recruit.renderer, renderer, NULL, error));
    SGI_REQUIRE(!own->node && !sgi_renderer_deforms(own) && !own->own_lightmap, SGI_ERROR_ARGUMENT,
                "an added renderer has no node, skin, morph weights or lightmap; "
                "sgi_renderer_deform animates it");
    SGI_TRY(sgi_require_object((sgi_runtime *)state, own->object, &recruit.member.object, error));
    if (!sgi_bodies_reserve(state, 1))
        return SGI_OUT_OF_MEMORY(error);
    sgi_result result = sgi_recruit_prepare(
        state, &recruit, &state->objects.at[recruit.member.object], materials, error);
    if (result == SGI_OK)
        *handle = sgi_recruit_enlist(state, &recruit);
    else
        sgi_recruit_discard(state, &recruit);
    return result;
}

sgi_result sgi_renderer_remove(sgi_runtime *runtime, uint32_t handle, sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, handle, &body, error));
    SGI_REQUIRE(body != handle, SGI_ERROR_ARGUMENT,
                "renderer %u is the level's own: it can be hidden, but not removed", handle);
    sgi_member_remove(SGI_STATE_OF(runtime), body);
    return SGI_OK;
}

/* ---- Reading ---- */

uint32_t sgi_renderer_list(const sgi_runtime *runtime, uint32_t object, uint32_t *renderers,
                           uint32_t capacity)
{
    uint32_t slot = 0, count = 0;
    bool all = object == SGI_NONE;
    if (sgi_require_object(runtime, all ? 0 : object, &slot, NULL) != SGI_OK)
        return 0;
    const sgi_world_state *state = SGI_STATE_OF(runtime);
    const sgi_world *world = &state->world;
    for (uint32_t i = all ? 0 : state->objects.at[slot].first; i < world->bodies.count;
         i = all ? i + 1 : state->members.at[i].next) {
        if (world->bodies.at[i].kind != SGI_THING_RENDERER)
            continue;
        if (renderers && count < capacity)
            renderers[count] = world->bodies.at[i].handle;
        count++;
    }
    return count;
}

sgi_result sgi_renderer_get(const sgi_runtime *runtime, uint32_t index, sgi_renderer *renderer)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, NULL));
    return sgi_struct_write(renderer, &SGI_STATE_OF(runtime)->world.renderers[body],
                            sizeof *renderer);
}

const char *sgi_renderer_name(const sgi_runtime *runtime, uint32_t index)
{
    uint32_t body = 0;
    return sgi_require_renderer(runtime, index, &body, NULL) == SGI_OK
               ? SGI_STATE_OF(runtime)->members.at[body].name
               : "";
}

sgi_result sgi_renderer_get_pose(const sgi_runtime *runtime, uint32_t index,
                                 sgi_renderer_pose *pose)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &slot, NULL));
    const sgi_world_state *state = SGI_STATE_OF(runtime);
    const sgi_body *body = &state->world.bodies.at[slot];
    const sgi_deformer *deformer = state->members.at[slot].deformer;
    sgi_box bounds = body->bounds;
    if (state->world.renderers[slot].hidden)
        bounds = sgi_box_transform(deformer ? &deformer->bounds : &body->mesh->bounds,
                                   sgi_m4(body->world));
    sgi_renderer_pose ours = {.positions = (const float *)body->positions,
                              .normals = (const float *)body->normals};
    memcpy(ours.world, body->world, sizeof ours.world);
    memcpy(ours.bounds_min, bounds.min, sizeof ours.bounds_min);
    memcpy(ours.bounds_max, bounds.max, sizeof ours.bounds_max);
    return sgi_struct_write(pose, &ours, sizeof ours);
}

/* ---- Changing ---- */

sgi_result sgi_renderer_set_transform(sgi_runtime *runtime, uint32_t index,
                                      const float transform[16], sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_renderer *renderer = &state->world.renderers[body], wanted = *renderer;
    SGI_TRY(sgi_transform_accept(wanted.transform, transform, error));
    if (sgi_same(&wanted, renderer, sizeof wanted))
        return SGI_OK;
    const sgi_member *member = &state->members.at[body];
    sgi_body moved = state->world.bodies.at[body];
    SGI_TRY(sgi_require_dynamic(state, body, "moving it", error));
    SGI_TRY(sgi_member_place(member, &wanted, &state->objects.at[member->object], &moved, error));
    *renderer = wanted;
    sgi_member_follow(state, body, SGI_BODY_MOVED);
    return SGI_OK;
}

sgi_result sgi_renderer_deform(sgi_runtime *runtime, uint32_t index, const sgi_mesh_pose *pose,
                               sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_member *member = &state->members.at[slot];
    const sgi_body *body = &state->world.bodies.at[slot];
    if (!pose && !member->deformer)
        return SGI_OK;
    SGI_TRY(sgi_require_dynamic(state, slot, "deforming it", error));
    bool is_first = !member->deformer;
    SGI_TRY(sgi_deformer_apply(&member->deformer, &state->recycler.heap, body->geometry, body->mesh,
                               pose, state->jobs, error));
    sgi_member_follow(state, slot, is_first ? SGI_BODY_SET_UP : SGI_BODY_DEFORMED);
    return SGI_OK;
}

static uint32_t flags_of(const sgi_renderer *renderer)
{
    return (renderer->hidden ? SGI_FLAG_HIDDEN : 0) |
           (renderer->no_shadows ? SGI_FLAG_NO_SHADOWS : 0) |
           (renderer->no_gi ? SGI_FLAG_NO_GI : 0);
}

/* Those of `flags` that are not yet as asked. */
static uint32_t flags_to_turn(const sgi_renderer *renderer, uint32_t flags, bool on)
{
    return flags & (on ? ~flags_of(renderer) : flags_of(renderer));
}

sgi_result sgi_flags_check(const sgi_world_state *state, uint32_t body, uint32_t flags, bool on,
                           sgi_error *error)
{
    SGI_REQUIRE(!(flags & ~(uint32_t)SGI_ALL_FLAGS), SGI_ERROR_ARGUMENT, "unknown flags 0x%x",
                flags);
    if (!flags_to_turn(&state->world.renderers[body], flags, on))
        return SGI_OK;
    return sgi_require_dynamic(state, body, "hiding it, or changing its part in the light,", error);
}

void sgi_flags_store(sgi_world_state *state, uint32_t body, uint32_t flags, bool on)
{
    sgi_renderer *renderer = &state->world.renderers[body];
    uint32_t turned = flags_to_turn(renderer, flags, on), wanted = flags_of(renderer) ^ turned;
    if (!turned)
        return;
    sgi_deformer *deformer = state->members.at[body].deformer;
    if (renderer->hidden && deformer) {
        deformer->next = NULL;
        sgi_deformers_run(deformer, state->jobs);
    }
    renderer->hidden = (wanted & SGI_FLAG_HIDDEN) != 0;
    renderer->no_shadows = (wanted & SGI_FLAG_NO_SHADOWS) != 0;
    renderer->no_gi = (wanted & SGI_FLAG_NO_GI) != 0;
    sgi_member_follow(state, body, SGI_BODY_SET_UP);
}

sgi_result sgi_renderer_set_flags(sgi_runtime *runtime, uint32_t index, uint32_t flags, bool on,
                                  sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, error));
    SGI_TRY(sgi_flags_check(SGI_STATE_OF(runtime), body, flags, on, error));
    sgi_flags_store(SGI_STATE_OF(runtime), body, flags, on);
    return SGI_OK;
}

sgi_result sgi_renderer_set_probe_mode(sgi_runtime *runtime, uint32_t index, sgi_probe_mode mode,
                                       const float anchor[3], const sgi_sh *custom_sh,
                                       sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    sgi_renderer wanted = world->renderers[body], accepted;
    wanted.probe_mode = mode;
    wanted.has_anchor = anchor != NULL;
    if (anchor)
        memcpy(wanted.anchor, anchor, sizeof wanted.anchor);
    if (custom_sh)
        wanted.custom_sh = *custom_sh;
    SGI_TRY(sgi_renderer_accept(&accepted, &wanted, NULL, error));
    world->renderers[body] = accepted;
    return SGI_OK;
}
