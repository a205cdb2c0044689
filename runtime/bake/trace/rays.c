/* Ray queries, and all that differs between Embree 3 and 4 in making them. */
#include "bake/trace/tracer_data.h"

/* A position is good to a few units in the last place of its largest coordinate. */
static const float LIFT_PER_COORDINATE = 0x1p-21f;

/* Embree's range for a ray's origin; it stops the program on one outside. */
static const float FARTHEST_ORIGIN = 1e18f;

#if RTC_VERSION_MAJOR >= 4

static void intersect(RTCScene scene, struct RTCRayHit *query, RTCFilterFunctionN filter)
{
    struct RTCIntersectArguments arguments;
    rtcInitIntersectArguments(&arguments);
    arguments.filter = filter;
    if (filter)
        arguments.flags = RTC_RAY_QUERY_FLAG_INVOKE_ARGUMENT_FILTER;
    rtcIntersect1(scene, query, &arguments);
}

static void occlude(RTCScene scene, struct RTCRay *ray)
{
    rtcOccluded1(scene, ray, NULL);
}

#else

static void intersect(RTCScene scene, struct RTCRayHit *query, RTCFilterFunctionN filter)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    context.filter = filter;
    rtcIntersect1(scene, &context, query);
}

static void occlude(RTCScene scene, struct RTCRay *ray)
{
    struct RTCIntersectContext context;
    rtcInitIntersectContext(&context);
    rtcOccluded1(scene, &context, ray);
}

#endif

static struct RTCRay make_ray(vec3s origin, vec3s direction, float reach)
{
    return (struct RTCRay){.org_x = origin.x,
                           .org_y = origin.y,
                           .org_z = origin.z,
                           .dir_x = direction.x,
                           .dir_y = direction.y,
                           .dir_z = direction.z,
                           .tfar = reach,
                           .mask = ~0u};
}

/* False for NaN too. */
static bool can_trace(vec3s origin, vec3s direction, float reach)
{
    return reach > 0.0f && glms_vec3_norm2(direction) < 2.0f &&
           fabsf(origin.x) + fabsf(origin.y) + fabsf(origin.z) < FARTHEST_ORIGIN;
}

static sgi_hit read_hit(const sgi_face_group *group, const struct RTCRay *ray,
                        const struct RTCHit *found)
{
    sgi_face face = group->faces[found->primID];
    bool behind =
        found->Ng_x * ray->dir_x + found->Ng_y * ray->dir_y + found->Ng_z * ray->dir_z > 0.0f;
    return (sgi_hit){face.renderer, face.triangle,
                     found->u,      found->v,
                     ray->tfar,     behind != group->tracer->placed[face.renderer].mirrored};
}

/* Rays are traced singly, and a packet of one has the layout of a single ray and hit. */
static sgi_hit candidate(const struct RTCFilterFunctionNArguments *arguments)
{
    return read_hit(arguments->geometryUserPtr, (const struct RTCRay *)arguments->ray,
                    (const struct RTCHit *)arguments->hit);
}

void sgi_tracer_filter(const struct RTCFilterFunctionNArguments *arguments)
{
    const sgi_face_group *group = arguments->geometryUserPtr;
    sgi_hit hit = candidate(arguments);
    bool is_shadow_ray = ((const struct RTCRay *)arguments->ray)->id == SGI_SHADOW_RAY;
    if ((group->shadowless && is_shadow_ray) ||
        (group->masked && !sgi_tracer_is_solid(group->tracer, &hit)))
        arguments->valid[0] = 0;
}

static void pass_hidden_sides(const struct RTCFilterFunctionNArguments *arguments)
{
    const sgi_face_group *group = arguments->geometryUserPtr;
    sgi_hit hit = candidate(arguments);
    if (!sgi_tracer_is_shown(group->tracer, &hit))
        arguments->valid[0] = 0;
}

static bool find_hit(const sgi_tracer *tracer, struct RTCRay ray, RTCFilterFunctionN filter,
                     sgi_hit *hit)
{
    struct RTCRayHit query = {.ray = ray, .hit.geomID = RTC_INVALID_GEOMETRY_ID};
    intersect(tracer->scene, &query, filter);
    if (query.hit.geomID == RTC_INVALID_GEOMETRY_ID)
        return false;
    *hit = read_hit(&tracer->groups[query.hit.geomID], &query.ray, &query.hit);
    return true;
}

static float lift_at(const sgi_tracer *tracer, vec3s position)
{
    float largest = glms_vec3_max(glms_vec3_abs(position));
    return glm_max(tracer->least_lift, largest * LIFT_PER_COORDINATE);
}

