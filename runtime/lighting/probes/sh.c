#include "lighting/probes/sh.h"

#include "base/error.h"
#include "base/punctual.h"
#include "format/descriptors.h"
#include "lighting/probes/kernels.h"

static bool all_finite(const float *values, size_t count)
{
    return values && sgi_all_between(values, count, -FLT_MAX, FLT_MAX);
}

static bool is_valid(const sgi_sh *sh)
{
    return sh && all_finite(sh->c, 27);
}

sgi_result sgi_sh_evaluate(const sgi_sh *sh, const float normal[3], float irradiance[3])
{
    if (!is_valid(sh) || !all_finite(normal, 3) || !irradiance)
        return SGI_ERROR_ARGUMENT;
    float basis[9];
    sgi_sh_basis(sgi_v3(normal), basis);
    for (int channel = 0; channel < 3; channel++) {
        float sum = 0.0f;
        for (int i = 0; i < 9; i++)
            sum += sh->c[9 * channel + i] * basis[i] * SGI_SH_COSINE[i];
        irradiance[channel] = fmaxf(SGI_PI * sum, 0.0f);
    }
    return SGI_OK;
}

sgi_result sgi_sh_to_unity(const sgi_sh *sh, float unity[27])
{
    if (!is_valid(sh) || !unity)
        return SGI_ERROR_ARGUMENT;
    for (int i = 0; i < 27; i++)
        unity[i] = sh->c[i] * sgi_sh_shading_factor(i % 9);
    return SGI_OK;
}

sgi_result sgi_sh_from_unity(const float unity[27], sgi_sh *sh)
{
    if (!all_finite(unity, 27) || !sh)
        return SGI_ERROR_ARGUMENT;
    for (int i = 0; i < 27; i++)
        sh->c[i] = unity[i] / sgi_sh_shading_factor(i % 9);
    return SGI_OK;
}

/* Sloan's appendix A10. */
sgi_result sgi_sh_pack(const sgi_sh *sh, sgi_sh_vectors *vectors)
{
    float unity[27];
    if (!vectors || sgi_sh_to_unity(sh, unity) != SGI_OK)
        return SGI_ERROR_ARGUMENT;
    for (int channel = 0; channel < 3; channel++) {
        const float *u = unity + 9 * channel;
        memcpy(vectors->a[channel], (float[4]){u[3], u[1], u[2], u[0] - u[6]}, sizeof(float[4]));
        memcpy(vectors->b[channel], (float[4]){u[4], u[5], 3.0f * u[6], u[7]}, sizeof(float[4]));
        vectors->c[channel] = u[8];
    }
    vectors->c[3] = 1.0f;
    return SGI_OK;
}

/* Each of its parts counts as light from one direction. */
static void add_area_light(sgi_sh *sh, const sgi_punctual *light, vec3s position)
{
    enum { PARTS = 8 }; /* each way */
    sgi_punctual part = *light;
    part.inverse_range2 = 0.0f;
    float window = sgi_range_window(light, glms_vec3_distance2(sgi_v3(light->position), position));
    for (int i = 0; i < PARTS * PARTS; i++) {
        const int place[2] = {i % PARTS, i / PARTS};
        vec3s from = position;
        for (int k = 0; k < 2; k++) {
            part.half_size[k] = light->half_size[k] / PARTS;
            from = sgi_v3_madd(from, sgi_v3(light->axes[k]),
                               (float)(2 * place[k] + 1 - PARTS) * part.half_size[k]);
        }
        sgi_incident incident = sgi_area_incident(&part, from, glms_vec3_zero());
        sgi_sh_add(sh, incident.toward,
                   glms_vec3_scale(incident.irradiance, window / (PARTS * PARTS)));
    }
}

sgi_result sgi_sh_add_light(sgi_sh *sh, const sgi_light *light, const float position[3])
{
    if (!is_valid(sh) || !all_finite(position, 3))
        return SGI_ERROR_ARGUMENT;
    sgi_light ours;
    SGI_TRY(sgi_light_accept(&ours, light, NULL));
    const sgi_punctual punctual = sgi_punctual_of(&ours);
    if (punctual.area) {
        add_area_light(sh, &punctual, sgi_v3(position));
        return SGI_OK;
    }
    sgi_incident incident = sgi_punctual_incident(&punctual, sgi_v3(position));
    sgi_sh_add(sh, incident.toward, incident.irradiance);
    return SGI_OK;
}

sgi_result sgi_sh_dering(sgi_sh *sh)
{
    if (!is_valid(sh))
        return SGI_ERROR_ARGUMENT;
    sgi_probe probe = {.sh = *sh};
    sgi_dering_probes_baseline(&probe, 1);
    *sh = probe.sh;
    return SGI_OK;
}
