/* Whole frames: lights, the sky, anti-aliasing, added meshes and bad arguments. */
#include "base/punctual.h"
#include "base/random.h"
#include "base/types.h"
#include "lighting/level/sky.h"
#include "render/studio.h"

/* More renderers than a tile keeps track of at once, under lamps that each reach a few of them. */
static void many_submeshes_under_many_lamps_get_each_lamp_once(void **state)
{
    enum { SIDE = 16, LAMPS = 24 };
    studio *s = *state;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            sgi_renderer place = {.transform = {[0] = 1.0f / SIDE, [5] = 1.0f / SIDE, [10] = 1}};
            place.transform[12] = (float)(2 * x + 1) / SIDE - 1;
            place.transform[13] = (float)(2 * y + 1) / SIDE - 1;
            place.transform[15] = 1;
            studio_add(s, studio_card(), studio_matte(), &place);
        }
    sgi_random random = {1};
    sgi_light lamps[LAMPS];
    for (int i = 0; i < LAMPS; i++) {
        lamps[i] = (sgi_light){.type = i % 2 ? SGI_LIGHT_POINT : SGI_LIGHT_SPOT,
                               .position = {sgi_random_between(&random, -1.3f, 1.3f),
                                            sgi_random_between(&random, -1.3f, 1.3f), 0.3f},
                               .direction = {0.6f, 0, -0.8f},
                               .color = {1, 1, 1},
                               .intensity = 0.1f,
                               .range = sgi_random_between(&random, 0.3f, 1.2f),
                               .outer_angle = sgi_random_between(&random, 20, 80),
                               .no_shadows = 1};
        test_add_light(s->scene, lamps[i]);
    }
    studio_draw(s, SGI_VIEW_DIRECT);
    for (int y = 0; y < STUDIO_SIZE; y++)
        for (int x = 0; x < STUDIO_SIZE; x++) {
            vec3s point = {{((float)x + 0.5f) / 32 - 1, 1 - ((float)y + 0.5f) / 32, 0}};
            float expected = 0;
            for (int i = 0; i < LAMPS; i++) {
                const sgi_punctual punctual = sgi_punctual_of(&lamps[i]);
                sgi_incident light = sgi_punctual_incident(&punctual, point);
                expected += light.irradiance.x * light.toward.z;
            }
            assert_near(s->rgb[y][x][0], expected, 1e-4 + 0.002 * expected);
        }
}

static void a_sky_image_is_filtered_all_the_way_round(void **state)
{
    enum { WIDTH = 48, HEIGHT = 24 };
    studio *s = *state;
    static float pixels[HEIGHT][WIDTH][3];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            vec3s way = sgi_sky_direction(&(sgi_sky){0}, ((float)x + 0.5f) / WIDTH,
                                          ((float)y + 0.5f) / HEIGHT);
            sgi_v3_store(pixels[y][x], glms_vec3_adds(way, 1));
        }
    const sgi_sky sky = {.struct_size = sizeof sky, .type = SGI_SKY_IMAGE, .intensity = 1};
    assert_ok(
        sgi_scene_set_sky(s->scene, &sky, &(sgi_sky_image){WIDTH, HEIGHT, pixels[0][0]}, &error));
    s->camera = (sgi_camera){sizeof s->camera, {0, 0, 0}, {-1, 0, 0}, .fov = 90};
    studio_draw(s, SGI_VIEW_FINAL);
    for (int y = 0; y < STUDIO_SIZE; y++)
        for (int x = 0; x < STUDIO_SIZE; x++) {
            vec3s way = glms_vec3_normalize(
                (vec3s){{-1, 1 - ((float)y + 0.5f) / 32, 1 - ((float)x + 0.5f) / 32}});
            for (int c = 0; c < 3; c++)
                assert_near(s->rgb[y][x][c], way.raw[c] + 1, 0.006);
        }
    /* A quarter turn takes the image's -X to +Z. */
    float ahead = s->rgb[STUDIO_MIDDLE][9][2];
    sgi_sky turned = sky;
    turned.rotation = -270;
    assert_ok(sgi_sky_set(s->runtime, &turned, NULL, &error));
    s->camera = (sgi_camera){sizeof s->camera, {0, 0, 0}, {0, 0, 1}, .fov = 90};
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[STUDIO_MIDDLE][9][2], ahead, 0.002);
    s->frame.disabled = SGI_FEATURE_SKY;
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[0][0][1], 0, 0);
}

