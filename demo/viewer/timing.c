#include "viewer/timing.h"

#include "viewer/pace.h"

#include <math.h>
#include <stdio.h>

#define GRAPH_HEIGHT 44.0f

enum { AVERAGED_FRAMES = 30 }; /* for figures that stand still long enough to read */

static const struct {
    const char *name;
    uint32_t color;
} stages[STAGE_COUNT] = {{"GI", 0xfff5b94f},     {"Shadows", 0xffb48cf2}, {"Geometry", 0xff5fd0a5},
                         {"Pixels", 0xff5aa9f0}, {"Post", 0xfff0809c},    {"Window", 0xff8b8f99}};

void timing_take_stats(frame_time *frame, const sgi_frame_stats *stats)
{
    const float drawing[] = {stats->shadow_ms, stats->geometry_ms, stats->pixel_ms, stats->post_ms};
    float updating = stats->work_ms > 0 ? fminf(stats->update_ms / stats->work_ms, 1) : 0;
    for (int s = STAGE_SHADOWS; s <= STAGE_POST; s++) {
        frame->stages[STAGE_GI] += drawing[s - STAGE_SHADOWS] * updating;
        frame->stages[s] = drawing[s - STAGE_SHADOWS] * (1 - updating);
    }
}

void timing_add(timing *t, const frame_time *frame)
{
    t->recent[t->count++ % TIMING_FRAMES] = *frame;
    for (int s = 0; s < STAGE_COUNT; s++)
        t->sums[s] += frame->stages[s];
    t->interval_sum += frame->interval;
}

/* 0 is the latest. Frames before the first are all zero. */
static const frame_time *frame_ago(const timing *t, int age)
{
    return &t->recent[(t->count + TIMING_FRAMES - 1 - (uint64_t)age) % TIMING_FRAMES];
}

static frame_time recent_mean(const timing *t)
{
    frame_time mean = {0};
    float share = 1 / fmaxf(fminf((float)t->count, AVERAGED_FRAMES), 1);
    for (int age = 0; age < AVERAGED_FRAMES; age++) {
        for (int s = 0; s < STAGE_COUNT; s++)
            mean.stages[s] += frame_ago(t, age)->stages[s] * share;
        mean.interval += frame_ago(t, age)->interval * share;
    }
    return mean;
}

/* Stacked bars, with a line at 60 frames a second. */
static void draw_graph(const timing *t, const ui_canvas *c, box area, float top_ms)
{
    float width = area.width / TIMING_FRAMES, per_ms = area.height / top_ms;
    float bottom = area.y + area.height;
    for (int age = 0; age < TIMING_FRAMES; age++) {
        box bar = {area.x + area.width - (float)(age + 1) * width, bottom, width, 0};
        for (int s = 0; s < STAGE_COUNT; s++) {
            bar.height = fminf(frame_ago(t, age)->stages[s] * per_ms, bar.y - area.y);
            bar.y -= bar.height;
            canvas_box(c, bar, 0, stages[s].color);
        }
    }
    canvas_box(c, (box){area.x, bottom - FRAME_BUDGET_MS * per_ms, area.width, 1}, 0, COLOR_HOVER);
}

static void draw_legend(const frame_time *mean, ui *u)
{
    const float gap = 12, dot = 3.5f;
    box row = {0};
    for (int s = 0; s < STAGE_COUNT; s++) {
        if (s % 2 == 0)
            row = ui_row(u, 15);
        float width = (row.width - gap) / 2, left = row.x + (float)(s % 2) * (width + gap);
        box cell = {left + 3 * dot, row.y, width - 3 * dot, row.height};
        char text[16];
        snprintf(text, sizeof text, "%.1f", mean->stages[s]);
        canvas_disc(u->canvas, (point){left + dot, row.y + row.height / 2}, dot, stages[s].color);
        canvas_text(u->canvas, cell, ALIGN_LEFT, FONT_SMALL, COLOR_FAINT, stages[s].name);
        canvas_text(u->canvas, cell, ALIGN_RIGHT, FONT_SMALL, COLOR_TEXT, text);
    }
}

void timing_draw(const timing *t, ui *u)
{
    frame_time mean = recent_mean(t);
    float work = 0;
    for (int s = 0; s < STAGE_COUNT; s++)
        work += mean.stages[s];
    char text[32];
    box row = ui_row(u, UI_ROW);
    snprintf(text, sizeof text, "%.1f ms", work);
    canvas_text(u->canvas, row, ALIGN_LEFT, FONT_BODY, COLOR_TEXT, text);
    snprintf(text, sizeof text, "%.0f frames/s", mean.interval > 0 ? 1000 / mean.interval : 0);
    canvas_text(u->canvas, row, ALIGN_RIGHT, FONT_SMALL, COLOR_FAINT, text);

    /* The scale changes in doublings, so that it seldom does. */
    float top_ms = 1.25f * FRAME_BUDGET_MS * exp2f(ceilf(log2f(fmaxf(work / FRAME_BUDGET_MS, 1))));
    draw_graph(t, u->canvas, ui_row(u, GRAPH_HEIGHT), top_ms);
    ui_row(u, 5);
    draw_legend(&mean, u);
}

void timing_print(const timing *t)
{
    double work = 0;
    for (int s = 0; s < STAGE_COUNT; s++) {
        printf("%-9s %6.2f ms\n", stages[s].name, t->sums[s] / (double)t->count);
        work += t->sums[s];
    }
    printf("%-9s %6.2f ms, %.1f frames/s\n", "Frame", work / (double)t->count,
           1000 * (double)t->count / t->interval_sum);
}
