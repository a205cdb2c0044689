#include "render/history.h"

/* A camera that moves by less than this gap in a frame has not jumped. To be taken for another, it
 * must be this many times nearer to that one. */
#define LEAST_JUMP 0.1f
#define CLEAR_LEAD 4.0f

/* Frames for which a copy waits. A cut that comes back later is the same camera. */
enum { PATIENCE = 8 };
/* When room is needed, a copy counts as this many times as old as a camera that was drawn. */
enum { COPY_AGEING = 64 };

/* Metres moved, plus about the radians turned, plus 1 for another size of frame. */
static float gap_to(const sgi_history *history, const sgi_viewpoint *viewpoint)
{
    bool resized = history->width != viewpoint->width || history->height != viewpoint->height;
    return glms_vec3_distance(sgi_v3(history->position), sgi_v3(viewpoint->eye)) +
           glms_vec3_distance(sgi_v3(history->forward), sgi_v3(viewpoint->forward)) +
           (resized ? 1.0f : 0.0f);
}

static sgi_history *nearest_to(sgi_histories *histories, const sgi_viewpoint *viewpoint)
{
    sgi_history *last = &histories->all[histories->last], *nearest = last;
    float least = (gap_to(last, viewpoint) - LEAST_JUMP) / CLEAR_LEAD;
    for (sgi_history *other = histories->all; other < histories->all + SGI_HISTORIES; other++) {
        bool waits = other->frame && (other->shadows || other->frame + PATIENCE > last->frame);
        if (waits && gap_to(other, viewpoint) < least) {
            least = gap_to(other, viewpoint);
            nearest = other;
        }
    }
    return nearest;
}

static uint64_t staleness(const sgi_history *history, uint64_t now)
{
    if (!history->frame)
        return UINT64_MAX;
    return (now - history->frame) * (history->shadows ? 1 : COPY_AGEING);
}

static void leave_copy(sgi_histories *histories, const sgi_history *left)
{
    sgi_history *spare = left == histories->all ? histories->all + 1 : histories->all;
    for (sgi_history *other = spare; other < histories->all + SGI_HISTORIES; other++)
        if (other != left && staleness(other, left->frame) > staleness(spare, left->frame))
            spare = other;
    sgi_shadows *shadows = spare->shadows;
    sgi_temporal temporal = spare->temporal;
    *spare = *left;
    spare->shadows = shadows;
    spare->temporal = temporal;
    spare->temporal.now.kept = false;
}

sgi_history *sgi_history_for(sgi_histories *histories, const sgi_viewpoint *viewpoint)
{
    sgi_history *last = &histories->all[histories->last],
                *history = nearest_to(histories, viewpoint);
    if (history == last && last->frame && gap_to(last, viewpoint) > LEAST_JUMP)
        leave_copy(histories, last);
    memcpy(history->position, viewpoint->eye, sizeof history->position);
    memcpy(history->forward, viewpoint->forward, sizeof history->forward);
    history->width = viewpoint->width;
    history->height = viewpoint->height;
    history->frame = last->frame + 1;
    histories->last = (uint32_t)(history - histories->all);
    return history;
}
