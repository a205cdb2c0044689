/* The open sky as a probe. */
#include "lighting/level/sky.h"
#include "lighting/probes/sh.h"

/* Adds radiance that is `peak` toward the pole and falls with the cosine, to 0 at the horizon. */
static void add_lobe(sgi_sh *sh, vec3s pole, vec3s peak)
{
    sgi_sh lobe = {{0}};
    sgi_sh_add(&lobe, pole, peak);
    for (int i = 0; i < 27; i++)
        sh->c[i] += SGI_PI * SGI_SH_COSINE[i % 9] * lobe.c[i];
}

static sgi_sh uniform_sh(vec3s radiance)
{
    sgi_sh sh = {{0}};
    for (int channel = 0; channel < 3; channel++)
        sh.c[9 * channel] = 4.0f * SGI_PI * SGI_SH_CONSTANTS[0] * radiance.raw[channel];
    return sh;
}

static sgi_sh gradient_sh(const sgi_sky *sky)
{
    vec3s horizon = sgi_v3(sky->horizon);
    sgi_sh sh = uniform_sh(horizon);
    add_lobe(&sh, (vec3s){{0.0f, 1.0f, 0.0f}}, glms_vec3_sub(sgi_v3(sky->color), horizon));
    add_lobe(&sh, (vec3s){{0.0f, -1.0f, 0.0f}}, glms_vec3_sub(sgi_v3(sky->ground), horizon));
    return sh;
}

static void add_pixel(void *sh, vec3s direction, float solid_angle, vec3s radiance)
{
    sgi_sh_add(sh, direction, glms_vec3_scale(radiance, solid_angle));
}

static sgi_sh image_sh(const sgi_sky *sky, const sgi_coarse_sky *image)
{
    sgi_sh sh = {{0}};
    sgi_coarse_sky_visit(sky, image, add_pixel, &sh);
    return sh;
}

sgi_sh sgi_sh_from_sky(const sgi_sky *sky, const sgi_coarse_sky *image)
{
    sgi_sh sh = sky->type == SGI_SKY_IMAGE      ? image_sh(sky, image)
                : sky->type == SGI_SKY_GRADIENT ? gradient_sh(sky)
                                                : uniform_sh(sgi_v3(sky->color));
    for (int i = 0; i < 27; i++)
        sh.c[i] *= sky->intensity;
    return sh;
}
