/* The alpha test: a bilinear sample of one level of an alpha mask, against that level's cutoff. */
#ifndef SGI_SHADERS_MASK_H
#define SGI_SHADERS_MASK_H

#include "base/lanes_records.h"
#include "shaders_c/mask_layout.h"
#include "shaders_c/wrap.h"

/* Beyond this a texture coordinate has no fraction left. */
#define LARGEST_COORDINATE 1e7f

/* From a texture coordinate to the entries of a level. */
VINLINE vfloat mask_coordinate(vfloat u, sgi_wrap wrap, uint32_t size)
{
    u = vclamp(u, -LARGEST_COORDINATE, LARGEST_COORDINATE);
    return wrap_coordinate(u, wrap) * (float)size + 0.5f;
}

/* `opacity` is the vertex alpha. */
VINLINE vint mask_is_solid(const sgi_mask *mask, const sgi_mask_level *level, vfloat u, vfloat v,
                           vfloat opacity)
{
    vfloat s = mask_coordinate(u, mask->texture.wrap_u, level->width);
    vfloat t = mask_coordinate(v, mask->texture.wrap_v, level->height);
    vint column = vto_int(s), row = vto_int(t);
    vint strip = vto_int((vto_float(column) + 0.5f) * (1.0f / SGI_MASK_STEP)), words[4];
    int32_t to_next = (int32_t)(level->height + 2) * SGI_MASK_STRIP - SGI_MASK_STEP;
    uint32_t index[LANES];
    vstore_indices(index, strip * to_next + row * SGI_MASK_STRIP + column);
    vload_records(level->strips, index, 1, words);
    s -= vto_float(column);
    t -= vto_float(row);
    if (mask->texture.filter == SGI_FILTER_NEAREST && level == mask->levels) {
        s = vkeep(s >= 0.5f, vsplat(1.0f));
        t = vkeep(t >= 0.5f, vsplat(1.0f));
    }
    vfloat left = vlerp(vto_float(words[0] & 255), vto_float(words[3] >> 16 & 255), t);
    vfloat right = vlerp(vto_float(words[0] >> 8 & 255), vto_float(words[3] >> 24 & 255), t);
    /* A quarter of a step keeps rounding from holing a mask that is exactly at its cutoff. */
    return vlerp(left, right, s) * opacity + 0.25f >= level->cutoff;
}

#endif
