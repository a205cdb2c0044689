#include "base/error.h"
#include "format/descriptors.h"
#include "render/pipeline.h"

static sgi_heap *heap_of(const sgi_pipeline *pipeline)
{
    return &pipeline->scene->recycler.heap;
}

static uint32_t submesh_count(const sgi_added_mesh *mesh)
{
    return mesh->geometry.submeshes.count;
}

static sgi_result find_slot(const sgi_pipeline *pipeline, uint32_t index, sgi_mesh_slot **slot,
                            sgi_error *error)
{
    SGI_REQUIRE(pipeline, SGI_ERROR_ARGUMENT, "the pipeline is NULL");
    const sgi_added_meshes *meshes = &pipeline->meshes;
    uint32_t at = index < SGI_FIRST_PIPELINE_HANDLE ? index - pipeline->level->renderers.count
                                                    : sgi_handle_find(&meshes->handles, 0, index);
    SGI_REQUIRE(at < meshes->slots.count && meshes->slots.at[at].mesh &&
                    meshes->slots.at[at].mesh->handle == index,
                SGI_ERROR_ARGUMENT, "there is no added mesh %u", index);
    *slot = &meshes->slots.at[at];
    return SGI_OK;
}

static sgi_result note_change(sgi_pipeline *pipeline, sgi_mesh_slot *slot, sgi_mesh_change change)
{
    sgi_added_meshes *meshes = &pipeline->meshes;
    if (slot->change == SGI_MESH_UNCHANGED)
        meshes->changed.at[meshes->changed.count++] = (uint32_t)(slot - meshes->slots.at);
    slot->change = SGI_MAX(slot->change, change);
    return SGI_OK;
}

/* ---- Adding and removing ---- */

static sgi_result ensure_free_slot(sgi_added_meshes *meshes, sgi_heap *heap, sgi_error *error)
{
    uint32_t count = meshes->slots.count;
    meshes->handles.first = SGI_FIRST_PIPELINE_HANDLE;
    meshes->handles.end = SGI_NONE;
    if (!sgi_handles_reserve(&meshes->handles, heap, 1))
        return SGI_OUT_OF_MEMORY(error);
    if (meshes->free.count)
        return SGI_OK;
    SGI_REQUIRE(count < SGI_MAX_RENDERERS, SGI_ERROR_LIMIT, "more than %u added meshes",
                SGI_MAX_RENDERERS);
    if (!SGI_RESERVE(heap, meshes->free, count + 1) ||
        !SGI_RESERVE(heap, meshes->changed, count + 1) ||
        !SGI_RESIZE(heap, meshes->slots, count + 1))
        return SGI_OUT_OF_MEMORY(error);
    meshes->free.at[meshes->free.count++] = count;
    return SGI_OK;
}

static sgi_result make_surface(sgi_pipeline *pipeline, const sgi_material *material,
                               sgi_mesh_surface *surface, sgi_error *error)
{
    SGI_TRY(sgi_world_accept_material(pipeline->world, &surface->material,
                                      material ? material : sgi_world_material(pipeline->world, 0),
                                      error));
    return sgi_materials_prepare(&pipeline->materials, &surface->material, &surface->prepared,
                                 error);
}

/* False when memory runs out. */
static bool build_shape(sgi_heap *heap, sgi_added_mesh *added, bool deforms)
{
    sgi_shape_tree **shape = deforms ? &added->shapes.deforming : &added->shapes.rigid;
    const sgi_mesh mesh = sgi_geometry_view_mesh(&added->geometry, 0);
    *shape = *shape ? *shape : sgi_shape_new(heap, &mesh, deforms);
    return *shape != NULL;
}

/* Submesh i has materials[i * step]. */
static sgi_result build_mesh(sgi_pipeline *pipeline, sgi_added_mesh *added, const sgi_mesh *mesh,
                             const sgi_material *materials, size_t step, sgi_error *error)
{
    sgi_heap *heap = heap_of(pipeline);
    sgi_m4_store(added->transform, glms_mat4_identity());
    SGI_TRY(sgi_geometry_add_mesh(&added->geometry, heap, mesh, error));
    added->surfaces = SGI_NEW(heap, sgi_mesh_surface, submesh_count(added));
    if (!added->surfaces || !build_shape(heap, added, false))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < submesh_count(added); i++)
        SGI_TRY(make_surface(pipeline, materials ? &materials[i * step] : NULL, &added->surfaces[i],
                             error));
    return SGI_OK;
}

static void free_mesh(sgi_pipeline *pipeline, sgi_added_mesh *added)
{
    sgi_heap *heap = heap_of(pipeline);
    if (!added)
        return;
    for (uint32_t i = 0; added->surfaces && i < submesh_count(added); i++)
        sgi_materials_release(&pipeline->materials, &added->surfaces[i].prepared);
    sgi_shape_free(heap, added->shapes.rigid);
    sgi_shape_free(heap, added->shapes.deforming);
    sgi_geometry_free(&added->geometry, heap);
    sgi_free(heap, added->surfaces);
    sgi_free(heap, added->deformer);
    sgi_free(heap, added);
}

