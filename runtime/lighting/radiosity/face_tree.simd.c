/* A segment against the tree of faces, with a box or a face in each lane. The test of a face is
 * that of Moeller and Trumbore 1997, "Fast, Minimum Storage Ray/Triangle Intersection". */
#include "lighting/radiosity/face_tree.h"
#include "lighting/radiosity/lanes.h"

/* A face reaches this share of its size past its edges, so that no segment slips between two. */
static const float OVERLAP = 16.0f * SGI_ROUNDING;

typedef struct segment {
    const sgi_face_tree *tree;
    vec3s from, offset, inverse;
    sgi_crossing_fn *visit;
    void *context;
} segment;

static bool cross_leaf(const segment *line, const sgi_face_leaf *leaf)
{
    vvec3 offset = vsplat3(line->offset.raw);
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
        vvec3 corner = vload_planes(leaf->corners[0], lane);
        vvec3 first = vsub3(vload_planes(leaf->corners[1], lane), corner);
        vvec3 second = vsub3(vload_planes(leaf->corners[2], lane), corner);
        vvec3 start = vsub3(vsplat3(line->from.raw), corner);
        vvec3 p = vcross3(offset, second), q = vcross3(start, first);
        vfloat inverse = 1.0f / vdot3(first, p);
        vfloat u = vdot3(start, p) * inverse, v = vdot3(offset, q) * inverse;
        vfloat along = vdot3(second, q) * inverse;
        uint32_t met = vbits((u >= -OVERLAP) & (v >= -OVERLAP) & (u + v <= 1.0f + OVERLAP) &
                             (along > 0.0f) & (along < 1.0f));
        for (; met; met &= met - 1) {
            int i = __builtin_ctz(met);
            sgi_face_crossing crossing = {leaf->faces[lane + i], along[i], 1.0f - u[i] - v[i],
                                          u[i]};
            if (!line->visit || line->visit(line->context, &crossing))
                return true;
        }
    }
    return false;
}

static bool cross_node(const segment *line, const sgi_face_node *node)
{
    uint32_t met = 0;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
        vfloat enters = {0}, leaves = vsplat(1.0f);
        for (int axis = 0; axis < 3; axis++) {
            float inverse = line->inverse.raw[axis];
            vfloat middle = (vload(node->center[axis] + lane) - line->from.raw[axis]) * inverse;
            vfloat half = vload(node->extent[axis] + lane) * fabsf(inverse);
            enters = vmax(middle - half, enters);
            leaves = vmin(middle + half, leaves);
        }
        met |= vbits((enters <= leaves) & (vload_int(node->children + lane) != -1)) << lane;
    }
    for (; met; met &= met - 1) {
        uint32_t child = node->children[__builtin_ctz(met)];
        if (child & SGI_TREE_LEAF ? cross_leaf(line, &line->tree->leaves.at[child - SGI_TREE_LEAF])
                                  : cross_node(line, &line->tree->nodes.at[child]))
            return true;
    }
    return false;
}

static bool cross(const sgi_face_tree *tree, vec3s from, vec3s to, sgi_crossing_fn *visit,
                  void *context)
{
    const float shortest = 1e-20f; /* keeps an inverse, times any coordinate, finite */
    segment line = {tree, from, glms_vec3_sub(to, from), .visit = visit, .context = context};
    for (int axis = 0; axis < 3; axis++)
        line.inverse.raw[axis] =
            1.0f / (fabsf(line.offset.raw[axis]) > shortest ? line.offset.raw[axis] : shortest);
    return cross_node(&line, tree->nodes.at);
}

const sgi_face_tree_kernels SGI_KERNEL(sgi_face_trees) = {cross};
