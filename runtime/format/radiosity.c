/* The checks that make an untrusted level's transport safe to solve, on any number of threads. */
#include "base/error.h"
#include "format/level.h"
#include "format/micropatch_grid.h"
#include "format/radiosity_codecs.h"

#include <math.h>

#define EXPECT(condition, what) \
    SGI_REQUIRE(condition, SGI_ERROR_FORMAT, "the realtime GI data has bad " what)

/* A tap holds a gather point in 24 bits, and a lane finds a surfel with a signed 32-bit offset. */
enum { MAX_BATCHES = 1 << 20 };

static bool all_finite(const float *values, size_t count)
{
    bool finite = true;
    for (size_t i = 0; i < count; i++)
        finite &= isfinite(values[i]) != 0;
    return finite;
}

static bool all_below(const uint32_t *values, size_t count, uint32_t limit)
{
    bool below = true;
    for (size_t i = 0; i < count; i++)
        below &= values[i] < limit;
    return below;
}

/* Whether `range` starts at `next` and stays among `total`. Moves `next` past it. */
static bool follows(sgi_range range, uint32_t *next, uint32_t total)
{
    bool fits = range.first == *next && sgi_fits(range.first, range.count, total);
    *next = sgi_range_end(range);
    return fits;
}

static bool holds(sgi_range range, uint32_t index)
{
    return index - range.first < range.count;
}

static sgi_result check_systems(const sgi_transport *t, sgi_error *error)
{
    EXPECT(t->systems.count <= SGI_MAX_SYSTEMS && t->groups.count < MAX_BATCHES &&
               t->blocks.count < MAX_BATCHES && t->materials.count == t->groups.count &&
               (!t->depth_maps.count || t->depth_maps.count == t->groups.count) &&
               t->clusters.count >= sgi_sky_clusters().count &&
               t->clusters.count <= sgi_black_node(t),
           "counts");
    uint32_t group = 0, cluster = sgi_sky_clusters().count, block = 0, texel = 0, probe = 0;
    for (const sgi_system *s = t->systems.at; s < SGI_END(t->systems); s++)
        EXPECT(follows(s->groups, &group, t->groups.count) &&
                   follows(s->clusters, &cluster, t->clusters.count) &&
                   follows(s->blocks, &block, t->blocks.count) &&
                   follows(s->texels, &texel, t->texels.count) &&
                   follows(s->probes, &probe, t->probes.count) && all_finite(s->center, 3) &&
                   isfinite(s->radius) && s->radius >= 0.0f,
               "systems");
    EXPECT(group == t->groups.count && cluster == t->clusters.count && block == t->blocks.count &&
               texel == t->texels.count && probe == t->probes.count,
           "systems");
    return SGI_OK;
}

/* Positions need no check: the kernels clamp every index and every result made from them. */
static sgi_result check_surfels(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    for (uint32_t i = 0; i < t->groups.count; i++) {
        const sgi_surfel_materials *materials = &t->materials.at[i];
        EXPECT(all_below(materials->slot, SGI_BATCH, level->appearance.slots.count) &&
                   all_below(materials->gather_point, SGI_BATCH, t->blocks.count * SGI_BATCH + 1),
               "surfels");
    }
    return SGI_OK;
}

static sgi_result check_micropatches(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    uint32_t triangles = 0, surfels = sgi_first_sky_node(t);
    for (uint32_t r = 0; r < level->renderers.count; r++)
        triangles += sgi_static_triangles(level, r);
    EXPECT(t->grids.count ? t->grids.count == triangles && t->areas.count == surfels
                          : !t->areas.count && !t->owners.count,
           "counts");
    for (const sgi_micropatch_grid *grid = t->grids.at; grid < SGI_END(t->grids); grid++)
        for (int side = 0; side < 2; side++)
            EXPECT(sgi_grid_size(grid) && sgi_grid_apex(grid) < 3 && grid->spacing > 0.0f &&
                       (grid->first[side] == SGI_NONE ||
                        sgi_fits(grid->first[side], sgi_grid_size(grid), t->owners.count)),
                   "micropatches");
    for (uint32_t i = 0; i < t->owners.count; i++) {
        uint32_t surfel = t->owners.at[i] & SGI_NO_OWNER;
        EXPECT(surfel < surfels || surfel == SGI_NO_OWNER, "micropatches");
    }
    return SGI_OK;
}

static sgi_result check_tree(const sgi_transport *t, sgi_range leaves, sgi_range clusters,
                             sgi_error *error)
{
    for (uint32_t i = 0; i < clusters.count; i++) {
        const sgi_cluster *cluster = &t->clusters.at[clusters.first + i];
        sgi_range earlier = {sgi_cluster_node(t, clusters.first), i};
        EXPECT((holds(leaves, cluster->first) || holds(earlier, cluster->first)) &&
                   (holds(leaves, cluster->second) || holds(earlier, cluster->second)) &&
                   cluster->share >= 0.0f && cluster->share <= 1.0f,
               "clusters");
    }
    return SGI_OK;
}

