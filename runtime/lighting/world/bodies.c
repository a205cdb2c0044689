/* The table of bodies. Movers are also kept in a list in the order of their last change, so that a
 * reader finds the few that changed among many. */
#include "base/maths.h"
#include "lighting/world/state.h"

sgi_body sgi_body_of_mesh(const sgi_geometry *geometry, const sgi_mesh_record *mesh)
{
    sgi_body body = {.bounds = mesh->bounds,
                     .positions = SGI_VERTICES(geometry, mesh, positions),
                     .normals = SGI_VERTICES(geometry, mesh, normals),
                     .triangles = geometry->triangles.at + mesh->triangles.first,
                     .vertex_count = mesh->vertex_count,
                     .triangle_count = mesh->triangles.count,
                     .geometry = geometry,
                     .mesh = mesh,
                     .older = SGI_NONE,
                     .newer = SGI_NONE};
    sgi_m4_store(body.world, glms_mat4_identity());
    return body;
}

void sgi_body_touch(sgi_world *world, uint32_t index, sgi_body_change change)
{
    sgi_body *bodies = world->bodies.at, *body = &bodies[index];
    body->revision = ++world->revision;
    if (change >= SGI_BODY_MOVED)
        body->placement = body->revision;
    if (change >= SGI_BODY_DEFORMED)
        body->shape_revision = body->revision;
    if (change >= SGI_BODY_SET_UP)
        body->setup_revision = body->revision;
    if (world->newest_body == index)
        return;
    if (body->newer != SGI_NONE)
        bodies[body->newer].older = body->older;
    if (body->older != SGI_NONE)
        bodies[body->older].newer = body->newer;
    body->older = world->newest_body;
    body->newer = SGI_NONE;
    if (body->older != SGI_NONE)
        bodies[body->older].newer = index;
    world->newest_body = index;
}

static void replace(sgi_world *world, uint32_t index, sgi_body body)
{
    sgi_body *slot = &world->bodies.at[index];
    body.older = slot->older;
    body.newer = slot->newer;
    *slot = body;
    sgi_body_touch(world, index, SGI_BODY_SET_UP);
}

bool sgi_bodies_reserve(sgi_world_state *state, uint32_t count)
{
    sgi_world *world = &state->world;
    sgi_heap *heap = &state->heap;
    uint32_t lacking = count - SGI_MIN(count, state->free_bodies.count);
    size_t total = (size_t)world->bodies.count + lacking;
    bool reserved = SGI_RESERVE(heap, state->renderers, total) &&
                    SGI_RESERVE(heap, world->bodies, total) &&
                    SGI_RESERVE(heap, state->members, total) &&
                    SGI_RESERVE(heap, world->movers, (size_t)world->movers.count + lacking) &&
                    SGI_RESERVE(heap, state->free_bodies, total - world->level->renderers.count) &&
                    sgi_handles_reserve(&world->handles, heap, count);
    world->renderers = state->renderers.at;
    return reserved;
}

bool sgi_body_dress(sgi_world_state *state, sgi_body *body, const uint32_t *materials)
{
    uint32_t count = body->mesh->submeshes.count;
    body->colors = sgi_alloc(&state->recycler.heap, count, sizeof *body->colors + sizeof(uint32_t));
    if (!body->colors)
        return false;
    body->materials = (uint32_t *)(body->colors + count);
    for (uint32_t i = 0; i < count; i++) {
        body->materials[i] = materials ? materials[i] : 0;
        body->colors[i] = sgi_colors_of(sgi_world_material(&state->world, body->materials[i]));
    }
    return true;
}

void sgi_body_undress(sgi_world_state *state, const sgi_body *body)
{
    sgi_free(&state->recycler.heap, body->colors);
}

void sgi_body_apply_flags(const sgi_world *world, sgi_body *body, const sgi_renderer *renderer)
{
    bool solid = false;
    for (uint32_t i = 0; i < body->mesh->submeshes.count; i++)
        solid |= sgi_world_material(world, body->materials[i])->alpha_mode != SGI_ALPHA_BLEND;
    body->affects_gi = !renderer->hidden && !renderer->no_gi;
    body->blocks_light = body->affects_gi && solid && !renderer->no_shadows;
    body->triangle_count = renderer->hidden ? 0 : body->mesh->triangles.count;
    if (renderer->hidden)
        body->bounds = sgi_box_empty();
}

static uint32_t take_slot(sgi_world_state *state)
{
    sgi_world *world = &state->world;
    if (state->free_bodies.count)
        return state->free_bodies.at[--state->free_bodies.count];
    uint32_t index = world->bodies.count++;
    state->renderers.count++;
    state->members.count++;
    world->bodies.at[index] = (sgi_body){.older = SGI_NONE, .newer = SGI_NONE};
    world->movers.at[world->movers.count++] = index;
    return index;
}

uint32_t sgi_body_add(sgi_world_state *state, const sgi_body *body, const sgi_renderer *renderer)
{
    sgi_world *world = &state->world;
    uint32_t index = take_slot(state);
    sgi_body added = *body;
    added.handle = sgi_handle_issue(&world->handles, body->kind, index);
    world->renderers[index] = *renderer;
    sgi_body_apply_flags(world, &added, renderer);
    replace(world, index, added);
    return index;
}

void sgi_body_remove(sgi_world_state *state, uint32_t index)
{
    sgi_world *world = &state->world;
    sgi_body_undress(state, &world->bodies.at[index]);
    sgi_handle_revoke(&world->handles, world->bodies.at[index].handle);
    replace(world, index, (sgi_body){.bounds = sgi_box_empty(), .handle = SGI_NONE});
    state->free_bodies.at[state->free_bodies.count++] = index;
}
