/* Shadow maps, read point by point, over a world that holds only lights and settings. */
#include "base/maths.h"
#include "lighting/visibility/flood.h"
#include "render/raster/rig.h"
#include "render/raster/sample.h"
#include "support/check.h"

#define UP V(0, 1, 0)

typedef struct bench {
    test_rig *rig;
    sgi_isa isa;
    sgi_shadows *shadows;
    sgi_level level;
    sgi_world world;
    sgi_light *light;
    sgi_viewpoint viewpoint;
} bench;

static void open_bench(bench *b, sgi_isa isa, sgi_light light)
{
    *b = (bench){.rig = test_rig_new(isa), .isa = sgi_isa_select(isa)};
    b->shadows = sgi_shadows_new(&b->rig->heap, b->rig->raster, 2);
    light.intensity = 1;
    sgi_v3_store(light.direction, glms_vec3_normalize(sgi_v3(light.direction)));
    require(b->shadows && SGI_PUSH(&b->rig->heap, b->world.lights,
                                   (sgi_light_slot){.light = light, .in_use = true}));
    b->light = &b->world.lights.at->light;
    b->world.level = &b->level;
    require(SGI_RESIZE(&b->rig->heap, b->world.reaches, 1));
    sgi_reach_unhindered(&(sgi_light){.direction = {0, -1, 0}}, b->world.reaches.at);
}

static void add_quad(bench *b, const float *centre, const float *u, const float *v, test_soup soup)
{
    sgi_float3 *corners = SGI_NEW(&b->rig->heap, sgi_float3, 6);
    require(corners);
    test_quad(corners, centre, u, v);
    soup.corners = corners;
    soup.triangles = 2;
    test_rig_add(b->rig, soup);
}

/* Level, and facing up. */
static void add_square(bench *b, const float *centre, float half, test_soup soup)
{
    add_quad(b, centre, V(0, 0, half), V(half, 0, 0), soup);
}

static void begin(bench *b, const float eye[3])
{
    sgi_camera camera = {.position = {eye[0], eye[1], eye[2]}};
    b->viewpoint = sgi_viewpoint_of(&camera, 1280, 720);
    assert_ok(sgi_shadows_begin(b->shadows, &b->world, &b->viewpoint, &error));
}

static float sample(bench *b, uint32_t worker, const float point[3], const float normal[3])
{
    if (!sgi_shadows_has_map(b->shadows, 0))
        return 1;
    vec3s position = glms_vec3_sub(sgi_v3(point), sgi_v3(b->viewpoint.eye));
    return (*SGI_KERNEL_PICK(b->isa, test_sample_shadow))(sgi_shadows_reader(b->shadows, worker), 0,
                                                          position.raw, normal);
}

static float ground_at(bench *b, float x, float z)
{
    return sample(b, 0, V(x, 0, z), UP);
}

static void shadows_fall_in_place_without_acne_at_any_scale(void **state)
{
    (void)state;
    static const float scales[] = {1e-4f, 1, 1e5f}, heights[] = {0.05f, 0.3f, 1, 20};
    sgi_random random = {1};
    for (uint32_t test = 0; test < 24; test++) {
        float s = scales[test % 3], rise = heights[test / 3 % 4];
        bool lamp = test >= 12;
        bench b;
        open_bench(&b, (sgi_isa)(1 + test / 2 % 3),
                   (sgi_light){.type = lamp ? SGI_LIGHT_POINT : SGI_LIGHT_DIRECTIONAL,
                               .position = {-10 * s, 10 * rise * s, 0},
                               .direction = {1, -rise, 0}});
        add_square(&b, V(0, 0, 0), 500 * s, (test_soup){0});
        add_square(&b, V(-5 * s, 5 * rise * s, 0), 0.5f * s, (test_soup){0});
        begin(&b, V(s, 2 * s, 3 * s));
        for (int i = 0; i < 150; i++) {
            float x = sgi_random_between(&random, -3, 3), z = sgi_random_between(&random, -2, 2);
            float outside = fmaxf(fabsf(x) - (lamp ? 1.0f : 0.5f), fabsf(z) - (lamp ? 1.0f : 0.5f));
            if (fabsf(outside) > 0.05f + 0.04f / rise)
                assert_near(ground_at(&b, x * s, z * s), outside > 0, 0);
        }
        test_rig_free(b.rig);
    }
}

