/* The light that a light sends to a point, before shadows. Directional, point and spot lights are
 * those of KHR_lights_punctual, and an area light takes the same form. The baker, the solver and
 * the shaders all start from it; lanes_punctual.h has the same formulas over lanes. */
#ifndef SGI_BASE_PUNCTUAL_H
#define SGI_BASE_PUNCTUAL_H

#include "base/light_shape.h"

/* Squared distances are kept above this, so that a lamp on a surface gives a finite value. */
#define SGI_MIN_LIGHT_DISTANCE2 1e-8f

/* A rectangle counts as at least this wide, in radians from its middle, and so much the dimmer.
 * The sum over its edges would otherwise be lost in rounding. */
#define SGI_LEAST_HALF_ANGLE 2e-3f

/* An acute angle over its sine, within 0.0001, from t = 1 - its cosine. The first two terms are the
 * series', so that small angles are exact, and the others a least-squares fit. */
#define SGI_ANGLE_OVER_SINE(t) \
    (1.0f + \
     (t) * (1.0f / 3 + \
            (t) * (0.12940115f + (t) * (0.08299257f + (t) * (-0.0304482f + (t)*0.05543155f)))))

typedef struct sgi_punctual {
    bool directional, spot, area;
    bool beyond_range; /* it is what the range cuts off, not what it leaves; never over lanes */
    float position[3];
    float toward[3];      /* unit, against the way that the light travels */
    float power[3];       /* colour times intensity */
    float inverse_range2; /* 0: no range */
    /* The light is multiplied by saturate(cosine * scale + offset) squared; (0, 1) unless a spot.
     */
    float cone_scale, cone_offset;
    /* Of a rectangle or a cookie: unit vectors to its right and top, and half its size along them.
     * A spot's cookie has that size at 1 m. */
    float axes[2][3], half_size[2];
    float clearance;                 /* of an area light; see sgi_light_clearance */
    sgi_wrap wrap;                   /* of the cookie */
    const struct sgi_cookie *cookie; /* or NULL; sgi_punctual_of leaves it to the caller */
} sgi_punctual;

typedef struct sgi_incident {
    vec3s toward;     /* unit, to the light */
    float distance;   /* infinite for a directional light */
    vec3s irradiance; /* on a surface that faces it */
} sgi_incident;

/* Light from one direction, as irradiance on a surface. */
static inline vec3s sgi_incident_on(sgi_incident incident, vec3s normal)
{
    return glms_vec3_scale(incident.irradiance,
                           glm_max(glms_vec3_dot(incident.toward, normal), 0.0f));
}

SGI_SHARED void sgi_punctual_set_frame(sgi_punctual *punctual, const sgi_light *light);

/* The vector irradiance from the part of an area light that is above the horizon of `normal`,
 * which may be zero. Its cosine with that normal gives the exact irradiance. */
SGI_SHARED sgi_incident sgi_area_incident(const sgi_punctual *light, vec3s point, vec3s normal);

/* The cookie's mean over `footprint` metres across the beam. The light must have one. */
SGI_SHARED vec3s sgi_cookie_tint(const sgi_punctual *light, vec3s point, float footprint);

/* Any light on a surface, with its cookie. The normal is zero for a point in the air. */
SGI_SHARED sgi_incident sgi_surface_incident(const sgi_punctual *light, vec3s point, vec3s normal,
                                             float footprint);

static inline sgi_punctual sgi_punctual_of(const sgi_light *light)
{
    sgi_punctual result = {.directional = light->type == SGI_LIGHT_DIRECTIONAL,
                           .spot = light->type == SGI_LIGHT_SPOT,
                           .area = light->type == SGI_LIGHT_AREA,
                           .cone_offset = 1.0f};
    sgi_v3_store(result.position, sgi_v3(light->position));
    sgi_v3_store(result.toward, glms_vec3_negate(sgi_v3(light->direction)));
    sgi_v3_store(result.power, glms_vec3_scale(sgi_v3(light->color), light->intensity));
    if (!result.directional && light->range > 0.0f)
        result.inverse_range2 = 1.0f / fmaxf(light->range * light->range, FLT_MIN);
    if (result.spot) {
        float outer = cosf(glm_rad(light->outer_angle));
        result.cone_scale = 1.0f / fmaxf(cosf(glm_rad(light->inner_angle)) - outer, 1e-5f);
        result.cone_offset = -outer * result.cone_scale;
    }
    if (result.area || sgi_light_has_cookie(light))
        sgi_punctual_set_frame(&result, light);
    return result;
}

static inline float sgi_range_window(const sgi_punctual *light, float distance2)
{
    float reach2 = distance2 * light->inverse_range2;
    float window = glm_clamp_zo(1.0f - reach2 * reach2);
    return light->beyond_range ? 1.0f - window : window;
}

/* Without a cookie or a horizon. */
static inline sgi_incident sgi_punctual_incident(const sgi_punctual *light, vec3s point)
{
    if (light->area)
        return sgi_area_incident(light, point, glms_vec3_zero());
    if (light->directional)
        return (sgi_incident){sgi_v3(light->toward), INFINITY, sgi_v3(light->power)};
    vec3s offset = glms_vec3_sub(sgi_v3(light->position), point);
    float distance2 = glm_max(glms_vec3_norm2(offset), SGI_MIN_LIGHT_DISTANCE2);
    float distance = sqrtf(distance2);
    vec3s toward = glms_vec3_scale(offset, 1.0f / distance);
    float window = sgi_range_window(light, distance2);
    float ramp = glm_clamp_zo(glms_vec3_dot(toward, sgi_v3(light->toward)) * light->cone_scale +
                              light->cone_offset);
    return (sgi_incident){toward, distance,
                          glms_vec3_scale(sgi_v3(light->power), window * ramp * ramp / distance2)};
}

#endif
