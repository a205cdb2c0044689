/* Light at one place, kept apart by its inlet. */
#ifndef SGI_BAKE_OPENINGS_INLET_LIGHT_H
#define SGI_BAKE_OPENINGS_INLET_LIGHT_H

#include "format/openings.h"

typedef struct sgi_inlet_light {
    uint32_t count;
    uint32_t inlets[SGI_MAX_INLETS];
    vec3s light[SGI_MAX_INLETS];
} sgi_inlet_light;

/* Its place among them, or `count`. */
static inline uint32_t sgi_inlet_find(const sgi_inlet_light *sum, uint32_t inlet)
{
    uint32_t i = 0;
    while (i < sum->count && sum->inlets[i] != inlet)
        i++;
    return i;
}

static inline vec3s sgi_inlet_get(const sgi_inlet_light *sum, uint32_t inlet)
{
    uint32_t i = sgi_inlet_find(sum, inlet);
    return i < sum->count ? sum->light[i] : glms_vec3_zero();
}

/* Where there is no room, the faintest inlet gives way to a brighter one. What has no inlet never
 * does, since it is all that is left when the doors are shut. */
void sgi_inlet_add(sgi_inlet_light *sum, uint32_t inlet, vec3s light);
void sgi_inlet_add_all(sgi_inlet_light *sum, const sgi_inlet_light *more, vec3s factor);
vec3s sgi_inlet_total(const sgi_inlet_light *sum);

/* Leaves out the inlets that no door could make a difference by. */
void sgi_inlet_prune(sgi_inlet_light *sum);

#endif
