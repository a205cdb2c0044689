/* Whole frames of shapes whose shadows are known, turned at random, under each kind of light. */
#include "base/maths.h"
#include "base/random.h"
#include "support/check.h"
#include "support/scenes.h"

#include <softgi/render.h>

#define V(...) ((vec3s){{__VA_ARGS__}})

enum { WIDTH = 256, HEIGHT = 144, MOST_CORNERS = 6000, TRIALS = 24 };

typedef struct trial {
    sgi_random random;
    mat3s turn; /* of the whole set */
    sgi_light_type type;
    float radius;
    bool smooth;
    uint32_t count;
    vec3s positions[MOST_CORNERS], normals[MOST_CORNERS];
    float shadowed[HEIGHT * WIDTH][3], open[HEIGHT * WIDTH][3];
} trial;

static float between(trial *t, float low, float high)
{
    return sgi_random_between(&t->random, low, high);
}

static trial *start(uint32_t seed)
{
    static trial t;
    t = (trial){.random = {seed}, .type = (sgi_light_type)(seed % 3)};
    vec3s axis;
    for (int i = 0; i < 3; i++)
        axis.raw[i] = between(&t, -1, 1);
    t.turn = glms_mat4_pick3(glms_rotate_make(seed < 3 ? 0 : between(&t, 0, 6.3f), axis));
    return &t;
}

/* Counter-clockwise. `normals` may be NULL. */
static void add_quad(trial *t, const vec3s corners[4], const vec3s normals[4])
{
    static const int order[6] = {0, 1, 2, 0, 2, 3};
    require(t->count + 6 <= MOST_CORNERS);
    t->smooth |= normals != NULL;
    for (int i = 0; i < 6; i++, t->count++) {
        t->positions[t->count] = glms_mat3_mulv(t->turn, corners[order[i]]);
        if (normals)
            t->normals[t->count] = glms_mat3_mulv(t->turn, normals[order[i]]);
    }
}

/* From (y, z) to the next such point, and 8 m along x. It faces up if z rises. */
static void add_strip(trial *t, float y0, float z0, float y1, float z1)
{
    add_quad(t, (vec3s[]){V(-4, y0, z0), V(-4, y1, z1), V(4, y1, z1), V(4, y0, z0)}, NULL);
}

static void add_ball(trial *t, vec3s centre, float radius, int sides, int rings)
{
    for (int i = 0; i < sides * rings; i++) {
        vec3s corners[4], normals[4];
        for (int c = 0; c < 4; c++) {
            int side = (i % sides + (c == 1 || c == 2)) % sides, ring = i / sides + c / 2;
            float around = 2 * SGI_PI * (float)side / (float)sides;
            float down = SGI_PI * (float)ring / (float)rings;
            normals[c] = V(cosf(around) * sinf(down), cosf(down), sinf(around) * sinf(down));
            corners[c] = sgi_v3_madd(centre, normals[c], radius);
        }
        add_quad(t, corners, normals);
    }
}

static sgi_level *build(trial *t, vec3s lamp, bool dynamic)
{
    sgi_scene *scene = test_scene(NULL);
    sgi_mesh mesh = {sizeof mesh, t->count, t->count / 3, .positions.data = t->positions,
                     .normals.data = t->smooth ? t->normals : NULL};
    sgi_renderer renderer = {.struct_size = sizeof renderer, .dynamic = dynamic};
    assert_ok(sgi_scene_add_mesh(scene, NULL, &mesh, &renderer.mesh, &error));
    assert_ok(sgi_scene_add_renderer(scene, NULL, &renderer, NULL, NULL, &error));
    sgi_light light = {.type = t->type, .radius = t->radius, .inner_angle = 70, .outer_angle = 80};
    light.intensity = t->type == SGI_LIGHT_DIRECTIONAL ? 1 : glms_vec3_norm2(lamp);
    sgi_v3_store(light.position, glms_mat3_mulv(t->turn, lamp));
    sgi_v3_store(light.direction, glms_vec3_negate(sgi_v3(light.position)));
    test_add_light(scene, light);
    return test_bake(scene, SGI_QUALITY_NONE);
}

