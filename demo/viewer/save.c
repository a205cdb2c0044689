/* Screenshots and scene files, under new names in the working folder. */
#include "viewer/viewer.h"

#include <errno.h>
#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <unistd.h>

enum { FLOAT_DIGITS = 7 };

/* Creates "LEVEL-1.EXTENSION", or the first higher number that is free, so that neither a dangling
 * link nor a second viewer has that name. */
static sgi_result claim_name(const viewer *v, const char *extension, char name[PATH_MAX],
                             sgi_error *error)
{
    const char *slash = strrchr(v->world->path, '/');
    const char *stem = slash ? slash + 1 : v->world->path, *dot = strrchr(stem, '.');
    int length = (int)(dot ? (size_t)(dot - stem) : strlen(stem));
    for (unsigned number = 1;; number++) {
        snprintf(name, PATH_MAX, "%.*s-%u%s", length, stem, number, extension);
        int file = open(name, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (file >= 0) {
            close(file);
            return SGI_OK;
        }
        if (errno != EEXIST)
            return cli_error(error, SGI_ERROR_IO, "%s: cannot write: %s", name, strerror(errno));
    }
}

/* A failed save gives its name back. */
static void report(viewer *v, const char *name, sgi_result result, const sgi_error *error)
{
    if (result == SGI_OK) {
        viewer_say(v, "Saved %s", name);
        return;
    }
    remove(name);
    viewer_complain(v, error);
}

void viewer_save_screenshot(viewer *v)
{
    char name[PATH_MAX];
    sgi_error error;
    if (claim_name(v, ".png", name, &error) != SGI_OK)
        viewer_complain(v, &error);
    else
        report(v, name, display_save_png(&v->display, name, &error), &error);
}

static json_t *member(json_t *object, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, make());
    return json_object_get(object, key);
}

static json_t *light_entry(json_t *root, const char *name)
{
    json_t *lights = member(root, "lights", json_array), *wanted = cli_json_text(name);
    size_t i = 0;
    while (i < json_array_size(lights) &&
           !json_equal(json_object_get(json_array_get(lights, i), "name"), wanted))
        i++;
    if (i == json_array_size(lights))
        json_array_append_new(lights, json_pack("{sO}", "name", wanted));
    json_decref(wanted);
    return json_array_get(lights, i);
}

static bool write_light(json_t *entry, const sgi_light *light)
{
    const float *c = light->color, *p = light->position, *d = light->direction;
    json_t *keys = json_pack("{sss[fff]s[fff]s[fff]sf}", "mode", cli_mode_name(light->mode),
                             "position", p[0], p[1], p[2], "direction", d[0], d[1], d[2], "color",
                             c[0], c[1], c[2], "intensity", light->intensity);
    json_object_del(keys, light->type == SGI_LIGHT_POINT         ? "direction"
                          : light->type == SGI_LIGHT_DIRECTIONAL ? "position"
                                                                 : "");
    return json_object_update_new(entry, keys) == 0;
}

/* sgi_runtime_save_scene writes how the runtime differs from its level. That misses a change to a
 * mixed or baked light, which is either in neither of them or, after a new bake, in both. */
static sgi_result add_baked_changes(const viewer *v, const char *path, sgi_error *error)
{
    const light_rig *own = &v->world->stated;
    json_t *root = json_load_file(path, 0, NULL);
    bool fine = root != NULL;
    if (fine && v->rig.mixed_mode != own->mixed_mode)
        fine = json_object_set_new(member(root, "settings", json_object), "mixed_mode",
                                   json_string(cli_mixed_mode_name(v->rig.mixed_mode))) == 0;
    for (uint32_t i = 0; fine && i < v->rig.count; i++)
        if (!same_light(&v->rig.lights[i], &own->lights[i]))
            fine =
                write_light(light_entry(root, sgi_level_name(v->world->level, SGI_KIND_LIGHT, i)),
                            &v->rig.lights[i]);
    char *text = fine ? json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(FLOAT_DIGITS)) : NULL;
    sgi_result result =
        text ? sgi_file_write(path, text, strlen(text), error)
             : cli_error(error, SGI_ERROR_IO, "%s: the lights could not be written", path);
    free(text);
    json_decref(root);
    return result;
}

void viewer_save_scene(viewer *v)
{
    world *w = v->world;
    if (w->from_level_file) {
        viewer_say(v, "A .sgi file does not name its models: open its scene to save changes.");
        return;
    }
    char name[PATH_MAX];
    sgi_error error;
    if (claim_name(v, ".json", name, &error) != SGI_OK) {
        viewer_complain(v, &error);
        return;
    }
    sgi_import_desc desc = cli_import_desc(v->options);
    desc.edit_count = w->edit_count;
    sgi_camera camera = flight_camera(&v->flight);
    if (v->on.hold_exposure || v->on.exposure_bias != viewer_usual_bias(v))
        camera.exposure = fminf(v->exposure * exp2f(v->on.exposure_bias), SGI_MAX_MAGNITUDE);
    /* The torch and the realtime copies of moved lights are the viewer's; the next frame restores
     * them. */
    world_set_torch(w, NULL);
    world_show_lights(w, &w->baked);
    sgi_result result = sgi_runtime_save_scene(w->runtime, w->path, &desc, &camera, name, &error);
    report(v, name, result == SGI_OK ? add_baked_changes(v, name, &error) : result, &error);
}
