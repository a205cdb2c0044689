#include "viewer/world.h"

#include <stdio.h>
#include <stdlib.h>

static bool same_bytes(const void *a, const void *b, size_t size)
{
    return memcmp(a, b, size) == 0;
}

static sgi_light running_light(const world *w, uint32_t index)
{
    sgi_light light = {.struct_size = sizeof light};
    sgi_light_get(w->runtime, index, &light);
    return light;
}

static sgi_settings running_settings(const world *w)
{
    sgi_settings settings = {.struct_size = sizeof settings};
    sgi_settings_get(w->runtime, &settings);
    return settings;
}

static sgi_sky running_sky(const world *w)
{
    sgi_sky sky = {.struct_size = sizeof sky};
    sgi_sky_get(w->runtime, &sky, NULL);
    return sky;
}

static sgi_result copy_contents(world *w, sgi_error *error)
{
    uint32_t renderers = sgi_level_count(w->level, SGI_KIND_RENDERER);
    w->camera_count = sgi_level_count(w->level, SGI_KIND_CAMERA);
    w->cameras = calloc(w->camera_count + 1, sizeof *w->cameras);
    w->poses = calloc(sgi_level_count(w->level, SGI_KIND_OBJECT), sizeof *w->poses);
    w->shifts = calloc(renderers + 1, sizeof *w->shifts);
    if (!w->cameras || !w->poses || !w->shifts)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < w->camera_count; i++) {
        w->cameras[i].struct_size = sizeof(sgi_camera);
        sgi_level_get_camera(w->level, i, &w->cameras[i]);
    }
    w->info.struct_size = sizeof w->info;
    return sgi_level_get_info(w->level, &w->info);
}

static void read_running_rig(world *w)
{
    sgi_settings settings = running_settings(w);
    w->baked.mixed_mode = settings.mixed_mode;
    w->baked.shadow_distance = settings.shadow_distance;
    w->baked.sky = running_sky(w);
    for (uint32_t i = 0; i < w->baked.count; i++)
        w->baked.lights[i] = running_light(w, i);
}

sgi_result world_create(sgi_level *level, const sgi_scene *scene, json_t *draft,
                        const sgi_import_desc *import, world **result, sgi_error *error)
{
    world *w = calloc(1, sizeof *w);
    if (!w) {
        sgi_level_destroy(level);
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    }
    w->level = level;
    w->from_level_file = !scene;
    w->unbaked = sgi_level_count(level, SGI_KIND_BAKED_LIGHTMAP) +
                     sgi_level_count(level, SGI_KIND_REALTIME_LIGHTMAP) ==
                 0;
    sgi_result status = copy_contents(w, error);
    if (status == SGI_OK)
        status = sgi_runtime_create(level, import->host, &w->runtime, error);
    if (status == SGI_OK && !scene && import->edit_count > 0)
        status = sgi_runtime_edit(w->runtime, import, w->cameras, error);
    if (status == SGI_OK)
        status = sgi_pipeline_create(w->runtime, import->host, &w->pipeline, error);
    if (status != SGI_OK) {
        world_destroy(w);
        return status;
    }
    rig_read(&w->baked, scene ? sgi_scene_contents(scene) : level);
    w->baked.level = level;
    if (!scene)
        read_running_rig(w);
    w->baked_draft = scene ? json_incref(draft) : rig_to_draft(&w->baked);
    w->shown = w->baked;
    w->torch = SGI_NONE;
    for (uint32_t i = 0; i < SGI_MAX_LIGHTS; i++)
        w->realtime_copies[i] = SGI_NONE;
    for (uint32_t i = 0; i < sgi_level_count(level, SGI_KIND_OBJECT); i++) {
        w->poses[i].struct_size = sizeof(sgi_object);
        sgi_object_get(w->runtime, i, &w->poses[i]);
    }
    sgi_runtime_settle(w->runtime);
    *result = w;
    return SGI_OK;
}

void world_destroy(world *w)
{
    if (!w)
        return;
    sgi_pipeline_destroy(w->pipeline);
    sgi_runtime_destroy(w->runtime);
    sgi_level_destroy(w->level);
    free(w->cameras);
    free(w->poses);
    free(w->shifts);
    json_decref(w->stated);
    json_decref(w->baked_draft);
    json_decref(w->baked.names);
    free(w);
}

/* Adds, changes or, for NULL, removes a light that is not the level's. */
static void set_extra_light(world *w, uint32_t *index, const sgi_light *light)
{
    if (light && *index == SGI_NONE) {
        sgi_light_add(w->runtime, light, index, NULL);
    } else if (light) {
        sgi_light_set(w->runtime, *index, light, NULL);
    } else if (*index != SGI_NONE) {
        sgi_light_remove(w->runtime, *index, NULL);
        *index = SGI_NONE;
    }
}

static sgi_light as_realtime(const sgi_light *light)
{
    sgi_light realtime = *light;
    realtime.mode = SGI_MODE_REALTIME;
    realtime.mask_slot = realtime.bake_far_light = 0;
    return realtime;
}

static sgi_light recolored(sgi_light light, const sgi_light *like)
{
    vec_store(light.color, vec_load(like->color));
    light.intensity = like->intensity;
    return light;
}

