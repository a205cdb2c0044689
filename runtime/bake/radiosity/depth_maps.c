/* Traces a small octahedral depth map from each surfel, as Majercik et al. 2019 do from each probe
 * ("Dynamic Diffuse Global Illumination with Ray-Traced Irradiance Fields"). A lamp that is farther
 * away than the depths around its direction is in shadow.
 *
 * So coarse a map would leak light round the edges of walls. Each group therefore also lists the
 * triangles that most of its rays meet, and the solver tests those exactly. */
#include "bake/radiosity/depth_maps.h"

#include "bake/trace/sampling.h"
#include "format/octahedral.h"
#include "format/radiosity_codecs.h"

enum {
    GROUP_RAYS = SGI_DEPTH_MAP_BINS * SGI_BATCH,
    TALLY_SLOTS = 8192,  /* a power of two, above GROUP_RAYS */
    OCCLUDER_RAYS = 24,  /* make a triangle an occluder: about a hundredth of a group's view */
    LARGE_OCCLUDER = 32, /* in surfels; such a triangle counts however little of it is seen */
    MAX_PASSES = 16      /* through faces that cast no shadow */
};

typedef struct face_tally {
    uint32_t renderer, triangle;
    uint16_t rays;
    bool is_occluder;
} face_tally;

/* Ray `bin * SGI_BATCH + lane` is a bin of a surfel. */
typedef struct group_rays {
    face_tally faces[TALLY_SLOTS]; /* a hash table */
    uint16_t face_of[GROUP_RAYS];  /* TALLY_SLOTS: none */
    uint8_t depths[GROUP_RAYS];
} group_rays;

typedef struct depth_tracing {
    const sgi_level *level;
    const sgi_tracer *tracer;
    const sgi_surfel_set *surfels;
    const sgi_system_layout *layout;
    vec3s directions[SGI_DEPTH_MAP_BINS];
    group_rays *scratch; /* one a worker */
    sgi_depth_maps *maps;
    sgi_surroundings *surroundings;
    face_tally (*occluders)[SGI_MAX_GROUP_OCCLUDERS]; /* of each group */
} depth_tracing;

static bool find_caster(const depth_tracing *work, vec3s origin, vec3s direction, sgi_hit *hit)
{
    vec3s from = origin;
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        if (!sgi_tracer_hit(work->tracer, from, direction, INFINITY, hit))
            return false;
        hit->distance += glms_vec3_distance(from, origin);
        if (!work->level->renderers.at[hit->renderer].no_shadows)
            return true;
        from =
            sgi_tracer_lift(work->tracer, sgi_v3_madd(origin, direction, hit->distance), direction);
    }
    return false;
}

static uint16_t tally_face(group_rays *rays, const sgi_hit *hit)
{
    const uint32_t primes[2] = {0x9e3779b1u, 0x85ebca6bu};
    for (uint32_t slot = (hit->triangle * primes[0] + hit->renderer * primes[1]) >> 16;; slot++) {
        face_tally *face = &rays->faces[slot % TALLY_SLOTS];
        if (face->rays && (face->renderer != hit->renderer || face->triangle != hit->triangle))
            continue;
        *face = (face_tally){hit->renderer, hit->triangle, (uint16_t)(face->rays + 1), false};
        return (uint16_t)(slot % TALLY_SLOTS);
    }
}

/* Also adds the ray to `sums`. Returns its weight there. */
static float trace_bin(const depth_tracing *work, const sgi_radiosity_surfel *surfel, uint32_t ray,
                       group_rays *rays, sgi_surroundings *sums)
{
    vec3s direction = work->directions[ray / SGI_BATCH];
    if (glms_vec3_dot(direction, surfel->face_normal) < SGI_LOWEST_BIN)
        return 0.0f;
    direction = sgi_above_plane(direction, surfel->face_normal);
    float weight = glms_vec3_dot(direction, surfel->face_normal);
    sgi_hit hit;
    if (find_caster(work, surfel->position, direction, &hit)) {
        float radii = hit.distance * sqrtf(SGI_PI) / surfel->spacing;
        rays->depths[ray] = sgi_depth_encode(radii);
        rays->face_of[ray] = tally_face(rays, &hit);
    } else {
        hit.distance = INFINITY;
        rays->depths[ray] = SGI_DEPTH_OPEN;
        sums->sky += weight;
    }
    sums->bent_normal = sgi_v3_madd(sums->bent_normal, direction,
                                    weight * sgi_openness(hit.distance, surfel->spacing));
    sums->log_depth += weight * rays->depths[ray] / SGI_DEPTH_STEPS_PER_OCTAVE;
    return weight;
}

static bool can_be_occluder(const depth_tracing *work, const face_tally *face)
{
    if (!face->rays)
        return false;
    sgi_hit hit = {.renderer = face->renderer, .triangle = face->triangle};
    float spacing = sgi_spacing_on(work->surfels->patches, face->renderer, face->triangle);
    vec3s corners[3];
    sgi_tracer_corners(work->tracer, face->renderer, face->triangle, corners);
    return (face->rays >= OCCLUDER_RAYS ||
            sgi_triangle_area(corners) > LARGE_OCCLUDER * spacing * spacing) &&
           sgi_level_slot_material(work->level, sgi_tracer_slot(work->tracer, &hit))->alpha_mode ==
               SGI_ALPHA_OPAQUE;
}

