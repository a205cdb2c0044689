/* Finds how much of each gather point's light the detail's source gain may be applied to.
 *
 * That gain was baked for one mix of sources. It stays right while those that a point sees change
 * in step, and is wrong otherwise: a lamp that is switched off must leave no glow in the light of
 * the others. Let source k have given the point D(k) in the bake, and be r(k) times as bright now.
 * One gather, with a sum in each colour channel, then finds
 *
 *     light = sum(r D)        likeness = sum(r D)^2 / (sum(D) sum(r^2 D))
 *
 * By the Cauchy-Schwarz inequality the likeness is at most 1, and is 1 only if every r is the same.
 * This gather reads only the packets that have a source, and only after one has changed. */
#include "lighting/radiosity/sources.h"

#include "format/texel.h"
#include "lighting/level/sky.h"
#include "lighting/radiosity/solver_state.h"

/* Ratios that differ by less than this share differ by rounding. */
static const float SAME_GAIN = 1e-5f;

static vec3s baked_emission(const sgi_level *level, uint32_t slot)
{
    return sgi_v3(sgi_level_slot_material(level, slot)->emission);
}

static float surfel_luminance(const sgi_transport *t, uint32_t surfel, vec3s emission)
{
    uint32_t tint = t->materials.at[surfel / SGI_BATCH].emission[surfel % SGI_BATCH];
    return fminf(sgi_luminance(glms_vec3_mul(sgi_rgb9e5_unpack(tint), emission)), SGI_MAX_RADIANCE);
}

static uint32_t slot_of(const sgi_transport *t, uint32_t surfel)
{
    return t->materials.at[surfel / SGI_BATCH].slot[surfel % SGI_BATCH];
}

/* Gives the sum of what it sets. `realtime` is scratch, one a slot. */
static float reference_emitters(const sgi_level *level, bool *realtime, float *nodes)
{
    const sgi_transport *t = &level->transport;
    for (uint32_t r = 0; r < level->renderers.count; r++)
        for (uint32_t s = 0; s < sgi_level_mesh_of(level, r)->submeshes.count; s++)
            realtime[level->instances.at[r].first_slot + s] =
                level->renderers.at[r].emission_mode == SGI_MODE_REALTIME;
    float total = 0.0f;
    for (uint32_t surfel = 0; surfel < sgi_first_sky_node(t); surfel++) {
        uint32_t slot = slot_of(t, surfel);
        nodes[surfel] =
            realtime[slot] ? surfel_luminance(t, surfel, baked_emission(level, slot)) : 0.0f;
        total += nodes[surfel];
    }
    return total;
}

typedef struct sky_scratch {
    sgi_coarse_sky coarse;
    sgi_rgb cells[SGI_SKY_CELLS];
} sky_scratch;

static void reference_sky(const sgi_level *level, bool must_shine, sky_scratch *image, float *cells)
{
    sgi_sky sky = *level->sky.at;
    sgi_sky_image pixels = sgi_level_sky_image(level);
    must_shine &= sky.mode == SGI_MODE_REALTIME;
    sky.intensity = must_shine && sky.intensity == 0.0f ? 1.0f : sky.intensity;
    if (sky.mode == SGI_MODE_REALTIME && sky.type == SGI_SKY_IMAGE) {
        sgi_sky_coarsen(&pixels, &image->coarse);
        sgi_sky_image_average(&sky, &image->coarse, image->cells);
    }
    float total = 0.0f;
    for (uint32_t cell = 0; cell < SGI_SKY_CELLS; cell++) {
        cells[cell] = sgi_luminance(sgi_sky_cell_radiance(&sky, image->cells, cell));
        total += cells[cell];
    }
    for (uint32_t cell = 0; must_shine && total == 0.0f && cell < SGI_SKY_CELLS; cell++)
        cells[cell] = 1.0f;
}