static void a_ball_does_not_shadow_its_lit_side(void **state)
{
    (void)state;
    enum { CUTS = 12, TRIANGLES = 12 * CUTS * CUTS };
    bench b;
    open_bench(&b, SGI_ISA_BEST, (sgi_light){.direction = {0.3f, -1, 0.2f}});
    sgi_float3 *ball = test_rig_ball(b.rig, CUTS, 1, 1);
    for (uint32_t i = 0; i < 3 * TRIANGLES; i++)
        glm_vec3_normalize(ball[i].v);
    test_rig_add(b.rig, (test_soup){.corners = ball, .triangles = TRIANGLES});
    for (int doubling = 1; doubling < 7; doubling++) {
        begin(&b, V(0, (float)(1 << doubling), 0));
        for (const sgi_float3 *c = ball; c < ball + 3 * TRIANGLES; c += 3) {
            vec3s u = glms_vec3_sub(sgi_v3(c[1].v), sgi_v3(c[0].v));
            vec3s v = glms_vec3_sub(sgi_v3(c[2].v), sgi_v3(c[0].v));
            vec3s normal = glms_vec3_normalize(glms_vec3_cross(u, v));
            if (normal.y > 0.55f)
                assert_near(sample(&b, 0, c[0].v, normal.raw), 1, 0);
        }
    }
    test_rig_free(b.rig);
}

static void a_thin_wall_has_no_gap_at_its_foot(void **state)
{
    (void)state;
    for (int test = 0; test < 8; test++) {
        float rise = 0.2f * (float)(1 << test / 2);
        bench b;
        open_bench(&b, SGI_ISA_BEST,
                   (sgi_light){.type = test % 2 ? SGI_LIGHT_POINT : SGI_LIGHT_DIRECTIONAL,
                               .position = {-5, 5 * rise, -1},
                               .direction = {1, -rise, 0.3f}});
        add_square(&b, V(0, 0, 0), 20, (test_soup){0});
        add_quad(&b, V(0, 0, 0), V(0, 3, 0), V(0, 0, 10), (test_soup){0});
        for (int side = -1; side <= 1; side += 2) {
            begin(&b, V(3.0f * (float)side, 1.7f, 0));
            for (int i = 0; i < 200; i++)
                assert_near(ground_at(&b, 0.001f * (float)side, 0.005f * (float)i), side < 0, 0.02);
        }
        test_rig_free(b.rig);
    }
}

/* From the light, this corner is the room's outline, with open air beside it. */
static void light_does_not_turn_the_corner_of_a_thin_room(void **state)
{
    (void)state;
    for (sgi_light_type type = SGI_LIGHT_DIRECTIONAL; type <= SGI_LIGHT_POINT; type++) {
        bench b;
        open_bench(&b, SGI_ISA_BEST,
                   (sgi_light){.type = type, .position = {-5, 3, 4}, .direction = {5, -3, -4}});
        add_quad(&b, V(0, 0, 5), V(0, 9, 0), V(0, 0, 5), (test_soup){0});
        add_quad(&b, V(5, 0, 0), V(0, 9, 0), V(5, 0, 0), (test_soup){0});
        begin(&b, V(1, 0, 3));
        for (int i = 0; i < 200; i++)
            assert_near(sample(&b, 0, V(1e-4f, 0.003f * (float)i, 0), V(0, 0, 1)), 0, 0.02);
        test_rig_free(b.rig);
    }
}

/* The camera backs away through five levels, past points across the edge of a shadow. */
static void a_moving_camera_causes_no_shimmer_and_no_step(void **state)
{
    (void)state;
    enum { POINTS = 24 };
    for (sgi_light_type type = SGI_LIGHT_DIRECTIONAL; type <= SGI_LIGHT_POINT; type++) {
        bench b;
        open_bench(&b, SGI_ISA_BEST,
                   (sgi_light){.type = type, .position = {0, 9, 0}, .direction = {0, -1, 0}});
        add_square(&b, V(0, 0, 0), 100, (test_soup){0});
        add_quad(&b, V(-2, 3, -0.6f), V(2, 0, 0.6f), V(-0.6f, 0, 2), (test_soup){0});
        float last[POINTS], distance = 1;
        uint32_t soft = 0;
        for (int frame = 0; frame < 700; frame++) {
            distance *= 1.005f;
            begin(&b, V(0.3f * distance, distance, -0.5f * distance));
            for (int i = 0; i < POINTS; i++) {
                float now = ground_at(&b, 0.004f * ((float)i - 0.5f * POINTS), 0);
                assert_near(now, frame ? last[i] : now, 0.035);
                soft += now > 0.2f && now < 0.8f;
                last[i] = now;
            }
        }
        require(soft > 700);
        test_rig_free(b.rig);
    }
}

