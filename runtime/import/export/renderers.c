/* Each renderer becomes a node with a mesh of its own, since its lightmap UVs are written as they
 * lie in the atlases. Instances share the accessors of everything else. */
#include "import/export/exporter.h"
#include "import/export/meshes.h"

#include <cglm/struct/quat.h>
#include <stdio.h>

enum { NO_ACCESSOR = -1 };

/* The cosine between two axes that rounding errors alone can explain. */
static const float LARGEST_SKEW = 1e-5f;

/* A node holds a rotation and a scale, and so no shear. False if the matrix has one, or flattens.
 */
static bool set_rotation_and_scale(sgi_writer *writer, json_t *node, mat3s axes)
{
    float scale[3];
    for (int i = 0; i < 3; i++) {
        float squared = glms_vec3_norm2(axes.col[i]);
        if (!(squared >= FLT_MIN && squared <= FLT_MAX))
            return false;
        scale[i] = sqrtf(squared);
        axes.col[i] = glms_vec3_divs(axes.col[i], scale[i]);
    }
    for (int i = 0; i < 3; i++)
        if (fabsf(glms_vec3_dot(axes.col[i], axes.col[(i + 1) % 3])) > LARGEST_SKEW)
            return false;
    if (glms_mat3_det(axes) < 0.0f) {
        scale[0] = -scale[0];
        axes.col[0] = glms_vec3_negate(axes.col[0]);
    }
    versors rotation = glms_quat_normalize(glms_mat3_quat(axes));
    for (int i = 0; i < 4; i++)
        rotation.raw[i] = glm_clamp(rotation.raw[i], -1.0f, 1.0f);
    sgi_writer_set(writer, node, "rotation", sgi_json_floats(rotation.raw, 4));
    sgi_writer_set(writer, node, "scale", sgi_json_floats(scale, 3));
    return true;
}

/* Writes a UV set as it lies in its atlas, and says in `extras` which atlas that is. */
static int add_atlas_uv(sgi_writer *writer, json_t *extras, const char *key, const float *uv,
                        uint32_t count, const sgi_placement sides[2])
{
    if (!uv || sides[0].lightmap == SGI_NONE)
        return NO_ACCESSOR;
    float *placed = sgi_writer_alloc(writer, count, 2 * sizeof *placed);
    for (size_t i = 0; placed && i < (size_t)count * 2; i++)
        placed[i] = uv[i] * sides[0].scale[i % 2] + sides[0].offset[i % 2];
    int accessor = sgi_writer_add_attribute(writer, placed, count, 2);
    sgi_free(&writer->heap, placed);
    json_t *entry = json_object();
    for (int side = 0; side < 2 && sides[side].lightmap != SGI_NONE; side++)
        sgi_writer_set(writer, entry, side ? "back" : "front",
                       json_pack("{si so so}", "index", (int)sides[side].lightmap, "scale",
                                 sgi_json_floats(sides[side].scale, 2), "offset",
                                 sgi_json_floats(sides[side].offset, 2)));
    sgi_writer_set(writer, extras, key, entry);
    return accessor;
}

/* The renderer samples a texture at (0, 0) on a mesh without UVs. glTF wants that spelt out. */
static int add_missing_uv(sgi_exporter *self, uint32_t renderer, const sgi_mesh *mesh)
{
    bool needed = false;
    for (uint32_t i = 0; !mesh->uv0.data && i < mesh->submesh_count; i++)
        needed |= sgi_export_is_textured(self, renderer, i);
    float *zeros =
        needed ? sgi_writer_alloc(&self->writer, mesh->vertex_count, 2 * sizeof *zeros) : NULL;
    int accessor =
        zeros ? sgi_writer_add_attribute(&self->writer, zeros, mesh->vertex_count, 2) : NO_ACCESSOR;
    sgi_free(&self->writer.heap, zeros);
    return accessor;
}

static sgi_shown_lightmap lightmap_to_show(const sgi_exporter *self,
                                           const sgi_renderer_lighting *lighting)
{
    if (sgi_export_is_for_blender(self))
        return (sgi_shown_lightmap){0};
    uint32_t baked = lighting->baked[0].lightmap, realtime = lighting->realtime[0].lightmap;
    if (baked != SGI_NONE && self->baked[baked].white > 0.0f)
        return self->baked[baked];
    return realtime != SGI_NONE ? self->realtime[realtime] : (sgi_shown_lightmap){0};
}

