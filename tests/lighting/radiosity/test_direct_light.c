/* Direct light on the surfels: all of a light's flux lands, and none of it beyond a wall. */
#include "lighting/radiosity/rooms.h"
#include "lighting/radiosity/solver_state.h"

static sgi_level *sphere;

static float direct_at(const sgi_solver *solver, uint32_t surfel)
{
    return solver->direct[surfel / SGI_BATCH].irradiance[1][surfel % SGI_BATCH];
}

/* Of the surfels above `low` and below `high`. */
static double flux_between(const sgi_runtime *runtime, int axis, float low, float high)
{
    const sgi_solver *solver = runtime->solver;
    double flux = 0.0;
    for (uint32_t s = 0; s < sgi_first_sky_node(solver->transport); s++) {
        float at = sgi_surfel_position(solver->transport, s).raw[axis];
        if (at > low && at < high)
            flux += (double)direct_at(solver, s) * solver->shooting.faces.map.areas[s];
    }
    return flux;
}

/* The shed's floor has the second material slot. */
static double flux_on_floor(const sgi_runtime *runtime)
{
    const sgi_solver *solver = runtime->solver;
    double flux = 0.0;
    for (uint32_t s = 0; s < sgi_first_sky_node(solver->transport); s++)
        if (solver->transport->materials.at[s / SGI_BATCH].slot[s % SGI_BATCH] == 1)
            flux += (double)direct_at(solver, s) * solver->shooting.faces.map.areas[s];
    return flux;
}

static double landed_flux(const sgi_runtime *runtime)
{
    return flux_between(runtime, 0, -INFINITY, INFINITY);
}

static void shine(sgi_runtime *runtime, sgi_light light)
{
    light.struct_size = sizeof light;
    light.color[1] = 1.0f;
    light.intensity = light.intensity > 0.0f ? light.intensity : 1.0f;
    assert_ok(sgi_light_set(runtime, 0, &light, &error));
    assert_ok(sgi_runtime_settle(runtime));
}

static vec3s random_direction(sgi_random *random)
{
    vec3s direction;
    for (int axis = 0; axis < 3; axis++)
        direction.raw[axis] = sgi_random_between(random, -1.0f, 1.0f);
    return glms_vec3_normalize(direction);
}

static sgi_light lamp_at(vec3s position)
{
    return (sgi_light){.type = SGI_LIGHT_POINT, .position = {position.x, position.y, position.z}};
}

/* Its flux is `flux`. */
static sgi_light torch(vec3s position, vec3s direction, float inner, float outer, double flux)
{
    double near = cos(inner * M_PI / 180), far = cos(outer * M_PI / 180);
    sgi_light light = lamp_at(position);
    light.type = SGI_LIGHT_SPOT;
    light.inner_angle = inner;
    light.outer_angle = outer;
    light.intensity = (float)(flux / (2 * M_PI * (1.0 - near + (near - far) / 3.0)));
    sgi_v3_store(light.direction, direction);
    return light;
}

static sgi_level *bake_with_a_light(sgi_scene *scene)
{
    test_add_light(scene, lamp_at(glms_vec3_zero()));
    return test_bake(scene, SGI_QUALITY_PREVIEW);
}

/* The sphere's bounce is flux / area, since its albedo is a half. */
static double mean_bounce(const sgi_runtime *runtime, vec3s away_from)
{
    double sum = 0.0;
    for (int axis = 0; axis < 3; axis++) {
        vec3s at = glms_vec3_scale(away_from, -3.0f);
        at.raw[axis] += 1.0f;
        sum += light_at(runtime, 0, at.x, at.y, at.z);
    }
    return sum / 3.0;
}

static void a_narrow_torch_bounces_its_flux_wherever_it_points(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_random random = {1};
    for (int i = 0; i < 12; i++) {
        vec3s direction = random_direction(&random);
        float outer = sgi_random_between(&random, 1.0f, 6.0f);
        shine(runtime,
              torch(glms_vec3_zero(), direction, 0.25f * (float)(i % 3) * outer, outer, 64 * M_PI));
        assert_near(landed_flux(runtime) / (64 * M_PI), 1.0, 0.01);
        assert_near(mean_bounce(runtime, direction), 1.0, 0.1);
    }
    sgi_runtime_destroy(runtime);
}

