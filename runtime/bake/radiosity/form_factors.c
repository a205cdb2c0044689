/* Estimates form factors with little noise from few rays. A form factor is a geometric term G,
 * which is known in closed form and changes quickly from place to place, times a visibility, which
 * needs rays and changes slowly. So a gather point r takes G at its own position, and only the
 * visibility from the pooled rays of its neighbours n, with weights k:
 *
 *     F(r, link) = G(r, link) * sum(k(n) rays(n, link)) / sum(k(n) G(n, link))
 *
 * This is the ratio estimator of Heitz, Hill and McGuire 2018, "Combining Analytic Direct
 * Illumination and Stochastic Shadows". For a link to the sky, the divisor is the rays that went
 * its way, so that an open sky has little noise. docs/realtime-gi.md has the whole method. */
#include "bake/radiosity/form_factors.h"

#include "bake/radiosity/near_field.h"
#include "bake/radiosity/quality.h"
#include "bake/radiosity/ray_ends.h"
#include "bake/radiosity/ray_pools.h"
#include "format/radiosity_codecs.h"
#include "lighting/probes/sh.h"

/* Blocks with a plain view, as on a roof, get fewer links than their budget. More would each have
 * fewer rays, and add noise. */
static const float BLOCK_TOLERANCE = 0.9f;

/* In G: the variance of position that a gather point adds to a node's, in texels squared. */
static const float TEXEL_SPREAD2 = 0.1f;
/* Keeps a cosine above zero, so that a ratio of two stays bounded. */
static const float COSINE_SOFTNESS = 0.01f;

/* In texels. G is summed over points for a node within the first of these, and is taken between the
 * centres past the second, where the two agree. */
static const float NEAR_TEXELS = 2.0f, FAR_TEXELS = 3.0f;
/* G between the centres keeps the rest, since a ray may find a part that has no point. */
static const float MOST_NEAR_SHARE = 0.95f;
/* A bilinear lookup blurs the texels once more, so each takes G over this much of its width. At a
 * point, G would be zero on the edge of a chart that meets a wall. */
static const float INNER_WIDTH = 0.5f;

typedef float link_row[SGI_LINK_COLUMNS];

/* The cut's nodes, a row for each number, so that loops over links vectorise. */
typedef struct link_table {
    link_row center[3], normal[3], spread2;
    /* 0 or 1. An ordinary link is to a surface that is no emitter. */
    link_row is_surface, is_ordinary;
    uint16_t sky_links[SGI_SKY_CELLS];
    bool has_points[SGI_MAX_LINKS]; /* they are spread when first needed */
    sgi_node_points points[SGI_MAX_LINKS];
} link_table;

typedef struct sgi_form_factor_scratch {
    sgi_ray_pools pools;
    link_table links;
    sgi_ray_ends ends; /* of the set in hand */
    /* For each member of the pools, the two terms that the estimator sums. */
    link_row rays[SGI_MAX_POOL_MEMBERS], expected[SGI_MAX_POOL_MEMBERS];
    float lit[SGI_MAX_POOL_MEMBERS];
} sgi_form_factor_scratch;

bool sgi_form_factors_init(sgi_form_factors *factors, sgi_heap *heap, const sgi_tracer *tracer,
                           const sgi_form_factor_inputs *in)
{
    factors->tracer = tracer;
    factors->in = *in;
    factors->scratch = SGI_NEW(heap, sgi_form_factor_scratch, 1);
    return factors->scratch && sgi_cut_init(&factors->cut, heap, in->hierarchy);
}

/* ---- Rays and links ---- */

static const sgi_ray_ends *ends_of(sgi_form_factors *factors, size_t set)
{
    sgi_ray_ends_list(factors->in.rays, factors->in.hierarchy, set, &factors->scratch->ends);
    return &factors->scratch->ends;
}

static void add_set_to_cut(sgi_form_factors *factors, size_t set, float weight)
{
    const sgi_ray_ends *ends = ends_of(factors, set);
    for (const sgi_ray_end *end = ends->at; end < ends->at + ends->count; end++)
        sgi_cut_add(&factors->cut, end->leaf, weight * end->weight);
}

/* Gives the chosen cut the links that a set's rays need to cross openings. */
static void add_gated_links(sgi_form_factors *factors, size_t set)
{
    if (!factors->in.rays->gates)
        return;
    const sgi_ray_ends *ends = ends_of(factors, set);
    for (const sgi_ray_end *end = ends->at; end < ends->at + ends->count; end++)
        if (end->gates)
            sgi_cut_link_of(&factors->cut, end->leaf, end->gates);
}

/* Chooses the cut for the rays of some sets, whose `weights` may be NULL. Links through openings
 * come on top of the budget, so it is lowered until they fit too. */
