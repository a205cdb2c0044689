/* Traces the rays from which form factors are estimated, and keeps the surfel that each ends in.
 *
 * A gather point's rays are cosine-weighted, so the share of them that ends in a surfel is its form
 * factor (Malley 1988, "A Shading Method for Computer Generated Images"). A probe's are spread
 * evenly over the sphere. Each set also aims some rays at the small emitters, which is light
 * sampling. For any one emitter and set, only the kind of ray that lies the denser on it counts. */
#include "bake/radiosity/rays.h"

#include "bake/trace/sampling.h"
#include "format/octahedral.h"

/* In spacings. The search for a surfel on a hit's side of a wall goes this far, and counts a right
 * angle to the hit's face, or another material, as most of that. */
static const float SEARCH_SPACINGS = 2.2f;
/* The product of the cosines at the two ends of a ray, if each is a half. */
static const double TYPICAL_COSINES = 0.25;

enum { NEAR_SURFELS = 4, ORDER_COLUMNS = 16 };

typedef struct ray_tracing {
    const sgi_level *level;
    const sgi_tracer *tracer;
    sgi_ray_inputs in;
    sgi_point_tree surfel_tree;
    uint32_t per_set, sets_per_probe;
    sgi_gate_table gate_table;
    uint32_t *ends, *gates;
    uint16_t *sky_cells;
    sgi_aimed_ray *aimed;
    atomic_uint *hits;
    sgi_outlook *outlooks;
    vec3s *origins;
} ray_tracing;

/* ---- From a hit to its surfel ---- */

typedef struct surfel_search {
    const sgi_radiosity_surfel *surfels;
    sgi_hit_point point;
    float spacing;
} surfel_search;

static float mismatch_penalty(const void *context, uint32_t id)
{
    const surfel_search *search = context;
    const sgi_radiosity_surfel *surfel = &search->surfels[id];
    float turn = 1.0f - glms_vec3_dot(surfel->face_normal, search->point.face_normal);
    float other = surfel->slot == search->point.slot ? 0.0f : 1.0f;
    return SEARCH_SPACINGS * (fabsf(turn) + other) * search->spacing * search->spacing;
}

static bool reaches(const ray_tracing *work, vec3s origin, vec3s normal, uint32_t index)
{
    const sgi_radiosity_surfel *surfel = &work->in.surfels->at[index];
    return !sgi_wall_or_gate_parts(work->tracer, origin, normal, surfel->position,
                                   surfel->face_normal);
}

/* If a wall crosses a micropatch, a hit on it and its `owner` may lie in different rooms. Gives a
 * surfel in the hit's room, or SGI_RAY_LOST. */
static uint32_t surfel_on_side(const ray_tracing *work, const sgi_hit *hit, vec3s direction,
                               uint32_t owner)
{
    surfel_search search = {
        work->in.surfels->at, sgi_tracer_point(work->tracer, hit),
        sgi_spacing_on(work->in.surfels->patches, hit->renderer, hit->triangle)};
    vec3s normal = search.point.face_normal;
    vec3s origin = sgi_tracer_lift(work->tracer, search.point.position, normal);
    /* Back along the ray too: in a corner, a hit may lie within rounding of the other face. */
    origin = sgi_tracer_lift(work->tracer, origin, glms_vec3_negate(direction));
    if (reaches(work, origin, normal, owner))
        return owner;
    sgi_point_query query = {origin, SEARCH_SPACINGS * search.spacing, mismatch_penalty, &search};
    sgi_neighbor near[NEAR_SURFELS];
    uint32_t count = sgi_points_nearest(&work->surfel_tree, &query, NEAR_SURFELS, near);
    for (uint32_t i = 0; i < count; i++)
        if (near[i].id != owner && reaches(work, origin, normal, near[i].id))
            return near[i].id;
    return SGI_RAY_LOST;
}

/* Whether aimed rays account for a surfel as seen from `home`. On a square metre of emitter at a
 * distance d, there fall per_set * cosines / (pi d^2) ordinary rays and 1 / area_per_ray aimed
 * ones. The aimed ones count wherever they are more. */
