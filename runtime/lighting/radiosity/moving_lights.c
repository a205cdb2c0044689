/* When lights are shot, and how well. Cost is counted in work and not in time, so results repeat.
 *
 * A light that is new, or has stood still, is shot in the step in which it moves. One that keeps
 * moving may lag instead: a costly one is left to slow_shots.c, and many cheap ones take turns.
 *
 * A shot's few samples make a noise that would shimmer as the light moves. So a light that has
 * moved only a little keeps a share of its last result, which averages that noise and conserves
 * energy too. Once it rests it gets a last shot, which owes nothing to where it has been. */
#include "lighting/radiosity/solver_state.h"

/* What the cheap lights may take of a step together. */
enum { ALL_WORK = 4 * SGI_LIGHT_WORK };

/* Nothing is kept after a turn of this many radians, the width of a cell of the sky, or after a
 * move by the reach of a surfel. The bounce then lags by less than it can show. */
static const float FULL_TURN = 0.08f;
/* What a light that creeps keeps: its noise falls to a quarter. */
static const float MOST_KEPT = 0.875f;

float sgi_light_distance(const sgi_solver *solver, const sgi_unit_light *from,
                         const sgi_unit_light *to)
{
    const sgi_punctual *a = &from->light, *b = &to->light;
    if (a->directional != b->directional || a->spot != b->spot || a->area != b->area ||
        a->cookie != b->cookie || from->casts_shadows != to->casts_shadows)
        return 1.0f;
    float change = 0.0f;
    if (a->directional || a->spot || a->area)
        change += glms_vec3_distance(sgi_v3(a->toward), sgi_v3(b->toward)) / FULL_TURN;
    change += glms_vec3_distance(sgi_v3(a->axes[0]), sgi_v3(b->axes[0])) / FULL_TURN;
    if (!a->directional || a->cookie)
        change += glms_vec3_distance(sgi_v3(a->position), sgi_v3(b->position)) /
                  (SGI_SURFEL_REACH * solver->shooting.usual_spacing);
    bool same_shape = a->cone_scale == b->cone_scale && a->cone_offset == b->cone_offset &&
                      a->inverse_range2 == b->inverse_range2 && from->radius == to->radius &&
                      a->half_size[0] == b->half_size[0] && a->half_size[1] == b->half_size[1] &&
                      a->wrap == b->wrap;
    return same_shape ? fminf(change, 1.0f) : 1.0f;
}

sgi_unit_light sgi_light_next_lamp(const sgi_solver *solver, uint32_t light, bool is_last)
{
    sgi_unit_light lamp = sgi_unit_light_of(&solver->world->lights.at[light].light);
    lamp.light.cookie = solver->world->lights.at[light].cookie;
    lamp.draft = is_last ? 0 : solver->lights.at[light].lamp.draft % UINT16_MAX + 1;
    return lamp;
}

void sgi_light_move_lamp(const sgi_solver *solver, sgi_light_state *state,
                         const sgi_unit_light *lamp, float reach)
{
    float likeness = 1.0f - sgi_light_distance(solver, &state->lamp, lamp) / reach;
    state->kept *= lamp->draft ? glm_clamp(likeness, 0.0f, MOST_KEPT) : 0.0f;
    state->lamp = *lamp;
    /* Only a sun's last shot is finer than its drafts. */
    if (state->kept == 0.0f && !lamp->light.directional)
        state->lamp.draft = 0;
}

void sgi_light_catch_up(sgi_solver *solver, uint32_t light, bool is_last)
{
    const sgi_light_slot *slot = &solver->world->lights.at[light];
    sgi_light_state *state = &solver->lights.at[light];
    sgi_slow_shot_cancel(solver, light);
    sgi_unit_light lamp = sgi_light_next_lamp(solver, light, is_last);
    sgi_light_move_lamp(solver, state, &lamp, 1.0f);
    state->motion = (sgi_light_motion){.last = lamp};
    state->placement = state->seen_placement = slot->placement;
    state->wanted_pages = 0;
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        sgi_light_part *part = &state->parts[s];
        part->stale = slot->in_use &&
                      sgi_reaches(&solver->world->reaches.at[light], &solver->systems[s].region);
        if (part->stale && state->shines)
            solver->systems[s].stale |= SGI_STALE_LIGHTS;
        if (part->stale || !part->lit)
            continue;
        sgi_chain_free(&solver->pool, &part->first_page);
        part->lit = false;
        solver->systems[s].stale |= SGI_STALE_SUM;
    }
}

bool sgi_light_is_behind(const sgi_light_state *state)
{
    return state->placement != state->seen_placement || (state->shines && state->lamp.draft);
}

bool sgi_light_rests(const sgi_solver *solver, const sgi_light_state *state)
{
    return solver->steps >= state->moving_until;
}

sgi_light_need sgi_light_need_of(const sgi_solver *solver, const sgi_light_state *state)
{
    if (!sgi_light_is_behind(state))
        return SGI_NO_SHOT;
    if (solver->budget.settling || !state->shines)
        return SGI_QUICK_SHOT;
    bool lags = state->placement != state->seen_placement;
    if (!lags && !sgi_light_rests(solver, state))
        return SGI_NO_SHOT;
    return state->work > SGI_LIGHT_WORK || (!lags && state->lamp.light.directional)
               ? SGI_SLOW_SHOT
               : SGI_QUICK_SHOT;
}

static void start_quick_shots(sgi_solver *solver)
{
    uint32_t count = solver->lights.count, first = solver->next_quick_turn;
    uint64_t work = 0;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (first + n) % count;
        const sgi_light_state *state = &solver->lights.at[i];
        if (sgi_light_need_of(solver, state) != SGI_QUICK_SHOT ||
            (work >= ALL_WORK && !solver->budget.settling))
            continue;
        sgi_light_catch_up(solver, i, solver->budget.settling || sgi_light_rests(solver, state));
        work += state->work;
        solver->next_quick_turn = i + 1;
    }
}

void sgi_lights_follow(sgi_solver *solver)
{
    start_quick_shots(solver);
    sgi_slow_shots_advance(solver);
}
