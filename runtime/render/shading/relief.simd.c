/* The height of the smooth surface over a face is the blend of how far the point lies under the
 * tangent plane of each corner, as in the baker. */
#include "render/shading/relief.h"

/* Normals that smooth a face lean a little, and to all sides of it. Those of a card lean far and
 * together: they differ among themselves by less than this times the square of their lean. That
 * allows 40 degrees between the normals of a tuft, and 1 between those that lean by 13. */
#define CARD_SPREAD 0.35f

VINLINE float quad_dot3(quad a, quad b)
{
    quad products = a * b;
    return products[0] + products[1] + products[2];
}

VINLINE quad unit_quad(quad a)
{
    return a * vrsqrt_rough(vsplat(quad_dot3(a, a) + FLT_MIN))[0];
}

VINLINE vint triangle_relief(const triangle_setup *setup, const vfloat weights[2])
{
    const sgi_shaded_submesh *submesh = setup->submesh;
    const uint32_t *vertices = submesh->triangles[setup->triangle].v;
    quad first = quad_load(setup->common.base + VARYING_NORMAL);
    quad normals[3] = {unit_quad(first)}, corners[3] = {{0}};
    float spread = 0.0f;
    for (int i = 1; i < 3; i++) {
        const float *from = submesh->positions[vertices[0]].v,
                    *to = submesh->positions[vertices[i]].v;
        corners[i] = quad_transform(submesh->to_camera,
                                    (float[]){to[0] - from[0], to[1] - from[1], to[2] - from[2]});
        normals[i] = unit_quad(first + quad_load(setup->common.along[i - 1] + VARYING_NORMAL));
        spread = SGI_MAX(spread, quad_dot3(normals[i] - normals[0], normals[i] - normals[0]));
    }
    quad lean = (normals[0] + normals[1] + normals[2]) * (1.0f / 3) - setup->normal;
    int32_t card = spread < glm_pow2(CARD_SPREAD * quad_dot3(lean, lean)) ? RELIEF_CARD : 0;
    const vfloat shares[3] = {1.0f - weights[0] - weights[1], weights[0], weights[1]};
    vfloat height = {0};
    VUNROLL
    for (int i = 0; i < 3; i++) {
        vfloat under = quad_dot3(corners[i], normals[i]) -
                       weights[0] * quad_dot3(corners[1], normals[i]) -
                       weights[1] * quad_dot3(corners[2], normals[i]);
        height += shares[i] * vmax(under, vsplat(0.0f));
    }
    return ((vint)vmax(height, vsplat(0.0f)) & ~RELIEF_FLAGS) | card | RELIEF_MEASURED;
}

vint SGI_KERNEL(sgi_relief_of)(const batch *work, uint32_t packet_index, uint32_t lanes)
{
    const uint32_t *setups = work->sources[packet_index].setups;
    vint relief = flat_relief(work);
    for (uint32_t waiting = lanes; waiting;) {
        uint32_t setup = setups[__builtin_ctz(waiting)];
        vint here = vload_int(setups) == (int32_t)setup;
        relief |= here & triangle_relief(&work->setups[setup], work->packets[packet_index].weights);
        waiting &= ~vbits(here);
    }
    return relief;
}