/* Light and camera aim at the origin, which gets an irradiance of 1 if it faces the light. */
static void draw(trial *t, vec3s lamp, vec3s eye, float fov, bool dynamic)
{
    sgi_level *level = build(t, lamp, dynamic);
    sgi_runtime *runtime = test_run(level);
    sgi_pipeline *pipeline = NULL;
    assert_ok(sgi_pipeline_create(runtime, NULL, &pipeline, &error));
    sgi_camera camera = {.struct_size = sizeof camera, .fov = fov};
    sgi_v3_store(camera.position, glms_mat3_mulv(t->turn, eye));
    sgi_frame frame = {.struct_size = sizeof frame,
                       .width = WIDTH,
                       .height = HEIGHT,
                       .camera = &camera,
                       .format = SGI_TARGET_RGB32F,
                       .pixels = t->shadowed,
                       .view = SGI_VIEW_DIRECT};
    assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
    frame.pixels = t->open;
    frame.disabled = SGI_FEATURE_SHADOW_MAPS;
    assert_ok(sgi_pipeline_draw(pipeline, &frame, &error));
    sgi_pipeline_destroy(pipeline);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* Every pixel gets `share` of what it would with no shadows, and some would get light. One may
 * be wrong: a pixel that falls on the very line of a valley is on neither side of it. */
static void assert_visibility(const trial *t, float share, float tolerance, uint32_t seed)
{
    uint32_t lit = 0, wrong = 0;
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        lit += t->open[i][0] > 0.02f;
        wrong += !(fabsf(t->shadowed[i][0] - share * t->open[i][0]) <= tolerance);
    }
    if (wrong > 1 || lit < 20)
        fail_msg("trial %u: %u of %u lit pixels are wrong", seed, wrong, lit);
}

static void light_along_furrows_casts_no_shadow(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < TRIALS; seed++) {
        trial *t = start(seed);
        float width = between(t, 0.1f, 1), depth = width * between(t, 0.05f, 1);
        for (int i = -3; i < 3; i++)
            add_strip(t, i & 1 ? depth : 0, width * (float)i, i & 1 ? 0 : depth,
                      width * (float)(i + 1));
        draw(t, V(30, between(t, 5, 30), 0),
             V(between(t, -4, 4), between(t, 1.5f, 5), between(t, -6, 6)), 40, seed % 2);
        assert_visibility(t, 1, 0.005f, seed);
    }
}

static void a_crease_of_any_angle_is_clean_where_both_sides_are_lit(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < TRIALS; seed++) {
        trial *t = start(seed);
        float angle = glm_rad(between(t, 5, 120));
        add_strip(t, 0, 0, 0, 4);
        add_strip(t, 3 * sinf(angle), -3 * cosf(angle), 0, 0);
        float sun = (SGI_PI - angle) * between(t, 0.04f, 0.96f);
        float eye = (SGI_PI - angle) * between(t, 0.04f, 0.96f);
        draw(t, V(between(t, -20, 20), 20 * sinf(sun), 20 * cosf(sun)),
             V(between(t, -5, 5), 9 * sinf(eye), 9 * cosf(eye)), 30, seed % 2);
        assert_visibility(t, 1, 0.005f, seed);
    }
}

/* One wall of each groove faces the light, through the other. */
static void grooves_in_a_thin_ceiling_let_no_light_in(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < TRIALS; seed++) {
        trial *t = start(seed);
        float depth = between(t, 0.01f, 0.1f);
        for (int i = -8; i < 8; i++) {
            float z = 0.5f * (float)i;
            add_strip(t, 0, z + 0.5f, 0, z + 2 * depth);
            add_strip(t, 0, z + 2 * depth, depth, z + depth);
            add_strip(t, depth, z + depth, 0, z);
        }
        draw(t, V(between(t, -9, 9), between(t, 8, 20), -30),
             V(between(t, -3, 3), -between(t, 3, 5), -between(t, 0, 2)), 20, seed % 2);
        assert_visibility(t, 0, 0.005f, seed);
    }
}

static void a_thin_room_is_dark_into_its_corners(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < TRIALS; seed++) {
        trial *t = start(seed);
        for (int face = 0; face < 6; face++) {
            vec3s corners[4];
            for (int c = 0; c < 4; c++) {
                int k = face % 2 ? 3 - c : c;
                corners[c].raw[face / 2] = face % 2 ? 4.0f : 0.0f;
                corners[c].raw[(face / 2 + 1) % 3] = k == 1 || k == 2 ? 4.0f : 0.0f;
                corners[c].raw[(face / 2 + 2) % 3] = k >= 2 ? 4.0f : 0.0f;
            }
            add_quad(t, corners, NULL);
        }
        draw(t, V(between(t, -9, 9), between(t, 6, 12), between(t, -9, 9)),
             V(between(t, 0.3f, 3), between(t, 0.3f, 3), between(t, 0.3f, 3)), 80, seed % 2);
        assert_visibility(t, 0, 0.005f, seed);
    }
}

