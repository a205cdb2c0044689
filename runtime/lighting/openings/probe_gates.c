/* What doors leave of a probe's weight at a place. The weight is cut by the open share where the
 * door lies between the two, over a distance that shrinks to the door's thickness as it shuts.
 * Close to a leaf it is cut entirely on the leaf's other side, however far open the door is, so
 * that each face keeps the light of its own side.
 *
 * That needs a probe of that side among the four, which a door that stands off the gate may not
 * have. So a lookup next to a door is first moved toward the probe before its opening. */
#include "lighting/openings/probe_gates.h"

#include "base/boxes.h"
#include "format/opening_rays.h"

/* Metres over which light changes: in a doorway that is wide open; beside what a probe lights only
 * through it; off a leaf's edge; and off its face. */
static const float THROUGH_DOORWAY = 0.5f, BESIDE_ROOM = 0.5f, OFF_EDGE = 0.3f, OFF_FACE = 0.5f;
/* Metres: the least half thickness of a door; and the distance from a leaf's plane at which a probe
 * is plainly on one side. */
static const float THINNEST = 0.004f, PLAINLY_ASIDE = 0.15f;
/* What a shut door and a leaf leave, for a place that has no other probe. A wall leaves more than
 * a door does, so a door's face takes no light from beyond it even then. */
static const float LEFT_BY_DOOR = 0x1p-30f, LEFT_BY_LEAF = 0x1p-14f;

/* Metres from a leaf within which a lookup is taken to be for its surface. */
static const float OFF_SURFACE = 0.05f;
/* Cosines between a leaf and its opening; and an open share. */
static const float ASKEW = 0.8f, IN_LINE = 0.96f, NEARLY_SHUT = 0.05f;

/* Where the baker puts a probe. */
static vec3s forecourt(const sgi_opening *opening, bool front)
{
    float z = opening->half_size[2] + SGI_BEFORE_OPENING;
    return sgi_opening_point(opening, (vec3s){{0.0f, 0.0f, front ? z : -z}});
}

static float distance_outside(vec3s at, const float low[2], const float high[2])
{
    float x = fmaxf(fmaxf(low[0] - at.x, at.x - high[0]), 0.0f);
    float y = fmaxf(fmaxf(low[1] - at.y, at.y - high[1]), 0.0f);
    return sqrtf(x * x + y * y);
}

static float leaf_factor(const sgi_door_leaf *leaf, vec3s probe, vec3s place)
{
    const float *half = leaf->box.half_size;
    vec3s at = sgi_opening_local(&leaf->box, place);
    float outside = distance_outside(at, (const float[2]){-half[0], -half[1]}, half);
    float off_face = fabsf(at.z) - half[2];
    if (outside >= OFF_EDGE || off_face >= OFF_FACE)
        return 1.0f;
    float probe_z = sgi_opening_local(&leaf->box, probe).z, ramp = half[2] + THINNEST + outside;
    float cut = leaf->weight * glm_smoothstep(0.0f, PLAINLY_ASIDE, fabsf(probe_z)) *
                glm_smoothstep(-ramp, ramp, probe_z > 0.0f ? -at.z : at.z) *
                (1.0f - glm_smoothstep(0.0f, OFF_EDGE, outside)) *
                (1.0f - glm_smoothstep(0.1f * OFF_FACE, OFF_FACE, off_face));
    return fmaxf(1.0f - cut, LEFT_BY_LEAF);
}

static float door_factor(const sgi_door *door, const sgi_opening *opening,
                         const sgi_probe_gate *gate, vec3s probe, vec3s place)
{
    vec3s at = sgi_opening_local(opening, place);
    float z = at.z - 0.5f * (door->back + door->front);
    float ramp = 0.5f * (door->front - door->back) + THINNEST + THROUGH_DOORWAY * door->open;
    float beyond =
        glm_smoothstep(-ramp, ramp, sgi_opening_local(opening, probe).z > 0.0f ? -z : z) *
        (1.0f - glm_smoothstep(0.0f, BESIDE_ROOM, distance_outside(at, gate->low, gate->high)));
    return fmaxf(1.0f - beyond + beyond * door->open, LEFT_BY_DOOR);
}

