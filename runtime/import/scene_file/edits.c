/* "PATH=JSON" replaces the value at a path, and makes the parents that are missing. */
#include "import/scene_file/scene_file.h"

#include <ctype.h>
#include <string.h>

typedef struct edit {
    sgi_scene_file *file;
    sgi_reader *reader;
    json_t *value; /* null removes what is there */
} edit;

const sgi_key *sgi_entry_keys(const char *list)
{
    return strcmp(list, "objects") == 0     ? sgi_object_keys
           : strcmp(list, "nodes") == 0     ? sgi_node_keys
           : strcmp(list, "renderers") == 0 ? sgi_renderer_keys
           : strcmp(list, "lights") == 0    ? sgi_light_keys
           : strcmp(list, "cameras") == 0   ? sgi_camera_keys
                                            : NULL;
}

/* A name may hold dots, as Blender's "Lamp.001" does. It is the longest that the list has, if a
 * key follows that; or else it runs up to a known key. */
static size_t name_length(const edit *self, const json_t *list, const sgi_key *keys,
                          const char *path)
{
    size_t longest = 0, total = strlen(path);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = sgi_entry_name(json_array_get(list, i));
        size_t length = strlen(name);
        if (strncmp(path, name, length) == 0 &&
            (!path[length] || (path[length] == '.' && !isdigit((unsigned char)path[length + 1]))))
            longest = SGI_MAX(longest, length);
    }
    if (longest)
        return longest;
    for (const char *dot = path; (dot = strchr(dot, '.')); dot++)
        if (sgi_keys_find(keys, dot + 1, strcspn(dot + 1, ".")))
            return (size_t)(dot - path);
    const char *last = strrchr(path, '.');
    return last && !json_is_object(self->value) && !json_is_null(self->value)
               ? (size_t)(last - path)
               : total;
}

void sgi_drop_alternatives(json_t *object, const char *key)
{
    static const char *const rivals[][2] = {
        {"color", "image"},  {"color", "zenith"},      {"color", "horizon"},
        {"color", "ground"}, {"image", "zenith"},      {"image", "horizon"},
        {"image", "ground"}, {"positions", "spacing"}, {"static", "dynamic"}};
    for (size_t i = 0; i < SGI_COUNT_OF(rivals); i++)
        for (int side = 0; side < 2; side++)
            if (strcmp(key, rivals[i][side]) == 0)
                json_object_del(object, rivals[i][!side]);
}

static sgi_result edit_object(const edit *self, json_t *object, const char *path, sgi_error *error);

static sgi_result replace_entry(const edit *self, json_t *list, const char *name, sgi_error *error)
{
    size_t index = sgi_entry_find(list, name);
    if (json_is_null(self->value)) {
        SGI_REQUIRE(json_array_remove(list, index) == 0, SGI_ERROR_FORMAT, "there is no \"%s\"",
                    name);
        return SGI_OK;
    }
    SGI_REQUIRE(json_is_object(self->value), SGI_ERROR_FORMAT, "expected an object, {...}");
    if ((!sgi_key_is_given(self->value, "name") &&
         json_object_set_new(self->value, "name", json_string_nocheck(name)) != 0) ||
        (index < json_array_size(list) ? json_array_set(list, index, self->value)
                                       : json_array_append(list, self->value)) != 0)
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}

static sgi_result edit_list(const edit *self, json_t *list, const sgi_key *keys, const char *path,
                            sgi_error *error)
{
    size_t length = name_length(self, list, keys, path);
    SGI_REQUIRE(length, SGI_ERROR_FORMAT, "the path has an empty part");
    const char *name = sgi_text(&self->reader->heap, "%.*s", (int)length, path);
    if (!name)
        return SGI_OUT_OF_MEMORY(error);
    if (!path[length])
        return replace_entry(self, list, name, error);
    json_t *entry = sgi_scene_file_entry(self->file, list, name);
    return entry ? edit_object(self, entry, path + length + 1, error) : SGI_OUT_OF_MEMORY(error);
}

