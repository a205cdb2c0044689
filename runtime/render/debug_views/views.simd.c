/* The false-colour views, which explain a fault. docs/renderer.md lists their colours. */
#include "base/lanes_punctual.h"
#include "base/random.h"
#include "render/shading/relief.h"
#include "render/shadow_maps/visibility.h"
#include "shaders_c/mixed.h"

static const float GREY[3] = {0.25f, 0.25f, 0.25f}, WHITE[3] = {0.8f, 0.8f, 0.8f};
static const float RED[3] = {0.9f, 0.04f, 0.04f}, ORANGE[3] = {0.95f, 0.35f, 0.03f};
static const float YELLOW[3] = {0.9f, 0.8f, 0.06f}, GREEN[3] = {0.08f, 0.65f, 0.1f};
static const float BLUE[3] = {0.06f, 0.2f, 0.9f}, VIOLET[3] = {0.6f, 0.1f, 0.8f};

/* A bright colour for each number. */
VINLINE vvec3 color_of(vint number)
{
    for (int lane = 0; lane < LANES; lane++)
        number[lane] = (int32_t)sgi_hash((uint32_t)number[lane]);
    vvec3 root = {vto_float(number & 255), vto_float(number >> 8 & 255),
                  vto_float(number >> 16 & 255)};
    root = vmadd3(vgrey3(vsplat(0.25f)), root, vsplat(0.75f / 255.0f));
    return vmul3(root, root);
}

/* Runs through `count` colours as `place` goes from 0 to count - 1. */
VINLINE vvec3 scale_color(const float *const colors[], int count, vfloat place)
{
    vvec3 color = vsplat3(colors[0]);
    for (int i = 1; i < count; i++)
        color = vlerp3(color, vsplat3(colors[i]), vsaturate(place - (float)(i - 1)));
    return color;
}

typedef struct nearest_texel {
    vint x, y, index;
} nearest_texel;

VINLINE nearest_texel texel_at(const sgi_page *page, const vfloat place[2])
{
    vint x = vround(vclamp(place[0], 0.0f, (float)(page->width - 1)));
    vint y = vround(vclamp(place[1], 0.0f, (float)(page->height - 1)));
    return (nearest_texel){x, y, y * (int32_t)page->width + x + (int32_t)page->first_texel};
}

static vvec3 chart_color(const batch *work, const packet *p, bool realtime)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const sgi_shaded_submesh *submesh = work->submesh;
    const sgi_bound_lightmap *lightmap = realtime ? &submesh->realtime : &submesh->baked;
    if (!lightmap->page)
        return vsplat3(GREY);
    const uint32_t *charts =
        realtime ? pipeline->charts.uv2 + (lightmap->uvs - pipeline->level->realtime.uv2.at)
                 : pipeline->charts.uv1 + (lightmap->uvs - pipeline->level->geometry.uv1.at);
    const uint32_t *setups = work->sources[p - work->packets].setups;
    vint chart = vsplat_int(0);
    for (int lane = 0; lane < LANES; lane++) {
        uint32_t vertex = submesh->triangles[work->setups[setups[lane]].triangle].v[0];
        chart[lane] = (int32_t)(charts[vertex] ^ sgi_hash(submesh->body));
    }
    nearest_texel texel =
        texel_at(lightmap->page, p->common + (realtime ? VARYING_REALTIME : VARYING_BAKED));
    return vscale3(color_of(chart), 1.0f - 0.45f * vto_float((texel.x ^ texel.y) & 1));
}

static vvec3 cluster_color(const batch *work, const packet *p)
{
    if (!work->submesh->realtime.page)
        return vsplat3(GREY);
    vint cluster = texel_at(work->submesh->realtime.page, p->common + VARYING_REALTIME).index;
    for (int lane = 0; lane < LANES; lane++)
        cluster[lane] =
            (int32_t)sgi_transport_texel_cluster(work->pipeline->level, (uint32_t)cluster[lane]);
    return vselect3(cluster == (int32_t)SGI_NONE, vsplat3(GREY), color_of(cluster));
}

