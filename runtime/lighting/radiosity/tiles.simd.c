/* Draws a tile of a light's view, and hands its flux to the surfels.
 *
 * The tree of faces is walked from front to back, and a box that the samples' depths already hide
 * is passed over (Greene, Kass and Miller 1993, "Hierarchical Z-Buffer Visibility"). A second pass
 * over the faces that were drawn finds each sample's surfel. Faces that lie in one another all get
 * the light, since the bake's rays may have ended in any of them. */
#include "base/lanes_punctual.h"
#include "lighting/radiosity/tile_faces.h"

/* A tile is split until samples are at most this share of the surfels' spacing apart: the widest
 * that leaves none of a surfel that faces the light without one. */
static const float WIDEST_STEP = 0.5f;

/* A sample has passed a slit if it ends this many steps behind those on both sides, which are this
 * many samples away. No surface is so steep on both sides but one that the light only skims. */
static const float SLIT_DEPTH = 8.0f;
enum { SLIT_REACH = 2 };

#define FOR_EACH_SPAN(column, row, low, high) \
    for (uint32_t row = (low)[1]; row <= (high)[1]; row++) \
        for (uint32_t column = (low)[0] & -LANES; column <= (high)[0]; column += LANES)

static const uint8_t FIRST[2] = {0, 0}, LAST[2] = {SIDE - 1, SIDE - 1};

/* ---- Drawing ---- */

static void find_farthest(sgi_flux_map *map)
{
    vfloat least = vload(map->nearness);
    for (int i = LANES; i < SGI_FLUX_TILE_SAMPLES; i += LANES)
        least = vmin(vload(map->nearness + i), least);
    map->farthest = vleast(least);
}

/* A sample starts at the lamp's range. One that carries nothing starts in front of everything. */
static void clear_tile(sgi_flux_map *map)
{
    const sgi_punctual *light = &map->lamp.light;
    const sgi_flux_tile *tile = &map->tile;
    vvec3 toward = to_view(&map->view, vsplat3(light->toward));
    float inverse_range = sqrtf(light->inverse_range2);
    FOR_EACH_SPAN (column, row, FIRST, LAST) {
        vfloat flux = vsplat(tile->step * tile->step), nearness = vsplat(-FLT_MAX);
        if (!light->directional) {
            vvec3 ray = {from_tile(tile, 0, (float)column) + vto_float(vlane_index()) * tile->step,
                         vsplat(from_tile(tile, 1, (float)row)), vsplat(1.0f)};
            vfloat length = vsqrt(vdot3(ray, ray)), inverse = 1.0f / length;
            flux *=
                inverse * inverse * inverse * cone_falloff(light, -vdot3(ray, toward) * inverse);
            nearness = vselect(flux > 0.0f, length * inverse_range, vsplat(FLT_MAX));
        }
        vstore(map->flux + row * SIDE + column, flux);
        vstore(map->nearness + row * SIDE + column, nearness);
    }
    map->drawn_count = map->work = 0;
    find_farthest(map);
}

/* Whether the samples lie too far apart for surfels of a spacing, at a nearness. */
VINLINE vint is_coarse(const sgi_flux_map *map, vfloat spacing, vfloat nearness)
{
    if (!map->tile.splits_left)
        return (vint){0};
    return WIDEST_STEP * (map->lamp.light.directional ? spacing : spacing * nearness) <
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
        if (vany((vload(map->nearness + row * SIDE + column) <= spans->nearest[i]) &
                 (at >= (int)low[0]) & (at <= (int)high[0])))
            return false;
    }
    return true;
}

VINLINE const sgi_micropatch_grid *grid_of(const sgi_flux_map *map, const sgi_drawn_face *face)
{
    return &map->faces->map.grids[face->face >> SGI_FACE_FLAG_BITS];
}

