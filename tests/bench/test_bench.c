#include "bench/script.h"
#include "bench/sweep.h"
#include "support/check.h"
#include "support/scenes.h"

#include <string.h>

#define LEVEL "a<b>&\033.sgi"

/* A 4 m room with a realtime lamp by one wall, a mixed one, and a dynamic box. */
static int save_level(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(
        &(sgi_settings){.lightmap_resolution = 1, .realtime_resolution = 1, .probe_spacing = 2});
    test_add_object(
        scene,
        &(test_object){.shape = TEST_ROOM, .scale = {4, 4, 4}, .albedo = {0.5f, 0.5f, 0.5f}});
    test_add_object(
        scene, &(test_object){.shape = TEST_BOX, .position = {1, -1, -1}, .renderer.dynamic = 1});
    test_add_light(scene,
                   (sgi_light){.type = SGI_LIGHT_POINT, .position = {1.95f, 0, 0}, .intensity = 1});
    test_add_light(scene,
                   (sgi_light){.type = SGI_LIGHT_POINT, .mode = SGI_MODE_MIXED, .intensity = 1});
    sgi_camera camera = {sizeof camera, .position = {0, 0, -1.5f}, .target = {0, 0, -50}};
    assert_ok(sgi_scene_add_camera(scene, "at_wall", &camera, NULL, &error));
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    assert_ok(sgi_level_save(level, LEVEL, &error));
    sgi_level_destroy(level);
    return 0;
}

static cli_options small_run(void)
{
    return (cli_options){.input = LEVEL,
                         .width = 32,
                         .height = 18,
                         .frames = 3,
                         .host = {.struct_size = sizeof(sgi_host), .threads = 2}};
}

static void everything_moves_and_stays_in_free_space(void **state)
{
    (void)state;
    cli_options options = small_run();
    cli_stage stage;
    sgi_pipeline *pipeline;
    bench_script script;
    assert_ok(cli_stage_open(&stage, &options, 0, &error));
    assert_ok(sgi_pipeline_create(stage.runtime, NULL, &pipeline, &error));
    assert_ok(bench_script_open(&script, stage.runtime, pipeline, stage.cameras, false, &error));
    sgi_light last_light = {0};
    sgi_object last_box = {0};
    for (int32_t frame = 0; frame < 2 * BENCH_PATH_FRAMES; frame++) {
        sgi_camera camera;
        sgi_light light = {.struct_size = sizeof light};
        sgi_object box = {.struct_size = sizeof box};
        assert_ok(bench_script_play(&script, frame, &camera, &error));
        assert_ok(sgi_light_get(stage.runtime, 0, &light));
        assert_ok(sgi_object_get(stage.runtime, 2, &box));
        assert_true(camera.position[2] > -1.9f && light.position[0] < 2.0f);
        assert_true(frame != BENCH_PATH_FRAMES || camera.position[2] < -1.7f);
        assert_memory_not_equal(light.position, last_light.position, sizeof light.position);
        assert_memory_not_equal(box.position, last_box.position, sizeof box.position);
        last_light = light;
        last_box = box;
    }
    bench_script_close(&script);
    sgi_pipeline_destroy(pipeline);
    cli_stage_close(&stage);
}

static void a_sweep_over_threads_draws_the_same_image(void **state)
{
    (void)state;
    bench_session session = {.options = small_run()};
    uint32_t sweeps;
    assert_false(bench_parse_sweeps("threads,", &sweeps));
    assert_true(bench_parse_sweeps("threads,Modes", &sweeps));
    assert_ok(bench_session_run(&session, sweeps, &error));
    assert_int_equal(session.run_count, 5);
    assert_string_equal(session.runs[4].label, "mode distance_shadowmask");
    const json_t *report = session.runs[0].report;
    assert_true(json_integer_value(json_object_get(report, "realtime_texels")) > 0);
    assert_true(bench_figure(report, BENCH_GI, "p99") >= bench_figure(report, BENCH_GI, "median"));

    json_t *comparison = bench_compare(report, session.runs[1].report);
    assert_true(json_is_true(json_object_get(comparison, "same_image")));
    assert_string_equal(
        json_string_value(json_array_get(json_object_get(comparison, "differing_conditions"), 0)),
        "threads");
    json_decref(comparison);
    bench_session_close(&session);
}

static void read_text(const char *path, char *text, size_t size)
{
    FILE *file = fopen(path, "r");
    require(file);
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
}

static void files_have_every_frame_and_keep_names_as_text(void **state)
{
    (void)state;
    cli_options options = small_run();
    options.csv = "times.csv";
    options.plot = "times.svg";
    assert_int_equal(command_bench(&options), STATUS_DONE);
    char text[8192];
    read_text(options.csv, text, sizeof text);
    assert_true(strstr(text, "gi_ms") && strstr(text, "\nmain,2,") && !strstr(text, "\nmain,3,"));
    read_text(options.plot, text, sizeof text);
    assert_non_null(strstr(text, "a&#60;b&#62;&#38;\\x1b.sgi"));
    options.against = "times.csv";
    assert_int_equal(command_bench(&options), STATUS_FAILED);
}

static void percentiles_are_by_nearest_rank(void **state)
{
    (void)state;
    double values[200];
    for (int i = 0; i < 200; i++)
        values[i] = 200 - i;
    assert_near(bench_percentile(values, 200, 0.5), 100, 0);
    assert_near(bench_percentile(values, 200, 0.99), 198, 0);
    assert_near(bench_percentile(values, 1, 0.99), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(everything_moves_and_stays_in_free_space),
        cmocka_unit_test(a_sweep_over_threads_draws_the_same_image),
        cmocka_unit_test(files_have_every_frame_and_keep_names_as_text),
        cmocka_unit_test(percentiles_are_by_nearest_rank)};
    return cmocka_run_group_tests(tests, save_level, NULL);
}
