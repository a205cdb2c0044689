/* Lines, from the world to the frame. They are clipped in double precision, since one may pass the
 * eye or end far outside the view. */
#include "base/error.h"
#include "render/effects/place.h"

/* A point as its offset from the frame's centre in pixels, times w; then w, and its distance. */
typedef struct line_end {
    double v[4];
} line_end;

static line_end line_end_of(const sgi_viewpoint *viewpoint, const float position[3])
{
    line_end end = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        double offset = (double)position[axis] - viewpoint->eye[axis];
        end.v[0] += offset * viewpoint->right[axis] * viewpoint->focal;
        end.v[1] -= offset * viewpoint->up[axis] * viewpoint->focal;
        end.v[3] += offset * viewpoint->forward[axis];
    }
    end.v[2] = viewpoint->orthographic ? 1.0 : end.v[3];
    return end;
}

/* Keeps the part where a linear function, given at both ends, is not negative. */
static bool clip_line(line_end ends[2], double first, double second)
{
    if (first < 0.0 && second < 0.0)
        return false;
    line_end *cut = first < 0.0 ? &ends[0] : &ends[1];
    for (int i = 0; i < 4 && (first < 0.0 || second < 0.0); i++)
        cut->v[i] = ends[0].v[i] + (ends[1].v[i] - ends[0].v[i]) * first / (first - second);
    return true;
}

static bool place_line(const sgi_frame *frame, const sgi_viewpoint *viewpoint, const sgi_line *line,
                       sgi_placed_line *placed)
{
    const double halves[2] = {0.5 * viewpoint->width, 0.5 * viewpoint->height};
    float width = line->width > 0.0f ? line->width : 1.0f;
    line_end ends[2] = {line_end_of(viewpoint, line->from), line_end_of(viewpoint, line->to)};
    const double *a = ends[0].v, *b = ends[1].v;
    double nearest = viewpoint->near_plane;
    if (!viewpoint->orthographic)
        nearest = fmax(nearest, fmax(1e-9 * fmax(a[3], b[3]), 1e-30));
    bool shows = line->color[3] > 0.0f && clip_line(ends, a[3] - nearest, b[3] - nearest);
    for (int side = 0; side < 4 && shows; side++) {
        double limit = halves[side / 2] + width + 1.0, sign = side % 2 ? -1.0 : 1.0;
        shows =
            clip_line(ends, limit * a[2] - sign * a[side / 2], limit * b[2] - sign * b[side / 2]);
    }
    if (!shows)
        return false;
    vec2s points[2];
    float depths[2];
    for (int i = 0; i < 2; i++) {
        const double *v = ends[i].v;
        points[i] = (vec2s){{(float)(v[0] / v[2] + halves[0]), (float)(v[1] / v[2] + halves[1])}};
        depths[i] = (float)(viewpoint->orthographic ? v[3] : 1.0 / v[3]);
    }
    vec2s way = glms_vec2_sub(points[1], points[0]);
    float length = glms_vec2_norm(way);
    bool is_dot = length < 1e-3f;
    *placed =
        (sgi_placed_line){.from = {points[0].x, points[0].y},
                          .way = {is_dot ? 1.0f : way.x / length, is_dot ? 0.0f : way.y / length},
                          .length = length,
                          .width = width,
                          .depth = depths[0],
                          .depth_step = is_dot ? 0.0f : (depths[1] - depths[0]) / length,
                          .on_top = line->on_top};
    store_for_target(placed->color, line->color, frame);
    return box_between(
        viewpoint, glms_vec2_subs(glms_vec2_minv(points[0], points[1]), width + 1.0f),
        glms_vec2_adds(glms_vec2_maxv(points[0], points[1]), width + 1.0f), &placed->box);
}

sgi_result sgi_place_lines(sgi_pipeline *pipeline, const sgi_frame *frame,
                           const sgi_viewpoint *viewpoint, sgi_error *error)
{
    sgi_effects *effects = &pipeline->effects;
    bool may_be_hidden = false;
    for (uint32_t i = 0; i < frame->line_count; i++) {
        effects->lines.count += place_line(frame, viewpoint, &frame->lines[i],
                                           &effects->lines.at[effects->lines.count]);
        may_be_hidden |= !frame->lines[i].on_top;
    }
    uint32_t pixels = may_be_hidden ? frame->width * frame->height : 0;
    if (!SGI_RESERVE(&pipeline->heap, effects->depth, pixels))
        return SGI_OUT_OF_MEMORY(error);
    effects->depth.count = pixels;
    return SGI_OK;
}
