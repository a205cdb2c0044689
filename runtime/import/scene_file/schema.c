#include "import/scene_file/schema.h"

#include <softgi/scene.h>

/* Each table sets STRUCT to the struct that it fills in. */
#define KEY(name, type, field) name, SGI_KEY_##type, offsetof(STRUCT, field)
#define NUMBERS(name, field) \
    KEY(name, NUMBERS, field), sizeof(((STRUCT *)0)->field) / (sizeof(float))
#define RANGE(from, to) .low = (from), .high = (to)
#define ANY_SIGN RANGE(-SGI_MAX_MAGNITUDE, SGI_MAX_MAGNITUDE)
#define NOT_NEGATIVE RANGE(0.0f, SGI_MAX_MAGNITUDE)
#define ABOVE_ZERO(to) RANGE(0.0f, to), .above_low = true
#define LIVE .live = true
#define WORDS(...) \
    .words = (const char *const[]) \
    { \
        __VA_ARGS__, NULL \
    }
#define REALTIME_OR_BAKED WORDS("realtime", "", "baked")

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define STRUCT sgi_root_entry
const sgi_key sgi_root_keys[] = {
    {KEY("settings", OBJECT, settings)},
    {KEY("sky", OBJECT, sky)},
    {KEY("objects", LIST, objects)},
    {KEY("renderers", LIST, renderers)},
    {KEY("lights", LIST, lights)},
    {KEY("probes", OBJECT, probes)},
    {KEY("openings", LIST, openings)},
    {KEY("cameras", LIST, cameras)},
    {KEY("reflections", OBJECT, reflections)},
    {KEY("day", OBJECT, day)},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_day_entry
const sgi_key sgi_day_keys[] = {
    {KEY("sun", TEXT, sun)},
    {NUMBERS("hour", hour), RANGE(0, 24)},
    {NUMBERS("azimuth", azimuth), ANY_SIGN},
    {NUMBERS("elevation", elevation), RANGE(0, 90)},
    {NUMBERS("irradiance", irradiance), NOT_NEGATIVE},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_settings
const sgi_key sgi_settings_keys[] = {
    {KEY("baked_gi", NOT_FLAG, no_baked_gi)},
    {KEY("realtime_gi", NOT_FLAG, no_realtime_gi)},
    {KEY("mixed_mode", WORD, mixed_mode),
     WORDS("shadowmask", "distance_shadowmask", "baked_indirect", "subtractive")},
    {NUMBERS("shadow_distance", shadow_distance), NOT_NEGATIVE},
    {NUMBERS("shadow_color", shadow_color), NOT_NEGATIVE},
    {KEY("indirect_multiplier", MULTIPLIER, indirect_boost), NOT_NEGATIVE},
    {NUMBERS("lightmap_resolution", lightmap_resolution), ABOVE_ZERO(SGI_MAX_RESOLUTION)},
    {NUMBERS("realtime_resolution", realtime_resolution), ABOVE_ZERO(SGI_MAX_RESOLUTION)},
    {KEY("lightmap_padding", INTEGER, lightmap_padding), RANGE(1, 256)},
    {KEY("max_atlas_size", INTEGER, max_atlas_size), RANGE(4, SGI_MAX_IMAGE_SIZE)},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_sky_entry
const sgi_key sgi_sky_keys[] = {
    {NUMBERS("color", sky.color), NOT_NEGATIVE},
    {KEY("image", TEXT, image)},
    {NUMBERS("zenith", sky.color), NOT_NEGATIVE},
    {NUMBERS("horizon", sky.horizon), NOT_NEGATIVE},
    {NUMBERS("ground", sky.ground), NOT_NEGATIVE},
    {NUMBERS("intensity", sky.intensity), NOT_NEGATIVE},
    {NUMBERS("rotation", sky.rotation), ANY_SIGN},
    {KEY("mode", WORD, sky.mode), REALTIME_OR_BAKED},
    {NULL},
};
const sgi_sky_entry sgi_default_sky = {.sky = {.struct_size = sizeof(sgi_sky), .intensity = 1}};
#undef STRUCT

#define STRUCT sgi_probes_entry
const sgi_key sgi_probes_keys[] = {
    {KEY("positions", LIST, positions)},
    {NUMBERS("spacing", spacing), ABOVE_ZERO(SGI_MAX_MAGNITUDE)},
    {KEY("dering", NOT_FLAG, no_dering)},
    {NULL},
};
const sgi_key sgi_reflections_keys[] = {
    {KEY("positions", LIST, positions)},
    {NUMBERS("spacing", spacing), ABOVE_ZERO(SGI_MAX_MAGNITUDE)},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_light_entry
const sgi_key sgi_light_keys[] = {
    {KEY("name", TEXT, name)},
    {KEY("type", WORD, light.type), WORDS("directional", "point", "spot", "area")},
    {NUMBERS("position", light.position), ANY_SIGN},
    {NUMBERS("direction", light.direction), ANY_SIGN},
    {NUMBERS("color", light.color), NOT_NEGATIVE},
    {NUMBERS("inner_angle", light.inner_angle), RANGE(0, 360)},
    {NUMBERS("outer_angle", light.outer_angle), RANGE(0, 360)},
    {KEY("size", SCALE, light.size), 2, NOT_NEGATIVE},
    {NUMBERS("roll", light.roll), ANY_SIGN},
    {KEY("cookie", TEXT, cookie)},
    {KEY("cookie_size", SCALE, light.cookie_size), 2, NOT_NEGATIVE},
    {KEY("cookie_wrap", WORD, light.cookie_wrap), WORDS("repeat", "clamp", "mirror")},
    {KEY("from_model", FLAG, from_model)},
    {KEY("removed", FLAG, removed)},
    {.more = sgi_light_extras},
};
const sgi_key sgi_light_extras[] = {
    {NUMBERS("intensity", light.intensity), NOT_NEGATIVE},
    {NUMBERS("range", light.range), NOT_NEGATIVE},
    {KEY("mode", WORD, light.mode), WORDS("realtime", "mixed", "baked")},
    {NUMBERS("radius", light.radius), NOT_NEGATIVE},
    {KEY("indirect_multiplier", MULTIPLIER, light.indirect_boost), NOT_NEGATIVE},
    {KEY("cast_shadows", NOT_FLAG, light.no_shadows)},
    {KEY("shadowmask_channel", SLOT, light.mask_slot), RANGE(0, 3)},
    {NULL},
};
const sgi_light_entry sgi_default_light = {.light = {.struct_size = sizeof(sgi_light),
                                                     .direction = {0, -1, 0},
                                                     .color = {1, 1, 1},
                                                     .intensity = 1,
                                                     .outer_angle = 45}};
#undef STRUCT

#define STRUCT sgi_camera_entry
const sgi_key sgi_camera_keys[] = {
    {KEY("name", TEXT, name)},
    {NUMBERS("position", camera.position), ANY_SIGN},
    {NUMBERS("target", camera.target), ANY_SIGN},
    {NUMBERS("fov", camera.fov), ABOVE_ZERO(179)},
    {NUMBERS("up", camera.up), ANY_SIGN},
    {NUMBERS("near", camera.near_plane), NOT_NEGATIVE},
    {NUMBERS("ortho_height", camera.ortho_height), NOT_NEGATIVE},
    {NUMBERS("exposure", camera.exposure), NOT_NEGATIVE},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_object_entry
#define POSE_KEYS \
    {NUMBERS("position", object.position), ANY_SIGN, LIVE}, \
        {NUMBERS("rotation", object.rotation), ANY_SIGN, LIVE}, \
    { \
        KEY("scale", SCALE, object.scale), 3, ANY_SIGN, LIVE \
    }
const sgi_key sgi_pose_keys[] = {POSE_KEYS, {NULL}};
const sgi_key sgi_object_keys[] = {
    {KEY("model", TEXT, model)},
    POSE_KEYS,
    {KEY("animation", ANY, animation)},
    {KEY("light_units", WORD, light_units), WORDS(SGI_LIGHT_UNITS_WORDS)},
    {KEY("nodes", LIST, nodes), LIVE},
    {.more = sgi_node_keys},
};
const sgi_key sgi_node_keys[] = {
    {KEY("name", TEXT, name), LIVE},
    {KEY("material", OBJECT, material), LIVE},
    {KEY("lightmap", OBJECT, lightmap)},
    {.more = sgi_renderer_extras},
};
const sgi_key sgi_renderer_keys[] = {
    {KEY("name", TEXT, name)},
    {NUMBERS("offset", offset), ANY_SIGN},
    {.more = sgi_renderer_extras},
};
const sgi_key sgi_renderer_extras[] = {
    {KEY("static", NOT_FLAG, renderer.dynamic)},
    {KEY("dynamic", FLAG, renderer.dynamic)},
    {KEY("receive_gi", WORD, renderer.probe_lit), WORDS("lightmaps", "probes")},
    {KEY("optimize_realtime_uvs", NOT_FLAG, renderer.keep_realtime_charts)},
    {KEY("emission_mode", WORD, renderer.emission_mode), REALTIME_OR_BAKED},
    {NUMBERS("scale_in_lightmap", renderer.lightmap_scale), RANGE(0, SGI_MAX_RESOLUTION)},
    {NUMBERS("realtime_resolution", renderer.realtime_resolution), ABOVE_ZERO(SGI_MAX_RESOLUTION)},
    {KEY("cast_shadows", NOT_FLAG, renderer.no_shadows)},
    {KEY("visible", NOT_FLAG, renderer.hidden), LIVE},
    {KEY("affects_gi", NOT_FLAG, renderer.no_gi), LIVE},
    {KEY("probe_mode", WORD, renderer.probe_mode), WORDS("blend", "proxy_volume", "custom", "off"),
     LIVE},
    {NUMBERS("probe_anchor", renderer.anchor), ANY_SIGN, LIVE},
    {NUMBERS("custom_sh", renderer.custom_sh.c), ANY_SIGN, LIVE},
    {NULL},
};
const sgi_object_entry sgi_default_object = {
    .renderer = {.struct_size = sizeof(sgi_renderer), .dynamic = SGI_NONE, .lightmap_scale = 1},
    .object = {.struct_size = sizeof(sgi_object), .scale = {1, 1, 1}}};
#undef STRUCT

#define STRUCT sgi_material
const sgi_key sgi_material_keys[] = {
    {KEY("base_color", COLOR, base_color), 4, RANGE(0, 1), LIVE},
    {NUMBERS("emission", emission), NOT_NEGATIVE, LIVE},
    {NUMBERS("metallic", metallic), RANGE(0, 1)},
    {NUMBERS("roughness", roughness), RANGE(0, 1)},
    {NUMBERS("specular", specular), NOT_NEGATIVE},
    {KEY("double_sided", FLAG, double_sided)},
    {KEY("alpha_mode", WORD, alpha_mode), WORDS("opaque", "mask", "blend")},
    {NUMBERS("alpha_cutoff", alpha_cutoff), RANGE(0, 1)},
    {KEY("unlit", FLAG, unlit)},
    {NULL},
};
#undef STRUCT

#define STRUCT sgi_lightmap_entry
const sgi_key sgi_lightmap_keys[] = {
    {KEY("image", TEXT, image)},
    {KEY("shadowmask", TEXT, shadowmask)},
    {NUMBERS("intensity", intensity), NOT_NEGATIVE},
    {NUMBERS("scale_offset", scale_offset), ANY_SIGN},
    {NULL},
};
