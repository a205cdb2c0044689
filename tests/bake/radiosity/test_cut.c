/* Cuts through trees of made-up surfels, for made-up rays. */
#include "bake/radiosity/cut.h"
#include "bake/radiosity/forest.h"
#include "support/check.h"

enum { SIDE = 64, FLOOR = SIDE * SIDE };

static test_surfel surfels[FLOOR];
static sgi_cut cut;

static void lay_floor(void)
{
    for (uint32_t i = 0; i < FLOOR; i++)
        surfels[i] = test_floor_surfel(i);
}

static test_forest *grow(const uint32_t *sizes, uint32_t systems)
{
    test_forest *forest = test_forest_grow(surfels, sizes, systems, 1);
    require(sgi_cut_init(&cut, &forest->baking.scratch, &forest->hierarchy));
    return forest;
}

static uint32_t count_seen(const bool *seen, sgi_range leaves)
{
    uint32_t count = 0;
    for (uint32_t leaf = leaves.first; leaf < sgi_range_end(leaves); leaf++)
        count += seen[leaf];
    return count;
}

/* The links are in order and apart, none could move down, and they hold just the seen leaves. */
static void require_exact_cover(const sgi_hierarchy *hierarchy, const bool *seen)
{
    uint32_t covered = 0, end = 0;
    for (uint32_t l = 0; l < cut.link_count; l++) {
        const sgi_hierarchy_node *node = sgi_cut_node(&cut, l);
        require(node->leaves.first >= end && count_seen(seen, node->leaves) > 0);
        end = sgi_range_end(node->leaves);
        covered += count_seen(seen, node->leaves);
        for (int child = 0; node->leaves.count > 1 && child < 2; child++)
            require(count_seen(seen, hierarchy->nodes[node->children[child]].leaves) > 0);
        for (uint32_t leaf = node->leaves.first; leaf < end; leaf++)
            require(!seen[leaf] || cut.link_of[leaf] == l);
    }
    assert_int_equal(covered, count_seen(seen, (sgi_range){0, hierarchy->leaf_count}));
}

static void require_sky_cover(const sgi_hierarchy *hierarchy, const bool *seen)
{
    uint16_t links[SGI_SKY_CELLS];
    sgi_cut_cover_sky(&cut, links);
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++) {
        uint32_t leaf = hierarchy->sky_leaves[cell];
        if (links[cell] == SGI_MAX_LINKS) {
            require(!seen[leaf]);
            continue;
        }
        sgi_range leaves = sgi_cut_node(&cut, links[cell])->leaves;
        assert_in_range(leaf, leaves.first, sgi_range_end(leaves) - 1);
    }
}

/* One sgi_cut serves all the rounds, so what a round left behind would show. */
static void a_cut_covers_what_is_seen_once_and_spends_its_budget(void **state)
{
    (void)state;
    lay_floor();
    const uint32_t sizes[] = {1024, 0, 1, 3071};
    test_forest *forest = grow(sizes, SGI_COUNT_OF(sizes));
    const sgi_hierarchy *hierarchy = &forest->hierarchy;
    sgi_random random = {1};
    for (int round = 0; round < 200; round++) {
        bool seen[FLOOR + SGI_SKY_CELLS] = {0};
        uint32_t rays = (1u << sgi_random_below(&random, 14)) - 1;
        uint32_t first = sgi_random_below(&random, hierarchy->leaf_count);
        uint32_t span = 1 + sgi_random_below(&random, hierarchy->leaf_count);
        for (uint32_t i = 0; i < rays; i++) {
            uint32_t leaf = (first + sgi_random_below(&random, span)) % hierarchy->leaf_count;
            sgi_cut_add(&cut, leaf, sgi_random_between(&random, 0.01f, 2.0f));
            seen[leaf] = true;
        }
        uint32_t budget = round % 10 ? 4 + sgi_random_below(&random, 600) : SGI_MAX_LINKS;
        sgi_cut_choose(&cut, budget, 0.0f);
        require_exact_cover(hierarchy, seen);
        require_sky_cover(hierarchy, seen);
        uint32_t leaves = count_seen(seen, (sgi_range){0, hierarchy->leaf_count});
        assert_int_equal(cut.link_count, SGI_MIN(budget, leaves));
    }
    test_forest_destroy(forest);
}

/* The form factor to a surfel from a point above the floor that faces it. */
static float form_factor(vec3s from, uint32_t surfel)
{
    float distance2 = glms_vec3_distance2(from, surfels[surfel].position);
    return from.y * from.y / (SGI_PI * distance2 * distance2);
}

static void add_view(const sgi_hierarchy *hierarchy, vec3s from)
{
    for (uint32_t i = 0; i < FLOOR; i++)
        sgi_cut_add(&cut, hierarchy->surfel_leaves[i], form_factor(from, i));
}

/* The mean relative error of the irradiance that the links give, over points and patterns of light.
 */
static double gather_error(test_forest *forest, uint32_t budget)
{
    enum { TRIES = 20 };
    static double radiance[FLOOR];
    sgi_random random = {2};
    double error = 0;
    for (int i = 0; i < TRIES; i++) {
        vec3s from = {
            {sgi_random_between(&random, 0, SIDE), 3, sgi_random_between(&random, 0, SIDE)}};
        double phase = sgi_random_between(&random, 0, 6), exact = 0, linked = 0;
        for (uint32_t s = 0; s < FLOOR; s++)
            radiance[s] =
                1 + sin(0.2 * surfels[s].position.x + 0.1 * surfels[s].position.z + phase);
        const double *of_nodes = test_node_radiance(forest, radiance);
        add_view(&forest->hierarchy, from);
        sgi_cut_choose(&cut, budget, 0.0f);
        double total = 0;
        for (uint32_t s = 0; s < FLOOR; s++) {
            uint32_t link = cut.link_of[forest->hierarchy.surfel_leaves[s]];
            total += form_factor(from, s);
            exact += form_factor(from, s) * radiance[s];
            linked += form_factor(from, s) * of_nodes[cut.links[link].node];
        }
        error += fabs(linked - exact) / total / TRIES;
    }
    return error;
}

