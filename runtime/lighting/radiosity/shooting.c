/* Shoots a light's flux at the static faces, as a reflective shadow map does (Dachsbacher and
 * Stamminger 2005, "Reflective Shadow Maps"). Every sample ends on the first face in its way, so
 * the flux that lands is the flux that was sent, and none passes a wall.
 *
 * The map is a quadtree of tiles, and is never stored. A tile is split until its samples are closer
 * than the surfels that they land on, so the work follows the surfels that are lit and not the size
 * of the level. A tile in which light passes a slit is split further, within a budget. */
#include "lighting/radiosity/shooting.h"

enum {
    /* Each costs 32 bytes a surfel, and few levels move more lights at once. */
    MOST_SHOOTERS = 8,
    /* A lamp's view has from 32 to 1,024 samples on a side. The fewest give its flux to 0.1%. With
     * the most, a sample is a millionth of it, and what is still too far for them is too faint to
     * matter. A spot's own view starts one split further on, for the edge of its cone. */
    FIRST_SPLITS = 1,
    LAMP_SPLITS = 6,
    /* Past this many, a float no longer tells a sun's samples apart. */
    SUN_SPLITS = 18,
    /* For slits, in units of sgi_flux_map's `work`, each about 40 ns: what a tile costs besides,
     * what a light may spend, and the share of what is left that one split may take. */
    TILE_WORK = 32,
    SLIT_WORK = 1 << 14,
    SLIT_SHARE = 16
};

/* The sun's samples lie this share of the usual spacing apart, a third less than would be split. */
static const float SUN_STEP = 1.0f / 3.0f;

/* Levels are built along the axes, and an edge that runs along a row of samples would gain or lose
 * the whole row at once. So views are turned until upright edges have the golden ratio for a slope,
 * and a point light's cube faces a direction of the same kind. */
static const float GOLDEN = 0.618034f;

static sgi_light_view view_along(vec3s origin, vec3s forward)
{
    vec3s level = sgi_unit_or((vec3s){{forward.z, 0.0f, -forward.x}}, (vec3s){{1.0f, 0.0f, 0.0f}});
    vec3s right = glms_vec3_normalize(sgi_v3_madd(level, glms_vec3_cross(forward, level), GOLDEN));
    return (sgi_light_view){origin, {right, glms_vec3_cross(forward, right), forward}};
}

typedef struct light_views {
    sgi_light_view at[6];
    uint32_t count;
    sgi_flux_tile root; /* of each */
    uint32_t first_splits;
} light_views;

static sgi_flux_tile tile_around_axis(float half, uint8_t splits)
{
    return (sgi_flux_tile){{-half, -half}, 2.0f * half / SGI_FLUX_TILE_SIDE, 0, splits};
}

static light_views sun_views(const sgi_shooting *shooting, vec3s forward)
{
    float half = 0.5f * SGI_FLUX_TILE_SIDE * SUN_STEP * shooting->usual_spacing;
    float radius = 0.5f * glms_vec3_norm(sgi_box_size(&shooting->bounds));
    half = half > radius / (1 << SUN_SPLITS) ? half : radius;
    while (half < radius)
        half *= 2.0f;
    return (light_views){{view_along(sgi_box_center(&shooting->bounds), forward)},
                         1,
                         tile_around_axis(half, SUN_SPLITS),
                         FIRST_SPLITS};
}

static light_views views_of(const sgi_shooting *shooting, const sgi_punctual *light)
{
    vec3s origin = sgi_v3(light->position), forward = glms_vec3_negate(sgi_v3(light->toward));
    if (light->directional)
        return sun_views(shooting, forward);
    /* A cone that would fit in one face of the cube gets a view of its own. */
    float cosine = light->spot ? -light->cone_offset / light->cone_scale : -1.0f;
    if (cosine >= sqrtf(0.5f)) {
        float tangent = sqrtf((1.0f - cosine) * (1.0f + cosine)) / cosine;
        return (light_views){{view_along(origin, forward)},
                             1,
                             tile_around_axis(tangent, LAMP_SPLITS),
                             FIRST_SPLITS + 1};
    }
    sgi_light_view cube =
        view_along(origin, glms_vec3_normalize((vec3s){{GOLDEN, GOLDEN * GOLDEN, 1.0f}}));
    light_views views = {
        .count = 6, .root = tile_around_axis(1.0f, LAMP_SPLITS), .first_splits = FIRST_SPLITS};
    for (uint32_t face = 0; face < 6; face++) {
        float sign = face < 3 ? 1.0f : -1.0f;
        views.at[face] =
            (sgi_light_view){origin,
                             {glms_vec3_scale(cube.axes[face % 3], sign), cube.axes[(face + 1) % 3],
                              glms_vec3_scale(cube.axes[(face + 2) % 3], sign)}};
    }
    return views;
}

