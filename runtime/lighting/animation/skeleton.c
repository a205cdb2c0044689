/* Picking skeletons out of a level. Lists that are made once lead from an object to its renderers,
 * and from a node to its children and tracks, so the work is in proportion to the result. */
#include "lighting/animation/skeleton.h"

#include "base/error.h"

#include <softgi/scene.h>
#include <stdlib.h>
#include <string.h>

/* Objects may share nodes and tracks, so a small file could otherwise ask for any amount. */
#define MOST_ENTRIES (32u * SGI_MAX_RENDERERS)

/* For each key, a list of items that ends with SGI_NONE. */
typedef struct item_lists {
    uint32_t *first, *next;
} item_lists;

/* What the object at hand has made of a node, a skin, a weight set or a clip. */
typedef struct pick {
    uint32_t object; /* plus one; with any other value, it has not picked this */
    uint32_t index;  /* in the skeleton */
} pick;

typedef struct skeleton_builder {
    const sgi_level *level;
    sgi_heap *heap, scratch;
    bool as_one;
    item_lists renderers, bindings, children, node_tracks, weight_tracks;
    pick *nodes, *subtrees, *skins, *weight_sets, *playing;
    uint32_t *namesakes; /* for each clip, the first of its name */
    uint32_t object;
    SGI_ARRAY(uint32_t) found, pending; /* nodes; each has room for all */
    size_t entries;
} skeleton_builder;

/* ---- Once for the level ---- */

static bool start_lists(item_lists *lists, sgi_heap *heap, uint32_t keys, uint32_t items)
{
    *lists = (item_lists){SGI_NEW(heap, uint32_t, keys), SGI_NEW(heap, uint32_t, items)};
    if (!lists->first || !lists->next)
        return false;
    memset(lists->first, 0xff, keys * sizeof *lists->first);
    return true;
}

static void prepend(const item_lists *lists, uint32_t key, uint32_t item)
{
    lists->next[item] = lists->first[key];
    lists->first[key] = item;
}

#define FOR_EACH_ITEM(item, lists, key) \
    for (uint32_t item = (lists).first[key]; (item) != SGI_NONE; (item) = (lists).next[item])

static bool make_lists(skeleton_builder *self)
{
    const sgi_level *level = self->level;
    sgi_heap *heap = &self->scratch;
    if (!start_lists(&self->renderers, heap, level->objects.count, level->renderers.count) ||
        !start_lists(&self->bindings, heap, level->objects.count, level->bindings.count) ||
        !start_lists(&self->children, heap, level->nodes.count, level->nodes.count) ||
        !start_lists(&self->node_tracks, heap, level->nodes.count, level->tracks.count) ||
        !start_lists(&self->weight_tracks, heap, level->weight_sets.count, level->tracks.count))
        return false;
    for (uint32_t i = 0; i < level->renderers.count; i++) {
        const sgi_renderer *renderer = &level->renderers.at[i];
        if ((renderer->dynamic || self->as_one) &&
            (renderer->node || sgi_renderer_deforms(renderer)))
            prepend(&self->renderers, renderer->object, i);
    }
    for (uint32_t i = 0; i < level->bindings.count; i++)
        prepend(&self->bindings, level->bindings.at[i].object, i);
    for (uint32_t i = 1; i < level->nodes.count; i++)
        prepend(&self->children, level->nodes.at[i].parent, i);
    for (uint32_t i = 0; i < level->tracks.count; i++) {
        const sgi_track_record *track = &level->tracks.at[i];
        bool morphs = track->target == SGI_TRACK_MORPH_WEIGHTS;
        prepend(morphs ? &self->weight_tracks : &self->node_tracks, track->subject, i);
    }
    return true;
}