static bool is_left_to_aim(const ray_tracing *work, uint32_t surfel, vec3s home)
{
    const sgi_small_emitters *emitters = work->in.emitters;
    const sgi_radiosity_surfel *target = &work->in.surfels->at[surfel];
    return emitters->patch_count && emitters->aimed_at[surfel] &&
           glms_vec3_distance2(target->position, home) >
               TYPICAL_COSINES * work->per_set * emitters->area_per_ray[target->slot] / SGI_PI;
}

/* Where a ray that has hit a face ends. Also counts the hit, unless it is a probe's: those crowd
 * round the probe, and a cluster would then overrate a beam that lands there. */
static uint32_t end_of_ray(ray_tracing *work, size_t ray, const sgi_hit *hit, vec3s home,
                           vec3s direction)
{
    const sgi_surfel_set *surfels = work->in.surfels;
    uint32_t patch = sgi_micropatch_of(surfels->patches, hit);
    if (patch == SGI_NONE) {
        /* The side was thought to be hidden. If it is double-sided, it does reflect. */
        uint32_t slot = sgi_tracer_slot(work->tracer, hit);
        return sgi_level_slot_material(work->level, slot)->double_sided ? SGI_RAY_LOST
                                                                        : SGI_RAY_BLACK;
    }
    uint32_t owner = surfels->owners[patch].surfel;
    uint32_t end =
        surfels->owners[patch].crossed ? surfel_on_side(work, hit, direction, owner) : owner;
    if (end == owner && ray < (size_t)work->in.points->count * work->per_set &&
        hit->distance > sgi_spacing_on(surfels->patches, hit->renderer, hit->triangle))
        atomic_fetch_add_explicit(&work->hits[patch], 1, memory_order_relaxed);
    return end != SGI_RAY_LOST && is_left_to_aim(work, end, home) ? SGI_RAY_LOST : end;
}

/* A hit just past a gate counts as before it, but its surfel may be of the room beyond. */
static bool slips_past_gate(const ray_tracing *work, vec3s origin, vec3s direction, float distance)
{
    return work->gates &&
           sgi_gate_between(work->tracer, origin, sgi_v3_madd(origin, direction, distance));
}

/* Traces and stores one ray. `home` is the position of its gather point or probe, so that a whole
 * set agrees on which emitters it leaves to aimed rays. Returns the ray's length. */
static float trace_ray(ray_tracing *work, size_t index, vec3s home, vec3s origin, vec3s direction)
{
    sgi_hit hit, caster;
    bool hits = sgi_tracer_hit(work->tracer, origin, direction, INFINITY, &hit), escapes = !hits;
    if (hits && !sgi_tracer_casts_shadows(work->tracer, &hit)) {
        escapes = !sgi_tracer_hit_caster(work->tracer, origin, direction, &caster);
        hit = !escapes && sgi_emitted_at(work->tracer, &caster) > sgi_emitted_at(work->tracer, &hit)
                  ? caster
                  : hit;
    }
    uint32_t gates = sgi_gate_table_cross(&work->gate_table, origin, direction,
                                          escapes ? INFINITY : hit.distance);
    if (!gates && hits && slips_past_gate(work, origin, direction, hit.distance))
        gates = SGI_NONE;
    work->sky_cells[index] = (uint16_t)sgi_sky_cell(direction);
    work->ends[index] = SGI_RAY_LOST;
    if (gates != SGI_NONE) {
        work->sky_cells[index] |= escapes ? SGI_RAY_ESCAPES : 0;
        work->ends[index] = hits ? end_of_ray(work, index, &hit, home, direction) : SGI_RAY_BLACK;
    }
    if (work->gates)
        work->gates[index] = gates;
    return hits ? hit.distance : INFINITY;
}

/* ---- Aimed rays ---- */

