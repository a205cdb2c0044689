/* The light that leaves a probe's sites. It is a gather: each site reads the lightmaps or the light
 * probes, the realtime direct light of its surfel, and its mixed lamps. Doors then cover it. */
#include "format/opening_rays.h"
#include "format/texel.h"
#include "lighting/reflections/reflector.h"

typedef int32_t rgb_bits __attribute__((vector_size(16)));

/* Of a door whose colour is in a texture, or is not known. */
static const float DOOR_ALBEDO = 0.3f;

enum { KNOWN_DOORS = 8, SITES_AHEAD = 12 };

/* Light is in the units of packed texels. */
typedef struct relighting {
    const sgi_reflector *reflector;
    const sgi_world *world;
    const sgi_indirect_light *light;
    const sgi_reflection_probe *probe;
    const sgi_site_lamp *lamp, *lamps_end; /* those of the sites that are left */
    uint32_t cell;                         /* among the light probes */
    uint32_t door_openings[KNOWN_DOORS];   /* plus 1 */
    sgi_rgb door_light[KNOWN_DOORS];
} relighting;

static inline sgi_rgb rgb_of(const float color[3])
{
    return (sgi_rgb){color[0], color[1], color[2], 0.0f};
}

static inline sgi_rgb unpack(uint32_t packed)
{
    const rgb_bits masks = {511, 511 << 9, 511 << 18, 0};
    const sgi_rgb units = {1.0f, 0x1p-9f, 0x1p-18f, 0.0f};
    return __builtin_convertvector((int32_t)packed & masks, sgi_rgb) * units *
           sgi_power_of_two((int)(packed >> 27) - SGI_RGB9E5_BIAS);
}

/* As sgi_rgb9e5_pack, with the channels side by side. */
static inline uint32_t pack(sgi_rgb color)
{
    const rgb_bits large = color > SGI_RGB9E5_MAX;
    color = (sgi_rgb)(((rgb_bits)color & (color > 0.0f) & ~large) |
                      ((rgb_bits)((sgi_rgb){0} + SGI_RGB9E5_MAX) & large));
    const rgb_bits bits = (rgb_bits)color;
    const int largest = SGI_MAX(SGI_MAX(bits[0], bits[1]), bits[2]);
    const int exponent = SGI_MAX(((largest + 0x4000) >> 23) - 127 + 16, 0);
    const rgb_bits steps = __builtin_convertvector(
        color * sgi_power_of_two(SGI_RGB9E5_BIAS - exponent) + 0.5f, rgb_bits);
    return (uint32_t)exponent << 27 | (uint32_t)(steps[0] | steps[1] << 9 | steps[2] << 18);
}

static vec3s normal_of(const sgi_reflection_site *site)
{
    return glms_vec3_scale((vec3s){{site->normal[0], site->normal[1], site->normal[2]}},
                           1.0f / 127);
}

static __attribute__((noinline)) sgi_rgb probe_light(relighting *work, vec3s position, vec3s normal)
{
    sgi_probe probe;
    float irradiance[3] = {0};
    sgi_indirect_sample(work->reflector->runtime, work->light, position.raw, 1, &work->cell,
                        &probe);
    sgi_sh_evaluate(&probe.sh, normal.raw, irradiance);
    return rgb_of(irradiance) * (1.0f / SGI_TEXEL_SCALE);
}

static inline const sgi_texel *nearest_texel(const relighting *work, const sgi_site_texels *at)
{
    return work->light->texels + at->realtime + (at->down >> 7) * (size_t)at->pitch +
           (at->right >> 7);
}

