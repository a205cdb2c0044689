/* softgi render */
#include "cli/cli.h"

#include <stdlib.h>

static sgi_result draw_and_write(const cli_stage *stage, const cli_options *options, bool linear,
                                 sgi_error *error)
{
    sgi_frame frame = {.struct_size = sizeof frame,
                       .width = options->width ? options->width : CLI_DEFAULT_WIDTH,
                       .height = options->height ? options->height : CLI_DEFAULT_HEIGHT,
                       .format = linear ? SGI_TARGET_RGB32F : SGI_TARGET_RGBA8,
                       .view = options->view,
                       .disabled = options->disabled,
                       .exposure = options->exposure,
                       .shading = options->shading};
    frame.pixels = calloc((size_t)frame.width * frame.height, linear ? 3 * sizeof(float) : 4);
    if (!frame.pixels)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    sgi_result result = cli_stage_draw(stage, options, frame, NULL, error);
    if (result == SGI_OK)
        result =
            linear ? cli_write_pfm(options->output, frame.width, frame.height, frame.pixels, error)
                   : cli_write_png(options->output, frame.width, frame.height, frame.pixels, error);
    free(frame.pixels);
    return result;
}

int command_render(const cli_options *options)
{
    cli_file_type type = cli_output_type(options->output, CLI_FILE_PNG);
    bool linear = type == CLI_FILE_PFM;
    if (!linear && type != CLI_FILE_PNG) {
        cli_fail("%s: the output must end in .png or .pfm", options->output);
        return STATUS_USAGE;
    }
    sgi_error error;
    cli_stage stage;
    sgi_result result = cli_stage_open(&stage, options, options->frames, &error);
    if (result == SGI_OK)
        result = draw_and_write(&stage, options, linear, &error);
    cli_stage_close(&stage);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}
