/* Held meshes: in front of everything, in the light that is at the camera. */
#include "base/types.h"
#include "render/studio.h"

#define MIDDLE(s) (s)->rgb[STUDIO_MIDDLE][STUDIO_MIDDLE]

/* A small card at z = -0.5, which is beyond a wall at z = 0. It closes the scene. */
static uint32_t hold_card(studio *s, sgi_material material)
{
    const float place[16] = {[0] = 0.5f, [5] = 0.5f, [10] = 1, [14] = -0.5f, [15] = 1};
    const sgi_mesh card = studio_card();
    uint32_t mesh = 0;
    studio_draw(s, SGI_VIEW_DEPTH);
    assert_ok(sgi_pipeline_spawn_mesh(s->pipeline, &card, &material, &mesh, &error));
    assert_ok(sgi_pipeline_move_mesh(s->pipeline, mesh, place, &error));
    assert_ok(sgi_pipeline_hold_mesh(s->pipeline, mesh, 0, &error));
    return mesh;
}

static void add_lamp(studio *s, float z, int channel, float intensity)
{
    sgi_light lamp = {.type = SGI_LIGHT_POINT, .position = {0, 0, z}, .intensity = intensity};
    lamp.color[channel] = 1;
    test_add_light(s->scene, lamp);
}

static void check_own_room_s_light(studio *s, int lamps)
{
    studio_add(s, studio_card(), studio_matte(), NULL);
    for (int i = 0; i < lamps; i++) {
        add_lamp(s, -0.25f, 0, 1);
        add_lamp(s, 1.5f, 1, 4 * SGI_PI / (float)lamps);
    }
    hold_card(s, studio_matte());
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(MIDDLE(s)[0], 0, 0);
    assert_near(MIDDLE(s)[1], 1, 0.003);
    assert_near(s->rgb[32][46][1], 4 * 1.5 / pow(1.5 * 1.5 + pow(14.5 / 32, 2), 1.5), 0.03);
}

static void beyond_a_wall_it_shows_in_the_light_of_the_camera_s_room(void **state)
{
    check_own_room_s_light(*state, 1);
}

static void so_it_does_among_many_lamps(void **state)
{
    check_own_room_s_light(*state, 10);
}

static void it_takes_the_shadow_at_the_camera_and_casts_none(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(),
               &(sgi_renderer){.transform = {[0] = 9, [5] = 9, [10] = 1, [14] = -1, [15] = 1}});
    test_add_light(s->scene, (sgi_light){.direction = {1, 0, -1}, .intensity = 1});
    test_add_object(s->scene, &(test_object){.shape = TEST_BOX, .position = {-3, 0.7f, 4}});
    hold_card(s, studio_matte());
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int x = 0; x < STUDIO_SIZE; x++)
        assert_near(s->rgb[32][x][0], sqrt(0.5), 0.002);
    s->camera.position[1] = s->camera.target[1] = 0.3f;
    studio_draw(s, SGI_VIEW_DIRECT);
    assert_near(MIDDLE(s)[0], 0, 0);
}

static void it_takes_the_probe_at_the_camera(void **state)
{
    studio *s = *state;
    test_add_object(s->scene, &(test_object){.shape = TEST_ROOM,
                                             .position = {0, 0, 1},
                                             .scale = {2, 2, 2},
                                             .emission = {0, 1, 0}});
    test_add_object(s->scene, &(test_object){.shape = TEST_ROOM,
                                             .position = {0, 0, -1.1f},
                                             .scale = {2, 2, 2},
                                             .emission = {1, 0, 0}});
    s->level = test_bake(s->scene, SGI_QUALITY_PREVIEW);
    s->scene = NULL;
    s->runtime = test_run(s->level);
    assert_ok(sgi_pipeline_create(s->runtime, NULL, &s->pipeline, &error));
    hold_card(s, studio_matte());
    studio_draw(s, SGI_VIEW_INDIRECT);
    assert_near(MIDDLE(s)[0], 0, 0.01);
    assert_near(MIDDLE(s)[1], SGI_PI, 0.2);
}

static void nothing_covers_or_cuts_it_and_its_texture_keeps_its_level(void **state)
{
    studio *s = *state;
    static uint32_t checks[64][64];
    for (int i = 0; i < 64 * 64; i++)
        checks[i / 64][i % 64] = (i / 64 + i) % 2 ? 0xffffffff : 0xff000000;
    sgi_material material = studio_matte();
    material.unlit = 1;
    material.base_color_texture = studio_texture(s, 64, 64, checks[0]);
    uint32_t mesh = hold_card(s, material);
    s->camera.near_plane = 0.1f;
    s->frame.fog = (sgi_fog){.color = {9, 9, 9}, .density = 0.5f};
    s->frame.sprites = &(sgi_sprite){{0, 0, 0.8f}, {1, 1}, .color = {9, 9, 9, 1}};
    s->frame.sprite_count = 1;
    static float depth[STUDIO_SIZE][STUDIO_SIZE];
    s->frame.depth = depth[0];
    studio_draw(s, SGI_VIEW_FINAL);
    for (int x = 24; x < 40; x++)
        assert_near(s->rgb[30][x][0], 0.5, 0.01);
    assert_near(depth[32][32], 1.5 / 65536, 1e-9);
    float position[3];
    assert_int_equal(sgi_pipeline_pick(s->pipeline, 32, 32, position), mesh);
    assert_near(position[2], -0.5, 1e-5);
}

static void only_its_viewport_s_pinhole_sees_it_until_it_is_let_go(void **state)
{
    studio *s = *state;
    uint32_t mesh = hold_card(s, studio_matte());
    s->camera.ortho_height = 2;
    studio_draw(s, SGI_VIEW_DEPTH);
    assert_near(MIDDLE(s)[0], 0, 0);
    s->camera.ortho_height = 0;
    s->frame.viewport = 1;
    studio_draw(s, SGI_VIEW_DEPTH);
    assert_near(MIDDLE(s)[0], 0, 0);
    assert_ok(sgi_pipeline_hold_mesh(s->pipeline, mesh, SGI_NONE, &error));
    studio_draw(s, SGI_VIEW_DEPTH);
    assert_near(MIDDLE(s)[0], 1.5, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(beyond_a_wall_it_shows_in_the_light_of_the_camera_s_room),
        studio_test(so_it_does_among_many_lamps),
        studio_test(it_takes_the_shadow_at_the_camera_and_casts_none),
        studio_test(it_takes_the_probe_at_the_camera),
        studio_test(nothing_covers_or_cuts_it_and_its_texture_keeps_its_level),
        studio_test(only_its_viewport_s_pinhole_sees_it_until_it_is_let_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
