/* The apertures between the leaves: each node's section of space, less the blockers that lie in its
 * plane, cut up by the subtrees on its two sides. Teller and Séquin, "Visibility Preprocessing for
 * Interactive Walkthroughs" (1991).
 *
 * A blocker is thickened, and widened by its tolerance, so pieces that meet up to rounding leave no
 * crack. Whatever limit is met, the rest of a section stays open. */
#include "bake/visibility/division.h"
#include "base/random.h"

enum {
    MAX_COVERS = 1 << 21,
    MAX_APERTURES = 1 << 19,
    VISITS_PER_BLOCKER = 256, /* on average, after the first */
    FIRST_VISITS = 1 << 23,
    MAX_NESTING = 64,
    TESTS_PER_COVER = 1024 /* many times what a tiled wall needs */
};

/* A blocker that crosses a plane covers a thin strip of it, which seals a shallow corner between
 * walls. Steeper or smaller ones would only cut the apertures to shreds. */
static const double WALL_COSINE = 0.9, DETAIL_COSINE = 0.999;
/* In tolerances, to each side. A face that strays from one node's plane to the next, each of which
 * the partition took it to lie in, must cover both. */
static const double THICKNESS = 3.0;
/* Lengths below this share of the tolerance are the rounding of doubles. */
static const double NEGLIGIBLE = 1e-4;

typedef struct node_blocker {
    uint32_t node, order;
    sgi_blocker_id id;
} node_blocker;

/* The part of a blocker that lies in the node's plane. */
typedef struct cover {
    sgi_range corners;
    sgi_box bounds;
    double tolerance;
} cover;

typedef struct opener {
    sgi_division *division;
    double negligible;
    SGI_ARRAY(node_blocker) blockers;
    int64_t visits_left; /* of blockers to nodes */

    uint32_t node;
    SGI_ARRAY(cover) covers;
    sgi_corner_pool corners;
    SGI_ARRAY(uint32_t) lists; /* a stack of lists of covers */
    int64_t tests_left;
    uint32_t calls;
} opener;

/* Notes each node in whose plane a part of the blocker lies. */
static bool sink_blocker(opener *o, const sgi_blocker *blocker, uint32_t at, sgi_polygon *part)
{
    double least_cosine = blocker->area > SGI_LEAST_FACE ? WALL_COSINE : DETAIL_COSINE;
    double near = THICKNESS * blocker->tolerance;
    while (!(at & SGI_CELL_LEAF) && o->visits_left-- > 0) {
        const sgi_partition_node *node = &o->division->nodes.at[at];
        sgi_interval span = sgi_signed_span(&node->plane, part->corners, part->count);
        if (span.low >= near || span.high <= -near) {
            at = node->children[span.low >= near];
            continue;
        }
        node_blocker found = {at, sgi_hash(o->blockers.count), blocker->id};
        if (fabs(sgi_vector_dot(node->plane.normal, blocker->plane.normal)) > least_cosine &&
            o->blockers.count < MAX_COVERS && !SGI_PUSH(o->division->heap, o->blockers, found))
            return false;
        sgi_polygon front;
        if (sgi_polygon_clip(part, &node->plane, 1, near, &front) &&
            !sink_blocker(o, blocker, node->children[1], &front))
            return false;
        if (!sgi_polygon_clip(part, &node->plane, 0, near, part))
            break;
        at = node->children[0];
    }
    return true;
}

static bool note_blocker(void *context, const sgi_blocker *whole)
{
    opener *o = context;
    sgi_blocker blocker = *whole;
    sgi_polygon part;
    blocker.tolerance = fmin(blocker.tolerance, o->division->tolerance);
    sgi_polygon_set(&part, blocker.corners, 3);
    o->visits_left = SGI_MAX(o->visits_left, 0) + VISITS_PER_BLOCKER;
    return sink_blocker(o, &blocker, 0, &part);
}

/* By node, and then at random, which keeps the subtraction shallow. */
static int compare_blockers(const void *left, const void *right)
{
    const node_blocker *a = left, *b = right;
    if (a->node != b->node)
        return a->node < b->node ? -1 : 1;
    return a->order != b->order ? (a->order < b->order ? -1 : 1)
                                : memcmp(&a->id, &b->id, sizeof a->id);
}

static bool add_cover(opener *o, sgi_blocker_id id)
{
    const sgi_halfspace *plane = &o->division->nodes.at[o->node].plane;
    sgi_blocker blocker;
    sgi_polygon part;
    sgi_blocker_get(o->division, id, &blocker);
    cover added = {.tolerance = fmin(blocker.tolerance, o->division->tolerance)};
    sgi_polygon_set(&part, blocker.corners, 3);
    if (!sgi_polygon_clip(&part, plane, 0, THICKNESS * added.tolerance, &part) ||
        !sgi_polygon_clip(&part, plane, 1, THICKNESS * added.tolerance, &part))
        return true;
    if (sgi_vector_dot(plane->normal, blocker.plane.normal) < 0.0)
        for (uint32_t i = 0, j = part.count - 1; i < j; i++, j--) {
            sgi_vector corner = part.corners[i];
            part.corners[i] = part.corners[j];
            part.corners[j] = corner;
        }
    added.bounds = sgi_corners_bounds(part.corners, part.count);
    sgi_heap *heap = o->division->heap;
    return sgi_polygon_keep(&part, heap, &o->corners, &added.corners) &&
           SGI_PUSH(heap, o->lists, o->covers.count) && SGI_PUSH(heap, o->covers, added);
}

