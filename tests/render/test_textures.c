/* Large textures, which are compressed, and textures at a slant. */
#include "base/types.h"
#include "image/decode.h"
#include "render/studio.h"
#include "support/hosts.h"

enum { LARGE = 512 };

static uint32_t pixels[LARGE][LARGE];

static void add_textured_card(studio *s, sgi_filter filter)
{
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, LARGE, LARGE, pixels[0]);
    material.base_color_texture.filter = filter;
    studio_add(s, studio_card(), material, NULL);
}

/* Soft waves under a little grain, as in a photograph. */
static void paint_stone(void)
{
    for (uint32_t y = 0; y < LARGE; y++)
        for (uint32_t x = 0; x < LARGE; x++) {
            float wave = 120 + 50 * sinf(0.21f * (float)x) * cosf(0.13f * (float)y);
            pixels[y][x] = 0xff001020 + 0x010101 * ((uint32_t)wave + sgi_hash(y * LARGE + x) % 24);
        }
}

/* The camera sees one texel in each pixel. Returns the error's mean square, in sRGB bytes. */
static double compare_close_up(studio *s, uint32_t left, uint32_t top)
{
    s->camera.position[0] = s->camera.target[0] = (float)(left + STUDIO_MIDDLE) * 2 / LARGE - 1;
    s->camera.position[1] = s->camera.target[1] = 1 - (float)(top + STUDIO_MIDDLE) * 2 / LARGE;
    s->camera.position[2] = (float)STUDIO_SIZE / LARGE;
    studio_draw(s, SGI_VIEW_ALBEDO);
    double sum = 0;
    for (uint32_t y = 0; y < STUDIO_SIZE; y++)
        for (uint32_t x = 0; x < STUDIO_SIZE; x++)
            for (int c = 0; c < 3; c++)
                sum += pow(255.0 * sgi_linear_to_srgb(s->rgb[y][x][c]) -
                               (pixels[top + y][left + x] >> 8 * c & 255),
                           2);
    return sum / (3 * STUDIO_SIZE * STUDIO_SIZE);
}

static void a_close_up_of_a_large_texture_is_within_36_db(void **state)
{
    paint_stone();
    add_textured_card(*state, SGI_FILTER_LINEAR);
    for (uint32_t at = 0; at <= LARGE - STUDIO_SIZE; at += 112)
        assert_true(compare_close_up(*state, at, at) < 255 * 255 / pow(10, 3.6));
}

static void large_pixel_art_is_exact(void **state)
{
    for (uint32_t i = 0; i < LARGE * LARGE; i++)
        pixels[i / LARGE][i % LARGE] = sgi_hash(i) | 0xff000000;
    add_textured_card(*state, SGI_FILTER_NEAREST);
    for (uint32_t at = 0; at <= LARGE - STUDIO_SIZE; at += 112)
        assert_near(compare_close_up(*state, at, at), 0, 0.05); /* the sRGB curve is a fit */
}

static void no_picture_depends_on_threads_or_on_earlier_cameras(void **state)
{
    studio *s = *state;
    paint_stone();
    add_textured_card(s, SGI_FILTER_LINEAR);
    const sgi_camera camera = {sizeof camera, {0.1f, -0.6f, 0.08f}, {0, 0, 0}, .fov = 50};
    s->camera = camera;
    studio_draw(s, SGI_VIEW_ALBEDO);
    static float first[STUDIO_SIZE][STUDIO_SIZE][3];
    memcpy(first, s->rgb, sizeof first);

    test_allocator allocator = {0};
    const sgi_host host = test_host(&allocator, 3);
    sgi_pipeline_destroy(s->pipeline);
    assert_ok(sgi_pipeline_create(s->runtime, &host, &s->pipeline, &error));
    for (uint32_t i = 0; i < 30; i++) {
        s->camera.fov = 90;
        s->camera.target[2] = 0;
        compare_close_up(s, sgi_hash(i) % (LARGE - STUDIO_SIZE), i * 15);
        s->camera = camera;
        studio_draw(s, SGI_VIEW_ALBEDO);
        assert_memory_equal(first, s->rgb, sizeof first);
    }
    sgi_pipeline_destroy(s->pipeline);
    s->pipeline = NULL;
}

