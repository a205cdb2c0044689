/* The runtime and the renderer on a host's allocator and threads. */
#include "base/error.h"
#include "support/check.h"
#include "support/fixture.h"
#include "support/hosts.h"

#include <pthread.h>

static sgi_result move_lamp(const fixture *f, float x, sgi_error *error)
{
    sgi_light lamp = {.struct_size = sizeof lamp};
    SGI_TRY(sgi_light_get(f->runtime, f->lamp, &lamp));
    lamp.position[0] = x;
    return sgi_light_set(f->runtime, f->lamp, &lamp, error);
}

static sgi_result play(const fixture *f, float rgb[FIXTURE_FLOATS], sgi_error *error)
{
    static const float corners[9] = {0, 1, 0, 1, 1, 0, 0, 2, 0}, pixel[3] = {1, 2, 3};
    const sgi_mesh mesh = {.struct_size = sizeof mesh,
                           .vertex_count = 3,
                           .triangle_count = 1,
                           .positions = {corners, 0}};
    const sgi_material material = {.struct_size = sizeof material, .base_color = {1, 1, 1, 1}};
    const sgi_light torch = {.struct_size = sizeof torch,
                             .type = SGI_LIGHT_SPOT,
                             .position = {0, 3, 2},
                             .direction = {0, -1, -1},
                             .color = {1, 1, 1},
                             .intensity = 9,
                             .outer_angle = 40};
    const sgi_occluder ball = {.struct_size = sizeof ball, .shape = SGI_SHAPE_SPHERE};
    const sgi_sky sky = {.struct_size = sizeof sky, .type = SGI_SKY_IMAGE, .intensity = 0.1f};
    uint32_t index = 0;
    SGI_TRY(sgi_light_add(f->runtime, &torch, &index, error));
    SGI_TRY(sgi_occluder_add(f->runtime, &ball, &index, error));
    SGI_TRY(sgi_sky_set(f->runtime, &sky, &(sgi_sky_image){1, 1, pixel}, error));
    SGI_TRY(sgi_pipeline_add_mesh(f->pipeline, &mesh, &material, &index, error));
    SGI_TRY(sgi_runtime_update(f->runtime));
    return fixture_draw(f, SGI_VIEW_FINAL, rgb, error);
}

static sgi_result whole_life(const sgi_host *host, void *rgb, sgi_error *error)
{
    fixture f;
    sgi_result result = fixture_open(&f, host, error);
    if (result == SGI_OK)
        result = play(&f, rgb, error);
    fixture_close(&f);
    return result;
}

static void each_allocation_may_fail_with_a_clean_error_and_no_leak(void **state)
{
    (void)state;
#ifndef SOFTGI_PROGRAM
    skip(); /* Under emulation or TSan it takes minutes, and shows nothing more. */
#endif
    float rgb[FIXTURE_FLOATS];
    assert_true(test_fail_each_allocation(whole_life, rgb) > 50);
}

static void run_backwards(void *user, uint32_t count, sgi_task_fn *task, void *context)
{
    (void)user;
    while (count-- > 0)
        task(context, count);
}

static void threads_and_job_systems_give_the_same_picture(void **state)
{
    (void)state;
    float alone[FIXTURE_FLOATS], together[FIXTURE_FLOATS];
    assert_ok(whole_life(NULL, alone, &error));
    for (uint32_t threads = 2; threads <= 5; threads++) {
        sgi_host host = {.struct_size = sizeof host,
                         .threads = threads,
                         .parallel_for = threads == 5 ? run_backwards : NULL};
        assert_ok(whole_life(&host, together, &error));
        assert_memory_equal(alone, together, sizeof alone);
    }
}

static void a_frame_allocates_nothing(void **state)
{
    (void)state;
    test_allocator allocator = {0};
    sgi_host host = test_host(&allocator, 2);
    fixture f;
    float rgb[FIXTURE_FLOATS];
    assert_ok(fixture_open(&f, &host, &error));
    assert_ok(play(&f, rgb, &error));
    long calls = allocator.calls;
    for (int frame = 0; frame < 20; frame++) {
        f.camera.position[0] += 0.1f;
        assert_ok(move_lamp(&f, 0.1f * (float)frame, &error));
        assert_ok(sgi_runtime_set_time(f.runtime, 0.1 * frame, &error));
        assert_ok(sgi_runtime_update(f.runtime));
        assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, rgb, &error));
    }
    assert_int_equal(allocator.calls, calls);
    fixture_close(&f);
}

