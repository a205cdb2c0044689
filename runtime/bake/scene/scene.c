/* A scene's life, settings, lights and cameras. */
#include "bake/scene/scene.h"

#include "base/maths.h"
#include "format/descriptors.h"

#include <string.h>

bool sgi_scene_keep_name(sgi_scene *scene, const char *name, uint32_t *offset)
{
    /* The name may be one of the scene's own, which growing the strings would free. */
    sgi_level *level = &scene->level;
    uintptr_t own = name ? (uintptr_t)name - (uintptr_t)level->strings.at : 0;
    size_t fresh = name && own >= level->strings.count ? strlen(name) + 1 : 0;
    *offset = fresh ? level->strings.count : (uint32_t)own;
    return SGI_APPEND(&level->heap, level->strings, name, fresh);
}

sgi_result sgi_scene_name_next(sgi_scene *scene, sgi_kind kind, const char *name, uint32_t *index,
                               sgi_error *error)
{
    static const char *const plurals[] = {"images",    "materials", "meshes", "objects",
                                          "renderers", "lights",    "cameras"};
    sgi_level *level = &scene->level;
    sgi_array *names = sgi_level_names(level, kind);
    uint32_t limit = kind == SGI_KIND_LIGHT ? SGI_MAX_LIGHTS : SGI_MAX_RENDERERS;
    SGI_REQUIRE(names->count < limit, SGI_ERROR_LIMIT, "more than the limit of %u %s", limit,
                plurals[kind]);

    uint32_t offset = 0;
    if (!sgi_array_reserve(&level->heap, names, names->count + 1, sizeof(uint32_t)) ||
        !sgi_scene_keep_name(scene, name, &offset))
        return SGI_OUT_OF_MEMORY(error);
    if (index)
        *index = names->count;
    ((uint32_t *)names->at)[names->count++] = offset;
    return SGI_OK;
}

static sgi_result add_defaults(sgi_scene *scene, sgi_error *error)
{
    sgi_level *level = &scene->level;
    sgi_heap *heap = &level->heap;
    if (!SGI_PUSH(heap, level->header, (sgi_level_header){.bounds = sgi_box_empty()}) ||
        !SGI_PUSH(heap, level->sky, (sgi_sky){.struct_size = sizeof(sgi_sky), .intensity = 1.0f}) ||
        !SGI_RESIZE(heap, level->settings, 1) || !SGI_RESIZE(heap, level->strings, 1) ||
        !SGI_RESIZE(heap, level->skins, 1) || !SGI_RESIZE(heap, level->weight_sets, 1) ||
        !SGI_RESIZE(heap, level->clip_names, 1))
        return SGI_OUT_OF_MEMORY(error);

    const uint32_t white = UINT32_MAX;
    const sgi_image image = {sizeof image, 1, 1, sizeof white, &white};
    const sgi_material material = {.struct_size = sizeof material,
                                   .base_color = {0.8f, 0.8f, 0.8f, 1.0f},
                                   .roughness = 1.0f,
                                   .specular = 1.0f};
    SGI_TRY(
        sgi_scene_set_settings(scene, &(sgi_settings){.struct_size = sizeof(sgi_settings)}, error));
    SGI_TRY(sgi_scene_add_image(scene, NULL, &image, NULL, error));
    SGI_TRY(sgi_scene_add_material(scene, NULL, &material, NULL, error));
    SGI_TRY(sgi_scene_add_node(scene, &(sgi_node){.struct_size = sizeof(sgi_node)}, NULL, error));
    return sgi_scene_add_object(scene, NULL, &(sgi_object){.struct_size = sizeof(sgi_object)}, NULL,
                                error);
}

sgi_result sgi_scene_create(const sgi_host *host, sgi_scene **scene, sgi_error *error)
{
    sgi_host own;
    SGI_REQUIRE(scene, SGI_ERROR_ARGUMENT, "the result is NULL");
    SGI_TRY(sgi_host_read(&own, host, error));
    sgi_scene *made = sgi_heap_new_owner(&own, sizeof *made);
    if (!made)
        return SGI_OUT_OF_MEMORY(error);
    sgi_result result = add_defaults(made, error);
    if (result == SGI_OK)
        *scene = made;
    else
        sgi_scene_destroy(made);
    return result;
}

void sgi_scene_destroy(sgi_scene *scene)
{
    if (scene)
        sgi_heap_clear(&scene->level.heap);
}

const sgi_level *sgi_scene_contents(const sgi_scene *scene)
{
    return scene ? &scene->level : NULL;
}

sgi_result sgi_scene_set_settings(sgi_scene *scene, const sgi_settings *settings, sgi_error *error)
{
    sgi_settings own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_settings_accept(&own, settings, error));
    *scene->level.settings.at = own;
    return SGI_OK;
}

/* Replaces an array of points or colours whole. */
static sgi_result replace_triples(sgi_level *level, sgi_array *array, const float *values,
                                  size_t count, sgi_error *error)
{
    sgi_array fresh = {0};
    if (!sgi_array_append(&level->heap, &fresh, values, count, sizeof(sgi_float3)))
        return SGI_OUT_OF_MEMORY(error);
    sgi_array_free(&level->heap, array);
    *array = fresh;
    return SGI_OK;
}

