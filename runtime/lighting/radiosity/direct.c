/* Direct light on the surfels: shoots the lights that moved, casts the shadows of the bodies
 * that moved, and sums the cached lights in their present colours. */
#include "lighting/radiosity/solver_state.h"

#include <string.h>

/* A step casts bodies' shadows again for about this many triangles, about a millisecond. Past that
 * the lights take turns, so a crowd's shadows in the bounce lag by a few steps and cost no more. */
enum { SHADOW_TRIANGLES_PER_STEP = 1 << 15 };

/* Whether a light must be evaluated in a system in this step. */
static bool is_due(const sgi_solver *solver, const sgi_light_state *state, uint32_t system)
{
    const sgi_system_state *at = &solver->systems[system];
    return state->parts[system].stale && at->chosen &&
           at->stale & (SGI_STALE_LIGHTS | SGI_STALE_SUM);
}

static bool is_due_anywhere(const sgi_solver *solver, const sgi_light_state *state)
{
    for (uint32_t i = 0; state->shines && i < solver->queued; i++)
        if (is_due(solver, state, solver->queue[i]))
            return true;
    return false;
}

static bool has_room(const sgi_solver *solver, uint32_t pages)
{
    return sgi_pool_room(&solver->pool) >= (uint64_t)pages + solver->level_pages;
}

/* Where a chain leads to one of its pages, or to its end. */
static uint32_t *link_to_page(sgi_page_pool *pool, uint32_t *first, uint32_t page)
{
    while (*first != page)
        first = &pool->pages.at[*first].next;
    return first;
}

void sgi_direct_fade(sgi_solver *solver, sgi_light_state *state, float share)
{
    if (state->former == 0.0f)
        return;
    state->former = fmaxf(state->former - share, 0.0f);
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        sgi_light_part *part = &state->parts[s];
        solver->systems[s].stale |= part->lit ? SGI_STALE_SUM : 0;
        if (state->former > 0.0f)
            continue;
        sgi_chain_free(&solver->pool,
                       link_to_page(&solver->pool, &part->first_page, part->first_former));
        part->lit = part->first_page != SGI_NONE;
    }
}

static void keep_share(sgi_solver *solver, const sgi_light_state *state, sgi_flux_map *map)
{
    const sgi_transport *t = solver->transport;
    sgi_landings_scale(&solver->shooting, map, 1.0f - state->kept);
    for (uint32_t s = 0; s < t->systems.count; s++)
        sgi_chain_recall(&solver->pool, t, state->parts[s].first_page, state->kept, map);
}

/* A light that finds no room stays stale, and is left to add_uncached. */
void sgi_direct_store(sgi_solver *solver, sgi_light_state *state, sgi_shooter *shooter, bool fades)
{
    const sgi_transport *t = solver->transport;
    sgi_page_pool *pool = &solver->pool;
    sgi_flux_map *map = &shooter->map;
    if (map->lamp.draft || !map->lamp.light.directional)
        state->work = shooter->work;
    if (state->kept > 0.0f)
        keep_share(solver, state, map);
    state->wanted_pages = 0;
    for (uint32_t s = 0; s < t->systems.count; s++)
        if (state->parts[s].stale)
            state->wanted_pages += sgi_pages_lit(map, t->systems.at[s].groups);
    fades &= has_room(solver, state->wanted_pages);
    for (uint32_t s = 0; !fades && s < t->systems.count; s++)
        if (state->parts[s].stale)
            sgi_chain_free(pool, &state->parts[s].first_page);
    bool fits = has_room(solver, state->wanted_pages);
    const uint32_t sudden = !fades && state->kept == 0.0f ? SGI_STALE_SUDDEN : 0;
    for (uint32_t s = 0; s < t->systems.count; s++) {
        sgi_light_part *part = &state->parts[s];
        if (!part->stale)
            continue;
        part->first_former = part->first_page;
        if (fits) {
            part->first_page = sgi_chain_store(pool, t, map, t->systems.at[s].groups);
            *link_to_page(pool, &part->first_page, SGI_NONE) = part->first_former;
        }
        if (!fits || part->lit || part->first_page != SGI_NONE)
            solver->systems[s].stale |= SGI_STALE_SUM | sudden;
        part->lit = part->dirty = part->first_page != SGI_NONE;
        part->stale = !fits;
    }
    state->evaluated = fits;
    state->kept = fits ? 1.0f : 0.0f;
    state->former = fades ? 1.0f : 0.0f;
}

static void shoot_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    sgi_shoot(&solver->shooting, &solver->shooting.shooters[index],
              &solver->lights.at[solver->due_lights.at[index]].lamp);
}

static void shoot_listed(sgi_solver *solver)
{
    sgi_jobs_run(solver->jobs, solver->due_lights.count, shoot_job, solver);
    for (uint32_t i = 0; i < solver->due_lights.count; i++)
        sgi_direct_store(solver, &solver->lights.at[solver->due_lights.at[i]],
                         &solver->shooting.shooters[i], false);
    solver->due_lights.count = 0;
}

/* A light is shot whole, as soon as any system that it reaches has its turn. */
static void evaluate_lights(sgi_solver *solver)
{
    sgi_systems_queue(solver, SGI_STALE_LIGHTS | SGI_STALE_SUM);
    for (uint32_t i = 0; i < solver->lights.count; i++) {
        sgi_light_state *state = &solver->lights.at[i];
        if (!is_due_anywhere(solver, state))
            continue;
        /* Whether there is room must not depend on how many lights are shot at once. */
        if (state->wanted_pages)
            shoot_listed(solver);
        if (!state->wanted_pages || has_room(solver, state->wanted_pages))
            solver->due_lights.at[solver->due_lights.count++] = i;
        if (solver->due_lights.count == solver->shooting.shooter_count)
            shoot_listed(solver);
    }
    shoot_listed(solver);
}

