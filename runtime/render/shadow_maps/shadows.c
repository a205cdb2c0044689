/* Which lights have maps in a frame, what is in them, and how fine they are. */
#include "base/error.h"
#include "base/maths.h"
#include "render/shadow_maps/maps.h"

#include <softgi/shadows.h>

/* A level is used while its texels are from half of this many pixels wide to this many. */
#define TEXEL_PIXELS 2.0f

/* A small frame gets the shadows of one with this focal length in pixels, or of one so many times
 * its size. Beyond the longest, a float no longer tells depths a texel apart. */
#define SHORT_FOCAL 600.0f
#define GREATEST_ENLARGEMENT 32.0f
#define LONGEST_FOCAL 16384.0f

/* A face of a cube is at most 120,832 texels wide. */
#define FINEST_FACE (-16.0f)

/* Levels of a directional light: these span any scene, and keep a texel's number within 53 bits. */
#define COARSEST_LEVEL 64.0f
#define FINEST_LEVEL (-40.0f)
#define LEVELS_BELOW_EYE 36.0f

/* Fine pages that a frame may use for each of its tiles: about twice what a sun needs out of doors,
 * and what a lamp needs. Only a few lamps are shaded from fine pages at any one pixel, so the room
 * stops growing with them. */
enum { BASE_PAGES = 5, PAGES_A_LIGHT = 2, MOST_LAMPS = 12, LEAST_TILES = 48, MOST_PAGES = 4096 };

/* Above the first share of that room, all maps get coarser, and under the second finer again. The
 * steps are in levels a frame, and are small beside the fade from one level to the next. */
#define CROWDED_CACHE 0.85f
#define ROOMY_CACHE 0.6f
#define COARSER_STEP (1.0f / 16)
#define OVERFLOW_STEP (1.0f / 4) /* where it was full, and pages were drawn more than once */
#define FINER_STEP (1.0f / 64)

sgi_shadows *sgi_shadows_new(sgi_heap *heap, const sgi_raster *raster, uint32_t workers)
{
    sgi_shadows *shadows = SGI_NEW(heap, sgi_shadows, 1);
    sgi_shadow_reader *readers = SGI_NEW(heap, sgi_shadow_reader, workers);
    if (!shadows || !readers)
        return NULL;
    *shadows =
        (sgi_shadows){.heap = heap, .raster = raster, .workers = workers, .readers = readers};
    return shadows;
}

static bool is_in_range(const sgi_light *light, const sgi_box *box)
{
    if (sgi_box_is_empty(box))
        return false;
    if (light->type == SGI_LIGHT_DIRECTIONAL || light->range == 0.0f)
        return true;
    vec3s position = sgi_v3(light->position);
    vec3s nearest = glms_vec3_minv(glms_vec3_maxv(position, sgi_v3(box->min)), sgi_v3(box->max));
    return glms_vec3_distance(position, nearest) < light->range;
}

/* With y and z exchanged, so that the axes turn smoothly while a sun is above the horizon. */
static void set_axes(sgi_shadow_map *map)
{
    vec3s to_light = sgi_v3(map->placement.vector), across[2];
    sgi_basis_around((vec3s){{to_light.x, to_light.z, to_light.y}}, across);
    for (int i = 0; i < 2; i++)
        sgi_v3_store(map->view.axes[i], (vec3s){{across[i].x, across[i].z, across[i].y}});
    sgi_v3_store(map->view.axes[2], to_light);
}

static bool same_placement(const sgi_map_placement *a, const sgi_map_placement *b)
{
    return a->directional == b->directional && a->range == b->range && a->radius == b->radius &&
           glms_vec3_eqv(sgi_v3(a->vector), sgi_v3(b->vector)) && a->has_static == b->has_static &&
           a->static_revision == b->static_revision;
}

bool sgi_shadow_may_cast(const sgi_shadows *shadows, uint32_t light, const sgi_box *box)
{
    const sgi_world *world = shadows->world;
    if (shadows->maps.at[light].placement.has_static || sgi_box_is_empty(box))
        return is_in_range(&world->lights.at[light].light, box);
    sgi_region region = sgi_region_of(world->level, box);
    return sgi_reaches(&world->reaches.at[light], &region);
}

static void find_dynamic_casters(const sgi_shadows *shadows, uint32_t light)
{
    sgi_shadow_map *map = &shadows->maps.at[light];
    const sgi_caster_summary *casters = sgi_raster_casters(shadows->raster, SGI_CASTERS_DYNAMIC);
    bool listed = casters->count <= SGI_LISTED_CASTERS && !map->placement.has_static;
    uint32_t found = 0;
    for (uint32_t i = 0; i < (listed ? casters->count : 1); i++) {
        const sgi_box *box = listed ? &casters->boxes[i] : &casters->bounds;
        if (!sgi_shadow_may_cast(shadows, light, box))
            continue;
        float *sphere = map->view.spheres[found++ % SGI_MAP_SPHERES].v;
        sgi_v3_store(sphere, glms_vec3_sub(sgi_box_center(box), sgi_v3(shadows->eye)));
        sphere[3] = 0.5f * glms_vec3_norm(sgi_box_size(box));
    }
    map->has_dynamic = found > 0;
    map->view.sphere_count = listed && found <= SGI_MAP_SPHERES ? found : 0;
}

