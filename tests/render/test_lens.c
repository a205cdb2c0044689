/* Orthographic lenses, near planes, the depth buffer, a camera's matrices, and viewports. */
#include "base/maths.h"
#include "render/studio.h"

enum { WIDTH = 200, HEIGHT = 150 };

static float depths[HEIGHT][WIDTH + 3];
static uint32_t pixels[HEIGHT][WIDTH];

static sgi_frame frame_from(const sgi_camera *camera)
{
    return (sgi_frame){sizeof(sgi_frame),
                       WIDTH,
                       HEIGHT,
                       .pixels = pixels,
                       .camera = camera,
                       .depth = depths[0],
                       .depth_pitch = sizeof depths[0]};
}

static vec3s random_point(sgi_random *random, float reach)
{
    vec3s point;
    for (int i = 0; i < 3; i++)
        point.raw[i] = sgi_random_between(random, -reach, reach);
    return point;
}

/* The matrices give each pixel a ray. It meets the card, unless the near plane cuts that away. */
static void check_against_rays(const studio *s, mat4s to_clip, mat4s view, uint32_t *hits)
{
    mat4s from_clip = glms_mat4_inv(to_clip);
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i += 7) {
        uint32_t x = i % WIDTH, y = i / WIDTH;
        vec3s ends[2];
        for (int end = 0; end < 2; end++) {
            vec4s p = {{((float)x + 0.5f) * 2 / WIDTH - 1, 1 - ((float)y + 0.5f) * 2 / HEIGHT,
                        end ? 1.0f : -1.0f, 1}};
            p = glms_mat4_mulv(from_clip, p);
            ends[end] = (vec3s){{p.x / p.w, p.y / p.w, p.z / p.w}};
            assert_near(-sgi_m4_point(view, ends[end]).z, end ? 9 : 0.5, 1e-3);
        }
        vec3s hit = glms_vec3_lerp(ends[0], ends[1], ends[0].z / (ends[0].z - ends[1].z));
        float distance = -sgi_m4_point(view, hit).z, picked[3];
        float inside =
            fminf(1 - fmaxf(fabsf(hit.x), fabsf(hit.y)), distance - s->camera.near_plane);
        if (inside < -2e-3f)
            assert_true(depths[y][x] == FLT_MAX);
        if (inside < 2e-3f)
            continue;
        assert_near(depths[y][x], distance, 1e-3);
        if (++*hits % 64)
            continue;
        assert_int_equal(sgi_pipeline_pick(s->pipeline, x, y, picked), 0);
        assert_near(glms_vec3_distance(sgi_v3(picked), hit), 0, 2e-3);
    }
}

static void depth_picking_and_matrices_agree_for_any_camera(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    studio_draw(s, SGI_VIEW_DEPTH);
    assert_near(s->rgb[5][9][2], 1, 1e-6);
    sgi_random random = {1};
    uint32_t hits = 0;
    for (int round = 0; round < 60; round++) {
        sgi_v3_store(s->camera.position, random_point(&random, 1.5f));
        s->camera.position[2] = sgi_random_between(&random, 0.7f, 2);
        sgi_v3_store(s->camera.target, random_point(&random, 0.3f));
        sgi_v3_store(s->camera.up, random_point(&random, 1));
        s->camera.near_plane = round % 3 ? sgi_random_between(&random, 0.5f, 2) : 0;
        s->camera.ortho_height = round % 2 ? exp2f(sgi_random_between(&random, -6, 2)) : 0;
        sgi_frame frame = frame_from(&s->camera);
        assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
        float view[16], projection[16];
        assert_ok(
            sgi_camera_get_matrices(&s->camera, WIDTH, HEIGHT, 0.5f, 9, view, projection, &error));
        check_against_rays(s, glms_mat4_mul(sgi_m4(projection), sgi_m4(view)), sgi_m4(view), &hits);
    }
    assert_true(hits > 50000);
    assert_near(depths[3][WIDTH], 0, 0);
}

