/* The frame's fog, in front of points and pixels. Only for *.simd.c files. */
#ifndef SGI_RENDER_EFFECTS_FOG_H
#define SGI_RENDER_EFFECTS_FOG_H

#include "render/pipeline.h"
#include "render/shading/pixels.h"
#include "shaders_c/fog.h"

/* Metres. */
#define SKY_DISTANCE 1e15f

static inline bool has_fog(const sgi_pipeline *pipeline)
{
    return pipeline->frame.fog.density > 0.0f && sgi_view_is_radiance(pipeline->frame.view);
}

/* The transmittance to a distance along a ray from pixel_ray, which starts `above` the eye. */
VINLINE vfloat fog_along(const sgi_pipeline *pipeline, vvec3 ray, vfloat above, vfloat distance)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vfloat square = vdot3(ray, ray), per_length = vrsqrt(square);
    vfloat height = above + (viewpoint->eye[1] - viewpoint->forward[1] * viewpoint->advance);
    return fog_transmittance(&pipeline->frame.fog, height, ray.y * per_length,
                             (distance + viewpoint->advance) * square * per_length);
}

VINLINE vfloat fog_to_point(const sgi_pipeline *pipeline, vvec3 position)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vvec3 forward = vsplat3(viewpoint->forward);
    vfloat distance = vdot3(position, forward);
    if (viewpoint->orthographic)
        return fog_along(pipeline, forward, position.y - forward.y * distance, distance);
    return fog_along(pipeline, vscale3(position, 1.0f / distance), vsplat(0.0f), distance);
}

/* Of the pixels from `first` on, in a layer of a tile. Empty ones show the sky. */
VINLINE vfloat fog_to_layer(const sgi_pipeline *pipeline, const sgi_tile *tile,
                            const sgi_layer_buffer *layer, uint32_t first)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vint pixels = vlane_index() + (int32_t)first;
    vfloat depth = vload(layer->depth + first), above = vsplat(0.0f);
    if (viewpoint->orthographic)
        above = add_pixel_offset(vgrey3(above), viewpoint, corner_of(tile), pixels).y;
    return fog_along(
        pipeline, pixel_ray(viewpoint, corner_of(tile), pixels), above,
        vselect(depth > 0.0f, depth_to_distance(viewpoint, depth), vsplat(SKY_DISTANCE)));
}

VINLINE vvec3 through_fog(const sgi_pipeline *pipeline, vvec3 color, vfloat transmittance)
{
    return vmadd3(vscale3(color, transmittance), vsplat3(pipeline->frame.fog.color),
                  1.0f - transmittance);
}

#endif
