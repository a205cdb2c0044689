/* Edges in a sequence of frames: they do not crawl, and nothing of an earlier frame lingers. */
#include "base/types.h"
#include "render/reel.h"

#include <string.h>

enum { SAMPLES = 4, WARM_UP = 8, MEASURED = 5 };

/* Metres of the wall in a pixel. */
static const float PIXEL = 2.0f / REEL_HEIGHT;

static picture moving, still;

static uint32_t add_rail(studio *s, float x, float width, float lean, bool dynamic)
{
    return test_add_object(s->scene, &(test_object){.shape = TEST_BOX,
                                                    .position = {x, 0, 0.2f},
                                                    .rotation = {0, 0, lean},
                                                    .scale = {width, 1.2f, 0.002f},
                                                    .albedo = {0.02f, 0.02f, 0.02f},
                                                    .renderer.dynamic = dynamic});
}

/* Dark rails before a bright wall, from half a pixel wide to twenty. Gives the light. */
static uint32_t add_fence(studio *s)
{
    test_add_object(s->scene, &(test_object){.shape = TEST_BOX,
                                             .position = {0, 0, -0.5f},
                                             .scale = {9, 9, 1},
                                             .albedo = {1, 1, 1}});
    static const float WIDTHS[] = {0.5f, 0.8f, 1.5f, 3, 20, 0.7f}, LEANS[] = {1, -3, 0, 2, -1, 88};
    for (int i = 0; i < 6; i++)
        add_rail(s, 0.25f * (float)i - 0.7f, WIDTHS[i] * PIXEL, LEANS[i], false);
    return test_add_light(s->scene,
                          (sgi_light){.direction = {0, 0, -1}, .intensity = 3, .no_shadows = 1});
}

static void pan(studio *s)
{
    reel_slide(s, 0.2f * PIXEL, 0.13f * PIXEL);
}

static void draw_truth(studio *s, float truth[REEL_HEIGHT][REEL_WIDTH])
{
    static uint8_t samples[SAMPLES * REEL_HEIGHT][SAMPLES * REEL_WIDTH][4];
    sgi_frame frame = reel_frame(s, SGI_SHADING_REFERENCE, NULL);
    frame.pixels = samples;
    frame.width *= SAMPLES;
    frame.height *= SAMPLES;
    frame.viewport = SGI_MAX_VIEWPORTS - 1;
    frame.disabled |= SGI_FEATURE_ANTIALIASING;
    assert_ok(sgi_pipeline_draw(s->pipeline, &frame, &error));
    memset(truth, 0, sizeof(float[REEL_PIXELS]));
    for (uint32_t y = 0; y < frame.height; y++)
        for (uint32_t x = 0; x < frame.width; x++)
            truth[y / SAMPLES][x / SAMPLES] += (float)samples[y][x][1] / (SAMPLES * SAMPLES);
}

/* Sums of squares: of each pixel's error, and of its change from one frame to the next. */
typedef struct tally {
    double errors, crawl;
    float last[REEL_HEIGHT][REEL_WIDTH];
} tally;

static void add_frame(tally *sums, const picture *drawn, float truth[REEL_HEIGHT][REEL_WIDTH],
                      bool has_last)
{
    for (int y = 0; y < REEL_HEIGHT; y++)
        for (int x = 0; x < REEL_WIDTH; x++) {
            float wrong = (float)drawn->at[y][x][1] - truth[y][x];
            float change = has_last ? wrong - sums->last[y][x] : 0.0f;
            sums->errors += wrong * wrong;
            sums->crawl += change * change;
            sums->last[y][x] = wrong;
        }
}

static void assert_steady(studio *s)
{
    enum { KINDS = 2 };
    static float truth[REEL_HEIGHT][REEL_WIDTH];
    static tally stills, sequences[KINDS];
    memset(&stills, 0, sizeof stills);
    memset(sequences, 0, sizeof sequences);
    add_fence(s);
    for (int i = -WARM_UP; i < MEASURED; i++) {
        pan(s);
        if (i >= 0) {
            draw_truth(s, truth);
            reel_draw_alone(s, SGI_SHADING_REFERENCE, &still);
            add_frame(&stills, &still, truth, i > 0);
        }
        for (int kind = 0; kind < KINDS; kind++) {
            reel_draw(s, kind ? SGI_SHADING_FAST : SGI_SHADING_FULL, &moving);
            if (i >= 0)
                add_frame(&sequences[kind], &moving, truth, i > 0);
        }
    }
    for (int kind = 0; kind < KINDS; kind++) {
        assert_near(sqrt(sequences[kind].crawl / stills.crawl), 0.0, 0.6);
        assert_near(sqrt(sequences[kind].errors / stills.errors), 0.0, 1.1);
    }
}

static void edges_and_thin_things_crawl_about_half_as_much_as_in_stills(void **state)
{
    assert_steady(*state);
}

static void so_they_do_through_an_orthographic_lens(void **state)
{
    studio *s = *state;
    s->camera.ortho_height = 2.0f;
    assert_steady(s);
}

