/* Lines, overlays and the switch for tone mapping; and what holds for all effects together. */
#include "base/types.h"
#include "render/studio.h"
#include "support/hosts.h"

#include <string.h>

static double red_in_column(const studio *s, int x)
{
    double sum = 0;
    for (int y = 0; y < STUDIO_SIZE; y++)
        sum += s->rgb[y][x][0];
    return sum;
}

static void draw_line(studio *s, sgi_line line)
{
    line.color[0] = line.color[3] = 1;
    s->frame.lines = &line;
    s->frame.line_count = 1;
    studio_draw(s, SGI_VIEW_FINAL);
    s->frame.lines = NULL;
}

static void a_line_has_its_width_and_goes_behind_surfaces_unless_on_top(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    for (int flat = 0; flat < 2; flat++) {
        s->camera.ortho_height = flat ? 2 : 0;
        sgi_line line = {{-0.45f, 0.01f, 0.5f}, {0.45f, 0.01f, -0.5f}, .width = 3};
        draw_line(s, line);
        assert_near(red_in_column(s, 25), 3, 0.01);
        assert_near(red_in_column(s, 38), 0, 0);
        line.on_top = 1;
        line.width = 0.5f;
        draw_line(s, line);
        assert_near(red_in_column(s, 38), 0.5, 0.01);
        assert_near(red_in_column(s, 50), 0, 0);
    }
}

static void a_line_on_a_floor_shows_whole_even_if_it_passes_the_camera(void **state)
{
    studio *s = *state;
    test_add_object(s->scene, &(test_object){.position = {0, -0.1f, 0}, .scale = {1e4f, 1, 1e4f}});
    for (int i = 1; i < 20; i++) {
        float z = 1 - 0.15f * (float)i;
        draw_line(s, (sgi_line){{-1e3f, -0.1f, z}, {1e3f, -0.1f, z}, .width = 2});
        assert_near(red_in_column(s, 7), 2, 0.01);
    }
    draw_line(s, (sgi_line){{0, -0.1f, 1e3f}, {0, -0.1f, -1e3f}, .width = 2});
    for (int y = 0; y < STUDIO_SIZE; y++)
        if (y < 30 || y > 32)
            assert_near(s->rgb[y][31][0] + s->rgb[y][32][0], y > 32 ? 2 : 0, 0.01);
}

static void an_overlay_keeps_the_bytes_of_its_image(void **state)
{
    enum { SIDE = 13 };
    studio *s = *state;
    uint32_t texels[SIDE][SIDE];
    sgi_random random = {1};
    for (int i = 0; i < SIDE * SIDE; i++)
        texels[i / SIDE][i % SIDE] =
            0xff000000 | (uint32_t)sgi_random_between(&random, 0, 0xffffff);
    uint32_t image = studio_texture(s, SIDE, SIDE, texels[0]).image;
    s->frame.width = STUDIO_SIZE - 1;
    s->frame.pitch = sizeof s->bytes[0];
    s->frame.overlay_count = 1;
    for (int round = 0; round < 8; round++) {
        int zoom = round & 1 ? 3 : 1;
        bool own = round & 2, swapped = round & 4;
        const sgi_overlay overlay = {{54, -2},
                                     {(float)(SIDE * zoom), (float)(SIDE * zoom)},
                                     {1, 1, 1, 1},
                                     {own ? 0 : image, zoom > 1 ? SGI_FILTER_NEAREST : 0, {0}},
                                     own ? texels : NULL,
                                     SIDE,
                                     SIDE};
        s->frame.overlays = &overlay;
        s->frame.format = swapped ? SGI_TARGET_BGRA8 : SGI_TARGET_RGBA8;
        studio_photograph(s);
        for (int y = 0; y < STUDIO_SIZE; y++)
            for (int x = 0; x < STUDIO_SIZE; x++) {
                bool inside = x >= 54 && x < STUDIO_SIZE - 1 && y + 2 < SIDE * zoom;
                uint32_t texel = inside ? texels[(y + 2) / zoom][(x - 54) / zoom] : 0;
                for (int c = 0; c < 3; c++)
                    assert_int_equal(s->bytes[y][x][swapped ? 2 - c : c], texel >> 8 * c & 255);
            }
    }
}