/* One of the level's; NULL if it is removed. Of a mixed light only the colour and the intensity can
 * change, so for anything else it goes dark and a realtime copy stands in. False if it needs a
 * bake. */
static bool show_own_light(world *w, uint32_t index, const sgi_light *wanted)
{
    const sgi_light *baked = &w->baked.lights[index];
    sgi_light light = running_light(w, index), copy = as_realtime(wanted ? wanted : baked);
    if (light.mode == SGI_MODE_BAKED)
        return wanted && rig_same_light(&w->baked, wanted, baked);
    sgi_light shape = recolored(as_realtime(baked), &copy);
    bool in_place =
        light.mode == SGI_MODE_REALTIME || (wanted && rig_same_light(&w->baked, &shape, &copy));
    set_extra_light(w, &w->realtime_copies[index], wanted && !in_place ? &copy : NULL);
    light = light.mode == SGI_MODE_REALTIME ? copy : recolored(light, &copy);
    light.intensity = wanted && in_place ? light.intensity : 0;
    sgi_light_set(w->runtime, index, &light, NULL);
    return in_place && (!wanted || wanted->mode == baked->mode);
}

static void show_lights(world *w, const light_rig *rig)
{
    for (uint32_t i = 0; i < rig->count; i++) {
        if (i < w->shown.count && rig->removed[i] == w->shown.removed[i] &&
            same_bytes(&rig->lights[i], &w->shown.lights[i], sizeof(sgi_light)))
            continue;
        const sgi_light *wanted = rig->removed[i] ? NULL : &rig->lights[i];
        const sgi_light copy = as_realtime(&rig->lights[i]);
        if (i < w->baked.count) {
            w->outdated_lights[i] = !show_own_light(w, i, wanted);
        } else {
            set_extra_light(w, &w->realtime_copies[i], wanted ? &copy : NULL);
            w->outdated_lights[i] = wanted && wanted->mode != SGI_MODE_REALTIME;
        }
        w->shown.lights[i] = rig->lights[i];
        w->shown.removed[i] = rig->removed[i];
    }
    w->shown.count = rig->count;
}

void world_show(world *w, const light_rig *wanted)
{
    show_lights(w, wanted);
    if (!same_bytes(&wanted->sky, &w->shown.sky, sizeof wanted->sky)) {
        sgi_sky sky = w->shown.sky = wanted->sky;
        sky.mode = SGI_MODE_REALTIME;
        sgi_sky_set(w->runtime, &sky, NULL, NULL);
    }
    /* One at a time, since a mode that is refused must not hold the distance back. */
    if (w->shown.shadow_distance != wanted->shadow_distance) {
        sgi_settings settings = running_settings(w);
        settings.shadow_distance = w->shown.shadow_distance = wanted->shadow_distance;
        sgi_settings_set(w->runtime, &settings, NULL);
    }
    if (w->shown.mixed_mode != wanted->mixed_mode) {
        sgi_settings settings = running_settings(w);
        settings.mixed_mode = w->shown.mixed_mode = wanted->mixed_mode;
        sgi_settings_set(w->runtime, &settings, NULL);
    }
}

bool world_needs_bake(const world *w, char *text, size_t size)
{
    if (w->shown.mixed_mode != w->baked.mixed_mode &&
        w->shown.mixed_mode != running_settings(w).mixed_mode) {
        snprintf(text, size, "This mixed mode needs a new bake.");
        return true;
    }
    for (uint32_t i = 0; i < w->shown.count; i++) {
        if (w->outdated_lights[i]) {
            snprintf(text, size, "The change to the light “%.80s” needs a new bake.",
                     rig_name(&w->shown, i));
            return true;
        }
    }
    if (w->outdated_prop) {
        snprintf(text, size, "The change to “%.80s” needs a new bake.", w->outdated_prop);
        return true;
    }
    snprintf(text, size, "The change to the sky needs a new bake.");
    return (w->shown.sky.mode != w->baked.sky.mode || !world_has_realtime_sky(w)) &&
           !rig_same_sky(&w->shown.sky, &w->baked.sky);
}

float world_size(const world *w)
{
    return glms_vec3_distance(vec_load(w->info.bounds_min), vec_load(w->info.bounds_max));
}

bool world_has_realtime_sky(const world *w)
{
    return running_sky(w).mode == SGI_MODE_REALTIME;
}

void world_set_torch(world *w, const sgi_light *torch)
{
    set_extra_light(w, &w->torch, torch);
}

void world_turn_emission(world *w, float radians)
{
    const vec3s grey = {{1, 1, 1}};
    for (uint32_t i = 0; i < sgi_level_count(w->level, SGI_KIND_RENDERER); i++) {
        /* The call below sets all of a renderer's materials, so it suits those that have one. */
        if (sgi_level_renderer_material(w->level, i, 1) != SGI_NONE)
            continue;
        sgi_material material = {.struct_size = sizeof material};
        sgi_level_get_material(w->level, sgi_level_renderer_material(w->level, i, 0), &material);
        vec3s own = vec_load(material.emission);
        if (glms_vec3_max(own) <= 0)
            continue;
        vec3s turned = glms_vec3_maxv(glms_vec3_rotate(own, radians, grey), glms_vec3_zero());
        sgi_renderer_set_emission(w->runtime, i, turned.raw, NULL);
    }
}
