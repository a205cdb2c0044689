/* Gathered light against closed forms. */
#include "lighting/radiosity/rooms.h"

#include "base/maths.h"

/* Emission over one minus albedo is 1, so irradiance is pi wherever nothing is lost. */
static void check_furnace(float scale, float offset)
{
    sgi_scene *scene = realtime_scene(2.0f / scale);
    const test_object parts[] = {
        {.shape = TEST_ROOM, .position = {0, 1.5f, 0}, .scale = {5, 3, 4}},
        {.shape = TEST_BOX,
         .position = {-1.5f, 0.2f, -1},
         .rotation = {0, 27, 0},
         .scale = {1, 1, 1}},
        {.shape = TEST_BOX,
         .position = {1, 1.5f, 0},
         .scale = {1, 2, 1},
         .renderer.probe_lit = true},
        {.shape = TEST_BOX, .position = {-1, 2, 1}, .scale = {0.1f, 0.1f, 0.1f}}};
    for (size_t i = 0; i < SGI_COUNT_OF(parts); i++) {
        test_object part = parts[i];
        for (int axis = 0; axis < 3; axis++) {
            part.position[axis] = part.position[axis] * scale + offset;
            part.scale[axis] *= scale;
            part.albedo[axis] = 0.8f;
            part.emission[axis] = 0.2f;
        }
        test_add_object(scene, &part);
    }
    /* A lamp, though dark, makes even the smallest box a room. */
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                      .position = {offset, 2.5f * scale + offset, offset}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    sgi_random random = {4};
    for (uint32_t i = 0; i < 200; i++) {
        float x = sgi_random_between(&random, -2.5f, 2.5f), z = sgi_random_between(&random, -2, 2);
        float y = sgi_random_between(&random, 0.01f, i % 2 ? 0.5f : 3.0f);
        assert_near(
            light_at(runtime, i % 2, x * scale + offset, y * scale + offset, z * scale + offset),
            M_PI, 0.06);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_furnace_is_even_at_any_scale(void **state)
{
    (void)state;
    check_furnace(1.0f, 0.0f);
    check_furnace(0.002f, 0.0f);
    check_furnace(1000.0f, 0.0f);
    check_furnace(1.0f, 4000.0f);
}

static void a_small_emitter_gives_no_noise(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(4.0f);
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){4, 1, 4}, 0.0f);
    test_add_object(scene, &(test_object){.shape = TEST_QUAD,
                                          .position = {0, 2, 0},
                                          .rotation = {180, 0, 0},
                                          .scale = {0.1f, 1, 0.1f},
                                          .emission = {400, 400, 400}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    for (int i = -15; i <= 15; i++) {
        double x = 0.1 * i, distance2 = 4.0 + x * x;
        assert_near(light_at(runtime, 0, (float)x, 0, 0) * distance2 * distance2 / 16.0, 1.0, 0.04);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* The emitter hangs under a ceiling, whose far heavier links lie beside its own. */
static void probes_read_a_small_emitter_truly(void **state)
{
    (void)state;
    enum { PROBES = 20 };
    sgi_scene *scene = realtime_scene(4.0f);
    add_box(scene, TEST_ROOM, (float[]){0, 1, 0}, (float[]){4, 2.1f, 4}, 0.0f);
    test_add_object(scene, &(test_object){.shape = TEST_QUAD,
                                          .position = {0, 2, 0},
                                          .rotation = {180, 0, 0},
                                          .scale = {0.1f, 1, 0.1f},
                                          .emission = {400, 400, 400}});
    sgi_random random = {1};
    float at[PROBES][3];
    for (int i = 0; i < PROBES; i++) {
        at[i][0] = sgi_random_between(&random, -1.5f, 1.5f);
        at[i][1] = sgi_random_between(&random, 0.3f, 1.2f);
        at[i][2] = sgi_random_between(&random, -1.5f, 1.5f);
    }
    assert_ok(sgi_scene_set_probes(scene, &at[0][0], PROBES, &error));
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    for (uint32_t i = 0; i < PROBES; i++) {
        float p[3];
        assert_ok(sgi_level_get_probe_position(level, i, p));
        double below = 2.0 - p[1], distance2 = p[0] * p[0] + p[2] * p[2] + below * below;
        double expected = 0.282095 * 4.0 * below / pow(distance2, 1.5);
        assert_near(runtime->realtime_probes[i].c[0] / expected, 1.0, 0.04);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* The floor is one huge sample or two, which once left their rounding error in the sky's links. */
static void a_probe_over_a_black_plain_sees_half_a_sky(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(2.0f);
    test_add_object(
        scene,
        &(test_object){.shape = TEST_QUAD, .scale = {2000, 1, 2000}, .renderer.probe_lit = true});
    assert_ok(sgi_scene_set_probes(scene, (float[]){3, 1, 2}, 1, &error));
    test_set_sky(scene, 1.0f, SGI_MODE_REALTIME);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    const double expected[9] = {0.282095 * 2 * M_PI, -0.488603 * M_PI};
    for (int i = 0; i < 27; i++)
        assert_near(runtime->realtime_probes[0].c[i], expected[i % 9], 0.02);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void each_side_of_a_sheet_has_its_own_light(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(2.0f);
    test_add_object(scene,
                    &(test_object){.shape = TEST_QUAD, .scale = {2, 1, 2}, .double_sided = true});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    sgi_sky sky = {sizeof sky, SGI_SKY_GRADIENT, .color = {3, 0, 0}, .ground = {0, 3, 0},
                   .intensity = 1};
    assert_ok(sgi_sky_set(runtime, &sky, NULL, &error));
    assert_ok(sgi_runtime_settle(runtime));
    for (int back = 0; back < 2; back++) {
        sgi_surface_light light = test_light_at(runtime, 0, (float[]){0, 0, 0}, back);
        assert_near(light.irradiance[back], 2 * M_PI, 0.12);
        assert_near(light.irradiance[!back], 0.0, 0.06);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_furnace_is_even_at_any_scale),
        cmocka_unit_test(a_small_emitter_gives_no_noise),
        cmocka_unit_test(probes_read_a_small_emitter_truly),
        cmocka_unit_test(a_probe_over_a_black_plain_sees_half_a_sky),
        cmocka_unit_test(each_side_of_a_sheet_has_its_own_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
