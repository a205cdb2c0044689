/* Where the light of a point on a static face comes from. */
#include "bake/reflections/steps.h"
#include "format/micropatch_grid.h"
#include "lighting/level/cuts.h"

static bool has_no_other_home(const sgi_level *level, const sgi_light *light)
{
    return light->mode == SGI_MODE_MIXED ||
           (light->mode == SGI_MODE_REALTIME && !level->transport.systems.count);
}

bool sgi_site_finder_start(sgi_site_finder *finder, sgi_baking *baking)
{
    const sgi_level *level = baking->level;
    *finder = (sgi_site_finder){
        .baking = baking,
        .first_faces = SGI_NEW(&baking->scratch, uint32_t, level->renderers.count + 1),
        .paths = {.level = level,
                  .tracer = baking->tracer,
                  .lamps = SGI_NEW(&baking->scratch, sgi_traced_light,
                                   level->lights.count + SGI_LAMPS_PER_LIGHT),
                  .light_count = level->lights.count}};
    if (!finder->first_faces || !finder->paths.lamps ||
        !sgi_paths_make_cookies(&finder->paths, &baking->scratch))
        return false;
    for (uint32_t r = 0; r < level->renderers.count; r++)
        finder->first_faces[r + 1] = finder->first_faces[r] + sgi_static_triangles(level, r);
    /* Far light is in the lightmaps, so the next light may overwrite its lamp. */
    for (uint32_t i = 0; i < level->lights.count; i++) {
        sgi_light unit = level->lights.at[i];
        unit.intensity = unit.color[0] = unit.color[1] = unit.color[2] = 1.0f;
        sgi_lamps_of_light(&unit, finder->paths.cookies[i], finder->paths.lamps + i);
    }
    return true;
}

/* The top left of the four texels around a position, and where it lies between them. */
static uint32_t cell_around(const sgi_page *page, vec2s *position)
{
    const uint32_t x = (uint32_t)glm_clamp(position->x, 0.0f, (float)(page->width - 2));
    const uint32_t y = (uint32_t)glm_clamp(position->y, 0.0f, (float)(page->height - 2));
    *position =
        (vec2s){{glm_clamp_zo(position->x - (float)x), glm_clamp_zo(position->y - (float)y)}};
    return page->first_texel + y * page->width + x;
}

/* The texel that stands in for a cell, on a point's own side of any wall that crosses it. */
static uint32_t follow_cuts(const sgi_baked *baked, uint32_t cell, vec2s within)
{
    for (const sgi_cell_cut *cut = sgi_cuts_search(baked, cell);
         baked->cuts.count && cut < SGI_END(baked->cuts) && cut->cell == cell; cut++) {
        const vec3s point = {{within.x, within.y, 1.0f}};
        if (glms_vec3_dot(sgi_v3(cut->lines[0]), point) >= 0.0f &&
            glms_vec3_dot(sgi_v3(cut->lines[1]), point) >= 0.0f)
            return cut->block;
    }
    return cell;
}

static const sgi_page *realtime_position(const sgi_level *level, const sgi_hit *hit,
                                         vec2s *position)
{
    const sgi_placement *side =
        sgi_placement_of(level->lighting.at[hit->renderer].realtime, hit->back);
    const sgi_float2 *uv = (const sgi_float2 *)sgi_level_renderer_uv2(level, hit->renderer);
    if (side->lightmap == SGI_NONE || !uv)
        return NULL;
    const sgi_page *page = &level->realtime.pages.at[side->lightmap];
    *position = sgi_page_position(level, hit, uv, side, page);
    return page;
}

/* False if it has neither lightmap. */
static bool find_texels(const sgi_level *level, sgi_hit hit, sgi_reflection_site *site)
{
    vec2s in_realtime = {0}, in_baked = {0};
    const sgi_page *realtime = realtime_position(level, &hit, &in_realtime);
    hit.back = hit.back && level->lighting.at[hit.renderer].baked[1].lightmap != SGI_NONE;
    const sgi_page *baked = sgi_baked_position(level, &hit, &in_baked);
    uint32_t detail = SGI_DETAIL_NEUTRAL;
    site->texels = (sgi_site_texels){.baked = SGI_NONE, .realtime = SGI_NONE};
    if (baked) {
        uint32_t nearest = cell_around(baked, &in_baked);
        nearest = follow_cuts(&level->baked, nearest, in_baked);
        nearest += (in_baked.x > 0.5f) + (in_baked.y > 0.5f) * baked->width;
        site->texels.baked = nearest < level->baked.texels.count ? nearest : SGI_NONE;
        detail = nearest < level->baked.detail.count ? level->baked.detail.at[nearest] : detail;
    }
    if (realtime) {
        for (int axis = 0; axis < 2; axis++)
            in_realtime.raw[axis] += sgi_signed_byte(detail, axis) / SGI_DETAIL_SHIFT_UNIT;
        site->texels.realtime = cell_around(realtime, &in_realtime);
        site->texels.pitch = (uint16_t)realtime->width;
        site->texels.right = (uint8_t)lrintf(255.0f * in_realtime.x);
        site->texels.down = (uint8_t)lrintf(255.0f * in_realtime.y);
    }
    site->gain = (uint8_t)(detail >> 16);
    return baked || realtime;
}

