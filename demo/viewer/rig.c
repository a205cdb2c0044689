#include "viewer/rig.h"

#include "viewer/draft.h"

#include <SDL.h>
#include <stdio.h>

enum {
    SUN = 1 << SGI_LIGHT_DIRECTIONAL,
    POINT = 1 << SGI_LIGHT_POINT,
    SPOT = 1 << SGI_LIGHT_SPOT,
    AREA = 1 << SGI_LIGHT_AREA,
    ALL = SUN | POINT | SPOT | AREA
};

/* The types of light for which each key counts, and those for which it does with a cookie. */
static const struct {
    const char *key;
    size_t offset, count;
    uint32_t types, with_cookie;
} NUMBERS[] = {{"position", offsetof(sgi_light, position), 3, ALL & ~SUN, SUN},
               {"direction", offsetof(sgi_light, direction), 3, ALL & ~POINT, 0},
               {"color", offsetof(sgi_light, color), 3, ALL, 0},
               {"intensity", offsetof(sgi_light, intensity), 1, ALL, 0},
               {"range", offsetof(sgi_light, range), 1, ALL & ~SUN, 0},
               {"inner_angle", offsetof(sgi_light, inner_angle), 1, SPOT, 0},
               {"outer_angle", offsetof(sgi_light, outer_angle), 1, SPOT, 0},
               {"radius", offsetof(sgi_light, radius), 1, ALL, 0},
               {"size", offsetof(sgi_light, size), 2, AREA, 0},
               {"roll", offsetof(sgi_light, roll), 1, AREA, SUN | SPOT},
               {"cookie_size", offsetof(sgi_light, cookie_size), 2, 0, SUN}};

static const char *const WRAPS[] = {"repeat", "clamp", "mirror"};

static const char *wrap_name(uint32_t wrap)
{
    return WRAPS[wrap];
}

/* The last of the words up to `last` that the key has, or 0. */
static uint32_t word_of(const json_t *keys, const char *key, const char *(*name)(uint32_t),
                        uint32_t last)
{
    const char *word = json_string_value(json_object_get(keys, key));
    while (last > 0 && (!word || strcmp(word, name(last)) != 0))
        last--;
    return last;
}

static json_t *light_keys(const light_rig *rig, const sgi_light *light)
{
    json_t *keys = json_pack("{ss ss}", "type", cli_light_type_name(light->type), "mode",
                             cli_mode_name(light->mode));
    for (size_t i = 0; i < SDL_arraysize(NUMBERS); i++)
        if ((NUMBERS[i].types | (light->cookie ? NUMBERS[i].with_cookie : 0)) >> light->type & 1)
            json_object_set_new(
                keys, NUMBERS[i].key,
                draft_numbers((const float *)((const char *)light + NUMBERS[i].offset),
                              NUMBERS[i].count));
    json_object_set_new(keys, "indirect_multiplier", json_real(1 + light->indirect_boost));
    json_object_set_new(keys, "cast_shadows", json_boolean(!light->no_shadows));
    if (light->mask_slot)
        json_object_set_new(keys, "shadowmask_channel", json_integer(light->mask_slot - 1));
    if (light->cookie) {
        const char *file = sgi_level_name(rig->level, SGI_KIND_IMAGE, light->cookie);
        json_object_set_new(keys, "cookie", json_string_nocheck(file));
        json_object_set_new(keys, "cookie_wrap", json_string(WRAPS[light->cookie_wrap]));
    }
    return keys;
}

/* A cookie that the level lacks comes with the next bake. */
static void read_light(const light_rig *rig, const json_t *keys, sgi_light *light)
{
    const json_t *channel = json_object_get(keys, "shadowmask_channel");
    const char *cookie = json_string_value(json_object_get(keys, "cookie"));
    uint32_t image =
        cookie && *cookie ? sgi_level_find(rig->level, SGI_KIND_IMAGE, cookie) : SGI_NONE;
    light->type = word_of(keys, "type", cli_light_type_name, SGI_LIGHT_AREA);
    light->mode = word_of(keys, "mode", cli_mode_name, SGI_MODE_BAKED);
    for (size_t i = 0; i < SDL_arraysize(NUMBERS); i++)
        draft_read_numbers(keys, NUMBERS[i].key, (float *)((char *)light + NUMBERS[i].offset));
    light->indirect_boost =
        (float)json_number_value(json_object_get(keys, "indirect_multiplier")) - 1;
    light->no_shadows = json_is_false(json_object_get(keys, "cast_shadows"));
    light->mask_slot = channel ? (uint32_t)json_integer_value(channel) + 1 : 0;
    light->cookie = !cookie ? 0 : image != SGI_NONE ? image : light->cookie;
    light->cookie_wrap = word_of(keys, "cookie_wrap", wrap_name, SGI_WRAP_MIRROR);
}

static json_t *sky_keys(const sgi_sky *sky)
{
    json_t *keys = json_pack("{ss sf sf}", "mode", cli_mode_name(sky->mode), "intensity",
                             sky->intensity, "rotation", sky->rotation);
    if (sky->type == SGI_SKY_COLOR)
        json_object_set_new(keys, "look", json_pack("[o]", draft_numbers(sky->color, 3)));
    else if (sky->type == SGI_SKY_GRADIENT)
        json_object_set_new(keys, "look",
                            json_pack("[ooo]", draft_numbers(sky->color, 3),
                                      draft_numbers(sky->horizon, 3),
                                      draft_numbers(sky->ground, 3)));
    return keys;
}

