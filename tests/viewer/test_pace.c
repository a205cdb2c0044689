/* Holding the frame rate, on machines that are only a formula. */
#include "base/maths.h"
#include "support/check.h"
#include "viewer/pace.h"

typedef struct machine {
    float fixed_ms, pixel_ms; /* the second at full scale and shading */
    float fast_share;
} machine;

static float cost(const machine *m, const pace *p)
{
    return m->fixed_ms + m->pixel_ms * glm_pow2(pace_scale(p)) * (p->step ? m->fast_share : 1);
}

/* With 4% of noise, and a stall in every 40th frame. Gives the number of changes. */
static int play(const machine *m, pace *p, int frames, sgi_random *random)
{
    int changes = 0;
    for (int i = 0; i < frames; i++) {
        int before = p->step;
        pace_add(p, i % 40 == 39 ? 90 : cost(m, p) * sgi_random_between(random, 0.98f, 1.02f));
        changes += p->step != before;
    }
    return changes;
}

static void it_settles_on_nearly_the_best_picture_that_is_fast_enough(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int trial = 0; trial < 300; trial++) {
        machine m = {sgi_random_between(&random, 1, 8), sgi_random_between(&random, 3, 70),
                     sgi_random_between(&random, 0.5f, 0.7f)};
        pace p = {0};
        play(&m, &p, 150, &random);
        assert_true(play(&m, &p, 1200, &random) <= 1);
        assert_true(cost(&m, &p) < FRAME_BUDGET_MS);
        assert_false(p.too_slow);
        assert_true(p.step == 0 || cost(&m, &(pace){.step = p.step - 1}) > 0.7f * FRAME_BUDGET_MS);
    }
}

static void it_gives_the_picture_back_when_the_load_goes(void **state)
{
    (void)state;
    sgi_random random = {2};
    pace p = {0};
    play(&(machine){30, 200, 0.6f}, &p, 30, &random);
    assert_int_equal(p.step, PACE_STEPS - 1);
    assert_true(p.too_slow);
    play(&(machine){2, 6, 0.6f}, &p, 200, &random);
    assert_int_equal(p.step, 0);
    assert_false(p.too_slow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_settles_on_nearly_the_best_picture_that_is_fast_enough),
        cmocka_unit_test(it_gives_the_picture_back_when_the_load_goes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
