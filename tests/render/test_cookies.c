/* Cookies as pixels see them, and as a runtime keeps them. */
#include "render/studio.h"
#include "support/lights.h"

#include <string.h>

static const float FRONT[3] = {0, 0, 1};

/* Its cookie spans the card. */
static sgi_light sun_through(uint32_t cookie)
{
    return (sgi_light){.struct_size = sizeof(sgi_light),
                       .direction = {0, 0, -1},
                       .color = {1, 1, 1},
                       .intensity = 1,
                       .cookie = cookie,
                       .cookie_size = {2, 2}};
}

static void start(studio *s, sgi_light light)
{
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_light(s->scene, light);
    studio_draw(s, SGI_VIEW_DIRECT);
}

static void change(studio *s, sgi_light light)
{
    assert_ok(sgi_light_set(s->runtime, 0, &light, &error));
    studio_draw(s, SGI_VIEW_DIRECT);
}

/* The colours in the middle of the frame's quarters, row by row. Games are told the same. */
static void assert_quarters(const studio *s, const char *expected)
{
    char seen[5] = {0};
    for (int i = 0; i < 4; i++) {
        int x = i % 2 ? 47 : 16, y = i / 2 ? 47 : 16;
        const float *rgb = s->rgb[y][x];
        const float point[3] = {((float)x + 0.5f) / STUDIO_MIDDLE - 1,
                                1 - ((float)y + 0.5f) / STUDIO_MIDDLE, 0};
        float asked[3];
        assert_ok(sgi_light_get_irradiance(s->runtime, 0, point, FRONT, 0, asked));
        for (int c = 0; c < 3; c++)
            assert_near(rgb[c], asked[c], 0.005);
        seen[i] = "-RGW"[(rgb[0] > 0.1f) + 2 * (rgb[1] > 0.1f)];
    }
    assert_string_equal(seen, expected);
}

static void a_spot_shows_its_cookie_upright_across_its_cone(void **state)
{
    studio *s = *state;
    sgi_light spot = sun_through(test_add_panes(s->scene));
    spot.type = SGI_LIGHT_SPOT;
    spot.position[2] = 1;
    spot.inner_angle = spot.outer_angle = 45;
    start(s, spot);
    assert_quarters(s, "RGR-");
    spot.roll = 90;
    change(s, spot);
    assert_quarters(s, "RR-G");
    spot.cookie = 0;
    change(s, spot);
    assert_quarters(s, "WWWW");
}

static void a_sun_s_cookie_drifts_with_its_position_and_wraps(void **state)
{
    studio *s = *state;
    sgi_light sun = sun_through(test_add_panes(s->scene));
    start(s, sun);
    assert_quarters(s, "RGR-");
    assert_near(s->rgb[16][16][0], 1, 1e-3);
    sun.position[0] = -2;
    const char *const beyond[] = {
        [SGI_WRAP_REPEAT] = "RGR-", [SGI_WRAP_CLAMP] = "GG--", [SGI_WRAP_MIRROR] = "GR-R"};
    for (int wrap = 0; wrap < 3; wrap++) {
        sun.cookie_wrap = (sgi_wrap)wrap;
        change(s, sun);
        assert_quarters(s, beyond[wrap]);
    }
}

static void a_pattern_finer_than_pixels_gives_its_mean_light(void **state)
{
    studio *s = *state;
    /* Red, clear white, and a green of linear 0.216, in an image of odd size. */
    sgi_light sun = sun_through(
        studio_texture(s, 3, 1, (uint32_t[]){0xFF0000FF, 0x00FFFFFF, 0xFF008000}).image);
    sun.cookie_size[0] = sun.cookie_size[1] = 0.0071f;
    start(s, sun);
    for (int at = 0; at < STUDIO_SIZE; at++) {
        assert_near(s->rgb[at][at][0], 1.0 / 3, 0.003);
        assert_near(s->rgb[at][at][1], 0.216 / 3, 0.003);
        assert_near(s->rgb[at][at][2], 0, 0);
    }
}

static void many_lamps_keep_their_cookies(void **state)
{
    studio *s = *state;
    sgi_light spot = sun_through(test_add_panes(s->scene));
    spot.type = SGI_LIGHT_SPOT;
    spot.position[2] = 1;
    spot.inner_angle = spot.outer_angle = 60;
    for (int i = 1; i < 60; i++)
        test_add_light(s->scene, spot);
    start(s, spot);
    assert_near(s->rgb[16][16][0] / 60, pow(1 + 2 * pow(15.5 / 32, 2), -1.5), 0.03);
    assert_near(s->rgb[16][16][1] / 60, 0, 0.01);
    assert_near(s->rgb[47][47][0] / 60, 0, 0.01);
}

static void an_added_image_is_kept_while_a_light_shows_it(void **state)
{
    studio *s = *state;
    start(s, sun_through(0));
    const sgi_image panes = test_panes();
    uint32_t image;
    assert_ok(sgi_image_add(s->runtime, &panes, &image, &error));
    sgi_light sun = sun_through(image);
    change(s, sun);
    assert_quarters(s, "RGR-");
    assert_int_not_equal(sgi_asset_remove(s->runtime, image, NULL), SGI_OK);
    change(s, sun_through(0));
    assert_ok(sgi_asset_remove(s->runtime, image, &error));
    sgi_error cause;
    assert_int_equal(sgi_light_set(s->runtime, 0, &sun, &cause), SGI_ERROR_ARGUMENT);
    assert_non_null(strstr(cause.message, "cookie"));
    studio_draw(s, SGI_VIEW_DIRECT);
    assert_quarters(s, "WWWW");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_spot_shows_its_cookie_upright_across_its_cone),
        studio_test(a_sun_s_cookie_drifts_with_its_position_and_wraps),
        studio_test(a_pattern_finer_than_pixels_gives_its_mean_light),
        studio_test(many_lamps_keep_their_cookies),
        studio_test(an_added_image_is_kept_while_a_light_shows_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