static void choose_cut(sgi_form_factors *factors, const uint32_t *sets, const float *weights,
                       uint32_t count, uint32_t budget, float tolerance)
{
    do {
        for (uint32_t i = 0; i < count; i++)
            add_set_to_cut(factors, sets[i], weights ? weights[i] : 1.0f);
        sgi_cut_choose(&factors->cut, budget, tolerance);
        for (uint32_t i = 0; i < count; i++)
            add_gated_links(factors, sets[i]);
        budget = budget * 2 / 3;
    } while (factors->in.rays->gates && factors->cut.link_count == SGI_MAX_LINKS && budget > 1);
}

static void describe_links(const sgi_cut *cut, link_table *links)
{
    for (uint32_t l = 0; l < cut->link_count; l++) {
        const sgi_hierarchy_node *node = sgi_cut_node(cut, l);
        for (int axis = 0; axis < 3; axis++) {
            links->center[axis][l] = node->center.raw[axis];
            links->normal[axis][l] = node->normal.raw[axis];
        }
        links->spread2[l] = node->spread2;
        links->has_points[l] = false;
        links->is_surface[l] = sgi_is_sky_node(cut->hierarchy, cut->links[l].node) ? 0.0f : 1.0f;
        links->is_ordinary[l] = node->emitted > 0.0f ? 0.0f : links->is_surface[l];
    }
    sgi_cut_cover_sky(cut, links->sky_links);
}

/* Adds a set's rays to the plain links to the sky that they head for, wherever they end. */
static void count_headings(const sgi_form_factors *factors, size_t set, float *row)
{
    const sgi_gather_rays *rays = factors->in.rays;
    for (size_t i = set * rays->per_set; i < (set + 1) * rays->per_set; i++)
        row[factors->scratch->links.sky_links[rays->sky_cells[i] % SGI_RAY_ESCAPES]] += 1.0f;
}

/* ---- The geometric term ---- */

/* About twice max(cosine, 0), with the corner rounded. */
static inline float soft_positive(float cosine, float softness)
{
    return cosine + sqrtf(cosine * cosine + softness);
}

/* G for the links to surfaces, up to a constant for each link, which cancels: two cosines over the
 * squared distance. They soften as the node looks larger or is more curved. 0 for the sky. */
static void surface_geometry(const link_table *restrict links, uint32_t count, vec3s position,
                             const sgi_gather_point *point, float *restrict row)
{
    vec3s normal = point->anchor.normal;
    float blur2 = TEXEL_SPREAD2 * point->size * point->size;
    for (uint32_t l = 0; l < count; l++) {
        float x = links->center[0][l] - position.x, y = links->center[1][l] - position.y;
        float z = links->center[2][l] - position.z;
        float nx = links->normal[0][l], ny = links->normal[1][l], nz = links->normal[2][l];
        float extent2 = links->spread2[l] + blur2;
        float inverse2 = 1.0f / (x * x + y * y + z * z + 2.0f * extent2), inverse = sqrtf(inverse2);
        float softness = COSINE_SOFTNESS + extent2 * inverse2;
        float curved = fabsf(1.0f - nx * nx - ny * ny - nz * nz);
        row[l] = soft_positive((x * normal.x + y * normal.y + z * normal.z) * inverse, softness) *
                 soft_positive(-(x * nx + y * ny + z * nz) * inverse, softness + curved) *
                 inverse2 * links->is_surface[l];
    }
}

/* Corrects surface_geometry for the nodes near a gather point, as seen from `origins`. The
 * sum is poor across a gap that is narrower than its points are apart. That matters little where
 * keep_total bounds it, so emitters are left out. */
static void refine_near_links(sgi_form_factors *factors, const sgi_gather_point *point,
                              const vec3s origins[SGI_TEXEL_SAMPLES], float *row)
{
    link_table *links = &factors->scratch->links;
    uint32_t count = factors->cut.link_count;
    vec3s from = point->centroid;
    link_row nearness;
    for (uint32_t l = 0; l < count; l++) {
        float x = links->center[0][l] - from.x, y = links->center[1][l] - from.y;
        float z = links->center[2][l] - from.z;
        float texels = (sqrtf(x * x + y * y + z * z) - sqrtf(links->spread2[l])) / point->size;
        nearness[l] = links->is_ordinary[l] * (FAR_TEXELS - texels) / (FAR_TEXELS - NEAR_TEXELS);
    }
    for (uint32_t l = 0; l < count; l++) {
        if (nearness[l] <= 0.0f)
            continue;
        if (!links->has_points[l])
            sgi_node_points_spread(factors->tracer, factors->in.surfels, factors->in.hierarchy,
                                   sgi_cut_node(&factors->cut, l), &links->points[l]);
        links->has_points[l] = true;
        /* Each of surface_geometry's cosines is doubled. */
        float summed =
            4.0f * sgi_node_points_geometry(&links->points[l], origins, point->anchor.normal);
        row[l] = glm_lerp(row[l], summed, glm_min(nearness[l], MOST_NEAR_SHARE));
    }
}

