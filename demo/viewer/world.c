#include "viewer/world.h"

#include <stdio.h>
#include <stdlib.h>

void rig_read(light_rig *rig, const sgi_level *level)
{
    sgi_settings settings = {.struct_size = sizeof settings};
    sgi_level_get_settings(level, &settings);
    rig->mixed_mode = settings.mixed_mode;
    rig->shadow_distance = settings.shadow_distance;
    rig->count = sgi_level_count(level, SGI_KIND_LIGHT);
    for (uint32_t i = 0; i < rig->count; i++) {
        rig->lights[i].struct_size = sizeof(sgi_light);
        sgi_level_get_light(level, i, &rig->lights[i]);
    }
}

uint32_t rig_sun(const light_rig *rig)
{
    uint32_t sun = SGI_NONE;
    for (uint32_t i = 0; i < rig->count; i++)
        if (rig->lights[i].type == SGI_LIGHT_DIRECTIONAL &&
            (sun == SGI_NONE || rig->lights[i].intensity > rig->lights[sun].intensity))
            sun = i;
    return sun;
}

static bool same_vector(const float a[3], const float b[3])
{
    return glms_vec3_eqv(vec_load(a), vec_load(b));
}

static bool same_place(const sgi_light *a, const sgi_light *b)
{
    return same_vector(a->position, b->position) && same_vector(a->direction, b->direction);
}

static bool same_shape(const sgi_light *a, const sgi_light *b)
{
    return a->size[0] == b->size[0] && a->size[1] == b->size[1] && a->roll == b->roll &&
           a->cookie == b->cookie && a->cookie_size[0] == b->cookie_size[0] &&
           a->cookie_size[1] == b->cookie_size[1] && a->cookie_wrap == b->cookie_wrap;
}

