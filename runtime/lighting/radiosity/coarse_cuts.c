/* Makes a coarse cut from the stored cuts of a batch of blocks or probes. A stored link's weights
 * are summed over its lanes, and links that are light enough together are replaced by one to the
 * smallest cluster that holds them all. Every stored link is under some coarse one, so no change
 * goes unseen, and a lane has no weight in a link under which it has none. */
#include "lighting/radiosity/coarse_cuts.h"

/* Links are merged up to this share of the cut's weight. */
static const float HEAVIEST_LINK = 1.0f / 24.0f;

/* A node in its tree. A walk that meets parents first meets those below it at `size` places. */
typedef struct tree_place {
    uint32_t parent; /* or SGI_NONE */
    uint32_t first, size;
} tree_place;

typedef struct fine_link {
    uint64_t gates; /* 0 for none */
    uint32_t place, node, lane;
    float weight;
} fine_link;

typedef struct coarsening {
    sgi_coarse_cuts *coarse;
    const sgi_transport *transport;
    sgi_heap *heap;
    tree_place *places;
    SGI_ARRAY(fine_link) fine; /* of the cut in work */
    float worths[256];         /* of each code of a stored weight */
    float heaviest;
    uint32_t links; /* that it has so far */
} coarsening;

/* A parent is always a later node than its children. */
static void find_places(const sgi_transport *t, tree_place *places)
{
    const uint32_t count = sgi_first_gated_node(t);
    for (uint32_t node = 0; node < count; node++)
        places[node] = (tree_place){SGI_NONE, .size = 1};
    for (uint32_t i = 0; i < t->clusters.count; i++)
        places[t->clusters.at[i].first].parent = places[t->clusters.at[i].second].parent =
            sgi_cluster_node(t, i);
    /* At first each counts from its parent. */
    for (tree_place *place = places; place < places + count; place++)
        if (place->parent != SGI_NONE) {
            place->first = places[place->parent].size;
            places[place->parent].size += place->size;
        }
    for (uint32_t node = count, next_root = 0; node-- > 0;) {
        tree_place *place = &places[node];
        place->first += place->parent == SGI_NONE ? next_root : places[place->parent].first;
        next_root += place->parent == SGI_NONE ? place->size : 0;
    }
}

static bool comes_before(const fine_link *a, const fine_link *b)
{
    return a->gates != b->gates ? a->gates < b->gates : a->place < b->place;
}

static bool add_packet(coarsening *work)
{
    sgi_link_packet packet = {.weights = {0}};
    for (int i = 0; i < SGI_PACKET_LINKS; i++)
        packet.nodes[i] = sgi_black_node(work->transport);
    return SGI_PUSH(work->heap, work->coarse->packets, packet);
}

/* In place of these, which all have the same gates. */
static bool add_link(coarsening *work, uint32_t node, const fine_link *links, uint32_t count)
{
    sgi_coarse_cuts *coarse = work->coarse;
    const uint32_t byte = work->links++ % SGI_PACKET_LINKS;
    const sgi_coarse_gated_node gated = {node, links->node - sgi_first_gated_node(work->transport)};
    if ((!byte && !add_packet(work)) ||
        (links->gates && !SGI_PUSH(work->heap, coarse->gated_nodes, gated)))
        return false;
    sgi_link_packet *packet = SGI_END(coarse->packets) - 1;
    packet->nodes[byte] =
        links->gates ? sgi_node_count(work->transport) + coarse->gated_nodes.count - 1 : node;
    float weights[SGI_BATCH] = {0};
    for (uint32_t i = 0; i < count; i++)
        weights[links[i].lane] += links[i].weight * (SGI_LARGEST_WEIGHT / SGI_PI);
    for (int lane = 0; lane < SGI_BATCH; lane++)
        if (weights[lane] > 0.0f)
            packet->weights[lane] |= sgi_weight_encode(SGI_MAX(weights[lane], SGI_LEAST_WEIGHT))
                                     << 8 * byte;
    return true;
}

/* The smallest node that holds two links, or SGI_NONE. Sets where its second part starts. */
static uint32_t common_node(const coarsening *work, const fine_link *first, const fine_link *last,
                            fine_link *divide)
{
    const tree_place *places = work->places;
    *divide = (fine_link){.gates = last->gates};
    if (first->gates != last->gates)
        return SGI_NONE;
    uint32_t node = sgi_ungated_node(work->transport, last->node);
    for (; node != SGI_NONE && places[node].first > first->place; node = places[node].parent)
        divide->place = places[node].first;
    return node;
}

static uint32_t partition(fine_link *links, uint32_t count, const fine_link *divide)
{
    uint32_t before = 0;
    for (uint32_t i = 0; i < count; i++) {
        fine_link link = links[i];
        links[i] = links[before];
        links[before] = link;
        before += comes_before(&link, divide);
    }
    return before;
}

