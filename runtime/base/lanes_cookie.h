/* The lookup of cookie.c, with a point in each lane. Only for *.simd.c files. */
#ifndef SGI_BASE_LANES_COOKIE_H
#define SGI_BASE_LANES_COOKIE_H

#include "base/cookie.h"
#include "base/lanes.h"

/* Where points lie in a cookie. */
typedef struct cookie_place {
    vfloat u, v;
    vfloat nearness; /* one over the depth from a spot; 1 for a directional light */
} cookie_place;

VINLINE cookie_place cookie_place_of(const sgi_punctual *light, vvec3 position)
{
    vvec3 offset = vsub3(position, vsplat3(light->position));
    vfloat nearness = light->directional ? vsplat(1.0f)
                                         : 1.0f / vmax(-vdot3(offset, vsplat3(light->toward)),
                                                       vsplat(SGI_LEAST_COOKIE_DEPTH));
    return (cookie_place){
        0.5f + vdot3(offset, vsplat3(light->axes[0])) * nearness * (0.5f / light->half_size[0]),
        0.5f - vdot3(offset, vsplat3(light->axes[1])) * nearness * (0.5f / light->half_size[1]),
        nearness};
}

/* The result lies between 0 and 1, whatever a spare lane holds. */
VINLINE vfloat cookie_wrapped(vfloat at, sgi_wrap wrap)
{
    if (wrap == SGI_WRAP_REPEAT)
        at -= vfloor(at);
    else if (wrap == SGI_WRAP_MIRROR)
        at = 1.0f - vabs(at - 2.0f * vfloor(0.5f * at) - 1.0f);
    return vsaturate(at);
}

/* The two texels of a row or a column around a coordinate. Returns the weight of the second. */
VINLINE vfloat cookie_straddle(vfloat at, bool repeats, vint size, vint pair[2])
{
    at = at * vto_float(size) - 0.5f;
    vfloat floor = vfloor(at);
    vint low = vto_int(floor), last = size - 1, first = {0};
    pair[0] = vselect_int(low < 0, repeats ? last : first, low);
    pair[1] = vselect_int(low >= last, repeats ? first : last, low + 1);
    return at - floor;
}

/* `texels` is the width of the filter, in those of the first level. */
static __attribute__((noinline, unused)) vvec3 cookie_read(const sgi_punctual *light, vfloat u,
                                                           vfloat v, vfloat texels)
{
    const sgi_cookie *cookie = light->cookie;
    const bool repeats = light->wrap == SGI_WRAP_REPEAT;
    u = cookie_wrapped(u, light->wrap);
    v = cookie_wrapped(v, light->wrap);
    vfloat lod = vclamp(vlog2_rough(texels), 0.0f, (float)cookie->last_level);
    vint level = vto_int(lod);
    vfloat coarser = lod - vto_float(level), share = 1.0f - coarser;
    vvec3 sum = vgrey3(vsplat(0.0f));
    for (int pass = vany(coarser > 0.0f) ? 2 : 1; pass > 0; pass--) {
        vint width = vmax_int(vsplat_int(cookie->width) >> level, vsplat_int(1)), x[2], y[2];
        vint height = vmax_int(vsplat_int(cookie->height) >> level, vsplat_int(1));
        vfloat across = cookie_straddle(u, repeats, width, x);
        vfloat down = cookie_straddle(v, repeats, height, y);
        vint first = vgather_int(cookie->first_texel, level);
        for (int i = 0; i < 4; i++) {
            vint texel = vgather_int(cookie->texels, first + y[i / 2] * width + x[i % 2]);
            vvec3 root = {vto_float(texel & SGI_COOKIE_ONE),
                          vto_float(texel >> SGI_COOKIE_BITS & SGI_COOKIE_ONE),
                          vto_float(texel >> 2 * SGI_COOKIE_BITS)};
            sum = vmadd3(sum, vmul3(root, root),
                         share * (i % 2 ? across : 1.0f - across) * (i / 2 ? down : 1.0f - down));
        }
        level = vmin_int(level + 1, vsplat_int(cookie->last_level));
        share = coarser;
    }
    return vscale3(sum, vsplat(1.0f / (SGI_COOKIE_ONE * SGI_COOKIE_ONE)));
}

/* The cookie's mean over `footprint` metres across the beam. The light must have one. */
VINLINE vvec3 cookie_tint(const sgi_punctual *light, vvec3 position, vfloat footprint)
{
    cookie_place place = cookie_place_of(light, position);
    float density = 0.5f * glm_max((float)light->cookie->width / light->half_size[0],
                                   (float)light->cookie->height / light->half_size[1]);
    return cookie_read(light, place.u, place.v, footprint * place.nearness * density);
}

#endif
