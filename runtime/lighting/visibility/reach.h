/* Where a light can shine: within its range and cone, and through the level's portals. Answers are
 * conservative: "no" is certain, for every point of the light's source, and "yes" is not. A body
 * can shadow a light only if the light reaches it.
 *
 *     sgi_region region = sgi_region_of(world->level, &box);
 *     for (uint32_t i = 0; i < world->lights.count; i++)
 *         if (sgi_reaches(&world->reaches.at[i], &region))
 *             ...
 *
 * A reach changes only with its slot's `placement`. That of a free slot is empty. */
#ifndef SGI_LIGHTING_VISIBILITY_REACH_H
#define SGI_LIGHTING_VISIBILITY_REACH_H

#include "base/boxes.h"
#include "format/level.h"

#include <math.h>

/* Past every coordinate of a level: the side of a box that has no end. */
#define SGI_UNBOUNDED 1e30f

enum { SGI_CELL_SET_WORDS = 4, SGI_MAX_BEAMS = 32 };

/* A bit for each cell. In a large level, cells share bits. */
typedef struct sgi_cell_set {
    uint64_t words[SGI_CELL_SET_WORDS];
} sgi_cell_set;

/* A box in the world, and the cells that it touches. It holds for as long as the level. */
typedef struct sgi_region {
    sgi_box box;
    sgi_cell_set cells;
} sgi_region;

/* The light that enters a cell through a portal: a frustum along one of the world's axes. At t from
 * the light along that axis, it spans from offset[0] + slope[0] t to offset[1] + slope[1] t on each
 * of the two axes that follow. */
typedef struct sgi_beam {
    uint32_t bit; /* of the cell */
    uint32_t axis;
    sgi_box bounds;
    float offset[2][2], slope[2][2];
} sgi_beam;

typedef struct sgi_reach {
    sgi_box bounds;     /* of all that it reaches; sides may be at SGI_UNBOUNDED */
    sgi_cell_set cells; /* that it reaches at all */
    sgi_cell_set whole; /* that it reaches outside the beams too */
    float origin[3], radius;
    float range;                      /* 0: none */
    float direction[3], cosine, sine; /* of its cone; without one, sine is 0 */
    uint32_t beam_count;
    sgi_beam beams[SGI_MAX_BEAMS];
} sgi_reach;

/* Costs one descent of the level's tree. Safe on any thread. */
SGI_SHARED sgi_region sgi_region_of(const sgi_level *level, const sgi_box *box);

static inline bool sgi_cell_set_has(const sgi_cell_set *set, uint32_t bit)
{
    return set->words[bit / 64] >> bit % 64 & 1;
}

static inline void sgi_cell_set_add(sgi_cell_set *set, uint32_t bit)
{
    set->words[bit / 64] |= (uint64_t)1 << bit % 64;
}

static inline bool sgi_cell_sets_meet(const sgi_cell_set *a, const sgi_cell_set *b)
{
    uint64_t common = 0;
    for (int i = 0; i < SGI_CELL_SET_WORDS; i++)
        common |= a->words[i] & b->words[i];
    return common != 0;
}

static inline bool sgi_beam_touches(const sgi_beam *beam, const float origin[3], const sgi_box *box)
{
    if (!sgi_bounds_touch(&beam->bounds, box))
        return false;
    uint32_t axis = beam->axis;
    float from = SGI_MAX(box->min[axis], beam->bounds.min[axis]) - origin[axis];
    float to = SGI_MIN(box->max[axis], beam->bounds.max[axis]) - origin[axis];
    for (int i = 0; i < 2; i++) {
        axis = axis == 2 ? 0 : axis + 1;
        float low = beam->slope[0][i], high = beam->slope[1][i];
        if (box->max[axis] - origin[axis] < beam->offset[0][i] + SGI_MIN(low * from, low * to) ||
            box->min[axis] - origin[axis] > beam->offset[1][i] + SGI_MAX(high * from, high * to))
            return false;
    }
    return true;
}

/* The range against the box, and the cone against the sphere around it. Walls play no part. */
static inline bool sgi_in_range_and_cone(const sgi_reach *reach, const sgi_box *box)
{
    if (reach->range == 0.0f && reach->sine == 0.0f)
        return true;
    float gap2 = 0.0f, size2 = 0.0f, along = 0.0f, middle[3];
    for (int i = 0; i < 3; i++) {
        float low = box->min[i] - reach->origin[i], high = box->max[i] - reach->origin[i];
        float gap = low > 0.0f ? low : SGI_MIN(high, 0.0f);
        gap2 += gap * gap;
        size2 += (high - low) * (high - low);
        middle[i] = 0.5f * (low + high);
        along += middle[i] * reach->direction[i];
    }
    float range = reach->range + reach->radius;
    if (reach->range > 0.0f && gap2 > range * range)
        return false;
    if (reach->sine == 0.0f)
        return true;
    float across2 = 0.0f, radius = 0.5f * sqrtf(size2) + reach->radius;
    for (int i = 0; i < 3; i++) {
        float across = middle[i] - along * reach->direction[i];
        across2 += across * across;
    }
    return !(along < -radius || sqrtf(across2) * reach->cosine - along * reach->sine > radius);
}

/* Whether the light may reach any point of the region's box. */
static inline bool sgi_reaches(const sgi_reach *reach, const sgi_region *region)
{
    if (!sgi_cell_sets_meet(&reach->cells, &region->cells) ||
        !sgi_bounds_touch(&reach->bounds, &region->box) ||
        !sgi_in_range_and_cone(reach, &region->box))
        return false;
    if (sgi_cell_sets_meet(&reach->whole, &region->cells))
        return true;
    for (const sgi_beam *beam = reach->beams; beam < reach->beams + reach->beam_count; beam++)
        if (sgi_cell_set_has(&region->cells, beam->bit) &&
            sgi_beam_touches(beam, reach->origin, &region->box))
            return true;
    return false;
}

#endif