/* A triangle between two planes has five sides, and two of its corners may be sharp. */
enum { MAX_EDGES = 5, MAX_BORDERS = 2 * MAX_EDGES };

/* Upright planes that face out of the widened cover. Sharp corners are cut off, since they would
 * grow by far more than the tolerance. None if the cover is a mere point. */
static uint32_t borders_of(const opener *o, const cover *c, sgi_halfspace borders[MAX_BORDERS])
{
    const sgi_vector *corners = o->corners.at + c->corners.first;
    sgi_vector normal = o->division->nodes.at[o->node].plane.normal;
    uint32_t edges = 0;
    for (uint32_t i = 0; i < c->corners.count && edges < MAX_EDGES; i++) {
        sgi_vector edge = sgi_vector_sub(corners[(i + 1) % c->corners.count], corners[i]);
        sgi_vector out = sgi_vector_cross(edge, normal);
        if (sgi_vector_length(out) > o->negligible)
            borders[edges++].normal = sgi_vector_unit(out);
    }
    if (edges < 2)
        return 0;
    uint32_t count = edges;
    for (uint32_t i = 0; i < edges; i++) {
        sgi_vector before = borders[i].normal, after = borders[(i + 1) % edges].normal;
        if (sgi_vector_dot(before, after) < -0.5)
            borders[count++].normal =
                sgi_vector_unit(sgi_vector_cross(normal, sgi_vector_sub(before, after)));
    }
    for (uint32_t i = 0; i < count; i++) {
        borders[i].offset = 0.0;
        borders[i].offset =
            sgi_signed_span(&borders[i], corners, c->corners.count).high + c->tolerance;
    }
    return count;
}

typedef bool piece_fn(opener *o, const sgi_polygon *piece, const uint32_t leaves[2], int side);

/* Cuts a piece of the node's plane up by the subtree at[side], and hands each part on with its leaf
 * in that place. */
static bool sink_piece(opener *o, const sgi_polygon *piece, const uint32_t from[2], int side,
                       piece_fn *arrive)
{
    uint32_t at[2] = {from[0], from[1]};
    while (!(at[side] & SGI_CELL_LEAF)) {
        const sgi_partition_node *node = &o->division->nodes.at[at[side]];
        sgi_interval span = sgi_signed_span(&node->plane, piece->corners, piece->count);
        if (span.high <= o->negligible || span.low >= -o->negligible) {
            at[side] = node->children[span.high > o->negligible];
            continue;
        }
        for (int i = 0; i < 2; i++) {
            sgi_polygon part;
            at[side] = node->children[i];
            if (sgi_polygon_clip(piece, &node->plane, i, 0.0, &part) &&
                !sink_piece(o, &part, at, side, arrive))
                return false;
        }
        return true;
    }
    return arrive(o, piece, at, side);
}

static bool measure_leaf(opener *o, const sgi_polygon *piece, const uint32_t leaves[2], int side)
{
    sgi_division *division = o->division;
    sgi_partition_leaf *leaf = &division->leaves.at[leaves[side] & ~SGI_CELL_LEAF];
    if (leaf == &division->leaves.at[SGI_OUTSIDE])
        return true;
    double area = sgi_polygon_area(piece);
    double height = sgi_signed_distance(&division->nodes.at[o->node].plane,
                                        sgi_vector_of(sgi_v3(division->bounds.min)));
    sgi_box bounds = sgi_corners_bounds(piece->corners, piece->count);
    sgi_box_merge(&leaf->bounds, &bounds);
    leaf->surface += area;
    leaf->volume += (side ? height : -height) * area / 3.0;
    return true;
}

static bool add_aperture(opener *o, const sgi_polygon *piece, const uint32_t leaves[2], int side)
{
    if (side == 0)
        return sink_piece(o, piece, leaves, 1, add_aperture);
    sgi_division *division = o->division;
    sgi_aperture aperture = {.node = o->node,
                             .leaves = {leaves[0] & ~SGI_CELL_LEAF, leaves[1] & ~SGI_CELL_LEAF},
                             .area = sgi_polygon_area(piece)};
    return sgi_polygon_keep(piece, division->heap, &division->corners, &aperture.corners) &&
           SGI_PUSH(division->heap, division->apertures, aperture);
}

static bool overlaps(const opener *o, const sgi_polygon *piece, const sgi_halfspace *borders,
                     uint32_t count)
{
    sgi_polygon common;
    for (uint32_t i = 0; i < count; i++)
        if (!sgi_polygon_clip(i ? &common : piece, &borders[i], 0, -o->negligible, &common))
            return false;
    return count > 0;
}

