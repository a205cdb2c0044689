/* Scalar maths: cglm's struct API, and the bridge to the plain floats that are stored and shared.
 * cglm's vec4 and mat4 change alignment with compiler flags, so keep them in local variables. */
#ifndef SGI_BASE_MATHS_H
#define SGI_BASE_MATHS_H

#include "base/types.h"

#include <cglm/struct/affine.h>
#include <cglm/struct/mat3.h>
#include <cglm/struct/mat4.h>
#include <cglm/struct/vec2.h>
#include <cglm/struct/vec3.h>
#include <float.h>
#include <math.h>
#include <string.h>

static inline vec3s sgi_v3(const float v[3])
{
    return (vec3s){{v[0], v[1], v[2]}};
}

static inline void sgi_v3_store(float out[3], vec3s v)
{
    memcpy(out, v.raw, sizeof v.raw);
}

/* a + b s */
static inline vec3s sgi_v3_madd(vec3s a, vec3s b, float s)
{
    return glms_vec3_add(a, glms_vec3_scale(b, s));
}

/* Copes with vectors whose squared length overflows or vanishes. */
static inline vec3s sgi_unit_or(vec3s vector, vec3s fallback)
{
    float length2 = glms_vec3_norm2(vector);
    if (length2 > 1e-30f && length2 < 1e30f)
        return glms_vec3_scale(vector, 1.0f / sqrtf(length2));
    float largest = glms_vec3_max(glms_vec3_abs(vector));
    if (!(largest >= FLT_MIN && largest <= FLT_MAX))
        return fallback;
    return glms_vec3_normalize(glms_vec3_divs(vector, largest));
}

/* Two unit vectors that make a right-handed basis with a unit `axis`. Duff et al., "Building an
 * Orthonormal Basis, Revisited" (2017). They turn smoothly while the axis's z keeps its sign. */
static inline void sgi_basis_around(vec3s axis, vec3s across[2])
{
    float sign = copysignf(1.0f, axis.z);
    float a = -1.0f / (sign + axis.z), b = axis.x * axis.y * a;
    across[0] = (vec3s){{1.0f + sign * axis.x * axis.x * a, sign * b, -sign * axis.x}};
    across[1] = (vec3s){{b, sign + axis.y * axis.y * a, -axis.y}};
}

static inline float sgi_triangle_area(const vec3s corners[3])
{
    vec3s twice = glms_vec3_cross(glms_vec3_sub(corners[1], corners[0]),
                                  glms_vec3_sub(corners[2], corners[0]));
    return 0.5f * glms_vec3_dot(twice, sgi_unit_or(twice, glms_vec3_zero()));
}

static inline mat4s sgi_m4(const float m[16])
{
    mat4s result;
    memcpy(result.raw, m, sizeof result.raw);
    return result;
}

static inline void sgi_m4_store(float out[16], mat4s m)
{
    memcpy(out, m.raw, sizeof m.raw);
}

static inline vec3s sgi_m4_point(mat4s m, vec3s point)
{
    return glms_mat4_mulv3(m, point, 1.0f);
}

/* A mirroring transform reverses the winding of front faces. */
static inline bool sgi_m4_mirrors(mat4s m)
{
    return glms_mat3_det(glms_mat4_pick3(m)) < 0.0f;
}

/* Transforms normals as the inverse transpose does, up to their length, and never divides. */
static inline mat3s sgi_m4_normal_matrix(mat4s m)
{
    mat3s linear = glms_mat4_pick3(m);
    float sign = sgi_m4_mirrors(m) ? -1.0f : 1.0f;
    mat3s cofactors;
    for (int i = 0; i < 3; i++)
        cofactors.col[i] = glms_vec3_scale(
            glms_vec3_cross(linear.col[(i + 1) % 3], linear.col[(i + 2) % 3]), sign);
    return cofactors;
}

static inline float sgi_luminance(vec3s color)
{
    return glms_vec3_dot(color, (vec3s){{0.2126f, 0.7152f, 0.0722f}});
}

static inline sgi_box sgi_box_empty(void)
{
    return (sgi_box){{FLT_MAX, FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX, -FLT_MAX}};
}

static inline bool sgi_box_is_empty(const sgi_box *box)
{
    return box->min[0] > box->max[0];
}

static inline void sgi_box_add(sgi_box *box, vec3s point)
{
    sgi_v3_store(box->min, glms_vec3_minv(sgi_v3(box->min), point));
    sgi_v3_store(box->max, glms_vec3_maxv(sgi_v3(box->max), point));
}

static inline void sgi_box_merge(sgi_box *box, const sgi_box *other)
{
    sgi_v3_store(box->min, glms_vec3_minv(sgi_v3(box->min), sgi_v3(other->min)));
    sgi_v3_store(box->max, glms_vec3_maxv(sgi_v3(box->max), sgi_v3(other->max)));
}

static inline vec3s sgi_box_center(const sgi_box *box)
{
    return glms_vec3_center(sgi_v3(box->min), sgi_v3(box->max));
}

static inline vec3s sgi_box_size(const sgi_box *box)
{
    return sgi_box_is_empty(box) ? glms_vec3_zero()
                                 : glms_vec3_sub(sgi_v3(box->max), sgi_v3(box->min));
}

/* Bits 0, 1 and 2 of `corner` choose the maximum in x, y and z. */
static inline vec3s sgi_box_corner(const sgi_box *box, int corner)
{
    return (vec3s){{(corner & 1 ? box->max : box->min)[0], (corner & 2 ? box->max : box->min)[1],
                    (corner & 4 ? box->max : box->min)[2]}};
}

static inline sgi_box sgi_box_transform(const sgi_box *box, mat4s m)
{
    sgi_box result = sgi_box_empty();
    for (int corner = 0; corner < 8 && !sgi_box_is_empty(box); corner++)
        sgi_box_add(&result, sgi_m4_point(m, sgi_box_corner(box, corner)));
    return result;
}

#endif