/* Adds G for the links to the sky: how many rays of a set would reach each, if nothing blocked
 * them. A zero normal is a probe's. */
static void add_sky_geometry(const sgi_form_factors *factors, vec3s normal, float *row)
{
    const sgi_hierarchy *hierarchy = factors->in.hierarchy;
    const sgi_hierarchy_node *cells = hierarchy->nodes + hierarchy->first_sky_node;
    const uint16_t *sky_links = factors->scratch->links.sky_links;
    float rays = (float)factors->in.rays->per_set / SGI_PI;
    float even = glms_vec3_norm2(normal) == 0.0f ? SGI_PROBE_COSINE : 0.0f;
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++)
        if (sky_links[cell] < factors->cut.link_count)
            row[sky_links[cell]] +=
                rays * cells[cell].weight *
                (even + glm_max(glms_vec3_dot(cells[cell].center, normal), 0.0f));
}

/* ---- Blocks ---- */

static const vec3s *origins_of(const sgi_form_factors *factors, size_t set)
{
    return factors->in.rays->origins + set * SGI_TEXEL_SAMPLES;
}

static void count_member(sgi_form_factors *factors, uint32_t m)
{
    sgi_form_factor_scratch *scratch = factors->scratch;
    uint32_t count = factors->cut.link_count, set = scratch->pools.members[m];
    const sgi_gather_point *point = &factors->in.points->at[set];
    const sgi_ray_ends *ends = ends_of(factors, set);
    memset(scratch->rays[m], 0, count * sizeof(float));
    for (const sgi_ray_end *end = ends->at; end < ends->at + ends->count; end++) {
        uint32_t link = sgi_cut_link_of(&factors->cut, end->leaf, end->gates);
        if (link == SGI_NONE)
            continue;
        scratch->rays[m][link] += end->weight;
        if (end->sky_cell == SGI_NONE)
            scratch->links.is_ordinary[link] = 0.0f;
    }
    scratch->lit[m] = ends->lit;
    surface_geometry(&scratch->links, count, point->centroid, point, scratch->expected[m]);
    count_headings(factors, set, scratch->expected[m]);
}

/* A small part of the sky may have had no ray of the pool. It is as visible as the one before it.
 */
static void take_ratios(const sgi_cut *cut, const link_table *links, const float *rays,
                        const float *expected, const float *geometry, float *weights)
{
    float visibility = 0.0f;
    for (uint32_t l = 0; l < cut->link_count; l++) {
        uint32_t plain = cut->links[l].plain;
        if (expected[plain] > 0.0f)
            visibility = rays[l] / expected[plain];
        else if (!l || links->is_surface[l - 1] != 0.0f ||
                 cut->links[l - 1].gates != cut->links[l].gates)
            visibility = 0.0f;
        weights[l] = visibility * geometry[plain];
    }
}

/* G is rough for near nodes. It may move weight among the links that are 1 in `kind`, but must take
 * none from the others: the sky and emitters, which are few and bright. */
static void keep_total(const float *kind, uint32_t count, const float *rays, float pool_weight,
                       float *weights)
{
    float counted = 0.0f, estimated = FLT_MIN;
    for (uint32_t l = 0; l < count; l++) {
        counted += kind[l] * rays[l];
        estimated += kind[l] * weights[l];
    }
    float scale = counted / pool_weight / estimated;
    for (uint32_t l = 0; l < count; l++)
        weights[l] *= kind[l] != 0.0f ? scale : 1.0f;
}

static void estimate_lane(sgi_form_factors *factors, uint32_t lane, uint32_t set)
{
    const sgi_gather_point *point = &factors->in.points->at[set];
    const sgi_form_factor_scratch *scratch = factors->scratch;
    uint32_t count = factors->cut.link_count;
    link_row rays = {0}, expected = {0}, geometry;
    float lit = 0.0f, total = 0.0f;
    for (uint32_t i = 0; i < scratch->pools.sizes[lane]; i++) {
        sgi_pool_entry entry = scratch->pools.entries[lane][i];
        for (uint32_t l = 0; l < count; l++) {
            rays[l] += entry.weight * scratch->rays[entry.member][l];
            expected[l] += entry.weight * scratch->expected[entry.member][l];
        }
        lit += entry.weight * scratch->lit[entry.member];
        total += entry.weight;
    }
    surface_geometry(&scratch->links, count, point->position, point, geometry);
    vec3s inner[SGI_TEXEL_SAMPLES];
    for (uint32_t i = 0; i < SGI_TEXEL_SAMPLES; i++)
        inner[i] = glms_vec3_lerp(point->position, origins_of(factors, set)[i], INNER_WIDTH);
    refine_near_links(factors, point, inner, geometry);
    add_sky_geometry(factors, point->anchor.normal, geometry);
    take_ratios(&factors->cut, &scratch->links, rays, expected, geometry, factors->weights[lane]);
    keep_total(scratch->links.is_ordinary, count, rays, total, factors->weights[lane]);
    factors->lit[lane] = lit / total;
}

