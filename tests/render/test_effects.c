/* Fog, sprites and decals, by their closed forms. */
#include "base/types.h"
#include "render/studio.h"
#include "support/lights.h"

#include <string.h>

#define MIDDLE(s) (s)->rgb[STUDIO_MIDDLE][STUDIO_MIDDLE]

static sgi_material glowing(float red, float green, float blue, float alpha)
{
    sgi_material material = studio_matte();
    memcpy(material.base_color, (float[]){red, green, blue, alpha}, sizeof material.base_color);
    material.unlit = 1;
    material.alpha_mode = alpha < 1 ? SGI_ALPHA_BLEND : SGI_ALPHA_OPAQUE;
    return material;
}

static void add_card(studio *s, sgi_material material, float z)
{
    studio_add(s, studio_card(), material,
               &(sgi_renderer){.transform = {[0] = 1, [5] = 1, [10] = 1, [14] = z, [15] = 1}});
}

static void draw_sprites(studio *s, const sgi_sprite *sprites, uint32_t count)
{
    s->frame.sprites = sprites;
    s->frame.sprite_count = count;
    studio_draw(s, SGI_VIEW_FINAL);
}

static void draw_decals(studio *s, const sgi_decal *decals, uint32_t count)
{
    s->frame.decals = decals;
    s->frame.decal_count = count;
    studio_draw(s, SGI_VIEW_FINAL);
}

/* ---- Fog ---- */

static double transmittance_by_steps(const sgi_fog *fog, double height, double slope, double length)
{
    enum { STEPS = 2000 };
    double sum = 0, step = fmax(length - fog->start, 0) / STEPS;
    for (int i = 0; i < STEPS; i++) {
        double y = height + slope * (fog->start + (i + 0.5) * step);
        sum += step * (fog->thickness > 0 ? exp((fog->height - y) / fog->thickness) : 1);
    }
    return exp(-fog->density * sum);
}

static void fog_is_its_integral_along_each_ray_of_either_lens(void **state)
{
    studio *s = *state;
    add_card(s, glowing(1, 0, 0, 1), 0);
    sgi_random random = {3};
    for (int round = 0; round < 12; round++) {
        bool flat = round % 2;
        s->camera.ortho_height = flat ? 2 : 0;
        s->frame.fog = (sgi_fog){{0, 2, 0},
                                 sgi_random_between(&random, 0.1f, 2),
                                 sgi_random_between(&random, 0, 1.2f),
                                 sgi_random_between(&random, -1, 1),
                                 round < 2 ? 0 : sgi_random_between(&random, 0.1f, 3)};
        studio_draw(s, SGI_VIEW_FINAL);
        for (int y = 0; y < STUDIO_SIZE; y += 3) {
            double up = 1 - (y + 0.5) / 32, length = flat ? 1 : hypot(hypot(up, 21.5 / 32), 1);
            double clear = transmittance_by_steps(&s->frame.fog, flat ? up : 0,
                                                  flat ? 0 : up / length, length);
            assert_near(s->rgb[y][10][0], clear, 1e-3);
            assert_near(s->rgb[y][10][1], 2 * (1 - clear), 2e-3);
        }
    }
}

static void the_sky_shows_through_only_a_layer_of_fog(void **state)
{
    studio *s = *state;
    test_set_sky(s->scene, 1, SGI_MODE_REALTIME);
    s->frame.fog = (sgi_fog){.color = {3, 3, 3}, .density = 0.01f};
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[0][32][0], 3, 1e-5);
    s->frame.fog.thickness = 50;
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[0][32][0], 3 - 2 * exp(-0.5 / sin(atan(31.5 / 32))), 1e-3);
    assert_near(s->rgb[40][32][0], 3, 1e-5);
}

/* The lamps are enough to be shaded in a pass of their own. */
static void glass_and_sprites_are_fogged_at_their_own_distances(void **state)
{
    studio *s = *state;
    sgi_material glass = glowing(0, 1, 0, 0.5f);
    glass.unlit = 0;
    add_card(s, glowing(1, 0, 0, 1), 0);
    add_card(s, glass, 0.5f);
    for (int i = 0; i < 12; i++)
        test_add_light(s->scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                             .position = {0, 0, 1.5f},
                                             .intensity = SGI_PI / 12,
                                             .no_shadows = 1});
    s->frame.fog = (sgi_fog){.color = {0, 0, 1}, .density = 1};
    const sgi_sprite spark = {
        {0, 0, 0.25f}, {1, 1}, .color = {4, 0, 0, 1}, .mode = SGI_SPRITE_ADDITIVE};
    draw_sprites(s, &spark, 1);
    assert_near(MIDDLE(s)[0], 0.5 * exp(-1) + 0.5 * 4 * exp(-0.75), 0.003);
    assert_near(MIDDLE(s)[1], 0.5 * exp(-0.5), 0.003);
    assert_near(MIDDLE(s)[2], 1 - 0.5 * exp(-0.5) - 0.5 * exp(-1), 0.003);
    draw_sprites(s, &(sgi_sprite){{0, 0, 0.75f}, {1, 1}, .color = {1, 0, 0, 1}}, 1);
    assert_near(MIDDLE(s)[0], exp(-0.25), 1e-4);
    assert_near(MIDDLE(s)[2], 1 - exp(-0.25), 1e-4);
}

