#include "support/check.h"
#include "support/puppet.h"
#include "support/scenes.h"

#include <string.h>

/* Object 1 is the level's own puppet. The spawned one stands at z = 10. */
typedef struct stage {
    sgi_level *level;
    sgi_runtime *gi;
    uint32_t model, puppet, parts[2];
} stage;

static int set_up(void **state)
{
    static stage s;
    sgi_level *baked = test_bake(puppet_scene(), SGI_QUALITY_NONE);
    size_t size = sgi_level_file_size(baked);
    void *file = malloc(size);
    assert_ok(sgi_level_save_memory(baked, file, size, &error));
    assert_ok(sgi_level_load_memory(file, size, NULL, &s.level, &error));
    sgi_level_destroy(baked);
    free(file);
    s.gi = test_run(s.level);
    assert_ok(sgi_model_add(s.gi, s.level, &s.model, &error));
    assert_ok(sgi_object_spawn(s.gi, s.model, puppet_place(0, 0, 10, 1).m, &s.puppet, &error));
    assert_int_equal(sgi_renderer_list(s.gi, s.puppet, s.parts, 2), 2);
    *state = &s;
    return 0;
}

static int tear_down(void **state)
{
    stage *s = *state;
    sgi_runtime_destroy(s->gi);
    sgi_level_destroy(s->level);
    return 0;
}

static void assert_centre(const stage *s, uint32_t renderer, float x, float y, float z)
{
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    assert_ok(sgi_renderer_get_pose(s->gi, renderer, &pose));
    const float expected[3] = {x, y, z}, *m = pose.world, *p = pose.positions;
    for (int i = 0; i < 3; i++) {
        float middle = m[12 + i];
        for (int axis = 0; axis < 3; axis++)
            middle += m[4 * axis + i] * (p[axis] + p[6 + axis]) / 2;
        assert_near(middle, expected[i], 1e-4);
        assert_near((pose.bounds_min[i] + pose.bounds_max[i]) / 2, expected[i], 1e-4);
    }
}

static void at(const stage *s, double seconds)
{
    assert_ok(sgi_runtime_set_time(s->gi, seconds, &error));
}

static void play(const stage *s, uint32_t object, sgi_playback playback)
{
    playback.struct_size = sizeof playback;
    assert_ok(sgi_object_play(s->gi, object, &playback, &error));
}

static sgi_playback playing(const stage *s)
{
    sgi_playback playback = {.struct_size = sizeof playback};
    assert_ok(sgi_object_get_playback(s->gi, s->puppet, &playback));
    return playback;
}

static void each_object_has_its_own_clip_time_and_speed(void **state)
{
    const stage *s = *state;
    uint32_t late = 0, body = 0;
    at(s, 0.5);
    assert_ok(sgi_object_spawn(s->gi, s->model, NULL, &late, &error));
    sgi_renderer_list(s->gi, late, &body, 1);
    play(s, s->puppet, (sgi_playback){.clip = "slide", .time = 0.25f, .speed = 2});
    assert_centre(s, s->parts[0], 0.5f, 0, 10.25f);
    at(s, 0.75);
    assert_centre(s, 0, 0, 1.5f, 0);
    assert_centre(s, body, 0, 0.5f, 0);
    assert_centre(s, s->parts[0], 1.5f, 0, 10.75f);
    assert_centre(s, s->parts[1], 2.5f, 0, 10);
    play(s, 1, (sgi_playback){.clip = "slide", .time = 0.5f, .paused = 1});
    at(s, 100.25);
    assert_centre(s, 0, 1, 0, 0.5f);
}

