/* Properties of the mesh and the walk. Each probe's value is its own position. */
#include "bake/probes/mesh.h"
#include "base/maths.h"
#include "format/level.h"
#include "lighting/probes/kernels.h"
#include "support/check.h"

typedef enum layout {
    GRID,
    TURNED_GRID,
    FAR_GRID,
    REPEATS,
    LAYER,
    TILTED_LAYER,
    CHAMFERED,
    ROW,
    ONE,
    SCATTERED,
    MIXED,
    LAYOUTS
} layout;

static vec3s grid_point(uint32_t i, uint32_t side)
{
    uint32_t cell[3] = {i % side, i / side % side, i / side / side};
    return (vec3s){{(float)cell[0], (float)cell[1], (float)cell[2]}};
}

static vec3s random_point(sgi_random *random)
{
    vec3s point;
    for (int axis = 0; axis < 3; axis++)
        point.raw[axis] = sgi_random_unit(random);
    return point;
}

static vec3s layout_point(layout kind, uint32_t i, sgi_random *random)
{
    const vec3s axis = {{1, 2, 3}};
    vec3s p = grid_point(i, 6);
    switch (kind) {
    case TURNED_GRID:
        return glms_vec3_rotate(p, 0.7f, axis);
    case FAR_GRID:
        return glms_vec3_adds(p, 5000.0f);
    case REPEATS:
        return grid_point(i % 27, 3);
    case LAYER:
        return (vec3s){{p.x, 2.0f, p.z}};
    case TILTED_LAYER:
        return glms_vec3_rotate((vec3s){{p.x, 0.0f, p.z}}, 0.7f, axis);
    case CHAMFERED:
        return p.y + p.z > 5.0f ? glms_vec3_zero() : p;
    case ROW:
        return glms_vec3_scale(axis, p.x);
    case ONE:
        return axis;
    case SCATTERED:
        return glms_vec3_scale(random_point(random), 5.0f);
    case MIXED:
        return glms_vec3_scale(glms_vec3_subs(grid_point(i % 64, 4), 1.5f), i < 64    ? 1.0f
                                                                            : i < 128 ? 30.0f
                                                                                      : 1000.0f);
    default:
        return p;
    }
}

static sgi_level *finish(sgi_level *level)
{
    sgi_probe_data *data = &level->probes;
    assert_ok(sgi_probe_mesh_build(data, &level->heap, &level->heap, &error));
    require(SGI_RESIZE(&level->heap, data->baked, data->positions.count));
    for (uint32_t i = 0; i < data->positions.count; i++)
        memcpy(data->baked.at[i].sh.c, data->positions.at[i].v, sizeof(sgi_float3));
    assert_ok(sgi_probe_data_validate(level, &error));
    return level;
}

static sgi_level *with_probes(uint32_t count)
{
    sgi_level *level = sgi_level_new(NULL);
    require(level && SGI_RESIZE(&level->heap, level->probes.positions, count));
    return level;
}

static sgi_level *build(layout kind)
{
    sgi_random random = {kind};
    sgi_level *level = with_probes(216);
    for (uint32_t i = 0; i < 216; i++)
        sgi_v3_store(level->probes.positions.at[i].v, layout_point(kind, i, &random));
    return finish(level);
}

static vec3s sample(const sgi_level *level, vec3s point, uint32_t *cell)
{
    sgi_probe probe;
    sgi_probe_sample_fn *kernel = SGI_KERNEL_PICK(sgi_isa_select(SGI_ISA_BEST), sgi_sample_probes);
    kernel(&level->probes, NULL, level->probes.baked.at, point.raw, 1, cell, &probe);
    return sgi_v3(probe.sh.c);
}

/* On a probe, an edge, a face or inside, as `corners` is 1 to 4. */
static vec3s inside_hull(const sgi_level *level, sgi_random *random, uint32_t corners)
{
    const sgi_probe_data *data = &level->probes;
    vec3s point = glms_vec3_zero();
    for (uint32_t i = 0; i < corners; i++) {
        vec3s probe = sgi_v3(data->positions.at[sgi_random_below(random, data->positions.count)].v);
        point = i ? glms_vec3_center(point, probe) : probe;
    }
    return point;
}

static float size_of(const sgi_level *level)
{
    return fmaxf(glms_vec3_max(sgi_box_size(&level->probes.bounds.at->box)), 1.0f);
}

static vec3s anywhere(const sgi_level *level, sgi_random *random)
{
    return sgi_v3_madd(sgi_box_center(&level->probes.bounds.at->box),
                       glms_vec3_subs(random_point(random), 0.5f), 2.0f * size_of(level));
}

static void assert_convex(const sgi_level *level, vec3s point, uint32_t cell)
{
    sgi_probe_blend blend;
    sgi_locate_probes_baseline(&level->probes, NULL, point.raw, &cell, &blend);
    float sum = 0.0f;
    for (int i = 0; i < 4; i++) {
        assert_true(blend.weights[i] >= 0.0f);
        assert_true(blend.probes[i] < level->probes.positions.count || blend.weights[i] == 0.0f);
        sum += blend.weights[i];
    }
    assert_near(sum, 1, 1e-6);
}

