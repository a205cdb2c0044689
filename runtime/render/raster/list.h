/* The inside of the draw list. */
#ifndef SGI_RENDER_RASTER_LIST_H
#define SGI_RENDER_RASTER_LIST_H

#include "render/raster/depth.h"

/* An id is, from its high bits down: a meshlet among those of all draws, a triangle, and `back`. */
enum { SGI_ID_MESHLET_SHIFT = SGI_MESHLET_BITS + 1 };

typedef struct sgi_placed_draw {
    sgi_box bounds; /* in the world */
    sgi_draw draw;
    double to_mesh[3][3]; /* the inverse of its linear part; zero if it has none */
    float stretch;        /* no length of its mesh is more than this many times as long in it */
    bool mirrored, flattened;
    uint32_t first_meshlet;
    uint64_t revision;
} sgi_placed_draw;

struct sgi_raster {
    sgi_heap *heap;
    sgi_isa isa;
    SGI_ARRAY(sgi_placed_draw) draws;
    SGI_ARRAY(uint32_t) meshlet_draws; /* the draw of each meshlet in an id */
    SGI_ARRAY(uint32_t) held;          /* draws that are in neither tree */
    SGI_ARRAY(sgi_tree_item) items;    /* scratch for building one */
    sgi_tree trees[SGI_CASTER_KINDS];  /* of the static and the dynamic draws, casters or not */
    sgi_caster_summary casters[SGI_CASTER_KINDS];
    bool relisted[SGI_CASTER_KINDS], moved; /* since the last commit */
    sgi_caster_moves moves;                 /* likewise */
    uint64_t revision;
};

#endif