static void a_clip_that_plays_once_holds_its_last_pose(void **state)
{
    const stage *s = *state;
    play(s, s->puppet, (sgi_playback){.once = 1});
    at(s, 7);
    assert_centre(s, s->parts[0], 0, 4, 10);
    assert_string_equal(playing(s).clip, "rise");
    assert_true(playing(s).time == 2 && playing(s).duration == 2);
    assert_ok(sgi_object_set_speed(s->gi, s->puppet, -1, &error));
    at(s, 7.5);
    assert_centre(s, s->parts[0], 0, 3, 10);
    assert_ok(sgi_object_set_speed(s->gi, s->puppet, 0, &error));
    at(s, 9);
    assert_centre(s, s->parts[0], 0, 3, 10);
    assert_true(playing(s).paused);
}

static void a_fade_blends_two_running_clips_and_never_jumps(void **state)
{
    const stage *s = *state;
    at(s, 0.5);
    play(s, s->puppet, (sgi_playback){.clip = "slide", .fade = 1});
    assert_centre(s, s->parts[0], 0, 1, 10);
    at(s, 1);
    assert_centre(s, s->parts[0], 0.5f, 1, 10.25f);
    assert_near(playing(s).fade, 0.5, 1e-6);
    play(s, s->puppet, (sgi_playback){.clip = "rise", .fade = 1});
    assert_centre(s, s->parts[0], 0.5f, 1, 10.25f);
    at(s, 1.5);
    assert_centre(s, s->parts[0], 0.25f, 1, 10.125f);
    at(s, 2.5);
    assert_centre(s, s->parts[0], 0, 3, 10);
    at(s, 0);
    assert_centre(s, s->parts[0], 0, 2, 10);
}

static void joints_and_clips_are_found_by_name(void **state)
{
    const stage *s = *state;
    float world[16];
    sgi_error why;
    at(s, 1);
    assert_ok(sgi_object_set_transform(s->gi, s->puppet, puppet_place(5, 0, 0, 2).m, &error));
    assert_ok(sgi_object_get_joint(s->gi, s->puppet, "tip", world, &error));
    assert_memory_equal(world, puppet_place(7, 4, 0, 2).m, sizeof world);
    assert_string_equal(sgi_object_clip_name(s->gi, s->puppet, 1), "slide");
    assert_null(sgi_object_clip_name(s->gi, s->puppet, 2));
    assert_string_equal(sgi_renderer_name(s->gi, s->parts[1]), "hat");
    assert_int_equal(sgi_object_get_joint(s->gi, s->puppet, "foot", world, &why),
                     SGI_ERROR_ARGUMENT);
    assert_non_null(strstr(why.message, "\"foot\""));
    const sgi_playback unknown = {.struct_size = sizeof unknown, .clip = "Rise"};
    assert_int_equal(sgi_object_play(s->gi, s->puppet, &unknown, &why), SGI_ERROR_ARGUMENT);
    assert_non_null(strstr(why.message, "\"rise\""));
}

static sgi_result deform(const stage *s, uint32_t renderer, sgi_mesh_pose pose)
{
    pose.struct_size = sizeof pose;
    return sgi_renderer_deform(s->gi, renderer, &pose, NULL);
}

static void an_engine_takes_over_joints_weights_or_vertices(void **state)
{
    const stage *s = *state;
    const uint32_t body = s->parts[0];
    const puppet_matrix joint = puppet_place(3, 0, 0, 1), mirror = puppet_place(3, 0, 0, -1);
    assert_ok(deform(s, body, (sgi_mesh_pose){.morph_count = 1, .morph_weights = (float[]){2}}));
    at(s, 1);
    assert_centre(s, body, 0, 2, 12);
    assert_ok(deform(s, body, (sgi_mesh_pose){.joint_count = 1, .joints = mirror.m}));
    at(s, 1.5);
    assert_centre(s, body, 3, 0, 10);
    const float corners[] = {0, 0, 0, 9, 2, 0, 0, 9, 2, 2, 0, 9, 0, 2, 0, 9};
    assert_ok(deform(s, body, (sgi_mesh_pose){.positions = {corners, 16}}));
    assert_centre(s, body, 1, 1, 10);

    const float broken[16] = {[4] = NAN};
    const sgi_mesh_pose refused[] = {{.positions = {broken, 0}},
                                     {.joint_count = 1, .joints = broken},
                                     {.joints = joint.m},
                                     {.morph_count = 2, .morph_weights = corners},
                                     {.normals = {corners, 0}}};
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++)
        assert_int_equal(deform(s, body, refused[i]), SGI_ERROR_ARGUMENT);
    assert_centre(s, body, 1, 1, 10);
    assert_ok(sgi_renderer_deform(s->gi, body, NULL, &error));
    assert_centre(s, body, 0, 3, 10);
    assert_ok(deform(s, s->parts[1], (sgi_mesh_pose){.joint_count = 1, .joints = joint.m}));
    assert_centre(s, s->parts[1], 1.3f, 3, 10);
}

