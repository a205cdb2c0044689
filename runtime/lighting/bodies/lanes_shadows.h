/* The shadows of walls and of proxies between some points and one source. Each is a plane, in which
 * the distance from a face is known. A shadow fades out only beyond its edge, so no light gets
 * through a joint. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_BODIES_LANES_SHADOWS_H
#define SGI_LIGHTING_BODIES_LANES_SHADOWS_H

#include "base/lanes_records.h"
#include "base/maths.h"
#include "lighting/bodies/proxies.h"

/* Walls are culled for all points, and then for each bundle of them. */
enum {
    POINT_PACKETS = SGI_PROXY_POINTS / LANES,
    BUNDLE_PACKETS = 16 / LANES,
    ALL_POINTS = POINT_PACKETS / BUNDLE_PACKETS, /* counts as the bundle after the last */
    BUNDLE_SLOTS = 8
};

/* The lines from some packets of points to a source. */
typedef struct sight_lines {
    const vvec3 *points;
    vec3s center, half; /* of a box around them */
    float low[3][BUNDLE_SLOTS], high[3][BUNDLE_SLOTS];
    const sgi_proxy_source *source;
    uint32_t open;      /* a bit for each packet that sees any of the source */
    uint32_t last_wall; /* that was cast while any was open */
    vfloat visible[POINT_PACKETS];
} sight_lines;

/* Faces lie within `thickness` of it. `origin` is in it. */
typedef struct shadow_plane {
    vec3s origin, normal, axes[2];
    float thickness;
} shadow_plane;

typedef struct plane_crossing {
    vfloat weight; /* 0 where the plane does not part the point from the source */
    vfloat at[2];  /* along the plane's axes */
    vfloat penumbra;
} plane_crossing;

/* A source that reaches through the plane is hidden the less for it. */
VINLINE float source_behind(const sgi_proxy_source *source, const shadow_plane *plane, float *depth)
{
    float reach2 = source->radius * source->radius;
    for (int k = 0; k < 3 && source->shape; k++)
        reach2 += glm_pow2(glms_vec3_dot(plane->normal, sgi_v3(source->shape->axes[k])) *
                           source->shape->half[k]);
    *depth = glms_vec3_dot(plane->normal, glms_vec3_sub(sgi_v3(source->position), plane->origin));
    return glm_clamp_zo((fabsf(*depth) - plane->thickness) / sqrtf(reach2 + 1e-12f));
}

VINLINE bool cross_plane(const sight_lines *lines, uint32_t packet, const shadow_plane *plane,
                         float depth, plane_crossing *crossing)
{
    vvec3 from = vsub3(lines->points[packet], vsplat3(plane->origin.raw));
    vfloat before = vdot3(from, vsplat3(plane->normal.raw)) * (depth > 0.0f ? -1.0f : 1.0f);
    if (!vany(before > plane->thickness))
        return false;
    crossing->weight = vsaturate((before - plane->thickness) * (2.0f / (plane->thickness + 1e-6f)));
    before = vmax(before, vsplat(0.0f));
    vfloat share = before / (before + fabsf(depth));
    vec3s to = glms_vec3_sub(sgi_v3(lines->source->position), plane->origin);
    for (int i = 0; i < 2; i++)
        crossing->at[i] = vlerp(vdot3(from, vsplat3(plane->axes[i].raw)),
                                vsplat(glms_vec3_dot(to, plane->axes[i])), share);
    crossing->penumbra =
        vmin(share * lines->source->penumbra, vsplat(lines->source->widest)) + 1e-3f;
    return true;
}

/* `distance` is from the nearest face, in metres. */
VINLINE void cast_on_packet(sight_lines *lines, uint32_t packet, const plane_crossing *crossing,
                            vfloat distance, float strength)
{
    vfloat shadow = vsaturate(1.0f - distance * vrcp_rough(crossing->penumbra));
    vfloat visible = vmin(lines->visible[packet], 1.0f - shadow * crossing->weight * strength);
    lines->visible[packet] = visible;
    lines->open &= ~((uint32_t)!vany(visible > 0.0f) << packet);
}

/* ---- Proxies ---- */

/* The shadow of a proxy's section across one axis. */
static void cast_section(sight_lines *lines, const sgi_proxy *proxy, int axis, float strength)
{
    const int i = (axis + 1) % 3, j = (axis + 2) % 3;
    const float fill = proxy->round ? 0.886f : 1.0f; /* for a square of a circle's area */
    const shadow_plane plane = {sgi_v3(proxy->center),
                                sgi_v3(proxy->axes[axis]),
                                {sgi_v3(proxy->axes[i]), sgi_v3(proxy->axes[j])},
                                0.0f};
    float depth;
    strength *= source_behind(lines->source, &plane, &depth);
    for (uint32_t left = strength > 0.0f ? lines->open : 0; left; left &= left - 1) {
        uint32_t packet = (uint32_t)__builtin_ctz(left);
        plane_crossing crossing;
        if (!cross_plane(lines, packet, &plane, depth, &crossing))
            continue;
        /* Light that grazes the section spreads its penumbra along it. */
        vvec3 way =
            vnormalize3_rough(vsub3(vsplat3(lines->source->position), lines->points[packet]));
        vfloat cosine = vmax(vabs(vdot3(way, vsplat3(proxy->axes[axis]))), vsplat(0.25f));
        vfloat distance = vmax(vabs(crossing.at[0]) - fill * proxy->half[i],
                               vabs(crossing.at[1]) - fill * proxy->half[j]);
        cast_on_packet(lines, packet, &crossing, distance * cosine, strength);
    }
}

