/* Light changes with the way that a surface faces. On a ball or a column, a texel of the usual size
 * may span a quarter turn, and charts then disagree where they meet. So a chart is stretched until
 * it turns by little from one texel to the next.
 *
 * Its mean curvature in each direction is a sum over its inner edges, of the angle between their
 * faces times their length (Cohen-Steiner and Morvan 2003, "Restricted Delaunay Triangulations and
 * Normal Cycle"). */
#include "bake/uv/curvature.h"

/* In radians. Over 30 degrees, a straight line misses the cosine law by 3%. */
static const float TURN_PER_TEXEL = 0.52f;
/* It bounds what small and crumpled things may take. */
static const float MOST_STRETCH = 3.0f;

typedef struct bending {
    float uu, uv, vv, area;
} bending;

static void add_edge(const sgi_uv_surface *surface, const sgi_charts *charts, uint32_t edge,
                     bending *sum)
{
    uint32_t other = surface->across[edge];
    if (other == SGI_NONE || other < edge ||
        charts->of_face[other / 3] != charts->of_face[edge / 3])
        return;
    vec2s along = glms_vec2_sub(charts->corners[sgi_next_corner(edge)], charts->corners[edge]);
    float cosine = glms_vec3_dot(surface->normals[edge / 3], surface->normals[other / 3]);
    float weight = acosf(glm_clamp(cosine, -1.0f, 1.0f)) / (glms_vec2_norm(along) + FLT_MIN);
    sum->uu += weight * along.y * along.y;
    sum->uv -= weight * along.x * along.y;
    sum->vv += weight * along.x * along.x;
}

static float stretch_for(float turn)
{
    return glm_clamp(turn / TURN_PER_TEXEL, 1.0f, MOST_STRETCH);
}

/* Along the two principal directions. */
static vec2s stretch(const bending *sum, vec2s corner)
{
    float mean = 0.5f * (sum->uu + sum->vv), half = 0.5f * (sum->uu - sum->vv);
    float spread = hypotf(half, sum->uv), area = sum->area + FLT_MIN;
    float most = stretch_for((mean + spread) / area), least = stretch_for((mean - spread) / area);
    if (most == 1.0f)
        return corner;
    float angle = 0.5f * atan2f(sum->uv, half);
    vec2s axis = {{cosf(angle), sinf(angle)}};
    return glms_vec2_muladds(axis, (most - least) * glms_vec2_dot(corner, axis),
                             glms_vec2_scale(corner, least));
}

bool sgi_charts_follow_curves(sgi_heap *heap, const sgi_uv_surface *surface, sgi_charts *charts)
{
    bending *sums = SGI_NEW(heap, bending, charts->count);
    if (!sums)
        return false;
    for (uint32_t face = 0; face < surface->face_count; face++) {
        if (sgi_uv_cancelled(surface, face))
            return false;
        if (charts->of_face[face] == SGI_NONE || !sgi_face_is_distinct(surface, face))
            continue;
        bending *sum = &sums[charts->of_face[face]];
        sum->area += fabsf(sgi_flat_area(charts->corners + 3 * face));
        for (uint32_t edge = 3 * face; edge < 3 * face + 3; edge++)
            add_edge(surface, charts, edge, sum);
    }
    for (uint32_t corner = 0; corner < 3 * surface->face_count; corner++)
        if (charts->of_face[corner / 3] != SGI_NONE)
            charts->corners[corner] =
                stretch(&sums[charts->of_face[corner / 3]], charts->corners[corner]);
    return true;
}