static void static_casters_stay_out_of_a_mixed_map_where_they_are_baked(void **state)
{
    (void)state;
    for (uint32_t test = 0; test < 12; test++) {
        bench b;
        open_bench(&b, SGI_ISA_BEST,
                   (sgi_light){.type = (sgi_light_type)(test / 4),
                               .mode = SGI_MODE_MIXED,
                               .position = {0, 50, 0},
                               .direction = {0, -1, 0}});
        sgi_mixed_mode mode = b.world.settings.mixed_mode = (sgi_mixed_mode)(test % 4);
        bool baked = mode == SGI_MIXED_SHADOWMASK || mode == SGI_MIXED_SUBTRACTIVE;
        add_square(&b, V(-1, 1, 0), 0.9f, (test_soup){0});
        begin(&b, V(0, 0.5f, 40));
        assert_int_equal(sgi_shadows_has_map(b.shadows, 0), !baked);

        add_square(&b, V(1, 1, 0), 0.9f, (test_soup){.dynamic = true});
        begin(&b, V(0, 0.5f, 40));
        assert_near(ground_at(&b, -1, 0), baked, 0);
        assert_near(ground_at(&b, 1, 0), 0, 0);
        sgi_shadow_stats stats = sgi_shadows_stats(b.shadows);
        assert_int_equal(stats.static_triangles == 0, baked);
        require(stats.dynamic_triangles > 0);
        test_rig_free(b.rig);
    }
}

/* A few are found by their bounds, and many by the map alone. */
static void any_number_of_dynamic_casters_cast_whole_shadows(void **state)
{
    (void)state;
    for (sgi_light_type type = SGI_LIGHT_DIRECTIONAL; type <= SGI_LIGHT_POINT; type++) {
        bench b;
        open_bench(&b, SGI_ISA_BEST,
                   (sgi_light){.type = type, .position = {0, 2, 0}, .direction = {0, -1, 0}});
        float spread = type == SGI_LIGHT_POINT ? 2 : 1;
        for (int count = 1; count <= 70; count++) {
            add_square(&b, V(0.1f * (float)count, 1, 0), 0.04f, (test_soup){.dynamic = true});
            begin(&b, V(0, 0.5f, 0));
            for (int i = 1; i <= SGI_MIN(count + 1, 9); i++)
                assert_near(ground_at(&b, spread * (0.1f * (float)i + 0.025f), spread * 0.025f),
                            i > count, 0);
        }
        test_rig_free(b.rig);
    }
}

static void only_solid_casters_of_lit_lights_cast(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, SGI_ISA_BEST, (sgi_light){.direction = {0, -1, 0}});
    add_square(&b, V(0, 1, 0), 0.9f, (test_soup){.no_shadows = true});
    add_square(&b, V(2, 1, 0), 0.9f, (test_soup){.coverage.blended = true});
    add_quad(&b, V(4, 1e4f, 0), V(0.9f, 0, 0), V(0, 0, 0.9f), (test_soup){0}); /* facing down */
    begin(&b, V(0, 0.5f, 3));
    for (int i = 0; i < 3; i++)
        assert_near(ground_at(&b, 2.0f * (float)i, 0), i < 2, 0);
    b.light->intensity = 0;
    begin(&b, V(0, 0.5f, 3));
    assert_false(sgi_shadows_has_map(b.shadows, 0));
    test_rig_free(b.rig);
}

static void a_lamp_that_lies_in_a_ceiling_lights_the_floor(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, SGI_ISA_BEST,
               (sgi_light){.type = SGI_LIGHT_POINT, .position = {0.3f, nextafterf(3, 4), 0}});
    add_square(&b, V(0, 3, 0), 5, (test_soup){0});
    begin(&b, V(0, 1, 3));
    assert_near(ground_at(&b, 1, 1), 1, 0);
    b.light->position[1] = 3.001f;
    begin(&b, V(0, 1, 3));
    assert_near(ground_at(&b, 1, 1), 0, 0);
    test_rig_free(b.rig);
}

static sgi_shadow_stats frame_at(bench *b, const float eye[3], float expected)
{
    begin(b, eye);
    assert_near(ground_at(b, 0.5f, 0.5f), expected, 0);
    return sgi_shadows_stats(b->shadows);
}

