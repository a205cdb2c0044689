/* The public queries of a runtime's reflection probes. */
#include "format/descriptors.h"
#include "format/octahedral.h"
#include "format/texel.h"
#include "lighting/level/layers.h"
#include "lighting/runtime.h"

static bool has_all(const float *const vector[3])
{
    return vector[0] && vector[1] && vector[2];
}

sgi_result sgi_span_sample_reflections(const sgi_runtime *runtime, const sgi_reflection_span *span)
{
    if (!runtime || !span || span->struct_size != sizeof *span || !has_all(span->position) ||
        !has_all(span->normal) || !has_all(span->direction) || !span->roughness ||
        !has_all((const float *const *)span->radiance) ||
        (span->irradiance[0] && !has_all(span->irradiance)) ||
        (span->ambient[0] && !has_all(span->ambient)) ||
        (span->anchor && !sgi_all_between(span->anchor, 3, -FLT_MAX, FLT_MAX)))
        return SGI_ERROR_ARGUMENT;
    SGI_KERNEL_PICK(runtime->state.isa, sgi_sample_reflections)(&runtime->reflector, span);
    return SGI_OK;
}

sgi_result sgi_reflection_locate(const sgi_runtime *runtime, const float position[3],
                                 sgi_reflection_blend *blend)
{
    if (!runtime || !position || !blend || !sgi_all_between(position, 3, -FLT_MAX, FLT_MAX))
        return SGI_ERROR_ARGUMENT;
    SGI_KERNEL_PICK(runtime->state.isa, sgi_locate_reflections)
    (&runtime->reflector, position, blend);
    return SGI_OK;
}

/* Of a probe or the sky among the reflector's maps, or SGI_NONE. */
static uint32_t map_index(const sgi_runtime *runtime, uint32_t probe)
{
    uint32_t count = runtime->reflector.data->probes.count;
    return probe == SGI_NONE ? count : probe < count ? probe : SGI_NONE;
}

uint64_t sgi_reflection_revision(const sgi_runtime *runtime, uint32_t probe)
{
    uint32_t index = runtime ? map_index(runtime, probe) : SGI_NONE;
    return index == SGI_NONE ? 0 : sgi_reflector_revision(&runtime->reflector, index);
}

/* One over the metres to the shell, at texel (x, y) of a level. */
static float inverse_distance(const sgi_reflection_probe *probe, uint32_t level, uint32_t x,
                              uint32_t y)
{
    const uint32_t cells = sgi_reflection_side(level) - 1;
    const bool soft = cells <= SGI_SOFT_DEPTH_CELLS;
    const uint32_t own = soft ? SGI_SOFT_DEPTH_CELLS : SGI_DEPTH_CELLS;
    const uint32_t column = x * own / cells, row = y * own / cells;
    vec3s vector = sgi_octahedron_vector((float)column / (float)own, (float)row / (float)own);
    return sgi_nearness_decode(
               (soft ? probe->soft_depths : probe->depths)[row * (own + 1) + column]) /
           glms_vec3_norm(vector);
}

sgi_result sgi_runtime_read_reflection(const sgi_runtime *runtime, uint32_t probe, uint32_t level,
                                       const sgi_pixels *pixels, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    const sgi_reflector *reflector = &runtime->reflector;
    const uint32_t index = map_index(runtime, probe);
    SGI_REQUIRE(index != SGI_NONE, SGI_ERROR_ARGUMENT, "there is no reflection probe %u", probe);
    SGI_REQUIRE(level < SGI_REFLECTION_LEVELS, SGI_ERROR_ARGUMENT,
                "a reflection probe has no level %u: the last is %u", level,
                SGI_REFLECTION_LEVELS - 1);
    const uint32_t side = sgi_reflection_side(level);
    /* A copy of no rows checks the caller's pixels. */
    SGI_TRY(sgi_layers_copy(&(sgi_layers){.width = side}, SGI_LAYER_IRRADIANCE, pixels, error));
    const uint32_t *texels = sgi_reflector_map(reflector, index, level < SGI_SITE_LEVEL)->texels +
                             SGI_LEVEL_FIRSTS[level];
    for (uint32_t y = 0; y < side; y++, texels += SGI_LEVEL_PITCHES[level])
        for (uint32_t x = 0; x < side; x++) {
            sgi_float4 value = {{0}};
            sgi_v3_store(
                value.v,
                glms_vec3_divs(sgi_texel_irradiance((sgi_texel){.color = texels[x]}), SGI_PI));
            if (probe != SGI_NONE)
                value.v[3] = inverse_distance(&reflector->data->probes.at[probe], level, x, y);
            sgi_layers_put(pixels, side, y * side + x, value);
        }
    return SGI_OK;
}
