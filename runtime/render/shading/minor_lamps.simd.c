/* All the deferred lamps at the samples of deferred.h, with a sample in each lane. Lamps are ranked
 * by the light that they could add near the sample, as in Ward's "Adaptive Shadow Testing for Ray
 * Tracing" (1991), but no lamp's shadow is guessed. A lamp is wholly minor up to a threshold of
 * rank, and wholly major from twice that. */
#include "base/lanes_cookie.h"
#include "base/lanes_punctual.h"
#include "render/shading/gbuffer.h"
#include "render/shadow_maps/visibility.h"
#include "shaders_c/mixed.h"

/* In radians from the lamp: a sample that serves less than the first is as dark all over as the
 * cube shows it, and of one that serves the second the cube says nothing. */
#define SURELY_DARK 0.03f
#define MAYBE_LIT 0.25f

/* A major lamp outranks the first that cannot be one by this factor, and further by this share of
 * all that follow. */
#define MAJOR_LEAD 2.0f
#define REST_WEIGHT (1.0f / 16)

/* From this visibility up a lamp has its whole rank, and at none it keeps at least this share. */
#define FULLY_OPEN (1.0f / 32)
#define LEAST_DEMOTED (1.0f / 1024)

/* From this many half diagonals away, a rectangle is within 2% of a small disc. */
#define FAR_RECTANGLE 6.0f
/* A rectangle adds this share of its half diagonal's angle, squared, to a lobe's alpha2. The peak
 * of a sharp lobe then has about the radiance of a square. */
#define LOBE_WIDENING (0.5f / SGI_PI)

typedef struct sample_points {
    vvec3 position, view, face, normal;
    vfloat radius; /* of the surface that it serves */
    vfloat fade;   /* of shadow maps */
    vint relief;
    bool radiance;
    /* For radiance: the luminance of its reflectance, and its share of each lobe. */
    vfloat diffuse, f0, f90, lobes[SGI_MINOR_LOBES];
} sample_points;

/* One lamp's light at them: its irradiance is `amount` times the lamp's power. */
typedef struct sampled_lamp {
    vvec3 toward;
    vfloat cosine, nearness, amount, rank, open;
    vfloat lobes[SGI_MINOR_LOBES], grazing;
    uint32_t index;
} sampled_lamp;
_Static_assert(sizeof(sampled_lamp) <= sizeof(sgi_lamp_scratch), "the scratch memory holds it");

VINLINE vfloat luminance_of(vvec3 color)
{
    const vec3s unit[3] = {{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}};
    return sgi_luminance(unit[0]) * color.x + sgi_luminance(unit[1]) * color.y +
           sgi_luminance(unit[2]) * color.z;
}

/* ---- The samples ---- */

/* Lanes past `count` repeat the last sample. */
static void read_points(const sgi_pipeline *pipeline, const sgi_worker *worker,
                        const sgi_light_sample *samples, uint32_t count, sample_points *at)
{
    float values[SGI_G_CHANNELS][LANES], depths[LANES];
    uint32_t pixels[LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        uint32_t pixel = pixels[lane] = samples[SGI_MIN(lane, count - 1)].pixel;
        depths[lane] = worker->layer_lamps->layer->depth[pixel];
        for (uint32_t channel = 0; channel < SGI_G_CHANNELS; channel++)
            values[channel][lane] = *gbuffer_at(worker->deferred, channel, pixel);
    }
    vfloat channels[SGI_G_CHANNELS], depth = vload(depths);
    memcpy(channels, values, sizeof channels);
    vvec3 ray = pixel_ray(&pipeline->viewpoint, corner_of(worker->tile), vload_int(pixels));
    at->position =
        pixel_position(&pipeline->viewpoint, corner_of(worker->tile), vload_int(pixels), depth);
    at->view = vscale3(ray, -vrsqrt(vdot3(ray, ray)));
    at->face = vector_in(channels + SGI_G_FACE);
    at->relief = (vint)channels[SGI_G_RELIEF];
    at->normal = vector_in(channels + SGI_G_VERTEX_NORMAL);
    vfloat facing = vmax(vdot3(at->face, at->view), vsplat(SGI_GRID_STEP / SGI_SAMPLE_REACH));
    at->radius = SGI_GRID_STEP * pixel_width(&pipeline->viewpoint, depth) / facing;
    at->fade = shadow_fade(vdot3(at->position, at->position), pipeline->lamps.fade_scale,
                           pipeline->lamps.fade_offset);
    vfloat metallic = channels[SGI_G_METALLIC], dielectric = 1.0f - metallic;
    vfloat color = luminance_of(vector_in(channels + SGI_G_BASE_COLOR));
    at->diffuse = color * dielectric * (1.0f / SGI_PI);
    at->f0 = dielectric * DIELECTRIC_REFLECTANCE * channels[SGI_G_SPECULAR] + color * metallic;
    at->f90 = metallic + dielectric * channels[SGI_G_SPECULAR];
    weigh_lobes(channels[SGI_G_ROUGHNESS], at->lobes);
}

