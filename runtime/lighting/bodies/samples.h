/* Points spread evenly over the solid faces of a body's mesh at rest. */
#ifndef SGI_LIGHTING_BODIES_SAMPLES_H
#define SGI_LIGHTING_BODIES_SAMPLES_H

#include "base/maths.h"
#include "lighting/world/world.h"

typedef struct sgi_body_sample {
    vec3s position, normal;
    float area;
    vec3s albedo, emission; /* they multiply the submesh's colours */
    bool double_sided;
    uint32_t submesh;
    uint32_t joint; /* that moves it most; 0 in a mesh without a skin */
    sgi_triangle triangle;
    float weights[3]; /* of the triangle's corners */
} sgi_body_sample;

typedef SGI_ARRAY(sgi_body_sample) sgi_body_samples;

/* In the order of the submeshes. There are none on blended faces, nor where a mask cuts a face
 * away. False when memory runs out. */
bool sgi_body_sample_surface(const sgi_world *world, const sgi_body *body, sgi_heap *heap,
                             sgi_body_samples *samples);
/* The share of a submesh that stops light, from 0 to 1. Allocates nothing. */
float sgi_submesh_solid_share(const sgi_world *world, const sgi_body *body, uint32_t submesh);

#endif
