/* Shoots a light's flux at the static faces, as a reflective shadow map does (Dachsbacher and
 * Stamminger 2005, "Reflective Shadow Maps"). Every sample ends on the first face in its way, so
 * the flux that lands is the flux that was sent, and none passes a wall.
 *
 * The map is a quadtree of tiles, and is never stored. A tile is split until its samples are closer
 * than the surfels that they land on, so the work follows the surfels that are lit and not the size
 * of the level. A tile in which light passes a slit is split further, within a budget.
 *
 * An area light is a grid of points that each shine as a small piece of it does. */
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
    /* In units of sgi_flux_map's `work`, each about 60 ns: what a tile costs besides, what a light
     * may spend on openings, and the share of what is left of that which one split may take. */
    TILE_WORK = 32,
    SPARE_WORK = 1 << 13,
    SPARE_SHARE = 8,
    MOST_SOURCES = 16, /* of an area light */
    TURNS = 24         /* of a view about its axis, that are tried */
};

/* The steps between samples, in spacings. A lamp's is the widest that leaves no surfel that faces
 * it without one, and only the far end of a tile has it. All that a sun lights has the same, and
 * most of a level is lit by the bounce of little of it, so its drafts need nine samples a surfel.
 * Its last shot has nine times that, beyond which Sponza's error no longer falls. */
static const float LAMP_STEP = 0.7f, SUN_STEP = 1.0f / 3.0f;
enum { LAST_SUN_SHOT = 3 };

/* So that surfels a little closer than is usual do not cost four times the samples. */
static const float SUN_LEEWAY = 1.5f;

/* How well a square lattice samples a long edge in this direction: 0 if one of its densest lines
 * runs along the edge, which would gain or lose all the samples of that line at once. */
static float slant_to_lattice(float x, float y)
{
    float most = fmaxf(fabsf(x), fabsf(y)), least = fminf(fabsf(x), fabsf(y));
    return fminf(fminf(least, 1.5f * (most - least)), 2.5f * fabsf(most - 2.0f * least));
}

/* Most edges run along the level's three axes, so the view is turned to sample those best. An axis
 * that points into the view shows as little of its edges. */
static sgi_light_view view_along(const sgi_shooting *shooting, vec3s origin, vec3s forward)
{
    const vec3s up = {{0.0f, 1.0f, 0.0f}};
    const vec3s edges[3] = {up, shooting->wall_axis, glms_vec3_cross(up, shooting->wall_axis)};
    sgi_light_view best = {.origin = origin};
    vec3s across[2];
    float least = INFINITY;
    sgi_basis_around(forward, across);
    for (int turn = 0; turn < TURNS; turn++) {
        float angle = 0.5f * SGI_PI * (float)turn / TURNS, fault = 0.0f;
        vec3s right = sgi_v3_madd(glms_vec3_scale(across[0], cosf(angle)), across[1], sinf(angle));
        vec3s above = glms_vec3_cross(forward, right);
        for (int i = 0; i < 3; i++) {
            float x = glms_vec3_dot(edges[i], right), y = glms_vec3_dot(edges[i], above);
            fault += (x * x + y * y) / (slant_to_lattice(x, y) + FLT_EPSILON);
        }
        if (!(fault >= least)) {
            least = fault;
            best = (sgi_light_view){origin, {right, above, forward}};
        }
    }
    return best;
}

sgi_unit_light sgi_unit_light_of(const sgi_light *light)
{
    sgi_unit_light lamp = {.light = sgi_punctual_of(light), .casts_shadows = !light->no_shadows};
    sgi_v3_store(lamp.light.power, glms_vec3_one());
    lamp.radius = lamp.light.directional ? 0.0f : light->radius;
    return lamp;
}

typedef struct light_views {
    sgi_light_view at[6];
    uint32_t count;
    sgi_flux_tile root; /* of each */
    uint32_t first_splits;
} light_views;

static sgi_flux_tile tile_around_axis(float half, uint8_t splits)
{
    return (sgi_flux_tile){{-half, -half}, 2.0f * half / SGI_FLUX_TILE_SIDE, .splits_left = splits};
}

static uint32_t fineness(const sgi_unit_light *lamp)
{
    return lamp->light.directional && !lamp->draft ? LAST_SUN_SHOT : 1;
}

/* Each draft has its samples elsewhere, by the R2 sequence of Roberts 2018. A lamp's move with it.
 */
static light_views sun_views(const sgi_shooting *shooting, const sgi_unit_light *lamp,
                             vec3s forward)
{
    const uint32_t shifts[2] = {0xc13fa9a9u, 0x91e10da5u};
    float step = SUN_STEP * shooting->usual_spacing / (float)fineness(lamp);
    float radius = 0.5f * glms_vec3_norm(sgi_box_size(&shooting->bounds));
    float half = 0.5f * SGI_FLUX_TILE_SIDE * step;
    half = half > radius / (1 << SUN_SPLITS) ? half : radius;
    while (half < radius)
        half *= 2.0f;
    light_views views = {{view_along(shooting, sgi_box_center(&shooting->bounds), forward)},
                         1,
                         tile_around_axis(half, SUN_SPLITS),
                         FIRST_SPLITS};
    for (int axis = 0; axis < 2; axis++)
        views.root.corner[axis] += step * 0x1p-32f * (float)(lamp->draft * shifts[axis]);
    return views;
}

