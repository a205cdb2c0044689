#include "import/gltf/sample.h"
#include "support/hosts.h"

#include <stdio.h>
#include <webp/encode.h>

/* Textures 0 and 1 are "first" and "second", as WebP and with a sampler. */
static const char *write_material(const char *material)
{
    char members[2048];
    test_sample_start();
    snprintf(members, sizeof members,
             "'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'attributes': {" TRIANGLE
             "}, 'material': 0}]}], 'images': [{'uri': 'first'}, {'uri': 'second'}],"
             "'textures': [{'extensions': {'EXT_texture_webp': {'source': 0}}},"
             " {'source': 1, 'sampler': 0}], 'samplers': [{'magFilter': 9728}],"
             "'extensionsRequired': ['EXT_texture_webp'], 'materials': [{%s}]",
             material);
    return test_sample_write(members);
}

#define TEXTURED "'pbrMetallicRoughness': {'baseColorTexture': {'index': 0}}"

enum { SIDE = 64, TEXELS = SIDE * SIDE };

static void assert_webp_is_kept(const uint32_t *pixels, bool lossy, const char *stored_as,
                                double tolerance)
{
    uint8_t *file;
    const uint8_t *rgba = (const uint8_t *)pixels;
    size_t size = lossy ? WebPEncodeRGBA(rgba, SIDE, SIDE, 4 * SIDE, 90, &file)
                        : WebPEncodeLosslessRGBA(rgba, SIDE, SIDE, 4 * SIDE, &file);
    assert_ok(sgi_file_write("first", file, size, &error));
    WebPFree(file);
    test_imported in = test_import(write_material(TEXTURED), NULL);
    sgi_image image = {.struct_size = sizeof image};
    assert_ok(sgi_level_get_image(in.level, 1, &image));
    assert_memory_equal(image.data, stored_as, 2);
    uint8_t *kept = (uint8_t *)test_image_pixels(in.level, 1);
    for (size_t i = 0; i < 4 * TEXELS; i++)
        assert_near(kept[i], rgba[i], i % 4 == 3 ? 0 : tolerance);
    free(kept);
    sgi_scene_destroy(in.scene);
}

static void a_webp_keeps_its_pixels_and_its_alpha(void **state)
{
    (void)state;
    static uint32_t pixels[TEXELS];
    for (uint32_t i = 0; i < TEXELS; i++)
        pixels[i] = 0xff400000 | i / SIDE * 2 << 8 | i % SIDE * 2;
    assert_webp_is_kept(pixels, false, "\x89P", 0);
    assert_webp_is_kept(pixels, true, "\xff\xd8", 8);
    pixels[5] &= 0x80ffffff;
    assert_webp_is_kept(pixels, true, "\x89P", 8);
}

static void assert_cut_is_named(const void *file, size_t size)
{
    assert_ok(sgi_file_write("first", file, size, &error));
    test_imported in = test_import(write_material(TEXTURED), NULL);
    assert_contains(in.messages, "sample.gltf: ");
    assert_contains(in.messages, "first");
    free(test_image_pixels(in.level, test_material(in.level, 0, 0).base_color_texture.image));
    sgi_scene_destroy(in.scene);
}

static void a_texture_that_is_cut_short_is_a_warning(void **state)
{
    (void)state;
    uint8_t png[256], *webp;
    test_write_png("first", 2, 1, (uint32_t[]){1, 2});
    FILE *file = fopen("first", "rb");
    require(file);
    size_t size = fread(png, 1, sizeof png, file);
    fclose(file);
    for (size_t length = 1; length < size; length += 5)
        assert_cut_is_named(png, length);
    size = WebPEncodeLosslessRGB((uint8_t[]){1, 2, 3}, 1, 1, 3, &webp);
    assert_cut_is_named(webp, size - 4);
    WebPFree(webp);
    static const uint8_t tga[24] = {[2] = 2, [12] = 2, [14] = 2, [16] = 24};
    assert_cut_is_named(tga, sizeof tga);
}

static void a_sampler_s_filter_is_read(void **state)
{
    (void)state;
    test_write_png("first", 1, 1, (uint32_t[]){0});
    test_write_png("second", 1, 1, (uint32_t[]){0});
    test_imported in =
        test_import(write_material(TEXTURED ", 'emissiveTexture': {'index': 1}"), NULL);
    assert_int_equal(test_material(in.level, 0, 0).base_color_texture.filter, SGI_FILTER_LINEAR);
    assert_int_equal(test_material(in.level, 0, 0).emission_texture.filter, SGI_FILTER_NEAREST);
    sgi_scene_destroy(in.scene);
}

#define GLASS(members) "'extensions': {'KHR_materials_transmission': {" members "}}"
#define CLEAR "'transmissionFactor': 1"
#define PBR(members) ", 'pbrMetallicRoughness': {" members "}"

static void assert_opacity(const char *material, sgi_alpha_mode mode, const float *expected,
                           size_t count)
{
    test_imported in = test_import(write_material(material), NULL);
    sgi_material made = test_material(in.level, 0, 0);
    assert_int_equal(made.alpha_mode, mode);
    uint32_t *pixels = test_image_pixels(in.level, made.base_color_texture.image);
    for (size_t i = 0; i < count; i++)
        assert_near(made.base_color[3] * (float)(pixels[i] >> 24) / 255, expected[i], 0.005);
    free(pixels);
    sgi_scene_destroy(in.scene);
}

