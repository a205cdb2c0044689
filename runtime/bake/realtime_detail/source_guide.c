/* A gather point's links say which sources light it, and how much. So they serve to sample those
 * sources, however many the level has: a link is picked by its light, and then a leaf under it by
 * descending the tree (Yuksel 2019, "Stochastic Lightcuts"). */
#include "bake/realtime_detail/source_guide.h"

#include "bake/radiosity/step.h"
#include "bake/trace/sampling.h"
#include "format/octahedral.h"
#include "format/radiosity_codecs.h"
#include "format/texel.h"
#include "lighting/radiosity/sources.h"

typedef struct guiding {
    const sgi_transport *transport;
    float *radiance, *squares; /* of each node: the mean, and the mean square */
    sgi_source_view *points;
    uint32_t *first_links;
    SGI_ARRAY(uint32_t) nodes;
    double *sums;
} guiding;

static void average_squares(guiding *work)
{
    const sgi_transport *t = work->transport;
    for (uint32_t node = 0; node < sgi_black_node(t); node++)
        work->squares[node] = work->radiance[node] * work->radiance[node];
    for (uint32_t i = 0; i < t->clusters.count; i++) {
        const sgi_cluster *cluster = &t->clusters.at[i];
        work->squares[sgi_cluster_node(t, i)] =
            glm_lerp(work->squares[cluster->first], work->squares[cluster->second], cluster->share);
    }
}

/* Lists each block's sources once, though several links may reach one through different doors.
 * `places` is scratch, one a node. */
static bool list_sources(sgi_heap *heap, guiding *work, uint32_t *places)
{
    const sgi_transport *t = work->transport;
    for (uint32_t b = 0; b < t->blocks.count; b++) {
        sgi_range packets = t->blocks.at[b].packets;
        for (uint32_t i = 0; i < packets.count * SGI_PACKET_LINKS; i++) {
            uint32_t node = sgi_ungated_node(
                t, t->packets.at[packets.first + i / SGI_PACKET_LINKS].nodes[i % SGI_PACKET_LINKS]);
            if (work->radiance[node] == 0.0f || places[node] > work->first_links[b])
                continue;
            if (!SGI_PUSH(heap, work->nodes, node))
                return false;
            places[node] = work->nodes.count;
        }
        work->first_links[b + 1] = work->nodes.count;
    }
    return true;
}

/* Adds one link of a block to its gather points' views, and to the odds of its node. */
static void add_link(const guiding *work, uint32_t block, const sgi_link_sector *sector,
                     const sgi_link_packet *packet, int link)
{
    const sgi_transport *t = work->transport;
    uint32_t node = sgi_ungated_node(t, packet->nodes[link]), first = work->first_links[block];
    uint32_t count = work->first_links[block + 1] - first, place = 0;
    if (work->radiance[node] == 0.0f)
        return;
    while (work->nodes.at[first + place] != node)
        place++;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane++) {
        sgi_source_view *view = &work->points[block * SGI_BATCH + lane];
        float weight =
            (float)(sgi_weight_decode(packet->weights[lane] >> 8 * link & 255) *
                    (t->blocks.at[block].scale[lane] * SGI_WEIGHT_UNIT * SGI_WEIGHT_GAIN));
        float light = weight * work->radiance[node];
        view->irradiance += light;
        view->direction = sgi_v3_madd(
            view->direction, sgi_texel_direction((sgi_texel){0, sector->direction[lane]}), light);
        view->evenness += weight * work->squares[node];
        work->sums[(size_t)first * SGI_BATCH + (size_t)lane * count + place] += light;
    }
}

/* A baked texel may see what its gather point does not, so half of the odds are the block's. */
static void accumulate_odds(double *sums, uint32_t count, const sgi_source_view *points)
{
    for (uint32_t i = 0; i < count; i++) {
        double mean = 0.0;
        for (uint32_t lane = 0; lane < SGI_BATCH; lane++) {
            sums[lane * count + i] /= points[lane].irradiance + FLT_MIN;
            mean += sums[lane * count + i] / SGI_BATCH;
        }
        for (uint32_t lane = 0; lane < SGI_BATCH; lane++)
            sums[lane * count + i] += mean + (i ? sums[lane * count + i - 1] : 0.0);
    }
}

