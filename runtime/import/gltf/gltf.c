#include "import/gltf/gltf.h"

#include "import/gltf/contents.h"
#include "import/gltf/data.h"
#include "import/gltf/glb.h"

static const char *const supported_extensions[] = {
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "KHR_texture_transform",
};

static bool is_supported(const char *extension)
{
    for (size_t i = 0; i < SGI_COUNT_OF(supported_extensions); i++)
        if (strcmp(extension, supported_extensions[i]) == 0)
            return true;
    return false;
}

static bool check_compatibility(sgi_gltf *gltf)
{
    sgi_gltf_item root = gltf->root, asset = sgi_gltf_child(gltf, root, "asset");
    SGI_GLTF_REQUIRE(!json_is_object(json_object_get(root.json, "nodes")), root,
                     "glTF 1 is not supported, only 2.0");
    const char *version = sgi_gltf_text(gltf, asset, "version", "");
    const char *needed = sgi_gltf_text(gltf, asset, "minVersion", "2.0");
    SGI_GLTF_REQUIRE(*version, root, "not a glTF file: it has no asset.version");
    SGI_GLTF_REQUIRE(strtol(version, NULL, 10) == 2, root, "glTF %s is not supported, only 2.0",
                     version);
    SGI_GLTF_REQUIRE(strcmp(needed, "2.0") == 0, root, "it needs glTF %s; only 2.0 is supported",
                     needed);
    const json_t *required = json_object_get(root.json, "extensionsRequired");
    for (uint32_t i = 0; i < sgi_gltf_length(gltf, root, "extensionsRequired"); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        SGI_GLTF_REQUIRE(name, root, "extensionsRequired must be a list of names");
        SGI_GLTF_REQUIRE(is_supported(name), root,
                         "it requires the extension %s, which is not supported", name);
    }
    return SGI_GLTF_OK(gltf);
}

static void warn_if_unsupported(sgi_gltf *gltf, sgi_gltf_item item, const char *extension)
{
    if (extension && !is_supported(extension))
        sgi_gltf_warn(gltf, item, "the extension %s is not read", extension);
}

/* Not every exporter lists in `extensionsUsed` all that it uses, so the whole file is searched. */
static void find_unsupported(sgi_gltf *gltf, sgi_gltf_item item)
{
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach(json_object_get(item.json, "extensions"), key, value)
    {
        warn_if_unsupported(gltf, item, key);
    }
    json_array_foreach(item.json, index, value)
    {
        find_unsupported(gltf, (sgi_gltf_item){value, item.list, item.index});
    }
    json_object_foreach(item.json, key, value)
    {
        if (strcmp(key, "extras") == 0)
            continue;
        bool is_top_list = item.json == gltf->root.json && json_is_array(value);
        for (uint32_t i = 0; is_top_list && i < json_array_size(value); i++)
            find_unsupported(gltf, (sgi_gltf_item){json_array_get(value, i), key, i});
        if (!is_top_list)
            find_unsupported(gltf, (sgi_gltf_item){value, item.list, item.index});
    }
}

static void warn_of_extensions(sgi_gltf *gltf)
{
    const json_t *used = json_object_get(gltf->root.json, "extensionsUsed");
    for (size_t i = 0; i < json_array_size(used); i++)
        warn_if_unsupported(gltf, gltf->root, json_string_value(json_array_get(used, i)));
    find_unsupported(gltf, gltf->root);
}

static void *one_for_each(sgi_gltf *gltf, const char *list, size_t size)
{
    return sgi_gltf_alloc(gltf, &gltf->heap, sgi_gltf_length(gltf, gltf->root, list), size);
}

static bool read_contents(sgi_gltf *gltf)
{
    gltf->buffers = one_for_each(gltf, "buffers", sizeof *gltf->buffers);
    gltf->views = one_for_each(gltf, "bufferViews", sizeof *gltf->views);
    gltf->images = one_for_each(gltf, "images", sizeof *gltf->images);
    gltf->materials = one_for_each(gltf, "materials", sizeof *gltf->materials);
    gltf->meshes = one_for_each(gltf, "meshes", sizeof *gltf->meshes);
    gltf->nodes = one_for_each(gltf, "nodes", sizeof *gltf->nodes);
    gltf->warnings = sgi_reader_keep(gltf->reader, json_object());
    if (!sgi_gltf_allocated(gltf, gltf->warnings != NULL))
        return false;
    sgi_gltf_name_files(gltf, gltf->root.json);
    warn_of_extensions(gltf);
    if (SGI_GLTF_OK(gltf) && sgi_gltf_read_nodes(gltf) && sgi_gltf_read_skins(gltf) &&
        sgi_gltf_read_animations(gltf) && sgi_gltf_read_own_extras(gltf))
        sgi_gltf_report_warnings(gltf);
    return SGI_GLTF_OK(gltf);
}

static sgi_result read_file(sgi_gltf *gltf, sgi_error *error)
{
    const char *path = gltf->model->path;
    sgi_bytes file, text;
    SGI_TRY(sgi_reader_load(gltf->reader, &gltf->heap, path, &file, error));
    if (sgi_gltf_check(gltf, gltf->root, sgi_glb_split(file, &text, &gltf->binary_chunk, error)))
        SGI_TRY(sgi_reader_parse(gltf->reader, path, text, JSON_DECODE_INT_AS_REAL,
                                 &gltf->root.json, error));
    if (!check_compatibility(gltf) || !read_contents(gltf))
        sgi_error_prefix(error, "%s", path);
    return gltf->result;
}

sgi_result sgi_gltf_read(sgi_reader *reader, sgi_model *model, sgi_error *error)
{
    sgi_gltf gltf = {.reader = reader, .model = model, .error = error};
    sgi_heap_init_like(&gltf.heap, &reader->heap);
    sgi_result result = read_file(&gltf, error);
    sgi_heap_clear(&gltf.heap);
    return result;
}
