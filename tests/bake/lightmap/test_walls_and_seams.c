/* What bilinear filtering makes of texels at walls, in solids and along seams. */
#include "bake/lightmap/baked.h"

enum { TRIALS = 12, POINTS_A_SIDE = 24 };

static const sgi_light SUN = {.mode = SGI_MODE_BAKED, .direction = {0, -1, 0}, .intensity = 100};

/* A box that stands in the floor, at a random place and turn. */
static test_object random_box(sgi_random *random, test_shape shape, bool double_sided)
{
    float x = sgi_random_unit(random) * 0.3f, z = sgi_random_unit(random) * 0.3f;
    return (test_object){.shape = shape,
                         .position = {x, 0.9f, z},
                         .rotation = {0, sgi_random_between(random, 0, 90), 0},
                         .scale = {2, 2, 2},
                         .double_sided = double_sided};
}

/* The floor along the box's outline, corners included, at `reach` from its middle. */
static void assert_outline(baked b, const test_object *box, float reach, float expected,
                           float within)
{
    for (int i = 0; i < 4 * POINTS_A_SIDE; i++) {
        int side = i / POINTS_A_SIDE;
        float turn = (box->rotation[1] + 90.0f * (float)side) * SGI_PI / 180;
        float along = reach * (2.0f * (float)(i % POINTS_A_SIDE) / POINTS_A_SIDE - 1);
        assert_near(baked_on_floor(b, box->position[0] + reach * cosf(turn) + along * sinf(turn),
                                   box->position[2] - reach * sinf(turn) + along * cosf(turn)),
                    expected, within);
    }
}

static void no_light_crosses_a_wall_of_no_thickness(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int trial = 0; trial < 8 * TRIALS; trial++) {
        sgi_scene *scene = baked_floor(4, 5);
        test_object room = random_box(&random, TEST_ROOM, trial % 2);
        test_add_object(scene, &room);
        test_add_light(scene, SUN);
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_outline(b, &room, 0.995f, 0, 0.05f);
        assert_near(baked_on_floor(b, -2.3f, -2.3f), 100, 0.5);
        baked_stop(b);
    }
}

/* Each point lies a fiftieth of a texel from the wall. */
static void the_foot_of_a_thin_wall_has_no_dark_line(void **state)
{
    (void)state;
    sgi_random random = {4};
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        sgi_scene *scene = baked_floor(4, 5);
        test_object room = random_box(&random, TEST_ROOM, true);
        test_add_object(scene, &room);
        test_add_light(scene, SUN);
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_outline(b, &room, 1.005f, 100, 1);
        baked_stop(b);
    }
}

static void a_level_with_a_cut_that_leads_outside_is_refused(void **state)
{
    (void)state;
    sgi_random random = {8};
    sgi_scene *scene = baked_floor(4, 5);
    test_object room = random_box(&random, TEST_ROOM, true);
    test_add_object(scene, &room);
    test_add_light(scene, SUN);
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    require(level->baked.cuts.count > 1);
    sgi_cell_cut *cut = SGI_END(level->baked.cuts) - 1;
    const sgi_cell_cut sound = *cut;
    for (int fault = 0; fault < 4; fault++) {
        cut->block = fault == 0 ? level->baked.texels.count - 2 : sound.block;
        cut->cell = fault == 1 ? level->baked.texels.count : fault == 2 ? 0 : sound.cell;
        cut->lines[1][2] = fault == 3 ? NAN : 0;
        sgi_error refusal = {0};
        assert_int_not_equal(sgi_level_validate(level, &refusal), SGI_OK);
        assert_non_null(strstr(refusal.message, "cut"));
    }
    sgi_level_destroy(level);
}

/* Two pieces of a kit overlap, and are sunk into two slabs that overlap too. */
static void pieces_that_overlap_leave_no_dark_spots(void **state)
{
    (void)state;
    sgi_random random = {5};
    for (int trial = 0; trial < TRIALS; trial++) {
        sgi_scene *scene = baked_scene(sgi_random_between(&random, 6, 20), SGI_MIXED_SHADOWMASK);
        float depth = sgi_random_between(&random, 0.08f, 0.6f);
        for (int piece = 0; piece < 4; piece++) {
            bool wall = piece >= 2;
            float x = (piece % 2 ? 1.0f : -1.0f) * sgi_random_between(&random, 0.7f, 0.98f);
            test_add_object(scene, &(test_object){.shape = TEST_BOX,
                                                  .position = {x, wall ? 0.9f : -0.1f,
                                                               wall ? -0.5f * depth : 0},
                                                  .scale = {2, wall ? 2 : 0.2f, wall ? depth : 2},
                                                  .double_sided = trial % 2});
        }
        test_add_light(
            scene, (sgi_light){.mode = SGI_MODE_BAKED, .direction = {0, -1, -1}, .intensity = 1});
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        for (int i = -40; i <= 40; i++) {
            float x = 0.02f * (float)i;
            assert_near(baked_at(b, i > 0, x, 0, 0.003f).irradiance[0], sqrt(0.5), 0.01);
            assert_near(baked_at(b, 2 + (i > 0), x, 0.003f, 0).irradiance[0], sqrt(0.5), 0.01);
        }
        baked_stop(b);
    }
}

