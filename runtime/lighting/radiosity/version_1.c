/* A version 1 level has its surfels and its faces, and no map from the one to the other. This makes
 * one: it dices the faces as the baker does, and gives each micropatch to the nearest surfel that
 * has its material, faces its way and lies on its side of any wall. */
#include "base/random.h"
#include "format/micropatch_grid.h"
#include "format/octahedral.h"
#include "format/radiosity_codecs.h"
#include "lighting/radiosity/shooting.h"

enum { CANDIDATES = 3, FACES_PER_JOB = 256 };

/* Only the surfels that something sees are stored, so a renderer may have few for its size. It is
 * diced as if it had at most this many for each that it has, which bounds the work by the file. */
static const double UNSEEN_SURFELS = 256.0;

/* As in the bake, a point is this share of a spacing off its face: about 0.2 mm. */
static const float LIFT = 5e-4f;

/* ---- Grids ---- */

typedef struct slot_surfels {
    uint32_t count;
    float spacing;
} slot_surfels;

static float renderer_spacing(const sgi_shooting *shooting, const slot_surfels *slots,
                              uint32_t renderer)
{
    const sgi_static_faces *faces = &shooting->faces;
    const slot_surfels *own = slots + faces->level->instances.at[renderer].first_slot;
    double area = 0.0, surfels = SGI_BATCH;
    float spacing = shooting->usual_spacing;
    for (uint32_t i = 0; i < sgi_level_mesh_of(faces->level, renderer)->submeshes.count; i++) {
        surfels += own[i].count;
        spacing = own[i].count ? own[i].spacing : spacing;
    }
    for (uint32_t i = faces->firsts[renderer]; i < faces->firsts[renderer + 1]; i++) {
        sgi_static_face face = sgi_static_face_at(faces, i);
        area += sgi_static_face_meets_light(faces, &face) ? sgi_triangle_area(face.corners) : 0.0f;
    }
    return fmaxf(spacing, (float)sqrt(area / (UNSEEN_SURFELS * surfels)) + FLT_MIN);
}

bool sgi_version_1_grids(sgi_shooting *shooting, sgi_heap *heap)
{
    sgi_static_faces *faces = &shooting->faces;
    const sgi_level *level = faces->level;
    const sgi_transport *t = shooting->transport;
    slot_surfels *slots = SGI_NEW(heap, slot_surfels, level->appearance.slots.count);
    sgi_micropatch_grid *grids = SGI_NEW(heap, sgi_micropatch_grid, faces->count);
    uint64_t patches = 0;
    if (!slots || !grids)
        return false;
    for (uint32_t s = 0; s < sgi_first_sky_node(t); s++) {
        slot_surfels *slot = &slots[t->materials.at[s / SGI_BATCH].slot[s % SGI_BATCH]];
        *slot = (slot_surfels){slot->count + 1, sgi_surfel_spacing(t, s)};
    }
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        float spacing = renderer_spacing(shooting, slots, r);
        for (uint32_t i = faces->firsts[r]; i < faces->firsts[r + 1]; i++) {
            sgi_static_face face = sgi_static_face_at(faces, i);
            int sides = sgi_level_slot_material(level, face.slot)->double_sided ? 2 : 1;
            grids[i] = sgi_grid_plan(face.corners, spacing);
            for (int side = 0; side < sides && sgi_static_face_meets_light(faces, &face); side++) {
                grids[i].first[side] = (uint32_t)patches;
                patches += sgi_grid_size(&grids[i]);
            }
        }
    }
    sgi_free(heap, slots);
    faces->map.grids = grids;
    shooting->patch_count = (uint32_t)patches;
    return patches <= INT32_MAX;
}

/* ---- Owners ---- */

typedef struct mask_tally {
    atomic_uint passed, stopped;
} mask_tally;

typedef struct mapping {
    const sgi_shooting *shooting;
    sgi_heap scratch;
    uint32_t *buckets, *chains, bucket_count; /* a hash table of the surfels, by slot and cell */
    uint32_t *owners;
    sgi_face_tree masked;
    mask_tally *tallies; /* one a micropatch; NULL without depth maps */
    double (*slot_tallies)[2];
} mapping;

