/* Draws a tile of a light's view. The tree of faces is walked from front to back, and a box that
 * the samples' depths already hide is passed over (Greene, Kass and Miller 1993, "Hierarchical
 * Z-Buffer Visibility"). A large face has a sample in each lane, and small ones are drawn side by
 * side.
 *
 * Faces that lie in one another all get a hit, since the bake's rays may have ended in any. */
#include "base/lanes_punctual.h"
#include "lighting/radiosity/tile_faces.h"

/* Faces of up to this many samples on a side are small: one lane then wastes less than a row. */
enum { SMALL_FACE = 4 };

#define FOR_EACH_SPAN(column, row, low, high) \
    for (uint32_t row = (low)[1]; row <= (high)[1]; row++) \
        for (uint32_t column = (low)[0] & -LANES; column <= (high)[0]; column += LANES)

static const uint8_t FIRST[2] = {0, 0}, LAST[2] = {SIDE - 1, SIDE - 1};

static void find_farthest(sgi_flux_map *map)
{
    vfloat least = vload(map->hits.nearness);
    for (int i = LANES; i < SGI_FLUX_TILE_SAMPLES; i += LANES)
        least = vmin(vload(map->hits.nearness + i), least);
    map->farthest = vleast(least);
}

/* A sample starts at the lamp's range. One that carries nothing starts in front of everything. */
static void clear_tile(sgi_flux_map *map)
{
    const sgi_punctual *light = &map->lamp.light;
    const sgi_flux_tile *tile = &map->tile;
    vvec3 toward = to_view(&map->view, vsplat3(light->toward));
    float inverse_range = sqrtf(light->inverse_range2);
    inverse_range /= 1.0f + inverse_range * glms_vec3_distance(map->view.origin, map->origin);
    FOR_EACH_SPAN (column, row, FIRST, LAST) {
        vfloat flux = vsplat(tile->step * tile->step), nearness = vsplat(-FLT_MAX);
        if (!light->directional) {
            vvec3 ray = {sgi_tile_place(tile, 0, (float)column) +
                             vto_float(vlane_index()) * tile->step,
                         vsplat(sgi_tile_place(tile, 1, (float)row)), vsplat(1.0f)};
            vfloat length = vsqrt(vdot3(ray, ray)), inverse = 1.0f / length;
            vfloat cosine = -vdot3(ray, toward) * inverse;
            flux *= inverse * inverse * inverse *
                    (light->area ? vmax(cosine, vsplat(0.0f)) * map->source_share
                                 : cone_falloff(light, cosine));
            nearness = vselect(flux > 0.0f, length * inverse_range, vsplat(FLT_MAX));
        }
        vstore(map->flux + row * SIDE + column, flux);
        vstore(map->hits.nearness + row * SIDE + column, nearness);
    }
    memset(map->hits.faces, 0xff, SGI_FLUX_TILE_SAMPLES * sizeof *map->hits.faces);
    map->hits.count = SGI_FLUX_TILE_SAMPLES;
    map->work = 0;
    find_farthest(map);
}

/* Whether the samples lie too far apart for surfels of a spacing, at a nearness. */
VINLINE vint is_coarse(const sgi_flux_map *map, vfloat spacing, vfloat nearness)
{
    if (!map->tile.splits_left)
        return (vint){0};
    return map->widest_step * (map->lamp.light.directional ? spacing : spacing * nearness) <
           map->tile.step;
}

/* The columns and rows of an extent, in each of SGI_BATCH lanes. */
typedef struct span_lanes {
    _Alignas(64) int32_t low[2][SGI_BATCH];
    int32_t high[2][SGI_BATCH];
    float nearest[SGI_BATCH];
} span_lanes;

/* Those that it holds, or where it is `coarse` those around it, since it may lie between them. */
VINLINE void store_spans(const extent_lanes *extent, vint coarse, uint32_t lane, span_lanes *spans)
{
    for (int axis = 0; axis < 2; axis++) {
        vfloat low = -vfloor(-vclamp(extent->low[axis], 0.0f, SIDE - 1));
        vfloat high = vfloor(vclamp(extent->high[axis], 0.0f, SIDE - 1));
        vstore_int(spans->low[axis] + lane, vmax_int(vto_int(low) + coarse, (vint){0}));
        vstore_int(spans->high[axis] + lane,
                   vmin_int(vto_int(high) - coarse, vsplat_int(SIDE - 1)));
    }
    vstore(spans->nearest + lane, extent->nearest);
}

VINLINE bool is_hidden(const sgi_flux_map *map, const span_lanes *spans, uint32_t i)
{
    const uint32_t low[2] = {spans->low[0][i], spans->low[1][i]};
    const uint32_t high[2] = {spans->high[0][i], spans->high[1][i]};
    FOR_EACH_SPAN (column, row, low, high) {
        vint at = vlane_index() + (int)column;
        if (vany((vload(map->hits.nearness + row * SIDE + column) <= spans->nearest[i]) &
                 (at >= (int)low[0]) & (at <= (int)high[0])))
            return false;
    }
    return true;
}

