/* A turned sky's light comes from where its picture is. */
#include "base/maths.h"
#include "support/check.h"
#include "support/scenes.h"

/* A sun on the horizon, toward +X. The sides do not divide those of the coarse sky. */
enum { WIDTH = 301, HEIGHT = 151 };
static float pixels[HEIGHT][WIDTH][3];
static const float SUN = 1e4f * (2 * GLM_PIf / WIDTH) * (GLM_PIf / HEIGHT);

static sgi_sky turned(float degrees, sgi_mode mode)
{
    return (sgi_sky){sizeof(sgi_sky), SGI_SKY_IMAGE, mode, .intensity = 1, .rotation = degrees};
}

/* A wall that faces -Z, where a turn of 90 degrees puts the sun. */
static sgi_level *bake_wall(sgi_sky sky)
{
    pixels[HEIGHT / 2][WIDTH / 2][1] = 1e4f;
    sgi_scene *scene = test_scene(NULL);
    test_add_object(scene, &(test_object){.shape = TEST_QUAD, .rotation = {-90, 0, 0}});
    assert_ok(
        sgi_scene_set_sky(scene, &sky, &(sgi_sky_image){WIDTH, HEIGHT, pixels[0][0]}, &error));
    return test_bake(scene, SGI_QUALITY_DEFAULT);
}

static float on_wall(const sgi_runtime *runtime)
{
    sgi_surface_light light = test_light_at(runtime, 0, (float[]){0, 0, 0}, false);
    return light.irradiance[1] / SUN;
}

static void a_baked_sky_is_turned(void **state)
{
    (void)state;
    sgi_level *level = bake_wall(turned(30, SGI_MODE_BAKED));
    sgi_runtime *runtime = test_run(level);
    assert_near(on_wall(runtime), 0.5, 0.02);
    sgi_sky other = turned(31, SGI_MODE_BAKED);
    assert_int_equal(sgi_sky_set(runtime, &other, NULL, NULL), SGI_ERROR_NEEDS_BAKE);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_realtime_sky_turns_in_one_update(void **state)
{
    (void)state;
    sgi_level *level = bake_wall(turned(90, SGI_MODE_REALTIME));
    sgi_runtime *runtime = test_run(level);
    assert_near(on_wall(runtime), 1, 0.1);
    sgi_random random = {1};
    for (int trial = 0; trial < 12; trial++) {
        sgi_sky sky = turned(sgi_random_between(&random, -1000, 1000), SGI_MODE_REALTIME);
        assert_ok(sgi_sky_set(runtime, &sky, NULL, &error));
        assert_ok(sgi_runtime_update(runtime));
        assert_near(on_wall(runtime), fmaxf(sinf(glm_rad(sky.rotation)), 0), 0.12);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_baked_sky_is_turned),
        cmocka_unit_test(a_realtime_sky_turns_in_one_update),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