bool sgi_reference_sources(const sgi_level *level, sgi_heap *heap, float *nodes)
{
    const sgi_transport *t = &level->transport;
    bool *realtime = SGI_NEW(heap, bool, level->appearance.slots.count);
    sky_scratch *image = SGI_NEW(heap, sky_scratch, 1);
    if (!realtime || !image)
        return false;
    float emitted = reference_emitters(level, realtime, nodes);
    reference_sky(level, emitted == 0.0f, image, nodes + sgi_first_sky_node(t));
    nodes[sgi_black_node(t)] = 0.0f;
    for (uint32_t i = 0; i < t->clusters.count; i++) {
        const sgi_cluster *cluster = &t->clusters.at[i];
        nodes[sgi_cluster_node(t, i)] =
            glm_lerp(nodes[cluster->first], nodes[cluster->second], cluster->share);
    }
    for (uint32_t i = 0; i < t->gated_nodes.count; i++)
        nodes[sgi_first_gated_node(t) + i] = nodes[t->gated_nodes.at[i].node];
    sgi_free(heap, realtime);
    sgi_free(heap, image);
    return true;
}

/* ---- In the solver ---- */

static bool has_source_gain(const sgi_level *level)
{
    uint32_t all = 0;
    for (uint32_t i = 0; i < level->baked.detail.count; i++)
        all |= level->baked.detail.at[i];
    return all >> SGI_DETAIL_SOURCE_SHIFT;
}

static bool list_sources(sgi_solver *solver, const float *reference)
{
    const sgi_transport *t = solver->transport;
    sgi_source_light *sources = &solver->sources;
    bool ok = true;
    for (uint32_t node = 0; node < sgi_node_count(t); node++) {
        sources->nodes[node][0] = SGI_WEIGHT_GAIN * reference[node];
        if (node < sgi_first_sky_node(t) && reference[node] > 0.0f)
            ok = ok && SGI_PUSH(solver->heap, sources->emitters, node);
    }
    for (uint32_t b = 0; b < t->blocks.count; b++) {
        sgi_range packets = t->blocks.at[b].packets;
        for (uint32_t p = packets.first; p < sgi_range_end(packets); p++) {
            const uint32_t *nodes = t->packets.at[p].nodes;
            float sum = 0.0f;
            for (int link = 0; link < SGI_PACKET_LINKS; link++)
                sum += reference[nodes[link]];
            ok = ok && (sum == 0.0f || SGI_PUSH(solver->heap, sources->packets, p));
        }
        sources->first_packets[b + 1] = sources->packets.count;
    }
    return ok;
}

bool sgi_sources_create(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    sgi_source_light *sources = &solver->sources;
    sgi_heap *heap = solver->heap;
    sources->gain = 1.0f;
    sources->light = SGI_NEW(heap, float, (size_t)t->blocks.count *SGI_BATCH);
    if (!sources->light || !has_source_gain(solver->world->level))
        return sources->light != NULL;
    float *reference = SGI_NEW(heap, float, sgi_node_count(t));
    sources->nodes = SGI_NEW(heap, sgi_rgb, sgi_node_count(t));
    sources->first_packets = SGI_NEW(heap, uint32_t, t->blocks.count + 1);
    sources->gathered = SGI_NEW(heap, uint64_t, t->blocks.count);
    sources->dimmed = SGI_NEW(heap, uint64_t, t->systems.count);
    bool ok = reference && sources->dimmed && sources->nodes && sources->first_packets &&
              sources->gathered && sgi_reference_sources(solver->world->level, heap, reference) &&
              list_sources(solver, reference);
    sgi_free(heap, reference);
    return ok;
}

static void set_luminance(sgi_rgb *node, float luminance)
{
    float ratio = (*node)[0] > 0.0f ? luminance / ((*node)[0] / SGI_WEIGHT_GAIN) : 0.0f;
    (*node)[1] = ratio > 0.0f ? SGI_WEIGHT_GAIN * luminance : 0.0f;
    (*node)[2] = SGI_WEIGHT_GAIN * fminf(ratio * luminance, SGI_MAX_RADIANCE);
}

