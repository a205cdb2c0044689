/* The solver and the shaders on a baked level, on every instruction set: against images that
 * release 1.0 drew on x86, against each other, and against the scalar API. */
#include "base/types.h"
#include "support/check.h"
#include "support/fixture.h"

#include <softgi/probes.h>
#include <stdio.h>
#include <string.h>

/* Two tiles wide, and no multiple of a block or a band. */
enum { WIDTH = 141, HEIGHT = 71, FLOATS = 3 * WIDTH * HEIGHT };

static int open_level(void **state)
{
    fixture *f = calloc(1, sizeof *f);
    require(f);
    *state = f;
    assert_ok(fixture_open(f, NULL, &error));
    return 0;
}

static int close_level(void **state)
{
    fixture_close(*state);
    free(*state);
    return 0;
}

#define level_test(test) cmocka_unit_test_setup_teardown(test, open_level, close_level)

static void use_host(fixture *f, sgi_isa isa, uint32_t threads)
{
    const sgi_host host = {.struct_size = sizeof host, .threads = threads, .max_isa = isa};
    sgi_pipeline_destroy(f->pipeline);
    f->pipeline = NULL;
    assert_ok(sgi_pipeline_create(f->runtime, &host, &f->pipeline, &error));
}

static void draw(const fixture *f, sgi_frame frame)
{
    frame.struct_size = sizeof frame;
    frame.width = frame.width ? frame.width : WIDTH;
    frame.height = frame.height ? frame.height : HEIGHT;
    frame.camera = &f->camera;
    assert_ok(sgi_pipeline_draw(f->pipeline, &frame, &error));
}

static void draw_view(const fixture *f, sgi_view view, float *rgb)
{
    draw(f, (sgi_frame){.format = SGI_TARGET_RGB32F, .pixels = rgb, .view = view});
}

#define RELEASE SOURCE_DIR "/tests/compat/release-1.0/"

enum { STORED_WIDTH = 64, STORED_HEIGHT = 36, STORED_ROW = 3 * STORED_WIDTH };

/* A PFM file has its bottom row first. */
static void read_stored(sgi_view view, float rgb[STORED_HEIGHT][STORED_ROW])
{
    char path[sizeof RELEASE + 32], header[] = "PF\n64 36\n-1.0\n", found[sizeof header] = "";
    snprintf(path, sizeof path, RELEASE "%s.pfm", sgi_view_name(view));
    FILE *file = fopen(path, "rb");
    require(file && fread(found, sizeof found - 1, 1, file));
    assert_string_equal(found, header);
    for (int y = STORED_HEIGHT - 1; y >= 0; y--)
        require(fread(rgb[y], sizeof rgb[y], 1, file));
    fclose(file);
}

/* What a level stores must come out alike. What is worked out each frame may be improved a little.
 */
static void every_instruction_set_draws_the_stored_images(void **state)
{
    static const struct {
        sgi_view view;
        double tolerance;
    } views[] = {{SGI_VIEW_ALBEDO, 0.002},
                 {SGI_VIEW_BAKED, 0.002},
                 {SGI_VIEW_REALTIME, 0.02},
                 {SGI_VIEW_FINAL, 0.02}};
    static float expected[STORED_HEIGHT][STORED_ROW], rgb[STORED_HEIGHT][STORED_ROW];
    fixture *f = *state;
    for (int isa = SGI_ISA_BASELINE; isa <= (int)sgi_isa_select(SGI_ISA_BEST); isa++) {
        const sgi_host host = {.struct_size = sizeof host, .max_isa = (sgi_isa)isa};
        fixture_close(f);
        *f = (fixture){.camera.struct_size = sizeof f->camera};
        assert_ok(sgi_level_load(RELEASE "level.sgi", &host, &f->level, &error));
        assert_ok(sgi_level_get_camera(f->level, 0, &f->camera));
        assert_ok(sgi_runtime_create(f->level, &host, &f->runtime, &error));
        assert_ok(sgi_runtime_settle(f->runtime));
        use_host(f, (sgi_isa)isa, 1);
        for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
            read_stored(views[i].view, expected);
            draw(f, (sgi_frame){.width = STORED_WIDTH,
                                .height = STORED_HEIGHT,
                                .format = SGI_TARGET_RGB32F,
                                .pixels = rgb,
                                .view = views[i].view,
                                .disabled = SGI_FEATURE_BODY_GI});
            double difference =
                test_image_error((float *)rgb, (float *)expected, STORED_HEIGHT * STORED_ROW);
            assert_near(difference, 0, views[i].tolerance);
        }
    }
}

