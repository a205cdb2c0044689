/* The reflectance of shaders_c/brdf.h, for a path tracer. It shares no code with the shaders, and
 * integrates what they take from fitted curves, so that each is a check on the other. */
#ifndef SGI_BAKE_TRACE_MICROFACETS_H
#define SGI_BAKE_TRACE_MICROFACETS_H

#include "bake/trace/fine_surface.h"
#include "bake/trace/sampling.h"

enum { SGI_ALBEDO_STEPS = 32 };

/* By roughness, and by the root of the view's cosine: what one scattering reflects of even light,
 * and the part of that which Schlick's term gives to f90. */
typedef struct sgi_albedo_table {
    vec2s at[SGI_ALBEDO_STEPS + 1][SGI_ALBEDO_STEPS + 1];
} sgi_albedo_table;

/* A surface, seen from one direction. */
typedef struct sgi_microfacets {
    sgi_axes axes;
    vec3s view;
    vec3s albedo; /* diffuse */
    vec3s f0;     /* these two include the light that scatters more than once */
    float f90, roughness;
} sgi_microfacets;

void sgi_albedo_table_fill(sgi_albedo_table *table);

/* `view` is unit, toward the viewer. */
sgi_microfacets sgi_microfacets_of(const sgi_albedo_table *table, const sgi_fine_surface *surface,
                                   vec3s view);

/* The specular BRDF. */
vec3s sgi_microfacets_highlight(const sgi_microfacets *facets, vec3s light);

/* Picks a direction for the light, and returns that BRDF times the cosine over its density. */
vec3s sgi_microfacets_sample(const sgi_microfacets *facets, vec2s square, vec3s *light);

#endif
