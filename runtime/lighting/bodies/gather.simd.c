/* The bodies' effect at points. Each lane is a point, and bodies are taken one at a time in a fixed
 * order, so that the result changes smoothly with both. */
#include "lighting/bodies/lanes_form_factors.h"
#include "lighting/bodies/lanes_hiding.h"
#include "lighting/bodies/lanes_shadows.h"

enum { ROUND_BODIES = 256, MOST_SCREENS = 32 };

/* Shadows fall this many metres off a surface, which is a wall too. */
static const float LIFT = 0.004f;

/* In its radii, the distance from which a body's parts give way to its whole, and how many times as
 * far they have done so. Boxes look less like an ellipsoid than limbs do. */
static const float LOOSE_DETAIL = 1.1f, TIGHT_DETAIL = 3.0f, DETAIL_SPAN = 1.5f;

/* As a share of a source's radius, and in metres. */
static const float PENUMBRA = 0.75f, WIDEST_PENUMBRA = 0.2f;

/* A probe is a body's own within this share of its size, and not from the second on. */
static const float OWN_PROBE = 1.05f, OTHER_PROBE = 1.3f;

/* ---- Choosing bodies ---- */

static uint32_t select_listed(const sgi_proxy_set *set, sgi_proxy_list from, uint32_t *done,
                              const sgi_box *box, float scale, uint32_t *found, uint32_t most)
{
    uint32_t count = 0, i = *done;
    for (; i < from.count && count < most; i++) {
        const sgi_range_batch *batch = &set->ranges.at[from.at[i] / SGI_BOX_BATCH];
        uint32_t lane = from.at[i] % SGI_BOX_BATCH;
        float gap2 = 0.0f;
        for (int c = 0; c < 3; c++)
            gap2 += glm_pow2(batch->center[c][lane] -
                             glm_clamp(batch->center[c][lane], box->min[c], box->max[c]));
        found[count] = from.at[i];
        count += gap2 < glm_pow2(batch->radius[lane] + scale * batch->range[lane]);
    }
    *done = i;
    return count;
}

static uint32_t select_bodies(const sgi_proxy_set *set, sgi_proxy_list from, uint32_t *done,
                              const sgi_box *box, float least_share, uint32_t *found, uint32_t most)
{
    const float scale = sqrtf(SGI_LEAST_BODY_SHARE / least_share);
    if (from.at)
        return select_listed(set, from, done, box, scale, found, most);
    uint32_t count = 0;
    for (uint32_t first = *done / LANES * LANES; first < from.count; first += LANES) {
        const sgi_range_batch *batch = &set->ranges.at[first / SGI_BOX_BATCH];
        const uint32_t lane = first % SGI_BOX_BATCH;
        vfloat gap2 = {0}, reach = vload(batch->radius + lane) + scale * vload(batch->range + lane);
        VUNROLL
        for (int c = 0; c < 3; c++) {
            vfloat center = vload(batch->center[c] + lane);
            vfloat gap = center - vclamp(center, box->min[c], box->max[c]);
            gap2 += gap * gap;
        }
        for (uint32_t near = vbits(gap2 < reach * vabs(reach)); near; near &= near - 1) {
            uint32_t body = first + (uint32_t)__builtin_ctz(near);
            if (count == most) {
                *done = body;
                return count;
            }
            found[count] = body;
            count += body >= *done;
        }
    }
    *done = from.count;
    return count;
}

/* ---- Points ---- */

typedef struct gathering {
    vvec3 positions[POINT_PACKETS], normals[POINT_PACKETS], lifted[POINT_PACKETS];
    proxy_cover total[POINT_PACKETS], body[POINT_PACKETS];
    vfloat weights[POINT_PACKETS], far[POINT_PACKETS]; /* of the body in work */
    sight_lines lines;
    const sgi_proxy_set *set;
    const sgi_proxy_points *points;
    sgi_proxy_note *note, own_note; /* of the body in work */
    sgi_box box;
    uint32_t packet_count;
    uint32_t touched, in_body; /* packets that have a total, and a cover of the body in work */
    const sgi_proxy *screens[MOST_SCREENS];
    uint32_t screen_count;
} gathering;

