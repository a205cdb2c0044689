#include "import/export/writer.h"

#include "import/gltf/data.h"
#include "import/gltf/glb.h"
#include "import/images/encode.h"

bool sgi_writer_check(sgi_writer *writer, bool success)
{
    if (!success && writer->result == SGI_OK)
        writer->result = SGI_OUT_OF_MEMORY(writer->error);
    return success && writer->result == SGI_OK;
}

void *sgi_writer_alloc(sgi_writer *writer, size_t count, size_t size)
{
    void *block = writer->result == SGI_OK ? sgi_alloc(&writer->heap, count, size) : NULL;
    sgi_writer_check(writer, block != NULL);
    return block;
}

void sgi_writer_set(sgi_writer *writer, json_t *object, const char *key, json_t *value)
{
    sgi_writer_check(writer, json_object_set_new(object, key, value) == 0);
}

int sgi_writer_add(sgi_writer *writer, json_t *object, const char *list, json_t *value)
{
    if (!json_object_get(object, list))
        sgi_writer_set(writer, object, list, json_array());
    json_t *entries = json_object_get(object, list);
    sgi_writer_check(writer, json_array_append_new(entries, value) == 0);
    return (int)json_array_size(entries) - 1;
}

void sgi_writer_extend(sgi_writer *writer, json_t *object, const char *name, json_t *value)
{
    if (!json_object_get(object, "extensions"))
        sgi_writer_set(writer, object, "extensions", json_object());
    sgi_writer_set(writer, json_object_get(object, "extensions"), name, value);
    const json_t *used = json_object_get(writer->root, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++)
        if (strcmp(json_string_value(json_array_get(used, i)), name) == 0)
            return;
    sgi_writer_add(writer, writer->root, "extensionsUsed", json_string(name));
}

void sgi_writer_add_node(sgi_writer *writer, json_t *node)
{
    json_t *scene = json_array_get(json_object_get(writer->root, "scenes"), 0);
    sgi_writer_add(writer, scene, "nodes",
                   json_integer(sgi_writer_add(writer, writer->root, "nodes", node)));
}

json_t *sgi_writer_text(sgi_writer *writer, const char *name)
{
    json_t *text = json_string(name);
    char *plain = text ? NULL : sgi_text(&writer->heap, "%s", name);
    for (char *at = plain; at && *at; at++)
        *at = *at & 0x80 ? '?' : *at;
    return text ? text : json_string(plain);
}

/* OpenGL's names for what a buffer view is bound to. */
enum { NO_TARGET = 0, ARRAY_BUFFER = 34962, ELEMENT_ARRAY_BUFFER = 34963 };

/* Appends to the binary data, and pads it for the next view. */
static int add_view(sgi_writer *writer, const void *data, size_t size, int target)
{
    json_int_t start = writer->binary.count;
    if (writer->result == SGI_OK && !sgi_fits(writer->binary.count, size, INT32_MAX))
        writer->result =
            SGI_FAIL(writer->error, SGI_ERROR_LIMIT, "the export is past the limit of 2 GB");
    if (writer->result == SGI_OK)
        sgi_writer_check(writer, SGI_APPEND(&writer->heap, writer->binary, data, size) &&
                                     SGI_RESIZE(&writer->heap, writer->binary,
                                                ((size_t)writer->binary.count + 3) / 4 * 4));
    json_t *view =
        json_pack("{si sI sI}", "buffer", 0, "byteOffset", start, "byteLength", (json_int_t)size);
    if (target != NO_TARGET)
        sgi_writer_set(writer, view, "target", json_integer(target));
    return sgi_writer_add(writer, writer->root, "bufferViews", view);
}

static int add_accessor(sgi_writer *writer, const void *values, size_t count, uint32_t components,
                        int type, int target)
{
    static const char *const shapes[] = {"SCALAR", "VEC2", "VEC3", "VEC4"};
    int view = add_view(writer, values, count * components * sizeof(uint32_t), target);
    return sgi_writer_add(writer, writer->root, "accessors",
                          json_pack("{si si sI ss}", "bufferView", view, "componentType", type,
                                    "count", (json_int_t)count, "type", shapes[components - 1]));
}

