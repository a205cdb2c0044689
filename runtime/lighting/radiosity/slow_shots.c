/* A costly light that keeps moving is shot over several steps. Each result fades in while the next
 * is shot, so the bounce glides, and a shot's noise is spread over all those steps.
 *
 * The pace follows the root of the light's speed: a light that moves four times as fast gets twice
 * the work, and its shots lie twice as far apart. A sun is aimed where it will be when its shot has
 * faded in, so a steady one does not lag. A lamp is not, since that place may be behind a wall. */
#include "lighting/radiosity/solver_state.h"

/* The share of a shot that a step does. The most is for a light that is fast, or has stopped. */
static const float LEAST_PACE = 1.0f / 32.0f, MOST_PACE = 0.25f;
/* The pace at a speed of 1. Under a sun that turns 10 degrees a second, shots are then 2 degrees
 * apart, which moves the shadow of a roof 10 m up by about one surfel. */
static const float PACE_GAIN = 0.45f;

/* After a jump, the speed stays high for long enough to shoot the light there and fade that in. */
static const float SPEED_DECAY = 0.9f;
/* The weight of the newest step in a sun's turn, which evens out uneven frames. */
static const float TURN_SMOOTHING = 0.25f;
/* A step this long is a jump, and says nothing of the next. */
static const float LEAST_JUMP = 0.5f;

/* Shots that lie closer than this are averaged too. */
static const float KEPT_REACH = 0.25f;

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

void sgi_slow_shot_cancel(sgi_solver *solver, uint32_t light)
{
    sgi_slow_shot *shot = slow_shot_of(solver, light);
    if (shot)
        shot->light = SGI_NONE;
    sgi_direct_fade(solver, &solver->lights.at[light], 1.0f);
}

static void watch_motion(sgi_solver *solver, uint32_t light)
{
    sgi_light_motion *motion = &solver->lights.at[light].motion;
    sgi_unit_light now = sgi_light_next_lamp(solver, light, false);
    float moved = sgi_light_distance(solver, &motion->last, &now);
    vec3s turn = glms_vec3_sub(sgi_v3(now.light.toward), sgi_v3(motion->last.light.toward));
    motion->turn =
        moved < LEAST_JUMP ? glms_vec3_lerp(motion->turn, turn, TURN_SMOOTHING) : glms_vec3_zero();
    motion->speed = fmaxf(moved, SPEED_DECAY * motion->speed);
    motion->last = now;
}

/* Lights that have to wait for one another hurry in their turns. */
static float pace_of(const sgi_solver *solver, const sgi_light_state *state, uint32_t slow_lights)
{
    if (sgi_light_rests(solver, state))
        return MOST_PACE;
    float pace = fmaxf(PACE_GAIN * sqrtf(state->motion.speed), LEAST_PACE);
    return fminf(pace * fmaxf((float)slow_lights / SGI_SLOW_SHOTS, 1.0f), MOST_PACE);
}

/* A shot that is aimed ahead is of no placement, so the light stays behind until it has another. */
static void begin_shot(sgi_solver *solver, sgi_slow_shot *shot, uint32_t light, float pace)
{
    const sgi_light_state *state = &solver->lights.at[light];
    sgi_unit_light lamp =
        sgi_light_next_lamp(solver, light, state->placement == state->seen_placement);
    bool leads = lamp.light.directional && !sgi_light_rests(solver, state);
    if (leads)
        sgi_v3_store(lamp.light.toward,
                     glms_vec3_normalize(
                         sgi_v3_madd(sgi_v3(lamp.light.toward), state->motion.turn, 2.0f / pace)));
    *shot = (sgi_slow_shot){light, .placement = leads ? 0 : state->seen_placement};
    sgi_shot_begin(&solver->shooting, shooter_of(solver, shot), &lamp);
}

/* A last shot is given up when its light moves again. */
static void begin_shots(sgi_solver *solver, uint32_t slow_lights)
{
    uint32_t count = solver->lights.count, first = solver->next_slow_turn;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t i = (first + n) % count;
        const sgi_light_state *state = &solver->lights.at[i];
        if (sgi_light_need_of(solver, state) != SGI_SLOW_SHOT)
            continue;
        sgi_slow_shot *shot = slow_shot_of(solver, i);
        if (shot &&
            (shooter_of(solver, shot)->map.lamp.draft || shot->placement == state->seen_placement))
            continue;
        shot = shot ? shot : slow_shot_of(solver, SGI_NONE);
        if (!shot)
            continue;
        begin_shot(solver, shot, i, pace_of(solver, state, slow_lights));
        solver->next_slow_turn = i + 1;
    }
}

static void shoot_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    sgi_solver *solver = context;
    sgi_slow_shot *shot = &solver->slow_shots[index];
    if (shot->light != SGI_NONE && !shot->done)
        shot->done = sgi_shot_continue(&solver->shooting, shooter_of(solver, shot), shot->work);
}

/* The world's reach is of where the light is by now, so no system is ruled out. A light that had no
 * room for its last result has nothing to fade from. */
static void finish_shot(sgi_solver *solver, sgi_slow_shot *shot)
{
    sgi_light_state *state = &solver->lights.at[shot->light];
    sgi_shooter *shooter = shooter_of(solver, shot);
    bool fades = true;
    state->placement = shot->placement;
    sgi_light_move_lamp(solver, state, &shooter->map.lamp, KEPT_REACH);
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        fades &= !state->parts[s].stale;
        state->parts[s].stale = true;
    }
    sgi_direct_store(solver, state, shooter, fades);
    shot->light = SGI_NONE;
}

/* Returns how many lights need slow shots. */
static uint32_t watch_lights(sgi_solver *solver)
{
    uint32_t slow_lights = 0;
    for (uint32_t i = 0; i < solver->lights.count; i++)
        if (sgi_light_need_of(solver, &solver->lights.at[i]) == SGI_SLOW_SHOT) {
            watch_motion(solver, i);
            slow_lights++;
        }
    return slow_lights;
}

void sgi_slow_shots_advance(sgi_solver *solver)
{
    const uint32_t slow_lights = watch_lights(solver);
    bool any = false;
    begin_shots(solver, slow_lights);
    for (sgi_slow_shot *shot = solver->slow_shots; shot < solver->slow_shots + SGI_SLOW_SHOTS;
         shot++) {
        if (shot->light == SGI_NONE)
            continue;
        const sgi_light_state *state = &solver->lights.at[shot->light];
        shot->work = (uint32_t)(pace_of(solver, state, slow_lights) * (float)state->work);
        if (sgi_light_rests(solver, state))
            shot->work = SGI_MAX(shot->work, (uint32_t)SGI_LIGHT_WORK);
        any = true;
    }
    sgi_jobs_run(solver->jobs, any ? SGI_SLOW_SHOTS : 0, shoot_job, solver);
    for (sgi_slow_shot *shot = solver->slow_shots; shot < solver->slow_shots + SGI_SLOW_SHOTS;
         shot++)
        if (shot->light != SGI_NONE && shot->done && solver->lights.at[shot->light].former == 0.0f)
            finish_shot(solver, shot);
    for (sgi_light_state *state = solver->lights.at; state < SGI_END(solver->lights); state++)
        sgi_direct_fade(solver, state,
                        solver->budget.settling ? 1.0f : pace_of(solver, state, slow_lights));
}