/* To a point of the small emitters. If `from` has no normal, it is a probe. */
static sgi_aimed_ray aim_ray(const ray_tracing *work, vec3s home, const sgi_sample_point *from,
                             vec2s square)
{
    const sgi_small_emitters *emitters = work->in.emitters;
    uint32_t patch =
        emitters->patches[sgi_pick_weighted(emitters->ray_sums, emitters->patch_count, &square.x)];
    uint32_t surfel = work->in.surfels->owners[patch].surfel;
    const sgi_aimed_ray miss = {SGI_RAY_LOST, 0, 0.0f};
    if (!is_left_to_aim(work, surfel, home))
        return miss;
    sgi_hit hit = sgi_micropatch_point(work->in.surfels->patches, patch, square);
    sgi_sample_point to = sgi_sample_point_at(work->tracer, &hit);
    vec3s offset = glms_vec3_sub(to.position, from->position);
    vec3s direction = sgi_unit_or(offset, offset);
    bool is_probe = glms_vec3_norm2(from->normal) == 0.0f;
    float cosine = is_probe ? SGI_PROBE_COSINE : glms_vec3_dot(direction, from->normal);
    float facing = -glms_vec3_dot(direction, to.face_normal);
    float distance = glms_vec3_norm(offset);
    if (cosine <= 0.0f || facing <= 0.0f || !sgi_tracer_is_solid(work->tracer, &hit) ||
        sgi_tracer_shadowed(work->tracer, from->position, direction, distance))
        return miss;
    float area = emitters->area_per_ray[work->in.surfels->at[surfel].slot];
    if (work->in.surfels->owners[patch].crossed)
        surfel = surfel_on_side(work, &hit, direction, surfel);
    if (surfel == SGI_RAY_LOST || !emitters->aimed_at[surfel])
        return miss;
    /* A form factor is at most 1, however short the ray is. */
    float form_factor = area * facing * cosine / fmaxf(SGI_PI * distance * distance, area);
    uint32_t gates = sgi_gate_table_cross(&work->gate_table, from->position, direction, distance);
    return gates == SGI_NONE ||
                   (!gates && slips_past_gate(work, from->position, direction, distance))
               ? miss
               : (sgi_aimed_ray){surfel, gates, form_factor * (float)work->per_set};
}

static void aim_set(ray_tracing *work, uint32_t set, vec3s home, const sgi_sample_point *samples,
                    uint32_t count)
{
    uint32_t seed = sgi_hash(~(uint64_t)set);
    for (uint32_t i = 0; work->aimed && i < SGI_AIMED_RAYS; i++)
        work->aimed[(size_t)set * SGI_AIMED_RAYS + i] =
            aim_ray(work, home, &samples[i * count / SGI_AIMED_RAYS], sgi_sobol(i, seed));
}

/* ---- Sets ---- */

/* Sobol's points have one in each box of a grid. Tracing them box by box, to and fro, keeps
 * consecutive rays in the same part of the scene, and so in the cache. */
static void order_rays(uint32_t count, uint32_t seed, uint16_t *order)
{
    uint32_t rows = count / ORDER_COLUMNS;
    for (uint32_t i = 0; i < count; i++) {
        vec2s square = sgi_sobol(i, seed);
        uint32_t row = (uint32_t)(square.y * (float)rows);
        uint32_t column = (uint32_t)(square.x * ORDER_COLUMNS);
        order[row * ORDER_COLUMNS + (row % 2 ? ORDER_COLUMNS - 1 - column : column)] = (uint16_t)i;
    }
}

static void trace_gather_point(void *context, uint32_t index)
{
    ray_tracing *work = context;
    const sgi_gather_point *point = &work->in.points->at[index];
    sgi_sample_point samples[SGI_TEXEL_SAMPLES];
    uint32_t count = sgi_gather_point_samples(work->tracer, work->in.coverage, point, samples);
    uint32_t rays = work->per_set, seed = sgi_hash(index);
    uint16_t order[SGI_MAX_SET_RAYS] = {0};
    order_rays(rays, seed, order);
    sgi_axes axes = sgi_axes_about(point->anchor.normal);
    sgi_outlook outlook = {.sky = 0.0f};
    for (uint32_t i = 0; i < rays; i++) {
        const sgi_sample_point *from = &samples[order[i] * count / rays];
        vec3s direction = sgi_cosine_direction(&axes, from->face_normal, sgi_sobol(order[i], seed));
        float length =
            trace_ray(work, (size_t)index * rays + i, point->position, from->position, direction);
        outlook.bent_normal = sgi_v3_madd(outlook.bent_normal, direction,
                                          sgi_openness(length, point->size) / (float)rays);
        outlook.sky += length == INFINITY ? 1.0f / (float)rays : 0.0f;
    }
    work->outlooks[index] = outlook;
    for (uint32_t i = 0; i < SGI_TEXEL_SAMPLES; i++)
        work->origins[(size_t)index * SGI_TEXEL_SAMPLES + i] =
            samples[i * count / SGI_TEXEL_SAMPLES].position;
    aim_set(work, index, point->position, samples, count);
}

