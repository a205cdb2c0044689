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

/* The transmittance to a distance along a ray from pixel_ray, which starts `aside` from the eye. In
 * a mirror's view it counts from the mirror, whose own pixel has the fog up to there. */
VINLINE vfloat fog_along(const sgi_pipeline *pipeline, vvec3 ray, vvec3 aside, vfloat distance)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vfloat square = vdot3(ray, ray), per_length = vrsqrt(square), slope = ray.y * per_length;
    vfloat height = aside.y + (viewpoint->eye[1] - viewpoint->forward[1] * viewpoint->advance);
    vfloat metres = square * per_length, length = (distance + viewpoint->advance) * metres;
    if (viewpoint->mirrored) {
        vvec3 normal = vsplat3(viewpoint->cut);
        vfloat mirror = -(vdot3(aside, normal) + viewpoint->cut[3]) / vdot3(ray, normal);
        vfloat passed = (mirror + viewpoint->advance) * metres - pipeline->frame.fog.start;
        passed = vmax(passed, vsplat(0.0f));
        height += slope * passed;
        length -= passed;
    }
    return fog_transmittance(&pipeline->frame.fog, height, slope, length);
}

VINLINE vfloat fog_to_point(const sgi_pipeline *pipeline, vvec3 position)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vvec3 ray = vsplat3(viewpoint->forward), aside = vgrey3(vsplat(0.0f));
    vfloat distance = vdot3(position, ray);
    if (viewpoint->orthographic)
        aside = vmadd3(position, ray, -distance);
    else
        ray = vscale3(position, 1.0f / distance);
    return fog_along(pipeline, ray, aside, distance);
}

/* Of the pixels from `first` on, in a layer of a tile. Empty ones show the sky. */
VINLINE vfloat fog_to_layer(const sgi_pipeline *pipeline, const sgi_tile *tile,
                            const sgi_layer_buffer *layer, uint32_t first)
{
    const sgi_viewpoint *viewpoint = &pipeline->viewpoint;
    vint pixels = vlane_index() + (int32_t)first;
    vfloat depth = vload(layer->depth + first);
    vvec3 aside = vgrey3(vsplat(0.0f));
    if (viewpoint->orthographic)
        aside = add_pixel_offset(aside, viewpoint, corner_of(tile), pixels);
    return fog_along(
        pipeline, pixel_ray(viewpoint, corner_of(tile), pixels), aside,
        vselect(depth > 0.0f, depth_to_distance(viewpoint, depth), vsplat(SKY_DISTANCE)));
}

VINLINE vvec3 through_fog(const sgi_pipeline *pipeline, vvec3 color, vfloat transmittance)
{
    return vmadd3(vscale3(color, transmittance), vsplat3(pipeline->frame.fog.color),
                  1.0f - transmittance);
}

#endif
