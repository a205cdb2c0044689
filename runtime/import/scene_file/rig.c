#include "import/scene_file/rig.h"

#include "import/scene_file/keys.h"
#include "import/scene_file/rest_pose.h"
#include "import/scene_file/scene_file.h"

static sgi_result play(sgi_rig *rig, const json_t *name, sgi_error *error)
{
    SGI_REQUIRE(json_is_string(name), SGI_ERROR_FORMAT,
                "expected a name, a list of names, true or false");
    sgi_nearest nearest = {.word = json_string_value(name)};
    for (uint32_t i = 0; i < rig->model->animations.count; i++) {
        if (strcmp(rig->model->animations.at[i].name, nearest.word) == 0) {
            rig->playing[i] = true;
            return SGI_OK;
        }
        sgi_nearest_offer(&nearest, rig->model->animations.at[i].name);
    }
    SGI_REQUIRE(nearest.best, SGI_ERROR_FORMAT, "the model has no animations");
    return SGI_FAIL(error, SGI_ERROR_FORMAT,
                    "the model has no animation \"%s\"; did you mean \"%s\"?", nearest.word,
                    nearest.best);
}

static sgi_result choose(sgi_rig *rig, const json_t *choice, sgi_error *error)
{
    if (!choice || json_is_boolean(choice)) {
        for (uint32_t i = 0; i < rig->model->animations.count; i++)
            rig->playing[i] = choice ? json_is_true(choice) : i == 0;
        return SGI_OK;
    }
    memset(rig->playing, 0, rig->model->animations.count * sizeof *rig->playing);
    if (!json_is_array(choice))
        return play(rig, choice, error);
    for (size_t i = 0; i < json_array_size(choice); i++)
        SGI_TRY(play(rig, json_array_get(choice, i), error));
    return SGI_OK;
}

/* `playing` is NULL for all the clips. */
static void find_effects(const sgi_model *model, const bool *playing, sgi_rig_effects effects)
{
    memset(effects.moves, 0, model->nodes.count * sizeof *effects.moves);
    memset(effects.morphs, 0, model->nodes.count * sizeof *effects.morphs);
    for (uint32_t i = 0; i < model->animations.count; i++) {
        sgi_range tracks = model->animations.at[i].tracks;
        for (uint32_t t = 0; (!playing || playing[i]) && t < tracks.count; t++) {
            const sgi_track *track = &model->tracks.at[tracks.first + t];
            bool morphs = track->target == SGI_TRACK_MORPH_WEIGHTS;
            (morphs ? effects.morphs : effects.moves)[track->node] = true;
        }
    }
    for (uint32_t i = 1; i < model->nodes.count; i++)
        effects.moves[i] |= effects.moves[model->nodes.at[i].pose.parent];
}

sgi_result sgi_rig_init(sgi_rig *rig, sgi_scene *scene, const sgi_model *model, sgi_heap *heap,
                        sgi_error *error)
{
    size_t nodes = model->nodes.count;
    bool *effects = SGI_NEW(heap, bool, 4 * nodes);
    *rig = (sgi_rig){.scene = scene,
                     .model = model,
                     .heap = heap,
                     .playing = SGI_NEW(heap, bool, model->animations.count),
                     .nodes = SGI_NEW(heap, uint32_t, nodes),
                     .skins = SGI_NEW(heap, uint32_t, model->skins.count),
                     .morph_weights = SGI_NEW(heap, uint32_t, nodes),
                     .clips = SGI_NEW(heap, uint32_t, model->animations.count)};
    if (!effects || !rig->playing || !rig->nodes || !rig->skins || !rig->morph_weights ||
        !rig->clips)
        return SGI_OUT_OF_MEMORY(error);
    rig->of_playing = (sgi_rig_effects){effects, effects + nodes};
    rig->of_all = (sgi_rig_effects){effects + 2 * nodes, effects + 3 * nodes};
    find_effects(model, NULL, rig->of_all);
    return SGI_OK;
}

sgi_result sgi_rig_choose(sgi_rig *rig, const json_t *choice, sgi_error *error)
{
    SGI_TRY(choose(rig, choice, error));
    find_effects(rig->model, rig->playing, rig->of_playing);
    rig->frozen_part = NULL;
    return SGI_OK;
}

bool sgi_rig_animates(const sgi_rig *rig, const sgi_model_part *part)
{
    if (rig->of_playing.morphs[part->node])
        return true;
    if (part->skin == SGI_NONE)
        return rig->of_playing.moves[part->node];
    const sgi_model_skin *skin = &rig->model->skins.at[part->skin];
    for (uint32_t i = 0; i < skin->joint_count; i++)
        if (rig->of_playing.moves[skin->nodes[i]])
            return true;
    return false;
}

/* The model's root becomes a node too, so that one binding leads to all the others. */
static sgi_result add_node(sgi_rig *rig, uint32_t node, sgi_error *error)
{
    if (rig->nodes[node])
        return SGI_OK;
    sgi_node pose = {.struct_size = sizeof pose};
    if (node) {
        pose = rig->model->nodes.at[node].pose;
        SGI_TRY(add_node(rig, pose.parent, error));
        pose.parent = rig->nodes[pose.parent];
        pose.name = rig->model->nodes.at[node].name;
    }
    return sgi_scene_add_node(rig->scene, &pose, &rig->nodes[node], error);
}

static sgi_result add_skin(sgi_rig *rig, uint32_t index, sgi_error *error)
{
    if (rig->skins[index])
        return SGI_OK;
    const sgi_model_skin *skin = &rig->model->skins.at[index];
    uint32_t *joints = SGI_NEW(rig->heap, uint32_t, skin->joint_count);
    if (!joints)
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        SGI_TRY(add_node(rig, skin->nodes[i], error));
        joints[i] = rig->nodes[skin->nodes[i]];
    }
    return sgi_scene_add_skin(rig->scene, joints, skin->inverse_binds, skin->joint_count,
                              &rig->skins[index], error);
}