void sgi_form_factors_of_block(sgi_form_factors *factors, const uint32_t block[SGI_BATCH],
                               uint32_t budget)
{
    sgi_cut *cut = &factors->cut;
    sgi_ray_pools *pools = &factors->scratch->pools;
    sgi_ray_pools_find(factors->tracer, factors->in.points, block, pools);
    choose_cut(factors, pools->members, pools->relevance, pools->member_count, budget,
               BLOCK_TOLERANCE);
    describe_links(cut, &factors->scratch->links);
    for (uint32_t m = 0; m < pools->member_count; m++)
        count_member(factors, m);
    /* Only all the members' rays tell which links are ordinary. */
    for (uint32_t m = 0; m < pools->member_count; m++)
        refine_near_links(factors, &factors->in.points->at[pools->members[m]],
                          origins_of(factors, pools->members[m]), factors->scratch->expected[m]);
    for (uint32_t lane = 0; lane < SGI_BATCH; lane++) {
        memset(factors->weights[lane], 0, cut->link_count * sizeof(float));
        factors->lit[lane] = 0.0f;
        if (block[lane] != SGI_NONE)
            estimate_lane(factors, lane, block[lane]);
    }
}

/* ---- Probes. They pool nothing: each ray is projected onto the spherical harmonics. ---- */

/* Returns the set's `lit`. */
static float project_set(sgi_form_factors *factors, size_t set, vec3s position)
{
    const sgi_hierarchy *hierarchy = factors->in.hierarchy;
    const sgi_ray_ends *ends = ends_of(factors, set);
    for (const sgi_ray_end *end = ends->at; end < ends->at + ends->count; end++) {
        uint32_t link = sgi_cut_link_of(&factors->cut, end->leaf, end->gates);
        if (link == SGI_NONE)
            continue;
        vec3s direction =
            end->sky_cell == SGI_NONE
                ? glms_vec3_normalize(glms_vec3_sub(
                      hierarchy->nodes[hierarchy->leaf_nodes[end->leaf]].center, position))
                : hierarchy->nodes[hierarchy->first_sky_node + end->sky_cell].center;
        float basis[SGI_PROBE_LANES];
        sgi_sh_basis(direction, basis);
        factors->weights[0][link] += end->weight;
        for (int i = 1; i < SGI_PROBE_LANES; i++)
            factors->weights[i][link] += sgi_harmonic_encode(end->weight, basis[i]);
    }
    return ends->lit;
}

void sgi_form_factors_of_probe(sgi_form_factors *factors, uint32_t probe, vec3s position,
                               uint32_t budget)
{
    sgi_cut *cut = &factors->cut;
    const sgi_gather_rays *rays = factors->in.rays;
    uint32_t sets = rays->sets_per_probe, first = rays->first_probe_set + probe * sets;
    uint32_t listed[SGI_MAX_PROBE_SETS];
    for (uint32_t i = 0; i < sets; i++)
        listed[i] = first + i;
    /* No error is tolerated: the higher coefficients are differences of weights, which stay precise
     * only in small links. */
    choose_cut(factors, listed, NULL, sets, budget, 0.0f);
    describe_links(cut, &factors->scratch->links);

    link_row heading = {0}, open_sky = {0};
    for (uint32_t lane = 0; lane < SGI_BATCH; lane++)
        memset(factors->weights[lane], 0, cut->link_count * sizeof(float));
    factors->lit[0] = 0.0f;
    for (uint32_t set = first; set < first + sets; set++) {
        count_headings(factors, set, heading);
        factors->lit[0] += project_set(factors, set, position) / (float)sets;
    }
    /* The ratio estimator again, for the links to the sky. */
    add_sky_geometry(factors, glms_vec3_zero(), open_sky);
    for (uint32_t l = 0; l < cut->link_count; l++) {
        uint32_t plain = cut->links[l].plain;
        for (uint32_t lane = 0; lane < SGI_PROBE_LANES && heading[plain] > 0.0f; lane++)
            factors->weights[lane][l] *= (float)sets * open_sky[plain] / heading[plain];
    }
}