static void a_lamp_by_the_wall_bounces_its_flux(void **state)
{
    (void)state;
    sgi_runtime *runtime = test_run(sphere);
    sgi_random random = {2};
    for (int i = 0; i < 12; i++) {
        vec3s direction = random_direction(&random);
        sgi_light lamp =
            lamp_at(glms_vec3_scale(direction, sgi_random_between(&random, 3.8f, 3.93f)));
        lamp.intensity = 16.0f;
        shine(runtime, lamp);
        assert_near(landed_flux(runtime) / (64 * M_PI), 1.0, 0.01);
        assert_near(mean_bounce(runtime, direction), 1.0, 0.1);
    }
    sgi_runtime_destroy(runtime);
}

/* There, rounding widens each face by millimetres. */
static void no_flux_lands_twice_far_from_the_origin(void **state)
{
    (void)state;
    const vec3s far = {{6000, 300, -4000}};
    sgi_scene *scene = realtime_scene(1.0f);
    add_box(scene, TEST_DOME, far.raw, (float[]){3, 3, 3}, 0.5f);
    sgi_level *level = bake_with_a_light(scene);
    sgi_runtime *runtime = test_run(level);
    for (uint32_t no_shadows = 0; no_shadows < 2; no_shadows++) {
        sgi_light lamp = lamp_at(far);
        lamp.no_shadows = no_shadows;
        shine(runtime, lamp);
        assert_near(landed_flux(runtime) / (4 * M_PI), 1.0, 0.01);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* The wall crosses the floor's micropatches, and most lights aim at where it does. */
static void all_flux_lands_on_the_near_side_of_a_thin_wall(void **state)
{
    (void)state;
    sgi_level *rooms = bake_two_rooms(NULL);
    sgi_runtime *runtime = test_run(rooms);
    sgi_random random = {3};
    for (int i = 0; i < 200; i++) {
        vec3s at = {{0.12f - expf(sgi_random_between(&random, -7.0f, 1.3f)),
                     sgi_random_between(&random, 0.01f, 2.99f),
                     sgi_random_between(&random, -1.99f, 1.99f)}};
        vec3s joint = {{0.12f, i % 2 ? 3.0f : 0.0f, sgi_random_between(&random, -2.0f, 2.0f)}};
        float outer = expf(sgi_random_between(&random, 0.0f, 4.4f));
        shine(runtime,
              i % 4 ? torch(at, glms_vec3_sub(joint, at), 0.0f, outer, 4 * M_PI) : lamp_at(at));
        assert_near(flux_between(runtime, 0, 0.13f, INFINITY), 0.0, 0.0);
        assert_near(landed_flux(runtime) / (4 * M_PI), 1.0, 0.03);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(rooms);
}

/* The wall is of 48 abutting pieces, and the whole is turned and far from the origin. */
static void a_wall_of_small_pieces_is_tight(void **state)
{
    (void)state;
    const float turn = 27.0f, cosine = cosf(glm_rad(turn)), sine = sinf(glm_rad(turn));
    const vec3s origin = {{310.3f, 12.1f, -95.7f}}, along = {{cosine, 0, -sine}};
    const vec3s across = {{sine, 0, cosine}};
    sgi_scene *scene = realtime_scene(1.5f);
    test_object room = {.shape = TEST_ROOM, .rotation = {0, turn, 0}, .scale = {4.2f, 2.4f, 8}};
    sgi_v3_store(room.position, origin);
    test_add_object(scene, &room);
    for (int i = 0; i < 48; i++) {
        test_object piece = {
            .shape = TEST_BOX, .rotation = {0, turn, 0}, .scale = {0.7f, 0.3f, 0.05f}};
        sgi_v3_store(piece.position, sgi_v3_madd(origin, along, 0.7f * ((float)(i % 6) - 2.5f)));
        piece.position[1] += 0.3f * (floorf((float)i / 6) - 3.5f);
        test_add_object(scene, &piece);
    }
    sgi_level *level = bake_with_a_light(scene);
    sgi_runtime *runtime = test_run(level);
    const sgi_solver *solver = runtime->solver;
    sgi_random random = {4};
    for (int i = 0; i < 60; i++) {
        /* Every other one lies in the plane of a joint. */
        vec3s at = sgi_v3_madd(origin, along, i % 2 ? sgi_random_between(&random, -2, 2) : 0.7f);
        at = sgi_v3_madd(at, across, 0.025f + expf(sgi_random_between(&random, -3.0f, 1.0f)));
        at.y += sgi_random_between(&random, -1.1f, 1.1f);
        shine(runtime, lamp_at(at));
        assert_near(landed_flux(runtime) / (4 * M_PI), 1.0, 0.04);
        for (uint32_t s = 0; s < sgi_first_sky_node(solver->transport); s++)
            if (glms_vec3_dot(glms_vec3_sub(sgi_surfel_position(solver->transport, s), origin),
                              across) < -0.025f)
                assert_near(direct_at(solver, s), 0.0, 0.0);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* Lanterns in the air, and on the floor, where the smallest stands within one micropatch. */
static void only_what_lies_within_its_radius_lets_a_lamp_out(void **state)
{
    (void)state;
    const float lanterns[][4] = {{0, 2, 0, 0.3f},
                                 {1.1f, 0.02f, 0.63f, 0.04f},
                                 {-1.3f, 0.2f, 1, 0.5f},
                                 {1, 2.9f, -1.9f, 0.1f}};
    sgi_scene *scene = realtime_scene(1.5f);
    add_box(scene, TEST_ROOM, (float[]){0, 1.5f, 0}, (float[]){5, 3, 4}, 0.8f);
    for (size_t i = 0; i < SGI_COUNT_OF(lanterns); i++)
        add_box(scene, TEST_BOX, lanterns[i], glms_vec3_broadcast(lanterns[i][3]).raw, 0.8f);
    sgi_level *level = bake_with_a_light(scene);
    sgi_runtime *runtime = test_run(level);
    for (size_t i = 0; i < SGI_COUNT_OF(lanterns); i++) {
        sgi_light lamp = lamp_at(sgi_v3(lanterns[i]));
        lamp.radius = 0.8f * lanterns[i][3]; /* short of the corners */
        shine(runtime, lamp);
        assert_near(landed_flux(runtime), 0.0, 0.0);
        lamp.radius = 0.9f * lanterns[i][3];
        shine(runtime, lamp);
        if (lanterns[i][1] > 1.0f)
            assert_near(landed_flux(runtime) / (4 * M_PI), 1.0, 0.02);
    }
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* A closed shed on a wide plain. Its flat roof, at y = 3, has a hole about the point (0.2, 0.1). */
static sgi_level *bake_shed(float width, float length)
{
    sgi_scene *scene = realtime_scene(2.0f);
    test_add_object(scene, &(test_object){.shape = TEST_QUAD,
                                          .position = {700, -1, 0},
                                          .scale = {4000, 1, 4000},
                                          .renderer.probe_lit = true});
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){6, 1, 6}, 0.5f);
    for (int i = 0; i < 2; i++) {
        float side = i ? -1.0f : 1.0f;
        add_box(scene, TEST_BOX, (float[]){3 * side, 1.4f, 0}, (float[]){0.1f, 3.2f, 6.1f}, 0.5f);
        add_box(scene, TEST_BOX, (float[]){0, 1.4f, 3 * side}, (float[]){6.1f, 3.2f, 0.1f}, 0.5f);
        add_box(scene, TEST_QUAD, (float[]){0.2f + side * (2 + 0.5f * width), 3, 0},
                (float[]){4, 1, 8}, 0.5f);
        add_box(scene, TEST_QUAD, (float[]){0.2f, 3, 0.1f + side * (2 + 0.5f * length)},
                (float[]){1, 1, 4}, 0.5f);
    }
    return bake_with_a_light(scene);
}

static void the_sun_sends_its_flux_through_any_opening(void **state)
{
    (void)state;
    /* Width, length and tolerance. The last is a tenth of a texel wide, and gets few samples where
     * it lies on the border of two tiles. */
    const float holes[][3] = {
        {0.9f, 0.7f, 0.03f}, {0.1f, 2.0f, 0.03f}, {0.02f, 3.0f, 0.08f}, {0.05f, 0.05f, 0.5f}};
    for (size_t h = 0; h < SGI_COUNT_OF(holes); h++) {
        sgi_level *level = bake_shed(holes[h][0], holes[h][1]);
        sgi_runtime *runtime = test_run(level);
        sgi_random random = {5};
        for (int i = 0; i < 20; i++) {
            vec3s direction = {{sgi_random_between(&random, -0.4f, 0.4f), -1.0f,
                                sgi_random_between(&random, -0.4f, 0.4f)}};
            direction = glms_vec3_normalize(direction);
            shine(runtime, (sgi_light){.direction = {direction.x, direction.y, direction.z}});
            double passed = (double)holes[h][0] * holes[h][1] * -direction.y;
            assert_near(flux_on_floor(runtime) / passed, 1.0, holes[h][2]);
        }
        sgi_runtime_destroy(runtime);
        sgi_level_destroy(level);
    }
}

/* The middles of most surfels that it lights lie in the shade of the roof. */
static void a_body_that_covers_a_slit_stops_its_light(void **state)
{
    (void)state;
    sgi_level *level = bake_shed(0.1f, 1.0f);
    sgi_runtime *runtime = test_run(level);
    sgi_occluder lid = {sizeof lid, SGI_SHAPE_BOX,
                        .transform = {0.14f, [5] = 0.01f, [10] = 1.04f, [12] = 0.2f, 3, 0.1f, 1}};
    assert_ok(sgi_occluder_add(runtime, &lid, NULL, &error));
    shine(runtime, (sgi_light){.direction = {0.3f, -1, 0.2f}});
    assert_near(flux_on_floor(runtime) / 0.1, 0.0, 0.02);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* A screen of 2 m by 2 m at y = 1. A quarter of its mask is clear, in stripes. */
static void add_screen(sgi_scene *scene, float x, bool no_shadows)
{
    uint32_t pixels[64];
    for (size_t i = 0; i < SGI_COUNT_OF(pixels); i++)
        pixels[i] = i % 16 < 4 ? 0x00ffffffu : 0xffffffffu;
    const float positions[] = {x - 1, 1, -1, x - 1, 1, 1, x + 1, 1, 1, x + 1, 1, -1};
    const float uvs[] = {0, 0, 0, 1, 7, 1, 7, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    sgi_image image = {sizeof image, SGI_COUNT_OF(pixels), 1, sizeof pixels, pixels};
    sgi_mesh mesh = {sizeof mesh,     .vertex_count = 4,  .triangle_count = 2,
                     .index_size = 4, .indices = indices, .positions = {positions, 0},
                     .uv0 = {uvs, 0}};
    sgi_material lace = {sizeof lace, .base_color = {1, 1, 1, 1}, .alpha_cutoff = 0.5f,
                         .alpha_mode = SGI_ALPHA_MASK};
    sgi_renderer renderer = {.struct_size = sizeof renderer, .no_shadows = no_shadows};
    uint32_t slot;
    assert_ok(sgi_scene_add_image(scene, "lace", &image, &lace.base_color_texture.image, &error));
    assert_ok(sgi_scene_add_mesh(scene, "screen", &mesh, &renderer.mesh, &error));
    assert_ok(sgi_scene_add_material(scene, "lace", &lace, &slot, &error));
    assert_ok(sgi_scene_add_renderer(scene, "screen", &renderer, &slot, NULL, &error));
}

/* The floor lies in two coinciding layers on the right, and each has the light. */
static void masks_layers_and_shadowless_things_get_their_shares(void **state)
{
    (void)state;
    sgi_scene *scene = realtime_scene(2.0f);
    add_box(scene, TEST_QUAD, (float[]){0, 0, 0}, (float[]){8, 1, 4}, 0.5f);
    add_box(scene, TEST_QUAD, (float[]){5, 0, 0}, (float[]){2, 1, 4}, 0.5f);
    add_box(scene, TEST_QUAD, (float[]){5, 0, 0}, (float[]){2, 1, 4}, 0.5f);
    /* It faces down, so the sun passes it by, but its rays find all the surfels. */
    test_add_object(scene, &(test_object){.shape = TEST_QUAD,
                                          .position = {0, 3, 0},
                                          .rotation = {180, 0, 0},
                                          .scale = {14, 1, 6},
                                          .renderer.no_shadows = true});
    add_screen(scene, -2, false);
    add_screen(scene, 2, true);
    sgi_level *level = bake_with_a_light(scene);
    sgi_runtime *runtime = test_run(level);
    shine(runtime, (sgi_light){.direction = {0, -1, 0}});
    assert_near(flux_between(runtime, 1, 0.5f, 1.5f), 6.0, 0.25);
    assert_near(flux_between(runtime, 0, -4.0f, 0.0f), 16.0, 0.4);
    assert_near(flux_between(runtime, 0, 0.0f, 4.0f), 19.0, 0.5);
    const sgi_solver *solver = runtime->solver;
    for (uint32_t s = 0; s < sgi_first_sky_node(solver->transport); s++) {
        vec3s at = sgi_surfel_position(solver->transport, s);
        if (at.x > 4.0f && at.y < 0.5f && solver->shooting.faces.map.areas[s] > 0.1f)
            assert_near(direct_at(solver, s), 1.0, 0.2);
    }
    shine(runtime, (sgi_light){.direction = {0, -1, 0}, .no_shadows = true});
    assert_near(flux_between(runtime, 0, -4.0f, 0.0f), 19.0, 0.5);
    sgi_runtime_destroy(runtime);
    sgi_level_destroy(level);
}

/* Past the first few steps it is shot over several, or takes its turn. */
static void lights_that_keep_moving_keep_their_flux_and_end_as_if_new(void **state)
{
    (void)state;
    enum { LAMPS = 40 };
    sgi_runtime *moved = test_run(sphere), *fresh = test_run(sphere);
    sgi_light lamp = get_light(moved, 0);
    lamp.intensity = 1.0f;
    for (uint32_t i = 1; i < LAMPS; i++) {
        assert_ok(sgi_light_add(moved, &lamp, NULL, &error));
        assert_ok(sgi_light_add(fresh, &lamp, NULL, &error));
    }
    for (int step = 0; step < 12; step++) {
        for (uint32_t i = 0; i < LAMPS; i++) {
            lamp.position[0] = 0.02f * (float)(i * step % 100);
            lamp.position[1] = 0.05f * (float)step;
            assert_ok(sgi_light_set(moved, i, &lamp, &error));
            assert_ok(sgi_light_set(fresh, i, &lamp, &error));
        }
        moved->solver->lights.at[step % 3].work = 1 << 16;
        assert_ok(sgi_runtime_update(moved));
        assert_near(landed_flux(moved) / (LAMPS * 4 * M_PI), 1.0, 0.01);
    }
    assert_true(get_stats(moved).lights_evaluated < LAMPS);
    for (int step = 0; step < 200 && !get_stats(moved).settled; step++)
        assert_ok(sgi_runtime_update(moved));
    assert_true(get_stats(moved).settled);
    assert_ok(sgi_runtime_settle(fresh));
    assert_memory_equal(moved->solver->direct, fresh->solver->direct,
                        sphere->transport.groups.count * sizeof(sgi_group_light));
    sgi_runtime_destroy(moved);
    sgi_runtime_destroy(fresh);
}

static void a_map_that_leads_outside_its_arrays_is_refused(void **state)
{
    (void)state;
    sgi_transport *t = &sphere->transport;
    uint32_t *words[] = {t->grids.at->first, t->owners.at, &t->areas.count, &t->grids.count};
    for (size_t i = 0; i < SGI_COUNT_OF(words); i++) {
        uint32_t kept = *words[i];
        *words[i] = i < 2 ? t->owners.count + SGI_BATCH : kept - 1;
        assert_int_equal(sgi_transport_validate(sphere, NULL), SGI_ERROR_FORMAT);
        *words[i] = kept;
    }
}

/* As a version 1 file has none. */
static void a_level_without_micropatches_is_lit_alike(void **state)
{
    (void)state;
    sgi_level *rooms = bake_two_rooms(NULL);
    sgi_runtime *with = test_run(rooms);
    sgi_texel *before = copy_texels(with);
    sgi_runtime_destroy(with);
    rooms->transport.grids.count = rooms->transport.owners.count = rooms->transport.areas.count = 0;
    sgi_runtime *without = test_run(rooms);
    assert_near(change_from(without, before), 0.0, 0.02);
    assert_near(flux_between(without, 0, 0.13f, INFINITY), 0.0, 0.0);
    free(before);
    sgi_runtime_destroy(without);
    sgi_level_destroy(rooms);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_narrow_torch_bounces_its_flux_wherever_it_points),
        cmocka_unit_test(a_lamp_by_the_wall_bounces_its_flux),
        cmocka_unit_test(no_flux_lands_twice_far_from_the_origin),
        cmocka_unit_test(all_flux_lands_on_the_near_side_of_a_thin_wall),
        cmocka_unit_test(a_wall_of_small_pieces_is_tight),
        cmocka_unit_test(only_what_lies_within_its_radius_lets_a_lamp_out),
        cmocka_unit_test(the_sun_sends_its_flux_through_any_opening),
        cmocka_unit_test(a_body_that_covers_a_slit_stops_its_light),
        cmocka_unit_test(masks_layers_and_shadowless_things_get_their_shares),
        cmocka_unit_test(lights_that_keep_moving_keep_their_flux_and_end_as_if_new),
        cmocka_unit_test(a_map_that_leads_outside_its_arrays_is_refused),
        cmocka_unit_test(a_level_without_micropatches_is_lit_alike),
    };
    sgi_scene *scene = realtime_scene(1.0f);
    add_box(scene, TEST_DOME, (float[]){0, 0, 0}, (float[]){4, 4, 4}, 0.5f);
    test_add_light(scene, lamp_at(glms_vec3_zero()));
    sphere = test_bake(scene, SGI_QUALITY_DEFAULT);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    sgi_level_destroy(sphere);
    return failed;
}
