#include "base/random.h"
#include "lighting/runtime.h"
#include "support/check.h"
#include "support/fixture.h"

#include <string.h>

static fixture open_fixture(void)
{
    fixture f;
    assert_ok(fixture_open(&f, NULL, &error));
    return f;
}

static sgi_light light_of(const fixture *f, uint32_t index)
{
    sgi_light light = {.struct_size = sizeof light};
    assert_ok(sgi_light_get(f->runtime, index, &light));
    return light;
}

static void what_was_baked_is_refused_and_nothing_changes(void **state)
{
    (void)state;
    fixture f = open_fixture();
    uint64_t revision = f.runtime->state.world.revision;
    uint32_t baked = sgi_level_find(f.level, SGI_KIND_LIGHT, "spot");
    sgi_light sun = light_of(&f, f.sun), spot = light_of(&f, baked), lamp = light_of(&f, f.lamp);
    sgi_settings settings = f.runtime->state.world.settings;
    sgi_sky sky = f.runtime->state.world.sky;
    sgi_object moved = {.struct_size = sizeof moved, .position = {1, 2, 3}};
    sun.direction[0] += 0.1f;
    spot.intensity *= 2;
    lamp.mode = SGI_MODE_MIXED;
    settings.mixed_mode = SGI_MIXED_SUBTRACTIVE;
    sky.mode = SGI_MODE_BAKED;
    const sgi_result results[] = {
        sgi_light_set(f.runtime, f.sun, &sun, NULL),
        sgi_light_set(f.runtime, baked, &spot, NULL),
        sgi_light_set(f.runtime, f.lamp, &lamp, NULL),
        sgi_light_add(f.runtime, &lamp, NULL, NULL),
        sgi_light_remove(f.runtime, f.sun, NULL),
        sgi_settings_set(f.runtime, &settings, NULL),
        sgi_sky_set(f.runtime, &sky, NULL, NULL),
        sgi_object_set(f.runtime, sgi_level_find(f.level, SGI_KIND_OBJECT, "yard"), &moved, NULL),
    };
    for (size_t i = 0; i < SGI_COUNT_OF(results); i++)
        assert_int_equal(results[i], SGI_ERROR_NEEDS_BAKE);
    assert_int_equal(f.runtime->state.world.revision, revision);
    fixture_close(&f);
}

static void setting_what_is_there_already_leaves_the_lighting_settled(void **state)
{
    (void)state;
    fixture f = open_fixture();
    sgi_runtime_stats before = {.struct_size = sizeof before}, after = before;
    assert_ok(sgi_runtime_get_stats(f.runtime, &before));
    for (uint32_t i = 0; i < before.light_slots; i++) {
        sgi_light light = light_of(&f, i);
        light.mask_slot = 0; /* as it was before the baker chose one */
        assert_ok(sgi_light_set(f.runtime, i, &light, &error));
    }
    sgi_settings settings = f.runtime->state.world.settings;
    settings.lightmap_resolution = settings.realtime_resolution = 0;
    assert_ok(sgi_settings_set(f.runtime, &settings, &error));
    assert_ok(sgi_sky_set(f.runtime, &f.runtime->state.world.sky, NULL, &error));
    assert_ok(sgi_runtime_update(f.runtime));
    assert_ok(sgi_runtime_get_stats(f.runtime, &after));
    assert_true(after.settled && after.revision == before.revision && after.lights_evaluated == 0);

    assert_ok(sgi_light_remove(f.runtime, f.lamp, &error));
    assert_ok(sgi_runtime_get_stats(f.runtime, &after));
    assert_false(after.settled);
    assert_ok(sgi_runtime_update(f.runtime));
    assert_ok(sgi_runtime_get_stats(f.runtime, &after));
    assert_true(after.revision > before.revision);
    fixture_close(&f);
}

/* Puts NaN in each word of a descriptor in turn. A flag may take it, since it is just not zero. */
#define REFUSES_NAN(type, initial, first, last, call) \
    for (size_t at = offsetof(type, first); at < offsetof(type, last) + 4; at += 4) { \
        type bad = initial; \
        memcpy((char *)&bad + at, &(float){NAN}, 4); \
        assert_int_equal(call, SGI_ERROR_ARGUMENT); \
    }