static void bound_points(gathering *work)
{
    sight_lines *lines = &work->lines;
    memset(lines->low, 0, sizeof lines->low);
    memset(lines->high, 0, sizeof lines->high);
    for (int c = 0; c < 3; c++) {
        float least = FLT_MAX, most = -FLT_MAX;
        for (uint32_t first = 0; first < work->packet_count; first += BUNDLE_PACKETS) {
            vfloat low = vsplat(FLT_MAX), high = -low;
            for (uint32_t p = first; p < SGI_MIN(first + BUNDLE_PACKETS, work->packet_count); p++) {
                low = vmin(((const vfloat *)&work->lifted[p])[c], low);
                high = vmax(((const vfloat *)&work->lifted[p])[c], high);
            }
            least = glm_min(least, lines->low[c][first / BUNDLE_PACKETS] = vleast(low));
            most = glm_max(most, lines->high[c][first / BUNDLE_PACKETS] = vgreatest(high));
        }
        lines->low[c][ALL_POINTS] = work->box.min[c] = least;
        lines->high[c][ALL_POINTS] = work->box.max[c] = most;
    }
    lines->points = work->lifted;
    lines->center = sgi_box_center(&work->box);
    lines->half = glms_vec3_scale(sgi_box_size(&work->box), 0.5f);
}

static void read_points(gathering *work, const sgi_proxy_set *set, sgi_proxy_points *points)
{
    work->set = set;
    work->points = points;
    work->packet_count = (points->count + LANES - 1) / LANES;
    work->touched = work->screen_count = work->lines.last_wall = 0;
    work->own_note = (sgi_proxy_note){.wall = UINT16_MAX};
    for (uint32_t i = points->count; i % LANES; i++) {
        for (int c = 0; c < 3; c++) {
            points->position[c][i] = points->position[c][i - 1];
            points->normal[c][i] = points->normal[c][i - 1];
        }
        points->owner[i] = points->owner[i - 1];
    }
    for (int c = 0; c < 3; c++)
        for (uint32_t p = 0; p < work->packet_count; p++) {
            vfloat normal = vload(points->normal[c] + p * LANES);
            vfloat position = vload(points->position[c] + p * LANES);
            ((vfloat *)&work->normals[p])[c] = normal;
            ((vfloat *)&work->positions[p])[c] = position;
            ((vfloat *)&work->lifted[p])[c] = position + normal * LIFT;
        }
    bound_points(work);
}

static void open_lines(sight_lines *lines, const sgi_proxy_source *source, uint32_t packets)
{
    lines->source = source;
    lines->open = packets;
    for (; packets; packets &= packets - 1)
        lines->visible[__builtin_ctz(packets)] = vsplat(1.0f);
}

/* ---- One body ---- */

/* How far a point is from a proxy's centre, where 1 is on its surface. */
static float depth_in(const sgi_proxy *proxy, vec3s point, bool round)
{
    vec3s offset = glms_vec3_sub(point, sgi_v3(proxy->center)), unit;
    for (int k = 0; k < 3; k++)
        unit.raw[k] = fabsf(glms_vec3_dot(offset, sgi_v3(proxy->axes[k]))) / proxy->half[k];
    return round ? glms_vec3_norm(unit) : glms_vec3_max(unit);
}

/* A probe is taken to light the body that it is in. The space under a table is not in it. */
static float probe_weight(const sgi_body_proxies *body, vec3s point)
{
    bool is_figure = body->part_count > 1 && !body->parts->tight;
    float depth = is_figure ? depth_in(&body->whole, point, false) : FLT_MAX;
    for (const sgi_proxy *part = body->parts; part < body->parts + body->part_count; part++)
        depth = glm_min(depth, depth_in(part, point, part->round));
    return glm_clamp_zo((depth - OWN_PROBE) / (OTHER_PROBE - OWN_PROBE));
}

VINLINE vint is_own(const gathering *work, const sgi_body_proxies *body, uint32_t packet)
{
    return vload_int(work->points->owner + packet * LANES) == (int32_t)body->owner;
}