static void set_view(const sgi_shadows *shadows, sgi_shadow_map *map)
{
    sgi_shadow_view *view = &map->view;
    vec3s eye = sgi_v3(shadows->eye);
    view->directional = map->placement.directional;
    view->texel_angle = TEXEL_PIXELS * exp2f(shadows->coarsening) / shadows->focal;
    view->has_static = map->placement.has_static;
    if (view->directional) {
        set_axes(map);
        view->finest = fmaxf(FINEST_LEVEL, logbf(glms_vec3_norm(eye) + FLT_MIN) - LEVELS_BELOW_EYE);
        view->coarsest = COARSEST_LEVEL;
    } else {
        sgi_v3_store(view->position, glms_vec3_sub(sgi_v3(map->placement.vector), eye));
        view->finest = FINEST_FACE;
        view->coarsest = SGI_CUBE_LEVEL;
    }
}

/* A light that is off keeps its pages, so that one that blinks draws nothing again. */
static void place_map(sgi_shadows *shadows, uint32_t index)
{
    const sgi_light *light = &shadows->world->lights.at[index].light;
    sgi_shadow_map *map = &shadows->maps.at[index];
    const sgi_caster_summary *statics = sgi_raster_casters(shadows->raster, SGI_CASTERS_STATIC);
    bool directional = light->type == SGI_LIGHT_DIRECTIONAL;
    sgi_map_placement placement = {
        .directional = directional,
        .has_static = sgi_shadow_has_static_casters(shadows->world->settings.mixed_mode, light) &&
                      is_in_range(light, &statics->bounds),
        .range = directional ? 0.0f : light->range,
        .radius = directional ? 0.0f : light->radius,
        .static_revision = statics->revision};
    sgi_v3_store(placement.vector, directional ? glms_vec3_negate(sgi_v3(light->direction))
                                               : sgi_v3(light->position));
    if (!map->stamp || !same_placement(&map->placement, &placement))
        map->stamp = ++shadows->stamps;
    map->placement = placement;
    find_dynamic_casters(shadows, index);
    map->in_frame = light->intensity > 0.0f && (placement.has_static || map->has_dynamic);
    set_view(shadows, map);
}

static bool may_have_map(const sgi_light_slot *slot)
{
    return slot->in_use && slot->light.mode != SGI_MODE_BAKED && !slot->light.no_shadows;
}

/* Every face of every cube has room, so that no number of lamps makes a frame draw one twice. */
static bool reserve_pages(sgi_shadows *shadows, const sgi_viewpoint *viewpoint)
{
    uint32_t lights = 0, cubes = 0;
    for (uint32_t i = 0; i < shadows->world->lights.count; i++) {
        const sgi_light_slot *slot = &shadows->world->lights.at[i];
        lights += may_have_map(slot);
        cubes += may_have_map(slot) && slot->light.type != SGI_LIGHT_DIRECTIONAL;
    }
    if (lights == 0)
        return true;
    for (uint32_t i = 0; i < shadows->workers; i++) {
        sgi_shadow_reader *reader = &shadows->readers[i];
        if (!reader->tile)
            reader->tile = sgi_tile_new(shadows->heap);
        if (!reader->tile || !SGI_RESERVE(shadows->heap, reader->spares, SGI_SPARE_PAGES) ||
            !SGI_RESIZE(shadows->heap, reader->cubes, shadows->maps.count))
            return false;
    }
    uint64_t tiles = (uint64_t)viewpoint->width * viewpoint->height / SGI_TILE_PIXELS;
    uint64_t fine =
        SGI_MAX(tiles, (uint64_t)LEAST_TILES) *
        (BASE_PAGES + PAGES_A_LIGHT * (lights - cubes + SGI_MIN(cubes, (uint32_t)MOST_LAMPS)));
    uint32_t kinds = 1 + (sgi_raster_casters(shadows->raster, SGI_CASTERS_DYNAMIC)->count > 0);
    return sgi_page_cache_reserve(&shadows->cache, shadows->heap,
                                  (uint32_t)SGI_MIN(fine, (uint64_t)MOST_PAGES),
                                  cubes * kinds * SGI_CUBE_FACES);
}

/* The pages that the last frame asked for do not depend on which thread drew them. */
static void fit_levels_to_cache(sgi_shadows *shadows)
{
    float used = (float)shadows->cache.fine_used, room = (float)shadows->cache.fine_room;
    if (used > CROWDED_CACHE * room)
        shadows->coarsening += used < room ? COARSER_STEP : OVERFLOW_STEP;
    else if (used < ROOMY_CACHE * room)
        shadows->coarsening = fmaxf(shadows->coarsening - FINER_STEP, 0.0f);
}

