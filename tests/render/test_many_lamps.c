/* Scenes with more lamps than are shaded in full. Light adds up, so the right picture is the sum of
 * pictures with a few lamps each. */
#include "base/maths.h"
#include "base/memory.h"
#include "support/check.h"
#include "support/scenes.h"

#include <softgi/render.h>

enum { WIDTH = 404, HEIGHT = 226, PIXELS = WIDTH * HEIGHT, FEW = 4 };

typedef float picture[HEIGHT][WIDTH][3];

typedef struct fixture {
    sgi_scene *scene;
    sgi_level *level;
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    sgi_random random;
    uint32_t lamps;
    sgi_camera camera;
    sgi_view view;
    picture seen, other;
} fixture;

static int set_up(void **state)
{
    fixture *s = *state = calloc(1, sizeof *s);
    require(s);
    s->scene = test_scene(NULL);
    test_set_sky(s->scene, 0, SGI_MODE_REALTIME);
    s->random = (sgi_random){7};
    s->camera = (sgi_camera){sizeof s->camera, {0.3f, 2.2f, 4.6f}, {0, 0, 0}, .fov = 45};
    s->view = SGI_VIEW_DIRECT;
    return 0;
}

static int tear_down(void **state)
{
    fixture *s = *state;
    sgi_pipeline_destroy(s->pipeline);
    sgi_runtime_destroy(s->runtime);
    sgi_level_destroy(s->level);
    sgi_scene_destroy(s->scene);
    free(s);
    return 0;
}

static float between(fixture *s, float low, float high)
{
    return sgi_random_between(&s->random, low, high);
}

static sgi_light random_lamp(fixture *s, sgi_box within)
{
    sgi_light light = {
        .struct_size = sizeof light, .type = SGI_LIGHT_POINT, .direction = {0, -1, 0}};
    for (int axis = 0; axis < 3; axis++) {
        light.position[axis] = between(s, within.min[axis], within.max[axis]);
        light.color[axis] = between(s, 0.3f, 1);
    }
    light.intensity = exp2f(between(s, -2, 2));
    return light;
}

/* Every fifth is a spot, and every third has a range. */
static void add_lamps(fixture *s, uint32_t count, sgi_box within)
{
    for (uint32_t i = 0; i < count; i++, s->lamps++) {
        sgi_light light = random_lamp(s, within);
        light.type = i % 5 == 4 ? SGI_LIGHT_SPOT : SGI_LIGHT_POINT;
        light.outer_angle = 50;
        light.range = i % 3 == 2 ? 6 : 0;
        test_add_light(s->scene, light);
    }
}

static void add_hall(fixture *s, uint32_t lamps)
{
    test_add_object(s->scene, &(test_object){.shape = TEST_ROOM,
                                             .position = {0, 2, 0},
                                             .scale = {10, 4, 10},
                                             .albedo = {0.5f, 0.5f, 0.5f}});
    for (int i = -1; i <= 1; i++)
        test_add_object(s->scene, &(test_object){.shape = i ? TEST_BOX : TEST_BALL,
                                                 .position = {2.0f * (float)i, 0.6f, 0},
                                                 .rotation = {0, 25, 0},
                                                 .scale = {0.6f, i ? 1.2f : 0.6f, 0.6f},
                                                 .albedo = {0.7f, 0.4f, 0.2f}});
    add_lamps(s, lamps, (sgi_box){{-4.5f, 2.3f, -4.5f}, {4.5f, 3.5f, 4.5f}});
}

static void open_pipeline(fixture *s, uint32_t threads, sgi_isa isa)
{
    if (!s->level) {
        s->level = test_bake(s->scene, SGI_QUALITY_NONE);
        s->scene = NULL;
        s->runtime = test_run(s->level);
    }
    sgi_pipeline_destroy(s->pipeline);
    const sgi_host host = {.struct_size = sizeof host, .threads = threads, .max_isa = isa};
    assert_ok(sgi_pipeline_create(s->runtime, &host, &s->pipeline, &error));
}

static sgi_frame_stats draw(fixture *s, void *into)
{
    if (!s->pipeline)
        open_pipeline(s, 1, SGI_ISA_BEST);
    const sgi_frame frame = {.struct_size = sizeof frame,
                             .width = WIDTH,
                             .height = HEIGHT,
                             .format = SGI_TARGET_RGB32F,
                             .pixels = into,
                             .camera = &s->camera,
                             .view = s->view};
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
    assert_int_equal(sgi_pipeline_get_stats(s->pipeline, &stats), SGI_OK);
    return stats;
}

