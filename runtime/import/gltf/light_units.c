/* Blender's exporter has three lighting modes, and does not say which it used. But a lamp's power
 * is a float, and is converted in doubles. So only undoing the right mode gives a float again. */
#include "import/gltf/contents.h"

static bool is_float(double value)
{
    const double rounding = 8 * DBL_EPSILON;
    return value > 0.0 && value <= FLT_MAX &&
           fabs((double)(float)value - value) <= rounding * value;
}

static uint32_t count_fitting(const json_t *lights, sgi_light_units units)
{
    uint32_t count = 0;
    for (size_t i = 0; i < json_array_size(lights); i++) {
        const json_t *light = json_array_get(lights, i);
        const char *type = json_string_value(json_object_get(light, "type"));
        bool is_sun = type && strcmp(type, "directional") == 0;
        count += is_float(json_number_value(json_object_get(light, "intensity")) *
                          sgi_light_unit(units, is_sun) / sgi_light_unit(SGI_UNITS_RAW, is_sun));
    }
    return count;
}

void sgi_gltf_guess_light_units(sgi_gltf *gltf)
{
    static const char blender[] = "Khronos glTF Blender I/O";
    const json_t *root = gltf->root.json;
    const char *generator =
        json_string_value(json_object_get(json_object_get(root, "asset"), "generator"));
    if (!generator || strncmp(generator, blender, strlen(blender)) != 0)
        return;
    const json_t *lights = json_object_get(
        json_object_get(json_object_get(root, "extensions"), "KHR_lights_punctual"), "lights");
    /* Of equals, Blender's default wins. */
    sgi_light_units best = SGI_UNITS_STANDARD;
    for (sgi_light_units units = SGI_UNITS_UNITLESS; units <= SGI_UNITS_RAW; units++)
        if (count_fitting(lights, units) > count_fitting(lights, best))
            best = units;
    gltf->model->light_units = best;
    gltf->model->guesses_light_units = true;
}
