/* Reading the octahedral maps of format/reflections.h and reflector.h, with a lookup in each lane.
 * Only for *.simd.c files. */
#ifndef SGI_LIGHTING_REFLECTIONS_LANES_MAP_H
#define SGI_LIGHTING_REFLECTIONS_LANES_MAP_H

#include "base/lanes_records.h"
#include "format/lanes_texel.h"
#include "lighting/reflections/reflector.h"

/* A point of the square, from -1 to 1. */
typedef struct vplace {
    vfloat x, y;
} vplace;

/* The distance that nearness is of. Above 0. */
VINLINE vfloat taxicab_length(vvec3 v)
{
    return vabs(v.x) + vabs(v.y) + vabs(v.z) + 1e-20f;
}

VINLINE vplace fold_where(vint lower, vplace p)
{
    return (vplace){vselect(lower, vflip_sign(1.0f - vabs(p.y), p.x), p.x),
                    vselect(lower, vflip_sign(1.0f - vabs(p.x), p.y), p.y)};
}

/* `length` is the vector's taxicab_length. */
VINLINE vplace place_of(vvec3 v, vfloat length)
{
    vfloat scale = 1.0f / length;
    return fold_where(v.y < 0.0f, (vplace){v.x * scale, v.z * scale});
}

/* The four nodes around a place: top left, top right, bottom left, bottom right. */
typedef struct vnodes {
    vint words[4];
    vfloat weights[4];
} vnodes;

/* A place that is not a number reads the first cell. */
VINLINE vnodes nodes_around(const uint32_t *words, vint first, vfloat cells, vint pitch, vplace p)
{
    const float inside = 0.999998f;
    vfloat x = vclamp(0.5f * p.x + 0.5f, 0.0f, inside) * cells;
    vfloat y = vclamp(0.5f * p.y + 0.5f, 0.0f, inside) * cells;
    vint column = vto_int(x), row = vto_int(y), top = first + row * pitch + column;
    _Alignas(vint) uint32_t index[2][LANES];
    vstore_indices(index[0], top);
    vstore_indices(index[1], top + pitch);
    vnodes nodes;
    vload_word_pairs(words, index[0], nodes.words);
    vload_word_pairs(words, index[1], nodes.words + 2);
    vfloat right = x - vto_float(column), down = y - vto_float(row), both = right * down;
    nodes.weights[0] = 1.0f - right - down + both;
    nodes.weights[1] = right - both;
    nodes.weights[2] = down - both;
    nodes.weights[3] = both;
    return nodes;
}

VINLINE vfloat nearness_of(vint code)
{
    return (vfloat)((code << SGI_NEARNESS_SHIFT) + SGI_NEARNESS_BASE);
}

/* Adds a level's light at a place, times `weight`, to a sum that vtexel_irradiance finishes. It is
 * in filter.simd.c. */
void SGI_KERNEL(sgi_add_map_light)(const uint32_t *texels, vint level, vfloat x, vfloat y,
                                   vfloat weight, vvec3 *sum);

#endif