static void view_block(void *context, uint32_t block)
{
    const guiding *work = context;
    const sgi_transport *t = work->transport;
    sgi_range sectors = t->blocks.at[block].sectors;
    uint32_t packet = t->blocks.at[block].packets.first, first = work->first_links[block];
    for (uint32_t s = sectors.first; s < sgi_range_end(sectors); s++)
        for (uint32_t end = packet + t->sectors.at[s].packet_count; packet < end; packet++)
            for (int link = 0; link < SGI_PACKET_LINKS; link++)
                add_link(work, block, &t->sectors.at[s], &t->packets.at[packet], link);
    sgi_source_view *points = work->points + (size_t)block * SGI_BATCH;
    accumulate_odds(work->sums + (size_t)first * SGI_BATCH, work->first_links[block + 1] - first,
                    points);
    for (sgi_source_view *view = points; view < points + SGI_BATCH; view++) {
        float light = view->irradiance + FLT_MIN;
        view->direction = glms_vec3_divs(view->direction, light);
        view->evenness = light * (light / (SGI_PI * view->evenness + FLT_MIN));
        view->point = (uint32_t)(view - work->points);
    }
}

/* As the solver interpolates them. */
static void view_texels(const guiding *work, sgi_source_view *texels)
{
    for (uint32_t i = 0; i < work->transport->texels.count * SGI_BATCH; i++) {
        const sgi_texel_batch *batch = &work->transport->texels.at[i / SGI_BATCH];
        sgi_source_view view = {.irradiance = 0.0f};
        vec3s direction = glms_vec3_zero();
        float light = 0.0f, total = 0.0f, most = 0.0f;
        for (int k = 0; k < SGI_TEXEL_TAPS; k++) {
            const sgi_source_view *point =
                &work->points[sgi_tap_gather_point(batch->taps[k][i % SGI_BATCH])];
            float weight = (float)sgi_tap_weight(batch->taps[k][i % SGI_BATCH]);
            view = weight * point->irradiance > most ? *point : view;
            most = fmaxf(most, weight * point->irradiance);
            direction = sgi_v3_madd(direction, point->direction, weight);
            light += weight * point->irradiance;
            total += weight;
        }
        view.irradiance = light / total;
        view.direction = glms_vec3_divs(direction, total);
        texels[batch->texel[i % SGI_BATCH]] = view;
    }
}

sgi_result sgi_source_guide_make(sgi_baking *baking, sgi_source_guide *guide)
{
    const sgi_level *level = baking->level;
    const sgi_transport *t = &level->transport;
    sgi_heap *heap = &baking->scratch;
    guiding work = {.transport = t,
                    .radiance = SGI_NEW(heap, float, sgi_node_count(t)),
                    .squares = SGI_NEW(heap, float, sgi_node_count(t)),
                    .points = SGI_NEW(heap, sgi_source_view, (size_t)t->blocks.count * SGI_BATCH),
                    .first_links = SGI_NEW(heap, uint32_t, t->blocks.count + 1)};
    uint32_t *places = SGI_NEW(heap, uint32_t, sgi_node_count(t));
    sgi_source_view *texels =
        SGI_NEW(heap, sgi_source_view,
                sgi_pages_texels(level->realtime.pages.at, level->realtime.pages.count));
    if (!work.radiance || !work.squares || !work.points || !work.first_links || !places ||
        !texels || !sgi_reference_sources(level, heap, work.radiance) ||
        !list_sources(heap, &work, places))
        return SGI_OUT_OF_MEMORY(baking->error);
    work.sums = SGI_NEW_LARGE(baking, heap, double, (size_t)work.nodes.count *SGI_BATCH);
    if (!work.sums)
        return SGI_OUT_OF_MEMORY(baking->error);
    average_squares(&work);
    SGI_TRY(sgi_for_each(baking, 0.0f, t->blocks.count, SGI_GRAIN_FEW_RAYS, view_block, &work));
    view_texels(&work, texels);
    *guide = (sgi_source_guide){t,
                                &baking->texel_sites->emitters,
                                work.radiance,
                                texels,
                                work.first_links,
                                work.nodes.at,
                                work.sums};
    return SGI_OK;
}

