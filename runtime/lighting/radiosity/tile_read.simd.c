/* What follows from a tile that has been drawn: whether it may have missed an opening, and the
 * surfel that each of its hits lands on. */
#include "base/lanes_cookie.h"
#include "base/lanes_punctual.h"
#include "format/micropatch_grid.h"
#include "lighting/radiosity/lanes.h"
#include "lighting/radiosity/tiles.h"

enum { SIDE = SGI_FLUX_TILE_SIDE };

/* A sample has passed a slit if it ends this many steps behind those on both sides, which are this
 * many samples away. No surface is so steep on both sides but one that the light only skims. */
static const float SLIT_DEPTH = 8.0f;
enum { SLIT_REACH = 2 };

/* Far more than rounding, and too little to see round the edge of a wall: a few centimetres. */
static const float WITNESS_SPACINGS = 0.1f;

static bool has_slit(const sgi_flux_map *map)
{
    /* Beyond the tile, as beyond the last face, a sample is taken to go on for ever. */
    enum { WIDE = SIDE + 2 * SLIT_REACH };
    float wide[WIDE * WIDE], depth = SLIT_DEPTH * map->tile.step;
    bool parallel = map->lamp.light.directional;
    for (int i = 0; i < WIDE * WIDE; i++)
        wide[i] = -FLT_MAX;
    for (int row = 0; row < SIDE; row++)
        memcpy(&wide[(row + SLIT_REACH) * WIDE + SLIT_REACH], map->hits.nearness + row * SIDE,
               SIDE * sizeof *wide);
    vint found = {0};
    for (int i = 0; i < SGI_FLUX_TILE_SAMPLES; i += LANES) {
        const float *at = &wide[(i / SIDE + SLIT_REACH) * WIDE + i % SIDE + SLIT_REACH];
        vfloat own = vload(at), limit = parallel ? own + depth : own * (1.0f + depth);
        vfloat sides = vmax(vmin(vload(at - SLIT_REACH), vload(at + SLIT_REACH)),
                            vmin(vload(at - SLIT_REACH * WIDE), vload(at + SLIT_REACH * WIDE)));
        found |= (sides > limit) & (sides < FLT_MAX) & (own > (parallel ? -FLT_MAX : 0.0f));
    }
    return vany(found);
}

static bool has_junction(const sgi_flux_map *map)
{
    vint found = {0};
    for (int i = 0; i < SGI_FLUX_TILE_SAMPLES - SIDE; i += LANES) {
        const uint32_t *at = map->hits.faces + i;
        vint a = vload_int(at), b = vload_int(at + 1), c = vload_int(at + SIDE);
        vint d = vload_int(at + SIDE + 1);
        vint faces = 1 - (b != a) - ((c != a) & (c != b)) - ((d != a) & (d != b) & (d != c));
        found |= (faces >= 3) & (vlane_index() + i % SIDE < SIDE - 1);
    }
    return vany(found);
}

/* Where samples lie at a nearness, from the view's origin. */
VINLINE vvec3 points_at(const sgi_flux_map *map, vint samples, vfloat nearness)
{
    const sgi_flux_tile *tile = &map->tile;
    vfloat x = sgi_tile_place(tile, 0, 0.0f) + vto_float(samples & (SIDE - 1)) * tile->step;
    vfloat y =
        sgi_tile_place(tile, 1, 0.0f) + vto_float((vint)((vuint)samples / SIDE)) * tile->step;
    vvec3 across =
        vmadd3(vscale3(vsplat3(map->view.axes[0].raw), x), vsplat3(map->view.axes[1].raw), y);
    vvec3 forward = vsplat3(map->view.axes[2].raw);
    return map->lamp.light.directional ? vmadd3(across, forward, -nearness)
                                       : vscale3(vadd3(across, forward), 1.0f / nearness);
}

/* What hits find in their micropatches. */
typedef struct patch_lanes {
    vint surfel; /* or SGI_NO_OWNER */
    vint sure;
    vfloat spacing;
} patch_lanes;

/* sgi_grid_patch, for the hits from `first` on that are `live`. */
VINLINE patch_lanes patches_at(const sgi_flux_map *map, uint32_t first, vint live)
{
    const float below_one = 1.0f - FLT_EPSILON;
    vint faces = vload_int(map->hits.faces + first), grid[4];
    uint32_t index[LANES];
    vstore_indices(index, (live & faces) >> SGI_FACE_FLAG_BITS);
    vload_records(map->faces->map.grids, index, sizeof(sgi_micropatch_grid), grid);
    vint side = vselect_int((faces & SGI_FACE_MIRRORED) != 0, grid[1], grid[0]);
    live &= side != -1;
    if (!vany(live))
        return (patch_lanes){.surfel = vsplat_int(SGI_NO_OWNER)};
    vint columns = grid[2] >> 16 & SGI_GRID_MAX_COLUMNS;
    vfloat rows = vto_float(grid[2] & UINT16_MAX);
    vfloat apex = vclamp(vload(map->hits.apex + first), 0.0f, below_one), up = apex * rows;
    vfloat across =
        vclamp(vload(map->hits.next + first) / (1.0f - apex), 0.0f, below_one) * vto_float(columns);
    vint row = vto_int(up), column = vto_int(across);
    vint owners = vgather_int(map->faces->map.owners, live & (side + row * columns + column));
    /* The last row comes to a point, and its outline ends the root of the inset short of that. */
    vint inner = (vmax(vabs(up - vto_float(row) - 0.5f), vabs(across - vto_float(column) - 0.5f)) <
                  0.5f - SGI_PATCH_INSET) &
                 ((rows - up) * (rows - up) > SGI_PATCH_INSET);
    return (patch_lanes){(owners | ~live) & SGI_NO_OWNER, inner & (owners >= 0), (vfloat)grid[3]};
}

