/* Holding 60 frames a second, by fast shading and then by drawing fewer pixels. */
#ifndef VIEWER_PACE_H
#define VIEWER_PACE_H

#include <stdbool.h>

#define FRAME_BUDGET_MS (1000.0f / 60)

enum { PACE_STEPS = 8, PACE_FRAMES = 16 };

/* All zero: nothing is given up. */
typedef struct pace {
    int step;              /* 0: as the user set it; 1: fast shading; then ever smaller */
    bool too_slow;         /* even at the last step */
    float ms[PACE_FRAMES]; /* the frames since the last decision */
    int count;
    int left_step; /* the one before the last change, and its time until this one has been measured
                    */
    float left_ms;
    float savings[PACE_STEPS]; /* how many times as fast as the one before each step was, or 0 */
} pace;

/* Takes the time that a frame's work took, and may change the step for the next. */
void pace_add(pace *p, float ms);
/* Multiplies the render scale. */
float pace_scale(const pace *p);

#endif
