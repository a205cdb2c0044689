/* Weak placeholders for what has not been written yet. */
#include "cli/cli.h"
#include <softgi/probes.h>
#define WEAK __attribute__((weak))
WEAK int command_compare(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK int command_export(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK int command_view(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK int command_bench(const cli_options *o)
{
    (void)o;
    return 1;
}
WEAK const char *sgi_view_name(sgi_view v)
{
    (void)v;
    return NULL;
}
WEAK sgi_result sgi_pipeline_create(const sgi_runtime *r, const sgi_host *h, sgi_pipeline **p,
                                    sgi_error *e)
{
    (void)r;
    (void)h;
    (void)p;
    return cli_error(e, SGI_ERROR_FORMAT, "no renderer yet");
}
WEAK void sgi_pipeline_destroy(sgi_pipeline *p)
{
    (void)p;
}
WEAK sgi_result sgi_pipeline_draw(sgi_pipeline *p, const sgi_frame *f, sgi_error *e)
{
    (void)p;
    (void)f;
    (void)e;
    return SGI_OK;
}
WEAK sgi_result sgi_probe_sample(const sgi_runtime *r, const float p[3], uint32_t *c, sgi_probe *o)
{
    (void)r;
    (void)p;
    (void)c;
    (void)o;
    return SGI_ERROR_ARGUMENT;
}
