#include "fixtures.h"

static void streams_follow_scale_resolution_and_merging(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(NULL);
    uint32_t mesh = soup_add(scene, soup_panel(0.5f, 0.4f));
    add_instance(scene, mesh, GLMS_VEC3_ONE, (sgi_renderer){0}, NULL);
    add_instance(scene, mesh, (vec3s){{-1.0f, 1.0f, 1.0001f}}, (sgi_renderer){0}, NULL);
    add_instance(scene, mesh, (vec3s){{2.0f, 1.0f, 1.0f}}, (sgi_renderer){0}, NULL);
    add_instance(scene, mesh, GLMS_VEC3_ONE, (sgi_renderer){.realtime_resolution = 5.0f}, NULL);
    add_instance(scene, mesh, GLMS_VEC3_ONE, (sgi_renderer){.keep_realtime_charts = 1}, NULL);
    sgi_level *level = lay_out(scene);
    const sgi_renderer_lighting *lighting = level->lighting.at;
    assert_int_equal(level->realtime.streams.count, 4);
    assert_int_equal(lighting[0].uv2_stream, lighting[1].uv2_stream);
    assert_int_equal(lighting[0].realtime_charts, 1);
    assert_int_equal(lighting[4].realtime_charts, 4);
    assert_near(lighting[2].realtime_density, 2.0, 0.01);
    assert_near(lighting[3].realtime_density, 5.0, 0.01);
    assert_int_equal(require_charts_apart(level, true), 2 * 9 * 9 + 17 * 9 + 21 * 21 + 4 * 5 * 5);
    sgi_level_destroy(level);
}

static void texcoord_2_is_the_input_whatever_its_range(void **state)
{
    (void)state;
    soup *s = soup_panel(0.5f, 0.4f);
    for (uint32_t c = 0; c < s->corners; c++)
        s->uv2[c] = (vec2s){{7.0f * s->positions[c].x, 0.1f * s->positions[c].z}};
    s->has_uv2 = true;
    sgi_scene *scene = test_scene(NULL);
    add_instance(scene, soup_add(scene, s), GLMS_VEC3_ONE,
                 (sgi_renderer){.keep_realtime_charts = 1}, NULL);
    sgi_level *level = lay_out(scene);
    assert_int_equal(level->lighting.at->uv2_source, SGI_UV_TEXCOORD_2);
    assert_int_equal(level->lighting.at->realtime_charts, 1);
    assert_true(level->realtime.pages.at->width == 9 && level->realtime.pages.at->height == 9);
    sgi_level_destroy(level);
}

static void the_bounds_of_charts_fall_on_texel_centres(void **state)
{
    (void)state;
    soup *s = soup_new();
    soup_box(s, glms_vec3_zero(), (vec3s){{3.3f, 0.1f, 1.9f}});
    sgi_level *level = lay_out(scene_of(s));
    for (uint32_t t = 0; t < 12; t++) {
        placed p = place(level, true, 0, t, false);
        for (int i = 0; i < 3; i++) {
            assert_near(p.x[i], round(p.x[i]), 0.01);
            assert_near(p.y[i], round(p.y[i]), 0.01);
        }
    }
    /* Every edge stays sharp, those of the thin sides too. */
    assert_int_equal(level->lighting.at->realtime_charts, 6);
    assert_int_equal(require_charts_apart(level, true), 2 * (8 * 5 + 8 * 2 + 5 * 2));
    sgi_level_destroy(level);
}

static bool lookups_can_meet(const placed *a, const placed *b)
{
    double low[2][2], high[2][2];
    for (int i = 0; i < 4; i++) {
        const double *v = i & 1 ? (i & 2 ? b : a)->y : (i & 2 ? b : a)->x;
        low[i >> 1][i & 1] = floor(fmin(v[0], fmin(v[1], v[2])));
        high[i >> 1][i & 1] = ceil(fmax(v[0], fmax(v[1], v[2])));
    }
    return low[0][0] <= high[1][0] && low[1][0] <= high[0][0] && low[0][1] <= high[1][1] &&
           low[1][1] <= high[0][1];
}

static void studs_fold_onto_their_own_side_of_a_wall(void **state)
{
    (void)state;
    const float thickness = 0.15f, stud = 0.03f;
    soup *s = soup_new();
    soup_box(s, glms_vec3_zero(), (vec3s){{4.0f, 4.0f, thickness}});
    for (int i = 0; i < 200; i++) {
        int column = i % 10, row = i / 10 % 10;
        vec3s at = {
            {1.0f + 0.2f * (float)column, 1.0f + 0.2f * (float)row, i < 100 ? thickness : -stud}};
        soup_box(s, at, glms_vec3_broadcast(stud));
    }
    sgi_level *level = lay_out(scene_of(s));
    /* Unmerged, the studs would take 4800 texels. */
    assert_in_range(require_charts_apart(level, true), 2 * 81, 2 * 81 + 400);
    placed behind = place(level, true, 0, 8, false), front = place(level, true, 0, 10, false);
    assert_false(lookups_can_meet(&behind, &front));
    for (uint32_t t = 12; t < 12 * 201; t++) {
        placed p = place(level, true, 0, t, false);
        assert_false(lookups_can_meet(&p, t < 12 * 101 ? &behind : &front));
    }
    sgi_level_destroy(level);
}

static void stairs_keep_their_steps(void **state)
{
    (void)state;
    soup *s = soup_new();
    for (int i = 0; i < 100; i++) {
        vec3s foot = {{0.0f, 0.1875f * (float)i, -0.25f * (float)i}};
        soup_quad(s, foot, GLMS_XUP, (vec3s){{0.0f, 0.1875f, 0.0f}}, glms_vec2_zero(), 1.0f);
        foot.y += 0.1875f;
        soup_quad(s, foot, GLMS_XUP, (vec3s){{0.0f, 0.0f, -0.25f}}, glms_vec2_zero(), 1.0f);
    }
    sgi_level *level = lay_out(scene_of(s));
    assert_int_equal(level->lighting.at->realtime_charts, 200);
    sgi_level_destroy(level);
}

/* Floors that meet edge to edge become one chart, and floors that lie in layers do not. */
static void stacked_floors_are_not_merged(void **state)
{
    (void)state;
    sgi_random random = {1};
    for (int trial = 0; trial < 24; trial++) {
        bool stacked = trial % 4;
        float height = sgi_random_between(&random, 0.002f, 0.04f) * (trial % 2 ? 1.0f : -1.0f);
        float side = sgi_random_between(&random, 0.5f, 4.0f);
        soup *s = soup_new();
        soup_quad(s, glms_vec3_zero(), (vec3s){{0, 0, 3}}, (vec3s){{3, 0, 0}}, glms_vec2_zero(), 1);
        soup_quad(s, (vec3s){{0, height, 0}}, (vec3s){{0, 0, stacked ? side : -side}},
                  (vec3s){{stacked ? side : -side, 0, 0}}, glms_vec2_zero(), 1);
        sgi_level *level = lay_out(scene_of(s));
        assert_int_equal(level->lighting.at->realtime_charts, stacked ? 2 : 1);
        sgi_level_destroy(level);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_follow_scale_resolution_and_merging),
        cmocka_unit_test(texcoord_2_is_the_input_whatever_its_range),
        cmocka_unit_test(the_bounds_of_charts_fall_on_texel_centres),
        cmocka_unit_test(studs_fold_onto_their_own_side_of_a_wall),
        cmocka_unit_test(stacked_floors_are_not_merged),
        cmocka_unit_test(stairs_keep_their_steps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
