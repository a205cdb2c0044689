/* Baked and mixed area lights and cookies. */
#include "bake/lightmap/baked.h"
#include "support/lights.h"

#include <softgi/probes.h>

static const vec3s UP = {{0, 1, 0}};

static sgi_light panel(sgi_mode mode)
{
    return (sgi_light){.type = SGI_LIGHT_AREA,
                       .mode = mode,
                       .position = {0, 2, 0},
                       .direction = {0, -1, 0},
                       .intensity = 8,
                       .size = {2, 0.5f}};
}

/* A black sheet halfway up hides all that is left of x = 0. */
static baked half_covered(sgi_mode mode)
{
    sgi_scene *scene = baked_floor(8, 4);
    test_add_object(
        scene, &(test_object){.position = {-2, 1, 0}, .scale = {4, 1, 4}, .renderer.probe_lit = 1});
    const float probes[] = {0, 0.01f, 0, 3, 0.01f, 0, 0, 0.5f, 1, 0, 0.5f, -1};
    assert_ok(sgi_scene_set_probes(scene, probes, 4, &error));
    test_add_light(scene, panel(mode));
    return baked_start(scene, SGI_QUALITY_DEFAULT);
}

/* From x, the floor sees the panel from -x to 1. */
static double seen_from(float x)
{
    sgi_light part = panel(SGI_MODE_BAKED);
    part.size[0] = glm_clamp(1 + x, 1e-4f, 2);
    part.position[0] = 1 - 0.5f * part.size[0];
    part.intensity *= 0.5f * part.size[0];
    return test_rectangle_irradiance(part, (vec3s){{x, 0, 0}}, UP);
}

static sgi_probe probe_at(baked b, float x)
{
    sgi_probe probe;
    assert_ok(sgi_probe_sample(b.runtime, (float[]){x, 0.01f, 0}, NULL, &probe));
    return probe;
}

static void a_baked_rectangle_gives_the_part_of_it_that_shows(void **state)
{
    (void)state;
    baked b = half_covered(SGI_MODE_BAKED);
    for (int i = -6; i <= 6; i++)
        assert_near(baked_on_floor(b, 0.27f * (float)i, 0), seen_from(0.27f * (float)i), 0.04);
    float irradiance[3];
    sgi_probe probe = probe_at(b, 0);
    assert_ok(sgi_sh_evaluate(&probe.sh, UP.raw, irradiance));
    assert_near(irradiance[0] / seen_from(0), 1, 0.12);
    baked_stop(b);
}

static void a_mixed_rectangle_has_the_share_that_shows_in_its_mask(void **state)
{
    (void)state;
    baked b = half_covered(SGI_MODE_MIXED);
    for (int i = -6; i <= 6; i++) {
        const vec3s at = {{0.27f * (float)i, 0, 0}};
        sgi_surface_light light = baked_at(b, 0, at.x, 0, 0);
        assert_near(light.shadowmask[0],
                    seen_from(at.x) / test_rectangle_irradiance(panel(SGI_MODE_MIXED), at, UP),
                    0.04);
        assert_near(light.irradiance[0], 0, 0);
    }
    assert_near(probe_at(b, 0).occlusion[0], 0.5, 0.05);
    baked_stop(b);
}

static void a_rectangle_that_stands_on_the_floor_lights_only_its_front(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(8, 4);
    const sgi_light door = {.type = SGI_LIGHT_AREA,
                            .mode = SGI_MODE_BAKED,
                            .position = {0, 0.5f, 0},
                            .direction = {1, 0, 0},
                            .intensity = 2,
                            .size = {1, 2}};
    test_add_light(scene, door);
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    for (int i = 1; i < 6; i++) {
        const vec3s at = {{0.3f * (float)i, 0, 0.1f}};
        assert_near(baked_on_floor(b, at.x, at.z) / test_rectangle_irradiance(door, at, UP), 1,
                    0.04);
        assert_near(baked_on_floor(b, -at.x, at.z), 0, 0.005);
    }
    baked_stop(b);
}

/* In a unit sphere of albedo 0.5, the bounce is the flux over 4 pi. */
static void a_rectangle_and_a_cookie_bounce_their_flux(void **state)
{
    (void)state;
    for (int is_spot = 0; is_spot < 2; is_spot++) {
        sgi_scene *scene = baked_scene(4, SGI_MIXED_SHADOWMASK);
        test_add_object(scene, &(test_object){.shape = TEST_DOME, .albedo = {0.5f, 0.5f, 0.5f}});
        test_add_light(scene, (sgi_light){.type = is_spot ? SGI_LIGHT_SPOT : SGI_LIGHT_AREA,
                                          .mode = SGI_MODE_MIXED,
                                          .direction = {0, -1, 0},
                                          .intensity = 4,
                                          .inner_angle = 60,
                                          .outer_angle = 60,
                                          .size = {1, 0.5f},
                                          .cookie = test_add_panes(scene)});
        baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
        sgi_surface_light light = baked_at(b, 0, 0.6f, 0.8f, 0);
        assert_near(light.irradiance[0], is_spot ? 0.5 : 1, 0.04);
        assert_near(light.irradiance[1], is_spot ? 0.25 : 1, 0.04);
        baked_stop(b);
    }
}

static void a_baked_cookie_is_in_the_lightmap_and_a_fine_one_as_its_mean(void **state)
{
    (void)state;
    for (int is_fine = 0; is_fine < 2; is_fine++) {
        sgi_scene *scene = baked_floor(8, 4);
        const float size = is_fine ? 0.013f : 4;
        test_add_light(scene, (sgi_light){.mode = SGI_MODE_BAKED,
                                          .direction = {0, -1, 0},
                                          .intensity = 1,
                                          .cookie = test_add_panes(scene),
                                          .cookie_size = {size, size}});
        baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
        for (int i = 0; i < 4; i++) {
            sgi_surface_light light = baked_at(b, 0, i % 2 ? 1.0f : -1.0f, 0, i / 2 ? 1.0f : -1.0f);
            assert_near(light.irradiance[0], is_fine ? 0.5 : i % 2 == 0, 0.02);
            assert_near(light.irradiance[1], is_fine ? 0.25 : i == 1, 0.02);
        }
        baked_stop(b);
    }
}

static void a_mixed_light_takes_a_new_cookie_but_no_new_size(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(2, 2);
    const uint32_t panes = test_add_panes(scene);
    test_add_light(scene, panel(SGI_MODE_MIXED));
    test_add_light(scene, (sgi_light){.mode = SGI_MODE_MIXED, .direction = {0, -1, 0}});
    baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
    for (uint32_t i = 0; i < 2; i++) {
        sgi_light light = {.struct_size = sizeof light};
        assert_ok(sgi_light_get(b.runtime, i, &light));
        light.cookie = i ? panes : 0;
        light.roll = 20;
        light.position[0] = (float)i;
        assert_int_equal(sgi_light_set(b.runtime, i, &light, NULL),
                         i ? SGI_OK : SGI_ERROR_NEEDS_BAKE);
    }
    baked_stop(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_baked_rectangle_gives_the_part_of_it_that_shows),
        cmocka_unit_test(a_mixed_rectangle_has_the_share_that_shows_in_its_mask),
        cmocka_unit_test(a_rectangle_that_stands_on_the_floor_lights_only_its_front),
        cmocka_unit_test(a_rectangle_and_a_cookie_bounce_their_flux),
        cmocka_unit_test(a_baked_cookie_is_in_the_lightmap_and_a_fine_one_as_its_mean),
        cmocka_unit_test(a_mixed_light_takes_a_new_cookie_but_no_new_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
