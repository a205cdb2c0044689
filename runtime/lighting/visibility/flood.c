/* Follows a light from its cell through the portals, narrowing a rectangle of rays at each: Luebke
 * and Georges, "Portals and Mirrors: Simple, Fast Evaluation of Potentially Visible Sets" (1995).
 *
 * A lamp looks through the six faces of a cube, and a sun along its direction from outside. Each
 * exit keeps one rectangle around all rays that have passed it, and is followed again only when
 * that grows, so that the many ways through a maze are not tried one by one.
 *
 * A ray from the rim of a light runs beside one from its centre. So portals and beams are widened
 * by the light's radius, as they are by the level's margin. */
#include "lighting/visibility/flood.h"

#include "base/light_shape.h"

enum {
    /* Exits that one light looks at; past that it is unhindered. Suns are few, and see much. */
    MAX_LAMP_STEPS = 1 << 14,
    MAX_SUN_STEPS = 1 << 16,
    MAX_HOME_LEAVES = 64,
    SEPARATE_BEAMS = SGI_MAX_BEAMS * 3 / 4 /* from here on, beams into one cell are joined */
};

/* Covers the rounding of a slope, however far the beam goes. */
static const float SLOPE_SLACK = 1e-5f;

/* Along the view's axis. A lamp's rays are told by their slopes, and a sun's by their offsets. */
typedef struct ray_bundle {
    float low[2], high[2];
    float start; /* no ray passes the portal nearer to the light */
} ray_bundle;

typedef struct exit_state {
    uint64_t seen;             /* the clock when the rest was set */
    ray_bundle portal, passed; /* in one view */
    uint8_t views;             /* of one light */
    bool queued;
} exit_state;

typedef struct light_view {
    uint32_t axis;
    float sign;
} light_view;

typedef struct inflow {
    uint32_t cell;
    light_view view;
    ray_bundle rays;
} inflow;

struct sgi_flood {
    const sgi_visibility *visibility;
    exit_state *exits;
    uint32_t *queue, *passed; /* a ring of exits to follow, and a list of those that rays passed */
    uint64_t clock;           /* ticks for each light and each view */

    sgi_reach *reach;
    uint64_t began; /* on the clock */
    bool sun;
    float margin;
    float spread; /* of a sun's rays, in radians */
    int steps_left;
    uint32_t homes[MAX_HOME_LEAVES], home_count; /* the cells that it lies in */
    inflow inflows[SGI_MAX_BEAMS];
    uint32_t inflow_count;

    light_view view;
    uint32_t queue_start, queue_count, passed_count;
};

sgi_flood *sgi_flood_new(sgi_heap *heap, const sgi_visibility *visibility)
{
    sgi_flood *flood = SGI_NEW(heap, sgi_flood, 1);
    if (!flood)
        return NULL;
    flood->visibility = visibility;
    flood->exits = SGI_NEW(heap, exit_state, visibility->exits.count);
    flood->queue = SGI_NEW(heap, uint32_t, visibility->exits.count);
    flood->passed = SGI_NEW(heap, uint32_t, visibility->exits.count);
    return flood->exits && flood->queue && flood->passed ? flood : NULL;
}

static const ray_bundle NO_RAYS = {
    {SGI_UNBOUNDED, SGI_UNBOUNDED}, {-SGI_UNBOUNDED, -SGI_UNBOUNDED}, SGI_UNBOUNDED};
static const ray_bundle ALL_RAYS = {
    {-SGI_UNBOUNDED, -SGI_UNBOUNDED}, {SGI_UNBOUNDED, SGI_UNBOUNDED}, -SGI_UNBOUNDED};

static bool has_rays(const ray_bundle *rays)
{
    return rays->low[0] < rays->high[0] && rays->low[1] < rays->high[1];
}