/* Returns whether no sample lies in front of it somewhere. */
VINLINE bool draw_face(sgi_flux_map *map, const sgi_drawn_face *face)
{
    const sgi_micropatch_grid *grid = grid_of(map, face);
    uint32_t mask =
        face->face & SGI_FACE_MASKED ? SGI_MIN(grid->first[0], grid->first[1]) : SGI_NONE;
    bool blocks = map->lamp.casts_shadows && !(face->face & SGI_FACE_SHADOWLESS);
    vint seen = {0}, inner;
    FOR_EACH_SPAN (column, row, face->low, face->high) {
        face_samples at = sample_face(face, column, row);
        float *stored = map->nearness + row * SIDE + column;
        at.inside &= at.nearness * face->tie_scale + face->tie_offset >= vload(stored);
        if (mask != SGI_NONE && vany(at.inside))
            at.inside &=
                is_solid(face, owners_at(face, grid, map->faces->map.owners + mask, &at, &inner),
                         column, row);
        seen |= at.inside;
        if (blocks)
            vstore(stored, vselect(at.inside, vmax(at.nearness, vload(stored)), vload(stored)));
    }
    return vany(seen);
}

VINLINE void take_face(const sgi_flux_map *map, const face_lanes *all, const span_lanes *spans,
                       int i, sgi_drawn_face *face)
{
    for (int k = 0; k < 3; k++) {
        for (int corner = 0; corner < 3; corner++)
            face->weights[corner][k] = all->weights[corner][k][i];
        face->slack[k] = all->slack[k][i];
        face->nearness[k] = all->nearness[k][i];
    }
    for (int axis = 0; axis < 2; axis++) {
        face->low[axis] = (uint8_t)spans->low[axis][i];
        face->high[axis] = (uint8_t)spans->high[axis][i];
    }
    face->least = all->least[i];
    face->most = all->extent.nearest[i];
    face->tie_scale = map->lamp.light.directional ? 1.0f : 1.0f + all->tie[i];
    face->tie_offset = map->lamp.light.directional ? all->tie[i] : 0.0f;
    face->back = !all->back[i] != !(face->face & SGI_FACE_MIRRORED);
}

/* Of `lanes`, those that are not a part of the lamp. */
static uint32_t without_lamp(const sgi_flux_map *map, const uint32_t *faces, const vvec3 p[3],
                             uint32_t lanes)
{
    vfloat reach2 = vmax(vmax(vdot3(p[0], p[0]), vdot3(p[1], p[1])), vdot3(p[2], p[2]));
    uint32_t within = lanes & vbits(reach2 <= map->lamp.radius * map->lamp.radius);
    for (; within; within &= within - 1)
        if (sgi_static_face_is_lamp(map->faces, faces[__builtin_ctz(within)] >> SGI_FACE_FLAG_BITS,
                                    map->view.origin, map->lamp.radius))
            lanes -= within & -within;
    return lanes;
}

/* False: the tile must be split. */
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
    vint wanted = bound_faces(map, p, error, &all);
    wanted &= holds_sample(&all.extent) | is_coarse(map, spacing, all.extent.nearest);
    if (!vany(wanted))
        return true;
    wanted &= set_up_faces(map, p, error, &all);
    vint coarse = is_coarse(map, spacing, all.extent.nearest);
    span_lanes spans;
    store_spans(&all.extent, coarse, 0, &spans);
    vfloat tied =
        all.extent.nearest + (map->lamp.light.directional ? all.tie : all.tie * all.extent.nearest);
    uint32_t left = vbits(wanted & (tied >= map->farthest));
    if (map->lamp.radius > 0.0f)
        left = without_lamp(map, leaf->faces + lane, p, left);
    for (; left; left &= left - 1, map->work++) {
        int i = __builtin_ctz(left);
        bool is_full = map->drawn_count == SGI_FLUX_TILE_FACES - 1;
        if (coarse[i] ? !is_hidden(map, &spans, i) : is_full && map->tile.splits_left)
            return false;
        sgi_drawn_face *face = &map->drawn[map->drawn_count];
        face->face = leaf->faces[lane + i];
        face->spacing = spacing[i];
        take_face(map, &all, &spans, i, face);
        map->drawn_count += draw_face(map, face) && !is_full;
    }
    return true;
}

