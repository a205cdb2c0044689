/* Places a gather point in each realtime texel. A realtime texel is large, so a wall may cross it
 * or a crate stand on it, and light from the wrong side would leak.
 *
 * 1. Sample points are spread over the texel: on a grid; failing that, at random over a thin chart;
 *    failing that, one at its centre.
 * 2. They are sorted into the sides of any wall, and the texel keeps its best side.
 * 3. If that side seems buried, the edge of the chart is tried in its place.
 * 4. A texel that is still buried takes the light of a neighbour, its donor, so that it does not
 *    darken the bilinear lookups around it. */
#include "bake/radiosity/texel_points.h"

#include "bake/density/grading.h"
#include "bake/surface/burial.h"
#include "bake/surface/points.h"
#include "bake/trace/sampling.h"

/* With this much of its view inside things, a point is likely outside the level or under a floor.
 */
static const float DOUBTFUL = 0.12f;
/* Another place is preferred to a doubtful one if it sees at most this share of its insides. */
static const float CLEARLY_LESS = 0.5f;
/* A side's score is the share of the sample points that it has, less these. Any doubt outweighs all
 * the points. A wall's front is the side that its maker meant to be seen, so seeing the backs of
 * faces settles a close call. */
static const float DOUBT_PENALTY = 4.0f, BACKS_PENALTY = 0.5f;

/* In texels. A bilinear lookup reads texels up to the square root of 2 away. A wholly buried texel
 * has no light of its own to fall back on, and looks twice as far. */
static const float DONOR_REACH = 1.6f, WHOLLY_BURIED_REACH = 3.2f;
/* In texels squared. A lookup blends texels of one chart, so those make the best donors. */
static const float OTHER_CHART_PENALTY = 2.0f;
/* Of the step's time. */
static const float PLACING_SHARE = 0.9f;

enum { MAX_SIDES = 4, DONOR_CANDIDATES = 6, SCATTER_TRIES = 4 };

/* ---- Sample points ---- */

typedef struct texel_surface {
    const sgi_tracer *tracer;
    const sgi_atlas_coverage *coverage;
    uint32_t texel;
} texel_surface;

/* From the texel's centre, in texels. */
static vec2s grid_offset(uint32_t index)
{
    uint32_t row = index / SGI_SAMPLE_GRID, column = index % SGI_SAMPLE_GRID;
    return (vec2s){{((float)column + 0.5f) / SGI_SAMPLE_GRID - 0.5f,
                    ((float)row + 0.5f) / SGI_SAMPLE_GRID - 0.5f}};
}

static bool find_on_chart(const texel_surface *in, sgi_sample_pattern pattern, uint32_t index,
                          sgi_texel_sample *found)
{
    if (pattern == SGI_SAMPLES_GRID)
        return sgi_coverage_at(in->coverage, in->texel, grid_offset(index), found);
    if (pattern == SGI_SAMPLES_RIM)
        return !sgi_coverage_at(in->coverage, in->texel, grid_offset(index), found) &&
               sgi_coverage_nearest(in->coverage, in->texel, grid_offset(index), found);
    sgi_random random = {sgi_hash(in->texel * SGI_TEXEL_SAMPLES + index)};
    for (int i = 0; i < SCATTER_TRIES; i++)
        if (sgi_coverage_scatter(in->coverage, in->tracer, in->texel, &random, found))
            return true;
    return false;
}

static bool find_sample(const texel_surface *in, sgi_sample_pattern pattern, uint32_t index,
                        sgi_sample_point *sample)
{
    sgi_texel_sample found;
    if (!find_on_chart(in, pattern, index, &found))
        return false;
    *sample = sgi_sample_point_at(in->tracer, &found.hit);
    return true;
}

uint32_t sgi_gather_point_samples(const sgi_tracer *tracer, const sgi_atlas_coverage *coverage,
                                  const sgi_gather_point *point,
                                  sgi_sample_point samples[SGI_TEXEL_SAMPLES])
{
    const texel_surface in = {tracer, coverage, point->texel};
    uint32_t count = 0;
    samples[0] = point->anchor;
    for (uint32_t i = 0; i < SGI_TEXEL_SAMPLES; i++)
        if (point->samples >> i & 1)
            count += find_sample(&in, point->pattern, i, &samples[count]);
    return SGI_MAX(count, 1u);
}

/* ---- Choosing a side ---- */

/* The part of a texel that lies on one side of any wall. Sets of sample points are masks. */
typedef struct texel_side {
    sgi_gather_point point;
    sgi_burial burial;
} texel_side;

static sgi_burial burial_at(const texel_surface *in, const sgi_sample_point *sample)
{
    return sgi_burial_on_surface(in->tracer, sample->position, sample->face_normal, in->texel);
}