/* The witness lies back along the ray, so it is lit, and clear of a face that the ray only skims.
 */
static void note_first(sgi_flux_map *map, uint32_t surfel, vec3s point, float spacing,
                       bool is_under)
{
    sgi_landing *landing = &map->landings[surfel];
    float back = WITNESS_SPACINGS * spacing;
    vec3s witness =
        map->lamp.light.directional
            ? sgi_v3_madd(point, map->view.axes[2], -back)
            : glms_vec3_scale(point, glm_max(1.0f - back / glms_vec3_norm(point), 0.5f));
    sgi_v3_store(landing->witness,
                 glms_vec3_add(witness, glms_vec3_sub(map->view.origin, map->origin)));
    landing->state = is_under ? SGI_LANDED_UNDER : 0;
    map->touched[surfel / SGI_BATCH] |= (uint16_t)(1u << surfel % SGI_BATCH);
}

/* Before the samples land. Each takes the cookie's mean over its own part of the view. */
static __attribute__((noinline)) void add_tints(sgi_flux_map *map, uint32_t first, vvec3 points,
                                                vint surfels, vfloat flux, uint32_t lanes)
{
    const sgi_punctual *light = &map->lamp.light;
    vfloat footprint =
        map->tile.step / (light->directional ? vsplat(1.0f) : vload(map->hits.nearness + first));
    vvec3 tint =
        vscale3(cookie_tint(light, vadd3(points, vsplat3(map->origin.raw)), footprint), flux);
    for (uint32_t left = lanes; left; left &= left - 1)
        if (!map->landings[surfels[__builtin_ctz(left)]].state)
            map->tints[surfels[__builtin_ctz(left)]] = glms_vec3_zero();
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        map->tints[surfels[i]] =
            glms_vec3_add(map->tints[surfels[i]], (vec3s){{tint.x[i], tint.y[i], tint.z[i]}});
    }
}

VINLINE void deposit_lanes(sgi_flux_map *map, uint32_t first, vint live, vint samples, vfloat flux,
                           vint under)
{
    patch_lanes patches = patches_at(map, first, live);
    vvec3 points = points_at(map, samples, vload(map->hits.nearness + first));
    vvec3 offsets = points;
    if (!map->lamp.light.directional) {
        /* A lantern that is smaller than a micropatch may stand on one without crossing it. */
        patches.sure &= vdot3(points, points) > patches.spacing * patches.spacing;
        offsets = vadd3(points, vsplat3(glms_vec3_sub(map->view.origin, map->origin).raw));
        flux *= range_window(&map->lamp.light, vdot3(offsets, offsets));
    }
    uint32_t landed = vbits((patches.surfel != SGI_NO_OWNER) & (flux > 0.0f));
    if (map->lamp.light.cookie && landed)
        add_tints(map, first, offsets, patches.surfel, flux, landed);
    _Alignas(64) uint32_t surfels[LANES], states[LANES];
    sgi_rgb sums[LANES];
    vstore_int(surfels, patches.surfel);
    vstore_int(states, patches.sure & ~under & SGI_LANDED_SURE);
    vstore_colors(sums, vscale3(offsets, flux), (vint)flux);
    sgi_landing *landings = map->landings;
    for (uint32_t left = landed; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        sgi_landing *landing = &landings[surfels[i]];
        if (!landing->state)
            note_first(map, surfels[i], (vec3s){{points.x[i], points.y[i], points.z[i]}},
                       patches.spacing[i], under[i]);
        sgi_rgb sum;
        memcpy(&sum, landing, sizeof sum);
        sum += sums[i];
        memcpy(landing, &sum, sizeof sum);
        landing->state = (landing->state + SGI_LANDED_SAMPLE) | states[i];
    }
}

static void deposit(sgi_flux_map *map)
{
    const sgi_tile_hits *hits = &map->hits;
    for (uint32_t i = 0; i < hits->count; i += LANES) {
        vint live = vload_int(hits->faces + i) != -1, samples = vlane_index() + (int)i, under = {0};
        if (!vany(live))
            continue;
        vfloat flux;
        if (i < SGI_FLUX_TILE_SAMPLES) {
            flux = vload(map->flux + i);
        } else {
            samples = live & vload_int(hits->samples + i);
            vfloat end = vgather(hits->nearness, samples);
            flux = vgather(map->flux, samples);
            live &= vload(hits->front + i) >= end;
            under = vload(hits->nearness + i) <= end;
        }
        deposit_lanes(map, i, live, samples, flux, under);
    }
}

const sgi_tile_readers SGI_KERNEL(sgi_tile_reading) = {has_slit, has_junction, deposit};
