/* Gathering what the shaders need to know of a submesh: its vertices, transform, material and
 * lightmaps, or else its probes. A tile does this when it first meets the submesh. */
#include "render/shading/submesh.h"

#include "base/maths.h"

/* ---- Probes ---- */

/* The baked system's share of a probe that was sampled at `position`, or that is the sky's. */
static sgi_sh baked_share(const sgi_runtime *runtime, const float *position, const sgi_sh *whole)
{
    const sgi_world *world = sgi_runtime_world(runtime);
    const sgi_probe_data *probes = &world->level->probes;
    sgi_probe_blend blend;
    sgi_sh share = {{0}};
    if (!position || !probes->baked.count ||
        sgi_probe_locate(runtime, position, NULL, &blend) != SGI_OK)
        return world->sky.mode == SGI_MODE_BAKED ? *whole : share;
    for (int i = 0; i < 4; i++)
        for (size_t c = 0; c < SGI_COUNT_OF(share.c) && blend.probes[i] != SGI_NONE; c++)
            share.c[c] += blend.weights[i] * probes->baked.at[blend.probes[i]].sh.c[c];
    return share;
}

static void pack_probe(const sgi_pipeline *pipeline, sgi_probe probe, const float *position,
                       sgi_shader_probe *packed)
{
    bool baked = sgi_shows_baked(pipeline), realtime = sgi_shows_realtime(pipeline);
    if (!baked || !realtime) {
        sgi_sh share = baked_share(pipeline->runtime, position, &probe.sh);
        for (size_t c = 0; c < SGI_COUNT_OF(share.c); c++)
            probe.sh.c[c] = baked ? share.c[c] : realtime ? probe.sh.c[c] - share.c[c] : 0.0f;
    }
    sgi_sh_pack(&probe.sh, &packed->sh);
    memcpy(packed->occlusion, probe.occlusion, sizeof packed->occlusion);
}

static void sample_probe(const sgi_pipeline *pipeline, vec3s position, uint32_t *cell,
                         sgi_shader_probe *packed)
{
    sgi_probe probe = {.reserved = 0.0f};
    if (sgi_pipeline_has(pipeline, SGI_FEATURE_BODY_GI))
        sgi_probe_sample(pipeline->runtime, position.raw, cell, &probe);
    else
        sgi_probe_sample_static(pipeline->runtime, position.raw, cell, &probe);
    pack_probe(pipeline, probe, position.raw, packed);
}

void sgi_shader_probe_at(const sgi_pipeline *pipeline, vec3s position, uint32_t *cell,
                         sgi_shader_probe *probe)
{
    if (sgi_pipeline_has(pipeline, SGI_FEATURE_PROBES))
        sample_probe(pipeline, position, cell, probe);
    else
        pack_probe(pipeline, sgi_ambient_probe(pipeline->world), NULL, probe);
}

/* For what adds the bodies pixel by pixel. */
static void sample_static_probe(const sgi_pipeline *pipeline, vec3s position, uint32_t *cell,
                                sgi_shader_probe *packed)
{
    sgi_probe probe = {.reserved = 0.0f};
    sgi_probe_sample_static(pipeline->runtime, position.raw, cell, &probe);
    pack_probe(pipeline, probe, position.raw, packed);
}

const sgi_shader_probe *sgi_submesh_volume_node(sgi_shaded_submesh *submesh,
                                                const sgi_pipeline *pipeline, uint32_t node)
{
    sgi_volume *volume = &submesh->volume;
    if (!(volume->sampled >> node & 1)) {
        vec3s position = sgi_v3(volume->first);
        for (uint32_t axis = 0, rest = node; axis < 3; rest /= volume->sides[axis++])
            position = sgi_v3_madd(position, sgi_v3(volume->steps[axis]),
                                   (float)(rest % volume->sides[axis]));
        sample_static_probe(pipeline, position, &volume->cell, &volume->nodes[node]);
        volume->sampled |= (uint64_t)1 << node;
    }
    return &volume->nodes[node];
}

