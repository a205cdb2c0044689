/* Moving bodies in the indirect light of one layer of a tile. Their effect is worked out at the
 * corners of the 4x4 blocks, before the layer is shaded. Where it is smooth, three of four are
 * interpolated from the others, and away from bodies fifteen of sixteen. A pixel interpolates those
 * of its four corners that lie on its own surface. Where there are none near, or their glow differs
 * much, it works the effect out for itself. */
#ifndef SGI_RENDER_SHADING_BODY_GRID_H
#define SGI_RENDER_SHADING_BODY_GRID_H

#include "lighting/bodies/proxies.h"
#include "render/raster/raster.h"

enum {
    SGI_BODY_GRID_SIDE = SGI_TILE_BLOCKS + 1, /* the last nodes are on the tile's last pixels */
    SGI_BODY_PATCH_BLOCKS = 8,                /* along a side of what is culled as one */
    SGI_BODY_PATCH_COLUMNS = SGI_TILE_BLOCKS / SGI_BODY_PATCH_BLOCKS
};

/* A node on no surface has an owner that nothing has. */
#define SGI_NO_SURFACE (SGI_NONE - 1)

/* Three rows of four words. */
typedef struct sgi_body_node {
    float covered, hidden, added[3]; /* as in sgi_proxy_light; `hidden` is luminance */
    float normal[3];
    float position[3]; /* from the camera */
    uint32_t owner;
} sgi_body_node;

typedef enum sgi_block_kind {
    SGI_BLOCK_UNKNOWN, /* until a pixel of it is shaded */
    SGI_BLOCK_MIXED,
    SGI_BLOCK_SMOOTH, /* its corners are on one surface, and differ little */
    SGI_BLOCK_CLEAR   /* and no body acts on them */
} sgi_block_kind;

typedef struct sgi_body_grid {
    uint32_t patches;         /* a bit for each that a body may act in, row by row */
    uint32_t close;           /* those of them that are close to a body */
    SGI_ARRAY(uint32_t) near; /* those bodies; later, only those that did */
    SGI_ARRAY(sgi_proxy_note) notes;
    sgi_body_node nodes[SGI_BODY_GRID_SIDE * SGI_BODY_GRID_SIDE];
    uint64_t filled[SGI_BODY_GRID_SIDE];  /* a bit for each node that is the mean of the next two */
    uint8_t blocks[SGI_TILE_BLOCK_COUNT]; /* sgi_block_kind */
    bool present[SGI_TILE_BLOCK_COUNT];   /* in the layer */
} sgi_body_grid;

#endif
