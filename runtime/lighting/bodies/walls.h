/* The level's static faces as flat walls, which keep a body's effects in its room and shadow the
 * light that it bounces. Their shadows have soft edges, so nothing jumps as a body moves. */
#ifndef SGI_LIGHTING_BODIES_WALLS_H
#define SGI_LIGHTING_BODIES_WALLS_H

#include "format/level.h"

enum { SGI_BOX_BATCH = 16 };

/* A map's distances are in this many steps to a cell. */
#define SGI_WALL_STEPS 16.0f

/* A rectangle in a plane, with a map of the distance to the nearest face in it. */
typedef struct sgi_flat_wall {
    float origin[3];  /* the map's first node */
    float axes[2][3]; /* from metres to cells */
    float cells[2];   /* along each; at least 1 */
    float cell_size;
    uint32_t first_cell; /* SGI_NONE: faces cover all of it */
    uint8_t holes[2][2]; /* along each axis, the first cell that has any, and one past the last */
} sgi_flat_wall;

/* Boxes side by side, for culling. One that is not in use has a negative size. */
typedef struct sgi_box_batch {
    float center[3][SGI_BOX_BATCH], half[3][SGI_BOX_BATCH];
} sgi_box_batch;

/* The faces of a wall are within `thickness` of its plane. */
typedef struct sgi_wall_batch {
    sgi_box_batch boxes;
    float normal[3][SGI_BOX_BATCH], offset[SGI_BOX_BATCH], thickness[SGI_BOX_BATCH];
} sgi_wall_batch;

typedef struct sgi_flat_walls {
    SGI_ARRAY(sgi_flat_wall) walls;
    SGI_ARRAY(sgi_wall_batch) batches; /* of walls that are near one another */
    SGI_ARRAY(sgi_box_batch) bounds;   /* a box around each batch */
    SGI_ARRAY(uint32_t) cells;         /* the four corners' distances, x first, a byte each */
} sgi_flat_walls;

/* False when memory runs out; it can then be called again. */
bool sgi_flat_walls_find(sgi_flat_walls *walls, const sgi_level *level, sgi_heap *heap);

#endif