static bool find_front_first(const sgi_tracer *tracer, vec3s origin, vec3s direction,
                             struct RTCRay ray, sgi_hit *hit)
{
    if (!can_trace(origin, direction, ray.tfar - ray.tnear) || !find_hit(tracer, ray, NULL, hit))
        return false;
    if (!sgi_tracer_is_shown(tracer, hit)) {
        /* A sheet is often two one-sided faces back to back, and either may have come first. */
        float slack = 0.5f * lift_at(tracer, sgi_v3_madd(origin, direction, hit->distance));
        ray.tnear = glm_max(hit->distance - slack, ray.tnear);
        ray.tfar = hit->distance + slack;
        find_hit(tracer, ray, pass_hidden_sides, hit);
    }
    return true;
}

bool sgi_tracer_hit(const sgi_tracer *tracer, vec3s origin, vec3s direction, float reach,
                    sgi_hit *hit)
{
    return find_front_first(tracer, origin, direction, make_ray(origin, direction, reach), hit);
}

bool sgi_tracer_hit_next(const sgi_tracer *tracer, vec3s origin, vec3s direction, float reach,
                         sgi_hit *hit)
{
    struct RTCRay ray = make_ray(origin, direction, reach);
    float slack = 0.5f * lift_at(tracer, sgi_v3_madd(origin, direction, hit->distance));
    ray.tnear = nextafterf(hit->distance + slack, INFINITY);
    return find_front_first(tracer, origin, direction, ray, hit);
}

bool sgi_tracer_hit_caster(const sgi_tracer *tracer, vec3s origin, vec3s direction, sgi_hit *hit)
{
    struct RTCRay ray = make_ray(origin, direction, INFINITY);
    ray.id = SGI_SHADOW_RAY;
    return find_front_first(tracer, origin, direction, ray, hit);
}

bool sgi_tracer_casts_shadows(const sgi_tracer *tracer, const sgi_hit *hit)
{
    return !tracer->placed[hit->renderer].shadowless;
}

static bool is_occluded(const sgi_tracer *tracer, vec3s origin, vec3s direction, float reach,
                        unsigned id)
{
    if (!can_trace(origin, direction, reach))
        return false;
    struct RTCRay ray = make_ray(origin, direction, reach);
    ray.id = id;
    occlude(tracer->scene, &ray);
    return ray.tfar < 0.0f;
}

bool sgi_tracer_blocked(const sgi_tracer *tracer, vec3s origin, vec3s direction, float reach)
{
    return is_occluded(tracer, origin, direction, reach, 0);
}

bool sgi_tracer_shadowed(const sgi_tracer *tracer, vec3s origin, vec3s direction, float reach)
{
    return is_occluded(tracer, origin, direction, reach, SGI_SHADOW_RAY);
}

static bool is_part_of(const sgi_tracer *tracer, const sgi_light *lamp, const sgi_hit *hit)
{
    const sgi_placed *placed = &tracer->placed[hit->renderer];
    vec3s center = sgi_v3(lamp->position), corners[3];
    sgi_tracer_corners(tracer, hit->renderer, hit->triangle, corners);
    for (int i = 0; i < 3; i++)
        if (!sgi_lamp_holds(center, lamp->radius, corners[i]))
            return false;
    return !placed->shells ||
           sgi_shell_is_lamp(&tracer->shells.list.at[placed->shells[hit->triangle]],
                             placed->positions, NULL, center, lamp->radius);
}

bool sgi_tracer_shadowed_from(const sgi_tracer *tracer, const sgi_light *lamp, vec3s origin,
                              vec3s direction, float reach)
{
    if (lamp->radius <= 0.0f)
        return sgi_tracer_shadowed(tracer, origin, direction, reach);
    /* Only the last stretch can lie within the radius, and there each face is looked at. */
    float outside =
        glm_clamp(glms_vec3_distance(origin, sgi_v3(lamp->position)) - lamp->radius, 0.0f, reach);
    if (sgi_tracer_shadowed(tracer, origin, direction, outside))
        return true;
    struct RTCRay ray = make_ray(origin, direction, reach);
    ray.id = SGI_SHADOW_RAY;
    ray.tnear = outside;
    sgi_hit hit;
    while (can_trace(origin, direction, reach - ray.tnear) && find_hit(tracer, ray, NULL, &hit)) {
        if (!is_part_of(tracer, lamp, &hit))
            return true;
        ray.tnear = nextafterf(glm_max(hit.distance, ray.tnear), INFINITY);
    }
    return false;
}

bool sgi_tracer_parted(const sgi_tracer *tracer, vec3s a, vec3s b)
{
    vec3s offset = glms_vec3_sub(b, a);
    float distance = glms_vec3_norm(offset);
    return distance > 0.0f &&
           sgi_tracer_blocked(tracer, a, glms_vec3_divs(offset, distance), distance);
}

vec3s sgi_tracer_lift(const sgi_tracer *tracer, vec3s position, vec3s face_normal)
{
    return sgi_v3_madd(position, face_normal, lift_at(tracer, position));
}