/* The faces that most rays met, most first. */
static void choose_occluders(const depth_tracing *work, group_rays *rays,
                             face_tally occluders[SGI_MAX_GROUP_OCCLUDERS])
{
    face_tally *best[SGI_MAX_GROUP_OCCLUDERS + 1];
    uint32_t count = 0;
    for (face_tally *face = rays->faces; face < rays->faces + TALLY_SLOTS; face++) {
        if (!can_be_occluder(work, face))
            continue;
        uint32_t at = count;
        for (; at && best[at - 1]->rays < face->rays; at--)
            best[at] = best[at - 1];
        best[at] = face;
        count += count < SGI_MAX_GROUP_OCCLUDERS;
    }
    for (uint32_t i = 0; i < count; i++) {
        best[i]->is_occluder = true;
        occluders[i] = *best[i];
    }
}

static void trace_group(void *context, uint32_t group, uint32_t worker)
{
    depth_tracing *work = context;
    group_rays *rays = &work->scratch[worker];
    const uint32_t *surfels;
    uint32_t count = sgi_group_surfels(work->layout, group, &surfels);
    sgi_surroundings sums[SGI_BATCH] = {0};
    float totals[SGI_BATCH] = {0};
    memset(rays, 0, sizeof *rays);
    for (uint32_t ray = 0; ray < GROUP_RAYS; ray++) {
        uint32_t lane = ray % SGI_BATCH;
        rays->face_of[ray] = TALLY_SLOTS;
        if (lane < count)
            totals[lane] +=
                trace_bin(work, &work->surfels->at[surfels[lane]], ray, rays, &sums[lane]);
    }
    for (uint32_t lane = 0; lane < count; lane++)
        work->surroundings[(size_t)group * SGI_BATCH + lane] =
            (sgi_surroundings){glms_vec3_divs(sums[lane].bent_normal, totals[lane]),
                               sums[lane].sky / totals[lane], sums[lane].log_depth / totals[lane]};
    choose_occluders(work, rays, work->occluders[group]);
    for (uint32_t ray = 0; ray < GROUP_RAYS; ray++) {
        uint32_t face = rays->face_of[ray], byte = rays->depths[ray];
        if (face < TALLY_SLOTS && rays->faces[face].is_occluder)
            byte |= SGI_DEPTH_HITS_OCCLUDER;
        sgi_depth_put(&work->maps[group], ray % SGI_BATCH, ray / SGI_BATCH, byte);
    }
}

static sgi_occluder_triangle triangle_of(const sgi_tracer *tracer, const face_tally *face)
{
    vec3s corners[3];
    sgi_occluder_triangle triangle;
    sgi_tracer_corners(tracer, face->renderer, face->triangle, corners);
    for (int i = 0; i < 3; i++)
        sgi_v3_store(triangle.corners[i], corners[i]);
    vec3s normal = glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]),
                                   glms_vec3_sub(corners[2], corners[0]));
    sgi_v3_store(triangle.normal, sgi_unit_or(normal, glms_vec3_zero()));
    return triangle;
}

/* Each triangle is stored once, however many groups list it. */
static bool list_occluders(sgi_baking *baking, const depth_tracing *work, sgi_surfel_depths *out)
{
    sgi_heap *lasting = sgi_level_heap(baking);
    const uint32_t *first_triangles = work->surfels->patches->first_triangles;
    sgi_range *ranges = SGI_NEW(&baking->scratch, sgi_range, work->layout->group_count);
    /* For each static triangle, one more than its index among the stored ones, or 0. */
    uint32_t *stored = SGI_NEW(&baking->scratch, uint32_t, work->level->header.at->triangles);
    if (!ranges || !stored)
        return false;
    for (uint32_t g = 0; g < work->layout->group_count; g++) {
        const face_tally *faces = work->occluders[g];
        ranges[g].first = out->group_occluders.count;
        for (uint32_t i = 0; i < SGI_MAX_GROUP_OCCLUDERS && faces[i].is_occluder; i++) {
            uint32_t *entry = &stored[first_triangles[faces[i].renderer] + faces[i].triangle];
            if (!*entry &&
                SGI_PUSH(lasting, out->occluder_triangles, triangle_of(work->tracer, &faces[i])))
                *entry = out->occluder_triangles.count;
            if (!*entry || !SGI_PUSH(lasting, out->group_occluders, *entry - 1))
                return false;
            ranges[g].count++;
        }
    }
    out->occluder_ranges = ranges;
    return true;
}

sgi_result sgi_surfel_depths_trace(sgi_baking *baking, float share, const sgi_surfel_set *surfels,
                                   const sgi_system_layout *layout, sgi_surfel_depths *out)
{
    sgi_heap *heap = &baking->scratch;
    uint32_t groups = layout->group_count;
    depth_tracing work = {.level = baking->level,
                          .tracer = baking->tracer,
                          .surfels = surfels,
                          .layout = layout,
                          .scratch = SGI_NEW(heap, group_rays, sgi_jobs_workers(baking->jobs)),
                          .surroundings =
                              SGI_NEW(heap, sgi_surroundings, (size_t)groups * SGI_BATCH),
                          .occluders = sgi_alloc(heap, groups, sizeof *work.occluders)};
    *out = (sgi_surfel_depths){.surroundings = work.surroundings};
    if (!work.scratch || !work.surroundings || !work.occluders ||
        !SGI_RESIZE(sgi_level_heap(baking), out->maps, groups))
        return SGI_OUT_OF_MEMORY(baking->error);
    work.maps = out->maps.at;
    for (uint32_t bin = 0; bin < SGI_DEPTH_MAP_BINS; bin++)
        work.directions[bin] = sgi_sky_mask_direction(bin, 0, 0);
    SGI_TRY(sgi_baking_run(baking, share, groups, trace_group, &work));
    return list_occluders(baking, &work, out) ? SGI_OK : SGI_OUT_OF_MEMORY(baking->error);
}
