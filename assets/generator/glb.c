#include "glb.h"

#include <meshoptimizer.h>
#include <stb/stb_image_write.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { JPEG_QUALITY = 91 }; /* from here up, stb keeps the chroma at full resolution */

static void *must(void *pointer, const char *what)
{
    if (!pointer) {
        perror(what);
        exit(EXIT_FAILURE);
    }
    return pointer;
}

static void *allocate(size_t count, size_t size)
{
    return must(calloc(count, size), "calloc");
}

/* Gives the item's index. */
static int append(json_t *owner, const char *list, json_t *item)
{
    if (!json_object_get(owner, list))
        json_object_set_new(owner, list, json_array());
    json_array_append_new(json_object_get(owner, list), must(item, list));
    return (int)json_array_size(json_object_get(owner, list)) - 1;
}

static void reset(shaper *s)
{
    s->count = 0;
    s->color = glms_vec3_one();
    shape_frame(s, glms_vec3_zero(), 0);
}

void glb_open(glb *g)
{
    *g = (glb){.shaper = allocate(1, sizeof *g->shaper)};
    g->root = json_pack("{s{ss}sis[{}]s[s]}", "asset", "version", "2.0", "scene", 0, "scenes",
                        "extensionsUsed", "KHR_materials_emissive_strength");
    g->binary = must(open_memstream(&g->bytes, &g->size), "open_memstream");
    reset(g->shaper);
}

/* Of all that was written since `start`. */
static int add_view(glb *g, long start)
{
    long end = ftell(g->binary);
    fwrite("\0\0\0", 1, (size_t)-end % 4, g->binary);
    return append(g->root, "bufferViews",
                  json_pack("{sisisi}", "buffer", 0, "byteOffset", (int)start, "byteLength",
                            (int)(end - start)));
}

static int add_accessor(glb *g, long start, int component, int count, int width)
{
    static const char *const types[] = {NULL, "SCALAR", "VEC2", "VEC3", "VEC4"};
    return append(g->root, "accessors",
                  json_pack("{sisisiss}", "bufferView", add_view(g, start), "componentType",
                            component, "count", count, "type", types[width]));
}

static int add_floats(glb *g, const void *data, size_t stride, int count, int width)
{
    long start = ftell(g->binary);
    for (int i = 0; i < count; i++)
        fwrite((const char *)data + (size_t)i * stride, sizeof(float), (size_t)width, g->binary);
    int index = add_accessor(g, start, GL_FLOAT, count, width);
    json_t *accessor = json_array_get(json_object_get(g->root, "accessors"), (size_t)index);
    for (int c = 0; c < width; c++) {
        float low = INFINITY, high = -INFINITY;
        for (int i = 0; i < count; i++) {
            float value = ((const float *)data)[(size_t)i * stride / sizeof(float) + (size_t)c];
            low = fminf(low, value);
            high = fmaxf(high, value);
        }
        append(accessor, "min", json_real(low));
        append(accessor, "max", json_real(high));
    }
    return index;
}

static void write_bytes(void *file, void *data, int size)
{
    fwrite(data, 1, (size_t)size, file);
}

static vec3s normal_at(const texel *texels, const material *m, int x, int y)
{
    int n = m->size;
    float run = 2 * 1000 * m->metres / (float)n; /* millimetres between the two samples */
    float right = texels[y * n + (x + 1) % n].height - texels[y * n + (x + n - 1) % n].height;
    float up = texels[(y + n - 1) % n * n + x].height - texels[(y + 1) % n * n + x].height;
    return glms_vec3_adds(glms_vec3_scale_as(V3(-right, -up, run / (1 + m->faintness)), 0.5f),
                          0.5f);
}

