/* A bounding volume hierarchy over the openings, split at the median of its longest axis. */
#include "lighting/openings/gates.h"

#include "base/boxes.h"

#include <stdlib.h>

/* Metres off a gate's plane within which a face lies in it, near the origin; and for each metre
 * from there, since floats round. */
static const float IN_PLANE = 1e-4f, IN_PLANE_PER_METRE = 1e-6f;

/* Metres by which a gate reaches into its jambs, so that no ray slips round it. */
static const float RIM = 0.01f;

typedef struct gate_key {
    float at;
    uint32_t opening;
} gate_key;

static int compare_keys(const void *left, const void *right)
{
    const gate_key *a = left, *b = right;
    if (a->at != b->at)
        return a->at < b->at ? -1 : 1;
    return (a->opening > b->opening) - (a->opening < b->opening);
}

static float plane_tolerance(const sgi_opening *opening)
{
    return IN_PLANE + IN_PLANE_PER_METRE * glms_vec3_max(glms_vec3_abs(sgi_v3(opening->center)));
}

static void build_node(sgi_gates *gates, gate_key *keys, uint32_t count)
{
    sgi_gate_node *node = &gates->nodes[gates->node_count++];
    node->bounds = sgi_box_empty();
    node->opening = count == 1 ? keys->opening : SGI_NONE;
    for (uint32_t i = 0; i < count; i++) {
        const sgi_opening *opening = &gates->openings[keys[i].opening];
        sgi_box bounds = sgi_opening_bounds(opening);
        bounds = sgi_bounds_grown(&bounds, 2.0f * RIM + plane_tolerance(opening));
        sgi_box_merge(&node->bounds, &bounds);
    }
    if (count > 1) {
        vec3s size = sgi_box_size(&node->bounds);
        int axis = size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
        for (uint32_t i = 0; i < count; i++)
            keys[i].at = gates->openings[keys[i].opening].center[axis];
        qsort(keys, count, sizeof *keys, compare_keys);
        build_node(gates, keys, count / 2);
        build_node(gates, keys + count / 2, count - count / 2);
    }
    node->end = gates->node_count;
}

bool sgi_gates_build(sgi_gates *gates, const sgi_level *level, sgi_heap *heap)
{
    uint32_t count = level->openings.list.count;
    *gates = (sgi_gates){.openings = level->openings.list.at};
    if (!count)
        return true;
    gate_key *keys = SGI_NEW(heap, gate_key, count);
    gates->nodes = SGI_NEW(heap, sgi_gate_node, 2 * (size_t)count);
    if (!keys || !gates->nodes)
        return false;
    for (uint32_t i = 0; i < count; i++)
        keys[i].opening = i;
    build_node(gates, keys, count);
    sgi_free(heap, keys);
    return true;
}

static bool ray_meets(const sgi_box *box, vec3s origin, vec3s inverse, float reach)
{
    float enters = 0.0f, leaves = reach;
    for (int i = 0; i < 3; i++) {
        float a = (box->min[i] - origin.raw[i]) * inverse.raw[i];
        float b = (box->max[i] - origin.raw[i]) * inverse.raw[i];
        enters = SGI_MAX(enters, SGI_MIN(a, b));
        leaves = SGI_MIN(leaves, SGI_MAX(a, b));
    }
    return enters <= leaves;
}

static bool is_within(const sgi_opening *opening, vec3s at)
{
    return fabsf(at.x) <= opening->half_size[0] + RIM && fabsf(at.y) <= opening->half_size[1] + RIM;
}

static bool crosses(const sgi_opening *opening, vec3s origin, vec3s direction, float reach,
                    sgi_crossing *crossing)
{
    vec3s from = sgi_opening_local(opening, origin), way = sgi_opening_turn(opening, direction);
    if (!(from.z > 0.0f ? way.z < 0.0f : way.z > 0.0f) ||
        fabsf(way.z) * reach < fabsf(from.z) + plane_tolerance(opening))
        return false;
    crossing->side = from.z > 0.0f;
    crossing->distance = -from.z / way.z;
    return is_within(opening, sgi_v3_madd(from, way, crossing->distance));
}

uint32_t sgi_gates_cross(const sgi_gates *gates, vec3s origin, vec3s direction, float reach,
                         uint32_t most, sgi_crossing *crossings)
{
    const float least = 1e-18f; /* keeps products finite, or at least numbers */
    vec3s inverse;
    for (int i = 0; i < 3; i++)
        inverse.raw[i] = 1.0f / (fabsf(direction.raw[i]) > least ? direction.raw[i] : least);
    uint32_t count = 0;
    for (uint32_t at = 0; at < gates->node_count;) {
        const sgi_gate_node *node = &gates->nodes[at];
        bool meets = ray_meets(&node->bounds, origin, inverse, reach);
        at = meets ? at + 1 : node->end;
        sgi_crossing found = {.opening = node->opening};
        if (!meets || found.opening == SGI_NONE ||
            !crosses(&gates->openings[found.opening], origin, direction, reach, &found))
            continue;
        uint32_t place = count;
        for (; place > 0 && crossings[place - 1].distance > found.distance; place--)
            if (place < most)
                crossings[place] = crossings[place - 1];
        if (place < most)
            crossings[place] = found;
        count += count < most;
    }
    return count;
}

uint32_t sgi_gates_touch(const sgi_gates *gates, const sgi_box *box, uint32_t *cursor)
{
    while (*cursor < gates->node_count) {
        const sgi_gate_node *node = &gates->nodes[*cursor];
        bool touches = sgi_bounds_touch(&node->bounds, box);
        *cursor = touches ? *cursor + 1 : node->end;
        if (touches && node->opening != SGI_NONE)
            return node->opening;
    }
    return SGI_NONE;
}

bool sgi_gates_part(const sgi_gates *gates, vec3s a, vec3s b)
{
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, a);
    sgi_box_add(&box, b);
    for (uint32_t cursor = 0, i; (i = sgi_gates_touch(gates, &box, &cursor)) != SGI_NONE;) {
        const sgi_opening *opening = &gates->openings[i];
        vec3s from = sgi_opening_local(opening, a), to = sgi_opening_local(opening, b);
        if ((from.z > 0.0f) != (to.z > 0.0f) &&
            is_within(opening, glms_vec3_lerp(from, to, from.z / (from.z - to.z))))
            return true;
    }
    return false;
}
