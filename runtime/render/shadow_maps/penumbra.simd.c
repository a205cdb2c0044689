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
#include "render/shadow_maps/band_shares.h"
#include "render/shadow_maps/visibility.h"

/* The faintest and strongest share of the filter is cut off, since a disc's image has no tails. */
#define PENUMBRA_TAIL 0.04f

/* In blocks, times its slope: no more of a point's own surface lies over it in a window. */
#define RISE_BLOCKS 3.0f

/* Seen from the rim, a flat face is a wall beside the point if it is less than this share of the
 * way up to the point's caster. One that runs along the light may reach the caster, and gets the
 * second share. Each stops counting over the third. */
#define BESIDE_FLAT 0.45f
#define BESIDE_STEEP 0.8f
#define BESIDE_FADE 0.12f

/* A face runs along the light if, seen from the rim, it rises by more than this: see GENTLE_SLOPE.
 */
#define STEEP_SLOPE 0.25f

/* It is flat if its slopes change by under this share within this many texels along it. */
#define FLAT_CHANGE 0.04f
#define FLAT_TEXELS 3.0f

/* A rim map is read in texels of about this share of the penumbra's radius. */
#define RIM_TEXEL 0.4f

/* ---- Band 0 ---- */

typedef struct sharp_shadow {
    vfloat visibility;
    vfloat height; /* in the level's depths, from the point up to what hides it */
    vfloat slope;  /* of that, over a texel, or -1 if it is not flat; only where it is asked for */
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

VINLINE void slopes_at(const sgi_shadow_page *page, vint texel, vfloat slopes[2])
{
    vint facet = vgather_int(page->facets, texel);
    slopes[0] = (vfloat)facet;
    slopes[1] = (vfloat)((vuint)facet << 16);
}

/* Of the face in the nearest texel, or -1 unless it is the caster and runs on to one side. The
 * outline of anything round is as steep as a wall. */
VINLINE vfloat slope_in_page(const sgi_shadow_page *page, const page_place *at, vfloat height,
                             vfloat across)
{
    vint column = at->column - (at->x - vto_float(at->column) > 0.5f) + SGI_PAGE_BORDER;
    vint row = at->row - (at->y - vto_float(at->row) > 0.5f) + SGI_PAGE_BORDER;
    vfloat own[2], other[2], change = vsplat(FLT_MAX);
    slopes_at(page, row * SGI_PAGE_SIZE + column, own);
    vfloat slope = vsqrt(own[0] * own[0] + own[1] * own[1]), unit = 1.0f / (slope + 1e-18f);
    vint along =
        vround(vclamp(FLAT_TEXELS * own[0] * unit, -FLAT_TEXELS, FLAT_TEXELS)) * SGI_PAGE_SIZE -
        vround(vclamp(FLAT_TEXELS * own[1] * unit, -FLAT_TEXELS, FLAT_TEXELS));
    for (int side = -1; side <= 1; side += 2) {
        slopes_at(page, row * SGI_PAGE_SIZE + column + side * along, other);
        change = vmin(vabs(other[0] - own[0]) + vabs(other[1] - own[1]), change);
    }
    vint hides = vgather(page->depth, row * SGI_PAGE_SIZE + column) - at->depth > 0.5f * height;
    return vselect(hides & (change < FLAT_CHANGE * (slope + FLAT_CHANGE * across)), slope,
                   vsplat(-1.0f));
}

/* `known` has what the cells show, or is NULL to find that and the slope too. Only the
 * `measured` lanes get a height. */
static __attribute__((noinline)) sharp_shadow
read_sharp(sgi_shadow_reader *reader, uint32_t light, const shadow_place *place,
           const shadow_plane *plane, const cell_test *known, uint32_t waiting, uint32_t measured)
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
        vint hidden = vmask_of_bits(here & measured) & (sharp.visibility < 1.0f);
        if (site->page && vany(hidden))
            sharp.height =
                vselect(hidden, height_in_page(site->page, &at, plane, least), sharp.height);
        if (site->page && vany(hidden) && !known)
            sharp.slope = vselect(
                hidden, slope_in_page(site->page, &at, sharp.height, plane->across), sharp.slope);
        waiting &= ~(here | tried);
        if (!waiting)
            break;
    }
    return sharp;
}

