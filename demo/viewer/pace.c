#include "viewer/pace.h"

#include <math.h>
#include <stdlib.h>

#define AIM_MS (0.96f * FRAME_BUDGET_MS)
/* A step is taken back only if it would leave this much room, so that it does not come and go. */
#define ROOMY_MS (0.88f * FRAME_BUDGET_MS)
#define LONGEST_WAIT_MS 500.0f /* for a decision, when frames are very slow */

enum { FEWEST_FRAMES = 5, SCALE_STEPS = 10 };

static float scale_at(int step)
{
    return step > 1 ? (float)(SCALE_STEPS + 1 - step) / SCALE_STEPS : 1;
}

float pace_scale(const pace *p)
{
    return scale_at(p->step);
}

/* What a step would save if a frame cost nothing but its shaded pixels. */
static float greatest_saving(int step)
{
    return step == 1 ? 2 : powf(scale_at(step - 1) / scale_at(step), 2);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* The upper quartile, which a stall or the first frame at a new size does not move. */
static float usual_ms(pace *p)
{
    qsort(p->ms, (size_t)p->count, sizeof *p->ms, compare_floats);
    return p->ms[(p->count - 1) * 3 / 4];
}

static void learn_saving(pace *p, float ms)
{
    if (p->left_ms == 0 || abs(p->left_step - p->step) != 1)
        return;
    bool went_down = p->step > p->left_step;
    int lower = went_down ? p->step : p->left_step;
    float saving = went_down ? p->left_ms / ms : ms / p->left_ms;
    p->savings[lower] = fminf(fmaxf(saving, 1), greatest_saving(lower));
}

static int step_for(const pace *p, float ms)
{
    int step = p->step;
    if (ms > AIM_MS) {
        while (step + 1 < PACE_STEPS && ms > AIM_MS)
            ms /= greatest_saving(++step);
        return step;
    }
    float saving = p->savings[step] > 0 ? p->savings[step] : greatest_saving(step);
    return step > 0 && ms * saving < ROOMY_MS ? step - 1 : step;
}

void pace_add(pace *p, float ms)
{
    p->ms[p->count++] = ms;
    if (p->count < PACE_FRAMES &&
        (p->count < FEWEST_FRAMES || (float)p->count * ms < LONGEST_WAIT_MS))
        return;
    ms = usual_ms(p);
    learn_saving(p, ms);
    p->too_slow = p->step == PACE_STEPS - 1 && ms > FRAME_BUDGET_MS;
    p->left_step = p->step;
    p->left_ms = ms;
    p->step = step_for(p, ms);
    p->count = 0;
}
