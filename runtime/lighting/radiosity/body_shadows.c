/* The shadows that moving bodies cast on surfels. Each body is drawn into a small depth map fitted
 * around it, so the detail does not depend on the size of the level. A surfel reads it where the
 * light lands, not at its own middle, so a door stops what its frame lets through.
 *
 * When a body moves, only the surfels that it may have shadowed, or may now, are cleared and cast
 * on again. A body with no lit surfel behind it, as one beyond a wall, is never drawn. */
#include "lighting/radiosity/solver_state.h"

/* A lamp nearer than this many radii to a body's centre needs all six faces of a cube. */
static const float ONE_VIEW_RADII = 1.2f;

/* Filtering spreads a shadow by up to a texel's diagonal past the sphere that its map is fitted to.
 */
static const float FILTER_MARGIN = 1.0f + 3.0f / SGI_BODY_MAP_SIDE;

enum {
    SIDE = SGI_BODY_MAP_SIDE,
    TRIANGLES_PER_VIEW = 256 /* clearing and reading a map cost about as much as drawing these */
};

/* ---- Which bodies concern a light ---- */

bool sgi_solver_reserve_bodies(sgi_solver *solver, uint32_t count)
{
    return SGI_RESIZE(solver->heap, solver->casters, SGI_MAX(count, solver->casters.count));
}

bool sgi_body_shadows_create(sgi_solver *solver)
{
    solver->body_maps = SGI_NEW(solver->heap, sgi_body_map, sgi_jobs_workers(solver->jobs));
    return solver->body_maps && sgi_solver_reserve_bodies(solver, solver->world->bodies.count);
}

void sgi_casters_notice(sgi_solver *solver)
{
    const sgi_world *world = solver->world;
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, solver->seen); i != SGI_NONE;
         i = sgi_changed_body(world, i, solver->seen)) {
        const sgi_body *body = &world->bodies.at[i];
        sgi_caster *caster = &solver->casters.at[i];
        caster->before = caster->now;
        caster->blocked = caster->blocks;
        caster->blocks = body->blocks_light && sgi_sphere_around(&body->bounds).v[3] > 0.0f;
        if (caster->blocks)
            caster->now = sgi_region_of(world->level, &body->bounds);
    }
}

static bool note_region(sgi_light_state *state, const sgi_reach *reach, const sgi_region *region)
{
    if (!sgi_reaches(reach, region))
        return false;
    if (state->moved_count < SGI_MOVED_SPHERES)
        state->moved[state->moved_count] = sgi_sphere_around(&region->box);
    state->moved_count = SGI_MIN(state->moved_count + 1, SGI_MOVED_SPHERES + 1);
    return true;
}

bool sgi_body_shadows_notice(sgi_solver *solver, uint32_t light)
{
    const sgi_world *world = solver->world;
    const sgi_reach *reach = &world->reaches.at[light];
    sgi_light_state *state = &solver->lights.at[light];
    bool any = false;
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, solver->seen);
         i != SGI_NONE && state->lamp.casts_shadows &&
         !(any && state->moved_count > SGI_MOVED_SPHERES);
         i = sgi_changed_body(world, i, solver->seen)) {
        const sgi_caster *caster = &solver->casters.at[i];
        if (world->bodies.at[i].placement <= solver->seen)
            continue;
        any |= caster->blocked && note_region(state, reach, &caster->before);
        any |= caster->blocks && note_region(state, reach, &caster->now);
    }
    return any;
}

/* ---- Where a body's shadow can fall ---- */

/* The cone or cylinder behind a sphere. */
typedef struct shadow_volume {
    bool directional;
    vec3s origin; /* the lamp, or for a directional light the sphere's centre */
    vec3s axis;   /* to the sphere's centre, or for a directional light its unit direction */
    float radius;
    float tangent, nearest; /* from the lamp: to the sphere's outline, and to its surface */
} shadow_volume;

static shadow_volume volume_behind(const sgi_unit_light *lamp, sgi_float4 sphere)
{
    shadow_volume volume = {.directional = lamp->light.directional,
                            .radius = FILTER_MARGIN * sphere.v[3]};
    if (volume.directional) {
        volume.origin = sgi_v3(sphere.v);
        volume.axis = glms_vec3_negate(sgi_v3(lamp->light.toward));
        return volume;
    }
    volume.origin = sgi_v3(lamp->light.position);
    volume.axis = glms_vec3_sub(sgi_v3(sphere.v), volume.origin);
    float distance = glms_vec3_norm(volume.axis);
    volume.nearest = distance - volume.radius;
    volume.tangent = sqrtf(fmaxf(volume.nearest * (distance + volume.radius), 0.0f));
    return volume;
}