static void a_rug_keeps_its_shadow_under_it(void **state)
{
    (void)state;
    sgi_random random = {6};
    for (int trial = 0; trial < TRIALS; trial++) {
        sgi_scene *scene = baked_floor(sgi_random_between(&random, 6, 16), 4);
        test_object rug = random_box(&random, TEST_QUAD, trial % 2);
        rug.position[1] = sgi_random_between(&random, 0.001f, 0.02f);
        test_add_object(scene, &rug);
        test_add_light(scene, SUN);
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_outline(b, &rug, 1.005f, 100, 1);
        baked_stop(b);
    }
}

static void a_crate_that_faces_inward_is_a_solid(void **state)
{
    (void)state;
    sgi_random random = {7};
    for (int trial = 0; trial < TRIALS; trial++) {
        sgi_scene *scene = baked_floor(6, 5);
        test_object crate = random_box(&random, TEST_ROOM, false);
        float side = sgi_random_between(&random, 0.5f, 2.5f);
        crate.scale[0] = crate.scale[1] = crate.scale[2] = side;
        crate.position[1] = 0.49f * side;
        test_add_object(scene, &crate);
        test_add_light(scene, SUN);
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_outline(b, &crate, 0.5f * side + 0.005f, 100, 1);
        baked_stop(b);
    }
}

static void texels_in_a_solid_leave_no_dark_fringe(void **state)
{
    (void)state;
    sgi_random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        sgi_scene *scene = baked_floor(4, 5);
        test_object crate = random_box(&random, TEST_BOX, trial % 2);
        if (trial % 3 == 0)
            crate.position[1] = 1.002f; /* it hovers */
        test_add_object(scene, &crate);
        test_add_light(scene, SUN);
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_outline(b, &crate, 1.005f, 100, 1);
        baked_stop(b);
    }
}

/* The lamp inside makes the plinth's inner sides count as visible. */
static void a_cramped_cavity_leaves_no_dark_fringe(void **state)
{
    (void)state;
    sgi_random random = {3};
    sgi_scene *scene = baked_floor(16, 4);
    test_object plinth = random_box(&random, TEST_BOX, true);
    plinth.position[1] = 0;
    plinth.scale[1] = 0.08f;
    test_add_object(scene, &plinth);
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT, .position = {0, 0.02f, 0}});
    test_add_light(scene, SUN);
    baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
    assert_outline(b, &plinth, 1.005f, 100, 1);
    baked_stop(b);
}

static void a_wide_lamp_does_not_shine_through_the_wall_beside_it(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(4, 5);
    test_object room = {.shape = TEST_ROOM, .position = {0, 0.9f, 0}, .scale = {2, 2, 2}};
    test_add_object(scene, &room);
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                      .mode = SGI_MODE_BAKED,
                                      .position = {1.05f, 1, 0},
                                      .intensity = 100,
                                      .radius = 0.5f});
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    assert_outline(b, &room, 0.8f, 0, 0);
    baked_stop(b);
}

static void instances_with_different_grids_meet_without_a_seam(void **state)
{
    (void)state;
    sgi_scene *scene = baked_scene(8, SGI_MIXED_SHADOWMASK);
    test_add_object(scene, &(test_object){.position = {-0.5f, 0, 0}});
    test_add_object(scene,
                    &(test_object){.position = {0.5f, 0, 0}, .renderer.lightmap_scale = 0.7f});
    test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                      .mode = SGI_MODE_BAKED,
                                      .position = {0.2f, 0.4f, 0},
                                      .intensity = 1});
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    for (int i = -9; i <= 9; i++) {
        float left = baked_at(b, 0, 0, 0, 0.05f * (float)i).irradiance[0];
        assert_near(baked_at(b, 1, 0, 0, 0.05f * (float)i).irradiance[0], left, 0.03 * left);
    }
    baked_stop(b);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_light_crosses_a_wall_of_no_thickness),
        cmocka_unit_test(the_foot_of_a_thin_wall_has_no_dark_line),
        cmocka_unit_test(a_level_with_a_cut_that_leads_outside_is_refused),
        cmocka_unit_test(pieces_that_overlap_leave_no_dark_spots),
        cmocka_unit_test(a_rug_keeps_its_shadow_under_it),
        cmocka_unit_test(a_crate_that_faces_inward_is_a_solid),
        cmocka_unit_test(texels_in_a_solid_leave_no_dark_fringe),
        cmocka_unit_test(a_cramped_cavity_leaves_no_dark_fringe),
        cmocka_unit_test(a_wide_lamp_does_not_shine_through_the_wall_beside_it),
        cmocka_unit_test(instances_with_different_grids_meet_without_a_seam),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