static bool draw_leaf(sgi_flux_map *map, const sgi_face_leaf *leaf)
{
    uint32_t before = map->drawn_count;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES)
        if (!draw_lanes(map, leaf, lane))
            return false;
    if (map->drawn_count != before)
        find_farthest(map);
    return true;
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
    }
    for (uint32_t i = 0; i < count && spans.nearest[order[i]] >= map->farthest; i++, map->work++) {
        uint32_t child = node->children[order[i]];
        if (is_hidden(map, &spans, order[i]))
            continue;
        if (!(child & SGI_TREE_LEAF ? draw_leaf(map, &map->tree->leaves.at[child - SGI_TREE_LEAF])
                                    : draw_node(map, &map->tree->nodes.at[child])))
            return false;
    }
    return true;
}

/* A face that slants away from a lamp can be too coarse at its far end alone. */
static bool has_coarse_end(const sgi_flux_map *map, const sgi_drawn_face *face)
{
    vfloat spacing = vsplat(face->spacing);
    if (!vany(is_coarse(map, spacing, vsplat(fmaxf(face->least, map->farthest)))))
        return false;
    FOR_EACH_SPAN (column, row, face->low, face->high) {
        face_samples at = sample_face(face, column, row);
        if (vany(at.inside & (at.nearness >= vload(map->nearness + row * SIDE + column)) &
                 is_coarse(map, spacing, at.nearness)))
            return true;
    }
    return false;
}

static bool draw(sgi_flux_map *map)
{
    clear_tile(map);
    if (map->farthest < FLT_MAX && !draw_node(map, map->tree->nodes.at))
        return false;
    for (uint32_t i = 0; i < map->drawn_count; i++)
        if (has_coarse_end(map, &map->drawn[i]))
            return false;
    return true;
}

/* ---- Slits ---- */

static bool has_slit(const sgi_flux_map *map)
{
    /* Beyond the tile, as beyond the last face, a sample is taken to go on for ever. */
    enum { WIDE = SIDE + 2 * SLIT_REACH };
    float wide[WIDE * WIDE], depth = SLIT_DEPTH * map->tile.step;
    bool parallel = map->lamp.light.directional;
    for (int i = 0; i < WIDE * WIDE; i++)
        wide[i] = -FLT_MAX;
    for (int row = 0; row < SIDE; row++)
        memcpy(&wide[(row + SLIT_REACH) * WIDE + SLIT_REACH], map->nearness + row * SIDE,
               SIDE * sizeof *wide);
    vint found = {0};
    FOR_EACH_SPAN (column, row, FIRST, LAST) {
        const float *at = &wide[(row + SLIT_REACH) * WIDE + column + SLIT_REACH];
        vfloat own = vload(at), limit = parallel ? own + depth : own * (1.0f + depth);
        vfloat sides = vmax(vmin(vload(at - SLIT_REACH), vload(at + SLIT_REACH)),
                            vmin(vload(at - SLIT_REACH * WIDE), vload(at + SLIT_REACH * WIDE)));
        found |= (sides > limit) & (sides < FLT_MAX) & (own > (parallel ? -FLT_MAX : 0.0f));
    }
    return vany(found);
}

/* ---- Depositing ---- */

