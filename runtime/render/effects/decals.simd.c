/* Decals: each paints the surfaces in its box that face its way. They change a batch's material
 * before it is lit, so they have no depth of their own to fight with, and take all of its light. */
#include "base/boxes.h"
#include "render/effects/image.h"
#include "render/shading/batch.h"

/* A decal starts to fade at this cosine of a face's angle to it, where it would be stretched. */
#define FULL_COSINE 0.5f
/* It fades over this last share of its depth. */
#define DEPTH_FADE 0.25f

static sgi_box bounds_of(const batch *work)
{
    vvec3 low = work->packets->position, high = low;
    for (const packet *p = work->packets + 1; p < batch_end(work); p++) {
        low = vmin3(low, p->position);
        high = vmax3(high, p->position);
    }
    return (sgi_box){{vleast(low.x), vleast(low.y), vleast(low.z)},
                     {vgreatest(high.x), vgreatest(high.y), vgreatest(high.z)}};
}

/* It is a dielectric, laid over the surface, which may itself be blended. */
VINLINE void cover_surface(packet *p, const sgi_decal *decal, vvec3 texel, vfloat alpha,
                           bool blended)
{
    vfloat share = alpha;
    if (blended) {
        p->alpha = vlerp(vsaturate(p->alpha), vsplat(1.0f), alpha);
        share = alpha / vmax(p->alpha, vsplat(FLT_MIN));
    }
    p->base_color = vlerp3(p->base_color, vmul3(texel, vsplat3(decal->color)), share);
    p->emission = vlerp3(p->emission, vmul3(texel, vsplat3(decal->emission)), share);
    p->metallic *= 1.0f - share;
    if (decal->roughness > 0.0f)
        p->roughness = vlerp(p->roughness, vsplat(decal->roughness), share);
}

static void paint_decal(batch *work, const sgi_placed_decal *decal)
{
    bool blended = work->submesh->material->alpha_mode == SGI_ALPHA_BLEND;
    for (packet *p = work->packets; p < batch_end(work); p++) {
        vvec3 offset = vsub3(p->position, vsplat3(decal->position));
        vfloat x = vdot3(offset, vsplat3(decal->across)), y = vdot3(offset, vsplat3(decal->down));
        vint inside = vmax(vabs(x), vabs(y)) < 0.5f;
        if (!vany(inside))
            continue;
        for (uint32_t i = 0; i < decal->walls.count; i++)
            inside &=
                vdot3(offset, vsplat3(decal->walls.planes[i].v)) > -decal->walls.planes[i].v[3];
        vvec3 normal = vsplat3(decal->normal);
        vfloat height = vabs(vdot3(offset, normal)) * decal->per_depth;
        vfloat alpha = vkeep(inside, vsaturate((1.0f - height) * (1.0f / DEPTH_FADE))) *
                       vsaturate((vdot3(p->face, normal) - SGI_DECAL_LEAST_COSINE) *
                                 (1.0f / (FULL_COSINE - SGI_DECAL_LEAST_COSINE)));
        if (!vany(alpha > 0.0f))
            continue;
        vrgba texel = read_part(work->pipeline, &decal->image, x, y, decal->lod + p->lod_offset);
        cover_surface(p, decal->given, texel.color, alpha * texel.alpha * decal->given->color[3],
                      blended);
    }
}

void SGI_KERNEL(sgi_apply_decals)(batch *work)
{
    const sgi_tile_effects *of_tile = &work->worker->effects;
    sgi_box bounds = bounds_of(work);
    for (uint32_t i = 0; i < of_tile->decals.count; i++) {
        const sgi_placed_decal *decal = &work->pipeline->effects.decals.at[of_tile->decals.at[i]];
        if (sgi_bounds_touch(&decal->bounds, &bounds) &&
            (decal->given->on_dynamic || !work->submesh->dynamic))
            paint_decal(work, decal);
    }
}
