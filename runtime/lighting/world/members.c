/* Renderers as members of objects: how they come and go, and how their bodies follow the object,
 * its pose and their own transform. */
#include "format/pose.h"
#include "lighting/world/state.h"

sgi_result sgi_member_place(const sgi_member *member, const sgi_renderer *renderer,
                            const sgi_live_object *object, sgi_body *body, sgi_error *error)
{
    const sgi_deformer *deformer = member->deformer;
    mat4s world = sgi_m4(renderer->transform);
    if (member->attachment.node)
        world = glms_mat4_mul(sgi_m4(object->actor->nodes[member->attachment.node].m), world);
    if (member->base)
        world = glms_mat4_mul(sgi_m4(member->base->m), world);
    world = glms_mat4_mul(sgi_m4(object->matrix.m), world);
    if (deformer) {
        body->deforms = true;
        body->positions = deformer->positions;
        body->normals = deformer->normals;
        if (deformer->flipped)
            glm_vec3_negate(world.raw[0]);
    }
    float matrix[16];
    sgi_m4_store(matrix, world);
    SGI_TRY(sgi_place_bounds(matrix, deformer ? &deformer->bounds : &body->mesh->bounds,
                             &body->bounds, error));
    memcpy(body->world, matrix, sizeof matrix);
    return SGI_OK;
}

void sgi_member_follow(sgi_world_state *state, uint32_t index, sgi_body_change change)
{
    sgi_world *world = &state->world;
    const sgi_member *member = &state->members.at[index];
    const sgi_renderer *renderer = &world->renderers[index];
    sgi_body *body = &world->bodies.at[index];
    float before[16];
    memcpy(before, body->world, sizeof before);
    bool fits = sgi_member_place(member, renderer, &state->objects.at[member->object], body,
                                 NULL) == SGI_OK;
    if (change == SGI_BODY_SET_UP) {
        if (!fits) /* it stays where it was, but may have been hidden there */
            sgi_place_bounds(body->world, &body->mesh->bounds, &body->bounds, NULL);
        sgi_body_apply_flags(world, body, renderer);
    } else if (renderer->hidden) {
        body->bounds = sgi_box_empty();
        return;
    }
    if (change > SGI_BODY_MOVED || !sgi_same(before, body->world, sizeof before))
        sgi_body_touch(world, index, change);
}

static void join_object(sgi_world_state *state, uint32_t index)
{
    sgi_member *members = state->members.at, *member = &members[index];
    sgi_live_object *object = &state->objects.at[member->object];
    member->previous = object->last;
    member->next = SGI_NONE;
    *(object->last == SGI_NONE ? &object->first : &members[object->last].next) = index;
    object->last = index;
}

static void leave_object(sgi_world_state *state, uint32_t index)
{
    sgi_member *members = state->members.at, *member = &members[index];
    sgi_live_object *object = &state->objects.at[member->object];
    *(member->previous == SGI_NONE ? &object->first : &members[member->previous].next) =
        member->next;
    *(member->next == SGI_NONE ? &object->last : &members[member->next].previous) =
        member->previous;
}

/* For a member that has a skin or morph weights. It is yet to be run. */
static bool attach_deformer(sgi_heap *heap, sgi_member *member, const sgi_actor *actor,
                            const sgi_body *body)
{
    sgi_deformer *deformer = member->deformer = sgi_deformer_new(heap, body->geometry, body->mesh);
    if (!deformer)
        return false;
    sgi_range joints = actor->skeleton->skins.at[member->attachment.skin];
    deformer->clip_joints = actor->joints + joints.first;
    deformer->clip_joint_count = joints.count;
    if (member->attachment.weight_set)
        deformer->clip_weights =
            actor->weights + actor->skeleton->weight_sets.at[member->attachment.weight_set].first;
    return true;
}

static bool is_deformed(const sgi_member *member)
{
    return member->attachment.skin || member->attachment.weight_set;
}

/* ---- The level's ---- */

static sgi_body body_at_rest(const sgi_world *world, uint32_t index, uint32_t *slots)
{
    const sgi_level *level = world->level;
    const sgi_instance *instance = &level->instances.at[index];
    sgi_body body = sgi_body_of_mesh(&level->geometry, sgi_level_mesh_of(level, index));
    memcpy(body.world, instance->world, sizeof body.world);
    body.bounds = instance->bounds;
    body.kind = SGI_THING_RENDERER;
    body.handle = index;
    body.materials = slots + instance->first_slot;
    body.colors = world->colors + instance->first_slot;
    body.revision = body.placement = body.shape_revision = body.setup_revision = world->revision;
    sgi_body_apply_flags(world, &body, &level->renderers.at[index]);
    return body;
}

