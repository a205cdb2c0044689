/* Volumes are convex, so projecting a point on each in turn leads it into both, or to their nearest
 * points (Cheney and Goldstein 1959). A plane between those proves that they are apart. */
#include "bake/shadowmask/volume.h"

enum { MOST_PROJECTIONS = 400 };

/* Volumes shrink by this fraction of the shorter one, so that touching is a gap. */
#define SHRINK 1e-3f
/* A cone with no range is this many times as long as the rest of the pair is wide. */
#define ENDLESS 1e3f

typedef struct sector {
    vec3s apex, axis;
    float length;
    float cosine, sine; /* of the half angle; a ball has -1 and 0 */
} sector;

static sector sector_of(const sgi_light *light, float endless_length)
{
    bool aimed = sgi_light_cone(light) <= 90.0f;
    float angle = glm_rad(sgi_light_cone(light));
    return (sector){sgi_v3(light->position), sgi_v3(light->direction),
                    light->range > 0.0f ? light->range : endless_length,
                    aimed ? fmaxf(cosf(angle), 0.0f) : -1.0f, aimed ? sinf(angle) : 0.0f};
}

/* The nearest vector that lies within the cone, whatever its length. */
static vec3s into_cone(const sector *shape, vec3s vector)
{
    float along = glms_vec3_dot(vector, shape->axis);
    vec3s sideways = sgi_v3_madd(vector, shape->axis, -along);
    float across = glms_vec3_norm(sideways);
    if (shape->cosine < 0.0f || across * shape->cosine <= along * shape->sine)
        return vector;
    float down_side = along * shape->cosine + across * shape->sine;
    if (down_side <= 0.0f)
        return glms_vec3_zero();
    return sgi_v3_madd(glms_vec3_scale(shape->axis, down_side * shape->cosine), sideways,
                       down_side * shape->sine / across);
}

static vec3s nearest_point(const sector *shape, vec3s point)
{
    vec3s offset = into_cone(shape, glms_vec3_sub(point, shape->apex));
    float distance = glms_vec3_norm(offset);
    return sgi_v3_madd(shape->apex, offset,
                       distance > shape->length ? shape->length / distance : 1.0f);
}

/* How far the sector reaches from its apex along a unit direction. */
static float extent(const sector *shape, vec3s direction)
{
    return shape->length * glms_vec3_norm(into_cone(shape, direction));
}

static void shrink(sector *shape, float amount)
{
    if (shape->cosine >= 0.0f)
        shape->apex = sgi_v3_madd(shape->apex, shape->axis, amount);
    shape->length -= 2.0f * amount;
}

float sgi_light_volume_distance(const sgi_light *light, vec3s point)
{
    if (sgi_light_is_everywhere(light))
        return 0.0f;
    sector shape = sector_of(light, INFINITY);
    shape.apex = glms_vec3_zero();
    point = glms_vec3_sub(point, sgi_v3(light->position));
    return glms_vec3_distance(point, nearest_point(&shape, point));
}

static bool sectors_overlap(const sector *a, const sector *b, float tolerance)
{
    vec3s between = glms_vec3_sub(b->apex, a->apex), in_b = b->apex;
    for (int i = 0; i < MOST_PROJECTIONS; i++) {
        vec3s in_a = nearest_point(a, in_b);
        in_b = nearest_point(b, in_a);
        vec3s gap = glms_vec3_sub(in_b, in_a);
        float width = glms_vec3_norm(gap);
        if (width <= tolerance)
            return true;
        vec3s across = glms_vec3_divs(gap, width);
        if (extent(a, across) + extent(b, glms_vec3_negate(across)) <
            glms_vec3_dot(between, across))
            return false;
    }
    return true;
}

bool sgi_light_volumes_overlap(const sgi_light *a, const sgi_light *b)
{
    if (sgi_light_is_everywhere(a) || sgi_light_is_everywhere(b))
        return true;
    vec3s between = glms_vec3_sub(sgi_v3(b->position), sgi_v3(a->position));
    float distance = glms_vec3_norm(between), span = distance + a->range + b->range;
    span = span > 0.0f ? span : 1.0f;
    sector first = sector_of(a, ENDLESS * span), second = sector_of(b, ENDLESS * span);
    if (distance >= first.length + second.length)
        return false;

    first.apex = glms_vec3_zero();
    second.apex = between;
    float margin = SHRINK * fminf(span, fminf(first.length, second.length));
    shrink(&first, margin);
    shrink(&second, margin);
    return sectors_overlap(&first, &second, 0.01f * margin);
}
