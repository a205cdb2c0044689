/* The parts of a run's report. */
#include "bench/bench.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_percentile(double *values, uint32_t count, double fraction)
{
    qsort(values, count, sizeof *values, compare_doubles);
    double rank = ceil(fraction * count - 1e-9);
    return values[rank > 1.0 ? (uint32_t)rank - 1 : 0];
}

static json_t *summarise_column(const bench_times *times, uint32_t frames, bench_column column)
{
    double *values = calloc(frames, sizeof *values);
    if (!values)
        return NULL;
    for (uint32_t i = 0; i < frames; i++)
        values[i] = times[i].ms[column];
    double median = bench_percentile(values, frames, 0.5);
    double p95 = bench_percentile(values, frames, 0.95);
    double p99 = bench_percentile(values, frames, 0.99);
    json_t *summary = json_pack("{sf sf sf sf}", "median", median, "p95", p95, "p99", p99, "max",
                                values[frames - 1]);
    free(values);
    return summary;
}

json_t *bench_summarise(const bench_times *times, uint32_t frames)
{
    json_t *summary = json_pack("{s{}}", "stages");
    int failed = 0;
    for (bench_column column = 0; column < BENCH_COLUMNS; column++)
        failed |= json_object_set_new(
            bench_is_stage(column) ? json_object_get(summary, "stages") : summary,
            bench_column_name(column), summarise_column(times, frames, column));
    double share = bench_figure(summary, BENCH_SERIAL, "median") /
                   fmax(bench_figure(summary, BENCH_WORK, "median"), DBL_MIN);
    if (!failed && json_object_set_new(summary, "serial_share", json_real(share)) == 0)
        return summary;
    json_decref(summary);
    return NULL;
}

double bench_figure(const json_t *report, bench_column column, const char *statistic)
{
    const json_t *parent = bench_is_stage(column) ? json_object_get(report, "stages") : report;
    return json_number_value(
        json_object_get(json_object_get(parent, bench_column_name(column)), statistic));
}

double bench_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

double bench_memory(const json_t *report)
{
    const json_t *memory = json_object_get(report, "memory");
    return bench_number(memory, "level") + bench_number(memory, "runtime") +
           bench_number(memory, "renderer");
}

const char *bench_cpu_name(char *buffer, size_t size)
{
    struct utsname system;
    snprintf(buffer, size, "%s", uname(&system) == 0 ? system.machine : "unknown");
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return buffer;
    char line[256], name[100];
    while (fgets(line, sizeof line, file)) {
        if (sscanf(line, "model name : %99[^\n]", name) == 1) {
            snprintf(buffer, size, "%s", name);
            break;
        }
    }
    fclose(file);
    return buffer;
}

static json_int_t count_texels(const sgi_level *level, sgi_kind kind)
{
    json_int_t texels = 0;
    for (uint32_t i = 0; i < sgi_level_count(level, kind); i++) {
        sgi_lightmap_info info = {.struct_size = sizeof info};
        sgi_level_get_lightmap(level, kind, i, &info);
        texels += info.used_texels;
    }
    return texels;
}

json_t *bench_describe_level(const sgi_level *level)
{
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_level_get_info(level, &info);
    return json_pack("{si si si si sI sI}", "triangles", (int)info.triangles, "renderers",
                     (int)sgi_level_count(level, SGI_KIND_RENDERER), "lights",
                     (int)sgi_level_count(level, SGI_KIND_LIGHT), "probes",
                     (int)sgi_level_count(level, SGI_KIND_PROBE), "baked_texels",
                     count_texels(level, SGI_KIND_BAKED_LIGHTMAP), "realtime_texels",
                     count_texels(level, SGI_KIND_REALTIME_LIGHTMAP));
}

static json_t *compare_column(const json_t *earlier, const json_t *report, bench_column column)
{
    double before = bench_figure(earlier, column, "median");
    double after = bench_figure(report, column, "median");
    return json_pack("{sf sf so sf sf}", "earlier_median", before, "median", after, "ratio",
                     before > 1e-6 ? json_real(after / before) : json_null(), "earlier_p99",
                     bench_figure(earlier, column, "p99"), "p99",
                     bench_figure(report, column, "p99"));
}

json_t *bench_compare(const json_t *earlier, const json_t *report)
{
    static const char *const CONDITIONS[] = {"processor", "isa",    "threads",   "width",
                                             "height",    "frames", "triangles", "realtime_texels",
                                             "lamps",     "bodies"};
    json_t *differing = json_array(), *times = json_object();
    for (size_t i = 0; i < sizeof CONDITIONS / sizeof *CONDITIONS; i++) {
        const json_t *before = json_object_get(earlier, CONDITIONS[i]);
        const json_t *after = json_object_get(report, CONDITIONS[i]);
        if ((before || after) && !json_equal(before, after))
            json_array_append_new(differing, json_string(CONDITIONS[i]));
    }
    for (bench_column column = 0; column < BENCH_COLUMNS; column++)
        json_object_set_new(times, bench_column_name(column),
                            compare_column(earlier, report, column));
    bool same_image =
        json_equal(json_object_get(earlier, "image_hash"), json_object_get(report, "image_hash"));
    return json_pack("{so so sb}", "times", times, "differing_conditions", differing, "same_image",
                     same_image);
}