bool same_light(const sgi_light *a, const sgi_light *b)
{
    return a->type == b->type && a->mode == b->mode && same_place(a, b) && same_shape(a, b) &&
           same_vector(a->color, b->color) && a->intensity == b->intensity &&
           a->range == b->range && a->inner_angle == b->inner_angle &&
           a->outer_angle == b->outer_angle && a->radius == b->radius &&
           a->indirect_boost == b->indirect_boost && a->no_shadows == b->no_shadows;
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

static sgi_renderer renderer_of(const world *w, uint32_t index)
{
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_level_get_renderer(w->level, index, &renderer);
    return renderer;
}

static sgi_result copy_contents(world *w, sgi_error *error)
{
    uint32_t renderers = sgi_level_count(w->level, SGI_KIND_RENDERER);
    w->camera_count = sgi_level_count(w->level, SGI_KIND_CAMERA);
    w->cameras = calloc(w->camera_count + 1, sizeof *w->cameras);
    w->transforms = calloc(renderers + 1, sizeof *w->transforms);
    w->offsets = calloc(renderers + 1, sizeof *w->offsets);
    if (!w->cameras || !w->transforms || !w->offsets)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    for (uint32_t i = 0; i < w->camera_count; i++) {
        w->cameras[i].struct_size = sizeof(sgi_camera);
        sgi_level_get_camera(w->level, i, &w->cameras[i]);
    }
    for (uint32_t i = 0; i < renderers; i++) {
        sgi_renderer renderer = renderer_of(w, i);
        memcpy(w->transforms[i], renderer.transform, sizeof renderer.transform);
    }
    w->info.struct_size = sizeof w->info;
    return sgi_level_get_info(w->level, &w->info);
}

static void read_running_rig(world *w)
{
    sgi_settings settings = running_settings(w);
    w->baked.mixed_mode = settings.mixed_mode;
    w->baked.shadow_distance = settings.shadow_distance;
    w->baked.count = sgi_level_count(w->level, SGI_KIND_LIGHT);
    for (uint32_t i = 0; i < w->baked.count; i++)
        w->baked.lights[i] = running_light(w, i);
}

sgi_result world_create(sgi_level *level, const sgi_scene *scene, const sgi_import_desc *import,
                        world **result, sgi_error *error)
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
    if (scene)
        rig_read(&w->baked, sgi_scene_contents(scene));
    else
        read_running_rig(w);
    w->shown = w->stated = w->baked;
    w->edit_count = import->edit_count;
    w->own_sky.struct_size = sizeof w->own_sky;
    sgi_sky_get(w->runtime, &w->own_sky, NULL);
    w->torch = SGI_NONE;
    for (uint32_t i = 0; i < w->baked.count; i++)
        w->realtime_copies[i] = SGI_NONE;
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
    free(w->transforms);
    free(w->offsets);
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

/* A mixed light cannot move, so it goes dark and a realtime copy shows where it is wanted. */
static void show_light(world *w, uint32_t index, const sgi_light *wanted)
{
    sgi_light light = running_light(w, index), copy = *wanted;
    bool needs_twin = light.mode == SGI_MODE_MIXED && !same_place(wanted, &w->baked.lights[index]);
    copy.mode = SGI_MODE_REALTIME;
    copy.mask_slot = 0;
    set_extra_light(w, &w->realtime_copies[index], needs_twin ? &copy : NULL);

    if (light.mode == SGI_MODE_REALTIME) {
        vec_store(light.position, vec_load(wanted->position));
        vec_store(light.direction, vec_load(wanted->direction));
    }
    vec_store(light.color, vec_load(wanted->color));
    light.intensity = needs_twin ? 0 : wanted->intensity;
    sgi_light_set(w->runtime, index, &light, NULL);
}

void world_show_lights(world *w, const light_rig *wanted)
{
    for (uint32_t i = 0; i < wanted->count; i++) {
        if (!same_light(&wanted->lights[i], &w->shown.lights[i]))
            show_light(w, i, &wanted->lights[i]);
        w->shown.lights[i] = wanted->lights[i];
    }
}

void world_show(world *w, const light_rig *wanted)
{
    world_show_lights(w, wanted);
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

static bool light_needs_bake(const world *w, uint32_t index)
{
    const sgi_light *shown = &w->shown.lights[index], *baked = &w->baked.lights[index];
    if (same_light(shown, baked))
        return false;
    return shown->mode != baked->mode || w->realtime_copies[index] != SGI_NONE ||
           running_light(w, index).mode == SGI_MODE_BAKED;
}

bool world_needs_bake(const world *w, char *text, size_t size)
{
    if (w->shown.mixed_mode != w->baked.mixed_mode &&
        w->shown.mixed_mode != running_settings(w).mixed_mode) {
        snprintf(text, size, "This mixed mode needs a new bake.");
        return true;
    }
    for (uint32_t i = 0; i < w->shown.count; i++) {
        if (light_needs_bake(w, i)) {
            snprintf(text, size, "The change to the light “%.80s” needs a new bake.",
                     sgi_level_name(w->level, SGI_KIND_LIGHT, i));
            return true;
        }
    }
    return false;
}

static const sgi_light *light_to_bake(const world *w, uint32_t index)
{
    const sgi_light *shown = &w->shown.lights[index], *baked = &w->baked.lights[index];
    return shown->mode == SGI_MODE_REALTIME && baked->mode == SGI_MODE_REALTIME ? baked : shown;
}

void world_next_bake(const world *w, light_rig *rig)
{
    *rig = w->baked;
    rig->mixed_mode = w->shown.mixed_mode;
    for (uint32_t i = 0; i < rig->count; i++)
        rig->lights[i] = *light_to_bake(w, i);
}

bool world_bakes_as(const world *w, const light_rig *rig)
{
    bool same = rig->count == w->baked.count && rig->mixed_mode == w->shown.mixed_mode;
    for (uint32_t i = 0; same && i < rig->count; i++)
        same = same_light(&rig->lights[i], light_to_bake(w, i));
    return same;
}

void world_set_sky(world *w, const sgi_sky *sky)
{
    sgi_sky_set(w->runtime, sky ? sky : &w->own_sky, NULL, NULL);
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

bool world_is_dynamic(const world *w, uint32_t renderer)
{
    return renderer != SGI_NONE && renderer_of(w, renderer).dynamic;
}

static bool move_object(world *w, uint32_t index, vec3s by)
{
    sgi_object object = {.struct_size = sizeof object};
    if (index == 0 || sgi_object_get(w->runtime, index, &object) != SGI_OK)
        return false;
    vec_store(object.position, glms_vec3_add(vec_load(object.position), by));
    return sgi_object_set(w->runtime, index, &object, NULL) == SGI_OK;
}

void world_move_renderer(world *w, uint32_t index, vec3s by)
{
    w->offsets[index] = glms_vec3_add(w->offsets[index], by);
    if (move_object(w, renderer_of(w, index).object, by))
        return;
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    sgi_renderer_get_pose(w->runtime, index, &pose);
    mat4s to_world, transform;
    memcpy(to_world.raw, pose.world, sizeof pose.world);
    memcpy(transform.raw, w->transforms[index], sizeof pose.world);
    if (transform.m33 == 0)
        transform = glms_mat4_identity();
    transform = glms_translate(transform, glms_mat4_mulv3(glms_mat4_inv(to_world), by, 0));
    memcpy(w->transforms[index], transform.raw, sizeof pose.world);
    sgi_renderer_set_transform(w->runtime, index, w->transforms[index], NULL);
}

void world_repeat_moves(world *w, const world *earlier)
{
    uint32_t count = sgi_level_count(w->level, SGI_KIND_RENDERER);
    if (count != sgi_level_count(earlier->level, SGI_KIND_RENDERER))
        return;
    for (uint32_t i = 0; i < count; i++)
        if (!glms_vec3_eq(earlier->offsets[i], 0) && world_is_dynamic(w, i))
            world_move_renderer(w, i, earlier->offsets[i]);
}
