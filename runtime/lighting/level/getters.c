/* The public view of a level. */
#include "base/error.h"
#include "base/maths.h"
#include "format/chunk_table.h"

#define GET(array, index, result) \
    (level && (index) < (array).count \
         ? sgi_struct_write(result, &(array).at[index], sizeof *(array).at) \
         : SGI_ERROR_ARGUMENT)

sgi_array *sgi_level_names(const sgi_level *level, sgi_kind kind)
{
    const sgi_array *const names[] = {
        [SGI_KIND_IMAGE] = &level->image_names.raw,
        [SGI_KIND_MATERIAL] = &level->material_names.raw,
        [SGI_KIND_MESH] = &level->mesh_names.raw,
        [SGI_KIND_OBJECT] = &level->object_names.raw,
        [SGI_KIND_RENDERER] = &level->renderer_names.raw,
        [SGI_KIND_LIGHT] = &level->light_names.raw,
        [SGI_KIND_CAMERA] = &level->camera_names.raw,
    };
    return (uint32_t)kind < SGI_COUNT_OF(names) ? (sgi_array *)names[kind] : NULL;
}

uint32_t sgi_level_count(const sgi_level *level, sgi_kind kind)
{
    if (!level)
        return 0;
    const uint32_t counts[] = {
        [SGI_KIND_IMAGE] = level->appearance.images.count,
        [SGI_KIND_MATERIAL] = level->appearance.materials.count,
        [SGI_KIND_MESH] = level->geometry.meshes.count,
        [SGI_KIND_OBJECT] = level->objects.count,
        [SGI_KIND_RENDERER] = level->renderers.count,
        [SGI_KIND_LIGHT] = level->lights.count,
        [SGI_KIND_CAMERA] = level->cameras.count,
        [SGI_KIND_BAKED_LIGHTMAP] = level->baked.pages.count,
        [SGI_KIND_REALTIME_LIGHTMAP] = level->realtime.pages.count,
        [SGI_KIND_PROBE] = level->probes.positions.count,
        [SGI_KIND_OPENING] = level->openings.list.count,
        [SGI_KIND_REFLECTION_PROBE] = level->reflections.probes.count,
    };
    return (uint32_t)kind < SGI_COUNT_OF(counts) ? counts[kind] : 0;
}

const char *sgi_level_name(const sgi_level *level, sgi_kind kind, uint32_t index)
{
    const sgi_array *names = level ? sgi_level_names(level, kind) : NULL;
    return names && index < names->count ? level->strings.at + ((uint32_t *)names->at)[index] : "";
}

uint32_t sgi_level_find(const sgi_level *level, sgi_kind kind, const char *name)
{
    for (uint32_t i = 0, count = sgi_level_count(level, kind); name && i < count; i++)
        if (strcmp(sgi_level_name(level, kind, i), name) == 0)
            return i;
    return SGI_NONE;
}

static bool plays_from_the_start(const sgi_level *level)
{
    bool plays = false;
    for (uint32_t i = 0; i < level->bindings.count; i++)
        plays |= level->bindings.at[i].clip != 0;
    for (uint32_t i = 0; !plays && i < level->tracks.count; i++)
        plays = !level->tracks.at[i].clip;
    return plays;
}

sgi_result sgi_level_get_info(const sgi_level *level, sgi_level_info *info)
{
    if (!level)
        return SGI_ERROR_ARGUMENT;
    uint64_t bytes[SGI_SECTIONS] = {0};
    for (int i = 0; i < SGI_CHUNK_TYPES; i++)
        bytes[sgi_chunk_types[i].section] += sgi_chunk_size(level, &sgi_chunk_types[i]);
    sgi_level_info ours = {.triangles = level->header.at->triangles,
                           .has_baked_light = level->baked.texels.count > 0,
                           .has_shadowmask = level->baked.shadowmask.count > 0,
                           .has_realtime_detail = level->baked.detail.count > 0,
                           .animated = plays_from_the_start(level),
                           .memory = level->heap.in_use,
                           .geometry_memory = bytes[SGI_SECTION_GEOMETRY],
                           .appearance_memory = bytes[SGI_SECTION_APPEARANCE],
                           .baked_memory = bytes[SGI_SECTION_BAKED],
                           .realtime_memory = bytes[SGI_SECTION_REALTIME],
                           .probe_memory = bytes[SGI_SECTION_PROBES]};
    if (ours.triangles) {
        memcpy(ours.bounds_min, level->header.at->bounds.min, sizeof ours.bounds_min);
        memcpy(ours.bounds_max, level->header.at->bounds.max, sizeof ours.bounds_max);
    }
    return sgi_struct_write(info, &ours, sizeof ours);
}

sgi_result sgi_level_get_settings(const sgi_level *level, sgi_settings *settings)
{
    return GET(level->settings, 0, settings);
}