static void probe_renderer(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline,
                           uint32_t *cell)
{
    const sgi_renderer *renderer = &pipeline->world->renderers[submesh->body];
    const sgi_body *body = &pipeline->world->bodies.at[submesh->body];
    if (renderer->probe_mode == SGI_PROBES_CUSTOM || renderer->probe_mode == SGI_PROBES_OFF) {
        sgi_probe probe = {.reserved = 0.0f};
        sgi_renderer_get_probe(pipeline->runtime, body->handle, cell, &probe);
        pack_probe(pipeline, probe, NULL, &submesh->probe);
        return;
    }
    submesh->has_volume = sgi_volume_start(&submesh->volume, pipeline, submesh->body);
    submesh->volume.cell = *cell;
    if (!submesh->has_volume)
        sample_static_probe(pipeline,
                            renderer->has_anchor
                                ? sgi_m4_point(sgi_m4(body->world), sgi_v3(renderer->anchor))
                                : sgi_box_center(&body->bounds),
                            cell, &submesh->probe);
}

/* `added` is NULL for a renderer. Threads share the cached cell, since it never changes a probe. */
static void describe_probes(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline,
                            const sgi_added_mesh *added, atomic_uint *cache)
{
    uint32_t cell = atomic_load_explicit(cache, memory_order_relaxed);
    if (!sgi_pipeline_has(pipeline, SGI_FEATURE_PROBES)) {
        pack_probe(pipeline, sgi_ambient_probe(pipeline->world), NULL, &submesh->probe);
    } else if (submesh->held) {
        sample_probe(pipeline, sgi_v3(pipeline->viewpoint.eye), &cell, &submesh->probe);
    } else if (added) {
        vec3s centre = sgi_box_center(&added->geometry.meshes.at->bounds);
        sample_static_probe(pipeline, sgi_m4_point(sgi_m4(added->world), centre), &cell,
                            &submesh->probe);
    } else {
        probe_renderer(submesh, pipeline, &cell);
    }
    atomic_store_explicit(cache, cell, memory_order_relaxed);
}

/* ---- The rest ---- */

static sgi_bound_lightmap place(const sgi_placement sides[2], bool back, const sgi_page *pages,
                                const sgi_float2 *uvs)
{
    const sgi_placement *placement = sgi_placement_of(sides, back);
    if (placement->lightmap == SGI_NONE || !uvs)
        return (sgi_bound_lightmap){0};
    const sgi_page *page = &pages[placement->lightmap];
    float width = (float)page->width, height = (float)page->height;
    return (sgi_bound_lightmap){
        page,
        uvs,
        {placement->scale[0] * width, placement->scale[1] * height},
        {placement->offset[0] * width - 0.5f, placement->offset[1] * height - 0.5f}};
}

static void describe_transform(sgi_shaded_submesh *submesh, const float world[16],
                               const float eye[3])
{
    mat4s matrix = sgi_m4(world);
    memcpy(submesh->to_camera, world, sizeof submesh->to_camera);
    sgi_v3_store(submesh->to_camera[3], glms_vec3_sub(sgi_v3(world + 12), sgi_v3(eye)));

    float side = submesh->back ? -1.0f : 1.0f, largest = FLT_MIN;
    submesh->winding = sgi_m4_mirrors(matrix) ? -side : side;
    mat3s normals = sgi_m4_normal_matrix(matrix);
    for (int i = 0; i < 3; i++)
        largest = glm_max(largest, glms_vec3_max(glms_vec3_abs(normals.col[i])));
    for (int i = 0; i < 3; i++)
        sgi_v3_store(submesh->normal_matrix[i], glms_vec3_scale(normals.col[i], side / largest));
}

static void describe_mesh(sgi_shaded_submesh *submesh, const sgi_geometry *geometry,
                          const sgi_mesh_record *mesh, const sgi_texture_set *texture_set,
                          const sgi_packed_texture *textures)
{
    submesh->triangles = geometry->triangles.at + mesh->triangles.first;
    submesh->positions = SGI_VERTICES(geometry, mesh, positions);
    submesh->normals = SGI_VERTICES(geometry, mesh, normals);
    submesh->tangents = submesh->normals ? SGI_VERTICES(geometry, mesh, tangents) : NULL;
    submesh->colors = SGI_VERTICES(geometry, mesh, colors);
    submesh->uv0 = SGI_VERTICES(geometry, mesh, uv0);
    submesh->binding_count = texture_set->count;
    for (uint32_t i = 0; i < texture_set->count; i++) {
        const sgi_texture_binding *binding = &texture_set->bindings[i];
        bool second_set = binding->uv_set && mesh->material_uv != SGI_NONE;
        submesh->bindings[i] = (sgi_bound_texture){
            &textures[binding->packed],
            second_set ? SGI_VERTICES(geometry, mesh, material_uv) : submesh->uv0,
            binding->transform};
    }
    submesh->bumped =
        texture_set->count && submesh->bindings[0].packed->contents.images[SGI_MAP_NORMAL];
    memcpy(submesh->base_color, submesh->material->base_color, sizeof submesh->base_color);
    memcpy(submesh->emission, submesh->material->emission, sizeof submesh->emission);
}

