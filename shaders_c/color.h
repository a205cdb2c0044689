/* Colour: the sRGB curves, tone mapping and dither. */
#ifndef SGI_SHADERS_COLOR_H
#define SGI_SHADERS_COLOR_H

#include "base/lanes_color.h"

/* A least-squares fit, within an 8-bit step, and 0.5% from a fifth up. */
VINLINE vfloat srgb_decode(vfloat x)
{
    return x * (0.059389f + x * (0.302890f + x * (1.336274f + x * (-1.150441f + x * 0.451972f))));
}

/* The same within half a step, so that each byte of pixel art comes back as it was. */
VINLINE vvec3 srgb_decode_bytes(vvec3 x)
{
    return vmax3((vvec3){srgb_decode(x.x), srgb_decode(x.y), srgb_decode(x.z)},
                 vscale3(x, vsplat(1.0f / 12.92f)));
}

/* The inverse: a fit in x and its square and fourth roots. For x from 0 to 1. */
VINLINE vfloat srgb_encode(vfloat x)
{
    vfloat above = vmax(x, vsplat(0.0031308f)), per_root = vrsqrt_rough(above);
    vfloat curve = above * (0.8342283f * per_root - 0.0565965f) +
                   (0.2989761f * vrsqrt_rough(per_root) - 0.0773313f);
    return vmin(x * 12.92f, curve);
}

/* A film-like curve: middle grey stays at 0.18, a mild toe keeps bounce light readable, and a long
 * shoulder holds sunlit surfaces five stops above it. */
VINLINE vfloat tone_curve(vfloat x)
{
    return x * (x + 0.07f) * vrcp_rough(x * (x + 0.62f) + 0.106f);
}

/* Exposed radiance, whatever its value, to 0..1. A little of the luminance leaks into each channel,
 * so that a very bright colour burns out to white. */
VINLINE vvec3 tone_map(vvec3 color)
{
    const float leak = 0.02f, brightest = 1e4f;
    color = (vvec3){vclamp(color.x, 0.0f, brightest), vclamp(color.y, 0.0f, brightest),
                    vclamp(color.z, 0.0f, brightest)};
    color = vlerp3(color, vgrey3(luminance(color)), vsplat(leak));
    return (vvec3){tone_curve(color.x), tone_curve(color.y), tone_curve(color.z)};
}

/* Dither is Roberts's R2 sequence (2018): evenly spread over any small patch. A pixel's place in it
 * is linear in its coordinates. */
static inline float dither_place(float x, float y)
{
    return x * 0.7548777f + y * 0.5698403f;
}

/* From 0 to 1. */
VINLINE vfloat dither_noise(vfloat place)
{
    return place - vfloor(place);
}

/* sRGB from 0 to 1, to three bytes with x lowest. `rounding` is from 0 to 1. */
VINLINE vint pack_bytes(vvec3 color, vfloat rounding)
{
    const vfloat top = vsplat(255.0f);
    return vto_int(vmin(color.x * top + rounding, top)) |
           vto_int(vmin(color.y * top + rounding, top)) << 8 |
           vto_int(vmin(color.z * top + rounding, top)) << 16;
}

#endif