/* It calls itself for the smaller part alone, which bounds its depth. */
static bool merge(coarsening *work, fine_link *links, uint32_t count)
{
    while (count) {
        const fine_link *first = links, *last = links;
        float weight = 0.0f;
        for (const fine_link *link = links; link < links + count; link++) {
            first = comes_before(link, first) ? link : first;
            last = comes_before(last, link) ? link : last;
            weight += link->weight;
        }
        fine_link divide;
        uint32_t node = common_node(work, first, last, &divide);
        if (node != SGI_NONE && (weight <= work->heaviest || first->place == last->place))
            return add_link(work, node, links, count);
        uint32_t before = partition(links, count, &divide), after = count - before;
        if (!merge(work, before < after ? links : links + before, SGI_MIN(before, after)))
            return false;
        links += before < after ? before : 0;
        count = SGI_MAX(before, after);
    }
    return true;
}

static fine_link link_to(const coarsening *work, uint32_t node, uint32_t lane, float weight)
{
    const sgi_transport *t = work->transport;
    fine_link link = {0, work->places[sgi_ungated_node(t, node)].first, node, lane, weight};
    if (node >= sgi_first_gated_node(t)) {
        memcpy(&link.gates, &t->gated_nodes.at[node - sgi_first_gated_node(t)].gates,
               sizeof link.gates);
        link.gates = ~link.gates;
    }
    return link;
}

/* What takes each lane to its share of the mean irradiance. Returns how many lanes count. A probe's
 * first is solid angle, and a ball meets a quarter of that. */
static uint32_t find_scales(const sgi_transport *t, uint32_t receiver, float scales[SGI_BATCH])
{
    const float unit = (float)(SGI_WEIGHT_UNIT * SGI_WEIGHT_GAIN);
    if (receiver >= t->blocks.count) {
        scales[0] = 0.25f * unit * t->probes.at[receiver - t->blocks.count].scale;
        return 1;
    }
    for (int lane = 0; lane < SGI_BATCH; lane++)
        scales[lane] = unit / SGI_BATCH * t->blocks.at[receiver].scale[lane];
    return SGI_BATCH;
}

static bool list_links(coarsening *work, uint32_t receiver, uint32_t coarse_lane)
{
    const sgi_transport *t = work->transport;
    const sgi_range packets = sgi_receiver_packets(t, receiver);
    float scales[SGI_BATCH];
    const uint32_t lanes = find_scales(t, receiver, scales);
    if (!SGI_RESERVE(work->heap, work->fine,
                     work->fine.count + (size_t)packets.count * SGI_PACKET_LINKS))
        return false;
    for (uint32_t p = packets.first; p < sgi_range_end(packets); p++) {
        const sgi_link_packet *packet = &t->packets.at[p];
        for (int i = 0; i < SGI_PACKET_LINKS; i++) {
            float weight = 0.0f;
            for (uint32_t lane = 0; lane < lanes; lane++)
                weight += work->worths[packet->weights[lane] >> 8 * i & 255] * scales[lane];
            if (!(weight > 0.0f))
                continue;
            work->fine.at[work->fine.count++] =
                link_to(work, packet->nodes[i], coarse_lane, weight);
            work->heaviest += HEAVIEST_LINK * weight;
        }
    }
    return true;
}

static bool add_cut(coarsening *work, sgi_range receivers)
{
    sgi_coarse_cuts *coarse = work->coarse;
    const uint32_t first = coarse->packets.count;
    work->fine.count = work->links = 0;
    work->heaviest = 0.0f;
    for (uint32_t lane = 0; lane < receivers.count; lane++)
        if (!list_links(work, receivers.first + lane, lane))
            return false;
    return merge(work, work->fine.at, work->fine.count) &&
           SGI_PUSH(work->heap, coarse->cuts,
                    (sgi_coarse_cut){receivers, {first, coarse->packets.count - first}});
}

static bool add_cuts(coarsening *work, uint32_t first, uint32_t count)
{
    for (uint32_t done = 0; done < count; done += SGI_BATCH)
        if (!add_cut(work, (sgi_range){first + done, SGI_MIN(count - done, (uint32_t)SGI_BATCH)}))
            return false;
    return true;
}

static bool add_system(coarsening *work, uint32_t index)
{
    const sgi_system *system = &work->transport->systems.at[index];
    sgi_coarse_cuts *coarse = work->coarse;
    const uint32_t cuts = coarse->cuts.count, gated = coarse->gated_nodes.count;
    bool ok =
        add_cuts(work, system->blocks.first, system->blocks.count) &&
        add_cuts(work, work->transport->blocks.count + system->probes.first, system->probes.count);
    coarse->systems[index] = (sgi_coarse_system){{cuts, coarse->cuts.count - cuts},
                                                 {gated, coarse->gated_nodes.count - gated}};
    return ok;
}

bool sgi_coarse_cuts_make(sgi_coarse_cuts *coarse, const sgi_transport *transport, sgi_heap *heap)
{
    coarsening work = {coarse, transport, heap,
                       .places = SGI_NEW(heap, tree_place, sgi_first_gated_node(transport))};
    coarse->systems = SGI_NEW(heap, sgi_coarse_system, transport->systems.count);
    for (uint32_t code = 0; code < SGI_COUNT_OF(work.worths); code++)
        work.worths[code] = sgi_weight_decode(code);
    bool ok = work.places && coarse->systems;
    if (ok)
        find_places(transport, work.places);
    for (uint32_t s = 0; ok && s < transport->systems.count; s++)
        ok = add_system(&work, s);
    sgi_free(heap, work.places);
    sgi_free(heap, work.fine.at);
    return ok;
}
