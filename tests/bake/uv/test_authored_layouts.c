#include "fixtures.h"

static uv_run run_on(sgi_scene *scene)
{
    uv_run run = {0};
    require(run_uv_steps(scene, &run) == SGI_OK);
    sgi_scene_destroy(scene);
    return run;
}

static void a_valid_layout_is_kept_as_it_is(void **state)
{
    (void)state;
    soup *original = soup_panel(0.5f, 0.4f);
    uv_run run = run_on(scene_of(soup_panel(0.5f, 0.4f)));
    assert_string_equal(run.messages, "");
    assert_int_equal(run.level->lighting.at->uv1_source, SGI_UV_TEXCOORD_1);
    assert_int_equal(run.level->geometry.uv1.count, original->corners);
    assert_memory_equal(run.level->geometry.uv1.at, original->uv1,
                        original->corners * sizeof(vec2s));
    assert_near(run.level->lighting.at->baked_density, 16.0, 0.01);
    require_charts_apart(run.level, false);
    sgi_level_destroy(run.level);
    free(original);
}

/* The two halves of a sign are mirrored onto one square, in a layout that is sound otherwise. */
static void a_small_chart_that_lies_on_itself_is_found(void **state)
{
    (void)state;
    soup *s = soup_new();
    s->has_uv1 = true;
    soup_quad(s, glms_vec3_zero(), (vec3s){{0, 0, 20}}, (vec3s){{20, 0, 0}}, glms_vec2_zero(),
              0.9f);
    for (int half = -1; half <= 1; half += 2) {
        vec3s across = {{0.5f * (float)half, 0, 0}}, up = {{0, 0.5f, 0}};
        soup_quad(s, GLMS_YUP, half > 0 ? across : up, half > 0 ? up : across, GLMS_VEC2_ZERO, 1);
        for (uint32_t c = s->corners - 6; c < s->corners; c++)
            s->uv1[c] =
                (vec2s){{0.95f + 0.04f * fabsf(s->positions[c].x), 0.04f * s->positions[c].y}};
    }
    uv_run run = run_on(scene_of(s));
    assert_non_null(strstr(run.messages, "overlaps itself"));
    assert_int_equal(run.level->lighting.at->uv1_source, SGI_UV_GENERATED);
    sgi_level_destroy(run.level);
}

static void an_invalid_layout_is_replaced_with_the_reason(void **state)
{
    (void)state;
    static const struct {
        float spacing, size;
        const char *reason;
    } cases[] = {{0.0f, 1.0f, "overlapping"},
                 {0.3f, 0.4f, "overlapping"},
                 {2.0f, 2.0f, "tiles"},
                 {0.0f, 0.0f, "all zero"}};
    for (size_t i = 0; i < SGI_COUNT_OF(cases); i++) {
        uv_run run = run_on(scene_of(soup_panel(cases[i].spacing, cases[i].size)));
        assert_non_null(strstr(run.messages, "mesh 'soup': TEXCOORD_1"));
        assert_non_null(strstr(run.messages, cases[i].reason));
        assert_int_equal(run.level->lighting.at->uv1_source, SGI_UV_GENERATED);
        assert_int_equal(run.level->lighting.at->baked_charts, 1);
        sgi_level_destroy(run.level);
    }
}

static void charts_that_are_too_close_are_packed_anew(void **state)
{
    (void)state;
    uv_run run = run_on(scene_of(soup_panel(0.5f, 0.498f)));
    assert_non_null(strstr(run.messages, "packed anew"));
    assert_int_equal(run.level->lighting.at->uv1_source, SGI_UV_TEXCOORD_1);
    assert_int_equal(run.level->lighting.at->baked_charts, 4);
    assert_int_equal(require_charts_apart(run.level, false), 4 * 33 * 33);
    sgi_level_destroy(run.level);
}

static void any_gap_holds_at_any_size(void **state)
{
    (void)state;
    sgi_random random = {3};
    for (int i = 0; i < 100; i++) {
        sgi_scene *scene = test_scene(NULL);
        uint32_t mesh =
            soup_add(scene, soup_panel(0.5f, sgi_random_between(&random, 0.3f, 0.499f)));
        for (int k = 0; k < 3; k++)
            add_instance(scene, mesh, glms_vec3_broadcast(sgi_random_between(&random, 0.02f, 0.6f)),
                         (sgi_renderer){0}, NULL);
        sgi_level *level = lay_out(scene);
        require_charts_apart(level, false);
        sgi_level_destroy(level);
    }
}

static void a_lightmap_from_elsewhere_keeps_its_page_and_its_layout(void **state)
{
    (void)state;
    static const float black[4 * 4 * 3];
    sgi_scene *scene = test_scene(NULL);
    sgi_lightmap lightmap = {sizeof lightmap, 4, 4, .irradiance = black};
    sgi_renderer renderer = {0};
    assert_ok(sgi_scene_add_lightmap(scene, &lightmap, &renderer.own_lightmap, &error));
    add_instance(scene, soup_add(scene, soup_panel(0.0f, 1.0f)), GLMS_VEC3_ONE, renderer, NULL);
    add_instance(scene, test_add_mesh(scene, TEST_BOX), GLMS_VEC3_ONE, (sgi_renderer){0}, NULL);
    sgi_level *level = lay_out(scene);
    placed p = place(level, false, 0, 7, false);
    assert_true(p.page == 0 && p.x[1] == 3.5 && p.y[1] == 3.5);
    assert_int_equal(level->lighting.at[1].baked[0].lightmap, 1);
    assert_int_equal(level->baked.pages.at[1].first_texel, 16);
    assert_int_equal(level->lighting.at[0].realtime_charts, 1);
    sgi_level_destroy(level);
}

static void an_unusable_texcoord_2_gives_way_to_the_baked_layout(void **state)
{
    (void)state;
    soup *s = soup_panel(0.5f, 0.4f);
    memset(s->uv2, 0, sizeof s->uv2);
    s->has_uv2 = true;
    uv_run run = run_on(scene_of(s));
    assert_non_null(strstr(run.messages, "TEXCOORD_2 is all zero"));
    assert_int_equal(run.level->lighting.at->uv2_source, SGI_UV_TEXCOORD_1);
    sgi_level_destroy(run.level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_valid_layout_is_kept_as_it_is),
        cmocka_unit_test(a_small_chart_that_lies_on_itself_is_found),
        cmocka_unit_test(an_invalid_layout_is_replaced_with_the_reason),
        cmocka_unit_test(charts_that_are_too_close_are_packed_anew),
        cmocka_unit_test(any_gap_holds_at_any_size),
        cmocka_unit_test(a_lightmap_from_elsewhere_keeps_its_page_and_its_layout),
        cmocka_unit_test(an_unusable_texcoord_2_gives_way_to_the_baked_layout),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
