/* A runtime's life, and its frame. */
#include "lighting/runtime.h"
#include "format/descriptors.h"
#include "lighting/probes/combine.h"

/* Ends a settle in a closed room of albedo 1, whose light grows for as long as it is allowed. */
enum { MAX_SETTLE_STEPS = 1000 };

static uint32_t texel_count(const sgi_level *level)
{
    return sgi_pages_texels(level->realtime.pages.at, level->realtime.pages.count);
}

static bool allocate_light(sgi_heap *heap, const sgi_level *level, sgi_indirect_light *light)
{
    light->probes = SGI_NEW(heap, sgi_probe, level->probes.positions.count);
    return light->probes && sgi_doors_start(&light->doors, level, heap);
}

static bool measure_doors(sgi_runtime *runtime)
{
    return sgi_doors_measure(&runtime->solved.light.doors, runtime->door_watch,
                             &runtime->state.world);
}

static void finish_solve(sgi_runtime *runtime)
{
    const sgi_world_state *state = &runtime->state;
    sgi_probes_combine(state->world.level, &runtime->solved.light.doors, state->jobs, state->isa,
                       runtime->realtime_probes, runtime->solved.light.probes);
    runtime->unpublished = true;
}

/* Fits the bodies that are new or have new materials. A level that has no indirect light has none
 * for them to change. */
bool sgi_runtime_prepare(sgi_runtime *runtime)
{
    const sgi_level *level = runtime->state.world.level;
    if (!runtime->state.world.movers.count ||
        (!level->baked.pages.count && !level->realtime.pages.count && !level->probes.cells.count))
        return true;
    return (runtime->places.at ||
            sgi_texel_places_find(&runtime->places, level, &runtime->state.heap)) &&
           (!runtime->solver || sgi_solver_attach_bodies(runtime->solver, &runtime->lighter)) &&
           sgi_lighter_prepare(&runtime->lighter);
}

static sgi_result start(sgi_runtime *runtime, const sgi_host *host, sgi_error *error)
{
    sgi_world_state *state = &runtime->state;
    sgi_heap *heap = &state->heap;
    const sgi_level *level = state->world.level;
    SGI_TRY(sgi_jobs_start(heap, host, &state->jobs, error));
    sgi_recycler_init(&state->recycler, heap);
    state->world.handles =
        (sgi_handles){.first = SGI_FIRST_RUNTIME_HANDLE, .end = SGI_FIRST_PIPELINE_HANDLE};
    runtime->realtime_probes = SGI_NEW(heap, sgi_sh, level->probes.positions.count);
    runtime->published.light.texels = SGI_NEW(heap, sgi_texel, texel_count(level));
    runtime->door_watch = sgi_door_watch_new(level, heap);
    state->world.doors = &runtime->solved.light.doors;
    if (!sgi_environment_start(state) || !runtime->realtime_probes || !runtime->door_watch ||
        !runtime->published.light.texels || !sgi_dimmer_start(&runtime->dimmer, level, heap) ||
        !allocate_light(heap, level, &runtime->solved.light) ||
        !allocate_light(heap, level, &runtime->published.light) || !sgi_lights_start(state) ||
        !sgi_colors_start(state))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_objects_start(state, error));
    runtime->solved.light.baked = runtime->published.light.baked =
        runtime->dimmer.texels ? runtime->dimmer.texels : level->baked.texels.at;
    measure_doors(runtime);
    if (!level->settings.at->no_realtime_gi)
        SGI_TRY(sgi_solver_create(&state->world, heap, state->jobs, state->isa, &runtime->solver,
                                  error));
    runtime->lighter = (sgi_body_lighter){.runtime = runtime,
                                          .world = &state->world,
                                          .heap = heap,
                                          .jobs = state->jobs,
                                          .kernels = sgi_proxy_kernels_for(state->isa)};
    if (!sgi_reflector_start(&runtime->reflector, runtime, heap, state->isa) ||
        !sgi_runtime_prepare(runtime))
        return SGI_OUT_OF_MEMORY(error);
    finish_solve(runtime);
    sgi_runtime_publish_prepared(runtime);
    return SGI_OK;
}

sgi_result sgi_runtime_create(const sgi_level *level, const sgi_host *host, sgi_runtime **runtime,
                              sgi_error *error)
{
    sgi_host own;
    SGI_REQUIRE(level && runtime, SGI_ERROR_ARGUMENT, "the level or the result is NULL");
    SGI_TRY(sgi_host_read(&own, host, error));
    sgi_runtime *made = sgi_heap_new_owner(&own, sizeof *made);
    if (!made)
        return SGI_OUT_OF_MEMORY(error);
    made->state.world.level = level;
    made->state.isa = own.max_isa;
    made->state.world.revision = 1;
    sgi_result result = start(made, &own, error);
    if (result == SGI_OK)
        *runtime = made;
    else
        sgi_runtime_destroy(made);
    return result;
}

void sgi_runtime_destroy(sgi_runtime *runtime)
{
    if (!runtime)
        return;
    sgi_jobs_stop(runtime->state.jobs);
    sgi_heap_clear(&runtime->state.heap);
}