/* Appends the tiles that a tile is split into. Returns the end of the queue. */
static sgi_flux_tile *split_tile(sgi_flux_tile tile, uint32_t splits, sgi_flux_tile *end)
{
    uint32_t side = 1u << splits;
    tile.step /= (float)side;
    tile.splits_left = (uint8_t)(tile.splits_left - splits);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++, end++) {
            *end = tile;
            end->corner[0] += (float)(column * SGI_FLUX_TILE_SIDE) * tile.step;
            end->corner[1] += (float)(row * SGI_FLUX_TILE_SIDE) * tile.step;
        }
    return end;
}

/* Tiles are taken coarsest first, so whatever runs out, it does so evenly. */
void sgi_shoot(const sgi_shooting *shooting, sgi_shooter *shooter, const sgi_unit_light *lamp)
{
    sgi_flux_map *map = &shooter->map;
    light_views views = views_of(shooting, &lamp->light);
    sgi_flux_tile *end = shooter->queue;
    uint32_t spare_work = SLIT_WORK;
    sgi_landings_clear(shooting, map);
    map->lamp = *lamp;
    for (views.root.view = 0; views.root.view < views.count; views.root.view++)
        end = split_tile(views.root, views.first_splits, end);
    for (const sgi_flux_tile *tile = shooter->queue; tile < end; tile++) {
        map->view = views.at[tile->view];
        map->tile = *tile;
        if (end + 4 > shooter->queue + shooting->queue_size)
            map->tile.splits_left = 0;
        bool is_fine = shooting->kernels->draw(map);
        /* A face lies in two of the four parts, on average. */
        uint32_t work = 4 * TILE_WORK + 2 * map->work;
        if (is_fine && map->tile.splits_left && work <= spare_work / SLIT_SHARE &&
            shooting->kernels->has_slit(map)) {
            spare_work -= work;
            is_fine = false;
        }
        if (is_fine)
            shooting->kernels->deposit(map);
        else
            end = split_tile(*tile, 1, end);
    }
    sgi_landings_resolve(shooting, map);
}

static bool add_shooters(sgi_shooting *shooting, sgi_heap *heap, uint32_t count)
{
    uint32_t groups = shooting->transport->groups.count;
    /* A tile covers 20 micropatches or more, where they face the light. */
    shooting->queue_size = shooting->patch_count / 8 + SLIT_WORK / 4;
    shooting->shooter_count = count;
    shooting->shooters = SGI_NEW(heap, sgi_shooter, count);
    for (uint32_t i = 0; shooting->shooters && i < count; i++) {
        sgi_shooter *shooter = &shooting->shooters[i];
        shooter->map.faces = &shooting->faces;
        shooter->map.tree = &shooting->tree;
        shooter->map.landings = SGI_NEW(heap, sgi_landing, (size_t)groups * SGI_BATCH);
        shooter->map.touched = SGI_NEW(heap, uint16_t, groups);
        shooter->queue = SGI_NEW(heap, sgi_flux_tile, shooting->queue_size);
        if (!shooter->map.landings || !shooter->map.touched || !shooter->queue)
            return false;
    }
    return shooting->shooters != NULL;
}

/* The usual spacing is that of most surfels, if any is (the majority vote of Boyer and Moore). */
static void find_usual_spacing(sgi_shooting *shooting)
{
    const sgi_transport *t = shooting->transport;
    uint32_t lead = 0;
    for (uint32_t s = 0; s < sgi_first_sky_node(t); s++) {
        float spacing = sgi_surfel_spacing(t, s);
        shooting->usual_spacing = lead ? shooting->usual_spacing : spacing;
        lead = fabsf(spacing / shooting->usual_spacing - 1.0f) < SUN_STEP ? lead + 1
                                                                          : SGI_MAX(lead, 1u) - 1;
    }
}

bool sgi_shooting_start(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                        const sgi_level *level)
{
    const sgi_transport *t = &level->transport;
    *shooting = (sgi_shooting){.transport = t,
                               .kernels = SGI_KERNEL_PICK(isa, sgi_flux_tiles),
                               .bounds = sgi_surfel_bounds(t, (sgi_range){0, t->groups.count}),
                               .patch_count = t->owners.count};
    find_usual_spacing(shooting);
    return sgi_static_faces_list(&shooting->faces, heap, level) &&
           (t->grids.count || sgi_version_1_grids(shooting, heap)) &&
           sgi_face_tree_build(&shooting->tree, heap, isa, &shooting->faces, 0) &&
           (t->grids.count || sgi_version_1_owners(shooting, heap, jobs, isa)) &&
           add_shooters(shooting, heap, SGI_MIN(sgi_jobs_workers(jobs), MOST_SHOOTERS));
}
