/* Clips, joints and flags on their way from a model file to a running level, and back. */
#include "support/imports.h"
#include "support/scenes.h"

/* A cart whose "lid" one clip lifts, and whose "wheel" the other pushes. "grip" marks a place. */
static void write_cart(void)
{
    const float numbers[] = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 2, 0};
    assert_ok(sgi_file_write("cart.bin", numbers, sizeof numbers, &error));
    const char *clip = "'samplers': [{'input': 1, 'output': 2}], 'channels': [{'sampler': 0, "
                       "'target': {'path': 'translation', 'node':";
    test_write("cart.gltf",
               "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1]}], 'nodes': ["
               "{'name': 'lid', 'mesh': 0}, {'name': 'wheel', 'mesh': 0, 'children': [2]},"
               "{'name': 'grip', 'translation': [3, 0, 0]}],"
               "'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
               "'animations': [{'name': 'open', %s 0}}]}, {%s 1}}]}],"
               "'buffers': [{'uri': 'cart.bin', 'byteLength': 68}],"
               "'bufferViews': [{'buffer': 0, 'byteLength': 68}], 'accessors': ["
               "{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'},"
               "{'bufferView': 0, 'byteOffset': 36, 'componentType': 5126, 'count': 2,"
               "'type': 'SCALAR'},"
               "{'bufferView': 0, 'byteOffset': 44, 'componentType': 5126, 'count': 2,"
               "'type': 'VEC3'}]}",
               clip, clip);
}

typedef struct yard {
    sgi_level *level;
    sgi_runtime *gi;
    sgi_camera camera;
} yard;

static int set_up(void **state)
{
    static yard y;
    write_cart();
    test_write("yard.json", "{'objects': [{'name': 'a', 'model': 'cart.gltf'},"
                            "{'name': 'b', 'model': 'cart.gltf', 'static': false,"
                            "'animation': false, 'affects_gi': false},"
                            "{'name': 'c', 'model': 'cart.gltf', 'static': true},"
                            "{'name': 'd', 'model': 'cart.gltf', 'static': true,"
                            "'visible': false}]}");
    y.level = test_bake(test_import("yard.json", NULL).scene, SGI_QUALITY_NONE);
    y.gi = test_run(y.level);
    y.camera = test_camera(y.level, 0);
    *state = &y;
    return 0;
}

static int tear_down(void **state)
{
    yard *y = *state;
    sgi_runtime_destroy(y->gi);
    sgi_level_destroy(y->level);
    return 0;
}

static float height_of(const yard *y, uint32_t object, const char *joint)
{
    float world[16];
    assert_ok(sgi_object_get_joint(y->gi, object, joint, world, &error));
    return world[13];
}

static void objects_of_one_model_keep_all_its_clips_and_play_apart(void **state)
{
    const yard *y = *state;
    uint32_t model = 0, cart = 0;
    assert_ok(sgi_model_import(y->gi, "cart.gltf", NULL, &model, &error));
    assert_ok(sgi_object_spawn(y->gi, model, NULL, &cart, &error));
    assert_ok(sgi_runtime_set_time(y->gi, 0.25, &error));
    assert_near(height_of(y, 1, "lid"), 0.5, 1e-6);
    assert_near(height_of(y, 2, "lid"), 0, 1e-6);
    assert_near(height_of(y, cart, "lid"), 0.5, 1e-6);

    const sgi_playback push = {
        .struct_size = sizeof push, .clip = sgi_object_clip_name(y->gi, cart, 1), .time = 0.5f};
    assert_string_equal(push.clip, "animation");
    assert_ok(sgi_object_play(y->gi, 2, &push, &error));
    assert_ok(sgi_object_play(y->gi, cart, &push, &error));
    assert_near(height_of(y, 1, "grip"), 0, 1e-6);
    assert_near(height_of(y, 2, "grip"), 1, 1e-6);
    uint32_t parts[2];
    sgi_renderer_pose wheel = {.struct_size = sizeof wheel};
    sgi_renderer_list(y->gi, cart, parts, 2);
    assert_ok(sgi_renderer_get_pose(y->gi, parts[1], &wheel));
    assert_near(wheel.bounds_min[1], 1, 1e-6);
    assert_int_equal(sgi_object_play(y->gi, 3, &push, NULL), SGI_ERROR_ARGUMENT);
}

static sgi_result edit(yard *y, const char *const *edits)
{
    const sgi_import_desc desc = test_import_desc(edits);
    return sgi_runtime_edit(y->gi, &desc, &y->camera, NULL);
}

static void flags_are_edited_and_saved(void **state)
{
    yard *y = *state;
    assert_true(test_renderer(y->level, "d/lid").hidden && test_renderer(y->level, "b/lid").no_gi);
    assert_int_equal(edit(y, EDITS("objects.b.visible=false", "objects.c.visible=false")),
                     SGI_ERROR_NEEDS_BAKE);
    assert_ok(edit(y, EDITS("objects.d.visible=true", "objects.b.affects_gi=true",
                            "objects.b.nodes.wheel.visible=false", "objects.c.visible=true")));
    assert_ok(sgi_runtime_save_scene(y->gi, "yard.json", NULL, NULL, "saved.json", &error));
    test_imported in = test_import("saved.json", NULL);
    assert_false(test_renderer(in.level, "d/lid").hidden || test_renderer(in.level, "b/lid").no_gi);
    assert_false(test_renderer(in.level, "b/lid").hidden);
    assert_true(test_renderer(in.level, "b/wheel").hidden);
    sgi_scene_destroy(in.scene);
}

static void an_export_has_what_was_spawned_and_not_what_is_hidden(void **state)
{
    const yard *y = *state;
    uint32_t model = 0, renderers = sgi_level_count(y->level, SGI_KIND_RENDERER);
    assert_ok(sgi_model_import(y->gi, SOURCE_DIR "/tests/compat/release-1.0/textured/ramp.gltf",
                               NULL, &model, &error));
    assert_ok(sgi_object_spawn(y->gi, model, NULL, NULL, &error));
    uint32_t all = sgi_renderer_list(y->gi, SGI_NONE, NULL, 0);
    assert_ok(sgi_runtime_export(y->gi, "yard.glb", NULL, &error));
    test_imported in = test_import("yard.glb", NULL);
    assert_true(all > renderers);
    assert_int_equal(sgi_level_count(in.level, SGI_KIND_RENDERER), all - 2);
    assert_int_not_equal(test_material(in.level, all - 3, 0).base_color_texture.image, 0);
    assert_true(test_renderer(in.level, "yard/b/lid").no_gi);
    sgi_scene_destroy(in.scene);
}

#define yard_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        yard_test(objects_of_one_model_keep_all_its_clips_and_play_apart),
        yard_test(flags_are_edited_and_saved),
        yard_test(an_export_has_what_was_spawned_and_not_what_is_hidden),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