/* An alpha mask lets each micropatch's share of the samples through, in an even pattern: the R2
 * sequence of Roberts 2018, shifted for each face so that layers of leaves add up. */
static bool is_solid(const sgi_flux_map *map, uint32_t face, uint32_t sample, float apex,
                     float next)
{
    const uint32_t steps[3] = {0xc13fa9a9u, 0x91e10da5u, 0x9e3779b9u};
    const sgi_micropatch_grid *grid = &map->faces->map.grids[face >> SGI_FACE_FLAG_BITS];
    uint32_t first = SGI_MIN(grid->first[0], grid->first[1]);
    if (first == SGI_NONE)
        return true;
    uint32_t owner = map->faces->map.owners[first + sgi_grid_patch(grid, apex, next)];
    uint32_t pattern = sample % SIDE * steps[0] + sample / SIDE * steps[1] + face * steps[2];
    return pattern / (UINT32_MAX / SGI_OWNER_ALL_CLEAR + 1) >= sgi_owner_clear(owner);
}

/* And not only on the margin by which its face was widened. */
static bool is_inside(float apex, float next)
{
    return apex >= 0.0f && next >= 0.0f && apex + next <= 1.0f;
}

/* Each lane may have a face of its own. Neighbours overlap by their margins, so only hits inside
 * both faces make a tie. A hit for which the list has no room gets no light. */
static void add_hits(sgi_flux_map *map, const hit_lanes *found, uint32_t lanes)
{
    sgi_tile_hits *hits = &map->hits;
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        uint32_t sample = found->sample[i], face = found->face[i], at = hits->count;
        if (found->front[i] < hits->nearness[sample] ||
            (face & SGI_FACE_MASKED &&
             !is_solid(map, face, sample, found->apex[i], found->next[i])))
            continue;
        bool blocks = map->lamp.casts_shadows && !(face & SGI_FACE_SHADOWLESS);
        bool ends = blocks && found->nearness[i] > hits->nearness[sample];
        bool inside = is_inside(found->apex[i], found->next[i]);
        bool ties = inside && hits->faces[sample] != SGI_NONE &&
                    hits->front[sample] >= found->nearness[i] &&
                    is_inside(hits->apex[sample], hits->next[sample]);
        if (!ends && !(blocks ? ties : inside))
            continue;
        if (!ends || ties) {
            hits->samples[at] = sample;
            hits->count += at < SGI_FLUX_TILE_HITS - 1;
        }
        if (ends && ties) {
            hits->nearness[at] = hits->nearness[sample];
            hits->front[at] = hits->front[sample];
            hits->apex[at] = hits->apex[sample];
            hits->next[at] = hits->next[sample];
            hits->faces[at] = hits->faces[sample];
        }
        at = ends ? sample : at;
        hits->nearness[at] = found->nearness[i];
        hits->front[at] = found->front[i];
        hits->apex[at] = found->apex[i];
        hits->next[at] = found->next[i];
        hits->faces[at] = face;
    }
}

static void draw_small_faces(sgi_flux_map *map, const face_lanes *faces, const span_lanes *spans,
                             vint small)
{
    vfloat first = vto_float(vload_int(spans->low[0])), last = vto_float(vload_int(spans->high[0]));
    vfloat last_row = vto_float(vload_int(spans->high[1]));
    for (vfloat row = vto_float(vload_int(spans->low[1])); vany(small &= row <= last_row);
         row += 1.0f) {
        vint within = small;
        for (vfloat column = first; vany(within &= column <= last); column += 1.0f) {
            uint32_t covered = vbits(within & covers(faces, column, row));
            if (covered) {
                hit_lanes found = hits_at(faces, column, row);
                add_hits(map, &found, covered);
            }
        }
    }
}

VINLINE void store_where(void *to, vint mask, vfloat value)
{
    vstore_int(to, vselect_int(mask, (vint)value, vload_int(to)));
}