/* True if that adds any. */
static bool add_rays(ray_bundle *to, const ray_bundle *rays)
{
    bool grows = false;
    for (int i = 0; i < 2; i++) {
        grows |= rays->low[i] < to->low[i] || rays->high[i] > to->high[i];
        to->low[i] = SGI_MIN(to->low[i], rays->low[i]);
        to->high[i] = SGI_MAX(to->high[i], rays->high[i]);
    }
    to->start = SGI_MIN(to->start, rays->start);
    return grows;
}

static uint32_t axis_beside(light_view view, int i)
{
    return (view.axis + 1 + (uint32_t)i) % 3;
}

static float sun_slope(const sgi_reach *reach, light_view view, int i)
{
    return reach->direction[axis_beside(view, i)] / reach->direction[view.axis];
}

/* The least slope, from -1 to 1, of a ray toward the hull of points of which some may lie behind
 * the lamp. `sign` mirrors them. Blinn, "Calculating Screen Coverage" (1996). */
static float least_slope(const float depths[8], const float across[8], float sign)
{
    float slope = 1.0f;
    for (int c = 0; c < 8; c++)
        if (depths[c] > 0.0f && sign * across[c] < slope * depths[c])
            slope = sign * across[c] / depths[c];
    for (int c = 0; c < 8; c++)
        if (depths[c] <= 0.0f && sign * across[c] < slope * depths[c])
            return -1.0f;
    return SGI_MAX(slope, -1.0f);
}

/* One coordinate of the corners of a widened portal, from the light. */
static void portal_corners(const sgi_flood *flood, const sgi_portal *portal, uint32_t axis,
                           float sign, float corners[8])
{
    float center = portal->center[axis] - flood->reach->origin[axis];
    float u = portal->axes[0][axis] * (portal->half_size[0] + flood->margin);
    float v = portal->axes[1][axis] * (portal->half_size[1] + flood->margin);
    float w = portal->normal[axis] * flood->margin;
    for (int c = 0; c < 8; c++)
        corners[c] = sign * (center + (c & 1 ? u : -u) + (c & 2 ? v : -v) + (c & 4 ? w : -w));
}

static uint32_t cell_beyond(const sgi_flood *flood, uint32_t exit)
{
    return flood->visibility->portals.at[exit / 2].cells[1 - exit % 2];
}

static bool is_home(const sgi_flood *flood, uint32_t cell)
{
    for (uint32_t i = 0; i < flood->home_count; i++)
        if (flood->homes[i] == cell)
            return true;
    return false;
}

static uint8_t view_bit(light_view view)
{
    return (uint8_t)(1u << (2 * view.axis + (view.sign > 0.0f)));
}

/* The views in which the light may pass an exit: it is on the exit's own side of the portal, and
 * shines that far and that way. */
static uint8_t views_through(const sgi_flood *flood, uint32_t exit)
{
    const sgi_portal *portal = &flood->visibility->portals.at[exit / 2];
    const sgi_reach *reach = flood->reach;
    vec3s onward = glms_vec3_scale(sgi_v3(portal->normal), exit % 2 ? -1.0f : 1.0f);
    if (is_home(flood, cell_beyond(flood, exit)))
        return 0;
    if (flood->sun)
        return glms_vec3_dot(onward, sgi_v3(reach->direction)) >= -flood->spread ? UINT8_MAX : 0;
    vec3s offset = glms_vec3_sub(sgi_v3(portal->center), sgi_v3(reach->origin));
    if (glms_vec3_dot(onward, offset) < -flood->margin)
        return 0;
    sgi_box box;
    float half[3], nearest = 0.0f;
    for (int i = 0; i < 3; i++) {
        half[i] = fabsf(portal->axes[0][i]) * portal->half_size[0] +
                  fabsf(portal->axes[1][i]) * portal->half_size[1] + flood->margin;
        box.min[i] = portal->center[i] - half[i];
        box.max[i] = portal->center[i] + half[i];
        nearest = SGI_MAX(nearest, fabsf(offset.raw[i]) - half[i]);
    }
    uint8_t views = 0;
    for (uint32_t i = 0; i < 6; i++) {
        light_view view = {i / 2, i % 2 ? 1.0f : -1.0f};
        if (view.sign * offset.raw[view.axis] + half[view.axis] >= nearest)
            views |= view_bit(view);
    }
    return sgi_in_range_and_cone(reach, &box) ? views : 0;
}

