/* tests/blender has Blender's own verdict on these files. */
#include "format/level.h"
#include "support/hosts.h"
#include "support/imports.h"
#include "support/scenes.h"

#include <jansson.h>

static const float SKY[2][4][3] = {{{1, 2, 3}, {1, 2, 3}, {4, 5, 6}, {1, 2, 3}}, {{0.5f, 0, 0}}};

static sgi_level *bake_level(void)
{
    sgi_scene *scene = test_scene(&(sgi_settings){.lightmap_resolution = 4});
    test_add_object(scene, &(test_object){.name = "floor", .albedo = {0.5f, 0.5f, 0.5f}});
    test_add_object(scene, &(test_object){.name = "sign", .position = {2}, .emission = {8, 4, 2}});
    const uint32_t red = 0xff0000ff;
    uint32_t cookie;
    assert_ok(sgi_scene_add_image(scene, "gel", &(sgi_image){sizeof(sgi_image), 1, 1, 4, &red},
                                  &cookie, &error));
    const sgi_light lights[] = {
        {.direction = {0, -1, 0}, .intensity = 10, .radius = 2, .indirect_boost = 1},
        {.type = SGI_LIGHT_SPOT,
         .mode = SGI_MODE_BAKED,
         .position = {0, 1, 0},
         .direction = {0, -1, 1},
         .intensity = 3,
         .outer_angle = 60,
         .roll = -100,
         .cookie = cookie},
        {.type = SGI_LIGHT_AREA,
         .direction = {0, -1, 0},
         .intensity = 5,
         .no_shadows = 1,
         .size = {2, 0.5f},
         .roll = 30}};
    for (size_t i = 0; i < SGI_COUNT_OF(lights); i++)
        test_add_light(scene, lights[i]);
    const sgi_sky sky = {sizeof sky, SGI_SKY_IMAGE, .intensity = 2, .rotation = 40};
    assert_ok(sgi_scene_set_sky(scene, &sky, &(sgi_sky_image){4, 2, (const float *)SKY}, &error));
    return test_bake(scene, SGI_QUALITY_PREVIEW);
}

static sgi_result export_with(const sgi_host *host, void *runtime, sgi_error *error)
{
    const sgi_export_desc desc = {.struct_size = sizeof desc,
                                  .host = host,
                                  .target = SGI_EXPORT_FOR_BLENDER,
                                  .exposure = 0.25f};
    return sgi_runtime_export_with(runtime, "out.gltf", &desc, error);
}

static void expect_same_light(const sgi_level *before, const sgi_level *after, uint32_t index)
{
    sgi_light a = {.struct_size = sizeof a}, b = a;
    sgi_level_get_light(before, index, &a);
    sgi_level_get_light(after, index, &b);
    assert_true(a.type == b.type && a.mode == b.mode && a.no_shadows == b.no_shadows);
    assert_int_equal(!a.cookie, !b.cookie);
    assert_floats(((float[]){b.intensity, b.radius, b.indirect_boost, b.size[0], b.size[1]}),
                  a.intensity, a.radius, a.indirect_boost, a.size[0], a.size[1]);
    assert_near(b.roll, a.roll, 1e-3);
    if (a.type == SGI_LIGHT_SPOT)
        assert_floats(((float[]){b.inner_angle, b.outer_angle}), a.inner_angle, a.outer_angle);
}

static void it_is_exposed_and_photometric_and_comes_back_as_it_was(void **state)
{
    (void)state;
    sgi_level *level = bake_level();
    sgi_runtime *runtime = test_run(level);
    assert_true(test_fail_each_allocation(export_with, runtime) > 10);

    json_t *root = json_load_file("out.gltf", 0, NULL);
    double lux = 0, strength = 0;
    require(json_unpack(root, "{s{s{s[{sF}]}} s[{}{s{s{sF}}}]}", "extensions",
                        "KHR_lights_punctual", "lights", "intensity", &lux, "materials",
                        "extensions", "KHR_materials_emissive_strength", "emissiveStrength",
                        &strength) == 0);
    assert_near(lux, 10 * 0.25 * 683, 1e-3);
    assert_near(strength, 8 * 0.25, 0);
    json_decref(root);

    test_imported in = test_import("out.gltf", NULL);
    assert_int_equal(test_info(in.level).triangles, test_info(level).triangles);
    assert_floats(test_material(in.level, 0, 0).emission, 0, 0, 0);
    assert_floats(test_material(in.level, 1, 0).emission, 8, 4, 2);
    assert_int_equal(sgi_level_count(in.level, SGI_KIND_LIGHT), 3);
    for (uint32_t i = 0; i < 3; i++)
        expect_same_light(level, in.level, i);
    const sgi_sky sky = *in.level->sky.at;
    assert_floats(((float[]){sky.intensity, sky.rotation}), 2, 40);
    assert_memory_equal(sgi_level_sky_image(in.level).rgb, SKY, sizeof SKY);
    sgi_scene_destroy(in.scene);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_exposed_and_photometric_and_comes_back_as_it_was),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
