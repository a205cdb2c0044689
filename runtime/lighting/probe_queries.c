/* The public queries of a runtime's probes. */
#include "base/maths.h"
#include "lighting/body_queries.h"
#include "lighting/probes/kernels.h"

/* Without an early exit, so that the loop is vectorised. */
static bool are_finite(const float *positions, size_t count)
{
    int finite = 1;
    for (size_t i = 0; i < 3 * count; i++)
        finite &= fabsf(positions[i]) <= FLT_MAX;
    return finite;
}

static sgi_probe unoccluded(const sgi_sh *sh)
{
    return (sgi_probe){.sh = *sh, .occlusion = {1.0f, 1.0f, 1.0f, 1.0f}};
}

sgi_probe sgi_ambient_probe(const sgi_world *world)
{
    sgi_probe probe = unoccluded(&world->ambient);
    if (!world->settings.no_probe_dering)
        sgi_dering_probes_baseline(&probe, 1);
    return probe;
}

void sgi_indirect_sample(const sgi_runtime *runtime, const sgi_indirect_light *light,
                         const float *positions, size_t count, uint32_t *cells, sgi_probe *probes)
{
    const sgi_probe_data *data = &runtime->state.world.level->probes;
    if (data->cells.count) {
        sgi_probe_sample_fn *sample = SGI_KERNEL_PICK(runtime->state.isa, sgi_sample_probes);
        sample(data, &light->doors, light->probes, positions, count, cells, probes);
        return;
    }
    sgi_probe ambient = sgi_ambient_probe(&runtime->state.world);
    for (size_t i = 0; i < count; i++)
        probes[i] = ambient;
}

sgi_result sgi_probe_sample_batch(const sgi_runtime *runtime, const float *positions, size_t count,
                                  uint32_t *cells, sgi_probe *probes)
{
    if (!runtime || (count && (!positions || !probes)) || !are_finite(positions, count))
        return SGI_ERROR_ARGUMENT;
    sgi_indirect_sample(runtime, &runtime->published.light, positions, count, cells, probes);
    for (size_t i = 0; i < count && runtime->lighter.published.active; i++)
        sgi_bodies_add_to_probe(runtime, positions + 3 * i, SGI_NONE, &probes[i]);
    return SGI_OK;
}

sgi_result sgi_probe_sample_static(const sgi_runtime *runtime, const float position[3],
                                   uint32_t *cell, sgi_probe *probe)
{
    if (!runtime || !position || !probe || !are_finite(position, 1))
        return SGI_ERROR_ARGUMENT;
    sgi_indirect_sample(runtime, &runtime->published.light, position, 1, cell, probe);
    return SGI_OK;
}

sgi_result sgi_probe_sample(const sgi_runtime *runtime, const float position[3], uint32_t *cell,
                            sgi_probe *probe)
{
    return sgi_probe_sample_batch(runtime, position, 1, cell, probe);
}

sgi_result sgi_probe_locate(const sgi_runtime *runtime, const float position[3], uint32_t *cell,
                            sgi_probe_blend *blend)
{
    if (!runtime || !position || !blend || !are_finite(position, 1))
        return SGI_ERROR_ARGUMENT;
    const sgi_probe_data *data = &runtime->state.world.level->probes;
    sgi_probe_locate_fn *locate = SGI_KERNEL_PICK(runtime->state.isa, sgi_locate_probes);
    if (data->cells.count)
        locate(data, &runtime->published.light.doors, position, cell, blend);
    else
        *blend = (sgi_probe_blend){.probes = {SGI_NONE, SGI_NONE, SGI_NONE, SGI_NONE}};
    return SGI_OK;
}

sgi_result sgi_renderer_get_probe(const sgi_runtime *runtime, uint32_t index, uint32_t *cell,
                                  sgi_probe *probe)
{
    index = runtime ? sgi_world_find_renderer(&runtime->state.world, index) : SGI_NONE;
    if (index == SGI_NONE || !probe)
        return SGI_ERROR_ARGUMENT;
    const sgi_renderer *renderer = &runtime->state.world.renderers[index];
    const sgi_body *body = &runtime->state.world.bodies.at[index];
    if (renderer->probe_mode == SGI_PROBES_CUSTOM || renderer->probe_mode == SGI_PROBES_OFF) {
        *probe = renderer->probe_mode == SGI_PROBES_OFF ? sgi_ambient_probe(&runtime->state.world)
                                                        : unoccluded(&renderer->custom_sh);
        return SGI_OK;
    }
    vec3s position = renderer->has_anchor && renderer->probe_mode == SGI_PROBES_BLEND
                         ? sgi_m4_point(sgi_m4(body->world), sgi_v3(renderer->anchor))
                         : sgi_box_center(&body->bounds);
    SGI_TRY(sgi_probe_sample_static(runtime, position.raw, cell, probe));
    sgi_bodies_add_to_probe(
        runtime, position.raw,
        sgi_body_owner(&runtime->state.world, (uint32_t)(body - runtime->state.world.bodies.at)),
        probe);
    return SGI_OK;
}
