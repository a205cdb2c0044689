/* The proxies' life. A body that moves is placed and lit in the same solve. Resting bodies are lit
 * again when anything else has changed, each from the light that the others had before, until no
 * light changes any more. */
#include "lighting/bodies/lighter.h"

#include "lighting/interface.h"

enum {
    SPARE_FITS = 64, /* that no body uses, kept for what comes back */
    JOB_BODIES = 2,
    /* A solve lights this many resting bodies, or this share of them if that is more. */
    RESTING_TURN = 32,
    RESTING_PERIOD = 8
};

/* A resting body keeps its light until that is off by this share: half of a texel's last bit. */
static const float SETTLED_SHINE = 1e-3f;
/* While others move, the level bounces a resting body's light anew once it is off by this share. */
static const float BOUNCED_SHINE = 0.03f;
/* Radiance counts as at least this, so that a fading light ends. */
static const float DARK_RADIANCE = 1e-4f;

const sgi_proxy_kernels *sgi_proxy_kernels_for(sgi_isa isa)
{
    return SGI_KERNEL_PICK(isa, sgi_proxy_gather);
}

/* ---- Room ---- */

static bool grow_set(sgi_proxy_set *set, sgi_heap *heap, uint32_t count)
{
    uint32_t had = set->ranges.count;
    if (!SGI_RESERVE(heap, set->bodies, count) ||
        !SGI_RESIZE(heap, set->ranges, (count + SGI_BOX_BATCH - 1) / SGI_BOX_BATCH))
        return false;
    for (sgi_range_batch *batch = set->ranges.at + had; batch < SGI_END(set->ranges); batch++)
        for (int lane = 0; lane < SGI_BOX_BATCH; lane++)
            batch->radius[lane] = batch->range[lane] = -1.0f;
    return SGI_RESIZE(heap, set->bodies, count);
}

/* A body keeps the most parts that it ever had room for. */
static bool grow_parts(sgi_body_proxies *proxies, sgi_heap *heap, uint32_t count)
{
    sgi_proxy *parts = count > proxies->capacity ? SGI_NEW(heap, sgi_proxy, count) : proxies->parts;
    if (parts == proxies->parts || !parts)
        return count <= proxies->capacity;
    if (proxies->capacity)
        memcpy(parts, proxies->parts, proxies->capacity * sizeof *parts);
    sgi_free(heap, proxies->parts);
    proxies->parts = parts;
    proxies->capacity = count;
    return true;
}

static void keep_range(sgi_proxy_set *set, uint32_t mover)
{
    const sgi_body_proxies *proxies = &set->bodies.at[mover];
    sgi_range_batch *batch = &set->ranges.at[mover / SGI_BOX_BATCH];
    const uint32_t lane = mover % SGI_BOX_BATCH;
    set->active += (uint32_t)(proxies->part_count > 0) - (uint32_t)(batch->radius[lane] >= 0.0f);
    for (int c = 0; c < 3; c++)
        batch->center[c][lane] = proxies->whole.center[c];
    batch->radius[lane] = proxies->part_count ? proxies->radius : -1.0f;
    batch->range[lane] =
        proxies->part_count ? sqrtf(proxies->strength / SGI_LEAST_BODY_SHARE) : -1.0f;
}

/* `to` has room. */
static void copy_body(sgi_proxy_set *to, const sgi_proxy_set *from, uint32_t mover)
{
    sgi_body_proxies *body = &to->bodies.at[mover], copy = from->bodies.at[mover];
    if (copy.part_count)
        memcpy(body->parts, copy.parts, copy.part_count * sizeof *copy.parts);
    copy.parts = body->parts;
    copy.capacity = body->capacity;
    *body = copy;
    keep_range(to, mover);
}

/* ---- Fits ---- */

static uint64_t key_of(const sgi_body_lighter *lighter, const sgi_body *body)
{
    const sgi_geometry *level = &lighter->world->level->geometry;
    uint64_t own = 0;
    uint64_t *key =
        body->geometry == level ? &lighter->mesh_keys[body->mesh - level->meshes.at] : &own;
    *key = *key ? *key : sgi_mesh_key(body->geometry, body->mesh);
    return sgi_fit_key(lighter->world, body, *key);
}

