/* Shading the layers of a tile: the solid one, and then the blended ones from front to back.
 *
 * A layer is shaded in the passes of lattice.h. The pixels of a pass are listed, and then sorted
 * into a queue for each submesh. A queue is shaded when it holds a batch, so every lane is busy and
 * has one material. */
#include "render/effects/fog.h"
#include "render/kernels.h"
#include "render/shading/body_nodes.h"
#include "render/shading/gbuffer.h"
#include "shaders_c/sky.h"

/* When any table is nearly full, all that waits is shaded and they all start again. */
enum { MAX_SETUPS = 4096, MAX_MESHLETS = 512, MAX_SUBMESHES = 128 };
/* Pixels are read this many at a time, so that their new triangles can be set up together. */
enum { RUN_PIXELS = 1024 };
enum { MESHLET_TABLE_BITS = 11, BATCH_PIXELS = BATCH_PACKETS * LANES };

enum { MOST_LISTED = RUN_PIXELS + SGI_SQUARE_PIXELS + 2 * LANES };

/* A triangle's slot is its place among the triangles of the sorter's meshlets. An entry is a slot
 * << 16 | a pixel. */
typedef struct queue {
    uint32_t entries[BATCH_PIXELS + LANES];
    uint32_t count;
} queue;

/* Of a hash table with linear probing. One side of a meshlet is of one submesh. */
typedef struct meshlet_entry {
    uint32_t key;   /* the id of that side of its first triangle, or SGI_NONE */
    uint32_t place; /* of that triangle */
} meshlet_entry;

typedef struct met_meshlet {
    uint64_t set_up; /* a bit for each triangle */
    uint32_t key, submesh;
} met_meshlet;

typedef struct sgi_sorter {
    batch work;
    packet_source sources[BATCH_PACKETS];
    blend_buffer blended;
    lattice grid;
    pixel_set wanted;
    sgi_shaded_tile *target;
    const sgi_raster *raster;
    const sgi_layer_buffer *layer;
    bool blending;
    uint32_t setup_count, meshlet_count, submesh_count;
    uint64_t submesh_keys[MAX_SUBMESHES];
    meshlet_entry meshlet_table[1 << MESHLET_TABLE_BITS];
    met_meshlet meshlets[MAX_MESHLETS];
    /* For each slot: all ones if a pixel has shown it, and then its setup. */
    _Alignas(vint) uint8_t shown[MAX_MESHLETS * SGI_MESHLET_TRIANGLES];
    uint16_t setups_of[MAX_MESHLETS * SGI_MESHLET_TRIANGLES];
    /* The run. A pixel's place is its slot << 16 | its submesh. */
    _Alignas(vint) uint16_t pixels[MOST_LISTED];
    _Alignas(vint) uint32_t places[MOST_LISTED];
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

/* Shades at most a batch. What is left is less than a packet. */
static void shade_queue(sorter *sort, uint32_t submesh)
{
    batch *work = &sort->work;
    queue *waiting = &sort->queues[submesh];
    work->submesh = &sort->submeshes[submesh];
    work->pixel_count = SGI_MIN(waiting->count, (uint32_t)BATCH_PIXELS);
    work->packet_count = (work->pixel_count + LANES - 1) / LANES;
    if (waiting->count < BATCH_PIXELS)
        vstore_int(waiting->entries + waiting->count,
                   vsplat_int((int32_t)waiting->entries[waiting->count - 1]));
    const float *depth = sort->layer->depth;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet_source *source = &sort->sources[i];
        vint entries = vload_int(waiting->entries + i * LANES);
        vstore_indices(source->setups, entries >> 16);
        vstore_indices(source->pixels, entries & 0xffff);
        VUNROLL
        for (uint32_t lane = 0; lane < LANES; lane++) {
            source->setups[lane] = sort->setups_of[source->setups[lane]];
            source->depths[lane] = depth[source->pixels[lane]];
        }
    }
    waiting->count -= work->pixel_count;
    vstore_int(waiting->entries, vload_int(waiting->entries + BATCH_PIXELS));
    SGI_KERNEL(sgi_shade_batch)(work, sort->target, sort->blending ? &sort->blended : NULL);
}

