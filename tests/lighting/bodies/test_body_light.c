/* What moving bodies hide and give, against closed forms. */
#include "lighting/radiosity/solver_state.h"
#include "lighting/runtime.h"
#include "support/check.h"
#include "support/hosts.h"
#include "support/puppet.h"
#include "support/scenes.h"

#include <softgi/render.h>
#include <softgi/spans.h>
#include <string.h>

static const float PI = (float)M_PI;

/* A black ground under a white sky, realtime and baked; two rooms with a wall at x = 0. */
static sgi_level *fields[2], *rooms;

static int bake_levels(void **state)
{
    (void)state;
    const sgi_settings settings = {.lightmap_resolution = 2};
    for (int baked = 0; baked < 2; baked++) {
        sgi_scene *scene = test_scene(&settings);
        test_add_object(scene, &(test_object){.shape = TEST_QUAD, .scale = {8, 8, 8}});
        test_set_sky(scene, 1, baked ? SGI_MODE_BAKED : SGI_MODE_REALTIME);
        fields[baked] = test_bake(scene, SGI_QUALITY_PREVIEW);
    }
    sgi_scene *scene = test_scene(&settings);
    test_object part = {.shape = TEST_ROOM,
                        .position = {0, 1, 0},
                        .scale = {4.1f, 2, 2},
                        .albedo = {0.5f, 0.5f, 0.5f}};
    test_add_object(scene, &part);
    part.shape = TEST_BOX;
    memcpy(part.scale, (float[]){0.1f, 2.2f, 2.2f}, sizeof part.scale);
    test_add_object(scene, &part);
    rooms = test_bake(scene, SGI_QUALITY_PREVIEW);
    return 0;
}

static int destroy_levels(void **state)
{
    (void)state;
    sgi_level_destroy(fields[0]);
    sgi_level_destroy(fields[1]);
    sgi_level_destroy(rooms);
    return 0;
}

static sgi_occluder shape_at(sgi_shape shape, const float at[3], const float size[3])
{
    return (sgi_occluder){
        .struct_size = sizeof(sgi_occluder),
        .shape = shape,
        .transform = {size[0], [5] = size[1], [10] = size[2], 0, at[0], at[1], at[2], 1}};
}

static sgi_occluder ball_at(float x, float y, float z, float radius)
{
    return shape_at(SGI_SHAPE_SPHERE, (float[]){x, y, z},
                    (float[]){2 * radius, 2 * radius, 2 * radius});
}

static uint32_t add(sgi_runtime *runtime, sgi_occluder occluder)
{
    uint32_t handle;
    assert_ok(sgi_occluder_add(runtime, &occluder, &handle, &error));
    assert_ok(sgi_runtime_update(runtime));
    return handle;
}

/* Blue irradiance over pi. */
static double floor_at(const sgi_runtime *runtime, float x, float z)
{
    return test_light_at(runtime, 0, (float[]){x, 0, z}, false).irradiance[2] / M_PI;
}

static void a_ball_hides_its_form_factor_at_once_and_only_once(void **state)
{
    (void)state;
    for (int baked = 0; baked < 2; baked++) {
        sgi_runtime *runtime = test_run(fields[baked]);
        uint32_t ball = add(runtime, ball_at(0, 1, 0, 0.5f));
        assert_near(floor_at(runtime, 0, 0), 0.75, 0.02);
        uint32_t second = add(runtime, ball_at(0, 2.6f, 0, 1));
        assert_near(floor_at(runtime, 0, 0), 0.75, 0.03);
        assert_ok(sgi_occluder_remove(runtime, second, &error));
        assert_ok(sgi_occluder_set_transform(runtime, ball,
                                             ball_at(0.15f, 0.15f, 0, 0.15f).transform, &error));
        assert_ok(sgi_runtime_update(runtime));
        assert_near(floor_at(runtime, 0, 0), 1 - sqrt(0.125), 0.02);
        assert_ok(sgi_occluder_set_transform(runtime, ball, ball_at(0, -0.55f, 0, 0.5f).transform,
                                             &error));
        assert_ok(sgi_runtime_update(runtime));
        assert_near(floor_at(runtime, 0.5f, 0), 1, 0.01);
        sgi_runtime_destroy(runtime);
    }
}