static void only_what_is_not_metal_transmits(void **state)
{
    (void)state;
    assert_opacity(GLASS(CLEAR), SGI_ALPHA_OPAQUE, (float[]){1}, 1);
    assert_opacity(GLASS(CLEAR) PBR("'metallicFactor': 0.25"), SGI_ALPHA_BLEND, (float[]){0.25f},
                   1);
    assert_opacity(GLASS("'transmissionFactor': 0.5") ", 'alphaMode': 'BLEND'" PBR(
                       "'metallicFactor': 0, 'baseColorFactor': [1, 1, 1, 0.5]"),
                   SGI_ALPHA_BLEND, (float[]){0.25f}, 1);
    test_write_png("second", 3, 1, (uint32_t[]){0xff000000, 0xff000000, 0xffff0000});
    assert_opacity(GLASS(CLEAR) PBR("'metallicRoughnessTexture': {'index': 1}"), SGI_ALPHA_BLEND,
                   (float[]){0.1f, 0.1f, 1}, 3);
}

#define WALL \
    GLASS(CLEAR ", 'transmissionTexture': {'index': 1}") \
    PBR("'metallicFactor': 0, 'baseColorTexture': {'index': 0}")

static void write_wall_with_a_window(void)
{
    test_write_png("first", 1, 1, (uint32_t[]){0x00336699});
    test_write_png("second", 3, 1, (uint32_t[]){0xff000000, 0xff0000ff, 0xff000000});
}

static void a_wall_with_a_window_in_its_texture_is_masked(void **state)
{
    (void)state;
    write_wall_with_a_window();
    assert_opacity(WALL, SGI_ALPHA_MASK, (float[]){1, 0.1f, 1}, 3);
}

static void glass_and_solid_triangles_of_one_primitive_are_parted(void **state)
{
    (void)state;
    write_wall_with_a_window();
    test_sample_start();
    ACCESSOR(3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 5, 1, 0, 5, 0, 1, 5);
    ACCESSOR(2, 1.4f, 0, 1.6f, 0, 1.5f, 1, 0, 0, 0.3f, 0, 0, 1);
    test_imported in =
        test_import(test_sample_write(
                        "'nodes': [{'mesh': 0}], 'meshes': [{'primitives': [{'material': 0,"
                        "'attributes': {'POSITION': 3, 'TEXCOORD_0': 4}}]}], 'images': [{'uri':"
                        "'first'}, {'uri': 'second'}], 'textures': [{'source': 0}, {'source': 1}],"
                        "'materials': [{" WALL "}]"),
                    NULL);
    sgi_mesh mesh = test_mesh(in.level, 0);
    assert_int_equal(mesh.submesh_count, 2);
    assert_memory_equal(mesh.indices, ((uint32_t[]){3, 4, 5, 0, 1, 2}), 6 * sizeof(uint32_t));
    assert_int_equal(test_material(in.level, 0, 0).alpha_mode, SGI_ALPHA_MASK);
    assert_int_equal(test_material(in.level, 0, 1).alpha_mode, SGI_ALPHA_BLEND);
    sgi_scene_destroy(in.scene);
}

static sgi_result import_sample(const sgi_host *host, void *path, sgi_error *error)
{
    sgi_import_desc desc = {.struct_size = sizeof desc, .host = host};
    sgi_scene *scene = NULL;
    sgi_result result = sgi_scene_import(path, &desc, &scene, error);
    sgi_scene_destroy(scene);
    return result;
}

static void each_allocation_may_fail(void **state)
{
    (void)state;
    write_wall_with_a_window();
    assert_true(test_fail_each_allocation(import_sample, (void *)write_material(WALL)) > 50);
}

static void a_primitive_without_tangents_gets_them_if_another_has(void **state)
{
    (void)state;
    test_write_png("normals.png", 1, 1, (uint32_t[]){0xffff8080});
    test_sample_start();
    ACCESSOR(4, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 1);
    ACCESSOR(2, 1, 1, 0, 1, 1, 0);
    test_imported in = test_import(
        test_sample_write(
            "'nodes': [{'mesh': 0}], 'images': [{'uri': 'normals.png'}], 'textures': [{'source': "
            "0}],"
            "'materials': [{'normalTexture': {'index': 0}}], 'meshes': [{'primitives': ["
            "{'attributes': {" TRIANGLE "}, 'material': 0},"
            "{'attributes': {" TRIANGLE ", 'TANGENT': 3}, 'material': 0},"
            "{'attributes': {'POSITION': 0, 'NORMAL': 1, 'TEXCOORD_0': 4}, 'material': 0}]}]"),
        NULL);
    const float *tangents = test_mesh(in.level, 0).tangents.data;
    assert_floats(tangents + 8, 1, 0, 0, 1, 0, 1, 0, 1);
    assert_floats(tangents + 24, -1, 0, 0, -1);
    sgi_scene_destroy(in.scene);
}

static void an_index_of_refraction_scales_the_highlight(void **state)
{
    (void)state;
    test_imported in =
        test_import(write_material("'extensions': {'KHR_materials_ior': {'ior': 1.25}, "
                                   "'KHR_materials_specular': {'specularColorFactor': [2, 2, 2]}}"),
                    NULL);
    assert_near(test_material(in.level, 0, 0).specular * 0.04, 2.0 / 81, 1e-6);
    assert_string_equal(in.messages, "");
    sgi_scene_destroy(in.scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_index_of_refraction_scales_the_highlight),
        cmocka_unit_test(a_webp_keeps_its_pixels_and_its_alpha),
        cmocka_unit_test(a_texture_that_is_cut_short_is_a_warning),
        cmocka_unit_test(a_sampler_s_filter_is_read),
        cmocka_unit_test(only_what_is_not_metal_transmits),
        cmocka_unit_test(a_wall_with_a_window_in_its_texture_is_masked),
        cmocka_unit_test(glass_and_solid_triangles_of_one_primitive_are_parted),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(a_primitive_without_tangents_gets_them_if_another_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
