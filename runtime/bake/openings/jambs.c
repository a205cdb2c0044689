#include "bake/openings/jambs.h"

#include "bake/openings/holes.h"

/* Metres. */
static const float THINNEST = 0.04f, THICKEST = 1.25f, SHORTEST = 0.5f, WIDEST_GAP = 4.0f;

/* A wall, and no pillar or table leg. It may end in a corner on one side. */
static bool wall_goes_on(const sgi_tracer *tracer, const sgi_opening *hole)
{
    const float beyond[] = {0.15f, 0.45f, 0.8f};
    float depth = hole->half_size[2] + 0.1f;
    int solid = 0;
    for (size_t i = 0; i < 2 * SGI_COUNT_OF(beyond); i++) {
        float x = (i % 2 ? 1.0f : -1.0f) * (hole->half_size[0] + beyond[i / 2]);
        vec3s back = sgi_opening_point(hole, (vec3s){{x, 0.0f, -depth}});
        vec3s front = sgi_opening_point(hole, (vec3s){{x, 0.0f, depth}});
        solid += !sgi_way_is_clear(tracer, back, front);
    }
    return solid >= 5;
}

bool sgi_jamb_find_hole(const sgi_tracer *tracer, uint32_t renderer, uint32_t triangle,
                        sgi_opening *hole)
{
    vec3s corners[3], edges[3];
    sgi_tracer_corners(tracer, renderer, triangle, corners);
    int least = 0;
    for (int i = 0; i < 3; i++) {
        edges[i] = glms_vec3_sub(corners[(i + 1) % 3], corners[i]);
        least = glms_vec3_norm2(edges[i]) < glms_vec3_norm2(edges[least]) ? i : least;
    }
    float depth = glms_vec3_norm(edges[least]);
    if (depth < THINNEST || depth > THICKEST ||
        glms_vec3_norm(glms_vec3_cross(edges[0], edges[1])) < depth * fmaxf(SHORTEST, 1.5f * depth))
        return false;
    sgi_hit hit = {.renderer = renderer, .triangle = triangle, .u = 1.0f / 3, .v = 1.0f / 3};
    sgi_hit_point jamb = sgi_tracer_point(tracer, &hit);
    vec3s through = glms_vec3_divs(edges[least], depth);
    vec3s middle = glms_vec3_center(corners[least], corners[(least + 1) % 3]);
    vec3s from = sgi_v3_madd(jamb.position, through,
                             glms_vec3_dot(glms_vec3_sub(middle, jamb.position), through));
    from = sgi_tracer_lift(tracer, from, jamb.face_normal);
    if (!sgi_tracer_hit(tracer, from, jamb.face_normal, WIDEST_GAP, &hit) ||
        sgi_tracer_is_inside(tracer, &hit))
        return false;
    *hole = (sgi_opening){.half_size = {0.5f * hit.distance, 0.5f * hit.distance, 0.5f * depth}};
    sgi_v3_store(hole->center, sgi_v3_madd(from, jamb.face_normal, 0.5f * hit.distance));
    sgi_v3_store(hole->axes[0], jamb.face_normal);
    sgi_v3_store(hole->axes[1], glms_vec3_cross(through, jamb.face_normal));
    sgi_v3_store(hole->axes[2], through);
    return wall_goes_on(tracer, hole);
}