/* Gives the index of the renderer's own mesh: `primitives`, with its UV sets and materials. */
static int add_lit_mesh(sgi_exporter *self, uint32_t renderer, const sgi_mesh *mesh,
                        const json_t *primitives, json_t *extras)
{
    sgi_writer *writer = &self->writer;
    const sgi_placement none = {.lightmap = SGI_NONE}; /* an added renderer keeps these */
    sgi_renderer_lighting lighting = {
        .struct_size = sizeof lighting, .baked = {none, none}, .realtime = {none, none}};
    sgi_level_get_lighting(self->level, renderer, &lighting);
    int uv_sets[3];
    uv_sets[0] = add_missing_uv(self, renderer, mesh);
    uv_sets[SGI_BAKED_UV_SET] = add_atlas_uv(writer, extras, "baked_lightmap", mesh->uv1.data,
                                             mesh->vertex_count, lighting.baked);
    uv_sets[SGI_REALTIME_UV_SET] = add_atlas_uv(writer, extras, "realtime_lightmap",
                                                sgi_level_renderer_uv2(self->level, renderer),
                                                mesh->vertex_count, lighting.realtime);
    json_t *entry = json_pack("{so}", "name",
                              sgi_writer_text(writer, sgi_renderer_name(self->runtime, renderer)));
    for (uint32_t i = 0; i < mesh->submesh_count && writer->result == SGI_OK; i++) {
        if (mesh->submeshes[i].triangle_count == 0)
            continue;
        json_t *primitive = json_deep_copy(json_array_get(primitives, i));
        for (int set = 0; set < 3; set++)
            if (uv_sets[set] != NO_ACCESSOR)
                sgi_export_set_uv(writer, json_object_get(primitive, "attributes"), set,
                                  uv_sets[set]);
        int material = sgi_export_material(self, renderer, i, mesh->material_uv.data != NULL,
                                           lightmap_to_show(self, &lighting));
        sgi_writer_set(writer, primitive, "material", json_integer(material));
        sgi_writer_add(writer, entry, "primitives", primitive);
    }
    return sgi_writer_add(writer, writer->root, "meshes", entry);
}

/* `shared` holds the primitives of the meshes that are written, by their index. */
static void add_renderer(sgi_exporter *self, uint32_t index, json_t *shared)
{
    sgi_writer *writer = &self->writer;
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_renderer_pose pose = {.struct_size = sizeof pose};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    sgi_renderer_get(self->runtime, index, &renderer);
    sgi_renderer_get_pose(self->runtime, index, &pose);
    sgi_mesh_get(self->runtime, renderer.mesh, &mesh);
    if (renderer.hidden)
        return;
    sgi_box_add(&self->bounds, sgi_v3(pose.bounds_min));
    sgi_box_add(&self->bounds, sgi_v3(pose.bounds_max));
    bool is_deformed = pose.positions != mesh.positions.data;
    if (is_deformed) {
        mesh.positions.data = pose.positions;
        mesh.normals.data = pose.normals;
        mesh.tangents.data = NULL;
    }
    json_t *node = json_pack("{so so}", "name",
                             sgi_writer_text(writer, sgi_renderer_name(self->runtime, index)),
                             "translation", sgi_json_floats(pose.world + 12, 3));
    const mat3s linear = glms_mat4_pick3(sgi_m4(pose.world));
    bool fits_node = set_rotation_and_scale(writer, node, linear);
    bool is_shared = fits_node && !is_deformed;
    char key[16];
    snprintf(key, sizeof key, "%u", renderer.mesh);
    json_t *primitives = is_shared ? json_incref(json_object_get(shared, key)) : NULL;
    if (!primitives)
        primitives = sgi_export_mesh(writer, &mesh, fits_node ? NULL : &linear);
    if (is_shared)
        sgi_writer_set(writer, shared, key, json_incref(primitives));

    json_t *extras = json_pack("{sb}", "static", !renderer.dynamic);
    if (renderer.no_gi)
        sgi_writer_set(writer, extras, "affects_gi", json_false());
    if (renderer.no_shadows)
        sgi_writer_set(writer, extras, "cast_shadows", json_false());
    sgi_writer_set(writer, node, "mesh",
                   json_integer(add_lit_mesh(self, index, &mesh, primitives, extras)));
    sgi_writer_set(writer, node, "extras", extras);
    sgi_writer_add_node(writer, node);
    json_decref(primitives);
}

void sgi_export_renderers(sgi_exporter *exporter)
{
    sgi_writer *writer = &exporter->writer;
    uint32_t count = sgi_renderer_list(exporter->runtime, SGI_NONE, NULL, 0);
    uint32_t *renderers = sgi_writer_alloc(writer, count, sizeof *renderers);
    json_t *shared = json_object();
    sgi_renderer_list(exporter->runtime, SGI_NONE, renderers, count);
    for (uint32_t i = 0; renderers && i < count && writer->result == SGI_OK; i++)
        add_renderer(exporter, renderers[i], shared);
    json_decref(shared);
}