/* Returns what it was. */
static float set_intensity(fixture *s, uint32_t index, float intensity)
{
    sgi_light light = {.struct_size = sizeof light};
    assert_int_equal(sgi_light_get(s->runtime, index, &light), SGI_OK);
    float before = light.intensity;
    light.intensity = intensity;
    assert_ok(sgi_light_set(s->runtime, index, &light, &error));
    return before;
}

static void move(fixture *s, uint32_t renderer, vec3s position, float scale)
{
    float world[16];
    sgi_m4_store(world, glms_scale_uni(glms_translate_make(position), scale));
    assert_ok(sgi_renderer_set_transform(s->runtime, renderer, world, &error));
}

/* Into `other`. */
static void draw_few_at_a_time(fixture *s)
{
    float intensities[256] = {0};
    require(s->lamps <= SGI_COUNT_OF(intensities));
    for (uint32_t i = 0; i < s->lamps; i++)
        intensities[i] = set_intensity(s, i, 0);
    memset(s->other, 0, sizeof s->other);
    float *sum = (float *)s->other, *part = (float *)s->seen;
    for (uint32_t first = 0; first < s->lamps + FEW; first += FEW) {
        for (uint32_t i = 0; i < s->lamps; i++)
            set_intensity(s, i, i - first < FEW || first >= s->lamps ? intensities[i] : 0);
        if (first >= s->lamps)
            break;
        draw(s, s->seen);
        for (uint32_t i = 0; i < 3 * PIXELS; i++)
            sum[i] += part[i];
    }
}

static void assert_like_other(const fixture *s, double error, double energy)
{
    const float *seen = (const float *)s->seen, *right = (const float *)s->other;
    double off = 0, sum = 0, total = 0;
    for (uint32_t i = 0; i < 3 * PIXELS; i++) {
        off += fabsf(seen[i] - right[i]);
        sum += seen[i];
        total += right[i];
    }
    assert_near(off / total, 0, error);
    assert_near(sum / total, 1, energy);
}

static void every_lamp_gives_its_light_and_its_shadow(void **state)
{
    fixture *s = *state;
    add_hall(s, 60);
    open_pipeline(s, 1, SGI_ISA_BEST);
    draw_few_at_a_time(s);
    for (sgi_isa isa = 1; isa <= SGI_ISA_AVX512; isa++) {
        open_pipeline(s, 1, isa);
        draw(s, s->seen);
        assert_like_other(s, 0.015, 0.005);
    }
}

static void metal_and_glass_take_every_lamp(void **state)
{
    fixture *s = *state;
    add_hall(s, 40);
    for (int i = 0; i < 5; i++) {
        const sgi_material material = {.struct_size = sizeof material,
                                       .base_color = {0.9f, 0.7f, 0.4f, 0.5f},
                                       .metallic = (float)(i % 2),
                                       .roughness = 0.15f + 0.2f * (float)i,
                                       .specular = 1,
                                       .alpha_mode = i > 1 ? SGI_ALPHA_BLEND : SGI_ALPHA_OPAQUE};
        sgi_object object = {.struct_size = sizeof object,
                             .position = {0.7f * (float)(i - 2), 0.05f * (float)(i + 1), 1.5f},
                             .scale = {1.6f, 1, 2}};
        sgi_renderer renderer = {.struct_size = sizeof renderer,
                                 .mesh = test_add_mesh(s->scene, TEST_QUAD)};
        uint32_t index = 0;
        assert_ok(sgi_scene_add_object(s->scene, NULL, &object, &renderer.object, &error));
        assert_ok(sgi_scene_add_material(s->scene, NULL, &material, &index, &error));
        assert_ok(sgi_scene_add_renderer(s->scene, NULL, &renderer, &index, NULL, &error));
    }
    s->view = SGI_VIEW_FINAL;
    open_pipeline(s, 1, SGI_ISA_BEST);
    draw_few_at_a_time(s);
    draw(s, s->seen);
    assert_like_other(s, 0.03, 0.01);
}

static float brightest(picture of, uint32_t left, uint32_t right)
{
    float most = 0;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = left; x < right; x++)
            most = fmaxf(most, of[y][x][1]);
    return most;
}

static float mean(picture of)
{
    double sum = 0;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++)
            sum += of[y][x][1];
    return (float)(sum / PIXELS);
}

