/* Where a pixel looks up its shadow. Only for *.simd.c files.
 *
 * Light follows the vertex normal, which may face a light that the face itself is turned from. On a
 * smooth mesh, the pixel then rises from its facet to the curved surface that the normals describe
 * (Hanika, "Hacking the Shadow Terminator", 2021). Normals that describe no such surface, like the
 * upward ones of a grass card, make the face take light from either side. */
#ifndef SGI_RENDER_SHADING_RELIEF_H
#define SGI_RENDER_SHADING_RELIEF_H

#include "render/shading/batch.h"
#include "shaders_c/shadow_map.h"

/* A pixel's relief is a float, the metres from its face to that surface, with these as low bits. */
enum {
    RELIEF_BACK = 1,
    RELIEF_CARD = 2,
    RELIEF_NO_CASTER = 4,
    RELIEF_DYNAMIC = 8,
    RELIEF_MEASURED = 16, /* without it, the rest is only flat_relief */
    RELIEF_FLAGS = 31
};

/* A normal within this cosine of its face's gives at most 4% of a light that the face does not. */
#define FLAT_COSINE 0.999f

VINLINE vint curved_lanes(vvec3 face, vvec3 vertex_normal)
{
    return vdot3(vertex_normal, face) < FLAT_COSINE;
}

VINLINE bool is_curved(const packet *p)
{
    return vany(curved_lanes(p->face, p->vertex_normal));
}

/* What holds for all of a batch's pixels, and is all there is to know where they are flat. */
VINLINE vint flat_relief(const batch *work)
{
    const sgi_shaded_submesh *submesh = work->submesh;
    bool casts = submesh->material->alpha_mode != SGI_ALPHA_BLEND && submesh->casts_shadows;
    return vsplat_int((submesh->back ? RELIEF_BACK : 0) | (casts ? 0 : RELIEF_NO_CASTER) |
                      (submesh->dynamic ? RELIEF_DYNAMIC : 0));
}

/* Measures some lanes of a packet, and those that share their triangles. */
vint SGI_KERNEL(sgi_relief_of)(const batch *work, uint32_t packet_index, uint32_t lanes);

VINLINE vint has_relief(vint relief)
{
    return (relief & (~RELIEF_FLAGS | RELIEF_CARD)) != 0;
}

/* Positive where a face gets under half of the light that its vertex normal does, and 1 or more
 * where it gets none. Only there does its relief matter. */
VINLINE vfloat borrowed_light(vvec3 face, vvec3 vertex_normal, vvec3 toward)
{
    vfloat cosine = vdot3(vertex_normal, toward);
    return vkeep(cosine > 0.0f, 1.0f - 2.0f * vdot3(face, toward) * vrcp_rough(cosine));
}

VINLINE shadow_receiver receiver_on_face(vvec3 position, vvec3 face, vint relief)
{
    return (shadow_receiver){position, face, relief & RELIEF_BACK,
                             vkeep((relief & RELIEF_NO_CASTER) != 0, vsplat(SHADOW_NO_FACE)),
                             .dynamic = (relief & RELIEF_DYNAMIC) != 0};
}

/* `borrowed` is from borrowed_light. */
VINLINE void follow_relief(shadow_receiver *receiver, vvec3 vertex_normal, vint relief,
                           vfloat borrowed)
{
    vint card = (relief & RELIEF_CARD) != 0, turned = borrowed > 1.0f;
    vfloat rise = vkeep(~card, (vfloat)(relief & ~RELIEF_FLAGS) * vsaturate(borrowed));
    vvec3 face = receiver->normal;
    receiver->position = vmadd3(receiver->position, face, rise);
    receiver->normal =
        vselect3(turned, vselect3(card, vscale3(face, vsplat(-1.0f)), vertex_normal), face);
    receiver->curved = curved_lanes(face, vertex_normal);
    receiver->back ^= turned & card & 1;
    receiver->height = vmax(receiver->height, rise);
}

/* Of one of a batch's packets, for a light that lies `toward`. */
VINLINE shadow_receiver receiver_in_batch(const batch *work, const packet *p, vvec3 toward)
{
    shadow_receiver receiver = receiver_on_face(p->position, p->face, flat_relief(work));
    vfloat borrowed = borrowed_light(p->face, p->vertex_normal, toward);
    if (vany(borrowed > 0.0f))
        follow_relief(
            &receiver, p->vertex_normal,
            SGI_KERNEL(sgi_relief_of)(work, (uint32_t)(p - work->packets), vbits(borrowed > 0.0f)),
            borrowed);
    return receiver;
}

#endif
