#include "base/maths.h"
#include "support/check.h"
#include "support/fixture.h"
#include "support/puppet.h"

#include <softgi/rays.h>

static sgi_hit cast(const fixture *f, sgi_ray ray)
{
    sgi_hit hit = {.struct_size = sizeof hit};
    ray.struct_size = sizeof ray;
    assert_ok(sgi_pipeline_cast_ray(f->pipeline, &ray, &hit, &error));
    return hit;
}

static bool is_not(void *user, uint32_t renderer)
{
    return renderer != *(const uint32_t *)user;
}

static void a_ray_finds_a_posed_renderer_that_is_off_screen(void **state)
{
    (void)state;
    fixture f;
    float rgb[FIXTURE_FLOATS];
    uint32_t near, far, bodies[2];
    assert_ok(fixture_open(&f, NULL, &error));
    const uint32_t model = puppet_add(f.runtime);
    assert_ok(sgi_object_spawn(f.runtime, model, puppet_place(0, 0, 50, 1).m, &near, &error));
    assert_ok(sgi_object_spawn(f.runtime, model, puppet_place(0, 0, 47, 1).m, &far, &error));
    sgi_renderer_list(f.runtime, near, &bodies[0], 1);
    sgi_renderer_list(f.runtime, far, &bodies[1], 1);
    assert_ok(sgi_runtime_set_time(f.runtime, 1, &error));
    assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, rgb, &error));

    sgi_ray ray = {.origin = {0.2f, 2.1f, 60}, .direction = {0, 0, -5}};
    sgi_hit hit = cast(&f, ray);
    assert_int_equal(hit.renderer, bodies[0]);
    assert_near(hit.distance, 10, 1e-4);
    assert_near(glms_vec3_distance(sgi_v3(hit.position), (vec3s){{0.2f, 2.1f, 50}}), 0, 1e-4);
    assert_near(hit.normal[2], 1, 1e-6);

    ray.accept = is_not;
    ray.user = &bodies[0];
    assert_int_equal(cast(&f, ray).renderer, bodies[1]);
    ray.length = 12.9f;
    assert_int_equal(cast(&f, ray).renderer, SGI_NONE);

    ray = (sgi_ray){.origin = {0.2f, 2.1f, 60}, .direction = {0, 0, -1}, .length = INFINITY};
    assert_ok(sgi_object_remove(f.runtime, near, &error));
    assert_ok(sgi_object_set_flags(f.runtime, far, SGI_FLAG_HIDDEN, true, &error));
    assert_int_equal(cast(&f, ray).renderer, bodies[0]);
    assert_ok(fixture_draw(&f, SGI_VIEW_FINAL, rgb, &error));
    hit = cast(&f, ray);
    assert_true(hit.renderer == SGI_NONE || hit.distance > 50);
    fixture_close(&f);
}

static void a_ray_meets_the_level_before_any_frame_and_a_bad_one_is_refused(void **state)
{
    (void)state;
    fixture f;
    assert_ok(fixture_open(&f, NULL, &error));
    sgi_hit hit = cast(&f, (sgi_ray){.origin = {0.5f, 9, 1.2f}, .direction = {0, -1e-30f, 0}});
    assert_string_equal(sgi_renderer_name(f.runtime, hit.renderer), "crate");
    assert_near(hit.position[1], 0.6, 1e-5);
    assert_near(hit.normal[1], 1, 1e-6);

    const sgi_ray bad[] = {{.struct_size = sizeof *bad},
                           {.struct_size = sizeof *bad, .direction = {NAN, 1}},
                           {.struct_size = sizeof *bad, .direction = {1}, .length = -1},
                           {.direction = {1}}};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        assert_int_equal(sgi_pipeline_cast_ray(f.pipeline, &bad[i], &hit, NULL),
                         SGI_ERROR_ARGUMENT);
    fixture_close(&f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_finds_a_posed_renderer_that_is_off_screen),
        cmocka_unit_test(a_ray_meets_the_level_before_any_frame_and_a_bad_one_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
