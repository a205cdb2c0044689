/* The lightmaps at each pixel: baked light, the shadowmask and the realtime detail, and then the
 * realtime light that the detail steers. */
#include "lighting/level/lanes_cuts.h"
#include "lighting/level/lanes_lightmap.h"
#include "render/shading/batch.h"

/* A little over 1, so that rounding leaves a lit texel fully lit and a dark one dark. */
#define MASK_GAIN 1.001f

/* The bytes of the shadowmask's word, and then those of the detail's. */
enum { LAYER_MASK = 0, LAYER_SHIFT = 4, LAYER_GAIN = 6, LAYER_COUNT = 8 };

/* The filter takes signed bytes. The shift and the source gain are signed as they are. */
static const uint32_t LAYER_SIGNS[2] = {0x80808080u, 0x80u << 8 * (LAYER_GAIN - LAYER_SHIFT)};

/* A layer's value is its signed byte times a scale, plus an offset. */
static const struct {
    float scale, offset;
} LAYERS[LAYER_COUNT] = {{MASK_GAIN / 255, 0.5f + 0.5f * MASK_GAIN / 255},
                         {MASK_GAIN / 255, 0.5f + 0.5f * MASK_GAIN / 255},
                         {MASK_GAIN / 255, 0.5f + 0.5f * MASK_GAIN / 255},
                         {MASK_GAIN / 255, 0.5f + 0.5f * MASK_GAIN / 255},
                         {1 / SGI_DETAIL_SHIFT_UNIT, 0},
                         {1 / SGI_DETAIL_SHIFT_UNIT, 0},
                         {1 / SGI_DETAIL_GAIN_UNIT, 128 / SGI_DETAIL_GAIN_UNIT},
                         {1 / SGI_DETAIL_GAIN_UNIT, 0}};

/* Where a batch lies in one lightmap. */
typedef struct lookup {
    const sgi_page *page;
    uint32_t in_one_cell, scattered; /* sets of packets */
    vlightmap_point points[BATCH_PACKETS];
} lookup;

VINLINE void look_up(const batch *work, const sgi_page *page, int varying, lookup *restrict found)
{
    const lightmap_page size = {page->width, page->height, page->first_texel};
    uint32_t in_one_cell = 0;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const vfloat *place = work->packets[i].common + varying;
        in_one_cell |= (uint32_t)lightmap_locate(&size, place[0], place[1], &found->points[i]) << i;
    }
    found->page = page;
    found->in_one_cell = in_one_cell;
    found->scattered = batch_all(work) & ~in_one_cell;
}

/* A few lanes of each packet find most of its cache lines. */
VINLINE void prefetch_texels(const batch *work, const lookup *at, const void *texels, size_t size)
{
    for (uint32_t i = 0; texels && i < work->packet_count; i++) {
        VUNROLL
        for (int lane = 0; lane < LANES; lane += 3) {
            const char *top = (const char *)texels + at->points[i].index[lane] * size;
            __builtin_prefetch(top);
            __builtin_prefetch(top + at->page->width * size);
        }
    }
}

/* Finding a cell's cuts takes three loads in turn that all miss the cache. In a loop of their own,
 * those of many cells overlap. */
static void follow_cuts(const batch *work, lookup *at)
{
    const sgi_baked *baked = &work->pipeline->level->baked;
    struct {
        const sgi_cell_cut *cuts;
        uint32_t cell, packet;
    } met[BATCH_PACKETS * LANES];
    uint32_t cut_lanes[BATCH_PACKETS], packets = 0, count = 0;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        cut_lanes[i] = lightmap_cut_lanes(baked, 0, at->in_one_cell >> i & 1, &at->points[i]);
        packets |= (uint32_t)(cut_lanes[i] != 0) << i;
    }
    for (uint32_t set = packets; set; count++) {
        uint32_t i = met[count].packet = (uint32_t)__builtin_ctz(set);
        met[count].cell = lightmap_take_cell(&at->points[i], &cut_lanes[i]);
        set &= set - (cut_lanes[i] == 0);
    }
    for (uint32_t i = 0; i < count; i++) {
        met[i].cuts = sgi_cuts_look_up(baked, &work->pipeline->cuts, met[i].cell);
        __builtin_prefetch(met[i].cuts);
        __builtin_prefetch(&met[i].cuts->lines[1][2] + 2);
    }
    for (uint32_t i = 0; i < count; i++)
        lightmap_enter_cuts(baked, met[i].cuts, met[i].cell, 0, &at->points[met[i].packet]);
    at->in_one_cell &= ~packets;
    at->scattered |= packets;
}

