/* The radiance along a camera's ray. A path follows the specular lobe from one surface to the next,
 * and adds what each of them gives by its diffuse term. That term's irradiance comes from the
 * Lambertian paths of paths.h, so there are no caustics. */
#ifndef SGI_BAKE_TRACE_GLOSSY_PATHS_H
#define SGI_BAKE_TRACE_GLOSSY_PATHS_H

#include "bake/trace/microfacets.h"
#include "bake/trace/paths.h"

/* One estimate of all irradiance but the direct light of punctual lights. */
typedef vec3s sgi_irradiance_fn(const void *context, const sgi_hit_point *point, uint32_t samples,
                                uint32_t seed);

typedef struct sgi_glossy_paths {
    const sgi_paths *paths;    /* among what is drawn */
    const sgi_tracer *blended; /* of the faces that their tracer leaves out, or NULL */
    sgi_irradiance_fn *irradiance;
    const void *context;
    sgi_fine_surfaces surfaces;
    sgi_albedo_table albedos;
} sgi_glossy_paths;

/* The first face along a camera's ray that is drawn. Its distance counts from `origin`. */
bool sgi_first_drawn_face(const sgi_tracer *tracer, vec3s origin, vec3s direction, sgi_hit *hit);

/* One estimate. `square` picks the first reflection, and should be well spread. */
vec3s sgi_glossy_radiance(const sgi_glossy_paths *glossy, vec3s origin, vec3s direction,
                          vec2s square, sgi_random *random);

#endif
