/* Adding the published bodies to what the public queries have read. */
#ifndef SGI_LIGHTING_BODY_QUERIES_H
#define SGI_LIGHTING_BODY_QUERIES_H

#include "lighting/runtime.h"

/* `owner` is that of the body that the probe is for, or SGI_NONE. */
void sgi_bodies_add_to_probe(const sgi_runtime *runtime, const float position[3], uint32_t owner,
                             sgi_probe *probe);

void sgi_bodies_add_to_samples(const sgi_runtime *runtime, const sgi_surface_point *points,
                               size_t count, sgi_surface_light *results);

/* `pixels` has been filled with one of the two layers of irradiance of that realtime page. */
void sgi_bodies_add_to_lightmap(const sgi_runtime *runtime, uint32_t page, sgi_layer layer,
                                const sgi_pixels *pixels);

#endif