/* ---- The shadowmask and the realtime detail ---- */

/* `channels` has a bit for each channel of the mask that is needed. */
VINLINE bool layer_is_needed(int layer, uint32_t channels)
{
    return layer >= LAYER_SHIFT || channels >> (layer - LAYER_MASK) & 1;
}

VINLINE void keep_layer(packet *p, int layer, vfloat scaled)
{
    if (layer < LAYER_SHIFT)
        p->baked_shadow[layer - LAYER_MASK] = vsaturate(scaled + LAYERS[layer].offset);
    else if (layer < LAYER_GAIN)
        p->common[VARYING_REALTIME + layer - LAYER_SHIFT] += scaled;
    else if (layer == LAYER_GAIN)
        p->realtime_gain = vmax(scaled + LAYERS[layer].offset, vsplat(0.0f));
    else
        p->source_excess = vsource_excess(scaled);
}

/* These read the four layers from `first` on, which are the bytes of `words`. */
VINLINE void read_layers_in_cells(batch *work, const lookup *at, const uint32_t *words, int first)
{
    const uint32_t channels = work->pipeline->lamps.channels;
    quad cells[BATCH_PACKETS][4];
    for (uint32_t set = at->in_one_cell; set;) {
        uint32_t i = take_first(&set);
        const uint32_t *top = words + at->points[i].index[0], *bottom = top + at->page->width;
        const quad_int corners =
            (quad_int){(int32_t)top[0], (int32_t)top[1], (int32_t)bottom[0], (int32_t)bottom[1]} ^
            (int32_t)LAYER_SIGNS[first / 4];
        VUNROLL
        for (int byte = 0; byte < 4; byte++)
            if (layer_is_needed(first + byte, channels))
                cells[i][byte] = quad_signed_byte(corners, byte) * LAYERS[first + byte].scale;
    }
    for (uint32_t set = at->in_one_cell; set;) {
        uint32_t i = take_first(&set);
        vcorner_weights weights = corner_weights(&at->points[i]);
        VUNROLL
        for (int byte = 0; byte < 4; byte++)
            if (layer_is_needed(first + byte, channels))
                keep_layer(&work->packets[i], first + byte, cell_blend(&cells[i][byte], &weights));
    }
}

VINLINE void read_layers_scattered(batch *work, const lookup *at, const uint32_t *words, int first)
{
    const uint32_t channels = work->pipeline->lamps.channels;
    const int32_t signs = (int32_t)LAYER_SIGNS[first / 4];
    for (uint32_t set = at->scattered; set;) {
        uint32_t i = take_first(&set);
        vint top[2], bottom[2];
        vload_word_pairs(words, at->points[i].index, top);
        vload_word_pairs(words + at->page->width, at->points[i].index, bottom);
        vfloat last;
        const vvec3 rest =
            filter_signed_bytes(top[0] ^ signs, top[1] ^ signs, bottom[0] ^ signs,
                                bottom[1] ^ signs, byte_weights(&at->points[i]), 1.0f, &last);
        const vfloat bytes[4] = {rest.x, rest.y, rest.z, last};
        VUNROLL
        for (int byte = 0; byte < 4; byte++)
            if (layer_is_needed(first + byte, channels))
                keep_layer(&work->packets[i], first + byte,
                           bytes[byte] * LAYERS[first + byte].scale);
    }
}