static ray_bundle rays_through(const sgi_flood *flood, uint32_t exit)
{
    const sgi_portal *portal = &flood->visibility->portals.at[exit / 2];
    light_view view = flood->view;
    ray_bundle rays = NO_RAYS;
    float depths[8], across[8], end = 0.0f;
    portal_corners(flood, portal, view.axis, view.sign, depths);
    for (int c = 0; c < 8; c++) {
        rays.start = SGI_MIN(rays.start, depths[c]);
        end = SGI_MAX(end, depths[c]);
    }
    for (int i = 0; i < 2 && (flood->sun || end > 0.0f); i++) {
        portal_corners(flood, portal, axis_beside(view, i), 1.0f, across);
        if (!flood->sun) {
            rays.low[i] = least_slope(depths, across, 1.0f);
            rays.high[i] = -least_slope(depths, across, -1.0f);
            rays.start = SGI_MAX(rays.start, 0.0f);
            continue;
        }
        float slope = view.sign * sun_slope(flood->reach, view, i);
        for (int c = 0; c < 8; c++) {
            rays.low[i] = SGI_MIN(rays.low[i], across[c] - slope * depths[c]);
            rays.high[i] = SGI_MAX(rays.high[i], across[c] - slope * depths[c]);
        }
    }
    return rays;
}

/* Sends rays that are in a cell on through its exits. */
static void leave_cell(sgi_flood *flood, uint32_t cell, ray_bundle rays)
{
    const sgi_visibility *visibility = flood->visibility;
    sgi_range exits = visibility->cells.at[cell].exits;
    for (uint32_t e = 0; e < exits.count && flood->steps_left-- > 0; e++) {
        uint32_t exit = visibility->exits.at[exits.first + e];
        exit_state *state = &flood->exits[exit];
        if (state->seen < flood->began) {
            state->views = views_through(flood, exit);
            state->seen = flood->began;
        }
        if (!(state->views & view_bit(flood->view)))
            continue;
        if (state->seen != flood->clock)
            *state =
                (exit_state){flood->clock, rays_through(flood, exit), NO_RAYS, state->views, false};
        ray_bundle onward = state->portal;
        for (int i = 0; i < 2; i++) {
            onward.low[i] = SGI_MAX(onward.low[i], rays.low[i]);
            onward.high[i] = SGI_MIN(onward.high[i], rays.high[i]);
        }
        if (!has_rays(&onward))
            continue;
        if (!has_rays(&state->passed))
            flood->passed[flood->passed_count++] = exit;
        if (add_rays(&state->passed, &onward) && !state->queued) {
            state->queued = true;
            flood->queue[(flood->queue_start + flood->queue_count++) % visibility->exits.count] =
                exit;
        }
    }
}

/* The cell's bounds, as far as the light goes. */
static sgi_box room_for(const sgi_flood *flood, uint32_t cell)
{
    sgi_box box = flood->reach->bounds;
    const sgi_box *own = &flood->visibility->cells.at[cell].bounds;
    float margin = flood->visibility->header.at->margin;
    for (int i = 0; i < 3 && cell != SGI_OUTSIDE; i++) {
        box.min[i] = SGI_MAX(box.min[i], own->min[i] - margin);
        box.max[i] = SGI_MIN(box.max[i], own->max[i] + margin);
    }
    return box;
}

/* Narrows an interval of t to where slope t <= limit. */
static void keep_below(float slope, float limit, float t[2])
{
    if (slope > 0.0f)
        t[1] = SGI_MIN(t[1], limit / slope);
    else if (slope < 0.0f)
        t[0] = SGI_MAX(t[0], limit / slope);
}

