/* Shading a layer that many lamps light, at a cost for each pixel that does not grow with them.
 *
 * The layer's surfaces are kept in a G-buffer. Every lamp is then evaluated at sparse samples, with
 * the coarsest level of its shadow map. At each sample the few that matter most are major, and the
 * light of all the others is summed. A pixel interpolates that sum, and shades its samples' major
 * lamps itself, with their finest shadows. A lamp's share as a major one falls smoothly to nothing
 * as another overtakes it, and the two shares always add up to all its light.
 *
 * Samples lie on a grid, and a pixel takes only those on its own surface, as in joint bilateral
 * upsampling (Kopf, Cohen, Lischinski and Uyttendaele, 2007). A surface that the grid misses gets a
 * sample of its own. A layer may be shaded in several passes, and its samples serve them all.
 *
 *     sample_grid.simd.c    where the samples lie, and which pixels take each
 *     minor_lamps.simd.c    all lamps at the samples
 *     deferred.simd.c       the G-buffer, and the pixels */
#ifndef SGI_RENDER_SHADING_DEFERRED_H
#define SGI_RENDER_SHADING_DEFERRED_H

#include "render/shading/culling.h"

/* The numbers of a pixel in the G-buffer. */
enum {
    SGI_G_SHARE = 0, /* of its light that shows */
    SGI_G_FACE = 1,
    SGI_G_VERTEX_NORMAL = 4,
    SGI_G_RELIEF = 7,
    SGI_G_NORMAL = 8, /* from here on, only for radiance */
    SGI_G_BASE_COLOR = 11,
    SGI_G_METALLIC = 14,
    SGI_G_ROUGHNESS = 15,
    SGI_G_SPECULAR = 16,
    SGI_G_CHANNELS = 17
};

/* Records come in the order that pixels are shaded. A corner of the grid may be shaded twice. */
enum {
    SGI_G_QUADS = (SGI_G_CHANNELS + 3) / 4,
    SGI_G_RECORDS = SGI_TILE_PIXELS + SGI_TILE_BLOCK_COUNT + SGI_WIDEST_VECTOR
};

/* A square of the grid is 2x2 blocks. A set of its pixels is a bit for each, block by block. */
enum {
    SGI_GRID_STEP = 2 * SGI_BLOCK_SIZE,
    SGI_GRID_COLUMNS = SGI_TILE_SIZE / SGI_GRID_STEP,
    SGI_GRID_SQUARES = SGI_GRID_COLUMNS * SGI_GRID_COLUMNS,
    SGI_SQUARE_PIXELS = SGI_GRID_STEP * SGI_GRID_STEP,
    SGI_SQUARE_CORNERS = 4,
    SGI_MOST_SQUARE_SAMPLES = SGI_SQUARE_CORNERS + SGI_SQUARE_PIXELS
};

/* In the widths of its pixel, how far along a surface a sample serves. */
#define SGI_SAMPLE_REACH 64.0f

/* The minor lamps' highlights are summed for a few values of roughness, so that a sample does not
 * depend on the texel under it. Theirs are no sharper than the first. */
enum { SGI_MINOR_LOBES = 3 };
#define SGI_LOBE_ROUGHNESS ((const float[SGI_MINOR_LOBES]){0.3f, 0.5f, 1.0f})

/* The numbers that sum up the minor lamps at a sample. */
enum {
    SGI_MINOR_IRRADIANCE = 0,
    SGI_MINOR_DIRECTION = 3, /* its product with a normal scales the irradiance */
    /* The irradiance's relative change over a metre, and where the sample is. Together they carry
     * its light to pixels that have samples on one side only. */
    SGI_MINOR_GRADIENT = 6,
    SGI_MINOR_POSITION = 9,
    /* For each lobe, a colour before the Fresnel term, and Schlick's weight in that term. */
    SGI_MINOR_SPECULAR = 12,
    SGI_LOBE_CHANNELS = 4,
    SGI_MINOR_CHANNELS = SGI_MINOR_SPECULAR + SGI_LOBE_CHANNELS * SGI_MINOR_LOBES
};

typedef struct sgi_light_sample {
    float minor[SGI_MINOR_CHANNELS];
    float shares[SGI_MAJOR_LAMPS];
    uint16_t majors[SGI_MAJOR_LAMPS]; /* among the layer's deferred lamps */
    uint8_t major_count;
    bool has_minor;
    uint16_t pixel; /* from sgi_tile_index */
    /* Of a square's own sample: the pixels that it can serve, and the square's one before it. */
    uint64_t reach;
    uint32_t earlier;
} sgi_light_sample;

/* A sample, and those of a square's fresh pixels that take it: a bit for each, in their order. */
typedef struct sgi_sample_use {
    uint64_t pixels;
    uint32_t sample;
} sgi_sample_use;

/* Its first uses are of its corners, row by row, and may have no pixels. The rest share none. */
typedef struct sgi_grid_square {
    uint64_t lit, fresh; /* pixels in the G-buffer, and those of them that wait for light */
    uint64_t reaches[SGI_SQUARE_CORNERS]; /* the pixels that each corner can serve */
    uint32_t last_sample;                 /* of its own, or SGI_NONE */
    uint32_t first_use, use_count;        /* in this pass */
    bool surveyed;                        /* `reaches` is filled in */
    uint8_t x, y;                         /* its first pixel */
    uint8_t width, height; /* to the far corners, which a tile's last square holds itself */
} sgi_grid_square;

/* Room for what one lamp gives a vector of samples. */
typedef struct sgi_lamp_scratch {
    _Alignas(64) float vectors[13][SGI_WIDEST_VECTOR];
} sgi_lamp_scratch;

/* One worker's. */
typedef struct sgi_deferred {
    _Alignas(64) float gbuffer[SGI_G_QUADS][SGI_G_RECORDS][4];
    uint16_t record_of[SGI_TILE_PIXELS];
    uint32_t record_count;
    uint32_t corners[SGI_GRID_COLUMNS + 1][SGI_GRID_COLUMNS + 1]; /* samples, or SGI_NONE */
    sgi_grid_square squares[SGI_GRID_SQUARES];                    /* row by row */
    uint32_t lit_samples;                                         /* the first so many */
    SGI_ARRAY(sgi_sample_use) uses;
    SGI_ARRAY(sgi_light_sample) samples;
    SGI_ARRAY(sgi_lamp_scratch) scratch; /* one a lamp */
} sgi_deferred;

#endif