static sgi_body_fit *find_fit(sgi_body_lighter *lighter, const sgi_body *body)
{
    const uint64_t key = key_of(lighter, body) | 1;
    uint32_t spares = 0, oldest = 0;
    for (uint32_t i = lighter->fits.count; i-- > 0;) {
        if (lighter->fits.at[i]->key == key)
            return lighter->fits.at[i];
        spares += !lighter->fits.at[i]->users;
        oldest = lighter->fits.at[i]->users ? oldest : i;
    }
    if (!SGI_RESERVE(lighter->heap, lighter->fits, (size_t)lighter->fits.count + 1))
        return NULL;
    sgi_body_fit **fits = lighter->fits.at;
    sgi_body_fit *fit =
        spares < SPARE_FITS ? SGI_NEW(lighter->heap, sgi_body_fit, 1) : fits[oldest];
    if (!fit)
        return NULL;
    if (spares >= SPARE_FITS)
        memmove(fits + oldest, fits + oldest + 1,
                (--lighter->fits.count - oldest) * sizeof(void *));
    fits[lighter->fits.count++] = fit;
    fit->key = sgi_body_fit_make(fit, lighter->world, body, lighter->heap) ? key : 0;
    return fit->key ? fit : NULL;
}

/* The slot of an added body may hold any other later. */
static bool make_room_for_parts(sgi_body_lighter *lighter, uint32_t mover, uint32_t count)
{
    sgi_mover_state *state = &lighter->movers.at[mover];
    if (count <= lighter->solved.bodies.at[mover].capacity)
        return true;
    if (lighter->world->movers.at[mover] >= lighter->world->level->renderers.count)
        count = lighter->most_added_parts = SGI_MAX(lighter->most_added_parts, count);
    sgi_part_state *parts = SGI_NEW(lighter->heap, sgi_part_state, count);
    if (!parts)
        return false;
    sgi_free(lighter->heap, state->parts);
    state->parts = parts;
    return grow_parts(&lighter->published.bodies.at[mover], lighter->heap, count) &&
           grow_parts(&lighter->solved.bodies.at[mover], lighter->heap, count);
}

static bool fit_mover(sgi_body_lighter *lighter, uint32_t mover)
{
    const sgi_body *body = &lighter->world->bodies.at[lighter->world->movers.at[mover]];
    sgi_mover_state *state = &lighter->movers.at[mover];
    if (state->fitted == body->setup_revision)
        return true;
    if (state->fit)
        state->fit->users--;
    state->fit = NULL;
    sgi_body_fit *fit = body->mesh ? find_fit(lighter, body) : NULL;
    if (body->mesh && !fit)
        return false;
    if (fit && !make_room_for_parts(lighter, mover, fit->part_count))
        return false;
    if (fit)
        fit->users++;
    state->fit = fit;
    state->fitted = body->setup_revision;
    state->placed = false;
    /* A solve may have passed it over, for want of a fit. */
    lighter->solved.seen = SGI_MIN(lighter->solved.seen, body->revision - 1);
    lighter->published.seen = SGI_MIN(lighter->published.seen, lighter->solved.seen);
    return true;
}

static bool make_room(sgi_body_lighter *lighter)
{
    const sgi_world *world = lighter->world;
    sgi_heap *heap = lighter->heap;
    const uint32_t had = lighter->movers.count, count = world->movers.count;
    if (!lighter->mesh_keys)
        lighter->mesh_keys = SGI_NEW(heap, uint64_t, world->level->geometry.meshes.count);
    lighter->has_walls =
        lighter->has_walls || sgi_flat_walls_find(&lighter->walls, world->level, heap);
    lighter->solved.walls = lighter->published.walls = &lighter->walls;
    if (!lighter->mesh_keys || !lighter->has_walls || !SGI_RESERVE(heap, lighter->due, count) ||
        !SGI_RESERVE(heap, lighter->mover_of, world->bodies.count) ||
        !grow_set(&lighter->solved, heap, count) || !grow_set(&lighter->published, heap, count) ||
        !SGI_RESIZE(heap, lighter->movers, count))
        return false;
    lighter->mover_of.count = world->bodies.count;
    for (uint32_t i = had; i < count; i++)
        lighter->mover_of.at[world->movers.at[i]] = i;
    return true;
}

