/* The doorways, windows and hatches that a moving body can shut, as a level stores them, and the
 * baked light that comes in through each. docs/doors.md describes the method.
 *
 * An opening's gate is the rectangle half way through the wall. Light has an inlet: the gate that
 * it crossed last, and the way in which it did. Inlet 2 i goes to the back of opening i, and inlet
 * 2 i + 1 to its front. Light that has crossed no gate has SGI_NO_INLET. */
#ifndef SGI_FORMAT_OPENINGS_H
#define SGI_FORMAT_OPENINGS_H

#include "base/maths.h"
#include "format/chunk.h"

#define SGI_NO_INLET SGI_NONE

enum {
    /* opening_rays.h lays these out. */
    SGI_OPENING_PLANES = 64,
    SGI_OPENING_FANS = 4, /* in a plane */
    SGI_FAN_RAYS = 128,
    SGI_MAX_OPENINGS = 16384
};

typedef struct sgi_opening {
    float center[3];
    float axes[3][3];   /* orthonormal: the gate's longer side, its shorter one, and its normal */
    float half_size[3]; /* along them; the last is that of the wall, and 0 for a sheet */
} sgi_opening;

/* A bit for each of an opening's rays: whether it gets through with no door in the way. */
typedef struct sgi_clear_rays {
    uint8_t fans[SGI_OPENING_PLANES][SGI_OPENING_FANS][SGI_FAN_RAYS / 8];
} sgi_clear_rays;

/* Tags start with D. A scene has `given` at most. */
#define SGI_OPENING_CHUNKS(X) \
    X(sgi_opening, given, "DGIV") /* by the user */ \
    X(sgi_opening, list, "DOPN") \
    X(sgi_clear_rays, clear, "DRAY") /* one an opening */

typedef struct sgi_openings {
    SGI_OPENING_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_openings;

sgi_result sgi_openings_validate(const sgi_level *level, sgi_error *error);

/* A vector in the opening's axes. */
static inline vec3s sgi_opening_turn(const sgi_opening *opening, vec3s vector)
{
    return (vec3s){{glms_vec3_dot(sgi_v3(opening->axes[0]), vector),
                    glms_vec3_dot(sgi_v3(opening->axes[1]), vector),
                    glms_vec3_dot(sgi_v3(opening->axes[2]), vector)}};
}

/* A point in the opening's space, where z is the distance in front of the gate. */
static inline vec3s sgi_opening_local(const sgi_opening *opening, vec3s point)
{
    return sgi_opening_turn(opening, glms_vec3_sub(point, sgi_v3(opening->center)));
}

/* These two go the other way. */
static inline vec3s sgi_opening_vector(const sgi_opening *opening, vec3s local)
{
    vec3s vector = glms_vec3_scale(sgi_v3(opening->axes[0]), local.x);
    vector = sgi_v3_madd(vector, sgi_v3(opening->axes[1]), local.y);
    return sgi_v3_madd(vector, sgi_v3(opening->axes[2]), local.z);
}

static inline vec3s sgi_opening_point(const sgi_opening *opening, vec3s local)
{
    return glms_vec3_add(sgi_v3(opening->center), sgi_opening_vector(opening, local));
}

/* In the world, with the wall's depth. */
static inline sgi_box sgi_opening_bounds(const sgi_opening *opening)
{
    sgi_box box;
    for (int i = 0; i < 3; i++) {
        float half = 0.0f;
        for (int axis = 0; axis < 3; axis++)
            half += fabsf(opening->axes[axis][i]) * opening->half_size[axis];
        box.min[i] = opening->center[i] - half;
        box.max[i] = opening->center[i] + half;
    }
    return box;
}

#endif
