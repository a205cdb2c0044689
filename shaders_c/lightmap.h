/* Bilinear sampling of the two kinds of lightmap, whose texels are 8 bytes. What the bytes mean is
 * left to the caller. Each texel has a direction as well as its light, so that a normal map shows.
 */
#ifndef SGI_SHADERS_LIGHTMAP_H
#define SGI_SHADERS_LIGHTMAP_H

#include "base/lanes_quads.h"
#include "shaders_c/filter.h"

typedef struct vlightmap_point {
    _Alignas(vint) uint32_t index[LANES]; /* of the top left texel */
    vfloat right, down;
} vlightmap_point;

typedef struct vlightmap_sample {
    vvec3 irradiance;
    vvec3 direction; /* d of SGI_LAYER_DIRECTION */
    vfloat focus;    /* from 0 for even light to 1 for light from one direction */
} vlightmap_sample;

/* One page of an atlas, among the texels of all. */
typedef struct lightmap_page {
    uint32_t width, height, first_texel;
} lightmap_page;

/* `x` and `y` are in texels from the centre of the page's first. True if all lanes lie in one cell:
 * between the same four texels. */
VINLINE bool lightmap_locate(const lightmap_page *page, vfloat x, vfloat y, vlightmap_point *point)
{
    const float inside = 1.0f + 1.0f / FRACTION_UNIT;
    x = vclamp(x, 0.0f, (float)page->width - inside);
    y = vclamp(y, 0.0f, (float)page->height - inside);
    vint column = vto_int(x), row = vto_int(y);
    vint index = row * (int32_t)page->width + (column + (int32_t)page->first_texel);
    point->right = x - vto_float(column);
    point->down = y - vto_float(row);
    vstore_indices(point->index, index);
    return vall(index == index[0]);
}

/* Of the top left, top right, bottom left and bottom right texel. */
typedef struct vcorner_weights {
    vfloat of[4];
} vcorner_weights;

VINLINE vcorner_weights corner_weights(const vlightmap_point *point)
{
    vfloat both = point->right * point->down, top_right = point->right - both;
    return (vcorner_weights){{1.0f - point->down - top_right, top_right, point->down - both, both}};
}

/* ---- Lanes anywhere ---- */

VINLINE vweights byte_weights(const vlightmap_point *point)
{
    return weights_of(vto_int(point->right * FRACTION_UNIT), vto_int(point->down * FRACTION_UNIT),
                      vsplat_int(FULL_SHARE));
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

/* Of three signed bytes of each corner's word, times `scale`. `last` gets the fourth, unscaled. */
VINLINE vvec3 filter_signed_bytes(vint top_left, vint top_right, vint bottom_left,
                                  vint bottom_right, vweights weights, float scale, vfloat *last)
{
    vint xz = (vint)filter_pairs(pair_even_bytes(top_left, top_right),
                                 pair_even_bytes(bottom_left, bottom_right), weights);
    vint y = (vint)filter_pairs(pair_odd_bytes(top_left, top_right),
                                pair_odd_bytes(bottom_left, bottom_right), weights);
    *last = half_value(y, 1, 1.0f);
    return (vvec3){half_value(xz, 0, scale), half_value(y, 0, scale), half_value(xz, 1, scale)};
}

/* ---- Lanes in one cell. A texel is many pixels wide, so this is the usual case: its four texels
 * are unpacked once, each channel into a quad. ---- */

/* The first and the second word of each of four texels of 8 bytes. */
VINLINE void cell_words(const void *texels, size_t pitch, uint32_t index, quad_int words[2])
{
    quad_int top, bottom;
    memcpy(&top, (const char *)texels + (size_t)index * TEXEL_BYTES, sizeof top);
    memcpy(&bottom, (const char *)texels + (index + pitch) * TEXEL_BYTES, sizeof bottom);
    words[0] = __builtin_shufflevector(top, bottom, 0, 2, 4, 6);
    words[1] = __builtin_shufflevector(top, bottom, 1, 3, 5, 7);
}

VINLINE vfloat cell_blend(const quad *channel, const vcorner_weights *weights)
{
    const float *corners = (const float *)channel;
    return weights->of[0] * corners[0] + weights->of[1] * corners[1] + weights->of[2] * corners[2] +
           weights->of[3] * corners[3];
}

typedef struct lightmap_cell {
    quad irradiance[3], direction[3], last_bytes;
} lightmap_cell;

/* If `source_excess` is not NULL, it times a texel's share raises the weight of that texel's light.
 * The focus is left as the texels' last byte.
 */
VINLINE vlightmap_sample lightmap_read_cell(const lightmap_cell *cell, const vcorner_weights *at,
                                            const vfloat *source_excess)
{
    vcorner_weights lit = *at;
    VUNROLL
    for (int i = 0; i < 4; i++)
        if (source_excess)
            lit.of[i] *= 1.0f + *source_excess * ((const float *)&cell->last_bytes)[i];
    const quad *light = cell->irradiance, *way = cell->direction;
    return (vlightmap_sample){
        {cell_blend(light, &lit), cell_blend(light + 1, &lit), cell_blend(light + 2, &lit)},
        {cell_blend(way, at), cell_blend(way + 1, at), cell_blend(way + 2, at)},
        cell_blend(&cell->last_bytes, at)};
}

/* What a directional lightmap gives a normal other than the one that it was baked for. */
VINLINE vfloat lightmap_tilt(vvec3 direction, vvec3 normal)
{
    return vmax(1.0f + vdot3(direction, normal), vsplat(0.0f));
}

/* The same for a normal map. Light from one direction follows the mapped normal's cosine, and so
 * loses what that normal has lost of its height. */
VINLINE vfloat lightmap_bump(vvec3 direction, vfloat focus, vvec3 normal, vvec3 vertex_normal)
{
    return lightmap_tilt(vmadd3(direction, vertex_normal, focus), vsub3(normal, vertex_normal));
}

#endif