/* ---- Sampling ---- */

/* Picks a leaf under a node by its light. Stretches `*unit` for further use, and multiplies `*odds`
 * by those of the leaf. */
static uint32_t descend(const sgi_source_guide *guide, uint32_t node, float *unit, float *odds)
{
    const sgi_transport *t = guide->transport;
    while (node > sgi_black_node(t)) {
        const sgi_cluster *cluster = &t->clusters.at[node - sgi_cluster_node(t, 0)];
        float first = (1.0f - cluster->share) * guide->radiance[cluster->first];
        float second = cluster->share * guide->radiance[cluster->second];
        float split = first / (first + second + FLT_MIN);
        bool is_first = *unit < split;
        float chosen = is_first ? split : 1.0f - split;
        *unit = fminf((is_first ? *unit : *unit - split) / chosen, SGI_BELOW_ONE);
        *odds *= chosen;
        node = is_first ? cluster->first : cluster->second;
    }
    return node;
}

static sgi_source_sample sample_sky(uint32_t cell, float radiance, vec2s square)
{
    uint32_t row = cell / SGI_SKY_SIDE, column = cell % SGI_SKY_SIDE;
    vec3s vector = sgi_octahedron_vector(((float)column + square.x) / SGI_SKY_SIDE,
                                         ((float)row + square.y) / SGI_SKY_SIDE);
    float length = glms_vec3_norm(vector);
    return (sgi_source_sample){glms_vec3_divs(vector, length), INFINITY,
                               radiance * sgi_sky_cell_angle(length)};
}

/* Each point shines as a disc, so that its light stays bounded close to it. */
static sgi_source_sample sample_emitter(const sgi_emitter_point *points, vec3s origin, float unit)
{
    const sgi_emitter_point *point = &points[(uint32_t)(unit * SGI_EMITTER_POINTS)];
    vec3s offset = glms_vec3_sub(point->position, origin),
          toward = sgi_unit_or(offset, point->normal);
    float facing = fmaxf(-glms_vec3_dot(toward, point->normal), 0.0f);
    float angle = point->area * facing / (glms_vec3_norm2(offset) + point->area / SGI_PI);
    return (sgi_source_sample){toward, glms_vec3_norm(offset),
                               SGI_EMITTER_POINTS * point->radiance * angle};
}

sgi_source_sample sgi_source_guide_sample(const sgi_source_guide *guide, uint32_t point,
                                          vec3s origin, vec2s square)
{
    uint32_t first = guide->first_links[point / SGI_BATCH];
    uint32_t count = guide->first_links[point / SGI_BATCH + 1] - first;
    const double *sums =
        guide->sums + (size_t)first * SGI_BATCH + (size_t)(point % SGI_BATCH) * count;
    uint32_t link = sgi_pick_weighted(sums, count, &square.x);
    float odds = (float)((sums[link] - (link ? sums[link - 1] : 0.0)) / sums[count - 1]);
    uint32_t leaf = descend(guide, guide->nodes[first + link], &square.x, &odds);
    uint32_t first_cell = sgi_first_sky_node(guide->transport);
    sgi_source_sample sample = {.irradiance = 0.0f};
    if (leaf >= first_cell)
        sample = sample_sky(leaf - first_cell, guide->radiance[leaf], square);
    else if (guide->emitters->firsts[leaf] != SGI_NONE)
        sample =
            sample_emitter(guide->emitters->at + guide->emitters->firsts[leaf], origin, square.y);
    sample.irradiance /= odds + FLT_MIN;
    return sample;
}
