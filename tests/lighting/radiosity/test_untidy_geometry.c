/* Layers, thin walls and small emitters, each at several sizes and angles. */
#include "base/random.h"
#include "lighting/radiosity/rooms.h"

static sgi_scene *detailed_scene(void)
{
    return test_scene(
        &(sgi_settings){.no_baked_gi = true, .lightmap_resolution = 16, .realtime_resolution = 2});
}

/* A point that is given in a frame turned about Y. */
static vec3s turned(float degrees, float x, float y, float z)
{
    return glms_vec3_rotate((vec3s){{x, y, z}}, glm_rad(degrees), GLMS_YUP);
}

static uint32_t add_turned(sgi_scene *scene, float degrees, test_object object)
{
    sgi_v3_store(object.position,
                 turned(degrees, object.position[0], object.position[1], object.position[2]));
    object.rotation[1] = degrees;
    return test_add_object(scene, &object);
}

static float light_on(const sgi_runtime *runtime, uint32_t renderer, vec3s at)
{
    return light_at(runtime, renderer, at.x, at.y, at.z);
}

static void finish(sgi_runtime *runtime, sgi_level *level)
{
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_rug_darkens_nothing_round_it(void **state)
{
    (void)state;
    sgi_random random = {3};
    for (int round = 0; round < 3; round++) {
        float angle = sgi_random_between(&random, 0, 90),
              side = sgi_random_between(&random, 0.7f, 2.2f);
        sgi_scene *scene = detailed_scene();
        add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){4.3f, 1, 4.3f}, 0.5f);
        add_turned(scene, angle,
                   (test_object){.position = {0, 0.001f + 0.003f * (float)round, 0},
                                 .scale = {side, 1, side},
                                 .albedo = {0.5f, 0.5f, 0.5f}});
        test_set_sky(scene, 1, SGI_MODE_REALTIME);
        sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        for (int i = 0; i < 40; i++) {
            float out = 0.5f * side + sgi_random_between(&random, 0.03f, 0.4f);
            vec3s at = turned(angle + 90.0f * (float)i, out, 0,
                              sgi_random_between(&random, -0.5f, 0.5f) * side);
            assert_near(light_on(runtime, 0, at), SGI_PI, 0.15);
        }
        finish(runtime, level);
    }
}

/* A long box of height h hides (1 - d / sqrt(d^2 + h^2)) / 2 of the sky at a distance d. */
static void a_box_that_faces_in_is_a_solid_to_the_floor_beside_it(void **state)
{
    (void)state;
    const float angle = 25, height = 0.6f;
    sgi_scene *scene = detailed_scene();
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){4, 1, 4}, 0);
    add_turned(scene, angle,
               (test_object){.shape = TEST_ROOM,
                             .position = {-0.25f, 0.5f * height, 0},
                             .scale = {0.5f, height, 3}});
    test_set_sky(scene, 1, SGI_MODE_REALTIME);
    sgi_level *level = test_bake(scene, SGI_QUALITY_DEFAULT);
    sgi_runtime *runtime = test_run(level);
    for (int i = 1; i < 6; i++) {
        float gap = 0.1f * (float)i;
        assert_near(light_on(runtime, 0, turned(angle, gap, 0, 0.1f)),
                    0.5 * SGI_PI * (1 + gap / hypotf(gap, height)), 0.15);
    }
    finish(runtime, level);
}

static void no_bounce_passes_a_partition_at_its_very_foot(void **state)
{
    (void)state;
    static const float angles[] = {0, 0, 11, 38}, widths[] = {0.1f, 0.04f, 0.07f, 0.15f};
    for (size_t i = 0; i < SGI_COUNT_OF(angles); i++) {
        float offset = 0.07f * (float)i;
        sgi_scene *scene = detailed_scene();
        add_box(scene, TEST_ROOM, (float[]){0, 1, 0}, (float[]){4, 2, 2}, 0.7f);
        add_turned(scene, angles[i],
                   (test_object){.shape = TEST_BOX,
                                 .position = {offset, 1, 0},
                                 .scale = {widths[i], 2.2f, 4},
                                 .albedo = {0.7f, 0.7f, 0.7f}});
        test_add_light(
            scene,
            (sgi_light){.type = SGI_LIGHT_POINT, .position = {-1.4f, 1, 0}, .intensity = 10});
        sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        float lit = light_on(runtime, 0, turned(angles[i], offset - 0.2f, 0, 0));
        require(lit > 5);
        double mean = 0;
        for (int step = 0; step < 120; step++) {
            float gap = 0.004f + 0.03f * (float)(step % 3), along = 0.01f * (float)(step - 60);
            vec3s at =
                turned(angles[i], offset + 0.5f * widths[i] + gap, step % 2 ? 2.0f : 0.0f, along);
            assert_near(light_on(runtime, 0, at), 0, 0.01 * lit);
            mean += light_on(runtime, 0, at) / 120;
        }
        assert_near(mean, 0, 0.0005 * lit);
        finish(runtime, level);
    }
}

enum { ROOM, STRIP, PANEL };

/* A strip of 1 cm by 2 m faces down, 4 cm from the wall at z = -1.5. */
static sgi_level *bake_strip(float angle, float height, float panel)
{
    sgi_scene *scene = detailed_scene();
    add_turned(scene, angle,
               (test_object){.shape = TEST_ROOM, .position = {0, 1.2f, 0}, .scale = {3, 2.4f, 3}});
    add_turned(scene, angle,
               (test_object){.position = {0, height, -1.46f},
                             .scale = {2, -1, 0.01f},
                             .emission = {100, 100, 100}});
    add_turned(scene, angle,
               (test_object){.position = {0, 2.3f, 0},
                             .scale = {0.5f, -1, 0.5f},
                             .emission = {panel, panel, panel}});
    return test_bake(scene, SGI_QUALITY_DEFAULT);
}

