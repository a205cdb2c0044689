/* glTF's materials, against closed forms. */
#include "base/types.h"
#include "image/decode.h"
#include "render/studio.h"

static const uint32_t BLACK_WHITE[] = {0xff000000, 0xffffffff};

static const float *middle(const studio *s)
{
    return s->rgb[STUDIO_MIDDLE][STUDIO_MIDDLE];
}

static void every_srgb_byte_is_decoded(void **state)
{
    studio *s = *state;
    uint32_t pixels[STUDIO_SIZE];
    for (uint32_t i = 0; i < STUDIO_SIZE; i++)
        pixels[i] = 0xff030100 + 0x040404 * i;
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, STUDIO_SIZE, 1, pixels);
    studio_add(s, studio_card(), material, NULL);
    studio_draw(s, SGI_VIEW_ALBEDO);
    for (int x = 0; x < STUDIO_SIZE; x++)
        for (int c = 0; c < 3; c++) {
            float expected = sgi_srgb_to_linear((float)(pixels[x] >> 8 * c & 255) / 255);
            assert_near(s->rgb[5][x][c], expected, 0.0004 + 0.006 * expected);
        }
}

static void mipmaps_of_any_size_keep_the_mean_in_linear_light(void **state)
{
    enum { WIDTH = 150, HEIGHT = 91 };
    studio *s = *state;
    static uint32_t pixels[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            pixels[y][x] = BLACK_WHITE[(x + y) & 1];
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, WIDTH, HEIGHT, pixels[0]);
    studio_add(s, studio_card(), material, NULL);
    for (int step = 0; step < 12; step++) {
        s->camera.position[2] = powf(1.3f, (float)step);
        studio_draw(s, SGI_VIEW_ALBEDO);
        assert_near(middle(s)[0], 0.5, 0.015);
    }
}

/* Each card is a third of the frame high, and shows u from 0 to 2. */
static void wrap_modes_continue_a_transformed_texture(void **state)
{
    studio *s = *state;
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, 2, 1, BLACK_WHITE);
    material.base_color_texture.transform[0] = 2;
    material.base_color_texture.transform[4] = 1.0f / STUDIO_SIZE;
    for (int wrap = 0; wrap < 3; wrap++) {
        material.base_color_texture.wrap_u = (sgi_wrap)wrap;
        float y = 0.66f * (float)(1 - wrap);
        studio_add(
            s, studio_card(), material,
            &(sgi_renderer){.transform = {[0] = 1, [5] = 0.3f, [10] = 1, [13] = y, [15] = 1}});
    }
    studio_draw(s, SGI_VIEW_ALBEDO);
    const float expected[3][4] = {{0, 1, 0, 1}, {0, 1, 1, 1}, {0, 1, 1, 0}};
    for (int wrap = 0; wrap < 3; wrap++)
        for (int texel = 0; texel < 4; texel++)
            assert_near(s->rgb[10 + 21 * wrap][7 + 16 * texel][1], expected[wrap][texel], 0.01);
}

/* A chequer of 2 by 2 texels, as the colour and as a mask, and stretched to a larger map's size. */
static void nearest_filtering_magnifies_with_hard_texels(void **state)
{
    studio *s = *state;
    const uint32_t chequer[] = {0xff000000, 0xffffffff, 0xffffffff, 0xff000000};
    const uint32_t holes[] = {0xff0000ff, 0, 0xff0000ff, 0xff0000ff};
    static const uint32_t larger[8 * 8];
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, 2, 2, chequer);
    material.metallic_roughness_texture = studio_texture(s, 8, 8, larger);
    material.base_color_texture.filter = SGI_FILTER_NEAREST;
    material.metallic_roughness_texture.filter = SGI_FILTER_NEAREST;
    studio_add(s, studio_card(), material,
               &(sgi_renderer){.transform = {[0] = 2, [5] = 2, [10] = 1, [14] = -1, [15] = 1}});
    material = studio_matte();
    material.alpha_mode = SGI_ALPHA_MASK;
    material.alpha_cutoff = 0.9f;
    material.base_color_texture = studio_texture(s, 2, 2, holes);
    material.base_color_texture.filter = SGI_FILTER_NEAREST;
    studio_add(s, studio_card(), material, NULL);
    for (int behind = 0; behind < 2; behind++) {
        s->camera.position[2] = behind ? -0.5f : 1;
        s->camera.target[2] = -1;
        studio_draw(s, SGI_VIEW_ALBEDO);
        for (int y = 0; y < STUDIO_SIZE; y++)
            for (int x = 0; x < STUDIO_SIZE; x++) {
                bool right = x >= STUDIO_MIDDLE, top = y < STUDIO_MIDDLE;
                assert_near(s->rgb[y][x][0], !behind || right == top, 0.001);
                assert_near(s->rgb[y][x][1], behind ? right == top : right && top, 0.001);
            }
    }
}

