/* The lights and cameras that hang on nodes. Both look along their node's -Z. */
#include "import/gltf/contents.h"

/* The name that the artist sees is the node's. Blender 3 hangs each light and camera on a helper
 * below that node. */
static const char *name_of(sgi_gltf *gltf, sgi_gltf_item node, sgi_gltf_item item, const char *kind)
{
    const sgi_model_node *nodes = gltf->model->nodes.at,
                         *own = &nodes[gltf->nodes[node.index].index];
    const char *parent = nodes[own->pose.parent].name;
    size_t length = strlen(parent);
    if (length && strncmp(own->name, parent, length) == 0 &&
        strcmp(own->name + length, "_Orientation") == 0)
        return parent;
    const char *name = *own->name ? own->name : sgi_gltf_text(gltf, item, "name", "");
    return *name ? name : kind;
}

bool sgi_gltf_read_light(sgi_gltf *gltf, sgi_gltf_item node)
{
    static const char *const types[] = {"directional", "point", "spot", NULL};
    const char *extension = "KHR_lights_punctual";
    uint32_t index =
        sgi_gltf_integer(gltf, sgi_gltf_extension(gltf, node, extension), "light", SGI_NONE);
    if (index == SGI_NONE)
        return SGI_GLTF_OK(gltf);
    sgi_gltf_item item =
        sgi_gltf_entry(gltf, sgi_gltf_extension(gltf, gltf->root, extension), "lights", index);
    sgi_light light = {.struct_size = sizeof light, .direction = {0, 0, -1}, .color = {1, 1, 1}};
    light.type = (sgi_light_type)sgi_gltf_word(gltf, item, "type", types);
    light.intensity = sgi_gltf_number(gltf, item, "intensity", 1);
    /* For a light with no range, some exporters write the largest float or double. */
    if (json_number_value(json_object_get(item.json, "range")) <= SGI_MAX_MAGNITUDE)
        light.range = fmaxf(sgi_gltf_number(gltf, item, "range", 0), 0.0f);
    sgi_gltf_numbers(gltf, item, "color", light.color, 3);

    /* Rounding in the file may put an angle just past its limit. */
    sgi_gltf_item spot = sgi_gltf_child(gltf, item, "spot");
    light.outer_angle =
        fminf(glm_deg(sgi_gltf_number(gltf, spot, "outerConeAngle", SGI_PI / 4)), 90.0f);
    light.inner_angle =
        fminf(glm_deg(sgi_gltf_number(gltf, spot, "innerConeAngle", 0)), light.outer_angle);
    sgi_gltf_complete_light(gltf, node, index, &light);

    sgi_model_light entry = {name_of(gltf, node, item, "light"), gltf->nodes[node.index].index,
                             light, NULL};
    json_t *own = json_object_get(item.json, "extras");
    sgi_gltf_allocated(gltf,
                       sgi_keys_inherit(gltf->reader, gltf->model->nodes.at[entry.node].extras, own,
                                        &entry.extras) &&
                           SGI_PUSH(&gltf->reader->heap, gltf->model->lights, entry));
    return SGI_GLTF_OK(gltf);
}

bool sgi_gltf_read_camera(sgi_gltf *gltf, sgi_gltf_item node)
{
    sgi_gltf_item item = sgi_gltf_follow(gltf, node, "camera", "cameras");
    if (!item.json)
        return SGI_GLTF_OK(gltf);
    bool orthographic = strcmp(sgi_gltf_text(gltf, item, "type", ""), "orthographic") == 0;
    sgi_gltf_item lens = sgi_gltf_child(gltf, item, orthographic ? "orthographic" : "perspective");
    sgi_model_camera camera = {.name = name_of(gltf, node, item, "camera"),
                               .node = gltf->nodes[node.index].index,
                               .forward = {0, 0, -1},
                               .up = {0, 1, 0},
                               .near_plane = fmaxf(sgi_gltf_number(gltf, lens, "znear", 0), 0.0f)};
    float fov = glm_deg(sgi_gltf_number(gltf, lens, "yfov", 0));
    if (orthographic)
        camera.ortho_height = 2.0f * fabsf(sgi_gltf_number(gltf, lens, "ymag", 0));
    else if (fov > 0.0f && fov < 180.0f)
        camera.fov = glm_clamp(fov, 0.001f, 179.0f);
    if (camera.fov == 0.0f && camera.ortho_height == 0.0f)
        sgi_gltf_warn(gltf, item, "the lens is not usable, and becomes one of 60 degrees");
    if (sgi_gltf_allocated(gltf, SGI_PUSH(&gltf->reader->heap, gltf->model->cameras, camera)))
        sgi_gltf_complete_camera(gltf, item.index, SGI_END(gltf->model->cameras) - 1);
    return SGI_GLTF_OK(gltf);
}
