/* Where reflection probes go. */
#include "format/level.h"
#include "support/gloss.h"
#include "support/imports.h"
#include "support/scenes.h"

/* Sealed rooms of 3 m in a row along X, which share their thin walls. Each glows by its number. */
static sgi_scene *rooms(int count, float polish)
{
    sgi_scene *scene = test_scene(&(sgi_settings){.no_realtime_gi = 1, .lightmap_resolution = 1});
    for (int i = 0; i < count; i++)
        test_add_object(scene, &(test_object){.shape = TEST_ROOM,
                                              .position = {3 * (float)i},
                                              .scale = {3, 3, 3},
                                              .emission = {0, (float)(i + 1)},
                                              .specular = 1,
                                              .polish = polish});
    return scene;
}

static uint32_t count_probes(sgi_scene *scene)
{
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    const uint32_t count = sgi_level_count(level, SGI_KIND_REFLECTION_PROBE);
    sgi_level_destroy(level);
    return count;
}

static void a_level_with_no_gloss_has_none_unless_it_asks(void **state)
{
    (void)state;
    assert_int_equal(count_probes(rooms(1, 0.4f)), 0);
    sgi_scene *scene = rooms(1, 0);
    assert_ok(sgi_scene_set_reflection_spacing(scene, 4, &error));
    assert_int_equal(count_probes(scene), 1);
    scene = rooms(1, 1);
    assert_ok(sgi_scene_set_reflection_probes(scene, NULL, 0, &error));
    assert_int_equal(count_probes(scene), 0);
}

static void every_room_reflects_itself_on_all_its_walls(void **state)
{
    (void)state;
    enum { ROOMS = 20 };
    sgi_level *level = test_bake(rooms(ROOMS, 0.8f), SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    assert_in_range(sgi_level_count(level, SGI_KIND_REFLECTION_PROBE), ROOMS, 2 * ROOMS);
    sgi_random random = {1};
    for (int i = 0; i < 200 * ROOMS; i++) {
        const int room = i % ROOMS, axis = (int)sgi_random_below(&random, 3);
        test_gloss point = {.target = {{3 * (float)room, 0, 0}},
                            .roughness = sgi_random_unit(&random)};
        point.normal.raw[axis] = sgi_random_below(&random, 2) ? 1 : -1;
        for (int a = 0; a < 3; a++)
            point.position.raw[a] =
                point.target.raw[a] + (a == axis ? -1.5f * point.normal.raw[a]
                                                 : sgi_random_between(&random, -1.4f, 1.4f));
        assert_near(test_reflection(runtime, point).y, room + 1, 0.02 * (room + 1));
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_polished_ball_has_a_probe_within_that_the_floor_does_not_take(void **state)
{
    (void)state;
    sgi_scene *scene = rooms(1, 0.8f);
    test_add_object(scene, &(test_object){.shape = TEST_BALL,
                                          .position = {0.5f, -1.1f},
                                          .scale = {0.4f, 0.4f, 0.4f},
                                          .albedo = {1, 1, 1},
                                          .metallic = 1,
                                          .polish = 1});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    const uint32_t last = sgi_level_count(level, SGI_KIND_REFLECTION_PROBE) - 1;
    float position[3];
    assert_ok(sgi_level_get_reflection_position(level, last, position));
    assert_floats(position, 0.5f, -1.1f, 0);
    sgi_reflection_blend blend;
    assert_ok(sgi_reflection_locate(runtime, (float[]){0.5f, -0.6f, 0}, &blend));
    for (int i = 0; i < 4; i++)
        assert_int_not_equal(blend.probes[i], last);
    const test_gloss side = {
        .position = {{0.9f, -1.1f, 0}}, .normal = {{1, 0, 0}}, .target = {{1.5f, -1.1f, 0}}};
    assert_near(test_reflection(runtime, side).y, 1, 0.02);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_board_in_the_open_is_reflected_in_its_place(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(&(sgi_settings){.no_realtime_gi = 1, .lightmap_resolution = 1});
    test_add_object(scene, &(test_object){.scale = {12, 1, 12}, .specular = 1, .polish = 1});
    test_add_object(scene, &(test_object){.shape = TEST_BOX,
                                          .position = {0, 1.5f, -3},
                                          .scale = {2, 2, 0.1f},
                                          .emission = {2}});
    assert_ok(sgi_scene_set_reflection_probes(scene, (float[]){2, 1.4f, 1.2f}, 1, &error));
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    for (int i = 0; i < 3; i++) {
        const test_gloss point = {.position = {{(float)i, 1.5f, 0}},
                                  .normal = {{0, 0, -1}},
                                  .target = {{0, 1.5f, -3}},
                                  .moves = true};
        assert_near(test_reflection(runtime, point).x, 2, 0.1);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_scene_file_gives_places_or_a_spacing(void **state)
{
    (void)state;
    test_write("scene.json", "{'objects': [{'model': '%ssquare.gltf'}]}", TEST_SEEDS);
    test_imported read = test_import(
        "scene.json", EDITS("reflections={\"positions\": [[1, 2, 3]], \"spacing\": 5}"));
    assert_floats(read.level->reflections.given.at->v, 1, 2, 3);
    assert_true(read.level->reflections.wish.at->spacing == 5);
    sgi_scene_destroy(read.scene);
    test_refuse("scene.json", EDITS("reflections.spacing=-1"), SGI_ERROR_FORMAT, "spacing");
    test_refuse("scene.json", EDITS("reflections.positions=[[1]]"), SGI_ERROR_FORMAT,
                "reflections.positions");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_with_no_gloss_has_none_unless_it_asks),
        cmocka_unit_test(every_room_reflects_itself_on_all_its_walls),
        cmocka_unit_test(a_polished_ball_has_a_probe_within_that_the_floor_does_not_take),
        cmocka_unit_test(a_board_in_the_open_is_reflected_in_its_place),
        cmocka_unit_test(a_scene_file_gives_places_or_a_spacing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