static sgi_result edit_object(const edit *self, json_t *object, const char *path, sgi_error *error)
{
    size_t length = strcspn(path, ".");
    SGI_REQUIRE(length, SGI_ERROR_FORMAT, "the path has an empty part");
    const char *key = sgi_text(&self->reader->heap, "%.*s", (int)length, path);
    if (!key)
        return SGI_OUT_OF_MEMORY(error);
    if (!path[length]) {
        if (!json_is_null(self->value))
            sgi_drop_alternatives(object, key);
        return json_object_set_nocheck(object, key, self->value) == 0 ? SGI_OK
                                                                      : SGI_OUT_OF_MEMORY(error);
    }
    const sgi_key *keys = sgi_entry_keys(key);
    if (!sgi_key_is_given(object, key) &&
        json_object_set_new_nocheck(object, key, keys ? json_array() : json_object()) != 0)
        return SGI_OUT_OF_MEMORY(error);
    json_t *child = json_object_get(object, key);
    if (keys && json_is_array(child))
        return edit_list(self, child, keys, path + length + 1, error);
    SGI_REQUIRE(json_is_object(child), SGI_ERROR_FORMAT, "%s has no keys; set it whole", key);
    return edit_object(self, child, path + length + 1, error);
}

static sgi_result apply(edit *self, const char *text, sgi_error *error)
{
    enum { MOST_DOTS = 512 }; /* each may be a step of recursion */
    const char *equals = strchr(text, '=');
    SGI_REQUIRE(equals, SGI_ERROR_FORMAT, "expected PATH=JSON");
    size_t dots = 0;
    for (const char *at = text; at < equals; at++)
        dots += *at == '.';
    SGI_REQUIRE(dots <= MOST_DOTS, SGI_ERROR_FORMAT, "the path has more than %d parts", MOST_DOTS);
    json_error_t fault;
    json_t *value = json_loads(equals + 1, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    /* A shell takes the quotes off a word or a file's name. */
    if (!value && (isalpha((unsigned char)equals[1]) || equals[1] == '.' || equals[1] == '/'))
        value = json_string_nocheck(equals + 1);
    SGI_REQUIRE(value, SGI_ERROR_FORMAT, "the value is not JSON: %s", fault.text);
    self->value = sgi_reader_keep(self->reader, value);
    const char *path = sgi_text(&self->reader->heap, "%.*s", (int)(equals - text), text);
    if (!self->value || !path)
        return SGI_OUT_OF_MEMORY(error);
    return edit_object(self, self->file->root, path, error);
}

sgi_result sgi_scene_file_edit(sgi_scene_file *file, sgi_reader *reader, sgi_error *error)
{
    file->implied = sgi_reader_keep(reader, json_array());
    if (!file->implied)
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < reader->desc.edit_count; i++) {
        const char *text = reader->desc.edits[i];
        bool is_part = text[strspn(text, " \t\r\n")] == '{';
        sgi_result result = is_part ? sgi_scene_file_merge(file, reader, text, error)
                                    : apply(&(edit){file, reader, NULL}, text, error);
        if (result != SGI_OK) {
            /* A long value is left out, to leave room for the cause. */
            enum { LONGEST_SHOWN = 200 };
            size_t shown =
                is_part || strlen(text) <= LONGEST_SHOWN ? LONGEST_SHOWN : strcspn(text, "=");
            sgi_error_prefix(error, "--set %.*s", (int)shown, text);
            return result;
        }
    }
    return sgi_scene_file_name_entries(file, reader, error);
}

json_t *sgi_scene_file_entry(sgi_scene_file *file, json_t *list, const char *name)
{
    json_t *entry = json_array_get(list, sgi_entry_find(list, name));
    if (entry)
        return entry;
    entry = json_pack("{so}", "name", json_string_nocheck(name));
    return json_array_append_new(list, entry) == 0 && json_array_append(file->implied, entry) == 0
               ? entry
               : NULL;
}

bool sgi_scene_file_implies(const sgi_scene_file *file, const json_t *entry)
{
    for (size_t i = 0; i < json_array_size(file->implied); i++)
        if (json_array_get(file->implied, i) == entry)
            return true;
    return false;
}
