/* Octahedral maps of directions, with +Y in the middle of the square, for the sky's cells. After
 * Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors". */
#ifndef SGI_FORMAT_OCTAHEDRAL_H
#define SGI_FORMAT_OCTAHEDRAL_H

#include "base/maths.h"
#include "format/radiosity.h"

/* Mirrors a point of the lower hemisphere into the corners of the square, and back. */
static inline vec2s sgi_octahedron_fold(vec2s p)
{
    return (vec2s){{copysignf(1.0f - fabsf(p.y), p.x), copysignf(1.0f - fabsf(p.x), p.y)}};
}

/* To the square from 0 to 1. */
static inline vec2s sgi_octahedron_point(vec3s direction)
{
    float scale = 1.0f / (fabsf(direction.x) + fabsf(direction.y) + fabsf(direction.z));
    vec2s p = {{direction.x * scale, direction.z * scale}};
    if (direction.y < 0.0f)
        p = sgi_octahedron_fold(p);
    return (vec2s){{0.5f * p.x + 0.5f, 0.5f * p.y + 0.5f}};
}

/* The point on the octahedron itself, which is not of unit length. */
static inline vec3s sgi_octahedron_vector(float u, float v)
{
    vec2s p = {{2.0f * u - 1.0f, 2.0f * v - 1.0f}};
    float up = 1.0f - fabsf(p.x) - fabsf(p.y);
    if (up < 0.0f)
        p = sgi_octahedron_fold(p);
    return (vec3s){{p.x, up, p.y}};
}

static inline uint32_t sgi_sky_cell(vec3s direction)
{
    vec2s p = glms_vec2_scale(sgi_octahedron_point(direction), SGI_SKY_SIDE);
    return SGI_MIN((uint32_t)p.y, SGI_SKY_SIDE - 1u) * SGI_SKY_SIDE +
           SGI_MIN((uint32_t)p.x, SGI_SKY_SIDE - 1u);
}

/* In steradians, from the length of a vector to the cell. The octahedron's square is 2 by 2, and a
 * piece of it at a distance r fills its area / r^3. */
static inline float sgi_sky_cell_angle(float length)
{
    return 4.0f / (SGI_SKY_CELLS * length * length * length);
}

static inline vec3s sgi_sky_cell_vector(uint32_t cell)
{
    uint32_t row = cell / SGI_SKY_SIDE, column = cell % SGI_SKY_SIDE;
    return sgi_octahedron_vector(((float)column + 0.5f) / SGI_SKY_SIDE,
                                 ((float)row + 0.5f) / SGI_SKY_SIDE);
}

#endif