static void draw_large_face(sgi_flux_map *map, const face_lanes *all, const span_lanes *spans,
                            int i)
{
    sgi_tile_hits *hits = &map->hits;
    const face_lanes face = spread_face(all, i);
    bool is_plain =
        map->lamp.casts_shadows && !(all->face[i] & (SGI_FACE_MASKED | SGI_FACE_SHADOWLESS));
    for (int first = spans->low[0][i] & -LANES; first <= spans->high[0][i]; first += LANES) {
        vint index = vlane_index() + first;
        vint within = (index >= spans->low[0][i]) & (index <= spans->high[0][i]);
        vfloat column = vto_float(index), row = vsplat((float)spans->low[1][i]);
        for (int at = spans->low[1][i] * SIDE + first; at < (spans->high[1][i] + 1) * SIDE;
             at += SIDE, row += 1.0f) {
            vfloat stored = vload(hits->nearness + at);
            vint seen =
                within & covers(&face, column, row) &
                (plane_at(face.nearness, column, row) * face.tie_scale + face.tie_offset >= stored);
            if (!vany(seen))
                continue;
            hit_lanes found = hits_at(&face, column, row);
            vint ends =
                is_plain ? seen & (2.0f * found.nearness - found.front > stored) : (vint){0};
            store_where(hits->nearness + at, ends, found.nearness);
            store_where(hits->front + at, ends, found.front);
            store_where(hits->apex + at, ends, found.apex);
            store_where(hits->next + at, ends, found.next);
            store_where(hits->faces + at, ends, (vfloat)found.face);
            if (vany(seen & ~ends)) {
                const hit_lanes others = found;
                add_hits(map, &others, vbits(seen & ~ends));
            }
        }
    }
    map->work++;
}

/* Of `lanes`, those that are not a part of the lamp. */
static vint without_lamp(const sgi_flux_map *map, const uint32_t *faces, const vvec3 p[3],
                         vint lanes)
{
    vfloat reach2 = vmax(vmax(vdot3(p[0], p[0]), vdot3(p[1], p[1])), vdot3(p[2], p[2]));
    float radius = map->lamp.radius + glms_vec3_distance(map->view.origin, map->origin);
    uint32_t within = vbits(lanes & (reach2 <= radius * radius));
    for (; within; within &= within - 1)
        if (sgi_static_face_is_lamp(map->faces, faces[__builtin_ctz(within)] >> SGI_FACE_FLAG_BITS,
                                    map->origin, map->lamp.radius))
            lanes[__builtin_ctz(within)] = 0;
    return lanes;
}

/* Faces that are too fine for the samples are not drawn. False: one of them is not hidden. */
static bool draw_lanes(sgi_flux_map *map, const sgi_face_leaf *leaf, uint32_t lane)
{
    vvec3 p[3], origin = vsplat3(map->view.origin.raw);
    vfloat size = {0};
    VUNROLL
    for (int i = 0; i < 3; i++) {
        vvec3 corner = vload_planes(leaf->corners[i], lane);
        size = vmax(sum_of_sizes(corner), size);
        p[i] = to_view(&map->view, vsub3(corner, origin));
    }
    vfloat error = 0.5f * SGI_ROUNDING * (size + sum_of_sizes(origin));
    vfloat spacing = vload(leaf->spacing + lane);
    face_lanes all;
    extent_lanes extent;
    vint wanted = bound_faces(map, p, error, &extent, &all);
    wanted &= holds_sample(&extent) | is_coarse(map, spacing, extent.nearest);
    if (!vany(wanted))
        return true;
    all.face = vload_int(leaf->faces + lane);
    wanted &= set_up_faces(map, p, error, &all);
    extent.nearest = all.most * all.tie_scale + all.tie_offset;
    wanted &= extent.nearest >= map->farthest;
    if (map->lamp.radius > 0.0f)
        wanted = without_lamp(map, leaf->faces + lane, p, wanted);
    vint coarse = wanted & is_coarse(map, spacing, extent.nearest);
    span_lanes spans;
    store_spans(&extent, coarse, 0, &spans);
    vint small = vmax_int(vload_int(spans.high[0]) - vload_int(spans.low[0]),
                          vload_int(spans.high[1]) - vload_int(spans.low[1])) < SMALL_FACE;
    draw_small_faces(map, &all, &spans, wanted & ~coarse & small);
    for (uint32_t left = vbits(wanted & ~coarse & ~small); left; left &= left - 1)
        draw_large_face(map, &all, &spans, __builtin_ctz(left));
    for (uint32_t left = vbits(coarse); left; left &= left - 1)
        if (!is_hidden(map, &spans, (uint32_t)__builtin_ctz(left)))
            return false;
    return true;
}

static bool draw_leaf(sgi_flux_map *map, const sgi_face_leaf *leaf)
{
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES)
        if (!draw_lanes(map, leaf, lane))
            return false;
    return map->hits.count < SGI_FLUX_TILE_HITS - 1 || !map->tile.splits_left;
}

/* Whether boxes reach inside the four planes through the lamp and the tile's sides. */
VINLINE vint in_frustum(const sgi_flux_map *map, vvec3 center, vvec3 extent)
{
    vint inside = ~(vint){0};
    for (int side = 0; side < 4; side++) {
        float at = map->tile.corner[side / 2] + (float)(side % 2 * SIDE) * map->tile.step;
        vec3s normal = sgi_v3_madd(map->view.axes[side / 2], map->view.axes[2], -at);
        vfloat height = vdot3(center, vsplat3(normal.raw));
        inside &=
            (side % 2 ? height : -height) <= vdot3(extent, vsplat3(glms_vec3_abs(normal).raw));
    }
    return inside;
}