sgi_result sgi_scene_set_sky(sgi_scene *scene, const sgi_sky *sky, const sgi_sky_image *image,
                             sgi_error *error)
{
    sgi_sky own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_sky_accept(&own, sky, error));
    sgi_level *level = &scene->level;
    sgi_sky_image pixels = {0};
    if (own.type == SGI_SKY_IMAGE) {
        pixels = image ? *image : sgi_level_sky_image(level);
        SGI_TRY(sgi_sky_image_check(&pixels, error));
    }
    SGI_TRY(replace_triples(level, &level->appearance.sky_pixels.raw, pixels.rgb,
                            (size_t)pixels.width * pixels.height, error));
    level->header.at->sky_width = pixels.width;
    level->header.at->sky_height = pixels.height;
    *level->sky.at = own;
    return SGI_OK;
}

sgi_result sgi_scene_set_probes(sgi_scene *scene, const float *positions, uint32_t count,
                                sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    SGI_REQUIRE(count <= SGI_MAX_PROBES, SGI_ERROR_LIMIT, "%u probes; the limit is %u", count,
                SGI_MAX_PROBES);
    SGI_REQUIRE((positions || !count) && sgi_all_sane(positions, 3 * (size_t)count),
                SGI_ERROR_ARGUMENT, "a probe's position is missing or is not a number");
    SGI_TRY(replace_triples(&scene->level, &scene->level.probes.positions.raw, positions, count,
                            error));
    scene->level.header.at->probes_given = 1;
    return SGI_OK;
}

/* Makes room for the record, which `keep_wish` then cannot fail to add. */
static sgi_result reserve_wish(sgi_scene *scene, sgi_error *error)
{
    return SGI_RESERVE(&scene->level.heap, scene->level.reflections.wish, 1)
               ? SGI_OK
               : SGI_OUT_OF_MEMORY(error);
}

static sgi_reflection_wish *keep_wish(sgi_scene *scene)
{
    SGI_RESIZE(&scene->level.heap, scene->level.reflections.wish, 1);
    return scene->level.reflections.wish.at;
}

sgi_result sgi_scene_set_reflection_probes(sgi_scene *scene, const float *positions, uint32_t count,
                                           sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    SGI_REQUIRE(count <= SGI_MAX_REFLECTION_PROBES, SGI_ERROR_LIMIT,
                "%u reflection probes; the limit is %u", count, SGI_MAX_REFLECTION_PROBES);
    SGI_REQUIRE((positions || !count) && sgi_all_sane(positions, 3 * (size_t)count),
                SGI_ERROR_ARGUMENT, "a reflection probe's position is missing or is not a number");
    SGI_TRY(reserve_wish(scene, error));
    SGI_TRY(replace_triples(&scene->level, &scene->level.reflections.given.raw, positions, count,
                            error));
    keep_wish(scene)->given = 1;
    return SGI_OK;
}

sgi_result sgi_scene_set_reflection_spacing(sgi_scene *scene, float spacing, sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    SGI_REQUIRE(sgi_all_between(&spacing, 1, 0.0f, SGI_MAX_MAGNITUDE), SGI_ERROR_ARGUMENT,
                "the spacing of reflection probes is negative, too large or not a number");
    SGI_TRY(reserve_wish(scene, error));
    keep_wish(scene)->spacing = spacing;
    return SGI_OK;
}

/* Appends a named item that lies in one array. */
static sgi_result add_named(sgi_scene *scene, sgi_kind kind, const char *name, sgi_array *array,
                            const void *item, size_t size, uint32_t *index, sgi_error *error)
{
    if (!sgi_array_reserve(&scene->level.heap, array, (size_t)array->count + 1, size))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_scene_name_next(scene, kind, name, index, error));
    sgi_array_append(&scene->level.heap, array, item, 1, size);
    return SGI_OK;
}

sgi_result sgi_scene_add_material(sgi_scene *scene, const char *name, const sgi_material *material,
                                  uint32_t *index, sgi_error *error)
{
    sgi_material own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_material_accept(&own, material, &scene->level, error));
    return add_named(scene, SGI_KIND_MATERIAL, name, &scene->level.appearance.materials.raw, &own,
                     sizeof own, index, error);
}

sgi_result sgi_scene_add_object(sgi_scene *scene, const char *name, const sgi_object *object,
                                uint32_t *index, sgi_error *error)
{
    sgi_object own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_object_accept(&own, object, error));
    return add_named(scene, SGI_KIND_OBJECT, name, &scene->level.objects.raw, &own, sizeof own,
                     index, error);
}

sgi_result sgi_scene_add_light(sgi_scene *scene, const char *name, const sgi_light *light,
                               uint32_t *index, sgi_error *error)
{
    sgi_light own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_light_accept(&own, light, error));
    SGI_TRY(sgi_scene_decode_cookie(scene, own.cookie, error));
    return add_named(scene, SGI_KIND_LIGHT, name, &scene->level.lights.raw, &own, sizeof own, index,
                     error);
}

sgi_result sgi_scene_set_light(sgi_scene *scene, uint32_t index, const sgi_light *light,
                               sgi_error *error)
{
    sgi_light own;
    SGI_REQUIRE_SCENE(scene);
    SGI_REQUIRE(index < scene->level.lights.count, SGI_ERROR_ARGUMENT, "there is no light %u",
                index);
    SGI_TRY(sgi_light_accept(&own, light, error));
    SGI_TRY(sgi_scene_decode_cookie(scene, own.cookie, error));
    scene->level.lights.at[index] = own;
    return SGI_OK;
}

sgi_result sgi_scene_add_camera(sgi_scene *scene, const char *name, const sgi_camera *camera,
                                uint32_t *index, sgi_error *error)
{
    sgi_camera own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(sgi_camera_accept(&own, camera, error));
    return add_named(scene, SGI_KIND_CAMERA, name, &scene->level.cameras.raw, &own, sizeof own,
                     index, error);
}
