/* Probes follow the light. One grey card lies in the open, so nothing bounces on to it. */
#include "base/memory.h"
#include "support/check.h"
#include "support/gloss.h"
#include "support/lights.h"
#include "support/scenes.h"

static const float ALBEDO = 0.5f;

static sgi_level *bake_card(sgi_settings settings, sgi_mode mode, bool by_probes)
{
    settings.lightmap_resolution = settings.realtime_resolution = 2;
    sgi_scene *scene = test_scene(&settings);
    test_object card = {.scale = {4, 1, 4}, .albedo = {ALBEDO, ALBEDO, ALBEDO}};
    card.renderer.probe_lit = by_probes;
    test_add_object(scene, &card);
    test_add_light(scene, (sgi_light){.mode = mode, .direction = {0, -1, 0}, .intensity = SGI_PI});
    assert_ok(sgi_scene_set_reflection_probes(scene, (float[]){0, 1, 0}, 1, &error));
    return test_bake(scene, SGI_QUALITY_PREVIEW);
}

/* In the sharp levels, and in the blurred ones. */
static void assert_card_shows(const sgi_runtime *runtime, float radiance)
{
    test_gloss point = {.position = {{0.3f, 0.8f, 0}}, .normal = {{0, -1, 0}}};
    assert_near(test_reflection(runtime, point).y, radiance, 0.03 * radiance + 1e-4);
    point.roughness = 0.28f;
    assert_near(test_reflection(runtime, point).y, radiance, 0.07 * radiance + 1e-4);
}

static void set_sun(sgi_runtime *runtime, float intensity)
{
    sgi_light sun = {.struct_size = sizeof sun};
    assert_ok(sgi_light_get(runtime, 0, &sun));
    sun.intensity = intensity;
    assert_ok(sgi_light_set(runtime, 0, &sun, &error));
    for (int frame = 0; frame < 2; frame++)
        assert_ok(sgi_runtime_update(runtime));
}

static void the_sun_shows_in_every_mode_and_changes_within_two_frames(void **state)
{
    (void)state;
    static const struct {
        sgi_settings settings;
        sgi_mode mode;
        bool by_probes, changes;
    } cases[] = {
        {.mode = SGI_MODE_REALTIME, .changes = true},
        {.mode = SGI_MODE_REALTIME, .changes = true, .by_probes = true},
        {.mode = SGI_MODE_REALTIME, .changes = true, .settings.no_realtime_gi = true},
        {.mode = SGI_MODE_MIXED, .changes = true},
        {.mode = SGI_MODE_MIXED, .settings.mixed_mode = SGI_MIXED_SUBTRACTIVE},
        {.mode = SGI_MODE_BAKED},
    };
    for (size_t i = 0; i < SGI_COUNT_OF(cases); i++) {
        sgi_level *level = bake_card(cases[i].settings, cases[i].mode, cases[i].by_probes);
        sgi_runtime *runtime = test_run(level);
        assert_card_shows(runtime, ALBEDO);
        for (int times = 3; cases[i].changes && times >= 0; times -= 3) {
            const uint64_t revision = sgi_reflection_revision(runtime, 0);
            set_sun(runtime, (float)times * SGI_PI);
            assert_true(sgi_reflection_revision(runtime, 0) > revision);
            assert_card_shows(runtime, (float)times * ALBEDO);
        }
        sgi_runtime_destroy(runtime);
        sgi_level_destroy(level);
    }
}

static void colours_and_the_sky_show_too_and_still_light_relights_nothing(void **state)
{
    (void)state;
    sgi_level *level = bake_card((sgi_settings){0}, SGI_MODE_REALTIME, false);
    sgi_runtime *runtime = test_run(level);
    const uint64_t revision = sgi_reflection_revision(runtime, 0);
    assert_ok(sgi_runtime_update(runtime));
    assert_true(sgi_reflection_revision(runtime, 0) == revision);

    assert_ok(sgi_renderer_set_base_color(runtime, 0, (float[]){0, 0.25f, 0}, &error));
    assert_ok(sgi_renderer_set_emission(runtime, 0, (float[]){0, 1, 0}, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_card_shows(runtime, 1.25f);

    const sgi_sky sky = {.struct_size = sizeof sky, .color = {2, 2, 2}, .intensity = 1};
    assert_ok(sgi_sky_set(runtime, &sky, NULL, &error));
    set_sun(runtime, 0);
    assert_card_shows(runtime, 1.5f);
    const test_gloss skyward = {.normal = {{0, 1, 0}}, .target = {{0, 1, 0}}};
    assert_near(test_reflection(runtime, skyward).y, 2, 0.02);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* Under a far panel, and under the green pane of a cookie. */
static void area_lights_and_cookies_show_in_every_mode(void **state)
{
    (void)state;
    for (int i = 0; i < 6; i++) {
        sgi_scene *scene =
            test_scene(&(sgi_settings){.lightmap_resolution = 2, .realtime_resolution = 2});
        test_add_object(scene,
                        &(test_object){.scale = {4, 1, 4}, .albedo = {ALBEDO, ALBEDO, ALBEDO}});
        const bool is_area = i % 2;
        test_add_light(scene, (sgi_light){.type = is_area ? SGI_LIGHT_AREA : SGI_LIGHT_DIRECTIONAL,
                                          .mode = (sgi_mode)(i / 2),
                                          .position = {is_area ? 0 : -10, 20, is_area ? 0 : 10},
                                          .direction = {0, -1, 0},
                                          .intensity = is_area ? 400 * SGI_PI : SGI_PI,
                                          .cookie = test_add_panes(scene),
                                          .cookie_size = {40, 40}});
        assert_ok(sgi_scene_set_reflection_probes(scene, (float[]){0, 1, 0}, 1, &error));
        sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        const test_gloss point = {.position = {{0.3f, 0.8f, 0}}, .normal = {{0, -1, 0}}};
        assert_near(test_reflection(runtime, point).y, ALBEDO, 0.04);
        assert_near(test_reflection(runtime, point).x, is_area ? ALBEDO : 0, 0.04);
        sgi_runtime_destroy(runtime);
        sgi_level_destroy(level);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sun_shows_in_every_mode_and_changes_within_two_frames),
        cmocka_unit_test(colours_and_the_sky_show_too_and_still_light_relights_nothing),
        cmocka_unit_test(area_lights_and_cookies_show_in_every_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