/* Where a CPU has one set, this shows only that the views differ. */
static void instruction_sets_agree_within_half_a_percent_in_every_view(void **state)
{
    static float expected[SGI_VIEW_DEPTH + 1][FLOATS], rgb[FLOATS];
    fixture *f = *state;
    for (int isa = SGI_ISA_BASELINE; isa <= (int)sgi_isa_select(SGI_ISA_BEST); isa++) {
        use_host(f, (sgi_isa)isa, 1);
        for (int view = 0; sgi_view_name((sgi_view)view); view++) {
            draw_view(f, (sgi_view)view, rgb);
            if (isa == SGI_ISA_BASELINE)
                memcpy(expected[view], rgb, sizeof rgb);
            assert_near(test_image_error(rgb, expected[view], FLOATS), 0, 0.005);
            assert_true(view == 0 || test_image_error(rgb, expected[view - 1], FLOATS) > 0.01);
        }
    }
}

static void threads_and_byte_order_do_not_change_a_picture(void **state)
{
    static uint8_t alone[WIDTH * HEIGHT][4], together[WIDTH * HEIGHT][4];
    fixture *f = *state;
    draw(f, (sgi_frame){.pixels = alone});
    use_host(f, SGI_ISA_BEST, 3);
    draw(f, (sgi_frame){.pixels = together, .format = SGI_TARGET_BGRA8});
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const uint8_t swapped[4] = {together[i][2], together[i][1], together[i][0], 255};
        assert_memory_equal(alone[i], swapped, 4);
        assert_int_equal(together[i][3], 255);
    }
}

static void any_size_fills_its_rows_and_nothing_else(void **state)
{
    enum { PITCH = 4 * 131 + 3, ROWS = 35 };
    static uint8_t bytes[ROWS][PITCH];
    const uint32_t sizes[][2] = {{1, 1}, {130, 1}, {1, 34}, {63, 33}, {64, 32}, {129, 5}};
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        uint32_t width = sizes[i][0], height = sizes[i][1];
        memset(bytes, 7, sizeof bytes);
        draw(*state,
             (sgi_frame){.width = width, .height = height, .pixels = bytes, .pitch = PITCH});
        for (uint32_t y = 0; y < ROWS; y++)
            for (uint32_t x = 0; x < PITCH; x++)
                if (y >= height || x >= 4 * width)
                    assert_int_equal(bytes[y][x], 7);
                else if (x % 4 == 3)
                    assert_int_equal(bytes[y][x], 255);
    }
}

/* Looks at a point of a triangle so narrowly that one pixel is that point. False if it is hidden.
 */
static bool look_at(fixture *f, uint32_t renderer, uint32_t triangle, sgi_surface_point *point)
{
    const float weights[3] = {0.2f, 0.35f, 0.45f};
    sgi_renderer described = {.struct_size = sizeof described};
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    assert_ok(sgi_level_get_renderer(f->level, renderer, &described));
    assert_ok(sgi_level_get_mesh(f->level, described.mesh, &mesh));
    assert_ok(sgi_renderer_get_pose(f->runtime, renderer, &pose));
    const float *uv1 = mesh.uv1.data, *uv2 = sgi_level_renderer_uv2(f->level, renderer);
    if (!uv1 || !uv2 || triangle >= mesh.triangle_count)
        return false;
    *point = (sgi_surface_point){.renderer = renderer};
    memcpy(f->camera.target, pose.world + 12, sizeof f->camera.target);
    for (uint32_t corner = 0; corner < 3; corner++) {
        uint32_t vertex = ((const uint32_t *)mesh.indices)[3 * triangle + corner];
        for (uint32_t i = 0; i < 9; i++)
            f->camera.target[i % 3] += weights[corner] * pose.world[i / 3 * 4 + i % 3] *
                                       pose.positions[3 * vertex + i / 3];
        for (uint32_t i = 0; i < 2; i++) {
            point->uv1[i] += weights[corner] * uv1[2 * vertex + i];
            point->uv2[i] += weights[corner] * uv2[2 * vertex + i];
        }
    }
    float rgb[3], seen[3] = {0}, miss = 0;
    f->camera.fov = 0.05f;
    draw(f, (sgi_frame){.width = 1,
                        .height = 1,
                        .format = SGI_TARGET_RGB32F,
                        .pixels = rgb,
                        .view = SGI_VIEW_VALIDITY});
    if (rgb[2] > 1.2f * rgb[0] || sgi_pipeline_pick(f->pipeline, 0, 0, seen) != renderer)
        return false;
    for (int i = 0; i < 3; i++)
        miss += fabsf(seen[i] - f->camera.target[i]);
    return miss < 1e-3f;
}

