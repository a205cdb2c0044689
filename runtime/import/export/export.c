#include "import/export/exporter.h"

#include "format/descriptors.h"
#include "format/pose.h"

#include <softgi/probes.h>

enum { POINTS = 0 };

json_t *sgi_export_aimed_node(sgi_writer *writer, const char *name, const float position[3],
                              sgi_camera_axes axes)
{
    const vec3s columns[] = {axes.right, axes.up, glms_vec3_negate(axes.forward), sgi_v3(position)};
    float matrix[16] = {[15] = 1.0f};
    for (size_t i = 0; i < SGI_COUNT_OF(columns); i++)
        sgi_v3_store(matrix + 4 * i, columns[i]);
    return json_pack("{so so}", "name", sgi_writer_text(writer, name), "matrix",
                     sgi_json_floats(matrix, 16));
}

/* glTF asks for what a level's camera lacks: a near plane above 0 for a perspective lens, and a
 * width and a far plane for an orthographic one. */
static json_t *describe_lens(const sgi_exporter *self, const sgi_camera *camera)
{
    const float usual_near_plane = 0.01f, usual_aspect = 16.0f / 9.0f;
    if (camera->ortho_height < FLT_MIN)
        return json_pack(
            "{ss s{so so}}", "type", "perspective", "perspective", "yfov",
            sgi_json_float(glm_rad(camera->fov)), "znear",
            sgi_json_float(camera->near_plane > 0.0f ? camera->near_plane : usual_near_plane));
    float reach = fmaxf(camera->near_plane, 1.0f), half_height = camera->ortho_height / 2;
    for (int corner = 0; corner < 8; corner++)
        reach = fmaxf(reach, glms_vec3_distance(sgi_box_corner(&self->bounds, corner),
                                                sgi_v3(camera->position)));
    return json_pack("{ss s{so so so so}}", "type", "orthographic", "orthographic", "xmag",
                     sgi_json_float(half_height * usual_aspect), "ymag",
                     sgi_json_float(half_height), "znear", sgi_json_float(camera->near_plane),
                     "zfar", sgi_json_float(fminf(2 * reach, FLT_MAX)));
}

static void add_camera(sgi_exporter *self, const char *name, const sgi_camera *camera)
{
    sgi_writer *writer = &self->writer;
    int index = sgi_writer_add(writer, writer->root, "cameras", describe_lens(self, camera));
    json_t *node =
        sgi_export_aimed_node(writer, name, camera->position, sgi_camera_axes_of(camera));
    sgi_writer_set(writer, node, "camera", json_integer(index));
    sgi_writer_add_node(writer, node);
    sgi_writer_add(writer, self->extras, "cameras",
                   json_pack("{so}", "exposure", sgi_json_float(camera->exposure)));
    sgi_box_add(&self->viewpoints, sgi_v3(camera->position));
}

static void add_cameras(sgi_exporter *self)
{
    const sgi_export_desc *desc = &self->desc;
    sgi_writer *writer = &self->writer;
    uint32_t count =
        desc->cameras ? desc->camera_count : sgi_level_count(self->level, SGI_KIND_CAMERA);
    for (uint32_t i = 0; i < count && writer->result == SGI_OK; i++) {
        sgi_camera camera = {.struct_size = sizeof camera};
        writer->result = desc->cameras
                             ? sgi_camera_accept(&camera, &desc->cameras[i], writer->error)
                             : sgi_level_get_camera(self->level, i, &camera);
        const char *name = desc->cameras && desc->camera_names ? desc->camera_names[i] : NULL;
        if (writer->result == SGI_OK)
            add_camera(self, name ? name : sgi_level_name(self->level, SGI_KIND_CAMERA, i),
                       &camera);
    }
}

static void add_probes(sgi_exporter *self)
{
    sgi_writer *writer = &self->writer;
    uint32_t count = sgi_level_count(self->level, SGI_KIND_PROBE), cell = 0;
    sgi_float3 *positions = sgi_writer_alloc(writer, count, sizeof *positions);
    sgi_sh *sh = sgi_writer_alloc(writer, count, sizeof *sh);
    sgi_float4 *occlusion = sgi_writer_alloc(writer, count, sizeof *occlusion);
    if (count == 0 || !positions || !sh || !occlusion)
        return;
    for (uint32_t i = 0; i < count; i++) {
        sgi_probe probe = {0};
        sgi_level_get_probe_position(self->level, i, positions[i].v);
        sgi_probe_sample(self->runtime, positions[i].v, &cell, &probe);
        sh[i] = probe.sh;
        memcpy(occlusion[i].v, probe.occlusion, sizeof probe.occlusion);
    }
    int points = sgi_writer_add_positions(writer, positions->v, count);
    int coefficients = sgi_writer_add_floats(writer, sh->c, count * SGI_COUNT_OF(sh->c), 1);
    sgi_writer_set(writer, self->extras, "probes",
                   json_pack("{si si si}", "positions", points, "sh", coefficients, "occlusion",
                             sgi_writer_add_floats(writer, occlusion->v, count, 4)));
    int mesh = sgi_writer_add(writer, writer->root, "meshes",
                              json_pack("{ss s[{si s{si}}]}", "name", "probes", "primitives",
                                        "mode", POINTS, "attributes", "POSITION", points));
    sgi_writer_add_node(writer, json_pack("{ss si}", "name", "probes", "mesh", mesh));
}

