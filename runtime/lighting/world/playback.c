/* The clock, and the clips that objects play against it. Objects are posed in parallel, and then
 * the meshes whose joints or weights have changed are deformed in parallel. A hidden renderer is
 * not deformed until it is shown. */
#include "format/descriptors.h"
#include "format/pose.h"
#include "lighting/animation/tracks.h"
#include "lighting/world/state.h"

static bool must_deform(const sgi_world_state *state, uint32_t body, const sgi_actor *actor)
{
    const sgi_member *member = &state->members.at[body];
    const sgi_deformer *deformer = member->deformer;
    return deformer && !deformer->has_vertices && !state->world.renderers[body].hidden &&
           ((actor->skin_moved[member->attachment.skin] && !deformer->has_joints) ||
            (actor->weights_moved[member->attachment.weight_set] && !deformer->has_weights));
}

typedef struct posing {
    const sgi_world_state *state;
    const uint32_t *objects;
} posing;

static void pose_object(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const posing *work = context;
    sgi_actor_pose(work->state->objects.at[work->objects[index]].actor, work->state->clock);
}

/* SGI_NONE if its last pose changed nothing. */
static uint32_t first_to_follow(const sgi_live_object *object)
{
    return object->actor->moved ? object->first : SGI_NONE;
}

static void pose_objects(sgi_world_state *state, const uint32_t *slots, uint32_t count)
{
    const sgi_member *members = state->members.at;
    sgi_deformer *deformers = NULL;
    sgi_jobs_run(state->jobs, count, pose_object, &(posing){state, slots});
    for (uint32_t n = 0; n < count; n++) {
        const sgi_live_object *object = &state->objects.at[slots[n]];
        for (uint32_t i = first_to_follow(object); i != SGI_NONE; i = members[i].next) {
            if (!must_deform(state, i, object->actor))
                continue;
            members[i].deformer->next = deformers;
            deformers = members[i].deformer;
        }
    }
    sgi_deformers_run(deformers, state->jobs);
    for (uint32_t n = 0; n < count; n++) {
        const sgi_live_object *object = &state->objects.at[slots[n]];
        for (uint32_t i = first_to_follow(object); i != SGI_NONE; i = members[i].next) {
            if (must_deform(state, i, object->actor))
                sgi_member_follow(state, i, SGI_BODY_DEFORMED);
            else if (members[i].attachment.node)
                sgi_member_follow(state, i, SGI_BODY_MOVED);
        }
    }
}

sgi_result sgi_runtime_set_time(sgi_runtime *runtime, double seconds, sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    SGI_REQUIRE(fabs(seconds) <= 1e12, SGI_ERROR_ARGUMENT,
                "the time is not a number, or is beyond 1e12");
    sgi_world_state *state = SGI_STATE_OF(runtime);
    if (seconds == state->clock)
        return SGI_OK;
    state->clock = seconds;
    pose_objects(state, state->performers.at, state->performers.count);
    return SGI_OK;
}

/* ---- One object ---- */

/* `actor` is NULL for an object that has nothing to pose. */
static sgi_result find_clip(const sgi_actor *actor, const char *name, uint32_t *clip,
                            sgi_error *error)
{
    *clip = 0;
    if (!name)
        return SGI_OK;
    SGI_REQUIRE(actor && actor->skeleton->clips.count > 1, SGI_ERROR_ARGUMENT,
                "there is no clip \"%s\": the object has none", name);
    const sgi_skeleton *skeleton = actor->skeleton;
    for (*clip = 1; *clip < skeleton->clips.count; ++*clip)
        if (strcmp(skeleton->clips.at[*clip].name, name) == 0)
            return SGI_OK;
    return SGI_FAIL(error, SGI_ERROR_ARGUMENT,
                    "the object has no clip \"%s\"; it has %u, of which the first is \"%s\"", name,
                    skeleton->clips.count - 1, skeleton->clips.at[1].name);
}