/* ---- The wider bands ---- */

typedef struct soft_light {
    vfloat passed; /* by the sharp shadow, and by every band so far */
    vfloat found;  /* under a wider band's caster, and then let in by it */
    vfloat covered;
    vfloat sides[SIDES]; /* where `found` came from */
} soft_light;

/* The share of the caster right over the points that is in a band or a wider one. */
VINLINE vfloat share_from(const soft_points *points, int32_t band)
{
    vfloat radius = vmin(points->height, points->tallest) * points->spread;
    return vsaturate(radius * sgi_power_of_two(1 - band) - 1.0f);
}

/* What the bounds of the cells about the points show, before any texel is read. */
typedef struct outlook {
    vint bands; /* a bit for each that may hold a caster */
    vint dark;  /* no band sees light */
} outlook;

/* From the widest band down. A band that sees no light settles the matter if all that it sees is
 * its own or wider. Otherwise a finer level may still show a slit. */
static __attribute__((noinline)) outlook look_about(sgi_shadow_reader *reader,
                                                    const soft_points *points, int32_t bands)
{
    const vfloat slope = vabs(points->slope_x) + vabs(points->slope_y) + points->across;
    vint waiting = vmask_of_bits(points->lanes), closed = waiting; /* no wider band lets light in */
    outlook found = {0};
    for (int32_t band = SGI_MAX(bands, (int32_t)SGI_BLOCK_LEVELS); vany(waiting); band--) {
        const float block = sgi_power_of_two(band);
        const block_place at = place_in_blocks(reader, points, band);
        shadow_bounds range =
            SGI_KERNEL(sgi_find_ranges)(reader, &at.grid, at.column, at.row, vbits(waiting));
        vfloat lowest = range.floor - points->depth, highest = range.ceiling - points->depth;
        vfloat widest = vkeep(waiting, vmin(highest, points->tallest) * points->spread);
        vint sealed = lowest > vmin(vabs(NO_SIGN_OF_LIGHT * highest), RISE_BLOCKS * block * slope);
        vint counts = widest > 0.5f * block;
        found.bands |= counts & 1 << band;
        if (band == SGI_BLOCK_LEVELS) {
            found.bands |= ((widest > 2.0f) & 1 << 2) | ((widest > 1.0f) & 1 << 1);
            found.dark |= waiting & sealed & (closed | (widest <= block));
            break;
        }
        closed = ~counts | (sealed & (closed | (widest <= block)));
        found.dark |= waiting & closed & sealed & (lowest * points->spread >= 0.5f * block);
        waiting &= ~found.dark;
    }
    return found;
}

static __attribute__((noinline)) band_shares read_near(sgi_shadow_reader *reader,
                                                       const soft_points *points,
                                                       const shadow_place *place, uint32_t waiting)
{
    band_shares shares = {0};
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, points->grid.light);
    for (uint32_t tried = 0;;
         site = next_site(reader, points->grid.light, place, waiting, &tried)) {
        page_place at = place_in_page(site, place);
        uint32_t here = waiting & vbits(at.here);
        if (site->page && here)
            read_texels(site->page, &at, vmask_of_bits(here), points, &shares);
        waiting &= ~(here | tried);
        if (!waiting)
            return shares;
    }
}

/* `wanted` loses the lanes on which the band has no effect. */
static __attribute__((noinline)) band_shares read_wide(sgi_shadow_reader *reader,
                                                       const soft_points *points, int32_t band,
                                                       vint covered, vint *wanted)
{
    window_place at;
    place_in_window(reader, points, band, vbits(*wanted), &at);
    *wanted &= covered | ~is_clear(reader->windows->windows, points, &at);
    return vany(*wanted) ? read_window(reader->windows->windows, points, &at) : (band_shares){0};
}

