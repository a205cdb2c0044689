/* Shading the layers of a tile: the solid one, and then the blended ones from front to back.
 *
 * A layer's pixels are sorted by submesh as they are read. A packet that shows one submesh goes
 * whole into that submesh's queue, and the pixels of any other are gathered into new packets. A
 * queue is shaded when it holds a batch, so every lane is busy and has one material. */
#include "render/effects/fog.h"
#include "render/kernels.h"
#include "render/shading/body_nodes.h"
#include "shaders_c/sky.h"

/* When either table is nearly full, all that waits is shaded and both start again. */
enum { MAX_SETUPS = 2048, MAX_SUBMESHES = 64 };
/* Packets are read this many at a time, so that their new triangles can be set up together. */
enum { RUN_PACKETS = 2048 / LANES };
enum { SETUP_CACHE_BITS = 9, MESHLET_CACHE_BITS = 7 };

typedef struct queue {
    uint32_t packet_count, partial_count;
    packet_source partial; /* the packet that is being filled */
    packet_source packets[BATCH_PACKETS];
} queue;

/* Of a direct-mapped cache. A key that has been evicted is worked out again. */
typedef struct cache_entry {
    uint32_t key, value;
} cache_entry;

typedef struct sgi_sorter {
    batch work;
    blend_buffer blended;
    sgi_shaded_tile *target;
    const sgi_raster *raster;
    bool blending;
    uint16_t packets[SGI_TILE_PIXELS / LANES]; /* the first pixel of each that the layer has */
    uint32_t setup_count, submesh_count;
    uint64_t submesh_keys[MAX_SUBMESHES];
    cache_entry setup_cache[1 << SETUP_CACHE_BITS], submesh_cache[1 << MESHLET_CACHE_BITS];
    uint32_t ids[MAX_SETUPS];
    uint8_t submeshes_of[MAX_SETUPS];
    /* For each pixel of a run: its submesh << 16 | its triangle setup, or SGI_NONE if it is empty.
     */
    _Alignas(vint) uint32_t places[RUN_PACKETS][LANES];
    queue queues[MAX_SUBMESHES];
    sgi_shaded_submesh submeshes[MAX_SUBMESHES];
    triangle_setup setups[MAX_SETUPS];
    varyings extras[MAX_SETUPS];
} sorter;

size_t SGI_KERNEL(sgi_sorter_size)(void)
{
    return sizeof(sorter);
}

/* ---- Shading what waits ---- */

/* The last packet has `padding` lanes that only repeat a pixel. */
static void shade_queue(sorter *sort, uint32_t submesh, uint32_t padding)
{
    batch *work = &sort->work;
    queue *waiting = &sort->queues[submesh];
    work->submesh = &sort->submeshes[submesh];
    work->sources = waiting->packets;
    work->packet_count = waiting->packet_count;
    work->pixel_count = waiting->packet_count * LANES - padding;
    waiting->packet_count = 0;
    SGI_KERNEL(sgi_shade_batch)(work, sort->target, sort->blending ? &sort->blended : NULL);
}

static void start_afresh(sorter *sort)
{
    sort->setup_count = sort->submesh_count = 0;
    memset(sort->setup_cache, 0xff, sizeof sort->setup_cache);
    memset(sort->submesh_cache, 0xff, sizeof sort->submesh_cache);
}

static void shade_all(sorter *sort)
{
    for (uint32_t submesh = 0; submesh < sort->submesh_count; submesh++) {
        queue *waiting = &sort->queues[submesh];
        packet_source *partial = &waiting->partial;
        uint32_t count = waiting->partial_count;
        waiting->partial_count = 0;
        for (uint32_t lane = count; count && lane < LANES; lane++) {
            partial->pixels[lane] = partial->pixels[count - 1];
            partial->setups[lane] = partial->setups[count - 1];
            partial->depths[lane] = partial->depths[count - 1];
        }
        if (count)
            waiting->packets[waiting->packet_count++] = *partial;
        if (waiting->packet_count)
            shade_queue(sort, submesh, count ? LANES - count : 0);
    }
}

/* ---- Reading ids ---- */

static uint32_t find_submesh(sorter *sort, uint32_t id)
{
    sgi_fragment_source source = sgi_raster_source(sort->raster, id);
    uint64_t key = (uint64_t)source.draw << 33 | (uint64_t)source.submesh << 1 | source.back;
    for (uint32_t submesh = sort->submesh_count; submesh-- > 0;)
        if (sort->submesh_keys[submesh] == key)
            return submesh;
    uint32_t submesh = sort->submesh_count++;
    sort->submesh_keys[submesh] = key;
    sort->queues[submesh].packet_count = sort->queues[submesh].partial_count = 0;
    sgi_submesh_describe(&sort->submeshes[submesh], sort->work.pipeline, &source);
    return submesh;
}

