/* The settings' indirect boost scales bounced light, and leaves alone what comes straight from the
 * sky and from emitters. One gather holds both, so the direct share is gathered apart, with every
 * surface black, and the output is direct + gain (total - direct). The light that is fed back is
 * never boosted, so a room cannot run away. With no boost none of this runs. */
#include "format/texel.h"
#include "lighting/radiosity/solver_state.h"

#include <string.h>

bool sgi_boost_create(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    size_t points = (size_t)t->blocks.count * SGI_BATCH + 1;
    sgi_boost *boost = &solver->boost;
    *boost = (sgi_boost){
        .gain = 1.0f,
        .slots =
            SGI_NEW(solver->heap, sgi_slot_light, solver->world->level->appearance.slots.count),
        .nodes = SGI_NEW(solver->heap, sgi_rgb, sgi_node_count(t)),
        .direct = SGI_NEW(solver->heap, sgi_received, points),
        .boosted = SGI_NEW(solver->heap, sgi_received, points),
        .probes = SGI_NEW(solver->heap, sgi_sh, solver->world->level->probes.positions.count)};
    return boost->slots && boost->nodes && boost->direct && boost->boosted && boost->probes;
}

static void emit_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    const sgi_system *system = &solver->transport->systems.at[index];
    solver->surfels->radiate(solver->transport, system->groups, solver->boost.slots, solver->direct,
                             solver->received, solver->boost.nodes);
    sgi_average_clusters(solver->transport, system->clusters, solver->boost.nodes);
}

static void gather_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    const sgi_system *system = &solver->transport->systems.at[index];
    sgi_gated_nodes_dim(solver, index, solver->boost.nodes);
    sgi_gather_task task = {solver->transport, solver->boost.nodes, 0};
    for (uint32_t b = system->blocks.first; b < sgi_range_end(system->blocks); b++) {
        task.next_packet = sgi_range_end(task.transport->blocks.at[b].packets);
        solver->gather->gather(&task, b, solver->boost.direct);
    }
    for (uint32_t p = system->probes.first; p < sgi_range_end(system->probes); p++) {
        task.next_packet = sgi_range_end(task.transport->probes.at[p].packets);
        solver->gather->gather_probe(&task, p,
                                     &solver->boost.probes[task.transport->probes.at[p].probe]);
    }
}

void sgi_boost_notice(sgi_solver *solver, bool sources_changed)
{
    const sgi_transport *t = solver->transport;
    sgi_boost *boost = &solver->boost;
    float gain = 1.0f + solver->world->settings.indirect_boost;
    if (gain != boost->gain)
        sgi_systems_flag_all(solver, SGI_STALE_GATHER);
    boost->gain = gain;
    boost->is_current &= !sources_changed;
    if (gain == 1.0f || boost->is_current)
        return;
    for (uint32_t i = 0; i < solver->world->level->appearance.slots.count; i++)
        boost->slots[i] = (sgi_slot_light){{0.0f, 0.0f, 0.0f, solver->slots[i].albedo[3]},
                                           solver->slots[i].emission};
    memcpy(boost->nodes + sgi_first_sky_node(t), solver->nodes + sgi_first_sky_node(t),
           SGI_SKY_CELLS * sizeof *boost->nodes);
    sgi_average_clusters(t, sgi_sky_clusters(), boost->nodes);
    sgi_jobs_run(solver->jobs, t->systems.count, emit_job, solver);
    sgi_jobs_run(solver->jobs, t->systems.count, gather_job, solver);
    boost->is_current = true;
}

/* Directions add in proportion to the luminance that they belong to. */
static sgi_received boost_point(const sgi_received *total, const sgi_received *direct, float gain)
{
    vec3s whole = sgi_v3(total->irradiance);
    vec3s straight = glms_vec3_minv(sgi_v3(direct->irradiance), whole);
    vec3s boosted = sgi_v3_madd(straight, glms_vec3_sub(whole, straight), gain);
    float share = gain * sgi_luminance(whole) / fmaxf(sgi_luminance(boosted), FLT_MIN);
    sgi_received result = {.direction = 0};
    sgi_v3_store(result.irradiance, boosted);
    for (int axis = 0; axis < 3; axis++) {
        float from = sgi_signed_byte(direct->direction, axis);
        float to = sgi_signed_byte(total->direction, axis);
        result.direction |= sgi_signed_byte_pack(from + (to - from) * share) << 8 * axis;
    }
    return result;
}

void sgi_boost_apply(const sgi_solver *solver, const sgi_system *system)
{
    const sgi_boost *boost = &solver->boost;
    if (boost->gain == 1.0f)
        return;
    for (size_t i = (size_t)system->blocks.first * SGI_BATCH;
         i < (size_t)sgi_range_end(system->blocks) * SGI_BATCH; i++)
        boost->boosted[i] = boost_point(&solver->received[i], &boost->direct[i], boost->gain);
    for (size_t b = system->blocks.first; b < sgi_range_end(system->blocks); b++)
        solver->gather->mark_sources(solver->sources.light + b * SGI_BATCH, solver->sources.gain,
                                     boost->boosted + b * SGI_BATCH);
    for (uint32_t p = system->probes.first; p < sgi_range_end(system->probes); p++) {
        uint32_t probe = solver->transport->probes.at[p].probe;
        float *total = solver->probes[probe].c;
        const float *direct = boost->probes[probe].c;
        for (size_t c = 0; c < SGI_COUNT_OF(boost->probes->c); c++)
            total[c] = direct[c] + boost->gain * (total[c] - direct[c]);
    }
}
