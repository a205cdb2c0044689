/* The gather: each gather point and probe sums the radiance of its nodes times their form factors,
 * and each texel interpolates gather points. Each lane is a gather point, a harmonic or a texel. */
#include "base/lanes_color.h"
#include "format/texel.h"
#include "lighting/radiosity/lanes.h"

enum {
    PARTS = SGI_BATCH / LANES,
    CHAINS = LANES == 16 ? 2 : 1, /* of sums, enough to cover the latency of an addition */
    PREFETCH_PACKETS = 64,
    NODES_AHEAD = 20,
    PREFETCH_BATCHES = 8
};

/* GCC would read the words again for each use, across two cache lines. */
VINLINE vuint load_once(const uint32_t *from)
{
    vuint words = (vuint)vload_int(from);
#if LANES == 16
    __asm__("" : "+v"(words));
#endif
    return words;
}

VINLINE void prefetch_nodes(const sgi_link_packet *packet, const sgi_rgb *nodes)
{
    VUNROLL
    for (int link = 0; link < SGI_PACKET_LINKS; link++)
        __builtin_prefetch(&nodes[packet->nodes[link]]);
}

/* Asks for the nodes that sum_links would ask for too late. Returns the end of the packets. */
static const sgi_link_packet *begin_links(const sgi_gather_task *task, sgi_range range)
{
    const sgi_link_packet *packets = task->transport->packets.at + range.first;
    for (uint32_t i = 0; i < SGI_MIN(range.count, (uint32_t)NODES_AHEAD); i++)
        prefetch_nodes(&packets[i], task->nodes);
    return packets + range.count;
}

/* The inner loop: two integer operations and three multiply-adds for a link of a whole batch. It
 * asks for the packets that lie `ahead` bytes on, and for the nodes of those before `end`. Inlined,
 * it runs out of registers. */
static __attribute__((noinline)) void sum_links(const sgi_link_packet *packets, uint32_t count,
                                                const sgi_rgb *nodes, ptrdiff_t ahead,
                                                const sgi_link_packet *end, vvec3 sums[PARTS])
{
    vvec3 chains[CHAINS][PARTS] = {0};
    for (const sgi_link_packet *packet = packets; packet < packets + count; packet++) {
        prefetch_bytes(packet, ahead, sizeof *packet);
        if (end - packet > NODES_AHEAD)
            prefetch_nodes(packet + NODES_AHEAD, nodes);
        vuint words[PARTS];
        VUNROLL
        for (int part = 0; part < PARTS; part++)
            words[part] = load_once(packet->weights + part * LANES);
        VUNROLL
        for (int link = 0; link < SGI_PACKET_LINKS; link++) {
            vvec3 radiance = vsplat3((const float *)&nodes[packet->nodes[link]]);
            VUNROLL
            for (int part = 0; part < PARTS; part++) {
                vvec3 *sum = &chains[link % CHAINS][part];
                *sum = vmadd3(*sum, radiance, vlink_weight(words[part], link));
            }
        }
    }
    VUNROLL
    for (int part = 0; part < PARTS; part++)
        sums[part] =
            CHAINS == 1 ? chains[0][part] : vadd3(chains[0][part], chains[CHAINS - 1][part]);
}

/* Directions stay in the units of their bytes. */
VINLINE vvec3 unpack_direction(vint words)
{
    return (vvec3){vto_float((vint)((vuint)words << 24) >> 24),
                   vto_float((vint)((vuint)words << 16) >> 24),
                   vto_float((vint)((vuint)words << 8) >> 24)};
}

/* `sum` is a sum of directions whose weights come to `weight`. */
VINLINE vint pack_direction(vvec3 sum, vfloat weight)
{
    vvec3 mean = vscale3(sum, 1.0f / vmax(weight, vsplat(FLT_MIN)));
    return (vround(mean.x) & 255) | (vround(mean.y) & 255) << 8 | (vround(mean.z) & 255) << 16;
}

/* Stores a batch's part, and gives how much it changed. */
VINLINE vfloat receive(sgi_received *received, vvec3 irradiance, vint direction)
{
    vint spare;
    vvec3 change = vsub3(irradiance, vload_colors_in_order(received, &spare));
    vstore_colors(received, irradiance, direction);
    return vmax(vabs(change.x) / (irradiance.x + SGI_DARK_IRRADIANCE),
                vmax(vabs(change.y) / (irradiance.y + SGI_DARK_IRRADIANCE),
                     vabs(change.z) / (irradiance.z + SGI_DARK_IRRADIANCE)));
}

VINLINE ptrdiff_t bytes_to_next(const sgi_gather_task *task, sgi_range packets)
{
    return ((ptrdiff_t)task->next_packet - packets.first) * (ptrdiff_t)sizeof(sgi_link_packet);
}

/* The dominant direction costs nothing a link: links are sorted into sectors by direction, and each
 * sector's sum weighs one stored direction. */