VINLINE cache_entry *cache_slot(cache_entry *cache, int bits, uint32_t key)
{
    return &cache[key * 0x9e3779b1u >> (32 - bits)];
}

/* The triangles of one side of a meshlet are of one submesh. Whether a triangle is new cannot be
 * predicted, so that takes no branch. */
VINLINE uint32_t place_of(sorter *sort, uint32_t id, uint32_t *setup_count)
{
    uint32_t meshlet = id & ~(uint32_t)((SGI_MESHLET_TRIANGLES - 1) << 1);
    cache_entry *submesh = cache_slot(sort->submesh_cache, MESHLET_CACHE_BITS, meshlet);
    if (submesh->key != meshlet)
        *submesh = (cache_entry){meshlet, find_submesh(sort, id)};

    cache_entry *known = cache_slot(sort->setup_cache, SETUP_CACHE_BITS, id);
    uint32_t is_new = known->key != id, next = *setup_count;
    uint32_t index = known->value + ((next - known->value) & -is_new);
    *known = (cache_entry){id, index};
    sort->ids[next] = id;
    sort->submeshes_of[next] = (uint8_t)submesh->value;
    *setup_count = next + is_new;
    return submesh->value << 16 | index;
}

VINLINE vint read_places(sorter *sort, const uint32_t *pixels, uint32_t *setup_count)
{
    vint ids = vload_int(pixels), places = ids;
    for (uint32_t left = vbits(ids != (int32_t)SGI_NONE); left;) {
        uint32_t id = pixels[__builtin_ctz(left)];
        vint same = ids == (int32_t)id;
        left &= ~vbits(same);
        places = vselect_int(same, vsplat_int((int32_t)place_of(sort, id, setup_count)), places);
    }
    return places;
}

static void set_up_new_triangles(sorter *sort, uint32_t new_count)
{
    uint32_t first = sort->setup_count;
    for (uint32_t i = first; i < new_count; i++) {
        triangle_setup *added = &sort->setups[i];
        added->submesh = &sort->submeshes[sort->submeshes_of[i]];
        added->triangle = sgi_raster_source(sort->raster, sort->ids[i]).triangle;
        __builtin_prefetch(added->submesh->triangles + added->triangle);
    }
    SGI_KERNEL(sgi_set_up_triangles)
    (&sort->work.pipeline->viewpoint, sort->setups + first, sort->extras + first,
     new_count - first);
    sort->setup_count = new_count;
}

/* ---- Queueing ---- */

VINLINE void count_packet(sorter *sort, uint32_t submesh)
{
    if (++sort->queues[submesh].packet_count == BATCH_PACKETS)
        shade_queue(sort, submesh, 0);
}

/* Adds the pixels in `lanes` to the packets that their submeshes are filling. */
static void scatter_pixels(sorter *sort, uint32_t first, uint32_t lanes, const uint32_t *places,
                           const float *depths)
{
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = __builtin_ctz(lanes), submesh = places[lane] >> 16;
        queue *waiting = &sort->queues[submesh];
        uint32_t at = waiting->partial_count++;
        waiting->partial.pixels[at] = first + lane;
        waiting->partial.setups[at] = places[lane] & 0xffff;
        waiting->partial.depths[at] = depths[lane];
        if (at == LANES - 1) {
            waiting->partial_count = 0;
            waiting->packets[waiting->packet_count] = waiting->partial;
            count_packet(sort, submesh);
        }
    }
}

static void draw_background(const sorter *sort, uint32_t first)
{
    const sgi_pipeline *pipeline = sort->work.pipeline;
    vvec3 color = vgrey3(vsplat(0.0f));
    if (sgi_view_is_radiance(pipeline->frame.view) && sgi_pipeline_has(pipeline, SGI_FEATURE_SKY)) {
        vvec3 ray = pixel_ray(&pipeline->viewpoint, corner_of(sort->work.worker->tile),
                              vlane_index() + (int32_t)first);
        color = sky_radiance(&pipeline->world->sky, &pipeline->world->sky_image, vnormalize3(ray));
    }
    vstore(sort->target->radiance[0] + first, color.x);
    vstore(sort->target->radiance[1] + first, color.y);
    vstore(sort->target->radiance[2] + first, color.z);
    vstore_int(sort->target->keys + first, vsplat_int(0));
}

VINLINE void queue_packet(sorter *sort, const uint32_t *places, uint32_t first, const float *depths)
{
    vint all = vload_int(places);
    uint32_t submesh = places[0] >> 16;
    if (submesh < MAX_SUBMESHES && vall(all >> 16 == (int32_t)submesh)) {
        packet_source *source = &sort->queues[submesh].packets[sort->queues[submesh].packet_count];
        vstore_int(source->pixels, vlane_index() + (int32_t)first);
        vstore_int(source->setups, all & 0xffff);
        vstore(source->depths, vload(depths));
        count_packet(sort, submesh);
        return;
    }
    if (!sort->blending && vany(all < 0))
        draw_background(sort, first);
    scatter_pixels(sort, first, vbits(all >= 0), places, depths);
}

