#include "bench/inn/parts.h"
#include "bench/sweep.h"
#include "cli/options.h"
#include "support/check.h"

#include <getopt.h>
#include <string.h>

/* Unbaked, which is quick and moves alike. */
static cli_options small_inn(uint32_t lamps, uint32_t bodies)
{
    return (cli_options){.lamps = lamps,
                         .bodies = bodies,
                         .has_bodies = true,
                         .quality = SGI_QUALITY_NONE,
                         .width = 48,
                         .height = 27,
                         .frames = 2,
                         .host = {.struct_size = sizeof(sgi_host), .threads = 2}};
}

static cli_options built(cli_options options)
{
    options.input = "the inn";
    options.build = inn_build;
    return options;
}

static void open_inn(cli_stage *stage, bench_script *script, uint32_t lamps, uint32_t bodies)
{
    cli_options options = built(small_inn(lamps, bodies));
    assert_ok(cli_stage_open(stage, &options, 0, &error));
    assert_ok(inn_script_open(script, stage->runtime, stage->cameras, &options, &error));
}

static sgi_light get_light(const cli_stage *stage, uint32_t index)
{
    sgi_light light = {.struct_size = sizeof light};
    assert_ok(sgi_light_get(stage->runtime, index, &light));
    return light;
}

/* From the middle of the nearest room, along the floor. */
static vec3s within_room(const float position[3])
{
    return inn_xyz(remainderf(position[0], INN_ROOM_SIZE), 0,
                   remainderf(position[2], INN_ROOM_SIZE));
}

static void lamps_flicker_and_a_tenth_of_them_fly(void **state)
{
    (void)state;
    enum { LAMPS = 400 }; /* more than there are lanterns */
    cli_stage stage;
    bench_script script;
    sgi_camera camera;
    sgi_light before[LAMPS];
    open_inn(&stage, &script, LAMPS, 0);
    for (uint32_t i = 0; i < LAMPS; i++)
        before[i] = get_light(&stage, i);
    assert_ok(bench_script_play(&script, 100, &camera, &error));
    uint32_t moved = 0;
    for (uint32_t i = 0; i < LAMPS; i++) {
        sgi_light light = get_light(&stage, i);
        assert_true(light.range == 0.0f && !light.no_shadows);
        assert_true(light.intensity != before[i].intensity);
        assert_true(light.position[1] > 2.0f && light.position[1] < 3.5f);
        moved += glm_vec3_distance(light.position, before[i].position) > 0.0f;
        for (uint32_t other = 0; other < i; other++)
            assert_true(glm_vec3_distance(before[i].position, before[other].position) > 0.0f);
    }
    assert_int_equal(moved, 1 + LAMPS / 10);
    assert_int_equal(script.light_count, moved);
    bench_script_close(&script);
    cli_stage_close(&stage);
}

static void the_camera_and_its_torch_go_through_a_doorway(void **state)
{
    (void)state;
    cli_stage stage;
    bench_script script;
    sgi_camera camera;
    open_inn(&stage, &script, 1, 0);
    for (int32_t frame = 0; frame <= BENCH_PATH_FRAMES; frame++) {
        assert_ok(bench_script_play(&script, frame, &camera, &error));
        sgi_light torch = get_light(&stage, 0);
        assert_true(glm_vec3_distance(torch.position, camera.position) < 0.5f);
        assert_true(fabsf(within_room(torch.position).z) < 0.5f * INN_DOOR_WIDTH);
        assert_true(torch.position[1] < INN_DOOR_HEIGHT);
    }
    assert_true(camera.position[0] > 0.5f * INN_ROOM_SIZE);
    bench_script_close(&script);
    cli_stage_close(&stage);
}

static void bodies_walk_forward_on_the_floor_and_miss_the_pillars(void **state)
{
    (void)state;
    enum { BODIES = 40 };
    const size_t ON_A_LEG = 140; /* a vertex */
    cli_stage stage;
    bench_script script;
    open_inn(&stage, &script, 1, BODIES);
    uint32_t first = sgi_level_find(stage.level, SGI_KIND_RENDERER, "body_0");
    assert_int_equal(sgi_level_count(stage.level, SGI_KIND_RENDERER), first + BODIES);
    vec3s last_place[BODIES], last_limb[BODIES];
    for (int32_t frame = 0; frame < 400; frame += 7) {
        sgi_camera camera;
        assert_ok(bench_script_play(&script, frame, &camera, &error));
        for (uint32_t i = 0; i < BODIES; i++) {
            sgi_renderer_pose pose = {.struct_size = sizeof pose};
            assert_ok(sgi_renderer_get_pose(stage.runtime, first + i, &pose));
            vec3s place = within_room(&pose.world[12]),
                  ahead = inn_xyz(pose.world[8], 0, pose.world[10]);
            vec3s limb = inn_xyz(pose.positions[3 * ON_A_LEG], 0, pose.positions[3 * ON_A_LEG + 2]);
            assert_true(glms_vec3_norm(place) < GLM_SQRT2f * INN_PILLAR_OFFSET - 0.8f);
            assert_near(pose.bounds_min[1], 0, 0.15);
            if (frame > 0) {
                vec3s step = glms_vec3_normalize(glms_vec3_sub(place, last_place[i]));
                assert_true(glms_vec3_dot(step, ahead) > 0.99f);
                assert_true(glms_vec3_distance(limb, last_limb[i]) > 0.0f);
            }
            last_place[i] = place;
            last_limb[i] = limb;
        }
    }
    bench_script_close(&script);
    cli_stage_close(&stage);
}