static void probes_spans_and_copies_have_it_too(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(fields[1]);
    uint32_t ball = add(runtime, ball_at(0, 2, 0, 0.5f));
    float at[3] = {0, 1, 0}, up[3] = {0, 1, 0}, light[3];
    sgi_probe probe;
    for (int inside = 1; inside >= 0; inside--) {
        at[1] = inside ? 2 : 1;
        assert_ok(sgi_probe_sample(runtime, at, NULL, &probe));
        assert_ok(sgi_sh_evaluate(&probe.sh, up, light));
        assert_near(light[0] / M_PI, inside ? 1 : 0.75, 0.05);
    }
    assert_ok(sgi_probe_sample_static(runtime, at, NULL, &probe));
    sgi_span span = {.struct_size = sizeof span,
                     .count = 1,
                     .renderer = ball,
                     .position = {at, at + 1, at + 2},
                     .normal = {up, up + 1, up + 2},
                     .irradiance = {light, light + 1, light + 2}};
    assert_ok(sgi_span_evaluate_probe(runtime, &probe, &span));
    assert_ok(sgi_span_add_bodies(runtime, &span));
    assert_near(light[0] / M_PI, 1, 0.03);
    const float unhidden = light[0];
    span.renderer = SGI_NONE;
    assert_ok(sgi_span_add_bodies(runtime, &span));
    assert_near((unhidden - light[0]) / M_PI, 0.25, 0.03);

    sgi_lightmap_info info = {.struct_size = sizeof info};
    assert_ok(sgi_level_get_lightmap(fields[1], SGI_KIND_REALTIME_LIGHTMAP, 0, &info));
    float *rgba = calloc((size_t)info.width * info.height, sizeof(float[4])), least = 1;
    require(rgba);
    assert_ok(sgi_runtime_read_lightmap(
        runtime, 0, SGI_LAYER_IRRADIANCE,
        &(sgi_pixels){.struct_size = sizeof(sgi_pixels), .data = rgba}, &error));
    for (size_t i = 0; i < (size_t)info.width * info.height; i++)
        least = fminf(least, rgba[4 * i + 3]);
    assert_near(least, 1 - 1 / 16.0, 0.01);
    free(rgba);
    sgi_runtime_destroy(runtime);
}

/* Of a point on the axis of a square, whose half side is `ratio` times its distance. */
static double square_factor(double ratio)
{
    double sine = ratio / sqrt(1 + ratio * ratio);
    return 4 / M_PI * sine * atan(sine);
}

static uint32_t add_boxes(sgi_runtime *runtime, const float (*boxes)[2][3], uint32_t count)
{
    static const int corners[36] = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                                    2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    float positions[5 * 36][3];
    for (uint32_t i = 0; i < 36 * count; i++)
        for (int c = 0; c < 3; c++)
            positions[i][c] = boxes[i / 36][corners[i % 36] >> c & 1][c];
    const sgi_mesh mesh = {.struct_size = sizeof mesh,
                           .vertex_count = 36 * count,
                           .triangle_count = 12 * count,
                           .positions = {positions, 0}};
    return add(runtime, (sgi_occluder){.struct_size = sizeof(sgi_occluder),
                                       .shape = SGI_SHAPE_MESH,
                                       .mesh = &mesh});
}

