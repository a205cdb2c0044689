#include "shapes.h"

#include <stdio.h>
#include <stdlib.h>

#define SMOOTH_COSINE 0.72f /* a profile that bends by less than about 45 degrees is smooth */
#define LEAST_AREA 1e-8f

void shape_frame(shaper *s, vec3s origin, float quarters)
{
    s->origin = origin;
    s->turn = quarters * GLM_PI_2f;
}

static vec3s turned(vec3s v, float angle)
{
    return V3(v.x * cosf(angle) + v.z * sinf(angle), v.y, v.z * cosf(angle) - v.x * sinf(angle));
}

/* To a grid, so that faces which reach a point by different sums do meet there. */
static vec3s snapped(vec3s v)
{
    const float steps = 4000;
    for (int i = 0; i < 3; i++)
        v.raw[i] = roundf(v.raw[i] * steps + 0.25f) / steps + 0.0f;
    return v;
}

static corner placed(const shaper *s, vec3s position, vec3s normal, float u, float v)
{
    return (corner){snapped(glms_vec3_add(turned(position, s->turn), s->origin)),
                    snapped(glms_vec3_normalize(turned(normal, s->turn))),
                    {{u, v}},
                    s->color};
}

static void add_triangle(shaper *s, corner a, corner b, corner c)
{
    vec3s area = glms_vec3_cross(glms_vec3_sub(b.position, a.position),
                                 glms_vec3_sub(c.position, a.position));
    if (glms_vec3_norm(area) < LEAST_AREA)
        return;
    if (s->count + 3 > MAX_CORNERS) {
        fputs("a mesh of the bundled scene has too many triangles\n", stderr);
        exit(EXIT_FAILURE);
    }
    s->materials[s->count / 3] = s->material;
    s->corners[s->count++] = a;
    s->corners[s->count++] = b;
    s->corners[s->count++] = c;
}

static void add_quad(shaper *s, const corner c[4])
{
    add_triangle(s, c[0], c[1], c[2]);
    add_triangle(s, c[0], c[2], c[3]);
}

static vec3s quad_normal(vec3s a, vec3s b, vec3s c, vec3s d)
{
    return glms_vec3_cross(glms_vec3_sub(c, a), glms_vec3_sub(d, b));
}

void shape_curved_quad(shaper *s, vec3s a, vec3s b, vec3s c, vec3s d, vec3s da, vec3s bc)
{
    corner corners[] = {placed(s, a, da, 0, 0), placed(s, b, bc, 0, 0), placed(s, c, bc, 0, 0),
                        placed(s, d, da, 0, 0)};
    vec3s n = turned(quad_normal(a, b, c, d), s->turn);
    for (int i = 0; i < 4; i++) {
        vec3s p = glms_vec3_divs(corners[i].position, material_of(s->material)->metres);
        corners[i].uv = fabsf(n.y) > fmaxf(fabsf(n.x), fabsf(n.z))
                            ? (vec2s){{p.x, p.z}}
                            : (vec2s){{fabsf(n.x) > fabsf(n.z) ? p.z : p.x, -p.y}};
    }
    add_quad(s, corners);
}

void shape_quad(shaper *s, vec3s a, vec3s b, vec3s c, vec3s d)
{
    vec3s normal = quad_normal(a, b, c, d);
    shape_curved_quad(s, a, b, c, d, normal, normal);
}

void shape_floor(shaper *s, float x0, float x1, float z0, float z1, float y)
{
    shape_quad(s, V3(x0, y, z1), V3(x1, y, z1), V3(x1, y, z0), V3(x0, y, z0));
}

void shape_panel(shaper *s, float x0, float x1, float y0, float y1, float z)
{
    shape_quad(s, V3(x0, y0, z), V3(x1, y0, z), V3(x1, y1, z), V3(x0, y1, z));
}

/* The corner of a box's rim at a height, drawn in by `inset`. */
static vec3s rim(vec3s low, vec3s high, int index, float inset, float y)
{
    bool right = index % 4 == 1 || index % 4 == 2, front = index % 4 < 2;
    return V3(right ? high.x - inset : low.x + inset, y, front ? high.z - inset : low.z + inset);
}

