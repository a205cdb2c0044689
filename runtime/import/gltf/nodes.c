#include "import/gltf/contents.h"

#include <cglm/struct/quat.h>

static mat4s compose(const float translation[3], const float rotation[4], const float scale[3])
{
    versors turn =
        glms_quat_normalize(glms_quat_init(rotation[0], rotation[1], rotation[2], rotation[3]));
    return glms_scale(glms_mat4_mul(glms_translate_make(sgi_v3(translation)), glms_quat_mat4(turn)),
                      sgi_v3(scale));
}

static bool find_parents(sgi_gltf *gltf, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        sgi_gltf_item node = sgi_gltf_entry(gltf, gltf->root, "nodes", i);
        for (uint32_t j = 0; j < sgi_gltf_length(gltf, node, "children"); j++) {
            sgi_gltf_item child = sgi_gltf_follow_at(gltf, node, "children", j, "nodes");
            SGI_GLTF_REQUIRE(!gltf->nodes[child.index].parent, child, "it has two parents");
            gltf->nodes[child.index].parent = i + 1;
        }
    }
    return SGI_GLTF_OK(gltf);
}

/* A file without scenes shows all its nodes. */
static bool mark_default_scene(sgi_gltf *gltf, uint32_t count)
{
    sgi_gltf_item scene = sgi_gltf_follow(gltf, gltf->root, "scene", "scenes");
    if (!scene.json && sgi_gltf_length(gltf, gltf->root, "scenes"))
        scene = sgi_gltf_entry(gltf, gltf->root, "scenes", 0);
    for (uint32_t i = 0; !scene.json && i < count; i++)
        gltf->nodes[i].shown = true;
    for (uint32_t i = 0; i < sgi_gltf_length(gltf, scene, "nodes"); i++) {
        sgi_gltf_item node = sgi_gltf_follow_at(gltf, scene, "nodes", i, "nodes");
        if (node.json)
            gltf->nodes[node.index].shown = true;
    }
    return SGI_GLTF_OK(gltf);
}

static json_t *extras_of(sgi_gltf_item item)
{
    json_t *extras = json_object_get(item.json, "extras");
    return json_is_object(extras) ? extras : NULL;
}

