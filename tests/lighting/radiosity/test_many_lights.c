/* Many lights and bodies: what the solver keeps from step to step, and what it spares itself. */
#include "lighting/radiosity/rooms.h"
#include "lighting/radiosity/solver_state.h"

#include <string.h>

enum { LAMPS = 12, BOXES = 24 };

static sgi_level *rooms;
static uint32_t box_handles[BOXES]; /* in the runtime that was furnished last */

static sgi_light random_light(sgi_random *random)
{
    sgi_light light = {.struct_size = sizeof light,
                       .type = (sgi_light_type)sgi_random_below(random, 3),
                       .color = {1, 1, 1},
                       .intensity = (float)sgi_random_below(random, 4),
                       .range = 3.0f * (float)sgi_random_below(random, 3),
                       .outer_angle = 40};
    for (int i = 0; i < 3; i++) {
        light.position[i] = (2.0f * sgi_random_unit(random) - 1.0f) * (i ? 1.5f : 3.5f);
        light.direction[i] = sgi_random_unit(random) - 0.5f;
    }
    light.position[1] += 1.5f;
    return light;
}

static sgi_occluder box_at(float x, float y, float z, float size)
{
    return (sgi_occluder){.struct_size = sizeof(sgi_occluder),
                          .transform = {size, 0, 0, 0, 0, size, 0, 0, 0, 0, size, 0, x, y, z, 1}};
}

static sgi_occluder random_box(sgi_random *random)
{
    sgi_light place = random_light(random);
    return box_at(place.position[0], place.position[1], place.position[2],
                  0.2f + sgi_random_unit(random));
}

static sgi_runtime *furnish(const sgi_light *lamps, const sgi_occluder *boxes)
{
    sgi_runtime *runtime = test_run(rooms);
    for (int i = 0; i < LAMPS; i++)
        assert_ok(sgi_light_add(runtime, &lamps[i], NULL, &error));
    for (int i = 0; i < BOXES; i++)
        assert_ok(sgi_occluder_add(runtime, &boxes[i], &box_handles[i], &error));
    return runtime;
}

static void change_something(sgi_runtime *runtime, sgi_random *random, sgi_light *lamps,
                             sgi_occluder *boxes)
{
    uint32_t lamp = sgi_random_below(random, LAMPS), box = sgi_random_below(random, BOXES);
    uint32_t choice = sgi_random_below(random, 8);
    if (choice < 3) {
        if (choice == 0)
            lamps[lamp] = random_light(random);
        lamps[lamp].intensity = (float)sgi_random_below(random, 3);
        assert_ok(sgi_light_set(runtime, rooms->lights.count + lamp, &lamps[lamp], &error));
        return;
    }
    boxes[box] = random_box(random);
    if (choice == 3) {
        assert_ok(sgi_occluder_remove(runtime, box_handles[box], &error));
        assert_ok(sgi_occluder_add(runtime, &boxes[box], &box_handles[box], &error));
    } else {
        assert_ok(
            sgi_occluder_set_transform(runtime, box_handles[box], boxes[box].transform, &error));
    }
}

/* With and without a budget, and with a pool that has room for every light or for few. */
static void any_history_gives_the_direct_light_of_a_fresh_start(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 12; seed++) {
        sgi_random random = {seed};
        sgi_light lamps[LAMPS];
        sgi_occluder boxes[BOXES];
        for (int i = 0; i < LAMPS; i++)
            lamps[i] = random_light(&random);
        for (int i = 0; i < BOXES; i++)
            boxes[i] = random_box(&random);
        sgi_runtime *played = furnish(lamps, boxes);
        if (seed % 3 == 1)
            played->solver->pool.pages.capacity = 3 * played->solver->level_pages;
        if (seed % 2)
            assert_ok(sgi_runtime_set_budget(played, 1e-4f, lamps->position, &error));
        for (int step = 0; step < 40; step++) {
            for (uint32_t n = 1u << sgi_random_below(&random, 5); n > 0; n--)
                change_something(played, &random, lamps, boxes);
            assert_ok(sgi_runtime_update(played));
        }
        sgi_runtime *fresh = furnish(lamps, boxes);
        assert_ok(sgi_runtime_settle(played));
        assert_ok(sgi_runtime_settle(fresh));
        assert_true(get_stats(played).settled);
        const float *a = (float *)played->solver->direct, *b = (float *)fresh->solver->direct;
        for (size_t i = 0; i < (size_t)3 * SGI_BATCH * rooms->transport.groups.count; i++)
            assert_near(a[i], b[i], 1e-5 * b[i]);
        sgi_runtime_destroy(played);
        sgi_runtime_destroy(fresh);
    }
}

