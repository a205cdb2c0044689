/* Which probes a point reflects. A probe errs by the point's distance from it, times the closeness
 * of what it shows. Its score is one over the square of that, for a point within its reach. Those
 * that come near the best score share the point, so that each probe has a region of its own, and
 * blends with the next at its border. */
#include "lighting/reflections/choice.h"

/* A probe has weight while its score is above this share of the best. */
static const float LEAST_SCORE = 0.7f;
/* The same for a moving thing's weights, which are smoother. */
static const float LEAST_MOVING_WEIGHT = 0.2f;
/* The share of its score that a probe loses for being behind a surface. */
static const float BEHIND_LOSS = 0.75f;
static const float RANGE_FADE = 0.25f; /* the last share of a probe's range */

/* These are shares of the distance to the end of a probe's reach, by which a point lies beyond it.
 * Interpolation cuts the corners of a room by a few percent, so a point there keeps a faint score:
 * enough to beat the sky, and too little to beat a probe that truly reaches it. */
static const float SOFT_EXCESS = 0.01f, MOST_EXCESS = 0.1f;
static const float HIDDEN_EXCESS = 0.35f; /* a node that is so much nearer is another surface */
static const float SHEET_EXCESS = 0.035f; /* the error on a wall, with the reach's depth in it */
static const float LIFT = 0.08f;          /* radians: across a cell of the depths */

enum { INDEX_BITS = SGI_MAX_REFLECTION_PROBES - 1 };
_Static_assert((INDEX_BITS & (INDEX_BITS + 1)) == 0, "an index takes the low bits of a key");

/* The probes whose range meets a sphere. A key is one over the best score that a probe can have
 * there, with its index in the low bits. It is infinite in a spare lane. */
typedef struct candidates {
    vfloat keys[SGI_MAX_REFLECTION_PROBES / LANES];
    uint32_t count;
} candidates;

static void find_candidates(const sgi_reflector *reflector, vec3s center, float radius,
                            candidates *found)
{
    found->count = 0;
    for (uint32_t first = 0; first < reflector->data->probes.count; first += LANES) {
        const sgi_spot_batch *batch = &reflector->spots[first / SGI_SPOT_BATCH];
        const uint32_t lane = first % SGI_SPOT_BATCH;
        vvec3 offset = {center.x - vload(batch->position[0] + lane),
                        center.y - vload(batch->position[1] + lane),
                        center.z - vload(batch->position[2] + lane)};
        vfloat gap = vmax(0.999f * vsqrt(vdot3(offset, offset)) - radius, vsplat(0.0f));
        vint counts = gap < vabs(vload(batch->range + lane));
        if (!vany(counts))
            continue;
        gap *= vload(batch->closeness + lane);
        vint key = ((vint)(gap * gap + 1e-20f) & ~INDEX_BITS) | (vlane_index() + (int32_t)first);
        found->keys[found->count++] = vselect(counts, (vfloat)key, vsplat(INFINITY));
    }
}

static float next_key(const candidates *found, float after)
{
    vfloat least = vsplat(INFINITY);
    for (const vfloat *keys = found->keys; keys < found->keys + found->count; keys++)
        least = vselect(*keys > after, vmin(*keys, least), least);
    return vleast(least);
}

/* Until the weights are finished they are scores, best first. */
VINLINE void rank(vchoice *at, vfloat score, vint probe, vfloat trust)
{
#pragma GCC unroll 1
    for (int i = 0; i < CHOICE_RANKS; i++) {
        vint better = score > at->weights[i], other = at->probes[i];
        vfloat its_score = at->weights[i], its_trust = at->trust[i];
        at->weights[i] = vselect(better, score, its_score);
        at->probes[i] = vselect_int(better, probe, other);
        at->trust[i] = vselect(better, trust, its_trust);
        score = vselect(better, its_score, score);
        probe = vselect_int(better, other, probe);
        trust = vselect(better, its_trust, trust);
    }
}

