/* The packed fields of radiosity.h, each encoder with its decoder. The solver's decoders, for a
 * value in each lane, are in lanes_radiosity_codecs.h.
 *
 * These formulas are part of the file format. They call no general-purpose approximation, so that
 * improving one cannot change what a stored level means. */
#ifndef SGI_FORMAT_RADIOSITY_CODECS_H
#define SGI_FORMAT_RADIOSITY_CODECS_H

#include "base/maths.h"
#include "format/radiosity.h"

/* ---- A link's weight: an unsigned float of 4 bits of exponent and 4 of mantissa ----
 *
 * Code c is worth (1 + (c & 15) / 16) * 2 ^ (c >> 4). Codes below 16 are not written but for 0,
 * which is worth nothing. */

#define SGI_LEAST_WEIGHT 2.0f       /* code 16 */
#define SGI_LARGEST_WEIGHT 63488.0f /* code 255 */

/* The solver does not convert a code. Shifted this far, it already is the bits of a float: its
 * worth times SGI_WEIGHT_UNIT. The solver keeps radiance multiplied by SGI_WEIGHT_GAIN, so that
 * products with so small a float do not underflow. */
enum { SGI_WEIGHT_SHIFT = 19 };
#define SGI_WEIGHT_UNIT 0x1p-127
#define SGI_WEIGHT_GAIN 0x1p80f

/* The code of the nearest worth. */
static inline uint32_t sgi_weight_encode(float weight)
{
    const uint32_t one = 127u << 23, half_step = 1u << (SGI_WEIGHT_SHIFT - 1);
    if (!(weight >= 0.5f * SGI_LEAST_WEIGHT))
        return 0;
    weight = glm_clamp(weight, SGI_LEAST_WEIGHT, SGI_LARGEST_WEIGHT);
    uint32_t bits;
    memcpy(&bits, &weight, sizeof bits);
    return (bits - one + half_step) >> SGI_WEIGHT_SHIFT;
}

static inline float sgi_weight_decode(uint32_t code)
{
    uint32_t bits = code ? (127u << 23) + (code << SGI_WEIGHT_SHIFT) : 0;
    float weight;
    memcpy(&weight, &bits, sizeof weight);
    return weight;
}

/* The `scale` to store with weights whose worths add up to `sum`, so that the solver finds `total`
 * when each of their nodes has a radiance of 1. */
static inline float sgi_weight_scale(double sum, float total)
{
    return sum > 0.0 ? (float)(total / (sum * SGI_WEIGHT_UNIT * SGI_WEIGHT_GAIN)) : 0.0f;
}

/* ---- A probe's weights ----
 *
 * Lane 0 of a link is its solid angle w. Weights have no sign, so lane i, from 1 to 8, is
 * w (1 + Y_i / SGI_BASIS_BOUND) / 2 for the spherical harmonic Y_i, which stays within that bound.
 */

enum { SGI_PROBE_LANES = 9 };
#define SGI_BASIS_BOUND 0.64f
#define SGI_BASIS_CONSTANT 0.282095f /* Y_0 */

static inline float sgi_harmonic_encode(float solid_angle, float harmonic)
{
    return solid_angle * 0.5f * (1.0f + harmonic / SGI_BASIS_BOUND);
}

/* From the lanes' sums over all links to the coefficients of radiance. */
static inline void sgi_harmonics_decode(const float sums[SGI_PROBE_LANES],
                                        float coefficients[SGI_PROBE_LANES])
{
    coefficients[0] = SGI_BASIS_CONSTANT * sums[0];
    for (int i = 1; i < SGI_PROBE_LANES; i++)
        coefficients[i] = SGI_BASIS_BOUND * (2.0f * sums[i] - sums[0]);
}

/* ---- A bin of a version 1 depth map ----
 *
 * The low seven bits are the distance d to the first face that casts shadows, in radii of the
 * surfel: 11 L(d) + 11, rounded. L is log2 at powers of two and linear between them. */

enum { SGI_DEPTH_OPEN = 127 }; /* the ray left the level; also the mask of those bits */

/* In radii. `code` may have a fraction. */
static inline float sgi_depth_decode(float code)
{
    float octaves = code / 11.0f - 1.0f, whole = floorf(octaves);
    return ldexpf(1.0f + octaves - whole, (int)whole);
}

/* ---- A texel's tap: a gather point, above 8 bits of weight ----
 *
 * A texel is the weighted mean of its taps, so only the ratios of their weights matter. */

enum { SGI_TAP_WEIGHT_BITS = 8, SGI_TAP_FULL_WEIGHT = (1 << SGI_TAP_WEIGHT_BITS) - 1 };

static inline uint32_t sgi_tap_pack(uint32_t gather_point, uint32_t weight)
{
    return gather_point << SGI_TAP_WEIGHT_BITS | weight;
}

static inline uint32_t sgi_tap_gather_point(uint32_t tap)
{
    return tap >> SGI_TAP_WEIGHT_BITS;
}

static inline uint32_t sgi_tap_weight(uint32_t tap)
{
    return tap & SGI_TAP_FULL_WEIGHT;
}

#endif