const sgi_level *sgi_runtime_level(const sgi_runtime *runtime)
{
    return runtime ? runtime->state.world.level : NULL;
}

const sgi_world *sgi_runtime_world(const sgi_runtime *runtime)
{
    return &runtime->state.world;
}

sgi_jobs *sgi_runtime_jobs(sgi_runtime *runtime)
{
    return runtime->state.jobs;
}

const sgi_indirect_light *sgi_runtime_published(const sgi_runtime *runtime)
{
    return &runtime->published.light;
}

const sgi_proxy_set *sgi_runtime_proxies(const sgi_runtime *runtime, sgi_proxy_set *own,
                                         sgi_heap *heap)
{
    return sgi_lighter_current(&runtime->lighter, own, heap);
}

const sgi_body_proxies *sgi_proxies_of(const sgi_runtime *runtime, const sgi_proxy_set *set,
                                       uint32_t body)
{
    const sgi_body_lighter *lighter = &runtime->lighter;
    if (body >= lighter->mover_of.count || !runtime->state.world.renderers[body].dynamic)
        return NULL;
    const sgi_body_proxies *proxies = &set->bodies.at[lighter->mover_of.at[body]];
    return proxies->part_count ? proxies : NULL;
}

/* These are here, and not with the other setters, because the solver must first make room. */
sgi_result sgi_light_add(sgi_runtime *runtime, const sgi_light *light, uint32_t *index,
                         sgi_error *error)
{
    sgi_light accepted;
    uint32_t slot = 0;
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_TRY(sgi_light_admit(&runtime->state.world, light, &accepted, &slot, error));
    if ((runtime->solver && !sgi_solver_reserve_light(runtime->solver, slot, &accepted)) ||
        !sgi_light_store(&runtime->state, &accepted, slot))
        return SGI_OUT_OF_MEMORY(error);
    if (index)
        *index = slot;
    return SGI_OK;
}

sgi_result sgi_light_set(sgi_runtime *runtime, uint32_t index, const sgi_light *light,
                         sgi_error *error)
{
    sgi_light accepted;
    SGI_TRY(sgi_light_admit_change(runtime, index, light, &accepted, error));
    if ((runtime->solver && !sgi_solver_reserve_cookie(runtime->solver, &accepted)) ||
        !sgi_light_change(&runtime->state, &accepted, index))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}

static sgi_result make_room_for_bodies(sgi_runtime *runtime, uint32_t more, sgi_error *error)
{
    const sgi_world *world = &runtime->state.world;
    uint32_t total = world->bodies.count + more - SGI_MIN(more, runtime->state.free_bodies.count);
    SGI_REQUIRE(total - world->level->renderers.count <= SGI_MAX_RENDERERS, SGI_ERROR_LIMIT,
                "more than the limit of %u added renderers and occluders", SGI_MAX_RENDERERS);
    if (runtime->solver && !sgi_solver_reserve_bodies(runtime->solver, total))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}

static sgi_result fit_or_remove(sgi_runtime *runtime, uint32_t made,
                                sgi_result (*remove)(sgi_runtime *, uint32_t, sgi_error *),
                                uint32_t *handle, sgi_error *error)
{
    if (!sgi_runtime_prepare(runtime)) {
        remove(runtime, made, NULL);
        return SGI_OUT_OF_MEMORY(error);
    }
    if (handle)
        *handle = made;
    return SGI_OK;
}

sgi_result sgi_occluder_add(sgi_runtime *runtime, const sgi_occluder *occluder, uint32_t *index,
                            sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    uint32_t made = 0;
    SGI_TRY(make_room_for_bodies(runtime, 1, error));
    SGI_TRY(sgi_occluder_store(&runtime->state, occluder, &made, error));
    return fit_or_remove(runtime, made, sgi_occluder_remove, index, error);
}

sgi_result sgi_renderer_add(sgi_runtime *runtime, const sgi_renderer *renderer,
                            const uint32_t *materials, uint32_t *handle, sgi_error *error)
{
    uint32_t made = 0;
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_TRY(make_room_for_bodies(runtime, 1, error));
    SGI_TRY(sgi_renderer_store(&runtime->state, renderer, materials, &made, error));
    return fit_or_remove(runtime, made, sgi_renderer_remove, handle, error);
}

sgi_result sgi_object_spawn(sgi_runtime *runtime, uint32_t model, const float transform[16],
                            uint32_t *handle, sgi_error *error)
{
    uint32_t made = 0;
    SGI_REQUIRE_RUNTIME(runtime);
    sgi_asset *asset = sgi_world_asset(&runtime->state.world, SGI_THING_MODEL, model);
    SGI_REQUIRE(asset, SGI_ERROR_ARGUMENT, "there is no model %u", model);
    SGI_TRY(make_room_for_bodies(runtime, asset->model->level->renderers.count, error));
    SGI_TRY(sgi_object_store(&runtime->state, asset, transform, &made, error));
    return fit_or_remove(runtime, made, sgi_object_remove, handle, error);
}

