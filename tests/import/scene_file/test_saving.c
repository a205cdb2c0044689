/* Edits that are part of a scene file, the keys that the viewer saves, and saving them. */
#include "support/imports.h"

#include <jansson.h>

static void save(const char *source, const char *const *edits, const char *path)
{
    const sgi_import_desc desc = test_import_desc(edits);
    assert_ok(sgi_scene_file_save(source, &desc, NULL, path, &error));
}

static uint32_t lights_in(const char *path)
{
    test_imported in = test_import(path, NULL);
    uint32_t count = sgi_level_count(in.level, SGI_KIND_LIGHT);
    sgi_scene_destroy(in.scene);
    return count;
}

static void assert_saved(const char *path, const char *key, const char *expected)
{
    json_t *root = json_load_file(path, 0, NULL);
    char *text = json_dumps(json_object_get(root, key), JSON_COMPACT | JSON_REAL_PRECISION(7));
    assert_string_equal(text ? text : "", expected);
    free(text);
    json_decref(root);
}

static void a_part_changes_only_its_keys_whatever_the_names(void **state)
{
    (void)state;
    test_write_slabs("slabs.gltf", "a=b.radius", 3);
    test_write("part.json", "{'objects': [{'model': 'slabs.gltf'}], 'sky': {'color': [1, 1, 1]},"
                            " 'lights': [{'name': 'sun', 'intensity': 2, 'radius': 1}]}");
    test_imported in = test_import(
        "part.json",
        EDITS(" {\"lights\": [{\"name\": \"a=b.radius\", \"range\": 7},"
              " {\"name\": \"sun\", \"radius\": null}], \"sky\": {\"zenith\": [0, 0, 1]}}"));
    sgi_light lamp = test_light(in.level, "a=b.radius"), sun = test_light(in.level, "sun");
    assert_true(lamp.range == 7 && lamp.intensity == 3 && sun.radius == 0 && sun.intensity == 2);
    sgi_sky sky = {.struct_size = sizeof sky};
    assert_ok(sgi_level_get_sky(in.level, &sky));
    assert_true(sky.type == SGI_SKY_GRADIENT && sky.color[0] == 0 && sky.horizon[2] == 1);
    sgi_scene_destroy(in.scene);

    test_refuse("part.json", EDITS("{\"lights\": [{\"name\": \"snu\", \"range\": 1}]}"),
                SGI_ERROR_FORMAT, "needs a type");
    test_refuse("part.json", EDITS("{\"lights\": [3]}"), SGI_ERROR_FORMAT, "needs a name");
    test_refuse("part.json", EDITS("{\"lights\": "), SGI_ERROR_FORMAT, "not JSON");
    test_refuse("part.json", EDITS("{\"day\": {\"hour\": 25}}"), SGI_ERROR_FORMAT, "day.hour");
}

static void a_model_s_light_keeps_following_the_model_in_all_that_was_not_changed(void **state)
{
    (void)state;
    test_write_slabs("slabs.gltf", "Lamp", 3);
    save("slabs.gltf", EDITS("lights.Lamp.range=4"), "slabs.json");
    assert_saved("slabs.json", "lights", "[{\"name\":\"Lamp\",\"range\":4,\"from_model\":true}]");
    assert_saved("slabs.json", "sky", "");

    test_write_slabs("slabs.gltf", "Lamp", 9);
    test_imported in = test_import("slabs.json", NULL);
    assert_true(test_light(in.level, "Lamp").intensity == 9 &&
                test_light(in.level, "Lamp").range == 4);
    sgi_scene_destroy(in.scene);

    test_write_slabs("slabs.gltf", "Renamed", 9);
    assert_int_equal(lights_in("slabs.json"), 1);
}

static void a_removed_light_leaves_an_entry_only_if_a_model_has_it(void **state)
{
    (void)state;
    test_write_slabs("slabs.gltf", "Lamp", 3);
    test_write("gone.json", "{'objects': [{'model': './slabs.gltf'}], 'lights': [{'name': 'sun'},"
                            " {'name': 'spare', 'intensity': 4, 'removed': true}]}");
    save("gone.json",
         EDITS("{\"lights\": [{\"name\": \"sun\", \"removed\": true},"
               " {\"name\": \"Lamp\", \"removed\": true}]}"),
         "gone.json");
    assert_saved("gone.json", "lights",
                 "[{\"name\":\"spare\",\"intensity\":4,\"removed\":true},"
                 "{\"name\":\"Lamp\",\"removed\":true}]");
    assert_saved("gone.json", "objects", "[{\"model\":\"./slabs.gltf\",\"name\":\"slabs\"}]");
    assert_int_equal(lights_in("gone.json"), 0);

    test_write_slabs("unlit.gltf", NULL, 0);
    save("unlit.gltf", EDITS("{\"lights\": [{\"name\": \"sun\", \"removed\": true}]}"),
         "unlit.json");
    assert_saved("unlit.json", "lights", "[]");
}

static void one_renderer_is_moved_and_marked_by_its_own_name(void **state)
{
    (void)state;
    test_write_slabs("slabs.gltf", NULL, 0);
    test_imported in = test_import(
        "slabs.gltf", EDITS("renderers.slabs/Slab 2={\"offset\": [0, 1, 0], \"static\": false}",
                            "renderers.slabs/Lost.static=false"));
    sgi_renderer first = test_renderer(in.level, "slabs/Slab"),
                 second = test_renderer(in.level, "slabs/Slab 2");
    assert_true(!first.dynamic && first.transform[13] == 0);
    assert_true(second.dynamic && second.transform[12] == 5 && second.transform[13] == 2);
    sgi_scene_destroy(in.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_part_changes_only_its_keys_whatever_the_names),
        cmocka_unit_test(a_model_s_light_keeps_following_the_model_in_all_that_was_not_changed),
        cmocka_unit_test(a_removed_light_leaves_an_entry_only_if_a_model_has_it),
        cmocka_unit_test(one_renderer_is_moved_and_marked_by_its_own_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