/* Where the samples of a span lie at a nearness, from the view's origin. */
VINLINE vvec3 points_at(const sgi_flux_map *map, vfloat column, uint32_t row, vfloat nearness)
{
    const vec3s *axes = map->view.axes;
    vec3s start = sgi_v3_madd(glms_vec3_scale(axes[0], from_tile(&map->tile, 0, 0.0f)), axes[1],
                              from_tile(&map->tile, 1, (float)row));
    vvec3 across = vmadd3(vsplat3(start.raw), vsplat3(axes[0].raw), column * map->tile.step);
    return map->lamp.light.directional
               ? vmadd3(across, vsplat3(axes[2].raw), -nearness)
               : vscale3(vadd3(across, vsplat3(axes[2].raw)), 1.0f / nearness);
}

static void note_first(sgi_flux_map *map, const sgi_drawn_face *face, uint32_t surfel,
                       const vvec3 *points, int i, bool is_under)
{
    /* Back along the ray, twice as far as a tie reaches, is clear of every face that it met. */
    sgi_landing *landing = &map->landings[surfel];
    vec3s point = {{points->x[i], points->y[i], points->z[i]}};
    point = sgi_v3_madd(glms_vec3_divs(point, face->tie_scale * face->tie_scale), map->view.axes[2],
                        -2.0f * face->tie_offset);
    sgi_v3_store(landing->witness, point);
    landing->state = is_under ? SGI_LANDED_UNDER : 0;
    map->touched[surfel / SGI_BATCH] |= (uint16_t)(1u << surfel % SGI_BATCH);
}

VINLINE void deposit_span(sgi_flux_map *map, const sgi_drawn_face *face, uint32_t column,
                          uint32_t row)
{
    face_samples at = sample_face(face, column, row);
    vfloat stored = vload(map->nearness + row * SIDE + column);
    at.inside &= at.nearness * face->tie_scale + face->tie_offset >= stored;
    if (!vany(at.inside))
        return;
    const sgi_micropatch_grid *grid = grid_of(map, face);
    vint sure, under = at.nearness < stored;
    vint owners =
        owners_at(face, grid, map->faces->map.owners + grid->first[face->back], &at, &sure);
    if (face->face & SGI_FACE_MASKED)
        at.inside &= is_solid(face, owners, column, row);
    vvec3 points = points_at(map, at.column, row, at.nearness);
    vfloat flux = vload(map->flux + row * SIDE + column);
    sure &= (owners >= 0) & ~under;
    if (!map->lamp.light.directional) {
        /* A lantern that is smaller than a micropatch may stand on one without crossing it. */
        vfloat distance2 = vdot3(points, points);
        sure &= distance2 > face->spacing * face->spacing;
        flux *= range_window(&map->lamp.light, distance2);
    }
    owners &= SGI_NO_OWNER;
    _Alignas(64) uint32_t surfels[LANES], states[LANES];
    sgi_rgb sums[LANES];
    vstore_int(surfels, owners);
    vstore_int(states, sure & SGI_LANDED_SURE);
    vstore_colors(sums, vscale3(points, flux), (vint)flux);
    for (uint32_t left = vbits(at.inside & (owners != SGI_NO_OWNER) & (flux > 0.0f)); left;
         left &= left - 1) {
        int i = __builtin_ctz(left);
        sgi_landing *landing = &map->landings[surfels[i]];
        if (!landing->state)
            note_first(map, face, surfels[i], &points, i, under[i]);
        sgi_rgb sum;
        memcpy(&sum, landing, sizeof sum);
        sum += sums[i];
        memcpy(landing, &sum, sizeof sum);
        landing->state = (landing->state + SGI_LANDED_SAMPLE) | states[i];
    }
}

static void deposit(sgi_flux_map *map)
{
    for (uint32_t i = 0; i < map->drawn_count; i++) {
        const sgi_drawn_face face = map->drawn[i];
        if (grid_of(map, &face)->first[face.back] != SGI_NONE)
            FOR_EACH_SPAN (column, row, face.low, face.high)
                deposit_span(map, &face, column, row);
    }
}

const sgi_flux_tile_kernels SGI_KERNEL(sgi_flux_tiles) = {draw, has_slit, deposit};