int sgi_writer_add_floats(sgi_writer *writer, const float *values, size_t count,
                          uint32_t components)
{
    return add_accessor(writer, values, count, components, SGI_GLTF_FLOAT, NO_TARGET);
}

int sgi_writer_add_attribute(sgi_writer *writer, const float *values, size_t count,
                             uint32_t components)
{
    return add_accessor(writer, values, count, components, SGI_GLTF_FLOAT, ARRAY_BUFFER);
}

int sgi_writer_add_indices(sgi_writer *writer, const uint32_t *indices, size_t count)
{
    return add_accessor(writer, indices, count, 1, SGI_GLTF_UNSIGNED_INT, ELEMENT_ARRAY_BUFFER);
}

int sgi_writer_add_positions(sgi_writer *writer, const float *values, size_t count)
{
    sgi_box bounds = sgi_box_empty();
    for (size_t i = 0; i < count; i++)
        sgi_box_add(&bounds, sgi_v3(values + 3 * i));
    int index = sgi_writer_add_attribute(writer, values, count, 3);
    json_t *accessor = json_array_get(json_object_get(writer->root, "accessors"), (size_t)index);
    sgi_writer_set(writer, accessor, "min", sgi_json_floats(bounds.min, 3));
    sgi_writer_set(writer, accessor, "max", sgi_json_floats(bounds.max, 3));
    return index;
}

int sgi_writer_add_bytes(sgi_writer *writer, sgi_bytes bytes)
{
    return add_view(writer, bytes.at, bytes.size, NO_TARGET);
}

int sgi_writer_add_image(sgi_writer *writer, const char *name, const char *type, sgi_bytes file)
{
    int view = sgi_writer_add_bytes(writer, file);
    return sgi_writer_add(writer, writer->root, "images",
                          json_pack("{so ss si}", "name", sgi_writer_text(writer, name), "mimeType",
                                    type, "bufferView", view));
}

int sgi_writer_add_png(sgi_writer *writer, const char *name, uint32_t width, uint32_t height,
                       void *rgba)
{
    sgi_heap scratch;
    sgi_heap_init_like(&scratch, &writer->heap);
    sgi_bytes file = {0};
    if (writer->result == SGI_OK)
        writer->result =
            sgi_png_encode(&(sgi_bitmap){width, height, rgba}, &scratch, &file, writer->error);
    int index = sgi_writer_add_image(writer, name, "image/png", file);
    sgi_heap_clear(&scratch);
    return index;
}

static json_t *data_uri(sgi_writer *writer)
{
    static const char prefix[] = "data:application/octet-stream;base64,";
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t size = writer->binary.count;
    char *text = sgi_writer_alloc(writer, sizeof prefix + (size + 2) / 3 * 4, 1);
    if (!text)
        return NULL;
    char *out = stpcpy(text, prefix);
    for (size_t i = 0; i < size; i += 3) {
        uint32_t bits = 0;
        for (size_t byte = i; byte < i + 3; byte++)
            bits = bits << 8 | (byte < size ? writer->binary.at[byte] : 0);
        for (size_t digit = 0; digit < 4; digit++)
            *out++ = i + digit <= size ? digits[bits >> (18 - 6 * digit) & 63] : '=';
    }
    json_t *uri = json_string_nocheck(text);
    sgi_free(&writer->heap, text);
    return uri;
}

sgi_result sgi_writer_save(sgi_writer *writer, const char *path, bool as_text)
{
    json_t *buffer = json_pack("{sI}", "byteLength", (json_int_t)writer->binary.count);
    if (as_text)
        sgi_writer_set(writer, buffer, "uri", data_uri(writer));
    sgi_writer_add(writer, writer->root, "buffers", buffer);
    SGI_TRY(writer->result);
    if (as_text)
        return sgi_json_write(writer->root, path, &writer->heap, writer->error);
    sgi_bytes file;
    SGI_TRY(sgi_glb_join(writer->root, (sgi_bytes){writer->binary.at, writer->binary.count},
                         &writer->heap, &file, writer->error));
    return sgi_file_write(path, file.at, file.size, writer->error);
}
