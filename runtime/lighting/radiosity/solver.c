/* One step of realtime GI: light the surfels, average them up the trees, gather, and write texels.
 * Each stage runs only on the systems that an earlier change has flagged. This is radiosity by
 * Jacobi iteration, one bounce a step, in the architecture of Martin and Einarsson, "A Real-Time
 * Radiosity Architecture for Video Games" (2010). */
#include "base/error.h"
#include "lighting/radiosity/solver_state.h"

#include <string.h>

/* A system's light is fed back again once it has changed by this fraction: a tenth of the last bit
 * of a texel. */
static const float SETTLED_DRIFT = 2e-4f;

/* A world that has not changed for this many steps has come to rest. */
enum { QUIET_STEPS = 16 };

/* The weight of the newest step in the estimate of cost. */
static const double COST_SMOOTHING = 0.25;

sgi_result sgi_solver_create(const sgi_world *world, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                             sgi_solver **solver, sgi_error *error)
{
    const sgi_transport *t = &world->level->transport;
    *solver = NULL;
    if (!t->systems.count)
        return SGI_OK;
    sgi_solver *s = SGI_NEW(heap, sgi_solver, 1);
    if (!s)
        return SGI_OUT_OF_MEMORY(error);
    *s = (sgi_solver){.world = world,
                      .heap = heap,
                      .jobs = jobs,
                      .transport = t,
                      .body_map = SGI_KERNEL_PICK(isa, sgi_body_maps),
                      .surfels = SGI_KERNEL_PICK(isa, sgi_surfel),
                      .gather = SGI_KERNEL_PICK(isa, sgi_gather),
                      .slots = SGI_NEW(heap, sgi_slot_light, world->level->appearance.slots.count),
                      .direct = SGI_NEW(heap, sgi_group_light, t->groups.count),
                      .sky_image = SGI_NEW(heap, sgi_rgb, SGI_SKY_CELLS),
                      .received =
                          SGI_NEW(heap, sgi_received, (size_t)t->blocks.count * SGI_BATCH + 1)};
    if (sgi_gathering_create(s))
        s->nodes = SGI_NEW(heap, sgi_rgb,
                           (size_t)sgi_node_count(t) + s->gathering.coarse.gated_nodes.count);
    if (!s->slots || !s->direct || !s->nodes || !s->sky_image || !s->received ||
        !sgi_systems_create(s) || !sgi_gated_nodes_create(s) ||
        !sgi_shooting_start(&s->shooting, heap, jobs, isa, world->level) || !sgi_lights_create(s) ||
        !sgi_body_shadows_create(s) || !sgi_boost_create(s) || !sgi_sources_create(s))
        return SGI_OUT_OF_MEMORY(error);
    *solver = s;
    return SGI_OK;
}

const sgi_group_light *sgi_solver_direct(const sgi_solver *solver)
{
    return solver ? solver->direct : NULL;
}

static sgi_rgb rgb_of(const float color[3])
{
    return (sgi_rgb){color[0], color[1], color[2], 0.0f};
}

/* Returns whether that was a sudden change. */
static bool set_slot(sgi_slot_light *slot, const sgi_slot_colors *colors, bool emits)
{
    const sgi_rgb emission = emits ? rgb_of(colors->emission) : (sgi_rgb){0};
    bool sudden = sgi_is_sudden((const float *)&slot->albedo, colors->base_color) ||
                  sgi_is_sudden((const float *)&slot->emission, (const float *)&emission);
    *slot = (sgi_slot_light){rgb_of(colors->base_color), emission};
    slot->albedo[3] = emission[0] + emission[1] + emission[2];
    return sudden;
}

static void read_colors(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    const sgi_level *level = world->level;
    bool sudden = false;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        bool emits = world->renderers[r].emission_mode == SGI_MODE_REALTIME;
        sgi_range slots = {level->instances.at[r].first_slot,
                           sgi_level_mesh_of(level, r)->submeshes.count};
        for (uint32_t slot = slots.first; slot < sgi_range_end(slots); slot++)
            sudden |= set_slot(&solver->slots[slot], &world->colors[slot], emits);
    }
    sgi_systems_flag_all(solver, SGI_STALE_SURFELS | (sudden ? SGI_STALE_SUDDEN : 0));
}

static void notice_changes(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    bool new_sky = world->sky_revision > solver->seen || world->sky_image_revision > solver->seen;
    bool new_colors = world->static_colors_revision > solver->seen;
    if (new_sky) {
        sgi_sky_cells_update(solver);
        sgi_average_clusters(solver->transport, sgi_sky_clusters(), solver->nodes);
        sgi_systems_mark(solver, solver->transport->systems.count);
        sgi_systems_spread(solver, &solver->sees, SGI_STALE_GATHER);
    }
    if (new_colors)
        read_colors(solver);
    bool new_doors = sgi_gated_nodes_notice(solver);
    sgi_sources_notice(solver, new_sky, new_colors, new_doors);
    sgi_boost_notice(solver, new_sky || new_colors || new_doors);
    sgi_casters_notice(solver);
    sgi_lights_notice(solver);
    solver->seen = world->revision;
    solver->last_change = solver->steps;
}

static void clusters_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    const sgi_system *system = &solver->transport->systems.at[solver->queue[index]];
    solver->surfels->radiate(solver->transport, system->groups, solver->slots,
                             sgi_body_light_add(solver, solver->queue[index]), solver->received,
                             solver->nodes);
    sgi_average_clusters(solver->transport, system->clusters, solver->nodes);
}