static void sweeps_end_at_the_counts_and_repeat_the_frames(void **state)
{
    (void)state;
    static const char *const LABELS[] = {"main",    "threads 1", "threads 2", "lamps 3",
                                         "lamps 6", "bodies 0",  "bodies 2"};
    static const bool IS_AS_MAIN[] = {true, true, true, false, true, false, true};
    bench_session session = {.options = built(small_inn(6, 2)), .most_lamps = 6, .most_bodies = 2};
    uint32_t sweeps;
    assert_true(bench_parse_sweeps("bodies,lamps,threads", &sweeps));
    assert_ok(bench_session_run(&session, sweeps, &error));
    assert_int_equal(session.run_count, sizeof LABELS / sizeof *LABELS);
    for (uint32_t i = 0; i < session.run_count; i++) {
        assert_string_equal(session.runs[i].label, LABELS[i]);
        json_t *comparison = bench_compare(session.runs[0].report, session.runs[i].report);
        assert_int_equal(json_is_true(json_object_get(comparison, "same_image")), IS_AS_MAIN[i]);
        json_decref(comparison);
    }
    assert_near(bench_number(session.runs[3].report, "lights"), 3, 0);
    assert_true(bench_number(session.runs[6].report, "triangles") >
                bench_number(session.runs[5].report, "triangles") + 2 * 300);
    bench_session_close(&session);
}

static int occurrences(const char *path, const char *words)
{
    char text[32768];
    FILE *file = fopen(path, "r");
    require(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    int count = 0;
    for (const char *at = text; (at = strstr(at, words)); at++)
        count++;
    return count;
}

static void a_sweep_is_written_with_its_counts(void **state)
{
    (void)state;
    cli_options options = small_inn(4, 0);
    options.sweep = "lamps,bodies";
    options.csv = "counts.csv";
    options.plot = "counts.svg";
    options.output = "last.png";
    remove(options.output);
    assert_int_equal(command_bench(&options), STATUS_DONE);
    assert_int_equal(occurrences(options.csv, "serial_ms,lamps,bodies,memory_bytes\n"), 1);
    assert_int_equal(occurrences(options.csv, "\nlamps 3,"), 2);
    assert_int_equal(occurrences(options.csv, ",3,0,"), 2);
    assert_int_equal(occurrences(options.plot, "against lamps, with 0 bodies"), 2);
    assert_int_equal(occurrences(options.plot, "against bodies, with 4 lamps"), 2);
    assert_int_equal(occurrences(options.plot, "<circle"), 3 * 3); /* median, p99 and memory */
    assert_int_equal(occurrences(options.plot, "nan") + occurrences(options.plot, "inf"), 0);
    assert_int_equal(occurrences(options.output, "PNG"), 1);
}

static int parse(const char *option, cli_options *options)
{
    bool wants_help = false;
    optind = 0;
    return cli_parse_options(2, (char *[]){(char *)"bench", (char *)option, NULL}, "LB", options,
                             &wants_help);
}

static void wrong_counts_and_outputs_are_refused(void **state)
{
    (void)state;
    cli_options options = {0};
    assert_int_equal(parse("--bodies=0", &options), STATUS_DONE);
    assert_true(options.has_bodies && options.bodies == 0);
    assert_int_equal(parse("--bodies=-1", &options), STATUS_USAGE);
    assert_int_equal(parse("--bodies=", &options), STATUS_USAGE);
    assert_int_equal(parse("--lamps=0", &options), STATUS_USAGE);
    options = small_inn(SGI_MAX_LIGHTS + 1, 0);
    assert_int_equal(command_bench(&options), STATUS_FAILED);
    options = small_inn(1, INN_MOST_BODIES + 1);
    assert_int_equal(command_bench(&options), STATUS_FAILED);
    options = (cli_options){.input = "level.sgi", .sweep = "lamps"};
    assert_int_equal(command_bench(&options), STATUS_USAGE);
    options = (cli_options){.output = "last.sgi"};
    assert_int_equal(command_bench(&options), STATUS_USAGE);
    options = (cli_options){.output = "same.png", .plot = "./same.png"};
    assert_int_equal(cli_outputs_open(&options, &(sgi_error){0}), SGI_ERROR_IO);
    cli_outputs_close(&options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lamps_flicker_and_a_tenth_of_them_fly),
        cmocka_unit_test(the_camera_and_its_torch_go_through_a_doorway),
        cmocka_unit_test(bodies_walk_forward_on_the_floor_and_miss_the_pillars),
        cmocka_unit_test(sweeps_end_at_the_counts_and_repeat_the_frames),
        cmocka_unit_test(a_sweep_is_written_with_its_counts),
        cmocka_unit_test(wrong_counts_and_outputs_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
