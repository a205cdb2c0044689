/* The light that a body's proxies hide and give. A small body is lit as one box, and a large one
 * part by part: its faces get the probes' light, as other bodies change it, and then that of the
 * lights which are not in the probes. What they reflect and emit is their radiance. */
#include "base/punctual.h"
#include "lighting/bodies/lighter.h"
#include "lighting/interface.h"
#include "lighting/probes/sh.h"

enum { MOST_NEIGHBOURS = 128, CORNERS = 8 };

/* A large part's probes are this many metres off its faces: a door's are in different rooms. */
static const float FACE_OFFSET = 0.02f;
/* A body counts in another's light from this share of it. The second is for its shadow. */
static const float LEAST_FACE_SHARE = 0.02f, LEAST_CASTER_SHARE = SGI_LEAST_BODY_SHARE;
/* A light is tested at the corners of a box this much smaller than the part. */
static const float CORNER_SHARE = 0.55f;
/* A body in the dark counts as at most this many times as bright as what it hides. */
static const float MOST_CONTRAST = 1e6f;
/* The level bounces on a body's light in full if that is like lighting or blacking out twice this
 * many square metres, a tenth of a small room. Below this, only if the body glows. */
static const float LEAST_BOUNCED_AREA = 6.0f;

/* A box that is lit as one. */
typedef struct lit_box {
    const sgi_body_lighter *lighter;
    const sgi_proxy *shape;
    uint32_t owner;
    float roundness; /* at 1, a face stands for all that shows of a ball from its side */
    sgi_proxy_list neighbours;
    vec3s irradiance[SGI_FACES];
} lit_box;

static vec3s face_normal(const sgi_proxy *shape, int face)
{
    return glms_vec3_scale(sgi_v3(shape->axes[face / 2]), face % 2 ? 1.0f : -1.0f);
}

static vec3s face_center(const sgi_proxy *shape, int face, float offset)
{
    return sgi_v3_madd(sgi_v3(shape->center), face_normal(shape, face),
                       shape->half[face / 2] + offset);
}

/* ---- Indirect light ---- */

static vec3s probe_irradiance(const sgi_sh *sh, vec3s normal, float roundness)
{
    float basis[9];
    vec3s sum = glms_vec3_zero();
    sgi_sh_basis(normal, basis);
    for (int i = 0; i < 9; i++)
        sum = sgi_v3_madd(sum, (vec3s){{sh->c[i], sh->c[9 + i], sh->c[18 + i]}},
                          SGI_PI * basis[i] * SGI_SH_COSINE[i] *
                              glm_lerp(1.0f, SGI_SH_COSINE[i], roundness));
    return glms_vec3_maxv(sum, glms_vec3_zero());
}

static void keep_behind(sgi_proxy_shine *shine, const sgi_probe *probes, int count)
{
    vec3s mean[9] = {0};
    for (const sgi_probe *probe = probes; probe < probes + count; probe++)
        for (int i = 0; i < 27; i++)
            mean[i % 9].raw[i / 9] += probe->sh.c[i] / (float)count;
    for (int i = 0; i < 9; i++)
        shine->behind[i] = SGI_SH_CONSTANTS[i] * sgi_luminance(mean[i]);
    sgi_v3_store(shine->hue, glms_vec3_divs(mean[0], glm_max(sgi_luminance(mean[0]), 1e-20f)));
}

static void add_probes(lit_box *box, bool each_face, uint32_t *cell, sgi_proxy_shine *shine)
{
    const int count = each_face ? SGI_FACES : 1;
    sgi_probe probes[SGI_FACES];
    float positions[SGI_FACES][3];
    uint32_t cells[SGI_FACES];
    for (int f = 0; f < count; f++) {
        sgi_v3_store(positions[f], each_face ? face_center(box->shape, f, FACE_OFFSET)
                                             : sgi_v3(box->shape->center));
        cells[f] = *cell;
    }
    sgi_indirect_sample(box->lighter->runtime, box->lighter->light, positions[0], (size_t)count,
                        cells, probes);
    *cell = cells[0];
    keep_behind(shine, probes, count);
    for (int f = 0; f < SGI_FACES; f++)
        box->irradiance[f] =
            probe_irradiance(&probes[f % count].sh, face_normal(box->shape, f), box->roundness);
}

