/* When lights are shot, and how well. Cost is counted in work and not in time, so results repeat.
 *
 * A light that is new, or has stood still, is shot in the step in which it moves. One that keeps
 * moving may lag instead, and keeps its last result until the next is ready: a costly one is shot
 * over several steps, and many cheap ones take turns.
 *
 * A shot's few samples make a noise that would shimmer as the light moves. So a light that has
 * moved only a little keeps a share of its last result, which averages that noise and conserves
 * energy too. Once it rests it gets a last shot, which owes nothing to where it has been. */
#include "lighting/radiosity/solver_state.h"

enum {
    /* About a millisecond: what one light may take of a step, and what the cheap ones may together.
     * A light takes more sooner than spread a shot over more steps than the eye follows. */
    LIGHT_WORK = 1 << 14,
    ALL_WORK = 4 * LIGHT_WORK,
    MOST_STEPS = 4
};

/* Nothing is kept after a turn of this many radians, the width of a cell of the sky, or after a
 * move by the reach of a surfel. The bounce then lags by less than it can show. */
static const float FULL_TURN = 0.08f;
/* What a light that creeps keeps: its noise falls to a quarter. */
static const float MOST_KEPT = 0.875f;

static float share_kept(const sgi_solver *solver, const sgi_unit_light *from,
                        const sgi_unit_light *to)
{
    const sgi_punctual *a = &from->light, *b = &to->light;
    if (a->directional != b->directional || a->spot != b->spot ||
        from->casts_shadows != to->casts_shadows)
        return 0.0f;
    float change = 0.0f;
    if (a->directional || a->spot)
        change += glms_vec3_distance(sgi_v3(a->toward), sgi_v3(b->toward)) / FULL_TURN;
    if (!a->directional)
        change += glms_vec3_distance(sgi_v3(a->position), sgi_v3(b->position)) /
                  (SGI_SURFEL_REACH * solver->shooting.usual_spacing);
    bool same_shape = a->cone_scale == b->cone_scale && a->cone_offset == b->cone_offset &&
                      a->inverse_range2 == b->inverse_range2 && from->radius == to->radius;
    return same_shape && change < 1.0f ? fminf(1.0f - change, MOST_KEPT) : 0.0f;
}

/* The light as the world has it, for its next shot. */
static sgi_unit_light next_lamp(const sgi_solver *solver, uint32_t light, bool is_last)
{
    sgi_unit_light lamp = sgi_unit_light_of(&solver->world->lights.at[light].light);
    lamp.draft = is_last ? 0 : solver->lights.at[light].lamp.draft % UINT16_MAX + 1;
    return lamp;
}

static void move_lamp(sgi_solver *solver, sgi_light_state *state, const sgi_unit_light *lamp)
{
    state->kept *= lamp->draft ? share_kept(solver, &state->lamp, lamp) : 0.0f;
    state->lamp = *lamp;
    /* Only a sun's last shot is finer than its drafts. */
    if (state->kept == 0.0f && !lamp->light.directional)
        state->lamp.draft = 0;
}

static sgi_slow_shot *slow_shot_of(sgi_solver *solver, uint32_t light)
{
    for (int i = 0; i < SGI_SLOW_SHOTS; i++)
        if (solver->slow_shots[i].light == light)
            return &solver->slow_shots[i];
    return NULL;
}

static sgi_shooter *shooter_of(const sgi_solver *solver, const sgi_slow_shot *shot)
{
    return &solver->shooting.shooters[solver->shooting.shooter_count + (shot - solver->slow_shots)];
}

