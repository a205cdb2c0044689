/* Shares the aimed rays among the material slots that cover little of the level.
 *
 * Slots that emit in the bake share rays by area. Any other may be switched on in the game, and is
 * called dormant. If there are few enough for each to get a ray, dormant slots take half the rays.
 */
#include "bake/radiosity/emitters.h"

#include "bake/radiosity/sample_point.h"
#include "bake/trace/sampling.h"

/* A share of all the surfels' area. Ordinary rays find a larger emitter often enough. */
static const double SMALL_EMITTER = 0.05;

enum { DORMANT_RAYS = SGI_AIMED_RAYS / 2 };

typedef struct slot_survey {
    double area, emitting_area;
    bool is_small, is_dormant;
} slot_survey;

/* Sets `area_per_ray`, which is 0 for a slot that is not aimed at. Returns whether the slots are
 * few enough for each to be a kind of its own. */
static bool share_rays(slot_survey *slots, uint32_t count, float *area_per_ray)
{
    double total = 0.0, emitting = 0.0;
    uint32_t small = 0, dormant = 0;
    for (uint32_t i = 0; i < count; i++)
        total += slots[i].area;
    for (slot_survey *slot = slots; slot < slots + count; slot++) {
        double area = slot->emitting_area > 0.0 ? slot->emitting_area : slot->area;
        slot->is_small = area > 0.0 && area < SMALL_EMITTER * total;
        small += slot->is_small;
        dormant += slot->is_small && slot->emitting_area == 0.0;
        emitting += slot->is_small ? slot->emitting_area : 0.0;
    }
    bool few = small <= DORMANT_RAYS;
    uint32_t each = few && dormant ? (emitting > 0.0 ? DORMANT_RAYS : SGI_AIMED_RAYS) / dormant : 0;
    for (uint32_t i = 0; i < count; i++) {
        slots[i].is_dormant = few && slots[i].is_small && slots[i].emitting_area == 0.0;
        if (slots[i].is_dormant)
            area_per_ray[i] = (float)(slots[i].area / each);
        else if (slots[i].is_small && slots[i].emitting_area > 0.0)
            area_per_ray[i] = (float)(emitting / (SGI_AIMED_RAYS - each * dormant));
    }
    return few;
}

/* Dormant slots come first. Each has a whole number of rays, and so gets just that many from a
 * stratified set. */
static bool list_patches(sgi_heap *heap, const sgi_surfel_set *surfels, const slot_survey *slots,
                         sgi_small_emitters *out)
{
    SGI_ARRAY(uint32_t) patches = {0};
    SGI_ARRAY(double) sums = {0};
    double rays = 0.0;
    for (int dormant = 1; dormant >= 0; dormant--)
        for (uint32_t i = 0; i < surfels->patches->count; i++) {
            const sgi_micropatch *patch = &surfels->patches->at[i];
            if (!out->aimed_at[surfels->owners[i].surfel] ||
                slots[patch->slot].is_dormant != dormant)
                continue;
            rays += patch->area / out->area_per_ray[patch->slot];
            if (!SGI_PUSH(heap, patches, i) || !SGI_PUSH(heap, sums, rays))
                return false;
        }
    out->patches = patches.at;
    out->ray_sums = sums.at;
    out->patch_count = patches.count;
    return true;
}

sgi_result sgi_small_emitters_find(sgi_baking *baking, const sgi_surfel_set *surfels,
                                   sgi_small_emitters *out)
{
    sgi_heap *heap = &baking->scratch;
    uint32_t count = baking->level->appearance.slots.count;
    slot_survey *slots = SGI_NEW(heap, slot_survey, count);
    float *area_per_ray = SGI_NEW(heap, float, count);
    bool *aimed_at = SGI_NEW(heap, bool, surfels->count);
    uint32_t *kinds = SGI_NEW(heap, uint32_t, surfels->count);
    if (!slots || !area_per_ray || !aimed_at || !kinds)
        return SGI_OUT_OF_MEMORY(baking->error);
    for (const sgi_radiosity_surfel *s = surfels->at; s < surfels->at + surfels->count; s++) {
        slots[s->slot].area += s->area;
        slots[s->slot].emitting_area += s->emitted > 0.0f ? s->area : 0.0f;
    }
    bool few = share_rays(slots, count, area_per_ray);
    for (uint32_t s = 0; s < surfels->count; s++) {
        uint32_t slot = surfels->at[s].slot;
        bool emits = surfels->at[s].emitted > 0.0f;
        aimed_at[s] = area_per_ray[slot] > 0.0f && (emits || slots[slot].is_dormant);
        kinds[s] = aimed_at[s] && few ? 2 + slot : emits;
    }
    *out = (sgi_small_emitters){.aimed_at = aimed_at, .kinds = kinds, .area_per_ray = area_per_ray};
    return list_patches(heap, surfels, slots, out) ? SGI_OK : SGI_OUT_OF_MEMORY(baking->error);
}

/* ---- Points on the emitters ---- */

static void spread_points(const sgi_tracer *tracer, const sgi_surfel_set *surfels, uint32_t surfel,
                          sgi_emitter_point points[SGI_EMITTER_POINTS])
{
    const uint32_t *member = sgi_bucket_items(&surfels->members, surfel);
    const uint32_t *last = member + sgi_bucket_size(&surfels->members, surfel) - 1;
    const sgi_micropatch *patches = surfels->patches->at;
    float area = surfels->at[surfel].area / SGI_EMITTER_POINTS, passed = 0.0f;
    for (uint32_t i = 0; i < SGI_EMITTER_POINTS; i++) {
        float along = ((float)i + 0.5f) * area;
        for (; member < last && passed + patches[*member].area < along; member++)
            passed += patches[*member].area;
        vec2s square = {{sgi_sobol(i, sgi_hash(surfel)).x,
                         glm_clamp_zo((along - passed) / patches[*member].area)}};
        sgi_hit hit = sgi_micropatch_point(surfels->patches, *member, square);
        sgi_sample_point point = sgi_sample_point_at(tracer, &hit);
        float radiance = sgi_tracer_is_solid(tracer, &hit) ? sgi_emitted_at(tracer, &hit) : 0.0f;
        points[i] = (sgi_emitter_point){point.position, point.face_normal, area, radiance};
    }
}

sgi_result sgi_emitter_points_make(sgi_baking *baking, const sgi_surfel_set *surfels,
                                   const uint32_t *lane_surfels, uint32_t lanes,
                                   sgi_emitter_points *out)
{
    uint32_t *firsts = SGI_NEW(&baking->heap, uint32_t, lanes);
    SGI_ARRAY(sgi_emitter_point) points = {0};
    for (uint32_t lane = 0; firsts && lane < lanes; lane++) {
        SGI_TRY(sgi_baking_poll(baking, lane));
        uint32_t surfel = lane_surfels[lane];
        firsts[lane] =
            surfel != SGI_NONE && surfels->at[surfel].emitted > 0.0f ? points.count : SGI_NONE;
        if (firsts[lane] == SGI_NONE)
            continue;
        if (!SGI_RESIZE(&baking->heap, points, (size_t)points.count + SGI_EMITTER_POINTS))
            return SGI_OUT_OF_MEMORY(baking->error);
        spread_points(baking->tracer, surfels, surfel, points.at + firsts[lane]);
    }
    *out = (sgi_emitter_points){firsts, points.at};
    return firsts ? SGI_OK : SGI_OUT_OF_MEMORY(baking->error);
}
