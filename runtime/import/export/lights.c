#include "base/light_shape.h"
#include "import/export/exporter.h"
#include "import/model/light_units.h"
#include "import/scene_file/schema.h"

static const char EXTENSION[] = "KHR_lights_punctual";

/* glTF has no area light. A spot that fades from this angle to a right angle has the same flux, and
 * the same light on its axis. */
static const float AREA_INNER_COSINE = 0.75f;

/* Blender takes 1 - inner / outer as the share of the cone's solid angle that fades, and fades it
 * by a smooth step, which keeps a half of the light where glTF's square keeps a third. These angles
 * give it the same flux. */
static void fit_cone_to_blender(float *inner, float *outer)
{
    float cone = 2.0f * glm_pow2(sinf(*outer / 2));
    float flux = cone - (cone - 2.0f * glm_pow2(sinf(*inner / 2))) * 2 / 3;
    *outer = fminf(*outer, 2.0f * asinf(sqrtf(flux)));
    *inner = *outer * glm_clamp_zo(2.0f * flux / cone - 1.0f);
}

static json_t *describe_cone(const sgi_exporter *self, const sgi_light *light)
{
    /* glTF wants the inner angle below the outer, and that at most a right angle. */
    float outer = fminf(glm_rad(sgi_light_cone(light)), nextafterf(SGI_PI / 2, 0));
    float inner =
        light->type == SGI_LIGHT_AREA ? acosf(AREA_INNER_COSINE) : glm_rad(light->inner_angle);
    if (sgi_export_is_for_blender(self))
        fit_cone_to_blender(&inner, &outer);
    return json_pack("{so so}", "outerConeAngle", sgi_json_float(outer), "innerConeAngle",
                     sgi_json_float(fminf(inner, nextafterf(outer, 0))));
}

static json_t *describe_light(sgi_exporter *self, const sgi_light *light)
{
    static const char *const types[] = {"directional", "point", "spot", "spot"};
    float brightest = fmaxf(glms_vec3_max(sgi_v3(light->color)), 1.0f);
    vec3s color = glms_vec3_divs(sgi_v3(light->color), brightest);
    double unit = sgi_export_is_for_blender(self) ? sgi_light_unit(SGI_UNITS_STANDARD, false) : 1;
    float intensity = light->intensity * brightest * self->exposure / (float)unit;
    json_t *entry =
        json_pack("{ss so so}", "type", types[light->type], "color", sgi_json_floats(color.raw, 3),
                  "intensity", sgi_json_float(intensity));
    if (light->range > 0.0f && light->type != SGI_LIGHT_DIRECTIONAL)
        sgi_writer_set(&self->writer, entry, "range", sgi_json_float(light->range));
    if (light->type == SGI_LIGHT_SPOT || light->type == SGI_LIGHT_AREA)
        sgi_writer_set(&self->writer, entry, "spot", describe_cone(self, light));
    return entry;
}

/* The keys of a scene file for what neither the glTF light nor its node holds. */
static json_t *describe_rest(sgi_writer *writer, const sgi_light *light)
{
    sgi_light_entry whole = {.light = *light}, held = whole;
    held.light.radius = held.light.indirect_boost = 0.0f;
    held.light.no_shadows = held.light.cookie_wrap = 0;
    memset(held.light.size, 0, sizeof held.light.size);
    memset(held.light.cookie_size, 0, sizeof held.light.cookie_size);
    if (light->type == SGI_LIGHT_AREA)
        held.light.type = SGI_LIGHT_SPOT;
    if (light->type == SGI_LIGHT_SPOT)
        held.light.inner_angle = held.light.outer_angle = -1.0f;
    json_t *keys = json_object();
    sgi_writer_check(writer, sgi_keys_write(sgi_light_keys, &whole, &held, keys));
    return keys;
}

static void describe_shape(sgi_exporter *self, const sgi_light *light, json_t *extras)
{
    sgi_writer *writer = &self->writer;
    if (light->type == SGI_LIGHT_AREA)
        sgi_writer_set(writer, extras, "size", sgi_json_floats(light->size, 2));
    if (!sgi_light_has_cookie(light))
        return;
    bool tiles = light->type == SGI_LIGHT_DIRECTIONAL;
    int texture =
        sgi_export_cookie(self, light->cookie, tiles ? light->cookie_wrap : SGI_WRAP_CLAMP);
    if (texture >= 0)
        sgi_writer_set(writer, extras, "cookie_texture", json_integer(texture));
    if (tiles)
        sgi_writer_set(writer, extras, "cookie_size", sgi_json_floats(light->cookie_size, 2));
}

void sgi_export_light(sgi_exporter *exporter, const char *name, const sgi_light *light,
                      json_t *extras, bool shines)
{
    sgi_writer *writer = &exporter->writer;
    vec3s axes[2];
    sgi_light_axes(light, axes);
    json_t *node =
        sgi_export_aimed_node(writer, name, light->position,
                              (sgi_camera_axes){axes[0], axes[1], sgi_v3(light->direction)});
    json_t *entry = describe_light(exporter, light);
    if (shines) {
        if (!json_object_get(exporter->extras, "lights"))
            sgi_writer_extend(writer, writer->root, EXTENSION, json_object());
        json_t *lights = json_object_get(json_object_get(writer->root, "extensions"), EXTENSION);
        sgi_writer_extend(
            writer, node, EXTENSION,
            json_pack("{si}", "light", sgi_writer_add(writer, lights, "lights", entry)));
        sgi_writer_add(writer, exporter->extras, "lights", describe_rest(writer, light));
    } else {
        sgi_writer_set(writer, extras, "subtractive_light", entry);
    }
    describe_shape(exporter, light, extras);
    sgi_writer_set(writer, node, "extras", extras);
    sgi_writer_add_node(writer, node);
}

/* Where lightmaps are shown, what is in them must not be a light too: a baked light is left out. So
 * is a mixed light in Subtractive mode, but its node describes it, since an engine needs it for
 * what has no lightmap. */
void sgi_export_lights(sgi_exporter *exporter)
{
    static const char *const modes[] = {"realtime", "mixed", "baked"};
    sgi_runtime_stats stats = {.struct_size = sizeof stats};
    sgi_runtime_get_stats(exporter->runtime, &stats);
    sgi_settings settings = {.struct_size = sizeof settings};
    sgi_settings_get(exporter->runtime, &settings);
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_level_get_info(exporter->level, &info);
    bool is_subtractive = settings.mixed_mode == SGI_MIXED_SUBTRACTIVE && info.has_baked_light;
    bool all_shine = sgi_export_is_for_blender(exporter);
    for (uint32_t i = 0; i < stats.light_slots; i++) {
        sgi_light light = {.struct_size = sizeof light};
        if (sgi_light_get(exporter->runtime, i, &light) != SGI_OK ||
            (light.mode == SGI_MODE_BAKED && !all_shine))
            continue;
        /* The baker chose that range, and put the rest in the lightmaps. */
        if (light.bake_far_light && all_shine)
            light.range = 0.0f;
        json_t *extras = json_pack("{ss}", "mode", modes[light.mode]);
        if (light.mask_slot)
            sgi_writer_set(&exporter->writer, extras, "shadowmask_channel",
                           json_integer(light.mask_slot - 1));
        sgi_export_light(exporter, sgi_level_name(exporter->level, SGI_KIND_LIGHT, i), &light,
                         extras, all_shine || !is_subtractive || light.mode != SGI_MODE_MIXED);
    }
}