/* `asked` has a bit for each band that may hold a caster, and none is past `bands`. */
VINLINE soft_light filter_bands(sgi_shadow_reader *reader, const soft_points *points,
                                const shadow_place *place, int32_t bands, vint asked, vfloat sharp)
{
    const vint ours = vmask_of_bits(points->lanes);
    soft_light light = {.passed = sharp, .covered = (1.0f - sharp) * share_from(points, 1)};
    vfloat split = {0}, fresh = {0}; /* of the last band: its shares.split, and what it found */
    for (int32_t band = 1; band <= bands; band++) {
        /* Separate casters hide the source independently, but two parts of one never overlap. */
        const vfloat unspent = vmax(1.0f - split, vsplat(FLT_EPSILON)), last = fresh;
        split = fresh = vsplat(0.0f);
        const vint covered = light.covered > 0.0f;
        vint wanted =
            ours & (covered | (((asked & 1 << band) != 0) & (light.passed + light.found > 0.0f)));
        if (!vany(wanted))
            continue;
        band_shares shares = band == 1 ? read_near(reader, points, place, vbits(wanted))
                                       : read_wide(reader, points, band, covered, &wanted);
        vfloat beyond = band < bands ? shares.beyond : vsplat(0.0f);
        vfloat taken = vkeep(wanted, vsaturate(shares.hidden - beyond));
        vfloat left = vsaturate(1.0f - taken / unspent);
        split = vkeep(wanted, shares.split);
        fresh = vkeep(wanted, light.covered * shares.lit);
        light.passed *= left;
        light.found = light.found * left + last * (1.0f - taken - left) + fresh;
        for (int i = 0; i < SIDES; i++)
            light.sides[i] += vkeep(wanted, light.covered * shares.sides[i]);
        light.covered = vkeep(wanted, vmin(light.covered * beyond, share_from(points, band + 1)));
    }
    return light;
}

/* ---- Walls beside the points ---- */

/* How far a rim map shows the points, and how far it shows them behind a wall. */
typedef struct rim_view {
    vfloat seen, walled;
} rim_view;

static __attribute__((noinline)) rim_view view_from_rim(sgi_shadow_reader *reader, uint32_t rim,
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
    sharp_shadow sharp = read_sharp(reader, rim, &place, &plane, NULL, lanes, lanes);
    vfloat height = map->directional ? sharp.height * vpower_of_two(level) : sharp.height;
    vfloat way = height / vmax(points->height, vsplat(FLT_MIN));
    vfloat steep = vsaturate(sharp.slope * spread_in(map, level) * (4.0f / STEEP_SLOPE) - 3.0f);
    vfloat beside = vlerp(vsplat(BESIDE_FLAT), vsplat(BESIDE_STEEP), steep);
    /* A wall's own foot is only partly hidden in a coarse texel. */
    vfloat hidden = vsaturate(2.0f - 2.0f * sharp.visibility);
    vfloat near = vsaturate(1.0f + (beside - way) * (1.0f / BESIDE_FADE));
    return (rim_view){1.0f - hidden, vkeep(sharp.slope >= 0.0f, hidden * near)};
}

/* The share of the found light that no wall stops. A side counts if it gave at least half as much
 * as the one that gave most. If any of them sees the point, it is in no closed room. */
VINLINE vfloat pass_walls(sgi_shadow_reader *reader, const shadow_receiver *receiver,
                          const soft_points *points, const soft_light *light)
{
    const sgi_shadow_map *map = &reader->maps[points->grid.light];
    vint wanted = vmask_of_bits(points->lanes) & (light->found > 0.0f) &
                  (light->found + light->passed > PENUMBRA_TAIL);
    vfloat open = vsplat(1.0f), seen = {0}, most = vsplat(FLT_MIN);
    if (!map->rims || !vany(wanted))
        return open;
    for (int i = 0; i < SIDES; i++)
        most = vmax(light->sides[i], most);
    for (uint32_t i = 0; i < SIDES; i++) {
        vfloat weight = vkeep(wanted, vsaturate(4.0f * light->sides[i] / most - 2.0f));
        uint32_t axis =
            map->view.directional ? i / 2 : ((uint32_t)points->grid.face / 2 + 1 + i / 2) % 3;
        uint32_t lanes = vbits((weight > 0.0f) & (seen < 1.0f));
        if (!lanes)
            continue;
        rim_view view =
            view_from_rim(reader, map->rims + 2 * axis + i % 2, receiver, points, lanes);
        open *= 1.0f - weight * view.walled;
        seen = vmax(seen, vkeep(vmask_of_bits(lanes), weight * view.seen));
    }
    return vmax(open, seen);
}

