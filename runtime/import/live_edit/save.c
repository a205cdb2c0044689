/* Writes a scene file again, with what has changed in the running level. Only changes are written:
 * the level holds the baker's choices too, such as modes after a fall-back. */
#include "format/descriptors.h"
#include "import/live_edit/changes.h"
#include "import/live_edit/snapshot.h"
#include "import/model/json_file.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct saver {
    sgi_reader reader;
    sgi_scene_file file;
    const sgi_runtime *runtime;
    const sgi_level *level;
    sgi_snapshot now;
} saver;

/* The member of that name, made if it is missing. NULL if memory runs out. */
static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!sgi_key_is_given(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static json_t *entry_in(json_t *owner, const char *list_name, const char *name)
{
    json_t *list = member(owner, list_name, json_array);
    size_t index = sgi_entry_find(list, name);
    if (index == json_array_size(list))
        json_array_append_new(list, json_pack("{so}", "name", json_string_nocheck(name)));
    return json_array_get(list, index);
}

static bool save_settings(const saver *self)
{
    sgi_settings baked = {.struct_size = sizeof baked}, now = baked;
    sgi_level_get_settings(self->level, &baked);
    sgi_settings_get(self->runtime, &now);
    json_t *keys = member(self->file.root, "settings", json_object);
    if (!sgi_keys_write(sgi_settings_keys, &now, &baked, keys))
        return false;
    if (now.shadow_distance == 0.0f)
        json_object_del(keys, "shadow_distance");
    if (json_object_size(keys) == 0)
        json_object_del(self->file.root, "settings");
    return true;
}

static bool save_sky(const saver *self)
{
    sgi_sky sky = {.struct_size = sizeof sky};
    sgi_sky_get(self->runtime, &sky, NULL);
    json_t *keys = member(self->file.root, "sky", json_object);
    json_t *mode = json_incref(json_object_get(keys, "mode"));
    bool written = sgi_write_sky(&sky, keys);
    json_object_del(keys, "mode");
    return (!mode || json_object_set_new(keys, "mode", mode) == 0) && written;
}

/* The file of a light's cookie, if the scene file has named one for that image. */
static json_t *file_of_cookie(saver *self, uint32_t image)
{
    const char *name = sgi_level_name(self->level, SGI_KIND_IMAGE, image);
    for (uint32_t i = 0; *name && i < sgi_level_count(self->level, SGI_KIND_LIGHT); i++) {
        sgi_light light = {.struct_size = sizeof light};
        if (sgi_level_get_light(self->level, i, &light) == SGI_OK && light.cookie == image)
            return json_string(name);
    }
    return NULL;
}

/* A new light is written whole. So is a bare model's, since a scene file gets no sun by default. */
static bool save_light(saver *self, json_t *whole)
{
    uint32_t index = sgi_claimed_value(self->now.lights, whole);
    sgi_light_entry baked = sgi_default_light, now = sgi_default_light;
    bool is_new = sgi_level_get_light(self->level, index, &baked.light) != SGI_OK;
    sgi_light_get(self->runtime, index, &now.light);
    json_t *changed = sgi_reader_keep(&self->reader, json_object());
    if (!sgi_keys_write(sgi_light_keys, &now, &baked, changed))
        return false;
    json_object_del(whole, "cookie");
    if (now.light.cookie != baked.light.cookie) {
        json_t *file = now.light.cookie ? file_of_cookie(self, now.light.cookie) : json_null();
        if (!file)
            sgi_reader_say(&self->reader, SGI_SEVERITY_WARNING,
                           "lights.%s.cookie: it is not saved, since its image has no file",
                           sgi_entry_name(whole));
        if (file && json_object_set_new(changed, "cookie", file) != 0)
            return false;
    }
    if (!is_new && !self->file.bare && json_object_size(changed) == 0)
        return true;
    json_t *keys = entry_in(self->file.root, "lights", sgi_entry_name(whole));
    json_object_del(whole, "mode");
    json_object_del(whole, "shadowmask_channel");
    if ((is_new || self->file.bare) && json_object_update_missing(keys, whole) != 0)
        return false;
    return json_object_update(keys, changed) == 0;
}

static bool save_lights(saver *self)
{
    const json_t *lights = json_object_get(self->now.root, "lights");
    for (size_t i = 0; i < json_array_size(lights); i++)
        if (!save_light(self, json_array_get(lights, i)))
            return false;
    /* A model's own light would come back if its entry went, so a removed one is put out instead.
     */
    for (uint32_t i = 0; i < sgi_level_count(self->level, SGI_KIND_LIGHT); i++) {
        sgi_light light = {.struct_size = sizeof light};
        if (sgi_light_get(self->runtime, i, &light) != SGI_OK &&
            json_object_set_new(
                entry_in(self->file.root, "lights", sgi_level_name(self->level, SGI_KIND_LIGHT, i)),
                "intensity", json_integer(0)) != 0)
            return false;
    }
    return true;
}

/* A renderer is named "object/node". One whose node's name is taken already gets a number after
 * it, and cannot have an entry of its own. */
static const char *node_of(saver *self, uint32_t renderer, const char *object)
{
    const char *name = sgi_level_name(self->level, SGI_KIND_RENDERER, renderer);
    size_t skip = strlen(object);
    if (strncmp(name, object, skip) != 0 || name[skip] != '/')
        return NULL;
    const char *space = strrchr(name + skip, ' ');
    if (space && space[1] && !space[1 + strspn(space + 1, "0123456789")]) {
        const char *first = sgi_text(&self->reader.heap, "%.*s", (int)(space - name), name);
        if (sgi_level_find(self->level, SGI_KIND_RENDERER, first) != SGI_NONE)
            return NULL;
    }
    return strcmp(name + skip + 1, "node") != 0 ? name + skip + 1 : NULL;
}

/* On the object if its renderers agree, and otherwise on the nodes of the dynamic ones. */
static bool save_flag(saver *self, json_t *keys, const struct sgi_flag_key *key,
                      const uint32_t *renderers, uint32_t count)
{
    sgi_renderer baked = {.struct_size = sizeof baked}, now = baked;
    uint32_t flagged = 0;
    bool changed = false;
    for (uint32_t i = 0; i < count; i++) {
        if (sgi_level_get_renderer(self->level, renderers[i], &baked) != SGI_OK) {
            count = i; /* added ones come last */
            break;
        }
        sgi_renderer_get(self->runtime, renderers[i], &now);
        flagged += sgi_has_flag(&now, key->flag);
        changed |= sgi_has_flag(&now, key->flag) != sgi_has_flag(&baked, key->flag);
    }
    if (!changed)
        return true;
    if (flagged == 0 || flagged == count) {
        const json_t *nodes = json_object_get(keys, "nodes");
        for (size_t i = 0; i < json_array_size(nodes); i++)
            json_object_del(json_array_get(nodes, i), key->name);
        return json_object_set_new(keys, key->name, json_boolean(!flagged)) == 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        sgi_renderer_get(self->runtime, renderers[i], &now);
        const char *node = now.dynamic ? node_of(self, renderers[i], sgi_entry_name(keys)) : NULL;
        if (node && json_object_set_new(entry_in(keys, "nodes", node), key->name,
                                        json_boolean(!sgi_has_flag(&now, key->flag))) != 0)
            return false;
    }
    return true;
}

static bool save_flags(saver *self, json_t *keys, uint32_t object)
{
    uint32_t count = sgi_renderer_list(self->runtime, object, NULL, 0);
    uint32_t *renderers = SGI_NEW(&self->reader.heap, uint32_t, count);
    bool saved = renderers != NULL;
    sgi_renderer_list(self->runtime, object, renderers, count);
    for (int i = 0; saved && i < SGI_FLAG_KEYS; i++)
        saved = save_flag(self, keys, &sgi_flag_keys[i], renderers, count);
    sgi_free(&self->reader.heap, renderers);
    return saved;
}

static sgi_result save_objects(saver *self, sgi_error *error)
{
    const json_t *objects = json_object_get(self->file.root, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++) {
        json_t *keys = json_array_get(objects, i);
        sgi_object_entry written = sgi_default_object, now = sgi_default_object;
        SGI_TRY(sgi_read_object(keys, &written, error));
        uint32_t object = sgi_claimed_value(self->now.objects, keys);
        if (sgi_object_get(self->runtime, object, &now.object) == SGI_OK &&
            (!sgi_keys_write(sgi_pose_keys, &now, &written, keys) ||
             !save_flags(self, keys, object)))
            return SGI_OUT_OF_MEMORY(error);
    }
    return SGI_OK;
}

static bool save_camera(const saver *self, const sgi_camera *camera)
{
    /* The keys that are not numbers here are always written. */
    static const sgi_camera_entry plain = {
        .camera = {.position = {NAN}, .target = {NAN}, .fov = NAN, .up = {0, 1, 0}}};
    json_t *list = member(self->file.root, "cameras", json_array);
    json_array_remove(list, sgi_entry_find(list, "view"));
    return json_array_insert_new(list, 0, json_pack("{ss}", "name", "view")) == 0 &&
           sgi_keys_write(sgi_camera_keys, &(sgi_camera_entry){*camera, NULL}, &plain,
                          json_array_get(list, 0));
}

/* The folder that a file lies in: absolute, without links, and ending with a slash. */
static sgi_result real_folder(sgi_heap *heap, const char *path, const char **folder,
                              sgi_error *error)
{
    const char *written = sgi_path_resolve(heap, path, ".");
    char *real = written ? realpath(written, NULL) : NULL;
    SGI_REQUIRE(real || !written, SGI_ERROR_IO, "%s: %s", path, strerror(errno));
    *folder = real ? sgi_text(heap, "%s%s", real, strcmp(real, "/") == 0 ? "" : "/") : NULL;
    free(real);
    return *folder ? SGI_OK : SGI_OUT_OF_MEMORY(error);
}

/* Makes a file's name lead from the folder `base`: upward, unless they share only the root. */
static sgi_result rebase(saver *self, const char *base, json_t *keys, const char *key,
                         sgi_error *error)
{
    sgi_heap *heap = &self->reader.heap;
    const char *reference = json_string_value(json_object_get(keys, key)), *folder;
    if (!reference || *reference == '/')
        return SGI_OK;
    const char *path = sgi_path_resolve(heap, self->file.path, reference);
    SGI_TRY(path ? real_folder(heap, path, &folder, error) : SGI_OUT_OF_MEMORY(error));
    size_t shared = 0;
    for (size_t i = 0; base[i] && base[i] == folder[i]; i++)
        shared = base[i] == '/' ? i + 1 : shared;
    shared = shared == 1 && base[1] ? 0 : shared;
    const char *rebased = sgi_text(heap, "%s%s", folder + shared, sgi_path_name(path));
    for (const char *at = base + shared; shared && rebased && *at; at++)
        rebased = *at == '/' ? sgi_text(heap, "../%s", rebased) : rebased;
    SGI_REQUIRE(rebased && json_object_set_new(keys, key, json_string(rebased)) == 0,
                SGI_ERROR_FORMAT, "%s: a scene file cannot hold this name, which is not UTF-8",
                path);
    return SGI_OK;
}

static sgi_result rebase_objects(saver *self, const char *base, const json_t *list,
                                 sgi_error *error)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_t *keys = json_array_get(list, i), *lightmap = json_object_get(keys, "lightmap");
        SGI_TRY(rebase(self, base, keys, "model", error));
        SGI_TRY(rebase(self, base, lightmap, "image", error));
        SGI_TRY(rebase(self, base, lightmap, "shadowmask", error));
        SGI_TRY(rebase_objects(self, base, json_object_get(keys, "nodes"), error));
    }
    return SGI_OK;
}