bool sgi_lighter_prepare(sgi_body_lighter *lighter)
{
    const sgi_world *world = lighter->world;
    if (lighter->movers.count < world->movers.count && !make_room(lighter))
        return false;
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, lighter->prepared); i != SGI_NONE;
         i = sgi_changed_body(world, i, lighter->prepared))
        if (!fit_mover(lighter, lighter->mover_of.at[i]))
            return false;
    lighter->prepared = world->revision;
    return true;
}

static const sgi_body_fit *fit_of(const sgi_body_lighter *lighter, uint32_t mover)
{
    const sgi_mover_state *state = &lighter->movers.at[mover];
    const sgi_body *body = &lighter->world->bodies.at[lighter->world->movers.at[mover]];
    return state->fitted == body->setup_revision ? state->fit : NULL;
}

/* ---- Placing ---- */

static void note_change(sgi_body_lighter *lighter, uint32_t mover)
{
    const sgi_body_proxies *proxies = &lighter->solved.bodies.at[mover];
    const uint32_t room = SGI_COUNT_OF(lighter->changes);
    if (!proxies->part_count || proxies->bouncing == 0.0f)
        return;
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, sgi_v3(proxies->whole.center));
    box = sgi_bounds_grown(&box, proxies->radius + sqrtf(proxies->strength / SGI_LEAST_BODY_SHARE));
    if (lighter->change_count < room)
        lighter->changes[lighter->change_count++] = box;
    else
        sgi_box_merge(&lighter->changes[mover % room], &box);
}

static void paint(sgi_mover_state *state, const sgi_body *body)
{
    for (uint32_t i = 0; i < state->fit->part_count; i++) {
        memset(state->parts[i].albedo, 0, sizeof state->parts[i].albedo);
        memset(state->parts[i].emission, 0, sizeof state->parts[i].emission);
    }
    for (const sgi_part_tint *tint = state->fit->tints.at; tint < SGI_END(state->fit->tints);
         tint++) {
        sgi_part_state *part = &state->parts[tint->part];
        const sgi_slot_colors *colors = &body->colors[tint->submesh];
        for (int f = 0; f < SGI_FACES; f++) {
            part->albedo[f] = glms_vec3_clamp(
                glms_vec3_muladd(tint->albedo[f], sgi_v3(colors->base_color), part->albedo[f]),
                0.0f, 1.0f);
            part->emission[f] =
                glms_vec3_muladd(tint->emission[f], sgi_v3(colors->emission), part->emission[f]);
        }
    }
}

static void place_job(void *context, uint32_t job, uint32_t worker)
{
    (void)worker;
    const sgi_body_lighter *lighter = context;
    for (uint32_t i = job * JOB_BODIES; i < SGI_MIN((job + 1) * JOB_BODIES, lighter->due.count);
         i++) {
        const uint32_t mover = lighter->due.at[i], body = lighter->world->movers.at[mover];
        sgi_body_proxies *proxies = &lighter->solved.bodies.at[mover];
        sgi_proxies_pose(proxies, fit_of(lighter, mover), lighter->world, body);
        if (!proxies->part_count)
            continue;
        paint(&lighter->movers.at[mover], &lighter->world->bodies.at[body]);
        /* It casts shadows on the others before it has been lit. */
        if (proxies->strength == 0.0f && lighter->world->bodies.at[body].blocks_light) {
            proxies->hiding = 1.0f;
            sgi_proxies_weigh(proxies, &lighter->movers.at[mover]);
        }
    }
}

static void run_on_due(sgi_body_lighter *lighter, sgi_job_fn *job)
{
    if (lighter->due.count)
        sgi_jobs_run(lighter->jobs, (lighter->due.count + JOB_BODIES - 1) / JOB_BODIES, job,
                     lighter);
}

