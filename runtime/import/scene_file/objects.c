#include "import/fbx/fbx.h"
#include "import/gltf/gltf.h"
#include "import/obj/obj.h"
#include "import/scene_file/importer.h"

#include <sys/stat.h>

typedef struct library {
    SGI_ARRAY(sgi_model) models;
    json_t *by_file;                      /* from a file's identity to its index in `models` */
    uint64_t renderers, nodes, triangles; /* of the entries so far */
} library;

static sgi_result read_model(sgi_reader *reader, const char *path, sgi_model *model,
                             sgi_error *error)
{
    SGI_REQUIRE(sgi_is_model(path), SGI_ERROR_FORMAT, "%s: not a .gltf, .glb, .obj or .fbx file",
                path);
    SGI_TRY(sgi_model_init(model, reader, path, error));
    if (sgi_path_has_extension(path, ".obj"))
        return sgi_obj_read(reader, model, error);
    if (!sgi_is_gltf(path))
        return sgi_fbx_read(reader, model, error);
    SGI_TRY(sgi_gltf_read(reader, model, error));
    SGI_REQUIRE(!sgi_model_is_empty(model), SGI_ERROR_FORMAT, "%s: it has no triangles", path);
    return SGI_OK;
}

/* Two spellings of a path lead to one model. */
static const char *identify(sgi_heap *heap, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return path;
    return sgi_text(heap, "%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static sgi_result find_model(sgi_importer *importer, library *self, const char *reference,
                             uint32_t *index, sgi_error *error)
{
    sgi_heap *heap = &importer->reader.heap;
    const char *path =
        importer->file.bare && strcmp(reference, sgi_path_name(importer->file.path)) == 0
            ? importer->file.path
            : sgi_path_resolve(heap, importer->file.path, reference);
    const char *identity = path ? identify(heap, path) : NULL;
    if (!identity)
        return SGI_OUT_OF_MEMORY(error);
    const json_t *known = json_object_get(self->by_file, identity);
    *index = known ? (uint32_t)json_integer_value(known) : self->models.count;
    if (known)
        return SGI_OK;
    if (!SGI_RESIZE(heap, self->models, *index + 1) ||
        json_object_set_new_nocheck(self->by_file, identity, json_integer(*index)) != 0)
        return SGI_OUT_OF_MEMORY(error);
    return read_model(&importer->reader, path, &self->models.at[*index], error);
}

/* A few entries of a large model can be past the limits, so all are counted before any is placed.
 */
static sgi_result count_use(library *self, const sgi_level *contents, const sgi_model *model,
                            sgi_error *error)
{
    /* Placing a model visits all its nodes, also those that draw nothing. */
    const uint64_t most_nodes = (uint64_t)16 * SGI_MAX_RENDERERS;
    self->renderers += model->parts.count + model->cameras.count;
    self->nodes += model->nodes.count + model->tracks.count;
    for (uint32_t i = 0; i < model->parts.count; i++) {
        sgi_mesh mesh = {.struct_size = sizeof mesh};
        SGI_TRY(sgi_level_get_mesh(contents, model->parts.at[i].mesh, &mesh));
        self->triangles += mesh.triangle_count;
    }
    SGI_REQUIRE(self->renderers <= SGI_MAX_RENDERERS && self->nodes <= most_nodes, SGI_ERROR_LIMIT,
                "the scene is past the limit of %u renderers, or of 16 times as many nodes",
                SGI_MAX_RENDERERS);
    SGI_REQUIRE(self->triangles <= SGI_MAX_TRIANGLES, SGI_ERROR_LIMIT,
                "the scene is past the limit of %u triangles", SGI_MAX_TRIANGLES);
    return SGI_OK;
}

static sgi_result check_entry(const sgi_importer *importer, json_t *keys, sgi_error *error)
{
    sgi_object_entry entry = sgi_default_object;
    SGI_TRY(sgi_read_object(keys, &entry, error));
    SGI_REQUIRE(entry.model, SGI_ERROR_FORMAT, "objects.%s: %s needs a \"model\"", entry.name,
                sgi_scene_file_implies(&importer->file, keys)
                    ? "there is no object of that name, and a new one"
                    : "it");
    sgi_material unused = {0};
    return sgi_keys_read(sgi_material_keys, entry.material,
                         sgi_where_is(sgi_where_is("objects", entry.name).path, "material").path,
                         &unused, error);
}

static sgi_result index_renderer_keys(sgi_importer *importer, sgi_error *error)
{
    importer->renderer_keys = sgi_reader_keep(&importer->reader, json_object());
    for (size_t i = 0; i < json_array_size(importer->root.renderers); i++) {
        json_t *keys = json_array_get(importer->root.renderers, i);
        const char *name = sgi_entry_name(keys);
        SGI_REQUIRE(*name, SGI_ERROR_FORMAT, "renderers[%zu]: it needs a name", i);
        SGI_REQUIRE(!json_object_get(importer->renderer_keys, name), SGI_ERROR_FORMAT,
                    "renderers[%zu].name: there is already one named \"%s\"", i, name);
        if (json_object_set_nocheck(importer->renderer_keys, name, keys) != 0)
            return SGI_OUT_OF_MEMORY(error);
    }
    return SGI_OK;
}

/* The viewer writes these entries, and the model may have lost the node since. */
static void report_unmet_renderers(sgi_importer *importer)
{
    const char *name;
    json_t *keys;
    json_object_foreach(importer->renderer_keys, name, keys)
    {
        sgi_reader_say(&importer->reader, SGI_SEVERITY_WARNING,
                       "%s: renderers.%s is ignored: there is no renderer of that name",
                       importer->file.path, name);
    }
}

/* `models` has each entry's index in the library. */
static sgi_result place_all(sgi_importer *importer, const library *self, const uint32_t *models,
                            sgi_error *error)
{
    sgi_reader *reader = &importer->reader;
    sgi_rig *rigs = SGI_NEW(&reader->heap, sgi_rig, self->models.count);
    if (!rigs)
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < self->models.count; i++)
        SGI_TRY(sgi_rig_init(&rigs[i], reader->scene, &self->models.at[i], &reader->heap, error));
    SGI_TRY(index_renderer_keys(importer, error));
    for (size_t i = 0; i < json_array_size(importer->root.objects); i++)
        SGI_TRY(sgi_place_model(importer, &self->models.at[models[i]], &rigs[models[i]],
                                json_array_get(importer->root.objects, i), error));
    for (uint32_t i = 0; i < self->models.count; i++)
        SGI_TRY(sgi_blame(self->models.at[i].path, sgi_rig_finish(&rigs[i], error), error));
    report_unmet_renderers(importer);
    return SGI_OK;
}

sgi_result sgi_import_objects(sgi_importer *importer, sgi_error *error)
{
    json_t *entries = importer->root.objects;
    size_t count = json_array_size(entries);
    library self = {.by_file = sgi_reader_keep(&importer->reader, json_object())};
    uint32_t *models = SGI_NEW(&importer->reader.heap, uint32_t, count);
    if (!self.by_file || !models)
        return SGI_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < count; i++)
        SGI_TRY(check_entry(importer, json_array_get(entries, i), error));
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(entries, i);
        sgi_result result = find_model(
            importer, &self, json_string_value(json_object_get(entry, "model")), &models[i], error);
        if (result == SGI_OK)
            result = count_use(&self, sgi_scene_contents(importer->reader.scene),
                               &self.models.at[models[i]], error);
        SGI_TRY(importer->file.bare ? result
                                    : sgi_blame(sgi_where_is("objects", sgi_entry_name(entry)).path,
                                                result, error));
    }
    return place_all(importer, &self, models, error);
}