static void try_probe(const sgi_reflector *reflector, uint32_t index, vchoice *at)
{
    const sgi_spot_batch *spots = &reflector->spots[index / SGI_SPOT_BATCH];
    const uint32_t spot = index % SGI_SPOT_BATCH;
    const float closeness = spots->closeness[spot], range = spots->range[spot];
    vvec3 offset = {at->position.x - spots->position[0][spot],
                    at->position.y - spots->position[1][spot],
                    at->position.z - spots->position[2][spot]};
    vfloat distance2 = vdot3(offset, offset) + 1e-12f, nearness = vrsqrt(distance2);
    vfloat score = nearness * nearness * (1.0f / (closeness * closeness));
    vfloat in_range =
        vsaturate((1.0f - distance2 * nearness * (1.0f / fabsf(range))) * (1.0f / RANGE_FADE));
    vfloat outward = vdot3(at->normal, offset) * nearness;
    if (range < 0.0f)
        in_range *= vsaturate(4.0f * outward);
    else
        score *= 1.0f - BEHIND_LOSS * vsaturate(2.0f * outward);
    if (!vany(score * in_range > LEAST_SCORE * at->weights[0]))
        return;
    /* A surface that is seen at a slant is tested a little above itself, clear of corners. */
    offset =
        vmadd3(vscale3(offset, 1.0f - LIFT * outward), at->normal, LIFT * distance2 * nearness);
    vfloat length = taxicab_length(offset);
    vnodes nodes =
        nodes_around(reflector->data->probes.at[index].depths, vsplat_int(0),
                     vsplat(SGI_DEPTH_CELLS), vsplat_int(SGI_DEPTH_SIDE), place_of(offset, length));
    vfloat seen = vsplat(1e-20f), excess = vsplat(0.0f);
    VUNROLL
    for (int i = 0; i < 4; i++) {
        vfloat beyond =
            nearness_of((vint)((vuint)nodes.words[i] >> SGI_REACH_SHIFT)) * length - 1.0f;
        vfloat weight =
            nodes.weights[i] * vsaturate((HIDDEN_EXCESS - beyond) * (1.0f / MOST_EXCESS));
        seen += weight;
        excess += weight * vclamp(beyond, -HIDDEN_EXCESS, HIDDEN_EXCESS);
    }
    if (!vany(seen > 2e-20f))
        return;
    /* The far side of a sheet is no farther than its near side, but faces away. */
    vfloat away = vsaturate(16.0f * outward);
    excess /= seen;
    excess =
        vmax(vlerp(excess, (excess + SHEET_EXCESS) * (1.2f * MOST_EXCESS / SHEET_EXCESS), away),
             vsplat(0.0f));
    vfloat trust =
        in_range * vsaturate(2.0f * seen) * vsaturate(2.5f - excess * (2.5f / MOST_EXCESS));
    vfloat sure = seen / (1.0f + excess * excess * (1.0f / (SOFT_EXCESS * SOFT_EXCESS)));
    score *= trust * sure * sure;
    if (vany(score > LEAST_SCORE * at->weights[0]))
        rank(at, score, vsplat_int((int32_t)index), trust);
}

/* The last rank's score is taken from all, so that a probe leaves the ranks with no weight. */
static void finish_weights(vchoice *at)
{
    vfloat least = vmax(LEAST_SCORE * at->weights[0], 0.999f * at->weights[CHOICE_RANKS - 1]);
    vfloat total = vsplat(1e-36f);
    for (int i = 0; i < CHOICE_RANKS; i++) {
        at->weights[i] = vmax(at->weights[i] - least, vsplat(0.0f));
        total += at->weights[i];
    }
    for (int i = 0; i < CHOICE_RANKS; i++)
        at->weights[i] = at->weights[i] / total * at->trust[i];
}

void SGI_KERNEL(sgi_choose_probes)(const sgi_reflector *reflector, vchoice *points, uint32_t count)
{
    vvec3 low = vgrey3(vsplat(SGI_MAX_MAGNITUDE)), high = vgrey3(vsplat(-SGI_MAX_MAGNITUDE));
    for (vchoice *at = points; at < points + count; at++) {
        low = vmin3(at->position, low);
        high = vmax3(at->position, high);
        VUNROLL
        for (int i = 0; i < CHOICE_RANKS; i++) {
            at->weights[i] = at->trust[i] = vsplat(0.0f);
            at->probes[i] = vsplat_int(0);
        }
    }
    if (!reflector->data->probes.count)
        return;
    const vfloat ends[2][3] = {{low.x, low.y, low.z}, {-high.x, -high.y, -high.z}};
    sgi_box box;
#pragma GCC unroll 1
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = fmaxf(vleast(ends[0][axis]), -SGI_MAX_MAGNITUDE);
        box.max[axis] = -fmaxf(vleast(ends[1][axis]), -SGI_MAX_MAGNITUDE);
    }
    candidates found;
    find_candidates(reflector, sgi_box_center(&box), 0.5f * glms_vec3_norm(sgi_box_size(&box)),
                    &found);
    for (float key = -1.0f, worst = 0.0f;
         (key = next_key(&found, key)) < INFINITY && LEAST_SCORE * worst * key < 1.0f;) {
        uint32_t index;
        memcpy(&index, &key, sizeof index);
        index &= INDEX_BITS;
        vfloat least = vsplat(INFINITY);
        for (vchoice *at = points; at < points + count; at++) {
            try_probe(reflector, index, at);
            least = vmin(at->weights[0], least);
        }
        worst = vleast(least);
    }
    for (vchoice *at = points; at < points + count; at++)
        finish_weights(at);
}