sgi_result sgi_object_play(sgi_runtime *runtime, uint32_t index, const sgi_playback *playback,
                           sgi_error *error)
{
    uint32_t slot = 0;
    sgi_playback own;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    SGI_TRY(SGI_STRUCT_READ(sgi_playback, &own, playback, error));
    SGI_REQUIRE(sgi_all_sane(&own.time, 1) && sgi_all_sane(&own.speed, 1) &&
                    sgi_all_between(&own.fade, 1, 0.0f, SGI_MAX_MAGNITUDE),
                SGI_ERROR_ARGUMENT,
                "the time, speed or fade is not a number, or the fade is negative");
    sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_actor *actor = state->objects.at[slot].actor;
    sgi_playhead head = {.once = own.once != 0,
                         .paused = own.paused != 0,
                         .speed = own.speed == 0.0f ? 1.0f : own.speed,
                         .time = own.time,
                         .since = state->clock};
    SGI_TRY(find_clip(actor, own.clip, &head.clip, error));
    if (actor) {
        sgi_actor_play(actor, &head, own.fade, state->clock);
        pose_objects(state, &slot, 1);
    }
    return SGI_OK;
}

sgi_result sgi_object_set_speed(sgi_runtime *runtime, uint32_t index, float speed, sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    SGI_REQUIRE(sgi_all_sane(&speed, 1), SGI_ERROR_ARGUMENT, "the speed is not a number");
    const sgi_world_state *state = SGI_STATE_OF(runtime);
    sgi_actor *actor = state->objects.at[slot].actor;
    if (!actor)
        return SGI_OK;
    sgi_playhead *head = &actor->now;
    head->time = sgi_playhead_time(head, actor->skeleton, state->clock);
    head->since = state->clock;
    head->paused = speed == 0.0f;
    head->speed = head->paused ? head->speed : speed;
    return SGI_OK;
}

sgi_result sgi_object_get_playback(const sgi_runtime *runtime, uint32_t index,
                                   sgi_playback *playback)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, NULL));
    const sgi_world_state *state = SGI_STATE_OF(runtime);
    const sgi_actor *actor = state->objects.at[slot].actor;
    sgi_playback ours = {.speed = 1.0f};
    if (actor) {
        const sgi_playhead *head = &actor->now;
        const sgi_clip *clip = &actor->skeleton->clips.at[head->clip];
        double time = sgi_playhead_time(head, actor->skeleton, state->clock);
        ours =
            (sgi_playback){.once = head->once,
                           .clip = clip->name,
                           .time = head->once ? (float)time
                                              : fminf((float)sgi_looped_time(time, clip->duration),
                                                      nextafterf(clip->duration, 0.0f)),
                           .speed = head->speed,
                           .paused = head->paused,
                           .fade = actor->fade * (1.0f - sgi_actor_faded(actor, state->clock)),
                           .duration = clip->duration};
    }
    return sgi_struct_write(playback, &ours, sizeof ours);
}

const char *sgi_object_clip_name(const sgi_runtime *runtime, uint32_t index, uint32_t clip)
{
    uint32_t slot = 0;
    if (sgi_require_object(runtime, index, &slot, NULL) != SGI_OK)
        return NULL;
    const sgi_actor *actor = SGI_STATE_OF(runtime)->objects.at[slot].actor;
    return actor && clip < actor->skeleton->clips.count - 1
               ? actor->skeleton->clips.at[clip + 1].name
               : NULL;
}

/* 0 if there is none. */
static uint32_t find_node(const sgi_skeleton *skeleton, const char *name)
{
    for (uint32_t i = 1; *name && i < skeleton->nodes.count; i++)
        if (strcmp(skeleton->level->strings.at + skeleton->nodes.at[i].name, name) == 0)
            return i;
    return 0;
}

sgi_result sgi_object_get_joint(const sgi_runtime *runtime, uint32_t index, const char *name,
                                float world[16], sgi_error *error)
{
    uint32_t slot = 0;
    SGI_TRY(sgi_require_object(runtime, index, &slot, error));
    SGI_REQUIRE(world, SGI_ERROR_ARGUMENT, "the result is NULL");
    const sgi_live_object *object = &SGI_STATE_OF(runtime)->objects.at[slot];
    mat4s local = glms_mat4_identity();
    if (name) {
        uint32_t node = object->actor ? find_node(object->actor->skeleton, name) : 0;
        SGI_REQUIRE(node, SGI_ERROR_ARGUMENT, "the object has no joint \"%s\"", name);
        local = sgi_m4(object->actor->nodes[node].m);
        uint32_t within = object->actor->skeleton->node_objects.at[node];
        if (object->model)
            local = glms_mat4_mul(sgi_m4(object->model->model->object_matrices[within].m), local);
    }
    sgi_m4_store(world, glms_mat4_mul(sgi_m4(object->matrix.m), local));
    return SGI_OK;
}