/* ---- All the bands ---- */

/* A flat source shrinks as it is seen edge on. Nothing behind its plane can hide it, though a
 * ceiling may lie there, so no penumbra reaches more than half way to that plane. */
VINLINE void foreshorten(const float facing[3], int32_t face, float tangent, soft_points *points)
{
    const int32_t axis = face / 2;
    vfloat ahead =
        (points->x * facing[(axis + 1) % 3] + points->y * facing[(axis + 2) % 3]) * tangent +
        (face % 2 ? -facing[axis] : facing[axis]);
    ahead = vmax(ahead, vsplat(FLT_EPSILON));
    points->spread *= vsqrt(ahead);
    points->tallest = 0.5f * ahead / (tangent * points->spread);
}

/* Those of the lanes that share a level and a face with the first. */
VINLINE soft_points gather_points(const sgi_shadow_map *whole, const shadow_place *place,
                                  const shadow_plane *plane, uint32_t lanes)
{
    const sgi_shadow_view *map = &whole->view;
    const int first = __builtin_ctz(lanes);
    const int32_t level = place->level[first], face = place->face[first];
    const float texel = sgi_power_of_two(level), unit = map->directional ? texel : 1.0f;
    soft_points points = {.grid = {.level = level, .face = face},
                          .lanes = lanes & vbits((place->level == level) & (place->face == face)),
                          .unit = unit,
                          .x = place->x,
                          .y = place->y,
                          .depth = place->depth * unit,
                          .surface = (place->depth - plane->drop) * unit,
                          .slope_x = plane->slope_x * unit,
                          .slope_y = plane->slope_y * unit,
                          .across = plane->across * unit,
                          .spread = vsplat(texels_a_depth(map, level) / unit),
                          .tallest = vsplat(FLT_MAX)};
    const float tangent = SGI_FACE_TEXEL * texel;
    if (whole->is_flat) {
        foreshorten(whole->facing, face, tangent, &points);
    } else if (!map->directional) {
        /* Off a face's axis the source is an ellipse. This is the circle with its area. */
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
    vfloat visibility = vsplat(1.0f);
    while (lanes) {
        soft_points points = gather_points(&reader->maps[light], place, plane, lanes);
        points.grid.light = light;
        points.grid.clamped = cube;
        lanes &= ~points.lanes;
        vint ours = vmask_of_bits(points.lanes);
        float lowest = vleast(vselect(ours, place->depth, vsplat(FLT_MAX)));
        int32_t bands = cube ? SGI_BLOCK_LEVELS : count_bands(map, points.grid.level, lowest);
        outlook about = look_about(reader, &points, bands);
        visibility = vkeep(~about.dark, visibility);
        points.lanes &= ~vbits(about.dark);
        if (!points.lanes)
            continue;
        /* Band 1 stays within the border of a point's own cell. */
        about.bands &= vmask_of_bits(cells->dark | cells->unsure) | ~(1 << 1);
        sharp_shadow sharp =
            read_sharp(reader, light, place, plane, cells, points.lanes, vbits(about.bands != 0));
        points.height = sharp.height * points.unit;
        soft_light soft =
            filter_bands(reader, &points, place, bands, about.bands, sharp.visibility);
        vfloat sum = soft.passed + soft.found * pass_walls(reader, receiver, &points, &soft);
        visibility = vselect(vmask_of_bits(points.lanes), sum, visibility);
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