/* `spawned`: there is a material for each submesh, and the mesh gets a handle. */
static sgi_result add(sgi_pipeline *pipeline, const sgi_mesh *mesh, const sgi_material *materials,
                      bool spawned, uint32_t *index, sgi_error *error)
{
    SGI_REQUIRE(pipeline && index, SGI_ERROR_ARGUMENT, "the pipeline or the index is NULL");
    sgi_added_meshes *meshes = &pipeline->meshes;
    SGI_TRY(ensure_free_slot(meshes, &pipeline->heap, error));
    sgi_added_mesh *added = SGI_NEW(heap_of(pipeline), sgi_added_mesh, 1);
    sgi_result result = added ? build_mesh(pipeline, added, mesh, materials, spawned, error)
                              : SGI_OUT_OF_MEMORY(error);
    if (result != SGI_OK) {
        free_mesh(pipeline, added);
        return result;
    }
    uint32_t slot = meshes->free.at[--meshes->free.count];
    meshes->slots.at[slot].mesh = added;
    *index = added->handle = spawned ? sgi_handle_issue(&meshes->handles, 0, slot)
                                     : pipeline->level->renderers.count + slot;
    return note_change(pipeline, &meshes->slots.at[slot], SGI_MESH_SET_UP);
}

sgi_result sgi_pipeline_spawn_mesh(sgi_pipeline *pipeline, const sgi_mesh *mesh,
                                   const sgi_material *materials, uint32_t *handle,
                                   sgi_error *error)
{
    return add(pipeline, mesh, materials, true, handle, error);
}

sgi_result sgi_pipeline_add_mesh(sgi_pipeline *pipeline, const sgi_mesh *mesh,
                                 const sgi_material *material, uint32_t *index, sgi_error *error)
{
    return add(pipeline, mesh, material, false, index, error);
}

sgi_result sgi_pipeline_remove_mesh(sgi_pipeline *pipeline, uint32_t index, sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    sgi_added_meshes *meshes = &pipeline->meshes;
    if (index >= SGI_FIRST_PIPELINE_HANDLE)
        sgi_handle_revoke(&meshes->handles, index);
    if (slot->mesh != slot->drawn)
        free_mesh(pipeline, slot->mesh);
    slot->mesh = NULL;
    meshes->free.at[meshes->free.count++] = (uint32_t)(slot - meshes->slots.at);
    return note_change(pipeline, slot, SGI_MESH_SET_UP);
}

/* ---- Changing ---- */

sgi_result sgi_pipeline_move_mesh(sgi_pipeline *pipeline, uint32_t index, const float transform[16],
                                  sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    float accepted[16];
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_TRY(sgi_transform_accept(accepted, transform, error));
    memcpy(slot->mesh->transform, accepted, sizeof accepted);
    return note_change(pipeline, slot, SGI_MESH_MOVED);
}

sgi_result sgi_pipeline_hold_mesh(sgi_pipeline *pipeline, uint32_t index, uint32_t viewport,
                                  sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_REQUIRE(viewport < SGI_MAX_VIEWPORTS || viewport == SGI_NONE, SGI_ERROR_ARGUMENT,
                "viewport is %u; it must be below %u, or SGI_NONE", viewport, SGI_MAX_VIEWPORTS);
    uint32_t holder = viewport == SGI_NONE ? 0 : viewport + 1;
    if (holder == slot->mesh->holder)
        return SGI_OK;
    slot->mesh->holder = holder;
    return note_change(pipeline, slot, SGI_MESH_SET_UP);
}

sgi_result sgi_pipeline_set_mesh_flags(sgi_pipeline *pipeline, uint32_t index, uint32_t flags,
                                       bool on, sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_REQUIRE(!(flags & ~(uint32_t)SGI_ALL_FLAGS), SGI_ERROR_ARGUMENT, "unknown flags 0x%x",
                flags);
    uint32_t before = slot->mesh->flags;
    slot->mesh->flags = on ? before | flags : before & ~flags;
    return slot->mesh->flags == before ? SGI_OK : note_change(pipeline, slot, SGI_MESH_SET_UP);
}

sgi_result sgi_pipeline_set_mesh_base_color(sgi_pipeline *pipeline, uint32_t index,
                                            const float color[3], sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_TRY(sgi_base_color_check(color, error));
    for (uint32_t i = 0; i < submesh_count(slot->mesh); i++)
        sgi_v3_store(slot->mesh->surfaces[i].material.base_color, sgi_v3(color));
    return SGI_OK;
}

