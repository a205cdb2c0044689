#include "render/shading/lamps.h"

#include <softgi/shadows.h>

/* A pixel's place is good to this share of its distance. */
#define DEPTH_ERROR 2e-5f

static void enclose(sgi_lamp *lamp, const sgi_light *light)
{
    float along = 0.0f;
    lamp->radius = lamp->punctual.directional || light->range == 0.0f ? FLT_MAX : light->range;
    /* A cone under 60 degrees fits in a smaller sphere, through its tip and its rim. */
    if (light->type == SGI_LIGHT_SPOT && light->range > 0.0f && light->outer_angle < 60.0f)
        along = lamp->radius = 0.5f * light->range / cosf(glm_rad(light->outer_angle));
    sgi_v3_store(lamp->centre,
                 sgi_v3_madd(sgi_v3(lamp->punctual.position), sgi_v3(light->direction), along));
}

static sgi_lamp lamp_of(const sgi_light_slot *slot, sgi_mixed_mode mode, vec3s eye)
{
    const sgi_light *light = &slot->light;
    bool mixed = light->mode == SGI_MODE_MIXED;
    bool masked = mixed && light->mask_slot && mode != SGI_MIXED_BAKED_INDIRECT;
    sgi_lamp lamp = {.channel = masked && !light->no_shadows ? light->mask_slot - 1 : SGI_NONE,
                     .punctual = sgi_slot_punctual(slot),
                     .mixed = mixed,
                     .distance_shadowmask = mixed && mode == SGI_MIXED_DISTANCE_SHADOWMASK,
                     .in_lightmap = mixed && mode == SGI_MIXED_SUBTRACTIVE};
    sgi_v3_store(lamp.punctual.position, glms_vec3_sub(sgi_v3(light->position), eye));
    lamp.punctual.clearance += DEPTH_ERROR * glms_vec3_norm(sgi_v3(lamp.punctual.position));
    enclose(&lamp, light);
    return lamp;
}

static const sgi_lamp *main_subtractive_lamp(const sgi_lamps *lamps)
{
    const sgi_lamp *best = NULL;
    for (uint32_t i = 0; i < lamps->all.count; i++) {
        const sgi_lamp *lamp = &lamps->all.at[i];
        if (lamp->in_lightmap && lamp->punctual.directional &&
            (!best || sgi_luminance(sgi_v3(lamp->punctual.power)) >
                          sgi_luminance(sgi_v3(best->punctual.power))))
            best = lamp;
    }
    return best && best->has_map ? best : NULL;
}

/* A sun is never minor. Nor is a light with a baked shadow, since at most four of those meet. */
static sgi_lamp_range range_of(const sgi_light *light, const sgi_lamp *lamp)
{
    sgi_lamp_range range = {0};
    if (lamp->punctual.directional || lamp->channel != SGI_NONE || lamp->in_lightmap)
        return range;
    range.radius = light->range > 0.0f ? light->range : FLT_MAX;
    if (light->range > 0.0f)
        sgi_v3_store(range.centre, sgi_v3(light->position));
    return range;
}

static bool ranges_meet(const sgi_lamp_range *a, const sgi_lamp_range *b)
{
    return a->radius > 0.0f && b->radius > 0.0f &&
           glms_vec3_distance(sgi_v3(a->centre), sgi_v3(b->centre)) < a->radius + b->radius;
}

/* Only a range that has changed is compared with the others. The camera plays no part, so that
 * moving it never changes how a lamp is shaded. */
static void set_range(sgi_lamps *lamps, uint32_t light, sgi_lamp_range range)
{
    sgi_lamp_range *old = &lamps->ranges.at[light];
    if (old->radius == range.radius && glms_vec3_eqv(sgi_v3(old->centre), sgi_v3(range.centre)))
        return;
    for (sgi_lamp_range *other = lamps->ranges.at; other < SGI_END(lamps->ranges); other++) {
        if (other == old)
            continue;
        uint32_t meets = ranges_meet(&range, other);
        other->neighbours += meets - ranges_meet(old, other);
        range.neighbours += meets;
    }
    *old = range;
}

static void find_crowded(sgi_lamps *lamps)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < lamps->ranges.count; i++)
        count += lamps->ranges.at[i].radius > 0.0f;
    lamps->may_be_crowded = count > SGI_CROWD;
    for (sgi_lamp *lamp = lamps->all.at; lamp < SGI_END(lamps->all); lamp++)
        lamp->crowded = lamps->ranges.at[lamp->light].neighbours >= SGI_CROWD;
}