static void only_what_has_changed_is_drawn_again(void **state)
{
    (void)state;
    bench b;
    open_bench(&b, SGI_ISA_BEST, (sgi_light){.direction = {0, -1, 0}});
    add_square(&b, V(0, 0, 0), 9, (test_soup){0});
    add_square(&b, V(0, 1, 0), 2, (test_soup){.dynamic = true});
    add_square(&b, V(50, 1, 0), 1, (test_soup){.dynamic = true});
    require(frame_at(&b, V(0, 0.5f, 4), 0).static_triangles > 0);
    size_t memory = b.rig->heap.in_use;

    b.light->intensity = 2;
    float world[16];
    sgi_m4_store(world, glms_translate_make((vec3s){{0, 0, 1}}));
    sgi_raster_move_draw(b.rig->raster, 2, world);
    assert_ok(sgi_raster_commit(b.rig->raster, &error));
    assert_int_equal(frame_at(&b, V(0.1f, 0.5f, 4), 0).pages_drawn, 0);

    for (int step = 1; step <= 2; step++) {
        world[14] = (float)(step * step);
        sgi_raster_move_draw(b.rig->raster, 1, world);
        assert_ok(sgi_raster_commit(b.rig->raster, &error));
        sgi_shadow_stats stats = frame_at(&b, V(0, 0.5f, 4), step == 2);
        assert_int_equal(stats.static_triangles, 0);
        assert_int_equal(stats.dynamic_triangles > 0, step == 1);
    }
    sgi_v3_store(b.light->direction, (vec3s){{0.6f, -0.8f, 0}});
    require(frame_at(&b, V(0, 0.5f, 4), 1).static_triangles > 0);
    assert_int_equal(b.rig->heap.in_use, memory);
    test_rig_free(b.rig);
}

/* A narrow view spreads these points over more pages than the cache may have. */
static void a_full_cache_grows_to_a_limit_and_then_gives_coarser_shadows(void **state)
{
    (void)state;
    enum { SIDE = 24, POINTS = SIDE * SIDE };
    bench b;
    open_bench(&b, SGI_ISA_BEST, (sgi_light){.direction = {0, -1, 0}});
    add_square(&b, V(-12, 1, 0), 12, (test_soup){0});
    add_square(&b, V(0, 2, -12), 12, (test_soup){.dynamic = true});
    b.viewpoint = sgi_viewpoint_of(&(sgi_camera){.position = {0, 0.5f, 0}, .fov = 2}, 320, 180);
    size_t memory = 0;
    uint32_t drawn = POINTS;
    for (int frame = 0; drawn > 0; frame++) {
        require(frame < 80);
        assert_ok(sgi_shadows_begin(b.shadows, &b.world, &b.viewpoint, &error));
        require(frame > 0 || b.rig->heap.in_use < 30u << 20);
        for (uint32_t i = 0; i < POINTS; i++) {
            uint32_t row = i / SIDE;
            float x = (float)(i % SIDE) - 11.5f, z = (float)row - 11.5f;
            assert_near(sample(&b, i % 2, V(x, 0, z), UP), x > 0 && z > 0, 0);
        }
        drawn = sgi_shadows_stats(b.shadows).pages_drawn;
        require(frame > 0 || drawn > POINTS); /* those with no room in the cache count too */
        memory = frame ? memory : b.rig->heap.in_use;
        assert_int_equal(b.rig->heap.in_use, memory);
    }
    require(memory < 56u << 20);
    test_rig_free(b.rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shadows_fall_in_place_without_acne_at_any_scale),
        cmocka_unit_test(a_ball_does_not_shadow_its_lit_side),
        cmocka_unit_test(a_thin_wall_has_no_gap_at_its_foot),
        cmocka_unit_test(light_does_not_turn_the_corner_of_a_thin_room),
        cmocka_unit_test(a_moving_camera_causes_no_shimmer_and_no_step),
        cmocka_unit_test(static_casters_stay_out_of_a_mixed_map_where_they_are_baked),
        cmocka_unit_test(any_number_of_dynamic_casters_cast_whole_shadows),
        cmocka_unit_test(only_solid_casters_of_lit_lights_cast),
        cmocka_unit_test(a_lamp_that_lies_in_a_ceiling_lights_the_floor),
        cmocka_unit_test(only_what_has_changed_is_drawn_again),
        cmocka_unit_test(a_full_cache_grows_to_a_limit_and_then_gives_coarser_shadows)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
