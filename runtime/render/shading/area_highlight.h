/* The highlight of an area light, with no tables. Only for *.simd.c files.
 *
 * Among half vectors, the GGX distribution is a cosine that has been squeezed towards the normal
 * (Heitz, "Sampling the GGX Distribution of Visible Normals", 2018). So its integral over a polygon
 * of them is the form factor of that polygon once it is stretched back, as in Heitz, Dupuy, Hill
 * and Neubelt, "Real-Time Polygonal-Light Shading with Linearly Transformed Cosines" (2016). The
 * other terms change slowly, and are taken at the polygon's mean.
 *
 * A straight edge of the light is a curve among half vectors. It gets a corner of its own where it
 * passes the mirror direction, which keeps a sharp reflection's edges straight. */
#ifndef SGI_RENDER_SHADING_AREA_HIGHLIGHT_H
#define SGI_RENDER_SHADING_AREA_HIGHLIGHT_H

#include "base/lanes_punctual.h"
#include "render/shading/batch.h"
#include "shaders_c/brdf.h"

/* The point of an edge that is nearest a direction, drawn to its middle by the lobe's width. It is
 * not of unit length. */
VINLINE vvec3 nearest_on_edge(vvec3 from, vvec3 to, vvec3 direction, vfloat alpha)
{
    vvec3 chord = vsub3(to, from);
    vfloat chord2 = vdot3(chord, chord) + 1e-12f, cosine = 1.0f - 0.5f * chord2;
    vfloat start = vdot3(from, direction), end = vdot3(to, direction);
    vfloat pull = alpha * chord2 * vrsqrt_rough(chord2);
    return vmadd3(vscale3(from, vmax(start - cosine * end, vsplat(0.0f)) + pull), to,
                  vmax(end - cosine * start, vsplat(0.0f)) + pull);
}

/* Multiplies the part along the normal by `factor`. */
VINLINE vvec3 scale_along(vvec3 vector, vvec3 normal, vfloat factor)
{
    return vmadd3(vector, normal, (factor - 1.0f) * vdot3(vector, normal));
}

/* The lobe that gives the highlight when it is multiplied by `irradiance`, which is the light's on
 * the surface for a power of 1. */
static __attribute__((noinline)) vlobe area_lobe(const sgi_punctual *light,
                                                 const vreflectance *surface, const packet *p,
                                                 vfloat irradiance)
{
    rectangle_outline outline;
    if (!vany(surface->f90 > 0.0f) || !outline_rectangle(light, &p->position, &p->normal, &outline))
        return (vlobe){vsplat(1e30f), vsplat(1.0f)};
    const vvec3 normal = vnormalize3(p->normal);
    vvec3 view = vmadd3(p->view, normal, surface->n_dot_v - vdot3(p->view, normal));
    vvec3 mirrored = vsub3(vscale3(normal, 2.0f * surface->n_dot_v), view), halves[16];
    vfloat alpha = vsqrt(surface->alpha2);
    for (int i = 0; i < outline.count; i++) {
        halves[2 * i] = outline.corners[i];
        halves[2 * i + 1] = vnormalize3(nearest_on_edge(
            outline.corners[i], outline.corners[(i + 1) & (outline.count - 1)], mirrored, alpha));
    }
    for (int i = 0; i < 2 * outline.count; i++)
        halves[i] = vnormalize3(scale_along(vadd3(halves[i], view), normal, alpha));
    vvec3 sum = polygon_irradiance(halves, 2 * outline.count);

    vvec3 half = vnormalize3(scale_along(sum, normal, 1.0f / alpha));
    vfloat v_dot_h = vsaturate(vdot3(view, half));
    vfloat n_dot_h = vmax(vdot3(normal, half), vsplat(MIN_COSINE));
    vfloat n_dot_l = vmax(2.0f * v_dot_h * n_dot_h - surface->n_dot_v, vsplat(0.0f));
    vvec3 offset = vsub3(vsplat3(light->position), p->position);
    vfloat reflected =
        vdot3(sum, normal) * (4.0f / SGI_PI) * v_dot_h * n_dot_l * outline.radiance *
        range_window(light, vdot3(offset, offset)) /
        (n_dot_h * smith_visibility_divisor(n_dot_l, surface->n_dot_v, surface->alpha2));
    return (vlobe){
        vclamp(surface->alpha2 * irradiance / vmax(reflected, vsplat(FLT_MIN)), 1e-30f, 1e30f),
        v_dot_h};
}

#endif