static bool is_nearly_full(const sorter *sort, uint32_t setup_count)
{
    return setup_count >= MAX_SETUPS - LANES || sort->submesh_count > MAX_SUBMESHES - LANES;
}

/* Sorts some of the packets, and returns how many. */
static uint32_t sort_run(sorter *sort, const sgi_layer_buffer *layer, const uint16_t *packets,
                         uint32_t available)
{
    uint32_t count = 0, setup_count = sort->setup_count;
    for (; count < SGI_MIN(available, RUN_PACKETS) && !is_nearly_full(sort, setup_count); count++)
        vstore_int(sort->places[count],
                   read_places(sort, layer->ids + packets[count], &setup_count));
    set_up_new_triangles(sort, setup_count);
    for (uint32_t i = 0; i < count; i++)
        queue_packet(sort, sort->places[i], packets[i], layer->depth + packets[i]);
    return count;
}

/* Nodes need no material, so those of any submeshes are interpolated together, as one that has
 * nothing more to interpolate. */
static void read_body_nodes(sorter *sort, const sgi_layer_buffer *layer, uint32_t first,
                            node_list *list)
{
    static const sgi_shaded_submesh plain;
    packet_source source;
    uint32_t ids[LANES], setup_count;
    if (is_nearly_full(sort, sort->setup_count))
        start_afresh(sort);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        source.pixels[lane] = list->pixels[first + lane];
        source.depths[lane] = layer->depth[source.pixels[lane]];
        ids[lane] = layer->ids[source.pixels[lane]];
    }
    setup_count = sort->setup_count;
    vint places = read_places(sort, ids, &setup_count);
    set_up_new_triangles(sort, setup_count);
    vstore_int(source.setups, places & 0xffff);
    for (uint32_t lane = 0; lane < LANES; lane++)
        list->points.owner[first + lane] = sort->submeshes[places[lane] >> 16].owner;
    batch *work = &sort->work;
    work->submesh = (sgi_shaded_submesh *)&plain;
    work->sources = &source;
    work->packet_count = 1;
    SGI_KERNEL(sgi_interpolate)(work);
    SGI_KERNEL(sgi_keep_body_nodes)(work, first, list);
    work->sources = NULL;
}

static void light_body_grid(sorter *sort, const sgi_layer_buffer *layer)
{
    if (!SGI_KERNEL(sgi_start_body_grid)(sort->work.pipeline, sort->work.worker))
        return;
    node_list list;
    for (uint32_t step = 0; step < NODE_PASSES * TILE_QUARTERS; step++) {
        if (step == TILE_QUARTERS || step == 2 * TILE_QUARTERS)
            SGI_KERNEL(sgi_drop_idle_bodies)
        (sort->work.pipeline, sort->work.worker, step == TILE_QUARTERS);
        for (uint32_t done = 0;;) {
            SGI_KERNEL(sgi_list_body_nodes)
            (sort->work.worker, step / TILE_QUARTERS, step % TILE_QUARTERS, &done, &list);
            if (!list.count)
                break;
            for (uint32_t first = 0; first < list.count; first += LANES)
                read_body_nodes(sort, layer, first, &list);
            SGI_KERNEL(sgi_light_body_nodes)(&sort->work, &list);
        }
    }
}

/* Shades the first `count` of the sorter's packets. What is set up stays for the next layer. */
static void shade_layer(sorter *sort, const sgi_layer_buffer *layer, uint32_t count)
{
    light_body_grid(sort, layer);
    for (uint32_t done = 0; done < count;) {
        if (is_nearly_full(sort, sort->setup_count)) {
            shade_all(sort);
            start_afresh(sort);
        }
        done += sort_run(sort, layer, sort->packets + done, count - done);
    }
    shade_all(sort);
}

static sorter *begin_tile(const sgi_pipeline *pipeline, sgi_worker *worker, bool blending)
{
    sorter *sort = worker->sorter;
    sort->work.pipeline = pipeline;
    sort->work.worker = worker;
    sort->work.setups = sort->setups;
    sort->work.extras = sort->extras;
    sort->target = &worker->shaded;
    sort->raster = sgi_raster_scene_draws(pipeline->scene);
    sort->blending = blending;
    start_afresh(sort);
    return sort;
}