/* How far the lit width of each row is from the slanted edge's true place, at worst. */
static double edge_error(studio *s, bool transposed)
{
    studio_photograph(s);
    double worst = 0;
    for (int row = 8; row < STUDIO_SIZE - 8; row++) {
        double width = 0;
        for (int i = 0; i < STUDIO_SIZE; i++)
            width += (transposed ? s->bytes[i][row] : s->bytes[row][i])[0] / 255.0;
        worst = fmax(worst, fabs(width - (24 + (row + 0.5) / 8)));
    }
    return worst;
}

static void antialiasing_puts_a_slanted_edge_in_its_place(void **state)
{
    studio *s = *state;
    const float wedges[2][9] = {{-9, 0, 0, 0.25f, -3, 0, -0.5f, 3, 0},
                                {0, 9, 0, -3, 0.5f, 0, 3, -0.25f, 0}};
    sgi_material white = studio_matte();
    white.unlit = 1;
    s->frame.exposure = 1e4f;
    studio_photograph(s);
    for (int transposed = 0; transposed < 2; transposed++) {
        const sgi_mesh mesh = {.struct_size = sizeof mesh,
                               .vertex_count = 3,
                               .triangle_count = 1,
                               .positions = {wedges[transposed], 0}};
        uint32_t index = 0;
        assert_ok(sgi_pipeline_add_mesh(s->pipeline, &mesh, &white, &index, &error));
        s->frame.disabled = SGI_FEATURE_ANTIALIASING | SGI_FEATURE_DITHER | SGI_FEATURE_BLOOM;
        assert_true(edge_error(s, transposed) > 0.4);
        s->frame.disabled = SGI_FEATURE_DITHER | SGI_FEATURE_BLOOM;
        assert_near(edge_error(s, transposed), 0, 0.05);
        assert_ok(sgi_pipeline_remove_mesh(s->pipeline, index, &error));
    }
}

static void an_added_mesh_is_drawn_moved_picked_and_removed(void **state)
{
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    test_add_light(s->scene, (sgi_light){.direction = {-1, 0, -1}, .intensity = 1});
    studio_draw(s, SGI_VIEW_DIRECT);
    const sgi_mesh card = studio_card();
    const float place[16] = {[0] = 0.1f, [5] = 0.1f, [10] = 1, [14] = 0.5f, [15] = 1};
    uint32_t index = 0;
    assert_ok(sgi_pipeline_add_mesh(s->pipeline, &card, NULL, &index, &error));
    assert_ok(sgi_pipeline_move_mesh(s->pipeline, index, place, &error));
    studio_draw(s, SGI_VIEW_DIRECT);
    assert_near(s->rgb[32][32][0], sqrt(0.5), 0.01);
    assert_near(s->rgb[32][16][0], 0, 0.01);

    float position[3] = {0};
    assert_int_equal(sgi_pipeline_pick(s->pipeline, 32, 32, position), index);
    assert_near(position[2], 0.5, 1e-5);
    assert_int_equal(sgi_pipeline_pick(s->pipeline, 3, 3, NULL), 0);
    assert_int_equal(sgi_pipeline_pick(s->pipeline, STUDIO_SIZE, 3, NULL), SGI_NONE);

    assert_ok(sgi_pipeline_remove_mesh(s->pipeline, index, &error));
    assert_int_equal(sgi_pipeline_remove_mesh(s->pipeline, index, NULL), SGI_ERROR_ARGUMENT);
    assert_int_equal(sgi_pipeline_move_mesh(s->pipeline, 0, place, NULL), SGI_ERROR_ARGUMENT);
    studio_draw(s, SGI_VIEW_DIRECT);
    assert_near(s->rgb[32][16][0], sqrt(0.5), 0.01);
    assert_int_equal(sgi_pipeline_pick(s->pipeline, 32, 32, NULL), 0);
}

static uint64_t memory_of(const sgi_pipeline *pipeline)
{
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    assert_int_equal(sgi_pipeline_get_stats(pipeline, &stats), SGI_OK);
    return stats.memory;
}

static uint32_t add_card_at(studio *s, const sgi_material *material, float z)
{
    const sgi_mesh card = studio_card();
    const float place[16] = {[0] = 1, [5] = 1, [10] = 1, [14] = z, [15] = 1};
    uint32_t index = 0;
    assert_ok(sgi_pipeline_add_mesh(s->pipeline, &card, material, &index, &error));
    assert_ok(sgi_pipeline_move_mesh(s->pipeline, index, place, &error));
    return index;
}

