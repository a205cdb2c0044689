/* Poses nodes and morph weights from their tracks, as glTF 2.0 defines it. A cross-fade blends the
 * two clips' local poses while both play on. A clip that starts in the middle of a fade takes over
 * from the pose of that moment, so nothing jumps. */
#include "lighting/animation/actor.h"

#include "format/pose.h"
#include "lighting/animation/tracks.h"

/* Sets the pointers into a block that starts with the actor, and gives its size. */
static size_t lay_out(sgi_actor *actor, const sgi_skeleton *skeleton, char *block)
{
    size_t size = sizeof *actor;
#define PLACE(member, count) \
    (actor->member = block ? (void *)(block + size) : NULL, size += (count) * sizeof *actor->member)
    PLACE(nodes, skeleton->nodes.count);
    PLACE(joints, skeleton->joints.count);
    PLACE(pose.nodes, skeleton->nodes.count);
    PLACE(earlier.nodes, skeleton->nodes.count);
    PLACE(weights, skeleton->weights.count);
    PLACE(pose.weights, skeleton->weights.count);
    PLACE(earlier.weights, skeleton->weights.count);
    PLACE(skin_moved, skeleton->skins.count);
    PLACE(weights_moved, skeleton->weight_sets.count);
#undef PLACE
    return size;
}

sgi_actor *sgi_actor_new(sgi_heap *heap, const sgi_skeleton *skeleton, double clock)
{
    sgi_actor *actor = sgi_alloc(heap, 1, lay_out(&(sgi_actor){0}, skeleton, NULL));
    if (!actor)
        return NULL;
    *actor = (sgi_actor){
        .skeleton = skeleton, .now = {.speed = 1.0f, .since = clock}, .posed_time = NAN};
    lay_out(actor, skeleton, (char *)actor);
    sgi_actor_pose(actor, clock);
    return actor;
}

double sgi_playhead_time(const sgi_playhead *head, const sgi_skeleton *skeleton, double clock)
{
    double time = head->time + (head->paused ? 0.0 : (clock - head->since) * head->speed);
    double duration = skeleton->clips.at[head->clip].duration;
    return head->once || duration == 0.0 ? fmin(fmax(time, 0.0), duration) : time;
}

float sgi_actor_faded(const sgi_actor *actor, double clock)
{
    if (actor->fade == 0.0f)
        return 1.0f;
    return (float)fmin(fmax((clock - actor->fade_start) / actor->fade, 0.0), 1.0);
}

static void sample(const sgi_skeleton *skeleton, const sgi_playhead *head, double clock,
                   const sgi_local_pose *pose)
{
    memcpy(pose->nodes, skeleton->nodes.at, skeleton->nodes.count * sizeof *pose->nodes);
    for (uint32_t i = 0; i < skeleton->weights.count; i++)
        pose->weights[i] = skeleton->weights.at[i];
    double time = sgi_playhead_time(head, skeleton, clock);
    sgi_range channels = skeleton->clips.at[head->clip].channels;
    for (uint32_t i = channels.first; i < channels.first + channels.count; i++) {
        const sgi_channel *channel = &skeleton->channels.at[i];
        const sgi_track_record *track = &skeleton->level->tracks.at[channel->track];
        bool morphs = track->target == SGI_TRACK_MORPH_WEIGHTS;
        sgi_node_record *node = &pose->nodes[morphs ? 0 : channel->subject];
        float *const targets[] = {node->translation, node->rotation, node->scale};
        sgi_track_sample(skeleton->level, track, time, !head->once,
                         morphs ? pose->weights + channel->subject : targets[track->target]);
    }
}

static void mix(float *to, const float *from, size_t count, float share)
{
    for (size_t i = 0; i < count; i++)
        to[i] = glm_lerp(from[i], to[i], share);
}

static void blend(const sgi_actor *actor, float share)
{
    for (uint32_t i = 0; i < actor->skeleton->nodes.count; i++) {
        sgi_node_record *to = &actor->pose.nodes[i];
        const sgi_node_record *from = &actor->earlier.nodes[i];
        mix(to->translation, from->translation, 3, share);
        mix(to->scale, from->scale, 3, share);
        sgi_slerp(from->rotation, to->rotation, share, to->rotation);
    }
    mix(actor->pose.weights, actor->earlier.weights, actor->skeleton->weights.count, share);
}

/* Copies floats, and tells whether that changed any. */
static bool update(float *kept, const float *fresh, size_t count)
{
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        changed |= kept[i] != fresh[i];
        kept[i] = fresh[i];
    }
    return changed;
}

static bool pose_skin(const sgi_actor *actor, sgi_range joints)
{
    bool moved = false;
    for (uint32_t i = joints.first; i < joints.first + joints.count; i++) {
        const sgi_joint *joint = &actor->skeleton->joints.at[i];
        float posed[16];
        sgi_m4_store(
            posed, glms_mat4_mul(sgi_m4(actor->nodes[joint->node].m), sgi_m4(joint->inverse_bind)));
        moved |= update(actor->joints[i].m, posed, 16);
    }
    return moved;
}

void sgi_actor_pose(sgi_actor *actor, double clock)
{
    const sgi_skeleton *skeleton = actor->skeleton;
    float share = sgi_actor_faded(actor, clock);
    if (share == 1.0f)
        actor->fade = 0.0f; /* so that a clock which is set back does not bring it back */
    double time = share < 1.0f ? (double)NAN : sgi_playhead_time(&actor->now, skeleton, clock);
    actor->moved = time != actor->posed_time;
    if (!actor->moved)
        return;
    actor->posed_time = time;
    sample(skeleton, &actor->now, clock, &actor->pose);
    if (share < 1.0f && !actor->frozen)
        sample(skeleton, &actor->before, clock, &actor->earlier);
    if (share < 1.0f)
        blend(actor, share);
    for (uint32_t i = 0; i < skeleton->nodes.count; i++)
        sgi_node_place(&actor->pose.nodes[i], i, actor->nodes);
    for (uint32_t i = 1; i < skeleton->skins.count; i++)
        actor->skin_moved[i] = pose_skin(actor, skeleton->skins.at[i]);
    for (uint32_t i = 1; i < skeleton->weight_sets.count; i++) {
        sgi_range set = skeleton->weight_sets.at[i];
        actor->weights_moved[i] =
            update(actor->weights + set.first, actor->pose.weights + set.first, set.count);
    }
}

void sgi_actor_play(sgi_actor *actor, const sgi_playhead *next, float fade, double clock)
{
    actor->frozen = sgi_actor_faded(actor, clock) < 1.0f;
    const sgi_local_pose present = actor->pose;
    actor->pose = actor->earlier;
    actor->earlier = present;
    actor->before = actor->now;
    actor->now = *next;
    actor->fade = fade;
    actor->fade_start = clock;
    actor->posed_time = NAN;
}