static void no_light_enters_a_shed_whose_walls_have_no_thickness(void **state)
{
    fixture *s = *state;
    test_add_object(s->scene, &(test_object){.scale = {80, 1, 80}});
    test_add_object(s->scene, &(test_object){.shape = TEST_ROOM,
                                             .position = {0, 1, 0},
                                             .rotation = {0, 20, 0},
                                             .scale = {3, 3, 3},
                                             .double_sided = true});
    add_lamps(s, 50, (sgi_box){{3, 0.3f, -20}, {20, 8, 20}});
    add_lamps(s, 50, (sgi_box){{-20, 0.3f, -20}, {20, 8, -3}});
    s->camera = (sgi_camera){sizeof s->camera, {6, 1, -3}, {6, 0, -3.1f}, .fov = 70};
    draw(s, s->seen);
    float outside = mean(s->seen);
    for (int turn = 0; turn < 8; turn++) {
        float x = cosf(0.8f * (float)turn), z = sinf(0.8f * (float)turn);
        s->camera = (sgi_camera){sizeof s->camera,
                                 {z, 0.3f + 0.25f * (float)turn, -0.5f * x},
                                 {2 * x, 0.5f, 2 * z},
                                 .fov = 80};
        draw(s, s->seen);
        assert_near(mean(s->seen) / outside, 0, 2e-5);
        assert_near(brightest(s->seen, 0, WIDTH) / outside, 0, 0.01);
    }
}

/* From above, the wall is narrower than the space between samples. */
static void no_light_crosses_a_narrow_wall(void **state)
{
    fixture *s = *state;
    test_add_object(s->scene, &(test_object){.scale = {80, 1, 80}});
    test_add_object(
        s->scene,
        &(test_object){.shape = TEST_BOX, .position = {0, 1, 0}, .scale = {0.25f, 2, 80}});
    add_lamps(s, 60, (sgi_box){{-4, 0.5f, -8}, {-1, 1.5f, 8}});
    for (int step = 0; step < 8; step++) {
        float x = 0.07f * (float)step;
        s->camera = (sgi_camera){sizeof s->camera, {x, 20, 0}, {x, 0, 0}, .fov = 45};
        draw(s, s->seen);
        assert_near(brightest(s->seen, WIDTH / 2 + 3 - step, WIDTH) / brightest(s->seen, 0, WIDTH),
                    0, 0.005);
    }
}

/* The camera looks down, and moves so that the floor shifts by one pixel a frame, past every phase
 * of the samples and the subtiles. The casters are over its head. */
static void nothing_pops_as_the_camera_moves(void **state)
{
    fixture *s = *state;
    const float height = 4, pixel = 2 * height * tanf(glm_rad(0.5f * 30)) / HEIGHT;
    test_add_object(s->scene, &(test_object){.scale = {40, 1, 40}});
    for (int i = 0; i < 12; i++)
        test_add_object(s->scene,
                        &(test_object){.shape = TEST_BOX,
                                       .position = {between(s, -3, 3), 4.3f, between(s, -2, 2)},
                                       .rotation = {0, between(s, 0, 90), 0},
                                       .scale = {0.2f, 0.2f, 2}});
    add_lamps(s, 30, (sgi_box){{-4, 6, -4}, {4, 8, 4}});
    add_lamps(s, 10, (sgi_box){{-3, 0.3f, -2}, {3, 2, 2}});
    float worst = 0;
    double change = 0, total = 0;
    for (int frame = 0; frame < 20; frame++) {
        float along = pixel * (float)frame;
        s->camera =
            (sgi_camera){sizeof s->camera, {along, height, along}, {along, 0, along}, .fov = 30};
        memcpy(s->other, s->seen, sizeof s->seen);
        draw(s, s->seen);
        for (uint32_t y = 0; frame && y < HEIGHT - 1; y++)
            for (uint32_t x = 0; x < WIDTH - 1; x++) {
                float now = s->seen[y][x][1], off = fabsf(now - s->other[y + 1][x + 1][1]);
                worst = fmaxf(worst, off / now);
                change += off;
                total += now;
            }
    }
    assert_near(worst, 0, 0.02);
    assert_near(change / total, 0, 0.001);
}