static sgi_result create_and_draw(const sgi_host *host, void *user, sgi_error *error)
{
    studio *s = user;
    sgi_pipeline *pipeline = NULL;
    sgi_result result = sgi_pipeline_create(s->runtime, host, &pipeline, error);
    sgi_frame frame = s->frame;
    frame.pixels = s->bytes;
    frame.view = SGI_VIEW_ALBEDO;
    if (result == SGI_OK)
        result = sgi_pipeline_draw(pipeline, &frame, error);
    sgi_pipeline_destroy(pipeline);
    return result;
}

static void running_out_of_memory_for_a_large_texture_is_an_error(void **state)
{
    studio *s = *state;
    memset(pixels, 0xcc, sizeof pixels);
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, LARGE, LARGE / 4 + 1, pixels[0]);
    studio_add(s, studio_card(), material, NULL);
    studio_draw(s, SGI_VIEW_ALBEDO);
    test_fail_each_allocation(create_and_draw, s);
}

/* ---- At a slant ---- */

/* The standard deviation of the middle of the picture, which is all card. */
static double contrast_of(studio *s, uint32_t disabled)
{
    s->frame.disabled = disabled;
    studio_draw(s, SGI_VIEW_ALBEDO);
    double sum = 0, squares = 0, count = 0;
    for (int y = STUDIO_MIDDLE - 3; y < STUDIO_MIDDLE + 3; y++)
        for (int x = 16; x < STUDIO_SIZE - 16; x++, count++) {
            sum += s->rgb[y][x][1];
            squares += pow(s->rgb[y][x][1], 2);
        }
    assert_in_range(100 * sum / count, 20, 55); /* mipmaps are linear, but taps mix sRGB bytes */
    return sqrt(fmax(squares / count - pow(sum / count, 2), 0));
}

/* A pixel covers about 4 texels across and 32 along the view. The stripes are 16 texels wide. In
 * the first texture they run along the view, and in the second across it, where a pixel holds a
 * pair. */
static void a_floor_is_sharp_across_and_does_not_alias_along(void **state)
{
    studio *s = *state;
    for (int across = 0; across < 2; across++) {
        for (uint32_t i = 0; i < LARGE * LARGE; i++)
            pixels[i / LARGE][i % LARGE] =
                (across ? i / LARGE : i) / 16 % 2 ? 0xffffffff : 0xff000000;
        sgi_material material = studio_matte();
        material.base_color_texture = studio_texture(s, LARGE, LARGE, pixels[0]);
        studio_add(
            s, studio_card(), material,
            &(sgi_renderer){
                .transform = {[0] = 1, [6] = -1, [9] = 1, [12] = 4.0f * (float)across, [15] = 1}});
    }
    for (int lens = 0; lens < 2; lens++)
        for (int across = 0; across < 2; across++) {
            const float x = 4.0f * (float)across;
            s->camera = (sgi_camera){
                sizeof s->camera, {x, 0.5f, 4}, {x, 0, 0}, .fov = 14, .ortho_height = (float)lens};
            const double plain = contrast_of(s, SGI_FEATURE_ANISOTROPY), sharp = contrast_of(s, 0);
            assert_true(across ? sharp < 0.08 && sharp < 0.5 * plain
                               : sharp > 0.35 && sharp > 1.5 * plain);
        }
}

static void a_texture_that_faces_the_camera_is_not_changed_by_anisotropy(void **state)
{
    studio *s = *state;
    paint_stone();
    add_textured_card(s, SGI_FILTER_LINEAR);
    static float first[STUDIO_SIZE][STUDIO_SIZE][3];
    studio_draw(s, SGI_VIEW_ALBEDO);
    memcpy(first, s->rgb, sizeof first);
    s->frame.disabled = SGI_FEATURE_ANISOTROPY;
    studio_draw(s, SGI_VIEW_ALBEDO);
    assert_memory_equal(first, s->rgb, sizeof first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(a_close_up_of_a_large_texture_is_within_36_db),
        studio_test(large_pixel_art_is_exact),
        studio_test(no_picture_depends_on_threads_or_on_earlier_cameras),
        studio_test(running_out_of_memory_for_a_large_texture_is_an_error),
        studio_test(a_floor_is_sharp_across_and_does_not_alias_along),
        studio_test(a_texture_that_faces_the_camera_is_not_changed_by_anisotropy)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
