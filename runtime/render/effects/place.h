/* What the files that place effects share. */
#ifndef SGI_RENDER_EFFECTS_PLACE_H
#define SGI_RENDER_EFFECTS_PLACE_H

#include "image/decode.h"
#include "render/pipeline.h"

/* The pixels whose centres lie from `low` up to `high`. False if there are none. */
static inline bool box_between(const sgi_viewpoint *viewpoint, vec2s low, vec2s high,
                               sgi_pixel_box *box)
{
    const float size[2] = {(float)viewpoint->width, (float)viewpoint->height};
    for (int i = 0; i < 2; i++) {
        if (!(low.raw[i] < size[i] && high.raw[i] > 0.0f))
            return false;
        box->first[i] = (uint16_t)ceilf(SGI_MAX(low.raw[i] - 0.5f, 0.0f));
        box->end[i] = (uint16_t)ceilf(SGI_MIN(high.raw[i], size[i]) - 0.5f);
    }
    return box->first[0] < box->end[0] && box->first[1] < box->end[1];
}

static inline void store_for_target(float to[4], const float color[4], const sgi_frame *frame)
{
    for (int c = 0; c < 4; c++)
        to[c] = c == 3 || frame->format == SGI_TARGET_RGB32F
                    ? color[c]
                    : sgi_linear_to_srgb(fminf(color[c], 1.0f));
}

/* The pipeline's list of lines is empty, and has room for the frame's. */
sgi_result sgi_place_lines(sgi_pipeline *pipeline, const sgi_frame *frame,
                           const sgi_viewpoint *viewpoint, sgi_error *error);

#endif
