#include "support/check.h"
#include "support/fixture.h"
#include "support/hosts.h"

#include <softgi/probes.h>

enum { FRAMES_PER_PICTURE = 100 };

/* SOAK_FRAMES=100000 is the long run, which takes a minute or two. */
static long frame_count(void)
{
    const char *given = getenv("SOAK_FRAMES");
    return given ? strtol(given, NULL, 10) : 2000;
}

typedef struct soak {
    fixture f;
    sgi_random random;
    uint32_t extra_light, occluder;
} soak;

static void scatter(soak *s, float *values, int count, float low, float high)
{
    for (int i = 0; i < count; i++)
        values[i] = sgi_random_between(&s->random, low, high);
}

static sgi_light random_light(soak *s)
{
    sgi_light light = {.struct_size = sizeof light,
                       .type = (sgi_light_type)sgi_random_below(&s->random, 3),
                       .intensity = exp2f(sgi_random_between(&s->random, -10, 29))};
    scatter(s, light.position, 3, -4, 4);
    scatter(s, light.direction, 3, -1, 1);
    scatter(s, light.color, 3, 0, 1);
    scatter(s, &light.outer_angle, 1, 0.1f, 90);
    scatter(s, &light.indirect_boost, 1, -1, 50);
    return light;
}

static void change_something(soak *s)
{
    sgi_runtime *gi = s->f.runtime;
    sgi_light light = random_light(s);
    sgi_sky sky = {
        .struct_size = sizeof sky, .type = SGI_SKY_GRADIENT, .intensity = light.intensity};
    sgi_object crate = {.struct_size = sizeof crate};
    sgi_occluder ball = {.struct_size = sizeof ball,
                         .shape = SGI_SHAPE_SPHERE,
                         .transform = {[0] = 1, [5] = 2, [10] = 1, [15] = 1}};
    scatter(s, sky.horizon, 3, 0, 1);
    scatter(s, crate.position, 3, -4, 4);
    scatter(s, crate.scale, 3, -3, 3);
    scatter(s, ball.transform + 12, 3, -4, 4);
    switch (sgi_random_below(&s->random, 6)) {
    case 0:
        assert_ok(sgi_light_set(gi, s->f.lamp, &light, &error));
        break;
    case 1:
        assert_ok(sgi_light_remove(gi, s->extra_light, &error));
        assert_ok(sgi_light_add(gi, &light, &s->extra_light, &error));
        break;
    case 2:
        assert_ok(sgi_sky_set(gi, &sky, NULL, &error));
        break;
    case 3:
        assert_ok(sgi_object_set(gi, s->f.crate, &crate, &error));
        break;
    case 4:
        assert_ok(sgi_occluder_remove(gi, s->occluder, &error));
        assert_ok(sgi_occluder_add(gi, &ball, &s->occluder, &error));
        break;
    default:
        assert_ok(sgi_renderer_set_base_color(gi, 0, light.color, &error));
        assert_ok(sgi_runtime_set_time(gi, light.outer_angle, &error));
    }
}

static void assert_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        require(isfinite(values[i]));
}

static void run_frames(soak *s, const test_allocator *allocator)
{
    long blocks = 0, frames = frame_count();
    float rgb[FIXTURE_FLOATS];
    for (long frame = 0; frame < frames; frame++) {
        sgi_probe probe;
        change_something(s);
        assert_ok(sgi_runtime_update(s->f.runtime));
        assert_ok(sgi_probe_sample(s->f.runtime, s->f.camera.target, NULL, &probe));
        assert_finite(probe.sh.c, 27);
        if (frame % FRAMES_PER_PICTURE == 0) {
            assert_ok(fixture_draw(&s->f, SGI_VIEW_FINAL, rgb, &error));
            assert_finite(rgb, FIXTURE_FLOATS);
        }
        blocks = frame == frames / 4 ? allocator->live : blocks;
    }
    assert_int_equal(allocator->live, blocks);
}

static void random_changes_leave_memory_flat_values_finite_and_can_be_undone(void **state)
{
    (void)state;
    test_allocator allocator = {0};
    sgi_host host = test_host(&allocator, 1);
    soak s = {.random = {5}};
    assert_ok(fixture_open(&s.f, &host, &error));
    sgi_runtime *gi = s.f.runtime;
    sgi_light lamp = {.struct_size = sizeof lamp};
    sgi_sky sky = {.struct_size = sizeof sky};
    sgi_object crate = {.struct_size = sizeof crate};
    sgi_material floor = {.struct_size = sizeof floor};
    float first[FIXTURE_FLOATS], last[FIXTURE_FLOATS];
    assert_ok(sgi_light_get(gi, s.f.lamp, &lamp));
    assert_ok(sgi_sky_get(gi, &sky, NULL));
    assert_ok(sgi_object_get(gi, s.f.crate, &crate));
    assert_ok(sgi_renderer_get_material(gi, 0, 0, &floor));
    assert_ok(fixture_draw(&s.f, SGI_VIEW_FINAL, first, &error));

    assert_ok(sgi_light_add(gi, &lamp, &s.extra_light, &error));
    assert_ok(sgi_occluder_add(gi, &(sgi_occluder){.struct_size = sizeof(sgi_occluder)},
                               &s.occluder, &error));
    run_frames(&s, &allocator);
    assert_ok(sgi_light_remove(gi, s.extra_light, &error));
    assert_ok(sgi_occluder_remove(gi, s.occluder, &error));

    assert_ok(sgi_light_set(gi, s.f.lamp, &lamp, &error));
    assert_ok(sgi_sky_set(gi, &sky, NULL, &error));
    assert_ok(sgi_object_set(gi, s.f.crate, &crate, &error));
    assert_ok(sgi_renderer_set_base_color(gi, 0, floor.base_color, &error));
    assert_ok(sgi_runtime_set_time(gi, 0, &error));
    assert_ok(sgi_runtime_settle(gi));
    assert_ok(fixture_draw(&s.f, SGI_VIEW_FINAL, last, &error));
    assert_near(test_image_error(last, first, FIXTURE_FLOATS), 0, 1e-3);
    fixture_close(&s.f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_leave_memory_flat_values_finite_and_can_be_undone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
