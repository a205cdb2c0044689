#include "import/scene_file/model_lights.h"

#include "base/light_shape.h"

sgi_light_units sgi_choose_light_units(const sgi_importer *importer, sgi_model *model,
                                       const sgi_object_entry *entry)
{
    static const char *const guesses[] = {
        [SGI_UNITS_STANDARD] = "Standard, and divided by 683 to match its emission",
        [SGI_UNITS_UNITLESS] = "Unitless, and kept as they are",
        [SGI_UNITS_RAW] = "Raw, and its lamps' watts divided by 4 pi"};
    if (entry->light_units)
        return entry->light_units;
    if (model->guesses_light_units && model->lights.count && !importer->as_model)
        sgi_reader_say(&importer->reader, SGI_SEVERITY_NOTE,
                       "%s: its lights are taken to be in Blender's lighting mode %s. "
                       "objects.%s.light_units overrides that: standard, unitless or raw",
                       model->path, guesses[model->light_units], entry->name);
    model->guesses_light_units = false;
    return model->light_units;
}

void sgi_place_light_frame(sgi_light *light, mat4s world)
{
    const float least_size = 1e-3f;
    if (light->type != SGI_LIGHT_AREA && !light->cookie)
        return;
    float *size = light->type == SGI_LIGHT_AREA ? light->size : light->cookie_size;
    for (int i = 0; i < 2; i++)
        if (size[i] > 0.0f)
            size[i] = fmaxf(size[i] * glms_vec3_norm(glms_vec3(world.col[i])), least_size);
    vec3s level[2], top = glms_vec3(world.col[1]);
    light->roll = 0.0f;
    sgi_light_axes(light, level);
    light->roll = glm_deg(atan2f(glms_vec3_dot(top, level[0]), glms_vec3_dot(top, level[1])));
}