/* ---- Sprites ---- */

/* More panes than one pass of the rasteriser holds. */
static void sprites_in_any_order_lie_among_panes_by_their_distance(void **state)
{
    enum { LAYERS = 400 };
    studio *s = *state;
    sgi_random random = {5};
    sgi_sprite sprites[LAYERS];
    uint32_t count = 0;
    double expected = 1;
    add_card(s, glowing(1, 1, 1, 1), 0);
    for (int i = 1; i <= LAYERS; i++) {
        float grey = sgi_random_between(&random, 0, 1), z = 0.002f * (float)i;
        bool additive = i % 4 == 1;
        expected = expected * (additive ? 1 : 0.99) + grey * 0.01;
        if (i % 2 == 0) {
            add_card(s, glowing(grey, grey, grey, 0.01f), z);
            continue;
        }
        uint32_t at = (uint32_t)sgi_random_between(&random, 0, (float)count);
        sprites[count] = at < count ? sprites[at] : (sgi_sprite){0};
        sprites[at] = (sgi_sprite){{0, 0, z},
                                   {3, 3},
                                   .color = {grey, grey, grey, 0.01f},
                                   .mode = additive ? SGI_SPRITE_ADDITIVE : SGI_SPRITE_UNLIT};
        count++;
    }
    sprites[count++] = (sgi_sprite){{0, 0, -0.01f}, {3, 3}, .color = {9, 9, 9, 1}};
    sprites[count++] = (sgi_sprite){{0, 0, 1.01f}, {3, 3}, .color = {9, 9, 9, 1}};
    for (int flat = 0; flat < 2; flat++) {
        s->camera.ortho_height = flat ? 2 : 0;
        draw_sprites(s, sprites, count);
        for (int i = 0; i < STUDIO_SIZE; i++)
            assert_near(s->rgb[i][i][0], expected, 1e-4);
    }
}

static void a_sprite_of_any_size_adds_its_area(void **state)
{
    studio *s = *state;
    sgi_random random = {7};
    for (int round = 0; round < 40; round++) {
        float size = exp2f(sgi_random_between(&random, -9, 0));
        const sgi_sprite spark = {{sgi_random_between(&random, -0.3f, 0.3f), 0.1f, 0},
                                  {size, 0.5f * size},
                                  .color = {1, 1, 1, 1},
                                  .mode = SGI_SPRITE_ADDITIVE};
        draw_sprites(s, &spark, 1);
        double sum = 0, area = 0.5 * size * size * 32 * 32;
        for (int i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++)
            sum += s->rgb[i / STUDIO_SIZE][i % STUDIO_SIZE][0];
        assert_near(sum, area, 0.001 * area);
    }
}

static void a_soft_sprite_fades_near_a_surface(void **state)
{
    studio *s = *state;
    add_card(s, glowing(0, 0, 0, 1), 0);
    draw_sprites(s, &(sgi_sprite){{0, 0, 0.1f}, {1, 1}, .color = {1, 1, 1, 1}, .softness = 0.4f},
                 1);
    assert_near(MIDDLE(s)[0], 0.25, 1e-4);
}

/* The left page has red over green, and the right one blue over clear. */
static uint32_t add_flip_book(studio *s)
{
    const uint32_t pixels[] = {0xff0000ff, 0xffff0000, 0xff00ff00, 0x00ffffff};
    return studio_texture(s, 2, 2, pixels).image;
}

/* What the frame shows of the left page, turned a quarter to the left. */
static void check_turned_page(const studio *s, sgi_filter filter)
{
    for (int y = 17; y < 47; y++)
        for (int x = 17; x < 47; x++) {
            double green = filter == SGI_FILTER_NEAREST ? x >= 32 : x >= 40;
            if (filter == SGI_FILTER_NEAREST || x < 24 || x >= 40)
                assert_near(s->rgb[y][x][1], green, 0.002);
            else
                assert_true(s->rgb[y][x][1] > 0 && s->rgb[y][x][0] > 0);
            assert_near(s->rgb[y][x][2], 0, 0.001);
        }
}