/* What is new in a slot starts with no light, not with that of what was there before. */
static void forget_light(sgi_body_proxies *proxies)
{
    proxies->whole.shine = (sgi_proxy_shine){0};
    for (uint32_t i = 0; i < proxies->capacity; i++)
        proxies->parts[i].shine = (sgi_proxy_shine){0};
    proxies->strength = proxies->hiding = proxies->bouncing = 0.0f;
}

void sgi_lighter_place(sgi_body_lighter *lighter)
{
    const sgi_world *world = lighter->world;
    const uint64_t seen = lighter->solved.seen;
    if (seen == world->revision)
        return;
    lighter->due.count = 0;
    for (uint32_t i = sgi_changed_body(world, SGI_NONE, seen); i != SGI_NONE;
         i = sgi_changed_body(world, i, seen)) {
        if (i >= lighter->mover_of.count)
            continue;
        const uint32_t mover = lighter->mover_of.at[i];
        sgi_mover_state *state = &lighter->movers.at[mover];
        note_change(lighter, mover);
        if (!state->placed)
            forget_light(&lighter->solved.bodies.at[mover]);
        state->placed = state->moved = state->changed = true;
        lighter->due.at[lighter->due.count++] = mover;
    }
    run_on_due(lighter, place_job);
    for (uint32_t i = 0; i < lighter->due.count; i++) {
        keep_range(&lighter->solved, lighter->due.at[i]);
        note_change(lighter, lighter->due.at[i]);
    }
    lighter->solved.seen = world->revision;
    lighter->unpublished |= lighter->due.count > 0;
    lighter->epoch++;
    lighter->settled = false;
}

/* ---- Lighting ---- */

static void shine_job(void *context, uint32_t job, uint32_t worker)
{
    (void)worker;
    const sgi_body_lighter *lighter = context;
    for (uint32_t i = job * JOB_BODIES; i < SGI_MIN((job + 1) * JOB_BODIES, lighter->due.count);
         i++)
        sgi_proxies_shine(lighter, lighter->due.at[i]);
}

static float difference(const sgi_proxy_shine *a, const sgi_proxy_shine *b)
{
    float scale = DARK_RADIANCE + a->behind[0], most = 0.0f;
    for (int i = 0; i < 3 * SGI_FACES; i++) {
        scale = glm_max(scale, a->radiance[i / 3][i % 3]);
        most = glm_max(most, fabsf(a->radiance[i / 3][i % 3] - b->radiance[i / 3][i % 3]));
    }
    for (int i = 0; i < 9; i++)
        most = glm_max(most, fabsf(a->behind[i] - b->behind[i]));
    for (int c = 0; c < 3; c++)
        most = glm_max(most, fabsf(a->hue[c] - b->hue[c]) * a->behind[0]);
    return most / scale;
}

/* A door that the level's light already counts as shut hides nothing more. */
static bool take_light(sgi_body_lighter *lighter, uint32_t mover, bool others_move)
{
    const sgi_world *world = lighter->world;
    const uint32_t body = world->movers.at[mover];
    sgi_body_proxies *proxies = &lighter->solved.bodies.at[mover];
    sgi_mover_state *state = &lighter->movers.at[mover];
    float hiding = world->bodies.at[body].blocks_light
                       ? 1.0f - sgi_door_weight(world->doors, world, body)
                       : 0.0f;
    float change = state->moved || hiding != proxies->hiding ? 1.0f : 0.0f;
    for (uint32_t i = 0; i < proxies->part_count && change < BOUNCED_SHINE; i++)
        change = glm_max(change, difference(&proxies->parts[i].shine, &state->parts[i].next));
    state->moved = false;
    state->lit = lighter->epoch;
    if (change <= SETTLED_SHINE)
        return false;
    state->unbounced += change;
    const bool bounce = !others_move || state->unbounced >= BOUNCED_SHINE;
    if (bounce)
        note_change(lighter, mover);
    proxies->hiding = hiding;
    proxies->whole.shine = state->next;
    for (uint32_t i = 0; i < proxies->part_count; i++)
        proxies->parts[i].shine = state->parts[i].next;
    sgi_proxies_weigh(proxies, state);
    keep_range(&lighter->solved, mover);
    if (bounce) {
        note_change(lighter, mover);
        state->unbounced = 0.0f;
    }
    return lighter->unpublished = state->changed = true;
}

