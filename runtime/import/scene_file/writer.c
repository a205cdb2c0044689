#include "import/scene_file/writer.h"

#include "format/descriptors.h"
#include "import/model/json_file.h"
#include "import/scene_file/importer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

json_t *sgi_member_in(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!sgi_key_is_given(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

json_t *sgi_entry_in(json_t *owner, const char *list_name, const char *name)
{
    json_t *list = sgi_member_in(owner, list_name, json_array);
    size_t index = sgi_entry_find(list, name);
    if (index == json_array_size(list))
        json_array_append_new(list, json_pack("{so}", "name", json_string_nocheck(name)));
    return json_array_get(list, index);
}

/* A scene file gets no lights and no sky by default, so those of a bare model are written out. */
static bool keep_daylight(sgi_importer *self)
{
    const char *name;
    json_t *claim;
    json_object_foreach(self->light_names, name, claim)
    {
        json_t *keys = sgi_entry_in(self->file.root, "lights", name);
        json_t *whole = sgi_reader_keep(&self->reader, json_object());
        sgi_light_entry light = self->lights.at[sgi_claimed_value(self->light_names, keys)];
        sgi_light_entry plain = sgi_default_light;
        plain.light.type = light.light.type == SGI_LIGHT_POINT ? SGI_LIGHT_SPOT : SGI_LIGHT_POINT;
        if (!sgi_keys_write(sgi_light_keys, &light, &plain, whole) ||
            json_object_update_missing(keys, whole) != 0)
            return false;
    }
    json_object_clear(self->light_names);
    sgi_sky sky = {.struct_size = sizeof sky};
    sgi_level_get_sky(sgi_scene_contents(self->reader.scene), &sky);
    return sgi_write_sky(&sky, sgi_member_in(self->file.root, "sky", json_object));
}

/* An entry that changes a model's light says so, or it would become a light of its own when the
 * model loses that one. Any other light that an edit has removed needs no entry. */
static bool settle_lights(sgi_importer *self)
{
    json_t *list = json_object_get(self->file.root, "lights");
    for (size_t i = json_array_size(list); i-- > 0;) {
        json_t *keys = json_array_get(list, i);
        bool removed = json_is_true(json_object_get(keys, "removed"));
        if (sgi_claimed_value(self->light_names, keys) == SGI_NONE) {
            if (removed && (self->has_daylight || json_object_size(keys) == 2))
                json_array_remove(list, i);
        } else if (!removed && json_object_set_new(keys, "from_model", json_true()) != 0) {
            return false;
        }
    }
    return true;
}

static bool save_camera(const sgi_importer *self, const sgi_camera *camera)
{
    /* The keys that are not numbers here are always written. */
    static const sgi_camera_entry plain = {
        .camera = {.position = {NAN}, .target = {NAN}, .fov = NAN, .up = {0, 1, 0}}};
    json_t *list = sgi_member_in(self->file.root, "cameras", json_array);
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
static sgi_result rebase(sgi_importer *self, const char *base, json_t *keys, const char *key,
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

static sgi_result rebase_objects(sgi_importer *self, const char *base, const json_t *list,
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

static sgi_result rebase_all(sgi_importer *self, const char *path, sgi_error *error)
{
    json_t *root = self->file.root;
    const char *base, *before;
    SGI_TRY(real_folder(&self->reader.heap, path, &base, error));
    SGI_TRY(real_folder(&self->reader.heap, self->file.path, &before, error));
    if (!self->file.bare && strcmp(base, before) == 0)
        return SGI_OK;
    SGI_TRY(rebase(self, base, json_object_get(root, "sky"), "image", error));
    const json_t *lights = json_object_get(root, "lights");
    for (size_t i = 0; i < json_array_size(lights); i++)
        SGI_TRY(rebase(self, base, json_array_get(lights, i), "cookie", error));
    return rebase_objects(self, base, json_object_get(root, "objects"), error);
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

/* Only the models know their own lights, textures and buffers, so they are read again. What they
 * have to say, they said when the scene was opened. */
static sgi_result read_source(sgi_importer *self, const sgi_writing *writing, sgi_error *error)
{
    const sgi_import_desc given = self->reader.desc;
    input_search search = {0};
    bool at_risk = stat(writing->path, &search.output) == 0 && S_ISREG(search.output.st_mode) &&
                   search.output.st_size > 0 && !is_scene_file(writing->path, given.host);
    if (at_risk)
        SGI_TRY(sgi_output_check(writing->path, false, error));
    self->reader.desc.message = NULL;
    self->reader.desc.depends_on = at_risk ? compare_input : NULL;
    self->reader.desc.user = &search;
    sgi_result result = sgi_import_file(self, writing->source, error);
    self->reader.desc = given;
    SGI_REQUIRE(!search.found, SGI_ERROR_IO, "%s: this is an input of %s, so it is kept",
                writing->path, writing->source);
    return result;
}

static sgi_result write_file(sgi_importer *self, const sgi_writing *writing, sgi_error *error)
{
    sgi_camera view;
    if (writing->camera)
        SGI_TRY(sgi_camera_accept(&view, writing->camera, error));
    SGI_TRY(read_source(self, writing, error));
    if (self->has_daylight && !keep_daylight(self))
        return SGI_OUT_OF_MEMORY(error);
    if (writing->amend)
        SGI_TRY(writing->amend(writing->user, &self->reader, self->file.root, error));
    if (!settle_lights(self) || (writing->camera && !save_camera(self, &view)))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(rebase_all(self, writing->path, error));
    return sgi_json_write(self->file.root, writing->path, &self->reader.heap, error);
}

sgi_result sgi_scene_file_write(const sgi_writing *writing, sgi_error *error)
{
    SGI_REQUIRE(writing->source && writing->path, SGI_ERROR_ARGUMENT, "a path is NULL");
    SGI_REQUIRE(!sgi_is_model(writing->path), SGI_ERROR_ARGUMENT,
                "%s: a scene file cannot have a model's name", writing->path);
    sgi_importer self = {0};
    SGI_TRY(sgi_reader_open(&self.reader, writing->desc, error));
    sgi_error unwanted;
    sgi_result result = write_file(&self, writing, error ? error : &unwanted);
    sgi_scene_destroy(self.reader.scene);
    sgi_reader_close(&self.reader);
    return result;
}

sgi_result sgi_scene_file_save(const char *source, const sgi_import_desc *desc,
                               const sgi_camera *camera, const char *path, sgi_error *error)
{
    return sgi_scene_file_write(&(sgi_writing){source, path, desc, camera, NULL, NULL}, error);
}