/* Returns the packets in which the body counts, by a bound on its share of their light. */
static uint32_t weigh_body(gathering *work, const sgi_body_proxies *body)
{
    const sgi_proxy_points *points = work->points;
    const float scale = points->for_bounce ? body->bouncing
                        : points->in_air   ? probe_weight(body, work->lines.center)
                                           : 1.0f;
    const float strength = body->strength / points->least_share;
    const float detail = body->radius * (body->parts->tight ? TIGHT_DETAIL : LOOSE_DETAIL);
    const float blurred = 2.0f * points->blur * TIGHT_DETAIL;
    const bool shades_itself =
        body->part_count > 1 && (body->parts->tight || body->has_screens) && !points->in_air;
    uint32_t packets = 0;
    for (uint32_t p = 0; p < work->packet_count && scale > 0.0f; p++) {
        vvec3 offset = vsub3(vsplat3(body->whole.center), work->positions[p]);
        vfloat distance2 = vdot3(offset, offset) + TINY, inverse = vrsqrt_rough(distance2);
        vfloat distance = distance2 * inverse, gap = vmax(distance - body->radius, vsplat(1e-6f));
        vfloat facing = vsaturate((vdot3(offset, work->normals[p]) + body->radius) * inverse);
        vfloat weight = scale * vsaturate(strength * facing * vrcp_rough(gap * gap) - 1.0f);
        work->weights[p] = shades_itself ? weight : vkeep(~is_own(work, body, p), weight);
        work->far[p] = vsaturate((vmax(distance, vsplat(blurred)) - detail) *
                                 (1.0f / (detail * (DETAIL_SPAN - 1.0f))));
        packets |= (uint32_t)vany(work->weights[p] > 0.0f) << p;
    }
    return packets;
}

/* Leaves the packets' sight of a proxy in the lines. */
static void look_at(gathering *work, const sgi_body_proxies *body, const sgi_proxy *proxy,
                    uint32_t packets)
{
    float size = glm_min(PENUMBRA * (proxy->half[0] + proxy->half[1] + proxy->half[2]) / 3.0f,
                         WIDEST_PENUMBRA);
    sgi_proxy_source source = {.shape = proxy, .penumbra = size, .widest = size};
    memcpy(source.position, proxy->center, sizeof source.position);
    open_lines(&work->lines, &source, packets);
    for (; packets; packets &= packets - 1) {
        const uint32_t p = (uint32_t)__builtin_ctz(packets);
        work->lines.visible[p] = vkeep(work->weights[p] > 0.0f, vsplat(1.0f));
    }
    cast_walls(&work->lines, work->set->walls, &work->note->wall);
    for (uint32_t i = 0; i < work->screen_count && work->lines.open; i++) {
        const sgi_proxy *screen = work->screens[i];
        bool is_part = screen >= body->parts && screen < body->parts + body->part_count;
        if (screen != proxy && !(is_part && proxy == &body->whole) &&
            is_in_the_way(&work->lines, screen->center, glms_vec3_norm(sgi_v3(screen->half))))
            cast_section(&work->lines, screen, screen->thin, 1.0f);
    }
    work->lines.source = NULL;
}

/* Screens have hidden what is behind them, so the parts of a body that has any just add up. */
static void add_proxy(gathering *work, const sgi_body_proxies *body, const sgi_proxy *proxy,
                      uint32_t packets)
{
    const bool is_whole = proxy == &body->whole;
    const float blur2 = 0.5f * work->points->blur * work->points->blur;
    proxy_cover covers[POINT_PACKETS];
    for (uint32_t left = packets; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        proxy_cover cover =
            cover_of(proxy, work->positions[p], work->normals[p], blur2, body->hiding);
        vfloat weight = work->lines.visible[p];
        weight = proxy->tight ? weight : vkeep(~is_own(work, body, p), weight);
        cover_scale(&cover, is_whole ? weight * work->far[p] : weight);
        *(work->in_body >> p & 1 ? &covers[p] : &work->body[p]) = cover;
    }
    for (uint32_t left = body->large && body->hiding > 0.0f ? packets : 0; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        cover_hide(work->in_body >> p & 1 ? &covers[p] : &work->body[p], &proxy->shine,
                   work->normals[p]);
    }
    for (uint32_t left = packets & work->in_body; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        if (is_whole || body->has_screens)
            cover_add(&work->body[p], &covers[p], vsplat(1.0f));
        else
            cover_merge(&work->body[p], &covers[p]);
    }
    work->in_body |= packets;
}