static void matrices_need_a_camera_a_size_and_rising_planes(void **state)
{
    studio *s = *state;
    float m[16];
    assert_int_not_equal(sgi_camera_get_matrices(NULL, 1, 1, 1, 2, m, m, NULL), SGI_OK);
    assert_int_not_equal(sgi_camera_get_matrices(&s->camera, 0, 1, 1, 2, m, m, NULL), SGI_OK);
    assert_int_not_equal(sgi_camera_get_matrices(&s->camera, 1, 1, 2, 2, m, m, NULL), SGI_OK);
    assert_int_not_equal(sgi_camera_get_matrices(&s->camera, 1, 1, 0, 2, m, m, NULL), SGI_OK);
    s->camera.ortho_height = 1;
    assert_ok(sgi_camera_get_matrices(&s->camera, 1, 1, 0, 2, m, m, &error));
}

/* A pinhole that is far enough away sees the same, but for its depth. */
static void an_orthographic_lens_shades_as_a_very_long_one_does(void **state)
{
    studio *s = *state;
    static uint32_t texels[64][64];
    sgi_random random = {2};
    for (int i = 0; i < 64 * 64; i++)
        texels[i / 64][i % 64] = 0xff000000 | (uint32_t)sgi_random_between(&random, 0, 0xffffff);
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, 64, 64, texels[0]);
    material.roughness = 0.4f;
    material.specular = 1;
    studio_add(s, studio_card(), material, NULL);
    for (int i = 0; i < 12; i++) {
        sgi_light lamp = {.type = SGI_LIGHT_POINT, .intensity = 0.2f, .range = 1.5f};
        sgi_v3_store(lamp.position, random_point(&random, 1));
        lamp.position[2] = 0.5f;
        test_add_light(s->scene, lamp);
    }
    static float far[STUDIO_SIZE][STUDIO_SIZE][3];
    s->camera = (sgi_camera){sizeof s->camera, {600, 0, 800}, .fov = glm_deg(1.5f / 1000)};
    studio_draw(s, SGI_VIEW_FINAL);
    memcpy(far, s->rgb, sizeof far);
    s->camera = (sgi_camera){sizeof s->camera, {3, 0, 4}, .ortho_height = 1.5f};
    studio_draw(s, SGI_VIEW_FINAL);
    double difference = 0, sum = 0;
    for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++) {
        difference += fabsf(s->rgb[i / STUDIO_SIZE][i % STUDIO_SIZE][1] -
                            far[i / STUDIO_SIZE][i % STUDIO_SIZE][1]);
        sum += far[i / STUDIO_SIZE][i % STUDIO_SIZE][1];
    }
    assert_true(sum > 100);
    assert_near(difference / sum, 0, 0.02);
}

/* A roof over the half where x < 0, under a sun, on a ground far wider than the view. */
static void add_roofed_ground(studio *s)
{
    test_add_object(s->scene, &(test_object){.scale = {4000, 1, 4000}, .albedo = {1, 1, 1}});
    test_add_object(s->scene, &(test_object){.position = {-5, 3, 0}, .scale = {10, 1, 20}});
    test_add_light(s->scene, (sgi_light){.direction = {0, -1, 0}, .intensity = 1});
}

static void a_roof_that_is_cut_away_keeps_its_shadow_from_any_height(void **state)
{
    studio *s = *state;
    const sgi_settings settings = {.struct_size = sizeof settings, .shadow_distance = 20};
    assert_ok(sgi_scene_set_settings(s->scene, &settings, &error));
    add_roofed_ground(s);
    for (int height = 4; height < 1000000; height *= 10) {
        s->camera = (sgi_camera){sizeof s->camera,
                                 {0, (float)height, 0},
                                 .near_plane = (float)height - 2,
                                 .ortho_height = 4};
        studio_draw(s, SGI_VIEW_DIRECT);
        for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
            assert_near(s->rgb[i / STUDIO_SIZE][i % STUDIO_SIZE][0], i % STUDIO_SIZE >= 32, 1e-3);
    }
}

static sgi_frame_stats draw_stats(sgi_pipeline *pipeline, const sgi_camera *camera,
                                  uint32_t viewport)
{
    sgi_frame frame = frame_from(camera);
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    frame.viewport = viewport;
    frame.elapsed = 0.01f;
    assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
    assert_ok(sgi_pipeline_get_stats(pipeline, &stats));
    return stats;
}

