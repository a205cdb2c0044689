/* The plot of each frame's time, by stage. */
#include "bench/plot.h"

#include <math.h>

/* The plot's area, in SVG's units. */
enum { LEFT = 60, TOP = 50, WIDTH = 860, HEIGHT = 330, MARGIN = 60 };

/* The whole frame as a line, or a stage on top of those before it. */
static void print_series(FILE *to, const bench_run *run, int column, double top)
{
    bool is_stage = column != BENCH_FRAME;
    const char *color = svg_column_color(column);
    fprintf(to, "<polyline fill='%s' stroke='%s' points='%d,%d", is_stage ? color : "none",
            is_stage ? "none" : color, LEFT, TOP + HEIGHT);
    for (uint32_t i = 0; i < run->frames; i++) {
        double ms = 0.0;
        for (int below = is_stage ? BENCH_FIRST_STAGE : column; below <= column; below++)
            ms += run->times[i].ms[below];
        for (uint32_t edge = i; edge <= i + 1; edge++)
            fprintf(to, " %.1f,%.1f", LEFT + (double)WIDTH * edge / run->frames,
                    TOP + HEIGHT * (1.0 - ms / top));
    }
    fprintf(to, " %d,%d'/>\n", LEFT + WIDTH, TOP + HEIGHT);

    char label[64];
    snprintf(label, sizeof label, "%s %.2f", bench_column_name(column),
             bench_figure(run->report, column, "median"));
    svg_key(to, LEFT + column * WIDTH / (BENCH_LAST_STAGE + 1), TOP + HEIGHT + 32, color, label);
}

/* The update runs during the renderer's stages, so the stack may rise above the frame. */
static double highest_point(const bench_run *run)
{
    double most = 0.0;
    for (const bench_times *times = run->times; times < run->times + run->frames; times++) {
        double stack = 0.0;
        for (int stage = BENCH_FIRST_STAGE; stage <= BENCH_LAST_STAGE; stage++)
            stack += times->ms[stage];
        most = fmax(most, fmax(stack, times->ms[BENCH_FRAME]));
    }
    return most;
}

void bench_plot_frames(FILE *to, const char *title, const bench_run *run)
{
    svg_begin(to, LEFT + WIDTH + MARGIN / 2, TOP + HEIGHT + MARGIN, "Frame times and medians",
              title);
    double top = svg_grid(to, (svg_area){LEFT, TOP, WIDTH, HEIGHT}, highest_point(run), "ms");
    fprintf(to, "<text x='%d' y='%d'>frame 0</text>\n", LEFT, TOP + HEIGHT + 16);
    fprintf(to, "<text x='%d' y='%d' text-anchor='end'>%u</text>\n", LEFT + WIDTH,
            TOP + HEIGHT + 16, run->frames - 1);
    for (int column = BENCH_LAST_STAGE; column >= BENCH_FRAME; column--)
        print_series(to, run, column, top);
    fputs("</svg>\n", to);
}
