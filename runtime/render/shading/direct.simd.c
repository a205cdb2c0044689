/* The lights that are evaluated per pixel, their shadows in each mixed mode, and the sum of all
 * light that leaves a surface. */
#include "render/shading/direct.h"

#include "render/shading/area_highlight.h"
#include "render/shading/cookies.h"
#include "render/shadow_maps/visibility.h"
#include "shaders_c/mixed.h"

/* ---- Shadows ---- */

VINLINE vfloat fade_at(const sgi_lamps *lamps, const packet *p)
{
    return shadow_fade(vdot3(p->position, p->position), lamps->fade_scale, lamps->fade_offset);
}

VINLINE vfloat baked_visibility(const sgi_lamp *lamp, const packet *p)
{
    return lamp->channel == SGI_NONE ? vsplat(1.0f) : p->baked_shadow[lamp->channel];
}

VINLINE vfloat compose(const sgi_lamp *lamp, const packet *p, vfloat mapped, vfloat fade)
{
    vfloat baked = baked_visibility(lamp, p);
    return lamp->distance_shadowmask ? distance_shadowmask_visibility(mapped, baked, fade)
                                     : shadowmask_visibility(mapped, baked, fade);
}

static void test_subtiles(const sgi_worker *worker, sgi_culled_lamp *culled, uint64_t subtiles)
{
    const sgi_layer_lamps *lamps = worker->layer_lamps;
    for (subtiles &= ~culled->tested; subtiles; subtiles &= subtiles - 1) {
        int i = __builtin_ctzll(subtiles);
        sgi_hull_shadow shadow =
            SGI_KERNEL(sgi_shadow_of_hull)(worker->shadows, culled->lamp->light, &lamps->hulls[i]);
        culled->tested |= (uint64_t)1 << i;
        culled->lit |= (uint64_t)(shadow == SGI_HULL_LIT) << i;
        culled->dark |= (uint64_t)(shadow == SGI_HULL_DARK) << i;
    }
}

/* False, and no receiver, if the pixels stay on their faces. */
VINLINE bool leave_faces(receivers *to, uint32_t i, vvec3 toward, vint active,
                         shadow_receiver *receiver)
{
    const packet *p = &to->packets[i];
    if (!(to->curved >> i & 1))
        return false;
    vfloat borrowed = borrowed_light(p->face, p->vertex_normal, toward);
    vint leaving = active & (borrowed > 0.0f);
    if (!vany(leaving))
        return false;
    uint32_t unmeasured = vbits(leaving & ((to->reliefs[i] & RELIEF_MEASURED) == 0));
    if (unmeasured && to->source)
        to->reliefs[i] |= SGI_KERNEL(sgi_relief_of)(to->source, i, unmeasured);
    *receiver = receiver_on_face(p->position, p->face, to->reliefs[i]);
    follow_relief(receiver, p->vertex_normal, to->reliefs[i], borrowed);
    return true;
}

/* The shadow of one lamp on a packet, half way to being known. */
typedef struct pending_shadow {
    cell_test cells;
    bool has_receiver;
    shadow_receiver receiver;
} pending_shadow;

/* The map is read only where it counts, since reading is what makes it be drawn. */
VINLINE cell_test test_packet(receivers *to, uint32_t i, sgi_culled_lamp *culled, vvec3 toward,
                              vint lit, pending_shadow *shadow)
{
    const packet *p = &to->packets[i];
    uint64_t subtiles = to->subtiles[i];
    vint active = lit & (fade_at(&to->pipeline->lamps, p) < 1.0f);
    shadow->has_receiver = false;
    if (subtiles & ~culled->tested && vany(active))
        test_subtiles(to->worker, culled, subtiles);
    if (!(subtiles & ~culled->lit))
        return (cell_test){0};
    shadow->has_receiver = leave_faces(to, i, toward, active, &shadow->receiver);
    if (!shadow->has_receiver && !(subtiles & ~culled->dark))
        return (cell_test){.dark = vbits(active)};
    return shadow_map_cells(to->worker->shadows, culled->lamp->light,
                            shadow->has_receiver ? &shadow->receiver.position : &p->position,
                            active);
}