static void a_smooth_ball_is_not_shadowed_by_its_facets(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < TRIALS; seed++) {
        trial *t = start(seed);
        int sides = 6 + (int)seed % 24;
        add_ball(t, V(0, 0, 0), 1, sides, sides / 2 + 1);
        draw(t, V(9, between(t, -9, 9), between(t, -3, 3)), V(0, between(t, -2, 2), 3),
             seed % 4 ? 45 : 25, seed % 2);
        assert_visibility(t, 1, 0.03f, seed);
    }
}

static void a_card_with_upward_normals_is_lit_from_either_side_unless_roofed(void **state)
{
    (void)state;
    const vec3s up[4] = {V(0, 1, 0), V(0, 1, 0), V(0, 1, 0), V(0, 1, 0)};
    for (uint32_t seed = 0; seed < 2 * TRIALS; seed++) {
        trial *t = start(seed);
        float bend = seed % 5 ? 0 : between(t, -0.1f, 0.1f);
        add_quad(t, (vec3s[]){V(-1, -1, 0), V(1, -1, 0), V(1, 0, 0), V(-1, 0, 0)}, up);
        add_quad(t, (vec3s[]){V(-1, 0, 0), V(1, 0, 0), V(1, 1, bend), V(-1, 1, bend)}, up);
        if (seed >= TRIALS)
            add_quad(t, (vec3s[]){V(-9, 3, -9), V(-9, 3, 9), V(9, 3, 9), V(9, 3, -9)}, up);
        float behind = between(t, bend == 0 ? 0 : 2, 9) * (seed & 2 ? 1.0f : -1.0f);
        draw(t, V(between(t, -4, 4), 9, behind), V(between(t, -3, 3), between(t, -2, 2), 4), 25,
             seed % 2);
        assert_visibility(t, seed < TRIALS, 0.02f, seed);
    }
}

static void a_bulb_within_the_radius_casts_no_shadow_but_a_fine_wall_does(void **state)
{
    (void)state;
    for (uint32_t seed = 0; seed < 12; seed++) {
        trial *t = start(seed);
        t->type = seed & 1 ? SGI_LIGHT_POINT : SGI_LIGHT_SPOT;
        t->radius = seed % 3 == 1 ? 0.04f : 0.08f;
        add_ball(t, V(0, 2, 0), 0.05f, 16, 8);
        const vec3s up[4] = {V(0, 1, 0), V(0, 1, 0), V(0, 1, 0), V(0, 1, 0)};
        add_quad(t, (vec3s[]){V(-1, 0, -1), V(-1, 0, 1), V(1, 0, 1), V(1, 0, -1)}, up);
        for (int i = 0; seed % 3 == 2 && i < 400; i++) {
            int column = i % 20 - 10, row = i / 20 - 10;
            float x[2] = {0.02f * (float)column, 0.02f * (float)(column + 1)};
            float z[2] = {0.02f * (float)row, 0.02f * (float)(row + 1)};
            add_quad(t,
                     (vec3s[]){V(x[0], 1.94f, z[0]), V(x[0], 1.94f, z[1]), V(x[1], 1.94f, z[1]),
                               V(x[1], 1.94f, z[0])},
                     up);
        }
        draw(t, V(0, 2, 0), V(0.3f, 1, 0), 60, seed & 2);
        assert_visibility(t, seed % 3 == 0, 0.005f, seed);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_along_furrows_casts_no_shadow),
        cmocka_unit_test(a_crease_of_any_angle_is_clean_where_both_sides_are_lit),
        cmocka_unit_test(grooves_in_a_thin_ceiling_let_no_light_in),
        cmocka_unit_test(a_thin_room_is_dark_into_its_corners),
        cmocka_unit_test(a_smooth_ball_is_not_shadowed_by_its_facets),
        cmocka_unit_test(a_card_with_upward_normals_is_lit_from_either_side_unless_roofed),
        cmocka_unit_test(a_bulb_within_the_radius_casts_no_shadow_but_a_fine_wall_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