static bool is_morphed_at_rest(const sgi_model_node *node)
{
    for (uint32_t i = 0; i < node->morph_count; i++)
        if (node->morph_weights[i] != 0.0f)
            return true;
    return false;
}

/* A node's instances follow one another, and share one mesh. */
static sgi_result freeze(sgi_rig *rig, const sgi_model_part *part, uint32_t *mesh, sgi_error *error)
{
    const sgi_model_part *latest = rig->frozen_part;
    if (!latest || latest->node != part->node || latest->mesh != part->mesh ||
        latest->skin != part->skin)
        SGI_TRY(
            sgi_add_rest_pose(rig->scene, rig->model, part, rig->heap, &rig->frozen_mesh, error));
    rig->frozen_part = part;
    *mesh = rig->frozen_mesh;
    return SGI_OK;
}

static sgi_result add_morph_weights(sgi_rig *rig, uint32_t node, sgi_error *error)
{
    const sgi_model_node *source = &rig->model->nodes.at[node];
    if (rig->morph_weights[node] || !(rig->of_all.morphs[node] || is_morphed_at_rest(source)))
        return SGI_OK;
    return sgi_scene_add_morph_weights(rig->scene, source->morph_weights, source->morph_count,
                                       &rig->morph_weights[node], error);
}

sgi_result sgi_rig_attach(sgi_rig *rig, const sgi_model_part *part, sgi_renderer *renderer,
                          sgi_error *error)
{
    const sgi_model_node *node = &rig->model->nodes.at[part->node];
    bool animated = renderer->dynamic != 0;
    renderer->mesh = part->mesh;
    if (animated) {
        SGI_TRY(add_morph_weights(rig, part->node, error));
        renderer->morph_weights = rig->morph_weights[part->node];
    } else if (part->skin != SGI_NONE || is_morphed_at_rest(node)) {
        SGI_TRY(freeze(rig, part, &renderer->mesh, error));
    }
    if (part->skin != SGI_NONE) { /* its joints alone place it, whatever its node */
        SGI_TRY(animated ? add_skin(rig, part->skin, error) : SGI_OK);
        renderer->skin = animated ? rig->skins[part->skin] : 0;
        return SGI_OK;
    }
    mat4s transform = sgi_m4(part->offset.m);
    if (animated && rig->of_all.moves[part->node]) {
        SGI_TRY(add_node(rig, part->node, error));
        renderer->node = rig->nodes[part->node];
    } else {
        transform = glms_mat4_mul(sgi_m4(node->world.m), transform);
    }
    sgi_m4_store(renderer->transform, transform);
    return SGI_OK;
}

/* Named nodes with nothing at or under them mark places, such as a muzzle or a grip. */
static sgi_result add_markers(sgi_rig *rig, sgi_error *error)
{
    const sgi_model *model = rig->model;
    bool *taken = SGI_NEW(rig->heap, bool, model->nodes.count);
    if (!taken)
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < model->parts.count; i++)
        taken[model->parts.at[i].node] = true;
    for (uint32_t i = 1; i < model->nodes.count; i++)
        taken[model->nodes.at[i].pose.parent] = true;
    for (uint32_t i = 1; i < model->nodes.count; i++)
        if (!taken[i] && *model->nodes.at[i].name)
            SGI_TRY(add_node(rig, i, error));
    return SGI_OK;
}

/* Clips of one name would play as one, so each gets a name of its own. */
static sgi_result add_clips(sgi_rig *rig, json_t *names, sgi_error *error)
{
    for (uint32_t i = 0; i < rig->model->animations.count; i++) {
        const char *name = rig->model->animations.at[i].name;
        name = names ? sgi_claim_name(rig->heap, names, *name ? name : "animation", i) : NULL;
        if (!name)
            return SGI_OUT_OF_MEMORY(error);
        SGI_TRY(sgi_scene_add_clip(rig->scene, name, &rig->clips[i], error));
    }
    return SGI_OK;
}

sgi_result sgi_rig_bind(sgi_rig *rig, uint32_t object, sgi_error *error)
{
    if (!rig->bound) {
        rig->bound = true;
        json_t *names = json_object();
        sgi_result result = add_clips(rig, names, error);
        json_decref(names);
        SGI_TRY(result);
        SGI_TRY(add_markers(rig, error));
    }
    if (rig->nodes[0])
        SGI_TRY(sgi_scene_bind(rig->scene, object, rig->nodes[0], 0, error));
    for (uint32_t i = 0; i < rig->model->animations.count; i++)
        if (rig->playing[i])
            SGI_TRY(sgi_scene_bind(rig->scene, object, 0, rig->clips[i], error));
    return SGI_OK;
}

sgi_result sgi_rig_finish(const sgi_rig *rig, sgi_error *error)
{
    for (uint32_t i = 0; rig->bound && i < rig->model->animations.count; i++) {
        sgi_range tracks = rig->model->animations.at[i].tracks;
        for (uint32_t t = 0; t < tracks.count; t++) {
            sgi_track track = rig->model->tracks.at[tracks.first + t];
            bool morphs = track.target == SGI_TRACK_MORPH_WEIGHTS;
            track.morph_weights = morphs ? rig->morph_weights[track.node] : 0;
            track.node = morphs ? 0 : rig->nodes[track.node];
            track.clip = rig->clips[i];
            if (track.node || track.morph_weights)
                SGI_TRY(sgi_scene_add_track(rig->scene, &track, error));
        }
    }
    return SGI_OK;
}