/* The level edges are bevelled. One that stands on the ground has no underside. */
void shape_box(shaper *s, vec3s low, vec3s high, float bevel)
{
    bool grounded = low.y + s->origin.y == 0;
    float heights[] = {low.y, grounded ? low.y : low.y + bevel, high.y - bevel, high.y};
    float insets[] = {grounded ? 0 : bevel, 0, 0, bevel};
    for (int band = 0; band < 3; band++)
        for (int i = 0; i < 4; i++)
            shape_quad(s, rim(low, high, i, insets[band], heights[band]),
                       rim(low, high, i + 1, insets[band], heights[band]),
                       rim(low, high, i + 1, insets[band + 1], heights[band + 1]),
                       rim(low, high, i, insets[band + 1], heights[band + 1]));
    shape_floor(s, low.x + bevel, high.x - bevel, low.z + bevel, high.z - bevel, high.y);
    if (!grounded)
        shape_floor(s, low.x + bevel, high.x - bevel, high.z - bevel, low.z + bevel, low.y);
}

static vec2s segment_normal(const vec2s *profile, int segment)
{
    vec2s along = glms_vec2_normalize(glms_vec2_sub(profile[segment + 1], profile[segment]));
    return (vec2s){{along.y, -along.x}};
}

/* At one end of a segment: 0 or 1. */
static vec2s profile_normal(const vec2s *profile, int count, int segment, int end)
{
    int neighbor = end ? segment + 1 : segment - 1;
    vec2s own = segment_normal(profile, segment);
    if (neighbor < 0 || neighbor >= count - 1)
        return own;
    vec2s other = segment_normal(profile, neighbor);
    return glms_vec2_dot(own, other) > SMOOTH_COSINE ? glms_vec2_add(own, other) : own;
}

void shape_lathe(shaper *s, vec3s base, const vec2s *profile, int count, int sides)
{
    float metres = material_of(s->material)->metres, step = 2 * GLM_PIf / (float)sides, widest = 0;
    for (int i = 0; i < count; i++)
        widest = fmaxf(widest, profile[i].x);
    float repeats = fmaxf(roundf(2 * GLM_PIf * widest / metres), 1), length = profile[0].y;
    for (int i = 0; i + 1 < count; i++) {
        float lengths[] = {length, length + glms_vec2_distance(profile[i], profile[i + 1])};
        for (int side = 0; side < sides; side++) {
            corner corners[4];
            for (int k = 0; k < 4; k++) {
                int end = k / 2, around = side + (k == 1 || k == 2);
                float angle = ((float)(around % sides) + 0.5f) * step;
                vec2s p = profile[i + end], n = profile_normal(profile, count, i, end);
                vec3s normal =
                    turned(V3(0, n.y, n.x), sides > 8 ? angle : (float)(side + 1) * step);
                corners[k] = placed(s, glms_vec3_add(base, turned(V3(0, p.y, p.x), angle)), normal,
                                    repeats * (float)around / (float)sides, -lengths[end] / metres);
            }
            add_quad(s, corners);
        }
        length = lengths[1];
    }
}

void shape_ball(shaper *s, vec3s centre, float radius, int sides)
{
    vec2s profile[33];
    int rings = sides / 2 < COUNT(profile) ? sides / 2 : COUNT(profile) - 1;
    for (int i = 0; i <= rings; i++) {
        float angle = GLM_PIf * (float)i / (float)rings;
        profile[i] = (vec2s){{radius * sinf(angle), -radius * cosf(angle)}};
    }
    shape_lathe(s, centre, profile, rings + 1, sides);
}

void shape_moulding(shaper *s, float x0, float x1, const vec2s *profile, int count)
{
    for (int i = 0; i + 1 < count; i++) {
        vec2s a = profile[i], b = profile[i + 1];
        vec2s na = profile_normal(profile, count, i, 0), nb = profile_normal(profile, count, i, 1);
        shape_curved_quad(s, V3(x1, a.y, a.x), V3(x1, b.y, b.x), V3(x0, b.y, b.x), V3(x0, a.y, a.x),
                          V3(0, na.y, na.x), V3(0, nb.y, nb.x));
    }
}

