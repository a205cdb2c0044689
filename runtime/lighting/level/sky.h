/* The radiance of a sky. */
#ifndef SGI_LIGHTING_LEVEL_SKY_H
#define SGI_LIGHTING_LEVEL_SKY_H

#include "base/maths.h"

#include <softgi/level.h>

/* Radiance from a unit direction. An image gives its nearest pixel. */
SGI_SHARED vec3s sgi_sky_radiance(const sgi_sky *sky, const sgi_sky_image *image, vec3s direction);

/* What a sky's rotation adds to the u of a direction. */
static inline float sgi_sky_turn(const sgi_sky *sky)
{
    return sky->rotation / 360.0f;
}

/* The direction in which a sky shows a point of its image, with u and v in 0..1. */
SGI_SHARED vec3s sgi_sky_direction(const sgi_sky *sky, float u, float v);

/* An image at the size that diffuse light needs, which is small enough to turn in every frame. */
enum { SGI_COARSE_SKY_ROWS = 128, SGI_COARSE_SKY_COLUMNS = 2 * SGI_COARSE_SKY_ROWS };
typedef struct sgi_coarse_sky {
    vec3s radiance[SGI_COARSE_SKY_ROWS][SGI_COARSE_SKY_COLUMNS];
} sgi_coarse_sky;

/* Every pixel counts by its solid angle, so that a sun of a few pixels keeps its energy. */
void sgi_sky_coarsen(const sgi_sky_image *image, sgi_coarse_sky *coarse);

typedef void sgi_sky_pixel_fn(void *context, vec3s direction, float solid_angle, vec3s radiance);
/* Visits each pixel where the sky's rotation puts it. The intensity is not applied. */
void sgi_coarse_sky_visit(const sgi_sky *sky, const sgi_coarse_sky *coarse, sgi_sky_pixel_fn *visit,
                          void *context);

#endif
