/* Baked light from each kind of source, against closed forms. */
#include "bake/lightmap/baked.h"

static const sgi_light SUN = {.mode = SGI_MODE_BAKED, .direction = {0, -1, 0}, .intensity = 2};

/* In a unit sphere of albedo 0.5, a central lamp's bounce equals its direct light. */
static float in_sphere(sgi_mode mode, sgi_mixed_mode mixed_mode, float boost)
{
    sgi_scene *scene = baked_scene(4, mixed_mode);
    test_add_object(scene, &(test_object){.shape = TEST_DOME, .albedo = {0.5f, 0.5f, 0.5f}});
    test_add_light(
        scene, (sgi_light){
                   .type = SGI_LIGHT_POINT, .mode = mode, .intensity = 1, .indirect_boost = boost});
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    float irradiance = baked_at(b, 0, 0.6f, 0, 0.8f).irradiance[0];
    baked_stop(b);
    return irradiance;
}

static void each_mode_bakes_its_own_part_of_a_lamp(void **state)
{
    (void)state;
    assert_near(in_sphere(SGI_MODE_REALTIME, SGI_MIXED_SHADOWMASK, 0), 0, 0);
    assert_near(in_sphere(SGI_MODE_MIXED, SGI_MIXED_SHADOWMASK, 0), 1, 0.04);
    assert_near(in_sphere(SGI_MODE_MIXED, SGI_MIXED_SUBTRACTIVE, 0), 2, 0.08);
    assert_near(in_sphere(SGI_MODE_BAKED, SGI_MIXED_SHADOWMASK, 2), 4, 0.16);
    assert_near(in_sphere(SGI_MODE_BAKED, SGI_MIXED_SHADOWMASK, -1), 1, 0.04);
}

static void a_furnace_is_even_beside_a_crate_with_or_without_texels(void **state)
{
    (void)state;
    for (uint32_t probe_lit = 0; probe_lit < 2; probe_lit++) {
        sgi_scene *scene = baked_scene(5, SGI_MIXED_SHADOWMASK);
        test_object object = {.shape = TEST_ROOM,
                              .position = {0, 1, 0},
                              .scale = {2, 2, 2},
                              .albedo = {0.8f, 0.8f, 0.8f},
                              .emission = {0.2f, 0.2f, 0.2f}};
        test_add_object(scene, &object);
        object.shape = TEST_BOX;
        object.position[1] = 0.2f;
        object.scale[0] = object.scale[1] = object.scale[2] = 0.66f;
        object.renderer.probe_lit = probe_lit;
        test_add_object(scene, &object);
        baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
        for (int i = 0; i < 10; i++)
            assert_near(baked_on_floor(b, 0.335f + 0.07f * (float)i, 0.1f), SGI_PI, 0.1);
        baked_stop(b);
    }
}

static void a_small_emitter_shines_once_though_it_is_repeated(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(8, 1);
    for (int copy = 0; copy < 2; copy++)
        test_add_object(scene, &(test_object){.position = {0, 2, 0},
                                              .rotation = {180, 0, 0},
                                              .scale = {0.02f, 1, 0.02f},
                                              .emission = {1e4f, 1e4f, 1e4f}});
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    assert_near(baked_on_floor(b, 0, 0), 1e4 * 0.02 * 0.02 / 4, 0.05);
    baked_stop(b);
}

