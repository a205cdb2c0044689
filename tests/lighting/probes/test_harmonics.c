#include "bake/trace/sampling.h"
#include "lighting/level/sky.h"
#include "lighting/probes/kernels.h"
#include "lighting/probes/sh.h"
#include "support/check.h"

static sgi_sh sun_from(vec3s toward)
{
    sgi_sh sh = {{0}};
    sgi_light sun = {.struct_size = sizeof sun, .color = {1, 1, 1}, .intensity = 1};
    sgi_v3_store(sun.direction, glms_vec3_negate(toward));
    assert_ok(sgi_sh_add_light(&sh, &sun, (float[3]){0}));
    return sh;
}

/* Red irradiance as a shader finds it, with no clamp. */
static float shade(const sgi_sh *sh, vec3s n)
{
    sgi_sh_vectors v;
    assert_ok(sgi_sh_pack(sh, &v));
    const float *a = v.a[0], *b = v.b[0];
    return SGI_PI *
           (a[0] * n.x + a[1] * n.y + a[2] * n.z + a[3] + b[0] * n.x * n.y + b[1] * n.y * n.z +
            b[2] * n.z * n.z + b[3] * n.z * n.x + v.c[0] * (n.x * n.x - n.y * n.y));
}

static float darkest(const sgi_sh *sh)
{
    float least = INFINITY;
    for (uint32_t i = 0; i < 2048; i++)
        least = fminf(least, shade(sh, sgi_sphere_direction(sgi_sobol(i, 1))));
    return least;
}

static sgi_sh random_suns(sgi_random *random, uint32_t count)
{
    sgi_sh sum = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        sgi_sh one = sun_from(sgi_sphere_direction(sgi_random_square(random)));
        float weight = sgi_random_unit(random);
        for (int c = 0; c < 27; c++)
            sum.c[c] += weight * one.c[c];
    }
    return sum;
}

static void one_source_has_the_known_lobes(void **state)
{
    (void)state;
    vec3s toward = {{0.48f, 0.64f, -0.6f}}, side = {{0.8f, -0.6f, 0.0f}};
    vec3s behind = sgi_v3_madd(glms_vec3_scale(toward, -0.5299f), side, 0.848f); /* 122 degrees */
    sgi_sh sh = sun_from(toward);
    assert_near(shade(&sh, toward), 1.0625, 1e-4);
    assert_near(shade(&sh, side), 0.09375, 1e-4);
    assert_near(shade(&sh, behind), -0.040, 1e-3);
    float irradiance[3];
    assert_ok(sgi_sh_evaluate(&sh, toward.raw, irradiance));
    assert_near(irradiance[2], 1.0625, 1e-4);
    assert_ok(sgi_sh_evaluate(&sh, behind.raw, irradiance));
    assert_near(irradiance[0], 0, 0);
}

static void deringing_just_removes_the_negative_lobe(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (uint32_t trial = 0; trial < 100; trial++) {
        sgi_sh before = random_suns(&random, 1 + trial % 5), after = before;
        assert_ok(sgi_sh_dering(&after));
        assert_near(after.c[0], before.c[0], 0);
        assert_true(darkest(&after) >= -1e-5f);
        if (darkest(&before) < 0.0f)
            assert_near(darkest(&after), 0, 0.005);
        else if (darkest(&before) > 0.005f)
            assert_memory_equal(&after, &before, sizeof before);
    }
}

static void deringing_is_continuous_at_any_scale_and_width(void **state)
{
    (void)state;
    enum { STEPS = 1001 };
    static sgi_probe probes[STEPS];
    sgi_random random = {2};
    sgi_sh from = random_suns(&random, 1), to = random_suns(&random, 6);
    for (sgi_isa isa = SGI_ISA_BASELINE; isa <= sgi_isa_select(SGI_ISA_BEST); isa++) {
        float scale = powf(1e15f, (float)isa - 2.0f);
        for (int i = 0; i < STEPS; i++)
            for (int c = 0; c < 27; c++)
                probes[i].sh.c[c] = scale * glm_lerp(from.c[c], to.c[c], (float)i / STEPS);
        SGI_KERNEL_PICK(isa, sgi_dering_probes)(probes, STEPS);
        assert_true(darkest(&probes[0].sh) >= -1e-5f * scale);
        for (int i = 1; i < STEPS; i++)
            for (int c = 0; c < 27; c++)
                assert_near(probes[i].sh.c[c] / scale, probes[i - 1].sh.c[c] / scale, 0.005);
    }
}

static void unity_holds_the_shading_factors(void **state)
{
    (void)state;
    sgi_sh sh = sun_from((vec3s){{0, 1, 0}}), back;
    float unity[27];
    assert_ok(sgi_sh_to_unity(&sh, unity));
    assert_near(SGI_PI * unity[9], 0.25, 1e-6);
    assert_near(SGI_PI * unity[10], 0.5, 1e-6);
    assert_ok(sgi_sh_from_unity(unity, &back));
    for (int c = 0; c < 27; c++)
        assert_near(back.c[c], sh.c[c], 1e-6);
}

static void a_gradient_sky_equals_its_picture(void **state)
{
    (void)state;
    enum { ROWS = 64 };
    float rgb[ROWS][3];
    for (int y = 0; y < ROWS; y++) {
        float up = cosf(SGI_PI * ((float)y + 0.5f) / ROWS);
        rgb[y][0] = rgb[y][1] = rgb[y][2] = glm_lerp(1.0f, up > 0 ? 3.0f : 0.5f, fabsf(up));
    }
    sgi_sky sky = {.type = SGI_SKY_GRADIENT,
                   .color = {3, 3, 3},
                   .horizon = {1, 1, 1},
                   .ground = {0.5f, 0.5f, 0.5f},
                   .intensity = 2};
    sgi_sh graded = sgi_sh_from_sky(&sky, NULL);
    sky.type = SGI_SKY_IMAGE;
    static sgi_coarse_sky coarse;
    sgi_sky_coarsen(&(sgi_sky_image){1, ROWS, rgb[0]}, &coarse);
    sgi_sh pictured = sgi_sh_from_sky(&sky, &coarse);
    for (int c = 0; c < 27; c++)
        assert_near(pictured.c[c], graded.c[c], 0.01);
    assert_near(shade(&graded, (vec3s){{0, 1, 0}}), 2 * SGI_PI * (1 + 2 * 2.0 / 3), 0.1);
}

static void bad_input_is_refused(void **state)
{
    (void)state;
    sgi_sh good = {{0}}, bad = {.c[26] = NAN};
    float out[27] = {0};
    assert_int_equal(sgi_sh_dering(&bad), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_sh_to_unity(NULL, out), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_sh_from_unity(bad.c, &good), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_sh_evaluate(&good, bad.c + 24, out), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_sh_add_light(&good, NULL, out), SGI_ERROR_ARGUMENT);
    assert_ok(sgi_sh_dering(&good));
    assert_memory_equal(good.c, out, sizeof out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_source_has_the_known_lobes),
        cmocka_unit_test(deringing_just_removes_the_negative_lobe),
        cmocka_unit_test(deringing_is_continuous_at_any_scale_and_width),
        cmocka_unit_test(unity_holds_the_shading_factors),
        cmocka_unit_test(a_gradient_sky_equals_its_picture),
        cmocka_unit_test(bad_input_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
