/* The realtime bounce of area lights and cookies. */
#include "lighting/radiosity/rooms.h"
#include "lighting/radiosity/solver_state.h"
#include "support/lights.h"

static sgi_level *sphere;

static double landed_flux(const sgi_solver *solver, int channel)
{
    double flux = 0.0;
    for (uint32_t s = 0; s < sgi_first_sky_node(solver->transport); s++)
        flux += (double)solver->direct[s / SGI_BATCH].irradiance[channel][s % SGI_BATCH] *
                solver->shooting.faces.map.areas[s];
    return flux;
}

/* The sphere's bounce is its flux over 64 pi, wherever that lands. */
static void assert_bounce(sgi_runtime *runtime, sgi_light light, float red, float green)
{
    light.struct_size = sizeof light;
    glm_vec3_one(light.color);
    assert_ok(sgi_light_set(runtime, 0, &light, &error));
    assert_ok(sgi_runtime_settle(runtime));
    vec3s mean = glms_vec3_zero();
    for (int axis = 0; axis < 3; axis++) {
        vec3s at = glms_vec3_scale_as(sgi_v3(light.direction), -3);
        at.raw[axis] += 1;
        mean = sgi_v3_madd(mean, sgi_v3(test_light_at(runtime, 0, at.raw, false).irradiance),
                           1.0f / 3);
    }
    assert_near(landed_flux(runtime->solver, 0) / (64 * M_PI), red, 0.02);
    assert_near(landed_flux(runtime->solver, 1) / (64 * M_PI), green, 0.02);
    assert_near(mean.x, red, 0.1);
    assert_near(mean.y, green, 0.1);
}

static void a_rectangle_bounces_pi_times_its_intensity(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_random random = {3};
    for (int i = 0; i < 10; i++) {
        sgi_light light = {.type = SGI_LIGHT_AREA, .intensity = 64, .roll = 40.0f * (float)i};
        for (int axis = 0; axis < 3; axis++) {
            light.position[axis] = sgi_random_between(&random, -1, 1);
            light.direction[axis] = sgi_random_between(&random, -1, 1);
            light.size[axis % 2] = exp2f(sgi_random_between(&random, -3, 1.5f));
        }
        assert_bounce(runtime, light, 1, 1);
    }
    sgi_runtime_destroy(runtime);
}

static void a_cookie_colours_the_bounce_until_it_is_taken_away(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    const sgi_image panes = test_panes();
    uint32_t image;
    assert_ok(sgi_image_add(runtime, &panes, &image, &error));
    sgi_light spot = {.type = SGI_LIGHT_SPOT, .direction = {1, 2, 3}, .cookie = image};
    for (int angle = 2; angle <= 72; angle *= 6) {
        spot.inner_angle = spot.outer_angle = (float)angle;
        spot.intensity = 32 / (1 - cosf(glm_rad(spot.outer_angle)));
        assert_bounce(runtime, spot, 0.5f, 0.25f);
    }
    /* It moves in every update, so its light lags, and the image goes in the midst of that. */
    for (int step = 0; step < 8; step++) {
        sgi_light moved = get_light(runtime, 0);
        moved.direction[0] += 0.01f;
        moved.cookie = step < 4 ? image : 0;
        assert_ok(sgi_light_set(runtime, 0, &moved, &error));
        if (step == 4)
            assert_ok(sgi_asset_remove(runtime, image, &error));
        assert_ok(sgi_runtime_update(runtime));
    }
    spot.cookie = 0;
    assert_bounce(runtime, spot, 1, 1);
    sgi_runtime_destroy(runtime);
}

static void a_sun_s_cookie_colours_the_bounce_where_it_falls(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(2);
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){16, 1, 16}, 0.5f);
    uint32_t roof = test_add_object(
        scene,
        &(test_object){.position = {0, 0.5f, 0}, .rotation = {180, 0, 0}, .scale = {16, 1, 16}});
    test_add_light(scene, (sgi_light){.direction = {0, -1, 0},
                                      .intensity = 2,
                                      .no_shadows = 1,
                                      .cookie = test_add_panes(scene),
                                      .cookie_size = {16, 16}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    for (int i = 0; i < 4; i++) {
        const float at[3] = {i % 2 ? 4.0f : -4.0f, 0.5f, i / 2 ? 4.0f : -4.0f};
        sgi_surface_light light = test_light_at(runtime, roof, at, false);
        assert_near(light.irradiance[0], i % 2 == 0, 0.06);
        assert_near(light.irradiance[1], i == 1, 0.06);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_panel_on_a_thin_wall_lights_only_the_room_that_it_faces(void **state)
{
    (void)state;
    sgi_level *level = bake_two_rooms(NULL);
    sgi_runtime *runtime = test_run(level);
    sgi_light light = get_light(runtime, 0);
    light.type = SGI_LIGHT_AREA;
    light.size[0] = light.size[1] = 2;
    for (int side = -1; side <= 1; side += 2) {
        light.position[0] = 0.13f + 0.01f * (float)side;
        sgi_v3_store(light.direction, (vec3s){{(float)side, 0, 0}});
        assert_ok(sgi_light_set(runtime, 0, &light, &error));
        assert_ok(sgi_runtime_settle(runtime));
        assert_true(light_at(runtime, 0, (float)side, 0, 0) > 0.6f);
        assert_near(light_at(runtime, 0, -(float)side, 0, 0), 0, 0.005);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rectangle_bounces_pi_times_its_intensity),
        cmocka_unit_test(a_cookie_colours_the_bounce_until_it_is_taken_away),
        cmocka_unit_test(a_sun_s_cookie_colours_the_bounce_where_it_falls),
        cmocka_unit_test(a_panel_on_a_thin_wall_lights_only_the_room_that_it_faces),
    };
    sphere = bake_sphere();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sgi_level_destroy(sphere);
    return failed;
}