static void run_up(studio *s)
{
    for (int i = 0; i < WARM_UP; i++) {
        pan(s);
        reel_draw(s, SGI_SHADING_FAST, &moving);
    }
}

/* The rows about the middle in which nothing darkens the wall near the first rail. */
static int gaps_in_the_thinnest_rail(const picture *drawn)
{
    int gaps = 0;
    for (int y = REEL_HEIGHT / 2 - 40; y < REEL_HEIGHT / 2 + 40; y++) {
        int darkest = 255;
        for (int x = 20; x < 46; x++)
            darkest = SGI_MIN(darkest, drawn->at[y][x][1]);
        gaps += darkest > drawn->at[y][0][1] - 10;
    }
    return gaps;
}

static void a_rail_thinner_than_a_pixel_is_unbroken(void **state)
{
    studio *s = *state;
    add_fence(s);
    run_up(s);
    reel_draw_alone(s, SGI_SHADING_FAST, &still);
    assert_true(gaps_in_the_thinnest_rail(&still) > 10);
    assert_int_equal(gaps_in_the_thinnest_rail(&moving), 0);
}

static int difference_from_a_still(studio *s)
{
    reel_draw(s, SGI_SHADING_FAST, &moving);
    reel_draw_alone(s, SGI_SHADING_FAST, &still);
    return reel_largest_difference(&moving, &still);
}

static void a_camera_at_rest_soon_draws_a_still(void **state)
{
    studio *s = *state;
    add_fence(s);
    run_up(s);
    assert_true(difference_from_a_still(s) > 20);
    for (int i = 0; i < 2; i++)
        reel_draw(s, SGI_SHADING_FAST, &moving);
    assert_int_equal(difference_from_a_still(s), 0);
}

static void a_cut_leaves_nothing_of_the_last_frame(void **state)
{
    studio *s = *state;
    add_fence(s);
    run_up(s);
    reel_slide(s, 0.5f, 0.0f);
    assert_int_equal(difference_from_a_still(s), 0);
}

static void no_light_is_left_when_the_lamp_is_dimmed(void **state)
{
    studio *s = *state;
    uint32_t sun = add_fence(s);
    run_up(s);
    sgi_light light = {.struct_size = sizeof light};
    assert_int_equal(sgi_light_get(s->runtime, sun, &light), SGI_OK);
    light.intensity *= 0.1f;
    assert_ok(sgi_light_set(s->runtime, sun, &light, &error));
    assert_int_equal(sgi_runtime_update(s->runtime), SGI_OK);
    pan(s);
    assert_in_range(difference_from_a_still(s), 0, 2);
}

static void a_moving_thing_leaves_no_ghost(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    uint32_t rail = add_rail(s, 0, 2 * PIXEL, 3, true); /* its object's index too */
    studio_sun(s, 0, 0, 1);
    s->camera.position[2] = 0.6f; /* the card's own edges are out of sight */
    run_up(s);
    for (int i = 1; i <= 5; i++) {
        sgi_object object = {.struct_size = sizeof object};
        assert_int_equal(sgi_object_get(s->runtime, rail, &object), SGI_OK);
        object.position[0] += 0.4f * (float)i * PIXEL;
        assert_ok(sgi_object_set(s->runtime, rail, &object, &error));
        assert_int_equal(sgi_runtime_update(s->runtime), SGI_OK);
        pan(s);
        assert_int_equal(difference_from_a_still(s), 0);
    }
}

static void any_number_of_threads_gives_the_same_sequence(void **state)
{
    studio *s = *state;
    add_fence(s);
    studio_photograph(s);
    sgi_pipeline_destroy(s->pipeline);
    assert_ok(sgi_pipeline_create(s->runtime, NULL, &s->pipeline, &error));
    sgi_pipeline *threaded;
    assert_ok(sgi_pipeline_create(s->runtime, &(sgi_host){sizeof(sgi_host), .threads = 3},
                                  &threaded, &error));
    for (int i = 0; i < 4; i++) {
        pan(s);
        reel_draw(s, SGI_SHADING_FULL, &moving);
        sgi_frame frame = reel_frame(s, SGI_SHADING_FULL, &still);
        assert_ok(sgi_pipeline_draw(threaded, &frame, &error));
        assert_memory_equal(&moving, &still, sizeof still);
    }
    sgi_pipeline_destroy(threaded);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(edges_and_thin_things_crawl_about_half_as_much_as_in_stills),
        studio_test(so_they_do_through_an_orthographic_lens),
        studio_test(a_rail_thinner_than_a_pixel_is_unbroken),
        studio_test(a_camera_at_rest_soon_draws_a_still),
        studio_test(a_cut_leaves_nothing_of_the_last_frame),
        studio_test(no_light_is_left_when_the_lamp_is_dimmed),
        studio_test(a_moving_thing_leaves_no_ghost),
        studio_test(any_number_of_threads_gives_the_same_sequence),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
