/* softgi export */
#include "cli/cli.h"

/* The exposure that `softgi render` would use. */
static sgi_result measure_exposure(const cli_stage *stage, const cli_options *options,
                                   float *exposure, sgi_error *error)
{
    enum { WIDTH = CLI_DEFAULT_WIDTH / 8, HEIGHT = CLI_DEFAULT_HEIGHT / 8 };
    uint32_t pixels[WIDTH * HEIGHT];
    const sgi_frame frame = {
        .struct_size = sizeof frame, .width = WIDTH, .height = HEIGHT, .pixels = pixels};
    sgi_frame_stats stats = {.struct_size = sizeof stats};
    sgi_result result = cli_stage_draw(stage, options, frame, &stats, error);
    *exposure = stats.exposure;
    return result;
}

int command_export(const cli_options *options)
{
    cli_file_type type = cli_output_type(options->output, CLI_FILE_GLB);
    if (type != CLI_FILE_GLB && type != CLI_FILE_GLTF) {
        cli_fail("%s: an export's name must end with .gltf or .glb", options->output);
        return STATUS_USAGE;
    }
    if (options->for_engine && (options->camera || options->exposure > 0.0f)) {
        cli_fail("an export for an engine is not exposed, so it takes no --camera or --exposure");
        return STATUS_USAGE;
    }
    sgi_error error;
    cli_stage stage;
    if (cli_stage_open(&stage, options, 0, &error) != SGI_OK)
        return cli_report(&error);
    sgi_export_desc desc = {.struct_size = sizeof desc,
                            .format = type == CLI_FILE_GLB ? SGI_EXPORT_GLB : SGI_EXPORT_GLTF,
                            .force = options->force,
                            .camera_count = stage.camera_count,
                            .cameras = stage.cameras,
                            .camera_names = (const char *const *)stage.camera_names,
                            .host = &options->host,
                            .message = cli_message,
                            .target = options->for_engine ? SGI_EXPORT_FOR_ENGINE
                                                          : SGI_EXPORT_FOR_BLENDER,
                            .exposure = options->exposure};
    sgi_result result = SGI_OK;
    if (!options->for_engine && desc.exposure == 0.0f && (stage.camera_count || options->camera))
        result = measure_exposure(&stage, options, &desc.exposure, &error);
    cli_hold_signals();
    if (result == SGI_OK)
        result = sgi_runtime_export_with(stage.runtime, options->output, &desc, &error);
    cli_release_signals();
    cli_stage_close(&stage);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}
