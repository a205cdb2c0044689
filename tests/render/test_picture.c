/* From radiance to a picture: exposure, dither, bloom and stretching. */
#include "base/maths.h"
#include "base/memory.h"
#include "base/random.h"
#include "render/studio.h"

#include <string.h>

static int grey_under(studio *s, float radiance)
{
    const sgi_sky sky = {.struct_size = sizeof sky, .color = {1, 1, 1}, .intensity = radiance};
    if (!s->runtime)
        studio_photograph(s);
    assert_ok(sgi_sky_set(s->runtime, &sky, NULL, &error));
    studio_photograph(s);
    return s->bytes[0][0][1];
}

static void exposure_suits_any_daylight_at_once_or_adapts_in_time(void **state)
{
    studio *s = *state;
    assert_in_range(grey_under(s, 0.04f), 130, 152);
    int settled = grey_under(s, 3e4f), last = 255;
    assert_in_range(settled, 130, 152);
    s->frame.exposure_bias = 1;
    assert_true(grey_under(s, 3e4f) > settled + 30);
    s->frame.exposure_bias = 0;
    s->frame.elapsed = 0.1f;
    assert_true(grey_under(s, 16 * 3e4f) > 220);
    for (int frame = 0; frame < 30; frame++) {
        int grey = grey_under(s, 16 * 3e4f);
        assert_true(grey <= last);
        last = grey;
    }
    assert_in_range(last, settled - 1, settled + 1);
}

static void dither_keeps_the_mean_between_two_bytes(void **state)
{
    studio *s = *state;
    s->frame.exposure = 1;
    grey_under(s, 0.18f);
    double sum = 0;
    for (int y = 0; y < STUDIO_SIZE; y++)
        for (int x = 0; x < STUDIO_SIZE; x++)
            sum += s->bytes[y][x][0];
    assert_near(sum / (STUDIO_SIZE * STUDIO_SIZE), 117.5, 0.3);
    s->frame.disabled = SGI_FEATURE_DITHER;
    assert_int_equal(grey_under(s, 1e9f), 255);
    assert_int_equal(grey_under(s, 0), 0);
}

static void a_thousandth_of_the_light_is_dark_and_still_readable(void **state)
{
    studio *s = *state;
    s->frame.disabled = SGI_FEATURE_DITHER;
    const float days[] = {0.05f, 0.3f, 2}; /* a lamplit room, shade, and sunlit ground */
    for (size_t i = 0; i < SGI_COUNT_OF(days); i++)
        assert_in_range(grey_under(s, days[i] / 1000), 40, 65);
    int last = grey_under(s, 1);
    for (int stops = 1; stops < 24; stops++) {
        int grey = grey_under(s, exp2f((float)-stops));
        assert_in_range(last - grey, 0, 40);
        last = grey;
    }
    assert_true(last < 12); /* the range has an end */
    s->frame.dusk_radiance = 1e-5f;
    assert_in_range(grey_under(s, 2e-5f), 130, 152);
}

static void a_frames_exposure_comes_before_its_cameras(void **state)
{
    studio *s = *state;
    s->frame.disabled = SGI_FEATURE_DITHER;
    s->camera.exposure = 0.01f;
    assert_in_range(grey_under(s, 18), 117, 118);
    s->frame.exposure = 1;
    assert_in_range(grey_under(s, 0.18f), 117, 118);
}

/* A red square, 8 pixels wide, in the middle of a black frame. */
static void add_red_lamp(studio *s, float radiance)
{
    sgi_material lamp = studio_matte();
    lamp.emission[0] = radiance;
    const sgi_renderer small = {.transform = {[0] = 0.125f, [5] = 0.125f, [10] = 1, [15] = 1}};
    studio_add(s, studio_card(), lamp, &small);
    s->frame.exposure = 1;
    s->frame.disabled = SGI_FEATURE_DITHER;
}

