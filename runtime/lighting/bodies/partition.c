/* A mesh is cut across its axes, again and again, where that best lowers the misfit of the pieces'
 * boxes; a skinned one starts as a piece for each joint. Pieces are then joined, cheapest first,
 * until joining would spoil the fit. Cutting too far and joining again finds the walls of a cabin,
 * which no single cut separates.
 *
 * The misfit is chiefly the empty volume between each face and the side of the box that it looks
 * at. That needs no closed mesh, and follows from sums, so every cut along an axis is tried in one
 * sweep. */
#include "lighting/bodies/partition.h"

#include <stdlib.h>

enum {
    MOST_PIECES = 48,
    MOST_CUT_PIECES = 28,
    MOST_SKINNED_PARTS = 11, /* a trunk, a head, a tail and limbs */
    ENOUGH_JOINTS = 4,
    AXES_TRIED = 24
};

/* In units of the mesh's size, the root of its area. A misfit below the first is not worth a part:
 * it is a third of what two legs of a table have in one box. A bare side of a box counts as a gap
 * as deep as the second. */
static const float LEAST_MISFIT = 0.002f, BARE_DEPTH = 0.02f;

/* A barrel is just this solid, and so stays in one piece. */
static const float SOLID_GAP = 0.45f, SOLID_COVER = 0.7f;

/* Other axes must make the box's area this much smaller. */
static const float BETTER_AXES = 0.9f;

/* ---- Sums ---- */

static sgi_sample_sums sums_of(const sgi_body_sample *sample, mat3s axes)
{
    vec3s position = glms_mat3_mulv(axes, sample->position);
    vec3s area = glms_vec3_scale(glms_mat3_mulv(axes, sample->normal), sample->area);
    sgi_sample_sums sums = {.moment = glms_vec3_dot(position, area)};
    for (int k = 0; k < 3; k++) {
        sums.box.min[k] = sums.box.max[k] = position.raw[k];
        sums.facing[k][area.raw[k] > 0.0f] = fabsf(area.raw[k]);
    }
    return sums;
}

static sgi_sample_sums joined(sgi_sample_sums a, const sgi_sample_sums *b)
{
    sgi_box_merge(&a.box, &b->box);
    for (int i = 0; i < 6; i++)
        a.facing[i / 2][i % 2] += b->facing[i / 2][i % 2];
    a.moment += b->moment;
    return a;
}

sgi_sample_sums sgi_samples_sum(sgi_sample_set set, mat3s axes)
{
    sgi_sample_sums total = {.box = sgi_box_empty()};
    for (uint32_t i = 0; i < set.count; i++) {
        sgi_sample_sums one = sums_of(&set.samples[set.indices[i]], axes);
        total = joined(total, &one);
    }
    return total;
}

