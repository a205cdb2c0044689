/* The place and size of what a light shines from. */
#ifndef SGI_BASE_LIGHT_SHAPE_H
#define SGI_BASE_LIGHT_SHAPE_H

#include "base/maths.h"

#include <softgi/level.h>

/* Unit vectors to the right and the top of a rectangle or a cookie, as the light looks. */
SGI_SHARED void sgi_light_axes(const sgi_light *light, vec3s axes[2]);

static inline bool sgi_light_is_soft(const sgi_light *light)
{
    return light->radius > 0.0f || light->type == SGI_LIGHT_AREA;
}

static inline bool sgi_light_has_cookie(const sgi_light *light)
{
    return light->cookie && (light->type == SGI_LIGHT_SPOT || light->type == SGI_LIGHT_DIRECTIONAL);
}

/* The half-angle of the cone that a lamp lights, in degrees. */
static inline float sgi_light_cone(const sgi_light *light)
{
    return light->type == SGI_LIGHT_SPOT   ? light->outer_angle
           : light->type == SGI_LIGHT_AREA ? 90.0f
                                           : 180.0f;
}

/* An area light often lies in a wall or a ceiling. What is less than this far in front of it
 * counts as in its plane, and is neither lit nor in the way. */
static inline float sgi_light_clearance(const sgi_light *light)
{
    if (light->type != SGI_LIGHT_AREA)
        return 0.0f;
    float magnitude = glms_vec3_max(glms_vec3_abs(sgi_v3(light->position)));
    return 5e-4f * fminf(light->size[0], light->size[1]) +
           4e-6f * (magnitude + light->size[0] + light->size[1]);
}

/* Where a lamp's shadows are cast from. */
static inline vec3s sgi_light_origin(const sgi_light *light)
{
    return sgi_v3_madd(sgi_v3(light->position), sgi_v3(light->direction),
                       sgi_light_clearance(light));
}

/* The radius of a ball about a lamp's position that holds all that shines. */
static inline float sgi_light_extent(const sgi_light *light)
{
    if (light->type != SGI_LIGHT_AREA)
        return light->radius;
    return fmaxf(light->radius,
                 0.5f * hypotf(light->size[0], light->size[1]) + sgi_light_clearance(light));
}

#endif
