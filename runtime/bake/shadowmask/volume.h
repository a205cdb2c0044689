/* The space that a light can reach, whatever is in it: a ball, a ball's sector, or everywhere. */
#ifndef SGI_BAKE_SHADOWMASK_VOLUME_H
#define SGI_BAKE_SHADOWMASK_VOLUME_H

#include "base/light_shape.h"

static inline bool sgi_light_is_everywhere(const sgi_light *light)
{
    return light->type == SGI_LIGHT_DIRECTIONAL ||
           (light->type == SGI_LIGHT_POINT && light->range == 0.0f);
}

/* 0 inside the volume. */
float sgi_light_volume_distance(const sgi_light *light, vec3s point);

/* Volumes that only touch do not overlap. A gap too narrow to prove counts as an overlap. */
bool sgi_light_volumes_overlap(const sgi_light *a, const sgi_light *b);

#endif