void sgi_light_catch_up(sgi_solver *solver, uint32_t light, bool is_last)
{
    const sgi_light_slot *slot = &solver->world->lights.at[light];
    sgi_light_state *state = &solver->lights.at[light];
    sgi_slow_shot *shot = slow_shot_of(solver, light);
    if (shot)
        shot->light = SGI_NONE;
    sgi_unit_light lamp = next_lamp(solver, light, is_last);
    move_lamp(solver, state, &lamp);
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

static bool rests(const sgi_solver *solver, const sgi_light_state *state)
{
    return solver->steps >= state->moving_until;
}

/* Whether a light is to be shot again, and if so whether that takes several steps. */
typedef enum light_need { NO_SHOT, QUICK_SHOT, SLOW_SHOT } light_need;

static light_need need_of(const sgi_solver *solver, const sgi_light_state *state)
{
    if (!sgi_light_is_behind(state))
        return NO_SHOT;
    if (solver->budget.settling || !state->shines)
        return QUICK_SHOT;
    bool lags = state->placement != state->seen_placement;
    if (!lags && !rests(solver, state))
        return NO_SHOT;
    return state->work > LIGHT_WORK || (!lags && state->lamp.light.directional) ? SLOW_SHOT
                                                                                : QUICK_SHOT;
}

static void start_quick_shots(sgi_solver *solver)
{
    uint32_t count = solver->lights.count, first = solver->next_quick_turn;
    uint64_t work = 0;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (first + n) % count;
        const sgi_light_state *state = &solver->lights.at[i];
        if (need_of(solver, state) != QUICK_SHOT || (work >= ALL_WORK && !solver->budget.settling))
            continue;
        sgi_light_catch_up(solver, i, solver->budget.settling || rests(solver, state));
        work += state->work;
        solver->next_quick_turn = i + 1;
    }
}

/* A last shot is given up when its light moves again. */
static void start_slow_shots(sgi_solver *solver)
{
    uint32_t count = solver->lights.count, first = solver->next_slow_turn;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (first + n) % count;
        const sgi_light_state *state = &solver->lights.at[i];
        if (need_of(solver, state) != SLOW_SHOT)
            continue;
        sgi_slow_shot *shot = slow_shot_of(solver, i);
        if (shot &&
            (shooter_of(solver, shot)->map.lamp.draft || shot->placement == state->seen_placement))
            continue;
        shot = shot ? shot : slow_shot_of(solver, SGI_NONE);
        if (!shot)
            continue;
        sgi_unit_light lamp = next_lamp(solver, i, state->placement == state->seen_placement);
        *shot = (sgi_slow_shot){i, .placement = state->seen_placement};
        sgi_shot_begin(&solver->shooting, shooter_of(solver, shot), &lamp);
        solver->next_slow_turn = i + 1;
    }
}

static void slow_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    sgi_solver *solver = context;
    sgi_slow_shot *shot = &solver->slow_shots[index];
    if (shot->light != SGI_NONE)
        shot->done = sgi_shot_continue(
            &solver->shooting, shooter_of(solver, shot),
            SGI_MAX((uint32_t)LIGHT_WORK, solver->lights.at[shot->light].work / MOST_STEPS));
}

/* The world's reach is of where the light is by now, so no system is ruled out. */
static void finish_slow_shot(sgi_solver *solver, sgi_slow_shot *shot)
{
    sgi_light_state *state = &solver->lights.at[shot->light];
    sgi_shooter *shooter = shooter_of(solver, shot);
    state->placement = shot->placement;
    move_lamp(solver, state, &shooter->map.lamp);
    for (uint32_t s = 0; s < solver->transport->systems.count; s++)
        state->parts[s].stale = true;
    sgi_direct_store(solver, state, shooter);
    shot->light = SGI_NONE;
}

void sgi_lights_follow(sgi_solver *solver)
{
    start_quick_shots(solver);
    start_slow_shots(solver);
    bool any = false;
    for (int i = 0; i < SGI_SLOW_SHOTS; i++)
        any |= solver->slow_shots[i].light != SGI_NONE;
    sgi_jobs_run(solver->jobs, any ? SGI_SLOW_SHOTS : 0, slow_job, solver);
    for (int i = 0; i < SGI_SLOW_SHOTS; i++)
        if (solver->slow_shots[i].light != SGI_NONE && solver->slow_shots[i].done)
            finish_slow_shot(solver, &solver->slow_shots[i]);
}
