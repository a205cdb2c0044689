/* The doorways, windows and hatches that a moving body can shut, as a level stores them, and the
 * baked light that comes in through each. docs/doors.md describes the method.
 *
 * An opening's gate is a rectangle in the wall. Light has an inlet: the gate that
 * it crossed last, and the way in which it did. Inlet 2 i goes to the back of opening i, and inlet
 * 2 i + 1 to its front. Light that has crossed no gate has SGI_NO_INLET. */
#ifndef SGI_FORMAT_OPENINGS_H
#define SGI_FORMAT_OPENINGS_H

#include "base/maths.h"
#include "format/chunk.h"

#include <softgi/probes.h>

#define SGI_NO_INLET SGI_NONE

enum {
    /* opening_rays.h lays these out. */
    SGI_OPENING_PLANES = 64,
    SGI_OPENING_FANS = 4, /* in a plane */
    SGI_FAN_RAYS = 128,
    SGI_MAX_OPENINGS = 16384,
    SGI_MAX_INLETS = 16, /* whose light is told apart at one place, no inlet included */
    SGI_MAX_INLET_RUN = 64
};

typedef struct sgi_opening {
    float center[3];
    float axes[3][3];   /* orthonormal: the gate's longer side, its shorter one, and its normal */
    float half_size[3]; /* along them; the last holds the wall, and is 0 for a sheet */
} sgi_opening;

/* A bit for each of an opening's rays: whether it gets through with no door in the way. */
typedef struct sgi_clear_rays {
    uint8_t fans[SGI_OPENING_PLANES][SGI_OPENING_FANS][SGI_FAN_RAYS / 8];
} sgi_clear_rays;

/* A probe whose cells reach beyond an opening. The rectangle, in the gate's plane and axes, is
 * around what the probe lights only through it. */
typedef struct sgi_probe_gate {
    uint32_t probe, opening;
    float low[2], high[2];
} sgi_probe_gate;

/* The share of the baked light at one inlet that got there from another. An inlet's add up to 1. */
typedef struct sgi_inlet_feed {
    uint32_t to, from;
    float share[3];
} sgi_inlet_feed;

/* An estimate of one inlet's irradiance at both ends of a run, coded as a texel's colour is. It is
 * linear between them. In a run of one texel they are the two sides of a wall that crosses it. */
typedef struct sgi_inlet_part {
    uint32_t inlet;
    uint32_t ends[2];
} sgi_inlet_part;

/* Baked texels, next to one another in a row, of whose light some came through an opening. */
typedef struct sgi_inlet_run {
    sgi_range texels, parts;
} sgi_inlet_run;

/* A texel in or next to an opening, whose light depends on which side of it the door stands. */
typedef struct sgi_sill {
    uint32_t texel;
    sgi_range parts;
    uint32_t opening;
    float z;    /* metres in front of the gate */
    float size; /* of a texel there */
} sgi_sill;

/* What one inlet adds to a probe's baked light. A probe's parts add up to all of it. */
typedef struct sgi_probe_part {
    uint32_t probe, inlet;
    float sh[27];
} sgi_probe_part;

/* Tags start with D. A scene has `given` at most. */
#define SGI_OPENING_CHUNKS(X) \
    X(sgi_opening, given, "DGIV") /* by the user */ \
    X(sgi_opening, list, "DOPN") \
    X(sgi_clear_rays, clear, "DRAY")       /* one an opening */ \
    X(sgi_probe_gate, probe_gates, "DPGT") /* by probe */

typedef struct sgi_openings {
    SGI_OPENING_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_openings;

/* No texel is in two runs, or in a run and a sill. */
#define SGI_INLET_CHUNKS(X) \
    X(sgi_inlet_feed, feeds, "DFED") /* by `to` */ \
    X(sgi_inlet_part, parts, "DPRT") \
    X(sgi_inlet_run, runs, "DRUN")         /* by texel */ \
    X(sgi_sill, sills, "DSIL")             /* by opening */ \
    X(sgi_probe_part, probe_parts, "DPSH") /* by probe */

typedef struct sgi_inlets {
    SGI_INLET_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_inlets;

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