static void sprites_and_decals_show_one_page_with_either_filter(void **state)
{
    studio *s = *state;
    uint32_t image = add_flip_book(s);
    add_card(s, glowing(0.5f, 0.5f, 0.5f, 1), -1e-4f);
    for (sgi_filter filter = 0; filter <= SGI_FILTER_NEAREST; filter++) {
        const sgi_image_part page = {image, filter, {0, 0, 0.5f, 1}};
        s->frame.decal_count = 0;
        draw_sprites(s, &(sgi_sprite){{0}, {1, 1}, 90, {1, 1, 1, 1}, .part = page}, 1);
        check_turned_page(s, filter);
        s->frame.sprite_count = 0;
        draw_decals(s, &(sgi_decal){{0}, {0, 0, 1}, {1, 1}, 0, 90, {1, 1, 1, 1}, .part = page}, 1);
        check_turned_page(s, filter);
    }
    s->frame.decal_count = 0;
    const sgi_image_part mirrored = {image, SGI_FILTER_NEAREST, {1, 0, 0, 1}};
    draw_sprites(s, &(sgi_sprite){{0}, {1, 1}, 0, {1, 1, 1, 1}, .part = mirrored}, 1);
    assert_near(s->rgb[20][20][2], 1, 0.002);
    assert_near(s->rgb[40][20][2], 0.5, 0);
}

static void clear_black_texels_leave_no_dark_rim(void **state)
{
    studio *s = *state;
    const uint32_t pixels[9] = {[4] = 0xffffffff};
    const sgi_image_part dot = {.image = studio_texture(s, 3, 3, pixels).image};
    add_card(s, glowing(1, 1, 1, 1), -0.1f);
    draw_sprites(s, &(sgi_sprite){{0}, {2, 2}, 0, {1, 1, 0, 1}, .part = dot}, 1);
    assert_near(MIDDLE(s)[2], 0, 0.06);
    for (int i = 8; i < STUDIO_SIZE - 8; i++)
        assert_near(s->rgb[i][i][0], 1, 0.002);
}

static void a_lit_sprite_takes_the_sky_and_the_lamps_that_reach_it(void **state)
{
    studio *s = *state;
    test_set_sky(s->scene, 0.5f, SGI_MODE_REALTIME);
    test_add_light(s->scene, (sgi_light){.direction = {0, -1, 0}, .intensity = 4 * SGI_PI});
    test_add_light(s->scene, (sgi_light){.type = SGI_LIGHT_POINT,
                                         .position = {-0.5f, -2, 0},
                                         .color = {1, 0, 0},
                                         .intensity = 16 * SGI_PI});
    test_add_object(s->scene, &(test_object){.position = {0.7f, 3, 0}});
    const sgi_sprite puffs[] = {
        {{-0.5f, 0, 0}, {0.5f, 0.5f}, .color = {0.5f, 0.5f, 0.5f, 1}, .mode = SGI_SPRITE_LIT},
        {{0.5f, 0, 0}, {0.5f, 0.5f}, .color = {0.5f, 0.5f, 0.5f, 1}, .mode = SGI_SPRITE_LIT}};
    draw_sprites(s, puffs, 2);
    assert_near(s->rgb[32][16][0], 0.5 * (0.5 + 1 + 1), 0.005);
    assert_near(s->rgb[32][16][1], 0.5 * (0.5 + 1), 0.005);
    assert_near(s->rgb[32][48][1], 0.5 * 0.5, 0.005);
}

/* ---- Decals ---- */

static const sgi_decal RED = {.normal = {0, 0, 2}, .size = {1, 1}, .color = {1, 0, 0, 1}};

static void a_decal_takes_the_light_and_shadow_of_its_surface(void **state)
{
    studio *s = *state;
    add_card(s, studio_matte(), 0);
    test_add_light(s->scene, (sgi_light){.direction = {0, 0, -1}, .intensity = 2 * SGI_PI});
    test_add_object(s->scene, &(test_object){.shape = TEST_BOX, .position = {0.5f, 0, 3}});
    sgi_decal decals[] = {RED, RED};
    memcpy(decals[1].color, (float[]){0, 1, 0, 0.25f}, sizeof decals->color);
    decals[1].emission[2] = 8;
    draw_decals(s, decals, 2);
    assert_near(s->rgb[32][20][0], 2 * 0.75, 0.005);
    assert_near(s->rgb[32][20][1], 2 * 0.25, 0.005);
    assert_near(s->rgb[32][20][2], 8 * 0.25, 0.005);
    assert_near(s->rgb[32][40][0], 0, 1e-6);
    assert_near(s->rgb[32][15][1], 2, 0.005);
}

