/* The sun and the sky, in a yard with a roofed room that has a square skylight. */
#include "lighting/radiosity/rooms.h"

#include "base/maths.h"
#include "lighting/radiosity/solver_state.h"

static sgi_level *yard;

enum { GROUND, ROOF_TOP };

static sgi_level *bake_yard(void)
{
    sgi_scene *scene = realtime_scene(2.0f);
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){8, 1, 8}, 0.6f);
    for (int i = 0; i < 2; i++) {
        float side = i ? -1.0f : 1.0f;
        add_box(scene, TEST_BOX, (float[]){1.9f * side, 3.05f, 0}, (float[]){2.4f, 0.1f, 6.2f},
                0.6f);
        add_box(scene, TEST_BOX, (float[]){0, 3.05f, 1.9f * side}, (float[]){1.4f, 0.1f, 2.4f},
                0.6f);
        add_box(scene, TEST_BOX, (float[]){3 * side, 1.5f, 0}, (float[]){0.1f, 3.1f, 6.1f}, 0.6f);
        add_box(scene, TEST_BOX, (float[]){0, 1.5f, 3 * side}, (float[]){6.1f, 3.1f, 0.1f}, 0.6f);
    }
    test_add_light(scene, (sgi_light){.direction = {0.2f, -1, 0.1f}, .intensity = 100});
    return test_bake(scene, SGI_QUALITY_DEFAULT);
}

static void a_shut_hatch_darkens_the_room(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(yard);
    float open = light_at(runtime, GROUND, -2, 0, 2);
    assert_true(open > 0.5f);
    sgi_occluder hatch = {sizeof hatch, SGI_SHAPE_BOX,
                          .transform = {1.5f, [5] = 0.1f, [10] = 1.5f, [13] = 3.05f, [15] = 1}};
    uint32_t index;
    assert_ok(sgi_occluder_add(runtime, &hatch, &index, &error));
    assert_ok(sgi_runtime_settle(runtime));
    assert_near(light_at(runtime, GROUND, -2, 0, 2) / open, 0.0, 0.02);
    hatch.transform[12] = 0.75f;
    assert_ok(sgi_occluder_set_transform(runtime, index, hatch.transform, &error));
    assert_ok(sgi_runtime_settle(runtime));
    assert_near(light_at(runtime, GROUND, -2, 0, 2) / open, 0.5, 0.12);
    sgi_runtime_destroy(runtime);
}

/* The largest change of the light on a dark part of the floor from one step to the next. */
static double largest_step(sgi_runtime *runtime, const sgi_light *light, float *moved, float step)
{
    double largest = 0.0, before = 0.0;
    for (int frame = 0; frame < 150; frame++) {
        *moved += step;
        assert_ok(sgi_light_set(runtime, 0, light, &error));
        assert_ok(frame ? sgi_runtime_update(runtime) : sgi_runtime_settle(runtime));
        double now = light_at(runtime, GROUND, -2, 0, 2);
        largest = frame ? fmax(largest, fabs(now / before - 1.0)) : 0.0;
        before = now;
    }
    return largest;
}

static void slow_lights_do_not_flicker(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(yard);
    sgi_light light = get_light(runtime, 0);
    assert_near(largest_step(runtime, &light, &light.direction[0], 0.002f), 0.0, 0.015);
    light.type = SGI_LIGHT_POINT;
    memcpy(light.position, (float[]){-0.5f, 4.5f, 0.1f}, sizeof light.position);
    assert_near(largest_step(runtime, &light, &light.position[0], 0.005f), 0.0, 0.015);
    light.type = SGI_LIGHT_SPOT;
    light.position[1] = 2.0f;
    light.inner_angle = light.outer_angle = 15.0f;
    assert_near(largest_step(runtime, &light, &light.direction[2], 0.002f), 0.0, 0.015);
    sgi_runtime_destroy(runtime);
}

/* The sun turns 7 degrees a second, and counts as costly. Every gather is in full. The floor is lit
 * by the bounce of a patch that comes nearer. */
