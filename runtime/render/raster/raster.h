/* The rasteriser: a list of draws, and the visibility buffer of any tile of any view of it. That is
 * a depth and a triangle for each pixel, to be shaded afterward (Burns and Hunt, "The Visibility
 * Buffer: A Cache-Friendly Approach to Deferred Shading", 2013).
 *
 * There is no pass over the whole frame. Each tile walks a tree of the draws and their meshlets
 * from front to back, and skips what its own depth already hides. Drawing only reads the list, so
 * any number of threads may draw at once, each into a tile of its own. */
#ifndef SGI_RENDER_RASTER_RASTER_H
#define SGI_RENDER_RASTER_RASTER_H

#include "render/raster/mask.h"
#include "render/raster/shape.h"
#include "render/raster/viewpoint.h"

enum {
    SGI_TILE_SIZE = 128,
    SGI_TILE_PIXELS = SGI_TILE_SIZE * SGI_TILE_SIZE,
    SGI_BLOCK_SIZE = 4,
    SGI_BLOCK_PIXELS = SGI_BLOCK_SIZE * SGI_BLOCK_SIZE,
    SGI_TILE_BLOCKS = SGI_TILE_SIZE / SGI_BLOCK_SIZE, /* along a side */
    SGI_TILE_BLOCK_COUNT = SGI_TILE_BLOCKS * SGI_TILE_BLOCKS
};

/* Pixels are stored in 4x4 blocks. Both the blocks and a block's pixels go row by row. */
static inline uint32_t sgi_tile_index(uint32_t x, uint32_t y)
{
    uint32_t block = y / SGI_BLOCK_SIZE * SGI_TILE_BLOCKS + x / SGI_BLOCK_SIZE;
    return block * SGI_BLOCK_PIXELS + y % SGI_BLOCK_SIZE * SGI_BLOCK_SIZE + x % SGI_BLOCK_SIZE;
}

/* Past the frame's edge, the rest of a block holds SGI_NONE or a valid id, and further blocks hold
 * anything. */
typedef struct sgi_layer_buffer {
    _Alignas(64) float depth[SGI_TILE_PIXELS]; /* see viewpoint.h; 0 where empty */
    uint32_t ids[SGI_TILE_PIXELS];             /* SGI_NONE where empty */
} sgi_layer_buffer;

/* One thread's tile and working memory. */
typedef struct sgi_tile {
    sgi_layer_buffer solid; /* opaque and alpha-masked faces */
    /* The layer that sgi_raster_next_layer last gave. Only the listed blocks hold any of it. */
    sgi_layer_buffer blended;
    uint16_t blended_blocks[SGI_TILE_BLOCK_COUNT]; /* in rising order */
    uint32_t blended_block_count;
    /* Set by the caller between layers: a bit for each pixel of a block that needs no more. */
    uint16_t opaque[SGI_TILE_BLOCK_COUNT];
    uint32_t x, y, width, height; /* in the frame's pixels */
    uint32_t triangles;           /* drawn into this tile, after culling */
    bool two_sided;               /* set by the caller: draw every face from behind too */
    /* For each row of blocks, those that may show a flat, `polished` face: solid, and blended. */
    uint32_t polished[2][SGI_TILE_BLOCKS];
    struct sgi_tile_work *work;
} sgi_tile;

/* How one submesh of a draw covers pixels. */
typedef struct sgi_raster_state {
    bool double_sided;
    bool blended;
    bool polished;        /* smooth enough to be a mirror, where it is flat */
    const sgi_mask *mask; /* or NULL */
} sgi_raster_state;

typedef struct sgi_draw {
    const sgi_shape_tree *shape;    /* borrowed; NULL in a free slot */
    const sgi_raster_state *states; /* borrowed: one a submesh */
    float world[16];
    bool dynamic; /* only these may move */
    bool casts_shadows;
    uint32_t holder; /* 0, or 1 + the only viewport that draws it, as a held mesh */
} sgi_draw;

/* What an id stands for. Ids stay the same until a draw is added or removed. */
typedef struct sgi_fragment_source {
    uint32_t draw, submesh;
    uint32_t triangle; /* counted from the mesh's first */
    bool back;         /* seen from behind, mirroring allowed for; this is bit 0 of the id */
    bool dynamic;
    bool held; /* its depth is that of a shrunken copy: see SGI_HELD_SHRINK */
    bool casts_shadows;
    uint64_t revision; /* the raster's, when the draw last changed */
} sgi_fragment_source;

typedef struct sgi_raster sgi_raster;

/* Both belong to the heap, and are NULL when memory runs out. `isa` is from sgi_isa_select. */
sgi_raster *sgi_raster_new(sgi_heap *heap, sgi_isa isa);
sgi_tile *sgi_tile_new(sgi_heap *heap);
/* A tile needs this before it can give blended faces. It allocates once; false if that fails. */
bool sgi_tile_reserve_blending(sgi_tile *tile, sgi_heap *heap);

/* Fills a slot, which may lie past the last one. Emptying a slot that exists cannot fail. */
sgi_result sgi_raster_set_draw(sgi_raster *raster, uint32_t index, const sgi_draw *draw,
                               sgi_error *error);
/* For a dynamic draw that has moved, or whose shape has been posed. */
void sgi_raster_move_draw(sgi_raster *raster, uint32_t index, const float world[16]);
/* Call between changes and drawing. It allocates only after sgi_raster_set_draw. */
sgi_result sgi_raster_commit(sgi_raster *raster, sgi_error *error);

/* About all draws but the held ones. */
sgi_box sgi_raster_bounds(const sgi_raster *raster);
/* How far from the eye a viewpoint's held draws reach, at most; 0 if it has none. */
float sgi_raster_held_reach(const sgi_raster *raster, const sgi_viewpoint *viewpoint);

/* Fills tile->solid for the tile whose top left pixel is (x, y). */
void sgi_raster_draw_tile(const sgi_raster *raster, const sgi_viewpoint *viewpoint, uint32_t x,
                          uint32_t y, sgi_tile *tile);

/* Its two halves. Between them the caller may make the tile smaller, and close pixels with a depth
 * of FLT_MAX, which then hide everything. */
void sgi_raster_start_tile(const sgi_viewpoint *viewpoint, uint32_t x, uint32_t y, sgi_tile *tile);
void sgi_raster_draw_solid(const sgi_raster *raster, sgi_tile *tile);

/* After sgi_raster_draw_tile: each call fills tile->blended with every pixel's next alpha-blended
 * face, from front to back. False when there are no more; that is free in a tile with none. Pixels
 * that are marked `opaque` may be left out. */
bool sgi_raster_next_layer(const sgi_raster *raster, sgi_tile *tile);
/* Makes the next layer the first again. */
void sgi_raster_rewind_layers(sgi_tile *tile);

sgi_fragment_source sgi_raster_source(const sgi_raster *raster, uint32_t id);
/* The `triangle` of each id of an id's meshlet. */
const uint32_t *sgi_raster_meshlet_triangles(const sgi_raster *raster, uint32_t id);
/* A bit for each triangle of an id's meshlet that is flat and `polished`, and is not held. */
uint64_t sgi_raster_polished_triangles(const sgi_raster *raster, uint32_t id);
/* It rises with each change to a draw. */
uint64_t sgi_raster_revision(const sgi_raster *raster);

#endif
