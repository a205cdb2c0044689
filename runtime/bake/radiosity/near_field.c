/* Beside a corner, a form factor falls to a fifth within one texel, and no formula in the two
 * centres follows it. So the term is summed over pairs of points, on the texel and on the node.
 * Each of the node's is a small disc, which keeps the sum bounded (Wallace, Elmquist and Haines
 * 1989, "A Ray Tracing Algorithm for Progressive Radiosity"). */
#include "bake/radiosity/near_field.h"

/* The surfel at `fraction` of a node's weight. That becomes the fraction of the surfel's own. */
static uint32_t pick_surfel(const sgi_hierarchy *hierarchy, const sgi_hierarchy_node *node,
                            float *fraction)
{
    while (node->leaves.count > 1) {
        const sgi_hierarchy_node *first = &hierarchy->nodes[node->children[0]];
        float rest = *fraction * node->weight - first->weight;
        node = rest < 0.0f ? first : &hierarchy->nodes[node->children[1]];
        *fraction = glm_clamp_zo(rest / node->weight + (rest < 0.0f ? 1.0f : 0.0f));
    }
    return hierarchy->lane_surfels[node - hierarchy->nodes];
}

void sgi_node_points_spread(const sgi_tracer *tracer, const sgi_surfel_set *surfels,
                            const sgi_hierarchy *hierarchy, const sgi_hierarchy_node *node,
                            sgi_node_points *out)
{
    for (uint32_t i = 0; i < SGI_NODE_POINTS; i++) {
        float fraction = ((float)i + 0.5f) / SGI_NODE_POINTS;
        uint32_t surfel = pick_surfel(hierarchy, node, &fraction);
        uint32_t patch = sgi_surfel_pick_patch(surfels, surfel, fraction);
        /* Any four in a row take the middles of a micropatch's quarters. */
        vec2s square = {{i & 1 ? 0.75f : 0.25f, (i + 1) & 2 ? 0.75f : 0.25f}};
        sgi_hit hit = sgi_micropatch_point(surfels->patches, patch, square);
        sgi_hit_point point = sgi_tracer_point(tracer, &hit);
        for (int axis = 0; axis < 3; axis++) {
            out->position[axis][i] = point.position.raw[axis];
            out->normal[axis][i] = point.face_normal.raw[axis];
        }
    }
    /* A disc's squared radius is twice its variance of position. */
    out->radius2 = 2.0f * node->spread2 / SGI_NODE_POINTS;
}

float sgi_node_points_geometry(const sgi_node_points *points,
                               const vec3s origins[SGI_TEXEL_SAMPLES], vec3s normal)
{
    float sums[SGI_NODE_POINTS] = {0}, total = 0.0f;
    for (const vec3s *from = origins; from < origins + SGI_TEXEL_SAMPLES; from++)
        for (uint32_t i = 0; i < SGI_NODE_POINTS; i++) {
            float x = points->position[0][i] - from->x, y = points->position[1][i] - from->y;
            float z = points->position[2][i] - from->z, distance2 = x * x + y * y + z * z;
            float above = x * normal.x + y * normal.y + z * normal.z;
            float behind =
                x * points->normal[0][i] + y * points->normal[1][i] + z * points->normal[2][i];
            sums[i] += (fabsf(above) + above) * (fabsf(behind) - behind) /
                       (distance2 * (distance2 + points->radius2) + FLT_MIN);
        }
    for (uint32_t i = 0; i < SGI_NODE_POINTS; i++)
        total += sums[i];
    return total / (4.0f * SGI_NODE_POINTS * SGI_TEXEL_SAMPLES);
}
