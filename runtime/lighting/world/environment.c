/* The settings and the sky of a running level. */
#include "format/descriptors.h"
#include "lighting/level/sky.h"
#include "lighting/probes/sh.h"
#include "lighting/world/state.h"

static void adopt_sky(sgi_world_state *state, const sgi_sky *sky, bool new_image)
{
    sgi_world *world = &state->world;
    if (world->coarse_sky && (new_image || sky->rotation != world->sky.rotation)) {
        sgi_sky unit = {.type = SGI_SKY_IMAGE, .intensity = 1.0f, .rotation = sky->rotation};
        state->image_ambient = sgi_sh_from_sky(&unit, world->coarse_sky);
        world->sky_image_revision = world->revision;
    }
    world->sky = *sky;
    world->sky_revision = world->revision;
    if (sky->type != SGI_SKY_IMAGE) {
        world->ambient = sgi_sh_from_sky(sky, NULL);
        return;
    }
    for (size_t i = 0; i < SGI_COUNT_OF(world->ambient.c); i++)
        world->ambient.c[i] = state->image_ambient.c[i] * sky->intensity;
}

static bool coarsen(sgi_world_state *state, const sgi_sky_image *image)
{
    sgi_world *world = &state->world;
    if (!world->coarse_sky)
        world->coarse_sky = SGI_NEW(&state->heap, sgi_coarse_sky, 1);
    if (world->coarse_sky)
        sgi_sky_coarsen(image, world->coarse_sky);
    return world->coarse_sky != NULL;
}

bool sgi_environment_start(sgi_world_state *state)
{
    sgi_world *world = &state->world;
    world->settings = *world->level->settings.at;
    world->sky_image = sgi_level_sky_image(world->level);
    if (world->sky_image.width && !coarsen(state, &world->sky_image))
        return false;
    adopt_sky(state, world->level->sky.at, true);
    return true;
}

static bool uses_shadowmask(sgi_mixed_mode mode)
{
    return mode == SGI_MIXED_SHADOWMASK || mode == SGI_MIXED_DISTANCE_SHADOWMASK;
}

sgi_result sgi_settings_set(sgi_runtime *runtime, const sgi_settings *settings, sgi_error *error)
{
    sgi_settings wanted;
    SGI_REQUIRE_RUNTIME(runtime);
    sgi_world *world = &SGI_STATE_OF(runtime)->world;
    SGI_TRY(sgi_settings_accept(&wanted, settings, error));
    sgi_settings allowed = world->settings;
    sgi_default_if_zero(&wanted.lightmap_resolution, &allowed.lightmap_resolution, 1);
    sgi_default_if_zero(&wanted.realtime_resolution, &allowed.realtime_resolution, 1);
    allowed.shadow_distance = wanted.shadow_distance;
    allowed.indirect_boost = wanted.indirect_boost;
    memcpy(allowed.shadow_color, wanted.shadow_color, sizeof allowed.shadow_color);
    if (uses_shadowmask(allowed.mixed_mode) && uses_shadowmask(wanted.mixed_mode))
        allowed.mixed_mode = wanted.mixed_mode;
    SGI_REQUIRE(allowed.mixed_mode == wanted.mixed_mode, SGI_ERROR_NEEDS_BAKE,
                "this mixed_mode needs a new bake: only the two shadowmask modes share one");
    SGI_REQUIRE(sgi_same(&allowed, &wanted, sizeof wanted), SGI_ERROR_NEEDS_BAKE,
                "this change of settings needs a new bake");
    if (!sgi_same(&world->settings, &wanted, sizeof wanted)) {
        world->settings = wanted;
        world->revision++;
    }
    return SGI_OK;
}

sgi_result sgi_settings_get(const sgi_runtime *runtime, sgi_settings *settings)
{
    if (!runtime)
        return SGI_ERROR_ARGUMENT;
    return sgi_struct_write(settings, &SGI_STATE_OF(runtime)->world.settings, sizeof *settings);
}

static sgi_result replace_image(sgi_world_state *state, const sgi_sky_image *image,
                                sgi_error *error)
{
    sgi_world *world = &state->world;
    SGI_TRY(sgi_sky_image_check(image, error));
    size_t floats = 3 * (size_t)image->width * image->height;
    float *copy = SGI_NEW(&state->heap, float, floats);
    if (!copy || !coarsen(state, image)) {
        sgi_free(&state->heap, copy);
        return SGI_OUT_OF_MEMORY(error);
    }
    memcpy(copy, image->rgb, floats * sizeof *copy);
    if (world->sky_image.rgb != sgi_level_sky_image(world->level).rgb)
        sgi_free(&state->heap, (float *)world->sky_image.rgb);
    world->sky_image = (sgi_sky_image){image->width, image->height, copy};
    return SGI_OK;
}

sgi_result sgi_sky_set(sgi_runtime *runtime, const sgi_sky *sky, const sgi_sky_image *image,
                       sgi_error *error)
{
    sgi_sky wanted;
    SGI_REQUIRE_RUNTIME(runtime);
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_world *world = &state->world;
    SGI_TRY(sgi_sky_accept(&wanted, sky, error));
    const sgi_sky_image *current = &world->sky_image;
    bool new_image = image && (image->rgb != current->rgb || image->width != current->width ||
                               image->height != current->height);
    if (!new_image && sgi_same(&wanted, &world->sky, sizeof wanted))
        return SGI_OK;
    SGI_REQUIRE(world->sky.mode == SGI_MODE_REALTIME && wanted.mode == SGI_MODE_REALTIME,
                SGI_ERROR_NEEDS_BAKE, "a change to a baked sky, or of its mode, needs a new bake");
    SGI_REQUIRE(wanted.type != SGI_SKY_IMAGE || new_image || current->width, SGI_ERROR_ARGUMENT,
                "the sky has no image");
    if (new_image)
        SGI_TRY(replace_image(state, image, error));
    world->revision++;
    adopt_sky(state, &wanted, new_image);
    return SGI_OK;
}

sgi_result sgi_sky_get(const sgi_runtime *runtime, sgi_sky *sky, sgi_sky_image *image)
{
    if (!runtime)
        return SGI_ERROR_ARGUMENT;
    const sgi_world *world = &SGI_STATE_OF(runtime)->world;
    SGI_TRY(sgi_struct_write(sky, &world->sky, sizeof world->sky));
    if (image)
        *image = world->sky_image;
    return SGI_OK;
}