static void a_body_behind_a_wall_causes_no_work(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(rooms);
    sgi_occluder box = box_at(2, 1.5f, 0, 0.5f);
    assert_ok(sgi_occluder_add(runtime, &box, box_handles, &error));
    assert_ok(sgi_runtime_settle(runtime));
    assert_ok(sgi_occluder_set_transform(runtime, box_handles[0],
                                         box_at(3, 1.5f, 0, 0.5f).transform, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(runtime->solver->lights.at[0].shadow_triangles, 0);
    assert_int_equal(get_stats(runtime).lights_evaluated, 0);
    assert_int_equal(get_stats(runtime).systems_solved, 0);
    sgi_runtime_destroy(runtime);
}

static void one_body_that_moves_among_many_is_drawn_with_few_others(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(rooms);
    sgi_random random = {1};
    for (int i = 0; i < 1000; i++) {
        sgi_occluder box = box_at(-0.2f - 3.6f * sgi_random_unit(&random), 0.2f,
                                  2.4f * sgi_random_unit(&random) - 1.2f, 0.05f);
        assert_ok(sgi_occluder_add(runtime, &box, NULL, &error));
    }
    assert_ok(sgi_runtime_update(runtime));
    uint32_t all = runtime->solver->lights.at[0].shadow_triangles;
    assert_ok(sgi_runtime_settle(runtime));
    sgi_occluder near = box_at(-0.6f, 2.4f, 0, 0.5f);
    assert_ok(sgi_occluder_add(runtime, &near, NULL, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_in_range(runtime->solver->lights.at[0].shadow_triangles, 1, all / 100);
    sgi_runtime_destroy(runtime);
}

static void a_cache_holds_only_what_its_lamp_lights(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(rooms);
    const sgi_solver *solver = runtime->solver;
    assert_in_range(solver->pool.taken, 1, solver->level_pages * 2 / 3);
    assert_ok(sgi_light_remove(runtime, 0, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(solver->pool.taken, 0);
    sgi_runtime_destroy(runtime);
}

/* Flickers both lamps for eight updates, and gives the systems that were solved. */
static uint32_t flicker(sgi_runtime *runtime)
{
    uint32_t solved = 0;
    for (int step = 0; step < 8; step++) {
        for (uint32_t i = 0; i < 2; i++) {
            sgi_light lamp = get_light(runtime, i);
            lamp.intensity *= step % 2 ? 0.5f : 2.0f;
            assert_ok(sgi_light_set(runtime, i, &lamp, &error));
        }
        float before = light_at(runtime, 0, 0, 0, 0);
        assert_ok(sgi_runtime_update(runtime));
        assert_true((light_at(runtime, 0, 0, 0, 0) > before) == (step % 2 == 0));
        solved += get_stats(runtime).systems_solved;
    }
    return solved;
}

static void a_room_that_the_focus_cannot_see_is_solved_less_often(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(4.5f);
    for (int i = 0; i < 2; i++) {
        add_box(scene, TEST_ROOM, (float[]){20.0f * (float)i, 1.5f, 0}, (float[]){8, 3, 8}, 0.3f);
        test_add_light(scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                          .position = {20.0f * (float)i, 2, 0},
                                          .intensity = 10});
    }
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    uint32_t all = flicker(runtime);
    assert_ok(sgi_runtime_set_budget(runtime, 0, (float[]){0, 1.5f, 0}, &error));
    assert_in_range(flicker(runtime), all / 2, all * 7 / 8);
    for (int step = 0; step < 100; step++)
        assert_ok(sgi_runtime_update(runtime));
    assert_true(get_stats(runtime).settled);
    float near = light_at(runtime, 0, 0, 0, 0);
    assert_near(light_at(runtime, 1, 20, 0, 0), near, 0.05 * near);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_history_gives_the_direct_light_of_a_fresh_start),
        cmocka_unit_test(a_body_behind_a_wall_causes_no_work),
        cmocka_unit_test(one_body_that_moves_among_many_is_drawn_with_few_others),
        cmocka_unit_test(a_cache_holds_only_what_its_lamp_lights),
        cmocka_unit_test(a_room_that_the_focus_cannot_see_is_solved_less_often),
    };
    rooms = bake_two_rooms(NULL);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sgi_level_destroy(rooms);
    return failed;
}