static float three_sides(const sgi_box *box)
{
    vec3s size = sgi_box_size(box);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

float sgi_sums_gap(const sgi_sample_sums *sums)
{
    float gap = -sums->moment;
    for (int k = 0; k < 3; k++)
        gap += sums->facing[k][1] * sums->box.max[k] - sums->facing[k][0] * sums->box.min[k];
    return gap;
}

float sgi_sums_cover(const sgi_sample_sums *sums)
{
    vec3s size = sgi_box_size(&sums->box);
    float covered = 0.0f;
    for (int k = 0; k < 3; k++)
        covered += SGI_MIN(SGI_MAX(sums->facing[k][0], sums->facing[k][1]),
                           size.raw[(k + 1) % 3] * size.raw[(k + 2) % 3]);
    return covered / glm_max(three_sides(&sums->box), FLT_MIN);
}

float sgi_samples_roughness(sgi_sample_set set, mat3s axes, const sgi_box *box)
{
    vec3s center = sgi_box_center(box), half = glms_vec3_scale(sgi_box_size(box), 0.5f);
    if (!(glms_vec3_min(half) > 1e-3f * glms_vec3_max(half)))
        return 1.0f;
    float sum = 0.0f;
    for (uint32_t i = 0; i < set.count; i++) {
        vec3s position = glms_mat3_mulv(axes, set.samples[set.indices[i]].position);
        sum += fabsf(glms_vec3_norm(glms_vec3_div(glms_vec3_sub(position, center), half)) - 1.0f);
    }
    return sum / (float)set.count;
}

static float box_area_along(sgi_sample_set set, mat3s axes)
{
    sgi_box box = sgi_box_empty();
    for (uint32_t i = 0; i < set.count; i++)
        sgi_box_add(&box, glms_mat3_mulv(axes, set.samples[set.indices[i]].position));
    return three_sides(&box);
}

/* The normals of two faces give the axes of a box, and of a limb too, where principal components
 * fail on a cube. */
mat3s sgi_samples_axes(sgi_sample_set set, mat3s usual)
{
    mat3s best = usual;
    float least = BETTER_AXES * box_area_along(set, usual);
    for (uint32_t i = 0; i < AXES_TRIED && set.count; i++) {
        const sgi_body_sample *a = &set.samples[set.indices[(uint64_t)i * set.count / AXES_TRIED]];
        const sgi_body_sample *b = &set.samples[set.indices[(i + 1) * 0x9e3779b9u % set.count]];
        vec3s across = glms_vec3_cross(a->normal, b->normal);
        if (glms_vec3_norm2(across) < 0.1f)
            across = glms_vec3_cross(a->normal, glms_vec3_sub(b->position, a->position));
        across = sgi_unit_or(across, glms_vec3_zero());
        mat3s axes = glms_mat3_transpose(
            (mat3s){.col = {a->normal, across, glms_vec3_cross(a->normal, across)}});
        float area = glms_mat3_det(axes) > 0.999f ? box_area_along(set, axes) : FLT_MAX;
        if (area < least) {
            least = area;
            best = axes;
        }
    }
    return best;
}

/* ---- Cutting and joining ---- */

typedef struct keyed_sample {
    float key;
    uint32_t sample;
} keyed_sample;

typedef struct partition {
    uint32_t sample_count, piece_count;
    float size;
    uint8_t *pieces;         /* of each sample */
    sgi_sample_sums *single; /* likewise */
    keyed_sample *sorted[3]; /* along each axis */
    keyed_sample *run;       /* scratch: one piece's share of those */
    float *misfit_after;     /* scratch: of the run from each sample on */
    sgi_sample_sums sums[MOST_PIECES];
} partition;

static float misfit(const partition *work, const sgi_sample_sums *sums)
{
    return sgi_sums_gap(sums) +
           BARE_DEPTH * work->size * (1.0f - sgi_sums_cover(sums)) * three_sides(&sums->box);
}

static bool is_solid(const sgi_sample_sums *sums)
{
    vec3s size = sgi_box_size(&sums->box);
    return sgi_sums_gap(sums) < SOLID_GAP * size.x * size.y * size.z &&
           sgi_sums_cover(sums) > SOLID_COVER;
}

static float tolerance(const partition *work)
{
    return LEAST_MISFIT * work->size * work->size * work->size;
}

static int compare_keys(const void *first, const void *second)
{
    const keyed_sample *a = first, *b = second;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->sample > b->sample) - (a->sample < b->sample);
}

static void sum_pieces(partition *work)
{
    for (uint32_t p = 0; p < work->piece_count; p++)
        work->sums[p] = (sgi_sample_sums){.box = sgi_box_empty()};
    for (uint32_t i = 0; i < work->sample_count; i++)
        work->sums[work->pieces[i]] = joined(work->sums[work->pieces[i]], &work->single[i]);
}

typedef struct piece_cut {
    float misfit, beyond;
    int axis;
} piece_cut;

/* A cut never parts the samples of a face that lies across the axis. */
static void try_axis(partition *work, uint32_t piece, int axis, piece_cut *best)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->sample_count; i++)
        if (work->pieces[work->sorted[axis][i].sample] == piece)
            work->run[count++] = work->sorted[axis][i];
    sgi_sample_sums before = {.box = sgi_box_empty()}, after = before;
    for (uint32_t i = count; i-- > 0;) {
        after = joined(after, &work->single[work->run[i].sample]);
        work->misfit_after[i] = misfit(work, &after);
    }
    for (uint32_t i = 0; i + 1 < count; i++) {
        before = joined(before, &work->single[work->run[i].sample]);
        if (work->run[i + 1].key - work->run[i].key <= 1e-5f * work->size)
            continue;
        float total = misfit(work, &before) + work->misfit_after[i + 1];
        if (total < best->misfit)
            *best = (piece_cut){total, work->run[i].key, axis};
    }
}