static void start_afresh(sorter *sort)
{
    sort->setup_count = sort->meshlet_count = sort->submesh_count = 0;
    memset(sort->meshlet_table, 0xff, sizeof sort->meshlet_table);
}

static void shade_all(sorter *sort)
{
    for (uint32_t submesh = 0; submesh < sort->submesh_count; submesh++)
        if (sort->queues[submesh].count)
            shade_queue(sort, submesh);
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
    sort->queues[submesh].count = 0;
    sgi_submesh_describe(&sort->submeshes[submesh], sort->work.pipeline, &source);
    return submesh;
}

static __attribute__((noinline)) const meshlet_entry *find_meshlet(sorter *sort, uint32_t key,
                                                                   uint32_t slot)
{
    while (sort->meshlet_table[slot].key != key && sort->meshlet_table[slot].key != SGI_NONE)
        slot = (slot + 1) % SGI_COUNT_OF(sort->meshlet_table);
    meshlet_entry *entry = &sort->meshlet_table[slot];
    if (entry->key == SGI_NONE) {
        uint32_t meshlet = sort->meshlet_count++, submesh = find_submesh(sort, key);
        sort->meshlets[meshlet] = (met_meshlet){0, key, submesh};
        memset(sort->shown + meshlet * SGI_MESHLET_TRIANGLES, 0, SGI_MESHLET_TRIANGLES);
        *entry = (meshlet_entry){key, meshlet * SGI_MESHLET_TRIANGLES << 16 | submesh};
    }
    return entry;
}

/* From a packet of ids to their places. */
VINLINE void read_places(sorter *sort, uint32_t places[LANES])
{
    const uint32_t triangle_bits = (SGI_MESHLET_TRIANGLES - 1) << 1;
    const vint ids = vload_int(places), keys = ids & (int32_t)~triangle_bits;
    vint found = (ids ^ keys) << 15;
    for (uint32_t left = (1u << LANES) - 1; left;) {
        uint32_t key = places[__builtin_ctz(left)] & ~triangle_bits;
        uint32_t slot = key * 0x9e3779b1u >> (32 - MESHLET_TABLE_BITS);
        const meshlet_entry *entry = &sort->meshlet_table[slot];
        vint same = keys == (int32_t)key;
        left &= ~vbits(same);
        if (__builtin_expect(entry->key != key, 0))
            entry = find_meshlet(sort, key, slot);
        found |= same & (int32_t)entry->place;
    }
    vstore_indices(places, found);
}

/* Sets up those triangles of some places that are new. */
static void set_up_triangles(sorter *sort, const uint32_t *places, uint32_t count)
{
    for (uint32_t i = 0; i < count; i += LANES) {
        VUNROLL
        for (uint32_t lane = 0; lane < LANES; lane++)
            sort->shown[places[i + lane] >> 16] = UINT8_MAX;
    }
    const uint32_t first = sort->setup_count;
    for (uint32_t i = 0; i < sort->meshlet_count; i++) {
        met_meshlet *meshlet = &sort->meshlets[i];
        uint64_t added =
            vbits_of_64_bytes(sort->shown + i * SGI_MESHLET_TRIANGLES) & ~meshlet->set_up;
        if (!added)
            continue;
        const sgi_shaded_submesh *submesh = &sort->submeshes[meshlet->submesh];
        const uint32_t *triangles = sgi_raster_meshlet_triangles(sort->raster, meshlet->key);
        for (meshlet->set_up |= added; added; added &= added - 1) {
            uint32_t triangle = (uint32_t)__builtin_ctzll(added);
            triangle_setup *setup = &sort->setups[sort->setup_count];
            sort->setups_of[i * SGI_MESHLET_TRIANGLES + triangle] = (uint16_t)sort->setup_count++;
            setup->submesh = submesh;
            setup->triangle = triangles[triangle];
            __builtin_prefetch(submesh->triangles + setup->triangle);
        }
    }
    SGI_KERNEL(sgi_set_up_triangles)
    (&sort->work.pipeline->viewpoint, sort->setups + first, sort->extras + first,
     sort->setup_count - first);
}