/* Returns a bit for each child that may matter to the tile. */
VINLINE uint32_t bound_children(const sgi_flux_map *map, const sgi_face_node *node, uint32_t lane,
                                span_lanes *spans)
{
    vvec3 offset = vsub3(vload_planes(node->center, lane), vsplat3(map->view.origin.raw));
    vvec3 size = vload_planes(node->extent, lane), seen = to_view(&map->view, offset);
    vfloat center[3] = {seen.x, seen.y, seen.z}, reach[3];
    for (int axis = 0; axis < 3; axis++)
        reach[axis] = vdot3(size, vsplat3(glms_vec3_abs(map->view.axes[axis]).raw));
    vint wanted = vload_int(node->children + lane) != -1;
    extent_lanes extent = {.nearest = reach[2] - center[2]};
    vfloat near_scale = vsplat(1.0f), far_scale = near_scale;
    if (!map->lamp.light.directional) {
        wanted &= (center[2] + reach[2] > 0.0f) & in_frustum(map, offset, size);
        extent.nearest = near_scale = 1.0f / vmax(center[2] - reach[2], vsplat(LEAST_DEPTH));
        far_scale = 1.0f / vmax(center[2] + reach[2], vsplat(LEAST_DEPTH));
    }
    for (int axis = 0; axis < 2; axis++) {
        vfloat low = center[axis] - reach[axis], high = center[axis] + reach[axis];
        extent.low[axis] = to_tile(&map->tile, axis, vmin(low * near_scale, low * far_scale));
        extent.high[axis] = to_tile(&map->tile, axis, vmax(high * near_scale, high * far_scale));
    }
    vint coarse = is_coarse(map, vload(node->spacing + lane), extent.nearest);
    store_spans(&extent, coarse, lane, spans);
    return vbits(wanted & overlaps_tile(&extent) & (coarse | holds_sample(&extent)) &
                 (extent.nearest >= map->farthest));
}

VINLINE void prefetch_child(const sgi_face_tree *tree, uint32_t child)
{
    const char *bytes = child & SGI_TREE_LEAF
                            ? (const char *)&tree->leaves.at[child - SGI_TREE_LEAF]
                            : (const char *)&tree->nodes.at[child];
    for (size_t at = 0; at < sizeof(sgi_face_node); at += 64)
        __builtin_prefetch(bytes + at);
}

static bool draw_node(sgi_flux_map *map, const sgi_face_node *node)
{
    span_lanes spans;
    uint32_t order[SGI_BATCH], count = 0, wanted = 0;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES)
        wanted |= bound_children(map, node, lane, &spans) << lane;
    for (; wanted; wanted &= wanted - 1) {
        uint32_t child = (uint32_t)__builtin_ctz(wanted), at = count++;
        for (; at && spans.nearest[order[at - 1]] < spans.nearest[child]; at--)
            order[at] = order[at - 1];
        order[at] = child;
        prefetch_child(map->tree, node->children[child]);
    }
    for (uint32_t i = 0; i < count && spans.nearest[order[i]] >= map->farthest; i++, map->work++) {
        uint32_t child = node->children[order[i]];
        if (is_hidden(map, &spans, order[i]))
            continue;
        if (!(child & SGI_TREE_LEAF ? draw_leaf(map, &map->tree->leaves.at[child - SGI_TREE_LEAF])
                                    : draw_node(map, &map->tree->nodes.at[child])))
            return false;
    }
    find_farthest(map);
    return true;
}

/* A face that slants away from a lamp can be too fine for the samples at its far end alone. */
static bool has_coarse_end(const sgi_flux_map *map)
{
    const sgi_tile_hits *hits = &map->hits;
    for (uint32_t i = 0; i < hits->count; i += LANES) {
        vint faces = vload_int(hits->faces + i), met = faces != -1;
        vint words = (met & faces) >> SGI_FACE_FLAG_BITS << 2;
        if (vany(met) && vany(met & is_coarse(map, vgather(&map->faces->map.grids->spacing, words),
                                              vload(hits->nearness + i))))
            return true;
    }
    return false;
}

bool SGI_KERNEL(sgi_tile_draw)(sgi_flux_map *map)
{
    clear_tile(map);
    if (map->farthest < FLT_MAX && !draw_node(map, map->tree->nodes.at))
        return false;
    for (uint32_t i = map->hits.count; i % LANES; i++)
        map->hits.faces[i] = SGI_NONE;
    return map->lamp.light.directional || !has_coarse_end(map);
}