/* Random changes, with a frame after some of them. */
static void picking_answers_for_the_last_frame(void **state)
{
    enum { PLACES = 5 }; /* each is nearer than the one before */
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    studio_draw(s, SGI_VIEW_ALBEDO);
    sgi_material materials[2] = {studio_matte(), studio_matte()};
    materials[1].alpha_mode = SGI_ALPHA_BLEND;
    uint32_t meshes[PLACES] = {0}, shown = 0;
    float shown_z = 0;
    for (uint32_t step = 0; step < 300; step++) {
        uint32_t dice = sgi_hash(step), place = dice % PLACES;
        if (meshes[place])
            assert_ok(sgi_pipeline_remove_mesh(s->pipeline, meshes[place], &error));
        meshes[place] = meshes[place]
                            ? 0
                            : add_card_at(s, &materials[dice >> 8 & 1], 0.1f * (float)(place + 1));
        assert_in_range(meshes[place], 0, PLACES); /* indices are used again */
        if (dice >> 16 & 1) {
            studio_draw(s, SGI_VIEW_ALBEDO);
            shown = 0, shown_z = 0;
            for (uint32_t i = 0; i < PLACES; i++)
                if (meshes[i])
                    shown = meshes[i], shown_z = 0.1f * (float)(i + 1);
        }
        float position[3] = {0};
        uint64_t before = memory_of(s->pipeline);
        assert_int_equal(sgi_pipeline_pick(s->pipeline, 30, 33, position), shown);
        assert_near(position[2], shown_z, 1e-5);
        assert_int_equal(memory_of(s->pipeline), before);
    }
}

/* Every third card is red, and the last ones lie in one plane. */
static void a_deep_stack_of_blended_cards_adds_up(void **state)
{
    enum { CARDS = 600 };
    studio *s = *state;
    studio_add(s, studio_card(), studio_matte(), NULL);
    studio_draw(s, SGI_VIEW_ALBEDO);
    sgi_material veil = studio_matte();
    veil.alpha_mode = SGI_ALPHA_BLEND;
    veil.base_color[3] = 0.004f;
    double red = 1, green = 1;
    for (uint32_t i = 0; i < CARDS; i++) {
        veil.base_color[0] = i % 3 ? 0 : 1;
        veil.base_color[1] = (float)SGI_MIN(i, 550) / CARDS;
        add_card_at(s, &veil, 0.001f * (float)SGI_MIN(i + 1, 550));
        red += (veil.base_color[0] - red) * 0.004;
        green += (veil.base_color[1] - green) * 0.004;
    }
    studio_draw(s, SGI_VIEW_ALBEDO);
    uint64_t before = memory_of(s->pipeline);
    for (uint32_t i = 0; i < STUDIO_SIZE * STUDIO_SIZE; i++) {
        assert_near(s->rgb[i / STUDIO_SIZE][i % STUDIO_SIZE][0], red, 5e-4);
        assert_near(s->rgb[i / STUDIO_SIZE][i % STUDIO_SIZE][1], green, 1e-5);
    }
    s->camera.position[2] = 0.3f;
    studio_draw(s, SGI_VIEW_ALBEDO);
    assert_int_equal(memory_of(s->pipeline), before);
}

static void a_bad_frame_is_refused_before_a_pixel_is_written(void **state)
{
    studio *s = *state;
    studio_photograph(s);
    sgi_frame bad[10];
    for (int i = 0; i < 10; i++) {
        bad[i] = s->frame;
        bad[i].pixels = s->bytes;
    }
    bad[0].width = 0;
    bad[1].height = SGI_MAX_IMAGE_SIZE + 1;
    bad[2].pixels = NULL;
    bad[3].camera = NULL;
    bad[4].pitch = 4 * STUDIO_SIZE - 1;
    bad[5].exposure = NAN;
    bad[6].elapsed = -1;
    bad[7].view = (sgi_view)(SGI_VIEW_DEPTH + 1);
    bad[8].format = (sgi_target_format)3;
    bad[9].wipe = 2;
    s->bytes[0][0][3] = 7;
    for (int i = 0; i < 10; i++)
        assert_int_not_equal(sgi_pipeline_draw(s->pipeline, &bad[i], NULL), SGI_OK);
    assert_int_equal(s->bytes[0][0][3], 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(many_submeshes_under_many_lamps_get_each_lamp_once),
        studio_test(a_sky_image_is_filtered_all_the_way_round),
        studio_test(antialiasing_puts_a_slanted_edge_in_its_place),
        studio_test(an_added_mesh_is_drawn_moved_picked_and_removed),
        studio_test(picking_answers_for_the_last_frame),
        studio_test(a_deep_stack_of_blended_cards_adds_up),
        studio_test(a_bad_frame_is_refused_before_a_pixel_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