static sgi_gathered gather(const sgi_gather_task *task, uint32_t index, sgi_received *received)
{
    const sgi_transport *transport = task->transport;
    const sgi_link_block *block = &transport->blocks.at[index];
    const ptrdiff_t ahead = bytes_to_next(task, block->packets);
    uint32_t packet = block->packets.first;
    vvec3 totals[PARTS] = {0}, directions[PARTS] = {0};
    const sgi_link_packet *end = begin_links(task, block->packets);
    for (uint32_t r = block->sectors.first; r < sgi_range_end(block->sectors); r++) {
        const sgi_link_sector *sector = &transport->sectors.at[r];
        vvec3 sums[PARTS];
        sum_links(transport->packets.at + packet, sector->packet_count, task->nodes, ahead, end,
                  sums);
        packet += sector->packet_count;
        for (int part = 0; part < PARTS; part++) {
            vvec3 direction = unpack_direction(vload_int(sector->direction + part * LANES));
            totals[part] = vadd3(totals[part], sums[part]);
            directions[part] = vmadd3(directions[part], direction, luminance(sums[part]));
        }
    }
    vfloat change = {0}, light = {0};
    for (int part = 0; part < PARTS; part++) {
        vvec3 irradiance = vlimit3(vscale3(totals[part], vload(block->scale + part * LANES)),
                                   SGI_PI * SGI_MAX_RADIANCE);
        change = vmax(receive(received + (size_t)index * SGI_BATCH + part * LANES, irradiance,
                              pack_direction(directions[part], luminance(totals[part]))),
                      change);
        light += irradiance.x + irradiance.y + irradiance.z;
    }
    sgi_gathered result = {vgreatest(change), 0.0f};
    for (int lane = 0; lane < LANES; lane++)
        result.light += light[lane] / SGI_BATCH;
    return result;
}

/* Each lane is one of the nine coefficients. */
static float gather_probe(const sgi_gather_task *task, uint32_t index, sgi_sh *light)
{
    const sgi_probe_links *links = &task->transport->probes.at[index];
    vvec3 sums[PARTS];
    float lanes[3][SGI_BATCH];
    sum_links(task->transport->packets.at + links->packets.first, links->packets.count, task->nodes,
              bytes_to_next(task, links->packets), begin_links(task, links->packets), sums);
    for (int part = 0; part < PARTS; part++) {
        vvec3 sum = vlimit3(vscale3(sums[part], vsplat(links->scale)), SGI_MAX_RADIANCE);
        vstore(lanes[0] + part * LANES, sum.x);
        vstore(lanes[1] + part * LANES, sum.y);
        vstore(lanes[2] + part * LANES, sum.z);
    }
    for (int c = 0; c < 3; c++)
        sgi_harmonics_decode(lanes[c], light->c + SGI_PROBE_LANES * c);
    return 0.25f * (lanes[0][0] + lanes[1][0] + lanes[2][0]);
}

static void gather_coarse(const sgi_link_packet *packets, uint32_t count,
                          const sgi_link_packet *end, const sgi_rgb *nodes, sgi_rgb sums[SGI_BATCH])
{
    vvec3 parts[PARTS];
    sum_links(packets, count, nodes, PREFETCH_PACKETS * sizeof *packets, end, parts);
    for (int part = 0; part < PARTS; part++)
        vstore_colors(sums + part * LANES, parts[part], (vint){0});
}

/* The likeness counts to the eighth power. If a source goes out that gave a share s of the light,
 * the likeness is 1 - s, and the dent that its shadow leaves in the rest stays under 5%. */
static void gather_sources(const sgi_transport *transport, uint32_t block, const uint32_t *packets,
                           uint32_t count, const sgi_rgb *nodes, float source_light[SGI_BATCH])
{
    vvec3 totals[PARTS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        vvec3 sums[PARTS];
        sum_links(&transport->packets.at[packets[i]], 1, nodes, 0, transport->packets.at, sums);
        VUNROLL
        for (int part = 0; part < PARTS; part++)
            totals[part] = vadd3(totals[part], sums[part]);
    }
    for (int part = 0; part < PARTS; part++) {
        vvec3 sum =
            vlimit3(vscale3(totals[part], vload(transport->blocks.at[block].scale + part * LANES)),
                    SGI_PI * SGI_MAX_RADIANCE);
        vfloat likeness = vsaturate(sum.y * sum.y / vmax(sum.x * sum.z, vsplat(FLT_MIN)));
        likeness *= likeness;
        likeness *= likeness;
        vstore(source_light + part * LANES, sum.y * likeness * likeness);
    }
}

static void mark_sources(const float source_light[SGI_BATCH], float gain,
                         sgi_received points[SGI_BATCH])
{
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
        vint direction;
        vvec3 color = vload_colors_in_order(points + lane, &direction);
        vfloat share =
            vsaturate(gain * vload(source_light + lane) / vmax(luminance(color), vsplat(FLT_MIN)));
        vstore_colors(points + lane, color,
                      direction | (vint)((vuint)vround(share * SGI_SOURCE_SHARE_UNIT) << 24));
    }
}