void SGI_KERNEL(sgi_subtract_shadows)(batch *work)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const sgi_lamp *lamp = pipeline->lamps.subtracted;
    if (!lamp || !work->submesh->baked.page || !sgi_shows_baked(pipeline))
        return;
    for (packet *p = work->packets; p < batch_end(work); p++) {
        vfloat cosine = vmax(vdot3(p->vertex_normal, vsplat3(lamp->punctual.toward)), vsplat(0.0f));
        vfloat baked = baked_visibility(lamp, p), fade = fade_at(&pipeline->lamps, p);
        vint active = (cosine * baked > 0.0f) & (fade < 1.0f);
        shadow_receiver receiver = receiver_in_batch(work, p, vsplat3(lamp->punctual.toward));
        vfloat mapped =
            shadow_map_visibility(work->worker->shadows, lamp->light, &receiver, active);
        vfloat lost = cosine * (baked - compose(lamp, p, mapped, fade));
        vvec3 power = vsplat3(lamp->punctual.power);
        if (lamp->punctual.cookie && vany(lost > 0.0f))
            power = vmul3(power, cookie_at_pixels(&pipeline->viewpoint, &lamp->punctual, p));
        p->irradiance = subtract_shadow(p->irradiance, vscale3(power, lost),
                                        vsplat3(pipeline->world->settings.shadow_color));
    }
}

/* ---- Light ---- */

/* One lamp's light at a packet: its irradiance is `amount` times the lamp's power. */
typedef struct arrival {
    vvec3 toward;
    vfloat amount;
    vfloat unshadowed; /* of an area light, for its highlight */
} arrival;

/* Returns the packets that get any. Where there is a shadow map to read, `amount` is only cleared
 * where the baked shadow leaves nothing, so that no page is drawn for those pixels. */
VINLINE uint32_t find_arrivals(const receivers *to, const sgi_culled_lamp *culled,
                               const sgi_punctual *light, bool is_area, const vfloat *shares,
                               arrival *restrict arrivals)
{
    const sgi_lamp *lamp = culled->lamp;
    const bool masked = lamp->channel != SGI_NONE && !(lamp->has_map && lamp->distance_shadowmask);
    const uint64_t unlit[2] = {unlit_subtiles(to, culled, false), unlit_subtiles(to, culled, true)};
    uint32_t reached = 0;
    for (uint32_t i = 0; i < to->count; i++) {
        if (!(to->subtiles[i] & ~unlit[to->curved >> i & 1]))
            continue;
        const packet *p = &to->packets[i];
        vincident incident =
            is_area ? area_incident(light, p->position, to->radiance ? p->normal : p->vertex_normal)
                    : point_incident(light, p->position);
        vfloat cosine = vdot3(p->vertex_normal, incident.toward);
        if (to->radiance)
            cosine = vmin(vdot3(p->normal, incident.toward), BUMP_HORIZON * cosine);
        vfloat amount = vmax(cosine, vsplat(0.0f)) * incident.attenuation;
        if (is_area && to->radiance)
            arrivals[i].unshadowed = vdot3(p->normal, incident.toward) * incident.attenuation;
        if (shares)
            amount = vkeep(shares[i] > 0.0f, amount * shares[i]);
        if (masked) {
            vfloat baked = p->baked_shadow[lamp->channel];
            amount = lamp->has_map ? vkeep(baked > 0.0f, amount) : amount * baked;
        }
        arrivals[i].toward = incident.toward;
        arrivals[i].amount = amount;
        reached |= (uint32_t)vany(amount > 0.0f) << i;
    }
    return reached;
}

/* The steep side of a fold can have a card's normals. So what is dark as a card gets a second look,
 * as a smooth surface. */