static void a_costly_sun_that_turns_steadily_neither_lags_nor_jumps(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(yard), *settled = test_run(yard);
    sgi_light sun = get_light(runtime, 0);
    double last[2] = {0}, roughness = 0.0;
    uint32_t shots = 0;
    for (int frame = 0; frame < 120; frame++) {
        sun.direction[0] -= 0.002f;
        assert_ok(sgi_light_set(runtime, 0, &sun, &error));
        runtime->solver->lights.at->work = 2 * SGI_LIGHT_WORK;
        for (uint32_t s = 0; s < yard->transport.systems.count; s++)
            runtime->solver->systems[s].is_following = false;
        assert_ok(sgi_runtime_update(runtime));
        shots += get_stats(runtime).lights_evaluated;
        double now = light_at(runtime, GROUND, -2, 0, 2);
        roughness = frame > 2 ? fmax(roughness, fabs(now - 2 * last[1] + last[0]) / now) : 0.0;
        last[0] = last[1];
        last[1] = now;
    }
    assert_in_range(shots, 5, 15);
    assert_near(roughness, 0.0, 0.01);
    vec3s aim = sgi_v3(runtime->solver->lights.at->lamp.light.toward);
    assert_true(-aim.x / aim.y < sun.direction[0] / -sun.direction[1]);
    assert_ok(sgi_light_set(settled, 0, &sun, &error));
    assert_ok(sgi_runtime_settle(settled));
    assert_near(last[1] / light_at(settled, GROUND, -2, 0, 2), 1.0, 0.03);
    for (int frame = 0; frame < 100 && !get_stats(runtime).settled; frame++)
        assert_ok(sgi_runtime_update(runtime));
    assert_true(get_stats(runtime).settled);
    assert_memory_equal(runtime->solver->direct, settled->solver->direct,
                        yard->transport.groups.count * sizeof(sgi_group_light));
    assert_int_equal(runtime->solver->pool.taken, settled->solver->pool.taken);
    sgi_runtime_destroy(runtime);
    sgi_runtime_destroy(settled);
}

static float roof_under(sgi_runtime *runtime, sgi_sky sky, const sgi_sky_image *image, float z)
{
    sky.struct_size = sizeof sky;
    sky.intensity = 1.0f;
    assert_ok(sgi_sky_set(runtime, &sky, image, &error));
    assert_ok(sgi_runtime_settle(runtime));
    return light_at(runtime, ROOF_TOP, 2, 3.2f, z);
}

static void every_kind_of_sky_lights_the_roof_evenly(void **state)
{
    (void)state;
    enum { WIDTH = 256, HEIGHT = 128, SUN_ROW = 32 };
    static float pixels[HEIGHT][WIDTH][3];
    pixels[SUN_ROW][77][1] = 1e4f;
    double polar = (SUN_ROW + 0.5) * M_PI / HEIGHT;
    double sun = 1e4 * (2 * M_PI / WIDTH) * (M_PI / HEIGHT) * sin(polar) * cos(polar);
    sgi_runtime *runtime = test_run(yard);
    assert_ok(sgi_light_remove(runtime, 0, &error));
    assert_near(roof_under(runtime, (sgi_sky){.color = {0, 2, 0}}, NULL, 0), 2 * M_PI, 0.03);
    sgi_sky gradient = {.type = SGI_SKY_GRADIENT, .color = {0, 3, 0}, .ground = {0, 9, 0}};
    assert_near(roof_under(runtime, gradient, NULL, 0), 2 * M_PI, 0.05);
    sgi_sky_image image = {WIDTH, HEIGHT, (const float *)pixels};
    for (int z = -2; z <= 2; z++)
        assert_near(roof_under(runtime, (sgi_sky){.type = SGI_SKY_IMAGE}, &image, (float)z) / sun,
                    1.0, 0.08);
    sgi_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shut_hatch_darkens_the_room),
        cmocka_unit_test(slow_lights_do_not_flicker),
        cmocka_unit_test(a_costly_sun_that_turns_steadily_neither_lags_nor_jumps),
        cmocka_unit_test(every_kind_of_sky_lights_the_roof_evenly),
    };
    yard = bake_yard();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sgi_level_destroy(yard);
    return failed;
}
