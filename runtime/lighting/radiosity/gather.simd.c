/* The gather: each gather point and probe sums the radiance of its nodes times their form factors,
 * and each texel interpolates gather points. Each lane is a gather point, a harmonic or a texel. */
#include "base/lanes_color.h"
#include "format/texel.h"
#include "lighting/radiosity/lanes.h"

/* A change is judged against the irradiance plus this, so that a fading light ends. */
static const float DARK_IRRADIANCE = 1e-3f;

enum {
    PARTS = SGI_BATCH / LANES,
    CHAINS = LANES == 16 ? 2 : 1, /* of sums, enough to cover the latency of an addition */
    PREFETCH_PACKETS = 24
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

/* The inner loop: two integer operations and three multiply-adds for a link of a whole batch. */
VINLINE void sum_links(const sgi_link_packet *packets, uint32_t count, const sgi_rgb *nodes,
                       vvec3 sums[PARTS])
{
    vvec3 chains[CHAINS][PARTS] = {0};
    for (const sgi_link_packet *packet = packets; packet < packets + count; packet++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may lie past the array's end. */
        __builtin_prefetch((const void *)((uintptr_t)packet + PREFETCH_PACKETS * sizeof *packet));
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
    static const uint32_t in_order[SGI_BATCH] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    vvec3 change = vsub3(irradiance, vload_colors(received, in_order, sizeof *received));
    vstore_colors(received, irradiance, direction);
    return vmax(vabs(change.x) / (irradiance.x + DARK_IRRADIANCE),
                vmax(vabs(change.y) / (irradiance.y + DARK_IRRADIANCE),
                     vabs(change.z) / (irradiance.z + DARK_IRRADIANCE)));
}

/* The dominant direction costs nothing a link: links are sorted into sectors by direction, and each
 * sector's sum weighs one stored direction. */
static float gather(const sgi_transport *transport, sgi_range blocks, const sgi_rgb *nodes,
                    sgi_received *received)
{
    vfloat change = {0};
    for (uint32_t b = blocks.first; b < sgi_range_end(blocks); b++) {
        const sgi_link_block *block = &transport->blocks.at[b];
        uint32_t packet = block->packets.first;
        vvec3 totals[PARTS] = {0}, directions[PARTS] = {0};
        for (uint32_t r = block->sectors.first; r < sgi_range_end(block->sectors); r++) {
            const sgi_link_sector *sector = &transport->sectors.at[r];
            vvec3 sums[PARTS];
            sum_links(transport->packets.at + packet, sector->packet_count, nodes, sums);
            packet += sector->packet_count;
            for (int part = 0; part < PARTS; part++) {
                vvec3 direction = unpack_direction(vload_int(sector->direction + part * LANES));
                totals[part] = vadd3(totals[part], sums[part]);
                directions[part] = vmadd3(directions[part], direction, luminance(sums[part]));
            }
        }
        for (int part = 0; part < PARTS; part++) {
            vvec3 irradiance = vscale3(totals[part], vload(block->scale + part * LANES));
            change = vmax(receive(received + (size_t)b * SGI_BATCH + part * LANES,
                                  vlimit3(irradiance, SGI_PI * SGI_MAX_RADIANCE),
                                  pack_direction(directions[part], luminance(totals[part]))),
                          change);
        }
    }
    return vgreatest(change);
}

/* Each lane is one of the nine coefficients. */
static void gather_probes(const sgi_transport *transport, sgi_range probes, const sgi_rgb *nodes,
                          sgi_sh *solution)
{
    for (uint32_t p = probes.first; p < sgi_range_end(probes); p++) {
        const sgi_probe_links *links = &transport->probes.at[p];
        vvec3 sums[PARTS];
        float lanes[3][SGI_BATCH];
        sum_links(transport->packets.at + links->packets.first, links->packets.count, nodes, sums);
        for (int part = 0; part < PARTS; part++) {
            vvec3 sum = vscale3(sums[part], vsplat(links->scale));
            sum = vlimit3(sum, SGI_MAX_RADIANCE);
            vstore(lanes[0] + part * LANES, sum.x);
            vstore(lanes[1] + part * LANES, sum.y);
            vstore(lanes[2] + part * LANES, sum.z);
        }
        for (int c = 0; c < 3; c++)
            sgi_harmonics_decode(lanes[c], solution[links->probe].c + SGI_PROBE_LANES * c);
    }
}

/* The likeness counts to the eighth power. If a source goes out that gave a share s of the light,
 * the likeness is 1 - s, and the dent that its shadow leaves in the rest stays under 5%. */
static void gather_sources(const sgi_transport *transport, sgi_range blocks,
                           const uint32_t *first_packets, const uint32_t *packets,
                           const sgi_rgb *nodes, float *source_light)
{
    for (uint32_t b = blocks.first; b < sgi_range_end(blocks); b++) {
        vvec3 totals[PARTS] = {0};
        for (uint32_t i = first_packets[b]; i < first_packets[b + 1]; i++) {
            vvec3 sums[PARTS];
            sum_links(&transport->packets.at[packets[i]], 1, nodes, sums);
            for (int part = 0; part < PARTS; part++)
                totals[part] = vadd3(totals[part], sums[part]);
        }
        for (int part = 0; part < PARTS; part++) {
            vvec3 sum =
                vlimit3(vscale3(totals[part], vload(transport->blocks.at[b].scale + part * LANES)),
                        SGI_PI * SGI_MAX_RADIANCE);
            vfloat likeness = vsaturate(sum.y * sum.y / vmax(sum.x * sum.z, vsplat(FLT_MIN)));
            likeness *= likeness;
            likeness *= likeness;
            vstore(source_light + (size_t)b * SGI_BATCH + part * LANES,
                   sum.y * likeness * likeness);
        }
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

VINLINE void resolve_part(const sgi_texel_batch *batch, uint32_t lane, const sgi_received *received,
                          const float *source_light, sgi_texel *solution)
{
    vvec3 color = {0}, direction = {0};
    vfloat total = {0}, sources = {0};
    VUNROLL
    for (int tap = 0; tap < SGI_TEXEL_TAPS; tap++) {
        vuint taps = (vuint)vload_int(batch->taps[tap] + lane);
        uint32_t gather_points[LANES];
        vint words[4];
        vstore_indices(gather_points, vtap_gather_point(taps));
        vload_records(received, gather_points, sizeof *received, words);
        vfloat weight = vtap_weight(taps);
        color =
            vmadd3(color, (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]}, weight);
        direction = vmadd3(direction, unpack_direction(words[3]), weight);
        sources += vgather(source_light, (vint)vtap_gather_point(taps)) * weight;
        total += weight;
    }
    uint32_t colors[LANES], directions[LANES];
    vstore_indices(colors, pack_color(vscale3(color, 1.0f / SGI_TEXEL_SCALE / total)));
    vfloat share = vsaturate(sources / vmax(luminance(color), vsplat(FLT_MIN)));
    vstore_indices(directions, pack_direction(direction, total) |
                                   (vint)((vuint)vround(share * SGI_SOURCE_SHARE_UNIT) << 24));
    for (uint32_t i = 0; i < LANES; i++)
        solution[batch->texel[lane + i]] = (sgi_texel){colors[i], directions[i]};
}

static void resolve(const sgi_transport *transport, sgi_range batches, const sgi_received *received,
                    const float *source_light, sgi_texel *solution)
{
    for (uint32_t b = batches.first; b < sgi_range_end(batches); b++)
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES)
            resolve_part(&transport->texels.at[b], lane, received, source_light, solution);
}

const sgi_gather_kernels SGI_KERNEL(sgi_gather) = {gather, gather_probes, gather_sources, resolve};