/* Without `smooth` it takes the nearest realtime texel. */
static inline sgi_rgb lightmap_light(const relighting *work, const sgi_reflection_site *site,
                                     bool smooth)
{
    const sgi_site_texels *at = &site->texels;
    sgi_rgb baked =
        at->baked == SGI_NONE ? (sgi_rgb){0} : unpack(work->light->baked[at->baked].color);
    if (at->realtime == SGI_NONE)
        return baked;
    const sgi_texel *nearest = nearest_texel(work, at);
    sgi_rgb realtime = unpack(nearest->color);
    if (smooth) {
        const sgi_texel *top = work->light->texels + at->realtime, *bottom = top + at->pitch;
        const float right = (float)at->right * (1.0f / 255), down = (float)at->down * (1.0f / 255);
        sgi_rgb upper = unpack(top[0].color) * (1.0f - right) + unpack(top[1].color) * right;
        sgi_rgb lower = unpack(bottom[0].color) * (1.0f - right) + unpack(bottom[1].color) * right;
        realtime = upper + (lower - upper) * down;
    }
    const uint32_t way = nearest->direction;
    int along = (int8_t)way * site->normal[0] + (int8_t)(way >> 8) * site->normal[1] +
                (int8_t)(way >> 16) * site->normal[2];
    float tilt = 1.0f + (float)along * (1.0f / (127 * SGI_DIRECTION_UNIT));
    float gain = (float)site->gain * (1.0f / SGI_DETAIL_GAIN_UNIT);
    return baked + realtime * (gain * SGI_MAX(tilt, SGI_LEAST_REALTIME_TILT));
}

/* A realtime lamp's shadows were baked only if there is no solver. They hold until it moves. */
static sgi_rgb lamp_light(const sgi_world *world, const sgi_site_lamp *lamp)
{
    const sgi_light_slot *slot = &world->lights.at[lamp->light];
    const sgi_light *now = &slot->light, *baked = &world->level->lights.at[lamp->light];
    bool holds = now->mode == SGI_MODE_MIXED ||
                 (slot->in_use && glms_vec3_eqv(sgi_v3(now->position), sgi_v3(baked->position)) &&
                  glms_vec3_eqv_eps(sgi_v3(now->direction), sgi_v3(baked->direction)));
    return unpack(lamp->irradiance) * rgb_of(now->color) * (holds ? now->intensity : 0.0f);
}

static inline sgi_rgb direct_light(relighting *work, const sgi_reflection_site *site,
                                   uint32_t index)
{
    sgi_rgb sum = {0};
    if (site->surfel != SGI_NONE) {
        const sgi_group_light *group = &work->reflector->direct[site->surfel / SGI_BATCH];
        const uint32_t lane = site->surfel % SGI_BATCH;
        sum = (sgi_rgb){group->irradiance[0][lane], group->irradiance[1][lane],
                        group->irradiance[2][lane], 0.0f};
    }
    for (; work->lamp != work->lamps_end && work->lamp->site <= index; work->lamp++)
        sum += lamp_light(work->world, work->lamp);
    return sum * (1.0f / SGI_TEXEL_SCALE);
}

static inline sgi_rgb surface_light(relighting *work, const sgi_reflection_site *site,
                                    uint32_t index, bool smooth)
{
    const float pi = SGI_PI / SGI_TEXEL_SCALE;
    const sgi_slot_colors *colors = &work->world->colors[site->slot];
    sgi_rgb albedo = unpack(site->albedo) * rgb_of(colors->base_color);
    if (site->kind == SGI_SITE_UNLIT)
        return albedo * pi;
    sgi_rgb indirect = site->kind == SGI_SITE_LIGHTMAPPED
                           ? lightmap_light(work, site, smooth)
                           : probe_light(work, sgi_v3(site->position), normal_of(site));
    return albedo * (indirect + direct_light(work, site, index)) +
           unpack(site->emission) * rgb_of(colors->emission) * pi;
}