static void glare_spreads_evenly_and_fades_with_distance(void **state)
{
    studio *s = *state;
    add_red_lamp(s, 40);
    studio_photograph(s);
    const int beside = STUDIO_MIDDLE + 6, last = STUDIO_SIZE - 1;
    assert_in_range(s->bytes[STUDIO_MIDDLE][beside][0], 25, 90);
    assert_int_equal(s->bytes[STUDIO_MIDDLE][beside][2], 0);
    assert_int_equal(s->bytes[STUDIO_MIDDLE][beside][3], 255);
    for (int x = beside; x < last; x++) {
        int red = s->bytes[STUDIO_MIDDLE][x][0];
        assert_true(s->bytes[STUDIO_MIDDLE][x + 1][0] <= red);
        assert_near(s->bytes[STUDIO_MIDDLE][last - x][0], red, 1);
        assert_near(s->bytes[x][STUDIO_MIDDLE][0], red, 1);
    }
    s->frame.disabled |= SGI_FEATURE_BLOOM;
    studio_photograph(s);
    assert_int_equal(s->bytes[STUDIO_MIDDLE][beside][0], 0);
}

static void what_the_tone_curve_can_show_does_not_bloom(void **state)
{
    studio *s = *state;
    add_red_lamp(s, 1.9f);
    studio_photograph(s);
    assert_int_equal(s->bytes[STUDIO_MIDDLE][STUDIO_MIDDLE + 6][0], 0);
}

static float bilinear(const uint8_t *bytes, uint32_t width, uint32_t height, float u, float v)
{
    float x = glm_clamp(u * (float)width - 0.5f, 0, (float)width - 1);
    float y = glm_clamp(v * (float)height - 0.5f, 0, (float)height - 1);
    size_t left = (size_t)x, right = (size_t)ceilf(x);
    const uint8_t *top = bytes + 4 * (size_t)y * width,
                  *bottom = bytes + 4 * (size_t)ceilf(y) * width;
    return glm_lerp(glm_lerp(top[4 * left], top[4 * right], x - floorf(x)),
                    glm_lerp(bottom[4 * left], bottom[4 * right], x - floorf(x)), y - floorf(y));
}

static void stretching_is_bilinear_between_any_two_sizes(void **state)
{
    enum { MOST = 50, PITCH = 4 * MOST + 4, UNTOUCHED = 0xa5 };
    studio *s = *state;
    studio_photograph(s);
    sgi_random random = {1};
    static uint8_t small[4 * MOST * MOST], large[MOST + 1][PITCH];
    for (size_t i = 0; i < sizeof small; i++)
        small[i] = (uint8_t)sgi_random_between(&random, 0, 256);
    for (int trial = 0; trial < 60; trial++) {
        uint32_t sides[4];
        for (int i = 0; i < 4; i++)
            sides[i] = (uint32_t)sgi_random_between(&random, 1, MOST);
        sgi_frame drawn = {sizeof drawn, sides[0], sides[1], .pixels = small};
        memset(large, UNTOUCHED, sizeof large);
        assert_ok(
            sgi_pipeline_stretch(s->pipeline, &drawn, sides[2], sides[3], large, PITCH, &error));
        for (uint32_t y = 0; y <= MOST; y++)
            for (uint32_t i = 0; i < PITCH; i++) {
                uint32_t x = i / 4;
                float u = ((float)x + 0.5f) / (float)sides[2],
                      v = ((float)y + 0.5f) / (float)sides[3];
                assert_near(large[y][i],
                            u < 1 && v < 1 ? bilinear(small + i % 4, sides[0], sides[1], u, v)
                                           : UNTOUCHED,
                            2);
            }
        drawn.format = SGI_TARGET_RGB32F;
        assert_int_equal(sgi_pipeline_stretch(s->pipeline, &drawn, 1, 1, large, 0, NULL),
                         SGI_ERROR_ARGUMENT);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(exposure_suits_any_daylight_at_once_or_adapts_in_time),
        studio_test(dither_keeps_the_mean_between_two_bytes),
        studio_test(a_thousandth_of_the_light_is_dark_and_still_readable),
        studio_test(a_frames_exposure_comes_before_its_cameras),
        studio_test(glare_spreads_evenly_and_fades_with_distance),
        studio_test(what_the_tone_curve_can_show_does_not_bloom),
        studio_test(stretching_is_bilinear_between_any_two_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