void SGI_KERNEL(sgi_shade_solid)(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    sorter *sort = begin_tile(pipeline, worker, false);
    const sgi_tile *tile = worker->tile;
    uint32_t row_pixels = (tile->width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE * SGI_BLOCK_PIXELS;
    uint32_t count = 0;
    for (uint32_t y = 0; y < tile->height; y += SGI_BLOCK_SIZE)
        for (uint32_t at = 0; at < row_pixels; at += LANES)
            sort->packets[count++] = (uint16_t)(sgi_tile_index(0, y) + at);
    sgi_cull_for_layer(pipeline, worker, NULL);
    shade_layer(sort, &tile->solid, count);
    SGI_KERNEL(sgi_shade_deferred)(pipeline, worker, worker->shaded.radiance);
}

/* ---- Blended layers ---- */

/* Lists the packets of the tile's layer that have a pixel to shade, and returns their number. */
static uint32_t list_showing(sorter *sort, sgi_tile *tile)
{
    const int32_t key_step = 29; /* any number that makes an edge around the layer */
    uint32_t count = 0;
    for (uint32_t i = 0; i < tile->blended_block_count; i++) {
        uint32_t block = tile->blended_blocks[i];
        for (uint32_t lane = 0; lane < SGI_BLOCK_PIXELS; lane += LANES) {
            uint32_t at = block * SGI_BLOCK_PIXELS + lane, *keys = sort->target->keys + at;
            vint ids = vload_int(tile->blended.ids + at), covered = ids != (int32_t)SGI_NONE;
            vint opaque = vload(sort->blended.transmittance + at) < LEAST_TRANSMITTANCE;
            vstore_int(keys, vload_int(keys) + (covered & key_step));
            vstore_int(tile->blended.ids + at, ids | opaque);
            tile->opaque[block] |= (uint16_t)(vbits(opaque) << lane);
            sort->packets[count] = (uint16_t)at;
            count += vany(covered & ~opaque);
        }
    }
    return count;
}

/* Deferred lamps add to a layer after it has been fogged, so their light needs the fog's share. */
static const float *shares_for_lamps(sorter *sort, const sgi_tile *tile, uint32_t count)
{
    blend_buffer *blended = &sort->blended;
    if (!has_fog(sort->work.pipeline))
        return blended->transmittance;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = sort->packets[i];
        vstore(blended->unfogged + at,
               vload(blended->transmittance + at) *
                   fog_to_layer(sort->work.pipeline, tile, &tile->blended, at));
    }
    return blended->unfogged;
}

static void begin_blending(const sgi_pipeline *pipeline, const sgi_worker *worker, bool has_layer,
                           blend_buffer *blended)
{
    const sgi_tile *tile = worker->tile;
    blended->first = SGI_TILE_PIXELS;
    blended->end = 0;
    if (has_layer) {
        /* The first layer has every block that any has. */
        blended->first = tile->blended_blocks[0] * SGI_BLOCK_PIXELS;
        blended->end =
            (tile->blended_blocks[tile->blended_block_count - 1] + 1u) * SGI_BLOCK_PIXELS;
    }
    if (worker->effects.sprites.count)
        SGI_KERNEL(sgi_begin_sprites)(pipeline, worker, blended);
    for (uint32_t at = blended->first, end = blended->end; at < end; at += LANES) {
        for (int c = 0; c < 3; c++)
            vstore(blended->radiance[c] + at, vsplat(0.0f));
        vstore(blended->transmittance + at, vsplat(1.0f));
    }
}

void SGI_KERNEL(sgi_shade_blended)(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    sgi_tile *tile = worker->tile;
    bool has_layer = sgi_raster_next_layer(sgi_raster_scene_draws(pipeline->scene), tile);
    bool has_sprites = worker->effects.sprites.count > 0;
    if (!has_layer && !has_sprites)
        return;
    sorter *sort = begin_tile(pipeline, worker, true);
    blend_buffer *blended = &sort->blended;
    begin_blending(pipeline, worker, has_layer, blended);
    for (; has_layer; has_layer = sgi_raster_next_layer(sort->raster, tile)) {
        if (has_sprites)
            SGI_KERNEL(sgi_draw_sprites_before_layer)(pipeline, worker, blended);
        uint32_t count = list_showing(sort, tile);
        sgi_cull_for_layer(pipeline, worker, shares_for_lamps(sort, tile, count));
        shade_layer(sort, &tile->blended, count);
        SGI_KERNEL(sgi_shade_deferred)(pipeline, worker, blended->radiance);
    }
    if (has_sprites)
        SGI_KERNEL(sgi_draw_last_sprites)(pipeline, worker, blended);
    for (int c = 0; c < 3; c++) {
        float *solid = worker->shaded.radiance[c];
        for (uint32_t at = blended->first, end = blended->end; at < end; at += LANES)
            vstore(solid + at, vload(blended->radiance[c] + at) +
                                   vload(solid + at) * vload(blended->transmittance + at));
    }
}