/* Adds a node to the model after its ancestors. `below` counts the descendants that wait for it. */
static bool add_node(sgi_gltf *gltf, uint32_t index, uint32_t below)
{
    sgi_gltf_node *known = &gltf->nodes[index];
    if (known->index)
        return true;
    sgi_gltf_item node = sgi_gltf_entry(gltf, gltf->root, "nodes", index);
    SGI_GLTF_REQUIRE(below < SGI_MAX_NODE_DEPTH, node,
                     "nodes form a cycle, or are nested deeper than the limit of %u",
                     SGI_MAX_NODE_DEPTH);
    sgi_node pose = {.struct_size = sizeof pose, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    if (known->parent) {
        if (!add_node(gltf, known->parent - 1, below + 1))
            return false;
        pose.parent = gltf->nodes[known->parent - 1].index;
        known->shown |= gltf->nodes[known->parent - 1].shown;
        known->hidden = gltf->nodes[known->parent - 1].hidden;
    }
    sgi_gltf_item visibility = sgi_gltf_extension(gltf, node, "KHR_node_visibility");
    known->hidden |=
        sgi_gltf_has(visibility, "visible") && !sgi_gltf_flag(gltf, visibility, "visible");
    sgi_gltf_numbers(gltf, node, "translation", pose.translation, 3);
    sgi_gltf_numbers(gltf, node, "rotation", pose.rotation, 4);
    sgi_gltf_numbers(gltf, node, "scale", pose.scale, 3);
    float local[16];
    sgi_m4_store(local, compose(pose.translation, pose.rotation, pose.scale));
    sgi_gltf_numbers(gltf, node, "matrix", local, 16);

    sgi_gltf_item mesh = sgi_gltf_follow(gltf, node, "mesh", "meshes");
    const char *name = sgi_gltf_text(gltf, node, "name", sgi_gltf_text(gltf, mesh, "name", ""));
    json_t *extras = NULL;
    sgi_gltf_allocated(gltf,
                       sgi_keys_inherit(gltf->reader, extras_of(mesh), extras_of(node), &extras));
    if (!SGI_GLTF_OK(gltf) ||
        !sgi_gltf_check(gltf, node,
                        sgi_model_add_node(gltf->model, gltf->reader, name, pose.parent, local,
                                           extras, gltf->error)))
        return false;
    known->index = gltf->model->nodes.count - 1;
    /* In an sgi_node, a scale of all zeros stands for 1. */
    if (glms_vec3_eq(sgi_v3(pose.scale), 0.0f))
        sgi_v3_store(pose.scale, glms_vec3_broadcast(FLT_MIN));
    /* An animation replaces one of the three, so the other two must be as the file gave them. */
    if (!sgi_gltf_has(node, "matrix"))
        gltf->model->nodes.at[known->index].pose = pose;
    return true;
}

static const char *const instance_keys[] = {"TRANSLATION", "ROTATION", "SCALE"};

static sgi_gltf_item instance_attributes(sgi_gltf *gltf, sgi_gltf_item node)
{
    return sgi_gltf_child(gltf, sgi_gltf_extension(gltf, node, "EXT_mesh_gpu_instancing"),
                          "attributes");
}

static sgi_gltf_item instance_accessor(sgi_gltf *gltf, sgi_gltf_item node, int key)
{
    return sgi_gltf_follow(gltf, instance_attributes(gltf, node), instance_keys[key], "accessors");
}

static uint32_t count_instances(sgi_gltf *gltf, sgi_gltf_item node)
{
    uint32_t count = 1;
    for (int key = 0; key < 3; key++)
        count = sgi_gltf_integer(gltf, instance_accessor(gltf, node, key), "count", count);
    return count;
}

static const json_t *weights_of(sgi_gltf_item node, sgi_gltf_item mesh)
{
    return json_object_get((sgi_gltf_has(node, "weights") ? node : mesh).json, "weights");
}

static void compare_weights(sgi_gltf_mesh *known, const json_t *weights)
{
    if (!known->used)
        known->weights = weights;
    known->keeps_morphs |= weights != known->weights && !json_equal(weights, known->weights);
}

/* A small file can describe a vast scene, so the limits are checked before any mesh is read. */
static bool survey_meshes(sgi_gltf *gltf, uint32_t count)
{
    uint64_t vertices = 0, triangles = 0, renderers = 0;
    for (uint32_t i = 0; i < count && SGI_GLTF_OK(gltf); i++) {
        sgi_gltf_item node = sgi_gltf_entry(gltf, gltf->root, "nodes", i);
        sgi_gltf_item mesh = sgi_gltf_follow(gltf, node, "mesh", "meshes");
        if (!mesh.json || !gltf->nodes[i].shown || gltf->nodes[i].hidden)
            continue;
        sgi_gltf_mesh *known = &gltf->meshes[mesh.index];
        compare_weights(known, weights_of(node, mesh));
        if (!known->used)
            sgi_gltf_measure_mesh(gltf, mesh, &vertices, &known->triangles);
        known->used = true;
        uint32_t instances = SGI_MAX(count_instances(gltf, node), 1);
        renderers += instances;
        triangles += SGI_MIN(known->triangles, UINT32_MAX) * instances;
        if (renderers > SGI_MAX_RENDERERS)
            sgi_gltf_fail(gltf, node, SGI_ERROR_LIMIT, "more instances than the limit of %u",
                          SGI_MAX_RENDERERS);
        if (triangles > SGI_MAX_TRIANGLES || vertices > SGI_MAX_VERTICES)
            sgi_gltf_fail(
                gltf, mesh, SGI_ERROR_LIMIT,
                "its accessors take the scene past the limit of %u triangles or %u vertices",
                SGI_MAX_TRIANGLES, SGI_MAX_VERTICES);
    }
    return SGI_GLTF_OK(gltf);
}

static void keep_weights(sgi_gltf *gltf, sgi_gltf_item node, sgi_gltf_item mesh, uint32_t count)
{
    float *weights = sgi_gltf_alloc(gltf, &gltf->reader->heap, count, sizeof *weights);
    for (uint32_t i = 0; weights && i < count; i++)
        weights[i] = sgi_gltf_morph_weight(weights_of(node, mesh), i);
    sgi_model_node *own = &gltf->model->nodes.at[gltf->nodes[node.index].index];
    own->morph_weights = weights;
    own->morph_count = count;
}

static void warn_of_instance_attributes(sgi_gltf *gltf, sgi_gltf_item node)
{
    const char *name;
    json_t *value;
    json_object_foreach(instance_attributes(gltf, node).json, name, value)
    {
        bool known = false;
        for (size_t key = 0; key < SGI_COUNT_OF(instance_keys); key++)
            known |= strcmp(name, instance_keys[key]) == 0;
        if (!known)
            sgi_gltf_warn(gltf, node, "the instance attribute %s is left out", name);
    }
}

static bool add_parts(sgi_gltf *gltf, sgi_gltf_item node)
{
    sgi_gltf_item mesh = sgi_gltf_follow(gltf, node, "mesh", "meshes");
    sgi_gltf_item skin = sgi_gltf_follow(gltf, node, "skin", "skins");
    const sgi_gltf_mesh *made = mesh.json ? sgi_gltf_read_mesh(gltf, mesh) : NULL;
    if (!made || made->index == SGI_NONE)
        return SGI_GLTF_OK(gltf);
    if (made->morph_count)
        keep_weights(gltf, node, mesh, made->morph_count);
    warn_of_instance_attributes(gltf, node);

    static const float absent[3][4] = {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}};
    uint32_t count = count_instances(gltf, node);
    sgi_gltf_values given[3] = {{0}};
    for (int key = 0; key < 3; key++) {
        sgi_gltf_item accessor = instance_accessor(gltf, node, key);
        uint32_t width = key == 1 ? 4 : 3;
        if (accessor.json &&
            sgi_gltf_floats(gltf, accessor, width, width, &gltf->heap, &given[key]))
            SGI_GLTF_REQUIRE(given[key].count == count, node,
                             "its instance accessors differ in count");
    }
    sgi_model_part part = {gltf->nodes[node.index].index,
                           made->index,
                           skin.json && made->has_joints ? skin.index : SGI_NONE,
                           made->slots,
                           {{0}}};
    for (size_t i = 0; i < count && SGI_GLTF_OK(gltf); i++) {
        const float *pose[3];
        for (int key = 0; key < 3; key++)
            pose[key] =
                given[key].floats ? given[key].floats + i * given[key].components : absent[key];
        sgi_m4_store(part.offset.m, compose(pose[0], pose[1], pose[2]));
        sgi_gltf_allocated(gltf, SGI_PUSH(&gltf->reader->heap, gltf->model->parts, part));
    }
    return SGI_GLTF_OK(gltf);
}