/* ---- Ranking ---- */

/* Returns the luminance that the surface reflects, for each unit of irradiance. */
VINLINE vfloat find_lobes(const sample_points *at, sampled_lamp *lamp, bool is_wide,
                          vfloat widening)
{
    vfloat n_dot_v = vmax(vdot3(at->normal, at->view), vsplat(MIN_COSINE)), specular = {0};
    VUNROLL
    for (int i = 0; i < SGI_MINOR_LOBES; i++) {
        vfloat alpha2 = vsplat(glm_pow2(glm_pow2(SGI_LOBE_ROUGHNESS[i])));
        const vreflectance surface = {
            .alpha2 = is_wide ? vmin(alpha2 + widening, vsplat(1.0f)) : alpha2, .n_dot_v = n_dot_v};
        vlobe lobe = specular_lobe(&surface, at->normal, at->view, lamp->toward);
        lamp->lobes[i] = surface.alpha2 * vrcp_rough(lobe.divisor);
        lamp->grazing = fresnel_schlick(vgrey3(vsplat(0.0f)), vsplat(1.0f), lobe.v_dot_h).x;
        specular += lamp->lobes[i] * at->lobes[i];
    }
    return at->diffuse + vlerp(at->f0, at->f90, lamp->grazing) * specular;
}

/* Its lobes are widened by its size, in place of an integral over it. */
static __attribute__((noinline)) vfloat
find_wide_lobes(const sample_points *at, const sgi_punctual *light, sampled_lamp *lamp)
{
    float extent2 = glm_pow2(light->half_size[0]) + glm_pow2(light->half_size[1]);
    return find_lobes(at, lamp, true, LOBE_WIDENING * extent2 * lamp->nearness * lamp->nearness);
}

static __attribute__((noinline)) bool
sample_area_light(const sample_points *at, const sgi_punctual *light, sampled_lamp *sampled)
{
    vvec3 offset = vsub3(vsplat3(light->position), at->position);
    vfloat distance2 = vmax(vdot3(offset, offset), vsplat(SGI_MIN_LIGHT_DISTANCE2));
    vfloat nearness = vrsqrt(distance2), spread = vmin(at->radius * nearness, vsplat(1.0f));
    vfloat depth = vdot3(offset, vsplat3(light->toward));
    float extent2 = glm_pow2(light->half_size[0]) + glm_pow2(light->half_size[1]);
    vfloat falloff = 1.0f / (distance2 + (2.0f / 3) * extent2);
    vfloat window = range_window(light, distance2 * (1.0f - spread) * (1.0f - spread));
    vincident incident = {vscale3(offset, nearness),
                          vkeep(depth > light->clearance,
                                depth * nearness * falloff * range_window(light, distance2))};
    vint is_near = distance2 < FAR_RECTANGLE * FAR_RECTANGLE * extent2;
    if (vany(is_near)) {
        vincident exact = area_incident(light, at->position, at->normal);
        incident = (vincident){vselect3(is_near, exact.toward, incident.toward),
                               vselect(is_near, exact.attenuation, incident.attenuation)};
    }
    sampled->toward = incident.toward;
    sampled->cosine = vdot3(at->normal, incident.toward);
    sampled->nearness = nearness;
    sampled->amount = vmax(sampled->cosine, vsplat(0.0f)) * incident.attenuation;
    vfloat nearby = vmax(vdot3(at->normal, offset) * nearness + spread, vsplat(0.0f)) *
                    vmax(depth * nearness + spread, vsplat(0.0f)) * falloff * window;
    sampled->rank = vmax(sampled->amount, nearby) * sgi_luminance(sgi_v3(light->power));
    sampled->open = vsplat(1.0f);
    return vany(sampled->rank > 0.0f);
}

