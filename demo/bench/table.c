/* A report, for people. */
#include "bench/bench.h"

static const char *text(const json_t *object, const char *key)
{
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

static void print_conditions(const json_t *report)
{
    char shown[1024];
    const json_t *memory = json_object_get(report, "memory");
    printf("scene    %s\n", cli_printable(text(report, "scene"), shown, sizeof shown));
    printf("         %.0f triangles, %.0f baked and %.0f realtime texels, %.0f probes\n",
           bench_number(report, "triangles"), bench_number(report, "baked_texels"),
           bench_number(report, "realtime_texels"), bench_number(report, "probes"));
    if (json_object_get(report, "lamps"))
        printf("         %.0f lamps, %.0f bodies\n", bench_number(report, "lamps"),
               bench_number(report, "bodies"));
    printf("moving   %.0f of %.0f lights, %.0f objects\n", bench_number(report, "moving_lights"),
           bench_number(report, "lights"), bench_number(report, "moving_objects"));
    printf("machine  %s, %s, %.0f threads\n",
           cli_printable(text(report, "processor"), shown, sizeof shown), text(report, "isa"),
           bench_number(report, "threads"));
    printf("memory   %.1f MB level, %.1f MB runtime, %.1f MB renderer\n",
           bench_number(memory, "level") / BENCH_MEGABYTE,
           bench_number(memory, "runtime") / BENCH_MEGABYTE,
           bench_number(memory, "renderer") / BENCH_MEGABYTE);
    printf("frames   %.0f at %.0fx%.0f; the last has hash %s\n", bench_number(report, "frames"),
           bench_number(report, "width"), bench_number(report, "height"),
           text(report, "image_hash"));
}

static void print_column_name(bench_column column)
{
    printf(bench_is_stage(column) ? "  %-10s" : "%-12s", bench_column_name(column));
}

static void print_times(const json_t *report)
{
    printf("\n%-12s %9s %9s %9s %9s\n", "ms", "median", "p95", "p99", "max");
    for (bench_column column = 0; column < BENCH_COLUMNS; column++) {
        print_column_name(column);
        printf(" %9.2f %9.2f %9.2f %9.2f\n", bench_figure(report, column, "median"),
               bench_figure(report, column, "p95"), bench_figure(report, column, "p99"),
               bench_figure(report, column, "max"));
    }
    printf("The serial share is %.1f%% of the work.\n",
           100.0 * bench_number(report, "serial_share"));
}

static void print_sweep(const json_t *sweep)
{
    printf("\n%-26s %8s %8s", "median ms", "frame", "p99");
    for (int stage = BENCH_FIRST_STAGE; stage <= BENCH_LAST_STAGE; stage++)
        printf(" %9s", bench_column_name(stage));
    printf(" %15s %9s %10s\n", "static casters", "cpu", "memory MB");
    for (size_t i = 0; i < json_array_size(sweep); i++) {
        const json_t *run = json_array_get(sweep, i);
        printf("%-26s %8.2f %8.2f", text(run, "label"), bench_figure(run, BENCH_FRAME, "median"),
               bench_figure(run, BENCH_FRAME, "p99"));
        for (int stage = BENCH_FIRST_STAGE; stage <= BENCH_LAST_STAGE; stage++)
            printf(" %9.2f", bench_figure(run, stage, "median"));
        printf(" %15.0f %9.2f %10.1f\n",
               bench_number(json_object_get(run, "triangles_per_frame"), "static_shadows"),
               bench_figure(run, BENCH_CPU, "median"), bench_memory(run) / BENCH_MEGABYTE);
    }
}

static void print_comparison(const json_t *comparison)
{
    printf("\n%-12s %9s %9s %9s\n", "median ms", "earlier", "now", "change");
    for (bench_column column = 0; column < BENCH_COLUMNS; column++) {
        const json_t *row =
            json_object_get(json_object_get(comparison, "times"), bench_column_name(column));
        print_column_name(column);
        printf(" %9.2f %9.2f", bench_number(row, "earlier_median"), bench_number(row, "median"));
        if (json_is_number(json_object_get(row, "ratio")))
            printf(" %+8.1f%%", 100.0 * (bench_number(row, "ratio") - 1.0));
        putchar('\n');
    }
    printf("The last images %s.\n",
           json_is_true(json_object_get(comparison, "same_image")) ? "are the same" : "differ");
    const json_t *differing = json_object_get(comparison, "differing_conditions");
    for (size_t i = 0; i < json_array_size(differing); i++)
        printf("The runs differ in %s.\n", json_string_value(json_array_get(differing, i)));
}

void bench_print_report(const json_t *report)
{
    print_conditions(report);
    print_times(report);
    if (json_object_get(report, "sweep"))
        print_sweep(json_object_get(report, "sweep"));
    if (json_object_get(report, "against"))
        print_comparison(json_object_get(report, "against"));
}
