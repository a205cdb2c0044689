#include "bake/openings/inlet_light.h"

/* An inlet is of no account below this share of the light that has none; or below that share of all
 * the light, which is as fine as a texel's colour. */
static const float UNSEEN = 0.01f, UNSTORED = 1e-4f;

void sgi_inlet_add(sgi_inlet_light *sum, uint32_t inlet, vec3s light)
{
    uint32_t at = sgi_inlet_find(sum, inlet);
    if (at < sum->count) {
        sum->light[at] = glms_vec3_add(sum->light[at], light);
        return;
    }
    float least = glms_vec3_max(light);
    if (!(least > 0.0f))
        return;
    least = inlet == SGI_NO_INLET ? INFINITY : least;
    for (uint32_t i = 0; sum->count == SGI_MAX_INLETS && i < SGI_MAX_INLETS; i++)
        if (sum->inlets[i] != SGI_NO_INLET && glms_vec3_max(sum->light[i]) < least) {
            least = glms_vec3_max(sum->light[i]);
            at = i;
        }
    if (at == SGI_MAX_INLETS)
        return;
    sum->inlets[at] = inlet;
    sum->light[at] = light;
    sum->count += at == sum->count;
}

void sgi_inlet_add_all(sgi_inlet_light *sum, const sgi_inlet_light *more, vec3s factor)
{
    for (uint32_t i = 0; i < more->count; i++)
        sgi_inlet_add(sum, more->inlets[i], glms_vec3_mul(more->light[i], factor));
}

vec3s sgi_inlet_total(const sgi_inlet_light *sum)
{
    vec3s total = glms_vec3_zero();
    for (uint32_t i = 0; i < sum->count; i++)
        total = glms_vec3_add(total, sum->light[i]);
    return total;
}

void sgi_inlet_prune(sgi_inlet_light *sum)
{
    float least = fmaxf(UNSEEN * sgi_luminance(sgi_inlet_get(sum, SGI_NO_INLET)),
                        UNSTORED * sgi_luminance(sgi_inlet_total(sum)));
    uint32_t kept = 0;
    for (uint32_t i = 0; i < sum->count; i++)
        if (sum->inlets[i] == SGI_NO_INLET || sgi_luminance(sum->light[i]) > least) {
            sum->inlets[kept] = sum->inlets[i];
            sum->light[kept++] = sum->light[i];
        }
    sum->count = kept;
}