static void a_table_and_a_cabin_are_not_lumps(void **state)
{
    (void)state;
    static const float table[5][2][3] = {{{-1, 1, -1}, {1, 1.04f, 1}},
                                         {{-1, 0, -1}, {-0.95f, 1, -0.95f}},
                                         {{0.95f, 0, -1}, {1, 1, -0.95f}},
                                         {{-1, 0, 0.95f}, {-0.95f, 1, 1}},
                                         {{0.95f, 0, 0.95f}, {1, 1, 1}}};
    /* Open at the top, 2 m above its floor. */
    static const float cabin[5][2][3] = {{{-1.05f, -0.04f, -1.05f}, {1.05f, 0.01f, 1.05f}},
                                         {{-1.05f, 0.01f, -1.05f}, {-1, 2, 1.05f}},
                                         {{1, 0.01f, -1.05f}, {1.05f, 2, 1.05f}},
                                         {{-1, 0.01f, -1.05f}, {1, 2, -1}},
                                         {{-1, 0.01f, 1}, {1, 2, 1.05f}}};
    sgi_runtime *runtime = test_run(fields[0]);
    uint32_t body = add_boxes(runtime, table, 5);
    assert_near(floor_at(runtime, 0, 0), 1 - square_factor(1), 0.04);
    assert_ok(sgi_occluder_remove(runtime, body, &error));
    float at[3] = {0, 0.01f, 0}, up[3] = {0, 1, 0}, light[3] = {PI, PI, PI};
    const sgi_span span = {.struct_size = sizeof span,
                           .count = 1,
                           .renderer = add_boxes(runtime, cabin, 5),
                           .position = {at, at + 1, at + 2},
                           .normal = {up, up + 1, up + 2},
                           .irradiance = {light, light + 1, light + 2}};
    assert_ok(sgi_span_add_bodies(runtime, &span));
    assert_near(light[0] / M_PI, square_factor(0.5), 0.05);
    sgi_runtime_destroy(runtime);
}

