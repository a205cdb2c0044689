/* What bodies add to the light of surfels, and hide of it, so that the level bounces it on. It
 * never goes into the texels of those surfels: readers of the lighting add it themselves.
 *
 * While that keeps changing and is costly, runs of surfels take turns, and each glides to its new
 * light until its next turn. A change that follows a rest never waits. */
#include "lighting/bodies/lighter.h"
#include "lighting/radiosity/solver_state.h"

enum { RUN_GROUPS = SGI_PROXY_POINTS / SGI_BATCH, MOST_LISTED = 256 };

/* A step lights this many runs by one proxy each, about a millisecond, or else this share of all.
 */
enum { WORK_PER_STEP = 512, LONGEST_PERIOD = 8 };

bool sgi_solver_attach_bodies(sgi_solver *solver, sgi_body_lighter *lighter)
{
    sgi_body_light *light = &solver->body_light;
    const size_t groups = solver->transport->groups.count;
    if (!light->latest)
        light->latest = SGI_NEW(solver->heap, sgi_group_light, 3 * groups);
    if (!light->latest)
        return false;
    light->shown = light->latest + groups;
    light->sum = light->shown + groups;
    light->lighter = lighter;
    return true;
}

void sgi_body_light_notice(sgi_solver *solver)
{
    sgi_body_lighter *lighter = solver->body_light.lighter;
    if (!lighter)
        return;
    uint64_t work = 0;
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        sgi_system_state *system = &solver->systems[s];
        for (uint32_t i = 0; i < lighter->change_count; i++)
            system->bodies.changed |= sgi_bounds_touch(&lighter->changes[i], &system->region.box);
        if (system->bodies.changed || system->bodies.steps_left) {
            system->stale |= SGI_STALE_SURFELS;
            work += system->bodies.work;
        }
    }
    lighter->change_count = 0;
    uint8_t *period = &solver->body_light.period;
    for (*period = 1; *period < LONGEST_PERIOD && work > (uint64_t)WORK_PER_STEP * *period;)
        *period *= 2;
}

/* The centre of a curved surfel lies under its surface, the deeper the shorter its normal is. */
static void list_surfels(const sgi_transport *transport, sgi_range groups, sgi_proxy_points *points,
                         float lengths[SGI_PROXY_POINTS])
{
    sgi_proxy_points_start(points, SGI_LEAST_BODY_SHARE);
    points->for_bounce = true;
    for (uint32_t i = 0; i < groups.count * SGI_BATCH; i++) {
        const sgi_surfel_group *group = &transport->groups.at[groups.first + i / SGI_BATCH];
        const uint32_t lane = i % SGI_BATCH;
        vec3s at = {{group->position[0][lane], group->position[1][lane], group->position[2][lane]}};
        vec3s normal = {{group->normal[0][lane], group->normal[1][lane], group->normal[2][lane]}};
        lengths[i] = glms_vec3_norm(normal);
        normal = glms_vec3_scale(normal, 1.0f / (lengths[i] + 1e-20f));
        at = sgi_v3_madd(at, normal, 2.0f * (1.0f - lengths[i]) * group->radius[lane]);
        sgi_proxy_points_add(points, at.raw, normal.raw, SGI_NONE);
        points->blur += group->radius[lane];
    }
    points->blur /= (float)points->count;
}

/* With too many to list, the kernel looks through them all. */
static sgi_proxy_list list_bodies(const sgi_body_lighter *lighter, const sgi_box *box,
                                  uint32_t listed[MOST_LISTED])
{
    const sgi_proxy_list all = sgi_all_proxies(&lighter->solved);
    uint32_t count = 0;
    for (uint32_t done = 0; done < all.count;) {
        if (count == MOST_LISTED)
            return all;
        uint32_t end = count + lighter->kernels->select(&lighter->solved, all, &done, box,
                                                        SGI_LEAST_BODY_SHARE, listed + count,
                                                        MOST_LISTED - count);
        for (uint32_t i = count; i < end; i++)
            if (lighter->solved.bodies.at[listed[i]].bouncing > 0.0f ||
                lighter->solved.bodies.at[listed[i]].has_screens)
                listed[count++] = listed[i];
    }
    return (sgi_proxy_list){listed, count};
}

static uint32_t count_bouncing(const sgi_proxy_set *set, sgi_proxy_list bodies)
{
    uint32_t proxies = 0;
    for (uint32_t i = 0; i < bodies.count; i++) {
        const sgi_body_proxies *body = &set->bodies.at[bodies.at ? bodies.at[i] : i];
        proxies += body->bouncing == 0.0f ? 0 : body->large ? body->part_count : 1;
    }
    return proxies;
}

