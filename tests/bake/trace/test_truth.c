/* The path-traced ground truth, against closed forms. */
#include "support/check.h"
#include "support/puppet.h"
#include "support/scenes.h"

enum { SIDE = 4, VALUES = 3 * SIDE * SIDE };

static const sgi_camera CAMERA = {sizeof CAMERA, {0, 0, 0.5f}, {0, 0, -1}, .fov = 10};

static double mean(const float *values)
{
    double sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += values[i];
    return sum / VALUES;
}

/* In a unit sphere, a central lamp's bounce is its intensity times albedo / (1 - albedo). */
static sgi_level *lit_sphere(void)
{
    sgi_scene *scene = test_scene(NULL);
    test_add_object(scene, &(test_object){.shape = TEST_DOME, .albedo = {0.5f, 0.5f, 0.5f}});
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT, .intensity = 1});
    return test_bake(scene, SGI_QUALITY_NONE);
}

static void the_truth_follows_the_runtime(void **state)
{
    (void)state;
    sgi_level *level = lit_sphere();
    sgi_runtime *runtime = test_run(level);
    sgi_light lamp = {.struct_size = sizeof lamp};
    assert_ok(sgi_light_get(runtime, 0, &lamp));
    lamp.intensity = 3;
    assert_ok(sgi_light_set(runtime, 0, &lamp, &error));
    assert_ok(sgi_renderer_set_base_color(runtime, 0, (const float[]){0.4f, 0.4f, 0.4f}, &error));

    float direct[VALUES], indirect[VALUES], again[VALUES];
    sgi_truth_desc desc = {.struct_size = sizeof desc,
                           .width = SIDE,
                           .height = SIDE,
                           .samples = 256,
                           .camera = &CAMERA,
                           .direct = direct,
                           .indirect = indirect};
    assert_ok(sgi_truth_trace(runtime, &desc, &error));
    assert_near(mean(direct), 3, 0.1);
    assert_near(mean(indirect), 2, 0.08);
    desc.indirect = again;
    desc.host = &(sgi_host){.struct_size = sizeof(sgi_host), .threads = 3};
    assert_ok(sgi_truth_trace(runtime, &desc, &error));
    assert_memory_equal(again, indirect, sizeof again);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static bool cancel(void *user, const char *stage, float fraction, float seconds_left)
{
    (void)user, (void)stage, (void)fraction, (void)seconds_left;
    return false;
}

static void bad_requests_are_refused(void **state)
{
    (void)state;
    sgi_level *level = lit_sphere();
    sgi_runtime *runtime = test_run(level);
    sgi_truth_desc desc = {.struct_size = sizeof desc, .width = SIDE, .progress = cancel};
    assert_int_equal(sgi_truth_trace(NULL, &desc, NULL), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_truth_trace(runtime, NULL, NULL), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_truth_trace(runtime, &desc, NULL), SGI_ERROR_ARGUMENT);
    desc.height = SGI_MAX_IMAGE_SIZE + 1;
    assert_int_equal(sgi_truth_trace(runtime, &desc, NULL), SGI_ERROR_LIMIT);
    desc.height = SIDE;
    assert_int_equal(sgi_truth_trace(runtime, &desc, NULL), SGI_ERROR_ARGUMENT);
    desc.camera = &CAMERA;
    assert_int_equal(sgi_truth_trace(runtime, &desc, NULL), SGI_ERROR_CANCELLED);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void assert_truth(const sgi_runtime *runtime, const sgi_camera *camera, double direct,
                         double indirect)
{
    float light[2][VALUES];
    const sgi_truth_desc desc = {.struct_size = sizeof desc,
                                 .width = SIDE,
                                 .height = SIDE,
                                 .camera = camera,
                                 .direct = light[0],
                                 .indirect = light[1]};
    assert_ok(sgi_truth_trace(runtime, &desc, &error));
    assert_near(mean(light[0]), direct, 0.02);
    assert_near(mean(light[1]), indirect, 0.05);
}

/* A wide puppet stands before a black wall, and hides the sun and the sky from it. */
static void the_truth_has_what_is_spawned_as_its_flags_say(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(NULL);
    test_add_object(scene, &(test_object){.rotation = {90, 0, 0}, .position = {0, 0, -1}});
    test_add_light(scene, (sgi_light){.direction = {0, 0, -1}, .intensity = 2});
    test_set_sky(scene, 1, SGI_MODE_REALTIME);
    sgi_level *level = test_bake(scene, SGI_QUALITY_NONE);
    sgi_runtime *gi = test_run(level);
    uint32_t puppet = 0;
    assert_ok(sgi_object_spawn(gi, puppet_add(gi), puppet_place(0, 0, 0, 100).m, &puppet, &error));
    const sgi_camera behind = {sizeof behind, {0, 0, -0.5f}, {0, 0, -1}, .fov = 10};
    assert_truth(gi, &CAMERA, 2, M_PI);
    assert_truth(gi, &behind, 0, 0);
    assert_ok(sgi_object_set_flags(gi, puppet, SGI_FLAG_NO_GI, true, &error));
    assert_truth(gi, &behind, 0, M_PI);
    assert_ok(sgi_object_set_flags(gi, puppet, SGI_FLAG_HIDDEN, true, &error));
    assert_truth(gi, &behind, 2, M_PI);
    sgi_runtime_destroy(gi);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_truth_follows_the_runtime),
        cmocka_unit_test(the_truth_has_what_is_spawned_as_its_flags_say),
        cmocka_unit_test(bad_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
