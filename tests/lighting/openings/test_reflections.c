/* Reflections behind walls and doors, with automatic probes. Only the sky gives light. */
#include "house.h"
#include "support/gloss.h"

static const float SKY = 100;

/* On the floor of room 0 or 1, up to its walls, or in its air. */
static test_gloss any_point(const row_house *house, int room, bool moves, sgi_random *random)
{
    const float gap = moves ? 0.2f : 0.01f, start = house->thickness / 2 + gap;
    const float x = glm_clamp(sgi_random_between(random, -0.3f, 3.3f), start, 3 - start);
    const float z = glm_clamp(sgi_random_between(random, -1.8f, 1.8f), gap - 1.5f, 1.5f - gap);
    test_gloss point = {.position =
                            row_place(house, 3 * (float)room + x,
                                      moves ? sgi_random_between(random, 0.2f, 2.3f) : 0, z),
                        .normal = {{0, 1, 0}},
                        .roughness = 0.6f * sgi_random_unit(random),
                        .moves = moves};
    point.target = glms_vec3_add(point.position, (vec3s){{sgi_random_between(random, -1, 1), 0.3f,
                                                          sgi_random_between(random, -1, 1)}});
    return point;
}

/* With no irradiance to dim it, only the choice of probes keeps the day out. */
static void assert_dark(const row_house *house, const sgi_runtime *runtime, int room)
{
    sgi_random random = {7};
    double mean = 0;
    for (int i = 0; i < 2000; i++) {
        test_gloss point = any_point(house, room, i % 2, &random);
        sgi_probe light;
        assert_ok(sgi_probe_sample(runtime, point.position.raw, NULL, &light));
        /* A moving thing follows the light probes, which leak in one corner. */
        if (!point.moves || light.sh.c[9] < 0.01f * SKY)
            mean += test_reflection(runtime, point).y / 2000;
        point.irradiance = &(float){0};
        assert_near(test_reflection(runtime, point).y, 0, 1e-6);
    }
    /* Half of this is in the lightmaps, beside a wall of no thickness. */
    assert_near(mean, 0, (house->thickness > 0 ? 0.002 : 0.004) * SKY);
}

static void the_day_shows_through_an_open_door_and_through_no_wall(void **state)
{
    (void)state;
    for (int sheets = 0; sheets < 2; sheets++) {
        const row_house house = {2, 17, sheets ? 0 : 0.1f};
        sgi_scene *scene =
            row_scene(&house, &(sgi_settings){.no_realtime_gi = true, .lightmap_resolution = 4});
        test_set_sky(scene, SKY, SGI_MODE_BAKED);
        assert_ok(sgi_scene_set_reflection_spacing(scene, 4, &error));
        sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
        sgi_runtime *runtime = test_run(level);
        const test_gloss by_door = {.position = row_place(&house, 4.5f, 0, 0.2f),
                                    .normal = {{0, 1, 0}},
                                    .target = row_place(&house, 6, 1.6f, 0)};
        assert_true(test_reflection(runtime, by_door).y > 0.4 * SKY);

        float leaf[16];
        row_leaf(&house, 1, 0, leaf);
        const uint32_t door = row_add_door(runtime, leaf);
        assert_dark(&house, runtime, 0);
        assert_true(test_reflection(runtime, by_door).y > 0.4 * SKY);

        row_leaf(&house, 2, 0, leaf);
        row_move_door(runtime, door, leaf);
        assert_near(test_reflection(runtime, by_door).y, 0, 0.001 * SKY);
        assert_dark(&house, runtime, 1);
        sgi_runtime_destroy(runtime);
        sgi_level_destroy(level);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_day_shows_through_an_open_door_and_through_no_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
