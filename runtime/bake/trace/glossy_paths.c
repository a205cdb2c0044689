#include "bake/trace/glossy_paths.h"

#include "bake/trace/area_lights.h"

/* A camera ray gives up after passing through this many backs of one-sided faces. */
enum { MOST_CULLED = 256 };

/* Of more lamps than this, a path takes an even selection. */
enum { MOST_LAMPS = 8, MOST_REFLECTIONS = 64 };

/* A smoother lobe finds emitters and the sky's peaks better by its own rays than by light samples.
 * Either way has the same mean. */
static const float SAMPLES_LIGHTS_FROM = 0.3f;

static const float ROULETTE_BELOW = 0.125f;

typedef struct glossy_path {
    const sgi_glossy_paths *glossy;
    sgi_random *random;
    vec3s origin, direction, throughput, radiance;
    bool from_camera;
    bool sampled_lights; /* the last surface took its share of the area lights */
} glossy_path;

bool sgi_first_drawn_face(const sgi_tracer *tracer, vec3s origin, vec3s direction, sgi_hit *hit)
{
    vec3s from = origin;
    for (int i = 0; i < MOST_CULLED && sgi_tracer_hit(tracer, from, direction, INFINITY, hit);
         i++) {
        sgi_hit_point point = sgi_tracer_point(tracer, hit);
        hit->distance += glms_vec3_distance(origin, from);
        if (!sgi_tracer_is_inside(tracer, hit))
            return true;
        from = sgi_tracer_lift(tracer, point.position, glms_vec3_negate(point.face_normal));
    }
    return false;
}

/* A blended face stops a path with the chance of its alpha. */
static bool meet_surface(glossy_path *path, sgi_hit *hit, sgi_fine_surface *surface)
{
    const sgi_glossy_paths *glossy = path->glossy;
    const sgi_tracer *solid = glossy->paths->tracer, *blended = glossy->blended;
    bool found = path->from_camera
                     ? sgi_first_drawn_face(solid, path->origin, path->direction, hit)
                     : sgi_tracer_hit(solid, path->origin, path->direction, INFINITY, hit);
    float reach = found ? hit->distance : INFINITY;
    sgi_hit pane;
    for (bool more =
             blended && sgi_tracer_hit(blended, path->origin, path->direction, reach, &pane);
         more; more = sgi_tracer_hit_next(blended, path->origin, path->direction, reach, &pane)) {
        *surface = sgi_fine_surface_at(&glossy->surfaces, &pane);
        if (sgi_tracer_is_shown(blended, &pane) && sgi_random_unit(path->random) < surface->alpha) {
            *hit = pane;
            return true;
        }
    }
    if (found)
        *surface = sgi_fine_surface_at(&glossy->surfaces, hit);
    return found;
}

static void add(glossy_path *path, vec3s light, float scale)
{
    path->radiance = sgi_v3_madd(path->radiance, glms_vec3_mul(path->throughput, light), scale);
}

static void add_sky(glossy_path *path)
{
    const sgi_paths *paths = path->glossy->paths;
    add(path,
        path->sampled_lights ? sgi_sky_without_peaks(paths, path->direction)
                             : sgi_sky_radiance(&paths->sky, &paths->sky_image, path->direction),
        1.0f);
}

static void add_lamps(glossy_path *path, const sgi_hit *hit, const sgi_fine_surface *surface,
                      const sgi_microfacets *facets)
{
    const sgi_paths *paths = path->glossy->paths;
    uint32_t step = paths->light_count / MOST_LAMPS + 1;
    for (uint32_t lamp = sgi_random_below(path->random, step); lamp < paths->light_count;
         lamp += step) {
        sgi_incident incident =
            sgi_paths_punctual_light(paths, lamp, hit, sgi_random_square(path->random));
        vec3s brdf = sgi_v3_madd(sgi_microfacets_highlight(facets, incident.toward), facets->albedo,
                                 1.0f / SGI_PI);
        if (glms_vec3_dot(incident.toward, surface->vertex_normal) > 0.0f)
            add(path, glms_vec3_mul(brdf, sgi_incident_on(incident, surface->point.normal)),
                (float)step);
    }
}

static void add_area_highlights(glossy_path *path, const sgi_microfacets *facets)
{
    for (sgi_area_light_kind kind = 0; kind < SGI_AREA_LIGHT_KINDS; kind++) {
        sgi_incident incident =
            sgi_paths_area_light(path->glossy->paths, kind, path->origin, facets->axes.normal,
                                 sgi_random_square(path->random), path->random);
        add(path,
            glms_vec3_mul(sgi_microfacets_highlight(facets, incident.toward),
                          sgi_incident_on(incident, facets->axes.normal)),
            1.0f);
    }
}

/* Adds the light of a surface, and sends the path on from it. False if it ends there. */
static bool scatter(glossy_path *path, const sgi_hit *hit, const sgi_fine_surface *surface,
                    vec2s square)
{
    const sgi_glossy_paths *glossy = path->glossy;
    const sgi_hit_point *point = &surface->point;
    sgi_microfacets facets =
        sgi_microfacets_of(&glossy->albedos, surface, glms_vec3_negate(path->direction));
    add_lamps(path, hit, surface, &facets);
    path->throughput = glms_vec3_scale(path->throughput, surface->occlusion);
    if (glms_vec3_max(facets.albedo) > 0.0f)
        add(path,
            glms_vec3_mul(facets.albedo, glossy->irradiance(glossy->context, point, 1,
                                                            sgi_random_bits(path->random))),
            1.0f / SGI_PI);
    if (facets.f90 <= 0.0f)
        return false;
    path->from_camera = false;
    path->origin = sgi_tracer_lift(glossy->paths->tracer, point->position, point->face_normal);
    path->sampled_lights = facets.roughness >= SAMPLES_LIGHTS_FROM;
    if (path->sampled_lights)
        add_area_highlights(path, &facets);
    path->throughput =
        glms_vec3_mul(path->throughput, sgi_microfacets_sample(&facets, square, &path->direction));
    /* As in sgi_cosine_direction, what a bent normal sends below the face is mirrored in it. */
    float below = glm_min(glms_vec3_dot(path->direction, point->face_normal), 0.0f);
    path->direction = sgi_v3_madd(path->direction, point->face_normal, -2.0f * below);
    float chance = glm_min(glms_vec3_max(path->throughput) / ROULETTE_BELOW, 1.0f);
    if (!(sgi_random_unit(path->random) < chance))
        return false;
    path->throughput = glms_vec3_divs(path->throughput, chance);
    return true;
}

vec3s sgi_glossy_radiance(const sgi_glossy_paths *glossy, vec3s origin, vec3s direction,
                          vec2s square, sgi_random *random)
{
    glossy_path path = {glossy,          random,           origin, direction,
                        glms_vec3_one(), glms_vec3_zero(), true,   false};
    for (int i = 0; i < MOST_REFLECTIONS; i++, square = sgi_random_square(random)) {
        sgi_hit hit;
        sgi_fine_surface surface;
        if (!meet_surface(&path, &hit, &surface)) {
            add_sky(&path);
            break;
        }
        if (hit.back && !surface.material->double_sided)
            break;
        if (surface.material->unlit) {
            add(&path, surface.base_color, 1.0f);
            break;
        }
        if (glms_vec3_max(surface.emission) > 0.0f)
            add(&path, surface.emission,
                path.sampled_lights ? sgi_emitter_ray_weight(glossy->paths, &hit, path.direction)
                                    : 1.0f);
        if (!scatter(&path, &hit, &surface, square))
            break;
    }
    return path.radiance;
}
