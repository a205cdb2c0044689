/* The base colour and emission of a running level's renderers. */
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

/* Sets the colour at `offset` in each of a renderer's slots, if it may change. */
static sgi_result set_factor(sgi_world *world, uint32_t index, size_t offset, const float color[3],
                             bool is_baked, sgi_error *error)
{
    sgi_slot_colors *colors = world->colors + world->level->instances.at[index].first_slot;
    for (uint32_t i = 0; i < sgi_level_mesh_of(world->level, index)->submeshes.count; i++) {
        char *factor = (char *)&colors[i] + offset;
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
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_RENDERER, index, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    SGI_REQUIRE(color && sgi_all_between(color, 3, 0.0f, 1.0f), SGI_ERROR_ARGUMENT,
                "base_color must be three numbers between 0 and 1");
    return set_factor(world, index, offsetof(sgi_slot_colors, base_color), color, false, error);
}

sgi_result sgi_renderer_set_emission(sgi_runtime *runtime, uint32_t index, const float radiance[3],
                                     sgi_error *error)
{
    SGI_TRY(sgi_require_index(runtime, SGI_KIND_RENDERER, index, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    SGI_REQUIRE(radiance && sgi_all_between(radiance, 3, 0.0f, SGI_MAX_MAGNITUDE),
                SGI_ERROR_ARGUMENT, "emission must be three numbers between 0 and %g",
                (double)SGI_MAX_MAGNITUDE);
    const sgi_renderer *renderer = &world->renderers[index];
    return set_factor(world, index, offsetof(sgi_slot_colors, emission), radiance,
                      !renderer->dynamic && renderer->emission_mode == SGI_MODE_BAKED, error);
}

sgi_result sgi_renderer_get_material(const sgi_runtime *runtime, uint32_t index, uint32_t submesh,
                                     sgi_material *material)
{
    const sgi_world *world = runtime ? &SGI_STATE_OF(runtime)->world : NULL;
    if (!world || sgi_level_renderer_material(world->level, index, submesh) == SGI_NONE)
        return SGI_ERROR_ARGUMENT;
    uint32_t slot = world->level->instances.at[index].first_slot + submesh;
    sgi_material ours = *sgi_level_slot_material(world->level, slot);
    sgi_v3_store(ours.base_color, sgi_v3(world->colors[slot].base_color));
    sgi_v3_store(ours.emission, sgi_v3(world->colors[slot].emission));
    return sgi_struct_write(material, &ours, sizeof ours);
}
