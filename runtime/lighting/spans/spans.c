/* The public calls over spans of pixels. */
#include "lighting/runtime.h"
#include "lighting/spans/kernels.h"

/* A vector has all its components, or lacks its first. */
static bool is_whole(const float *const *components, int count)
{
    bool whole = true;
    for (int i = 1; i < count; i++)
        whole &= components[i] != NULL;
    return whole || !components[0];
}

static bool is_valid(const sgi_span *span)
{
    return span && span->struct_size == sizeof *span && is_whole(span->uv1, 2) &&
           is_whole(span->uv2, 2) && is_whole(span->position, 3) && is_whole(span->normal, 3) &&
           is_whole((const float *const *)span->irradiance, 3) &&
           is_whole((const float *const *)span->direction, 3) &&
           is_whole((const float *const *)span->shadowmask, 4);
}

static sgi_span_map map_of(sgi_layers layers, const sgi_placement *placement)
{
    const float width = (float)layers.width, height = (float)layers.height;
    return (sgi_span_map){
        .layers = layers,
        .scale = {placement->scale[0] * width, placement->scale[1] * height},
        .offset = {placement->offset[0] * width - 0.5f, placement->offset[1] * height - 0.5f}};
}

sgi_result sgi_span_sample_lightmaps(const sgi_runtime *runtime, const sgi_span *span)
{
    const sgi_level *level = sgi_runtime_level(runtime);
    if (!level || !is_valid(span) ||
        sgi_world_find_renderer(&runtime->state.world, span->renderer) == SGI_NONE)
        return SGI_ERROR_ARGUMENT;
    static const sgi_renderer_lighting unmapped = {
        .baked = {{.lightmap = SGI_NONE}, {.lightmap = SGI_NONE}},
        .realtime = {{.lightmap = SGI_NONE}, {.lightmap = SGI_NONE}}};
    const sgi_renderer_lighting *lighting =
        span->renderer < level->renderers.count ? &level->lighting.at[span->renderer] : &unmapped;
    sgi_span_map baked = {0}, realtime = {0};
    const sgi_placement *side = sgi_placement_of(lighting->baked, span->back);
    if (side->lightmap != SGI_NONE) {
        baked =
            map_of(sgi_layers_baked(level, runtime->published.light.baked, side->lightmap), side);
        baked.cuts = level->baked.cuts.count ? &level->baked : NULL;
        baked.first_texel = level->baked.pages.at[side->lightmap].first_texel;
    }
    side = sgi_placement_of(lighting->realtime, span->back);
    if (side->lightmap != SGI_NONE)
        realtime = map_of(
            sgi_layers_realtime(level, runtime->published.light.texels, side->lightmap), side);
    SGI_KERNEL_PICK(runtime->state.isa, sgi_span_lightmaps)(&baked, &realtime, span);
    return SGI_OK;
}

static void read_vector(const float *const from[3], uint32_t first, uint32_t count,
                        float to[3][SGI_PROXY_POINTS])
{
    for (int c = 0; c < 3; c++)
        memcpy(to[c], from[c] + first, count * sizeof(float));
}

sgi_result sgi_span_add_bodies(const sgi_runtime *runtime, const sgi_span *span)
{
    if (!runtime || !is_valid(span) || !span->position[0] || !span->normal[0] ||
        !span->irradiance[0])
        return SGI_ERROR_ARGUMENT;
    const sgi_world *world = &runtime->state.world;
    uint32_t body = sgi_world_find_renderer(world, span->renderer);
    body = body != SGI_NONE ? body
                            : sgi_handle_find(&world->handles, SGI_THING_OCCLUDER, span->renderer);
    if (body == SGI_NONE && span->renderer != SGI_NONE)
        return SGI_ERROR_ARGUMENT;
    const sgi_proxy_set *set = &runtime->lighter.published;
    sgi_proxy_points points;
    sgi_proxy_light light;
    float irradiance[3][SGI_PROXY_POINTS];
    sgi_proxy_points_start(&points, SGI_LEAST_BODY_SHARE);
    for (uint32_t i = 0; i < SGI_PROXY_POINTS; i++)
        points.owner[i] = body == SGI_NONE ? SGI_NONE : sgi_body_owner(world, body);
    for (uint32_t first = 0; first < span->count && set->active; first += points.count) {
        points.count = SGI_MIN(span->count - first, (uint32_t)SGI_PROXY_POINTS);
        read_vector(span->position, first, points.count, points.position);
        read_vector(span->normal, first, points.count, points.normal);
        if (!runtime->lighter.kernels->gather(set, sgi_all_proxies(set), &points, &light))
            continue;
        read_vector((const float *const *)span->irradiance, first, points.count, irradiance);
        runtime->lighter.kernels->apply(&light, points.count, irradiance);
        for (int c = 0; c < 3; c++)
            memcpy(span->irradiance[c] + first, irradiance[c], points.count * sizeof(float));
    }
    return SGI_OK;
}

sgi_result sgi_span_evaluate_probe(const sgi_runtime *runtime, const sgi_probe *probe,
                                   const sgi_span *span)
{
    sgi_sh_vectors sh;
    if (!runtime || !probe || !is_valid(span) || sgi_sh_pack(&probe->sh, &sh) != SGI_OK)
        return SGI_ERROR_ARGUMENT;
    SGI_KERNEL_PICK(runtime->state.isa, sgi_span_probe)(&sh, probe->occlusion, span);
    return SGI_OK;
}