/* `at` is NULL for a surface that has no baked lightmap. */
static void read_layers(batch *work, const lookup *at)
{
    const sgi_baked *baked = &work->pipeline->level->baked;
    if (at && baked->shadowmask.count && work->pipeline->lamps.channels) {
        read_layers_in_cells(work, at, baked->shadowmask.at, LAYER_MASK);
        read_layers_scattered(work, at, baked->shadowmask.at, LAYER_MASK);
    } else if (work->pipeline->lamps.channels) {
        for (packet *p = work->packets; p < batch_end(work); p++)
            for (int channel = 0; channel < 4; channel++)
                p->baked_shadow[channel] = vsplat(1.0f);
    }
    if (at && baked->detail.count) {
        read_layers_in_cells(work, at, baked->detail.at, LAYER_SHIFT);
        read_layers_scattered(work, at, baked->detail.at, LAYER_SHIFT);
        return;
    }
    for (packet *p = work->packets; p < batch_end(work); p++) {
        p->realtime_gain = vsplat(1.0f);
        p->source_excess = vsplat(0.0f);
    }
}

/* ---- Light ---- */

VINLINE void unpack_cell(const sgi_texel *texels, const sgi_page *page, uint32_t index,
                         lightmap_cell *cell)
{
    quad_int words[2];
    cell_words(texels, page->width, index, words);
    VUNROLL
    for (int c = 0; c < 3; c++) {
        cell->irradiance[c] = quad_texel_irradiance(words[0], c);
        cell->direction[c] = quad_texel_direction(words[1], c);
    }
    cell->last_bytes = __builtin_convertvector(words[1] >> 24 & 255, quad);
}

VINLINE void keep_light(packet *p, vlightmap_sample sample, bool realtime)
{
    if (realtime)
        sample = lightmap_add_realtime((vlightmap_sample){p->irradiance, p->direction, p->focus},
                                       sample, p->realtime_gain, p->vertex_normal);
    else
        sample = lightmap_of_baked(sample);
    p->irradiance = sample.irradiance;
    p->direction = sample.direction;
    p->focus = sample.focus;
}

VINLINE void read_light(batch *work, const sgi_texel *texels, const lookup *at, bool realtime)
{
    lightmap_cell cells[BATCH_PACKETS];
    for (uint32_t set = at->in_one_cell; set;) {
        uint32_t i = take_first(&set);
        unpack_cell(texels, at->page, at->points[i].index[0], &cells[i]);
    }
    for (uint32_t set = at->in_one_cell; set;) {
        uint32_t i = take_first(&set);
        vcorner_weights weights = corner_weights(&at->points[i]);
        packet *p = &work->packets[i];
        vlightmap_sample sample =
            lightmap_read_cell(&cells[i], &weights, realtime ? &p->source_excess : NULL);
        keep_light(p, sample, realtime);
    }
    for (uint32_t set = at->scattered; set;) {
        uint32_t i = take_first(&set);
        packet *p = &work->packets[i];
        keep_light(p,
                   lightmap_read(texels, at->page->width, &at->points[i],
                                 realtime ? &p->source_excess : NULL),
                   realtime);
    }
}

void SGI_KERNEL(sgi_read_lightmaps)(batch *work)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const sgi_page *baked = work->submesh->baked.page, *realtime = work->submesh->realtime.page;
    if (!work->submesh->lightmapped)
        return;
    lookup at;
    const bool shows_baked = pipeline->level->baked.texels.count && sgi_shows_baked(pipeline);
    if (baked) {
        look_up(work, baked, VARYING_BAKED, &at);
        prefetch_texels(work, &at, pipeline->level->baked.detail.at, sizeof(uint32_t));
        if (pipeline->lamps.channels)
            prefetch_texels(work, &at, pipeline->level->baked.shadowmask.at, sizeof(uint32_t));
        if (pipeline->level->baked.cuts.count)
            follow_cuts(work, &at);
        if (shows_baked)
            prefetch_texels(work, &at, pipeline->indirect->baked, sizeof(sgi_texel));
    }
    read_layers(work, baked ? &at : NULL);
    if (baked && shows_baked)
        read_light(work, pipeline->indirect->baked, &at, false);
    else
        for (packet *p = work->packets; p < batch_end(work); p++)
            keep_light(p, (vlightmap_sample){.focus = vsplat(0.0f)}, false);
    if (realtime && pipeline->indirect->texels && sgi_shows_realtime(pipeline)) {
        look_up(work, realtime, VARYING_REALTIME, &at);
        read_light(work, pipeline->indirect->texels, &at, true);
    }
}