static int order_of(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

typedef struct named_clip {
    const char *name;
    uint32_t index;
} named_clip;

static int by_name(const void *left, const void *right)
{
    const named_clip *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : order_of(a->index, b->index);
}

static bool find_namesakes(skeleton_builder *self)
{
    const sgi_level *level = self->level;
    uint32_t count = level->clip_names.count;
    named_clip *clips = SGI_NEW(&self->scratch, named_clip, count);
    self->namesakes = SGI_NEW(&self->scratch, uint32_t, count);
    if (!clips || !self->namesakes)
        return false;
    for (uint32_t i = 1; i < count; i++)
        clips[i] = (named_clip){level->strings.at + level->clip_names.at[i], i};
    qsort(clips + 1, count - 1, sizeof *clips, by_name);
    for (uint32_t i = 1, first = 1; i < count; i++) {
        if (strcmp(clips[i].name, clips[first].name) != 0)
            first = i;
        self->namesakes[clips[i].index] = clips[first].index;
    }
    return true;
}

static bool start(skeleton_builder *self)
{
    const sgi_level *level = self->level;
    sgi_heap *heap = &self->scratch;
    self->nodes = SGI_NEW(heap, pick, level->nodes.count);
    self->subtrees = SGI_NEW(heap, pick, level->nodes.count);
    self->skins = SGI_NEW(heap, pick, level->skins.count);
    self->weight_sets = SGI_NEW(heap, pick, level->weight_sets.count);
    self->playing = SGI_NEW(heap, pick, level->clip_names.count);
    return self->nodes && self->subtrees && self->skins && self->weight_sets && self->playing &&
           SGI_RESERVE(heap, self->found, level->nodes.count) &&
           SGI_RESERVE(heap, self->pending, level->nodes.count) && make_lists(self) &&
           find_namesakes(self);
}

/* ---- One object ---- */

/* True the first time for each object. */
static bool is_new(const skeleton_builder *self, pick *picked)
{
    bool fresh = picked->object != self->object + 1;
    picked->object = self->object + 1;
    return fresh;
}

static void find_with_ancestors(skeleton_builder *self, uint32_t node)
{
    for (; node && is_new(self, &self->nodes[node]); node = self->level->nodes.at[node].parent)
        self->found.at[self->found.count++] = node;
}

static void find_with_descendants(skeleton_builder *self, uint32_t root)
{
    if (root && is_new(self, &self->subtrees[root]))
        self->pending.at[self->pending.count++] = root;
    while (self->pending.count) {
        uint32_t node = self->pending.at[--self->pending.count];
        find_with_ancestors(self, node);
        FOR_EACH_ITEM(child, self->children, node)
        {
            if (is_new(self, &self->subtrees[child]))
                self->pending.at[self->pending.count++] = child;
        }
    }
}

static bool add_channels(skeleton_builder *self, sgi_skeleton *skeleton, const item_lists *tracks,
                         uint32_t key, uint32_t subject)
{
    FOR_EACH_ITEM(track, *tracks, key)
    {
        uint32_t clip = self->level->tracks.at[track].clip;
        const sgi_channel named = {self->namesakes[clip], track, subject};
        const sgi_channel starting = {0, track, subject};
        bool starts = !clip || self->playing[clip].object == self->object + 1;
        if ((clip && !SGI_PUSH(self->heap, skeleton->channels, named)) ||
            (starts && !SGI_PUSH(self->heap, skeleton->channels, starting)))
            return false;
    }
    return true;
}

/* Its joints keep the level's nodes until add_nodes has numbered those. */
static bool add_skin(skeleton_builder *self, sgi_skeleton *skeleton, uint32_t skin)
{
    if (!skin || !is_new(self, &self->skins[skin]))
        return true;
    sgi_range joints = self->level->skins.at[skin];
    for (uint32_t i = 0; i < joints.count; i++)
        find_with_ancestors(self, self->level->joints.at[joints.first + i].node);
    self->skins[skin].index = skeleton->skins.count;
    const sgi_range ours = {skeleton->joints.count, joints.count};
    return SGI_PUSH(self->heap, skeleton->skins, ours) &&
           (!joints.count || SGI_APPEND(self->heap, skeleton->joints,
                                        self->level->joints.at + joints.first, joints.count));
}

static bool add_weight_set(skeleton_builder *self, sgi_skeleton *skeleton, uint32_t set)
{
    if (!set || !is_new(self, &self->weight_sets[set]))
        return true;
    sgi_range weights = self->level->weight_sets.at[set];
    self->weight_sets[set].index = skeleton->weight_sets.count;
    const sgi_range ours = {skeleton->weights.count, weights.count};
    return SGI_PUSH(self->heap, skeleton->weight_sets, ours) &&
           (!weights.count ||
            SGI_APPEND(self->heap, skeleton->weights, self->level->morph_weights.at + weights.first,
                       weights.count)) &&
           add_channels(self, skeleton, &self->weight_tracks, set, ours.first);
}

static int by_index(const void *a, const void *b)
{
    return order_of(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* In the level's order, which has parents first. */
static bool add_nodes(skeleton_builder *self, sgi_skeleton *skeleton)
{
    qsort(self->found.at, self->found.count, sizeof *self->found.at, by_index);
    for (uint32_t i = 0; i < self->found.count; i++) {
        uint32_t index = self->found.at[i];
        sgi_node_record node = self->level->nodes.at[index];
        node.parent = self->nodes[node.parent].index;
        self->nodes[index].index = skeleton->nodes.count;
        if (!add_channels(self, skeleton, &self->node_tracks, index, skeleton->nodes.count) ||
            !SGI_PUSH(self->heap, skeleton->nodes, node) ||
            !SGI_PUSH(self->heap, skeleton->node_objects, self->object))
            return false;
    }
    self->found.count = 0;
    return true;
}

static bool add_object(skeleton_builder *self, sgi_skeleton *skeleton, sgi_attachment *attachments)
{
    const sgi_level *level = self->level;
    uint32_t first_joint = skeleton->joints.count;
    FOR_EACH_ITEM(i, self->bindings, self->object)
    {
        find_with_descendants(self, level->bindings.at[i].root);
        self->playing[level->bindings.at[i].clip].object = self->object + 1;
    }
    FOR_EACH_ITEM(i, self->renderers, self->object)
    {
        const sgi_renderer *renderer = &level->renderers.at[i];
        find_with_ancestors(self, renderer->node);
        if (!add_skin(self, skeleton, renderer->skin) ||
            !add_weight_set(self, skeleton, renderer->morph_weights))
            return false;
    }
    if (!add_nodes(self, skeleton))
        return false;
    for (uint32_t i = first_joint; i < skeleton->joints.count; i++)
        skeleton->joints.at[i].node = self->nodes[skeleton->joints.at[i].node].index;
    FOR_EACH_ITEM(i, self->renderers, self->object)
    {
        const sgi_renderer *renderer = &level->renderers.at[i];
        attachments[i] =
            (sgi_attachment){self->nodes[renderer->node].index, self->skins[renderer->skin].index,
                             self->weight_sets[renderer->morph_weights].index};
    }
    return true;
}

/* ---- One skeleton ---- */

static sgi_skeleton *new_skeleton(const sgi_level *level, sgi_heap *heap)
{
    sgi_skeleton *skeleton = SGI_NEW(heap, sgi_skeleton, 1);
    if (!skeleton || !SGI_PUSH(heap, skeleton->nodes, level->nodes.at[0]) ||
        !SGI_RESIZE(heap, skeleton->node_objects, 1) || !SGI_RESIZE(heap, skeleton->skins, 1) ||
        !SGI_RESIZE(heap, skeleton->weight_sets, 1) || !SGI_RESIZE(heap, skeleton->clips, 1))
        return NULL;
    skeleton->level = level;
    return skeleton;
}

/* Of two tracks with one subject, the later wins. */
static int by_clip(const void *left, const void *right)
{
    const sgi_channel *a = left, *b = right;
    return a->clip != b->clip     ? order_of(a->clip, b->clip)
           : a->track != b->track ? order_of(a->track, b->track)
                                  : order_of(a->subject, b->subject);
}

static bool same_channels(const sgi_channel *channels, sgi_range a, sgi_range b)
{
    bool same = a.count == b.count;
    for (uint32_t i = 0; same && i < a.count; i++)
        same = channels[a.first + i].track == channels[b.first + i].track;
    return same;
}

static bool group_clips(sgi_skeleton *skeleton, sgi_heap *heap)
{
    const sgi_level *level = skeleton->level;
    sgi_channel *channels = skeleton->channels.at;
    if (channels)
        qsort(channels, skeleton->channels.count, sizeof *channels, by_clip);
    for (uint32_t i = 0; channels && i < skeleton->channels.count; i++) {
        const sgi_clip next = {
            level->strings.at + level->clip_names.at[channels[i].clip], {i, 0}, 0};
        if (channels[i].clip != (i ? channels[i - 1].clip : 0) &&
            !SGI_PUSH(heap, skeleton->clips, next))
            return false;
        sgi_clip *clip = &skeleton->clips.at[skeleton->clips.count - 1];
        clip->channels.count++;
        clip->duration = SGI_MAX(clip->duration, level->tracks.at[channels[i].track].period);
    }
    sgi_clip *clips = skeleton->clips.at;
    for (uint32_t i = 1; channels && i < skeleton->clips.count; i++)
        if (same_channels(channels, clips[0].channels, clips[i].channels))
            clips[0].name = clips[i].name;
    return true;
}

static size_t entries_of(const sgi_skeleton *skeleton)
{
    return (size_t)skeleton->nodes.count + skeleton->joints.count + skeleton->weights.count +
           skeleton->channels.count;
}

static sgi_result build(skeleton_builder *self, sgi_skeletons *built, sgi_error *error)
{
    const sgi_level *level = self->level;
    if (!built->of_object || !built->attachments || !start(self))
        return SGI_OUT_OF_MEMORY(error);
    for (; self->object < level->objects.count; self->object++) {
        if (self->renderers.first[self->object] == SGI_NONE &&
            self->bindings.first[self->object] == SGI_NONE)
            continue;
        sgi_skeleton **skeleton = &built->of_object[self->as_one ? 0 : self->object];
        if (!*skeleton)
            *skeleton = new_skeleton(level, self->heap);
        size_t before = *skeleton ? entries_of(*skeleton) : 0;
        if (!*skeleton || !add_object(self, *skeleton, built->attachments))
            return SGI_OUT_OF_MEMORY(error);
        self->entries += entries_of(*skeleton) - before;
        SGI_REQUIRE(self->entries <= MOST_ENTRIES, SGI_ERROR_LIMIT,
                    "the objects have more than the limit of %u nodes, joints and tracks",
                    MOST_ENTRIES);
    }
    for (uint32_t i = 0; i < level->objects.count; i++)
        if (built->of_object[i] && !group_clips(built->of_object[i], self->heap))
            return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}

sgi_result sgi_skeletons_build(sgi_skeletons *built, const sgi_level *level, bool as_one,
                               sgi_heap *heap, sgi_error *error)
{
    skeleton_builder self = {.level = level, .heap = heap, .as_one = as_one};
    sgi_heap_init_like(&self.scratch, heap);
    *built = (sgi_skeletons){SGI_NEW(heap, sgi_skeleton *, level->objects.count),
                             SGI_NEW(heap, sgi_attachment, level->renderers.count)};
    sgi_result result = build(&self, built, error);
    sgi_heap_clear(&self.scratch);
    return result;
}