static void a_few_links_gather_nearly_what_every_surfel_would(void **state)
{
    (void)state;
    lay_floor();
    test_forest *forest = grow((uint32_t[]){FLOOR}, 1);
    double coarse = gather_error(forest, 8), fair = gather_error(forest, 40);
    double fine = gather_error(forest, 200);
    require(coarse > 2 * fair && fair > 2 * fine);
    assert_near(fine, 0, 0.004);
    test_forest_destroy(forest);
}

static uint32_t link_size(const sgi_hierarchy *hierarchy, uint32_t surfel)
{
    return sgi_cut_node(&cut, cut.link_of[hierarchy->surfel_leaves[surfel]])->leaves.count;
}

static void near_surfels_get_fine_links_and_far_ones_coarse(void **state)
{
    (void)state;
    lay_floor();
    test_forest *forest = grow((uint32_t[]){FLOOR}, 1);
    add_view(&forest->hierarchy, (vec3s){{0, 2, 0}});
    sgi_cut_choose(&cut, 64, 0.0f);
    assert_int_equal(link_size(&forest->hierarchy, 0), 1);
    require(link_size(&forest->hierarchy, FLOOR - 1) >= FLOOR / 8);
    test_forest_destroy(forest);
}

static void see_evenly(const sgi_hierarchy *hierarchy)
{
    for (uint32_t i = 0; i < FLOOR; i++)
        sgi_cut_add(&cut, hierarchy->surfel_leaves[i], 1.0f);
}

static void a_plain_view_stops_short_of_its_budget(void **state)
{
    (void)state;
    lay_floor();
    test_forest *forest = grow((uint32_t[]){FLOOR}, 1);
    see_evenly(&forest->hierarchy);
    sgi_cut_choose(&cut, 320, 0.9f);
    assert_in_range(cut.link_count, 20, 100);
    test_forest_destroy(forest);
}

static void what_may_be_bright_gets_more_links(void **state)
{
    (void)state;
    lay_floor();
    for (uint32_t i = 0; i < FLOOR / 2; i++)
        surfels[i].sky = 1.0f;
    test_forest *forest = grow((uint32_t[]){FLOOR}, 1);
    see_evenly(&forest->hierarchy);
    sgi_cut_choose(&cut, 200, 0.0f);
    uint32_t exposed = 0;
    for (uint32_t l = 0; l < cut.link_count; l++)
        exposed += test_leaf_surfel(forest, sgi_cut_node(&cut, l)->leaves.first) < FLOOR / 2;
    require(exposed > 3 * (cut.link_count - exposed));
    test_forest_destroy(forest);
}

static void no_link_spans_two_regions_whatever_the_budget(void **state)
{
    (void)state;
    lay_floor();
    for (uint32_t i = 0; i < FLOOR; i++)
        surfels[i].region = (uint32_t)surfels[i].position.x / 7;
    test_forest *forest = grow((uint32_t[]){FLOOR}, 1);
    see_evenly(&forest->hierarchy);
    sgi_cut_choose(&cut, 2, 0.9f);
    for (uint32_t i = 0; i < FLOOR; i++) {
        uint32_t link = cut.link_of[forest->hierarchy.surfel_leaves[i]];
        uint32_t first = test_leaf_surfel(forest, sgi_cut_node(&cut, link)->leaves.first);
        assert_int_equal(surfels[i].region, surfels[first].region);
    }
    test_forest_destroy(forest);
}

static void of_too_many_systems_only_the_least_seen_are_left_out(void **state)
{
    (void)state;
    static uint32_t sizes[FLOOR];
    lay_floor();
    for (uint32_t i = 0; i < FLOOR; i++)
        sizes[i] = 1;
    test_forest *forest = grow(sizes, FLOOR);
    for (uint32_t i = 0; i < FLOOR; i++)
        sgi_cut_add(&cut, i, i % 10 ? 1.0f : 100.0f);
    sgi_cut_choose(&cut, 320, 0.9f);
    assert_int_equal(cut.link_count, SGI_MAX_LINKS);
    uint32_t linked = 0;
    for (uint32_t i = 0; i < FLOOR; i++) {
        bool has_link = cut.link_of[i] != SGI_MAX_LINKS;
        require(has_link ? sgi_cut_node(&cut, cut.link_of[i])->leaves.first == i : i % 10 != 0);
        linked += has_link;
    }
    assert_int_equal(linked, SGI_MAX_LINKS);
    test_forest_destroy(forest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cut_covers_what_is_seen_once_and_spends_its_budget),
        cmocka_unit_test(a_few_links_gather_nearly_what_every_surfel_would),
        cmocka_unit_test(near_surfels_get_fine_links_and_far_ones_coarse),
        cmocka_unit_test(a_plain_view_stops_short_of_its_budget),
        cmocka_unit_test(what_may_be_bright_gets_more_links),
        cmocka_unit_test(no_link_spans_two_regions_whatever_the_budget),
        cmocka_unit_test(of_too_many_systems_only_the_least_seen_are_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