/* A whole's faces are in the air, where its own parts must leave them alone. */
static void add_neighbours(lit_box *box, uint32_t mover)
{
    const sgi_body_lighter *lighter = box->lighter;
    const sgi_body_proxies *own = &lighter->solved.bodies.at[mover];
    uint32_t others[MOST_NEIGHBOURS], count = 0;
    for (uint32_t i = 0; i < box->neighbours.count; i++)
        if (box->neighbours.at[i] != mover || (own->large && own->part_count > 1))
            others[count++] = box->neighbours.at[i];
    if (!count)
        return;
    sgi_proxy_points points;
    sgi_proxy_light light;
    float irradiance[3][SGI_PROXY_POINTS];
    sgi_proxy_points_start(&points, LEAST_FACE_SHARE);
    for (int f = 0; f < SGI_FACES; f++)
        sgi_proxy_points_add(&points, face_center(box->shape, f, 0.0f).raw,
                             face_normal(box->shape, f).raw, box->owner);
    if (!lighter->kernels->gather(&lighter->solved, (sgi_proxy_list){others, count}, &points,
                                  &light))
        return;
    for (int i = 0; i < 3 * SGI_FACES; i++)
        irradiance[i % 3][i / 3] = box->irradiance[i / 3].raw[i % 3];
    lighter->kernels->apply(&light, SGI_FACES, irradiance);
    for (int i = 0; i < 3 * SGI_FACES; i++)
        box->irradiance[i / 3].raw[i % 3] = irradiance[i % 3][i / 3];
}

/* ---- Direct light ---- */

/* A baked light is in the probes. */
static float bounce_gain(const sgi_settings *settings, const sgi_light *light)
{
    if (light->mode == SGI_MODE_REALTIME)
        return settings->no_realtime_gi
                   ? 0.0f
                   : (1.0f + light->indirect_boost) * (1.0f + settings->indirect_boost);
    return light->mode == SGI_MODE_MIXED ? 1.0f + light->indirect_boost : 0.0f;
}

/* Bit k of a corner's index is its end of axis k. */
static void place_corners(const lit_box *box, sgi_proxy_points *corners)
{
    sgi_proxy_points_start(corners, 0.0f);
    for (int i = 0; i < CORNERS; i++) {
        vec3s at = sgi_v3(box->shape->center);
        for (int k = 0; k < 3; k++)
            at = sgi_v3_madd(at, face_normal(box->shape, 2 * k + (i >> k & 1)),
                             CORNER_SHARE * box->shape->half[k]);
        sgi_proxy_points_add(corners, at.raw, (float[3]){0}, box->owner);
    }
}

static void cast_shadows(const lit_box *box, const sgi_light *light, sgi_proxy_points *corners,
                         float visible[SGI_PROXY_POINTS])
{
    const sgi_box *level = &box->lighter->world->level->header.at->bounds;
    vec3s center = sgi_v3(box->shape->center), position = sgi_light_origin(light);
    if (light->type == SGI_LIGHT_DIRECTIONAL)
        position = sgi_v3_madd(center, sgi_v3(light->direction),
                               -100.0f - glms_vec3_norm(sgi_box_size(level)));
    const float *half = box->shape->half;
    sgi_proxy_source source = {.radius =
                                   light->type == SGI_LIGHT_DIRECTIONAL ? 0.0f : light->radius,
                               .penumbra = 0.5f * glms_vec3_distance(center, position),
                               .widest = (1.0f - CORNER_SHARE) * (half[0] + half[1] + half[2]) / 3};
    sgi_v3_store(source.position, position);
    box->lighter->kernels->shadow(&box->lighter->solved, box->neighbours, box->shape, corners,
                                  &source, visible);
}

/* The share of a spot's light at each corner. Its edge is as soft as the corners are far apart. */
static void cut_to_cone(const lit_box *box, sgi_punctual lamp, const sgi_proxy_points *corners,
                        float visible[SGI_PROXY_POINTS])
{
    vec3s position = sgi_v3(lamp.position);
    float span = glms_vec3_max(sgi_v3(box->shape->half)) /
                 glm_max(glms_vec3_distance(position, sgi_v3(box->shape->center)), FLT_MIN);
    float pivot = (2.0f / 3 - lamp.cone_offset) / lamp.cone_scale; /* where a hard edge would be */
    float blur = 1.5f * span * sqrtf(glm_max(1.0f - pivot * pivot, 0.0f));
    float width = glm_max(glm_min(blur, 3.0f * (1.0f - pivot)), 1.0f / lamp.cone_scale);
    for (int i = 0; i < CORNERS; i++) {
        vec3s at = {{corners->position[0][i], corners->position[1][i], corners->position[2][i]}};
        float cosine = glms_vec3_dot(sgi_unit_or(glms_vec3_sub(position, at), glms_vec3_zero()),
                                     sgi_v3(lamp.toward));
        visible[i] *= glm_pow2(glm_clamp_zo((cosine - pivot) / width + 2.0f / 3));
    }
}