static void a_strip_lights_the_wall_below_it_and_not_above(void **state)
{
    (void)state;
    static const float angles[] = {0, 33}, heights[] = {1.31f, 0.77f};
    for (size_t i = 0; i < SGI_COUNT_OF(angles); i++) {
        sgi_level *level = bake_strip(angles[i], heights[i], 0);
        sgi_runtime *runtime = test_run(level);
        double below = 0;
        for (int step = -5; step <= 5; step++) {
            float x = 0.1f * (float)step;
            assert_near(light_on(runtime, ROOM, turned(angles[i], x, heights[i] + 0.15f, -1.5f)), 0,
                        0.1);
            below += light_on(runtime, ROOM, turned(angles[i], x, heights[i] - 0.2f, -1.5f)) / 11;
        }
        /* An endless strip gives pi / 2 L width cos cos / distance. */
        double expected = 0.5 * SGI_PI * 0.2 * 0.04 / pow(hypot(0.2, 0.04), 3);
        assert_near(below, expected, 0.3 * expected);
        finish(runtime, level);
    }
}

/* Of a small panel that faces down, on a wall that is `across` from it. */
static double panel_on_wall(double intensity, double across, double below)
{
    return intensity * across * below / pow(across * across + below * below, 2);
}

static void a_strip_that_is_switched_off_leaves_no_trace(void **state)
{
    (void)state;
    sgi_level *level = bake_strip(0, 1.1f, 8);
    sgi_runtime *runtime = test_run(level);
    assert_ok(sgi_renderer_set_emission(runtime, STRIP, (float[]){0, 0, 0}, &error));
    assert_ok(sgi_runtime_settle(runtime));
    for (int step = -8; step <= 8; step++) {
        float y = 1.1f + 0.04f * (float)step;
        double expected = panel_on_wall(8 * 0.25, 1.5, 2.3 - y);
        assert_near(light_at(runtime, ROOM, 0, y, -1.5f), expected, 0.2 * expected);
    }
    finish(runtime, level);
}

static void a_small_thing_that_starts_to_glow_gives_smooth_light(void **state)
{
    (void)state;
    sgi_scene *scene = detailed_scene();
    add_box(scene, TEST_ROOM, (float[]){0, 1.05f, 0}, (float[]){4, 2.1f, 4}, 0);
    add_box(scene, TEST_QUAD, (float[]){0, 2, 0}, (float[]){0.1f, -1, 0.1f}, 0);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    assert_ok(sgi_renderer_set_emission(runtime, 1, (float[]){400, 400, 400}, &error));
    assert_ok(sgi_runtime_settle(runtime));
    for (int i = -10; i <= 10; i++) {
        double x = 0.1 * i, distance2 = 4 + x * x;
        assert_near(light_at(runtime, 0, (float)x, 0, 0) * distance2 * distance2 / 16, 1, 0.1);
    }
    finish(runtime, level);
}

static void the_sky_shines_through_a_pane_that_casts_no_shadows(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(2);
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){3, 1, 3}, 0);
    test_add_object(scene, &(test_object){.shape = TEST_BOX,
                                          .position = {0, 0.7f, 0},
                                          .scale = {3, 0.02f, 3},
                                          .renderer.no_shadows = true});
    test_set_sky(scene, 1, SGI_MODE_REALTIME);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    assert_near(light_at(runtime, 0, 0.2f, 0, 0.1f), SGI_PI, 0.06);
    finish(runtime, level);
}

/* All round a ball, one height has one light. The sky is switched on
 * after a bake that had other sources, so that no detail is baked for it. */
static void light_runs_smoothly_round_a_ball(void **state)
{
    (void)state;
    sgi_scene *scene = detailed_scene();
    add_box(scene, TEST_BALL, (float[]){0, 0, 0}, (float[]){0.35f, 0.35f, 0.35f}, 0.5f);
    test_add_object(
        scene,
        &(test_object){.position = {0, 30, 0}, .scale = {0.1f, 1, 0.1f}, .emission = {1, 1, 1}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_DEFAULT);
    sgi_runtime *runtime = test_run(level);
    sgi_sky sky = {sizeof sky, .type = SGI_SKY_GRADIENT, .color = {1, 1, 1},
                   .horizon = {0.5f, 0.5f, 0.5f}, .intensity = 1};
    assert_ok(sgi_sky_set(runtime, &sky, NULL, &error));
    assert_ok(sgi_runtime_settle(runtime));
    for (int row = -3; row <= 3; row++) {
        float y = 0.3f * (float)row, ring = sqrtf(1 - y * y), least = INFINITY, most = 0, last = 0;
        for (int i = 0; i < 60; i++) {
            float light =
                light_on(runtime, 0, glms_vec3_scale(turned(6.0f * (float)i, ring, y, 0), 0.35f));
            assert_near(light, i ? last : light, 0.15);
            last = light;
            least = fminf(least, light);
            most = fmaxf(most, light);
        }
        assert_near(most, least, 0.3);
    }
    finish(runtime, level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rug_darkens_nothing_round_it),
        cmocka_unit_test(a_box_that_faces_in_is_a_solid_to_the_floor_beside_it),
        cmocka_unit_test(no_bounce_passes_a_partition_at_its_very_foot),
        cmocka_unit_test(a_strip_lights_the_wall_below_it_and_not_above),
        cmocka_unit_test(a_strip_that_is_switched_off_leaves_no_trace),
        cmocka_unit_test(a_small_thing_that_starts_to_glow_gives_smooth_light),
        cmocka_unit_test(the_sky_shines_through_a_pane_that_casts_no_shadows),
        cmocka_unit_test(light_runs_smoothly_round_a_ball),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
