/* Soft shadows, from a map that is drawn from the centre of the light's source. A penumbra is as
 * wide as its caster is far from the point (Fernando, "Percentage-Closer Soft Shadows", 2005). Here
 * no one width is chosen. Casters are sorted into bands by their own, and each band is filtered at
 * its scale, so a sharp shadow stays sharp where a wide one crosses it.
 *
 * The map does not show what is under a caster. So the light is kept in two parts: that which
 * passes all the narrower bands, and that which is covered by a wider one, and not yet known. A
 * band takes its share of the first, and gives light to the second only where it sees through to
 * the point's own depth. That last step could bring light through a wall that the map sees edge on,
 * so it is checked against a map that is drawn from that side of the source. */
#include "render/shadow_maps/bands.h"
#include "render/shadow_maps/visibility.h"

/* The faintest and strongest share of the filter is cut off, since a disc's image has no tails. */
#define PENUMBRA_TAIL 0.04f

/* A caster this share of the way to the one right over the point, or more, is no sign of light,
 * even in the plane of the point's own surface. It stops being one from half as far. */
#define NO_SIGN_OF_LIGHT 0.4f

/* Seen from the rim, a face is beside the point if it is less than this share of that way up. One
 * that runs along the light may be a wall that reaches the caster, and gets the second share. Each
 * stops counting over the third. */
#define BESIDE_ANY 0.4f
#define BESIDE_STEEP 0.8f
#define BESIDE_FADE 0.15f

/* A face runs along the light if, seen from the rim, it rises by more than this: see GENTLE_SLOPE.
 */
#define STEEP_SLOPE 0.25f

/* A rim map is read in texels of about this share of the penumbra's radius. */
#define RIM_TEXEL 0.25f

/* A caster counts as shared by two bands from when the wider has about one part in this many. */
#define SPLIT_ONSET 8.0f

enum { SIDES = 4 }; /* of a point in a map: +x, -x, +y, -y */

/* ---- Band 0 ---- */

typedef struct sharp_shadow {
    vfloat visibility;
    vfloat height; /* in the level's depths, from the point up to what hides it */
    vfloat slope;  /* of that, over a texel; only where it is asked for */
} sharp_shadow;

/* texels_a_depth, with a level in each lane. */
VINLINE vfloat spread_in(const sgi_shadow_view *map, vint level)
{
    return texels_a_depth(map, 0) * (map->directional ? vsplat(1.0f) : vpower_of_two(-level));
}

/* A harmonic mean, so that the nearest casters count most. `least` is a height that is too small to
 * matter. */
VINLINE vfloat height_in_page(const sgi_shadow_page *page, const page_place *at,
                              const shadow_plane *plane, vfloat least)
{
    vvec3 point = {at->x - vto_float(at->column), at->y - vto_float(at->row), at->depth};
    uint32_t index[LANES];
    vstore_indices(index, first_tap(at->column, at->row));
    shadow_taps taps;
    read_depths(page, index, point, plane, &taps);
    vfloat across[4], down[4], weights = {0}, inverses = vsplat(FLT_MIN);
    spline_weights(point.x, across);
    spline_weights(point.y, down);
    for (int y = 0; y < 4; y++) {
        VUNROLL
        for (int x = 0; x < 4; x++) {
            vfloat height = taps.in_front[y][x];
            vfloat weight = vkeep(vmin(height, taps.above[y][x]) > 0.0f, across[x] * down[y]);
            weights += weight;
            inverses += weight * vrcp_rough(vabs(height) + least);
        }
    }
    return vmax(weights / inverses - least, vsplat(0.0f));
}

/* Of the face in the nearest texel. */
VINLINE vfloat slope_in_page(const sgi_shadow_page *page, const page_place *at)
{
    vint column = at->column - (at->x - vto_float(at->column) > 0.5f) + SGI_PAGE_BORDER;
    vint row = at->row - (at->y - vto_float(at->row) > 0.5f) + SGI_PAGE_BORDER;
    vint facet = vgather_int(page->facets, row * SGI_PAGE_SIZE + column);
    vfloat x = (vfloat)facet, y = (vfloat)((vuint)facet << 16);
    return vsqrt(x * x + y * y);
}