static sgi_result save(saver *self, const char *source, const sgi_camera *camera, const char *path,
                       sgi_error *error)
{
    SGI_TRY(sgi_scene_file_open(&self->file, &self->reader, source, error));
    json_t *root = self->file.root;
    SGI_TRY(sgi_blame(source, sgi_keys_read(sgi_root_keys, root, "", &(sgi_root_entry){0}, error),
                      error));
    SGI_TRY(sgi_snapshot_take(&self->now, &self->reader, self->runtime, NULL, error));
    SGI_TRY(sgi_blame(source, save_objects(self, error), error));
    if (!save_settings(self) || !save_sky(self) || !save_lights(self) ||
        (camera && !save_camera(self, camera)))
        return SGI_OUT_OF_MEMORY(error);
    const char *base;
    SGI_TRY(real_folder(&self->reader.heap, path, &base, error));
    SGI_TRY(rebase(self, base, json_object_get(root, "sky"), "image", error));
    const json_t *lights = json_object_get(root, "lights");
    for (size_t i = 0; i < json_array_size(lights); i++)
        SGI_TRY(rebase(self, base, json_array_get(lights, i), "cookie", error));
    SGI_TRY(rebase_objects(self, base, json_object_get(root, "objects"), error));
    return sgi_json_write(root, path, &self->reader.heap, error);
}