/* Whether a sphere's shadow can fall on the points. */
VINLINE bool is_in_the_way(const sight_lines *lines, const float center[3], float radius)
{
    vec3s way = glms_vec3_sub(sgi_v3(lines->source->position), lines->center);
    vec3s offset = glms_vec3_sub(sgi_v3(center), lines->center);
    float along = glm_clamp_zo(glms_vec3_dot(offset, way) / (glms_vec3_norm2(way) + 1e-30f));
    return glms_vec3_norm2(sgi_v3_madd(offset, way, -along)) <
           glm_pow2(radius + glms_vec3_norm(lines->half) + 2.0f * lines->source->widest);
}

/* ---- Walls ---- */

/* It is too short where that changes no shadow. */
VINLINE vfloat wall_distance(const sgi_flat_walls *walls, const sgi_flat_wall *wall,
                             const plane_crossing *crossing, vfloat visible)
{
    const vfloat *at = crossing->at;
    vfloat outside = {0}, within[2];
    vint cell[2];
    for (int i = 0; i < 2; i++) {
        outside = vmax(outside, vmax(-at[i], at[i] - wall->cells[i]));
        within[i] = vclamp(at[i], 0.0f, wall->cells[i] - 1e-3f);
        cell[i] = vto_int(within[i]);
        within[i] -= vto_float(cell[i]);
    }
    if (wall->first_cell == SGI_NONE ||
        !vany((crossing->weight * visible > 0.0f) &
              (outside * wall->cell_size < crossing->penumbra) & (cell[0] >= wall->holes[0][0]) &
              (cell[0] < wall->holes[0][1]) & (cell[1] >= wall->holes[1][0]) &
              (cell[1] < wall->holes[1][1])))
        return outside * wall->cell_size;
    vint words =
        vgather_int(walls->cells.at + wall->first_cell, cell[1] * (int)wall->cells[0] + cell[0]);
    vfloat top = vlerp(vto_float(words & 255), vto_float(words >> 8 & 255), within[0]);
    vfloat bottom = vlerp(vto_float(words >> 16 & 255), vto_float(words >> 24 & 255), within[0]);
    return (outside + vlerp(top, bottom, within[1]) * (1.0f / SGI_WALL_STEPS)) * wall->cell_size;
}

VINLINE void cast_wall(sight_lines *lines, const sgi_flat_walls *walls, uint32_t index,
                       uint32_t packets)
{
    const sgi_flat_wall *wall = &walls->walls.at[index];
    const sgi_wall_batch *batch = &walls->batches.at[index / SGI_BOX_BATCH];
    const uint32_t lane = index % SGI_BOX_BATCH;
    const shadow_plane plane = {
        sgi_v3(wall->origin),
        {{batch->normal[0][lane], batch->normal[1][lane], batch->normal[2][lane]}},
        {sgi_v3(wall->axes[0]), sgi_v3(wall->axes[1])},
        batch->thickness[lane]};
    float depth, strength = source_behind(lines->source, &plane, &depth);
    lines->last_wall = index;
    for (uint32_t left = strength > 0.0f ? packets : 0; left; left &= left - 1) {
        uint32_t packet = (uint32_t)__builtin_ctz(left);
        plane_crossing crossing;
        if (cross_plane(lines, packet, &plane, depth, &crossing))
            cast_on_packet(lines, packet, &crossing,
                           wall_distance(walls, wall, &crossing, lines->visible[packet]), strength);
    }
}

/* The pyramids from the source to the bundles' boxes. On each axis, the sides of one are at a place
 * when they have come that place, times these factors, of the way. */
typedef struct sight_cones {
    float per_low[3][BUNDLE_SLOTS], per_high[3][BUNDLE_SLOTS];
    float spreads[3][BUNDLE_SLOTS]; /* huge if the sides go opposite ways, and otherwise 0 */
} sight_cones;

VINLINE void aim_cones(const sight_lines *lines, sight_cones *restrict cones)
{
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < BUNDLE_SLOTS; i++) {
            const float low = lines->low[c][i] - lines->source->position[c];
            const float high = lines->high[c][i] - lines->source->position[c];
            cones->per_low[c][i] = 1.0f / (low > 0.0f ? low + 1e-6f : low - 1e-6f);
            cones->per_high[c][i] = 1.0f / (high < 0.0f ? high - 1e-6f : high + 1e-6f);
            cones->spreads[c][i] = ((low <= 0.0f) & (high >= 0.0f)) ? FLT_MAX : 0.0f;
        }
}

/* Widened by the penumbra, and measured from the source. */
typedef struct box_lanes {
    vfloat low[3], high[3];
} box_lanes;

