/* What bodies add to the light of surfels, and hide of it, so that the level bounces it on. It
 * never goes into the texels of those surfels: readers of the lighting add it themselves. */
#include "lighting/bodies/lighter.h"
#include "lighting/radiosity/solver_state.h"

enum { RUN_GROUPS = SGI_PROXY_POINTS / SGI_BATCH, MOST_LISTED = 256 };

bool sgi_solver_attach_bodies(sgi_solver *solver, sgi_body_lighter *lighter)
{
    sgi_body_light *light = &solver->body_light;
    if (!light->change)
        light->change =
            SGI_NEW(solver->heap, sgi_group_light, 2 * (size_t)solver->transport->groups.count);
    light->lighter = light->change ? lighter : NULL;
    return light->change != NULL;
}

void sgi_body_light_notice(sgi_solver *solver)
{
    sgi_body_lighter *lighter = solver->body_light.lighter;
    if (!lighter)
        return;
    for (uint32_t i = 0; i < lighter->change_count; i++)
        for (uint32_t s = 0; s < solver->transport->systems.count; s++)
            if (sgi_bounds_touch(&lighter->changes[i], &solver->systems[s].region.box)) {
                solver->systems[s].stale |= SGI_STALE_SURFELS;
                solver->systems[s].bodies_changed = true;
            }
    lighter->change_count = 0;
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

/* Returns whether there is any. */
static bool gather_system(const sgi_solver *solver, uint32_t system)
{
    const sgi_body_lighter *lighter = solver->body_light.lighter;
    const sgi_range groups = solver->transport->systems.at[system].groups;
    uint32_t listed[MOST_LISTED];
    sgi_proxy_list bodies = list_bodies(lighter, &solver->systems[system].region.box, listed);
    bool any = false;
    for (uint32_t g = groups.first; g < sgi_range_end(groups) && bodies.count; g += RUN_GROUPS) {
        sgi_proxy_points points;
        sgi_proxy_light light;
        float lengths[SGI_PROXY_POINTS];
        list_surfels(solver->transport,
                     (sgi_range){g, SGI_MIN(sgi_range_end(groups) - g, (uint32_t)RUN_GROUPS)},
                     &points, lengths);
        any |= lighter->kernels->gather(&lighter->solved, bodies, &points, &light);
        for (uint32_t first = 0; first < points.count; first += SGI_BATCH)
            for (int c = 0; c < 3; c++)
                for (uint32_t i = first; i < first + SGI_BATCH; i++)
                    solver->body_light.change[g + first / SGI_BATCH].irradiance[c][i - first] =
                        (light.added[c][i] - light.hidden[c][i]) * lengths[i];
    }
    return any;
}

const sgi_group_light *sgi_body_light_add(const sgi_solver *solver, uint32_t system)
{
    sgi_system_state *state = &solver->systems[system];
    if (state->bodies_changed)
        state->has_body_light = gather_system(solver, system);
    state->bodies_changed = false;
    if (!state->has_body_light)
        return solver->direct;
    const sgi_range groups = solver->transport->systems.at[system].groups;
    const sgi_group_light *change = solver->body_light.change;
    sgi_group_light *sum = solver->body_light.change + solver->transport->groups.count;
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++)
        for (int c = 0; c < 3; c++)
            for (int i = 0; i < SGI_BATCH; i++)
                sum[g].irradiance[c][i] =
                    solver->direct[g].irradiance[c][i] + change[g].irradiance[c][i];
    return sum;
}