static sgi_beam beam_of(const sgi_flood *flood, const inflow *e)
{
    const float *origin = flood->reach->origin;
    uint32_t axis = e->view.axis;
    float sign = e->view.sign, margin = flood->margin;
    sgi_beam beam = {.bit = sgi_cell_bit(flood->visibility, e->cell),
                     .axis = axis,
                     .bounds = room_for(flood, e->cell)};
    sgi_box *box = &beam.bounds;
    float t[2] = {box->min[axis] - origin[axis], box->max[axis] - origin[axis]};
    keep_below(-sign, margin - e->rays.start, t);
    for (int i = 0; i < 2; i++) {
        uint32_t beside = axis_beside(e->view, i);
        beam.offset[0][i] = (flood->sun ? e->rays.low[i] : 0.0f) - 2.0f * margin;
        beam.offset[1][i] = (flood->sun ? e->rays.high[i] : 0.0f) + 2.0f * margin;
        beam.slope[0][i] = sign * (e->rays.low[i] - SLOPE_SLACK);
        beam.slope[1][i] = sign * (e->rays.high[i] + SLOPE_SLACK);
        if (flood->sun)
            beam.slope[0][i] = beam.slope[1][i] = sun_slope(flood->reach, e->view, i);
        keep_below(beam.slope[0][i], box->max[beside] - origin[beside] - beam.offset[0][i], t);
        keep_below(-beam.slope[1][i], beam.offset[1][i] + origin[beside] - box->min[beside], t);
    }
    box->min[axis] = origin[axis] + t[0];
    box->max[axis] = origin[axis] + t[1];
    for (int i = 0; i < 2; i++) {
        uint32_t beside = axis_beside(e->view, i);
        float low = beam.offset[0][i] + fminf(beam.slope[0][i] * t[0], beam.slope[0][i] * t[1]);
        float high = beam.offset[1][i] + fmaxf(beam.slope[1][i] * t[0], beam.slope[1][i] * t[1]);
        box->min[beside] = fmaxf(box->min[beside], origin[beside] + low);
        box->max[beside] = fminf(box->max[beside], origin[beside] + high);
    }
    return beam;
}

/* Keeps the beam if there is room for it, and otherwise its whole cell. */
static void add_beam(sgi_reach *reach, const sgi_beam *beam, bool has_room, sgi_box *bounds)
{
    for (int i = 0; i < 3; i++)
        if (!(beam->bounds.min[i] <= beam->bounds.max[i]))
            return;
    sgi_box_merge(bounds, &beam->bounds);
    sgi_cell_set_add(&reach->cells, beam->bit);
    if (has_room && reach->beam_count < SGI_MAX_BEAMS)
        reach->beams[reach->beam_count++] = *beam;
    else
        sgi_cell_set_add(&reach->whole, beam->bit);
}

static void add_inflow(sgi_flood *flood, const inflow *added, sgi_box *bounds)
{
    uint32_t used = flood->reach->beam_count + flood->inflow_count;
    for (uint32_t i = flood->inflow_count; used >= SEPARATE_BEAMS && i-- > 0;) {
        inflow *e = &flood->inflows[i];
        if (e->cell == added->cell && e->view.axis == added->view.axis &&
            e->view.sign == added->view.sign) {
            add_rays(&e->rays, &added->rays);
            return;
        }
    }
    if (used < SGI_MAX_BEAMS && added->cell < flood->visibility->header.at->first_crack) {
        flood->inflows[flood->inflow_count++] = *added;
        return;
    }
    sgi_beam beam = beam_of(flood, added);
    add_beam(flood->reach, &beam, false, bounds);
}

