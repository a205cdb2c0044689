#include "viewer/viewer.h"

/* For --frames, which counts from the end of the bake. */
static bool has_drawn_enough(viewer *v)
{
    if (v->options->frames == 0)
        return false;
    if (v->progress.busy)
        v->timing = (timing){0};
    return v->timing.count >= v->options->frames;
}

int command_view(const cli_options *options)
{
    viewer *v = NULL;
    sgi_error error;
    sgi_result result = viewer_open(options, &v, &error);
    while (result == SGI_OK && !v->quit && !has_drawn_enough(v))
        result = viewer_step(v, &error);
    if (result == SGI_OK && options->frames > 0 && v->timing.count > 0)
        timing_print(&v->timing);
    if (result == SGI_OK && options->output)
        result = display_save_png(&v->display, options->output, &error);
    viewer_close(v);
    return result == SGI_OK ? STATUS_DONE : cli_report(&error);
}
