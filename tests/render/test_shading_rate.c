/* What `full` and `fast` keep of the picture that `reference` draws. */
#include "render/reel.h"
#include "support/fixture.h"

enum { TEXTURE_SIZE = 256 };

static picture reference, cheap;

static void assert_within_bounds(studio *s)
{
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    reel_draw(s, SGI_SHADING_FULL, &cheap);
    assert_in_range(reel_decibels(&cheap, &reference), 40, 1000);
    reel_draw(s, SGI_SHADING_FAST, &cheap);
    assert_in_range(reel_decibels(&cheap, &reference), 32, 1000);
}

/* It has lightmaps with cuts, probes, masks, blending and all modes of light. */
static void a_baked_level_stays_within_the_bounds_in_motion(void **state)
{
    studio *s = *state;
    fixture f;
    assert_ok(fixture_open(&f, NULL, &error));
    studio borrowed = {.pipeline = f.pipeline, .camera = f.camera, .frame = s->frame};
    borrowed.frame.camera = &borrowed.camera;
    for (int i = 0; i < 6; i++) {
        reel_slide(&borrowed, 0.01f, 0.004f);
        assert_within_bounds(&borrowed);
    }
    fixture_close(&f);
}

/* Bricks of random shades, with grain. Their joints are about two pixels wide. */
static sgi_texture bricks(studio *s, sgi_random *random)
{
    static uint32_t texels[TEXTURE_SIZE][TEXTURE_SIZE];
    uint32_t shades[16][8];
    for (int i = 0; i < 16 * 8; i++)
        shades[i / 8][i % 8] = 120 + sgi_random_below(random, 100);
    for (int y = 0; y < TEXTURE_SIZE; y++)
        for (int x = 0; x < TEXTURE_SIZE; x++) {
            uint32_t shade = x % 32 < 4 || y % 16 < 4 ? 60 : shades[y / 16][x / 32];
            shade += sgi_random_below(random, 16);
            texels[y][x] = 0xff000000u | shade / 2 << 16 | shade * 3 / 4 << 8 | shade;
        }
    return studio_texture(s, TEXTURE_SIZE, TEXTURE_SIZE, *texels);
}

static void add_clutter(studio *s, sgi_random *random, int lamps)
{
    sgi_material wall = studio_matte();
    wall.base_color_texture = bricks(s, random);
    studio_add(s, studio_card(), wall, NULL);
    for (int i = 0; i < 24; i++) {
        float size = sgi_random_between(random, 0.03f, 0.12f);
        test_add_object(
            s->scene,
            &(test_object){
                .shape = i % 2 ? TEST_BALL : TEST_BOX,
                .position = {sgi_random_between(random, -1, 1), sgi_random_between(random, -1, 1),
                             sgi_random_between(random, 0, 0.3f)},
                .rotation = {sgi_random_between(random, 0, 90), sgi_random_between(random, 0, 90)},
                .scale = {size, size, size},
                .albedo = {sgi_random_between(random, 0, 1), 0.5f, 0.3f},
                .specular = 1,
                .polish = sgi_random_between(random, 0, 0.7f)});
    }
    test_add_light(s->scene, (sgi_light){.direction = {0.5f, -0.4f, -1}, .intensity = 2});
    for (int i = 0; i < lamps; i++)
        test_add_light(s->scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                             .position = {sgi_random_between(random, -1, 1),
                                                          sgi_random_between(random, -1, 1), 0.6f},
                                             .intensity = 0.5f / (float)lamps});
    test_set_sky(s->scene, 0.1f, SGI_MODE_REALTIME);
}

static void random_clutter_stays_within_the_bounds_in_motion(void **state)
{
    (void)state;
    for (int seed = 0; seed < 3; seed++) {
        void *made;
        studio_set_up(&made);
        studio *s = made;
        sgi_random random = {seed};
        add_clutter(s, &random, seed == 1 ? 16 : 1);
        s->camera.ortho_height = seed == 2 ? 2.0f : 0.0f;
        for (int i = 0; i < 4; i++) {
            reel_slide(s, 0.004f, 0.002f);
            assert_within_bounds(s);
        }
        studio_tear_down(&made);
    }
}

/* Each texel is a pixel. The studio's card is as high as the frame. */
static void draw_pattern(studio *s, bool (*is_dark)(int x, int y))
{
    static uint32_t texels[REEL_HEIGHT][REEL_HEIGHT];
    for (int y = 0; y < REEL_HEIGHT; y++)
        for (int x = 0; x < REEL_HEIGHT; x++)
            texels[y][x] = is_dark(x, y) ? 0xff202020u : 0xffe0e0e0u;
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, REEL_HEIGHT, REEL_HEIGHT, *texels);
    studio_add(s, studio_card(), material, NULL);
    studio_sun(s, 0, 0, 1);
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    reel_draw(s, SGI_SHADING_FULL, &cheap);
}

static bool is_odd_column(int x, int y)
{
    (void)y;
    return x % 2;
}

static void full_keeps_stripes_that_lie_between_its_lattice(void **state)
{
    draw_pattern(*state, is_odd_column);
    assert_true(reference.at[70][100][0] > reference.at[70][101][0] + 100);
    assert_in_range(reel_decibels(&cheap, &reference), 40, 1000);
}

static bool is_on_a_line(int x, int y)
{
    return x % 23 == 5 || y % 19 == 3;
}

