/* softgi bench. A run is measured into a JSON object, and every output is made from that. */
#ifndef DEMO_BENCH_BENCH_H
#define DEMO_BENCH_BENCH_H

#include "cli/cli.h"

#include <jansson.h>

#define BENCH_MEGABYTE 1e6

/* The whole frame, its stages, and then the processor time of all threads together, the part of
 * that which was work, and the time that no number of threads would shorten. */
typedef enum bench_column {
    BENCH_FRAME,
    BENCH_ANIMATION,
    BENCH_GI,
    BENCH_SHADOWS,
    BENCH_GEOMETRY,
    BENCH_PIXELS,
    BENCH_POST,
    BENCH_CPU,
    BENCH_WORK,
    BENCH_SERIAL,
    BENCH_COLUMNS
} bench_column;

enum { BENCH_FIRST_STAGE = BENCH_ANIMATION, BENCH_LAST_STAGE = BENCH_POST };

static inline bool bench_is_stage(bench_column column)
{
    return column >= BENCH_ANIMATION && column <= BENCH_POST;
}

typedef struct bench_times {
    double ms[BENCH_COLUMNS];
} bench_times;

typedef struct bench_run {
    char label[48];
    const char *counted; /* "lamps" or "bodies", in a sweep over that key of the report */
    uint32_t frames;
    bench_times *times; /* one a frame */
    uint8_t *image;     /* the last frame, as RGBA */
    json_t *report;
} bench_run;

/* ---- run.c ---- */

const char *bench_column_name(bench_column column);
/* Plays the script on the stage, which it leaves changed. `options` has its size and frames set. */
sgi_result bench_measure(const cli_stage *stage, const cli_options *options, bench_run *run,
                         sgi_error *error);
void bench_run_free(bench_run *run);

/* ---- report.c ---- */

/* The least value that `fraction` of them do not exceed. Sorts the values. */
double bench_percentile(double *values, uint32_t count, double fraction);
/* Median, p95, p99 and maximum of the frame and each stage. NULL when memory runs out. */
json_t *bench_summarise(const bench_times *times, uint32_t frames);
/* One figure of a report, or 0 where it has none. */
double bench_figure(const json_t *report, bench_column column, const char *statistic);
/* A number of a report, or of an object in one; 0 where it has none. */
double bench_number(const json_t *object, const char *key);
/* Bytes of the level, the runtime and the renderer together. */
double bench_memory(const json_t *report);
/* The processor's name, in `buffer`. */
const char *bench_cpu_name(char *buffer, size_t size);
json_t *bench_describe_level(const sgi_level *level);
/* The times of two reports side by side, and whether they drew the same picture. */
json_t *bench_compare(const json_t *earlier, const json_t *report);

/* ---- table.c ---- */

void bench_print_report(const json_t *report);

/* ---- files.c ---- */

sgi_result bench_write_csv(const char *path, const bench_run *runs, uint32_t count,
                           sgi_error *error);
/* Of the sweeps over lamps and bodies, or without those, of each frame of the first run. */
sgi_result bench_write_plot(const char *path, const char *title, const bench_run *runs,
                            uint32_t count, sgi_error *error);

#endif