/* The sum of a colour for each channel, where one of its lights arrives. */
static vvec3 shadowmask_color(const batch *work, const packet *p)
{
    const float *const colors[4] = {RED, GREEN, BLUE, YELLOW};
    const sgi_lamps *lamps = &work->pipeline->lamps;
    vvec3 color = vgrey3(vsplat(0.03f));
    for (uint32_t i = 0; i < work->worker->lamps.count; i++) {
        const sgi_lamp *lamp = &lamps->all.at[work->worker->lamps.at[i]];
        if (lamp->channel == SGI_NONE)
            continue;
        vint reached = punctual_incident(&lamp->punctual, p->position).attenuation > 0.0f;
        color = vmadd3(color, vsplat3(colors[lamp->channel]),
                       vkeep(reached, p->baked_shadow[lamp->channel]));
    }
    return color;
}

static vvec3 overlap_color(const batch *work, const packet *p)
{
    const float *const colors[] = {GREY, BLUE, GREEN, YELLOW, ORANGE, RED};
    vfloat count = vsplat(0.0f);
    for (uint32_t i = 0; i < work->pipeline->lamps.all.count; i++) {
        const sgi_lamp *lamp = &work->pipeline->lamps.all.at[i];
        if (lamp->mixed)
            count += vkeep(punctual_incident(&lamp->punctual, p->position).attenuation > 0.0f,
                           vsplat(1.0f));
    }
    return scale_color(colors, SGI_COUNT_OF(colors), count);
}

/* What takes light away from one lamp: red its shadow map, blue the mask, green the probes. */
static vvec3 lamp_shadow_color(const batch *work, const sgi_lamp *lamp, const packet *p, vint lit)
{
    const sgi_lamps *lamps = &work->pipeline->lamps;
    vfloat fade = vsplat(1.0f), mapped = vsplat(1.0f);
    if (lamp->has_map) {
        fade = shadow_fade(vdot3(p->position, p->position), lamps->fade_scale, lamps->fade_offset);
        shadow_receiver receiver =
            receiver_in_batch(work, p, punctual_incident(&lamp->punctual, p->position).toward);
        mapped = shadow_map_visibility(work->worker->shadows, lamp->light, &receiver,
                                       lit & (fade < 1.0f));
    }
    vfloat baked = lamp->channel == SGI_NONE ? vsplat(0.0f) : 1.0f - p->baked_shadow[lamp->channel];
    vvec3 color = vlerp3(vsplat3(WHITE), vsplat3(RED), (1.0f - mapped) * (1.0f - fade));
    return vlerp3(color, vsplat3(work->submesh->lightmapped ? BLUE : GREEN),
                  lamp->distance_shadowmask ? baked * fade : baked);
}

/* Of the lamp that would be brightest at each pixel. */
static vvec3 shadow_source_color(const batch *work, const packet *p)
{
    vvec3 color = vsplat3(GREY);
    vfloat brightest = vsplat(0.0f);
    for (uint32_t i = 0; i < work->worker->lamps.count; i++) {
        const sgi_lamp *lamp = &work->pipeline->lamps.all.at[work->worker->lamps.at[i]];
        vincident light = punctual_incident(&lamp->punctual, p->position);
        vfloat amount =
            vdot3(p->vertex_normal, light.toward) * light.attenuation *
            (lamp->punctual.power[0] + lamp->punctual.power[1] + lamp->punctual.power[2]);
        vint wins = amount > brightest;
        if (vany(wins))
            color = vselect3(wins, lamp_shadow_color(work, lamp, p, wins), color);
        brightest = vmax(amount, brightest);
    }
    return color;
}