static void weights_are_convex_and_reproduce_a_linear_field(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUTS; kind++) {
        sgi_level *level = build(kind);
        sgi_random random = {7};
        for (uint32_t i = 0; i < 2000; i++) {
            vec3s point = inside_hull(level, &random, 1 + i % 4);
            assert_convex(level, point, 0);
            assert_convex(level, anywhere(level, &random), 0);
            float tolerance = (kind == SCATTERED ? 1e-3f : 1e-5f) * size_of(level) +
                              1e-6f * glms_vec3_norm(point);
            assert_near(glms_vec3_distance(sample(level, point, NULL), point), 0, tolerance);
        }
        sgi_level_destroy(level);
    }
}

static void the_cached_cell_changes_no_bit(void **state)
{
    (void)state;
    for (layout kind = 0; kind < LAYOUTS; kind++) {
        sgi_level *level = build(kind);
        sgi_random random = {8};
        for (uint32_t i = 0; i < 2000; i++) {
            vec3s point = i % 5 ? inside_hull(level, &random, i % 5) : anywhere(level, &random);
            uint32_t cell = sgi_random_below(&random, level->probes.cells.count + 9);
            vec3s cold = sample(level, point, NULL), warm = sample(level, point, &cell);
            assert_near(glms_vec3_distance(cold, warm), 0, 0);
        }
        sgi_level_destroy(level);
    }
}

static void values_never_jump_inside_or_outside_the_hull(void **state)
{
    (void)state;
    enum { STEPS = 1000 };
    for (layout kind = 0; kind < LAYOUTS; kind++) {
        sgi_level *level = build(kind);
        sgi_random random = {9};
        for (uint32_t line = 0, cell = 0; line < 20; line++) {
            vec3s from = anywhere(level, &random), last = sample(level, from, &cell);
            vec3s to = line % 2 ? anywhere(level, &random) : inside_hull(level, &random, 3);
            float slack = kind == SCATTERED ? 1e-3f * size_of(level) : 0.0f;
            float step = glms_vec3_distance(from, to) / STEPS;
            for (int i = 1; i <= STEPS; i++) {
                vec3s value = sample(level, glms_vec3_lerp(from, to, (float)i / STEPS), &cell);
                assert_near(glms_vec3_distance(value, last), 0,
                            1.1f * step + slack + 1e-6f * glms_vec3_norm(value));
                last = value;
            }
        }
        sgi_level_destroy(level);
    }
}

static void a_hundred_thousand_probes_fit_together(void **state)
{
    (void)state;
    enum { SIDE = 47, COUNT = SIDE * SIDE * SIDE };
    sgi_level *level = with_probes(COUNT);
    for (uint32_t i = 0; i < COUNT; i++)
        sgi_v3_store(level->probes.positions.at[i].v, grid_point(i, SIDE));
    const sgi_probe_data *data = &finish(level)->probes;
    assert_int_equal(data->positions.count, COUNT);
    double volume = 0.0;
    for (const sgi_probe_cell *cell = data->cells.at; cell < data->cells.at + data->cells.count;
         cell++) {
        if (cell->corners[3] >= COUNT)
            continue;
        vec3s edges[3], apex = sgi_v3(data->positions.at[cell->corners[3]].v);
        for (int i = 0; i < 3; i++)
            edges[i] = glms_vec3_sub(sgi_v3(data->positions.at[cell->corners[i]].v), apex);
        float sixfold = fabsf(glms_vec3_dot(edges[0], glms_vec3_cross(edges[1], edges[2])));
        require(sixfold >= 1.0f);
        volume += sixfold / 6.0;
    }
    assert_near(volume, pow(SIDE - 1, 3), 1e-3);
    sgi_level_destroy(level);
}

static void the_walk_ends_in_a_scrambled_mesh(void **state)
{
    (void)state;
    sgi_level *level = build(REPEATS);
    sgi_probe_data *data = &level->probes;
    assert_int_equal(data->positions.count, 27);
    sgi_random random = {10};
    for (uint32_t i = 0; i < 2000; i++) {
        sgi_probe_cell *cell = &data->cells.at[sgi_random_below(&random, data->cells.count)];
        cell->neighbours[i % 4] = sgi_random_below(&random, data->cells.count);
        data->corners.at[cell->corners[i % 4]].position[i % 3] =
            (float)sgi_random_below(&random, 3);
        assert_ok(sgi_probe_data_validate(level, &error));
        assert_convex(level, anywhere(level, &random), i % data->cells.count);
    }
    data->cells.at[3].neighbours[0] = data->cells.count;
    assert_int_equal(sgi_probe_data_validate(level, NULL), SGI_ERROR_FORMAT);
    sgi_level_destroy(level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(weights_are_convex_and_reproduce_a_linear_field),
        cmocka_unit_test(the_cached_cell_changes_no_bit),
        cmocka_unit_test(values_never_jump_inside_or_outside_the_hull),
        cmocka_unit_test(a_hundred_thousand_probes_fit_together),
        cmocka_unit_test(the_walk_ends_in_a_scrambled_mesh)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
