#include "support/imports.h"

#include <stdio.h>

void test_write(const char *path, const char *format, ...)
{
    char text[8192];
    va_list arguments;
    va_start(arguments, format);
    require(vsnprintf(text, sizeof text, format, arguments) < (int)sizeof text);
    va_end(arguments);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    FILE *file = fopen(path, "wb");
    require(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void append_line(char *lines, size_t size, const char *text)
{
    snprintf(lines + strlen(lines), size - strlen(lines), "%s\n", text);
}

static void note_message(void *user, sgi_severity severity, const char *text)
{
    (void)severity;
    test_imported *imported = user;
    append_line(imported->messages, sizeof imported->messages, text);
}

static void note_file(void *user, const char *path)
{
    test_imported *imported = user;
    append_line(imported->files, sizeof imported->files, path);
}

void test_write_slabs(const char *path, const char *lamp, double intensity)
{
    test_write(
        path,
        "{'asset': {'version': '2.0'}, 'scenes': [{'nodes': [0, 1%s]}],"
        " 'nodes': [{'name': 'Slab', 'mesh': 0},"
        "  {'name': 'Slab', 'mesh': 0, 'translation': [5, 0, 0], 'scale': [2, 2, 2]},"
        "  {'name': '%s', 'translation': [0, 2, 0],"
        "   'extensions': {'KHR_lights_punctual': {'light': 0}}}],"
        " 'extensions': {'KHR_lights_punctual': {'lights': ["
        "  {'type': 'point', 'intensity': %g}]}},"
        " 'meshes': [{'primitives': [{'attributes': {'POSITION': 0}}]}],"
        " 'accessors': [{'bufferView': 0, 'componentType': 5126, 'count': 3, 'type': 'VEC3'}],"
        " 'bufferViews': [{'buffer': 0, 'byteLength': 36}],"
        " 'buffers': [{'byteLength': 36, 'uri': 'data:application/octet-stream;base64,"
        "AACAvwAAAAAAAIA/AACAPwAAAAAAAIA/AAAAAAAAAAAAAIC/'}]}",
        lamp ? ", 2" : "", lamp ? lamp : "", intensity);
}

sgi_import_desc test_import_desc(const char *const *edits)
{
    sgi_import_desc desc = {.struct_size = sizeof desc, .edits = edits};
    while (edits && edits[desc.edit_count])
        desc.edit_count++;
    return desc;
}

test_imported test_import(const char *path, const char *const *edits)
{
    test_imported imported = {0};
    sgi_import_desc desc = test_import_desc(edits);
    desc.message = note_message;
    desc.depends_on = note_file;
    desc.user = &imported;
    assert_ok(sgi_scene_import(path, &desc, &imported.scene, &error));
    imported.level = sgi_scene_contents(imported.scene);
    return imported;
}

void test_refuse(const char *path, const char *const *edits, sgi_result code, const char *cause)
{
    sgi_import_desc desc = test_import_desc(edits);
    sgi_scene *scene = NULL;
    sgi_error error = {0};
    sgi_result result = sgi_scene_import(path, &desc, &scene, &error);
    assert_contains(error.message, cause);
    assert_int_equal(result, code);
    assert_null(scene);
}

sgi_renderer test_renderer(const sgi_level *level, const char *name)
{
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    assert_ok(
        sgi_level_get_renderer(level, sgi_level_find(level, SGI_KIND_RENDERER, name), &renderer));
    return renderer;
}

sgi_light test_light(const sgi_level *level, const char *name)
{
    sgi_light light = {.struct_size = sizeof light};
    assert_ok(sgi_level_get_light(level, sgi_level_find(level, SGI_KIND_LIGHT, name), &light));
    return light;
}

sgi_camera test_camera(const sgi_level *level, uint32_t index)
{
    sgi_camera camera = {.struct_size = sizeof camera};
    assert_ok(sgi_level_get_camera(level, index, &camera));
    return camera;
}

sgi_mesh test_mesh(const sgi_level *level, uint32_t index)
{
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    assert_ok(sgi_level_get_mesh(level, index, &mesh));
    return mesh;
}

sgi_material test_material(const sgi_level *level, uint32_t renderer, uint32_t submesh)
{
    sgi_material material = {.struct_size = sizeof material};
    assert_ok(sgi_level_get_material(level, sgi_level_renderer_material(level, renderer, submesh),
                                     &material));
    return material;
}

sgi_level_info test_info(const sgi_level *level)
{
    sgi_level_info info = {.struct_size = sizeof info};
    assert_ok(sgi_level_get_info(level, &info));
    return info;
}

void test_compare_floats(const char *what, const float *values, const float *expected, size_t count)
{
    require(values);
    for (size_t i = 0; i < count; i++)
        if (!(fabsf(values[i] - expected[i]) <= 1e-3f))
            fail_msg("%s[%zu] is %g, not %g", what, i, (double)values[i], (double)expected[i]);
}
