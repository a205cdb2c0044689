/* Trilinear sampling of a packed texture. Finding the texels is apart from reading them, so that a
 * caller can do other work while they arrive. */
#ifndef SGI_SHADERS_TEXTURE_H
#define SGI_SHADERS_TEXTURE_H

#include "shaders_c/filter.h"
#include "shaders_c/texture_layout.h"
#include "shaders_c/wrap.h"

/* Two levels are blended over this much of each step between them. For the rest one is enough, and
 * the picture is as continuous. */
#define MIP_BLEND_WIDTH 0.4f

/* Where lanes sample a packed texture: `share` of the sample comes from the level after `level`. */
typedef struct vtexture_point {
    vfloat u, v;
    vint level, share;
} vtexture_point;

/* A bilinear sample of one level. */
typedef struct vtap {
    _Alignas(vint) uint32_t index[LANES]; /* SGI_TEXELS_IN_PAGE times the page, plus the texel */
    vweights weights;
} vtap;

VINLINE void texture_move(const sgi_packed_texture *packed, vtexture_point *point, vfloat u,
                          vfloat v)
{
    point->u = wrap_coordinate(u, packed->contents.wrap[0]) * FRACTION_UNIT;
    point->v = wrap_coordinate(v, packed->contents.wrap[1]) * FRACTION_UNIT;
}

/* `lod` is log2 of the first level's texels in a pixel's width. */
VINLINE vtexture_point texture_locate(const sgi_packed_texture *packed, vfloat u, vfloat v,
                                      vfloat lod)
{
    const float lead = 0.5f - 0.5f * MIP_BLEND_WIDTH, slope = FULL_SHARE / MIP_BLEND_WIDTH;
    lod = vclamp(lod + lead, 0.0f, SGI_PACKED_LEVELS - 2);
    vint level = vto_int(lod);
    vfloat blend = (lod - vto_float(level)) * slope - 2.0f * lead * slope;
    vtexture_point point = {.level = level, .share = vto_int(vclamp(blend, 0.0f, FULL_SHARE))};
    texture_move(packed, &point, u, v);
    return point;
}

/* A place in one mip level for each lane, with FRACTION_BITS below the point. */
typedef struct vmip_point {
    vint x, y, share;
    vint pages; /* the level's, as in sgi_packed_texture */
} vmip_point;

/* The second level is needed only where some lane's share is above 0. */
VINLINE vmip_point texture_mip_point(const sgi_packed_texture *packed, const vtexture_point *point,
                                     bool second)
{
    /* Half a texel back to the centres, and one on for the border. */
    const float origin = 0.5f * FRACTION_UNIT;
    vint level = point->level + (int32_t)second, sizes = vlookup(packed->sizes, level);
    return (vmip_point){vround(point->u * vto_float(sizes & 0xffff) + origin),
                        vround(point->v * vto_float(sizes >> 16) + origin),
                        second ? point->share : FULL_SHARE - point->share,
                        vlookup(packed->pages, level)};
}

/* Both coordinates go through the same steps, in the halves of a lane. */
VINLINE void texture_tap_at(vmip_point at, vtap *tap)
{
    vshort texel = (vshort)(at.x >> FRACTION_BITS | at.y >> FRACTION_BITS << 16);
    vshort page = texel / SGI_TEXTURE_PAGE_STEP, within = texel - page * SGI_TEXTURE_PAGE_STEP;
    vint steps = (vint)((vuint)at.pages >> SGI_PAGE_NUMBER_BITS << 16) | 1;
    vint number = vweigh_halves(page, steps) + (at.pages & ((1 << SGI_PAGE_NUMBER_BITS) - 1));
    vstore_indices(tap->index,
                   number * SGI_TEXELS_IN_PAGE +
                       vweigh_halves(within, vsplat_int(SGI_TEXTURE_PAGE_SIDE << 16 | 1)));
    tap->weights = weights_of(at.x, at.y, at.share);
}

VINLINE void texture_tap(const sgi_packed_texture *packed, const vtexture_point *point, bool second,
                         vtap *tap)
{
    texture_tap_at(texture_mip_point(packed, point, second), tap);
}

/* For SGI_FILTER_NEAREST, on the first tap. Only the largest level has hard texels, so they fade
 * into the mipmaps with distance. */
VINLINE void texture_harden(const vtexture_point *point, vtap *tap)
{
    tap->weights = nearest_weights(tap->weights, point->level == 0);
}

/* Neighbouring lanes share cache lines, so one of its two rows is enough for each. */
VINLINE void texture_prefetch(const uint64_t *texels, const uint32_t index[LANES])
{
    VUNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        __builtin_prefetch(texels + index[lane] + lane % 2 * SGI_TEXTURE_PAGE_SIDE);
}

/* For a texture whose pages are all plain. */
VINLINE vchannels texture_read(const sgi_packed_texture *packed, const vtap *tap)
{
    return filter_texels(packed->texels, SGI_TEXTURE_PAGE_SIDE, tap->index, tap->weights);
}

#endif