/* Returns whether any body had light that the level has yet to bounce. */
static bool bounce_the_rest(sgi_body_lighter *lighter)
{
    bool any = false;
    for (uint32_t i = 0; i < lighter->movers.count; i++)
        if (lighter->movers.at[i].unbounced > 0.0f) {
            note_change(lighter, i);
            lighter->movers.at[i].unbounced = 0.0f;
            any |= lighter->solved.bodies.at[i].bouncing > 0.0f;
        }
    return any;
}

/* Returns whether any has to wait. */
static bool list_due(sgi_body_lighter *lighter, bool settling)
{
    const uint32_t count = lighter->movers.count, first = lighter->turn;
    uint32_t turns = settling ? count : SGI_MAX((uint32_t)RESTING_TURN, count / RESTING_PERIOD);
    bool waiting = false;
    lighter->due.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t mover = first + i - (first + i < count ? 0 : count);
        const sgi_mover_state *state = &lighter->movers.at[mover];
        if (state->lit == lighter->epoch || !lighter->solved.bodies.at[mover].part_count)
            continue;
        if (state->moved || turns)
            lighter->due.at[lighter->due.count++] = mover;
        else
            waiting = true;
        if (!state->moved && turns && !--turns)
            lighter->turn = mover + 1;
    }
    return waiting;
}

void sgi_lighter_shine(sgi_body_lighter *lighter, const sgi_indirect_light *light,
                       bool light_changed, bool settling)
{
    if (lighter->settled && !light_changed)
        return;
    lighter->epoch += light_changed;
    lighter->light = light;
    bool waiting = list_due(lighter, settling), moving = false;
    run_on_due(lighter, shine_job);
    for (uint32_t i = 0; i < lighter->due.count && !settling; i++)
        moving |= lighter->movers.at[lighter->due.at[i]].moved;
    bool changed = !moving && bounce_the_rest(lighter);
    for (uint32_t i = 0; i < lighter->due.count; i++)
        changed |= take_light(lighter, lighter->due.at[i], moving);
    lighter->epoch += changed;
    lighter->settled = !waiting && !changed;
}

/* ---- Publishing ---- */

bool sgi_lighter_publish(sgi_body_lighter *lighter)
{
    const bool any = lighter->unpublished;
    for (uint32_t i = 0; i < lighter->movers.count && any; i++) {
        if (lighter->movers.at[i].changed)
            copy_body(&lighter->published, &lighter->solved, i);
        lighter->movers.at[i].changed = false;
    }
    lighter->published.seen = lighter->solved.seen;
    lighter->unpublished = false;
    return any;
}

/* It reads nothing that a solve writes. */
const sgi_proxy_set *sgi_lighter_current(const sgi_body_lighter *lighter, sgi_proxy_set *own,
                                         sgi_heap *heap)
{
    const sgi_world *world = lighter->world;
    const sgi_proxy_set *published = &lighter->published;
    if (!published->active || sgi_changed_body(world, SGI_NONE, published->seen) == SGI_NONE)
        return published;
    if (!grow_set(own, heap, published->bodies.count))
        return NULL;
    own->walls = published->walls;
    for (uint32_t i = 0; i < lighter->movers.count; i++) {
        const uint32_t body = world->movers.at[i];
        sgi_body_proxies *proxies = &own->bodies.at[i];
        if (!grow_parts(proxies, heap, published->bodies.at[i].capacity))
            return NULL;
        copy_body(own, published, i);
        if (world->bodies.at[body].placement <= published->seen)
            continue;
        bool is_lit =
            proxies->part_count && world->bodies.at[body].setup_revision <= published->seen;
        sgi_proxies_pose(proxies, is_lit ? fit_of(lighter, i) : NULL, world, body);
        keep_range(own, i);
    }
    return own;
}