static uint32_t find_surfel(const sgi_site_finder *finder, const sgi_hit *hit,
                            const sgi_hit_point *point)
{
    const sgi_transport *transport = &finder->baking->level->transport;
    const sgi_tracer *tracer = finder->baking->tracer;
    if (!transport->grids.count)
        return SGI_NONE;
    const sgi_micropatch_grid *grid =
        &transport->grids.at[finder->first_faces[hit->renderer] + hit->triangle];
    const uint32_t patch = sgi_grid_patch_at(grid, hit->back, hit->u, hit->v);
    const uint32_t owner = patch == SGI_NONE ? SGI_NO_OWNER : transport->owners.at[patch];
    const uint32_t surfel = owner & SGI_NO_OWNER;
    if (surfel == SGI_NO_OWNER)
        return SGI_NONE;
    /* The surfel of a micropatch that a wall crosses may be in the next room. */
    const sgi_surfel_group *group = &transport->groups.at[surfel / SGI_BATCH];
    const uint32_t lane = surfel % SGI_BATCH;
    const vec3s own = {
        {group->position[0][lane], group->position[1][lane], group->position[2][lane]}};
    const float height = 0.25f * group->radius[lane];
    return owner >> 31 &&
                   sgi_tracer_parted(tracer, sgi_v3_madd(own, point->face_normal, height),
                                     sgi_tracer_lift(tracer, point->position, point->face_normal))
               ? SGI_NONE
               : surfel;
}

static vec3s lamp_irradiance(const sgi_paths *paths, uint32_t lamp, const sgi_hit *hit,
                             vec3s normal)
{
    enum { SIDE = 3 }; /* of the grid of points that stand for a rectangle */
    const int side = paths->lamps[lamp].punctual.area ? SIDE : 1;
    vec3s sum = glms_vec3_zero();
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++) {
            vec2s square = {{((float)x + 0.5f) / (float)side, ((float)y + 0.5f) / (float)side}};
            sum = glms_vec3_add(
                sum, sgi_incident_on(sgi_paths_punctual_light(paths, lamp, hit, square), normal));
        }
    return glms_vec3_divs(sum, (float)(side * side));
}

/* Keeps the strongest lamps, and gives them the light of the others too. */
static uint32_t find_lamps(const sgi_site_finder *finder, const sgi_hit *hit, vec3s normal,
                           bool in_lightmap, sgi_site_lamp lamps[SGI_LAMPS_PER_SITE])
{
    const sgi_level *level = finder->baking->level;
    struct {
        uint32_t light;
        vec3s irradiance;
        float worth;
    } best[SGI_LAMPS_PER_SITE + 1];
    uint32_t count = 0;
    float total = 0.0f, kept = 0.0f;
    for (uint32_t i = 0; i < level->lights.count; i++) {
        const sgi_light *light = &level->lights.at[i];
        if (!has_no_other_home(level, light) || (in_lightmap && light->mode == SGI_MODE_MIXED))
            continue;
        vec3s irradiance = lamp_irradiance(&finder->paths, i, hit, normal);
        if (!(glms_vec3_max(irradiance) > 0.0f))
            continue;
        float worth =
            sgi_luminance(glms_vec3_mul(irradiance, sgi_v3(light->color))) * light->intensity;
        uint32_t place = count;
        for (; place && best[place - 1].worth < worth; place--)
            best[place] = best[place - 1];
        best[place].light = i;
        best[place].irradiance = irradiance;
        best[place].worth = worth;
        count = SGI_MIN(count + 1, (uint32_t)SGI_LAMPS_PER_SITE);
        total += worth;
    }
    for (uint32_t i = 0; i < count; i++)
        kept += best[i].worth;
    for (uint32_t i = 0; i < count; i++)
        lamps[i] = (sgi_site_lamp){.light = (uint16_t)best[i].light,
                                   .irradiance = sgi_rgb9e5_pack(glms_vec3_scale(
                                       best[i].irradiance, kept > 0.0f ? total / kept : 1.0f))};
    return count;
}

uint32_t sgi_site_find(const sgi_site_finder *finder, const sgi_hit *hit, sgi_reflection_site *site,
                       sgi_site_lamp lamps[SGI_LAMPS_PER_SITE])
{
    const sgi_level *level = finder->baking->level;
    const sgi_hit_point point = sgi_tracer_point(finder->baking->tracer, hit);
    site->slot = point.slot;
    site->kind = SGI_SITE_UNLIT;
    if (sgi_level_slot_material(level, point.slot)->unlit)
        return 0;
    for (int axis = 0; axis < 3; axis++)
        site->normal[axis] = (int8_t)lrintf(127.0f * point.normal.raw[axis]);
    site->surfel = find_surfel(finder, hit, &point);
    site->kind = find_texels(level, *hit, site) ? SGI_SITE_LIGHTMAPPED : SGI_SITE_PROBE_LIT;
    if (site->kind == SGI_SITE_PROBE_LIT)
        for (int axis = 0; axis < 3; axis++)
            site->position[axis] =
                glm_clamp(point.position.raw[axis], -SGI_MAX_MAGNITUDE, SGI_MAX_MAGNITUDE);
    return find_lamps(finder, hit, point.normal,
                      site->kind == SGI_SITE_LIGHTMAPPED &&
                          level->settings.at->mixed_mode == SGI_MIXED_SUBTRACTIVE,
                      lamps);
}
