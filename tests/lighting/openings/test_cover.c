/* Which openings a level has, and how far bodies shut them. */
#include "house.h"

static const sgi_settings COARSE = {.no_realtime_gi = true, .lightmap_resolution = 1};

static void finish(sgi_runtime *runtime, sgi_level *level)
{
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void any_house_has_its_doorways_and_a_door_anywhere_in_the_wall_shuts_them(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int i = 0; i < 12; i++) {
        const row_house house = {2, sgi_random_between(&random, 0, 360),
                                 i % 3 ? sgi_random_between(&random, 0.1f, 0.6f) : 0};
        sgi_level *level = test_bake(row_scene(&house, &COARSE), SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        assert_int_equal(sgi_level_count(level, SGI_KIND_OPENING), 2);
        sgi_opening_info info = {.struct_size = sizeof info};
        assert_ok(sgi_level_get_opening(level, 0, &info));
        assert_near(info.size[0], 2, 0.02);
        assert_near(info.size[1], 1, 0.02);
        assert_near(info.size[2], house.thickness, 0.01);
        assert_true(row_open_share(&house, runtime, 1) == 1.0f);

        float transform[16];
        row_leaf(&house, 1, 0, transform);
        uint32_t door = row_add_door(runtime, transform);
        for (int step = -2; step <= 2; step++) {
            float x = 3 + (float)step / 2 * (house.thickness / 2 + 0.02f);
            row_board(&house, (vec3s){{0.04f, 2.1f, 1.1f}}, (vec3s){{x, 1.05f, 0}}, 0, transform);
            row_move_door(runtime, door, transform);
            assert_true(row_open_share(&house, runtime, 1) == 0.0f);
            assert_true(row_open_share(&house, runtime, 2) == 1.0f);
        }
        assert_ok(sgi_occluder_remove(runtime, door, &error));
        assert_ok(sgi_runtime_update(runtime));
        assert_true(row_open_share(&house, runtime, 1) == 1.0f);
        finish(runtime, level);
    }
}

static void sliding_and_double_doors_pass_what_they_leave_free(void **state)
{
    (void)state;
    const row_house house = {1, 30, 0};
    sgi_level *level = test_bake(row_scene(&house, &COARSE), SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    float transform[16];
    row_leaf(&house, 1, 0, transform);
    uint32_t door = row_add_door(runtime, transform);
    for (int i = 0; i < 5; i++) {
        row_leaf(&house, 1, 0.2f * (float)i, transform);
        row_move_door(runtime, door, transform);
        assert_near(row_open_share(&house, runtime, 1), 0.2 * i, 0.03);
    }
    row_leaf(&house, 1, 0.5f, transform);
    row_move_door(runtime, door, transform);
    row_add_door(runtime, transform);
    assert_near(row_open_share(&house, runtime, 1), 0.5, 0.03);
    row_leaf(&house, 1, -0.5f, transform);
    row_move_door(runtime, door, transform);
    assert_true(row_open_share(&house, runtime, 1) == 0.0f);
    finish(runtime, level);
}

/* A door that swings, rises like a portcullis, and is carried off, each in 500 steps. */
static void no_motion_makes_the_share_jump(void **state)
{
    (void)state;
    const row_house house = {1, 30, 0.2f};
    sgi_level *level = test_bake(row_scene(&house, &COARSE), SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    float transform[16];
    row_leaf(&house, 1, 0, transform);
    uint32_t door = row_add_door(runtime, transform);
    for (int motion = 0; motion < 3; motion++) {
        float before = 0;
        for (int step = 0; step <= 500; step++) {
            float t = (float)step / 500, swing = motion == 0 ? 0.5f * SGI_PI * t : 0;
            vec3s middle = {{3 - 0.5f * sinf(swing) - (motion == 2 ? 0.8f * t : 0),
                             motion == 1 ? 1 + 2.2f * t : 1, 0.5f * cosf(swing) - 0.5f}};
            row_board(&house, (vec3s){{0.04f, 2, 1}}, middle, -glm_deg(swing), transform);
            row_move_door(runtime, door, transform);
            float share = row_open_share(&house, runtime, 1);
            assert_near(share, before, 0.012);
            before = share;
        }
        assert_true(before > 0.7f);
    }
    finish(runtime, level);
}

static void glass_grilles_and_what_is_left_out_of_gi_are_not_solid(void **state)
{
    (void)state;
    const row_house house = {1, 0, 0.2f};
    sgi_scene *scene = row_scene(&house, &COARSE);
    test_object leaf = row_block(&house, (sgi_box){{2.98f, 0, -0.5f}, {3.02f, 2, 0.5f}});
    leaf.renderer.dynamic = true;
    uint32_t door = test_add_object(scene, &leaf), glass = 0;
    const sgi_material clear = {
        .struct_size = sizeof clear, .base_color = {1, 1, 1, 0.1f}, .alpha_mode = SGI_ALPHA_BLEND};
    assert_ok(sgi_scene_add_material(scene, "glass", &clear, &glass, &error));
    const uint32_t pixels[4] = {UINT32_MAX, 0, 0, 0};
    const sgi_image bars = {
        .struct_size = sizeof bars, .width = 2, .height = 2, .data = pixels, .size = sizeof pixels};
    sgi_material masked = {.struct_size = sizeof masked,
                           .base_color = {1, 1, 1, 1},
                           .alpha_mode = SGI_ALPHA_MASK,
                           .alpha_cutoff = 0.5f};
    uint32_t grille = 0, uncut = 0;
    assert_ok(sgi_scene_add_material(scene, "uncut", &masked, &uncut, &error));
    assert_ok(sgi_scene_add_image(scene, "bars", &bars, &masked.base_color_texture.image, &error));
    assert_ok(sgi_scene_add_material(scene, "grille", &masked, &grille, &error));
    const float corners[6][3] = {{3, 0, -0.5f}, {3, 0, 0.5f}, {3, 2, 0.5f},
                                 {3, 0, -0.5f}, {3, 2, 0.5f}, {3, 2, -0.5f}};
    const float uvs[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    const sgi_mesh card = {.struct_size = sizeof card,
                           .vertex_count = 6,
                           .triangle_count = 2,
                           .positions = {corners, 0},
                           .uv0 = {uvs, 0}};
    sgi_renderer hidden = {.struct_size = sizeof hidden, .dynamic = true, .hidden = true};
    uint32_t gate = 0;
    assert_ok(sgi_scene_add_mesh(scene, "card", &card, &hidden.mesh, &error));
    assert_ok(sgi_scene_add_renderer(scene, "gate", &hidden, &grille, &gate, &error));
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    assert_true(row_open_share(&house, runtime, 1) == 0.0f);
    for (int on = 1; on >= 0; on--) {
        assert_ok(sgi_renderer_set_flags(runtime, door, SGI_FLAG_NO_GI, on, &error));
        assert_ok(sgi_runtime_update(runtime));
        assert_true(row_open_share(&house, runtime, 1) == (float)on);
    }
    assert_ok(sgi_renderer_set_material(runtime, door, 0, glass, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_true(row_open_share(&house, runtime, 1) == 1.0f);
    assert_ok(sgi_renderer_set_material(runtime, door, 0, uncut, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_true(row_open_share(&house, runtime, 1) == 0.0f);
    assert_ok(sgi_renderer_set_flags(runtime, door, SGI_FLAG_HIDDEN, true, &error));
    assert_ok(sgi_renderer_set_flags(runtime, gate, SGI_FLAG_HIDDEN, false, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(row_open_share(&house, runtime, 1), 0.75, 0.06);
    finish(runtime, level);
}

static void a_named_opening_is_kept_and_not_found_twice(void **state)
{
    (void)state;
    const row_house house = {1, 0, 0.2f};
    sgi_scene *scene = row_scene(&house, &COARSE);
    sgi_object box = {.struct_size = sizeof box, .position = {3, 1, 0}, .scale = {0.2f, 2, 1}};
    assert_ok(sgi_scene_add_opening(scene, &box, &error));
    box.position[0] = 1.5f;
    assert_ok(sgi_scene_add_opening(scene, &box, &error));
    box.scale[0] = 1;
    assert_int_equal(sgi_scene_add_opening(scene, &box, NULL), SGI_ERROR_ARGUMENT);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_opening_info info = {.struct_size = sizeof info};
    assert_int_equal(sgi_level_count(level, SGI_KIND_OPENING), 2);
    assert_ok(sgi_level_get_opening(level, 1, &info));
    assert_near(info.center[0], 1.5, 1e-6);
    assert_near(fabsf(info.axes[2][0]), 1, 1e-6);
    sgi_level_destroy(level);
}

/* Its doorway is so much of its surface that it is one cell with its room. */
static void a_cupboard_has_an_opening(void **state)
{
    (void)state;
    const row_house house = {1, 20, 0.2f};
    const sgi_box boards[] = {{{0.1f, 0, -0.55f}, {1.1f, 2.5f, -0.5f}},
                              {{0.1f, 0, 0.5f}, {1.1f, 2.5f, 0.55f}},
                              {{1.05f, 2.1f, -0.5f}, {1.1f, 2.5f, 0.5f}}};
    sgi_scene *scene = row_scene(&house, &COARSE);
    for (int i = 0; i < 3; i++) {
        test_object board = row_block(&house, boards[i]);
        test_add_object(scene, &board);
    }
    test_object leaf = row_block(&house, (sgi_box){{1.1f, 0, -0.55f}, {1.13f, 2.15f, 0.55f}});
    leaf.renderer.dynamic = true;
    test_add_object(scene, &leaf);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    float share = 1;
    assert_int_equal(sgi_level_count(level, SGI_KIND_OPENING), 2);
    assert_ok(sgi_opening_get_open_share(runtime, 1, &share));
    assert_true(share == 0.0f);
    finish(runtime, level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_house_has_its_doorways_and_a_door_anywhere_in_the_wall_shuts_them),
        cmocka_unit_test(sliding_and_double_doors_pass_what_they_leave_free),
        cmocka_unit_test(no_motion_makes_the_share_jump),
        cmocka_unit_test(glass_grilles_and_what_is_left_out_of_gi_are_not_solid),
        cmocka_unit_test(a_named_opening_is_kept_and_not_found_twice),
        cmocka_unit_test(a_cupboard_has_an_opening),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