/* Such as a door with its straps and handle, which is seen wherever its first part is. */
static bool is_of_one_piece(const sgi_body_proxies *body)
{
    bool within = true;
    for (const sgi_proxy *part = body->parts + 1; within && part < body->parts + body->part_count;
         part++)
        within = depth_in(body->parts, sgi_v3(part->center), body->parts->round) <= 1.0f;
    return within;
}

static void add_parts_and_whole(gathering *work, const sgi_body_proxies *body, uint32_t packets)
{
    uint32_t near = 0, far = 0;
    for (uint32_t left = packets; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        vint counts = work->weights[p] > 0.0f;
        near |= (uint32_t)vany(counts & (work->far[p] < 1.0f)) << p;
        far |= (uint32_t)vany(counts & (work->far[p] > 0.0f)) << p;
    }
    const bool by_part = body->large && !is_of_one_piece(body);
    if (!by_part)
        look_at(work, body, body->large || body->part_count == 1 ? body->parts : &body->whole,
                packets);
    for (const sgi_proxy *part = body->parts; near && part < body->parts + body->part_count;
         part++) {
        if (by_part)
            look_at(work, body, part, near);
        add_proxy(work, body, part, near & work->lines.open);
    }
    for (uint32_t left = far & work->in_body; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        cover_scale(&work->body[p], 1.0f - work->far[p]);
    }
    if (by_part && far)
        look_at(work, body, &body->whole, far);
    add_proxy(work, body, &body->whole, far & work->lines.open);
}

static void add_body(gathering *work, const sgi_body_proxies *body)
{
    uint32_t packets = weigh_body(work, body);
    if (!packets)
        return;
    sgi_proxy_note *notes = work->points->notes;
    work->note = notes ? &notes[body - work->set->bodies.at] : &work->own_note;
    work->in_body = 0;
    add_parts_and_whole(work, body, packets);
    work->note->acted |= work->in_body != 0;
    for (uint32_t left = work->in_body; left; left &= left - 1) {
        uint32_t p = (uint32_t)__builtin_ctz(left);
        proxy_cover *sum = &work->body[p];
        if (!body->large)
            cover_hide(sum, &body->whole.shine, work->normals[p]);
        /* Whatever still shows is in front of a screen. */
        if (body->has_screens)
            sum->distance *= 1e3f;
        cover_scale(sum, work->weights[p] / vmax(sum->covered, vsplat(1.0f)));
        if (work->touched >> p & 1)
            cover_merge(&work->total[p], sum);
        else
            work->total[p] = *sum;
    }
    work->touched |= work->in_body;
}

/* ---- All bodies ---- */

static float nearness_of(const gathering *work, const sgi_proxy *screen)
{
    return glms_vec3_norm2(sgi_v3(screen->half)) /
           (glms_vec3_distance2(sgi_v3(screen->center), work->lines.center) + TINY);
}

/* Of too many, those that look the largest are kept. */
static void add_screens(gathering *work, const sgi_body_proxies *body)
{
    for (const sgi_proxy *part = body->parts; part < body->parts + body->part_count; part++) {
        if (part->screen && work->screen_count < MOST_SCREENS) {
            work->screens[work->screen_count++] = part;
        } else if (part->screen) {
            const sgi_proxy **least = work->screens;
            for (const sgi_proxy **at = least + 1; at < work->screens + MOST_SCREENS; at++)
                least = nearness_of(work, *at) < nearness_of(work, *least) ? at : least;
            *least = nearness_of(work, part) > nearness_of(work, *least) ? part : *least;
        }
    }
}