/* ---- Queueing ---- */

/* The first `count` pixels of a packet of the run. */
VINLINE void queue_packet(sorter *sort, uint32_t first, uint32_t count)
{
    vint places = vload_int(sort->places + first);
    vint entries = (places & ~0xffff) | load_listed(sort->pixels + first);
    uint32_t submesh = sort->places[first] & 0xffff;
    if (vall((places & 0xffff) == (int32_t)submesh)) {
        queue *waiting = &sort->queues[submesh];
        vstore_int(waiting->entries + waiting->count, entries);
        if ((waiting->count += count) >= BATCH_PIXELS)
            shade_queue(sort, submesh);
        return;
    }
    for (uint32_t lane = 0; lane < count; lane++) {
        submesh = sort->places[first + lane] & 0xffff;
        queue *waiting = &sort->queues[submesh];
        waiting->entries[waiting->count] = (uint32_t)entries[lane];
        if (++waiting->count == BATCH_PIXELS)
            shade_queue(sort, submesh);
    }
}

/* Whether a packet fits, after so many pixels whose triangles are not set up. */
static bool has_room(const sorter *sort, uint32_t placed)
{
    return sort->setup_count + placed + LANES <= MAX_SETUPS &&
           sort->meshlet_count + LANES <= MAX_MESHLETS &&
           sort->submesh_count + LANES <= MAX_SUBMESHES;
}

static void sort_run(sorter *sort, uint32_t count)
{
    if (!count)
        return;
    pad_list(sort->pixels + count);
    const uint32_t *ids = sort->layer->ids;
    for (uint32_t i = 0; i < count; i += LANES) {
        VUNROLL
        for (uint32_t lane = 0; lane < LANES; lane++)
            sort->places[i + lane] = ids[sort->pixels[i + lane]];
    }
    for (uint32_t queued = 0, placed = 0; queued < count;) {
        if (!has_room(sort, 0)) {
            shade_all(sort);
            start_afresh(sort);
        }
        for (; placed < count && has_room(sort, placed - queued); placed += LANES)
            read_places(sort, sort->places + placed);
        set_up_triangles(sort, sort->places + queued, placed - queued);
        for (; queued < placed; queued += LANES)
            queue_packet(sort, queued, SGI_MIN(count - queued, (uint32_t)LANES));
    }
}

/* Shades the wanted pixels, a subtile at a time so that those of a packet lie close together. What
 * is set up stays for the next pass or layer. */
static void shade_wanted(sorter *sort, uint64_t subtiles)
{
    uint16_t *end = sort->pixels;
    for (; subtiles; subtiles &= subtiles - 1) {
        uint32_t subtile = (uint32_t)__builtin_ctzll(subtiles);
        uint32_t corner = sgi_tile_index(subtile % SGI_SUBTILE_COLUMNS * SGI_SUBTILE_SIZE,
                                         subtile / SGI_SUBTILE_COLUMNS * SGI_SUBTILE_SIZE);
        for (uint32_t i = 0; i < 4; i++) {
            uint32_t first =
                corner + sgi_tile_index((i ^ i / 2) % 2 * SGI_GRID_STEP, i / 2 * SGI_GRID_STEP);
            uint64_t pixels = pixel_set_square(&sort->wanted, first);
            if (pixels)
                end = list_square(end, first, pixels);
            if (end >= sort->pixels + RUN_PIXELS) {
                sort_run(sort, (uint32_t)(end - sort->pixels));
                end = sort->pixels;
            }
        }
    }
    sort_run(sort, (uint32_t)(end - sort->pixels));
    shade_all(sort);
}

/* ---- Layers ---- */

