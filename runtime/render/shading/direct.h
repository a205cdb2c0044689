/* Adding one lamp's light to a few packets of pixels. Only for *.simd.c files. */
#ifndef SGI_RENDER_SHADING_DIRECT_H
#define SGI_RENDER_SHADING_DIRECT_H

#include "render/shading/relief.h"

/* A bump that faces a light is lit only while its surface does: its cosine is at most this many
 * times the surface's. */
#define BUMP_HORIZON 8.0f

enum { MOST_RECEIVERS = 16 };
_Static_assert((int)MOST_RECEIVERS >= (int)BATCH_PACKETS, "a batch is lit at once");

/* Packets whose `color` takes the light: as radiance, or else as irradiance. */
typedef struct receivers {
    const sgi_pipeline *pipeline;
    const sgi_worker *worker;
    packet *packets;
    uint32_t count;
    bool radiance;
    uint64_t subtiles[MOST_RECEIVERS]; /* those that each has pixels in */
    uint64_t all_subtiles;
    /* The packets with curved surfaces. A subtile's hull does not hold those, so it cannot tell
     * that they are dark. */
    uint32_t curved;
    const batch *source; /* measures the reliefs as they are needed; NULL if they all are */
    vint reliefs[MOST_RECEIVERS];
    vreflectance reflectance[MOST_RECEIVERS]; /* for radiance */
} receivers;

/* `shares` is NULL, or holds for each packet how much of the lamp's light to add. */
void SGI_KERNEL(sgi_add_lamp)(receivers *to, sgi_culled_lamp *culled, const vfloat *shares);

/* The subtiles in which a lamp is known to give some packets no light. */
static inline uint64_t unlit_subtiles(const receivers *to, const sgi_culled_lamp *culled,
                                      bool curved)
{
    return culled->skipped | (curved ? 0 : culled->dark & to->worker->layer_lamps->unfaded);
}

/* Keeps a batch's surfaces for the layer's deferred lamps. */
void SGI_KERNEL(sgi_defer_batch)(const batch *work, bool radiance);

#endif
