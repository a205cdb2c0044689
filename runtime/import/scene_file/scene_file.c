#include "import/scene_file/scene_file.h"

#include <string.h>

bool sgi_is_gltf(const char *path)
{
    return sgi_path_has_extension(path, ".gltf") || sgi_path_has_extension(path, ".glb");
}

bool sgi_is_model(const char *path)
{
    return sgi_is_gltf(path) || sgi_path_has_extension(path, ".obj") ||
           sgi_path_has_extension(path, ".fbx");
}

const char *sgi_entry_name(const json_t *entry)
{
    const char *name = json_string_value(json_object_get(entry, "name"));
    return name ? name : "";
}

size_t sgi_entry_find(const json_t *list, const char *name)
{
    size_t index = 0;
    while (index < json_array_size(list) &&
           strcmp(sgi_entry_name(json_array_get(list, index)), name) != 0)
        index++;
    return index;
}

const char *sgi_claim_name(sgi_heap *heap, json_t *taken, const char *wanted, uint32_t value)
{
    /* Each key holds [value, how often it has been asked for], so that a repeat costs one step. */
    json_t *asked = json_array_get(json_object_get(taken, wanted), 1);
    const char *name = wanted;
    while (name && json_object_get(taken, name)) {
        json_integer_set(asked, json_integer_value(asked) + 1);
        name = sgi_text(heap, "%s %lld", wanted, (long long)json_integer_value(asked));
    }
    if (!name ||
        json_object_set_new_nocheck(taken, name, json_pack("[Ii]", (json_int_t)value, 1)) != 0)
        return NULL;
    return name;
}

uint32_t sgi_claimed_value(const json_t *taken, const json_t *entry)
{
    const json_t *claim = json_object_get(taken, sgi_entry_name(entry));
    return claim ? (uint32_t)json_integer_value(json_array_get(claim, 0)) : SGI_NONE;
}

static const char *default_name(sgi_heap *heap, const json_t *entry, const char *kind)
{
    const char *model = json_string_value(json_object_get(entry, "model"));
    return model && *sgi_path_name(model) ? sgi_path_stem(heap, model) : kind;
}

static sgi_result name_entries(sgi_reader *reader, json_t *root, const char *key, const char *kind,
                               sgi_error *error)
{
    json_t *list = json_object_get(root, key), *taken = sgi_reader_keep(reader, json_object()),
           *entry;
    size_t i;
    json_array_foreach(list, i, entry)
    {
        const char *name = sgi_entry_name(entry);
        SGI_REQUIRE(json_is_object(entry), SGI_ERROR_FORMAT, "%s[%zu]: expected an object, {...}",
                    key, i);
        SGI_REQUIRE(*name || !sgi_key_is_given(entry, "name"), SGI_ERROR_FORMAT,
                    "%s[%zu].name: expected text in quotes that is not empty", key, i);
        SGI_REQUIRE(!json_object_get(taken, name), SGI_ERROR_FORMAT,
                    "%s[%zu].name: there is already one named \"%s\"", key, i, name);
        if (*name && !sgi_claim_name(&reader->heap, taken, name, 0))
            return SGI_OUT_OF_MEMORY(error);
    }
    json_array_foreach(list, i, entry)
    {
        if (*sgi_entry_name(entry))
            continue;
        const char *name = default_name(&reader->heap, entry, kind);
        name = name ? sgi_claim_name(&reader->heap, taken, name, 0) : NULL;
        if (!name || json_object_set_new(entry, "name", json_string_nocheck(name)) != 0)
            return SGI_OUT_OF_MEMORY(error);
    }
    return SGI_OK;
}

sgi_result sgi_scene_file_name_entries(const sgi_scene_file *file, sgi_reader *reader,
                                       sgi_error *error)
{
    static const char *const lists[][2] = {
        {"objects", "object"}, {"lights", "light"}, {"cameras", "camera"}};
    for (size_t i = 0; i < SGI_COUNT_OF(lists); i++) {
        sgi_result result = name_entries(reader, file->root, lists[i][0], lists[i][1], error);
        if (result != SGI_OK) {
            sgi_error_prefix(error, "%s", file->path);
            return result;
        }
    }
    return SGI_OK;
}

static sgi_result parse(sgi_scene_file *file, sgi_reader *reader, sgi_error *error)
{
    if (file->bare) {
        json_t *model = json_string_nocheck(sgi_path_name(file->path));
        file->root = sgi_reader_keep(reader, json_pack("{s[{so}]}", "objects", "model", model));
        return file->root ? SGI_OK : SGI_OUT_OF_MEMORY(error);
    }
    sgi_bytes text;
    SGI_TRY(sgi_reader_load(reader, &reader->heap, file->path, &text, error));
    const char *start = (const char *)sgi_without_bom(text).at;
    SGI_REQUIRE(
        sgi_path_has_extension(file->path, ".json") || start[strspn(start, " \t\r\n")] == '{',
        SGI_ERROR_FORMAT, "%s: neither a scene file nor a glTF, GLB, OBJ or FBX model", file->path);
    return sgi_reader_parse(reader, file->path, text, JSON_REJECT_DUPLICATES, &file->root, error);
}

/* Reports each file that a key names, at any depth. False if memory runs out. */
static bool name_files(const sgi_scene_file *file, sgi_reader *reader, json_t *json)
{
    for (size_t i = 0; i < json_array_size(json); i++)
        if (!name_files(file, reader, json_array_get(json, i)))
            return false;
    const char *key;
    json_t *value;
    json_object_foreach(json, key, value)
    {
        if (json_string_length(value) &&
            (strcmp(key, "model") == 0 || strcmp(key, "image") == 0 ||
             strcmp(key, "shadowmask") == 0 || strcmp(key, "cookie") == 0)) {
            char *path = sgi_path_resolve(&reader->heap, file->path, json_string_value(value));
            if (!path)
                return false;
            sgi_reader_depend(reader, path);
            sgi_free(&reader->heap, path);
        }
        if (!name_files(file, reader, value))
            return false;
    }
    return true;
}

sgi_result sgi_scene_file_open(sgi_scene_file *file, sgi_reader *reader, const char *path,
                               sgi_error *error)
{
    *file = (sgi_scene_file){.path = path, .bare = sgi_is_model(path)};
    SGI_TRY(parse(file, reader, error));
    SGI_TRY(sgi_scene_file_name_entries(file, reader, error));
    /* An edit, or an entry of `nodes`, may take the place of a file that is still the user's. */
    if (reader->desc.depends_on && !name_files(file, reader, file->root))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_scene_file_edit(file, reader, error));
    if (reader->desc.depends_on && reader->desc.edit_count && !name_files(file, reader, file->root))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}
