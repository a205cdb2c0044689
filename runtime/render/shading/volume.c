/* Where a body's probes are sampled. A large one has a grid of them along its own axes, so that its
 * light does not jump as it moves or turns. A flat one has a layer just off each face, since the
 * two faces of a door are in different rooms. */
#include "render/shading/submesh.h"

/* In metres. Probes are about 2 m apart, and light changes faster by a doorway. A figure that is
 * smaller than the second has one probe, as it bends and is seen from all sides. */
static const float SPACING = 1.25f, LARGE_FIGURE = 2.5f;
/* A flat body is at least this wide, and this many times as wide as it is thick. */
static const float FLAT_WIDTH = 0.4f, FLAT_RATIO = 3.0f, FACE_OFFSET = 0.02f;

enum { EXPLICIT_SIDE = 4 };

typedef struct body_frame {
    vec3s center, half;
    vec3s axes[3];
} body_frame;

static body_frame frame_of_box(const sgi_box *box, mat4s world)
{
    body_frame frame = {.center = sgi_m4_point(world, sgi_box_center(box))};
    mat3s axes = glms_mat4_pick3(world), straight = glms_mat3_identity();
    for (int k = 0; k < 3; k++) {
        frame.half.raw[k] = 0.5f * sgi_box_size(box).raw[k] * glms_vec3_norm(axes.col[k]);
        frame.axes[k] = sgi_unit_or(axes.col[k], straight.col[k]);
    }
    return frame;
}

/* Its proxies know its axes even if it was modelled at an angle. */
static body_frame rigid_frame(const sgi_pipeline *pipeline, uint32_t index)
{
    const sgi_body *body = &pipeline->world->bodies.at[index];
    const sgi_body_proxies *proxies = sgi_proxies_of(pipeline->runtime, pipeline->proxies, index);
    if (!proxies)
        return frame_of_box(&body->mesh->bounds, sgi_m4(body->world));
    const sgi_proxy *whole = &proxies->whole;
    return (body_frame){sgi_v3(whole->center),
                        sgi_v3(whole->half),
                        {sgi_v3(whole->axes[0]), sgi_v3(whole->axes[1]), sgi_v3(whole->axes[2])}};
}

static uint32_t nodes_along(float length, uint32_t most)
{
    return (uint32_t)glm_clamp(ceilf(length / SPACING), 1.0f, (float)most);
}

/* Returns the axis across which it is flat, or -1. */
static int choose_sides(const body_frame *frame, uint32_t sides[3])
{
    int flat = -1;
    for (int k = 0; k < 3; k++) {
        float width = 2.0f * glm_min(frame->half.raw[(k + 1) % 3], frame->half.raw[(k + 2) % 3]);
        sides[k] = nodes_along(2.0f * frame->half.raw[k], SGI_MOST_VOLUME_SIDE);
        if (sides[k] == 1 && width >= glm_max(FLAT_WIDTH, FLAT_RATIO * 2.0f * frame->half.raw[k])) {
            flat = k;
            sides[k] = 2;
        }
    }
    while (sides[0] * sides[1] * sides[2] > SGI_VOLUME_NODES)
        sides[sides[0] >= SGI_MAX(sides[1], sides[2]) ? 0 : sides[1] >= sides[2] ? 1 : 2]--;
    return flat;
}

/* Across a flat body, the way that a face looks chooses the layer, since a handle may put both
 * faces on one side of the middle. */
static void lay_out(sgi_volume *volume, const body_frame *frame, int flat, vec3s eye)
{
    vec3s first = frame->center;
    for (int k = 0; k < 3; k++) {
        const float middle = 0.5f * (float)(volume->sides[k] - 1);
        float step = k == flat ? 2.0f * (frame->half.raw[k] + FACE_OFFSET)
                               : 2.0f * frame->half.raw[k] / (float)volume->sides[k];
        vec3s per_metre = glms_vec3_divs(frame->axes[k], glm_max(step, 1e-12f));
        first = sgi_v3_madd(first, frame->axes[k], -middle * step);
        sgi_v3_store(volume->steps[k], glms_vec3_scale(frame->axes[k], step));
        sgi_v3_store(volume->turns[k], glms_vec3_scale(frame->axes[k], k == flat ? 2.0f : 0.0f));
        sgi_v3_store(volume->places[k], per_metre);
        volume->places[k][3] = middle - glms_vec3_dot(per_metre, glms_vec3_sub(frame->center, eye));
    }
    sgi_v3_store(volume->first, first);
    volume->sampled = 0;
}

bool sgi_volume_start(sgi_volume *volume, const sgi_pipeline *pipeline, uint32_t index)
{
    const sgi_renderer *renderer = &pipeline->world->renderers[index];
    const sgi_body *body = &pipeline->world->bodies.at[index];
    const bool asked = renderer->probe_mode == SGI_PROBES_PROXY_VOLUME;
    if (!asked && (renderer->has_anchor || !pipeline->level->probes.cells.count))
        return false;
    body_frame frame;
    int flat = -1;
    if (asked || body->deforms) {
        /* Its size at rest sets the number, which must not change as it moves. */
        float size =
            2.0f * glms_vec3_max(frame_of_box(&body->mesh->bounds, sgi_m4(body->world)).half);
        volume->sides[0] = volume->sides[1] = volume->sides[2] =
            asked                 ? EXPLICIT_SIDE
            : size > LARGE_FIGURE ? nodes_along(size, EXPLICIT_SIDE)
                                  : 1;
        frame = frame_of_box(&body->bounds, glms_mat4_identity());
    } else {
        frame = rigid_frame(pipeline, index);
        flat = choose_sides(&frame, volume->sides);
    }
    lay_out(volume, &frame, flat, sgi_v3(pipeline->viewpoint.eye));
    return volume->sides[0] * volume->sides[1] * volume->sides[2] > 1;
}
