/* Keeps the solver's lights in step with the world's: what each has become, which systems that
 * concerns, and room in the cache for it. */
#include "lighting/radiosity/solver_state.h"

/* The pool has room for half as much again as the lights lit where they were added, and for this
 * many more that light the whole level, so that lights can move without an allocation. */
enum { ROAMING_LIGHTS = 4 };

/* How many pages a light would fill where it is now. */
static uint32_t measure(const sgi_solver *solver, const sgi_light *light)
{
    sgi_unit_light lamp = sgi_unit_light_of(light);
    lamp.draft = 1;
    sgi_shooter *shooter = solver->shooting.shooters;
    uint32_t pages = 0;
    sgi_shoot(&solver->shooting, shooter, &lamp);
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        pages += sgi_pages_lit(&shooter->map, solver->transport->systems.at[s].groups);
    return pages;
}

static bool reserve_pages(sgi_solver *solver)
{
    uint64_t measured = 0, lights = 0;
    for (uint32_t i = 0; i < solver->lights.count; i++) {
        measured += solver->lights.at[i].measured_pages;
        lights += solver->lights.at[i].parts != NULL;
    }
    uint64_t wanted = measured + measured / 2 + (uint64_t)ROAMING_LIGHTS * solver->level_pages;
    /* A light that fades has two shots. One level's worth more stays free for a light that finds no
     * room. */
    return !lights ||
           SGI_RESERVE(solver->heap, solver->pool.pages,
                       SGI_MIN(wanted, 2 * lights * solver->level_pages) + solver->level_pages);
}

bool sgi_solver_reserve_cookie(sgi_solver *solver, const sgi_light *light)
{
    return light->mode != SGI_MODE_REALTIME || !sgi_light_has_cookie(light) ||
           sgi_shooting_reserve_tints(&solver->shooting, solver->heap);
}

/* Baked and mixed lights never shine here, and get nothing. */
static bool equip(sgi_solver *solver, uint32_t slot, const sgi_light *light)
{
    uint32_t count = SGI_MAX(slot + 1, solver->lights.count);
    uint32_t systems = solver->transport->systems.count;
    if (!SGI_RESIZE(solver->heap, solver->lights, count) ||
        !SGI_RESERVE(solver->heap, solver->due_lights, count) ||
        !sgi_solver_reserve_cookie(solver, light))
        return false;
    if (light->mode != SGI_MODE_REALTIME)
        return true;
    sgi_light_state *state = &solver->lights.at[slot];
    if (!state->parts) {
        state->parts = SGI_NEW(solver->heap, sgi_light_part, systems);
        for (uint32_t s = 0; state->parts && s < systems; s++)
            state->parts[s].first_page = SGI_NONE;
    }
    state->seen_placement = 0;
    state->measured_pages = measure(solver, light);
    return state->parts != NULL;
}

bool sgi_lights_create(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    solver->pool.first_free = SGI_NONE;
    for (int i = 0; i < SGI_SLOW_SHOTS; i++)
        solver->slow_shots[i].light = SGI_NONE;
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        solver->level_pages += sgi_pages_for(solver->transport->systems.at[s].groups.count);
    for (uint32_t i = 0; i < world->lights.count; i++)
        if (!equip(solver, i, &world->lights.at[i].light))
            return false;
    return reserve_pages(solver);
}

bool sgi_solver_reserve_light(sgi_solver *solver, uint32_t slot, const sgi_light *light)
{
    return equip(solver, slot, light) && reserve_pages(solver);
}

/* Returns whether it changed. */
static bool notice_color(sgi_light_state *state, const sgi_light_slot *slot)
{
    const sgi_light *light = &slot->light;
    float scale = slot->in_use ? light->intensity * (1.0f + light->indirect_boost) : 0.0f;
    vec3s color = glms_vec3_scale(sgi_v3(light->color), scale);
    bool changed = !glms_vec3_eqv(color, sgi_v3(state->color));
    sgi_v3_store(state->color, color);
    state->shines = glms_vec3_max(color) > 0.0f;
    return changed;
}

/* A light that moved in the last step too is left to sgi_lights_follow. Its first placement is no
 * move. Nor can it lag with a cookie that it has given up, whose image may be gone. */
static void notice_placement(sgi_solver *solver, uint32_t index)
{
    const sgi_light_slot *slot = &solver->world->lights.at[index];
    sgi_light_state *state = &solver->lights.at[index];
    bool is_first = !state->seen_placement;
    state->seen_placement = slot->placement;
    state->kept = is_first ? 0.0f : state->kept;
    if (is_first || !state->shines || state->lamp.light.cookie != slot->cookie ||
        solver->steps >= state->moving_until)
        sgi_light_catch_up(solver, index, false);
    state->moving_until = solver->steps + (is_first ? 0 : 2);
}

void sgi_lights_notice(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    for (uint32_t i = 0; i < world->lights.count; i++) {
        const sgi_light_slot *slot = &world->lights.at[i];
        sgi_light_state *state = &solver->lights.at[i];
        if (!state->parts)
            continue;
        bool moved = state->seen_placement != slot->placement;
        const vec3s before = sgi_v3(state->color);
        bool recoloured = notice_color(state, slot);
        uint32_t sudden = sgi_is_sudden(before.raw, state->color) ? SGI_STALE_SUDDEN : 0;
        if (moved)
            notice_placement(solver, i);
        bool shadows_changed = sgi_body_shadows_notice(solver, i);
        for (uint32_t s = 0;
             (moved || recoloured || shadows_changed) && s < solver->transport->systems.count;
             s++) {
            if (state->parts[s].stale && state->shines)
                solver->systems[s].stale |= SGI_STALE_LIGHTS;
            if (state->parts[s].lit && recoloured)
                solver->systems[s].stale |= SGI_STALE_SUM | sudden;
        }
    }
}