sgi_result sgi_level_get_sky(const sgi_level *level, sgi_sky *sky)
{
    return GET(level->sky, 0, sky);
}

sgi_result sgi_level_get_object(const sgi_level *level, uint32_t index, sgi_object *object)
{
    return GET(level->objects, index, object);
}

sgi_result sgi_level_get_image(const sgi_level *level, uint32_t index, sgi_image *image)
{
    if (index >= sgi_level_count(level, SGI_KIND_IMAGE))
        return SGI_ERROR_ARGUMENT;
    sgi_image ours = sgi_level_image(level, index);
    return sgi_struct_write(image, &ours, sizeof ours);
}

sgi_result sgi_level_get_material(const sgi_level *level, uint32_t index, sgi_material *material)
{
    return GET(level->appearance.materials, index, material);
}

sgi_result sgi_level_get_mesh(const sgi_level *level, uint32_t index, sgi_mesh *mesh)
{
    if (index >= sgi_level_count(level, SGI_KIND_MESH))
        return SGI_ERROR_ARGUMENT;
    sgi_mesh ours = sgi_geometry_view_mesh(&level->geometry, index);
    return sgi_struct_write(mesh, &ours, sizeof ours);
}

sgi_result sgi_level_get_renderer(const sgi_level *level, uint32_t index, sgi_renderer *renderer)
{
    return GET(level->renderers, index, renderer);
}

sgi_result sgi_level_get_lighting(const sgi_level *level, uint32_t renderer,
                                  sgi_renderer_lighting *lighting)
{
    return GET(level->lighting, renderer, lighting);
}

sgi_result sgi_level_get_light(const sgi_level *level, uint32_t index, sgi_light *light)
{
    return GET(level->lights, index, light);
}

sgi_result sgi_level_get_camera(const sgi_level *level, uint32_t index, sgi_camera *camera)
{
    return GET(level->cameras, index, camera);
}

sgi_result sgi_level_get_lightmap(const sgi_level *level, sgi_kind kind, uint32_t index,
                                  sgi_lightmap_info *info)
{
    bool baked = kind == SGI_KIND_BAKED_LIGHTMAP;
    if ((!baked && kind != SGI_KIND_REALTIME_LIGHTMAP) || index >= sgi_level_count(level, kind))
        return SGI_ERROR_ARGUMENT;
    const sgi_page *page = (baked ? level->baked.pages.at : level->realtime.pages.at) + index;
    sgi_lightmap_info ours = {0, page->width, page->height, page->used_texels};
    return sgi_struct_write(info, &ours, sizeof ours);
}

sgi_result sgi_level_get_opening(const sgi_level *level, uint32_t index, sgi_opening_info *info)
{
    if (index >= sgi_level_count(level, SGI_KIND_OPENING))
        return SGI_ERROR_ARGUMENT;
    const sgi_opening *opening = &level->openings.list.at[index];
    sgi_opening_info ours = {0};
    memcpy(ours.center, opening->center, sizeof ours.center);
    memcpy(ours.axes, opening->axes, sizeof ours.axes);
    sgi_v3_store(ours.size, glms_vec3_scale(sgi_v3(opening->half_size), 2.0f));
    return sgi_struct_write(info, &ours, sizeof ours);
}

sgi_result sgi_level_get_probe_position(const sgi_level *level, uint32_t index, float position[3])
{
    if (!position || index >= sgi_level_count(level, SGI_KIND_PROBE))
        return SGI_ERROR_ARGUMENT;
    memcpy(position, level->probes.positions.at[index].v, sizeof(sgi_float3));
    return SGI_OK;
}

sgi_result sgi_level_get_reflection_position(const sgi_level *level, uint32_t index,
                                             float position[3])
{
    if (!position || index >= sgi_level_count(level, SGI_KIND_REFLECTION_PROBE))
        return SGI_ERROR_ARGUMENT;
    memcpy(position, level->reflections.probes.at[index].position, sizeof(sgi_float3));
    return SGI_OK;
}

uint32_t sgi_level_renderer_material(const sgi_level *level, uint32_t renderer, uint32_t submesh)
{
    if (renderer >= sgi_level_count(level, SGI_KIND_RENDERER) ||
        submesh >= sgi_level_mesh_of(level, renderer)->submeshes.count)
        return SGI_NONE;
    return level->appearance.slots.at[level->instances.at[renderer].first_slot + submesh];
}

const float *sgi_level_renderer_uv2(const sgi_level *level, uint32_t renderer)
{
    if (renderer >= sgi_level_count(level, SGI_KIND_RENDERER))
        return NULL;
    uint32_t stream = level->lighting.at[renderer].uv2_stream;
    return stream == SGI_NONE ? NULL
                              : level->realtime.uv2.at[level->realtime.streams.at[stream].first].v;
}