static bool is_scene_file(const char *path, const sgi_host *host)
{
    sgi_reader reader;
    sgi_scene_file file;
    sgi_error unused;
    if (sgi_reader_open(&reader, &(sgi_import_desc){sizeof(sgi_import_desc), .host = host},
                        &unused) != SGI_OK)
        return false;
    bool is_scene =
        sgi_scene_file_open(&file, &reader, path, &unused) == SGI_OK &&
        sgi_keys_read(sgi_root_keys, file.root, "", &(sgi_root_entry){0}, &unused) == SGI_OK;
    sgi_reader_close(&reader);
    return is_scene;
}

typedef struct input_search {
    struct stat output;
    bool found;
} input_search;

static void compare_input(void *user, const char *path)
{
    input_search *search = user;
    struct stat input;
    search->found |= stat(path, &input) == 0 && input.st_dev == search->output.st_dev &&
                     input.st_ino == search->output.st_ino;
}

/* Only the models know their textures and buffers, so they are read again if the output is a file
 * that could be one. */
static sgi_result check_output(const sgi_reader *reader, const char *source, const char *path,
                               sgi_error *error)
{
    input_search search = {0};
    if (stat(path, &search.output) != 0 || !S_ISREG(search.output.st_mode) ||
        search.output.st_size == 0 || is_scene_file(path, reader->desc.host))
        return SGI_OK;
    SGI_TRY(sgi_output_check(path, false, error));
    sgi_import_desc desc = reader->desc;
    desc.struct_size = sizeof desc;
    desc.message = NULL;
    desc.depends_on = compare_input;
    desc.user = &search;
    sgi_scene *scene = NULL;
    sgi_result result = sgi_scene_import(source, &desc, &scene, error);
    sgi_scene_destroy(scene);
    SGI_REQUIRE(!search.found, SGI_ERROR_IO, "%s: this is an input of %s, so it is kept", path,
                source);
    return result;
}

sgi_result sgi_runtime_save_scene(const sgi_runtime *runtime, const char *source,
                                  const sgi_import_desc *desc, const sgi_camera *camera,
                                  const char *path, sgi_error *error)
{
    SGI_REQUIRE(runtime && source && path, SGI_ERROR_ARGUMENT, "the runtime or a path is NULL");
    SGI_REQUIRE(!sgi_is_model(path), SGI_ERROR_ARGUMENT,
                "%s: a scene file cannot have a model's name", path);
    sgi_camera view;
    if (camera)
        SGI_TRY(sgi_camera_accept(&view, camera, error));
    saver self = {.runtime = runtime, .level = sgi_runtime_level(runtime)};
    SGI_TRY(sgi_reader_open(&self.reader, desc, error));
    sgi_result result = check_output(&self.reader, source, path, error);
    if (result == SGI_OK)
        result = save(&self, source, camera ? &view : NULL, path, error);
    sgi_reader_close(&self.reader);
    return result;
}