static sgi_range run_of(sgi_range groups, uint32_t run)
{
    return (sgi_range){groups.first + run * RUN_GROUPS,
                       SGI_MIN(groups.count - run * RUN_GROUPS, (uint32_t)RUN_GROUPS)};
}

/* Returns whether there is any light. */
static bool gather_run(const sgi_solver *solver, sgi_range groups, sgi_proxy_list bodies)
{
    const sgi_body_lighter *lighter = solver->body_light.lighter;
    sgi_group_light *latest = solver->body_light.latest + groups.first;
    sgi_proxy_points points;
    sgi_proxy_light light;
    float lengths[SGI_PROXY_POINTS];
    list_surfels(solver->transport, groups, &points, lengths);
    bool any = lighter->kernels->gather(&lighter->solved, bodies, &points, &light);
    for (uint32_t first = 0; first < points.count; first += SGI_BATCH, latest++)
        for (int c = 0; c < 3; c++)
            for (uint32_t i = first; i < first + SGI_BATCH; i++)
                latest->irradiance[c][i - first] =
                    (light.added[c][i] - light.hidden[c][i]) * lengths[i];
    return any;
}

/* Counts this one. A run's turn is when that is the whole period. */
static uint32_t steps_to_turn(const sgi_body_turns *turns, uint32_t run)
{
    return turns->period - (turns->clock + run) % turns->period;
}

static void gather_runs(const sgi_solver *solver, uint32_t system, uint32_t runs)
{
    const sgi_body_lighter *lighter = solver->body_light.lighter;
    const sgi_range groups = solver->transport->systems.at[system].groups;
    sgi_body_turns *turns = &solver->systems[system].bodies;
    uint32_t listed[MOST_LISTED];
    sgi_proxy_list bodies = list_bodies(lighter, &solver->systems[system].region.box, listed);
    turns->work = runs * count_bouncing(&lighter->solved, bodies);
    if (!turns->work && !turns->has_light)
        return;
    turns->has_light &= turns->period > 1;
    for (uint32_t run = 0; run < runs; run++)
        if (steps_to_turn(turns, run) == turns->period)
            turns->has_light |= gather_run(solver, run_of(groups, run), bodies);
}

static void glide(const sgi_body_light *light, sgi_range groups, float share)
{
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++) {
        const sgi_group_light latest = light->latest[g];
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < SGI_BATCH; i++)
                light->shown[g].irradiance[c][i] =
                    light->shown[g].irradiance[c][i] * (1.0f - share) +
                    latest.irradiance[c][i] * share;
    }
}

/* After a change, one period passes until every run has had its turn, and one until it is there. */
static void take_turns(const sgi_solver *solver, uint32_t system)
{
    const sgi_range groups = solver->transport->systems.at[system].groups;
    const uint32_t runs = (groups.count + RUN_GROUPS - 1) / RUN_GROUPS;
    sgi_body_turns *turns = &solver->systems[system].bodies;
    const bool had_light = turns->has_light;
    if (turns->changed || solver->budget.settling) {
        bool waits = solver->steps < turns->busy_until && !solver->budget.settling;
        turns->period = waits ? solver->body_light.period : 1;
        turns->steps_left = (uint8_t)(2 * turns->period - 1);
        turns->busy_until = solver->budget.settling ? 0 : solver->steps + 2 * LONGEST_PERIOD;
        turns->changed = false;
    }
    if (turns->steps_left-- >= turns->period)
        gather_runs(solver, system, runs);
    for (uint32_t run = 0; run < runs && (had_light || turns->has_light); run++)
        glide(&solver->body_light, run_of(groups, run), 1.0f / (float)steps_to_turn(turns, run));
    turns->clock++;
}

const sgi_group_light *sgi_body_light_add(const sgi_solver *solver, uint32_t system)
{
    const sgi_body_turns *turns = &solver->systems[system].bodies;
    if (turns->changed || turns->steps_left)
        take_turns(solver, system);
    if (!turns->has_light)
        return solver->direct;
    const sgi_range groups = solver->transport->systems.at[system].groups;
    const sgi_body_light *light = &solver->body_light;
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < SGI_BATCH; i++)
                light->sum[g].irradiance[c][i] =
                    solver->direct[g].irradiance[c][i] + light->shown[g].irradiance[c][i];
    return light->sum;
}