/* A hidden node's camera still works. */
static bool read_attachments(sgi_gltf *gltf, sgi_gltf_item node)
{
    /* An export has these in place of its sky, for other programs. */
    if (json_object_get(extras_of(node), "softgi_stand_in"))
        return SGI_GLTF_OK(gltf);
    const sgi_gltf_node *known = &gltf->nodes[node.index];
    bool draws =
        sgi_gltf_has(node, "mesh") || sgi_gltf_extension(gltf, node, "KHR_lights_punctual").json;
    if (!known->shown) {
        if (draws || sgi_gltf_has(node, "camera"))
            sgi_gltf_warn(gltf, node, "left out, as not part of the default scene");
        return SGI_GLTF_OK(gltf);
    }
    gltf->model->hides_meshes |= known->hidden && sgi_gltf_has(node, "mesh");
    if (known->hidden && draws)
        sgi_gltf_warn(gltf, node, "left out, as hidden by KHR_node_visibility");
    return (known->hidden || (add_parts(gltf, node) && sgi_gltf_read_light(gltf, node))) &&
           sgi_gltf_read_camera(gltf, node);
}

bool sgi_gltf_read_nodes(sgi_gltf *gltf)
{
    uint32_t count = sgi_gltf_length(gltf, gltf->root, "nodes");
    if (!find_parents(gltf, count) || !mark_default_scene(gltf, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!add_node(gltf, i, 0))
            return false;
    if (!survey_meshes(gltf, count) || !sgi_gltf_find_animated_morphs(gltf))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!read_attachments(gltf, sgi_gltf_entry(gltf, gltf->root, "nodes", i)))
            return false;
    return true;
}
