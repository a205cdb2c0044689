/* Rectangles as pixels see them. */
#include "render/studio.h"
#include "support/fixture.h"
#include "support/lights.h"

enum { VALUES = 3 * STUDIO_SIZE * STUDIO_SIZE };

static const vec3s FRONT = {{0, 0, 1}};

static vec3s point_of(int x, int y)
{
    return (vec3s){{((float)x + 0.5f) / STUDIO_MIDDLE - 1, 1 - ((float)y + 0.5f) / STUDIO_MIDDLE}};
}

static sgi_light panel(float width, float height)
{
    return (sgi_light){.struct_size = sizeof(sgi_light),
                       .type = SGI_LIGHT_AREA,
                       .position = {0, 0, 1},
                       .direction = {0, 0, -1},
                       .color = {1, 1, 1},
                       .intensity = width * height,
                       .size = {width, height}};
}

static void a_square_gives_its_form_factor(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_light(s->scene, panel(2, 2));
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[STUDIO_MIDDLE][STUDIO_MIDDLE][0], 4 / M_PI * M_SQRT1_2 * atan(M_SQRT1_2),
                0.002);
}

/* Many of them cross the card's horizon, or turn their backs on a part of it. */
static void any_rectangle_gives_the_sum_of_its_parts(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_light(s->scene, panel(1, 1));
    studio_draw(s, SGI_VIEW_DIRECT);
    sgi_random random = {7};
    for (int i = 0; i < 40; i++) {
        sgi_light light = panel(exp2f(sgi_random_between(&random, -8, 1.5f)),
                                exp2f(sgi_random_between(&random, -2, 1.5f)));
        for (int axis = 0; axis < 3; axis++) {
            light.position[axis] = sgi_random_between(&random, axis < 2 ? -3.0f : -0.2f, 3);
            light.direction[axis] = sgi_random_between(&random, -3, 3) - light.position[axis];
        }
        light.roll = sgi_random_between(&random, -400, 400);
        light.intensity = 1;
        light.no_shadows = 1;
        assert_ok(sgi_light_set(s->runtime, 0, &light, &error));
        studio_draw(s, SGI_VIEW_DIRECT);
        for (int at = 3; at < STUDIO_SIZE; at += 19) {
            vec3s point = point_of(at, at * 5 % STUDIO_SIZE), asked;
            double truth = test_rectangle_irradiance(light, point, FRONT);
            assert_ok(sgi_light_get_irradiance(s->runtime, 0, point.raw, FRONT.raw, 0, asked.raw));
            assert_near(asked.x, truth, 0.005 * truth + 1e-4);
            assert_near(s->rgb[at * 5 % STUDIO_SIZE][at][0], truth, 0.01 * truth + 1e-4);
        }
    }
}

static void the_width_runs_to_the_right_until_it_is_rolled(void **state)
{
    (void)state;
    sgi_light light = panel(2, 1);
    vec3s right, up;
    assert_ok(sgi_light_get_axes(&light, right.raw, up.raw));
    assert_near(right.x + up.y, 2, 1e-6);
    light.roll = 90;
    assert_ok(sgi_light_get_axes(&light, right.raw, up.raw));
    assert_near(up.x - right.y, 2, 1e-6);
    light = (sgi_light){sizeof light, SGI_LIGHT_AREA, .direction = {0, -1, 0}};
    assert_ok(sgi_light_get_axes(&light, right.raw, up.raw));
    assert_near(right.x - up.z, 2, 1e-6);
}

static sgi_material metal(float roughness)
{
    sgi_material material = studio_matte();
    material.metallic = 1;
    material.roughness = roughness;
    return material;
}

static void polished_metal_shows_the_rectangle_at_its_radiance(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), metal(0), NULL);
    test_add_light(s->scene, panel(2, 1));
    studio_draw(s, SGI_VIEW_FINAL);
    for (int y = 0; y < STUDIO_SIZE; y++)
        for (int x = 0; x < STUDIO_SIZE; x++) {
            vec3s point = point_of(x, y);
            float outside = fmaxf(fabsf(point.x) - 0.5f, fabsf(point.y) - 0.25f);
            if (fabsf(outside) > 0.04f)
                assert_near(s->rgb[y][x][0], outside < 0, 0.03);
        }
}