static void rectangles_blend_in_order_whatever_the_exposure(void **state)
{
    studio *s = *state;
    const sgi_overlay bars[] = {{{0, 0}, {10, 10}, .color = {0.2159f, 0, 0, 1}},
                                {{5, 0}, {10, 10}, .color = {0, 0, 1, 0.25f}}};
    s->frame.overlays = bars;
    s->frame.overlay_count = 2;
    s->frame.exposure = 100;
    studio_photograph(s);
    assert_memory_equal(s->bytes[9][4], ((uint8_t[]){128, 0, 0, 255, 96, 0, 64, 255}), 8);
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[9][5][0], 0.75 * 0.2159, 1e-6);
    assert_near(s->rgb[10][5][0], 0, 0);
}

static void without_tone_mapping_pixel_art_keeps_its_colours(void **state)
{
    studio *s = *state;
    uint32_t greys[256];
    for (uint32_t i = 0; i < 256; i++)
        greys[i] = 0xff000000 | i * 0x010101;
    sgi_material art = studio_matte();
    art.unlit = 1;
    art.base_color_texture = studio_texture(s, 16, 16, greys);
    art.base_color_texture.filter = SGI_FILTER_NEAREST;
    art.base_color[1] = 0.5f;
    studio_add(s, studio_card(), art, NULL);
    const sgi_sprite sprite = {{0, 0, 0.5f},
                               {1, 1},
                               0,
                               {0.5f, 0.5f, 0.5f, 1},
                               .part = {art.base_color_texture.image, SGI_FILTER_NEAREST, {0}}};
    s->frame.sprites = &sprite;
    s->frame.exposure = 2;
    s->frame.disabled = SGI_FEATURE_TONE_MAPPING | SGI_FEATURE_DITHER;
    for (; s->frame.sprite_count < 2; s->frame.sprite_count++) {
        studio_photograph(s);
        for (int y = 0; y < STUDIO_SIZE; y++)
            for (int x = 0; x < STUDIO_SIZE; x++)
                assert_int_equal(s->bytes[y][x][1], y / 4 * 16 + x / 4);
    }
}

/* ---- All together ---- */

enum { MANY = 3000, WIDTH = 301, HEIGHT = 203 };

typedef struct crowd {
    sgi_sprite sprites[MANY];
    sgi_decal decals[MANY];
    sgi_line lines[MANY];
    sgi_overlay overlays[MANY];
    uint32_t pixels[HEIGHT][WIDTH];
} crowd;

static void fill(sgi_random *random, float *values, int count, float low, float high)
{
    for (int i = 0; i < count; i++)
        values[i] = sgi_random_between(random, low, high);
}

/* `wild` multiplies every length. */
static sgi_frame crowded_frame(const studio *s, crowd *all, uint32_t image, float wild)
{
    sgi_random random = {9};
    for (uint32_t i = 0; i < MANY; i++) {
        sgi_sprite *sprite = &all->sprites[i];
        *sprite =
            (sgi_sprite){.angle = (float)i, .part = {i % 2 * image, i / 2 % 2, {0}}, .mode = i % 3};
        fill(&random, sprite->position, 3, -2 * wild, 2 * wild);
        fill(&random, sprite->size, 2, 0, 0.05f * wild);
        fill(&random, sprite->color, 4, 0, 1);
        fill(&random, sprite->part.rect, 4, 0, 1);
        const float *p = sprite->position, *c = sprite->color;
        all->decals[i] = (sgi_decal){{p[0], p[1], 0},
                                     {c[0], c[1], 1},
                                     {sprite->size[0], sprite->size[1]},
                                     .color = {c[0], c[1], c[2], c[3]},
                                     .part = sprite->part};
        all->lines[i] = (sgi_line){{p[0], p[1], p[2]},
                                   {p[0], p[1], p[2] + sprite->size[0]},
                                   {c[2], c[1], c[0], c[3]},
                                   c[0],
                                   i % 2};
        all->overlays[i] = (sgi_overlay){{p[0] * WIDTH, p[1] * HEIGHT},
                                         {9 * wild, 7 * wild},
                                         {c[1], c[0], c[2], c[3]},
                                         .part = sprite->part};
    }
    return (sgi_frame){sizeof(sgi_frame),
                       WIDTH,
                       HEIGHT,
                       .pixels = all->pixels,
                       .camera = &s->camera,
                       .fog = {{1, 1, 1}, 0.2f, 0, 0, 1},
                       all->sprites,
                       all->decals,
                       all->lines,
                       all->overlays,
                       MANY,
                       MANY,
                       MANY,
                       MANY};
}