/* Bodies jump, creep or stand still, so that pages are drawn again whole, in part or not at all. */
static void a_picture_depends_on_no_earlier_frame_and_no_thread(void **state)
{
    fixture *s = *state;
    enum { BODIES = 6 };
    add_hall(s, 30);
    uint32_t bodies[BODIES];
    vec3s places[BODIES] = {0};
    for (int i = 0; i < BODIES; i++)
        bodies[i] =
            test_add_object(s->scene, &(test_object){.shape = TEST_BOX, .renderer.dynamic = 1});
    s->view = SGI_VIEW_FINAL;
    open_pipeline(s, 3, SGI_ISA_BEST);
    uint64_t memory = 0;
    for (uint32_t frame = 0; frame < 12; frame++) {
        for (int i = 0; i < BODIES; i++) {
            float choice = frame ? between(s, 0, 4) : 0;
            if (choice < 1)
                places[i] = (vec3s){{between(s, -6, 6), between(s, 0, 3), between(s, -6, 4)}};
            places[i].x += choice < 2 ? 0.03f : 0;
            move(s, bodies[i], places[i], 0.7f);
        }
        sgi_light light = random_lamp(s, (sgi_box){{-4, 1, -4}, {4, 3, 4}});
        assert_ok(sgi_light_set(s->runtime, frame, &light, &error));
        s->camera.position[0] += 0.1f;
        uint64_t now = draw(s, s->seen).memory;
        assert_int_equal(now, frame ? memory : now);
        memory = now;
        if (frame % 4 != 3)
            continue;
        sgi_pipeline *running = s->pipeline;
        s->pipeline = NULL;
        draw(s, s->other);
        sgi_pipeline_destroy(s->pipeline);
        s->pipeline = running;
        assert_memory_equal(s->seen, s->other, sizeof s->seen);
    }
}

static void still_lamps_draw_their_shadows_once(void **state)
{
    fixture *s = *state;
    add_hall(s, 200);
    uint32_t outside = test_add_object(
        s->scene, &(test_object){.shape = TEST_BOX, .position = {0, 1, -7}, .renderer.dynamic = 1});
    sgi_frame_stats first = draw(s, s->seen);
    require(first.shadow_maps_drawn >= 200 && first.shadow_ms > 0);
    assert_int_equal(first.dynamic_shadow_triangles, 0);

    float intensity = set_intensity(s, 0, 0);
    draw(s, s->seen);
    set_intensity(s, 0, intensity);
    move(s, outside, (vec3s){{1, 2, -7.5f}}, 1);
    assert_int_equal(draw(s, s->seen).shadow_maps_drawn, 0);

    /* As many lamps again, in the dark outside, take no pages, and cost the
     * first none of theirs. */
    for (int i = 0; i < 200; i++) {
        sgi_light light = random_lamp(s, (sgi_box){{-9, 0, 20}, {9, 4, 30}});
        light.range = 2;
        assert_ok(sgi_light_add(s->runtime, &light, &(uint32_t){0}, &error));
    }
    sgi_frame_stats more = draw(s, s->seen);
    assert_int_equal(more.shadow_maps_drawn, 0);
    require(more.memory < first.memory + (4u << 20));
}

static void one_moving_body_in_a_crowd_redraws_only_its_surroundings(void **state)
{
    fixture *s = *state;
    enum { SIDE = 32 };
    add_hall(s, 20);
    uint32_t last = 0;
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            last = test_add_object(s->scene,
                                   &(test_object){.shape = TEST_BOX,
                                                  .position = {0.3f * (float)column - 4.6f, 0.1f,
                                                               0.3f * (float)row - 4.6f},
                                                  .scale = {0.1f, 0.2f, 0.1f},
                                                  .renderer.dynamic = 1});
    open_pipeline(s, 1, SGI_ISA_BEST);
    move(s, last, (vec3s){{0, 0.1f, 2}}, 0.1f);
    uint32_t whole = draw(s, s->seen).dynamic_shadow_triangles;
    move(s, last, (vec3s){{0.05f, 0.1f, 2}}, 0.1f);
    sgi_frame_stats stats = draw(s, s->seen);
    assert_int_equal(stats.static_shadow_triangles, 0);
    assert_in_range(stats.dynamic_shadow_triangles, 1, whole / 25);
}

#define fixture_test(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(every_lamp_gives_its_light_and_its_shadow),
        fixture_test(metal_and_glass_take_every_lamp),
        fixture_test(no_light_enters_a_shed_whose_walls_have_no_thickness),
        fixture_test(no_light_crosses_a_narrow_wall),
        fixture_test(nothing_pops_as_the_camera_moves),
        fixture_test(a_picture_depends_on_no_earlier_frame_and_no_thread),
        fixture_test(still_lamps_draw_their_shadows_once),
        fixture_test(one_moving_body_in_a_crowd_redraws_only_its_surroundings)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