static void gather_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    sgi_system_gather(solver, solver->queue[index]);
}

static void texels_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    const sgi_system *system = &solver->transport->systems.at[solver->queue[index]];
    sgi_warm_up(solver->received + (size_t)system->blocks.first * SGI_BATCH,
                system->blocks.count * sizeof(sgi_received[SGI_BATCH]));
    solver->gather->resolve(solver->transport, system->texels,
                            solver->boost.gain == 1.0f ? solver->received : solver->boost.boosted,
                            solver->texels);
}

/* Works off one flag in the chosen systems, which stay queued. */
static void run_stage(sgi_solver *solver, sgi_solver_stage stage, uint32_t flag, sgi_job_fn *job)
{
    double start = sgi_seconds();
    sgi_systems_queue(solver, flag);
    sgi_jobs_run(solver->jobs, solver->queued, job, solver);
    for (uint32_t i = 0; i < solver->queued; i++)
        solver->systems[solver->queue[i]].stale &= ~flag;
    solver->stage_seconds[stage] = sgi_seconds() - start;
}

static void flag_readers(sgi_solver *solver, const sgi_system_graph *graph, uint32_t stale)
{
    for (uint32_t i = 0; i < solver->queued; i++)
        sgi_systems_mark(solver, solver->queue[i]);
    sgi_systems_spread(solver, graph, stale);
}

static void pass_on_jumps(sgi_solver *solver)
{
    for (uint32_t i = 0; i < solver->queued; i++) {
        uint32_t *stale = &solver->systems[solver->queue[i]].stale;
        if (*stale & SGI_STALE_SUDDEN)
            sgi_systems_mark(solver, solver->queue[i]);
        *stale &= ~(uint32_t)SGI_STALE_SUDDEN;
    }
    sgi_systems_spread(solver, &solver->sees, SGI_STALE_WHOLE);
}

static void stop_following(sgi_solver *solver)
{
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        solver->systems[s].is_following = false;
}

/* A boost would magnify the error of an estimate. Once nothing changes, the last bounces come
 * soonest in full. */
static void gather_stage(sgi_solver *solver)
{
    const bool is_exact = solver->boost.gain != 1.0f || solver->budget.settling;
    solver->gathering.in_full = is_exact || solver->steps - solver->last_change > QUIET_STEPS;
    run_stage(solver, SGI_STAGE_GATHER, SGI_STALE_GATHER | SGI_STALE_WHOLE | SGI_STALE_ESTIMATES,
              gather_job);
    stop_following(solver);
    for (uint32_t i = 0; i < solver->queued; i++) {
        sgi_system_state *system = &solver->systems[solver->queue[i]];
        system->stale |= system->has_estimates ? SGI_STALE_ESTIMATES : 0;
        system->is_following = !is_exact;
    }
}

/* Returns how many packets of links the queued systems have. */
static uint64_t feed_back(sgi_solver *solver)
{
    uint64_t packets = 0;
    for (uint32_t i = 0; i < solver->queued; i++) {
        sgi_system_state *system = &solver->systems[solver->queue[i]];
        packets += system->packets;
        if (system->drift > SETTLED_DRIFT) {
            system->drift = 0.0f;
            sgi_systems_mark(solver, solver->queue[i]);
        }
    }
    sgi_systems_spread(solver, &solver->borders, SGI_STALE_SURFELS);
    return packets;
}

static bool is_settled(const sgi_solver *solver)
{
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        if (solver->systems[s].stale & ~(uint32_t)SGI_STALE_TEXELS ||
            solver->systems[s].bodies.steps_left)
            return false;
    for (uint32_t i = 0; i < solver->lights.count; i++)
        if ((solver->lights.at[i].shines && solver->lights.at[i].moved_count) ||
            sgi_light_is_behind(&solver->lights.at[i]) || solver->lights.at[i].former > 0.0f)
            return false;
    return true;
}

sgi_solver_report sgi_solver_step(sgi_solver *solver, const sgi_solver_budget *budget,
                                  sgi_sh *probes)
{
    sgi_solver_report report = {.systems = solver->transport->systems.count, .settled = true};
    double start = sgi_seconds();
    if (solver->seen != solver->world->revision)
        notice_changes(solver);
    sgi_body_light_notice(solver);
    if (is_settled(solver))
        return report;
    solver->probes = probes;
    solver->budget = *budget;
    sgi_systems_choose(solver);
    report.lights_evaluated = sgi_direct_update(solver);
    solver->stage_seconds[SGI_STAGE_LIGHTS] = sgi_seconds() - start;

    run_stage(solver, SGI_STAGE_CLUSTERS, SGI_STALE_SURFELS, clusters_job);
    flag_readers(solver, &solver->sees, SGI_STALE_GATHER);
    pass_on_jumps(solver);
    gather_stage(solver);
    report.systems_solved = solver->queued;
    uint64_t packets = feed_back(solver);
    flag_readers(solver, &solver->borders, SGI_STALE_TEXELS);

    if (packets)
        solver->seconds_per_packet += COST_SMOOTHING * ((sgi_seconds() - start) / (double)packets -
                                                        solver->seconds_per_packet);
    report.changed = report.systems_solved > 0;
    report.settled = is_settled(solver);
    if (report.settled)
        stop_following(solver);
    return report;
}

void sgi_solver_write_texels(sgi_solver *solver, sgi_texel *texels)
{
    solver->texels = texels;
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        solver->systems[s].chosen = true;
    run_stage(solver, SGI_STAGE_TEXELS, SGI_STALE_TEXELS, texels_job);
}