static void the_sun_of_a_sky_image_lights_evenly_and_from_its_side(void **state)
{
    (void)state;
    enum { WIDTH = 128, HEIGHT = 64, ROW = 15, SUN_RADIANCE = 5000 };
    static float rgb[HEIGHT][WIDTH][3];
    rgb[ROW][WIDTH / 2][0] = rgb[ROW][WIDTH / 2][1] = rgb[ROW][WIDTH / 2][2] = SUN_RADIANCE;
    sgi_scene *scene = baked_floor(8, 2);
    sgi_sky sky = {.struct_size = sizeof sky, .type = SGI_SKY_IMAGE, .intensity = 1};
    assert_ok(sgi_scene_set_sky(scene, &sky, &(sgi_sky_image){WIDTH, HEIGHT, rgb[0][0]}, &error));
    baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
    double step = SGI_PI / HEIGHT, tilt = (ROW + 0.5) * step;
    double expected = SUN_RADIANCE * step * step * sin(tilt) * cos(tilt);
    for (int i = -4; i <= 4; i++)
        assert_near(baked_on_floor(b, 0.2f * (float)i, 0.3f), expected, 0.02 * expected);
    assert_near(baked_at(b, 0, 0, 0, 0).direction[0], tan(tilt), 0.04);
    assert_near(baked_at(b, 0, 0, 0, 0).direction[1], 0, 0.02);
    assert_near(baked_at(b, 0, 0, 0, 0).focus, 1, 0.02);
    baked_stop(b);
}

/* A roof over the half of the floor where x is negative. */
static baked half_roofed(sgi_light sun, uint32_t roof_casts_none)
{
    sgi_scene *scene = baked_floor(16, 2);
    test_add_object(scene,
                    &(test_object){.position = {-2, 2, 0},
                                   .scale = {4, 1, 8},
                                   .renderer = {.probe_lit = 1, .no_shadows = roof_casts_none}});
    test_add_light(scene, sun);
    return baked_start(scene, SGI_QUALITY_DEFAULT);
}

static void a_radius_makes_a_penumbra_in_the_mask(void **state)
{
    (void)state;
    sgi_light sun = SUN;
    sun.mode = SGI_MODE_MIXED;
    sun.radius = 14.036f; /* half a metre each way, from two metres up */
    baked b = half_roofed(sun, 0);
    const float x[] = {-0.65f, -0.25f, 0, 0.25f, 0.65f}, seen[] = {0, 0.1955f, 0.5f, 0.8045f, 1};
    for (int i = 0; i < 5; i++)
        assert_near(baked_at(b, 0, x[i], 0, 0).shadowmask[0], seen[i], 0.04);
    assert_near(baked_on_floor(b, 0.8f, 0), 0, 0);
    baked_stop(b);
}

static void shadows_can_be_turned_off_for_a_light_or_a_renderer(void **state)
{
    (void)state;
    for (uint32_t off = 0; off < 3; off++) {
        sgi_light sun = SUN;
        sun.no_shadows = off == 1;
        baked b = half_roofed(sun, off == 2);
        assert_near(baked_on_floor(b, -0.5f, 0), off ? 2 : 0, 0.01);
        baked_stop(b);
    }
}

static void a_slanting_shadow_edge_has_no_steps(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(16, 2);
    const float angle = 0.1f;
    test_add_object(scene, &(test_object){.position = {-2 * cosf(angle), 1, 2 * sinf(angle)},
                                          .rotation = {0, angle * 180 / SGI_PI, 0},
                                          .scale = {4, 1, 8},
                                          .renderer.probe_lit = 1});
    test_add_light(scene, SUN);
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    for (int i = -20; i <= 20; i++)
        assert_near(baked_on_floor(b, 0.04f * (float)i * tanf(angle), 0.04f * (float)i), 1, 0.25);
    baked_stop(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_mode_bakes_its_own_part_of_a_lamp),
        cmocka_unit_test(a_furnace_is_even_beside_a_crate_with_or_without_texels),
        cmocka_unit_test(a_small_emitter_shines_once_though_it_is_repeated),
        cmocka_unit_test(the_sun_of_a_sky_image_lights_evenly_and_from_its_side),
        cmocka_unit_test(a_radius_makes_a_penumbra_in_the_mask),
        cmocka_unit_test(shadows_can_be_turned_off_for_a_light_or_a_renderer),
        cmocka_unit_test(a_slanting_shadow_edge_has_no_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