/* A probe's sets are bands of one Fibonacci lattice on the sphere. */
static void trace_probe_set(void *context, uint32_t index)
{
    ray_tracing *work = context;
    const double golden = 0.6180339887498949;
    uint32_t rays = work->per_set, sets = work->sets_per_probe;
    uint32_t set = work->in.points->count + index;
    sgi_sample_point probe = {.position = sgi_v3(work->level->probes.positions.at[index / sets].v)};
    for (uint32_t i = 0; i < rays; i++) {
        uint32_t point = index % sets * rays + i;
        double turns = golden * point;
        vec2s square = {
            {((float)point + 0.5f) / (float)(sets * rays), (float)(turns - floor(turns))}};
        trace_ray(work, (size_t)set * rays + i, probe.position, probe.position,
                  sgi_sphere_direction(square));
    }
    aim_set(work, set, probe.position, &probe, 1);
}

static bool allocate_rays(sgi_heap *heap, size_t sets, ray_tracing *work)
{
    const sgi_surfel_set *surfels = work->in.surfels;
    bool aims = work->in.emitters->patch_count > 0;
    work->ends = SGI_NEW(heap, uint32_t, sets * work->per_set);
    work->sky_cells = SGI_NEW(heap, uint16_t, sets * work->per_set);
    work->aimed = aims ? SGI_NEW(heap, sgi_aimed_ray, sets * SGI_AIMED_RAYS) : NULL;
    work->hits = SGI_NEW(heap, atomic_uint, surfels->patches->count);
    work->gates = work->gate_table.slots ? SGI_NEW(heap, uint32_t, sets * work->per_set) : NULL;
    work->outlooks = SGI_NEW(heap, sgi_outlook, work->in.points->count);
    work->origins = SGI_NEW(heap, vec3s, (size_t)work->in.points->count * SGI_TEXEL_SAMPLES);
    return work->ends && work->sky_cells && (work->aimed || !aims) && work->hits &&
           (work->gates || !work->gate_table.slots) && work->outlooks && work->origins &&
           SGI_RESIZE(heap, work->surfel_tree.points, surfels->count);
}

sgi_result sgi_gather_rays_trace(sgi_baking *baking, float share, const sgi_ray_inputs *in,
                                 sgi_gather_rays *out)
{
    uint32_t points = in->points->count, probes = baking->level->probes.positions.count;
    ray_tracing work = {baking->level, baking->tracer, *in,
                        .sets_per_probe = sgi_quality_probe_sets(probes)};
    uint32_t sets = points + probes * work.sets_per_probe;
    work.per_set = sgi_quality_set_rays(in->quality, sets);
    if (!sgi_gate_table_init(&work.gate_table, baking) ||
        !allocate_rays(&baking->scratch, sets, &work))
        return SGI_OUT_OF_MEMORY(baking->error);
    for (uint32_t s = 0; s < in->surfels->count; s++)
        work.surfel_tree.points.at[s] = (sgi_point){in->surfels->at[s].position, s};
    SGI_TRY(sgi_point_tree_build(&work.surfel_tree, baking));

    float of_points = share * (float)points / (float)SGI_MAX(sets, 1u);
    SGI_TRY(
        sgi_for_each(baking, of_points, points, SGI_GRAIN_MANY_RAYS, trace_gather_point, &work));
    SGI_TRY(sgi_for_each(baking, share - of_points, sets - points, SGI_GRAIN_MANY_RAYS,
                         trace_probe_set, &work));
    sgi_point_tree_free(&work.surfel_tree, &baking->scratch);
    *out = (sgi_gather_rays){.per_set = work.per_set,
                             .sets = sets,
                             .first_probe_set = points,
                             .sets_per_probe = work.sets_per_probe,
                             .ends = work.ends,
                             .sky_cells = work.sky_cells,
                             .aimed = work.aimed,
                             .hits = work.hits,
                             .gates = work.gates,
                             .gate_table = work.gate_table,
                             .outlooks = work.outlooks,
                             .origins = work.origins};
    return SGI_OK;
}