/* Stacks those of a list's covers that may touch a piece that lies in front of `border`. */
static bool narrow_list(opener *o, sgi_range list, const sgi_polygon *piece,
                        const sgi_halfspace *border, sgi_range *narrowed)
{
    sgi_box bounds = sgi_corners_bounds(piece->corners, piece->count);
    bounds = sgi_bounds_grown(&bounds, (float)((THICKNESS + 2.0) * o->division->tolerance));
    *narrowed = (sgi_range){o->lists.count, 0};
    o->tests_left -= list.count;
    for (uint32_t i = 0; i < list.count; i++) {
        uint32_t index = o->lists.at[list.first + i];
        const cover *c = &o->covers.at[index];
        if (!sgi_bounds_touch(&c->bounds, &bounds) ||
            sgi_signed_span(border, o->corners.at + c->corners.first, c->corners.count).high <
                -2.0 * c->tolerance)
            continue;
        if (!SGI_PUSH(o->division->heap, o->lists, index))
            return false;
        narrowed->count++;
    }
    return true;
}

/* Takes the first cover that overlaps the piece out of it, and the others out of what is left. It
 * uses the piece up. */
static sgi_result subtract(opener *o, sgi_polygon *piece, sgi_range list, int nesting)
{
    sgi_division *division = o->division;
    sgi_halfspace borders[MAX_BORDERS];
    uint32_t count = 0;
    SGI_TRY(sgi_baking_poll(division->baking, o->calls++));
    if (nesting == MAX_NESTING || o->tests_left < 0 || division->apertures.count > MAX_APERTURES)
        list.count = 0;
    for (; list.count && !count; list.first++, list.count--) {
        count = borders_of(o, &o->covers.at[o->lists.at[list.first]], borders);
        count = overlaps(o, piece, borders, count) ? count : 0;
    }
    if (!count && !sink_piece(o, piece, division->nodes.at[o->node].children, 0, add_aperture))
        return SGI_OUT_OF_MEMORY(division->baking->error);
    for (uint32_t i = 0; i < count; i++) {
        sgi_polygon rest;
        sgi_range narrowed;
        if (sgi_signed_span(&borders[i], piece->corners, piece->count).high <= o->negligible ||
            !sgi_polygon_clip(piece, &borders[i], 1, 0.0, &rest))
            continue;
        if (!narrow_list(o, list, &rest, &borders[i], &narrowed))
            return SGI_OUT_OF_MEMORY(division->baking->error);
        SGI_TRY(subtract(o, &rest, narrowed, nesting + 1));
        o->lists.count = narrowed.first;
        if (!sgi_polygon_clip(piece, &borders[i], 0, 0.0, piece))
            break;
    }
    return SGI_OK;
}

/* The node's plane within the space that it divides. The nearest ancestors cut most away. */
static bool section_of(const sgi_division *division, uint32_t index, sgi_polygon *section)
{
    const sgi_partition_node *nodes = division->nodes.at;
    sgi_polygon_across(section, &nodes[index].plane, &division->bounds);
    for (uint32_t at = index; at > SGI_BOUNDING_NODES; at = nodes[at].parent) {
        const sgi_partition_node *parent = &nodes[nodes[at].parent];
        if (!sgi_polygon_clip(section, &parent->plane, parent->children[1] == at, 0.0, section))
            return false;
    }
    for (uint32_t i = 0; i < SGI_BOUNDING_NODES; i++)
        if (i != index && !sgi_polygon_clip(section, &nodes[i].plane, 0, 0.0, section))
            return false;
    return true;
}

static sgi_result open_node(opener *o, sgi_range blockers)
{
    const uint32_t *children = o->division->nodes.at[o->node].children;
    sgi_polygon section;
    if (!section_of(o->division, o->node, &section))
        return SGI_OK;
    for (int side = 0; side < 2; side++)
        sink_piece(o, &section, children, side, measure_leaf);
    o->covers.count = o->corners.count = o->lists.count = 0;
    for (uint32_t i = 0; i < blockers.count; i++)
        if (!add_cover(o, o->blockers.at[blockers.first + i].id))
            return SGI_OUT_OF_MEMORY(o->division->baking->error);
    o->tests_left = (int64_t)TESTS_PER_COVER * o->covers.count;
    return subtract(o, &section, (sgi_range){0, o->covers.count}, 0);
}

sgi_result sgi_apertures_find(sgi_division *division)
{
    opener o = {.division = division,
                .negligible = NEGLIGIBLE * division->tolerance,
                .visits_left = FIRST_VISITS};
    SGI_TRY(sgi_blockers_visit(division, note_blocker, &o));
    if (o.blockers.count)
        qsort(o.blockers.at, o.blockers.count, sizeof *o.blockers.at, compare_blockers);
    for (uint32_t end = 0; o.node < division->nodes.count; o.node++) {
        uint32_t first = end;
        while (end < o.blockers.count && o.blockers.at[end].node == o.node)
            end++;
        SGI_TRY(open_node(&o, (sgi_range){first, end - first}));
    }
    return SGI_OK;
}
