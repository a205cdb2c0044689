/* softgi compare: the result, the truth and their difference, side by side. */
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_WIDTH = 320, DEFAULT_HEIGHT = 180, DEFAULT_SAMPLES = 128 };

/* The radius in pixels of a box filter on the differences, which the truth's noise would swamp. */
enum { SMOOTHING = 3 };

/* The truth of the final view is a mean over each pixel. So the result is drawn larger, by at most
 * this factor and up to this many pixels a side, and averaged down. */
enum { MOST_ENLARGEMENT = 4, LARGEST_SIDE = 2560 };

enum { PANELS = 3 };
static const float ERROR_GAIN = 4.0f;

/* RGB images of one size. The truth is traced in two halves, whose difference shows its noise. */
typedef struct comparison {
    sgi_view view;
    int width, height;
    size_t values;
    float *result, *halves[2];
    float *panels;            /* result, truth and error in each row */
    double truth, drawn;      /* sums */
    double difference, noise; /* sums of magnitudes */
} comparison;

static void average_down(const float *large, size_t factor, const comparison *c)
{
    size_t width = (size_t)c->width;
    for (size_t y = 0; y < factor * (size_t)c->height; y++)
        for (size_t i = 0; i < 3 * factor * width; i++)
            c->result[3 * (y / factor * width + i / 3 / factor) + i % 3] +=
                *large++ / (float)(factor * factor);
}

static sgi_result draw_result(const cli_stage *stage, const cli_options *options,
                              const sgi_camera *camera, const comparison *c, sgi_error *error)
{
    int factor = c->view == SGI_VIEW_FINAL ? MOST_ENLARGEMENT : 1;
    while (factor > 1 && factor * (c->width > c->height ? c->width : c->height) > LARGEST_SIDE)
        factor--;
    float *large = calloc(c->values, (size_t)factor * factor * sizeof(float));
    if (!large)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    const sgi_frame frame = {.struct_size = sizeof frame,
                             .width = (uint32_t)(factor * c->width),
                             .height = (uint32_t)(factor * c->height),
                             .format = SGI_TARGET_RGB32F,
                             .pixels = large,
                             .camera = camera,
                             .view = c->view,
                             .shading = options->shading,
                             .disabled = options->disabled};
    sgi_pipeline *pipeline = NULL;
    sgi_result result = sgi_pipeline_create(stage->runtime, &options->host, &pipeline, error);
    if (result == SGI_OK)
        result = sgi_pipeline_draw(pipeline, &frame, error);
    average_down(large, (size_t)factor, c);
    sgi_pipeline_destroy(pipeline);
    free(large);
    return result;
}

static sgi_result trace_half(const cli_stage *stage, const cli_options *options,
                             const sgi_camera *camera, const comparison *c, int half,
                             sgi_error *error)
{
    const sgi_truth_desc desc = {
        .struct_size = sizeof desc,
        .width = (uint32_t)c->width,
        .height = (uint32_t)c->height,
        .samples = ((options->samples ? options->samples : DEFAULT_SAMPLES) + 1) / 2,
        .seed = (uint64_t)half,
        .camera = camera,
        .direct = c->view == SGI_VIEW_DIRECT ? c->halves[half] : NULL,
        .indirect = c->view == SGI_VIEW_INDIRECT ? c->halves[half] : NULL,
        .radiance = c->view == SGI_VIEW_FINAL ? c->halves[half] : NULL,
        .host = &options->host};
    return sgi_truth_trace(stage->runtime, &desc, error);
}

static void measure_value(comparison *c, int x, int y, int channel)
{
    float difference = 0.0f, noise = 0.0f, count = 0.0f;
    for (int row = y - SMOOTHING; row <= y + SMOOTHING; row++) {
        for (int column = x - SMOOTHING; column <= x + SMOOTHING; column++) {
            if (row < 0 || row >= c->height || column < 0 || column >= c->width)
                continue;
            size_t i = 3 * ((size_t)row * c->width + column) + channel;
            difference += c->result[i] - 0.5f * (c->halves[0][i] + c->halves[1][i]);
            noise += 0.5f * (c->halves[0][i] - c->halves[1][i]);
            count += 1.0f;
        }
    }
    size_t i = 3 * ((size_t)y * c->width + x) + channel;
    const float panels[PANELS] = {c->result[i], 0.5f * (c->halves[0][i] + c->halves[1][i]),
                                  ERROR_GAIN * fabsf(difference) / count};
    for (int panel = 0; panel < PANELS; panel++)
        c->panels[3 * (((size_t)y * PANELS + panel) * c->width + x) + channel] = panels[panel];
    c->drawn += panels[0];
    c->truth += panels[1];
    c->difference += fabsf(difference) / count;
    c->noise += fabsf(noise) / count;
}