/* ---- Moving things ---- */

/* The light probes around a position choose for it. Their weights change smoothly, and know of
 * walls and doors. A few that a user has given may be far away, and then it chooses for itself. */
static void find_voters(const sgi_reflector *reflector, const float position[3], vchoice *voters,
                        float votes[4])
{
    const sgi_level *level = reflector->world->level;
    sgi_probe_blend blend = {.probes = {SGI_NONE, SGI_NONE, SGI_NONE, SGI_NONE}, .weights = {1.0f}};
    if (level->probes.cells.count &&
        (!level->header.at->probes_given ||
         level->probes.positions.count > 4 * reflector->data->probes.count))
        sgi_probe_locate(reflector->runtime, position, NULL, &blend);
    voters->position = vsplat3(position);
    voters->normal = vgrey3(vsplat(0.0f));
    for (int i = 0; i < 4; i++) {
        votes[i] = blend.weights[i];
        const float *at =
            blend.probes[i] == SGI_NONE ? position : level->probes.positions.at[blend.probes[i]].v;
        voters->position.x[i] = at[0];
        voters->position.y[i] = at[1];
        voters->position.z[i] = at[2];
    }
}

/* A voter may be far from the position, and its probe still farther, so each vote is weighed by the
 * score that the probe would have at the position. That is bounded, to keep the blend gentle. */
static float worth_at(const sgi_reflector *reflector, uint32_t probe, const float position[3])
{
    const float least_error = 0.25f;
    const float error =
        reflector->spots[probe / SGI_SPOT_BATCH].closeness[probe % SGI_SPOT_BATCH] *
        glms_vec3_distance(sgi_v3(position), sgi_v3(reflector->data->probes.at[probe].position));
    return 1.0f / (least_error * least_error + fminf(error * error, 1e12f));
}

void SGI_KERNEL(sgi_locate_reflections)(const sgi_reflector *reflector, const float position[3],
                                        sgi_reflection_blend *blend)
{
    enum { MOST = 4 * CHOICE_RANKS, KEPT = SGI_COUNT_OF(blend->probes) };
    *blend = (sgi_reflection_blend){.probes = {SGI_NONE, SGI_NONE, SGI_NONE, SGI_NONE}};
    if (!reflector->data->probes.count)
        return;
    vchoice voters;
    float votes[4], weights[MOST] = {0}, total = 0.0f;
    uint32_t probes[MOST], count = 0;
    find_voters(reflector, position, &voters, votes);
    SGI_KERNEL(sgi_choose_probes)(reflector, &voters, 1);
#pragma GCC unroll 1
    for (uint32_t i = 0; i < MOST; i++) {
        uint32_t entry = 0, probe = probes[count] = (uint32_t)voters.probes[i / 4][i % 4];
        while (probes[entry] != probe)
            entry++;
        count += entry == count;
        const float vote = votes[i % 4] * voters.weights[i / 4][i % 4];
        weights[entry] += vote > 0.0f ? vote * worth_at(reflector, probe, position) : 0.0f;
        total += vote;
        for (; entry && weights[entry] > weights[entry - 1]; entry--) {
            float weight = weights[entry];
            weights[entry] = weights[entry - 1];
            probes[entry] = probes[entry - 1];
            weights[entry - 1] = weight;
            probes[entry - 1] = probe;
        }
    }
    float least = fmaxf(LEAST_MOVING_WEIGHT * weights[0], 0.999f * weights[KEPT]), kept = 0.0f;
    for (uint32_t i = 0; i < KEPT; i++)
        kept += weights[i] = fmaxf(weights[i] - least, 0.0f);
    /* A light probe in a nook has none, and leaves the choice to the others. */
    total = fminf(2.0f * total, 1.0f);
    for (uint32_t i = 0; i < KEPT && weights[i] > 0.0f; i++) {
        blend->probes[i] = probes[i];
        blend->weights[i] = weights[i] / kept * total;
    }
}