static light_views views_of(const sgi_shooting *shooting, const sgi_unit_light *lamp)
{
    const sgi_punctual *light = &lamp->light;
    vec3s origin = sgi_v3(light->position), forward = glms_vec3_negate(sgi_v3(light->toward));
    if (light->directional)
        return sun_views(shooting, lamp, forward);
    /* A cone that would fit in one face of the cube gets a view of its own. */
    float cosine = light->spot ? -light->cone_offset / light->cone_scale : -1.0f;
    if (cosine >= sqrtf(0.5f)) {
        float tangent = sqrtf((1.0f - cosine) * (1.0f + cosine)) / cosine;
        return (light_views){{view_along(shooting, origin, forward)},
                             1,
                             tile_around_axis(tangent, LAMP_SPLITS),
                             FIRST_SPLITS + 1};
    }
    /* No axis of the level lies in a face of the cube, which would line its edges up with a row. */
    sgi_light_view cube =
        view_along(shooting, origin, glms_vec3_normalize((vec3s){{3.0f, 2.0f, 5.0f}}));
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

/* Queues the tiles that a tile is split into. */
static void split_tile(sgi_shooter *shooter, sgi_flux_tile tile, uint32_t splits)
{
    uint32_t side = 1u << splits;
    tile.step /= (float)side;
    tile.splits_left = (uint8_t)(tile.splits_left - splits);
    for (uint32_t row = 0; row < side; row++)
        for (uint32_t column = 0; column < side; column++) {
            sgi_flux_tile *part = &shooter->queue[shooter->end++];
            *part = tile;
            part->corner[0] += (float)(column * SGI_FLUX_TILE_SIDE) * tile.step;
            part->corner[1] += (float)(row * SGI_FLUX_TILE_SIDE) * tile.step;
        }
}

static uint32_t spare_work_of(const sgi_unit_light *lamp)
{
    return SPARE_WORK * fineness(lamp) * fineness(lamp);
}

/* The longer side of its cells is divided until they are no larger than a surfel's reach. */
static uint32_t count_sources(const sgi_shooting *shooting, const sgi_punctual *light,
                              uint32_t sources[2])
{
    sources[0] = sources[1] = 1;
    while (light->area && sources[0] * sources[1] < MOST_SOURCES) {
        float width = 2.0f * light->half_size[0] / (float)sources[0];
        float height = 2.0f * light->half_size[1] / (float)sources[1];
        if (fmaxf(width, height) <= SGI_SURFEL_REACH * shooting->usual_spacing)
            break;
        sources[height > width] *= 2;
    }
    return sources[0] * sources[1];
}

static sgi_light_view view_of_tile(const sgi_shooter *shooter, const sgi_flux_tile *tile)
{
    const sgi_punctual *light = &shooter->map.lamp.light;
    sgi_light_view view = shooter->views[tile->view];
    if (!light->area)
        return view;
    const uint32_t cell[2] = {tile->source % shooter->sources[0],
                              tile->source / shooter->sources[0]};
    for (int i = 0; i < 2; i++)
        view.origin = sgi_v3_madd(
            view.origin, sgi_v3(light->axes[i]),
            light->half_size[i] * ((float)(2 * cell[i] + 1) / (float)shooter->sources[i] - 1.0f));
    view.origin = sgi_v3_madd(view.origin, sgi_v3(light->toward), -light->clearance);
    return view;
}

void sgi_shot_begin(const sgi_shooting *shooting, sgi_shooter *shooter, const sgi_unit_light *lamp)
{
    light_views views = views_of(shooting, lamp);
    sgi_landings_clear(shooting, &shooter->map);
    shooter->map.lamp = *lamp;
    memcpy(shooter->views, views.at, sizeof views.at);
    shooter->next = shooter->end = shooter->work = 0;
    uint32_t sources = count_sources(shooting, &lamp->light, shooter->sources);
    shooter->map.origin = views.at[0].origin;
    shooter->map.source_share = 1.0f / (float)sources;
    /* The sources' samples together are as dense as a lamp's. */
    shooter->map.widest_step = lamp->light.directional
                                   ? SUN_LEEWAY * SUN_STEP / (float)fineness(lamp)
                                   : LAMP_STEP * sqrtf((float)sources);
    shooter->spare_work = spare_work_of(lamp);
    for (uint32_t i = 0; i < sources * views.count; i++) {
        views.root.view = (uint8_t)(i % views.count);
        views.root.source = (uint8_t)(i / views.count);
        split_tile(shooter, views.root, views.first_splits);
    }
}

/* For a tile that is fine enough for its surfels. A slit shows in the samples. A small hole may lie
 * between them, and is looked for only by a sun, whose light makes it matter, and only while the
 * whole shot is cheap. */
static bool needs_closer_look(const sgi_shooting *shooting, sgi_shooter *shooter)
{
    const sgi_flux_map *map = &shooter->map;
    uint32_t split_work = 4 * TILE_WORK + 2 * map->work; /* a face lies in two of the parts */
    uint64_t waiting = (uint64_t)(shooter->end - shooter->next) * (TILE_WORK + map->work);
    if (!map->tile.splits_left)
        return false;
    if (split_work <= shooter->spare_work / SPARE_SHARE && shooting->readers->has_slit(map)) {
        shooter->spare_work -= split_work;
        return true;
    }
    return map->lamp.light.directional && shooter->work + waiting < spare_work_of(&map->lamp) &&
           shooting->readers->has_junction(map);
}

/* Tiles are taken coarsest first, so whatever runs out, it does so evenly. */
bool sgi_shot_continue(const sgi_shooting *shooting, sgi_shooter *shooter, uint32_t work)
{
    sgi_flux_map *map = &shooter->map;
    for (uint32_t before = shooter->work; shooter->next < shooter->end;) {
        if (shooter->work - before > work)
            return false;
        map->tile = shooter->queue[shooter->next++];
        map->view = view_of_tile(shooter, &map->tile);
        if (shooter->end + 4 > shooting->queue_size)
            map->tile.splits_left = 0;
        if (shooting->draw(map) && !needs_closer_look(shooting, shooter))
            shooting->readers->deposit(map);
        else
            split_tile(shooter, map->tile, 1);
        shooter->work += TILE_WORK + map->work;
    }
    sgi_landings_resolve(shooting, map);
    return true;
}

static bool add_shooters(sgi_shooting *shooting, sgi_heap *heap, uint32_t count)
{
    uint32_t groups = shooting->transport->groups.count;
    /* The finest tile covers ten micropatches, where they face the light. */
    shooting->queue_size = shooting->patch_count / 8 + SPARE_WORK;
    shooting->shooter_count = count;
    shooting->shooters = SGI_NEW(heap, sgi_shooter, count + SGI_SLOW_SHOTS);
    for (uint32_t i = 0; shooting->shooters && i < count + SGI_SLOW_SHOTS; i++) {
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

bool sgi_shooting_reserve_tints(sgi_shooting *shooting, sgi_heap *heap)
{
    for (uint32_t i = 0; i < shooting->shooter_count + SGI_SLOW_SHOTS; i++) {
        sgi_flux_map *map = &shooting->shooters[i].map;
        if (!map->tints)
            map->tints =
                SGI_NEW(heap, vec3s, (size_t)shooting->transport->groups.count * SGI_BATCH);
        if (!map->tints)
            return false;
    }
    return true;
}

/* The usual spacing is that of most surfels, if any is (the majority vote of Boyer and Moore). */
static void find_usual_spacing(sgi_shooting *shooting)
{
    const sgi_transport *t = shooting->transport;
    uint32_t lead = 0;
    for (uint32_t s = 0; s < sgi_first_sky_node(t); s++) {
        float spacing = sgi_surfel_spacing(t, s);
        shooting->usual_spacing = lead ? shooting->usual_spacing : spacing;
        lead = fabsf(spacing / shooting->usual_spacing - 1.0f) < SUN_LEEWAY - 1.0f
                   ? lead + 1
                   : SGI_MAX(lead, 1u) - 1;
    }
}

/* Four times the angle of a normal about the vertical is the same for all four walls of a room. */
static vec3s find_wall_axis(const sgi_transport *transport)
{
    vec2s sum = glms_vec2_zero();
    for (uint32_t s = 0; s < sgi_first_sky_node(transport); s++) {
        vec3s normal = sgi_surfel_normal(transport, s);
        vec2s twice = {{normal.x * normal.x - normal.z * normal.z, 2.0f * normal.x * normal.z}};
        sum.x += twice.x * twice.x - twice.y * twice.y;
        sum.y += 2.0f * twice.x * twice.y;
    }
    float angle = 0.25f * atan2f(sum.y, sum.x);
    return (vec3s){{cosf(angle), 0.0f, sinf(angle)}};
}

bool sgi_shooting_start(sgi_shooting *shooting, sgi_heap *heap, sgi_jobs *jobs, sgi_isa isa,
                        const sgi_level *level)
{
    const sgi_transport *t = &level->transport;
    *shooting = (sgi_shooting){.transport = t,
                               .draw = SGI_KERNEL_PICK(isa, sgi_tile_draw),
                               .readers = SGI_KERNEL_PICK(isa, sgi_tile_reading),
                               .bounds = sgi_surfel_bounds(t, (sgi_range){0, t->groups.count}),
                               .wall_axis = find_wall_axis(t),
                               .patch_count = t->owners.count};
    find_usual_spacing(shooting);
    return sgi_static_faces_list(&shooting->faces, heap, level) &&
           (t->grids.count || sgi_version_1_grids(shooting, heap)) &&
           sgi_face_tree_build(&shooting->tree, heap, isa, &shooting->faces, 0) &&
           (t->grids.count || sgi_version_1_owners(shooting, heap, jobs, isa)) &&
           add_shooters(shooting, heap, SGI_MIN(sgi_jobs_workers(jobs), MOST_SHOOTERS));
}