/* The second term is a Lambertian ball's phase function, in harmonics up to L2. A face takes no
 * more of a lamp's flux than a disc of its area would, and a ball none of a lamp inside it. */
static vec3s lamp_on_face(const lit_box *box, const sgi_punctual *lamp, int face)
{
    const sgi_proxy *shape = box->shape;
    vec3s center = sgi_v3(shape->center);
    float area = sgi_proxy_area_along(shape, face / 2);
    vec3s point = glms_vec3_lerp(face_center(shape, face, 0.0f), center, box->roundness);
    vec3s normal = face_normal(shape, face);
    sgi_incident incident =
        sgi_surface_incident(lamp, point, glms_vec3_zero(), lamp->cookie ? sqrtf(area) : 0.0f);
    /* Only a flat face has one horizon to cut a rectangle. */
    vec3s flat =
        sgi_incident_on(lamp->area ? sgi_area_incident(lamp, point, normal) : incident, normal);
    float cosine = glms_vec3_dot(incident.toward, normal);
    float phase = glm_max(0.211f + cosine * (1.0f / 3 + 0.117f * cosine), 0.0f);
    float disc = area / SGI_PI;
    if (!lamp->directional)
        phase *= glm_clamp_zo(2.0f * incident.distance / shape->half[shape->thin] - 1.0f);
    return glms_vec3_divs(
        glms_vec3_lerp(flat, glms_vec3_scale(incident.irradiance, phase), box->roundness),
        1.0f + disc / glm_pow2(incident.distance));
}

static void add_light(lit_box *box, const sgi_light_slot *slot, float gain,
                      sgi_proxy_points *corners)
{
    const sgi_light *light = &slot->light;
    sgi_punctual lamp = sgi_slot_punctual(slot);
    float visible[SGI_PROXY_POINTS];
    for (int i = 0; i < CORNERS; i++)
        visible[i] = 1.0f;
    if (!light->no_shadows)
        cast_shadows(box, light, corners, visible);
    if (lamp.spot)
        cut_to_cone(box, lamp, corners, visible);
    lamp.cone_scale = 0.0f;
    lamp.cone_offset = 1.0f;
    for (int f = 0; f < SGI_FACES; f++) {
        float share = 0.0f;
        for (int i = 0; i < CORNERS; i++)
            share += (i >> f / 2 & 1) == f % 2 ? 0.25f * visible[i] : 0.0f;
        if (share > 0.0f)
            box->irradiance[f] =
                sgi_v3_madd(box->irradiance[f], lamp_on_face(box, &lamp, f), gain * share);
    }
}

static void add_lights(lit_box *box, const sgi_region *region)
{
    const sgi_world *world = box->lighter->world;
    sgi_proxy_points corners;
    place_corners(box, &corners);
    for (uint32_t i = 0; i < world->lights.count; i++) {
        const sgi_light *light = &world->lights.at[i].light;
        float gain = bounce_gain(&world->settings, light);
        if (gain * light->intensity > 0.0f && sgi_reaches(&world->reaches.at[i], region))
            add_light(box, &world->lights.at[i], gain, &corners);
    }
}

/* ---- Radiance ---- */

/* The weights of a box's faces in what is seen from a direction. */
static void weigh_faces(const sgi_proxy *shape, vec3s direction, float weights[SGI_FACES])
{
    for (int k = 0; k < 3; k++) {
        float cosine = glms_vec3_dot(direction, sgi_v3(shape->axes[k]));
        weights[2 * k + (cosine > 0.0f)] = cosine * cosine;
        weights[2 * k + !(cosine > 0.0f)] = 0.0f;
    }
}

static void reflect(const lit_box *box, const sgi_proxy *part, sgi_part_state *state)
{
    for (int f = 0; f < SGI_FACES; f++) {
        float weights[SGI_FACES];
        vec3s irradiance = glms_vec3_zero();
        weigh_faces(box->shape, face_normal(part, f), weights);
        for (int g = 0; g < SGI_FACES; g++)
            irradiance = sgi_v3_madd(irradiance, box->irradiance[g], weights[g]);
        vec3s radiance = sgi_v3_madd(state->emission[f],
                                     glms_vec3_mul(state->albedo[f], irradiance), 1.0f / SGI_PI);
        sgi_v3_store(state->next.radiance[f], glms_vec3_clamp(radiance, 0.0f, 1e12f));
    }
}