/* Before shadows. False if the lamp lights nothing near any of the samples. */
VINLINE bool sample_lamp(const sample_points *at, const sgi_punctual *light, sampled_lamp *sampled)
{
    if (light->area)
        return sample_area_light(at, light, sampled);
    vvec3 offset = vsub3(vsplat3(light->position), at->position);
    vfloat distance2 = vmax(vdot3(offset, offset), vsplat(SGI_MIN_LIGHT_DISTANCE2));
    vfloat nearness = vrsqrt(distance2), spread = vmin(at->radius * nearness, vsplat(1.0f));
    vvec3 toward = vscale3(offset, nearness);
    vfloat cosine = vdot3(at->normal, toward), nearness2 = nearness * nearness;
    vfloat amount = vmax(cosine, vsplat(0.0f)) * nearness2;
    vfloat rank =
        vmax(cosine + spread, vsplat(0.0f)) * nearness2 * sgi_luminance(sgi_v3(light->power));
    if (light->inverse_range2 > 0.0f) {
        amount *= range_window(light, distance2);
        rank *= range_window(light, distance2 * (1.0f - spread) * (1.0f - spread));
    }
    if (light->spot) {
        /* A turn changes a cosine by at most its angle times the greatest sine on the way. */
        vfloat aim = vdot3(toward, vsplat3(light->toward));
        vfloat sine = vsqrt(vmax(1.0f - aim * aim, vsplat(0.0f))) + spread;
        amount *= cone_falloff(light, aim);
        rank *= cone_falloff(light, aim + spread * sine);
    }
    sampled->toward = toward;
    sampled->cosine = cosine;
    sampled->nearness = nearness;
    sampled->amount = amount;
    sampled->rank = rank;
    sampled->open = vsplat(1.0f);
    return vany(rank > 0.0f);
}

VINLINE void shadow_lamp(const sample_points *at, uint32_t light, sgi_shadow_reader *shadows,
                         sampled_lamp *lamp)
{
    shadow_receiver receiver = receiver_on_face(at->position, at->face, at->relief);
    if (vany(has_relief(at->relief)))
        follow_relief(&receiver, at->normal, at->relief,
                      borrowed_light(at->face, at->normal, lamp->toward));
    cube_shadow shadow =
        cube_visibility(shadows, light, &receiver, (lamp->rank > 0.0f) & (at->fade < 1.0f));
    vfloat doubt =
        vsaturate((at->radius * lamp->nearness - SURELY_DARK) * (1.0f / (MAYBE_LIT - SURELY_DARK)));
    vfloat visibility = shadowmask_visibility(shadow.visibility, vsplat(1.0f), at->fade);
    lamp->amount *= visibility;
    lamp->rank *= vselect(shadow.deep, vmax(doubt * doubt, at->fade), vsplat(1.0f));
    lamp->open = vsaturate(visibility * (1.0f / FULLY_OPEN));
}

/* A lamp keeps its rank just inside its shadow, so that the edge is a fine one from both sides. But
 * it ranks no higher there than all the light that does arrive. In a dark corner, the few lamps
 * that a coarse shadow lets in are then major, and their fine shadows shut them out. */