/* `known` has what the cells show, or is NULL to find that and the slope too. */
static __attribute__((noinline)) sharp_shadow read_sharp(sgi_shadow_reader *reader, uint32_t light,
                                                         const shadow_place *place,
                                                         const shadow_plane *plane,
                                                         const cell_test *known, uint32_t waiting)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    const vfloat least = 1.0f / vmax(spread_in(map, place->level), vsplat(1e-18f));
    sharp_shadow sharp = {.visibility = vsplat(1.0f)};
    if (known)
        waiting &= known->dark | known->unsure;
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, light);
    for (uint32_t tried = 0; waiting; site = next_site(reader, light, place, waiting, &tried)) {
        page_place at = place_in_page(site, place);
        uint32_t here = waiting & vbits(at.here);
        cell_test cells = known ? (cell_test){known->dark & here, known->unsure & here}
                                : test_cells_in_page(site->page, &at, here);
        sharp.visibility = vkeep(~vmask_of_bits(cells.dark), sharp.visibility);
        vint unsure = vmask_of_bits(cells.unsure);
        if (site->page && cells.unsure)
            sharp.visibility =
                vselect(unsure, filter_in_page(site->page, &at, plane, unsure), sharp.visibility);
        vint hidden = vmask_of_bits(here) & (sharp.visibility < 1.0f);
        if (site->page && vany(hidden))
            sharp.height =
                vselect(hidden, height_in_page(site->page, &at, plane, least), sharp.height);
        if (site->page && vany(hidden) && !known)
            sharp.slope = vselect(hidden, slope_in_page(site->page, &at), sharp.slope);
        waiting &= ~(here | tried);
        if (!waiting)
            break;
    }
    return sharp;
}

/* ---- The wider bands ---- */

/* Points that share a level and a face. Depths are those of windows.h. */
typedef struct soft_points {
    sgi_block_grid grid; /* of band 0 */
    uint32_t lanes;
    vfloat x, y, depth;
    vfloat surface, slope_x, slope_y, across; /* as in shadow_plane */
    vfloat spread; /* texels of a penumbra's radius for a unit of depth */
    vfloat height; /* up to what hides them */
} soft_points;

typedef struct soft_light {
    vfloat passed; /* by the sharp shadow, and by every band so far */
    vfloat found;  /* under a wider band's caster, and then let in by it */
    vfloat covered;
    vfloat sides[SIDES]; /* where `found` came from */
} soft_light;

/* The shares of a window that show light, a caster of this band or a wider one, and one of a wider.
 */
typedef struct band_shares {
    vfloat lit, hidden, beyond;
    vfloat split;        /* this band's part of the casters that it shares with the next */
    vfloat sides[SIDES]; /* the light in the blocks to each side */
} band_shares;

/* The points' surface in a window. */
typedef struct window_place {
    vfloat weights[2][SGI_WINDOW_SIZE];
    vfloat surface, slope_x, slope_y; /* at the middle block, and over a block */
    vfloat slack;                     /* how far over that the surface's own top layer can be */
    vfloat spread;                    /* as in soft_points, in blocks */
    uint32_t slots[LANES];
} window_place;

/* Of a quadratic B-spline, at `t` from the middle of the middle block. */
VINLINE void window_weights(vfloat t, vfloat weights[SGI_WINDOW_SIZE])
{
    weights[0] = 0.5f * (0.5f - t) * (0.5f - t);
    weights[1] = 0.75f - t * t;
    weights[2] = 0.5f * (0.5f + t) * (0.5f + t);
}

VINLINE void place_in_window(sgi_shadow_reader *reader, const soft_points *points, int32_t band,
                             uint32_t lanes, window_place *at)
{
    sgi_block_grid grid = points->grid;
    grid.size = SGI_MIN(band, (int32_t)SGI_BLOCK_LEVELS);
    grid.level += band - grid.size;
    const float *shift =
        sgi_shadow_find_level(reader, grid.light, grid.level, grid.face)->site.shift;
    const float block = sgi_power_of_two(band), scale = sgi_power_of_two(-band);
    vfloat x = points->x * scale + (shift[0] + 0.5f) * sgi_power_of_two(-grid.size);
    vfloat y = points->y * scale + (shift[1] + 0.5f) * sgi_power_of_two(-grid.size);
    vint column = vto_int(vfloor(x)), row = vto_int(vfloor(y));
    x -= vto_float(column) + 0.5f;
    y -= vto_float(row) + 0.5f;
    window_weights(x, at->weights[0]);
    window_weights(y, at->weights[1]);
    at->slope_x = points->slope_x * block;
    at->slope_y = points->slope_y * block;
    at->surface = points->surface - at->slope_x * x - at->slope_y * y;
    at->slack =
        0.5f * (vabs(at->slope_x) + vabs(at->slope_y)) + SHADOW_ABOVE * block * points->across;
    at->spread = points->spread * scale;
    vint slots = SGI_KERNEL(sgi_find_windows)(reader, &grid, column, row, lanes);
    vstore_indices(at->slots, slots * (int32_t)sizeof(sgi_window));
}

