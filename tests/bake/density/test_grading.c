/* Scenes that are too large for one density, baked with no resolution given. */
#include "base/maths.h"
#include "base/random.h"
#include "support/check.h"
#include "support/scenes.h"

#define AT(...) ((const float[3]){__VA_ARGS__})

enum { MOST_CELLS = 40, MOST_CORNERS = 6 * (MOST_CELLS * MOST_CELLS + 1) };

typedef struct soup {
    float corners[MOST_CORNERS][3];
    uint32_t count;
} soup;

/* Level, and facing up. */
static void add_square(soup *to, float x, float y, float z, float side)
{
    static const float steps[6][2] = {{0, 0}, {0, 1}, {1, 1}, {0, 0}, {1, 1}, {1, 0}};
    for (int i = 0; i < 6; i++)
        sgi_v3_store(to->corners[to->count++],
                     (vec3s){{x + steps[i][0] * side, y, z + steps[i][1] * side}});
}

static uint32_t add_soup(sgi_scene *scene, const soup *faces)
{
    uint32_t index;
    sgi_mesh mesh = {sizeof mesh, .vertex_count = faces->count, .triangle_count = faces->count / 3,
                     .positions.data = faces->corners};
    assert_ok(sgi_scene_add_mesh(scene, NULL, &mesh, &index, &error));
    return index;
}

static void place(sgi_scene *scene, uint32_t mesh, const float position[3], float scale)
{
    sgi_object object = {sizeof object, .position = {position[0], position[1], position[2]},
                         .scale = {scale, scale, scale}};
    sgi_renderer renderer = {sizeof renderer, .mesh = mesh};
    assert_ok(sgi_scene_add_object(scene, NULL, &object, &renderer.object, &error));
    assert_ok(sgi_scene_add_renderer(scene, NULL, &renderer, NULL, NULL, &error));
}

static sgi_level *bake_under_sun(sgi_scene *scene)
{
    test_add_light(scene,
                   (sgi_light){.mode = SGI_MODE_MIXED, .direction = {0, -1, 0}, .intensity = 1});
    return test_bake(scene, SGI_QUALITY_PREVIEW);
}

/* Renderer 0 is the ground, and a roof of 1 m has its least corner over (x, z). */
static void assert_sharp_shadow(sgi_level *level, float x, float z)
{
    sgi_runtime *runtime = test_run(level);
    for (int i = 0; i < 4; i++) {
        const float offsets[] = {-0.15f, 0.15f, 0.85f, 1.15f};
        sgi_surface_light light = test_light_at(runtime, 0, AT(x + offsets[i], 0, z + 0.5f), false);
        assert_near(light.shadowmask[0], i == 0 || i == 3, 0.02);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

static void a_plain_keeps_the_shadow_of_a_roof_in_its_own_mesh(void **state)
{
    (void)state;
    static soup faces;
    sgi_random random = {7};
    for (int cells = 1; cells <= MOST_CELLS; cells *= MOST_CELLS) {
        float size = cells == 1 ? 3000 : 400, side = size / (float)cells;
        float x = size * sgi_random_between(&random, 0.1f, 0.9f);
        float z = size * sgi_random_between(&random, 0.1f, 0.9f);
        faces.count = 0;
        for (int row = 0; row < cells; row++)
            for (int column = 0; column < cells; column++)
                add_square(&faces, side * (float)column, 0, side * (float)row, side);
        add_square(&faces, x, 2, z, 1);
        sgi_scene *scene = test_scene(&(sgi_settings){.no_realtime_gi = 1});
        place(scene, add_soup(scene, &faces), AT(0, 0, 0), 1);
        assert_sharp_shadow(bake_under_sun(scene), x, z);
    }
}

static bool same_point(const sgi_mesh *mesh, uint32_t a, uint32_t b)
{
    const uint32_t *indices = mesh->indices;
    const sgi_float3 *positions = mesh->positions.data;
    return glms_vec3_eqv(sgi_v3(positions[indices[a]].v), sgi_v3(positions[indices[b]].v));
}

/* The length of the edges that no other face shares. */
static float border_length(const sgi_mesh *mesh)
{
    const uint32_t *indices = mesh->indices;
    const sgi_float3 *positions = mesh->positions.data;
    float length = 0;
    for (uint32_t a = 0; a < 3 * mesh->triangle_count; a++) {
        uint32_t next = a - a % 3 + (a + 1) % 3;
        bool shared = false;
        for (uint32_t b = 0; b < 3 * mesh->triangle_count; b++)
            shared |= same_point(mesh, next, b) && same_point(mesh, a, b - b % 3 + (b + 1) % 3);
        if (!shared)
            length += glms_vec3_distance(sgi_v3(positions[indices[a]].v),
                                         sgi_v3(positions[indices[next]].v));
    }
    return length;
}

static void only_the_huge_instance_of_a_mesh_is_cut_and_it_gets_no_cracks(void **state)
{
    (void)state;
    static soup square;
    add_square(&square, 0, 0, 0, 1);
    sgi_scene *scene = test_scene(NULL);
    uint32_t mesh = add_soup(scene, &square);
    place(scene, mesh, AT(-70, 0, -130), 300);
    place(scene, mesh, AT(0, 1, 0), 1);
    sgi_level *level = bake_under_sun(scene);

    sgi_mesh meshes[2] = {{.struct_size = sizeof *meshes}, {.struct_size = sizeof *meshes}};
    for (uint32_t i = 0; i < 2; i++) {
        sgi_renderer renderer = {.struct_size = sizeof renderer};
        sgi_renderer_lighting lighting = {.struct_size = sizeof lighting};
        assert_ok(sgi_level_get_renderer(level, i, &renderer));
        assert_ok(sgi_level_get_mesh(level, renderer.mesh, &meshes[i]));
        assert_ok(sgi_level_get_lighting(level, i, &lighting));
        assert_near(lighting.baked_density, 16, 1);
        assert_near(lighting.realtime_density, 2, 0.3);
        assert_near(border_length(&meshes[i]), 4, 1e-4);
    }
    assert_in_range(meshes[0].triangle_count, 20, 400);
    assert_int_equal(meshes[1].triangle_count, 2);
    assert_sharp_shadow(level, 0, 0);
}

static void a_bare_plain_gets_one_low_resolution(void **state)
{
    (void)state;
    sgi_scene *scene = test_scene(&(sgi_settings){.no_realtime_gi = 1});
    test_add_object(scene, &(test_object){.scale = {2000, 1, 2000}});
    sgi_level *level = test_bake(scene, SGI_QUALITY_PREVIEW);
    sgi_renderer_lighting lighting = {.struct_size = sizeof lighting};
    assert_ok(sgi_level_get_lighting(level, 0, &lighting));
    assert_near(lighting.baked_density, 0.5, 0.02);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_keeps_the_shadow_of_a_roof_in_its_own_mesh),
        cmocka_unit_test(only_the_huge_instance_of_a_mesh_is_cut_and_it_gets_no_cracks),
        cmocka_unit_test(a_bare_plain_gets_one_low_resolution)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