/* The leaf's colour, in the light on the probe's side of it. */
static __attribute__((noinline)) sgi_rgb door_light(relighting *work, uint32_t index)
{
    if (work->door_openings[index % KNOWN_DOORS] == index + 1)
        return work->door_light[index % KNOWN_DOORS];
    const sgi_opening *opening = &work->world->level->openings.list.at[index];
    const sgi_door *door = &work->light->doors.at[index];
    float side = copysignf(1.0f, sgi_opening_local(opening, sgi_v3(work->probe->position)).z);
    vec3s normal = glms_vec3_scale(sgi_v3(opening->axes[2]), side);
    vec3s before =
        sgi_v3_madd(sgi_v3(opening->center), normal, opening->half_size[2] + SGI_BEFORE_OPENING);
    sgi_rgb albedo = {DOOR_ALBEDO, DOOR_ALBEDO, DOOR_ALBEDO};
    const sgi_body *leaf = door->leaf_count ? &work->world->bodies.at[door->leaves->body] : NULL;
    if (leaf && leaf->colors) {
        bool textured = sgi_world_material(work->world, *leaf->materials)->base_color_texture.image;
        albedo = rgb_of(leaf->colors->base_color) * (textured ? DOOR_ALBEDO : 1.0f);
    }
    work->door_openings[index % KNOWN_DOORS] = index + 1;
    return work->door_light[index % KNOWN_DOORS] = albedo * probe_light(work, before, normal);
}

/* Returns the share of a site that shows past the doors, and adds the light of the rest. */
static inline float pass_doors(relighting *work, const sgi_reflection_site *site, sgi_rgb *doors)
{
    float showing = 1.0f;
    for (int i = 0; i < SGI_SITE_GATES && site->gates[i] != SGI_NO_GATE; i++) {
        float open = work->light->doors.at[site->gates[i]].open;
        if (open < 1.0f)
            *doors += door_light(work, site->gates[i]) * (showing * (1.0f - open));
        showing *= open;
    }
    return showing;
}

/* The sites' light lies all over the level's arrays. GCC drops a call that only prefetches. */
static inline __attribute__((always_inline)) void prefetch(const relighting *work,
                                                           const sgi_reflection_site *site)
{
    if (site->kind != SGI_SITE_LIGHTMAPPED)
        return;
    if (site->texels.realtime != SGI_NONE)
        __builtin_prefetch(nearest_texel(work, &site->texels));
    if (site->texels.baked != SGI_NONE)
        __builtin_prefetch(work->light->baked + site->texels.baked);
    if (site->surfel != SGI_NONE)
        for (int c = 0; c < 3; c++)
            __builtin_prefetch(&work->reflector->direct[site->surfel / SGI_BATCH]
                                    .irradiance[c][site->surfel % SGI_BATCH]);
}

void sgi_sites_light(const sgi_reflector *reflector, uint32_t index, bool sharp)
{
    const sgi_reflection_probe *probe = &reflector->data->probes.at[index];
    relighting work = {.reflector = reflector,
                       .world = reflector->world,
                       .light = sgi_runtime_published(reflector->runtime),
                       .probe = probe};
    if (probe->lamps.count) {
        work.lamp = reflector->data->lamps.at + probe->lamps.first;
        work.lamps_end = work.lamp + probe->lamps.count;
    }
    const sgi_reflection_site *site = reflector->data->sites.at + probe->sites.first;
    sgi_site_light *lights = reflector->lights + probe->sites.first;
    uint32_t *nodes = reflector->maps[index].texels + SGI_LEVEL_FIRSTS[SGI_SITE_LEVEL];
    sgi_rgb sum = {0};
    for (uint32_t i = 0, node = 0; i < probe->sites.count; i++, site++) {
        if (i + SITES_AHEAD < probe->sites.count)
            prefetch(&work, site + SITES_AHEAD);
        sgi_rgb doors = {0}, light = {0};
        const float showing = pass_doors(&work, site, &doors);
        if (site->kind == SGI_SITE_SKY)
            light = sharp ? (sgi_rgb){1.0f, 1.0f, 1.0f} : unpack(reflector->plain_sky[node]);
        else if (site->kind != SGI_SITE_DARK)
            light = surface_light(&work, site, i, sharp);
        light *= showing;
        if (sharp) {
            if (site->kind != SGI_SITE_SKY)
                light /= unpack(site->glows ? site->emission : site->albedo) + 1e-6f;
            lights[i] = (sgi_site_light){pack(light), showing < 1.0f ? pack(doors) : 0};
            continue;
        }
        sum += (light + doors) * ((float)site->share * (1.0f / 255));
        if (site->last) {
            nodes[node++] = pack(sum);
            sum = (sgi_rgb){0};
        }
    }
}
