/* Portals: the apertures between two cells that lie together in one plane, and the smallest
 * rectangle around them that is found along one of their edges. */
#include "bake/visibility/division.h"
#include "base/disjoint_sets.h"

enum {
    MAX_NEIGHBOURS = 256, /* that an aperture is compared with */
    MAX_DIRECTIONS = 48
};

/* Metres. Holes that no more than this lies between, as in a grate, are one portal. */
static const float BAR_WIDTH = 0.25f;

/* An aperture between two cells. */
typedef struct gap {
    const sgi_aperture *aperture;
    uint32_t cells[2];   /* rising */
    sgi_halfspace plane; /* faces the second */
    sgi_box bounds;      /* grown by half a bar */
    uint32_t portal;
} gap;

/* Gaps are swept along a slant, which few walls are square to. */
static float along_sweep(const float point[3])
{
    return point[0] + 0.7f * point[1] + 1.3f * point[2];
}

static int compare_places(const void *left, const void *right)
{
    const gap *a = left, *b = right;
    for (int i = 0; i < 2; i++)
        if (a->cells[i] != b->cells[i])
            return a->cells[i] < b->cells[i] ? -1 : 1;
    float from = along_sweep(a->bounds.min), to = along_sweep(b->bounds.min);
    if (from != to)
        return from < to ? -1 : 1;
    return (a->aperture > b->aperture) - (a->aperture < b->aperture);
}

/* By portal, and then the largest first. */
static int compare_portals(const void *left, const void *right)
{
    const gap *a = left, *b = right;
    if (a->portal != b->portal)
        return a->portal < b->portal ? -1 : 1;
    if (a->aperture->area != b->aperture->area)
        return a->aperture->area > b->aperture->area ? -1 : 1;
    return (a->aperture > b->aperture) - (a->aperture < b->aperture);
}

static uint32_t list_gaps(const sgi_division *division, gap *gaps)
{
    uint32_t count = 0;
    for (const sgi_aperture *o = division->apertures.at; o < SGI_END(division->apertures); o++) {
        uint32_t behind = division->leaves.at[o->leaves[0]].cell;
        uint32_t front = division->leaves.at[o->leaves[1]].cell;
        if (behind == front)
            continue;
        sgi_halfspace plane = division->nodes.at[o->node].plane;
        if (behind > front)
            plane = (sgi_halfspace){sgi_vector_scale(plane.normal, -1.0), -plane.offset};
        sgi_box box = sgi_corners_bounds(division->corners.at + o->corners.first, o->corners.count);
        gaps[count++] = (gap){.aperture = o,
                              .cells = {SGI_MIN(behind, front), SGI_MAX(behind, front)},
                              .plane = plane,
                              .bounds = sgi_bounds_grown(&box, 0.5f * BAR_WIDTH)};
    }
    return count;
}

/* All through the level, since a light anywhere must be on the same side of both. */
static bool planes_agree(const sgi_division *division, const sgi_halfspace *a,
                         const sgi_halfspace *b)
{
    for (int i = 0; i < 8; i++) {
        sgi_vector corner = sgi_vector_of(sgi_box_corner(&division->bounds, i));
        if (fabs(sgi_signed_distance(a, corner) - sgi_signed_distance(b, corner)) >
            division->tolerance)
            return false;
    }
    return true;
}