static void demote_hidden(const sgi_culled_lamp *culled, sampled_lamp *lamps, uint32_t count)
{
    vfloat arriving = {0};
    for (uint32_t i = 0; i < count; i++)
        arriving +=
            lamps[i].amount * sgi_luminance(sgi_v3(culled[lamps[i].index].lamp->punctual.power));
    for (sampled_lamp *lamp = lamps; lamp < lamps + count; lamp++)
        lamp->rank =
            vmax(vmin(lamp->rank, arriving), lamp->rank * vmax(lamp->open, vsplat(LEAST_DEMOTED)));
}

/* Returns how many lamps light any sample. Each step is a loop of its own, so that the processor
 * can overlap its iterations. */
static uint32_t sample_lamps(const sample_points *at, const sgi_worker *worker, sampled_lamp *lamps)
{
    const sgi_culled_lamp *culled = worker->layer_lamps->deferred.at;
    uint32_t facing = 0, lit = 0;
    for (uint32_t i = 0; i < worker->layer_lamps->deferred.count; i++) {
        lamps[facing].index = i;
        facing += sample_lamp(at, &culled[i].lamp->punctual, &lamps[facing]);
    }
    for (uint32_t i = 0; i < facing; i++) {
        const sgi_lamp *lamp = culled[lamps[i].index].lamp;
        if (lamp->has_map)
            shadow_lamp(at, lamp->light, worker->shadows, &lamps[i]);
    }
    for (uint32_t i = 0; i < facing; i++) {
        memmove(&lamps[lit], &lamps[i], offsetof(sampled_lamp, lobes));
        lamps[lit].index = lamps[i].index;
        lit += vany(lamps[i].rank > 0.0f);
    }
    demote_hidden(culled, lamps, lit);
    for (uint32_t i = 0; at->radiance && i < lit; i++) {
        const sgi_punctual *light = &culled[lamps[i].index].lamp->punctual;
        lamps[i].rank *= light->area ? find_wide_lobes(at, light, &lamps[i])
                                     : find_lobes(at, &lamps[i], false, vsplat(0.0f));
    }
    return lit;
}

/* The rank up to which a lamp is wholly minor. It is 0 where there are few enough for all to be
 * major, and rises with the light of the rest, in which one lamp's coarse shadow is lost. */
static vfloat find_threshold(const sampled_lamp *lamps, uint32_t count)
{
    vfloat highest[SGI_MAJOR_LAMPS + 1] = {{0}}, rest = {0};
    for (uint32_t i = 0; i < count; i++) {
        vfloat rank = vmax(lamps[i].rank, vsplat(0.0f));
        VUNROLL
        for (int place = 0; place <= SGI_MAJOR_LAMPS; place++) {
            vfloat lower = vmin(highest[place], rank);
            highest[place] = vmax(highest[place], rank);
            rank = lower;
        }
        rest += rank;
    }
    return MAJOR_LEAD * highest[SGI_MAJOR_LAMPS] + REST_WEIGHT * rest;
}

/* ---- Summing ---- */

VINLINE void add_to(vfloat *channels, vvec3 value, vfloat weight)
{
    channels[0] += value.x * weight;
    channels[1] += value.y * weight;
    channels[2] += value.z * weight;
}

VINLINE void add_minor(const sample_points *at, const sampled_lamp *lamp, const sgi_punctual *light,
                       vfloat amount, vfloat *restrict sums)
{
    vvec3 power = vsplat3(light->power);
    if (light->cookie)
        power = vmul3(power, cookie_tint(light, at->position, at->radius));
    vfloat brightness = amount * luminance_of(power);
    add_to(sums + SGI_MINOR_IRRADIANCE, power, amount);
    vvec3 along = vmadd3(lamp->toward, at->normal, -lamp->cosine); /* the surface */
    /* Near the horizon, as for a bump, a lamp's direction counts for less. */
    add_to(sums + SGI_MINOR_DIRECTION, along,
           brightness * vrcp_rough(vmax(lamp->cosine, vsplat(1.0f / BUMP_HORIZON))));
    /* On a plane, irradiance falls with the cube of the distance. */
    add_to(sums + SGI_MINOR_GRADIENT, along, 3.0f * brightness * lamp->nearness);
    if (!at->radiance)
        return;
    VUNROLL
    for (int i = 0; i < SGI_MINOR_LOBES; i++) {
        vfloat *lobe = sums + SGI_MINOR_SPECULAR + SGI_LOBE_CHANNELS * i;
        add_to(lobe, power, amount * lamp->lobes[i]);
        lobe[3] += brightness * lamp->lobes[i] * lamp->grazing;
    }
}