static inline bool touches(const shadow_volume *volume, const float center[3], float radius)
{
    vec3s offset = glms_vec3_sub(sgi_v3(center), volume->origin);
    float along = glms_vec3_dot(offset, volume->axis), distance2 = glms_vec3_norm2(offset);
    if (volume->directional) {
        float both = volume->radius + radius;
        return along >= -both && distance2 - along * along <= both * both;
    }
    float tangent2 = distance2 - radius * radius;
    if (volume->nearest <= 0.0f || tangent2 <= 0.0f)
        return true;
    /* The two cones from the lamp meet if the angle between their axes is below the sum of theirs.
     */
    float tangent = sqrtf(tangent2);
    return along >= volume->tangent * tangent - volume->radius * radius &&
           tangent + 2.0f * radius >= volume->nearest;
}

static bool touches_system(const sgi_solver *solver, const shadow_volume *volume, uint32_t system)
{
    sgi_float4 sphere = sgi_sphere_around(&solver->systems[system].region.box);
    return touches(volume, sphere.v, sphere.v[3]);
}

/* Those surfels of a page's group `i`, `among` these, whose light lands in the volume. */
static uint32_t surfels_touched(const sgi_solver *solver, const shadow_volume *volume,
                                const sgi_light_page *page, uint32_t i, uint32_t among)
{
    if (!among || !touches(volume, page->spheres[i].v, page->spheres[i].v[3]))
        return 0;
    uint32_t touched = 0;
    for (; among; among &= among - 1) {
        uint32_t lane = (uint32_t)__builtin_ctz(among);
        vec3s at = sgi_landing_point(solver->transport, page->groups[i] * SGI_BATCH + lane,
                                     page->landings[i][lane]);
        touched |= (uint32_t)touches(volume, at.raw, 0.0f) << lane;
    }
    return touched;
}

static void mark_page(const sgi_solver *solver, const shadow_volume *volume, sgi_light_page *page)
{
    for (uint32_t i = 0; i < page->count; i++) {
        uint32_t dirty = page->dirty >> i & 1 ? page->dirty_surfels[i] : 0;
        uint32_t clean = page->lit[i] & ~dirty;
        dirty |= volume ? surfels_touched(solver, volume, page, i, clean) : clean;
        page->dirty_surfels[i] = (uint16_t)dirty;
        page->dirty |= (uint32_t)(dirty != 0) << i;
    }
}

/* With no volume, all of them. */
static void mark_groups(const sgi_solver *solver, sgi_light_state *state,
                        const shadow_volume *volume)
{
    for (uint32_t s = 0; s < solver->transport->systems.count; s++) {
        sgi_light_part *part = &state->parts[s];
        if (part->stale || !part->lit || (volume && !touches_system(solver, volume, s)))
            continue;
        SGI_FOR_EACH_PAGE (page, &solver->pool, part->first_page) {
            mark_page(solver, volume, page);
            part->dirty |= page->dirty != 0;
        }
    }
}

void sgi_body_shadows_mark(sgi_solver *solver, uint32_t light)
{
    sgi_light_state *state = &solver->lights.at[light];
    if (state->moved_count > SGI_MOVED_SPHERES)
        mark_groups(solver, state, NULL);
    for (uint32_t i = 0; i < state->moved_count && state->moved_count <= SGI_MOVED_SPHERES; i++) {
        shadow_volume volume = volume_behind(&state->lamp, state->moved[i]);
        mark_groups(solver, state, &volume);
    }
    state->moved_count = 0;
}

/* ---- Casting ---- */

typedef struct casting {
    const sgi_solver *solver;
    sgi_light_state *state;
    uint32_t first_dirty; /* system */
    sgi_body_map *map;
    const sgi_body *body;
    shadow_volume volume;
} casting;

static void set_row(sgi_body_map *map, int row, vec3s axis, float constant)
{
    sgi_v3_store(map->rows[row], axis);
    map->rows[row][3] = constant;
}

static void look_along(sgi_body_map *map, vec3s center, float radius, vec3s toward_light)
{
    vec3s across[2];
    sgi_basis_around(toward_light, across);
    sgi_v3_store(map->origin, center);
    for (int i = 0; i < 2; i++)
        set_row(map, i, glms_vec3_scale(across[i], 0.5f * SIDE / radius), 0.5f * SIDE);
    set_row(map, 2, glms_vec3_zero(), 1.0f);
    set_row(map, 3, toward_light, 0.0f);
}

static void look_from(sgi_body_map *map, vec3s eye, vec3s forward, float tangent)
{
    vec3s across[2];
    sgi_basis_around(forward, across);
    sgi_v3_store(map->origin, eye);
    for (int i = 0; i < 2; i++)
        set_row(map, i,
                glms_vec3_scale(sgi_v3_madd(forward, across[i], 1.0f / tangent), 0.5f * SIDE),
                0.0f);
    set_row(map, 2, forward, 0.0f);
    set_row(map, 3, glms_vec3_zero(), 1.0f);
}