static void shadows_job(void *context, uint32_t index, uint32_t worker)
{
    sgi_solver *solver = context;
    sgi_body_shadows_mark(solver, solver->due_lights.at[index]);
    sgi_body_shadows_cast(solver, solver->due_lights.at[index], &solver->body_maps[worker]);
}

/* Whether all that a light lights is out of the focus's sight, and sits this step out. */
static bool is_put_off(const sgi_solver *solver, const sgi_light_state *state)
{
    bool lights_any = false;
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        if (state->parts[s].lit && !solver->systems[s].put_off)
            return false;
        lights_any |= state->parts[s].lit;
    }
    return lights_any;
}

/* A light that was just evaluated has no shadows yet, so it cannot wait its turn. */
static void list_shadows_due(sgi_solver *solver)
{
    uint32_t count = solver->lights.count, first = solver->next_shadow_turn;
    uint64_t triangles = 0;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (first + n) % count;
        const sgi_light_state *state = &solver->lights.at[i];
        bool has_turn = !state->evaluated && state->shines && state->moved_count &&
                        (triangles < SHADOW_TRIANGLES_PER_STEP || solver->budget.settling) &&
                        !is_put_off(solver, state);
        if (has_turn) {
            triangles += state->shadow_triangles;
            solver->next_shadow_turn = i + 1;
        }
        if (has_turn || state->evaluated)
            solver->due_lights.at[solver->due_lights.count++] = i;
    }
}

static void cast_shadows(sgi_solver *solver)
{
    list_shadows_due(solver);
    sgi_jobs_run(solver->jobs, solver->due_lights.count, shadows_job, solver);
    for (uint32_t l = 0; l < solver->due_lights.count; l++) {
        sgi_light_state *state = &solver->lights.at[solver->due_lights.at[l]];
        for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
            solver->systems[s].stale |= state->parts[s].changed ? SGI_STALE_SUM : 0;
            state->evaluated |= state->parts[s].changed;
            state->parts[s].changed = false;
        }
    }
    solver->due_lights.count = 0;
}

static void add_part(const sgi_solver *solver, const sgi_light_state *state, uint32_t system)
{
    const sgi_light_part *part = &state->parts[system];
    const sgi_light_page *former =
        state->former > 0.0f ? sgi_pool_page(&solver->pool, part->first_former) : NULL;
    vec3s color = glms_vec3_scale(sgi_v3(state->color), 1.0f - state->former);
    SGI_FOR_EACH_PAGE (page, &solver->pool, part->first_page) {
        if (page == former)
            color = glms_vec3_scale(sgi_v3(state->color), state->former);
        solver->surfels->add_page(page, color.raw, solver->direct);
    }
}

static void sum_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const sgi_solver *solver = context;
    uint32_t system = solver->queue[index];
    sgi_range groups = solver->transport->systems.at[system].groups;
    memset(solver->direct + groups.first, 0, groups.count * sizeof *solver->direct);
    for (uint32_t i = 0; i < solver->lights.count; i++)
        if (solver->lights.at[i].shines && !solver->lights.at[i].parts[system].stale)
            add_part(solver, &solver->lights.at[i], system);
}

/* Adds a light's stale parts by way of the pages that are kept free, at the cost of one that moves
 * in every step. */
static void add_uncached(sgi_solver *solver, uint32_t light)
{
    sgi_light_state *state = &solver->lights.at[light];
    sgi_shooter *shooter = solver->shooting.shooters;
    sgi_shoot(&solver->shooting, shooter, &state->lamp);
    for (uint32_t i = 0; i < solver->queued; i++) {
        uint32_t s = solver->queue[i];
        state->parts[s].dirty = is_due(solver, state, s);
        if (state->parts[s].dirty)
            state->parts[s].first_page =
                sgi_chain_store(&solver->pool, solver->transport, &shooter->map,
                                solver->transport->systems.at[s].groups);
    }
    sgi_body_shadows_cast(solver, light, solver->body_maps);
    for (uint32_t i = 0; i < solver->queued; i++) {
        sgi_light_part *part = &state->parts[solver->queue[i]];
        if (!is_due(solver, state, solver->queue[i]))
            continue;
        add_part(solver, state, solver->queue[i]);
        sgi_chain_free(&solver->pool, &part->first_page);
        part->lit = true;
        part->changed = false;
    }
    state->evaluated = true;
}

uint32_t sgi_direct_update(sgi_solver *solver)
{
    for (uint32_t i = 0; i < solver->lights.count; i++)
        solver->lights.at[i].evaluated = false;
    sgi_lights_follow(solver);
    evaluate_lights(solver);
    cast_shadows(solver);
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        if (solver->systems[s].chosen)
            solver->systems[s].stale &= ~(uint32_t)SGI_STALE_LIGHTS;
    sgi_systems_queue(solver, SGI_STALE_SUM);
    sgi_jobs_run(solver->jobs, solver->queued, sum_job, solver);
    uint32_t evaluated = 0;
    for (uint32_t i = 0; i < solver->lights.count; i++) {
        if (is_due_anywhere(solver, &solver->lights.at[i]))
            add_uncached(solver, i);
        evaluated += solver->lights.at[i].evaluated;
    }
    for (uint32_t i = 0; i < solver->queued; i++) {
        uint32_t *stale = &solver->systems[solver->queue[i]].stale;
        *stale = (*stale & ~(uint32_t)SGI_STALE_SUM) | SGI_STALE_SURFELS;
    }
    return evaluated;
}