/* Nodes need no material, so those of any submeshes are interpolated together, as one that has
 * nothing more to interpolate. */
static void read_body_nodes(sorter *sort, uint32_t first, node_list *list)
{
    static const sgi_shaded_submesh plain;
    packet_source *source = sort->sources;
    uint32_t places[LANES];
    if (!has_room(sort, 0))
        start_afresh(sort);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        source->pixels[lane] = list->pixels[first + lane];
        source->depths[lane] = sort->layer->depth[source->pixels[lane]];
        places[lane] = sort->layer->ids[source->pixels[lane]];
    }
    read_places(sort, places);
    set_up_triangles(sort, places, LANES);
    for (uint32_t lane = 0; lane < LANES; lane++) {
        source->setups[lane] = sort->setups_of[places[lane] >> 16];
        list->points.owner[first + lane] = sort->submeshes[places[lane] & 0xffff].owner;
    }
    batch *work = &sort->work;
    work->submesh = (sgi_shaded_submesh *)&plain;
    work->packet_count = 1;
    SGI_KERNEL(sgi_interpolate)(work);
    SGI_KERNEL(sgi_keep_body_nodes)(work, first, list);
}

static void light_body_grid(sorter *sort)
{
    if (!SGI_KERNEL(sgi_start_body_grid)(sort->work.pipeline, sort->work.worker))
        return;
    node_list list;
    for (uint32_t pass = 0; pass < NODE_PASSES; pass++) {
        if (pass == 1 || pass == 2)
            SGI_KERNEL(sgi_drop_idle_bodies)(sort->work.pipeline, sort->work.worker, pass == 1);
        for (uint32_t done = 0;;) {
            SGI_KERNEL(sgi_list_body_nodes)(sort->work.worker, pass, &done, &list);
            if (!list.count)
                break;
            for (uint32_t first = 0; first < list.count; first += LANES)
                read_body_nodes(sort, first, &list);
            SGI_KERNEL(sgi_light_body_nodes)(&sort->work, &list);
        }
    }
}

static void draw_background(const sgi_pipeline *pipeline, sgi_worker *worker, uint32_t first,
                            vint empty)
{
    vvec3 color = vgrey3(vsplat(0.0f));
    if (sgi_view_is_radiance(pipeline->frame.view) && sgi_pipeline_has(pipeline, SGI_FEATURE_SKY)) {
        vvec3 ray = pixel_ray(&pipeline->viewpoint, corner_of(worker->tile),
                              vlane_index() + (int32_t)first);
        color = sky_radiance(&pipeline->world->sky, &pipeline->world->sky_image, vnormalize3(ray));
    }
    sgi_shaded_tile *to = &worker->shaded;
    vstore(to->radiance[0] + first, vselect(empty, color.x, vload(to->radiance[0] + first)));
    vstore(to->radiance[1] + first, vselect(empty, color.y, vload(to->radiance[1] + first)));
    vstore(to->radiance[2] + first, vselect(empty, color.z, vload(to->radiance[2] + first)));
    vstore_int(to->keys + first, ~empty & vload_int(to->keys + first));
}

static sorter *begin_tile(const sgi_pipeline *pipeline, sgi_worker *worker, bool blending)
{
    sorter *sort = worker->sorter;
    sort->work.pipeline = pipeline;
    sort->work.worker = worker;
    sort->work.setups = sort->setups;
    sort->work.extras = sort->extras;
    sort->work.sources = sort->sources;
    sort->layer = blending ? &worker->tile->blended : &worker->tile->solid;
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
    sgi_cull_for_layer(pipeline, worker, NULL);
    light_body_grid(sort);
    SGI_KERNEL(sgi_start_lattice)(&sort->grid, pipeline, worker, &sort->wanted);
    SGI_KERNEL(sgi_start_deferred)(worker, &sort->wanted);
    do {
        shade_wanted(sort, UINT64_MAX);
        SGI_KERNEL(sgi_shade_deferred)(pipeline, worker, worker->shaded.radiance);
    } while (SGI_KERNEL(sgi_refine_lattice)(&sort->grid, &sort->wanted));
    for (uint32_t y = 0; y < tile->height; y += SGI_BLOCK_SIZE)
        for (uint32_t at = sgi_tile_index(0, y), end = at + sort->grid.columns * SGI_BLOCK_PIXELS;
             at < end; at += LANES) {
            vint empty = vload(tile->solid.depth + at) == 0.0f;
            if (vany(empty))
                draw_background(pipeline, worker, at, empty);
        }
}