static void flood_view(sgi_flood *flood, light_view view, sgi_box *bounds)
{
    flood->view = view;
    flood->clock++;
    flood->queue_start = flood->queue_count = flood->passed_count = 0;
    for (uint32_t i = 0; i < flood->home_count; i++)
        leave_cell(flood, flood->homes[i], ALL_RAYS);
    while (flood->queue_count) {
        uint32_t exit = flood->queue[flood->queue_start];
        flood->queue_start = (flood->queue_start + 1) % flood->visibility->exits.count;
        flood->queue_count--;
        flood->exits[exit].queued = false;
        leave_cell(flood, cell_beyond(flood, exit), flood->exits[exit].passed);
    }
    for (uint32_t i = 0; i < flood->passed_count && flood->steps_left >= 0; i++) {
        uint32_t exit = flood->passed[i];
        add_inflow(flood, &(inflow){cell_beyond(flood, exit), view, flood->exits[exit].passed},
                   bounds);
    }
}

/* Sets the margin and the homes. False if the light lies in too many cells. */
static bool place_light(sgi_flood *flood, const sgi_light *light)
{
    const sgi_visibility_header *header = flood->visibility->header.at;
    float size = fmaxf(glms_vec3_norm(sgi_box_size(&header->bounds)), FLT_MIN);
    flood->sun = light->type == SGI_LIGHT_DIRECTIONAL;
    flood->home_count = 0;
    if (flood->sun) {
        flood->margin = 2.0f * header->margin + glm_rad(light->radius) * size;
        flood->spread = flood->margin / size;
        flood->homes[flood->home_count++] = SGI_OUTSIDE;
        return true;
    }
    /* The error of a portal's plane grows with the distance from the level. */
    vec3s position = sgi_v3(light->position);
    float distance = glms_vec3_distance(position, sgi_box_center(&header->bounds));
    flood->margin = sgi_light_extent(light) + header->margin * (1.0f + distance / size);
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, position);
    box = sgi_bounds_grown(&box, sgi_light_extent(light));
    uint32_t cells[MAX_HOME_LEAVES];
    uint32_t count = sgi_cells_touching(flood->visibility, &box, cells, MAX_HOME_LEAVES);
    for (uint32_t i = 0; count != SGI_NONE && i < count; i++)
        if (!is_home(flood, cells[i]))
            flood->homes[flood->home_count++] = cells[i];
    return count != SGI_NONE;
}

static void flood_views(sgi_flood *flood, sgi_box *bounds)
{
    const float *direction = flood->reach->direction;
    uint32_t steepest = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (fabsf(direction[axis]) > fabsf(direction[steepest]))
            steepest = axis;
        if (!flood->sun) {
            flood_view(flood, (light_view){axis, -1.0f}, bounds);
            flood_view(flood, (light_view){axis, 1.0f}, bounds);
        }
    }
    if (flood->sun)
        flood_view(flood, (light_view){steepest, copysignf(1.0f, direction[steepest])}, bounds);
}

void sgi_flood_light(sgi_flood *flood, const sgi_light *light, sgi_reach *reach)
{
    sgi_reach_unhindered(light, reach);
    if (!flood->visibility->cells.count || light->no_shadows || !place_light(flood, light))
        return;
    flood->reach = reach;
    flood->began = ++flood->clock;
    flood->steps_left = flood->sun ? MAX_SUN_STEPS : MAX_LAMP_STEPS;
    flood->inflow_count = 0;
    reach->cells = reach->whole = (sgi_cell_set){{0}};
    sgi_box bounds = sgi_box_empty();
    for (uint32_t i = 0; i < flood->home_count; i++) {
        sgi_beam all = {.bit = sgi_cell_bit(flood->visibility, flood->homes[i]),
                        .bounds = room_for(flood, flood->homes[i]),
                        .offset = {{-FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX}}};
        add_beam(reach, &all, true, &bounds);
    }
    flood_views(flood, &bounds);
    for (uint32_t i = 0; i < flood->inflow_count; i++) {
        sgi_beam beam = beam_of(flood, &flood->inflows[i]);
        add_beam(reach, &beam, true, &bounds);
    }
    reach->bounds = bounds;
    if (flood->steps_left < 0)
        sgi_reach_unhindered(light, reach);
}