/* Whether a window holds nothing over the surface, or with `low` nothing as high as its band. */
VINLINE vint is_clear(const sgi_window *windows, const soft_points *points, const window_place *at,
                      vint low)
{
    vint bounds[4];
    vload_records(&windows->bounds, at->slots, 1, bounds);
    vfloat tilt = vabs((vfloat)bounds[0] - at->slope_x) + vabs((vfloat)bounds[1] - at->slope_y);
    vfloat height = (vfloat)bounds[3] - points->depth;
    vint flat = (vfloat)bounds[2] + tilt <= at->surface + at->slack;
    return (height <= 0.0f) | (low & (flat | (height * at->spread <= 0.5f)));
}

VINLINE band_shares read_window(const sgi_window *windows, const soft_points *points,
                                const window_place *at)
{
    const vfloat sharpness = vrcp_rough(at->slack);
    const vfloat doubt = vrcp_rough(0.5f * NO_SIGN_OF_LIGHT * points->height + 1e-30f);
    band_shares shares = {0};
    vfloat lit[SGI_WINDOW_SIZE][SGI_WINDOW_SIZE];
    for (int y = 0; y < SGI_WINDOW_SIZE; y++)
        for (int x = 0; x < SGI_WINDOW_SIZE; x++) {
            vint block[4];
            vload_records(&windows->blocks[y][x], at->slots, 1, block);
            const vfloat weight = at->weights[0][x] * at->weights[1][y];
            vfloat middle = vto_float(block[3] & SGI_WHOLE_SHARE) * (1.0f / SGI_WHOLE_SHARE);
            vfloat top = vto_float((vint)((vuint)block[3] >> 16)) * (1.0f / SGI_WHOLE_SHARE);
            const vfloat parts[SGI_BLOCK_LAYERS] = {1.0f - middle - top, middle, top};
            vfloat surface =
                at->surface + at->slope_x * (float)(x - 1) + at->slope_y * (float)(y - 1);
            vfloat clear = vmax(surface + at->slack - points->depth, vsplat(0.0f));
            lit[y][x] = vsplat(1.0f);
            VUNROLL
            for (int i = 0; i < SGI_BLOCK_LAYERS; i++) {
                vfloat height = (vfloat)block[i] - points->depth, radius = height * at->spread;
                vfloat above = vsaturate((height - clear) * sharpness);
                vfloat hiding = weight * parts[i] * above, wider = vsaturate(radius - 1.0f);
                shares.hidden += hiding * vsaturate(2.0f * radius - 1.0f);
                shares.beyond += hiding * wider;
                shares.split += hiding * vmin(SPLIT_ONSET * wider, 1.0f - wider);
                lit[y][x] -= parts[i] * vmax(above, vmin(height * doubt - 1.0f, vsplat(1.0f)));
            }
            shares.lit += weight * lit[y][x];
        }
    for (int i = 0; i < SGI_WINDOW_SIZE; i++) {
        shares.sides[0] += at->weights[1][i] * lit[i][2];
        shares.sides[1] += at->weights[1][i] * lit[i][0];
        shares.sides[2] += at->weights[0][i] * lit[2][i];
        shares.sides[3] += at->weights[0][i] * lit[0][i];
    }
    return shares;
}

/* The share of the caster right over the points that is in a band or a wider one. */
VINLINE vfloat share_from(const soft_points *points, int32_t band)
{
    return vsaturate(points->height * points->spread * sgi_power_of_two(1 - band) - 1.0f);
}

