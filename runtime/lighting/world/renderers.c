/* Where the objects and renderers of a running level are. */
#include "format/descriptors.h"
#include "format/pose.h"
#include "lighting/animation/animator.h"
#include "lighting/world/state.h"

/* Where a dynamic renderer's body would be with this descriptor and object, at the animator's time.
 */
static sgi_result place(const sgi_world_state *state, uint32_t index, const sgi_renderer *renderer,
                        const sgi_object *object, sgi_body *body, sgi_error *error)
{
    const sgi_deformed_mesh *deformed = sgi_animator_mesh(state->animator, index);
    const sgi_box *bounds =
        deformed ? &deformed->bounds : &sgi_level_mesh_of(state->world.level, index)->bounds;
    mat4s world =
        sgi_renderer_matrix(renderer, object, sgi_animator_node(state->animator, renderer->node));
    if (deformed && deformed->flipped)
        glm_vec3_negate(world.raw[0]);
    sgi_m4_store(body->world, world);
    return sgi_place_bounds(body->world, bounds, &body->bounds, error);
}

/* Moves a dynamic renderer's body to where it now belongs, if that is within the limits. */
static void follow(sgi_world_state *state, uint32_t index, bool deformed)
{
    sgi_world *world = &state->world;
    const sgi_renderer *renderer = &world->renderers[index];
    sgi_body *body = &world->bodies.at[index], moved = *body;
    bool fits =
        place(state, index, renderer, &state->objects[renderer->object], &moved, NULL) == SGI_OK;
    if (!deformed && (!fits || sgi_same(moved.world, body->world, sizeof moved.world)))
        return;
    if (fits)
        *body = moved;
    sgi_body_apply_flags(world, body, renderer);
    sgi_body_touch(world, index, deformed ? SGI_BODY_DEFORMED : SGI_BODY_MOVED);
}

static void follow_animation(sgi_world_state *state)
{
    const sgi_world *world = &state->world;
    for (uint32_t i = 0; i < world->movers.count; i++) {
        uint32_t index = world->movers.at[i];
        if (index >= world->level->renderers.count)
            break;
        const sgi_deformed_mesh *deformed = sgi_animator_mesh(state->animator, index);
        bool changed = deformed && deformed->changed;
        if (changed || world->renderers[index].node)
            follow(state, index, changed);
    }
}

static bool link_objects(sgi_world_state *state)
{
    const sgi_level *level = state->world.level;
    uint32_t *first = state->first_of_object =
        SGI_NEW(&state->heap, uint32_t, level->objects.count);
    uint32_t *next = state->next_of_object =
        SGI_NEW(&state->heap, uint32_t, level->renderers.count);
    if (!first || !next)
        return false;
    memset(first, 0xff, level->objects.count * sizeof *first);
    for (uint32_t i = level->renderers.count; i-- > 0;) {
        next[i] = first[level->renderers.at[i].object];
        first[level->renderers.at[i].object] = i;
    }
    return true;
}

static sgi_body body_at_rest(const sgi_world_state *state, uint32_t renderer)
{
    const sgi_level *level = state->world.level;
    const sgi_deformed_mesh *deformed = sgi_animator_mesh(state->animator, renderer);
    sgi_body body = sgi_body_of_mesh(&level->geometry, sgi_level_mesh_of(level, renderer));
    memcpy(body.world, level->instances.at[renderer].world, sizeof body.world);
    body.bounds = level->instances.at[renderer].bounds;
    body.kind = SGI_THING_RENDERER;
    body.handle = renderer;
    body.materials = level->appearance.slots.at + level->instances.at[renderer].first_slot;
    body.colors = state->world.colors + level->instances.at[renderer].first_slot;
    body.deforms = deformed != NULL;
    sgi_body_apply_flags(&state->world, &body, &level->renderers.at[renderer]);
    body.revision = body.placement = state->world.revision;
    body.shape_revision = body.setup_revision = state->world.revision;
    if (deformed) {
        body.positions = deformed->positions;
        body.normals = deformed->normals;
    }
    return body;
}

