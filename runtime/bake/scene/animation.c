/* A scene's nodes, morph weights, clips, tracks and skins. */
#include "bake/scene/scene.h"
#include "format/descriptors.h"
#include "format/pose.h"

sgi_result sgi_scene_add_node(sgi_scene *scene, const sgi_node *node, uint32_t *index,
                              sgi_error *error)
{
    sgi_node own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(SGI_STRUCT_READ(sgi_node, &own, node, error));
    sgi_level *level = &scene->level;
    sgi_node_record record = {.parent = own.parent};
    memcpy(record.translation, own.translation, sizeof record.translation);
    memcpy(record.rotation, own.rotation, sizeof record.rotation);
    memcpy(record.scale, own.scale, sizeof record.scale);
    sgi_default_if_zero(record.rotation, (float[4]){[3] = 1.0f}, 4);
    sgi_default_if_zero(record.scale, (float[]){1.0f, 1.0f, 1.0f}, 3);
    uint32_t next = level->nodes.count;
    SGI_TRY(sgi_node_check(&record, next, error));
    SGI_REQUIRE(next < SGI_MAX_RENDERERS, SGI_ERROR_LIMIT, "more than the limit of %u nodes",
                SGI_MAX_RENDERERS);
    if (!SGI_ROOM(level, level->nodes, 1) || !SGI_ROOM(level, scene->node_matrices, 1) ||
        !sgi_scene_keep_name(scene, own.name, &record.name))
        return SGI_OUT_OF_MEMORY(error);
    level->nodes.at[level->nodes.count++] = record;
    sgi_node_place(&record, scene->node_matrices.count++, scene->node_matrices.at);
    if (index)
        *index = next;
    return SGI_OK;
}

sgi_result sgi_scene_add_morph_weights(sgi_scene *scene, const float *weights, uint32_t count,
                                       uint32_t *index, sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    sgi_level *level = &scene->level;
    SGI_REQUIRE(weights && count && sgi_all_sane(weights, count), SGI_ERROR_ARGUMENT,
                "there are no morph weights, or one is not a number");
    SGI_REQUIRE(sgi_fits(level->morph_weights.count, count, SGI_MAX_VERTICES), SGI_ERROR_LIMIT,
                "more than the limit of %u morph weights", SGI_MAX_VERTICES);
    const sgi_range set = {level->morph_weights.count, count};
    if (!SGI_ROOM(level, level->weight_sets, 1) ||
        !SGI_APPEND(&level->heap, level->morph_weights, weights, count))
        return SGI_OUT_OF_MEMORY(error);
    if (index)
        *index = level->weight_sets.count;
    level->weight_sets.at[level->weight_sets.count++] = set;
    return SGI_OK;
}

sgi_result sgi_scene_add_clip(sgi_scene *scene, const char *name, uint32_t *index, sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    sgi_level *level = &scene->level;
    SGI_REQUIRE(name && *name, SGI_ERROR_ARGUMENT, "a clip needs a name");
    SGI_REQUIRE(level->clip_names.count < SGI_MAX_RENDERERS, SGI_ERROR_LIMIT,
                "more than the limit of %u clips", SGI_MAX_RENDERERS);
    uint32_t offset = 0;
    if (!SGI_ROOM(level, level->clip_names, 1) || !sgi_scene_keep_name(scene, name, &offset))
        return SGI_OUT_OF_MEMORY(error);
    if (index)
        *index = level->clip_names.count;
    level->clip_names.at[level->clip_names.count++] = offset;
    return SGI_OK;
}

sgi_result sgi_scene_bind(sgi_scene *scene, uint32_t object, uint32_t root, uint32_t clip,
                          sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    sgi_level *level = &scene->level;
    const sgi_binding binding = {object, root, clip};
    SGI_TRY(sgi_binding_check(&binding, level, error));
    return SGI_PUSH(&level->heap, level->bindings, binding) ? SGI_OK : SGI_OUT_OF_MEMORY(error);
}

sgi_result sgi_scene_add_track(sgi_scene *scene, const sgi_track *track, sgi_error *error)
{
    sgi_track own;
    SGI_REQUIRE_SCENE(scene);
    SGI_TRY(SGI_STRUCT_READ(sgi_track, &own, track, error));
    sgi_level *level = &scene->level;
    sgi_track_record record = {.subject = own.target == SGI_TRACK_MORPH_WEIGHTS ? own.morph_weights
                                                                                : own.node,
                               .target = own.target,
                               .interpolation = own.interpolation,
                               .period = own.period,
                               .key_count = own.key_count,
                               .first_time = level->keys.count,
                               .first_value = level->keys.count + own.key_count,
                               .clip = own.clip};
    record.width = sgi_track_width(level, &record);
    SGI_TRY(sgi_track_check(&record, own.times, own.values, level, error));
    if (record.period == 0.0f)
        record.period = fmaxf(own.times[own.key_count - 1], 0.0f);
    if (!SGI_ROOM(level, level->tracks, 1) ||
        !SGI_ROOM(level, level->keys, own.key_count + sgi_track_floats(&record)))
        return SGI_OUT_OF_MEMORY(error);
    level->tracks.at[level->tracks.count++] = record;
    SGI_APPEND(&level->heap, level->keys, own.times, own.key_count);
    SGI_APPEND(&level->heap, level->keys, own.values, sgi_track_floats(&record));
    return SGI_OK;
}

sgi_result sgi_scene_add_skin(sgi_scene *scene, const uint32_t *nodes, const float *inverse_binds,
                              uint32_t joint_count, uint32_t *index, sgi_error *error)
{
    SGI_REQUIRE_SCENE(scene);
    SGI_REQUIRE(nodes && inverse_binds && joint_count, SGI_ERROR_ARGUMENT, "a skin has no joints");
    SGI_REQUIRE(joint_count <= UINT16_MAX + 1u, SGI_ERROR_LIMIT, "%u joints; the limit is %u",
                joint_count, UINT16_MAX + 1u);
    sgi_level *level = &scene->level;
    if (!SGI_ROOM(level, level->skins, 1) || !SGI_ROOM(level, level->joints, joint_count))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < joint_count; i++) {
        sgi_joint *joint = &level->joints.at[level->joints.count + i];
        SGI_REQUIRE(nodes[i] < level->nodes.count, SGI_ERROR_ARGUMENT, "there is no node %u",
                    nodes[i]);
        joint->node = nodes[i];
        SGI_TRY(sgi_transform_accept(joint->inverse_bind, inverse_binds + 16 * i, error));
    }
    if (index)
        *index = level->skins.count;
    level->skins.at[level->skins.count++] = (sgi_range){level->joints.count, joint_count};
    level->joints.count += joint_count;
    return SGI_OK;
}
