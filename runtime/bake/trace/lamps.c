/* The scene's lights as a path tracer samples them. A point of a near rectangle is picked evenly by
 * solid angle: Urena, Fajardo and King, "An Area-Preserving Parametrization for Spherical
 * Rectangles" (2013). */
#include "bake/trace/paths.h"

/* From this many half diagonals away, evenly by area is as good. */
static const float FAR_RECTANGLE = 4.0f;

/* A soft directional light is at most this wide, in degrees from its axis. */
static const float WIDEST_SUN = 80.0f;

/* A shadow ray stops this much short of its light, which may lie in a surface. */
static const float SHORT_OF_LIGHT = 0.9999f;

static bool sun_is_visible(const sgi_tracer *tracer, const sgi_light *light, vec3s origin,
                           vec2s square)
{
    vec3s toward = glms_vec3_negate(sgi_v3(light->direction));
    if (light->radius > 0.0f) {
        sgi_axes axes = sgi_axes_about(toward);
        float spread = tanf(glm_rad(glm_min(light->radius, WIDEST_SUN)));
        vec2s across = glms_vec2_scale(sgi_square_to_disc(square), spread);
        toward = glms_vec3_normalize(sgi_axes_vector(&axes, across, 1.0f));
    }
    return !sgi_tracer_shadowed(tracer, origin, toward, INFINITY);
}

static bool is_in_sight(const sgi_tracer *tracer, const sgi_light *light, vec3s origin,
                        vec3s target)
{
    vec3s offset = glms_vec3_sub(target, origin);
    return !sgi_tracer_shadowed_from(tracer, light, origin, sgi_unit_or(offset, glms_vec3_zero()),
                                     glms_vec3_norm(offset) * SHORT_OF_LIGHT);
}

/* A rectangle with sides along x and y, at `depth` along z from the viewer. */
typedef struct rectangle_view {
    double low[2], high[2], depth;
} rectangle_view;

static double sine_to(double across, double depth)
{
    return across / sqrt(across * across + depth * depth);
}

static double tangent_of(double sine)
{
    return sine / sqrt(fmax(1.0 - sine * sine, DBL_EPSILON));
}

/* Returns the solid angle of the whole. */
static double pick_by_angle(const rectangle_view *view, vec2s square, double at[2])
{
    double bottom = -sine_to(view->low[1], view->depth), top = sine_to(view->high[1], view->depth);
    double left = -sine_to(view->low[0], view->depth), right = sine_to(view->high[0], view->depth);
    double start = 2.0 * GLM_PI - acos(-top * left) - acos(-left * bottom);
    double whole = acos(-bottom * right) + acos(-right * top) - start;
    double angle = start + square.x * whole, slope = (cos(angle) * bottom - top) / sin(angle);
    double sine = copysign(1.0 / sqrt(slope * slope + bottom * bottom), slope);
    at[0] = fmin(fmax(view->depth * tangent_of(sine), view->low[0]), view->high[0]);
    double reach = sqrt(at[0] * at[0] + view->depth * view->depth);
    double from = sine_to(view->low[1], reach), to = sine_to(view->high[1], reach);
    at[1] =
        fmin(fmax(reach * tangent_of(from + square.y * (to - from)), view->low[1]), view->high[1]);
    return whole;
}

/* The result leads to just in front of the rectangle. */
static sgi_incident sample_rectangle(const sgi_punctual *light, vec3s point, vec2s square)
{
    vec3s offset = glms_vec3_sub(sgi_v3(light->position), point), toward = sgi_v3(light->toward);
    rectangle_view view = {.depth = glms_vec3_dot(offset, toward)};
    float distance2 = glms_vec3_norm2(offset), share = 0.0f;
    const float *half = light->half_size;
    double at[2];
    for (int i = 0; i < 2; i++) {
        double middle = glms_vec3_dot(offset, sgi_v3(light->axes[i]));
        view.low[i] = middle - half[i];
        view.high[i] = middle + half[i];
        at[i] = view.low[i] + 2.0 * half[i] * square.raw[i];
    }
    bool is_far =
        distance2 > FAR_RECTANGLE * FAR_RECTANGLE * (half[0] * half[0] + half[1] * half[1]);
    if (view.depth > light->clearance && is_far) {
        double length2 = at[0] * at[0] + at[1] * at[1] + view.depth * view.depth;
        share = (float)(view.depth / (length2 * sqrt(length2)));
    } else if (view.depth > light->clearance) {
        share = (float)(pick_by_angle(&view, square, at) / (4.0 * half[0] * half[1]));
    }
    offset = glms_vec3_scale(toward, (float)view.depth - light->clearance);
    for (int i = 0; i < 2; i++)
        offset = sgi_v3_madd(offset, sgi_v3(light->axes[i]), (float)at[i]);
    return (sgi_incident){
        sgi_unit_or(offset, toward), glms_vec3_norm(offset),
        glms_vec3_scale(sgi_v3(light->power), share * sgi_range_window(light, distance2))};
}

sgi_incident sgi_lamp_sample(const sgi_traced_light *lamp, vec3s point, vec2s square)
{
    return lamp->punctual.area
               ? sample_rectangle(&lamp->punctual, point, square)
               : sgi_surface_incident(&lamp->punctual, point, glms_vec3_zero(), 0.0f);
}