static bool cut_worst(partition *work)
{
    uint32_t worst = SGI_NONE;
    float most = 0.5f * tolerance(work);
    for (uint32_t p = 0; p < work->piece_count; p++)
        if (!is_solid(&work->sums[p]) && misfit(work, &work->sums[p]) > most) {
            most = misfit(work, &work->sums[p]);
            worst = p;
        }
    piece_cut best = {.misfit = FLT_MAX};
    for (int axis = 0; axis < 3 && worst != SGI_NONE; axis++)
        try_axis(work, worst, axis, &best);
    if (best.misfit == FLT_MAX)
        return false;
    for (uint32_t i = 0; i < work->sample_count; i++)
        if (work->pieces[i] == worst && work->single[i].box.min[best.axis] > best.beyond)
            work->pieces[i] = (uint8_t)work->piece_count;
    work->piece_count++;
    sum_pieces(work);
    return true;
}

/* Limbs are never taken for one solid, since they will move apart. */
static bool join_cheapest(partition *work, bool skinned)
{
    uint32_t kept = 0, gone = 0;
    float least = FLT_MAX;
    for (uint32_t b = 1; b < work->piece_count; b++)
        for (uint32_t a = 0; a < b; a++) {
            sgi_sample_sums both = joined(work->sums[a], &work->sums[b]);
            float cost =
                misfit(work, &both) - misfit(work, &work->sums[a]) - misfit(work, &work->sums[b]);
            cost = !skinned && is_solid(&both) ? SGI_MIN(cost, 0.5f * tolerance(work)) : cost;
            if (!gone || cost < least) {
                least = cost;
                kept = a;
                gone = b;
            }
        }
    bool too_many = work->piece_count > (skinned ? MOST_SKINNED_PARTS : SGI_MOST_PARTS);
    if (!gone || (!too_many && (skinned || least > tolerance(work))))
        return false;
    uint32_t last = --work->piece_count;
    for (uint8_t *piece = work->pieces; piece < work->pieces + work->sample_count; piece++)
        *piece = (uint8_t)(*piece == gone ? kept : *piece == last ? gone : *piece);
    work->sums[kept] = joined(work->sums[kept], &work->sums[gone]);
    work->sums[gone] = work->sums[last];
    return true;
}

/* Where there are too many joints, those with neighbouring indices share a piece. */
static void start_by_joint(partition *work, const sgi_body_sample *samples)
{
    uint32_t joints = MOST_PIECES;
    uint8_t pieces[MOST_PIECES] = {0}; /* plus one */
    for (uint32_t i = 0; i < work->sample_count; i++)
        joints = SGI_MAX(joints, samples[i].joint + 1);
    for (uint32_t i = 0; i < work->sample_count; i++) {
        uint8_t *piece = &pieces[samples[i].joint * MOST_PIECES / joints];
        *piece = *piece ? *piece : (uint8_t)++work->piece_count;
        work->pieces[i] = *piece - 1;
    }
    sum_pieces(work);
}

static bool sort_along_axes(partition *work, sgi_heap *scratch)
{
    for (int axis = 0; axis < 3; axis++) {
        keyed_sample *sorted = SGI_NEW(scratch, keyed_sample, work->sample_count);
        if (!sorted)
            return false;
        for (uint32_t i = 0; i < work->sample_count; i++)
            sorted[i] = (keyed_sample){work->single[i].box.min[axis], i};
        qsort(sorted, work->sample_count, sizeof *sorted, compare_keys);
        work->sorted[axis] = sorted;
    }
    return true;
}

uint32_t sgi_partition_samples(sgi_sample_set all, mat3s axes, sgi_heap *scratch, uint8_t *parts)
{
    partition work = {.sample_count = all.count,
                      .pieces = parts,
                      .single = SGI_NEW(scratch, sgi_sample_sums, all.count),
                      .run = SGI_NEW(scratch, keyed_sample, all.count),
                      .misfit_after = SGI_NEW(scratch, float, all.count)};
    if (!work.single || !work.run || !work.misfit_after)
        return 0;
    for (uint32_t i = 0; i < all.count; i++) {
        work.single[i] = sums_of(&all.samples[i], axes);
        work.size += all.samples[i].area;
    }
    work.size = sqrtf(work.size);
    start_by_joint(&work, all.samples);
    if (work.piece_count == 1 &&
        sgi_samples_roughness(all, axes, &work.sums->box) < SGI_ROUND_ROUGHNESS)
        return 1;
    bool skinned = work.piece_count > 1, cuts = work.piece_count < ENOUGH_JOINTS;
    if (cuts && !sort_along_axes(&work, scratch))
        return 0;
    while (cuts && work.piece_count < MOST_CUT_PIECES)
        cuts = cut_worst(&work);
    while (join_cheapest(&work, skinned))
        continue;
    return work.piece_count;
}