static void describe_renderer(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline)
{
    const sgi_level *level = pipeline->level;
    const sgi_body *body = &pipeline->world->bodies.at[submesh->body];
    const sgi_mesh_record *mesh = body->mesh;
    submesh->material_index = body->materials[submesh->index];
    submesh->material = sgi_world_material(pipeline->world, submesh->material_index);
    describe_mesh(submesh, body->geometry, mesh,
                  &sgi_materials_get(&pipeline->materials, submesh->material_index)->textures,
                  pipeline->materials.textures.at);
    describe_transform(submesh, body->world, pipeline->viewpoint.eye);

    submesh->positions = body->positions;
    submesh->normals = body->normals;
    if (body->deforms)
        submesh->tangents = NULL; /* they are not skinned; the posed triangle gives its own */
    const sgi_slot_colors *surface = &body->colors[submesh->index];
    memcpy(submesh->base_color, surface->base_color, sizeof surface->base_color);
    memcpy(submesh->emission, surface->emission, sizeof surface->emission);

    if (submesh->body >= level->renderers.count)
        return;
    const sgi_renderer_lighting *lighting = &level->lighting.at[submesh->body];
    submesh->baked = place(lighting->baked, submesh->back, level->baked.pages.at,
                           SGI_VERTICES(&level->geometry, mesh, uv1));
    submesh->realtime = place(lighting->realtime, submesh->back, level->realtime.pages.at,
                              (const sgi_float2 *)sgi_level_renderer_uv2(level, submesh->body));
}

static void describe_added(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline,
                           const sgi_added_mesh *added)
{
    submesh->material_index = SGI_NONE;
    const sgi_mesh_surface *surface = &added->surfaces[submesh->index];
    submesh->material = &surface->material;
    describe_mesh(submesh, &added->geometry, added->geometry.meshes.at, &surface->prepared.textures,
                  pipeline->materials.textures.at);
    describe_transform(submesh, added->world, pipeline->viewpoint.eye);
    if (added->deformer) {
        submesh->positions = added->deformer->positions;
        submesh->normals = added->deformer->normals;
        submesh->tangents = NULL;
    }
}

void sgi_submesh_describe(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline,
                          const sgi_fragment_source *source)
{
    sgi_draw_owner *drawn = &pipeline->scene->owners.at[source->draw];
    const sgi_added_mesh *added = sgi_draw_is_mesh(pipeline->scene, source->draw, &submesh->body)
                                      ? pipeline->meshes.slots.at[submesh->body].drawn
                                      : NULL;
    if (added)
        submesh->body = source->draw; /* no body, but a number to tell it by */
    submesh->handle = drawn->handle;
    submesh->baked = submesh->realtime = (sgi_bound_lightmap){0};
    submesh->index = source->submesh;
    submesh->back = source->back;
    submesh->dynamic = source->dynamic;
    submesh->held = source->held;
    submesh->moving =
        source->held || (source->dynamic && source->revision > pipeline->temporal->last.revision);
    submesh->casts_shadows = source->casts_shadows && !source->held;
    if (added)
        describe_added(submesh, pipeline, added);
    else
        describe_renderer(submesh, pipeline);
    submesh->lightmapped = submesh->baked.page || submesh->realtime.page;
    submesh->has_volume = false;
    submesh->owner = added ? SGI_NONE : sgi_body_owner(pipeline->world, submesh->body);
    sgi_probe_mode mode =
        added ? SGI_PROBES_BLEND : pipeline->world->renderers[submesh->body].probe_mode;
    if (submesh->held ||
        (!submesh->lightmapped && (mode == SGI_PROBES_CUSTOM || mode == SGI_PROBES_OFF)))
        submesh->owner = SGI_NO_SURFACE;
    if (!submesh->lightmapped)
        describe_probes(submesh, pipeline, added, &drawn->probe_cell);
}