/* Of the first light that has a map, a directional one if there is any. */
static vvec3 cascade_color(const batch *work, const packet *p)
{
    const float *const colors[] = {RED, YELLOW, GREEN, BLUE, VIOLET, RED};
    const int count = SGI_COUNT_OF(colors);
    const float period = (float)(count - 1);
    const sgi_lamps *lamps = &work->pipeline->lamps;
    const sgi_lamp *shown = NULL;
    for (uint32_t i = 0; i < lamps->all.count; i++) {
        const sgi_lamp *lamp = &lamps->all.at[i];
        if (lamp->has_map && (!shown || lamp->punctual.directional > shown->punctual.directional))
            shown = lamp;
    }
    if (!shown)
        return vsplat3(GREY);
    vfloat wanted = shadow_map_level(&work->worker->shadows->maps[shown->light].view, p->position);
    vfloat level = vfloor(wanted);
    level += vsaturate((wanted - level - 1.0f) / SHADOW_LEVEL_FADE + 1.0f);
    return vlerp3(
        scale_color(colors, count, level - period * vfloor(level / period)), vsplat3(GREY),
        shadow_fade(vdot3(p->position, p->position), lamps->fade_scale, lamps->fade_offset));
}

static vint is_buried(const sgi_texel *texels, const sgi_page *page, const vfloat place[2])
{
    if (!texels || !page)
        return vsplat_int(0);
    vint flags = vgather_int(&texels->direction, 2 * texel_at(page, place).index);
    return (flags & (int32_t)SGI_TEXEL_BURIED) != 0;
}

static vvec3 validity_color(const batch *work, const packet *p)
{
    const sgi_shaded_submesh *submesh = work->submesh;
    if (submesh->back)
        return vsplat3(submesh->material->double_sided ? BLUE : VIOLET);
    vint baked = is_buried(work->pipeline->level->baked.texels.at, submesh->baked.page,
                           p->common + VARYING_BAKED);
    vint realtime = is_buried(work->pipeline->indirect->texels, submesh->realtime.page,
                              p->common + VARYING_REALTIME);
    vvec3 valid = vsplat3(submesh->lightmapped ? WHITE : GREY);
    return vselect3(baked, vsplat3(RED), vselect3(realtime, vsplat3(ORANGE), valid));
}

static vvec3 view_color(const batch *work, const packet *p)
{
    switch (work->pipeline->frame.view) {
    case SGI_VIEW_UV1:
        return chart_color(work, p, false);
    case SGI_VIEW_UV2:
        return chart_color(work, p, true);
    case SGI_VIEW_CLUSTERS:
        return cluster_color(work, p);
    case SGI_VIEW_SHADOWMASK:
        return shadowmask_color(work, p);
    case SGI_VIEW_OVERLAP:
        return overlap_color(work, p);
    case SGI_VIEW_SHADOW_SOURCE:
        return shadow_source_color(work, p);
    case SGI_VIEW_CASCADES:
        return cascade_color(work, p);
    default:
        return validity_color(work, p);
    }
}

void SGI_KERNEL(sgi_paint_view)(batch *work)
{
    sgi_view view = work->pipeline->frame.view;
    if (view == SGI_VIEW_ALBEDO) {
        SGI_KERNEL(sgi_request_texels)(work);
        SGI_KERNEL(sgi_apply_material)(work);
        for (packet *p = work->packets; p < batch_end(work); p++)
            p->color = vscale3(p->base_color, 1.0f - p->metallic);
        return;
    }
    if (view == SGI_VIEW_SHADOWMASK || view == SGI_VIEW_SHADOW_SOURCE) {
        SGI_KERNEL(sgi_read_lightmaps)(work);
        SGI_KERNEL(sgi_gather_indirect)(work);
    }
    /* A light at the camera shows the shapes. */
    for (packet *p = work->packets; p < batch_end(work); p++)
        p->color =
            vscale3(view_color(work, p), 0.5f + 0.5f * vabs(vdot3(p->vertex_normal, p->view)));
}
