#include "import/scene_file/entries.h"

#include "base/maths.h"

#include <stdio.h>

/* In sgi_settings 0 stands for the whole scene, but whoever writes 0 wants no shadow maps. */
#define SHORTEST_SHADOW_DISTANCE 1e-6f

sgi_where sgi_where_is(const char *parent, const char *name)
{
    sgi_where where;
    if (snprintf(where.path, sizeof where.path, "%s.%s", parent, name) < (int)sizeof where.path)
        return where;
    size_t end = sizeof where.path - sizeof "...";
    while (end && (where.path[end] & 0xc0) == 0x80) /* inside a character of UTF-8 */
        end--;
    memcpy(where.path + end, "...", sizeof "...");
    return where;
}

sgi_result sgi_blame(const char *where, sgi_result result, sgi_error *error)
{
    if (result != SGI_OK)
        sgi_error_prefix(error, "%s", where);
    return result;
}

sgi_result sgi_read_settings(json_t *entry, sgi_settings *settings, sgi_error *error)
{
    SGI_TRY(sgi_keys_read(sgi_settings_keys, entry, "settings", settings, error));
    if (sgi_key_is_given(entry, "shadow_distance"))
        settings->shadow_distance = fmaxf(settings->shadow_distance, SHORTEST_SHADOW_DISTANCE);
    return SGI_OK;
}

sgi_result sgi_read_sky(json_t *entry, sgi_sky_entry *sky, sgi_error *error)
{
    SGI_TRY(sgi_keys_read(sgi_sky_keys, entry, "sky", sky, error));
    bool horizon = sgi_key_is_given(entry, "horizon"), ground = sgi_key_is_given(entry, "ground");
    if (sky->image) {
        sky->sky.type = SGI_SKY_IMAGE;
    } else if (horizon || ground || sgi_key_is_given(entry, "zenith")) {
        if (!horizon && sky->sky.type != SGI_SKY_GRADIENT)
            sgi_v3_store(sky->sky.horizon, sgi_v3(sky->sky.color));
        if (!ground && sky->sky.type != SGI_SKY_GRADIENT)
            sgi_v3_store(sky->sky.ground, sgi_v3(sky->sky.horizon));
        sky->sky.type = SGI_SKY_GRADIENT;
    } else if (sgi_key_is_given(entry, "color")) {
        sky->sky.type = SGI_SKY_COLOR;
    }
    return SGI_OK;
}

bool sgi_write_sky(const sgi_sky *sky, json_t *entry)
{
    static const struct {
        const char *key;
        sgi_sky_type type;
    } forms[] = {{"color", SGI_SKY_COLOR},
                 {"zenith", SGI_SKY_GRADIENT},
                 {"horizon", SGI_SKY_GRADIENT},
                 {"ground", SGI_SKY_GRADIENT},
                 {"image", SGI_SKY_IMAGE}};
    if (!sgi_keys_write(sgi_sky_keys, &(sgi_sky_entry){*sky, NULL}, NULL, entry))
        return false;
    for (size_t i = 0; i < SGI_COUNT_OF(forms); i++)
        if (forms[i].type != sky->type)
            json_object_del(entry, forms[i].key);
    if (sky->rotation == 0.0f)
        json_object_del(entry, "rotation");
    return true;
}

sgi_result sgi_read_object(json_t *entry, sgi_object_entry *object, sgi_error *error)
{
    sgi_where where = sgi_where_is("objects", sgi_entry_name(entry));
    SGI_TRY(sgi_keys_read(sgi_object_keys, entry, where.path, object, error));
    SGI_REQUIRE(!glms_vec3_eq(sgi_v3(object->object.scale), 0.0f), SGI_ERROR_FORMAT,
                "%s.scale: it must not be zero", where.path);
    return SGI_OK;
}

sgi_result sgi_read_new_light(const sgi_scene_file *file, json_t *entry, sgi_light_entry *light,
                              sgi_error *error)
{
    sgi_where where = sgi_where_is("lights", sgi_entry_name(entry));
    *light = sgi_default_light;
    SGI_TRY(sgi_keys_read(sgi_light_keys, entry, where.path, light, error));
    if (sgi_key_is_given(entry, "type") || light->removed || light->from_model)
        return SGI_OK;
    SGI_REQUIRE(!sgi_scene_file_implies(file, entry), SGI_ERROR_FORMAT,
                "%s: there is no light of that name, and a new one needs a type", where.path);
    if (sgi_key_is_given(entry, "position"))
        light->light.type = sgi_key_is_given(entry, "direction") ? SGI_LIGHT_SPOT : SGI_LIGHT_POINT;
    return SGI_OK;
}
