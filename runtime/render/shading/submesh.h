/* One side of one submesh of one body, as the shaders see it. Pixels are shaded a submesh at a
 * time, so all that is here is the same in every lane, and a shader skips what is absent with a
 * plain branch. */
#ifndef SGI_RENDER_SHADING_SUBMESH_H
#define SGI_RENDER_SHADING_SUBMESH_H

#include "render/pipeline.h"

typedef struct sgi_bound_texture {
    const sgi_packed_texture *packed;
    const sgi_float2 *uvs; /* or NULL */
    const float *transform;
} sgi_bound_texture;

typedef struct sgi_bound_lightmap {
    const sgi_page *page; /* NULL: it has none of this kind */
    const sgi_float2 *uvs;
    float scale[2], offset[2]; /* to texels from the centre of the page's first */
} sgi_bound_lightmap;

/* A probe as the shaders read it, with only the light that the frame shows. */
typedef struct sgi_shader_probe {
    sgi_sh_vectors sh;
    float occlusion[4];
} sgi_shader_probe;

enum { SGI_VOLUME_NODES = 64, SGI_MOST_VOLUME_SIDE = 16 };

/* A proxy volume: a probe at the centre of each cell of a grid over a body. */
typedef struct sgi_volume {
    float first[3], steps[3][3]; /* in the world */
    uint32_t sides[3];           /* nodes along each axis */
    /* A pixel's place along each axis, in nodes, is its product with the position from the camera
     * and 1, plus the product of `turns` with the normal. */
    float places[3][4], turns[3][3];
    uint64_t sampled; /* a bit for each node; they are sampled when first needed */
    uint32_t cell;
    sgi_shader_probe nodes[SGI_VOLUME_NODES];
} sgi_volume;

typedef struct sgi_shaded_submesh {
    uint32_t body, index;                    /* among the body's submeshes */
    bool back, dynamic, held, casts_shadows; /* as in sgi_fragment_source */
    bool moving;    /* it is held, or has changed since the camera's last frame */
    uint32_t owner; /* from sgi_body_owner, or SGI_NO_SURFACE if bodies leave its pixels alone */

    const sgi_triangle *triangles;
    const sgi_float3 *positions;
    const sgi_float3 *normals; /* these four may be NULL */
    const sgi_float4 *tangents, *colors;
    const sgi_float2 *uv0;
    float to_camera[4][4];     /* columns: into the world, less the camera's position */
    float normal_matrix[3][4]; /* columns of about unit size, negated for a back */
    float winding;             /* -1 where the side that is seen winds clockwise in the world */

    const sgi_material *material;
    uint32_t handle, material_index; /* as the public API knows them */
    float base_color[4], emission[3];
    uint32_t binding_count;
    sgi_bound_texture bindings[SGI_MAP_COUNT];
    bool bumped; /* the first binding has a normal map */

    sgi_bound_lightmap baked, realtime;
    bool lightmapped, has_volume; /* with neither, `probe` lights it */
    sgi_shader_probe probe;
    sgi_volume volume;
} sgi_shaded_submesh;

void sgi_submesh_describe(sgi_shaded_submesh *submesh, const sgi_pipeline *pipeline,
                          const sgi_fragment_source *source);

/* The probe that lights a point of the world. `cell` is as for sgi_probe_sample. */
void sgi_shader_probe_at(const sgi_pipeline *pipeline, vec3s position, uint32_t *cell,
                         sgi_shader_probe *probe);

/* Node x + sides[0] (y + sides[1] z) of the submesh's proxy volume. */
const sgi_shader_probe *sgi_submesh_volume_node(sgi_shaded_submesh *submesh,
                                                const sgi_pipeline *pipeline, uint32_t node);

/* Lays out the volume of a renderer's probe mode. False if one probe will do. */
bool sgi_volume_start(sgi_volume *volume, const sgi_pipeline *pipeline, uint32_t body);

/* Whether the frame shows the light of the baked, or the realtime, system. */
static inline bool sgi_shows_baked(const sgi_pipeline *pipeline)
{
    return sgi_pipeline_has(pipeline, SGI_FEATURE_BAKED_GI) &&
           pipeline->frame.view != SGI_VIEW_REALTIME;
}

static inline bool sgi_shows_realtime(const sgi_pipeline *pipeline)
{
    return sgi_pipeline_has(pipeline, SGI_FEATURE_REALTIME_GI) &&
           pipeline->frame.view != SGI_VIEW_BAKED;
}

#endif
