/* A surfel's irradiance is its flux over its area, and the gather's rays see that same area. So the
 * area must leave out what neither light nor rays can reach: what an alpha mask cuts away, what
 * lies under another layer, and the part of a crossed micropatch that is buried or in another room.
 * Points spread over each micropatch find those shares. */
#include "bake/radiosity/landing_map.h"

#include "bake/radiosity/sample_point.h"
#include "bake/surface/points.h"
#include "bake/trace/sampling.h"

enum {
    /* Points for a surfel's area of crossed micropatches, and of masked ones. A micropatch of full
     * size then has 16, or one for each step of its stored clearness. */
    CROSSED_POINTS = 52,
    MASKED_POINTS = 4 * CROSSED_POINTS,
    NEIGHBORS = 3,
    ROOMS = 2 /* that a micropatch's area is shared between */
};

/* A face within this many spacings above a point covers it, as a rug does: about a centimetre. */
static const float COVER_SPACINGS = 0.025f;

typedef struct area_share {
    uint32_t lane;
    float area;
} area_share;

typedef struct map_making {
    const sgi_level *level;
    const sgi_tracer *tracer;
    const sgi_surfel_set *surfels;
    const sgi_system_layout *layout;
    uint32_t *lanes;     /* of each surfel, or SGI_NONE */
    sgi_point_tree tree; /* of the lanes */
    uint32_t *owners;
    area_share (*shares)[ROOMS]; /* of each micropatch, the largest first */
} map_making;

static const sgi_radiosity_surfel *surfel_in(const map_making *work, uint32_t lane)
{
    return &work->surfels->at[work->layout->lane_surfels[lane]];
}

static uint32_t points_on(const sgi_micropatch *patch, float spacing, float per_surfel)
{
    return (uint32_t)fminf(ceilf(per_surfel * patch->area / (spacing * spacing)), per_surfel);
}

static float solid_share(const map_making *work, uint32_t index, float spacing)
{
    const sgi_micropatches *patches = work->surfels->patches;
    if (sgi_level_slot_material(work->level, patches->at[index].slot)->alpha_mode != SGI_ALPHA_MASK)
        return 1.0f;
    uint32_t count = SGI_MAX(points_on(&patches->at[index], spacing, MASKED_POINTS), 1u), solid = 0;
    for (uint32_t i = 0; i < count; i++) {
        sgi_hit hit = sgi_micropatch_point(patches, index, sgi_sobol(i, sgi_hash(index)));
        solid += sgi_tracer_is_solid(work->tracer, &hit);
    }
    return (float)solid / (float)count;
}

typedef struct neighbor_search {
    const map_making *work;
    vec3s normal;
} neighbor_search;

static float facing_penalty(const void *context, uint32_t lane)
{
    const neighbor_search *search = context;
    return glms_vec3_dot(surfel_in(search->work, lane)->face_normal, search->normal) >
                   SGI_SURFEL_ALIGNMENT
               ? 0.0f
               : INFINITY;
}

/* Gives each point to the micropatch's own surfel, or else to the nearest that it reaches. */
static void share_crossed(const map_making *work, uint32_t index, float spacing,
                          area_share found[NEIGHBORS + 1])
{
    const sgi_micropatches *patches = work->surfels->patches;
    const sgi_micropatch *patch = &patches->at[index];
    sgi_point_query query = {patch->position, SGI_SURFEL_REACH * spacing, facing_penalty,
                             &(neighbor_search){work, patch->face_normal}};
    sgi_neighbor near[NEIGHBORS];
    uint32_t count = found[0].lane != SGI_NONE;
    for (uint32_t i = 0, n = sgi_points_nearest(&work->tree, &query, NEIGHBORS, near); i < n; i++)
        if (near[i].id != found[0].lane)
            found[count++].lane = near[i].id;
    uint32_t points = SGI_MAX(points_on(patch, spacing, CROSSED_POINTS), 1u);
    for (uint32_t i = 0; i < points; i++) {
        sgi_hit hit = sgi_micropatch_point(patches, index, sgi_sobol(i, sgi_hash(index)));
        vec3s point = sgi_sample_point_at(work->tracer, &hit).position;
        for (uint32_t c = 0; c < count; c++) {
            const sgi_radiosity_surfel *surfel = surfel_in(work, found[c].lane);
            if (!sgi_wall_or_gate_parts(work->tracer, point, patch->face_normal, surfel->position,
                                        surfel->face_normal)) {
                found[c].area += 1.0f / (float)points;
                break;
            }
        }
    }
}