void shape_surface(shaper *s, surface_fn *at, const void *shape, int columns, int rows)
{
    const float nudge = 1e-3f;
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            corner corners[4];
            for (int k = 0; k < 4; k++) {
                float u = (float)(column + (k == 1 || k == 2)) / (float)columns;
                float v = (float)(row + (k < 2)) / (float)rows;
                vec3s right = glms_vec3_sub(at(shape, u + nudge, v), at(shape, u - nudge, v));
                vec3s up = glms_vec3_sub(at(shape, u, v - nudge), at(shape, u, v + nudge));
                vec3s normal = glms_vec3_cross(glms_vec3_normalize(right), glms_vec3_normalize(up));
                corners[k] = placed(s, at(shape, u, v), normal, u, v);
            }
            add_quad(s, corners);
        }
    }
}

vec3s spline_at(const vec3s *points, int count, bool closed, float t)
{
    int spans = closed ? count : count - 1;
    int span = (int)glm_clamp(floorf(t * (float)spans), 0, (float)(spans - 1));
    vec3s p[4], result;
    for (int k = 0; k < 4; k++) {
        int i = span + k - 1;
        p[k] = points[closed ? (i + count) % count : i < 0 ? 0 : i >= count ? count - 1 : i];
    }
    for (int c = 0; c < 3; c++)
        result.raw[c] = glm_hermite(t * (float)spans - (float)span, p[1].raw[c],
                                    (p[2].raw[c] - p[0].raw[c]) / 2,
                                    (p[3].raw[c] - p[1].raw[c]) / 2, p[2].raw[c]);
    return result;
}

typedef struct tube {
    const vec3s *points;
    int count;
    float radius;
} tube;

/* No tube of the scene runs along Z, which can therefore steady its frame. */
static vec3s tube_at(const void *shape, float u, float v)
{
    const tube *t = shape;
    vec3s centre = spline_at(t->points, t->count, false, v);
    vec3s along = glms_vec3_sub(spline_at(t->points, t->count, false, v + 0.01f),
                                spline_at(t->points, t->count, false, v - 0.01f));
    vec3s side = glms_vec3_normalize(glms_vec3_cross(along, V3(0, 0, 1)));
    vec3s out = glms_vec3_rotate(side, -2 * GLM_PIf * u, along);
    return glms_vec3_add(centre, glms_vec3_scale(out, t->radius));
}

void shape_tube(shaper *s, const vec3s *points, int count, float radius)
{
    shape_surface(s, tube_at, &(tube){points, count, radius}, 6, count > 2 ? 3 * (count - 1) : 1);
}

void shape_wall(shaper *s, float x0, float x1, float y0, float y1, const opening *openings,
                int count)
{
    for (const opening *o = openings; count-- > 0; o++) {
        shape_panel(s, x0, o->centre - o->radius, y0, y1, 0);
        x0 = o->centre + o->radius;
        if (o->sill > y0)
            shape_panel(s, o->centre - o->radius, x0, y0, fminf(o->sill, y1), 0);
        for (int i = 0; i < ARCH_STEPS && o->spring < y1; i++) {
            vec3s a = arch_point(*o, i, 0), b = arch_point(*o, i + 1, 0);
            shape_quad(s, a, b, V3(b.x, y1, 0), V3(a.x, y1, 0));
        }
    }
    shape_panel(s, x0, x1, y0, y1, 0);
}

void shape_soffit(shaper *s, opening o, int step, float front, float back)
{
    shape_curved_quad(s, arch_point(o, step, back), arch_point(o, step + 1, back),
                      arch_point(o, step + 1, front), arch_point(o, step, front),
                      glms_vec3_negate(arch_ray(step)), glms_vec3_negate(arch_ray(step + 1)));
}

void shape_reveal(shaper *s, opening o, float front, float back)
{
    float left = o.centre - o.radius, right = o.centre + o.radius;
    shape_quad(s, V3(left, o.sill, front), V3(left, o.sill, back), V3(left, o.spring, back),
               V3(left, o.spring, front));
    shape_quad(s, V3(right, o.sill, back), V3(right, o.sill, front), V3(right, o.spring, front),
               V3(right, o.spring, back));
    shape_floor(s, left, right, back, front, o.sill);
    for (int i = 0; i < ARCH_STEPS; i++)
        shape_soffit(s, o, i, front, back);
}