static __attribute__((noinline)) soft_light
filter_bands(sgi_shadow_reader *reader, const soft_points *points, int32_t bands, vfloat sharp)
{
    const vint ours = vmask_of_bits(points->lanes);
    const sgi_window *windows = reader->windows->windows;
    soft_light light = {.passed = sharp, .covered = (1.0f - sharp) * share_from(points, 1)};
    vfloat split = {0}, fresh = {0}; /* of the last band: its shares.split, and what it found */
    for (int32_t band = 1; band <= bands; band++) {
        /* Separate casters hide the source independently, but two parts of one never overlap. */
        const vfloat unspent = vmax(1.0f - split, vsplat(FLT_EPSILON)), last = fresh;
        split = fresh = vsplat(0.0f);
        vint wanted = ours & (light.passed + light.found + light.covered > 0.0f);
        if (!vany(wanted))
            break;
        window_place at;
        place_in_window(reader, points, band, vbits(wanted), &at);
        vint known = light.covered == 0.0f;
        if (!vany(wanted & ~(known & is_clear(windows, points, &at, known))))
            continue;
        band_shares shares = read_window(windows, points, &at);
        vfloat beyond = band < bands ? shares.beyond : vsplat(0.0f);
        vfloat kept = vsaturate(1.0f - shares.hidden + beyond);
        vfloat left = vsaturate(1.0f - (1.0f - kept) / unspent);
        split = shares.split;
        fresh = light.covered * shares.lit;
        light.passed = vkeep(wanted, light.passed * left);
        light.found = vkeep(wanted, light.found * left + last * (kept - left) + fresh);
        for (int i = 0; i < SIDES; i++)
            light.sides[i] += light.covered * shares.sides[i];
        light.covered = vkeep(wanted, vmin(light.covered * beyond, share_from(points, band + 1)));
    }
    return light;
}

/* ---- Walls beside the points ---- */

/* How far a rim map shows the points behind something that is much nearer than their caster. */
static __attribute__((noinline)) vfloat blocked_from_rim(sgi_shadow_reader *reader, uint32_t rim,
                                                         const shadow_receiver *receiver,
                                                         const soft_points *points, uint32_t lanes)
{
    const sgi_shadow_view *map = &reader->maps[rim].view;
    vfloat texel = vmax(RIM_TEXEL * points->height * points->spread, vsplat(1.0f));
    vint level = vmin_int(vto_int(vlog2_rough(texel)) + points->grid.level,
                          vsplat_int((int32_t)map->coarsest));
    biased_point point = bias_for_coarse(map, receiver, level);
    shadow_place place = place_in_map(map, point.position, level);
    shadow_plane plane = plane_in_map(map, &place, &point, receiver);
    sharp_shadow sharp = read_sharp(reader, rim, &place, &plane, NULL, lanes);
    vfloat height = map->directional ? sharp.height * vpower_of_two(level) : sharp.height;
    vfloat way = height / vmax(points->height, vsplat(FLT_MIN));
    vfloat steep = vsaturate(sharp.slope * spread_in(map, level) * (4.0f / STEEP_SLOPE) - 3.0f);
    vfloat beside = vlerp(vsplat(BESIDE_ANY), vsplat(BESIDE_STEEP), steep);
    /* A wall's own foot is only partly hidden in a coarse texel. */
    vfloat hidden = vsaturate(2.0f - 2.0f * sharp.visibility);
    return hidden * vsaturate(1.0f + (beside - way) * (1.0f / BESIDE_FADE));
}

/* The share of the found light that no wall stops. A side counts if it gave at least half as much
 * as the one that gave most. */
VINLINE vfloat pass_walls(sgi_shadow_reader *reader, const shadow_receiver *receiver,
                          const soft_points *points, const soft_light *light)
{
    const sgi_shadow_map *map = &reader->maps[points->grid.light];
    vint wanted = vmask_of_bits(points->lanes) & (light->found > 0.0f) &
                  (light->found + light->passed > PENUMBRA_TAIL);
    vfloat open = vsplat(1.0f), most = vsplat(FLT_MIN);
    if (!map->rims || !vany(wanted))
        return open;
    for (int i = 0; i < SIDES; i++)
        most = vmax(light->sides[i], most);
    for (uint32_t i = 0; i < SIDES; i++) {
        vfloat weight = vkeep(wanted, vsaturate(4.0f * light->sides[i] / most - 2.0f));
        uint32_t axis =
            map->view.directional ? i / 2 : ((uint32_t)points->grid.face / 2 + 1 + i / 2) % 3;
        if (vany(weight > 0.0f))
            open *= 1.0f - weight * blocked_from_rim(reader, map->rims + 2 * axis + i % 2, receiver,
                                                     points, vbits(weight > 0.0f));
    }
    return open;
}

/* ---- All the bands ---- */

