#include "probes/combine.h"
#include "state/runtime.h"
sgi_result sgi_probe_data_validate(const sgi_level *level, sgi_error *error)
{
    (void)level;
    (void)error;
    return SGI_OK;
}
void sgi_probes_combine(const sgi_runtime *runtime, const sgi_sh *realtime, sgi_probe *probes)
{
    (void)runtime;
    (void)realtime;
    (void)probes;
}
sgi_sh sgi_sh_from_sky(const sgi_sky *sky, const sgi_sky_image *image)
{
    (void)sky;
    (void)image;
    return (sgi_sh){{0}};
}