/* ---- Blended layers ---- */

/* Sets the pixels of the tile's layer that show, and returns their subtiles. */
static uint64_t want_showing(sorter *sort, sgi_tile *tile)
{
    const int32_t key_step = 29; /* any number that makes an edge around the layer */
    uint64_t subtiles = 0;
    memset(&sort->wanted, 0, sizeof sort->wanted);
    for (uint32_t i = 0; i < tile->blended_block_count; i++) {
        uint32_t block = tile->blended_blocks[i];
        for (uint32_t lane = 0; lane < SGI_BLOCK_PIXELS; lane += LANES) {
            uint32_t at = block * SGI_BLOCK_PIXELS + lane, *keys = sort->target->keys + at;
            vint ids = vload_int(tile->blended.ids + at), covered = ids != (int32_t)SGI_NONE;
            vint opaque = vload(sort->blended.transmittance + at) < LEAST_TRANSMITTANCE;
            vint key = vload_int(keys);
            vstore_int(keys, vselect_int(covered & SGI_KEY_SURFACE, key + key_step, key));
            vstore_int(tile->blended.ids + at, ids | opaque);
            tile->opaque[block] |= (uint16_t)(vbits(opaque) << lane);
            sort->wanted.blocks[block] |= vbits(covered & ~opaque) << lane;
        }
        subtiles |= (uint64_t)1 << sgi_subtile_of(block * SGI_BLOCK_PIXELS);
    }
    return subtiles;
}

/* Deferred lamps add to a layer after it has been fogged, so their light needs the fog's share. */
static const float *shares_for_lamps(sorter *sort, const sgi_tile *tile)
{
    blend_buffer *blended = &sort->blended;
    if (!has_fog(sort->work.pipeline))
        return blended->transmittance;
    for (uint32_t i = 0; i < tile->blended_block_count * SGI_BLOCK_PIXELS; i += LANES) {
        uint32_t at =
            tile->blended_blocks[i / SGI_BLOCK_PIXELS] * SGI_BLOCK_PIXELS + i % SGI_BLOCK_PIXELS;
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

/* A pixel counts as moving if it hides half of the solid face, or adds a quarter to its light. */
static void lay_over(const blend_buffer *blended, sgi_shaded_tile *solid)
{
    for (uint32_t at = blended->first, end = blended->end; at < end; at += LANES) {
        vfloat transmittance = vload(blended->transmittance + at), excess = {0};
        VUNROLL
        for (int c = 0; c < 3; c++) {
            vfloat front = vload(blended->radiance[c] + at),
                   behind = vload(solid->radiance[c] + at);
            vstore(solid->radiance[c] + at, front + behind * transmittance);
            excess += front - 0.25f * behind;
        }
        vint moving = (transmittance < 0.5f) | (excess > 0.0f);
        vstore_int(solid->keys + at, vload_int(solid->keys + at) | (moving & SGI_KEY_MOVING));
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
        uint64_t subtiles = want_showing(sort, tile);
        sgi_cull_for_layer(pipeline, worker, shares_for_lamps(sort, tile));
        light_body_grid(sort);
        SGI_KERNEL(sgi_start_deferred)(worker, &sort->wanted);
        shade_wanted(sort, subtiles);
        SGI_KERNEL(sgi_shade_deferred)(pipeline, worker, blended->radiance);
    }
    if (has_sprites)
        SGI_KERNEL(sgi_draw_last_sprites)(pipeline, worker, blended);
    lay_over(blended, &worker->shaded);
}