/* One camera stands in the shade, while the other covers ever more sunny ground. */
static void check_undisturbed(studio *s, sgi_pipeline *other, uint32_t viewport, float ortho_height)
{
    const sgi_camera still = {sizeof still, {-5, 1, 0}, {-5, 0, -0.1f}, .fov = 90};
    sgi_frame_stats first = draw_stats(s->pipeline, &still, 0);
    uint32_t drawn = 0;
    for (int i = 0; i < 40; i++) {
        float x = 30 * (float)(i + 1);
        const sgi_camera roving = {
            sizeof roving, {x, 2, 0}, {x, 0, -2}, .ortho_height = ortho_height};
        sgi_frame_stats stats = draw_stats(other, &roving, viewport);
        drawn += stats.shadow_maps_drawn;
        assert_true(stats.exposure < 0.5f * first.exposure);
        stats = draw_stats(s->pipeline, &still, 0);
        assert_int_equal(stats.shadow_maps_drawn, 0);
        assert_near(stats.exposure, first.exposure, 0);
    }
    assert_true(drawn > 500);
}

static void two_views_keep_their_own_shadows_and_exposure(void **state)
{
    studio *s = *state;
    add_roofed_ground(s);
    test_set_sky(s->scene, 0.01f, SGI_MODE_REALTIME);
    studio_draw(s, SGI_VIEW_DEPTH);
    sgi_pipeline *second;
    assert_ok(sgi_pipeline_create(s->runtime, NULL, &second, &error));
    check_undisturbed(s, second, 0, 0);
    sgi_pipeline_destroy(second);
    check_undisturbed(s, s->pipeline, SGI_MAX_VIEWPORTS - 1, 0);
    check_undisturbed(s, s->pipeline, 0, 10);
}

/* They walk, and then all jump at once and stand. Each gets the exposure that it would alone. */
static void cameras_that_take_turns_are_told_apart_without_numbers(void **state)
{
    enum { CAMERAS = 4 };
    studio *s = *state;
    add_roofed_ground(s);
    test_set_sky(s->scene, 0.01f, SGI_MODE_REALTIME);
    studio_draw(s, SGI_VIEW_DEPTH);
    for (int round = 0; round < 100; round++)
        for (uint32_t i = 0; i < CAMERAS; i++) {
            float x = i % 2 ? 9 : -5, z = 2 * (float)i,
                  step = round < 37 ? 0.15f * (float)round : 0;
            const sgi_camera camera = {
                sizeof camera, {x, 1, z - step}, {x, 0, z - step - 0.1f}, .fov = 60};
            sgi_frame frame = frame_from(&camera);
            sgi_frame_stats stats = {.struct_size = sizeof stats};
            frame.elapsed = 0.2f;
            assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
            assert_ok(sgi_pipeline_get_stats(s->pipeline, &stats));
            if (round != 36 && round != 99)
                continue;
            assert_true(round == 36 || stats.shadow_maps_drawn == 0);
            float alone =
                draw_stats(s->pipeline, &camera, 1 + i + (round == 36 ? 0 : CAMERAS)).exposure;
            assert_near(stats.exposure, alone, 0.01 * alone);
        }
}

static void one_camera_that_jumps_about_allocates_nothing(void **state)
{
    studio *s = *state;
    add_roofed_ground(s);
    studio_draw(s, SGI_VIEW_DEPTH);
    uint64_t memory = 0;
    for (int i = 0; i < 60; i++) {
        float x = i < 30 ? 3 * (float)i : (float)(i / 10 % 2) * 20;
        const sgi_camera camera = {sizeof camera, {x, 1, 0}, {x, 0, -1}, .fov = 60};
        uint64_t now = draw_stats(s->pipeline, &camera, 0).memory;
        assert_true(i == 0 || now == memory);
        memory = now;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(depth_picking_and_matrices_agree_for_any_camera),
        studio_test(matrices_need_a_camera_a_size_and_rising_planes),
        studio_test(an_orthographic_lens_shades_as_a_very_long_one_does),
        studio_test(a_roof_that_is_cut_away_keeps_its_shadow_from_any_height),
        studio_test(two_views_keep_their_own_shadows_and_exposure),
        studio_test(cameras_that_take_turns_are_told_apart_without_numbers),
        studio_test(one_camera_that_jumps_about_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