bool sgi_renderers_start(sgi_world_state *state)
{
    sgi_world *world = &state->world;
    const sgi_level *level = world->level;
    sgi_heap *heap = &state->heap;
    state->objects = SGI_NEW(heap, sgi_object, level->objects.count);
    state->animator = sgi_animator_new(heap, state->jobs, level);
    if (!SGI_RESIZE(heap, state->renderers, level->renderers.count))
        return false;
    world->renderers = state->renderers.at;
    world->newest_body = SGI_NONE;
    if (!state->objects || !state->animator ||
        !SGI_RESIZE(heap, world->bodies, level->renderers.count))
        return false;
    memcpy(state->objects, level->objects.at, level->objects.count * sizeof(sgi_object));
    for (uint32_t i = 0; i < level->renderers.count; i++) {
        world->renderers[i] = level->renderers.at[i];
        world->bodies.at[i] = body_at_rest(state, i);
        if (!level->renderers.at[i].dynamic)
            continue;
        if (!SGI_PUSH(heap, world->movers, i))
            return false;
        sgi_body_touch(world, i, SGI_BODY_SET_UP);
    }
    follow_animation(state);
    return link_objects(state);
}

static sgi_result check_move(const sgi_world_state *state, uint32_t index,
                             const sgi_renderer *renderer, const sgi_object *object,
                             sgi_error *error)
{
    SGI_REQUIRE(renderer->dynamic, SGI_ERROR_NEEDS_BAKE,
                "\"%s\" is static: moving it needs a new bake",
                sgi_level_name(state->world.level, SGI_KIND_RENDERER, index));
    sgi_body moved;
    return place(state, index, renderer, object, &moved, error);
}

sgi_result sgi_object_set(sgi_runtime *runtime, uint32_t index, const sgi_object *object,
                          sgi_error *error)
{
    sgi_object wanted;
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_OBJECT, index, error));
    SGI_TRY(sgi_object_accept(&wanted, object, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    if (sgi_same(&wanted, &state->objects[index], sizeof wanted))
        return SGI_OK;
    const uint32_t first = state->first_of_object[index], *next = state->next_of_object;
    for (uint32_t i = first; i != SGI_NONE; i = next[i])
        SGI_TRY(check_move(state, i, &state->world.renderers[i], &wanted, error));
    state->objects[index] = wanted;
    for (uint32_t i = first; i != SGI_NONE; i = next[i])
        follow(state, i, false);
    return SGI_OK;
}

sgi_result sgi_object_get(const sgi_runtime *runtime, uint32_t index, sgi_object *object)
{
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_OBJECT, index, NULL));
    return sgi_struct_write(object, &SGI_STATE_OF(runtime)->objects[index], sizeof *object);
}

sgi_result sgi_runtime_set_time(sgi_runtime *runtime, double seconds, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_REQUIRE(fabs(seconds) <= 1e12, SGI_ERROR_ARGUMENT,
                "the time is not a number, or is beyond 1e12");
    sgi_world_state *state = SGI_STATE_OF(runtime);
    if (sgi_animator_pose(state->animator, seconds))
        follow_animation(state);
    return SGI_OK;
}

sgi_result sgi_renderer_set_transform(sgi_runtime *runtime, uint32_t index,
                                      const float transform[16], sgi_error *error)
{
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_RENDERER, index, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_renderer *renderer = &state->world.renderers[index], wanted = *renderer;
    SGI_TRY(sgi_transform_accept(wanted.transform, transform, error));
    if (sgi_same(&wanted, renderer, sizeof wanted))
        return SGI_OK;
    SGI_TRY(check_move(state, index, &wanted, &state->objects[wanted.object], error));
    *renderer = wanted;
    follow(state, index, false);
    return SGI_OK;
}

sgi_result sgi_renderer_set_probe_mode(sgi_runtime *runtime, uint32_t index, sgi_probe_mode mode,
                                       const float anchor[3], const sgi_sh *custom_sh,
                                       sgi_error *error)
{
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_RENDERER, index, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    sgi_renderer wanted = world->renderers[index], accepted;
    wanted.probe_mode = mode;
    wanted.has_anchor = anchor != NULL;
    if (anchor)
        memcpy(wanted.anchor, anchor, sizeof wanted.anchor);
    if (custom_sh)
        wanted.custom_sh = *custom_sh;
    SGI_TRY(sgi_renderer_accept(&accepted, &wanted, world->level, error));
    world->renderers[index] = accepted;
    return SGI_OK;
}

sgi_result sgi_renderer_get_pose(const sgi_runtime *runtime, uint32_t index,
                                 sgi_renderer_pose *pose)
{
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_RENDERER, index, NULL));
    const sgi_body *body = &SGI_STATE_OF(runtime)->world.bodies.at[index];
    sgi_renderer_pose ours = {.positions = (const float *)body->positions,
                              .normals = (const float *)body->normals};
    memcpy(ours.world, body->world, sizeof ours.world);
    memcpy(ours.bounds_min, body->bounds.min, sizeof ours.bounds_min);
    memcpy(ours.bounds_max, body->bounds.max, sizeof ours.bounds_max);
    return sgi_struct_write(pose, &ours, sizeof ours);
}
