/* Reading the published lightmaps, for an engine with a renderer of its own. */
#include "base/maths.h"
#include "format/descriptors.h"
#include "lighting/body_queries.h"
#include "lighting/level/layers.h"

#include <softgi/spans.h>

enum { RUN = 64 };

/* Samples the first points, as many as are of one side of one renderer, and gives their number. */
static size_t sample_run(const sgi_runtime *runtime, const sgi_surface_point *points, size_t count,
                         sgi_surface_light *results)
{
    float in[7][RUN], out[11][RUN];
    sgi_span span = {.struct_size = sizeof span,
                     .renderer = points->renderer,
                     .back = points->back,
                     .uv1 = {in[0], in[1]},
                     .uv2 = {in[2], in[3]},
                     .normal = {in[4], in[5], in[6]},
                     .irradiance = {out[0], out[1], out[2]},
                     .direction = {out[3], out[4], out[5]},
                     .shadowmask = {out[6], out[7], out[8], out[9]},
                     .focus = out[10]};
    for (const sgi_surface_point *p = points;
         span.count < SGI_MIN(count, RUN) && p->renderer == span.renderer && p->back == span.back;
         p++, span.count++) {
        const float values[7] = {p->uv1[0],    p->uv1[1],    p->uv2[0],   p->uv2[1],
                                 p->normal[0], p->normal[1], p->normal[2]};
        for (int c = 0; c < 7; c++)
            in[c][span.count] = values[c];
    }
    sgi_span_sample_lightmaps(runtime, &span);
    for (uint32_t i = 0; i < span.count; i++)
        results[i] = (sgi_surface_light){{out[0][i], out[1][i], out[2][i]},
                                         {out[3][i], out[4][i], out[5][i]},
                                         {out[6][i], out[7][i], out[8][i], out[9][i]},
                                         out[10][i]};
    return span.count;
}

sgi_result sgi_lightmap_sample(const sgi_runtime *runtime, const sgi_surface_point *points,
                               size_t count, sgi_surface_light *results)
{
    if (!runtime || (count && (!points || !results)))
        return SGI_ERROR_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        if (sgi_world_find_renderer(&runtime->state.world, points[i].renderer) == SGI_NONE ||
            !sgi_all_sane(points[i].uv1, 2) || !sgi_all_sane(points[i].uv2, 2) ||
            !sgi_all_sane(points[i].normal, 3))
            return SGI_ERROR_ARGUMENT;
    for (size_t done = 0; done < count;)
        done += sample_run(runtime, points + done, count - done, results + done);
    sgi_bodies_add_to_samples(runtime, points, count, results);
    return SGI_OK;
}

sgi_result sgi_runtime_read_lightmap(const sgi_runtime *runtime, uint32_t index, sgi_layer layer,
                                     const sgi_pixels *pixels, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_REQUIRE(index < runtime->state.world.level->realtime.pages.count, SGI_ERROR_ARGUMENT,
                "there is no realtime lightmap %u", index);
    SGI_REQUIRE(layer == SGI_LAYER_IRRADIANCE || layer == SGI_LAYER_DIRECTION ||
                    layer == SGI_LAYER_SOURCE_IRRADIANCE,
                SGI_ERROR_ARGUMENT,
                "a realtime lightmap has irradiance, direction and source irradiance only");
    sgi_layers layers =
        sgi_layers_realtime(runtime->state.world.level, runtime->published.light.texels, index);
    SGI_TRY(sgi_layers_copy(&layers, layer, pixels, error));
    if (layer != SGI_LAYER_DIRECTION)
        sgi_bodies_add_to_lightmap(runtime, index, layer, pixels);
    return SGI_OK;
}
