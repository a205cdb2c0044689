/* The lights of a running level. */
#include "base/maths.h"
#include "format/descriptors.h"
#include "lighting/visibility/flood.h"
#include "lighting/world/state.h"

/* False when memory runs out, with the slot as it was. */
static bool take_cookie(sgi_world_state *state, const sgi_light *light, sgi_light_slot *slot)
{
    const sgi_cookie *cookie = NULL;
    if (sgi_light_has_cookie(light)) {
        const sgi_image image = sgi_world_image(&state->world, light->cookie);
        cookie = sgi_cookies_get(&state->cookies, &state->heap, light->cookie, &image);
        if (!cookie)
            return false;
    }
    sgi_asset_hold(&state->world, SGI_THING_IMAGE, light->cookie);
    sgi_asset_release(&state->world, SGI_THING_IMAGE, slot->light.cookie);
    slot->cookie = cookie;
    return true;
}

static bool store(sgi_world_state *state, const sgi_light *light, uint32_t slot, uint64_t revision)
{
    sgi_world *world = &state->world;
    uint32_t count = SGI_MAX(slot + 1, world->lights.count);
    sgi_light_slot made = {.in_use = true, .revision = revision, .placement = revision};
    if (!SGI_RESERVE(&state->heap, world->reaches, count) ||
        !SGI_RESERVE(&state->heap, world->lights, count) || !take_cookie(state, light, &made))
        return false;
    made.light = *light;
    world->lights.count = world->reaches.count = count;
    world->lights.at[slot] = made;
    world->revision = revision;
    sgi_flood_light(world->flood, light, &world->reaches.at[slot]);
    return true;
}

bool sgi_lights_start(sgi_world_state *state)
{
    const sgi_level *level = state->world.level;
    state->world.flood = sgi_flood_new(&state->heap, &level->visibility);
    if (!state->world.flood)
        return false;
    for (uint32_t i = 0; i < level->lights.count; i++)
        if (!store(state, &level->lights.at[i], i, state->world.revision))
            return false;
    return true;
}

static sgi_result check_index(const sgi_runtime *runtime, uint32_t index, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    const sgi_world *world = &SGI_STATE_OF(runtime)->world;
    SGI_REQUIRE(index < world->lights.count && world->lights.at[index].in_use, SGI_ERROR_ARGUMENT,
                "there is no light %u", index);
    return SGI_OK;
}

static sgi_result accept(const sgi_world *world, sgi_light *ours, const sgi_light *theirs,
                         sgi_error *error)
{
    SGI_TRY(sgi_light_accept(ours, theirs, error));
    const sgi_image image = sgi_world_image(world, ours->cookie);
    return sgi_cookie_check(ours, &image, error);
}

sgi_result sgi_light_admit(const sgi_world *world, const sgi_light *light, sgi_light *accepted,
                           uint32_t *slot, sgi_error *error)
{
    SGI_TRY(accept(world, accepted, light, error));
    SGI_REQUIRE(accepted->mode == SGI_MODE_REALTIME && !accepted->mask_slot, SGI_ERROR_NEEDS_BAKE,
                "a new mixed or baked light needs a new bake");
    /* The level's slots are not used again, so that its names stay true. */
    *slot = world->level->lights.count;
    while (*slot < world->lights.count && world->lights.at[*slot].in_use)
        ++*slot;
    SGI_REQUIRE(*slot < SGI_MAX_LIGHTS, SGI_ERROR_LIMIT, "more than the limit of %u lights",
                SGI_MAX_LIGHTS);
    return SGI_OK;
}

bool sgi_light_store(sgi_world_state *state, const sgi_light *accepted, uint32_t slot)
{
    return store(state, accepted, slot, state->world.revision + 1);
}

/* `light` with the colour and the intensity of `wanted`, and its boost if it is realtime. */
static sgi_light recoloured(sgi_light light, const sgi_light *wanted)
{
    memcpy(light.color, wanted->color, sizeof light.color);
    light.intensity = wanted->intensity;
    if (light.mode == SGI_MODE_REALTIME)
        light.indirect_boost = wanted->indirect_boost;
    return light;
}

/* A cookie plays no part in a shadowmask. */
static sgi_light with_cookie_of(sgi_light light, const sgi_light *wanted)
{
    if (!sgi_light_has_cookie(&light) && !sgi_light_has_cookie(wanted))
        return light;
    light.cookie = wanted->cookie;
    light.cookie_wrap = wanted->cookie_wrap;
    light.roll = wanted->roll;
    memcpy(light.cookie_size, wanted->cookie_size, sizeof light.cookie_size);
    if (light.type == SGI_LIGHT_DIRECTIONAL)
        memcpy(light.position, wanted->position, sizeof light.position);
    return light;
}

