/* Splits the level into systems, which the solver updates one by one, and only when their light is
 * out of date (Martin and Einarsson 2010). A system is a cell of a k-d tree over all surfels,
 * gather points and probes that are in use.
 *
 * Within a system, surfels and gather points are sorted into batches that are alike in position,
 * normal and bent normal. A batch shares its occluder triangles or its cut, which serves well only
 * if its members see the same things. */
#include "bake/radiosity/systems.h"

/* Surfels, gather points and probes in a system: about a twentieth of a millisecond of solving. */
enum { SYSTEM_MEMBERS = 4096 };

/* In batching, a unit of difference in normal or in bent normal counts as this many spacings. */
static const float NORMAL_WEIGHT = 4.0f, BENT_NORMAL_WEIGHT = 8.0f;

/* In the k-d tree, an id is an index times KINDS, plus its kind. */
enum { SURFEL, GATHER_POINT, PROBE, KINDS };

typedef struct system_inputs {
    const sgi_surfel_set *surfels;
    const sgi_surfel_tally *tally;
    const sgi_gather_points *points;
    const sgi_outlook *outlooks; /* of the gather points */
} system_inputs;

typedef SGI_ARRAY(uint32_t) index_list;

typedef struct system_lists {
    SGI_ARRAY(sgi_system_contents) systems;
    index_list surfels, points, probes;
} system_lists;

/* A surfel is in use if a ray sees it, and a gather point if a texel or such a surfel reads it. */
static bool list_members(sgi_heap *heap, const sgi_level *level, const system_inputs *in,
                         sgi_point_tree *tree)
{
    bool *feeds = SGI_NEW(heap, bool, in->points->count), ok = feeds != NULL;
    for (uint32_t i = 0; ok && i < in->surfels->count; i++) {
        if (in->tally->seen[i] == 0.0f)
            continue;
        if (in->points->of_surfel[i] != SGI_NONE)
            feeds[in->points->of_surfel[i]] = true;
        ok = SGI_PUSH(heap, tree->points,
                      (sgi_point){in->surfels->at[i].position, i * KINDS + SURFEL});
    }
    for (uint32_t i = 0; ok && i < in->points->count; i++)
        if (feeds[i] || in->points->at[i].texel != SGI_NONE)
            ok = SGI_PUSH(heap, tree->points,
                          (sgi_point){in->points->at[i].position, i * KINDS + GATHER_POINT});
    for (uint32_t i = 0; ok && i < level->probes.positions.count; i++)
        ok = SGI_PUSH(heap, tree->points,
                      (sgi_point){sgi_v3(level->probes.positions.at[i].v), i * KINDS + PROBE});
    return ok;
}

static void set_features(float features[SGI_TRAITS], vec3s position, vec3s normal,
                         vec3s bent_normal, float spacing)
{
    sgi_v3_store(features, position);
    sgi_v3_store(features + 3, glms_vec3_scale(normal, NORMAL_WEIGHT * spacing));
    sgi_v3_store(features + 6, glms_vec3_scale(bent_normal, BENT_NORMAL_WEIGHT * spacing));
}

static void surfel_features(const void *context, uint32_t id, float features[SGI_TRAITS])
{
    const system_inputs *in = context;
    const sgi_radiosity_surfel *surfel = &in->surfels->at[id / KINDS];
    set_features(features, surfel->position, surfel->normal,
                 in->tally->outlooks[id / KINDS].bent_normal, surfel->spacing);
}

static void gather_point_features(const void *context, uint32_t id, float features[SGI_TRAITS])
{
    const system_inputs *in = context;
    const sgi_gather_point *point = &in->points->at[id / KINDS];
    set_features(features, point->position, point->anchor.normal,
                 in->outlooks[id / KINDS].bent_normal, point->size);
}

