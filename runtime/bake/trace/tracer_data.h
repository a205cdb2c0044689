/* The inside of a tracer. */
#ifndef SGI_BAKE_TRACE_TRACER_DATA_H
#define SGI_BAKE_TRACE_TRACER_DATA_H

#include "bake/trace/coarse_textures.h"
#include "bake/trace/tracer.h"
#include "format/shells.h"

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* Faces are sorted into one Embree geometry for each mix of these bits, so that plain ones need no
 * filter. */
enum { SGI_GROUP_MASKED = 1, SGI_GROUP_SHADOWLESS = 2, SGI_GROUP_COUNT = 4 };

/* In a ray's `id`: it passes through renderers that cast no shadow. */
enum { SGI_SHADOW_RAY = 1 };

/* Bits of `hidden_sides`. A culled back is in the open, but belongs to a one-sided face. */
enum { SGI_FRONT_HIDDEN = 1, SGI_BACK_HIDDEN = 2, SGI_BACK_CULLED = 4 };

typedef struct sgi_face {
    uint32_t renderer, triangle;
} sgi_face;

typedef struct sgi_face_group {
    const sgi_tracer *tracer;
    sgi_face *faces;
    sgi_triangle *triangles; /* into the tracer's `positions` */
    uint32_t count;
    bool masked, shadowless;
} sgi_face_group;

/* A renderer, with what a hit needs close together. */
typedef struct sgi_placed {
    const sgi_triangle *triangles;
    const uint32_t *submeshes;   /* one a triangle */
    const uint32_t *shells;      /* one a triangle, into the tracer's; or NULL */
    const sgi_float3 *positions; /* in the world */
    const sgi_float3 *normals;   /* in the mesh's space, or NULL */
    const sgi_float4 *colors;
    const sgi_float2 *uv[2];
    uint8_t *hidden_sides;   /* one a triangle */
    uint32_t triangle_count; /* 0 if the tracer leaves the renderer out */
    uint32_t first_slot;
    bool mirrored, shadowless;
    mat3s normal_matrix;
} sgi_placed;

struct sgi_tracer {
    sgi_heap heap;
    const sgi_level *level;
    sgi_baking *baking; /* that it serves, or NULL */
    sgi_placed *placed; /* one a renderer */
    sgi_float3 *positions;
    uint32_t vertex_count;
    sgi_face_group groups[SGI_GROUP_COUNT];
    sgi_coarse_texture *coarse_textures; /* one an image */
    sgi_shells shells;
    float least_lift;
    RTCDevice device;
    RTCScene scene;
};

/* Embree's filter for the groups that are masked or shadowless. */
void sgi_tracer_filter(const struct RTCFilterFunctionNArguments *arguments);

#endif
