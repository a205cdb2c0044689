/* The units of Blender's exports, and what its add-on puts in the extras. */
#include "base/maths.h"
#include "format/level.h"
#include "import/gltf/sample.h"

#include <softgi/runtime.h>

#define BLENDER "Khronos glTF Blender I/O v4.2.57"

/* A sun and a lamp, beside a triangle. Its buffer view is a PFM of one pixel: 2, 0, 0.5. */
static const char *write_model(const char *generator, double sun, double lamp, const char *own)
{
    static const char sky[] = "PF\n1 1\n-1\n\0\0\0\x40\0\0\0\0\0\0\0\x3f";
    static const float triangle[] = {0, 0, 0, 1, 0, 0, 0, 1, 0};
    assert_ok(sgi_file_write("sky.bin", sky, sizeof sky - 1, &error));
    assert_ok(sgi_file_write("triangle.bin", triangle, sizeof triangle, &error));
    test_write(
        "room.gltf",
        "{'asset': {'version': '2.0', 'generator': '%s'}, 'extras': {'softgi': {%s}},"
        "'buffers': [{'uri': 'triangle.bin'}, {'uri': 'sky.bin'}], 'bufferViews': ["
        "  {'buffer': 0, 'byteLength': 36}, {'buffer': 1, 'byteLength': 22}],"
        "'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"
        "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
        "'cameras': [{'perspective': {'yfov': 1}}, {'perspective': {'yfov': 1}}],"
        "'extensions': {'KHR_lights_punctual': {'lights': ["
        "  {'type': 'directional', 'intensity': %.17g}, {'type': 'spot', 'intensity': %.17g}]}},"
        "'nodes': [{'mesh': 0}, {'name': 'a', 'camera': 0}, {'name': 'b', 'camera': 1},"
        "  {'name': 'sun', 'extensions': {'KHR_lights_punctual': {'light': 0}}},"
        "  {'name': 'lamp', 'extensions': {'KHR_lights_punctual': {'light': 1}},"
        "   'scale': [2, 3, 1], 'rotation': [0, 0, 0.258819, 0.965926]}]}",
        generator, own, sun, lamp);
    return "room.gltf";
}

static void expect_intensities(test_imported in, double sun, double lamp, const char *note)
{
    assert_near(test_light(in.level, "sun").intensity / sun, 1, 1e-6);
    assert_near(test_light(in.level, "lamp").intensity / lamp, 1, 1e-6);
    if (note)
        assert_contains(in.messages, note);
    assert_int_equal(test_occurrences(in.messages, "light_units"), note != NULL);
    sgi_scene_destroy(in.scene);
}

static void each_lighting_mode_is_known_by_its_numbers(void **state)
{
    (void)state;
    for (int step = 1; step <= 40; step++) {
        const double sun = (double)((float)step * 0.25f), watts = (double)((float)step * 7.3f);
        const double lamp = watts / (4 * GLM_PI);
        expect_intensities(test_import(write_model(BLENDER, sun * 683, lamp * 683, ""), NULL), sun,
                           lamp, "Standard");
        expect_intensities(test_import(write_model(BLENDER, sun, lamp, ""), NULL), sun, lamp,
                           "Unitless");
        expect_intensities(test_import(write_model(BLENDER, sun, watts, ""), NULL), sun, lamp,
                           "Raw");
    }
    expect_intensities(test_import(write_model(BLENDER, 68.3, 1630.54, ""), NULL), 0.1,
                       1630.54 / 683, "Standard");
    expect_intensities(test_import(write_model("another", 683, 1366, ""), NULL), 683, 1366, NULL);
}

static void a_key_overrides_the_guess_and_a_given_intensity_is_not_converted(void **state)
{
    (void)state;
    const char *path = write_model(BLENDER, 683, 683 / GLM_PI, "");
    expect_intensities(test_import(path, EDITS("objects.room.light_units=unitless")), 683,
                       683 / GLM_PI, NULL);
    expect_intensities(test_import(path, EDITS("lights.lamp.intensity=5")), 1, 5, "Standard");
    test_refuse(path, EDITS("objects.room.light_units=lumens"), SGI_ERROR_FORMAT, "\"unitless\"");
    path = write_model(BLENDER, 1366, 2732, "'light_units': 'standard', 'exposure': 2");
    expect_intensities(test_import(path, NULL), 1, 2, NULL);
}

static void an_area_light_takes_its_node_s_scale_and_turn(void **state)
{
    (void)state;
    test_imported in = test_import(
        write_model(BLENDER, 1, 1,
                    "'lights': [{'radius': 2}, {'type': 'area', 'size': [0.5, 0.25]}], 'camera': 1,"
                    "'cameras': [{}, {'exposure': 4}]"),
        NULL);
    sgi_light lamp = test_light(in.level, "lamp");
    assert_int_equal(lamp.type, SGI_LIGHT_AREA);
    assert_floats(lamp.size, 1, 0.75f);
    float right[3], up[3];
    sgi_light_get_axes(&lamp, right, up);
    assert_floats(up, -0.5f, 0.866025f, 0);
    assert_near(test_light(in.level, "sun").radius, 2, 0);
    assert_string_equal(sgi_level_name(in.level, SGI_KIND_CAMERA, 0), "b");
    assert_near(test_camera(in.level, 0).exposure, 4, 0);
    sgi_scene_destroy(in.scene);
}

static void a_scene_file_s_keys_go_on_top_of_a_model_s_sky(void **state)
{
    (void)state;
    const char *path = write_model(BLENDER, 1, 1, "'sky': {'bufferView': 1}");
    test_imported in = test_import(path, EDITS("sky.intensity=3"));
    assert_int_equal(in.level->sky.at->type, SGI_SKY_IMAGE);
    assert_near(in.level->sky.at->intensity, 3, 0);
    assert_floats(sgi_level_sky_image(in.level).rgb, 2, 0, 0.5f);
    sgi_scene_destroy(in.scene);

    in = test_import(path, EDITS("sky.color=[1,2,3]"));
    assert_int_equal(in.level->sky.at->type, SGI_SKY_COLOR);
    sgi_scene_destroy(in.scene);
}

static void extras_that_cannot_be_read_are_warnings(void **state)
{
    (void)state;
    const char *const faults[] = {"'sky': {'bufferView': 0}",  "'sky': {'bufferView': 9}",
                                  "'sky': {'image': 'a.hdr'}", "'lights': [{'radius': -1}]",
                                  "'cameras': [{'zoom': 2}]",  "'exposure': 0",
                                  "'light_units': 3"};
    for (size_t i = 0; i < SGI_COUNT_OF(faults); i++) {
        test_imported in = test_import(write_model("another", 1, 1, faults[i]), NULL);
        assert_contains(in.messages, "is ignored");
        expect_intensities((test_imported){.scene = in.scene, .level = in.level}, 1, 1, NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_lighting_mode_is_known_by_its_numbers),
        cmocka_unit_test(a_key_overrides_the_guess_and_a_given_intensity_is_not_converted),
        cmocka_unit_test(an_area_light_takes_its_node_s_scale_and_turn),
        cmocka_unit_test(a_scene_file_s_keys_go_on_top_of_a_model_s_sky),
        cmocka_unit_test(extras_that_cannot_be_read_are_warnings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