static void nan_anywhere_is_refused_and_nothing_changes(void **state)
{
    (void)state;
    fixture f = open_fixture();
    sgi_runtime *gi = f.runtime;
    uint64_t revision = gi->state.world.revision;
    const sgi_occluder box = {.struct_size = sizeof box};
    const float nan[16] = {NAN};
    REFUSES_NAN(sgi_light, light_of(&f, f.lamp), type, indirect_boost,
                sgi_light_set(gi, f.lamp, &bad, NULL))
    REFUSES_NAN(sgi_light, light_of(&f, f.lamp), type, indirect_boost,
                sgi_light_add(gi, &bad, NULL, NULL))
    REFUSES_NAN(sgi_settings, gi->state.world.settings, mixed_mode, probe_spacing,
                sgi_settings_set(gi, &bad, NULL))
    REFUSES_NAN(sgi_sky, gi->state.world.sky, type, intensity, sgi_sky_set(gi, &bad, NULL, NULL))
    REFUSES_NAN(sgi_object, gi->state.objects.at[f.crate].pose, position, scale[2],
                sgi_object_set(gi, f.crate, &bad, NULL))
    REFUSES_NAN(sgi_occluder, box, shape, transform[15], sgi_occluder_add(gi, &bad, NULL, NULL))
    const sgi_result results[] = {
        sgi_sky_set(gi, &gi->state.world.sky, &(sgi_sky_image){1, 1, nan}, NULL),
        sgi_renderer_set_transform(gi, gi->state.world.movers.at[0], nan, NULL),
        sgi_renderer_set_base_color(gi, 0, nan, NULL),
        sgi_renderer_set_emission(gi, 0, nan, NULL),
        sgi_renderer_set_probe_mode(gi, 0, SGI_PROBES_BLEND, nan, NULL, NULL),
        sgi_runtime_set_time(gi, NAN, NULL),
        sgi_runtime_set_budget(gi, NAN, NULL, NULL),
        sgi_runtime_set_budget(gi, 1, nan, NULL),
        sgi_lightmap_sample(gi, &(sgi_surface_point){.uv2 = {NAN}}, 1,
                            &(sgi_surface_light){.irradiance = {0}}),
        sgi_probe_sample(gi, nan, NULL, &(sgi_probe){.reserved = 0}),
    };
    for (size_t i = 0; i < SGI_COUNT_OF(results); i++)
        assert_int_equal(results[i], SGI_ERROR_ARGUMENT);
    assert_int_equal(gi->state.world.revision, revision);
    fixture_close(&f);
}

static uint32_t count_changed(const sgi_world *world, uint64_t seen, uint32_t *last)
{
    uint32_t count = 0;
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, seen); i != SGI_NONE;
         i = sgi_changed_body(world, i, seen), count++)
        *last = i;
    return count;
}

static void a_reader_finds_exactly_the_bodies_that_changed(void **state)
{
    (void)state;
    enum { SLOTS = 40 };
    fixture f = open_fixture();
    const sgi_world *world = sgi_runtime_world(f.runtime);
    const sgi_occluder box = {.struct_size = sizeof box};
    uint32_t held[SLOTS], count = 0, last = SGI_NONE;
    for (uint32_t step = 0; step < 2000; step++) {
        uint64_t seen = world->revision;
        uint32_t choice = sgi_hash(step), at = count ? choice / 4 % count : 0, index = 0;
        if (!count || (choice % 4 < 2 && count < SLOTS)) {
            assert_ok(sgi_occluder_add(f.runtime, &box, &index, &error));
            for (uint32_t i = 0; i < count; i++)
                assert_int_not_equal(held[i], index);
            held[count++] = index;
        } else if (choice % 4 == 2) {
            const float moved[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, (float)step, 0, 0, 1};
            assert_ok(sgi_occluder_set_transform(f.runtime, index = held[at], moved, &error));
        } else {
            assert_ok(sgi_occluder_remove(f.runtime, index = held[at], &error));
            held[at] = held[--count];
        }
        assert_int_equal(count_changed(world, seen, &last), 1);
        bool removed = world->bodies.at[last].kind == SGI_THING_NONE;
        assert_int_equal(world->bodies.at[last].handle, removed ? SGI_NONE : index);
        assert_int_equal(count_changed(world, 0, &last), world->movers.count);
    }
    assert_int_equal(world->bodies.count, world->level->renderers.count + SLOTS);
    fixture_close(&f);
}

static void recolouring_a_dynamic_renderer_solves_nothing(void **state)
{
    (void)state;
    fixture f = open_fixture();
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    const float red[3] = {1, 0, 0};
    assert_ok(sgi_runtime_settle(f.runtime));
    assert_ok(
        sgi_renderer_set_base_color(f.runtime, f.runtime->state.world.movers.at[0], red, &error));
    assert_ok(sgi_runtime_update(f.runtime));
    assert_ok(sgi_runtime_get_stats(f.runtime, &stats));
    assert_int_equal(stats.systems_solved, 0);
    fixture_close(&f);
}

#define OUT(type) (&(type){.struct_size = sizeof(type)})