static void *solve(void *runtime)
{
    sgi_runtime_solve(runtime);
    return NULL;
}

static void a_frame_may_be_read_while_the_next_is_solved(void **state)
{
    (void)state;
    sgi_host host = {.struct_size = sizeof host, .threads = 2};
    fixture f;
    float before[FIXTURE_FLOATS], during[FIXTURE_FLOATS];
    assert_ok(fixture_open(&f, &host, &error));
    for (int frame = 0; frame < 10; frame++) {
        assert_ok(fixture_draw(&f, SGI_VIEW_INDIRECT, before, &error));
        assert_true(frame == 0 || test_image_error(before, during, FIXTURE_FLOATS) > 0);
        assert_ok(move_lamp(&f, frame % 2 ? 2.0f : 1.0f, &error));
        pthread_t solver;
        require(pthread_create(&solver, NULL, solve, f.runtime) == 0);
        assert_ok(fixture_draw(&f, SGI_VIEW_INDIRECT, during, &error));
        pthread_join(solver, NULL);
        assert_memory_equal(before, during, sizeof before);
        assert_ok(sgi_runtime_publish(f.runtime));
    }
    fixture_close(&f);
}

static void count_call(void *calls)
{
    ++*(int *)calls;
}

enum { FILM_FRAMES = 6 };

static void film(const sgi_host *host, bool overlapped, float (*frames)[FIXTURE_FLOATS])
{
    fixture f;
    int calls = 0;
    assert_ok(fixture_open(&f, host, &error));
    for (int i = 0; i < FILM_FRAMES; i++) {
        sgi_frame frame = {.struct_size = sizeof frame,
                           .width = FIXTURE_WIDTH,
                           .height = FIXTURE_HEIGHT,
                           .format = SGI_TARGET_RGB32F,
                           .pixels = frames[i],
                           .camera = &f.camera};
        assert_ok(move_lamp(&f, 0.3f * (float)i, &error));
        assert_ok(sgi_runtime_set_time(f.runtime, 0.1 * i, &error));
        if (overlapped) {
            assert_ok(sgi_pipeline_draw_and_update(f.pipeline, &frame, f.runtime, count_call,
                                                   &calls, &error));
            assert_int_equal(calls, i + 1);
        } else {
            assert_ok(sgi_pipeline_draw(f.pipeline, &frame, &error));
            assert_ok(sgi_runtime_update(f.runtime));
        }
    }
    fixture_close(&f);
}

static void overlapped_frames_are_those_of_drawing_and_then_updating(void **state)
{
    (void)state;
    static float in_turn[FILM_FRAMES][FIXTURE_FLOATS], overlapped[FILM_FRAMES][FIXTURE_FLOATS];
    film(NULL, false, in_turn);
    for (uint32_t threads = 1; threads <= 4; threads++) {
        sgi_host host = {.struct_size = sizeof host,
                         .threads = threads,
                         .parallel_for = threads == 3 ? run_backwards : NULL};
        film(&host, true, overlapped);
        assert_memory_equal(in_turn, overlapped, sizeof in_turn);
    }
}

static void an_overlapped_frame_that_fails_publishes_nothing(void **state)
{
    (void)state;
    fixture f;
    sgi_error why;
    sgi_runtime_stats before = {.struct_size = sizeof before}, after = before;
    const sgi_frame empty = {.struct_size = sizeof empty};
    assert_ok(fixture_open(&f, NULL, &error));
    assert_ok(move_lamp(&f, 2.0f, &error));
    assert_ok(sgi_runtime_get_stats(f.runtime, &before));
    assert_int_equal(sgi_pipeline_draw_and_update(f.pipeline, &empty, NULL, NULL, NULL, &why),
                     SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_pipeline_draw_and_update(f.pipeline, &empty, f.runtime, NULL, NULL, &why),
                     SGI_ERROR_ARGUMENT);
    assert_ok(sgi_runtime_get_stats(f.runtime, &after));
    assert_int_equal(after.revision, before.revision);
    fixture_close(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail_with_a_clean_error_and_no_leak),
        cmocka_unit_test(threads_and_job_systems_give_the_same_picture),
        cmocka_unit_test(a_frame_allocates_nothing),
        cmocka_unit_test(a_frame_may_be_read_while_the_next_is_solved),
        cmocka_unit_test(overlapped_frames_are_those_of_drawing_and_then_updating),
        cmocka_unit_test(an_overlapped_frame_that_fails_publishes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