static json_t *add_texture(glb *g, const material *m, const texel *texels, bool normals)
{
    uint8_t *rgb = allocate((size_t)m->size * (size_t)m->size, 3);
    for (int i = 0; i < m->size * m->size; i++) {
        vec3s value = normals ? normal_at(texels, m, i % m->size, i / m->size) : texels[i].color;
        for (int c = 0; c < 3; c++)
            rgb[3 * i + c] = (uint8_t)lrintf(255 * glm_clamp_zo(value.raw[c]));
    }
    long start = ftell(g->binary);
    stbi_write_jpg_to_func(write_bytes, g->binary, m->size, m->size, 3, rgb, JPEG_QUALITY);
    free(rgb);
    int image =
        append(g->root, "images",
               json_pack("{siss}", "bufferView", add_view(g, start), "mimeType", "image/jpeg"));
    return json_pack("{si}", "index",
                     append(g->root, "textures", json_pack("{si}", "source", image)));
}

/* The colour and, if it is bumpy, the normals. Materials with one pattern share them. */
static json_t **textures_of(glb *g, material_id id)
{
    const material *m = material_of(id);
    material_id first = 0;
    while (material_of(first)->pattern != m->pattern)
        first++;
    json_t **textures = g->textures[first];
    if (!m->pattern || textures[m->bumpy])
        return textures;
    texel *texels = allocate((size_t)m->size * (size_t)m->size, sizeof *texels);
    for (int y = 0; y < m->size; y++)
        for (int x = 0; x < m->size; x++)
            texels[y * m->size + x] =
                m->pattern(((float)x + 0.5f) / (float)m->size, ((float)y + 0.5f) / (float)m->size);
    for (int kind = 0; kind <= m->bumpy; kind++)
        if (!textures[kind])
            textures[kind] = add_texture(g, m, texels, kind);
    free(texels);
    return textures;
}

static json_t *material_index(glb *g, material_id id)
{
    if (g->materials[id])
        return g->materials[id];
    const material *m = material_of(id);
    json_t **textures = textures_of(g, id);
    float reflected = m->emission > 0 ? 0.1f : 1; /* what glows keeps its colour by day */
    json_t *entry =
        json_pack("{sssbsO*s{s[ffff]sfsfsO*}}", "name", m->name, "doubleSided", m->double_sided,
                  "normalTexture", m->bumpy ? textures[1] : NULL, "pbrMetallicRoughness",
                  "baseColorFactor", m->color[0] * reflected, m->color[1] * reflected,
                  m->color[2] * reflected, 1.0, "metallicFactor", m->metal ? 1.0 : 0.0,
                  "roughnessFactor", m->roughness, "baseColorTexture", textures[0]);
    if (m->faintness > 0)
        json_object_set_new(textures[1], "scale", json_real(1 / (1 + m->faintness)));
    if (m->emission > 0)
        json_object_update_new(entry, json_pack("{s[fff]s{s{sf}}}", "emissiveFactor", m->color[0],
                                                m->color[1], m->color[2], "extensions",
                                                "KHR_materials_emissive_strength",
                                                "emissiveStrength", m->emission));
    return g->materials[id] = json_integer(append(g->root, "materials", entry));
}

/* Welds the corners in place. */
static json_t *primitive(glb *g, material_id id, corner *corners, int count)
{
    const size_t stride = sizeof *corners;
    unsigned *indices = allocate((size_t)count, sizeof *indices);
    int vertices = (int)meshopt_generateVertexRemap(indices, NULL, (size_t)count, corners,
                                                    (size_t)count, stride);
    meshopt_remapVertexBuffer(corners, corners, (size_t)count, stride, indices);
    long start = ftell(g->binary);
    fwrite(indices, sizeof *indices, (size_t)count, g->binary);
    free(indices);
    int index_accessor = add_accessor(g, start, GL_UNSIGNED_INT, count, 1);

    json_t *attributes = json_object();
    const struct {
        const char *name;
        const void *data;
        int width;
    } streams[] = {{"POSITION", &corners->position, 3},
                   {"NORMAL", &corners->normal, 3},
                   {"TEXCOORD_0", &corners->uv, material_of(id)->pattern ? 2 : 0},
                   {"COLOR_0", &corners->color, id == FOLIAGE || id == PAINT ? 3 : 0}};
    for (int i = 0; i < COUNT(streams); i++)
        if (streams[i].width > 0)
            json_object_set_new(
                attributes, streams[i].name,
                json_integer(add_floats(g, streams[i].data, stride, vertices, streams[i].width)));
    return json_pack("{sosisO}", "attributes", attributes, "indices", index_accessor, "material",
                     material_index(g, id));
}

