/* Reading the G-buffer, and the steps of deferred.h that do. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_GBUFFER_H
#define SGI_RENDER_SHADING_GBUFFER_H

#include "render/shading/direct.h"
#include "render/shading/lattice.h"

enum { SQUARE_PACKETS = SGI_SQUARE_PIXELS / LANES, ALL_LANES = (1 << LANES) - 1 };
_Static_assert((int)SQUARE_PACKETS <= (int)MOST_RECEIVERS, "a square is lit at once");

static inline sgi_grid_square *square_of(sgi_deferred *deferred, uint32_t pixel)
{
    uint32_t block = pixel / SGI_BLOCK_PIXELS;
    return &deferred->squares[block / (2 * SGI_TILE_BLOCKS) * SGI_GRID_COLUMNS +
                              block % SGI_TILE_BLOCKS / 2];
}

/* A pixel's bit in the sets of its square. */
#define SQUARE_BIT(pixel) (((pixel)&31) | ((pixel) >> 4 & 32))
_Static_assert(BLOCK_ROW_PIXELS == 32 << 4, "the bit of an odd row of blocks");

static inline float *gbuffer_at(sgi_deferred *deferred, uint32_t channel, uint32_t pixel)
{
    return &deferred->gbuffer[channel / 4][deferred->record_of[pixel]][channel % 4];
}

/* A square's fresh pixels, in packets. The last repeats to the end of its packet. */
typedef struct fresh_pixels {
    uint16_t pixels[SGI_SQUARE_PIXELS + 2 * LANES];
    _Alignas(vint) uint32_t records[SGI_SQUARE_PIXELS];
    uint32_t count, packet_count;
} fresh_pixels;

static inline void list_fresh(const sgi_deferred *deferred, const sgi_grid_square *square,
                              fresh_pixels *fresh)
{
    uint16_t *end = list_square(fresh->pixels, sgi_tile_index(square->x, square->y), square->fresh);
    pad_list(end);
    fresh->count = (uint32_t)(end - fresh->pixels);
    fresh->packet_count = (fresh->count + LANES - 1) / LANES;
    for (uint32_t i = 0; i < fresh->packet_count * LANES; i++)
        fresh->records[i] = deferred->record_of[fresh->pixels[i]];
}

/* Channels 4 `which` to 4 `which` + 3 of a packet of records. */
VINLINE void read_gbuffer(const sgi_deferred *deferred, const uint32_t *records, uint32_t which,
                          vfloat channels[4])
{
    vint words[4];
    vload_records(deferred->gbuffer[which], records, sizeof **deferred->gbuffer, words);
    VUNROLL
    for (int i = 0; i < 4; i++)
        channels[i] = (vfloat)words[i];
}

VINLINE vvec3 vector_in(const vfloat *channels)
{
    return (vvec3){channels[0], channels[1], channels[2]};
}

/* How much of each lobe of the minor lamps a roughness takes. */
VINLINE void weigh_lobes(vfloat roughness, vfloat weights[SGI_MINOR_LOBES])
{
    vfloat left = vsplat(1.0f);
    VUNROLL
    for (int i = 0; i < SGI_MINOR_LOBES - 1; i++) {
        float from = SGI_LOBE_ROUGHNESS[i], to = SGI_LOBE_ROUGHNESS[i + 1];
        vfloat past = vsaturate((roughness - from) * (1.0f / (to - from)));
        weights[i] = left - past;
        left = past;
    }
    weights[SGI_MINOR_LOBES - 1] = left;
}

/* Once a layer has been culled. Adds the grid's corners to the pixels of a solid layer's first
 * pass.
 */
void SGI_KERNEL(sgi_start_deferred)(const sgi_worker *worker, pixel_set *wanted);

/* After each pass: adds the light of the layer's deferred lamps to its pixels. A solid layer's
 * radiance is in the order of phases. */
void SGI_KERNEL(sgi_shade_deferred)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                    float radiance[3][SGI_TILE_PIXELS]);

/* Finds samples for the fresh pixels of each square. */
void SGI_KERNEL(sgi_place_samples)(const sgi_viewpoint *viewpoint, const sgi_worker *worker);

/* Fills in the new samples from the deferred lamps. */
void SGI_KERNEL(sgi_light_samples)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                   bool radiance);

#endif