static void what_is_shown_again_has_the_pose_of_that_time(void **state)
{
    const stage *s = *state;
    assert_ok(sgi_object_set_flags(s->gi, s->puppet, SGI_FLAG_HIDDEN, true, &error));
    at(s, 1);
    assert_ok(sgi_object_set_transform(s->gi, s->puppet, puppet_place(5, 0, 0, 1).m, &error));
    assert_ok(sgi_object_set_flags(s->gi, s->puppet, SGI_FLAG_HIDDEN, false, &error));
    assert_centre(s, s->parts[0], 5, 2, 0);
    assert_centre(s, s->parts[1], 6, 2, 0);
}

static void a_scale_of_zero_is_zero_and_survives_get_and_set(void **state)
{
    const stage *s = *state;
    sgi_object pose = {.struct_size = sizeof pose};
    at(s, 1);
    assert_ok(sgi_object_set_transform(s->gi, s->puppet, puppet_place(5, 0, 0, 0).m, &error));
    assert_centre(s, s->parts[1], 5, 0, 0);
    assert_ok(sgi_object_get(s->gi, s->puppet, &pose));
    pose.position[0] = 6;
    assert_ok(sgi_object_set(s->gi, s->puppet, &pose, &error));
    assert_centre(s, s->parts[1], 6, 0, 0);
    assert_int_equal(sgi_object_set_transform(s->gi, s->puppet, (float[16]){0}, NULL),
                     SGI_ERROR_ARGUMENT);
}

static void any_matrix_reads_back_as_the_same_placement(void **state)
{
    const stage *s = *state;
    for (uint32_t n = 0; n < 300; n++) {
        sgi_object pose = {.struct_size = sizeof pose};
        for (uint32_t i = 0; i < 3; i++) {
            uint32_t bits = sgi_hash(3 * n + i);
            pose.rotation[i] = n % 2 ? (float)(bits % 360) : (float)(bits % 4) * 90;
            pose.scale[i] = (float)(bits / 360 % 6) - 2.5f;
        }
        float given[16], again[16];
        assert_ok(sgi_object_set(s->gi, 1, &pose, &error));
        assert_ok(sgi_object_get_joint(s->gi, 1, NULL, given, &error));
        assert_ok(sgi_object_set_transform(s->gi, s->puppet, given, &error));
        assert_ok(sgi_object_get(s->gi, s->puppet, &pose));
        assert_ok(sgi_object_set(s->gi, 1, &pose, &error));
        assert_ok(sgi_object_get_joint(s->gi, 1, NULL, again, &error));
        for (int i = 0; i < 16; i++)
            assert_near(again[i], given[i], 1e-4);
    }
}

#define stage_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        stage_test(each_object_has_its_own_clip_time_and_speed),
        stage_test(a_clip_that_plays_once_holds_its_last_pose),
        stage_test(a_fade_blends_two_running_clips_and_never_jumps),
        stage_test(joints_and_clips_are_found_by_name),
        stage_test(an_engine_takes_over_joints_weights_or_vertices),
        stage_test(what_is_shown_again_has_the_pose_of_that_time),
        stage_test(a_scale_of_zero_is_zero_and_survives_get_and_set),
        stage_test(any_matrix_reads_back_as_the_same_placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
