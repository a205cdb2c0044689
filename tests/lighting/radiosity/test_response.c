/* Changes at run time, in a sphere: there the bounce is the same everywhere, and known. */
#include "lighting/radiosity/rooms.h"
#include "lighting/radiosity/solver_state.h"

#include <string.h>

static sgi_level *sphere;

static float bounce(const sgi_runtime *runtime)
{
    return light_at(runtime, 0, 0.3f, -1.0f, -3.85f);
}

static float settled_bounce(sgi_runtime *runtime)
{
    assert_ok(sgi_runtime_settle(runtime));
    assert_true(get_stats(runtime).settled);
    return bounce(runtime);
}

static void each_update_adds_one_bounce(void **state)
{
    (void)state;
    sgi_runtime *runtime;
    assert_ok(sgi_runtime_create(sphere, NULL, &runtime, &error));
    for (int frame = 1; frame <= 5; frame++) {
        assert_ok(sgi_runtime_update(runtime));
        assert_near(bounce(runtime), 1.0 - pow(0.5, frame), 0.03);
    }
    sgi_runtime_destroy(runtime);
}

static void a_light_leaves_nothing_behind(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_texel *before = copy_texels(runtime);
    sgi_light lamp = get_light(runtime, 0), glare = lamp;
    glare.intensity = SGI_MAX_MAGNITUDE;
    glare.position[0] = 3.0f;
    assert_ok(sgi_light_set(runtime, 0, &glare, &error));
    assert_true(settled_bounce(runtime) > 1e6f);
    assert_ok(sgi_light_set(runtime, 0, &lamp, &error));
    settled_bounce(runtime);
    assert_near(change_from(runtime, before), 0.0, 1e-3);
    assert_ok(sgi_light_remove(runtime, 0, &error));
    assert_near(settled_bounce(runtime), 0.0, 0.0);
    free(before);
    sgi_runtime_destroy(runtime);
}

static void spots_bounce_their_flux(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    const float angles[][2] = {{30, 50}, {19, 20}, {0, 90}, {10, 10}};
    for (size_t i = 0; i < SGI_COUNT_OF(angles); i++) {
        double inner = cos(angles[i][0] * M_PI / 180), outer = cos(angles[i][1] * M_PI / 180);
        sgi_light spot = get_light(runtime, 0);
        spot.type = SGI_LIGHT_SPOT;
        spot.inner_angle = angles[i][0];
        spot.outer_angle = angles[i][1];
        spot.intensity = (float)(32.0 / (1.0 - inner + (inner - outer) / 3.0));
        memcpy(spot.direction, (float[]){1.0f, 0.2f, 0.4f}, sizeof spot.direction);
        assert_ok(sgi_light_set(runtime, 0, &spot, &error));
        assert_near(settled_bounce(runtime), 1.0, 0.05);
    }
    sgi_runtime_destroy(runtime);
}

