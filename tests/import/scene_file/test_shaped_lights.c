/* Area lights and cookies, from a scene file through edits to a saved scene and an export. */
#include "support/imports.h"
#include "support/scenes.h"

#include <jansson.h>
#include <sys/stat.h>

static int write_scene(void **state)
{
    (void)state;
    test_write(
        "lit.json",
        "{'objects': [{'model': '%ssquare.gltf'}], 'lights': ["
        "{'name': 'panel', 'type': 'area', 'size': [2, 0.5], 'roll': 30},"
        "{'name': 'torch', 'type': 'spot', 'cookie': '%stile.png'},"
        "{'name': 'sun', 'cookie': '%stile.png', 'cookie_size': 4, 'cookie_wrap': 'mirror'}]}",
        TEST_SEEDS, TEST_SEEDS, TEST_SEEDS);
    return 0;
}

static void the_keys_are_read_and_one_file_is_one_image(void **state)
{
    (void)state;
    test_imported in = test_import("lit.json", NULL);
    sgi_light panel = test_light(in.level, "panel"), sun = test_light(in.level, "sun");
    assert_floats(panel.size, 2, 0.5f);
    assert_floats(sun.cookie_size, 4, 4);
    assert_true(panel.type == SGI_LIGHT_AREA && panel.roll == 30 &&
                sun.cookie_wrap == SGI_WRAP_MIRROR);
    assert_true(sun.cookie && sun.cookie == test_light(in.level, "torch").cookie);
    assert_contains(in.files, "tile.png");
    sgi_scene_destroy(in.scene);
}

static void mistakes_are_named(void **state)
{
    (void)state;
    test_refuse("lit.json", EDITS("lights.panel.size=[1, 0]"), SGI_ERROR_FORMAT, "size");
    test_refuse("lit.json", EDITS("lights.panel.size=[1, 2, 3]"), SGI_ERROR_FORMAT, "size");
    test_refuse("lit.json", EDITS("lights.sun.cookie=none.png"), SGI_ERROR_IO, "lights.sun.cookie");
    test_imported in = test_import("lit.json", EDITS("lights.torch.type=point"));
    assert_contains(in.messages, "only a spot or a directional light");
    sgi_scene_destroy(in.scene);
}

static void edits_keep_or_replace_a_cookie_and_are_saved(void **state)
{
    (void)state;
    sgi_level *level = test_bake(test_import("lit.json", NULL).scene, SGI_QUALITY_NONE);
    sgi_runtime *runtime = test_run(level);
    sgi_camera camera = test_camera(level, 0);
    sgi_import_desc desc = test_import_desc(
        EDITS("lights.panel.size=[3, 1]", "lights.torch.roll=10", "lights.sun.cookie=null"));
    assert_ok(sgi_runtime_edit(runtime, &desc, &camera, &error));
    mkdir("saved", 0777);
    assert_ok(sgi_runtime_save_scene(runtime, "lit.json", NULL, NULL, "saved/lit.json", &error));
    test_imported in = test_import("saved/lit.json", NULL);
    assert_floats(test_light(in.level, "panel").size, 3, 1);
    assert_true(test_light(in.level, "torch").cookie && test_light(in.level, "torch").roll == 10);
    assert_int_equal(test_light(in.level, "sun").cookie, 0);
    sgi_scene_destroy(in.scene);

    desc = test_import_desc(EDITS("lights.sun.cookie=" TEST_SEEDS "tile.png"));
    assert_ok(sgi_runtime_edit(runtime, &desc, &camera, &error));
    sgi_light sun = {.struct_size = sizeof sun};
    assert_ok(sgi_light_get(runtime, sgi_level_find(level, SGI_KIND_LIGHT, "sun"), &sun));
    assert_true(sun.cookie);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static json_t *extra_of(json_t *root, const char *name, const char *key)
{
    const json_t *nodes = json_object_get(root, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        const char *own = json_string_value(json_object_get(node, "name"));
        if (own && strcmp(own, name) == 0)
            return json_object_get(json_object_get(node, "extras"), key);
    }
    return NULL;
}

static void an_export_describes_them_and_has_a_spot_of_the_same_flux(void **state)
{
    (void)state;
    sgi_level *level = test_bake(test_import("lit.json", NULL).scene, SGI_QUALITY_NONE);
    sgi_runtime *runtime = test_run(level);
    assert_ok(sgi_runtime_export(runtime, "out.gltf", NULL, &error));
    json_t *root = json_load_file("out.gltf", 0, NULL);
    assert_near(json_number_value(json_array_get(extra_of(root, "panel", "size"), 1)), 0.5, 0);
    assert_true(json_is_integer(extra_of(root, "torch", "cookie_texture")));
    json_decref(root);
    test_imported in = test_import("out.gltf", NULL);
    sgi_light spot = test_light(in.level, "panel");
    double inner = cos(spot.inner_angle * M_PI / 180), outer = cos(spot.outer_angle * M_PI / 180);
    assert_near(2 * (1 - inner + (inner - outer) / 3) * spot.intensity, 1, 1e-3);
    sgi_scene_destroy(in.scene);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_keys_are_read_and_one_file_is_one_image),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(edits_keep_or_replace_a_cookie_and_are_saved),
        cmocka_unit_test(an_export_describes_them_and_has_a_spot_of_the_same_flux),
    };
    return cmocka_run_group_tests(tests, write_scene, NULL);
}