/* A cell is as wide as a search, so eight hold all of it. */
static vec3s in_cells(vec3s point, float spacing)
{
    return glms_vec3_divs(point, SGI_SURFEL_REACH * spacing * sqrtf(2.0f));
}

static uint32_t *bucket_of(const mapping *work, uint32_t slot, vec3s cells)
{
    uint32_t hash = slot;
    for (int axis = 0; axis < 3; axis++) {
        float whole = floorf(cells.raw[axis]) + 0.0f;
        uint32_t bits;
        memcpy(&bits, &whole, sizeof bits);
        hash = sgi_hash((uint64_t)hash << 32 | bits);
    }
    return &work->buckets[hash % work->bucket_count];
}

/* A lane that repeats its group's first surfel is a spare one. */
static void hash_surfels(mapping *work)
{
    const sgi_transport *t = work->shooting->transport;
    memset(work->buckets, 0xff, work->bucket_count * sizeof *work->buckets);
    for (uint32_t s = 0; s < sgi_first_sky_node(t); s++) {
        uint32_t first = s - s % SGI_BATCH;
        vec3s position = sgi_surfel_position(t, s);
        if (s != first && glms_vec3_eqv(position, sgi_surfel_position(t, first)) &&
            glms_vec3_eqv(sgi_surfel_normal(t, s), sgi_surfel_normal(t, first)))
            continue;
        uint32_t *bucket = bucket_of(work, t->materials.at[s / SGI_BATCH].slot[s % SGI_BATCH],
                                     in_cells(position, sgi_surfel_spacing(t, s)));
        work->chains[s] = *bucket;
        *bucket = s;
    }
}

typedef struct candidate {
    uint32_t surfel;
    float cost;
} candidate;