/* Blender shows radiance as it is, and reads lights as photometric. */
static void state_units(sgi_exporter *self)
{
    const sgi_export_desc *desc = &self->desc;
    sgi_camera first = {.struct_size = sizeof first};
    if (!desc->cameras)
        sgi_level_get_camera(self->level, 0, &first);
    else if (desc->camera_count && self->writer.result == SGI_OK)
        self->writer.result = sgi_camera_accept(&first, desc->cameras, self->writer.error);
    self->exposure = desc->exposure > 0.0f   ? desc->exposure
                     : first.exposure > 0.0f ? first.exposure
                                             : 1.0f;
    sgi_writer_set(&self->writer, self->extras, "exposure", sgi_json_float(self->exposure));
    sgi_writer_set(&self->writer, self->extras, "light_units", json_string("standard"));
}

static sgi_result read_desc(sgi_export_desc *ours, const sgi_export_desc *theirs, const char *path,
                            sgi_error *error)
{
    if (theirs)
        SGI_TRY(SGI_STRUCT_READ(sgi_export_desc, ours, theirs, error));
    SGI_REQUIRE((uint32_t)ours->format <= SGI_EXPORT_GLTF, SGI_ERROR_ARGUMENT,
                "the format is not an sgi_export_format");
    SGI_REQUIRE((uint32_t)ours->target <= SGI_EXPORT_FOR_BLENDER, SGI_ERROR_ARGUMENT,
                "the target is not an sgi_export_target");
    SGI_REQUIRE(ours->exposure >= 0.0f && ours->exposure <= SGI_MAX_MAGNITUDE, SGI_ERROR_ARGUMENT,
                "the exposure must be from 0 to %g", (double)SGI_MAX_MAGNITUDE);
    if (ours->format != SGI_EXPORT_BY_NAME)
        return SGI_OK;
    ours->format = sgi_path_has_extension(path, ".gltf") ? SGI_EXPORT_GLTF : SGI_EXPORT_GLB;
    SGI_REQUIRE(ours->format == SGI_EXPORT_GLTF || sgi_path_has_extension(path, ".glb"),
                SGI_ERROR_ARGUMENT, "%s: an export's name must end with .gltf or .glb", path);
    return SGI_OK;
}

sgi_result sgi_runtime_export_with(const sgi_runtime *runtime, const char *path,
                                   const sgi_export_desc *desc, sgi_error *error)
{
    SGI_REQUIRE(runtime && path, SGI_ERROR_ARGUMENT, "the runtime or the path is NULL");
    sgi_exporter self = {
        .writer.error = error, .runtime = runtime, .level = sgi_runtime_level(runtime)};
    SGI_TRY(read_desc(&self.desc, desc, path, error));
    SGI_TRY(sgi_output_check(path, self.desc.force, error));
    sgi_host own;
    SGI_TRY(sgi_host_read(&own, self.desc.host, error));
    sgi_writer *writer = &self.writer;
    sgi_heap_init(&writer->heap, &own);
    /* sgi_output_check knows an export by this opening. */
    writer->root = json_pack("{s{ss ss} si s[{}] s{s{}}}", "asset", "version", "2.0", "generator",
                             "softgi " SGI_VERSION, "scene", 0, "scenes", "extras", "softgi");
    self.extras = json_object_get(json_object_get(writer->root, "extras"), "softgi");
    self.known = json_object();
    self.bounds = self.viewpoints = sgi_box_empty();
    self.exposure = 1.0f;
    self.images =
        sgi_writer_alloc(writer, sgi_level_count(self.level, SGI_KIND_IMAGE), sizeof *self.images);

    if (sgi_export_is_for_blender(&self))
        state_units(&self);
    sgi_export_lightmaps(&self);
    sgi_export_renderers(&self);
    if (writer->result == SGI_OK && sgi_box_is_empty(&self.bounds))
        writer->result = SGI_FAIL(error, SGI_ERROR_ARGUMENT, "the level has nothing to export");
    add_probes(&self);
    sgi_export_lights(&self);
    add_cameras(&self);
    if (sgi_export_is_for_blender(&self) && writer->result == SGI_OK)
        sgi_export_sky(&self);
    sgi_result result = sgi_writer_save(writer, path, self.desc.format == SGI_EXPORT_GLTF);
    json_decref(self.known);
    json_decref(writer->root);
    sgi_heap_clear(&writer->heap);
    return result;
}

sgi_result sgi_runtime_export(const sgi_runtime *runtime, const char *path, const sgi_host *host,
                              sgi_error *error)
{
    const sgi_export_desc desc = {.struct_size = sizeof desc, .host = host};
    return sgi_runtime_export_with(runtime, path, &desc, error);
}