/* A narrow view keeps a packet in one cell of the lightmaps; a wide one scatters it. */
static void lightmaps_match_the_scalar_filter(void **state)
{
    fixture *f = *state;
    int compared = 0;
    for (uint32_t i = 0; i < 12 * sgi_level_count(f->level, SGI_KIND_RENDERER); i++) {
        sgi_surface_point point;
        sgi_surface_light expected;
        if (!look_at(f, i / 12, i % 12, &point))
            continue;
        assert_ok(sgi_lightmap_sample(f->runtime, &point, 1, &expected));
        for (int wide = 0; wide < 2; wide++) {
            float rgb[5][5][3];
            f->camera.fov = wide ? 12.0f : 0.05f;
            draw(f, (sgi_frame){.width = 5,
                                .height = 5,
                                .format = SGI_TARGET_RGB32F,
                                .pixels = rgb,
                                .view = SGI_VIEW_INDIRECT});
            for (int c = 0; c < 3; c++)
                assert_near(rgb[2][2][c], expected.irradiance[c], 0.03 * expected.irradiance[c]);
        }
        compared++;
    }
    assert_true(compared >= 4);
}

static void the_two_systems_add_up_and_the_wipe_hides_both(void **state)
{
    static float both[FLOATS], baked[FLOATS], realtime[FLOATS], wiped[FLOATS];
    /* What a body hides depends on both. */
    sgi_frame frame = {.format = SGI_TARGET_RGB32F,
                       .pixels = baked,
                       .view = SGI_VIEW_BAKED,
                       .disabled = SGI_FEATURE_BODY_GI};
    draw(*state, frame);
    frame.view = SGI_VIEW_INDIRECT;
    frame.pixels = both;
    draw(*state, frame);
    frame.pixels = realtime;
    frame.disabled |= SGI_FEATURE_BAKED_GI;
    draw(*state, frame);
    frame.pixels = wiped;
    frame.disabled = SGI_FEATURE_BODY_GI;
    frame.wipe = 0.3f;
    draw(*state, frame);
    for (int i = 0; i < FLOATS; i++) {
        assert_near(baked[i] + realtime[i], both[i], 0.02 + 0.01 * both[i]);
        assert_near(wiped[i], i / 3 % WIDTH < 42 ? 0 : both[i], 0);
    }
}

/* Straight down on the middle of the crate's lid. */
static void each_probe_mode_lights_a_dynamic_object(void **state)
{
    fixture *f = *state;
    uint32_t crate = sgi_level_find(f->level, SGI_KIND_RENDERER, "crate");
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    assert_ok(sgi_renderer_get_pose(f->runtime, crate, &pose));
    /* Three eighths of the way across and seven eighths up is a node of the proxy volume. */
    float node[3], middle[3];
    for (int i = 0; i < 3; i++) {
        middle[i] = 0.5f * (pose.bounds_min[i] + pose.bounds_max[i]);
        node[i] = pose.bounds_min[i] +
                  (i == 1 ? 0.875f : 0.375f) * (pose.bounds_max[i] - pose.bounds_min[i]);
        f->camera.position[i] = f->camera.target[i] = node[i];
    }
    f->camera.position[1] = pose.bounds_max[1] + 0.1f;
    const sgi_sh custom = {{2, -1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 5}};
    for (int mode = SGI_PROBES_BLEND; mode <= SGI_PROBES_OFF; mode++) {
        sgi_probe probe;
        float expected[3], rgb[3];
        assert_ok(sgi_renderer_set_probe_mode(f->runtime, crate, (sgi_probe_mode)mode, NULL,
                                              &custom, &error));
        assert_ok(mode <= SGI_PROBES_PROXY_VOLUME
                      ? sgi_probe_sample_static(
                            f->runtime, mode == SGI_PROBES_BLEND ? middle : node, NULL, &probe)
                      : sgi_renderer_get_probe(f->runtime, crate, NULL, &probe));
        assert_ok(sgi_sh_evaluate(&probe.sh, (float[]){0, 1, 0}, expected));
        draw(f, (sgi_frame){.width = 1,
                            .height = 1,
                            .format = SGI_TARGET_RGB32F,
                            .pixels = rgb,
                            .view = SGI_VIEW_INDIRECT,
                            .disabled = SGI_FEATURE_BODY_GI});
        for (int c = 0; c < 3; c++)
            assert_near(rgb[c], expected[c], 0.002 * expected[c]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        level_test(every_instruction_set_draws_the_stored_images),
        level_test(instruction_sets_agree_within_half_a_percent_in_every_view),
        level_test(threads_and_byte_order_do_not_change_a_picture),
        level_test(any_size_fills_its_rows_and_nothing_else),
        level_test(lightmaps_match_the_scalar_filter),
        level_test(the_two_systems_add_up_and_the_wipe_hides_both),
        level_test(each_probe_mode_lights_a_dynamic_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
