/* Sampling the two kinds of lightmap. */
#ifndef SGI_SHADERS_LIGHTMAP_H
#define SGI_SHADERS_LIGHTMAP_H

#include "level/lightmaps.h"
#include "shaders_c/filter.h"

typedef struct vlightmap_point {
    vfootprint footprint;
    vfloat right, down; /* the fractions, unrounded */
} vlightmap_point;

/* `x` and `y` are in texels from the centre of the page's first. */
VINLINE void lightmap_locate(const sgi_page *page, vfloat x, vfloat y, vlightmap_point *point)
{
    const float inside = 1.0f + 1.0f / FRACTION_UNIT;
    x = vclamp(x, 0.0f, (float)page->width - inside);
    y = vclamp(y, 0.0f, (float)page->height - inside);
    vint fixed_x = vto_int(x * FRACTION_UNIT), fixed_y = vto_int(y * FRACTION_UNIT);
    vint column = fixed_x >> FRACTION_BITS, row = fixed_y >> FRACTION_BITS;
    vstore_indices(point->footprint.index,
                   row * (int32_t)page->width + column + (int32_t)page->first_texel);
    footprint_weigh(&point->footprint, fixed_x, fixed_y, vsplat_int(FULL_SHARE));
    point->right = x - vto_float(column);
    point->down = y - vto_float(row);
}

/* Adds a weighted RGB9E5 colour. Its mantissas stay where they are and its exponent is not biased,
 * which rgb9e5_finish puts right. */
VINLINE vvec3 rgb9e5_add(vvec3 sum, vint packed, vfloat weight)
{
    vfloat scale = (vfloat)((packed >> 4 & 31 << 23) | 96 << 23);
    vvec3 mantissas = {vto_float(packed & 511), vto_float(packed & 511 << 9),
                       vto_float(packed & 511 << 18)};
    return vstep3(sum, mantissas, scale * weight);
}

VINLINE vvec3 rgb9e5_finish(vvec3 sum)
{
    const float unit = 0x1p7f * SGI_TEXEL_SCALE;
    return (vvec3){sum.x * unit, sum.y * (unit * 0x1p-9f), sum.z * (unit * 0x1p-18f)};
}

/* Bytes 0 and 2 of two words, as pairs for filter_pairs. */
VINLINE vint pair_even_bytes(vint left, vint right)
{
    return vselect_int(vsplat_int(0x00ff00ff), left, (vint)((vuint)right << 8));
}

VINLINE vint pair_odd_bytes(vint left, vint right)
{
    return vselect_int(vsplat_int(0x00ff00ff), left >> 8, right);
}

typedef struct vlightmap_sample {
    vvec3 irradiance;
    vvec3 direction; /* d of SGI_LAYER_DIRECTION */
} vlightmap_sample;

VINLINE vlightmap_sample lightmap_read(const sgi_texel *texels, const sgi_page *page,
                                       const vlightmap_point *point)
{
    const vfootprint *at = &point->footprint;
    vint top[4], bottom[4]; /* colour and direction, left and then right */
    vload_records(texels, at->index, sizeof *texels, top);
    vload_records(texels + page->width, at->index, sizeof *texels, bottom);

    vfloat up = 1.0f - point->down;
    vfloat top_right = up * point->right, bottom_right = point->down * point->right;
    vvec3 sum = rgb9e5_add(vgrey3(vsplat(-0.0f)), top[0], up - top_right);
    sum = rgb9e5_add(sum, top[2], top_right);
    sum = rgb9e5_add(sum, bottom[0], point->down - bottom_right);
    sum = rgb9e5_add(sum, bottom[2], bottom_right);

    vint xz =
        (vint)filter_pairs(pair_even_bytes(top[1], top[3]), pair_even_bytes(bottom[1], bottom[3]),
                           at->across, at->top, at->bottom);
    vint y =
        (vint)filter_pairs(pair_odd_bytes(top[1], top[3]), pair_odd_bytes(bottom[1], bottom[3]),
                           at->across, at->top, at->bottom);
    const float unit = 1.0f / SGI_DIRECTION_UNIT;
    return (vlightmap_sample){
        rgb9e5_finish(sum),
        {half_value(xz, 0, unit), half_value(y, 0, unit), half_value(xz, 1, unit)}};
}

/* What a directional lightmap gives a normal other than the one that it was baked for. */
VINLINE vfloat lightmap_tilt(vvec3 direction, vvec3 normal)
{
    return vmax(1.0f + vdot3(direction, normal), vsplat(0.0f));
}

#endif