VINLINE box_lanes load_boxes(const sgi_proxy_source *source, const sgi_box_batch *batch,
                             uint32_t lane)
{
    box_lanes boxes;
    VUNROLL
    for (int c = 0; c < 3; c++) {
        vfloat center = vload(batch->center[c] + lane) - source->position[c];
        vfloat half = vload(batch->half[c] + lane) + source->widest;
        boxes.low[c] = center - half;
        boxes.high[c] = center + half;
    }
    return boxes;
}

VINLINE vint cone_meets(const sight_cones *cones, uint32_t bundle, const box_lanes *boxes)
{
    vfloat enter = vsplat(0.0f), leave = vsplat(1.0f);
    VUNROLL
    for (int c = 0; c < 3; c++) {
        const vfloat a = boxes->high[c] * cones->per_low[c][bundle];
        const vfloat b = boxes->low[c] * cones->per_high[c][bundle];
        const vfloat last = vmax(a, b), spreads = vsplat(cones->spreads[c][bundle]);
        enter = vmax(enter, vmax(vmin(a, b), vmin(last, spreads)));
        leave = vmin(leave, vmax(last, spreads));
    }
    return enter < leave;
}

/* The planes of some walls, turned to face away from the source. */
typedef struct plane_lanes {
    vfloat normal[3], limit; /* a point is behind a wall if it is this far along the normal */
} plane_lanes;

VINLINE plane_lanes load_planes(const sgi_proxy_source *source, const sgi_wall_batch *batch,
                                uint32_t lane)
{
    const vvec3 normal = {vload(batch->normal[0] + lane), vload(batch->normal[1] + lane),
                          vload(batch->normal[2] + lane)};
    const vfloat offset = vload(batch->offset + lane), thickness = vload(batch->thickness + lane);
    const vfloat ahead = offset - vdot3(normal, vsplat3(source->position));
    return (plane_lanes){
        {vflip_sign(normal.x, ahead), vflip_sign(normal.y, ahead), vflip_sign(normal.z, ahead)},
        vselect(vabs(ahead) > thickness, vflip_sign(offset, ahead) + thickness, vsplat(FLT_MAX))};
}

VINLINE vint planes_part(const sight_lines *lines, uint32_t bundle, const plane_lanes *planes)
{
    vfloat farthest = {0};
    VUNROLL
    for (int c = 0; c < 3; c++)
        farthest += vmax(planes->normal[c] * lines->low[c][bundle],
                         planes->normal[c] * lines->high[c][bundle]);
    return farthest > planes->limit;
}

/* One vector of walls, from `first` on. */
static void cast_wall_lanes(sight_lines *lines, const sgi_flat_walls *walls,
                            const sight_cones *cones, uint32_t first)
{
    const sgi_wall_batch *batch = &walls->batches.at[first / SGI_BOX_BATCH];
    const box_lanes boxes = load_boxes(lines->source, &batch->boxes, first % SGI_BOX_BATCH);
    const plane_lanes planes = load_planes(lines->source, batch, first % SGI_BOX_BATCH);
    if (!vany(cone_meets(cones, ALL_POINTS, &boxes) & planes_part(lines, ALL_POINTS, &planes)))
        return;
    vint behind = {0};
    for (uint32_t left = lines->open; left;) {
        const uint32_t bundle = (uint32_t)__builtin_ctz(left) / BUNDLE_PACKETS;
        const uint32_t packets = ((1u << BUNDLE_PACKETS) - 1) << bundle * BUNDLE_PACKETS;
        behind |= cone_meets(cones, bundle, &boxes) & planes_part(lines, bundle, &planes) &
                  (int32_t)packets;
        left &= ~packets;
    }
    for (uint32_t found = vbits(behind != 0); found; found &= found - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(found);
        if (behind[lane] & lines->open)
            cast_wall(lines, walls, first + lane, behind[lane] & lines->open);
    }
}

/* `likely` is tried first, and becomes the wall that hides the source, if one does. */
static void cast_walls(sight_lines *lines, const sgi_flat_walls *walls, uint16_t *likely)
{
    sight_cones cones;
    aim_cones(lines, &cones);
    const uint32_t tried = *likely / LANES * LANES, batches = walls->batches.count;
    if (tried < walls->walls.count)
        cast_wall_lanes(lines, walls, &cones, tried);
    for (uint32_t first = 0; first < batches && lines->open; first += LANES) {
        const box_lanes bounds = load_boxes(lines->source, &walls->bounds.at[first / SGI_BOX_BATCH],
                                            first % SGI_BOX_BATCH);
        const vint used = vlane_index() < (int32_t)(batches - first);
        for (uint32_t found = vbits(cone_meets(&cones, ALL_POINTS, &bounds) & used);
             found && lines->open; found &= found - 1) {
            const uint32_t start = (first + (uint32_t)__builtin_ctz(found)) * SGI_BOX_BATCH;
            for (uint32_t wall = start; wall < start + SGI_BOX_BATCH; wall += LANES)
                if (wall != tried)
                    cast_wall_lanes(lines, walls, &cones, wall);
        }
    }
    *likely = lines->open ? UINT16_MAX : (uint16_t)lines->last_wall;
}

#endif