/* All panels share one exposure, which puts the truth's mean at middle grey. */
static sgi_result write_png(const comparison *c, const char *path, sgi_error *error)
{
    size_t pixels = c->values / 3 * PANELS;
    uint8_t *rgba = malloc(4 * pixels);
    if (!rgba)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    double half_white = fmax(3.0 * c->truth / (double)c->values, 1e-6);
    for (size_t i = 0; i < 4 * pixels; i++) {
        double value = i % 4 < 3 ? fmax(c->panels[i / 4 * 3 + i % 4], 0.0) : INFINITY;
        rgba[i] = (uint8_t)lrint(255.0 * pow(1.0 - half_white / (half_white + value), 1.0 / 2.2));
    }
    sgi_result result =
        cli_write_png(path, (uint32_t)(PANELS * c->width), (uint32_t)c->height, rgba, error);
    free(rgba);
    return result;
}

static void print_figures(const comparison *c, bool json)
{
    if (c->truth <= 0.0) {
        printf(json ? "{\"error\": null, \"energy\": null, \"noise\": null, \"mean\": %g}\n"
                    : "the truth is black; the result's mean is %g\n",
               c->drawn / (double)c->values);
    } else if (json) {
        printf("{\"error\": %.5f, \"energy\": %.5f, \"noise\": %.5f, \"mean\": %g}\n",
               c->difference / c->truth, c->drawn / c->truth, c->noise / c->truth,
               c->drawn / (double)c->values);
    } else {
        printf("error %.1f%%, energy %.3f; the truth's own noise is %.1f%%\n",
               100.0 * c->difference / c->truth, c->drawn / c->truth, 100.0 * c->noise / c->truth);
    }
}

static sgi_result compare(const cli_stage *stage, const cli_options *options, comparison *c,
                          sgi_error *error)
{
    sgi_camera camera;
    sgi_result result = cli_stage_camera(stage, options->camera, &camera, error);
    if (result == SGI_OK)
        result = draw_result(stage, options, &camera, c, error);
    for (int half = 0; half < 2 && result == SGI_OK; half++)
        result = trace_half(stage, options, &camera, c, half, error);
    if (result != SGI_OK)
        return result;
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < 3 * c->width; x++)
            measure_value(c, x / 3, y, x % 3);
    if (cli_output_type(options->output, CLI_FILE_PNG) == CLI_FILE_PNG)
        return write_png(c, options->output, error);
    return cli_write_pfm(options->output, (uint32_t)(PANELS * c->width), (uint32_t)c->height,
                         c->panels, error);
}

int command_compare(const cli_options *options)
{
    cli_file_type type = cli_output_type(options->output, CLI_FILE_PNG);
    if (type != CLI_FILE_PNG && type != CLI_FILE_PFM) {
        cli_fail("%s: the output must end in .png or .pfm", options->output);
        return STATUS_USAGE;
    }
    if (options->view > SGI_VIEW_INDIRECT) {
        cli_fail("compare takes --view indirect, direct or final");
        return STATUS_USAGE;
    }
    comparison c = {.view = options->has_view ? options->view : SGI_VIEW_INDIRECT,
                    .width = options->width ? (int)options->width : DEFAULT_WIDTH,
                    .height = options->height ? (int)options->height : DEFAULT_HEIGHT};
    c.values = 3 * (size_t)c.width * c.height;
    c.result = calloc((3 + PANELS) * c.values, sizeof(float));
    if (!c.result)
        return cli_fail("out of memory");
    c.halves[0] = c.result + c.values;
    c.halves[1] = c.result + 2 * c.values;
    c.panels = c.result + 3 * c.values;

    sgi_error error;
    cli_stage stage;
    sgi_result result = cli_stage_open(&stage, options, options->frames, &error);
    if (result == SGI_OK)
        result = compare(&stage, options, &c, &error);
    cli_stage_close(&stage);
    free(c.result);
    if (result != SGI_OK)
        return cli_report(&error);
    print_figures(&c, options->json);
    return STATUS_DONE;
}