sgi_result sgi_light_admit_change(const sgi_runtime *runtime, uint32_t index,
                                  const sgi_light *light, sgi_light *accepted, sgi_error *error)
{
    SGI_TRY(check_index(runtime, index, error));
    const sgi_world *world = &SGI_STATE_OF(runtime)->world;
    const sgi_light *old = &world->lights.at[index].light;
    SGI_TRY(accept(world, accepted, light, error));
    if (!accepted->mask_slot)
        accepted->mask_slot = old->mask_slot;
    accepted->bake_far_light = old->bake_far_light;
    if (sgi_same(accepted, old, sizeof *old))
        return SGI_OK;
    SGI_REQUIRE(accepted->mode == old->mode && accepted->mask_slot == old->mask_slot,
                SGI_ERROR_NEEDS_BAKE, "a change of a light's mode or channel needs a new bake");
    SGI_REQUIRE(old->mode != SGI_MODE_BAKED, SGI_ERROR_NEEDS_BAKE,
                "a change to a baked light needs a new bake");
    const sgi_light allowed = with_cookie_of(recoloured(*old, accepted), accepted);
    SGI_REQUIRE(old->mode != SGI_MODE_MIXED || sgi_same(accepted, &allowed, sizeof allowed),
                SGI_ERROR_NEEDS_BAKE,
                "a mixed light takes a new colour, intensity and cookie; anything else needs a new "
                "bake");
    return SGI_OK;
}

bool sgi_light_change(sgi_world_state *state, const sgi_light *accepted, uint32_t index)
{
    sgi_world *world = &state->world;
    sgi_light_slot *slot = &world->lights.at[index];
    if (sgi_same(accepted, &slot->light, sizeof *accepted))
        return true;
    if (!take_cookie(state, accepted, slot))
        return false;
    const sgi_light unmoved = recoloured(slot->light, accepted);
    slot->light = *accepted;
    slot->revision = ++world->revision;
    if (!sgi_same(accepted, &unmoved, sizeof unmoved)) {
        slot->placement = slot->revision;
        sgi_flood_light(world->flood, accepted, &world->reaches.at[index]);
    }
    return true;
}

sgi_result sgi_light_get(const sgi_runtime *runtime, uint32_t index, sgi_light *light)
{
    SGI_TRY(check_index(runtime, index, NULL));
    return sgi_struct_write(light, &SGI_STATE_OF(runtime)->world.lights.at[index].light,
                            sizeof(sgi_light));
}

sgi_result sgi_light_remove(sgi_runtime *runtime, uint32_t index, sgi_error *error)
{
    SGI_TRY(check_index(runtime, index, error));
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    sgi_light_slot *slot = &world->lights.at[index];
    SGI_REQUIRE(slot->light.mode == SGI_MODE_REALTIME, SGI_ERROR_NEEDS_BAKE,
                "removing a mixed or baked light needs a new bake");
    sgi_asset_release(world, SGI_THING_IMAGE, slot->light.cookie);
    slot->light.cookie = 0;
    slot->cookie = NULL;
    slot->in_use = false;
    world->reaches.at[index] = (sgi_reach){.bounds = sgi_box_empty()};
    slot->revision = slot->placement = ++world->revision;
    return SGI_OK;
}

sgi_result sgi_light_get_axes(const sgi_light *light, float right[3], float up[3])
{
    sgi_light ours;
    vec3s axes[2];
    if (!right || !up)
        return SGI_ERROR_ARGUMENT;
    SGI_TRY(sgi_light_accept(&ours, light, NULL));
    sgi_light_axes(&ours, axes);
    sgi_v3_store(right, axes[0]);
    sgi_v3_store(up, axes[1]);
    return SGI_OK;
}

sgi_result sgi_light_get_irradiance(const sgi_runtime *runtime, uint32_t index,
                                    const float position[3], const float normal[3], float footprint,
                                    float irradiance[3])
{
    SGI_TRY(check_index(runtime, index, NULL));
    if (!position || !normal || !irradiance || !sgi_all_sane(position, 3) ||
        !sgi_all_sane(normal, 3) || !(footprint >= 0.0f))
        return SGI_ERROR_ARGUMENT;
    const sgi_punctual light = sgi_slot_punctual(&SGI_STATE_OF(runtime)->world.lights.at[index]);
    vec3s unit = sgi_unit_or(sgi_v3(normal), glms_vec3_zero());
    sgi_v3_store(
        irradiance,
        sgi_incident_on(sgi_surface_incident(&light, sgi_v3(position), unit, footprint), unit));
    return SGI_OK;
}