bool sgi_lamps_gather(sgi_lamps *lamps, sgi_heap *heap, const sgi_world *world,
                      const sgi_viewpoint *viewpoint, const sgi_shadows *shadows)
{
    if (!SGI_RESERVE(heap, lamps->all, world->lights.count) ||
        !SGI_RESIZE(heap, lamps->ranges, world->lights.count))
        return false;
    lamps->all.count = 0;
    lamps->channels = 0;
    for (uint32_t i = 0; i < world->lights.count; i++) {
        const sgi_light_slot *slot = &world->lights.at[i];
        if (!slot->in_use || slot->light.mode == SGI_MODE_BAKED) {
            set_range(lamps, i, (sgi_lamp_range){0});
            continue;
        }
        sgi_lamp lamp = lamp_of(slot, world->settings.mixed_mode, sgi_v3(viewpoint->eye));
        lamp.light = i;
        lamp.in_lightmap &= world->level->baked.texels.count > 0;
        lamp.has_map = shadows && sgi_shadows_has_map(shadows, i);
        lamp.maps_walls =
            lamp.has_map && sgi_shadow_has_static_casters(world->settings.mixed_mode, &slot->light);
        set_range(lamps, i, range_of(&slot->light, &lamp));
        lamps->channels |= lamp.channel == SGI_NONE ? 0 : 1u << lamp.channel;
        if (glms_vec3_max(sgi_v3(lamp.punctual.power)) > 0.0f)
            lamps->all.at[lamps->all.count++] = lamp;
    }
    find_crowded(lamps);
    lamps->subtracted = main_subtractive_lamp(lamps);

    float distance2 = glm_pow2(world->settings.shadow_distance);
    float span = 1.0f - glm_pow2(SGI_SHADOW_FADE_START);
    /* Through an orthographic lens, nothing looks farther away than anything else. */
    bool fades = world->settings.shadow_distance > 0.0f && !viewpoint->orthographic;
    lamps->fade_scale = fades ? 1.0f / fmaxf(span * distance2, FLT_MIN) : 0.0f;
    lamps->fade_offset = fades ? -glm_pow2(SGI_SHADOW_FADE_START) / span : 0.0f;
    return true;
}

/* What is inside has a product with `inward` of more than `offset`. */
typedef struct frustum_side {
    vec3s inward;
    float offset;
} frustum_side;

/* The plane that holds the pixel line `offset` along `axis`; its normal points the way of the axis.
 */
static frustum_side side_plane(const sgi_viewpoint *viewpoint, vec3s axis, float offset)
{
    offset /= viewpoint->focal;
    if (viewpoint->orthographic)
        return (frustum_side){axis, offset};
    return (frustum_side){
        glms_vec3_normalize(sgi_v3_madd(axis, sgi_v3(viewpoint->forward), -offset)), 0.0f};
}

uint32_t sgi_lamps_cull(const sgi_lamps *lamps, const sgi_viewpoint *viewpoint,
                        const sgi_tile *tile, uint32_t *indices)
{
    float left = (float)tile->x - 0.5f * (float)viewpoint->width;
    float top = (float)tile->y - 0.5f * (float)viewpoint->height;
    vec3s right = sgi_v3(viewpoint->right), up = sgi_v3(viewpoint->up);
    const frustum_side sides[] = {
        side_plane(viewpoint, right, left),
        side_plane(viewpoint, glms_vec3_negate(right), -left - (float)tile->width),
        side_plane(viewpoint, glms_vec3_negate(up), top),
        side_plane(viewpoint, up, -top - (float)tile->height),
        {sgi_v3(viewpoint->forward), viewpoint->near_plane}};
    uint32_t count = 0;
    for (uint32_t i = 0; i < lamps->all.count; i++) {
        const sgi_lamp *lamp = &lamps->all.at[i];
        bool reaches = true;
        for (size_t side = 0; side < SGI_COUNT_OF(sides); side++)
            reaches &=
                glms_vec3_dot(sides[side].inward, sgi_v3(lamp->centre)) - sides[side].offset >
                -lamp->radius;
        if (reaches)
            indices[count++] = i;
    }
    return count;
}