float sgi_probe_door_factor(const sgi_doors *doors, uint32_t probe, const float probe_position[3],
                            const float position[3])
{
    vec3s from = sgi_v3(probe_position), place = sgi_v3(position);
    float factor = 1.0f;
    for (uint32_t i = doors->first_probe_gates[probe]; i < doors->first_probe_gates[probe + 1];
         i++) {
        const sgi_probe_gate *gate = &doors->probe_gates[i];
        const sgi_door *door = &doors->at[gate->opening];
        if (door->open < 1.0f)
            factor *= door_factor(door, &doors->gates.openings[gate->opening], gate, from, place);
        for (uint32_t k = 0; k < door->leaf_count; k++)
            factor *= leaf_factor(&door->leaves[k], from, place);
    }
    return fmaxf(factor, LEFT_BY_DOOR * LEFT_BY_LEAF);
}

/* How strongly a slab in line with an opening sends a place to the opening's front (up to 1) or to
 * its back (down to -1). The sides part at the slab's plane that is nearest the gate, so that the
 * edges of a door that stands against a wall belong to the room that they are in. */
static float push_of(const sgi_opening *opening, const sgi_opening *slab, vec3s place)
{
    const float *half = slab->half_size;
    vec3s at = sgi_opening_local(slab, place);
    float facing = glms_vec3_dot(sgi_v3(slab->axes[2]), sgi_v3(opening->axes[2]));
    float gate_z = sgi_opening_local(slab, sgi_v3(opening->center)).z;
    float outside = distance_outside(at, (const float[2]){-half[0], -half[1]}, half);
    float ramp = THINNEST + fmaxf(outside - OFF_SURFACE, 0.0f);
    float side = glm_clamp((at.z - glm_clamp(gate_z, -half[2], half[2])) / ramp, -1.0f, 1.0f);
    return (facing > 0.0f ? side : -side) * glm_smoothstep(ASKEW, IN_LINE, fabsf(facing)) *
           (1.0f - glm_smoothstep(OFF_SURFACE, OFF_EDGE, outside)) *
           (1.0f - glm_smoothstep(OFF_SURFACE, OFF_FACE, fabsf(at.z) - half[2]));
}

static float door_push(const sgi_door *door, const sgi_opening *opening, vec3s place)
{
    float push = 0.0f;
    for (uint32_t i = 0; i < door->leaf_count; i++)
        push += door->leaves[i].weight * push_of(opening, &door->leaves[i].box, place);
    if (!door->leaf_count && door->open < NEARLY_SHUT) {
        sgi_opening slab = *opening;
        vec3s middle = {{0.0f, 0.0f, 0.5f * (door->back + door->front)}};
        sgi_v3_store(slab.center, sgi_opening_point(opening, middle));
        slab.half_size[2] = 0.5f * (door->front - door->back);
        push = (1.0f - door->open / NEARLY_SHUT) * push_of(opening, &slab, place);
    }
    const float *half = opening->half_size;
    vec3s at = sgi_opening_local(opening, place);
    float outside = distance_outside(at, (const float[2]){-half[0], -half[1]}, half);
    return glm_clamp(push, -1.0f, 1.0f) *
           (1.0f - glm_smoothstep(SGI_DOOR_STANDOFF, OFF_FACE, outside)) *
           (1.0f - glm_smoothstep(OFF_EDGE, OFF_FACE, fabsf(at.z) - half[2]));
}

void sgi_doors_step_aside(const sgi_doors *doors, float position[3])
{
    vec3s place = sgi_v3(position), moved = place;
    sgi_box box = sgi_box_empty();
    sgi_box_add(&box, place);
    box = sgi_bounds_grown(&box, 2.0f * OFF_FACE);
    for (uint32_t cursor = 0, i; (i = sgi_gates_touch(&doors->gates, &box, &cursor)) != SGI_NONE;) {
        const sgi_opening *opening = &doors->gates.openings[i];
        float push = doors->at[i].open < 1.0f || doors->at[i].leaf_count
                         ? door_push(&doors->at[i], opening, place)
                         : 0.0f;
        if (push != 0.0f)
            moved = glms_vec3_lerp(moved, forecourt(opening, push > 0.0f), fabsf(push));
    }
    sgi_v3_store(position, moved);
}