/* The records stay as they lie, so each fourth lane is a direction. */
static void advance(sgi_received points[SGI_BATCH], sgi_rgb factor, const sgi_rgb glides[SGI_BATCH])
{
    const vint is_color = (vlane_index() & 3) != 3;
    const vfloat factors = (vfloat)vload_row(&factor, (const uint32_t[LANES]){0}, 0, 0);
    VUNROLL
    for (int i = 0; i < SGI_BATCH; i += LANES / 4) {
        vint words = vload_int(points + i);
        vfloat color = (vfloat)(words & is_color) * factors + (vfloat)vload_int(glides + i);
        vstore_int(points + i, vselect_int(is_color, (vint)vmax(color, (vfloat){0}), words));
    }
}

/* As sgi_rgb9e5_pack. */
VINLINE vint pack_color(vvec3 color)
{
    color = vlimit3(color, SGI_RGB9E5_MAX);
    vint largest = (vint)vmax(color.x, vmax(color.y, color.z));
    vint exponent = vmax_int(((largest + 0x4000) >> 23) - 127 + 16, (vint){0});
    vvec3 scaled = vscale3(color, vpower_of_two(SGI_RGB9E5_BIAS - exponent));
    return (vint)((vuint)exponent << 27) | vto_int(scaled.x + 0.5f) |
           vto_int(scaled.y + 0.5f) << 9 | vto_int(scaled.z + 0.5f) << 18;
}

/* Of a gather point for each lane: its colour, and the word of its direction. */
VINLINE vvec3 load_tap(vuint taps, const sgi_received *received, vint *direction)
{
    uint32_t offsets[LANES];
    vint words[4];
    vstore_indices(offsets, vtap_gather_point(taps) * (int)sizeof *received);
    vload_records(received, offsets, 1, words);
    *direction = words[3];
    return (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]};
}

VINLINE vvec3 blend_taps(const sgi_texel_batch *batch, uint32_t lane, const sgi_received *received,
                         vint *packed_direction)
{
    vvec3 color = {0}, direction = {0};
    vfloat total = {0}, sources = {0};
    for (int tap = 0; tap < SGI_TEXEL_TAPS; tap++) {
        vuint taps = (vuint)vload_int(batch->taps[tap] + lane);
        vfloat weight = vtap_weight(taps);
        vint word;
        vvec3 light = vscale3(load_tap(taps, received, &word), weight);
        color = vadd3(color, light);
        direction = vmadd3(direction, unpack_direction(word), weight);
        sources += vto_float(byte_of(word, 3)) * luminance(light);
        total += weight;
    }
    vuint share = (vuint)vround(sources / vmax(luminance(color), vsplat(FLT_MIN)));
    *packed_direction = pack_direction(direction, total) | (vint)(share << 24);
    return vscale3(color, 1.0f / total);
}

VINLINE void resolve_part(const sgi_texel_batch *batch, uint32_t lane, const sgi_received *received,
                          sgi_texel *texels)
{
    vint others = vload_int(batch->taps[1] + lane) | vload_int(batch->taps[2] + lane), direction;
    vvec3 color = vany((others & SGI_TAP_FULL_WEIGHT) != 0)
                      ? blend_taps(batch, lane, received, &direction)
                      : load_tap((vuint)vload_int(batch->taps[0] + lane), received, &direction);
    vint rows[4] = {pack_color(vscale3(color, vsplat(1.0f / SGI_TEXEL_SCALE))), direction};
    vtranspose_groups(rows);
    VUNROLL
    for (int i = 0; i < LANES; i++)
        memcpy(&texels[batch->texel[lane + i]], (const char *)&rows[i % 4] + 16 * (i / 4),
               sizeof *texels);
}

static void resolve(const sgi_transport *transport, sgi_range batches, const sgi_received *received,
                    sgi_texel *texels)
{
    for (uint32_t b = batches.first; b < sgi_range_end(batches); b++) {
        const sgi_texel_batch *batch = &transport->texels.at[b];
        const uint32_t soon = SGI_MIN(b + PREFETCH_BATCHES / 2, transport->texels.count - 1);
        prefetch_bytes(batch, PREFETCH_BATCHES * sizeof *batch, sizeof *batch);
        VUNROLL
        for (int lane = 0; lane < SGI_BATCH; lane += 2)
            __builtin_prefetch(&texels[transport->texels.at[soon].texel[lane]]);
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES)
            resolve_part(batch, lane, received, texels);
    }
}

const sgi_gather_kernels SGI_KERNEL(sgi_gather) = {
    gather, gather_probe, gather_coarse, gather_sources, mark_sources, advance, resolve};
