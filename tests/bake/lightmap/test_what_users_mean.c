/* Bulbs, panes, painted lamps and normal maps in baked light, at random sizes and angles. */
#include "bake/lightmap/baked.h"

#include <softgi/render.h>
#include <string.h>

enum { TRIALS = 6 };

static sgi_light lamp_at(float x, float y, float radius)
{
    return (sgi_light){.type = SGI_LIGHT_POINT,
                       .mode = SGI_MODE_BAKED,
                       .position = {x, y, 0},
                       .intensity = 4,
                       .radius = radius};
}

static void a_bulb_within_the_radius_is_the_lamp_and_a_wider_one_is_a_shade(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int trial = 0; trial < TRIALS; trial++) {
        float size = sgi_random_between(&random, 0.02f, 0.2f);
        bool holds = trial % 3;
        sgi_scene *scene = baked_floor(8, 1);
        test_add_object(scene, &(test_object){.shape = TEST_BALL,
                                              .position = {0, 2, 0},
                                              .scale = {size, size, size},
                                              .renderer.probe_lit = 1});
        test_add_light(scene, lamp_at(0, 2, size * (holds ? 1.05f : 0.9f)));
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        assert_near(baked_on_floor(b, 0, 0), holds, 0.01);
        baked_stop(b);
    }
}

/* Many of the ball's faces lie within the radius, but the ball does not. */
static void a_fine_wall_that_passes_through_the_radius_blocks(void **state)
{
    (void)state;
    sgi_scene *scene = baked_floor(8, 0.5f);
    test_add_object(scene, &(test_object){.shape = TEST_BALL, .renderer.probe_lit = 1});
    test_add_light(scene, lamp_at(0, 1.05f, 0.8f));
    baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
    assert_near(baked_on_floor(b, 0, 0), 0, 0);
    baked_stop(b);
}

/* Lambert's formula, on the axis of a square of radiance 1. */
static double under_square(double side, double height)
{
    double x = 0.5 * side / hypot(0.5 * side, height);
    return 4 * x * atan(x);
}

static void a_pane_that_casts_no_shadows_lets_the_sky_and_emitters_through(void **state)
{
    (void)state;
    sgi_random random = {2};
    for (int trial = 0; trial < TRIALS; trial++) {
        float side = sgi_random_between(&random, 0.3f, 4);
        sgi_scene *scene = baked_floor(8, 0.5f);
        test_add_object(scene, &(test_object){.shape = trial % 2 ? TEST_BOX : TEST_QUAD,
                                              .position = {0, 1, 0},
                                              .rotation = {0, 20.0f * (float)trial, 0},
                                              .scale = {6, 0.02f, 6},
                                              .renderer = {.probe_lit = 1, .no_shadows = 1}});
        if (trial % 3)
            test_add_object(
                scene, &(test_object){.position = {0, 2, 0},
                                      .rotation = {180, 0, 0},
                                      .scale = {side, 1, side},
                                      .emission = {1, 1, 1},
                                      .renderer = {.probe_lit = 1, .no_shadows = trial % 3 == 2}});
        else
            test_set_sky(scene, 1, SGI_MODE_BAKED);
        baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
        double expected = trial % 3 ? under_square(side, 2) : SGI_PI;
        assert_near(baked_on_floor(b, 0, 0), expected, 0.03 * expected);
        baked_stop(b);
    }
}

/* A square of side 2 at that height, with the image in the place that `texture` points to. */
static void add_painted_square(sgi_scene *scene, float height, bool faces_up,
                               sgi_material *material, sgi_texture *texture, uint32_t size,
                               const uint8_t *pixels)
{
    const float y = height, corners[] = {-1, y, -1, -1, y, 1, 1, y, 1, 1, y, -1};
    static const float uv[] = {0, 0, 0, 1, 1, 1, 1, 0}, tangent[] = {1, 0, 0, 1};
    static const uint32_t up[] = {0, 1, 2, 0, 2, 3}, down[] = {0, 2, 1, 0, 3, 2};
    float tangents[16], normals[12] = {0};
    for (int v = 0; v < 4; v++) {
        memcpy(tangents + 4 * v, tangent, sizeof tangent);
        normals[3 * v + 1] = faces_up ? 1 : -1;
    }
    sgi_image image = {sizeof image, size, size, 4 * size * size, pixels};
    sgi_mesh mesh = {.struct_size = sizeof mesh,
                     .vertex_count = 4,
                     .triangle_count = 2,
                     .indices = faces_up ? up : down,
                     .index_size = 4,
                     .positions = {corners, 0},
                     .normals = {normals, 0},
                     .tangents = {tangents, 0},
                     .uv0 = {uv, 0}};
    sgi_renderer renderer = {.struct_size = sizeof renderer, .emission_mode = SGI_MODE_BAKED};
    uint32_t slot = 0, index = 0;
    assert_ok(sgi_scene_add_image(scene, "paint", &image, &texture->image, &error));
    assert_ok(sgi_scene_add_material(scene, "paint", material, &slot, &error));
    assert_ok(sgi_scene_add_mesh(scene, "square", &mesh, &renderer.mesh, &error));
    assert_ok(sgi_scene_add_renderer(scene, "square", &renderer, &slot, &index, &error));
}

