/* The shapes that an engine puts into the lighting. Each becomes a body. */
#include "format/descriptors.h"
#include "format/pose.h"
#include "lighting/world/state.h"

/* A sphere is a box with this many cuts a side, inflated: its outline is within 2% of round. */
enum { SPHERE_CUTS = 6, MOST_SHAPE_VERTICES = 6 * SPHERE_CUTS * SPHERE_CUTS * 6 };

static sgi_mesh shape_mesh(bool round, sgi_float3 vertices[MOST_SHAPE_VERTICES])
{
    static const int corners[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    int cuts = round ? SPHERE_CUTS : 1, count = 6 * cuts * cuts * 6;
    for (int i = 0; i < count; i++) {
        int face = i / (6 * cuts * cuts), cell = i / 6 % (cuts * cuts), axis = face % 3;
        int across = cell % cuts + corners[i % 6][0], down = cell / cuts + corners[i % 6][1];
        float side = face < 3 ? 1.0f : -1.0f;
        vec3s point;
        point.raw[axis] = 0.5f * side;
        point.raw[(axis + 1) % 3] = (float)(2 * across - cuts) / (float)(2 * cuts) * side;
        point.raw[(axis + 2) % 3] = (float)(2 * down - cuts) / (float)(2 * cuts);
        sgi_v3_store(vertices[i].v, round ? glms_vec3_scale_as(point, 0.5f) : point);
    }
    return (sgi_mesh){.struct_size = sizeof(sgi_mesh),
                      .vertex_count = (uint32_t)count,
                      .triangle_count = (uint32_t)count / 3,
                      .positions = {vertices, 0}};
}

static sgi_result place(sgi_body *body, const sgi_geometry *geometry, const float transform[16],
                        sgi_error *error)
{
    float world[16];
    SGI_TRY(sgi_transform_accept(world, transform, error));
    SGI_TRY(sgi_place_bounds(world, &geometry->meshes.at->bounds, &body->bounds, error));
    memcpy(body->world, world, sizeof world);
    return SGI_OK;
}

static sgi_result check_colors(const float base_color[3], const float emission[3], sgi_error *error)
{
    SGI_REQUIRE(!base_color || sgi_all_between(base_color, 3, 0.0f, 1.0f), SGI_ERROR_ARGUMENT,
                "an occluder's base_color must be three numbers between 0 and 1");
    SGI_REQUIRE(!emission || sgi_all_between(emission, 3, 0.0f, SGI_MAX_MAGNITUDE),
                SGI_ERROR_ARGUMENT, "an occluder's emission must be three numbers between 0 and %g",
                (double)SGI_MAX_MAGNITUDE);
    return SGI_OK;
}

/* Returns whether that changed it. */
static bool paint(const sgi_body *body, const float base_color[3], const float emission[3])
{
    sgi_slot_colors colors = *body->colors;
    if (base_color)
        memcpy(colors.base_color, base_color, sizeof colors.base_color);
    if (emission)
        memcpy(colors.emission, emission, sizeof colors.emission);
    bool changed = !sgi_same(&colors, body->colors, sizeof colors);
    for (uint32_t i = 0; i < body->mesh->submeshes.count; i++)
        body->colors[i] = colors;
    return changed;
}

static sgi_result add_body(sgi_world_state *state, const sgi_occluder *occluder,
                           sgi_geometry *geometry, uint32_t *index, sgi_error *error)
{
    sgi_float3 vertices[MOST_SHAPE_VERTICES];
    sgi_mesh shape = shape_mesh(occluder->shape == SGI_SHAPE_SPHERE, vertices);
    SGI_TRY(sgi_geometry_add_mesh(geometry, &state->recycler.heap,
                                  occluder->shape == SGI_SHAPE_MESH ? occluder->mesh : &shape,
                                  error));
    sgi_body body = sgi_body_of_mesh(geometry, geometry->meshes.at);
    SGI_TRY(place(&body, geometry, occluder->transform, error));
    body.kind = SGI_THING_OCCLUDER;
    if (!sgi_bodies_reserve(state, 1) || !sgi_body_dress(state, &body, NULL))
        return SGI_OUT_OF_MEMORY(error);
    paint(&body, occluder->base_color, occluder->emission);
    uint32_t slot = sgi_body_add(state, &body, &(sgi_renderer){.dynamic = 1});
    if (index)
        *index = state->world.bodies.at[slot].handle;
    return SGI_OK;
}

static void free_geometry(sgi_world_state *state, sgi_geometry *geometry)
{
    sgi_geometry_free(geometry, &state->recycler.heap);
    sgi_free(&state->recycler.heap, geometry);
}

sgi_result sgi_occluder_store(sgi_world_state *state, const sgi_occluder *occluder, uint32_t *index,
                              sgi_error *error)
{
    sgi_occluder own;
    SGI_TRY(SGI_STRUCT_READ(sgi_occluder, &own, occluder, error));
    SGI_REQUIRE((uint32_t)own.shape <= SGI_SHAPE_MESH, SGI_ERROR_ARGUMENT,
                "there is no such shape");
    SGI_TRY(check_colors(own.base_color, own.emission, error));
    sgi_geometry *geometry = SGI_NEW(&state->recycler.heap, sgi_geometry, 1);
    if (!geometry)
        return SGI_OUT_OF_MEMORY(error);
    sgi_result result = add_body(state, &own, geometry, index, error);
    if (result != SGI_OK)
        free_geometry(state, geometry);
    return result;
}

static sgi_result find_body(const sgi_runtime *runtime, uint32_t index, uint32_t *body,
                            sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    *body = sgi_handle_find(&SGI_STATE_OF(runtime)->world.handles, SGI_THING_OCCLUDER, index);
    SGI_REQUIRE(*body != SGI_NONE, SGI_ERROR_ARGUMENT, "there is no occluder %u", index);
    return SGI_OK;
}

sgi_result sgi_occluder_set_transform(sgi_runtime *runtime, uint32_t index,
                                      const float transform[16], sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(find_body(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_body *body = &state->world.bodies.at[slot];
    const sgi_body before = *body;
    SGI_TRY(place(body, body->geometry, transform, error));
    if (!sgi_same(before.world, body->world, sizeof before.world))
        sgi_body_touch(&state->world, slot, SGI_BODY_MOVED);
    return SGI_OK;
}

sgi_result sgi_occluder_set_colors(sgi_runtime *runtime, uint32_t index, const float base_color[3],
                                   const float emission[3], sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(find_body(runtime, index, &slot, error));
    SGI_TRY(check_colors(base_color, emission, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    if (paint(&world->bodies.at[slot], base_color, emission))
        sgi_body_touch(world, slot, SGI_BODY_RECOLOURED);
    return SGI_OK;
}

sgi_result sgi_occluder_remove(sgi_runtime *runtime, uint32_t index, sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(find_body(runtime, index, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    free_geometry(state, (sgi_geometry *)state->world.bodies.at[slot].geometry);
    sgi_body_remove(state, slot);
    return SGI_OK;
}
