/* Turns a world's renderers into the rasteriser's draws, and keeps those in step with it. */
#include "render/raster/scene.h"

#include "base/error.h"

#include <string.h>

static sgi_raster_state *find_states(sgi_raster_scene *scene, uint32_t index, uint32_t count)
{
    const sgi_level *level = scene->world->level;
    if (index < level->renderers.count)
        return scene->level_states + level->instances.at[index].first_slot;
    return SGI_NEW(&scene->recycler.heap, sgi_raster_state, count);
}

sgi_result sgi_raster_scene_place(sgi_raster_scene *scene, uint32_t index, uint32_t handle,
                                  sgi_draw draw, const sgi_float3 *positions, sgi_error *error)
{
    sgi_heap *heap = &scene->recycler.heap;
    if (index >= scene->owners.count && !draw.shape)
        return SGI_OK;
    if (index >= scene->owners.count && !SGI_RESIZE(scene->heap, scene->owners, (size_t)index + 1))
        return SGI_OUT_OF_MEMORY(error);
    if (positions && !SGI_RESERVE(scene->heap, scene->posing, scene->owners.count))
        return SGI_OUT_OF_MEMORY(error);
    sgi_draw_owner *owner = &scene->owners.at[index];
    owner->next_positions = NULL;
    sgi_free(heap, owner->posed);
    if (index >= scene->world->level->renderers.count)
        sgi_free(heap, owner->states);
    owner->handle = handle;
    owner->states = draw.shape ? find_states(scene, index, draw.shape->mesh.submesh_count) : NULL;
    owner->posed = draw.shape && positions ? sgi_shape_copy(heap, draw.shape) : NULL;
    if (draw.shape && (!owner->states || (positions && !owner->posed)))
        return SGI_OUT_OF_MEMORY(error);
    if (owner->posed) {
        sgi_shape_pose(owner->posed, positions);
        draw.shape = owner->posed;
    }
    draw.states = owner->states;
    return sgi_raster_set_draw(scene->raster, index, &draw, error);
}

void sgi_raster_scene_set_state(sgi_raster_scene *scene, uint32_t index, uint32_t submesh,
                                const sgi_raster_state *state)
{
    scene->owners.at[index].states[submesh] = *state;
    scene->blends |= state->blended;
    scene->polished[state->blended] |= state->polished;
}

void sgi_raster_scene_move(sgi_raster_scene *scene, uint32_t index, const float world[16],
                           const sgi_float3 *positions)
{
    sgi_draw_owner *owner = &scene->owners.at[index];
    if (!positions && !owner->next_positions) {
        sgi_raster_move_draw(scene->raster, index, world);
        return;
    }
    owner->next_positions = positions ? positions : owner->next_positions;
    memcpy(owner->next_world, world, sizeof owner->next_world);
    if (!owner->is_listed)
        scene->posing.at[scene->posing.count++] = index;
    owner->is_listed = true;
}

static void pose_shape(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_raster_scene *scene = context;
    const sgi_draw_owner *owner = &scene->owners.at[scene->posing.at[index]];
    if (owner->next_positions)
        sgi_shape_pose(owner->posed, owner->next_positions);
}

static void take_up_poses(sgi_raster_scene *scene)
{
    if (scene->posing.count)
        sgi_jobs_run(scene->materials->jobs, scene->posing.count, pose_shape, scene);
    for (uint32_t i = 0; i < scene->posing.count; i++) {
        sgi_draw_owner *owner = &scene->owners.at[scene->posing.at[i]];
        if (owner->next_positions)
            sgi_raster_move_draw(scene->raster, scene->posing.at[i], owner->next_world);
        owner->next_positions = NULL;
        owner->is_listed = false;
    }
    scene->posing.count = 0;
}

static uint32_t draw_of_body(const sgi_raster_scene *scene, uint32_t body)
{
    uint32_t first = scene->world->level->renderers.count;
    return body < first ? body : first + 2 * (body - first);
}

static sgi_result place_body(sgi_raster_scene *scene, uint32_t slot, sgi_error *error)
{
    const sgi_body *body = &scene->world->bodies.at[slot];
    const sgi_renderer *renderer = &scene->world->renderers[slot];
    uint32_t index = draw_of_body(scene, slot);
    if (!sgi_body_is_drawn(body))
        return sgi_raster_scene_place(scene, index, SGI_NONE, (sgi_draw){0}, NULL, error);
    sgi_draw draw = {.shape = sgi_shapes_require(&scene->shapes, renderer->mesh, body->deforms),
                     .dynamic = renderer->dynamic != 0,
                     .casts_shadows = !renderer->no_shadows};
    if (!draw.shape)
        return SGI_OUT_OF_MEMORY(error);
    memcpy(draw.world, body->world, sizeof draw.world);
    SGI_TRY(sgi_raster_scene_place(scene, index, body->handle, draw,
                                   body->deforms ? body->positions : NULL, error));
    for (uint32_t i = 0; i < body->mesh->submeshes.count; i++) {
        SGI_TRY(sgi_materials_require(scene->materials, body->materials[i], error));
        sgi_raster_scene_set_state(scene, index, i,
                                   &sgi_materials_get(scene->materials, body->materials[i])->state);
    }
    return SGI_OK;
}

sgi_result sgi_raster_scene_create(sgi_materials *materials, sgi_isa isa, sgi_raster_scene **scene,
                                   sgi_error *error)
{
    sgi_heap *heap = materials->heap;
    const sgi_world *world = materials->world;
    const sgi_level *level = world->level;
    sgi_raster_scene *made = *scene = SGI_NEW(heap, sgi_raster_scene, 1);
    if (!made)
        return SGI_OUT_OF_MEMORY(error);
    *made = (sgi_raster_scene){.heap = heap,
                               .world = world,
                               .materials = materials,
                               .raster = sgi_raster_new(heap, isa),
                               .level_states =
                                   SGI_NEW(heap, sgi_raster_state, level->appearance.slots.count)};
    sgi_recycler_init(&made->recycler, heap);
    if (!made->raster || !made->level_states ||
        !SGI_RESIZE(heap, made->owners, level->renderers.count) ||
        !sgi_shapes_start(&made->shapes, world, heap, materials->jobs))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < level->renderers.count; i++)
        if (!level->renderers.at[i].dynamic)
            SGI_TRY(place_body(made, i, error));
    return sgi_raster_scene_update(made, error);
}

sgi_result sgi_raster_scene_update(sgi_raster_scene *scene, sgi_error *error)
{
    const sgi_world *world = scene->world;
    const uint64_t seen = scene->revision;
    SGI_TRY(sgi_materials_follow(scene->materials, error));
    if (!sgi_shapes_follow(&scene->shapes))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, seen); i != SGI_NONE;
         i = sgi_changed_body(world, i, seen)) {
        const sgi_body *body = &world->bodies.at[i];
        if (body->setup_revision > seen)
            SGI_TRY(place_body(scene, i, error));
        else if (body->placement > seen && sgi_body_is_drawn(body))
            sgi_raster_scene_move(scene, draw_of_body(scene, i), body->world,
                                  body->shape_revision > seen ? body->positions : NULL);
    }
    take_up_poses(scene);
    scene->revision = world->revision;
    sgi_materials_tidy(scene->materials);
    return sgi_raster_commit(scene->raster, error);
}
