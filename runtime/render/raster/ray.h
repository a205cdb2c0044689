/* One ray against the rasteriser's draws, on the trees and meshlets that it draws from. */
#ifndef SGI_RENDER_RASTER_RAY_H
#define SGI_RENDER_RASTER_RAY_H

#include "base/cpu.h"
#include "render/raster/raster.h"

typedef struct sgi_raster_ray {
    float origin[3], direction[3]; /* the direction has unit length */
    bool static_only;
    /* May be NULL. Whether a draw counts: it is asked at most once for each whose bounds the ray
     * enters. */
    bool (*accept)(const void *context, uint32_t draw);
    const void *context;
} sgi_raster_ray;

typedef struct sgi_raster_hit {
    float distance; /* set by the caller to the ray's length */
    sgi_fragment_source source;
    float normal[3]; /* of the face, toward the ray's origin; any length */
} sgi_raster_hit;

/* Finds the first face that a camera at the origin would draw there, held ones aside. False if
 * there is none. */
typedef bool sgi_raster_cast_fn(const sgi_raster *raster, const sgi_raster_ray *ray,
                                sgi_raster_hit *hit);
SGI_KERNEL_DECLARE(sgi_raster_cast_fn, sgi_raster_cast);

#endif
