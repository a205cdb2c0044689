#include "base/maths.h"
#include "support/imports.h"

#define BOX(x, y, z) \
    "v 0 0 0\nv 0 0 " #z "\nv " #x " 0 " #z "\nv " #x " 0 0\n" \
    "v 0 " #y " 0\nv 0 " #y " " #z "\nv " #x " " #y " " #z "\nv " #x " " #y " 0\n"
#define INNER_WALLS "f 1 2 3 4\nf 1 5 6 2\nf 3 7 8 4\nf 4 8 5 1\n"
#define FOURTH_WALL "f 2 6 7 3\n"
#define CEILING "f 8 7 6 5\n"

static void a_yard_is_seen_from_inside_along_its_length_with_sun_on_its_floor(void **state)
{
    (void)state;
    test_write("yard.obj", BOX(30, 10, 6) INNER_WALLS FOURTH_WALL);
    test_imported in = test_import("yard.obj", NULL);
    sgi_camera camera = test_camera(in.level, 0);
    assert_near(camera.position[1], 1.7, 0.2);
    assert_near(camera.position[2], 3, 2.5);
    assert_near(camera.position[0], 15, 15);
    assert_true(fabsf(camera.target[0] - camera.position[0]) > 15);
    sgi_light sun = test_light(in.level, "sun");
    assert_true(sun.mode == SGI_MODE_REALTIME && sun.direction[1] < 0);
    assert_true(fabsf(sun.direction[2] / sun.direction[1]) * 10 < 6);
    sgi_scene_destroy(in.scene);
}

static void a_room_that_lacks_a_wall_is_seen_through_it(void **state)
{
    (void)state;
    test_write("set.obj", BOX(500, 500, 500) INNER_WALLS CEILING);
    test_imported in = test_import("set.obj", NULL);
    assert_true(test_camera(in.level, 0).position[2] > 500);
    assert_near(test_camera(in.level, 0).position[0], 250, 1);
    sgi_scene_destroy(in.scene);
}

static void a_solid_is_framed_from_outside_at_any_scale(void **state)
{
    (void)state;
    test_write("solid.obj",
               BOX(1, 1, 1) "f 4 3 2 1\nf 2 6 5 1\nf 4 8 7 3\nf 1 5 8 4\nf 3 7 6 2\nf 5 6 7 8\n");
    const char *const scales[] = {"objects.solid.scale=0.001", "objects.solid.scale=10",
                                  "objects.solid.scale=-5000"};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        test_imported in = test_import("solid.obj", EDITS(scales[i], "lights.sun.intensity=2"));
        sgi_camera camera = test_camera(in.level, 0);
        sgi_level_info info = test_info(in.level);
        float diagonal = glms_vec3_distance(sgi_v3(info.bounds_min), sgi_v3(info.bounds_max));
        float frame = 2 * tanf(glm_rad(camera.fov / 2)) *
                      glms_vec3_distance(sgi_v3(camera.position), sgi_v3(camera.target));
        assert_near(frame / diagonal, 1.2, 0.4);
        assert_near(test_light(in.level, "sun").intensity, 2, 0);
        sgi_scene_destroy(in.scene);
    }
}

static void the_hollow_under_a_double_sided_floor_is_no_room(void **state)
{
    (void)state;
    /* A foundation that faces out, 3 m high, with a smaller room on it. */
    test_write(
        "house.obj",
        BOX(20, 3,
            20) "f 4 3 2 1\nf 2 6 5 1\nf 4 8 7 3\nf 1 5 8 4\nf 3 7 6 2\n"
                "f 5 6 7 8\nv 0 3 0\nv 0 3 20\nv 20 3 20\nv 20 3 0\nf 12 11 10 9\n"
                "v 5 3 5\nv 5 3 15\nv 15 3 15\nv 15 3 5\nv 5 6 5\nv 5 6 15\nv 15 6 15\nv 15 6 5\n"
                "f 13 17 18 14\nf 15 19 20 16\nf 16 20 17 13\nf 14 18 19 15\nf 20 19 18 17\n");
    test_imported in = test_import("house.obj", EDITS("objects.house.material.double_sided=true"));
    assert_near(test_camera(in.level, 0).position[1], 3 + 1.7, 0.3);
    sgi_scene_destroy(in.scene);
}

#define CLOSED INNER_WALLS FOURTH_WALL CEILING

static void a_closed_level_gets_a_lamp_in_each_room(void **state)
{
    (void)state;
    test_write("cellar.obj", BOX(16, 3, 6) CLOSED "v 8 0 0\nv 8 0 6\nv 8 3 6\nv 8 3 0\n"
                                                  "f 9 10 11 12\nf 12 11 10 9\n");
    test_imported in = test_import("cellar.obj", NULL);
    assert_int_equal(sgi_level_count(in.level, SGI_KIND_LIGHT), 3);
    sgi_light lamps[2] = {test_light(in.level, "lamp"), test_light(in.level, "lamp 2")};
    assert_true((lamps[0].position[0] < 8) != (lamps[1].position[0] < 8));
    for (int i = 0; i < 2; i++) {
        assert_near(lamps[i].position[1], 2.2, 0.6);
        assert_near(lamps[i].intensity / (3.5 * 3.5), 2, 1); /* on a wall */
    }
    sgi_scene_destroy(in.scene);
}

static void a_room_that_its_emitter_lights_gets_no_sun_but_one_with_a_pilot_light_does(void **state)
{
    (void)state;
    test_write("glow.obj", "mtllib glow.mtl\n" BOX(4, 4, 4) INNER_WALLS CEILING
               "v 1.5 3.9 1.5\nv 2.5 3.9 1.5\nv 2.5 3.9 2.5\nv 1.5 3.9 2.5\n"
               "usemtl glow\nf 9 10 11 12\n");
    for (uint32_t dim = 0; dim < 2; dim++) {
        test_write("glow.mtl", dim ? "newmtl glow\nKe 0.1 0.1 0.1\n" : "newmtl glow\nKe 9 9 9\n");
        test_imported in = test_import("glow.obj", NULL);
        assert_int_equal(sgi_level_count(in.level, SGI_KIND_LIGHT), dim);
        sgi_scene_destroy(in.scene);
    }
}

static void a_vast_ground_does_not_push_the_camera_away(void **state)
{
    (void)state;
    test_write("hut.obj", BOX(4, 3, 4) "f 2 6 5 1\nf 4 8 7 3\nf 1 5 8 4\nf 3 7 6 2\nf 5 6 7 8\n"
                                       "v -900 0 -900\nv -900 0 900\nv 900 0 900\nv 900 0 -900\n"
                                       "f 9 10 11 12\n");
    test_imported in = test_import("hut.obj", NULL);
    sgi_camera camera = test_camera(in.level, 0);
    assert_near(glms_vec3_distance(sgi_v3(camera.position), (vec3s){{2, 1.5f, 2}}), 11, 5);
    assert_true(camera.position[1] > 1);
    sgi_scene_destroy(in.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_yard_is_seen_from_inside_along_its_length_with_sun_on_its_floor),
        cmocka_unit_test(a_room_that_lacks_a_wall_is_seen_through_it),
        cmocka_unit_test(the_hollow_under_a_double_sided_floor_is_no_room),
        cmocka_unit_test(a_solid_is_framed_from_outside_at_any_scale),
        cmocka_unit_test(a_closed_level_gets_a_lamp_in_each_room),
        cmocka_unit_test(
            a_room_that_its_emitter_lights_gets_no_sun_but_one_with_a_pilot_light_does),
        cmocka_unit_test(a_vast_ground_does_not_push_the_camera_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