/* One that is near the texel's centre and faces the way that most do. */
static uint32_t typical_sample(const sgi_sample_point *samples, uint32_t among)
{
    vec3s normal = glms_vec3_zero();
    for (uint32_t rest = among; rest; rest &= rest - 1)
        normal = glms_vec3_add(normal, samples[__builtin_ctz(rest)].face_normal);
    normal = sgi_unit_or(normal, normal);
    uint32_t best = 0;
    float least = INFINITY;
    for (uint32_t rest = among; rest; rest &= rest - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(rest);
        float cost =
            glms_vec2_norm2(grid_offset(i)) - glms_vec3_dot(samples[i].face_normal, normal);
        best = cost < least ? i : best;
        least = fminf(cost, least);
    }
    return best;
}

/* The typical sample point of `among`, with all that are on its side. */
static texel_side take_side(const texel_surface *in, sgi_sample_pattern pattern,
                            const sgi_sample_point *samples, uint32_t among)
{
    uint32_t typical = typical_sample(samples, among);
    sgi_gather_point point = {.anchor = samples[typical], .pattern = pattern, .texel = in->texel};
    vec3s normal = glms_vec3_zero();
    float count = 0.0f;
    for (uint32_t rest = among; rest; rest &= rest - 1) {
        uint32_t i = (uint32_t)__builtin_ctz(rest);
        const sgi_sample_point *sample = &samples[i];
        if (i != typical && (glms_vec3_dot(sample->face_normal, point.anchor.face_normal) < 0.0f ||
                             sgi_sample_points_parted(in->tracer, &point.anchor, sample)))
            continue;
        point.samples |= 1u << i;
        point.centroid = glms_vec3_lerp(point.centroid, sample->position, 1.0f / ++count);
        normal = glms_vec3_add(normal, sample->normal);
    }
    point.anchor.normal = sgi_unit_or(normal, point.anchor.normal);
    return (texel_side){point, burial_at(in, &point.anchor)};
}

static float share_of_samples(uint32_t samples)
{
    return (float)__builtin_popcount(samples) / SGI_TEXEL_SAMPLES;
}

static float score(const texel_side *side)
{
    float doubt = side->burial.inside > DOUBTFUL ? 1.0f + side->burial.inside : 0.0f;
    return share_of_samples(side->point.samples) - DOUBT_PENALTY * doubt -
           BACKS_PENALTY * side->burial.backs;
}

/* It has no sample points if the pattern misses the chart. */
static texel_side best_side(const texel_surface *in, sgi_sample_pattern pattern)
{
    sgi_sample_point samples[SGI_TEXEL_SAMPLES] = {0};
    uint32_t present = 0;
    for (uint32_t i = 0; i < SGI_TEXEL_SAMPLES; i++)
        present |= (uint32_t)find_sample(in, pattern, i, &samples[i]) << i;
    if (!present)
        return (texel_side){.point.samples = 0};
    texel_side best = take_side(in, pattern, samples, present);
    uint32_t rest = present & ~best.point.samples;
    for (int sides = 1; sides < MAX_SIDES && rest && score(&best) < share_of_samples(rest);
         sides++) {
        texel_side next = take_side(in, pattern, samples, rest);
        rest &= ~next.point.samples;
        best = score(&next) > score(&best) ? next : best;
    }
    return best;
}

static texel_side choose_side(const texel_surface *in, const sgi_sample_point *center)
{
    texel_side side = best_side(in, SGI_SAMPLES_GRID);
    if (!side.point.samples)
        side = best_side(in, SGI_SAMPLES_SCATTERED);
    if (!side.point.samples)
        side = (texel_side){{.anchor = *center, .centroid = center->position, .texel = in->texel},
                            burial_at(in, center)};
    if (side.burial.inside <= DOUBTFUL)
        return side;
    texel_side rim = best_side(in, SGI_SAMPLES_RIM);
    return rim.point.samples && rim.burial.inside <= CLEARLY_LESS * side.burial.inside ? rim : side;
}

/* The arrays have an entry for each texel. */
typedef struct texel_placing {
    const sgi_baking *baking;
    const sgi_level *level;
    const sgi_tracer *tracer;
    const sgi_atlas_coverage *coverage;
    sgi_gather_point *points;
    float *buried; /* the share of its view that is the inside of things */
    uint32_t *renderers, *donors;
    sgi_point_tree tree; /* of the texels that show a surface */
} texel_placing;

