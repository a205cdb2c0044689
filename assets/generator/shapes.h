/* Modelling: shapes add triangles to the mesh in hand, in the present material and frame. */
#ifndef ASSETS_SHAPES_H
#define ASSETS_SHAPES_H

#include "materials.h"

#define V3(x, y, z) ((vec3s){{x, y, z}})
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

enum { MAX_CORNERS = 60000 }; /* of one mesh */

typedef struct corner {
    vec3s position, normal;
    vec2s uv;
    vec3s color;
} corner;

typedef struct shaper {
    corner corners[MAX_CORNERS];
    material_id materials[MAX_CORNERS / 3];
    int count; /* corners */
    material_id material;
    vec3s color;  /* multiplies the material's */
    vec3s origin; /* of the frame */
    float turn;   /* of the frame, in radians about +Y */
} shaper;

/* `quarters` of a turn: 0 keeps +Z, 1 turns it to +X. */
void shape_frame(shaper *s, vec3s origin, float quarters);

/* Counter-clockwise corners. Textures are projected along the nearest axis, so that they run on
 * from one face to the next. */
void shape_quad(shaper *s, vec3s a, vec3s b, vec3s c, vec3s d);
/* The same for a strip of a curved surface, which has one normal along da and one along bc. */
void shape_curved_quad(shaper *s, vec3s a, vec3s b, vec3s c, vec3s d, vec3s da, vec3s bc);
/* Level; it faces up if `z0 < z1`. */
void shape_floor(shaper *s, float x0, float x1, float z0, float z1, float y);
/* Upright, facing +Z. */
void shape_panel(shaper *s, float x0, float x1, float y0, float y1, float z);
void shape_box(shaper *s, vec3s low, vec3s high, float bevel);

/* Turns a profile of (radius, height), drawn from the bottom up, about the upright through `base`.
 * Sharp bends stay sharp, and so do the sides if there are at most eight. */
void shape_lathe(shaper *s, vec3s base, const vec2s *profile, int count, int sides);
void shape_ball(shaper *s, vec3s centre, float radius, int sides);
/* Pushes a profile of (z, y), drawn from the bottom up, along X. */
void shape_moulding(shaper *s, float x0, float x1, const vec2s *profile, int count);

/* A smooth surface over the unit square, which is also its texture. It faces the side from which u
 * runs right and v down. */
typedef vec3s surface_fn(const void *shape, float u, float v);
void shape_surface(shaper *s, surface_fn *at, const void *shape, int columns, int rows);
/* Along a Catmull-Rom spline through the points. */
void shape_tube(shaper *s, const vec3s *points, int count, float radius);
/* `t` runs from 0 to 1 along the spline. A closed one returns to its first point. */
vec3s spline_at(const vec3s *points, int count, bool closed, float t);

/* A round-headed opening. */
typedef struct opening {
    float centre, radius;
    float sill, spring; /* the heights of its foot, and of the start of its arch */
} opening;

/* An upright wall at z = 0, facing +Z, with openings from left to right. */
void shape_wall(shaper *s, float x0, float x1, float y0, float y1, const opening *openings,
                int count);
/* The jambs, the sill and the soffit of an opening, from z = `front` back to `back`. */
void shape_reveal(shaper *s, opening o, float front, float back);

enum { ARCH_STEPS = 22 };

/* The direction from an arch's centre to a step, from left to right. */
static inline vec3s arch_ray(int step)
{
    float angle = GLM_PIf * (float)step / ARCH_STEPS;
    return V3(-cosf(angle), step % ARCH_STEPS ? sinf(angle) : 0, 0);
}

static inline vec3s arch_point(opening o, int step, float z)
{
    return glms_vec3_add(V3(o.centre, o.spring, z), glms_vec3_scale(arch_ray(step), o.radius));
}

/* One step of the underside of an arch. */
void shape_soffit(shaper *s, opening o, int step, float front, float back);

#endif