static void full_keeps_lines_that_are_one_pixel_wide(void **state)
{
    draw_pattern(*state, is_on_a_line);
    int dark = 0, kept = 0;
    for (int y = 0; y < REEL_HEIGHT; y++)
        for (int x = (REEL_WIDTH - REEL_HEIGHT) / 2; x < (REEL_WIDTH + REEL_HEIGHT) / 2; x++) {
            dark += reference.at[y][x][0] < 64;
            kept += reference.at[y][x][0] < 64 && cheap.at[y][x][0] < 64;
        }
    assert_true(dark > 1500);
    assert_near((double)kept / dark, 1.0, 0.01);
}

static void add_post_and_its_shadow(studio *s, float width)
{
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_object(s->scene, &(test_object){.shape = TEST_BOX,
                                             .position = {-0.2f, 0, 0.3f},
                                             .rotation = {0, 0, 10},
                                             .scale = {width, 0.9f, width},
                                             .albedo = {0.8f, 0.1f, 0.1f}});
    test_add_light(s->scene, (sgi_light){.direction = {1, 0, -1}, .intensity = 3});
}

static void the_edges_of_things_and_shadows_stay_sharp(void **state)
{
    studio *s = *state;
    add_post_and_its_shadow(s, 0.1f);
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    reel_draw(s, SGI_SHADING_FULL, &cheap);
    assert_in_range(reel_largest_difference(&cheap, &reference), 0, 12);
    reel_draw(s, SGI_SHADING_FAST, &cheap);
    assert_in_range(reel_decibels(&cheap, &reference), 40, 1000);
}

/* Its two faces differ by less than either tolerance. */
static void a_faint_crease_stays_straight(void **state)
{
    studio *s = *state;
    test_add_object(s->scene, &(test_object){.shape = TEST_BOX,
                                             .position = {0, 0, -7.5f},
                                             .rotation = {0, 45, 10},
                                             .scale = {10, 40, 10},
                                             .albedo = {0.5f, 0.5f, 0.5f}});
    studio_sun(s, 0.1f, 0, 1);
    s->camera.fov = 40;
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    assert_in_range(reference.at[70][150][0] - reference.at[70][50][0], 6, 14);
    for (int kind = 0; kind < 2; kind++) {
        reel_draw(s, kind ? SGI_SHADING_FAST : SGI_SHADING_FULL, &cheap);
        assert_in_range(reel_largest_difference(&cheap, &reference), 0, 1);
    }
}

static void fast_shows_a_thing_that_is_one_pixel_wide(void **state)
{
    studio *s = *state;
    add_post_and_its_shadow(s, 0.008f);
    s->frame.disabled = SGI_FEATURE_SHADOW_MAPS | SGI_FEATURE_ANTIALIASING;
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    reel_draw(s, SGI_SHADING_FAST, &cheap);
    int red = 0;
    for (int i = 0; i < REEL_PIXELS; i++) {
        const uint8_t *is = (uint8_t *)&cheap + 4 * i, *was = (uint8_t *)&reference + 4 * i;
        red += was[0] > was[1] + 30;
        assert_int_equal(is[0] > is[1] + 30, was[0] > was[1] + 30);
    }
    assert_true(red > 50);
}

static void count_pixels(void *user, const sgi_fragments *fragments)
{
    *(uint32_t *)user += fragments->count;
}

static uint32_t pixels_shaded(studio *s, sgi_shading shading)
{
    uint32_t count = 0;
    s->frame.shader = count_pixels;
    s->frame.shader_user = &count;
    reel_draw(s, shading, &cheap);
    s->frame.shader = NULL;
    return count;
}

/* Nothing says that an engine's shader is smooth. */
static void only_fast_leaves_pixels_out_of_an_engines_shader(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    studio_sun(s, 0, 0, 1);
    studio_photograph(s);
    s->camera.position[2] = 0.5f;
    uint32_t all = pixels_shaded(s, SGI_SHADING_REFERENCE);
    assert_true(all >= REEL_PIXELS);
    assert_int_equal(pixels_shaded(s, SGI_SHADING_FULL), all);
    assert_in_range(pixels_shaded(s, SGI_SHADING_FAST), REEL_PIXELS / 16, REEL_PIXELS / 6);
}

static void other_views_shade_every_pixel(void **state)
{
    studio *s = *state;
    sgi_random random = {7};
    add_clutter(s, &random, 1);
    s->frame.view = SGI_VIEW_ALBEDO;
    reel_draw(s, SGI_SHADING_REFERENCE, &reference);
    reel_draw(s, SGI_SHADING_FAST, &cheap);
    assert_memory_equal(&cheap, &reference, sizeof cheap);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_baked_level_stays_within_the_bounds_in_motion),
        cmocka_unit_test(random_clutter_stays_within_the_bounds_in_motion),
        studio_test(full_keeps_stripes_that_lie_between_its_lattice),
        studio_test(full_keeps_lines_that_are_one_pixel_wide),
        studio_test(the_edges_of_things_and_shadows_stay_sharp),
        studio_test(a_faint_crease_stays_straight),
        studio_test(fast_shows_a_thing_that_is_one_pixel_wide),
        studio_test(only_fast_leaves_pixels_out_of_an_engines_shader),
        studio_test(other_views_shade_every_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
