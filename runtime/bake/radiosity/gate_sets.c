/* A level has far fewer sets of openings than rays, so a ray keeps only the number of its set: its
 * place in an open-addressed hash table, which threads fill by compare-and-swap. */
#include "bake/radiosity/gate_sets.h"

#include "base/random.h"
#include "lighting/openings/gates.h"

#include <stdlib.h>

/* A million sets take 8 MB. A search that passes this many slots has found the table full. */
enum { SLOTS = 1 << 20, LONGEST_SEARCH = 256 };

bool sgi_gate_table_init(sgi_gate_table *table, sgi_baking *baking)
{
    *table = (sgi_gate_table){baking->gates, NULL};
    if (!baking->level->openings.list.count)
        return true;
    table->slots = SGI_NEW(&baking->scratch, atomic_uint_least64_t, SLOTS);
    return table->slots != NULL;
}

/* Inverted, so that the empty set is 0, which marks a free slot. */
static uint64_t key_of(const sgi_crossing *crossings, uint32_t count)
{
    sgi_gate_set set;
    memset(&set, 0xff, sizeof set);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = i;
        for (; at && set.openings[at - 1] > crossings[i].opening; at--)
            set.openings[at] = set.openings[at - 1];
        set.openings[at] = (uint16_t)crossings[i].opening;
    }
    uint64_t key;
    memcpy(&key, &set, sizeof key);
    return ~key;
}

uint32_t sgi_gate_table_cross(const sgi_gate_table *table, vec3s origin, vec3s direction,
                              float reach)
{
    sgi_crossing crossings[SGI_MAX_GATES];
    uint32_t count = table->slots ? sgi_gates_cross(table->gates, origin, direction, reach,
                                                    SGI_MAX_GATES, crossings)
                                  : 0;
    if (!count)
        return 0;
    uint64_t key = key_of(crossings, count);
    for (uint32_t tried = 0, start = sgi_hash(key); tried < LONGEST_SEARCH; tried++) {
        uint32_t slot = (start + tried) % SLOTS;
        uint_least64_t held = atomic_load_explicit(&table->slots[slot], memory_order_relaxed);
        if ((!held && atomic_compare_exchange_strong(&table->slots[slot], &held, key)) ||
            held == key)
            return slot + 1;
    }
    return SGI_NONE;
}

sgi_gate_set sgi_gate_table_get(const sgi_gate_table *table, uint32_t number)
{
    uint64_t key = ~(uint64_t)atomic_load(&table->slots[number - 1]);
    sgi_gate_set set;
    memcpy(&set, &key, sizeof set);
    return set;
}

static int compare_links(const void *a, const void *b)
{
    const sgi_gated_link *left = a, *right = b;
    if (left->system != right->system)
        return left->system < right->system ? -1 : 1;
    if (left->node.node != right->node.node)
        return left->node.node < right->node.node ? -1 : 1;
    return memcmp(&left->node.gates, &right->node.gates, sizeof left->node.gates);
}

bool sgi_gated_nodes_make(sgi_heap *heap, sgi_gated_link *links, uint32_t count, uint32_t systems,
                          uint32_t first_node, sgi_link_packet *packets, sgi_gated_nodes *out)
{
    *out = (sgi_gated_nodes){0};
    if (!count)
        return true;
    if (!SGI_RESIZE(heap, out->of_system, systems))
        return false;
    qsort(links, count, sizeof *links, compare_links);
    for (uint32_t s = 0, i = 0; s < systems; s++) {
        uint32_t first = out->nodes.count;
        for (; i < count && links[i].system == s; i++) {
            if ((!i || compare_links(&links[i - 1], &links[i])) &&
                !SGI_PUSH(heap, out->nodes, links[i].node))
                return false;
            packets[links[i].place / SGI_PACKET_LINKS].nodes[links[i].place % SGI_PACKET_LINKS] =
                first_node + out->nodes.count - 1;
        }
        out->of_system.at[s] = (sgi_range){first, out->nodes.count - first};
    }
    return true;
}
