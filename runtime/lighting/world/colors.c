/* The materials, base colour and emission of a running level's renderers. */
#include "base/maths.h"
#include "format/descriptors.h"
#include "lighting/world/state.h"

bool sgi_colors_start(sgi_world_state *state)
{
    sgi_world *world = &state->world;
    uint32_t slots = world->level->appearance.slots.count;
    world->colors = SGI_NEW(&state->heap, sgi_slot_colors, slots);
    world->static_colors_revision = world->revision;
    for (uint32_t i = 0; world->colors && i < slots; i++)
        world->colors[i] = sgi_colors_of(sgi_level_slot_material(world->level, i));
    return world->colors != NULL;
}

/* Sets the colour at `offset` in each of a renderer's submeshes, if it may change. */
static sgi_result set_factor(sgi_world *world, uint32_t index, size_t offset, const float color[3],
                             bool is_baked, sgi_error *error)
{
    const sgi_body *body = &world->bodies.at[index];
    for (uint32_t i = 0; i < body->mesh->submeshes.count; i++) {
        char *factor = (char *)&body->colors[i] + offset;
        if (sgi_same(factor, color, sizeof(sgi_float3)))
            continue;
        SGI_REQUIRE(!is_baked, SGI_ERROR_NEEDS_BAKE,
                    "the emission of \"%s\" is baked: changing it needs a new bake",
                    sgi_level_name(world->level, SGI_KIND_RENDERER, index));
        memcpy(factor, color, sizeof(sgi_float3));
        if (world->renderers[index].dynamic)
            sgi_body_touch(world, index, SGI_BODY_RECOLOURED);
        else
            world->static_colors_revision = ++world->revision;
    }
    return SGI_OK;
}

sgi_result sgi_renderer_set_base_color(sgi_runtime *runtime, uint32_t index, const float color[3],
                                       sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, error));
    SGI_TRY(sgi_base_color_check(color, error));
    return set_factor(&SGI_STATE_OF(runtime)->world, body, offsetof(sgi_slot_colors, base_color),
                      color, false, error);
}

sgi_result sgi_renderer_set_emission(sgi_runtime *runtime, uint32_t index, const float radiance[3],
                                     sgi_error *error)
{
    uint32_t body = 0;
    SGI_TRY(sgi_require_renderer(runtime, index, &body, error));
    SGI_TRY(sgi_emission_check(radiance, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    const sgi_renderer *renderer = &world->renderers[body];
    return set_factor(world, body, offsetof(sgi_slot_colors, emission), radiance,
                      !renderer->dynamic && renderer->emission_mode == SGI_MODE_BAKED, error);
}

static sgi_result require_submesh(const sgi_runtime *runtime, uint32_t index, uint32_t submesh,
                                  uint32_t *body, sgi_error *error)
{
    SGI_TRY(sgi_require_renderer(runtime, index, body, error));
    SGI_REQUIRE(submesh < SGI_STATE_OF(runtime)->world.bodies.at[*body].mesh->submeshes.count,
                SGI_ERROR_ARGUMENT, "renderer %u has no submesh %u", index, submesh);
    return SGI_OK;
}

sgi_result sgi_renderer_set_material(sgi_runtime *runtime, uint32_t index, uint32_t submesh,
                                     uint32_t material, sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(require_submesh(runtime, index, submesh, &slot, error));
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_world *world = &state->world;
    const sgi_body *body = &world->bodies.at[slot];
    const sgi_material *wanted = sgi_world_material(world, material);
    SGI_REQUIRE(wanted, SGI_ERROR_ARGUMENT, "there is no material %u", material);
    const sgi_slot_colors colors = sgi_colors_of(wanted);
    if (body->materials[submesh] == material &&
        sgi_same(&body->colors[submesh], &colors, sizeof colors))
        return SGI_OK;
    SGI_TRY(sgi_require_dynamic(state, slot, "giving it a material", error));
    sgi_asset_hold(world, SGI_THING_MATERIAL, material);
    sgi_asset_release(world, SGI_THING_MATERIAL, body->materials[submesh]);
    body->materials[submesh] = material;
    body->colors[submesh] = colors;
    sgi_member_follow(state, slot, SGI_BODY_SET_UP);
    return SGI_OK;
}

uint32_t sgi_renderer_material(const sgi_runtime *runtime, uint32_t index, uint32_t submesh)
{
    uint32_t body = 0;
    return require_submesh(runtime, index, submesh, &body, NULL) == SGI_OK
               ? SGI_STATE_OF(runtime)->world.bodies.at[body].materials[submesh]
               : SGI_NONE;
}

sgi_result sgi_renderer_get_material(const sgi_runtime *runtime, uint32_t index, uint32_t submesh,
                                     sgi_material *material)
{
    uint32_t slot = 0;
    SGI_TRY(require_submesh(runtime, index, submesh, &slot, NULL));
    const sgi_world *world = &SGI_STATE_OF(runtime)->world;
    const sgi_material ours = sgi_body_material(world, &world->bodies.at[slot], submesh);
    return sgi_struct_write(material, &ours, sizeof ours);
}