static void read_sky(const json_t *keys, sgi_sky *sky)
{
    const json_t *look = json_object_get(keys, "look");
    float *const bands[] = {sky->color, sky->horizon, sky->ground};
    size_t count = json_array_size(look);
    sky->type = count == 0 ? SGI_SKY_IMAGE : count == 1 ? SGI_SKY_COLOR : SGI_SKY_GRADIENT;
    sky->mode = word_of(keys, "mode", cli_mode_name, SGI_MODE_BAKED);
    draft_read_numbers(keys, "intensity", &sky->intensity);
    draft_read_numbers(keys, "rotation", &sky->rotation);
    for (size_t i = 0; i < 3 * SDL_min(count, SDL_arraysize(bands)); i++)
        bands[i / 3][i % 3] =
            (float)json_number_value(json_array_get(json_array_get(look, i / 3), i % 3));
}

static bool same_and_release(json_t *a, json_t *b)
{
    bool same = draft_same(a, b);
    json_decref(a);
    json_decref(b);
    return same;
}

bool rig_same_light(const light_rig *rig, const sgi_light *a, const sgi_light *b)
{
    return same_and_release(light_keys(rig, a), light_keys(rig, b));
}

bool rig_same_sky(const sgi_sky *a, const sgi_sky *b)
{
    return same_and_release(sky_keys(a), sky_keys(b));
}

const char *rig_name(const light_rig *rig, uint32_t light)
{
    const char *name = json_string_value(json_array_get(rig->names, light));
    return name ? name : "";
}

uint32_t rig_find(const light_rig *rig, const char *name)
{
    for (uint32_t i = 0; name && i < rig->count; i++)
        if (strcmp(rig_name(rig, i), name) == 0)
            return i;
    return SGI_NONE;
}

uint32_t rig_add(light_rig *rig, const char *stem, const sgi_light *light)
{
    if (rig->count == SGI_MAX_LIGHTS)
        return SGI_NONE;
    json_t *name = json_string_nocheck(stem);
    for (uint32_t number = 2; rig_find(rig, json_string_value(name)) != SGI_NONE; number++) {
        char *numbered = NULL;
        json_decref(name);
        name = SDL_asprintf(&numbered, "%s %u", stem, number) > 0 ? json_string_nocheck(numbered)
                                                                  : NULL;
        SDL_free(numbered);
    }
    if (json_array_append_new(rig->names, name) != 0)
        return SGI_NONE;
    rig->lights[rig->count] = *light;
    rig->removed[rig->count] = false;
    return rig->count++;
}

void rig_read(light_rig *rig, const sgi_level *level)
{
    sgi_settings settings = {.struct_size = sizeof settings};
    sgi_level_get_settings(level, &settings);
    rig->level = level;
    rig->names = json_array();
    rig->mixed_mode = settings.mixed_mode;
    rig->shadow_distance = settings.shadow_distance;
    rig->sky.struct_size = sizeof rig->sky;
    sgi_level_get_sky(level, &rig->sky);
    rig->count = 0;
    for (uint32_t i = 0; i < sgi_level_count(level, SGI_KIND_LIGHT); i++) {
        const char *name = sgi_level_name(level, SGI_KIND_LIGHT, i);
        char unnamed[24];
        snprintf(unnamed, sizeof unnamed, "light %u", i + 1);
        sgi_light light = {.struct_size = sizeof light};
        sgi_level_get_light(level, i, &light);
        rig_add(rig, *name ? name : unnamed, &light);
    }
}

bool rig_is_directional(const light_rig *rig, uint32_t light)
{
    return light < rig->count && !rig->removed[light] &&
           rig->lights[light].type == SGI_LIGHT_DIRECTIONAL;
}

uint32_t rig_sun(const light_rig *rig)
{
    uint32_t sun = SGI_NONE;
    for (uint32_t i = 0; i < rig->count; i++)
        if (rig_is_directional(rig, i) &&
            (sun == SGI_NONE || rig->lights[i].intensity > rig->lights[sun].intensity))
            sun = i;
    return sun;
}

json_t *rig_to_draft(const light_rig *rig)
{
    json_t *settings = json_pack("{ss}", "mixed_mode", cli_mixed_mode_name(rig->mixed_mode));
    json_t *lights = json_object();
    if (rig->shadow_distance > 0)
        json_object_set_new(settings, "shadow_distance", json_real(rig->shadow_distance));
    for (uint32_t i = 0; i < rig->count; i++)
        if (!rig->removed[i])
            json_object_set_new_nocheck(lights, rig_name(rig, i), light_keys(rig, &rig->lights[i]));
    return json_pack("{so so so}", "settings", settings, "sky", sky_keys(&rig->sky), "lights",
                     lights);
}

void rig_from_draft(light_rig *rig, json_t *draft)
{
    const json_t *settings = json_object_get(draft, "settings");
    rig->mixed_mode = word_of(settings, "mixed_mode", cli_mixed_mode_name, SGI_MIXED_SUBTRACTIVE);
    rig->shadow_distance = (float)json_number_value(json_object_get(settings, "shadow_distance"));
    read_sky(json_object_get(draft, "sky"), &rig->sky);

    json_t *unmet = json_copy(json_object_get(draft, "lights")), *keys;
    for (uint32_t i = 0; i < rig->count; i++) {
        keys = json_object_get(unmet, rig_name(rig, i));
        rig->removed[i] = !keys;
        if (keys)
            read_light(rig, keys, &rig->lights[i]);
        json_object_del(unmet, rig_name(rig, i));
    }
    const char *name;
    json_object_foreach(unmet, name, keys)
    {
        sgi_light light = {.struct_size = sizeof light, .direction = {0, -1, 0}};
        read_light(rig, keys, &light);
        rig_add(rig, name, &light);
    }
    json_decref(unmet);
}