static void place_texel(void *context, uint32_t texel)
{
    texel_placing *work = context;
    sgi_texel_sample nearest;
    work->renderers[texel] = SGI_NONE;
    if (!sgi_coverage_nearest(work->coverage, texel, glms_vec2_zero(), &nearest))
        return;
    sgi_sample_point center = sgi_sample_point_at(work->tracer, &nearest.hit);
    texel_side side = choose_side(&(texel_surface){work->tracer, work->coverage, texel}, &center);
    sgi_gather_point *point = &work->points[texel];
    *point = side.point;
    point->position = sgi_sample_points_parted(work->tracer, &point->anchor, &center)
                          ? point->anchor.position
                          : center.position;
    float density = sgi_realtime_density(work->baking, nearest.hit.renderer, nearest.hit.triangle);
    point->size = 1.0f / (density > 0.0f ? density : work->level->settings.at->realtime_resolution);
    work->buried[texel] = side.burial.inside;
    work->renderers[texel] = nearest.hit.renderer;
}

/* ---- Donors ---- */

typedef struct donor_search {
    const texel_placing *work;
    uint32_t texel;
} donor_search;

static float donor_penalty(const void *context, uint32_t id)
{
    const donor_search *search = context;
    const texel_placing *work = search->work;
    const sgi_gather_point *point = &work->points[search->texel];
    if (work->buried[id] > CLEARLY_LESS * work->buried[search->texel])
        return INFINITY;
    bool same_chart = work->coverage->charts[id] == work->coverage->charts[search->texel];
    float turn = 1.0f - glms_vec3_dot(point->anchor.normal, work->points[id].anchor.normal);
    return (fabsf(turn) + (same_chart ? 0.0f : OTHER_CHART_PENALTY)) * point->size * point->size;
}

/* A doubtful texel keeps its own light unless a wall parts it from a clearly more open one. */
static void find_donor(void *context, uint32_t texel)
{
    texel_placing *work = context;
    const sgi_gather_point *point = &work->points[texel];
    bool wholly = work->buried[texel] >= SGI_WHOLLY_BURIED;
    work->donors[texel] = point->size == 0.0f || wholly ? SGI_NONE : texel;
    if (work->buried[texel] <= DOUBTFUL)
        return;
    sgi_point_query query = {point->position,
                             (wholly ? WHOLLY_BURIED_REACH : DONOR_REACH) * point->size,
                             donor_penalty, &(donor_search){work, texel}};
    sgi_neighbor found[DONOR_CANDIDATES];
    uint32_t count = sgi_points_nearest(&work->tree, &query, DONOR_CANDIDATES, found);
    for (uint32_t i = 0; i < count; i++)
        if (wholly || sgi_sample_points_parted(work->tracer, &point->anchor,
                                               &work->points[found[i].id].anchor)) {
            work->donors[texel] = found[i].id;
            return;
        }
}

/* A donor may have a donor. Burial halves from each to the next, so a chain soon ends. */
static void follow_chains(uint32_t *donors, uint32_t count)
{
    for (uint32_t texel = 0; texel < count; texel++)
        while (donors[texel] != SGI_NONE && donors[donors[texel]] != donors[texel])
            donors[texel] = donors[donors[texel]];
}

sgi_result sgi_texel_points_place(sgi_baking *baking, float share, sgi_texel_points *out)
{
    sgi_heap *heap = &baking->scratch;
    sgi_atlas_coverage coverage = {0};
    SGI_TRY(sgi_coverage_build(&coverage, baking, SGI_ATLAS_REALTIME, heap));
    uint32_t texels = coverage.texel_count;
    texel_placing work = {.baking = baking,
                          .level = baking->level,
                          .tracer = baking->tracer,
                          .coverage = &coverage,
                          .points = SGI_NEW(heap, sgi_gather_point, texels),
                          .buried = SGI_NEW(heap, float, texels),
                          .renderers = SGI_NEW(heap, uint32_t, texels),
                          .donors = SGI_NEW(heap, uint32_t, texels)};
    if (!work.points || !work.buried || !work.renderers || !work.donors)
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_for_each(baking, PLACING_SHARE * share, texels, SGI_GRAIN_FEW_RAYS, place_texel,
                         &work));

    for (uint32_t texel = 0; texel < texels; texel++)
        if (work.points[texel].size > 0.0f &&
            !SGI_PUSH(heap, work.tree.points, (sgi_point){work.points[texel].position, texel}))
            return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_point_tree_build(&work.tree, baking));
    SGI_TRY(sgi_for_each(baking, (1.0f - PLACING_SHARE) * share, texels, SGI_GRAIN_FEW_RAYS,
                         find_donor, &work));
    sgi_point_tree_free(&work.tree, heap);
    follow_chains(work.donors, texels);
    *out = (sgi_texel_points){coverage, work.points, work.renderers, work.donors};
    return SGI_OK;
}
