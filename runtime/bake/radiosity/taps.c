/* Each texel is a mean of the gather points nearest it in the world, whatever their charts. Texels
 * on the two sides of a seam therefore agree, and so do those on the two sides of a block's edge.
 *
 * Weights fall with distance as in Shepard 1968, "A Two-Dimensional Interpolation Function for
 * Irregularly-Spaced Data", and reach zero at the nearest point that is left out. */
#include "bake/radiosity/taps.h"

#include "format/radiosity_codecs.h"

/* In texels. It reaches a grid's side neighbours, and not its diagonal ones. */
static const float TAP_REACH = 1.3f;

typedef struct tapping {
    const sgi_tracer *tracer;
    const sgi_texel_points *texels;
    const sgi_gather_points *points;
    const sgi_system_layout *layout;
    sgi_texel_batch *batches;
} tapping;

static void find_taps(const tapping *work, sgi_texel_batch *batch, uint32_t lane)
{
    const uint32_t *point_lanes = work->layout->point_lanes;
    uint32_t texel = batch->texel[lane], taps = 0;
    const sgi_gather_point *place = &work->texels->at[work->texels->donors[texel]];
    sgi_neighbor near[SGI_TEXEL_TAPS + 1];
    uint32_t count = sgi_gather_points_near(work->tracer, work->points, place, TAP_REACH,
                                            SGI_TEXEL_TAPS + 1, near);
    float limit = count > SGI_TEXEL_TAPS ? sqrtf(near[--count].cost) : TAP_REACH, most = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        float weight = 1.0f / sqrtf(near[i].cost + FLT_MIN) - 1.0f / limit;
        if (work->points->at[near[i].id].texel == SGI_NONE || !(weight > 0.0f))
            continue;
        most = taps ? most : weight;
        batch->taps[taps++][lane] = sgi_tap_pack(
            point_lanes[near[i].id], (uint32_t)(weight / most * SGI_TAP_FULL_WEIGHT + 0.5f));
    }
    /* Spare taps name the texel's own gather point, which has weight only if none was found. */
    for (uint32_t i = taps; i < SGI_TEXEL_TAPS; i++)
        batch->taps[i][lane] = sgi_tap_pack(point_lanes[work->points->of_texel[texel]], i == 0);
}

static void fill_batch(void *context, uint32_t index)
{
    tapping *work = context;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane++)
        find_taps(work, &work->batches[index], lane);
}

/* A texel is in the system of its own gather point. */
static bool sort_texels(sgi_heap *heap, const tapping *work, sgi_buckets *by_system)
{
    const sgi_system_layout *layout = work->layout;
    uint32_t texels = work->texels->coverage.texel_count;
    uint32_t *of_block = SGI_NEW(heap, uint32_t, layout->block_count);
    uint32_t *of_texel = SGI_NEW(heap, uint32_t, texels);
    if (!of_block || !of_texel)
        return false;
    for (uint32_t s = 0; s < layout->system_count; s++)
        for (uint32_t b = 0; b < layout->systems[s].blocks.count; b++)
            of_block[layout->systems[s].blocks.first + b] = s;
    for (uint32_t texel = 0; texel < texels; texel++) {
        uint32_t point = work->points->of_texel[texel];
        of_texel[texel] =
            point == SGI_NONE ? SGI_NONE : of_block[layout->point_lanes[point] / SGI_BATCH];
    }
    return sgi_buckets_fill(heap, by_system, layout->system_count, of_texel, texels);
}

static bool is_blended(const sgi_texel_batch *batches, uint32_t i)
{
    return sgi_tap_weight(batches[i / SGI_BATCH].taps[1][i % SGI_BATCH]) > 0;
}

static void move_texel(sgi_texel_batch *to, uint32_t place, const sgi_texel_batch *from, uint32_t i)
{
    to[place / SGI_BATCH].texel[place % SGI_BATCH] = from[i / SGI_BATCH].texel[i % SGI_BATCH];
    for (int tap = 0; tap < SGI_TEXEL_TAPS; tap++)
        to[place / SGI_BATCH].taps[tap][place % SGI_BATCH] =
            from[i / SGI_BATCH].taps[tap][i % SGI_BATCH];
}

/* Most texels have one tap, and a batch of only such is a plain copy for the solver. */
static void put_blended_last(sgi_texel_batch *batches, uint32_t count, sgi_texel_batch *scratch)
{
    memcpy(scratch, batches, count * sizeof *batches);
    uint32_t place = 0;
    for (int blended = 0; blended < 2; blended++)
        for (uint32_t i = 0; i < count * SGI_BATCH; i++)
            if (is_blended(scratch, i) == blended)
                move_texel(batches, place++, scratch, i);
}

sgi_result sgi_texel_taps_make(sgi_baking *baking, float share, const sgi_texel_points *texels,
                               const sgi_gather_points *points, const sgi_system_layout *layout,
                               sgi_texel_taps *out)
{
    tapping work = {baking->tracer, texels, points, layout, NULL};
    sgi_range *ranges = SGI_NEW(&baking->scratch, sgi_range, layout->system_count);
    sgi_buckets by_system;
    if (!ranges || !sort_texels(&baking->scratch, &work, &by_system))
        return SGI_OUT_OF_MEMORY(baking->error);
    *out = (sgi_texel_taps){.system_batches = ranges};
    for (uint32_t s = 0; s < layout->system_count; s++) {
        uint32_t count = sgi_bucket_size(&by_system, s);
        ranges[s] = (sgi_range){out->batches.count, (count + SGI_BATCH - 1) / SGI_BATCH};
        if (!SGI_RESIZE(sgi_level_heap(baking), out->batches, sgi_range_end(ranges[s])))
            return SGI_OUT_OF_MEMORY(baking->error);
        /* The last texel repeats to fill its batch. */
        for (uint32_t i = 0; i < ranges[s].count * SGI_BATCH; i++)
            out->batches.at[ranges[s].first + i / SGI_BATCH].texel[i % SGI_BATCH] =
                sgi_bucket_items(&by_system, s)[SGI_MIN(i, count - 1)];
    }
    work.batches = out->batches.at;
    SGI_TRY(sgi_for_each(baking, share, out->batches.count, SGI_GRAIN_FEW_RAYS, fill_batch, &work));
    sgi_texel_batch *scratch = SGI_NEW(&baking->scratch, sgi_texel_batch, out->batches.count);
    for (uint32_t s = 0; scratch && s < layout->system_count; s++)
        if (ranges[s].count)
            put_blended_last(work.batches + ranges[s].first, ranges[s].count, scratch);
    return scratch ? SGI_OK : SGI_OUT_OF_MEMORY(baking->error);
}