sgi_result sgi_pipeline_set_mesh_emission(sgi_pipeline *pipeline, uint32_t index,
                                          const float radiance[3], sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_TRY(sgi_emission_check(radiance, error));
    for (uint32_t i = 0; i < submesh_count(slot->mesh); i++)
        sgi_v3_store(slot->mesh->surfaces[i].material.emission, sgi_v3(radiance));
    return SGI_OK;
}

sgi_result sgi_pipeline_set_mesh_material(sgi_pipeline *pipeline, uint32_t index, uint32_t submesh,
                                          const sgi_material *material, sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    sgi_mesh_surface surface;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    SGI_REQUIRE(submesh < submesh_count(slot->mesh), SGI_ERROR_ARGUMENT,
                "mesh %u has no submesh %u", index, submesh);
    SGI_TRY(make_surface(pipeline, material, &surface, error));
    sgi_materials_release(&pipeline->materials, &slot->mesh->surfaces[submesh].prepared);
    slot->mesh->surfaces[submesh] = surface;
    return note_change(pipeline, slot, SGI_MESH_SET_UP);
}

sgi_result sgi_pipeline_deform_mesh(sgi_pipeline *pipeline, uint32_t index,
                                    const sgi_mesh_pose *pose, sgi_error *error)
{
    sgi_mesh_slot *slot = NULL;
    SGI_TRY(find_slot(pipeline, index, &slot, error));
    sgi_added_mesh *mesh = slot->mesh;
    bool is_first = !mesh->deformer;
    if (is_first && !build_shape(heap_of(pipeline), mesh, true))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_deformer_apply(&mesh->deformer, heap_of(pipeline), &mesh->geometry,
                               mesh->geometry.meshes.at, pose, pipeline->jobs, error));
    return note_change(pipeline, slot, is_first ? SGI_MESH_SET_UP : SGI_MESH_DEFORMED);
}

/* ---- Before a frame ---- */

static const sgi_float3 *deformed_positions(const sgi_added_mesh *mesh)
{
    return mesh->deformer ? mesh->deformer->positions : NULL;
}

static sgi_result place(sgi_raster_scene *scene, uint32_t index, const sgi_added_mesh *mesh,
                        sgi_error *error)
{
    sgi_draw draw = {.shape = mesh->deformer ? mesh->shapes.deforming : mesh->shapes.rigid,
                     .dynamic = true,
                     .casts_shadows = !(mesh->flags & SGI_FLAG_NO_SHADOWS),
                     .holder = mesh->holder};
    memcpy(draw.world, mesh->world, sizeof draw.world);
    SGI_TRY(
        sgi_raster_scene_place(scene, index, mesh->handle, draw, deformed_positions(mesh), error));
    for (uint32_t i = 0; i < submesh_count(mesh); i++)
        sgi_raster_scene_set_state(scene, index, i, &mesh->surfaces[i].prepared.state);
    return SGI_OK;
}

static sgi_result update_slot(sgi_pipeline *pipeline, uint32_t at, sgi_error *error)
{
    sgi_raster_scene *scene = pipeline->scene;
    sgi_mesh_slot *slot = &pipeline->meshes.slots.at[at];
    sgi_added_mesh *mesh = slot->mesh;
    uint32_t index = sgi_draw_of_mesh(scene, at);
    if (mesh && !(mesh->flags & SGI_FLAG_HIDDEN)) {
        memcpy(mesh->world, mesh->transform, sizeof mesh->world);
        if (mesh->deformer && mesh->deformer->flipped)
            glm_vec3_negate(mesh->world);
        if (slot->change == SGI_MESH_SET_UP)
            SGI_TRY(place(scene, index, mesh, error));
        else
            sgi_raster_scene_move(scene, index, mesh->world,
                                  slot->change == SGI_MESH_DEFORMED ? deformed_positions(mesh)
                                                                    : NULL);
    } else if (slot->change == SGI_MESH_SET_UP) {
        SGI_TRY(sgi_raster_scene_place(scene, index, SGI_NONE, (sgi_draw){0}, NULL, error));
    }
    if (slot->drawn != mesh)
        free_mesh(pipeline, slot->drawn);
    *slot = (sgi_mesh_slot){mesh, mesh, SGI_MESH_UNCHANGED};
    return SGI_OK;
}

sgi_result sgi_pipeline_update_draws(sgi_pipeline *pipeline, sgi_error *error)
{
    sgi_added_meshes *meshes = &pipeline->meshes;
    meshes->half_updated = true;
    for (; meshes->changed.count; meshes->changed.count--)
        SGI_TRY(update_slot(pipeline, meshes->changed.at[meshes->changed.count - 1], error));
    SGI_TRY(sgi_raster_scene_update(pipeline->scene, error));
    for (uint32_t i = 0; pipeline->scene->blends && i < sgi_jobs_workers(pipeline->jobs); i++)
        if (!sgi_tile_reserve_blending(pipeline->workers[i].tile, &pipeline->heap))
            return SGI_OUT_OF_MEMORY(error);
    meshes->half_updated = false;
    return SGI_OK;
}