static sgi_result check_links(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    uint32_t packet = 0, sector = 0;
    for (uint32_t i = 0; i < t->blocks.count; i++) {
        const sgi_link_block *block = &t->blocks.at[i];
        EXPECT(follows(block->packets, &packet, t->packets.count) &&
                   follows(block->sectors, &sector, t->sectors.count) &&
                   all_finite(block->scale, SGI_BATCH),
               "gather points");
        uint64_t in_sectors = 0;
        for (uint32_t s = block->sectors.first; s < sector; s++)
            in_sectors += t->sectors.at[s].packet_count;
        EXPECT(in_sectors == block->packets.count, "sectors of links");
    }
    for (uint32_t i = 0; i < t->probes.count; i++) {
        const sgi_probe_links *links = &t->probes.at[i];
        EXPECT(follows(links->packets, &packet, t->packets.count) && isfinite(links->scale) &&
                   links->probe < level->probes.positions.count,
               "probes");
    }
    EXPECT(packet == t->packets.count, "links");
    return SGI_OK;
}

/* A system writes its gated nodes as it gathers, so no other may read them. */
static bool reads_own_nodes(const sgi_transport *t, sgi_range packets, sgi_range gated)
{
    uint32_t first = sgi_first_gated_node(t);
    bool own = true;
    for (uint32_t i = packets.first; i < sgi_range_end(packets); i++)
        for (int link = 0; link < SGI_PACKET_LINKS; link++) {
            uint32_t node = t->packets.at[i].nodes[link];
            own &= node < first || holds(gated, node - first);
        }
    return own;
}

static sgi_result check_nodes(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    EXPECT((!t->system_gated_nodes.count || t->system_gated_nodes.count == t->systems.count) &&
               t->gated_nodes.count <= INT32_MAX,
           "counts");
    uint32_t next = 0;
    for (uint32_t s = 0; s < t->systems.count; s++) {
        const sgi_system *system = &t->systems.at[s];
        sgi_range gated = sgi_gated_nodes_of(t, s);
        EXPECT(follows(gated, &next, t->gated_nodes.count), "gated nodes");
        for (uint32_t b = system->blocks.first; b < sgi_range_end(system->blocks); b++)
            EXPECT(reads_own_nodes(t, t->blocks.at[b].packets, gated), "links");
        for (uint32_t p = system->probes.first; p < sgi_range_end(system->probes); p++)
            EXPECT(reads_own_nodes(t, t->probes.at[p].packets, gated), "links");
    }
    for (uint32_t i = 0; i < t->gated_nodes.count; i++) {
        const sgi_gated_node *gated = &t->gated_nodes.at[i];
        EXPECT(gated->node < sgi_first_gated_node(t), "gated nodes");
        for (uint32_t k = 0; k < sgi_gate_count(&gated->gates); k++)
            EXPECT(gated->gates.openings[k] < level->openings.list.count, "gated nodes");
    }
    return SGI_OK;
}

static sgi_result check_texels(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    uint32_t texels = sgi_pages_texels(level->realtime.pages.at, level->realtime.pages.count);
    EXPECT(t->texel_clusters.count == texels, "counts");
    for (uint32_t i = 0; i < t->texels.count; i++) {
        const sgi_texel_batch *batch = &t->texels.at[i];
        EXPECT(all_below(batch->texel, SGI_BATCH, texels), "texels");
        for (int tap = 0; tap < SGI_TEXEL_TAPS; tap++)
            EXPECT(all_below(batch->taps[tap], SGI_BATCH,
                             sgi_tap_pack(t->blocks.count * SGI_BATCH, 0)),
                   "texels");
    }
    return SGI_OK;
}

sgi_result sgi_transport_validate(const sgi_level *level, sgi_error *error)
{
    const sgi_transport *t = &level->transport;
    if (!t->systems.count) {
#define EXPECT_EMPTY(type, member, tag) EXPECT(!t->member.count, "counts");
        SGI_TRANSPORT_CHUNKS(EXPECT_EMPTY)
        return SGI_OK;
    }
    SGI_TRY(check_systems(t, error));
    SGI_TRY(check_surfels(level, error));
    SGI_TRY(check_micropatches(level, error));
    SGI_TRY(check_tree(t, (sgi_range){sgi_first_sky_node(t), SGI_SKY_CELLS}, sgi_sky_clusters(),
                       error));
    for (const sgi_system *s = t->systems.at; s < SGI_END(t->systems); s++) {
        sgi_range leaves = {s->groups.first * SGI_BATCH, s->groups.count * SGI_BATCH};
        SGI_TRY(check_tree(t, leaves, s->clusters, error));
    }
    SGI_TRY(check_links(level, error));
    SGI_TRY(check_nodes(level, error));
    return check_texels(level, error);
}

uint32_t sgi_transport_texel_cluster(const sgi_level *level, uint32_t texel)
{
    const sgi_transport *t = &level->transport;
    return texel < t->texel_clusters.count ? t->texel_clusters.at[texel] : SGI_NONE;
}
