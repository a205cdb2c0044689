/* An edit that is part of a scene file. Unlike a path, it can hold any name. */
#include "import/scene_file/scene_file.h"

#include <string.h>

static sgi_result merge_object(sgi_scene_file *file, json_t *object, json_t *part,
                               sgi_error *error);

static sgi_result merge_list(sgi_scene_file *file, json_t *list, const json_t *part,
                             const char *key, sgi_error *error)
{
    for (size_t i = 0; i < json_array_size(part); i++) {
        json_t *keys = json_array_get(part, i);
        SGI_REQUIRE(*sgi_entry_name(keys), SGI_ERROR_FORMAT, "%s[%zu]: it needs a name", key, i);
        json_t *entry = sgi_scene_file_entry(file, list, sgi_entry_name(keys));
        if (!entry)
            return SGI_OUT_OF_MEMORY(error);
        if (json_is_true(json_object_get(keys, "removed")))
            json_object_clear(entry);
        SGI_TRY(merge_object(file, entry, keys, error));
    }
    return SGI_OK;
}

static sgi_result merge_object(sgi_scene_file *file, json_t *object, json_t *part, sgi_error *error)
{
    const char *key;
    json_t *value;
    json_object_foreach(part, key, value)
    {
        if (json_is_null(value)) {
            json_object_del(object, key);
            continue;
        }
        sgi_drop_alternatives(object, key);
        bool is_list = json_is_array(value) && sgi_entry_keys(key);
        json_t *own = json_object_get(object, key);
        if (!(is_list || json_is_object(value)) || !own || json_typeof(own) != json_typeof(value)) {
            own = is_list                 ? json_array()
                  : json_is_object(value) ? json_object()
                                          : json_incref(value);
            if (json_object_set_new_nocheck(object, key, own) != 0)
                return SGI_OUT_OF_MEMORY(error);
        }
        if (is_list)
            SGI_TRY(merge_list(file, own, value, key, error));
        else if (json_is_object(value))
            SGI_TRY(merge_object(file, own, value, error));
    }
    return SGI_OK;
}

sgi_result sgi_scene_file_merge(sgi_scene_file *file, sgi_reader *reader, const char *text,
                                sgi_error *error)
{
    json_error_t fault;
    json_t *part = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    SGI_REQUIRE(part, SGI_ERROR_FORMAT, "it is not JSON: %s", fault.text);
    if (!sgi_reader_keep(reader, part))
        return SGI_OUT_OF_MEMORY(error);
    return merge_object(file, file->root, part, error);
}
