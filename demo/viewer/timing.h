/* The times of the last frames by stage, and their graph. */
#ifndef VIEWER_TIMING_H
#define VIEWER_TIMING_H

#include "viewer/widgets.h"

#include <softgi/render.h>

typedef enum timing_stage {
    STAGE_GI,
    STAGE_SHADOWS,
    STAGE_GEOMETRY,
    STAGE_PIXELS,
    STAGE_POST,
    STAGE_WINDOW, /* the rest: input, animation, the panel, and showing the frame */
    STAGE_COUNT
} timing_stage;

enum { TIMING_FRAMES = 108 };

/* Milliseconds. */
typedef struct frame_time {
    float stages[STAGE_COUNT];
    float interval; /* until the next frame, waiting included */
} frame_time;

typedef struct timing {
    frame_time recent[TIMING_FRAMES];
    uint64_t count;
    double sums[STAGE_COUNT], interval_sum; /* of all `count` frames */
} timing;

/* An update that ran beside the drawing gets its share of the threads' time. */
void timing_take_stats(frame_time *frame, const sgi_frame_stats *stats);
void timing_add(timing *t, const frame_time *frame);
/* As rows of the present card. */
void timing_draw(const timing *t, ui *u);
/* The means of all frames, on standard output. */
void timing_print(const timing *t);

#endif
