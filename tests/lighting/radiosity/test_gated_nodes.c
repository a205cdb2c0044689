/* Realtime light behind doors: a porch and an inner room in a row, in a house at any angle. */
#include "lighting/openings/doors.h"
#include "lighting/radiosity/rooms.h"

enum { GROUND, OUTER_DOOR, INNER_DOOR };

static const float DOOR_X[] = {[OUTER_DOOR] = 2.0f, [INNER_DOOR] = 0.0f};

typedef struct house {
    float angle, wall;
    sgi_level *level;
} house;

static vec3s place(const house *h, float x, float y, float z)
{
    return glms_vec3_rotate((vec3s){{x, y, z}}, glm_rad(h->angle), GLMS_YUP);
}

static void add_piece(sgi_scene *scene, const house *h, vec3s at, vec3s size, bool moves)
{
    /* Doors are black, so that all the light is that of the links. */
    float albedo = moves ? 0.0f : 0.7f;
    test_object object = {.shape = TEST_BOX,
                          .rotation = {0, h->angle, 0},
                          .albedo = {albedo, albedo, albedo},
                          .renderer.dynamic = moves};
    sgi_v3_store(object.position, place(h, at.x, at.y, at.z));
    sgi_v3_store(object.scale, size);
    test_add_object(scene, &object);
}

static house bake_house(float angle, float wall, uint32_t threads)
{
    house h = {angle, wall, NULL};
    sgi_scene *scene = test_scene(
        &(sgi_settings){.no_baked_gi = true, .lightmap_resolution = 8, .realtime_resolution = 2});
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){9, 1, 9}, 0.5f);
    for (int door = OUTER_DOOR; door <= INNER_DOOR; door++)
        add_piece(scene, &h, (vec3s){{DOOR_X[door], 1, 0}}, (vec3s){{0.04f, 2.1f, 1.1f}}, true);
    add_piece(scene, &h, (vec3s){{-0.5f, 2.6f, 0}}, (vec3s){{5.4f, 0.2f, 3.4f}}, false);
    add_piece(scene, &h, (vec3s){{-3, 1.2f, 0}}, (vec3s){{wall, 2.8f, 3.2f}}, false);
    for (int side = -1; side <= 1; side += 2) {
        add_piece(scene, &h, (vec3s){{-0.5f, 1.2f, 1.5f * (float)side}}, (vec3s){{5, 2.8f, wall}},
                  false);
        for (int door = OUTER_DOOR; door <= INNER_DOOR; door++)
            add_piece(scene, &h, (vec3s){{DOOR_X[door], 1.2f, (float)side}},
                      (vec3s){{wall, 2.8f, 1}}, false);
    }
    for (int door = OUTER_DOOR; door <= INNER_DOOR; door++)
        add_piece(scene, &h, (vec3s){{DOOR_X[door], 2.3f, 0}}, (vec3s){{0.98f * wall, 0.6f, 1.1f}},
                  false);
    vec3s probes[2] = {place(&h, -1.5f, 1, 0.1f), place(&h, 3.5f, 1, 0)};
    assert_ok(sgi_scene_set_probes(scene, probes[0].raw, 2, &error));
    test_set_sky(scene, 10, SGI_MODE_REALTIME);
    sgi_bake_desc desc = {sizeof desc, SGI_QUALITY_PREVIEW,
                          .host = &(sgi_host){sizeof(sgi_host), .threads = threads}};
    assert_ok(sgi_bake(scene, &desc, &h.level, &error));
    sgi_scene_destroy(scene);
    assert_int_equal(h.level->openings.list.count, 2);
    return h;
}

/* Lifts a door by a share of its height, and settles. */
static void lift_door(sgi_runtime *runtime, uint32_t door, float share)
{
    const float transform[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, share, 0, 1};
    assert_ok(sgi_renderer_set_transform(runtime, door, transform, &error));
    assert_ok(sgi_runtime_settle(runtime));
}

/* The mean of the floor, up to 15 cm from the inner door. */
static float inner_light(const sgi_runtime *runtime, const house *h)
{
    float mean = 0;
    for (int i = 0; i < 50; i++) {
        int row = i / 10, column = i % 10;
        vec3s at = place(h, -0.15f - 0.3f * (float)column, 0, 0.4f * (float)(row - 2));
        mean += light_at(runtime, GROUND, at.x, at.y, at.z) / 50;
    }
    return mean;
}

static void either_shut_door_keeps_out_all_light(void **state)
{
    (void)state;
    static const float angles[] = {0, 27}, walls[] = {0.2f, 0.11f};
    for (size_t i = 0; i < SGI_COUNT_OF(angles); i++) {
        house h = bake_house(angles[i], walls[i], 1);
        for (uint32_t open = OUTER_DOOR; open <= INNER_DOOR; open++) {
            sgi_runtime *runtime = test_run(h.level);
            lift_door(runtime, open, 3);
            assert_near(inner_light(runtime, &h), 0, 1e-3);
            assert_near(runtime->realtime_probes[0].c[0], 0, 1e-6);
            lift_door(runtime, OUTER_DOOR + INNER_DOOR - open, 3);
            require(inner_light(runtime, &h) > 0.2f && runtime->realtime_probes[0].c[0] > 0.2f);
            lift_door(runtime, open, 0);
            assert_near(inner_light(runtime, &h), 0, 1e-3);
            sgi_runtime_destroy(runtime);
        }
        sgi_level_destroy(h.level);
    }
}

static void two_doors_dim_by_their_product_and_then_cost_nothing(void **state)
{
    (void)state;
    house h = bake_house(12, 0.15f, 1);
    sgi_runtime *runtime = test_run(h.level);
    /* With no bounce, all the light has crossed each door just once. */
    for (uint32_t r = 0; r < h.level->renderers.count; r++)
        assert_ok(sgi_renderer_set_base_color(runtime, r, (float[]){0, 0, 0}, &error));
    lift_door(runtime, OUTER_DOOR, 3);
    lift_door(runtime, INNER_DOOR, 3);
    float whole = runtime->realtime_probes[0].c[0];
    lift_door(runtime, OUTER_DOOR, 0.5f);
    lift_door(runtime, INNER_DOOR, 0.7f);
    const sgi_door *doors = runtime->state.world.doors->at;
    assert_near(doors[0].open * doors[1].open, 0.35, 0.07);
    assert_near(runtime->realtime_probes[0].c[0] / whole, doors[0].open * doors[1].open, 1e-3);
    assert_ok(sgi_runtime_update(runtime));
    assert_int_equal(get_stats(runtime).systems_solved, 0);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(h.level);
}

static void threads_change_no_gated_node(void **state)
{
    (void)state;
    house one = bake_house(12, 0.15f, 1), three = bake_house(12, 0.15f, 3);
    const sgi_transport *a = &one.level->transport, *b = &three.level->transport;
    require(a->gated_nodes.count && a->gated_nodes.count == b->gated_nodes.count &&
            a->packets.count == b->packets.count);
    assert_memory_equal(a->gated_nodes.at, b->gated_nodes.at,
                        a->gated_nodes.count * sizeof *a->gated_nodes.at);
    assert_memory_equal(a->packets.at, b->packets.at, a->packets.count * sizeof *a->packets.at);
    sgi_level_destroy(one.level);
    sgi_level_destroy(three.level);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(either_shut_door_keeps_out_all_light),
        cmocka_unit_test(two_doors_dim_by_their_product_and_then_cost_nothing),
        cmocka_unit_test(threads_change_no_gated_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
