/* What points see in reflection probes. The hall is black, and has a red panel on one wall. */
#include "format/level.h"
#include "format/octahedral.h"
#include "support/check.h"
#include "support/fixture.h"
#include "support/gloss.h"
#include "support/scenes.h"

static const vec3s UP = {{0, 1, 0}}, PANEL = {{0.5f, 1.5f, -1.99f}};
static const float PROBES[2][3] = {{-1.5f, 1.4f, 0.3f}, {1.5f, 1.6f, 0}};
static const float RED = 2, PANEL_SIDE = 1.2f;

typedef struct hall {
    sgi_level *level;
    sgi_runtime *runtime;
} hall;

static int open_hall(void **state)
{
    static hall made;
    sgi_scene *scene = test_scene(&(sgi_settings){.no_realtime_gi = 1, .lightmap_resolution = 2});
    test_add_object(scene,
                    &(test_object){.shape = TEST_ROOM, .position = {0, 1.5f}, .scale = {7, 3, 4}});
    test_add_object(scene, &(test_object){.position = {PANEL.x, PANEL.y, PANEL.z},
                                          .rotation = {90},
                                          .scale = {PANEL_SIDE, 1, PANEL_SIDE},
                                          .emission = {RED}});
    test_add_object(scene, &(test_object){.shape = TEST_BALL,
                                          .position = {0, 1.5f},
                                          .scale = {0.3f, 0.3f, 0.3f},
                                          .albedo = {1, 1, 1},
                                          .metallic = 1,
                                          .polish = 1,
                                          .renderer.dynamic = true});
    test_set_sky(scene, 5, SGI_MODE_BAKED);
    assert_ok(sgi_scene_set_reflection_probes(scene, PROBES[0], 2, &error));
    made.level = test_bake(scene, SGI_QUALITY_PREVIEW);
    made.runtime = test_run(made.level);
    *state = &made;
    return 0;
}

static int close_hall(void **state)
{
    hall *h = *state;
    sgi_runtime_destroy(h->runtime);
    sgi_level_destroy(h->level);
    return 0;
}

static vec3s on_floor(sgi_random *random)
{
    return (vec3s){{sgi_random_between(random, -3, 3), 0, sgi_random_between(random, -1, 1.9f)}};
}

static void the_image_is_in_its_place_from_anywhere(void **state)
{
    const hall *h = *state;
    sgi_random random = {1};
    for (int i = 0; i < 400; i++) {
        test_gloss point = {.position = on_floor(&random), .normal = UP, .moves = i % 2};
        point.position.y = point.moves ? sgi_random_between(&random, 0.2f, 2.8f) : 0;
        for (int inside = 0; inside < 2; inside++) {
            point.target = PANEL;
            point.target.raw[i / 2 % 2] +=
                (i & 4 ? 1.0f : -1.0f) * (PANEL_SIDE / 2 + (inside ? -0.25f : 0.25f));
            assert_near(test_reflection(h->runtime, point).x, inside ? RED : 0, 0.15 * RED);
        }
    }
}

/* The share of a GGX lobe that meets the panel, seen square on from that distance. */
static double panel_share(double roughness, double distance)
{
    enum { STEPS = 300 };
    const double alpha2 = pow(roughness, 4);
    double met = 0, all = 0;
    for (int i = 0; i < STEPS; i++)
        for (int k = 0; k < 16; k++) {
            const double u = (i + 0.5) / STEPS, around = (k + 0.5) * SGI_PI / 64;
            const double angle = 2 * atan(sqrt(alpha2 * u / (1 - u))), weight = fmax(cos(angle), 0);
            all += weight;
            met += distance * tan(angle) * cos(around) < PANEL_SIDE / 2 ? weight : 0;
        }
    return met / all;
}

static void roughness_spreads_the_image_as_a_ggx_lobe_does(void **state)
{
    const hall *h = *state;
    for (int i = 1; i <= 6; i++) {
        const test_gloss point = {.position = {{PANEL.x, PANEL.y, 0}},
                                  .normal = {{0, 0, -1}},
                                  .target = PANEL,
                                  .roughness = 0.1f * (float)i};
        const double expected = RED * panel_share(point.roughness, -PANEL.z);
        assert_near(test_reflection(h->runtime, point).x, expected, 0.2 * expected);
    }
}