static void solve(sgi_runtime *runtime, const sgi_solver_budget *budget, int most_steps)
{
    sgi_body_lighter *lighter = &runtime->lighter;
    sgi_solver_report report = {0};
    bool changed = measure_doors(runtime);
    sgi_lighter_place(lighter);
    for (int i = 0; i < most_steps && !report.settled; i++) {
        report = runtime->solver
                     ? sgi_solver_step(runtime->solver, budget, runtime->realtime_probes)
                     : (sgi_solver_report){.settled = true};
        changed |= report.changed;
        if (!lighter->solved.active)
            continue;
        /* Bodies are lit by the probes, and light the level in turn. */
        if (changed)
            finish_solve(runtime);
        sgi_lighter_shine(lighter, &runtime->solved.light, changed, budget->settling);
        report.settled &= lighter->settled;
        changed = false;
    }
    if (changed)
        finish_solve(runtime);
    runtime->solved.report = report;
    runtime->solved.world_revision = runtime->state.world.revision;
}

sgi_result sgi_runtime_solve(sgi_runtime *runtime)
{
    if (!runtime)
        return SGI_ERROR_ARGUMENT;
    solve(runtime, &runtime->budget, 1);
    return SGI_OK;
}

void sgi_runtime_publish_prepared(sgi_runtime *runtime)
{
    const sgi_solve_result *from = &runtime->solved;
    sgi_solve_result *to = &runtime->published;
    to->report = from->report;
    to->world_revision = from->world_revision;
    bool bodies_changed = sgi_lighter_publish(&runtime->lighter);
    sgi_reflector_publish(&runtime->reflector, sgi_solver_direct(runtime->solver),
                          runtime->unpublished);
    runtime->published_revision += runtime->unpublished || bodies_changed;
    if (runtime->unpublished) {
        if (runtime->solver)
            sgi_solver_write_texels(runtime->solver, to->light.texels);
        memcpy(to->light.probes, from->light.probes,
               runtime->state.world.level->probes.positions.count * sizeof *to->light.probes);
        sgi_dimmer_update(&runtime->dimmer, &to->light.doors, &from->light.doors,
                          runtime->state.jobs, runtime->state.isa);
        sgi_doors_copy(&to->light.doors, &from->light.doors);
        runtime->unpublished = false;
    }
}

/* A solve may not allocate, so the bodies are fitted for the next one here. */
sgi_result sgi_runtime_publish(sgi_runtime *runtime)
{
    if (!runtime)
        return SGI_ERROR_ARGUMENT;
    sgi_runtime_publish_prepared(runtime);
    return sgi_runtime_prepare(runtime) ? SGI_OK : SGI_ERROR_MEMORY;
}

static sgi_result update(sgi_runtime *runtime, const sgi_solver_budget *budget, int most_steps)
{
    if (!sgi_runtime_prepare(runtime))
        return SGI_ERROR_MEMORY;
    solve(runtime, budget, most_steps);
    sgi_runtime_publish_prepared(runtime);
    return SGI_OK;
}

sgi_result sgi_runtime_update(sgi_runtime *runtime)
{
    return runtime ? update(runtime, &runtime->budget, 1) : SGI_ERROR_ARGUMENT;
}

sgi_result sgi_runtime_settle(sgi_runtime *runtime)
{
    const sgi_solver_budget unlimited = {.settling = true};
    return runtime ? update(runtime, &unlimited, MAX_SETTLE_STEPS) : SGI_ERROR_ARGUMENT;
}

sgi_result sgi_runtime_set_budget(sgi_runtime *runtime, float milliseconds, const float focus[3],
                                  sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_REQUIRE(sgi_all_between(&milliseconds, 1, 0.0f, SGI_MAX_MAGNITUDE) &&
                    (!focus || sgi_all_sane(focus, 3)),
                SGI_ERROR_ARGUMENT, "the budget is negative, or it or the focus is not a number");
    runtime->budget.milliseconds = milliseconds;
    runtime->budget.has_focus = focus || (runtime->budget.has_focus && milliseconds > 0.0f);
    if (focus)
        memcpy(runtime->budget.focus, focus, sizeof runtime->budget.focus);
    return SGI_OK;
}

sgi_result sgi_runtime_get_stats(const sgi_runtime *runtime, sgi_runtime_stats *stats)
{
    if (!runtime)
        return SGI_ERROR_ARGUMENT;
    const sgi_solver_report *report = &runtime->published.report;
    sgi_runtime_stats ours = {
        .settled = report->settled &&
                   (!runtime->lighter.movers.count ||
                    runtime->lighter.published.seen == runtime->state.world.revision) &&
                   runtime->published.world_revision == runtime->state.world.revision,
        .lights_evaluated = report->lights_evaluated,
        .systems_solved = report->systems_solved,
        .systems = report->systems,
        .light_slots = runtime->state.world.lights.count,
        .revision = runtime->published_revision,
        .memory = runtime->state.heap.in_use};
    return sgi_struct_write(stats, &ours, sizeof ours);
}