static sgi_result group_gaps(const sgi_division *division, gap *gaps, uint32_t count,
                             uint32_t *parents)
{
    qsort(gaps, count, sizeof *gaps, compare_places);
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
    for (uint32_t i = 0; i < count; i++) {
        SGI_TRY(sgi_baking_poll(division->baking, i));
        for (uint32_t k = i + 1; k < count && k <= i + MAX_NEIGHBOURS; k++) {
            if (memcmp(gaps[i].cells, gaps[k].cells, sizeof gaps->cells) != 0 ||
                along_sweep(gaps[k].bounds.min) > along_sweep(gaps[i].bounds.max))
                break;
            uint32_t a = sgi_set_root(parents, i), b = sgi_set_root(parents, k);
            if (a != b && sgi_bounds_touch(&gaps[i].bounds, &gaps[k].bounds) &&
                planes_agree(division, &gaps[a].plane, &gaps[b].plane))
                sgi_set_join(parents, a, b);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        gaps[i].portal = sgi_set_root(parents, i);
    qsort(gaps, count, sizeof *gaps, compare_portals);
    return SGI_OK;
}

/* The rectangle around the gaps that has a side along a unit vector in their plane. */
static sgi_portal rectangle_along(const sgi_division *division, const gap *gaps, uint32_t count,
                                  sgi_vector direction)
{
    const sgi_halfspace *plane = &gaps->plane;
    sgi_vector axes[2] = {direction, sgi_vector_cross(plane->normal, direction)};
    sgi_vector center = sgi_vector_scale(plane->normal, plane->offset);
    sgi_portal portal = {.cells = {gaps->cells[0], gaps->cells[1]}};
    for (int a = 0; a < 2; a++) {
        sgi_interval all = {DBL_MAX, -DBL_MAX};
        for (uint32_t i = 0; i < count; i++) {
            sgi_range corners = gaps[i].aperture->corners;
            sgi_interval span =
                sgi_signed_span(&(sgi_halfspace){axes[a], 0.0},
                                division->corners.at + corners.first, corners.count);
            all = (sgi_interval){fmin(all.low, span.low), fmax(all.high, span.high)};
        }
        center = sgi_vector_step(center, axes[a], 0.5 * (all.low + all.high));
        portal.half_size[a] = (float)(0.5 * (all.high - all.low));
        sgi_v3_store(portal.axes[a], sgi_vector_rounded(axes[a]));
    }
    sgi_v3_store(portal.center, sgi_vector_rounded(center));
    sgi_v3_store(portal.normal, sgi_vector_rounded(plane->normal));
    return portal;
}

static sgi_portal fit_portal(const sgi_division *division, const gap *gaps, uint32_t count)
{
    /* An upright rectangle is kept unless another is plainly smaller. */
    const float plainly = 0.99f;
    sgi_vector normal = gaps->plane.normal;
    sgi_portal best = rectangle_along(division, gaps, count, sgi_vector_across(normal));
    double area = 0.0;
    for (uint32_t i = 0, tried = 0; i < count; i++) {
        sgi_range range = gaps[i].aperture->corners;
        const sgi_vector *corners = division->corners.at + range.first;
        area += gaps[i].aperture->area;
        for (uint32_t c = 0; c < range.count && tried < MAX_DIRECTIONS; c++, tried++) {
            sgi_vector across = sgi_vector_cross(
                normal, sgi_vector_sub(corners[(c + 1) % range.count], corners[c]));
            if (sgi_vector_length(across) <= division->tolerance)
                continue;
            sgi_portal other = rectangle_along(division, gaps, count, sgi_vector_unit(across));
            if (other.half_size[0] * other.half_size[1] <
                plainly * best.half_size[0] * best.half_size[1])
                best = other;
        }
    }
    best.area = (float)area;
    return best;
}

/* Planes that are meant to meet in a line leave a sliver between them. */
static bool is_sliver(const sgi_division *division, const sgi_portal *portal)
{
    float magnitude = glms_vec3_max(glms_vec3_abs(sgi_v3(portal->center)));
    return 2.0f * fminf(portal->half_size[0], portal->half_size[1]) <
           sgi_division_tolerance(division, magnitude);
}

sgi_result sgi_portals_fit(sgi_division *division, sgi_visibility *visibility)
{
    sgi_baking *baking = division->baking;
    gap *gaps = SGI_NEW(division->heap, gap, division->apertures.count);
    uint32_t *parents = SGI_NEW(division->heap, uint32_t, division->apertures.count);
    if (!gaps || !parents)
        return SGI_OUT_OF_MEMORY(baking->error);
    uint32_t count = list_gaps(division, gaps);
    SGI_TRY(group_gaps(division, gaps, count, parents));
    for (uint32_t first = 0, end = 0, fitted = 0; first < count; first = end) {
        while (end < count && gaps[end].portal == gaps[first].portal)
            end++;
        SGI_TRY(sgi_baking_poll(baking, fitted++));
        sgi_portal portal = fit_portal(division, gaps + first, end - first);
        if (!is_sliver(division, &portal) &&
            !SGI_PUSH(&baking->level->heap, visibility->portals, portal))
            return SGI_OUT_OF_MEMORY(baking->error);
    }
    return SGI_OK;
}