static void coordinates_of_any_size_read_within_the_texture(void **state)
{
    studio *s = *state;
    const uint32_t grey[] = {0xffbcbcbc, 0xffbcbcbc, 0xffbcbcbc};
    const float uvs[] = {-1e9f, 1e9f, 1e9f, 3e-30f, -7.5f, -1e9f, 0, 1e9f};
    sgi_mesh card = studio_card();
    card.uv0.data = uvs;
    sgi_material material = studio_matte();
    material.base_color_texture = studio_texture(s, 1, 3, grey);
    material.base_color_texture.transform[0] = material.base_color_texture.transform[3] = 1e9f;
    studio_add(s, card, material, NULL);
    studio_draw(s, SGI_VIEW_ALBEDO);
    for (int y = 0; y < STUDIO_SIZE; y++)
        for (int x = 0; x < STUDIO_SIZE; x++)
            assert_near(s->rgb[y][x][0], 0.503, 0.005);
}

/* Three cards side by side: without tangents, with them, and seen from behind. The map leans 30
 * degrees to its right and up. */
static void normal_maps_follow_tangents_or_coordinates(void **state)
{
    studio *s = *state;
    const float normals[] = {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1};
    const float tangents[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    sgi_material material = studio_matte();
    material.double_sided = 1;
    material.normal_texture = studio_texture(s, 1, 1, &(uint32_t){0xffdac0c0});
    sgi_mesh card = studio_card();
    sgi_renderer place = {.transform = {[0] = 0.3f, [5] = 1, [10] = 1, [12] = -0.66f, [15] = 1}};
    studio_add(s, card, material, &place);
    card.normals.data = normals;
    card.tangents.data = tangents;
    place.transform[12] = 0;
    studio_add(s, card, material, &place);
    place.transform[12] = 0.66f;
    place.transform[10] = -1;
    studio_add(s, card, material, &place);
    studio_sun(s, 0.2f, 0.4f, 1);
    studio_draw(s, SGI_VIEW_FINAL);
    double lean = 64.0 / 127, up = sqrt(1 - 2 * lean * lean), length = sqrt(1.2);
    assert_near(s->rgb[9][10][0], (up + 0.6 * lean) / length, 0.005);
    assert_near(s->rgb[9][32][0], (up + 0.6 * lean) / length, 0.005);
    assert_near(s->rgb[9][53][0], (up - 0.6 * lean) / length, 0.005);
    studio_draw(s, SGI_VIEW_DIRECT);
    assert_near(s->rgb[9][32][0], SGI_PI / length, 0.005);
}

static void a_highlight_is_ggx_of_the_mapped_roughness(void **state)
{
    studio *s = *state;
    sgi_material material = studio_matte();
    material.metallic = 1;
    material.metallic_roughness_texture = studio_texture(s, 1, 1, &(uint32_t){0xffff6600});
    studio_add(s, studio_card(), material, NULL);
    studio_sun(s, 0, 0, 1);
    studio_draw(s, SGI_VIEW_FINAL);
    for (int x = 0; x < STUDIO_SIZE; x++) {
        double right = (x + 0.5) / STUDIO_MIDDLE - 1, down = 0.5 / STUDIO_MIDDLE;
        double v = 1 / sqrt(1 + right * right + down * down), a2 = pow(0.4, 4);
        double distribution = a2 / pow((1 + v) / 2 * (a2 - 1) + 1, 2);
        double once =
            0.967 - 0.07 * (1 - v); /* the lobe's integral, which a white metal makes up */
        double expected = distribution * 0.5 / (sqrt(a2 + (1 - a2) * v * v) + v) / once;
        assert_near(s->rgb[STUDIO_MIDDLE][x][0], expected, 0.015 * expected);
    }
}

static void metal_reflects_the_light_around_it(void **state)
{
    studio *s = *state;
    sgi_material material = studio_matte();
    material.metallic = 1;
    material.roughness = 0.1f;
    material.base_color[2] = 0.5f;
    studio_add(s, studio_card(), material, NULL);
    test_set_sky(s->scene, 2, SGI_MODE_REALTIME);
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(middle(s)[0], 2, 0.15);
    assert_near(middle(s)[2], 1, 0.1);
}

static void maps_of_two_uv_sets_and_vertex_colours_multiply(void **state)
{
    studio *s = *state;
    const float colors[] = {1, 0.5f, 0, 1, 1, 0.5f, 0, 1, 1, 0.5f, 0, 1, 1, 0.5f, 0, 1};
    const float on_white[] = {0.75f, 0, 0.75f, 0, 0.75f, 0, 0.75f, 0};
    sgi_mesh card = studio_card();
    card.colors.data = colors;
    card.material_uv.data = on_white;
    sgi_material material = studio_matte();
    const uint32_t grey[] = {0xffbcbcbc, 0xffbcbcbc, 0xffbcbcbc, 0xffbcbcbc};
    material.base_color_texture = studio_texture(s, 2, 2, grey);
    material.occlusion_texture = studio_texture(s, 1, 1, &(uint32_t){0xffffff33});
    material.occlusion_strength = 0.5f;
    material.emission[2] = 7;
    material.emission_texture = studio_texture(s, 2, 1, BLACK_WHITE);
    material.emission_texture.uv_set = 1;
    studio_add(s, card, material, NULL);
    test_set_sky(s->scene, 1, SGI_MODE_REALTIME);
    studio_draw(s, SGI_VIEW_FINAL);
    assert_near(s->rgb[3][16][0], 0.503 * 0.6, 0.005);
    assert_near(s->rgb[3][16][1], 0.503 * 0.6 * 0.5, 0.005);
    assert_near(s->rgb[3][16][2], 7, 0.05);
}

static void unlit_layers_blend_in_order_of_depth(void **state)
{
    studio *s = *state;
    for (int c = 0; c < 2; c++) {
        sgi_material material = {.struct_size = sizeof material,
                                 .base_color[3] = 0.5f,
                                 .alpha_mode = SGI_ALPHA_BLEND,
                                 .unlit = 1};
        material.base_color[c] = 1;
        float z = c ? -0.1f : 0.1f;
        studio_add(s, studio_card(), material,
                   &(sgi_renderer){.transform = {[0] = 1, [5] = 1, [10] = 1, [14] = z, [15] = 1}});
    }
    test_set_sky(s->scene, 0.4f, SGI_MODE_REALTIME);
    studio_draw(s, SGI_VIEW_FINAL);
    for (int x = 0; x < STUDIO_SIZE; x++) {
        bool both = x >= 3 && x < STUDIO_SIZE - 3;
        assert_near(s->rgb[20][x][0], both ? 0.6 : 0.7, 1e-4);
        assert_near(s->rgb[20][x][1], both ? 0.35 : 0.2, 1e-4);
    }
    studio_draw(s, SGI_VIEW_INDIRECT);
    assert_near(middle(s)[0], 0, 0);
}

static void paint(void *user, const sgi_fragments *fragments)
{
    *(uint32_t *)user += fragments->count;
    for (uint32_t i = 0; i < fragments->count; i++) {
        fragments->base_color[0][i] = fragments->uv[0][i];
        fragments->base_color[1][i] = NAN;
        fragments->emission[2][i] = fragments->position[1][i] + 1;
        fragments->normal[0][i] = 1;
    }
}

static void an_engines_shader_rewrites_each_pixel_before_it_is_lit(void **state)
{
    studio *s = *state;
    uint32_t count = 0;
    studio_add(s, studio_card(), studio_matte(), NULL);
    studio_sun(s, 0, 0, 1);
    s->frame.shader = paint;
    s->frame.shader_user = &count;
    studio_draw(s, SGI_VIEW_FINAL);
    assert_int_equal(count, STUDIO_SIZE * STUDIO_SIZE);
    for (int i = 0; i < STUDIO_SIZE; i++) {
        double across = (i + 0.5) / STUDIO_SIZE;
        assert_near(s->rgb[7][i][0], across * sqrt(0.5), 0.002);
        assert_near(s->rgb[7][i][1], 0, 0);
        assert_near(s->rgb[i][7][2], sqrt(0.5) + 2 - 2 * across, 0.002);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        studio_test(every_srgb_byte_is_decoded),
        studio_test(mipmaps_of_any_size_keep_the_mean_in_linear_light),
        studio_test(wrap_modes_continue_a_transformed_texture),
        studio_test(nearest_filtering_magnifies_with_hard_texels),
        studio_test(coordinates_of_any_size_read_within_the_texture),
        studio_test(normal_maps_follow_tangents_or_coordinates),
        studio_test(a_highlight_is_ggx_of_the_mapped_roughness),
        studio_test(metal_reflects_the_light_around_it),
        studio_test(maps_of_two_uv_sets_and_vertex_colours_multiply),
        studio_test(unlit_layers_blend_in_order_of_depth),
        studio_test(an_engines_shader_rewrites_each_pixel_before_it_is_lit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