/* Casts the view that the map is set to. Returns false, and has not drawn the body, if no dirty
 * surfel lies behind it. */
static bool cast_view(const casting *work)
{
    const sgi_solver *solver = work->solver;
    bool drawn = false;
    for (uint32_t s = work->first_dirty; s != SGI_NONE; s = work->state->parts[s].next_dirty) {
        if (!touches_system(solver, &work->volume, s))
            continue;
        SGI_FOR_EACH_PAGE (page, &solver->pool, work->state->parts[s].first_page)
            for (uint32_t left = page->dirty; left; left &= left - 1) {
                uint32_t i = (uint32_t)__builtin_ctz(left);
                uint32_t surfels =
                    surfels_touched(solver, &work->volume, page, i, page->dirty_surfels[i]);
                if (!surfels)
                    continue;
                if (!drawn)
                    solver->body_map->draw_body(work->map, work->body, work->state->lamp.radius);
                drawn = true;
                uint32_t shadowed =
                    solver->body_map->cast_shadow(&solver->transport->groups.at[page->groups[i]],
                                                  surfels, work->map, page->landings[i]);
                page->shadowed[i] |= (uint16_t)shadowed;
                work->state->parts[s].changed |= shadowed != 0;
            }
    }
    work->state->shadow_triangles += drawn ? work->body->triangle_count + TRIANGLES_PER_VIEW : 0;
    return drawn;
}

static void cast_body(casting *work)
{
    const sgi_unit_light *lamp = &work->state->lamp;
    sgi_float4 sphere = sgi_sphere_around(&work->body->bounds);
    vec3s center = sgi_v3(sphere.v), eye = sgi_v3(lamp->light.position);
    float radius = sphere.v[3], distance = glms_vec3_distance(center, eye);
    work->volume = volume_behind(lamp, sphere);
    if (lamp->light.directional) {
        look_along(work->map, center, radius, sgi_v3(lamp->light.toward));
        cast_view(work);
    } else if (distance > ONE_VIEW_RADII * radius) {
        look_from(work->map, eye, glms_vec3_divs(glms_vec3_sub(center, eye), distance),
                  radius / sqrtf((distance - radius) * (distance + radius)));
        cast_view(work);
    } else {
        bool needed = true;
        for (int face = 0; needed && face < 6; face++) {
            vec3s forward = glms_vec3_zero();
            forward.raw[face / 2] = face % 2 ? -1.0f : 1.0f;
            look_from(work->map, eye, forward, 1.0f);
            needed = cast_view(work);
        }
    }
}

/* Returns whether any had a shadow. */
static bool clear_dirty_surfels(sgi_light_page *page)
{
    bool any = false;
    for (uint32_t left = page->dirty; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        uint32_t cleared = page->shadowed[i] & page->dirty_surfels[i];
        page->shadowed[i] ^= (uint16_t)cleared;
        any |= cleared != 0;
        for (; cleared; cleared &= cleared - 1)
            page->landings[i][__builtin_ctz(cleared)] &= ~(255u << 8 * SGI_HIDDEN_BYTE);
    }
    return any;
}

void sgi_body_shadows_cast(sgi_solver *solver, uint32_t light, sgi_body_map *map)
{
    const sgi_world *world = solver->world;
    sgi_light_state *state = &solver->lights.at[light];
    casting work = {.solver = solver, .state = state, .first_dirty = SGI_NONE, .map = map};
    for (uint32_t s = solver->transport->systems.count; s-- > 0;)
        if (state->parts[s].dirty) {
            state->parts[s].dirty = false;
            state->parts[s].next_dirty = work.first_dirty;
            work.first_dirty = s;
            SGI_FOR_EACH_PAGE (page, &solver->pool, state->parts[s].first_page)
                state->parts[s].changed |= clear_dirty_surfels(page);
        }
    state->shadow_triangles = 0;
    for (uint32_t i = 0;
         i < world->movers.count && work.first_dirty != SGI_NONE && state->lamp.casts_shadows;
         i++) {
        const sgi_caster *caster = &solver->casters.at[world->movers.at[i]];
        work.body = &world->bodies.at[world->movers.at[i]];
        if (caster->blocks && sgi_reaches(&world->reaches.at[light], &caster->now))
            cast_body(&work);
    }
    for (uint32_t s = work.first_dirty; s != SGI_NONE; s = state->parts[s].next_dirty)
        SGI_FOR_EACH_PAGE (page, &solver->pool, state->parts[s].first_page)
            page->dirty = 0;
}