static void a_moving_thing_changes_probes_with_no_jump(void **state)
{
    const hall *h = *state;
    float last = 1;
    for (int step = 0; step <= 3000; step++) {
        const float position[3] = {0.002f * (float)step - 3, 1.1f, 0.4f};
        sgi_reflection_blend blend;
        assert_ok(sgi_reflection_locate(h->runtime, position, &blend));
        float weights[2] = {0};
        for (int i = 0; i < 4 && blend.probes[i] != SGI_NONE; i++)
            weights[blend.probes[i]] += blend.weights[i];
        assert_near(weights[0] + weights[1], 1, 1e-4);
        assert_near(weights[0], last, 0.01);
        last = weights[0];
    }
    assert_true(last == 0);
}

static void a_sealed_hall_shows_no_sky_even_in_its_corners(void **state)
{
    const hall *h = *state;
    sgi_random random = {3};
    for (int i = 0; i < 2000; i++) {
        test_gloss point = {.position = {{sgi_random_between(&random, -4, 4), 0,
                                          sgi_random_between(&random, -2.5f, 2.5f)}},
                            .normal = UP,
                            .roughness = sgi_random_unit(&random)};
        point.position.x = glm_clamp(point.position.x, -3.499f, 3.499f);
        point.position.z = glm_clamp(point.position.z, -1.999f, 1.999f);
        point.target = glms_vec3_add(on_floor(&random), UP);
        assert_near(test_reflection(h->runtime, point).z, 0, 1e-3);
    }
}

static void a_place_with_no_probe_reflects_the_sky_that_it_sees(void **state)
{
    const hall *h = *state;
    test_gloss point = {.position = {{50, 0, 0}}, .normal = UP, .target = {{51, 1, 0}}};
    assert_near(test_reflection(h->runtime, point).z, 5, 0.02);
    point.irradiance = &(float){0.1f * SGI_PI};
    assert_near(test_reflection(h->runtime, point).z, 0.1, 0.002);
}

static void a_level_of_version_1_reflects_its_sky(void **state)
{
    (void)state;
    fixture f;
    assert_ok(fixture_open(&f, NULL, &error));
    sgi_sky sky = {.struct_size = sizeof sky};
    assert_ok(sgi_sky_get(f.runtime, &sky, NULL));
    const vec3s seen = test_reflection(f.runtime, (test_gloss){.normal = UP, .target = UP});
    for (int c = 0; c < 3; c++)
        assert_near(seen.raw[c], sky.color[c] * sky.intensity, 0.03 * seen.raw[c]);
    assert_true(seen.z > 0);
    fixture_close(&f);
}

static void an_upload_holds_the_radiance_and_the_distance(void **state)
{
    const hall *h = *state;
    static float texels[129 * 129][4];
    const sgi_pixels pixels = {.struct_size = sizeof pixels, .data = texels};
    const vec3s offset = glms_vec3_sub(PANEL, sgi_v3(PROBES[1]));
    const vec2s at = sgi_octahedron_point(offset);
    for (uint32_t level = 0; level < 2; level++) {
        const float cells = (float)sgi_reflection_side(level) - 1;
        assert_ok(sgi_runtime_read_reflection(h->runtime, 1, level, &pixels, &error));
        const float *texel =
            texels[lrintf(at.y * cells) * sgi_reflection_side(level) + lrintf(at.x * cells)];
        assert_near(texel[0], RED, 0.1 * RED);
        assert_near(texel[3] * glms_vec3_norm(offset), 1, 0.04);
    }
    assert_ok(sgi_runtime_read_reflection(h->runtime, SGI_NONE, 5, &pixels, &error));
    assert_near(texels[24][2], 5, 0.05);
    assert_true(texels[24][3] == 0);
    assert_int_equal(sgi_runtime_read_reflection(h->runtime, 2, 0, &pixels, NULL),
                     SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_runtime_read_reflection(h->runtime, 0, 6, &pixels, NULL),
                     SGI_ERROR_ARGUMENT);
    assert_true(sgi_reflection_revision(h->runtime, 1) && !sgi_reflection_revision(h->runtime, 2));
}