static void assert_all_refuse(sgi_runtime *gi, const sgi_level *level, uint32_t index)
{
    static const float zeros[16];
    float rgb[3];
    const sgi_result results[] = {
        sgi_level_get_image(level, index, OUT(sgi_image)),
        sgi_level_get_material(level, index, OUT(sgi_material)),
        sgi_level_get_mesh(level, index, OUT(sgi_mesh)),
        sgi_level_get_renderer(level, index, OUT(sgi_renderer)),
        sgi_level_get_lighting(level, index, OUT(sgi_renderer_lighting)),
        sgi_level_get_light(level, index, OUT(sgi_light)),
        sgi_level_get_camera(level, index, OUT(sgi_camera)),
        sgi_level_get_lightmap(level, SGI_KIND_BAKED_LIGHTMAP, index, OUT(sgi_lightmap_info)),
        sgi_level_get_probe_position(level, index, rgb),
        sgi_level_read_lightmap(level, index, SGI_LAYER_IRRADIANCE, OUT(sgi_pixels), NULL),
        sgi_runtime_read_lightmap(gi, index, SGI_LAYER_IRRADIANCE, OUT(sgi_pixels), NULL),
        sgi_light_get(gi, index, OUT(sgi_light)),
        sgi_light_set(gi, index, OUT(sgi_light), NULL),
        sgi_light_remove(gi, index, NULL),
        sgi_object_get(gi, index, OUT(sgi_object)),
        sgi_object_set(gi, index, OUT(sgi_object), NULL),
        sgi_renderer_set_transform(gi, index, zeros, NULL),
        sgi_renderer_set_base_color(gi, index, zeros, NULL),
        sgi_renderer_set_emission(gi, index, zeros, NULL),
        sgi_renderer_set_probe_mode(gi, index, SGI_PROBES_OFF, NULL, NULL, NULL),
        sgi_renderer_get_pose(gi, index, OUT(sgi_renderer_pose)),
        sgi_renderer_get_material(gi, index, 0, OUT(sgi_material)),
        sgi_renderer_get_probe(gi, index, NULL, &(sgi_probe){.reserved = 0}),
        sgi_occluder_set_transform(gi, index, zeros, NULL),
        sgi_occluder_remove(gi, index, NULL),
        sgi_lightmap_sample(gi, &(sgi_surface_point){.renderer = index}, 1,
                            &(sgi_surface_light){.irradiance = {0}}),
    };
    for (size_t i = 0; i < SGI_COUNT_OF(results); i++)
        assert_int_equal(results[i], SGI_ERROR_ARGUMENT);
    assert_string_equal(sgi_level_name(level, SGI_KIND_LIGHT, index), "");
    assert_int_equal(sgi_level_renderer_material(level, index, 0), SGI_NONE);
    assert_null(sgi_level_renderer_uv2(level, index));
}

static void null_and_indices_out_of_range_are_refused(void **state)
{
    (void)state;
    fixture f = open_fixture();
    assert_all_refuse(NULL, NULL, 0);
    assert_all_refuse(f.runtime, f.level, 100000);
    assert_all_refuse(f.runtime, f.level, SGI_NONE);
    const sgi_result results[] = {
        sgi_runtime_create(NULL, NULL, &f.runtime, NULL),
        sgi_runtime_update(NULL),
        sgi_runtime_settle(NULL),
        sgi_runtime_publish(NULL),
        sgi_runtime_get_stats(f.runtime, NULL),
        sgi_level_get_info(f.level, NULL),
        sgi_level_load(NULL, NULL, &f.level, NULL),
        sgi_level_save(f.level, NULL, NULL),
        sgi_light_set(f.runtime, f.lamp, NULL, NULL),
        sgi_sky_set(f.runtime, NULL, NULL, NULL),
        sgi_settings_set(f.runtime, NULL, NULL),
        sgi_occluder_add(f.runtime, NULL, NULL, NULL),
        sgi_renderer_set_emission(f.runtime, 0, NULL, NULL),
        sgi_pipeline_draw(f.pipeline, NULL, NULL),
        sgi_pipeline_create(NULL, NULL, &f.pipeline, NULL),
    };
    for (size_t i = 0; i < SGI_COUNT_OF(results); i++)
        assert_int_equal(results[i], SGI_ERROR_ARGUMENT);
    fixture_close(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_baked_is_refused_and_nothing_changes),
        cmocka_unit_test(setting_what_is_there_already_leaves_the_lighting_settled),
        cmocka_unit_test(nan_anywhere_is_refused_and_nothing_changes),
        cmocka_unit_test(a_reader_finds_exactly_the_bodies_that_changed),
        cmocka_unit_test(recolouring_a_dynamic_renderer_solves_nothing),
        cmocka_unit_test(null_and_indices_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
