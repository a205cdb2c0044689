/* The openings that rays cross, and the gated nodes that their links read. */
#ifndef SGI_BAKE_RADIOSITY_GATE_SETS_H
#define SGI_BAKE_RADIOSITY_GATE_SETS_H

#include "bake/radiosity/step.h"

#include <stdatomic.h>

/* Gives each set of openings a number, on any thread. Which number a set gets depends on the
 * threads' timing, so numbers may only be compared for equality. 0 is the empty set. */
typedef struct sgi_gate_table {
    const struct sgi_gates *gates;
    atomic_uint_least64_t *slots; /* NULL if the level has no openings */
} sgi_gate_table;

bool sgi_gate_table_init(sgi_gate_table *table, sgi_baking *baking);

/* The number of the set that a ray crosses. SGI_NONE if the table is full. */
uint32_t sgi_gate_table_cross(const sgi_gate_table *table, vec3s origin, vec3s direction,
                              float reach);

/* A link that crosses openings. `place` counts links through all packets. */
typedef struct sgi_gated_link {
    uint32_t system, place;
    sgi_gated_node node;
} sgi_gated_link;

sgi_gate_set sgi_gate_table_get(const sgi_gate_table *table, uint32_t number);

typedef struct sgi_gated_nodes {
    SGI_ARRAY(sgi_gated_node) nodes;
    SGI_ARRAY(sgi_range) of_system;
} sgi_gated_nodes;

/* Gives each system one gated node for all of its links that are alike, and points the packets at
 * them. Reorders `links`. The result lies on `heap`. False when memory runs out. */
bool sgi_gated_nodes_make(sgi_heap *heap, sgi_gated_link *links, uint32_t count, uint32_t systems,
                          uint32_t first_node, sgi_link_packet *packets, sgi_gated_nodes *out);

#endif
