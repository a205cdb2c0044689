/* The truth of the final view against closed forms, and the light that metals pass on. */
#include "support/check.h"
#include "support/scenes.h"

#include <string.h>

enum { SIDE = 4, VALUES = 3 * SIDE * SIDE };

/* The mean over a narrow view of the origin. It destroys the scene. */
static double radiance_from(sgi_scene *scene, const float eye[3], uint32_t samples)
{
    sgi_level *level = test_bake(scene, SGI_QUALITY_NONE);
    sgi_runtime *runtime = test_run(level);
    sgi_camera camera = {.struct_size = sizeof camera, .fov = 0.1f};
    memcpy(camera.position, eye, sizeof camera.position);
    float image[VALUES];
    const sgi_truth_desc desc = {.struct_size = sizeof desc,
                                 .width = SIDE,
                                 .height = SIDE,
                                 .samples = samples,
                                 .camera = &camera,
                                 .radiance = image};
    assert_ok(sgi_truth_trace(runtime, &desc, &error));
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
    double sum = 0;
    for (int i = 0; i < VALUES; i++)
        sum += image[i];
    return sum / VALUES;
}

static sgi_scene *scene_with(test_object object)
{
    sgi_scene *scene = test_scene(NULL);
    test_add_object(scene, &object);
    return scene;
}

static void white_surfaces_vanish_under_an_even_sky(void **state)
{
    (void)state;
    for (int i = 0; i < 12; i++) {
        sgi_scene *scene = scene_with((test_object){.albedo = {1, 1, 1},
                                                    .metallic = (float)(i % 2),
                                                    .specular = 1,
                                                    .polish = (float)(i % 3) / 2});
        test_set_sky(scene, 2, SGI_MODE_REALTIME);
        assert_near(radiance_from(scene, (float[]){0, i < 6 ? 0.2f : 3, 1}, 1024), 2, 0.04);
    }
}

static void polished_black_glass_has_schlicks_reflectance(void **state)
{
    (void)state;
    for (int i = 1; i <= 4; i++) {
        float cosine = 0.05f * (float)(i * i);
        sgi_scene *scene = scene_with((test_object){.specular = 1, .polish = 1});
        test_set_sky(scene, 1, SGI_MODE_REALTIME);
        double expected = 0.04 + 0.96 * pow(1 - cosine, 5);
        assert_near(radiance_from(scene, (float[]){0, cosine, sqrtf(1 - cosine * cosine)}, 1024),
                    expected, 0.04 * expected);
    }
}

static void a_mirror_shows_a_small_emitter_through_a_pane(void **state)
{
    (void)state;
    for (int moved = 0; moved < 2; moved++) {
        sgi_scene *scene =
            scene_with((test_object){.albedo = {1, 1, 1}, .metallic = 1, .polish = 1});
        test_add_object(scene, &(test_object){.shape = TEST_BOX,
                                              .position = {0.1f * (float)moved, 2, -2},
                                              .scale = {0.1f, 0.1f, 0.1f},
                                              .emission = {4, 4, 4}});
        test_add_object(
            scene,
            &(test_object){.position = {0, 1, -1}, .rotation = {90, 0, 0}, .clearness = 0.75f});
        assert_near(radiance_from(scene, (float[]){0, 1, 1}, 512), moved ? 0 : 3, 0.06);
    }
}

/* Head on, the peak is D F / 4, with D = 1 / (pi alpha^2) and F = 0.04. */
static void a_highlight_has_the_peak_of_ggx(void **state)
{
    (void)state;
    for (int i = 1; i <= 3; i++) {
        float roughness = 0.25f * (float)i;
        sgi_scene *scene = scene_with(
            (test_object){.albedo = {0.2f, 0.2f, 0.2f}, .specular = 1, .polish = 1 - roughness});
        test_add_light(scene, (sgi_light){.direction = {0, -1, 0}, .intensity = 3});
        double expected = 3 * (0.2 + 0.01 / pow(roughness, 4)) / M_PI;
        assert_near(radiance_from(scene, (float[]){0, 1, 0}, 16), expected, 0.002 * expected);
    }
}

/* Light samples and rays share an emitter, and together count it once. */
static void rough_metal_vanishes_in_a_glowing_room(void **state)
{
    (void)state;
    sgi_scene *scene =
        scene_with((test_object){.albedo = {1, 1, 1}, .metallic = 1, .polish = 0.4f});
    test_add_object(scene,
                    &(test_object){.shape = TEST_DOME, .scale = {5, 5, 5}, .emission = {1, 1, 1}});
    assert_near(radiance_from(scene, (float[]){0, 1, 1}, 1024), 1, 0.025);
}

/* In a unit sphere, a central lamp's bounce is its intensity times albedo / (1 - albedo). */
static void metal_walls_bounce_in_both_systems(void **state)
{
    (void)state;
    for (int baked = 0; baked < 2; baked++) {
        sgi_scene *scene =
            test_scene(&(sgi_settings){.lightmap_resolution = 4, .realtime_resolution = 2});
        test_add_object(
            scene, &(test_object){.shape = TEST_DOME, .albedo = {0.5f, 0.5f, 0.5f}, .metallic = 1});
        test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                          .mode = baked ? SGI_MODE_MIXED : SGI_MODE_REALTIME,
                                          .intensity = 1});
        sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        sgi_surface_light light = test_light_at(runtime, 0, (float[]){1, 0, 0}, false);
        assert_near(light.irradiance[0], 1, 0.1);
        sgi_runtime_destroy(runtime);
        sgi_level_destroy(level);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(white_surfaces_vanish_under_an_even_sky),
        cmocka_unit_test(polished_black_glass_has_schlicks_reflectance),
        cmocka_unit_test(a_mirror_shows_a_small_emitter_through_a_pane),
        cmocka_unit_test(a_highlight_has_the_peak_of_ggx),
        cmocka_unit_test(rough_metal_vanishes_in_a_glowing_room),
        cmocka_unit_test(metal_walls_bounce_in_both_systems),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