static __attribute__((noinline)) vfloat look_past_folds(const receivers *to, uint32_t i,
                                                        uint32_t light, vvec3 toward, vint cards)
{
    const packet *p = &to->packets[i];
    vint relief = to->reliefs[i] & ~RELIEF_CARD;
    vfloat borrowed = borrowed_light(p->face, p->vertex_normal, toward);
    shadow_receiver receiver = receiver_on_face(p->position, p->face, relief);
    follow_relief(&receiver, p->vertex_normal, relief, borrowed);
    cards &= borrowed > 0.0f;
    return vkeep(cards, shadow_map_visibility(to->worker->shadows, light, &receiver, cards));
}

/* Returns those of the packets that still get any light. */
static __attribute__((noinline)) uint32_t shadow_arrivals(receivers *to, sgi_culled_lamp *culled,
                                                          uint32_t packets,
                                                          arrival *restrict arrivals)
{
    const sgi_lamp *lamp = culled->lamp;
    pending_shadow pending[MOST_RECEIVERS];
    uint32_t shadowed = lamp->channel == SGI_NONE ? 0 : packets;
    for (uint32_t set = packets; set;) {
        uint32_t i = take_first(&set);
        cell_test cells = pending[i].cells =
            test_packet(to, i, culled, arrivals[i].toward, arrivals[i].amount > 0.0f, &pending[i]);
        shadowed |= (uint32_t)((cells.dark | cells.unsure) != 0) << i;
    }
    while (shadowed) {
        uint32_t i = take_first(&shadowed);
        const packet *p = &to->packets[i];
        pending_shadow *shadow = &pending[i];
        if (shadow->cells.unsure && !shadow->has_receiver) {
            shadow->receiver = receiver_on_face(p->position, p->face, to->reliefs[i]);
            shadow->receiver.curved = curved_lanes(p->face, p->vertex_normal);
        }
        vfloat mapped =
            shadow_map_filter(to->worker->shadows, lamp->light, &shadow->receiver, shadow->cells);
        vint cards = ((to->reliefs[i] & RELIEF_CARD) != 0) & (mapped < 1.0f);
        if (shadow->has_receiver && vany(cards))
            mapped = vmax(mapped, look_past_folds(to, i, lamp->light, arrivals[i].toward, cards));
        arrivals[i].amount *= compose(lamp, p, mapped, fade_at(&to->pipeline->lamps, p));
        packets ^= (uint32_t)!vany(arrivals[i].amount > 0.0f) << i;
    }
    return packets;
}

VINLINE bool may_be_shadowed(const receivers *to, const sgi_culled_lamp *culled)
{
    const sgi_lamp *lamp = culled->lamp;
    return lamp->has_map && (lamp->channel != SGI_NONE || to->all_subtiles & ~culled->lit);
}

/* An area light, or one with a cookie. */
static __attribute__((noinline)) void add_shaped_lamp(receivers *to, sgi_culled_lamp *culled,
                                                      const vfloat *shares)
{
    const sgi_punctual *light = &culled->lamp->punctual;
    arrival arrivals[MOST_RECEIVERS];
    uint32_t lit = find_arrivals(to, culled, light, light->area, shares, arrivals);
    if (lit && may_be_shadowed(to, culled))
        lit = shadow_arrivals(to, culled, lit, arrivals);
    while (lit) {
        uint32_t i = take_first(&lit);
        packet *p = &to->packets[i];
        const vreflectance *surface = &to->reflectance[i];
        vvec3 color = vsplat3(light->power);
        if (light->cookie)
            color = vmul3(color, cookie_at_pixels(&to->pipeline->viewpoint, light, p));
        if (to->radiance)
            color = vmul3(
                color,
                brdf(surface,
                     light->area ? area_lobe(light, surface, p, arrivals[i].unshadowed)
                                 : specular_lobe(surface, p->normal, p->view, arrivals[i].toward)));
        p->color = vmadd3(p->color, color, arrivals[i].amount);
    }
}