int glb_mesh(glb *g)
{
    const shaper *s = g->shaper;
    json_t *mesh = json_object();
    corner *chosen = allocate(MAX_CORNERS, sizeof *chosen);
    for (material_id id = 0; id < MATERIAL_COUNT; id++) {
        int count = 0;
        for (int i = 0; i < s->count; i++)
            if (s->materials[i / 3] == id)
                chosen[count++] = s->corners[i];
        if (count > 0)
            append(mesh, "primitives", primitive(g, id, chosen, count));
    }
    free(chosen);
    reset(g->shaper);
    return append(g->root, "meshes", mesh);
}

int glb_place(glb *g, const char *name, int mesh, vec3s position, float quarters,
              const char *extras)
{
    versors q = glms_quat(quarters * GLM_PI_2f, 0, 1, 0);
    int node =
        append(g->root, "nodes",
               json_pack("{sssis[fff]s[ffff]so*}", "name", name, "mesh", mesh, "translation",
                         position.x, position.y, position.z, "rotation", q.x, q.y, q.z, q.w,
                         "extras", extras ? must(json_loads(extras, 0, NULL), extras) : NULL));
    append(json_array_get(json_object_get(g->root, "scenes"), 0), "nodes", json_integer(node));
    return node;
}

void glb_part(glb *g, const char *name, const char *extras)
{
    glb_place(g, name, glb_mesh(g), glms_vec3_zero(), 0, extras);
}

void glb_animate(glb *g, int node, const char *path, const float *values, int keys, float seconds)
{
    if (!json_object_get(g->root, "animations"))
        append(g->root, "animations", json_object());
    json_t *animation = json_array_get(json_object_get(g->root, "animations"), 0);
    float *times = allocate((size_t)keys, sizeof *times);
    for (int i = 0; i < keys; i++)
        times[i] = seconds * (float)i / (float)(keys - 1);
    int width = strcmp(path, "rotation") == 0 ? 4 : 3;
    int input = add_floats(g, times, sizeof *times, keys, 1);
    int output = add_floats(g, values, (size_t)width * sizeof *values, keys, width);
    free(times);
    int sampler =
        append(animation, "samplers", json_pack("{sisi}", "input", input, "output", output));
    append(animation, "channels",
           json_pack("{sis{siss}}", "sampler", sampler, "target", "node", node, "path", path));
}

static void write_word(FILE *file, size_t word)
{
    for (int shift = 0; shift < 32; shift += 8)
        fputc((uint8_t)(word >> shift), file);
}

void glb_write(glb *g, const char *folder, const char *name)
{
    enum { VERSION = 2, HEADER_BYTES = 12, CHUNK_HEADER_BYTES = 8 };
    fclose(g->binary);
    append(g->root, "buffers", json_pack("{si}", "byteLength", (int)g->size));
    char *text = must(json_dumps(g->root, JSON_COMPACT | JSON_REAL_PRECISION(9)), name), path[4096];
    size_t text_size = (strlen(text) + 3) / 4 * 4;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = must(fopen(path, "wb"), path);
    fputs("glTF", file);
    write_word(file, VERSION);
    write_word(file, HEADER_BYTES + 2 * CHUNK_HEADER_BYTES + text_size + g->size);
    write_word(file, text_size);
    fprintf(file, "JSON%-*s", (int)text_size, text);
    write_word(file, g->size);
    fwrite("BIN", 1, sizeof "BIN", file);
    fwrite(g->bytes, 1, g->size, file);
    bool failed = ferror(file);
    must(fclose(file) != 0 || failed ? NULL : path, path);

    for (int id = 0; id < MATERIAL_COUNT; id++) {
        json_decref(g->materials[id]);
        json_decref(g->textures[id][0]);
        json_decref(g->textures[id][1]);
    }
    json_decref(g->root);
    free(text);
    free(g->bytes);
    free(g->shaper);
}
