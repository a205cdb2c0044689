/* Between the API's arrays and cglm's vectors. */
#ifndef VIEWER_VECTORS_H
#define VIEWER_VECTORS_H

#include <cglm/struct.h>
#include <string.h>

#define VEC_UP ((vec3s){{0, 1, 0}})

static inline vec3s vec_load(const float v[3])
{
    return (vec3s){{v[0], v[1], v[2]}};
}

static inline void vec_store(float out[3], vec3s v)
{
    memcpy(out, v.raw, sizeof v.raw);
}

/* a + b * amount */
static inline vec3s vec_along(vec3s a, vec3s b, float amount)
{
    return glms_vec3_add(a, glms_vec3_scale(b, amount));
}

/* Radians. An azimuth of 0 is toward -Z, and it grows toward +X. */
typedef struct bearing {
    float azimuth, elevation;
} bearing;

static inline bearing bearing_of(vec3s v)
{
    return (bearing){atan2f(v.x, -v.z), atan2f(v.y, hypotf(v.x, v.z))};
}

static inline vec3s bearing_vector(bearing b)
{
    float level = cosf(b.elevation);
    return (vec3s){{level * sinf(b.azimuth), sinf(b.elevation), -level * cosf(b.azimuth)}};
}

#endif
