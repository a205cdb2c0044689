/* How far a probe counts in each direction: to the first wall or gate. A table or a column must not
 * end it, or its shadow would show as a seam on a glossy floor. So a ray goes on past an obstacle
 * if the air behind it can be seen from a few steps to the side of the probe. */
#include "bake/reflections/steps.h"
#include "lighting/openings/gates.h"

enum { LOOKOUTS = 10, MOST_OBSTACLES = 6, MOST_INSIDES = 16 };

/* In spacings: how far the lookouts stand from the probe, and how much air is tested. */
static const float LOOKOUT_DISTANCE = 0.4f, TESTED_AIR = 0.5f;
/* The reach ends half way through a solid wall, so that relief and corners lie well within it, but
 * no deeper than this share of its distance. */
static const float DEEPEST = 0.08f;

typedef struct reach_trace {
    sgi_probe_eye eye;
    sgi_reflection_probe *probe;
    float spacing;
    vec3s lookouts[LOOKOUTS];
} reach_trace;

static float distance_to_gate(const sgi_probe_eye *eye, vec3s origin, vec3s direction, float reach)
{
    sgi_crossing crossing;
    return sgi_gates_cross(eye->baking->gates, origin, direction, reach, 1, &crossing)
               ? crossing.distance
               : INFINITY;
}

static bool sees(const sgi_probe_eye *eye, vec3s from, vec3s to)
{
    const float distance = glms_vec3_distance(from, to);
    const vec3s direction = sgi_unit_or(glms_vec3_sub(to, from), (vec3s){{0.0f, 1.0f, 0.0f}});
    sgi_hit hit;
    bool blocked = eye->host == SGI_NONE
                       ? sgi_tracer_blocked(eye->baking->tracer, from, direction, distance)
                       : sgi_eye_hit(eye, from, direction, distance, false, &hit);
    return !blocked && distance_to_gate(eye, from, direction, distance) == INFINITY;
}

static bool any_lookout_sees(const reach_trace *work, vec3s direction, float distance)
{
    const vec3s point = sgi_v3_madd(work->eye.position, direction, distance);
    for (int i = 0; i < LOOKOUTS; i++)
        if (sees(&work->eye, work->lookouts[i], point))
            return true;
    return false;
}

static float distance_to_wall(const reach_trace *work, vec3s direction, float reach)
{
    const sgi_probe_eye *eye = &work->eye;
    sgi_hit hit;
    bool met = sgi_eye_hit(eye, eye->position, direction, reach, false, &hit);
    for (int obstacle = 1; met; obstacle++) {
        const float entry = hit.distance;
        float exit = entry;
        met = sgi_eye_hit(eye, eye->position, direction, INFINITY, true, &hit);
        for (int i = 0; met && i < MOST_INSIDES && sgi_tracer_is_inside(eye->baking->tracer, &hit);
             i++) {
            exit = hit.distance;
            met = sgi_eye_hit(eye, eye->position, direction, INFINITY, true, &hit);
        }
        const float air = fminf(met ? hit.distance - exit : INFINITY, TESTED_AIR * work->spacing);
        if (obstacle == MOST_OBSTACLES || !any_lookout_sees(work, direction, exit + 0.3f * air) ||
            !any_lookout_sees(work, direction, exit + 0.9f * air))
            return entry + fminf(0.5f * (exit - entry), DEEPEST * entry);
        met = met && hit.distance < reach;
    }
    return INFINITY;
}

static void row_job(void *context, uint32_t y, uint32_t worker)
{
    (void)worker;
    const reach_trace *work = context;
    for (uint32_t x = 0; x < SGI_DEPTH_SIDE; x++) {
        const vec3s vector = sgi_node_vector(x, y, SGI_DEPTH_CELLS),
                    direction = glms_vec3_normalize(vector);
        const float gate = distance_to_gate(&work->eye, work->eye.position, direction, INFINITY);
        const float wall =
            distance_to_wall(work, direction, fminf(gate, 2.0f * work->probe->range));
        work->probe->depths[y * SGI_DEPTH_SIDE + x] =
            sgi_nearness_encode(glms_vec3_norm(vector) / fminf(gate, wall)) << SGI_REACH_SHIFT;
    }
}

sgi_result sgi_reach_trace(const sgi_reflection_bake *work, uint32_t index, float share)
{
    const float golden_angle = 2.39996323f, most = LOOKOUT_DISTANCE * work->spacing, margin = 0.8f;
    reach_trace trace = {.eye = sgi_eye_of(work, index),
                         .probe = &work->baking->level->reflections.probes.at[index],
                         .spacing = work->spacing};
    for (int i = 0; i < LOOKOUTS; i++) {
        const float up = (float)(2 * i + 1) / LOOKOUTS - 1.0f, ring = sqrtf(1.0f - up * up);
        const vec3s way = {
            {ring * cosf(golden_angle * (float)i), up, ring * sinf(golden_angle * (float)i)}};
        sgi_hit hit;
        float free = sgi_eye_hit(&trace.eye, trace.eye.position, way, most / margin, false, &hit)
                         ? hit.distance
                         : most / margin;
        free = fminf(free, distance_to_gate(&trace.eye, trace.eye.position, way, free));
        trace.lookouts[i] = sgi_v3_madd(trace.eye.position, way, margin * free);
    }
    return sgi_baking_run(work->baking, share, SGI_DEPTH_SIDE, row_job, &trace);
}

bool sgi_reach_holds(const sgi_reflection_probe *probe, vec3s point)
{
    const float slack = 1.03f, unfaded = 0.8f;
    const vec3s offset = glms_vec3_sub(point, sgi_v3(probe->position));
    const float length = fabsf(offset.x) + fabsf(offset.y) + fabsf(offset.z);
    if (length < FLT_MIN)
        return true;
    if (!(glms_vec3_norm(offset) < unfaded * probe->range))
        return false;
    const vec2s at = glms_vec2_scale(sgi_octahedron_point(offset), SGI_DEPTH_CELLS);
    const uint32_t word = probe->depths[lrintf(at.y) * SGI_DEPTH_SIDE + lrintf(at.x)];
    return sgi_nearness_decode(word >> SGI_REACH_SHIFT) * length < slack;
}