static uint32_t find_owner(const mapping *work, uint32_t slot, vec3s point, vec3s normal,
                           float spacing)
{
    const sgi_transport *t = work->shooting->transport;
    candidate best[CANDIDATES + 1];
    uint32_t count = 0;
    for (int cell = 0; cell < 8; cell++) {
        vec3s shift = {{cell & 1 ? 0.5f : -0.5f, cell & 2 ? 0.5f : -0.5f, cell & 4 ? 0.5f : -0.5f}};
        for (uint32_t s = *bucket_of(work, slot, glms_vec3_add(in_cells(point, spacing), shift));
             s != SGI_NONE; s = work->chains[s]) {
            /* In spacings squared. A right angle costs as much as the widest search. */
            float cost =
                glms_vec3_distance2(sgi_surfel_position(t, s), point) / (spacing * spacing) +
                SGI_SURFEL_REACH * (1.0f - glms_vec3_dot(sgi_surfel_normal(t, s), normal));
            if (!(cost < SGI_SURFEL_REACH))
                continue;
            uint32_t at = count;
            for (; at && best[at - 1].cost > cost; at--)
                best[at] = best[at - 1];
            best[at] = (candidate){s, cost};
            count += count < CANDIDATES;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        if (!sgi_wall_parts_surfel(&work->shooting->tree, t, best[i].surfel, point))
            return best[i].surfel;
    return SGI_NO_OWNER;
}

static uint32_t patch_owner(const mapping *work, const sgi_static_face *face,
                            const sgi_micropatch_grid *grid, uint32_t patch, vec3s normal)
{
    vec3s points[5]; /* its outline, and its middle */
    for (int i = 0; i < 5; i++) {
        vec3s weights =
            sgi_grid_point(grid, patch, i < 4 ? sgi_patch_corner(i) : (vec2s){{0.5f, 0.5f}});
        vec3s point = glms_vec3_zero();
        for (int corner = 0; corner < 3; corner++)
            point = sgi_v3_madd(point, face->corners[corner], weights.raw[corner]);
        float rounding = SGI_ROUNDING * glms_vec3_max(glms_vec3_abs(point));
        points[i] = sgi_v3_madd(point, normal, fmaxf(LIFT * grid->spacing, rounding));
    }
    uint32_t surfel = find_owner(work, face->slot, points[4], normal, grid->spacing);
    bool crossed = false;
    for (int i = 0; i < 4 && surfel != SGI_NO_OWNER && !crossed; i++)
        crossed = sgi_faces_part(&work->shooting->tree, points[i], points[(i + 1) % 4]);
    return sgi_owner_pack(surfel, 0.0f, crossed);
}

static void owners_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const mapping *work = context;
    const sgi_static_faces *faces = &work->shooting->faces;
    for (uint32_t i = index * FACES_PER_JOB; i < SGI_MIN((index + 1) * FACES_PER_JOB, faces->count);
         i++) {
        const sgi_micropatch_grid *grid = &faces->map.grids[i];
        sgi_static_face face = sgi_static_face_at(faces, i);
        vec3s normal = sgi_unit_or(glms_vec3_cross(glms_vec3_sub(face.corners[1], face.corners[0]),
                                                   glms_vec3_sub(face.corners[2], face.corners[0])),
                                   glms_vec3_zero());
        for (int side = 0; side < 2 && grid->first[side] != SGI_NONE; side++)
            for (uint32_t patch = 0; patch < sgi_grid_size(grid); patch++)
                work->owners[grid->first[side] + patch] =
                    patch_owner(work, &face, grid, patch,
                                side != face.mirrored ? glms_vec3_negate(normal) : normal);
    }
}

/* ---- Alpha masks ----
 *
 * The runtime decodes no image. But each ray of the level's depth maps that meets a masked face has
 * either ended there or gone on, and the share that went on is how clear the face is. */

typedef struct depth_ray {
    const mapping *work;
    float passed; /* the share of its length that it certainly went */
} depth_ray;

static bool tally_crossing(void *context, const sgi_face_crossing *crossing)
{
    const depth_ray *ray = context;
    const sgi_micropatch_grid *grid =
        &ray->work->shooting->faces.map.grids[crossing->face >> SGI_FACE_FLAG_BITS];
    mask_tally *tally =
        &ray->work->tallies[grid->first[0] + sgi_grid_patch(grid, crossing->apex, crossing->next)];
    if (!(crossing->face & SGI_FACE_SHADOWLESS))
        atomic_fetch_add_explicit(crossing->along < ray->passed ? &tally->passed : &tally->stopped,
                                  1, memory_order_relaxed);
    return false;
}

static void masks_job(void *context, uint32_t group, uint32_t worker)
{
    (void)worker;
    const mapping *work = context;
    const sgi_transport *t = work->shooting->transport;
    const float steps = SGI_DEPTH_MAP_SIDE - 1, lowest = 0.25f; /* lower rays may have been bent */
    float across = glms_vec3_norm(sgi_box_size(&work->shooting->faces.level->header.at->bounds));
    for (uint32_t bin = 0; bin < SGI_DEPTH_MAP_BINS; bin++) {
        uint32_t row = bin / SGI_DEPTH_MAP_SIDE, column = bin % SGI_DEPTH_MAP_SIDE;
        vec3s direction =
            glms_vec3_normalize(sgi_octahedron_vector((float)column / steps, (float)row / steps));
        for (uint32_t lane = 0; lane < SGI_BATCH; lane++) {
            uint32_t surfel = group * SGI_BATCH + lane;
            uint32_t code = t->depth_maps.at[group].bins[bin / 4][lane][bin % 4] & SGI_DEPTH_OPEN;
            if (!code || glms_vec3_dot(direction, sgi_surfel_normal(t, surfel)) < lowest)
                continue;
            float most = sgi_depth_decode((float)code + 0.5f);
            bool open = code == SGI_DEPTH_OPEN;
            depth_ray ray = {work, open ? 1.0f : sgi_depth_decode((float)code - 0.5f) / most};
            vec3s from = sgi_surfel_position(t, surfel);
            float length = open ? across : most * t->groups.at[group].radius[lane];
            work->masked.kernels->cross(&work->masked, from, sgi_v3_madd(from, direction, length),
                                        tally_crossing, &ray);
        }
    }
}

static bool tally_masks(mapping *work, sgi_jobs *jobs, sgi_isa isa)
{
    const sgi_shooting *shooting = work->shooting;
    const sgi_static_faces *faces = &shooting->faces;
    work->tallies = SGI_NEW(&work->scratch, mask_tally, shooting->patch_count);
    work->slot_tallies =
        sgi_alloc(&work->scratch, faces->level->appearance.slots.count, sizeof *work->slot_tallies);
    if (!work->tallies || !work->slot_tallies ||
        !sgi_face_tree_build(&work->masked, &work->scratch, isa, faces, SGI_FACE_MASKED))
        return false;
    sgi_jobs_run(jobs, shooting->transport->groups.count, masks_job, work);
    for (uint32_t i = 0; i < faces->count; i++) {
        const sgi_micropatch_grid *grid = &faces->map.grids[i];
        double *sums = work->slot_tallies[sgi_static_face_at(faces, i).slot];
        for (uint32_t p = 0; grid->first[0] != SGI_NONE && p < sgi_grid_size(grid); p++) {
            sums[0] += work->tallies[grid->first[0] + p].passed;
            sums[1] += work->tallies[grid->first[0] + p].stopped;
        }
    }
    return true;
}

/* A micropatch that no ray met is as clear as its material is elsewhere. */
static float clear_share(const mapping *work, uint32_t slot, uint32_t patch)
{
    if (!work->tallies)
        return 0.0f;
    double own[2] = {work->tallies[patch].passed, work->tallies[patch].stopped};
    const double *rays = own[0] + own[1] > 0.0 ? own : work->slot_tallies[slot];
    return (float)(rays[0] / fmax(rays[0] + rays[1], 1.0));
}

static void sum_areas(const mapping *work, float *areas)
{
    const sgi_static_faces *faces = &work->shooting->faces;
    for (uint32_t i = 0; i < faces->count; i++) {
        const sgi_micropatch_grid *grid = &faces->map.grids[i];
        sgi_static_face face = sgi_static_face_at(faces, i);
        float area = sgi_triangle_area(face.corners);
        for (int side = 0; side < 2 && grid->first[side] != SGI_NONE; side++)
            for (uint32_t patch = 0; patch < sgi_grid_size(grid); patch++) {
                uint32_t *owner = &work->owners[grid->first[side] + patch];
                float clear = clear_share(work, face.slot, grid->first[0] + patch);
                *owner |= sgi_owner_pack(0, clear, false);
                if ((*owner & SGI_NO_OWNER) != SGI_NO_OWNER)
                    areas[*owner & SGI_NO_OWNER] +=
                        area * sgi_grid_share(grid, patch) * (1.0f - clear);
            }
    }
}

bool sgi_version_1_owners(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa)
{
    uint32_t surfels = sgi_first_sky_node(shooting->transport);
    mapping work = {.shooting = shooting,
                    .bucket_count = 2 * surfels + 1,
                    .owners = SGI_NEW(heap, uint32_t, shooting->patch_count)};
    float *areas = SGI_NEW(heap, float, surfels);
    sgi_heap_init_like(&work.scratch, heap);
    work.buckets = SGI_NEW(&work.scratch, uint32_t, work.bucket_count);
    work.chains = SGI_NEW(&work.scratch, uint32_t, surfels);
    bool made = work.owners && areas && work.buckets && work.chains &&
                (!shooting->transport->depth_maps.count || tally_masks(&work, jobs, isa));
    if (made) {
        hash_surfels(&work);
        sgi_jobs_run(jobs, (shooting->faces.count + FACES_PER_JOB - 1) / FACES_PER_JOB, owners_job,
                     &work);
        sum_areas(&work, areas);
    }
    sgi_heap_clear(&work.scratch);
    shooting->faces.map.owners = work.owners;
    shooting->faces.map.areas = areas;
    return made;
}