static void map_patch(void *context, uint32_t index)
{
    const map_making *work = context;
    const sgi_micropatch *patch = &work->surfels->patches->at[index];
    float spacing = sgi_spacing_at(work->surfels->patches, index);
    float solid = solid_share(work, index, spacing);
    area_share found[NEIGHBORS + 1] = {{work->lanes[work->surfels->owners[index].surfel], 0.0f}};
    if (patch->crossed)
        share_crossed(work, index, spacing, found);
    else if (found[0].lane != SGI_NONE)
        found[0].area = sgi_tracer_shadowed(work->tracer, patch->position, patch->face_normal,
                                            COVER_SPACINGS * spacing)
                            ? 0.0f
                            : 1.0f;
    area_share *shares = work->shares[index];
    for (int room = 0; room < ROOMS; room++) {
        area_share *largest = found;
        for (area_share *other = found; other <= found + NEIGHBORS; other++)
            largest = other->area > largest->area ? other : largest;
        shares[room] = (area_share){largest->area > 0.0f ? largest->lane : SGI_NONE,
                                    largest->area * solid * patch->area};
        largest->area = 0.0f;
    }
    /* An open sliver may lie between the points. The solver finds a surfel for what lands there. */
    uint32_t owner = patch->crossed && shares->lane == SGI_NONE ? found->lane : shares->lane;
    work->owners[index] = sgi_owner_pack(owner, 1.0f - solid, patch->crossed);
}

static bool list_lanes(sgi_heap *heap, map_making *work)
{
    for (uint32_t s = 0; s < work->surfels->count; s++)
        work->lanes[s] = SGI_NONE;
    for (uint32_t lane = 0; lane < work->layout->group_count * SGI_BATCH; lane++) {
        if (work->layout->lane_surfels[lane] == SGI_NONE)
            continue;
        work->lanes[work->layout->lane_surfels[lane]] = lane;
        if (!SGI_PUSH(heap, work->tree.points, (sgi_point){surfel_in(work, lane)->position, lane}))
            return false;
    }
    return true;
}

sgi_result sgi_landing_map_make(sgi_baking *baking, float share, const sgi_surfel_set *surfels,
                                const sgi_system_layout *layout, sgi_landing_map *out)
{
    const sgi_micropatches *patches = surfels->patches;
    sgi_heap *heap = &baking->scratch, *lasting = sgi_level_heap(baking);
    map_making work = {baking->level,
                       baking->tracer,
                       surfels,
                       layout,
                       SGI_NEW(heap, uint32_t, surfels->count),
                       .shares = sgi_alloc(heap, patches->count, sizeof *work.shares)};
    *out = (sgi_landing_map){0};
    if (!work.lanes || !work.shares || !list_lanes(heap, &work) ||
        !SGI_APPEND(lasting, out->grids, patches->grids, patches->triangle_count) ||
        !SGI_RESIZE(lasting, out->owners, patches->count) ||
        !SGI_RESIZE(lasting, out->areas, (size_t)layout->group_count * SGI_BATCH))
        return SGI_OUT_OF_MEMORY(baking->error);
    work.owners = out->owners.at;
    SGI_TRY(sgi_point_tree_build(&work.tree, baking));
    SGI_TRY(sgi_for_each(baking, share, patches->count, SGI_GRAIN_FEW_RAYS, map_patch, &work));
    for (uint32_t i = 0; i < patches->count; i++)
        for (int room = 0; room < ROOMS && work.shares[i][room].lane != SGI_NONE; room++)
            out->areas.at[work.shares[i][room].lane] += work.shares[i][room].area;
    sgi_point_tree_free(&work.tree, heap);
    sgi_free(heap, work.shares);
    return SGI_OK;
}