/* The whole shows the mean of the parts' faces that look its way, by their areas. */
static void average_parts(const sgi_body_proxies *proxies, sgi_mover_state *state)
{
    vec3s sums[SGI_FACES] = {0};
    float areas[SGI_FACES] = {0};
    for (uint32_t i = 0; i < proxies->part_count; i++)
        for (int f = 0; f < SGI_FACES; f++) {
            float weights[SGI_FACES], area = sgi_proxy_area_along(&proxies->parts[i], f / 2);
            weigh_faces(&proxies->whole, face_normal(&proxies->parts[i], f), weights);
            for (int g = 0; g < SGI_FACES; g++) {
                sums[g] = sgi_v3_madd(sums[g], sgi_v3(state->parts[i].next.radiance[f]),
                                      area * weights[g]);
                areas[g] += area * weights[g];
            }
        }
    for (int g = 0; g < SGI_FACES; g++)
        sgi_v3_store(state->next.radiance[g], glms_vec3_divs(sums[g], glm_max(areas[g], FLT_MIN)));
}

/* A body that casts no shadows hides nothing, so it must not give the indirect light back. */
static void light_box(lit_box *box, uint32_t mover, const sgi_region *region,
                      sgi_proxy_shine *shine)
{
    const sgi_world *world = box->lighter->world;
    const float door = sgi_door_weight(world->doors, world, world->movers.at[mover]);
    const sgi_body_lighter *lighter = box->lighter;
    add_probes(box, lighter->solved.bodies.at[mover].large || door > 0.0f,
               &lighter->movers.at[mover].cell, shine);
    add_neighbours(box, mover);
    if (!lighter->world->bodies.at[lighter->world->movers.at[mover]].blocks_light)
        memset(box->irradiance, 0, sizeof box->irradiance);
    add_lights(box, region);
    /* A shut door's edges lie against its frame, and light neither room. */
    for (int f = 0; f < SGI_FACES; f++)
        if (f / 2 != (int)box->shape->thin)
            box->irradiance[f] = glms_vec3_scale(box->irradiance[f], glm_pow2(1.0f - door));
}

void sgi_proxies_shine(const sgi_body_lighter *lighter, uint32_t mover)
{
    const sgi_body_proxies *proxies = &lighter->solved.bodies.at[mover];
    const sgi_body *body = &lighter->world->bodies.at[lighter->world->movers.at[mover]];
    sgi_mover_state *state = &lighter->movers.at[mover];
    sgi_region region = sgi_region_of(lighter->world->level, &body->bounds);
    uint32_t neighbours[MOST_NEIGHBOURS], count = MOST_NEIGHBOURS;
    /* In a crowd, the nearest will do. */
    for (float share = LEAST_CASTER_SHARE; count == MOST_NEIGHBOURS && share < 1.0f; share *= 8.0f)
        count = lighter->kernels->select(&lighter->solved, sgi_all_proxies(&lighter->solved),
                                         &(uint32_t){0}, &body->bounds, share, neighbours,
                                         MOST_NEIGHBOURS);
    lit_box box = {.lighter = lighter, .owner = proxies->owner, .neighbours = {neighbours, count}};
    for (uint32_t i = 0; i < proxies->part_count; i++) {
        const sgi_proxy *part = &proxies->parts[i];
        if (proxies->large || !i) {
            box.shape = proxies->large || proxies->part_count == 1 ? part : &proxies->whole;
            box.roundness = part->round ? sgi_proxy_plumpness(part) : 0.0f;
            light_box(&box, mover, &region, &state->parts[i].next);
        }
        reflect(&box, part, &state->parts[i]);
    }
    state->next = state->parts->next;
    if (proxies->part_count > 1)
        average_parts(proxies, state);
}

void sgi_proxies_weigh(sgi_body_proxies *proxies, const sgi_mover_state *state)
{
    const sgi_proxy *whole = &proxies->whole;
    float around = glm_max(whole->shine.behind[0], 1e-20f), widest = 0.0f, brightest = 0.0f;
    float bounced = 0.0f, glow = 0.0f;
    for (int f = 0; f < SGI_FACES; f++) {
        float area = sgi_proxy_area_along(whole, f / 2);
        float contrast =
            glm_min(glms_vec3_max(sgi_v3(whole->shine.radiance[f])) / around, MOST_CONTRAST);
        widest = glm_max(widest, area * proxies->hiding);
        brightest = glm_max(brightest, area * contrast);
        bounced += area * fabsf(contrast - proxies->hiding);
        for (uint32_t i = 0; i < proxies->part_count; i++)
            glow = glm_max(glow, glms_vec3_max(state->parts[i].emission[f]) / around);
    }
    proxies->strength = glm_max(widest, brightest - widest) / SGI_PI;
    proxies->bouncing = glm_clamp_zo(glm_max(bounced / LEAST_BOUNCED_AREA, glow) - 1.0f);
}