/* Those of the lanes that share a level and a face with the first. */
VINLINE soft_points gather_points(const sgi_shadow_view *map, const shadow_place *place,
                                  const shadow_plane *plane, vfloat height, uint32_t lanes)
{
    const int first = __builtin_ctz(lanes);
    const int32_t level = place->level[first], face = place->face[first];
    const float texel = sgi_power_of_two(level), unit = map->directional ? texel : 1.0f;
    soft_points points = {.grid = {.level = level, .face = face},
                          .lanes = lanes & vbits((place->level == level) & (place->face == face)),
                          .x = place->x,
                          .y = place->y,
                          .depth = place->depth * unit,
                          .surface = (place->depth - plane->drop) * unit,
                          .slope_x = plane->slope_x * unit,
                          .slope_y = plane->slope_y * unit,
                          .across = plane->across * unit,
                          .spread = vsplat(texels_a_depth(map, level) / unit),
                          .height = height * unit};
    if (!map->directional) {
        /* Off a face's axis the source is an ellipse. This is the circle with its area. */
        const float tangent = SGI_FACE_TEXEL * texel;
        vfloat off_axis = (place->x * place->x + place->y * place->y) * (tangent * tangent);
        points.spread *= vsqrt(vsqrt(1.0f + off_axis));
    }
    return points;
}

/* With `cube`, only the pages of the light's cube are read. */
static __attribute__((noinline)) vfloat soften(sgi_shadow_reader *reader, uint32_t light,
                                               const shadow_receiver *receiver,
                                               const shadow_place *place, const shadow_plane *plane,
                                               const cell_test *cells, uint32_t lanes, bool cube)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    lanes &= vbits(vabs(place->x) + vabs(place->y) < SGI_FARTHEST_TEXEL);
    sharp_shadow sharp = read_sharp(reader, light, place, plane, cells, lanes);
    vfloat visibility = sharp.visibility;
    while (lanes) {
        soft_points points = gather_points(map, place, plane, sharp.height, lanes);
        points.grid.light = light;
        points.grid.clamped = cube;
        vint ours = vmask_of_bits(points.lanes);
        float lowest = vleast(vselect(ours, place->depth, vsplat(FLT_MAX)));
        int32_t bands = cube ? SGI_BLOCK_LEVELS : count_bands(map, points.grid.level, lowest);
        soft_light soft = filter_bands(reader, &points, bands, sharp.visibility);
        vfloat sum = soft.passed + soft.found * pass_walls(reader, receiver, &points, &soft);
        visibility = vselect(ours, sum, visibility);
        lanes &= ~points.lanes;
    }
    return vsaturate((visibility - PENUMBRA_TAIL) * (1.0f / (1.0f - 2.0f * PENUMBRA_TAIL)));
}

vfloat SGI_KERNEL(sgi_soft_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                   const shadow_receiver *receiver, uint32_t lanes)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    cell_test cells = test_cells(reader, light, &receiver->position, lanes);
    vfloat wanted = shadow_map_level(map, receiver->position), fade = level_fade(wanted);
    biased_point point = bias_for_filter(map, receiver, wanted);
    vfloat visibility = vsplat(1.0f), weight = vsplat(1.0f);
    for (vint level = vto_int(vfloor(wanted)); lanes; level += 1) {
        shadow_place place = place_in_map(map, point.position, level);
        shadow_plane plane = plane_in_map(map, &place, &point, receiver);
        visibility =
            vlerp(visibility, soften(reader, light, receiver, &place, &plane, &cells, lanes, false),
                  vkeep(vmask_of_bits(lanes), weight));
        lanes &= vbits(fade > 0.0f);
        weight = fade;
        fade = vsplat(0.0f);
    }
    return visibility;
}

vfloat SGI_KERNEL(sgi_soft_cube_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                        const shadow_receiver *receiver, uint32_t lanes)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    const vint level = vsplat_int(SGI_CUBE_LEVEL);
    biased_point point = bias_for_coarse(map, receiver, level);
    shadow_place place = place_in_map(map, point.position, level);
    shadow_plane plane = plane_in_map(map, &place, &point, receiver);
    cell_test cells = {0};
    for (uint32_t waiting = lanes, tried = 0; waiting; waiting &= ~tried) {
        const sgi_shadow_site *site = next_site(reader, light, &place, waiting, &tried);
        page_place at = place_in_page(site, &place);
        cell_test some = test_cells_in_page(site->page, &at, waiting & vbits(at.here));
        cells = (cell_test){cells.dark | some.dark, cells.unsure | some.unsure};
        tried |= vbits(at.here);
    }
    vfloat visibility = soften(reader, light, receiver, &place, &plane, &cells, lanes, true);
    return vselect(vmask_of_bits(cells.dark) & (visibility == 0.0f), vsplat(-1.0f), visibility);
}
