/* The light of a rectangle is Lambert's sum over its edges, of the angle that each spans times the
 * normal of the plane through it and the point. The sum is a vector, whose product with a normal is
 * the irradiance once the rectangle has been cut off at that normal's horizon (Arvo, "The
 * Irradiance Jacobian for Partially Occluded Polyhedral Sources", 1994). */
#include "base/punctual.h"

/* A cookie spans a cone of at most this half-angle, in degrees. Its edge goes on beyond that. */
static const float WIDEST_COOKIE = 85.0f;

void sgi_light_axes(const sgi_light *light, vec3s axes[2])
{
    vec3s forward = sgi_v3(light->direction);
    vec3s right = sgi_unit_or((vec3s){{-forward.z, 0.0f, forward.x}}, (vec3s){{1.0f, 0.0f, 0.0f}});
    vec3s up = glms_vec3_cross(right, forward);
    float angle = glm_rad(fmodf(light->roll, 360.0f)), cosine = cosf(angle), sine = sinf(angle);
    axes[0] = sgi_v3_madd(glms_vec3_scale(right, cosine), up, -sine);
    axes[1] = sgi_v3_madd(glms_vec3_scale(up, cosine), right, sine);
}

void sgi_punctual_set_frame(sgi_punctual *punctual, const sgi_light *light)
{
    vec3s axes[2];
    sgi_light_axes(light, axes);
    for (int i = 0; i < 2; i++) {
        sgi_v3_store(punctual->axes[i], axes[i]);
        punctual->half_size[i] =
            punctual->spot ? tanf(glm_rad(fminf(light->outer_angle, WIDEST_COOKIE)))
                           : 0.5f * (punctual->area ? light->size : light->cookie_size)[i];
    }
    punctual->clearance = sgi_light_clearance(light);
    punctual->wrap = punctual->spot ? SGI_WRAP_CLAMP : light->cookie_wrap;
}

static vec3s edge_term(vec3s from, vec3s to)
{
    vec3s across = glms_vec3_cross(from, glms_vec3_sub(to, from));
    float cosine = glms_vec3_dot(from, to), t = 1.0f - fabsf(cosine);
    float ratio = SGI_ANGLE_OVER_SINE(t);
    if (cosine < 0.0f)
        ratio = SGI_PI / sqrtf(glms_vec3_norm2(across) + 1e-30f) - ratio;
    return glms_vec3_scale(across, ratio);
}

/* Gives the unit directions to the corners of the part above the horizon, and their number. */
static int cut_at_horizon(const vec3s corners[4], vec3s normal, vec3s outline[8])
{
    int count = 0;
    for (int i = 0; i < 4; i++) {
        vec3s from = corners[i], to = corners[(i + 1) % 4];
        float start = glms_vec3_dot(from, normal), end = glms_vec3_dot(to, normal);
        if (start >= 0.0f)
            outline[count++] = from;
        if ((start >= 0.0f) != (end >= 0.0f))
            outline[count++] = glms_vec3_lerp(from, to, start / (start - end));
    }
    for (int i = 0; i < count; i++)
        outline[i] = sgi_unit_or(outline[i], glms_vec3_zero());
    return count;
}

sgi_incident sgi_area_incident(const sgi_punctual *light, vec3s point, vec3s normal)
{
    vec3s offset = glms_vec3_sub(sgi_v3(light->position), point);
    float distance = glms_vec3_norm(offset), window = sgi_range_window(light, distance * distance);
    sgi_incident result = {sgi_unit_or(offset, sgi_v3(light->toward)), distance, {{0}}};
    if (!(glms_vec3_dot(offset, sgi_v3(light->toward)) > light->clearance && window > 0.0f))
        return result;
    float width = glm_max(light->half_size[0], SGI_LEAST_HALF_ANGLE * distance);
    float height = glm_max(light->half_size[1], SGI_LEAST_HALF_ANGLE * distance);
    vec3s corners[4], outline[8], sum = glms_vec3_zero();
    for (int i = 0; i < 4; i++)
        corners[i] =
            sgi_v3_madd(sgi_v3_madd(offset, sgi_v3(light->axes[0]), i % 3 ? width : -width),
                        sgi_v3(light->axes[1]), i / 2 ? height : -height);
    int count = cut_at_horizon(corners, normal, outline);
    for (int i = 0; i < count; i++)
        sum = glms_vec3_add(sum, edge_term(outline[i], outline[i + 1 < count ? i + 1 : 0]));
    result.toward = sgi_unit_or(sum, result.toward);
    result.irradiance = glms_vec3_scale(sgi_v3(light->power),
                                        window * glms_vec3_norm(sum) / (8.0f * width * height));
    return result;
}

sgi_incident sgi_surface_incident(const sgi_punctual *light, vec3s point, vec3s normal,
                                  float footprint)
{
    if (light->area)
        return sgi_area_incident(light, point, normal);
    sgi_incident result = sgi_punctual_incident(light, point);
    if (light->cookie && glms_vec3_max(result.irradiance) > 0.0f)
        result.irradiance =
            glms_vec3_mul(result.irradiance, sgi_cookie_tint(light, point, footprint));
    return result;
}