static void a_masked_body_hides_by_what_is_left_of_it(void **state)
{
    (void)state;
    static const uint32_t pixels[4] = {0xff000000, 0, 0, 0};
    static const float positions[6][3] = {{-1, 1, -1}, {1, 1, 1},  {1, 1, -1},
                                          {-1, 1, -1}, {-1, 1, 1}, {1, 1, 1}};
    static const float uvs[6][2] = {{0, 0}, {20, 20}, {20, 0}, {0, 0}, {0, 20}, {20, 20}};
    const sgi_image image = {sizeof image, 2, 2, sizeof pixels, pixels};
    const sgi_mesh mesh = {.struct_size = sizeof mesh,
                           .vertex_count = 6,
                           .triangle_count = 2,
                           .positions = {positions, 0},
                           .uv0 = {uvs, 0}};
    sgi_material material = {.struct_size = sizeof material,
                             .base_color = {0, 0, 0, 1},
                             .alpha_mode = SGI_ALPHA_MASK,
                             .alpha_cutoff = 0.5f};
    sgi_renderer renderer = {.struct_size = sizeof renderer, .dynamic = 1};
    uint32_t paint, card;
    sgi_runtime *runtime = test_run(fields[0]);
    assert_ok(sgi_image_add(runtime, &image, &material.base_color_texture.image, &error));
    assert_ok(sgi_material_add(runtime, &material, &paint, &error));
    assert_ok(sgi_mesh_add(runtime, &mesh, &renderer.mesh, &error));
    assert_ok(sgi_renderer_add(runtime, &renderer, &paint, &card, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(floor_at(runtime, 0, 0), 1 - 0.25 * square_factor(1), 0.04);
    assert_ok(sgi_renderer_set_flags(runtime, card, SGI_FLAG_NO_GI, true, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(floor_at(runtime, 0, 0), 1, 0.01);
    sgi_runtime_destroy(runtime);
}

static void a_sunlit_panel_tints_the_ground_unless_it_is_shadowed(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(fields[0]);
    const sgi_light sun = {
        .struct_size = sizeof sun, .direction = {1, 0, 0}, .color = {1, 1, 1}, .intensity = 10};
    assert_ok(sgi_sky_set(runtime, &(sgi_sky){.struct_size = sizeof(sgi_sky)}, NULL, &error));
    assert_ok(sgi_light_add(runtime, &sun, NULL, &error));
    sgi_occluder panel = shape_at(SGI_SHAPE_BOX, (float[]){1.02f, 1, 0}, (float[]){0.04f, 2, 2});
    panel.base_color[2] = 0.8f;
    add(runtime, panel);
    assert_near(floor_at(runtime, 0, 0), 1.5211 / M_PI, 0.02);
    add(runtime, shape_at(SGI_SHAPE_BOX, (float[]){-3, 1, 0}, (float[]){0.04f, 4, 4}));
    assert_near(floor_at(runtime, 0, 0), 0, 0.001);
    sgi_runtime_destroy(runtime);
}

/* Its flux, spread over the walls, is bounced as much again. */
static void a_glow_lights_its_own_room_and_no_other(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(rooms);
    uint32_t ball = add(runtime, ball_at(-1.05f, 1, 0, 0.1f));
    assert_ok(sgi_occluder_set_colors(runtime, ball, NULL, (float[]){100, 100, 100}, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(floor_at(runtime, -1.05f, 0), 1, 0.05);
    assert_ok(sgi_runtime_settle(runtime));
    assert_near(floor_at(runtime, -1.05f, 0), 1 + 4 * M_PI / 24, 0.12);
    for (int i = 0; i < 8; i++)
        assert_near(floor_at(runtime, 0.07f + 0.25f * (float)i, 0.3f), 0, 0.01);
    assert_int_equal(sgi_occluder_set_colors(runtime, ball, (float[]){2, 0, 0}, NULL, NULL),
                     SGI_ERROR_ARGUMENT);
    sgi_runtime_destroy(runtime);
}

/* Of all gather points, which have only the bounce. */
static double bounce_of(const sgi_runtime *runtime)
{
    double sum = 0.0;
    for (uint32_t i = 0; i < rooms->transport.blocks.count * SGI_BATCH; i++)
        sum += runtime->solver->received[i].irradiance[2];
    return sum;
}

/* It counts as costly in one of two runtimes. Eight turns and their glide lag by seven updates. */
static void the_bounce_of_a_costly_glow_glides_and_ends_exact(void **state)
{
    (void)state;
    sgi_runtime *both[2] = {test_run(rooms), test_run(rooms)};
    uint32_t ball = add(both[0], ball_at(-1.05f, 1, 0, 0.1f));
    add(both[1], ball_at(-1.05f, 1, 0, 0.1f));
    double exact[100], last = 0.0;
    for (int frame = 0; frame < 100; frame++) {
        const float glow = 100.0f + (float)SGI_MIN(frame, 60);
        for (uint32_t s = 0; s < rooms->transport.systems.count; s++)
            both[0]->solver->systems[s].bodies.work = UINT16_MAX;
        for (int i = 0; i < 2; i++) {
            if (frame <= 60)
                assert_ok(sgi_occluder_set_colors(both[i], ball, NULL, (float[]){glow, glow, glow},
                                                  &error));
            assert_ok(frame ? sgi_runtime_update(both[i]) : sgi_runtime_settle(both[i]));
        }
        exact[frame] = bounce_of(both[1]);
        if (frame > 30 && frame <= 60) {
            assert_near(bounce_of(both[0]) / exact[frame - 7], 1, 0.01);
            assert_near((bounce_of(both[0]) - last) / (exact[frame] - exact[frame - 1]), 1, 0.25);
        }
        last = bounce_of(both[0]);
    }
    assert_true(both[0]->published.report.settled);
    assert_near(last / exact[99], 1, 2e-3);
    sgi_runtime_destroy(both[0]);
    sgi_runtime_destroy(both[1]);
}

/* A corridor of two lengths of a kit, whose ends meet at x = 0. */
static void the_joints_of_a_kit_cast_no_shadows(void **state)
{
    (void)state;
    static const float places[4][2] = {{-0.1f, 0}, {2.1f, 0}, {1, -3}, {1, 3}};
    sgi_scene *scene = test_scene(&(sgi_settings){.lightmap_resolution = 1});
    for (int i = 0; i < 8; i++) {
        const bool is_wall = i / 2 >= 2;
        test_add_object(
            scene,
            &(test_object){.shape = TEST_BOX,
                           .position = {i % 2 ? 1.5f : -1.5f, places[i / 2][0], places[i / 2][1]},
                           .scale = {3, is_wall ? 2 : 0.2f, is_wall ? 0.3f : 6}});
    }
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    sgi_occluder ember = ball_at(-0.5f, 0.5f, 0, 0.2f);
    ember.emission[0] = 1;
    add(runtime, ember);
    for (int i = 0; i < 10; i++) {
        float at[3] = {0.02f * (float)i, 0, 0}, up[3] = {0, 1, 0}, light[3] = {0};
        assert_ok(
            sgi_span_add_bodies(runtime, &(sgi_span){.struct_size = sizeof(sgi_span),
                                                     .count = 1,
                                                     .renderer = SGI_NONE,
                                                     .position = {at, at + 1, at + 2},
                                                     .normal = {up, up + 1, up + 2},
                                                     .irradiance = {light, light + 1, light + 2}}));
        const double form_factor = 0.2 * 0.2 * 0.5 / pow(hypot(at[0] + 0.5, 0.5), 3);
        assert_near(light[0] / M_PI, form_factor, 0.1 * form_factor);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

enum { SPAN_POINTS = 150 };
static const sgi_settings COARSE = {
    .lightmap_resolution = 0.5f, .realtime_resolution = 0.5f, .probe_spacing = 4};

/* The red irradiance that bodies add at some of the points, which face up. */
static void add_bodies_at(const sgi_runtime *runtime, float at[3][SPAN_POINTS], uint32_t first,
                          uint32_t count, float *red)
{
    float zeros[SPAN_POINTS] = {0}, ones[SPAN_POINTS], others[2][SPAN_POINTS] = {0};
    for (uint32_t i = 0; i < SPAN_POINTS; i++)
        ones[i] = 1;
    memset(red, 0, count * sizeof *red);
    const sgi_span span = {.struct_size = sizeof span,
                           .count = count,
                           .renderer = SGI_NONE,
                           .position = {at[0] + first, at[1] + first, at[2] + first},
                           .normal = {zeros, ones, zeros},
                           .irradiance = {red, others[0], others[1]}};
    assert_ok(sgi_span_add_bodies(runtime, &span));
}

static void table_tops_in_one_plane_each_cast_their_shadow(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(&COARSE);
    for (int i = -3; i <= 3; i += 2)
        test_add_object(scene, &(test_object){.shape = TEST_BOX,
                                              .position = {(float)i, 1, 0},
                                              .scale = {1, 0.02f, 2}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    sgi_occluder ember = ball_at(0, 2, 0, 0.1f);
    ember.emission[0] = 1;
    add(runtime, ember);
    float at[3][SPAN_POINTS] = {{-6, -4, -2, 0, 2, 4, 6}}, red[7];
    add_bodies_at(runtime, at, 0, 7, red);
    for (int i = 0; i < 7; i++) {
        const double form_factor = 0.1 * 0.1 * 2 / pow(hypot(at[0][i], 2), 3);
        assert_near(red[i] / M_PI / form_factor, i % 2, 0.1);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* Walls are culled for many points at once. */
static void a_point_has_the_same_shadows_alone_and_among_others(void **state)
{
    (void)state;
    sgi_random random = {5};
    sgi_scene *scene = test_scene(&COARSE);
    for (int i = 0; i < 60; i++) {
        test_object box = {.shape = TEST_BOX};
        for (int c = 0; c < 3; c++) {
            box.position[c] = sgi_random_between(&random, -4, 4);
            box.rotation[c] = i % 2 ? sgi_random_between(&random, 0, 90) : 0;
            box.scale[c] = sgi_random_between(&random, 0.1f, i % 10 ? 1.2f : 4);
        }
        test_add_object(scene, &box);
    }
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_runtime *runtime = test_run(level);
    for (int i = 0; i < 4; i++) {
        sgi_occluder ember = ball_at(2.0f * (float)i - 3, 1.5f * (float)i, 0, 0.2f);
        ember.emission[0] = 100;
        add(runtime, ember);
    }
    int lit = 0, dark = 0;
    for (int round = 0; round < 20; round++) {
        float at[3][SPAN_POINTS], together[SPAN_POINTS], alone;
        for (int c = 0; c < 3; c++) {
            const float step = sgi_random_between(&random, 0, 0.4f);
            at[c][0] = sgi_random_between(&random, -4, 4);
            for (int i = 1; i < SPAN_POINTS; i++)
                at[c][i] = at[c][i - 1] + sgi_random_between(&random, -step, step);
        }
        add_bodies_at(runtime, at, 0, SPAN_POINTS, together);
        for (uint32_t i = 0; i < SPAN_POINTS; i++) {
            add_bodies_at(runtime, at, i, 1, &alone);
            assert_near(together[i], alone, 1e-6 + 1e-3 * alone);
            lit += alone > 0;
            dark += alone == 0;
        }
    }
    assert_true(lit > 300 && dark > 300);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void random_bodies_in_a_furnace_change_nothing(void **state)
{
    (void)state;
    sgi_random random = {3};
    sgi_runtime *runtime = test_run(rooms);
    const float half[3] = {0.5f, 0.5f, 0.5f};
    assert_ok(sgi_renderer_set_emission(runtime, 0, half, &error));
    assert_ok(sgi_renderer_set_emission(runtime, 1, half, &error));
    for (int i = 0; i < 8; i++) {
        float at[3], size[3];
        for (int c = 0; c < 3; c++) {
            at[c] = sgi_random_between(&random, -0.5f, 0.5f) + (c < 2 ? 1.0f : 0.0f);
            size[c] = sgi_random_between(&random, 0.1f, 0.8f);
        }
        uint32_t body = add(runtime, shape_at(i % 2 ? SGI_SHAPE_BOX : SGI_SHAPE_SPHERE, at, size));
        assert_ok(sgi_occluder_set_colors(runtime, body, half, half, &error));
    }
    assert_ok(sgi_runtime_settle(runtime));
    for (int i = 0; i < 32; i++)
        assert_near(floor_at(runtime, sgi_random_between(&random, 0.1f, 2),
                             sgi_random_between(&random, -0.9f, 0.9f)),
                    1, 0.03);
    sgi_runtime_destroy(runtime);
}

/* A jump shows in the second difference of a pixel over time, where smooth change does not. The
 * last frames are drawn without an update, and no frame allocates. */
static void nothing_flickers_as_a_body_moves_slowly(void **state)
{
    (void)state;
    enum { WIDTH = 150, HEIGHT = 61, FLOATS = 3 * WIDTH * HEIGHT, FRAMES = 60 };
    static float rgb[3][FLOATS];
    test_allocator allocator = {0};
    const sgi_host host = test_host(&allocator, 1);
    const sgi_camera camera = {.struct_size = sizeof camera, .position = {0, 2, 2}, .fov = 40};
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    assert_ok(sgi_runtime_create(fields[0], &host, &runtime, &error));
    assert_ok(sgi_pipeline_create(runtime, &host, &pipeline, &error));
    add(runtime, ball_at(0.6f, 0.3f, 0, 0.3f));
    sgi_occluder crate =
        shape_at(SGI_SHAPE_BOX, (float[]){-0.3f, 0.45f, 0}, (float[]){0.5f, 0.5f, 0.5f});
    uint32_t moving = add(runtime, crate);
    float jump = 0, darkest = PI;
    long calls = 0;
    for (int f = 0; f < FRAMES; f++) {
        crate.transform[12] += 0.005f;
        assert_ok(sgi_occluder_set_transform(runtime, moving, crate.transform, &error));
        if (f > 0 && f < FRAMES - 10)
            assert_ok(sgi_runtime_update(runtime));
        const sgi_frame frame = {.struct_size = sizeof frame,
                                 .width = WIDTH,
                                 .height = HEIGHT,
                                 .format = SGI_TARGET_RGB32F,
                                 .pixels = rgb[f % 3],
                                 .camera = &camera,
                                 .view = SGI_VIEW_INDIRECT};
        assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
        calls = f ? calls : allocator.calls;
        for (int i = 0; i < FLOATS && f >= 2; i++) {
            jump =
                fmaxf(jump, fabsf(rgb[f % 3][i] - 2 * rgb[(f + 2) % 3][i] + rgb[(f + 1) % 3][i]));
            darkest = rgb[f % 3][i] > 0 ? fminf(darkest, rgb[f % 3][i]) : darkest;
        }
    }
    assert_near(jump / M_PI, 0, 0.01);
    assert_true(darkest < 0.3 * M_PI);
    assert_int_equal(allocator.calls, calls);
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
}

/* A square of 1 m faces the ground from 1 m up, and its joint takes it 2 m along. */
static void proxies_follow_a_skin(void **state)
{
    (void)state;
    const float lying[16] = {1, 0, 0, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 1};
    sgi_runtime *runtime = test_run(fields[0]);
    assert_ok(sgi_object_spawn(runtime, puppet_add(runtime), lying, NULL, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(floor_at(runtime, 0, 0), 1 - square_factor(0.5), 0.03);
    assert_ok(sgi_runtime_set_time(runtime, 1, &error));
    assert_ok(sgi_runtime_update(runtime));
    assert_near(floor_at(runtime, 0, 2), 1 - square_factor(0.5), 0.03);
    assert_near(floor_at(runtime, 0, 0), 1, 0.03);
    sgi_runtime_destroy(runtime);
}

/* A white ball, under lamps that are alike from where it is. */
static void a_body_reflects_area_lights_and_cookies(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(fields[0]);
    assert_ok(sgi_sky_set(runtime, &(sgi_sky){.struct_size = sizeof(sgi_sky)}, NULL, &error));
    uint32_t ball = add(runtime, ball_at(0, 0.6f, 0, 0.5f)), index, blue;
    assert_ok(sgi_occluder_set_colors(runtime, ball, (float[]){1, 1, 1}, NULL, &error));
    const sgi_image image = {sizeof image, 1, 1, 4, (uint32_t[]){0xFF800000}};
    assert_ok(sgi_image_add(runtime, &image, &blue, &error));
    sgi_light lamp = {
        sizeof lamp,        SGI_LIGHT_SPOT,   .position = {8, 0.6f, 0}, .direction = {-1, 0, 0},
        .color = {1, 1, 1}, .intensity = 200, .inner_angle = 30,        .outer_angle = 40};
    assert_ok(sgi_light_add(runtime, &lamp, &index, &error));
    assert_ok(sgi_runtime_settle(runtime));
    const double plain = floor_at(runtime, 0.8f, 0);
    assert_true(plain > 0.02);
    lamp.cookie = blue;
    for (int is_area = 0; is_area < 2; is_area++) {
        lamp.type = is_area ? SGI_LIGHT_AREA : SGI_LIGHT_SPOT;
        assert_ok(sgi_light_set(runtime, index, &lamp, &error));
        assert_ok(sgi_runtime_settle(runtime));
        assert_near(floor_at(runtime, 0.8f, 0) / plain, is_area ? 1 : 0.216, 0.02);
    }
    sgi_runtime_destroy(runtime);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_hides_its_form_factor_at_once_and_only_once),
        cmocka_unit_test(probes_spans_and_copies_have_it_too),
        cmocka_unit_test(a_table_and_a_cabin_are_not_lumps),
        cmocka_unit_test(a_masked_body_hides_by_what_is_left_of_it),
        cmocka_unit_test(a_sunlit_panel_tints_the_ground_unless_it_is_shadowed),
        cmocka_unit_test(a_glow_lights_its_own_room_and_no_other),
        cmocka_unit_test(the_bounce_of_a_costly_glow_glides_and_ends_exact),
        cmocka_unit_test(the_joints_of_a_kit_cast_no_shadows),
        cmocka_unit_test(table_tops_in_one_plane_each_cast_their_shadow),
        cmocka_unit_test(a_point_has_the_same_shadows_alone_and_among_others),
        cmocka_unit_test(random_bodies_in_a_furnace_change_nothing),
        cmocka_unit_test(nothing_flickers_as_a_body_moves_slowly),
        cmocka_unit_test(proxies_follow_a_skin),
        cmocka_unit_test(a_body_reflects_area_lights_and_cookies),
    };
    return cmocka_run_group_tests(tests, bake_levels, destroy_levels);
}
