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
    if (!level || !is_valid(span) || span->renderer >= level->renderers.count)
        return SGI_ERROR_ARGUMENT;
    const sgi_renderer_lighting *lighting = &level->lighting.at[span->renderer];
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

sgi_result sgi_span_evaluate_probe(const sgi_runtime *runtime, const sgi_probe *probe,
                                   const sgi_span *span)
{
    sgi_sh_vectors sh;
    if (!runtime || !probe || !is_valid(span) || sgi_sh_pack(&probe->sh, &sh) != SGI_OK)
        return SGI_ERROR_ARGUMENT;
    SGI_KERNEL_PICK(runtime->state.isa, sgi_span_probe)(&sh, probe->occlusion, span);
    return SGI_OK;
}