/* Moves the members of a kind to the front. Returns their number. */
static uint32_t take_kind(sgi_point *members, uint32_t count, uint32_t kind)
{
    uint32_t taken = 0;
    for (uint32_t i = 0; i < count; i++) {
        sgi_point member = members[i];
        if (member.id % KINDS != kind)
            continue;
        members[i] = members[taken];
        members[taken++] = member;
    }
    return taken;
}

/* Appends the members' indices in whole batches of `size`, padded with SGI_NONE. */
static bool append_batches(sgi_heap *heap, index_list *list, const sgi_point *members,
                           uint32_t count, uint32_t size, sgi_range *batches)
{
    *batches = (sgi_range){list->count / size, (count + size - 1) / size};
    for (uint32_t i = 0; i < batches->count * size; i++)
        if (!SGI_PUSH(heap, *list, i < count ? members[i].id / KINDS : SGI_NONE))
            return false;
    return true;
}

/* Spoils the members. */
static bool add_system(sgi_heap *heap, const system_inputs *in, sgi_point *members, uint32_t count,
                       system_lists *lists)
{
    sgi_system_contents system = {.bounds = sgi_box_empty()};
    for (uint32_t i = 0; i < count; i++)
        sgi_box_add(&system.bounds, members[i].position);
    uint32_t surfels = take_kind(members, count, SURFEL);
    uint32_t points = take_kind(members + surfels, count - surfels, GATHER_POINT);
    uint32_t first_probe = surfels + points;
    sgi_points_batch(members, surfels, surfel_features, in);
    sgi_points_batch(members + surfels, points, gather_point_features, in);
    system.surfel_count = surfels;
    return append_batches(heap, &lists->surfels, members, surfels, SGI_BATCH, &system.groups) &&
           append_batches(heap, &lists->points, members + surfels, points, SGI_BATCH,
                          &system.blocks) &&
           append_batches(heap, &lists->probes, members + first_probe, count - first_probe, 1,
                          &system.probes) &&
           SGI_PUSH(heap, lists->systems, system);
}

sgi_result sgi_systems_lay_out(sgi_baking *baking, const sgi_surfel_set *surfels,
                               const sgi_surfel_tally *tally, const sgi_gather_points *points,
                               const sgi_outlook *outlooks, sgi_system_layout *out)
{
    sgi_heap *heap = &baking->scratch;
    const system_inputs in = {surfels, tally, points, outlooks};
    sgi_point_tree tree = {0};
    uint32_t *point_lanes = SGI_NEW(heap, uint32_t, points->count);
    if (!point_lanes || !list_members(heap, baking->level, &in, &tree))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_point_tree_build(&tree, baking));

    system_lists lists = {0};
    uint32_t parts =
        SGI_MIN(sgi_point_tree_parts(&tree, SYSTEM_MEMBERS), (uint32_t)SGI_MAX_SYSTEMS);
    for (uint32_t i = 0; tree.points.count && i < parts; i++) {
        sgi_range part = sgi_point_tree_part(&tree, parts, i);
        if (sgi_baking_cancelled(baking))
            return SGI_ERROR_CANCELLED;
        if (!add_system(heap, &in, tree.points.at + part.first, part.count, &lists))
            return SGI_OUT_OF_MEMORY(baking->error);
    }
    sgi_point_tree_free(&tree, heap);
    for (uint32_t i = 0; i < points->count; i++)
        point_lanes[i] = SGI_NONE;
    for (uint32_t lane = 0; lane < lists.points.count; lane++)
        if (lists.points.at[lane] != SGI_NONE)
            point_lanes[lists.points.at[lane]] = lane;
    *out = (sgi_system_layout){.systems = lists.systems.at,
                               .system_count = lists.systems.count,
                               .group_count = lists.surfels.count / SGI_BATCH,
                               .block_count = lists.points.count / SGI_BATCH,
                               .probe_count = lists.probes.count,
                               .lane_surfels = lists.surfels.at,
                               .lane_points = lists.points.at,
                               .probes = lists.probes.at,
                               .point_lanes = point_lanes};
    return SGI_OK;
}
