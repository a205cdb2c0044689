#include "cli/cli.h"

int command_export(const cli_options *options)
{
    /* Said before a bake, which may be long. */
    if (!cli_has_extension(options->output, ".glb") &&
        !cli_has_extension(options->output, ".gltf")) {
        cli_fail("%s: an export's name must end with .gltf or .glb", options->output);
        return STATUS_USAGE;
    }
    sgi_error error;
    cli_stage stage;
    if (cli_stage_open(&stage, options, 0, &error) != SGI_OK)
        return cli_report(&error);
    sgi_result result = sgi_runtime_export(stage.runtime, options->output, &options->host, &error);
    cli_stage_close(&stage);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}