static void retire_stale_pages(sgi_shadows *shadows)
{
    sgi_page_cache *cache = &shadows->cache;
    for (uint32_t i = 0; i < cache->touched; i++) {
        const sgi_page_key *key = &cache->slots.at[i].key;
        if (key->light >= shadows->maps.count || shadows->maps.at[key->light].stamp != key->stamp)
            cache->slots.at[i].used = 0;
    }
    sgi_page_cache_next_frame(cache);
}

/* An orthographic lens gets the levels of a pinhole that is as far from everything as the frame is
 * high, or farther if its depth would otherwise span more texels than a float tells apart. */
static void set_lens(sgi_shadows *shadows, const sgi_viewpoint *viewpoint)
{
    float focal = viewpoint->orthographic ? (float)viewpoint->height : viewpoint->focal;
    memcpy(shadows->eye, viewpoint->eye, sizeof shadows->eye);
    shadows->focal = glm_clamp(fminf(SHORT_FOCAL, GREATEST_ENLARGEMENT * focal),
                               fminf(focal, LONGEST_FOCAL), LONGEST_FOCAL);
    float distance = 0.0f, texels = shadows->focal;
    if (viewpoint->orthographic) {
        float across = (float)(viewpoint->width + viewpoint->height) / viewpoint->focal;
        float reach = 0.25f * (viewpoint->far_plane + across); /* the range is four times this */
        distance = fmaxf(focal / viewpoint->focal, reach * shadows->focal / LONGEST_FOCAL);
        texels *= reach / distance;
    }
    sgi_v3_store(shadows->sight, glms_vec3_scale(sgi_v3(viewpoint->forward), distance));
    shadows->depth_range = ldexp(1, ilogbf(fmaxf(texels, SHORT_FOCAL)) + 3);
}

void sgi_shadows_set_sight(sgi_shadows *shadows, const float sight[3])
{
    vec3s fixed = sgi_v3(sight ? sight : shadows->sight);
    for (sgi_shadow_map *map = shadows->maps.at; map < SGI_END(shadows->maps); map++) {
        sgi_v3_store(map->view.sight, fixed);
        map->view.perspective = glms_vec3_eq(fixed, 0.0f) ? 1.0f : 0.0f;
    }
}

sgi_result sgi_shadows_begin(sgi_shadows *shadows, const sgi_world *world,
                             const sgi_viewpoint *viewpoint, sgi_error *error)
{
    shadows->world = world;
    fit_levels_to_cache(shadows);
    if (!SGI_RESIZE(shadows->heap, shadows->maps, world->lights.count) ||
        !reserve_pages(shadows, viewpoint))
        return SGI_OUT_OF_MEMORY(error);
    set_lens(shadows, viewpoint);
    for (uint32_t i = 0; i < world->lights.count; i++) {
        if (may_have_map(&world->lights.at[i]))
            place_map(shadows, i);
        else
            shadows->maps.at[i] = (sgi_shadow_map){0};
    }
    sgi_shadows_set_sight(shadows, NULL);
    retire_stale_pages(shadows);

    for (uint32_t i = 0; i < shadows->workers; i++) {
        sgi_shadow_reader *reader = &shadows->readers[i];
        reader->shadows = shadows;
        reader->maps = shadows->maps.at;
        sgi_shadow_reader_reset(reader);
    }
    return SGI_OK;
}

void sgi_shadows_aim(sgi_shadows *shadows, const sgi_viewpoint *viewpoint)
{
    set_lens(shadows, viewpoint);
    for (uint32_t i = 0; i < shadows->maps.count; i++)
        if (may_have_map(&shadows->world->lights.at[i]))
            place_map(shadows, i);
    sgi_shadows_set_sight(shadows, NULL);
    for (uint32_t i = 0; i < shadows->workers; i++) {
        sgi_shadow_stats stats = shadows->readers[i].stats;
        sgi_shadow_reader_reset(&shadows->readers[i]);
        shadows->readers[i].stats = stats;
    }
}

bool sgi_shadows_has_map(const sgi_shadows *shadows, uint32_t light)
{
    return light < shadows->maps.count && shadows->maps.at[light].in_frame;
}

sgi_shadow_reader *sgi_shadows_reader(sgi_shadows *shadows, uint32_t worker)
{
    return &shadows->readers[worker];
}

sgi_shadow_stats sgi_shadows_stats(const sgi_shadows *shadows)
{
    sgi_shadow_stats total = {0};
    for (uint32_t i = 0; i < shadows->workers; i++) {
        const sgi_shadow_stats *stats = &shadows->readers[i].stats;
        total.pages_drawn += stats->pages_drawn;
        total.static_triangles += stats->static_triangles;
        total.dynamic_triangles += stats->dynamic_triangles;
        total.milliseconds += stats->milliseconds / (float)shadows->workers;
    }
    return total;
}