static uint32_t furnish(studio *s)
{
    uint32_t image = studio_texture(s, 3, 1, (const uint32_t[]){0xff0000ff, 0x8000ff00, 0}).image;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_light(s->scene, (sgi_light){.direction = {1, 0, -1}, .intensity = 3});
    studio_draw(s, SGI_VIEW_FINAL);
    return image;
}

static void any_threads_give_the_same_effects_and_a_steady_frame_allocates_nothing(void **state)
{
    studio *s = *state;
    static crowd alone, shared;
    uint32_t image = furnish(s);
    test_allocator allocator = {0};
    sgi_host host = test_host(&allocator, 3);
    sgi_pipeline *threaded;
    assert_ok(sgi_pipeline_create(s->runtime, &host, &threaded, &error));
    long calls = 0;
    const float scales[] = {1e6f, 1, 1e-20f, 1e-42f, 2};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        sgi_frame frame = crowded_frame(s, &alone, image, scales[i]);
        assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
        frame.pixels = shared.pixels;
        assert_ok(sgi_pipeline_draw(threaded, &frame, &error));
        assert_memory_equal(alone.pixels, shared.pixels, sizeof alone.pixels);
        assert_true(i == 0 || allocator.calls == calls);
        calls = allocator.calls;
    }
    sgi_pipeline_destroy(threaded);
}

static void expect_refusal(studio *s, const sgi_frame *frame, const char *message)
{
    sgi_error error = {0};
    assert_int_not_equal(sgi_pipeline_draw(s->pipeline, frame, &error), SGI_OK);
    if (!strstr(error.message, message))
        fail_msg("\"%s\" lacks \"%s\"", error.message, message);
    assert_int_equal(*(const uint32_t *)frame->pixels, 0);
}

/* Each fault is found before those that were made earlier. */
static void a_bad_effect_is_named_and_nothing_is_drawn(void **state)
{
    studio *s = *state;
    static crowd all;
    sgi_frame frame = crowded_frame(s, &all, furnish(s), 1);
    all.overlays[9].pixels = all.lines;
    expect_refusal(s, &frame, "overlay 9: its pixels need a width");
    all.lines[4].color[3] = 255;
    expect_refusal(s, &frame, "line 4: color[3] must be from 0 to 1");
    memset(all.decals[7].normal, 0, sizeof all.decals->normal);
    expect_refusal(s, &frame, "decal 7: normal must not be 0");
    all.sprites[12].part.image = 77;
    expect_refusal(s, &frame, "sprite 12: there is no image 77");
    all.sprites[3].position[1] = NAN;
    expect_refusal(s, &frame, "sprite 3: position");
    frame.sprite_count = SGI_MAX_EFFECTS + 1;
    expect_refusal(s, &frame, "at most 1048576 sprites");
    frame.sprites = NULL;
    expect_refusal(s, &frame, "no sprites");
    frame.fog.density = -1;
    expect_refusal(s, &frame, "fog: density");
    frame.viewport = SGI_MAX_VIEWPORTS;
    expect_refusal(s, &frame, "viewport");
    frame.depth_pitch = 4;
    expect_refusal(s, &frame, "depth pitch");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_line_has_its_width_and_goes_behind_surfaces_unless_on_top),
        studio_test(a_line_on_a_floor_shows_whole_even_if_it_passes_the_camera),
        studio_test(an_overlay_keeps_the_bytes_of_its_image),
        studio_test(rectangles_blend_in_order_whatever_the_exposure),
        studio_test(without_tone_mapping_pixel_art_keeps_its_colours),
        studio_test(any_threads_give_the_same_effects_and_a_steady_frame_allocates_nothing),
        studio_test(a_bad_effect_is_named_and_nothing_is_drawn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