bool sgi_lamp_sample_is_visible(const sgi_tracer *tracer, const sgi_light *light, vec3s point,
                                const sgi_incident *sample, vec3s origin, vec2s square)
{
    if (light->type != SGI_LIGHT_AREA || light->no_shadows)
        return sgi_light_is_visible(tracer, light, origin, square);
    return is_in_sight(tracer, light, origin, sgi_v3_madd(point, sample->toward, sample->distance));
}

bool sgi_light_is_visible(const sgi_tracer *tracer, const sgi_light *light, vec3s origin,
                          vec2s square)
{
    if (light->no_shadows)
        return true;
    if (light->type == SGI_LIGHT_DIRECTIONAL)
        return sun_is_visible(tracer, light, origin, square);
    if (light->type == SGI_LIGHT_AREA) {
        const sgi_punctual shape = sgi_punctual_of(light);
        sgi_incident sample = sample_rectangle(&shape, origin, square);
        return is_in_sight(tracer, light, origin,
                           sgi_v3_madd(origin, sample.toward, sample.distance));
    }
    vec3s center = sgi_v3(light->position);
    if (light->radius > 0.0f) {
        vec3s up = {{0.0f, 1.0f, 0.0f}};
        sgi_axes axes = sgi_axes_about(sgi_unit_or(glms_vec3_sub(center, origin), up));
        vec2s across = glms_vec2_scale(sgi_square_to_disc(square), light->radius);
        vec3s point = glms_vec3_add(center, sgi_axes_vector(&axes, across, 0.0f));
        /* The part of the disc that pokes through a wall must not shine beyond it. */
        if (is_in_sight(tracer, light, center, point))
            return is_in_sight(tracer, light, origin, point);
    }
    return is_in_sight(tracer, light, origin, center);
}

sgi_incident sgi_paths_punctual_light(const sgi_paths *paths, uint32_t lamp, const sgi_hit *hit,
                                      vec2s square)
{
    const sgi_traced_light *source = &paths->lamps[lamp];
    vec3s point = sgi_tracer_point(paths->tracer, hit).position;
    sgi_incident incident = sgi_lamp_sample(source, point, square);
    if (glms_vec3_max(incident.irradiance) > 0.0f &&
        !sgi_lamp_sample_is_visible(paths->tracer, &source->light, point, &incident,
                                    sgi_tracer_shadow_origin(paths->tracer, hit, incident.toward),
                                    square))
        incident.irradiance = glms_vec3_zero();
    return incident;
}

/* Before shadows. For a far area light it is only a guess, which is not 0 where there is light. */
static vec3s guess_irradiance(const sgi_punctual *light, vec3s origin, vec3s normal)
{
    if (!light->area)
        return sgi_incident_on(sgi_surface_incident(light, origin, normal, 0.0f), normal);
    vec3s offset = glms_vec3_sub(sgi_v3(light->position), origin);
    float depth = glms_vec3_dot(offset, sgi_v3(light->toward)), distance2 = glms_vec3_norm2(offset);
    float height = glms_vec3_dot(offset, normal), extent2 = 0.0f;
    for (int i = 0; i < 2; i++) {
        height += light->half_size[i] * fabsf(glms_vec3_dot(sgi_v3(light->axes[i]), normal));
        extent2 += light->half_size[i] * light->half_size[i];
    }
    if (!(depth > 0.0f && height > 0.0f))
        return glms_vec3_zero();
    if (distance2 <= FAR_RECTANGLE * FAR_RECTANGLE * extent2)
        return sgi_incident_on(sgi_area_incident(light, origin, normal), normal);
    return glms_vec3_scale(sgi_v3(light->power), sgi_range_window(light, distance2) *
                                                     (depth / distance2) * (height / distance2));
}

/* One of them, chosen in proportion to its unshadowed irradiance, gets a shadow ray. */
vec3s sgi_paths_sample_lamps(const sgi_paths *paths, vec3s origin, vec3s normal, sgi_random *random)
{
    const sgi_traced_light *chosen = NULL;
    vec3s chosen_light = glms_vec3_zero();
    float total = 0.0f;
    for (uint32_t i = 0; i < paths->light_count; i++) {
        const sgi_traced_light *lamp = &paths->lamps[i];
        vec3s light = glms_vec3_scale(guess_irradiance(&lamp->punctual, origin, normal),
                                      1.0f + lamp->light.indirect_boost);
        float worth = sgi_luminance(light);
        if (!(worth > 0.0f))
            continue;
        total += worth;
        if (sgi_random_unit(random) * total <= worth) {
            chosen = lamp;
            chosen_light = light;
        }
    }
    if (!chosen)
        return glms_vec3_zero();
    float scale = total / sgi_luminance(chosen_light);
    vec2s square = sgi_random_square(random);
    sgi_incident sample = {0};
    if (chosen->punctual.area) {
        sample = sample_rectangle(&chosen->punctual, origin, square);
        chosen_light =
            glms_vec3_scale(sgi_incident_on(sample, normal), 1.0f + chosen->light.indirect_boost);
    }
    return sgi_lamp_sample_is_visible(paths->tracer, &chosen->light, origin, &sample, origin,
                                      square)
               ? glms_vec3_scale(chosen_light, scale)
               : glms_vec3_zero();
}
