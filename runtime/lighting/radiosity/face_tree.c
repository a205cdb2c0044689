/* Builds the tree from the top, by the surface area heuristic over bins of centres (Wald 2007, "On
 * fast Construction of SAH-based Bounding Volume Hierarchies"). A node splits its largest child
 * until it has SGI_BATCH of them. Splits fall on whole leaves, so that all but one are full. */
#include "lighting/radiosity/face_tree.h"

#include "format/micropatch_grid.h"

enum {
    BINS = 16,
    JUDGED = 256 /* items stand for all when splits are compared */
};

/* The height of a detour, as a share of its length. A lower bump is no wall. */
static const float DETOUR = 0.25f;

typedef struct boxed_face {
    sgi_box box;
    uint32_t face; /* with its flags */
} boxed_face;

typedef struct tree_building {
    sgi_face_tree *tree;
    sgi_heap *heap;
    const sgi_static_faces *faces;
    boxed_face *items;
} tree_building;

/* Twice the centre. */
static float key_of(const boxed_face *item, int axis)
{
    return item->box.min[axis] + item->box.max[axis];
}

static float half_area(const sgi_box *box)
{
    vec3s size = sgi_box_size(box);
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

/* Hoare's selection: afterwards no item before `nth` has a larger key than one from there on. */
static void select_nth(boxed_face *items, int64_t count, int64_t nth, int axis)
{
    for (int64_t low = 0, high = count - 1; low < high;) {
        float pivot = key_of(&items[nth], axis);
        int64_t i = low, j = high;
        while (i <= j) {
            while (key_of(&items[i], axis) < pivot)
                i++;
            while (key_of(&items[j], axis) > pivot)
                j--;
            if (i <= j) {
                boxed_face held = items[i];
                items[i++] = items[j];
                items[j--] = held;
            }
        }
        low = j < nth ? i : low;
        high = nth < i ? j : high;
    }
}

typedef struct tree_split {
    int axis;
    uint32_t before; /* items */
    float cost;
} tree_split;

/* Replaces `best` if a split along an axis is cheaper. */
static void try_axis(const boxed_face *items, uint32_t count, const sgi_box *keys, int axis,
                     tree_split *best)
{
    const uint32_t stride = count / JUDGED + 1;
    const float low = keys->min[axis], width = keys->max[axis] - low;
    sgi_box boxes[BINS], grown = sgi_box_empty();
    uint32_t counts[BINS] = {0}, passed = 0, total = (count + stride - 1) / stride;
    float after[BINS], scale = BINS / width;
    for (int b = 0; b < BINS; b++)
        boxes[b] = grown;
    for (uint32_t i = 0; i < count; i += stride) {
        float at = (key_of(&items[i], axis) - low) * scale;
        uint32_t bin = at < BINS ? (uint32_t)at : BINS - 1;
        sgi_box_merge(&boxes[bin], &items[i].box);
        counts[bin]++;
    }
    for (int b = BINS - 1; b > 0; b--) {
        sgi_box_merge(&grown, &boxes[b]);
        after[b] = half_area(&grown);
    }
    grown = sgi_box_empty();
    for (int b = 1; b < BINS; b++) {
        sgi_box_merge(&grown, &boxes[b - 1]);
        passed += counts[b - 1];
        float cost = half_area(&grown) * (float)passed + after[b] * (float)(total - passed);
        if (passed && passed < total && cost < best->cost)
            *best = (tree_split){axis, passed * stride, cost};
    }
}

/* Returns the size of the first part. Each gets a share of the leaves, which bounds the depth. */
static uint32_t split(boxed_face *items, uint32_t count)
{
    sgi_box keys = sgi_box_empty();
    for (uint32_t i = 0; i < count; i++)
        sgi_box_add(&keys, glms_vec3_add(sgi_v3(items[i].box.min), sgi_v3(items[i].box.max)));
    tree_split best = {0, count / 2, INFINITY};
    for (int axis = 0; axis < 3; axis++)
        try_axis(items, count, &keys, axis, &best);
    uint32_t leaves = (count + SGI_BATCH - 1) / SGI_BATCH, fewest = (leaves + BINS - 1) / BINS;
    uint32_t first = SGI_MAX((best.before + SGI_BATCH / 2) / SGI_BATCH, fewest);
    first = SGI_MIN(first, leaves - fewest) * SGI_BATCH;
    select_nth(items, count, first, best.axis);
    return first;
}

/* Returns the number of parts. None is split that one full subtree can hold, so that it is the top
 * of the tree that has spare lanes, and not its many lowest nodes. */
static uint32_t share_out(boxed_face *items, sgi_range all, sgi_range parts[SGI_BATCH])
{
    uint32_t count = all.count > 0, held = SGI_BATCH;
    while (held < all.count / SGI_BATCH)
        held *= SGI_BATCH;
    parts[0] = all;
    while (count < SGI_BATCH) {
        sgi_range *largest = parts;
        for (uint32_t i = 1; i < count; i++)
            largest = parts[i].count > largest->count ? &parts[i] : largest;
        if (largest->count <= held)
            break;
        uint32_t first = split(items + largest->first, largest->count);
        parts[count++] = (sgi_range){largest->first + first, largest->count - first};
        largest->count = first;
    }
    return count;
}

/* What a node keeps of a child. */
typedef struct subtree {
    uint32_t link;
    sgi_box box;
    float spacing;
} subtree;

/* Its faces are one run of the items, so that run numbers it. */
static subtree add_leaf(tree_building *work, sgi_range part)
{
    sgi_face_leaf *leaf = &work->tree->leaves.at[part.first / SGI_BATCH];
    subtree made = {part.first / SGI_BATCH | SGI_TREE_LEAF, sgi_box_empty(), FLT_MAX};
    for (uint32_t lane = 0; lane < part.count; lane++) {
        const boxed_face *item = &work->items[part.first + lane];
        uint32_t index = item->face >> SGI_FACE_FLAG_BITS;
        uint32_t apex = sgi_grid_apex(&work->faces->map.grids[index]);
        sgi_static_face face = sgi_static_face_at(work->faces, index);
        for (uint32_t i = 0; i < 9; i++)
            leaf->corners[i / 3][i % 3][lane] = face.corners[(apex + i / 3) % 3].raw[i % 3];
        leaf->spacing[lane] = work->faces->map.grids[index].spacing;
        leaf->faces[lane] = item->face;
        made.spacing = fminf(made.spacing, leaf->spacing[lane]);
        sgi_box_merge(&made.box, &item->box);
    }
    return made;
}

static void set_child(sgi_face_node *node, uint32_t lane, const subtree *child)
{
    vec3s center = sgi_box_center(&child->box), size = sgi_box_size(&child->box);
    float margin = 4.0f * SGI_ROUNDING * glms_vec3_max(glms_vec3_add(glms_vec3_abs(center), size));
    for (int axis = 0; axis < 3; axis++) {
        node->center[axis][lane] = center.raw[axis];
        node->extent[axis][lane] = 0.5f * size.raw[axis] + margin;
    }
    node->spacing[lane] = child->spacing;
    node->children[lane] = child->link;
}

static bool add_node(tree_building *work, sgi_range all, subtree *made)
{
    sgi_face_tree *tree = work->tree;
    sgi_range parts[SGI_BATCH];
    uint32_t count = share_out(work->items, all, parts);
    *made = (subtree){tree->nodes.count, sgi_box_empty(), FLT_MAX};
    if (!SGI_RESIZE(work->heap, tree->nodes, made->link + 1))
        return false;
    memset(tree->nodes.at[made->link].children, 0xff, sizeof tree->nodes.at->children);
    for (uint32_t lane = 0; lane < count; lane++) {
        subtree child;
        if (parts[lane].count <= SGI_BATCH)
            child = add_leaf(work, parts[lane]);
        else if (!add_node(work, parts[lane], &child))
            return false;
        set_child(&tree->nodes.at[made->link], lane, &child);
        sgi_box_merge(&made->box, &child.box);
        made->spacing = fminf(made->spacing, child.spacing);
    }
    return true;
}

static uint32_t flags_of(const sgi_level *level, const sgi_static_face *face)
{
    bool masked = sgi_level_slot_material(level, face->slot)->alpha_mode == SGI_ALPHA_MASK;
    return (face->mirrored ? SGI_FACE_MIRRORED : 0) | (masked ? SGI_FACE_MASKED : 0) |
           (level->renderers.at[face->renderer].no_shadows ? SGI_FACE_SHADOWLESS : 0);
}

bool sgi_face_tree_build(sgi_face_tree *tree, sgi_heap *heap, sgi_isa isa,
                         const sgi_static_faces *faces, uint32_t flags)
{
    tree_building work = {tree, heap, faces, SGI_NEW(heap, boxed_face, faces->count)};
    *tree = (sgi_face_tree){.kernels = SGI_KERNEL_PICK(isa, sgi_face_trees)};
    uint32_t count = 0;
    for (uint32_t i = 0; work.items && i < faces->count; i++) {
        sgi_static_face face = sgi_static_face_at(faces, i);
        boxed_face item = {sgi_box_empty(),
                           i << SGI_FACE_FLAG_BITS | flags_of(faces->level, &face)};
        for (int corner = 0; corner < 3; corner++)
            sgi_box_add(&item.box, face.corners[corner]);
        if ((item.face & flags) == flags && sgi_static_face_meets_light(faces, &face))
            work.items[count++] = item;
    }
    subtree root;
    bool built = work.items &&
                 SGI_RESIZE(heap, tree->leaves, (count + SGI_BATCH - 1) / SGI_BATCH) &&
                 add_node(&work, (sgi_range){0, count}, &root);
    sgi_free(heap, work.items);
    return built;
}

bool sgi_wall_parts_surfel(const sgi_face_tree *tree, const sgi_transport *transport,
                           uint32_t surfel, vec3s point)
{
    vec3s position = sgi_surfel_position(transport, surfel);
    if (!sgi_faces_part(tree, position, point))
        return false;
    vec3s apex =
        sgi_v3_madd(glms_vec3_center(position, point), sgi_surfel_normal(transport, surfel),
                    DETOUR * glms_vec3_distance(position, point));
    return sgi_faces_part(tree, position, apex) || sgi_faces_part(tree, apex, point);
}
