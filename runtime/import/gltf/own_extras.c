/* The file's `extras.softgi`, where exports and the Blender add-on keep what glTF leaves out.
 * Another program may have rearranged the file around it, so what cannot be read is no error. */
#include "import/gltf/contents.h"
#include "import/images/pictures.h"
#include "import/scene_file/entries.h"

typedef struct file_keys {
    sgi_light_units light_units;
    float exposure;
} file_keys;

static json_t *own(const sgi_gltf *gltf, const char *key)
{
    return json_object_get(json_object_get(json_object_get(gltf->root.json, "extras"), "softgi"),
                           key);
}

static bool accept(sgi_gltf *gltf, const char *key, sgi_result result, const sgi_error *cause)
{
    if (result != SGI_OK && sgi_gltf_allocated(gltf, result != SGI_ERROR_MEMORY))
        sgi_gltf_warn(gltf, gltf->root, "extras.softgi.%s is ignored: %s", key, cause->message);
    return result == SGI_OK;
}

/* The entry of a top-level list that a value refers to; absent if there is none. */
static sgi_gltf_item entry_at(sgi_gltf *gltf, const char *list, const json_t *value)
{
    double index = json_is_number(value) ? json_number_value(value) : -1.0;
    return index >= 0.0 && index < sgi_gltf_length(gltf, gltf->root, list)
               ? sgi_gltf_entry(gltf, gltf->root, list, (uint32_t)index)
               : (sgi_gltf_item){0};
}

void sgi_gltf_complete_light(sgi_gltf *gltf, sgi_gltf_item node, uint32_t index, sgi_light *light)
{
    json_t *keys = json_array_get(own(gltf, "lights"), index);
    sgi_light_entry entry = {.light = *light};
    sgi_error cause;
    if (!keys ||
        !accept(gltf, "lights", sgi_keys_read(sgi_light_keys, keys, "", &entry, &cause), &cause))
        return;
    *light = entry.light;
    sgi_gltf_item cookie = entry_at(
        gltf, "textures", json_object_get(json_object_get(node.json, "extras"), "cookie_texture"));
    if (cookie.json)
        light->cookie = sgi_gltf_read_source(gltf, cookie);
}

void sgi_gltf_complete_camera(sgi_gltf *gltf, uint32_t index, sgi_model_camera *camera)
{
    sgi_camera_entry entry = {0};
    sgi_error cause;
    json_t *keys = json_array_get(own(gltf, "cameras"), index);
    if (accept(gltf, "cameras", sgi_keys_read(sgi_camera_keys, keys, "", &entry, &cause), &cause))
        camera->exposure = entry.camera.exposure;
    sgi_gltf_item first = entry_at(gltf, "cameras", own(gltf, "camera"));
    if (first.json && first.index == index) {
        sgi_model_camera *cameras = gltf->model->cameras.at, chosen = *camera;
        memmove(cameras + 1, cameras, (size_t)(camera - cameras) * sizeof *camera);
        cameras[0] = chosen;
    }
}

static sgi_result read_sky(sgi_gltf *gltf, json_t *given, sgi_error *error)
{
    json_t *keys = sgi_reader_keep(gltf->reader, json_copy(given));
    if (!keys)
        return SGI_OUT_OF_MEMORY(error);
    bool has_image = json_object_del(keys, "bufferView") == 0;
    sgi_sky_entry entry = sgi_default_sky;
    SGI_TRY(sgi_read_sky(keys, &entry, error));
    SGI_REQUIRE(!entry.image, SGI_ERROR_FORMAT, "its image must be a bufferView");
    if (has_image) {
        sgi_bytes file;
        SGI_REQUIRE(entry_at(gltf, "bufferViews", json_object_get(given, "bufferView")).json &&
                        sgi_gltf_view(gltf, (sgi_gltf_item){.json = given}, &file),
                    SGI_ERROR_FORMAT, "its bufferView does not exist");
        sgi_picture picture;
        SGI_TRY(sgi_picture_decode_floats(gltf->reader, "its image", file, &gltf->reader->heap,
                                          &picture, error));
        gltf->model->sky_image = (sgi_sky_image){picture.width, picture.height, picture.rgb};
        entry.sky.type = SGI_SKY_IMAGE;
    }
    gltf->model->sky = entry.sky;
    return SGI_OK;
}

static void undo_exposure(sgi_model *model, float exposure)
{
    for (uint32_t i = 0; i < model->lights.count; i++)
        model->lights.at[i].light.intensity /= exposure;
    for (sgi_model_material *at = model->materials.at; at != SGI_END(model->materials); at++)
        sgi_v3_store(at->material.emission,
                     glms_vec3_divs(sgi_v3(at->material.emission), exposure));
}

bool sgi_gltf_read_own_extras(sgi_gltf *gltf)
{
    static const char *const units[] = {SGI_LIGHT_UNITS_WORDS, NULL};
    static const sgi_key table[] = {{.name = "light_units",
                                     .type = SGI_KEY_WORD,
                                     .offset = offsetof(file_keys, light_units),
                                     .words = units},
                                    {.name = "exposure",
                                     .type = SGI_KEY_NUMBERS,
                                     .offset = offsetof(file_keys, exposure),
                                     .count = 1,
                                     .high = SGI_MAX_MAGNITUDE,
                                     .above_low = true}};
    file_keys keys = {.exposure = 1.0f};
    sgi_error cause;
    for (const sgi_key *key = table; key < table + SGI_COUNT_OF(table); key++)
        if (own(gltf, key->name))
            accept(gltf, key->name, sgi_key_read(key, own(gltf, key->name), &keys, &cause), &cause);
    undo_exposure(gltf->model, keys.exposure);
    gltf->model->light_units = keys.light_units;
    if (!keys.light_units)
        sgi_gltf_guess_light_units(gltf);
    if (json_is_object(own(gltf, "sky")))
        accept(gltf, "sky", read_sky(gltf, own(gltf, "sky"), &cause), &cause);
    return SGI_GLTF_OK(gltf);
}