static void a_decal_marks_neither_a_back_nor_what_is_beyond_its_depth(void **state)
{
    studio *s = *state;
    sgi_material both = glowing(1, 1, 1, 1);
    both.double_sided = 1;
    add_card(s, both, 0);
    sgi_decal decal = RED;
    draw_decals(s, &decal, 1);
    assert_near(MIDDLE(s)[1], 0, 0);
    decal.position[2] = 0.26f;
    draw_decals(s, &decal, 1);
    assert_near(MIDDLE(s)[1], 1, 0);
    s->camera.position[2] = -1;
    draw_decals(s, &RED, 1);
    assert_near(MIDDLE(s)[1], 1, 0);
}

static void a_decal_is_solid_on_glass_and_spares_dynamic_renderers(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), glowing(0, 1, 0, 0.25f), &(sgi_renderer){.dynamic = 1});
    sgi_decal decal = RED;
    draw_decals(s, &decal, 1);
    assert_near(MIDDLE(s)[0], 0, 0);
    decal.on_dynamic = 1;
    decal.color[3] = 0.5f;
    draw_decals(s, &decal, 1);
    assert_near(MIDDLE(s)[0], 0.5, 1e-6);
    assert_near(MIDDLE(s)[1], 0.125, 1e-6);
}

/* The card is the floor. A wall 2 cm thick stands across it, and a post on the near side. */
static void a_decal_ends_at_a_wall_but_not_at_a_post(void **state)
{
    studio *s = *state;
    add_card(s, glowing(1, 1, 1, 1), 0);
    test_add_object(s->scene,
                    &(test_object){.shape = TEST_BOX, .position = {0.25f}, .scale = {0.02f, 4, 1}});
    test_add_object(
        s->scene,
        &(test_object){.shape = TEST_BOX, .position = {-0.125f}, .scale = {0.02f, 0.2f, 1}});
    s->camera.ortho_height = 2;
    sgi_decal decal = RED;
    for (int round = 0; round < 8; round++) {
        decal.angle = 25 * (float)(round - round % 2);
        decal.position[0] = round % 2 ? 0.4f : 0;
        draw_decals(s, &decal, 1);
        assert_near(s->rgb[32][38][1], round % 2, 0);
        assert_near(s->rgb[32][41][1], 1 - round % 2, 0);
        assert_near(s->rgb[32][20][1], round % 2, 0);
    }
}

static void a_lit_sprite_takes_area_lights_and_cookies(void **state)
{
    studio *s = *state;
    test_add_light(s->scene, (sgi_light){.direction = {0, 0, -1},
                                         .position = {0, -2, 0},
                                         .intensity = 4 * SGI_PI,
                                         .cookie = test_add_panes(s->scene)});
    test_add_light(s->scene, (sgi_light){.type = SGI_LIGHT_AREA,
                                         .position = {0.5f, 20, 0},
                                         .direction = {0, -1, 0},
                                         .color = {0, 0, 1},
                                         .intensity = 1600 * SGI_PI});
    const sgi_sprite puff = {
        {0.5f, 0, 0}, {0.2f, 0.2f}, .color = {1, 1, 1, 1}, .mode = SGI_SPRITE_LIT};
    draw_sprites(s, &puff, 1);
    for (int c = 0; c < 3; c++)
        assert_near(s->rgb[32][48][c], c > 0, 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(fog_is_its_integral_along_each_ray_of_either_lens),
        studio_test(the_sky_shows_through_only_a_layer_of_fog),
        studio_test(glass_and_sprites_are_fogged_at_their_own_distances),
        studio_test(sprites_in_any_order_lie_among_panes_by_their_distance),
        studio_test(a_sprite_of_any_size_adds_its_area),
        studio_test(a_soft_sprite_fades_near_a_surface),
        studio_test(sprites_and_decals_show_one_page_with_either_filter),
        studio_test(clear_black_texels_leave_no_dark_rim),
        studio_test(a_lit_sprite_takes_the_sky_and_the_lamps_that_reach_it),
        studio_test(a_decal_takes_the_light_and_shadow_of_its_surface),
        studio_test(a_decal_marks_neither_a_back_nor_what_is_beyond_its_depth),
        studio_test(a_decal_is_solid_on_glass_and_spares_dynamic_renderers),
        studio_test(a_decal_ends_at_a_wall_but_not_at_a_post),
        studio_test(a_lit_sprite_takes_area_lights_and_cookies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