static void only_what_changed_is_evaluated(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_light lamp = get_light(runtime, 0);
    uint32_t second;
    assert_ok(sgi_light_add(runtime, &lamp, &second, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(get_stats(runtime).lights_evaluated, 1);
    lamp.indirect_boost = 1.0f;
    assert_ok(sgi_light_set(runtime, second, &lamp, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(get_stats(runtime).lights_evaluated, 0);
    assert_near(settled_bounce(runtime), 3.0, 0.09);
    uint64_t revision = get_stats(runtime).revision;
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(get_stats(runtime).systems_solved, 0);
    assert_int_equal(get_stats(runtime).revision, revision);
    sgi_runtime_destroy(runtime);
}

static void lights_past_the_memory_limit_still_shine(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_light lamp = get_light(runtime, 0);
    uint32_t index = 0;
    for (int i = 1; i < 12; i++) {
        lamp.position[i % 3] = 0.1f * (float)i;
        assert_ok(sgi_light_add(runtime, &lamp, &index, &error));
    }
    sgi_page_pool *pool = &runtime->solver->pool;
    pool->pages.capacity = 5 * runtime->solver->level_pages;
    assert_near(settled_bounce(runtime), 12.0, 0.4);
    assert_true(runtime->solver->lights.at[index].parts[0].stale);
    lamp.intensity *= 3.0f;
    assert_ok(sgi_light_set(runtime, index, &lamp, &error));
    assert_near(settled_bounce(runtime), 14.0, 0.4);
    assert_ok(sgi_light_remove(runtime, index, &error));
    assert_near(settled_bounce(runtime), 11.0, 0.4);
    sgi_runtime_destroy(runtime);
}

static void albedo_emission_and_boost_scale_it(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    assert_ok(sgi_renderer_set_base_color(runtime, 0, (float[]){0.75f, 0.75f, 0.75f}, &error));
    assert_near(settled_bounce(runtime), 3.0, 0.09);
    assert_ok(sgi_renderer_set_emission(runtime, 0, (float[]){1, 1, 1}, &error));
    assert_near(settled_bounce(runtime), 3.0 + 4.0 * M_PI, 0.15);
    sgi_settings settings = runtime->state.world.settings;
    settings.indirect_boost = 99.0f;
    assert_ok(sgi_settings_set(runtime, &settings, &error));
    assert_near(settled_bounce(runtime), M_PI + 100.0 * (3.0 + 3.0 * M_PI), 15.0);
    settings.indirect_boost = -1.0f;
    assert_ok(sgi_settings_set(runtime, &settings, &error));
    assert_near(settled_bounce(runtime), M_PI, 0.05);
    sgi_runtime_destroy(runtime);
}

static void a_closed_white_room_settles(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    assert_ok(sgi_renderer_set_base_color(runtime, 0, (float[]){0.95f, 0.95f, 0.95f}, &error));
    float nearly_white = settled_bounce(runtime);
    assert_near(nearly_white, 0.95 / (1 - 0.95), 0.5);
    assert_ok(sgi_renderer_set_base_color(runtime, 0, (float[]){1, 1, 1}, &error));
    assert_true(settled_bounce(runtime) > nearly_white);
    assert_ok(sgi_renderer_set_base_color(runtime, 0, (float[]){0.5f, 0.5f, 0.5f}, &error));
    assert_near(settled_bounce(runtime), 1.0, 0.03);
    sgi_runtime_destroy(runtime);
}

static void occluders_block_their_share(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_occluder ball = {sizeof ball, SGI_SHAPE_SPHERE,
                         .transform = {2, [5] = 2, [10] = 2, 0, 1.5f, [15] = 1}};
    uint32_t index;
    assert_ok(sgi_occluder_add(runtime, &ball, &index, &error));
    /* It hides a cone whose half angle has a sine of 2 / 3, and takes a sixteenth of each bounce.
     */
    const double albedo = 0.5 * 15 / 16, bounced = albedo / (1 - albedo);
    assert_near(settled_bounce(runtime), (0.5 + 0.5 * sqrt(5.0) / 3.0) * bounced, 0.04);
    ball.transform[12] = 0.2f;
    assert_ok(sgi_occluder_set_transform(runtime, index, ball.transform, &error));
    assert_near(settled_bounce(runtime), 0.0, 0.0);
    sgi_light lamp = get_light(runtime, 0);
    lamp.no_shadows = true;
    assert_ok(sgi_light_set(runtime, 0, &lamp, &error));
    assert_near(settled_bounce(runtime), bounced, 0.03);
    lamp.no_shadows = false;
    assert_ok(sgi_light_set(runtime, 0, &lamp, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_ok(sgi_occluder_remove(runtime, index, &error));
    assert_near(settled_bounce(runtime), 1.0, 0.03);
    sgi_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_update_adds_one_bounce),
        cmocka_unit_test(a_light_leaves_nothing_behind),
        cmocka_unit_test(spots_bounce_their_flux),
        cmocka_unit_test(only_what_changed_is_evaluated),
        cmocka_unit_test(lights_past_the_memory_limit_still_shine),
        cmocka_unit_test(albedo_emission_and_boost_scale_it),
        cmocka_unit_test(a_closed_white_room_settles),
        cmocka_unit_test(occluders_block_their_share),
    };
    sphere = bake_sphere();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sgi_level_destroy(sphere);
    return failed;
}