/* What was weighted by brightness becomes a mean. */
static void finish_sums(const sample_points *at, vfloat *sums)
{
    vfloat scale = 1.0f / (luminance_of(vector_in(sums + SGI_MINOR_IRRADIANCE)) + FLT_MIN);
    vvec3 direction = vmadd3(at->normal, vector_in(sums + SGI_MINOR_DIRECTION), scale);
    vvec3 gradient = vscale3(vector_in(sums + SGI_MINOR_GRADIENT), scale);
    memcpy(sums + SGI_MINOR_DIRECTION, &direction, sizeof direction);
    memcpy(sums + SGI_MINOR_GRADIENT, &gradient, sizeof gradient);
    memcpy(sums + SGI_MINOR_POSITION, &at->position, sizeof at->position);
    for (int i = 0; i < SGI_MINOR_LOBES; i++) {
        vfloat *lobe = sums + SGI_MINOR_SPECULAR + SGI_LOBE_CHANNELS * i;
        lobe[3] /= luminance_of(vector_in(lobe)) + FLT_MIN;
    }
}

static void split_lamps(const sample_points *at, const sgi_culled_lamp *culled,
                        const sampled_lamp *lamps, uint32_t lamp_count, sgi_light_sample *samples,
                        uint32_t count)
{
    vfloat threshold = find_threshold(lamps, lamp_count), sums[SGI_MINOR_CHANNELS] = {{0}};
    vfloat scale = 1.0f / vmax(threshold, vsplat(FLT_MIN));
    uint32_t has_minor = 0;
    for (uint32_t lane = 0; lane < count; lane++)
        samples[lane].major_count = 0;
    for (const sampled_lamp *lamp = lamps; lamp < lamps + lamp_count; lamp++) {
        vfloat share = vsaturate((lamp->rank - threshold) * scale);
        for (uint32_t lanes = vbits(share > 0.0f) & ((1u << count) - 1); lanes;) {
            uint32_t lane = take_first(&lanes);
            sgi_light_sample *sample = &samples[lane];
            sample->majors[sample->major_count] = (uint16_t)lamp->index;
            sample->shares[sample->major_count++] = share[lane];
        }
        vfloat amount = lamp->amount * (1.0f - share);
        if (vany(amount > 0.0f))
            add_minor(at, lamp, &culled[lamp->index].lamp->punctual, amount, sums);
        has_minor |= vbits(amount > 0.0f);
    }
    finish_sums(at, sums);
    for (uint32_t lane = 0; lane < count; lane++) {
        samples[lane].has_minor = has_minor >> lane & 1;
        for (int channel = 0; channel < SGI_MINOR_CHANNELS; channel++)
            samples[lane].minor[channel] = sums[channel][lane];
    }
}

void SGI_KERNEL(sgi_light_samples)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                   bool radiance)
{
    const sgi_culled_lamp *culled = worker->layer_lamps->deferred.at;
    sgi_deferred *deferred = worker->deferred;
    sampled_lamp *lamps = (sampled_lamp *)deferred->scratch.at;
    sample_points at = {.radiance = radiance};
    for (uint32_t first = deferred->lit_samples; first < deferred->samples.count; first += LANES) {
        sgi_light_sample *samples = deferred->samples.at + first;
        uint32_t count = SGI_MIN(deferred->samples.count - first, (uint32_t)LANES);
        read_points(pipeline, worker, samples, count, &at);
        split_lamps(&at, culled, lamps, sample_lamps(&at, worker, lamps), samples, count);
    }
}