bool sgi_members_start(sgi_world_state *state, const sgi_attachment *attachments)
{
    sgi_world *world = &state->world;
    const sgi_level *level = world->level;
    sgi_heap *heap = &state->heap;
    SGI_ARRAY(uint32_t) slots = {0};
    if (!SGI_APPEND(heap, slots, level->appearance.slots.at, level->appearance.slots.count) ||
        !SGI_APPEND(heap, state->renderers, level->renderers.at, level->renderers.count) ||
        !SGI_RESIZE(heap, state->members, level->renderers.count) ||
        !SGI_RESIZE(heap, world->bodies, level->renderers.count))
        return false;
    world->renderers = state->renderers.at;
    world->newest_body = SGI_NONE;
    sgi_deformer *deformers = NULL;
    for (uint32_t i = 0; i < level->renderers.count; i++) {
        const sgi_renderer *renderer = &level->renderers.at[i];
        sgi_member *member = &state->members.at[i];
        *member = (sgi_member){.object = renderer->object,
                               .name = sgi_level_name(level, SGI_KIND_RENDERER, i),
                               .attachment = attachments[i]};
        join_object(state, i);
        world->bodies.at[i] = body_at_rest(world, i, slots.at);
        if (renderer->dynamic && !SGI_PUSH(heap, world->movers, i))
            return false;
        if (!is_deformed(member))
            continue;
        if (!attach_deformer(heap, member, state->objects.at[member->object].actor,
                             &world->bodies.at[i]))
            return false;
        member->deformer->next = deformers;
        deformers = member->deformer;
    }
    sgi_deformers_run(deformers, state->jobs);
    for (uint32_t i = 0; i < world->movers.count; i++)
        sgi_member_follow(state, world->movers.at[i], SGI_BODY_SET_UP);
    return true;
}

/* ---- Those that are added ---- */

sgi_result sgi_recruit_prepare(sgi_world_state *state, sgi_recruit *recruit,
                               const sgi_live_object *object, const uint32_t *materials,
                               sgi_error *error)
{
    const sgi_geometry *geometry = NULL;
    uint32_t mesh = 0;
    SGI_REQUIRE(sgi_find_mesh(&state->world, recruit->renderer.mesh, &geometry, &mesh),
                SGI_ERROR_ARGUMENT, "there is no mesh %u", recruit->renderer.mesh);
    sgi_body *body = &recruit->body;
    sgi_member *member = &recruit->member;
    *body = sgi_body_of_mesh(geometry, &geometry->meshes.at[mesh]);
    body->kind = SGI_THING_RENDERER;
    for (uint32_t i = 0; materials && i < body->mesh->submeshes.count; i++)
        SGI_REQUIRE(sgi_world_material(&state->world, materials[i]), SGI_ERROR_ARGUMENT,
                    "there is no material %u", materials[i]);
    if (!sgi_body_dress(state, body, materials) ||
        (is_deformed(member) &&
         !attach_deformer(&state->recycler.heap, member, object->actor, body)))
        return SGI_OUT_OF_MEMORY(error);
    sgi_deformers_run(member->deformer, state->jobs);
    recruit->renderer.dynamic = 1;
    recruit->renderer.node = recruit->renderer.skin = recruit->renderer.morph_weights = 0;
    recruit->renderer.own_lightmap = 0;
    return sgi_member_place(member, &recruit->renderer, object, body, error);
}

void sgi_recruit_discard(sgi_world_state *state, const sgi_recruit *recruit)
{
    sgi_body_undress(state, &recruit->body);
    sgi_free(&state->recycler.heap, recruit->member.deformer);
}

uint32_t sgi_recruit_enlist(sgi_world_state *state, const sgi_recruit *recruit)
{
    sgi_world *world = &state->world;
    uint32_t index = sgi_body_add(state, &recruit->body, &recruit->renderer);
    state->members.at[index] = recruit->member;
    world->renderers[index].object = state->objects.at[recruit->member.object].handle;
    join_object(state, index);
    sgi_asset_hold(world, SGI_THING_MESH, recruit->renderer.mesh);
    for (uint32_t i = 0; i < recruit->body.mesh->submeshes.count; i++)
        sgi_asset_hold(world, SGI_THING_MATERIAL, recruit->body.materials[i]);
    return world->bodies.at[index].handle;
}

void sgi_member_remove(sgi_world_state *state, uint32_t index)
{
    sgi_world *world = &state->world;
    const sgi_body *body = &world->bodies.at[index];
    sgi_asset_release(world, SGI_THING_MESH, world->renderers[index].mesh);
    for (uint32_t i = 0; i < body->mesh->submeshes.count; i++)
        sgi_asset_release(world, SGI_THING_MATERIAL, body->materials[i]);
    leave_object(state, index);
    sgi_free(&state->recycler.heap, state->members.at[index].deformer);
    sgi_body_remove(state, index);
}
