/* What things that come and go ask of the host's allocator, in a baked level. */
#include "base/error.h"
#include "support/check.h"
#include "support/fixture.h"
#include "support/hosts.h"
#include "support/puppet.h"
#include "support/scenes.h"

enum { ENEMIES = 50 };

static float picture[FIXTURE_FLOATS];

/* Five die and five spawn, and all are animated. */
static void play_frame(const fixture *f, uint32_t model, uint32_t enemies[ENEMIES], uint32_t frame)
{
    sgi_runtime *gi = f->runtime;
    for (uint32_t n = 5 * frame; n < 5 * frame + 5; n++) {
        uint32_t at = n % ENEMIES, *enemy = &enemies[at], spark = 0;
        const puppet_matrix place =
            puppet_place((float)at / 25 - 1, 0.3f, (float)(at % 5) / 5, 0.2f);
        if (*enemy)
            assert_ok(sgi_object_remove(gi, *enemy, &error));
        assert_ok(sgi_object_spawn(gi, model, place.m, enemy, &error));
        const sgi_playback slide = {.struct_size = sizeof slide, .clip = "slide", .fade = 0.2f};
        assert_ok(sgi_object_play(gi, *enemy, &slide, &error));
        const sgi_mesh mesh = puppet_mesh();
        assert_ok(sgi_pipeline_spawn_mesh(f->pipeline, &mesh, NULL, &spark, &error));
        assert_ok(sgi_pipeline_remove_mesh(f->pipeline, spark, &error));
    }
    assert_ok(sgi_runtime_set_time(gi, (frame + 1) / 16.0, &error));
    assert_ok(sgi_runtime_update(gi));
    assert_ok(fixture_draw(f, SGI_VIEW_FINAL, picture, &error));
}

static void fifty_enemies_come_and_go_without_allocating(void **state)
{
    (void)state;
    test_allocator allocator = {0};
    const sgi_host host = test_host(&allocator, 2);
    fixture f;
    assert_ok(fixture_open(&f, &host, &error));
    uint32_t model = puppet_add(f.runtime), enemies[ENEMIES] = {0}, frame = 0;
    while (frame < 30)
        play_frame(&f, model, enemies, frame++);
    long calls = allocator.calls;
    while (frame < 100)
        play_frame(&f, model, enemies, frame++);
    assert_int_equal(allocator.calls, calls);
    fixture_close(&f);
    assert_int_equal(allocator.live, 0);
}

static void a_removed_model_gives_its_memory_back(void **state)
{
    (void)state;
    test_allocator allocator = {0};
    const sgi_host host = test_host(&allocator, 1);
    fixture f;
    assert_ok(fixture_open(&f, &host, &error));
    long live = 0;
    for (int round = 0; round < 80; round++) {
        uint32_t model = puppet_add(f.runtime), object = 0;
        assert_ok(sgi_object_spawn(f.runtime, model, NULL, &object, &error));
        assert_ok(sgi_runtime_update(f.runtime));
        assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, picture, &error));
        assert_int_equal(sgi_asset_remove(f.runtime, model, NULL), SGI_ERROR_ARGUMENT);
        assert_ok(sgi_object_remove(f.runtime, object, &error));
        assert_ok(sgi_asset_remove(f.runtime, model, &error));
        assert_int_equal(sgi_object_spawn(f.runtime, model, NULL, &object, NULL),
                         SGI_ERROR_ARGUMENT);
        assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, picture, &error));
        if (round > 70) /* by then the cache of fitted shapes is full */
            assert_int_equal(allocator.live, live);
        live = allocator.live;
    }
    fixture_close(&f);
}

static sgi_result add_one_of_each(const fixture *f, const sgi_level *source, sgi_error *error)
{
    sgi_runtime *gi = f->runtime;
    const sgi_mesh mesh = puppet_mesh();
    const sgi_mesh_pose pose = {.struct_size = sizeof pose, .positions = mesh.positions};
    sgi_material material = puppet_material(1, 1, 1);
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    uint32_t model = 0, materials[2] = {0}, handle = 0;
    material.alpha_mode = SGI_ALPHA_MASK;
    SGI_TRY(sgi_model_add(gi, source, &model, error));
    SGI_TRY(sgi_object_spawn(gi, model, NULL, &renderer.object, error));
    SGI_TRY(sgi_image_add(gi, &(sgi_image){sizeof(sgi_image), 1, 1, 4, "rgba"},
                          &material.base_color_texture.image, error));
    SGI_TRY(sgi_material_add(gi, &material, &materials[1], error));
    SGI_TRY(sgi_mesh_add(gi, &mesh, &renderer.mesh, error));
    SGI_TRY(sgi_renderer_add(gi, &renderer, materials, &handle, error));
    SGI_TRY(sgi_renderer_deform(gi, handle, &pose, error));
    SGI_TRY(sgi_pipeline_add_mesh(f->pipeline, &mesh, &material, &handle, error));
    SGI_TRY(sgi_pipeline_deform_mesh(f->pipeline, handle, &pose, error));
    return fixture_draw(f, SGI_VIEW_ALBEDO, picture, error);
}

/* Small enough to start afresh for each allocation. */
static sgi_level *bake_room(void)
{
    sgi_scene *scene =
        test_scene(&(sgi_settings){.lightmap_resolution = 1, .realtime_resolution = 0.5f});
    test_add_object(scene, &(test_object){.shape = TEST_ROOM, .scale = {3, 3, 3}});
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT, .intensity = 1});
    return test_bake(scene, SGI_QUALITY_PREVIEW);
}

static void whichever_allocation_fails_the_game_goes_on(void **state)
{
    (void)state;
    sgi_scene *scene = puppet_scene();
    sgi_level *level = bake_room();
    bool reached = true;
    for (long nth = 1; reached; nth++) {
        test_allocator allocator = {0};
        const sgi_host host = test_host(&allocator, 1);
        fixture f = {.camera = {sizeof f.camera, .position = {0, 0, 1}}};
        assert_ok(sgi_runtime_create(level, &host, &f.runtime, &error));
        assert_ok(sgi_pipeline_create(f.runtime, &host, &f.pipeline, &error));
        uint32_t before = sgi_renderer_list(f.runtime, SGI_NONE, NULL, 0);
        allocator.fail_at = allocator.calls + nth;
        sgi_result result = add_one_of_each(&f, sgi_scene_contents(scene), NULL);
        assert_true(result == SGI_OK || result == SGI_ERROR_MEMORY);
        reached = allocator.calls >= allocator.fail_at;
        allocator.fail_at = 0;
        assert_int_not_equal(sgi_renderer_list(f.runtime, SGI_NONE, NULL, 0), before + 1);
        assert_ok(add_one_of_each(&f, sgi_scene_contents(scene), &error));
        fixture_close(&f);
        assert_int_equal(allocator.live, 0);
    }
    sgi_level_destroy(level);
    sgi_scene_destroy(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fifty_enemies_come_and_go_without_allocating),
        cmocka_unit_test(a_removed_model_gives_its_memory_back),
        cmocka_unit_test(whichever_allocation_fails_the_game_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
