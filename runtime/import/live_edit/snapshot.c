#include "import/live_edit/snapshot.h"

/* Appends an entry with all the table's keys. A name need not be unique in a level, but must here.
 */
static bool add_entry(sgi_reader *reader, json_t *list, json_t *names, const char *name,
                      uint32_t index, const sgi_key *table, const void *fields)
{
    name = sgi_claim_name(&reader->heap, names, name, index);
    json_t *entry = name ? json_pack("{so}", "name", json_string_nocheck(name)) : NULL;
    return json_array_append_new(list, entry) == 0 &&
           json_array_append(json_object_get(names, name), entry) == 0 &&
           sgi_keys_write(table, fields, NULL, entry);
}

json_t *sgi_snapshot_entry(const json_t *names, const json_t *entry)
{
    return json_array_get(json_object_get(names, sgi_entry_name(entry)), 2);
}

static const char *name_or(const sgi_level *level, sgi_kind kind, uint32_t index,
                           const char *fallback)
{
    const char *name = sgi_level_name(level, kind, index);
    return *name ? name : fallback;
}

/* A cookie has no file here, so it is written as `true`, as the sky's image is. */
static bool add_light(sgi_snapshot *self, sgi_reader *reader, const char *name, uint32_t index,
                      const sgi_light_entry *entry)
{
    json_t *list = json_object_get(self->root, "lights");
    return add_entry(reader, list, self->lights, name, index, sgi_light_keys, entry) &&
           (!entry->light.cookie ||
            json_object_set_new(json_array_get(list, json_array_size(list) - 1), "cookie",
                                json_true()) == 0);
}

static bool add_lists(sgi_snapshot *self, sgi_reader *reader, const sgi_runtime *runtime,
                      const sgi_camera *cameras)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    bool ok = sgi_runtime_get_stats(runtime, &stats) == SGI_OK;
    for (uint32_t i = 0; ok && i < stats.light_slots; i++) {
        sgi_light_entry entry = sgi_default_light;
        if (sgi_light_get(runtime, i, &entry.light) == SGI_OK)
            ok = add_light(self, reader, name_or(level, SGI_KIND_LIGHT, i, "light"), i, &entry);
    }
    for (uint32_t i = 1; ok && i < sgi_level_count(level, SGI_KIND_OBJECT); i++) {
        sgi_object_entry entry = sgi_default_object;
        ok = sgi_object_get(runtime, i, &entry.object) == SGI_OK &&
             add_entry(reader, json_object_get(self->root, "objects"), self->objects,
                       name_or(level, SGI_KIND_OBJECT, i, "object"), i, sgi_pose_keys, &entry);
    }
    for (uint32_t i = 0; ok && cameras && i < sgi_level_count(level, SGI_KIND_CAMERA); i++)
        ok = add_entry(reader, json_object_get(self->root, "cameras"), self->cameras,
                       name_or(level, SGI_KIND_CAMERA, i, "camera"), i, sgi_camera_keys,
                       &(sgi_camera_entry){cameras[i], NULL});
    return ok;
}

sgi_result sgi_snapshot_take(sgi_snapshot *snapshot, sgi_reader *reader, const sgi_runtime *runtime,
                             const sgi_camera *cameras, sgi_error *error)
{
    sgi_settings settings = {.struct_size = sizeof settings};
    sgi_sky sky = {.struct_size = sizeof sky};
    SGI_TRY(sgi_settings_get(runtime, &settings));
    SGI_TRY(sgi_sky_get(runtime, &sky, NULL));
    json_t *root =
        sgi_reader_keep(reader, json_pack("{s{} s{sb} s[] s[] s[]}", "settings", "sky", "image",
                                          true, "objects", "lights", "cameras"));
    *snapshot = (sgi_snapshot){root, sgi_reader_keep(reader, json_object()),
                               sgi_reader_keep(reader, json_object()),
                               sgi_reader_keep(reader, json_object())};
    if (!root || !snapshot->lights || !snapshot->cameras || !snapshot->objects ||
        !sgi_keys_write(sgi_settings_keys, &settings, &(sgi_settings){0},
                        json_object_get(root, "settings")) ||
        !sgi_write_sky(&sky, json_object_get(root, "sky")) ||
        !add_lists(snapshot, reader, runtime, cameras))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}