static void update_emitters(sgi_solver *solver)
{
    const sgi_transport *t = solver->transport;
    sgi_source_light *sources = &solver->sources;
    const uint32_t *next = sources->emitters.at;
    for (uint32_t s = 0, left = sources->emitters.count; left && s < t->systems.count; s++) {
        uint32_t end = sgi_range_end(t->systems.at[s].groups) * SGI_BATCH, before = left;
        for (; left && *next < end; next++, left--) {
            vec3s emission = sgi_v3((const float *)&solver->slots[slot_of(t, *next)].emission);
            set_luminance(&sources->nodes[*next], surfel_luminance(t, *next, emission));
        }
        if (left != before)
            sgi_average_clusters(t, t->systems.at[s].clusters, sources->nodes);
    }
}

static float cell_luminance(const sgi_solver *solver, uint32_t node)
{
    return sgi_luminance(sgi_v3((const float *)&solver->nodes[node]));
}

/* The factor by which every cell of the sky has changed since the sources were set, or 0. */
static float common_gain(const sgi_solver *solver)
{
    const uint32_t first = sgi_first_sky_node(solver->transport);
    const sgi_rgb *nodes = solver->sources.nodes;
    const float gain =
        cell_luminance(solver, first + SGI_SKY_CELLS / 2) / nodes[first + SGI_SKY_CELLS / 2][1];
    bool alike = gain > 0.0f && gain < FLT_MAX;
    for (uint32_t node = first; alike && node < first + SGI_SKY_CELLS; node++)
        alike = fabsf(gain * nodes[node][1] - cell_luminance(solver, node)) <=
                SAME_GAIN * cell_luminance(solver, node);
    return alike ? gain : 0.0f;
}

/* A sky that is the only source, and only dims or changes its colour, needs no gather. */
void sgi_sources_notice(sgi_solver *solver, bool new_sky, bool new_colors, bool new_doors)
{
    sgi_source_light *sources = &solver->sources;
    if (!sources->nodes)
        return;
    sources->revision += new_colors || new_doors;
    if (new_colors)
        update_emitters(solver);
    if (!new_sky)
        return;
    sources->gain = sources->emitters.count ? 0.0f : common_gain(solver);
    if (sources->gain > 0.0f)
        return;
    sources->gain = 1.0f;
    sources->revision++;
    uint32_t first = sgi_first_sky_node(solver->transport);
    for (uint32_t node = first; node < first + SGI_SKY_CELLS; node++)
        set_luminance(&sources->nodes[node], cell_luminance(solver, node) / SGI_WEIGHT_GAIN);
    sgi_average_clusters(solver->transport, sgi_sky_clusters(), sources->nodes);
}

void sgi_sources_dim(const sgi_solver *solver, uint32_t system)
{
    const sgi_transport *t = solver->transport;
    const sgi_source_light *sources = &solver->sources;
    if (!sources->nodes || sources->dimmed[system] == sources->revision)
        return;
    sources->dimmed[system] = sources->revision;
    sgi_range gated = sgi_gated_nodes_of(t, system);
    for (uint32_t i = gated.first; i < sgi_range_end(gated); i++) {
        float open = solver->open_shares[i];
        sgi_rgb *copy = &sources->nodes[sgi_first_gated_node(t) + i];
        if ((*copy)[0] > 0.0f)
            *copy = sources->nodes[t->gated_nodes.at[i].node] *
                    (sgi_rgb){1.0f, open, open * open, 0.0f};
    }
}

void sgi_sources_gather(const sgi_solver *solver, uint32_t block)
{
    const sgi_source_light *sources = &solver->sources;
    if (!sources->nodes || sources->first_packets[block] == sources->first_packets[block + 1])
        return;
    const uint32_t first = sources->first_packets[block];
    float *light = sources->light + (size_t)block * SGI_BATCH;
    if (sources->gathered[block] != sources->revision)
        solver->gather->gather_sources(solver->transport, block, sources->packets.at + first,
                                       sources->first_packets[block + 1] - first, sources->nodes,
                                       light);
    sources->gathered[block] = sources->revision;
    solver->gather->mark_sources(light, sources->gain,
                                 solver->received + (size_t)block * SGI_BATCH);
}
