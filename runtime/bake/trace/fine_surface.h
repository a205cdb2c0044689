/* A hit's surface as a camera sees it: all of its material, from images at their full size. */
#ifndef SGI_BAKE_TRACE_FINE_SURFACE_H
#define SGI_BAKE_TRACE_FINE_SURFACE_H

#include "bake/trace/tracer.h"
#include "image/decode.h"
#include "lighting/world/world.h"

typedef struct sgi_fine_surfaces {
    const sgi_world *world; /* a still's */
    const sgi_tracer *tracer;
    sgi_bitmap *bitmaps; /* one an image; empty if no material has it */
    float linear[256];   /* of each sRGB byte */
} sgi_fine_surfaces;

typedef struct sgi_fine_surface {
    const sgi_material *material;
    sgi_hit_point point; /* with the normal map's normal */
    vec3s vertex_normal, base_color, emission;
    float alpha, metallic, roughness, occlusion;
} sgi_fine_surface;

/* The images belong to the heap. */
sgi_result sgi_fine_surfaces_start(sgi_fine_surfaces *surfaces, const sgi_world *world,
                                   const sgi_tracer *tracer, sgi_heap *heap, sgi_error *error);

sgi_fine_surface sgi_fine_surface_at(const sgi_fine_surfaces *surfaces, const sgi_hit *hit);

#endif