static void a_pixel_depends_on_no_other_in_its_span(void **state)
{
    enum { COUNT = 203, SPOILED = 7 };
    const hall *h = *state;
    sgi_random random = {4};
    test_gloss points[COUNT];
    float values[13][COUNT];
    sgi_reflection_span span = {
        .struct_size = sizeof span, .count = COUNT, .roughness = values[12]};
    for (int i = 0; i < COUNT; i++) {
        points[i] = (test_gloss){.position = on_floor(&random), .normal = UP, .target = PANEL};
        values[12][i] = points[i].roughness = i % SPOILED ? sgi_random_unit(&random) : NAN;
        const vec3s way = glms_vec3_normalize(glms_vec3_sub(PANEL, points[i].position));
        for (int c = 0; c < 3; c++) {
            span.position[c] = values[c];
            span.normal[c] = values[3 + c];
            span.direction[c] = values[6 + c];
            span.radiance[c] = values[9 + c];
            values[c][i] = i % (2 * SPOILED) ? points[i].position.raw[c] : i % 4 ? NAN : INFINITY;
            values[3 + c][i] = UP.raw[c];
            values[6 + c][i] = i % (3 * SPOILED) ? way.raw[c] : NAN;
        }
    }
    assert_ok(sgi_span_sample_reflections(h->runtime, &span));
    for (int i = 0; i < COUNT; i++)
        if (i % SPOILED)
            assert_near(values[9][i], test_reflection(h->runtime, points[i]).x, 1e-5);
    span.normal[1] = NULL;
    assert_int_equal(sgi_span_sample_reflections(h->runtime, &span), SGI_ERROR_ARGUMENT);
}

static float middle_of_ball(const hall *h, const sgi_host *host, uint32_t disabled)
{
    float rgb[32][32][3];
    const sgi_camera camera = {sizeof camera, {0.4f, 1.5f, -1.6f}, {0, 1.5f, 0}, .fov = 4};
    const sgi_frame frame = {.struct_size = sizeof frame,
                             .width = 32,
                             .height = 32,
                             .format = SGI_TARGET_RGB32F,
                             .pixels = rgb,
                             .camera = &camera,
                             .disabled = disabled};
    sgi_runtime *runtime = NULL;
    sgi_pipeline *pipeline = NULL;
    assert_ok(sgi_runtime_create(h->level, host, &runtime, &error));
    assert_ok(sgi_pipeline_create(runtime, host, &pipeline, &error));
    assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
    return rgb[16][16][0];
}

static void a_chrome_ball_shows_what_is_behind_the_camera(void **state)
{
    for (int isa = SGI_ISA_BEST; isa <= SGI_ISA_AVX2; isa++) {
        const sgi_host host = {.struct_size = sizeof host, .threads = 3, .max_isa = (sgi_isa)isa};
        assert_near(middle_of_ball(*state, &host, 0), RED, 0.05 * RED);
    }
    assert_true(middle_of_ball(*state, NULL, SGI_FEATURE_REFLECTIONS) < 0.4 * RED);
}

static void damaged_probes_are_refused_or_harmless(void **state)
{
    const hall *h = *state;
    const sgi_reflections *data = &h->level->reflections;
    sgi_random random = {5};
    int refused = 0;
    for (int i = 0; i < 600; i++) {
        const uint32_t words[] = {sizeof *data->sites.at / 4 * data->sites.count, 8,
                                  sizeof *data->probes.at / 4};
        uint32_t *word =
            (i % 3 ? (uint32_t *)&data->probes.at[i % 2] : (uint32_t *)data->sites.at) +
            sgi_random_below(&random, words[i % 3]);
        const uint32_t whole = *word;
        *word ^= i % 5 ? 1u << sgi_random_below(&random, 32) : ~0u;
        if (sgi_reflections_validate(h->level, NULL) == SGI_ERROR_FORMAT) {
            refused++;
        } else {
            sgi_runtime *runtime = test_run(h->level);
            for (int k = 0; k < 2; k++)
                test_reflection(runtime, (test_gloss){.position = sgi_v3(PROBES[k]), .normal = UP});
            sgi_runtime_destroy(runtime);
        }
        *word = whole;
    }
    assert_in_range(refused, 120, 400);
    data->probes.at[1].position[0] = NAN;
    assert_int_equal(sgi_level_validate(h->level, NULL), SGI_ERROR_FORMAT);
    data->probes.at[1].position[0] = PROBES[1][0];
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_image_is_in_its_place_from_anywhere),
        cmocka_unit_test(roughness_spreads_the_image_as_a_ggx_lobe_does),
        cmocka_unit_test(a_moving_thing_changes_probes_with_no_jump),
        cmocka_unit_test(a_sealed_hall_shows_no_sky_even_in_its_corners),
        cmocka_unit_test(a_place_with_no_probe_reflects_the_sky_that_it_sees),
        cmocka_unit_test(a_level_of_version_1_reflects_its_sky),
        cmocka_unit_test(an_upload_holds_the_radiance_and_the_distance),
        cmocka_unit_test(a_pixel_depends_on_no_other_in_its_span),
        cmocka_unit_test(a_chrome_ball_shows_what_is_behind_the_camera),
        cmocka_unit_test(damaged_probes_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, open_hall, close_hall);
}
