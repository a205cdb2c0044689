/* What temporal.h works out once a frame. */
#include "render/post/temporal.h"

#include "render/raster/raster.h"

#include <string.h>

/* The last picture's share. An edge is then the mean of about a dozen frames. */
static const float WEIGHT = 0.85f;
/* It falls to nothing over this many frames of rest, so that stopping shows no jump. */
enum { SETTLING_FRAMES = 4 };

/* A frame that follows no other is mostly followed by none. */
static bool is_kept(const sgi_frame *frame)
{
    return frame->elapsed > 0.0f && frame->format != SGI_TARGET_RGB32F &&
           !(frame->disabled & SGI_FEATURE_ANTIALIASING);
}

static bool fit_picture(sgi_kept_picture *picture, sgi_heap *heap, size_t pixels)
{
    return SGI_RESERVE(heap, picture->colors, pixels) &&
           SGI_RESERVE(heap, picture->depths, pixels / SGI_BLOCK_PIXELS);
}

bool sgi_temporal_fit(sgi_temporal *temporal, sgi_heap *heap, const sgi_frame *frame, size_t pitch)
{
    size_t pixels = pitch * (frame->height + SGI_BLOCK_SIZE);
    return !is_kept(frame) || (SGI_RESERVE(heap, temporal->holds, pixels / SGI_BLOCK_PIXELS) &&
                               fit_picture(&temporal->now, heap, pixels) &&
                               fit_picture(&temporal->last, heap, pixels));
}

/* A vector of the world as a column of `back`. `w` is its part in an orthographic lens's divisor.
 */
static void store_column(float column[4], const sgi_viewpoint *last, vec3s vector, float w)
{
    vec3s seen = sgi_to_view(last, vector);
    column[2] = last->orthographic ? w : seen.z;
    column[0] = seen.x * last->focal + 0.5f * (float)last->width * column[2];
    column[1] = seen.y * last->focal + 0.5f * (float)last->height * column[2];
}

/* Through a pinhole, a point times its depth is linear in the pixel and the depth. */
static void look_back(float back[4][4], const sgi_viewpoint *now, const sgi_viewpoint *last)
{
    vec3s across = glms_vec3_scale(sgi_v3(now->right), 1.0f / now->focal);
    vec3s down = glms_vec3_scale(sgi_v3(now->up), -1.0f / now->focal);
    vec3s forward = sgi_v3(now->forward),
          moved = glms_vec3_sub(sgi_v3(now->eye), sgi_v3(last->eye));
    vec3s centre = now->orthographic ? sgi_v3_madd(moved, forward, now->far_plane) : forward;
    vec3s corner = sgi_v3_madd(sgi_v3_madd(centre, across, -0.5f * (float)now->width), down,
                               -0.5f * (float)now->height);
    store_column(back[0], last, across, 0.0f);
    store_column(back[1], last, down, 0.0f);
    store_column(back[2], last, corner, 1.0f);
    store_column(back[3], last, now->orthographic ? glms_vec3_negate(forward) : moved, 0.0f);
}

static bool has_moved(const sgi_viewpoint *now, const sgi_viewpoint *last)
{
    return !glms_vec3_eqv(sgi_v3(now->eye), sgi_v3(last->eye)) ||
           !glms_vec3_eqv(sgi_v3(now->forward), sgi_v3(last->forward)) ||
           !glms_vec3_eqv(sgi_v3(now->up), sgi_v3(last->up)) || now->focal != last->focal;
}

void sgi_temporal_advance(sgi_temporal *temporal, const sgi_frame *frame,
                          const sgi_viewpoint *viewpoint, uint64_t revision)
{
    sgi_kept_picture spare = temporal->last, *now = &temporal->now, *last = &temporal->last;
    *last = *now;
    *now = spare;
    now->viewpoint = *viewpoint;
    now->format = frame->format;
    now->view = frame->view;
    now->revision = revision;
    now->kept = is_kept(frame);
    bool follows = now->kept && last->kept && last->format == now->format &&
                   last->view == now->view && last->viewpoint.width == viewpoint->width &&
                   last->viewpoint.height == viewpoint->height;
    temporal->resting = !follows ? SETTLING_FRAMES
                        : has_moved(viewpoint, &last->viewpoint)
                            ? 0
                            : SGI_MIN(temporal->resting + 1, (uint32_t)SETTLING_FRAMES);
    temporal->weight = WEIGHT * (1.0f - (float)temporal->resting / SETTLING_FRAMES);
    if (follows)
        look_back(temporal->back, viewpoint, &last->viewpoint);
    else if (now->kept)
        memset(temporal->holds.at, 0, temporal->holds.capacity * sizeof *temporal->holds.at);
}