void SGI_KERNEL(sgi_add_lamp)(receivers *to, sgi_culled_lamp *culled, const vfloat *shares)
{
    const sgi_lamp *lamp = culled->lamp;
    if (lamp->punctual.area || lamp->punctual.cookie) {
        add_shaped_lamp(to, culled, shares);
        return;
    }
    const sgi_punctual light = lamp->punctual;
    arrival arrivals[MOST_RECEIVERS];
    uint32_t lit = find_arrivals(to, culled, &light, false, shares, arrivals);
    if (lit && may_be_shadowed(to, culled))
        lit = shadow_arrivals(to, culled, lit, arrivals);
    vlobe lobes[MOST_RECEIVERS];
    for (uint32_t set = to->radiance ? lit : 0; set;) {
        uint32_t i = take_first(&set);
        const packet *p = &to->packets[i];
        lobes[i] = specular_lobe(&to->reflectance[i], p->normal, p->view, arrivals[i].toward);
    }
    const vvec3 power = vsplat3(light.power);
    while (lit) {
        uint32_t i = take_first(&lit);
        packet *p = &to->packets[i];
        vvec3 color = to->radiance ? vmul3(brdf(&to->reflectance[i], lobes[i]), power) : power;
        p->color = vmadd3(p->color, color, arrivals[i].amount);
    }
}

/* ---- A batch ---- */

VINLINE uint64_t subtiles_of(const packet_source *source)
{
    uint64_t subtiles = (uint64_t)1 << sgi_subtile_of(source->pixels[0]);
    if (source->pixels[0] / SGI_BLOCK_PIXELS != source->pixels[LANES - 1] / SGI_BLOCK_PIXELS)
        for (int lane = 1; lane < LANES; lane++)
            subtiles |= (uint64_t)1 << sgi_subtile_of(source->pixels[lane]);
    return subtiles;
}

/* `to` has its reflectance filled in, if it takes radiance. */
static void add_lamps(batch *work, receivers *to)
{
    sgi_layer_lamps *lamps = work->worker->layer_lamps;
    if (lamps->deferred.count > 0)
        SGI_KERNEL(sgi_defer_batch)(work, to->radiance);
    if (lamps->forward.count == 0)
        return;
    to->pipeline = work->pipeline;
    to->worker = work->worker;
    to->packets = work->packets;
    to->count = work->packet_count;
    to->all_subtiles = 0;
    to->curved = 0;
    to->source = work;
    for (uint32_t i = 0; i < to->count; i++) {
        to->all_subtiles |= to->subtiles[i] = subtiles_of(&work->sources[i]);
        to->curved |= (uint32_t)is_curved(&work->packets[i]) << i;
        to->reliefs[i] = flat_relief(work);
    }
    for (sgi_culled_lamp *culled = lamps->forward.at; culled < SGI_END(lamps->forward); culled++)
        if (to->all_subtiles & ~unlit_subtiles(to, culled, to->curved) &&
            !(culled->lamp->in_lightmap && work->submesh->baked.page))
            SGI_KERNEL(sgi_add_lamp)(to, culled, NULL);
}

void SGI_KERNEL(sgi_sum_direct_irradiance)(batch *work)
{
    receivers to;
    to.radiance = false;
    for (packet *p = work->packets; p < batch_end(work); p++)
        p->color = vgrey3(vsplat(0.0f));
    add_lamps(work, &to);
}

void SGI_KERNEL(sgi_light_surface)(batch *work)
{
    receivers to;
    to.radiance = true;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet *p = &work->packets[i];
        vreflectance surface =
            reflectance_of(p->base_color, p->metallic, p->roughness,
                           work->submesh->material->specular, vdot3(p->normal, p->view));
        vvec3 specular = vmul3(surface.specular_albedo, p->reflected);
        vvec3 indirect =
            vmadd3(vmul3(surface.diffuse, p->irradiance), specular, vsplat(1.0f / SGI_PI));
        p->color = vmadd3(p->emission, indirect, p->occlusion);
        to.reflectance[i] = surface;
    }
    add_lamps(work, &to);
}