/* Each lamp is one pixel, and so small that it falls off as a point does. */
static void lamps_painted_in_a_texture_light_a_floor_evenly(void **state)
{
    (void)state;
    enum { SIZE = 200, LAMPS = 3 };
    static uint8_t pixels[SIZE][SIZE][4];
    sgi_random random = {3};
    for (int trial = 0; trial < TRIALS; trial++) {
        float places[LAMPS][2];
        memset(pixels, 0, sizeof pixels);
        for (int i = 0; i < LAMPS; i++) {
            uint32_t x = sgi_random_below(&random, SIZE), y = sgi_random_below(&random, SIZE);
            memset(pixels[y][x], 255, 4);
            places[i][0] = (2 * (float)x + 1) / SIZE - 1;
            places[i][1] = (2 * (float)y + 1) / SIZE - 1;
        }
        sgi_scene *scene = baked_floor(8, 2);
        sgi_material material = {.struct_size = sizeof material, .emission = {1e4f, 1e4f, 1e4f}};
        add_painted_square(scene, 2, false, &material, &material.emission_texture, SIZE,
                           pixels[0][0]);
        baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
        for (int step = -3; step <= 3; step++) {
            double x = 0.2 * step, expected = 0;
            for (int i = 0; i < LAMPS; i++)
                expected += 4 / pow(4 + pow(places[i][0] - x, 2) + pow(places[i][1], 2), 2);
            assert_near(baked_on_floor(b, (float)x, 0), expected, 0.08 * expected);
        }
        baked_stop(b);
    }
}

/* The radiance of a white panel whose normal map leans 37 degrees toward +X. With no `sun`, it lies
 * under a white sky. */
static float bumped_radiance(const sgi_light *sun)
{
    static const uint8_t leaning[] = {204, 128, 230, 255};
    sgi_scene *scene = baked_scene(4, SGI_MIXED_SHADOWMASK);
    sgi_material material = {.struct_size = sizeof material,
                             .base_color = {1, 1, 1, 1},
                             .roughness = 1,
                             .normal_scale = 1};
    add_painted_square(scene, 0, true, &material, &material.normal_texture, 1, leaning);
    if (sun)
        test_add_light(scene, *sun);
    else
        test_set_sky(scene, 1, SGI_MODE_BAKED);
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    const sgi_camera camera = {.struct_size = sizeof camera, .position = {0, 4, 0.01f}, .fov = 2};
    float pixel[4] = {0};
    const sgi_frame frame = {.struct_size = sizeof frame,
                             .width = 1,
                             .height = 1,
                             .camera = &camera,
                             .format = SGI_TARGET_RGB32F,
                             .pixels = pixel};
    sgi_pipeline *pipeline;
    assert_ok(sgi_pipeline_create(b.runtime, NULL, &pipeline, &error));
    assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
    sgi_pipeline_destroy(pipeline);
    baked_stop(b);
    return pixel[0];
}

static void a_normal_map_shades_under_a_baked_sun_as_under_a_realtime_one(void **state)
{
    (void)state;
    sgi_random random = {4};
    for (int trial = 0; trial < 2 * TRIALS; trial++) {
        float slope = 0.12f * (float)trial, turn = sgi_random_between(&random, 0, 2 * SGI_PI);
        sgi_light sun = {
            .direction = {sinf(slope) * cosf(turn), -cosf(slope), sinf(slope) * sinf(turn)},
            .intensity = 1};
        float realtime = bumped_radiance(&sun);
        sun.mode = SGI_MODE_BAKED;
        assert_near(bumped_radiance(&sun), realtime, 0.012);
    }
    assert_near(bumped_radiance(NULL), 1, 0.02);
}

/* The mask is filtered across the place where the ball turns from the sun. */
static void the_mask_of_a_convex_thing_is_lit_wherever_it_faces_the_light(void **state)
{
    (void)state;
    sgi_scene *scene = baked_scene(4, SGI_MIXED_SHADOWMASK);
    test_add_object(scene, &(test_object){.shape = TEST_BALL, .rotation = {20, 0, 35}});
    test_add_light(scene,
                   (sgi_light){.mode = SGI_MODE_MIXED, .direction = {0, -1, 0}, .intensity = 1});
    baked b = baked_start(scene, SGI_QUALITY_DEFAULT);
    for (int i = 0; i < 60; i++) {
        float turn = (float)i * SGI_PI / 30;
        assert_near(baked_at(b, 0, 0.99f * cosf(turn), 0.14f, 0.99f * sinf(turn)).shadowmask[0], 1,
                    0.1);
    }
    baked_stop(b);
}

/* The two quads meet smoothly, but a roof shades all of one and none of the other. */
static void stitching_does_not_scorch_the_bright_side_of_a_seam(void **state)
{
    (void)state;
    for (sgi_mode mode = SGI_MODE_MIXED; mode <= SGI_MODE_BAKED; mode++) {
        sgi_scene *scene = baked_floor(4, 1);
        test_add_object(scene, &(test_object){.position = {1, 0, 0}});
        test_add_object(
            scene,
            &(test_object){.position = {1.5f, 1, 0}, .scale = {2, 1, 2}, .renderer.probe_lit = 1});
        test_add_light(scene, (sgi_light){.mode = mode, .direction = {0, -1, 0}, .intensity = 1});
        baked b = baked_start(scene, SGI_QUALITY_PREVIEW);
        sgi_surface_light rim = baked_at(b, 0, 0.49f, 0, 0);
        assert_near(mode == SGI_MODE_BAKED ? rim.irradiance[0] : rim.shadowmask[0], 1, 0.16);
        baked_stop(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bulb_within_the_radius_is_the_lamp_and_a_wider_one_is_a_shade),
        cmocka_unit_test(a_fine_wall_that_passes_through_the_radius_blocks),
        cmocka_unit_test(a_pane_that_casts_no_shadows_lets_the_sky_and_emitters_through),
        cmocka_unit_test(lamps_painted_in_a_texture_light_a_floor_evenly),
        cmocka_unit_test(a_normal_map_shades_under_a_baked_sun_as_under_a_realtime_one),
        cmocka_unit_test(stitching_does_not_scorch_the_bright_side_of_a_seam),
        cmocka_unit_test(the_mask_of_a_convex_thing_is_lit_wherever_it_faces_the_light),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