static void highlights_agree_with_the_path_tracer(void **state)
{
    (void)state;
    static float truth[VALUES];
    for (int i = 0; i < 6; i++) {
        void *made = NULL;
        studio_set_up(&made);
        studio *s = made;
        sgi_light light = i % 2 ? panel(2, 0.2f) : panel(1, 0.7f);
        if (i % 2) {
            sgi_v3_store(s->camera.position, (vec3s){{0, -1.5f, 0.7f}});
            sgi_v3_store(light.position, (vec3s){{0.2f, 1.2f, 0.6f}});
            sgi_v3_store(light.direction, (vec3s){{0, -1, -0.3f}});
            s->camera.fov = 20;
            light.roll = 30;
        }
        studio_add(s, studio_card(), metal((const float[]){0.25f, 0.5f, 0.9f}[i / 2]), NULL);
        test_add_light(s->scene, light);
        studio_draw(s, SGI_VIEW_FINAL);
        const sgi_truth_desc desc = {sizeof desc, STUDIO_SIZE,          STUDIO_SIZE,
                                     48,          .camera = &s->camera, .radiance = truth};
        assert_ok(sgi_truth_trace(s->runtime, &desc, &error));
        /* Blocks of pixels, against the truth's noise. */
        float blocks[2][8][8] = {0};
        for (int y = 0; y < STUDIO_SIZE; y++)
            for (int x = 0; x < STUDIO_SIZE; x++) {
                blocks[0][y / 8][x / 8] += s->rgb[y][x][0];
                blocks[1][y / 8][x / 8] += truth[3 * (y * STUDIO_SIZE + x)];
            }
        assert_near(test_image_error(blocks[0][0], blocks[1][0], 64), 0, i % 2 ? 0.16 : 0.06);
        studio_tear_down(&made);
    }
}

static void three_hundred_tiles_light_as_the_panel_that_they_make(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    for (int y = 0; y < 15; y++)
        for (int x = 0; x < 20; x++) {
            sgi_light tile = panel(0.2f, 0.2f);
            tile.position[0] = 0.2f * ((float)x - 9.5f);
            tile.position[1] = 0.2f * ((float)y - 7);
            test_add_light(s->scene, tile);
        }
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int at = 0; at < STUDIO_SIZE; at += 7)
        assert_near(s->rgb[at][at][0] /
                        test_rectangle_irradiance(panel(4, 3), point_of(at, at), FRONT),
                    1, 0.02);
}

static void a_panel_shines_from_the_wall_that_it_lies_in(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_object(
        s->scene,
        &(test_object){.shape = TEST_BOX, .position = {0, 0, 2.1f}, .scale = {20, 20, 0.2f}});
    sgi_light light = panel(1, 1);
    light.position[2] = 2;
    test_add_light(s->scene, light);
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int at = 0; at < STUDIO_SIZE; at += 3)
        assert_near(s->rgb[at][at][0] / test_rectangle_irradiance(light, point_of(at, at), FRONT),
                    1, 0.01);
}

/* The wall comes to the card's edge, so pixels there see the panel edge on. */
static void the_wall_behind_a_panel_casts_no_penumbra(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_object(
        s->scene,
        &(test_object){.shape = TEST_BOX, .position = {0, 1.11f, 0}, .scale = {20, 0.2f, 20}});
    sgi_light light = panel(1, 1);
    sgi_v3_store(light.position, (vec3s){{0, 1, 2}});
    sgi_v3_store(light.direction, (vec3s){{0, -1, 0}});
    test_add_light(s->scene, light);
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int at = 4; at < STUDIO_SIZE; at += 3)
        assert_near(s->rgb[at][at][0] / test_rectangle_irradiance(light, point_of(at, at), FRONT),
                    1, 0.03);
}

/* A sheet halfway to the panel hides all that is left of x = 0, so x sees it from -x on. */
static void a_penumbra_is_as_wide_as_the_panel_makes_it(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_object(
        s->scene,
        &(test_object){.position = {-4, 0, 2}, .rotation = {90, 0, 0}, .scale = {8, 1, 8}});
    sgi_light light = panel(1, 1);
    light.position[2] = 4;
    test_add_light(s->scene, light);
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int x = 0; x < STUDIO_SIZE; x++) {
        const vec3s point = point_of(x, STUDIO_MIDDLE);
        assert_near(s->rgb[STUDIO_MIDDLE][x][0] / test_rectangle_irradiance(light, point, FRONT),
                    glm_clamp_zo(0.5f + point.x), 0.1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_square_gives_its_form_factor),
        studio_test(any_rectangle_gives_the_sum_of_its_parts),
        cmocka_unit_test(the_width_runs_to_the_right_until_it_is_rolled),
        studio_test(polished_metal_shows_the_rectangle_at_its_radiance),
        cmocka_unit_test(highlights_agree_with_the_path_tracer),
        studio_test(three_hundred_tiles_light_as_the_panel_that_they_make),
        studio_test(a_panel_shines_from_the_wall_that_it_lies_in),
        studio_test(the_wall_behind_a_panel_casts_no_penumbra),
        studio_test(a_penumbra_is_as_wide_as_the_panel_makes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