static void write_light(const gathering *work, sgi_proxy_light *light)
{
    static const proxy_cover nothing;
    for (uint32_t p = 0; p < work->packet_count; p++) {
        const proxy_cover *total = work->touched >> p & 1 ? &work->total[p] : &nothing;
        vfloat scale = SGI_PI / vmax(total->covered, vsplat(1.0f));
        vstore(light->covered + p * LANES, vsaturate(total->covered));
        for (int c = 0; c < 3; c++) {
            vstore(light->hidden[c] + p * LANES,
                   vclamp(((const vfloat *)&total->hidden)[c] * scale, 0.0f, 1e30f));
            vstore(light->added[c] + p * LANES,
                   vclamp(((const vfloat *)&total->added)[c] * scale, 0.0f, 1e30f));
        }
    }
}

static bool gather(const sgi_proxy_set *set, sgi_proxy_list from, sgi_proxy_points *points,
                   sgi_proxy_light *light)
{
    gathering work;
    uint32_t found[ROUND_BODIES], count = 0, rounds = 0;
    read_points(&work, set, points);
    for (uint32_t done = 0; done < from.count; rounds++) {
        count =
            select_bodies(set, from, &done, &work.box, points->least_share, found, ROUND_BODIES);
        for (uint32_t i = 0; i < count; i++)
            if (set->bodies.at[found[i]].has_screens)
                add_screens(&work, &set->bodies.at[found[i]]);
    }
    for (uint32_t done = rounds > 1 ? 0 : from.count; rounds > 0; rounds--) {
        if (done < from.count)
            count = select_bodies(set, from, &done, &work.box, points->least_share, found,
                                  ROUND_BODIES);
        for (uint32_t i = 0; i < count; i++)
            add_body(&work, &set->bodies.at[found[i]]);
    }
    write_light(&work, light);
    return work.touched != 0;
}

static void apply(sgi_proxy_light *light, uint32_t count, float irradiance[3][SGI_PROXY_POINTS])
{
    for (uint32_t i = 0; i < count; i += LANES) {
        vint used = vlane_index() < (int32_t)(count - i);
        vvec3 hidden = {vload(light->hidden[0] + i), vload(light->hidden[1] + i),
                        vload(light->hidden[2] + i)};
        vfloat own[3];
        for (int c = 0; c < 3; c++)
            own[c] = vkeep(used, vload(irradiance[c] + i));
        vfloat kept = unhidden_share(vload(light->covered + i), luminance(hidden),
                                     (vvec3){own[0], own[1], own[2]});
        vstore(light->covered + i, kept);
        for (int c = 0; c < 3; c++)
            vstore(irradiance[c] + i, own[c] * kept + vload(light->added[c] + i));
    }
}

/* A proxy's three sections stand for it. */
static void shadow(const sgi_proxy_set *set, sgi_proxy_list from, const sgi_proxy *own,
                   sgi_proxy_points *points, const sgi_proxy_source *source,
                   float visible[SGI_PROXY_POINTS])
{
    gathering work;
    read_points(&work, set, points);
    open_lines(&work.lines, source, (1u << work.packet_count) - 1);
    cast_walls(&work.lines, set->walls, &(uint16_t){UINT16_MAX});
    for (uint32_t i = 0; i < from.count && work.lines.open; i++) {
        const sgi_body_proxies *body = &set->bodies.at[from.at[i]];
        if ((body->owner == points->owner[0] && !own->tight) ||
            (body->hiding == 0.0f && !body->has_screens) ||
            !is_in_the_way(&work.lines, body->whole.center, body->radius))
            continue;
        for (const sgi_proxy *part = body->parts; part < body->parts + body->part_count; part++)
            for (int axis = 0; axis < 3 && part != own; axis++)
                cast_section(&work.lines, part, axis, part->opacity);
    }
    for (uint32_t p = 0; p < work.packet_count; p++)
        vstore(visible + p * LANES, work.lines.visible[p]);
}

const sgi_proxy_kernels SGI_KERNEL(sgi_proxy_gather) = {select_bodies, gather, apply, shadow};
