#include "lighting/radiosity/light_cache.h"

#include "lighting/radiosity/kernels.h"

/* What has faded below this share of the light on a face that is turned to it, is forgotten. */
static const float FAINTEST = 1.0f / 256.0f;

static uint32_t take_page(sgi_page_pool *pool)
{
    uint32_t index = pool->first_free;
    if (index == SGI_NONE)
        index = pool->pages.count++;
    else
        pool->first_free = pool->pages.at[index].next;
    pool->taken++;
    pool->pages.at[index].next = SGI_NONE;
    pool->pages.at[index].count = pool->pages.at[index].dirty = 0;
    return index;
}

void sgi_chain_free(sgi_page_pool *pool, uint32_t *first)
{
    while (*first != SGI_NONE) {
        uint32_t index = *first;
        *first = pool->pages.at[index].next;
        pool->pages.at[index].next = pool->first_free;
        pool->first_free = index;
        pool->taken--;
    }
}

uint32_t sgi_pages_lit(const sgi_flux_map *map, sgi_range groups)
{
    uint32_t lit = 0;
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++)
        lit += map->touched[g] != 0;
    return sgi_pages_for(lit);
}

static uint32_t pack_landing(const sgi_transport *transport, uint32_t surfel, vec3s point)
{
    float radius = transport->groups.at[surfel / SGI_BATCH].radius[surfel % SGI_BATCH];
    vec3s steps = glms_vec3_scale(glms_vec3_sub(point, sgi_surfel_position(transport, surfel)),
                                  1.0f / (SGI_OFFSET_RADII * radius));
    uint32_t landing = 0;
    for (int axis = 0; axis < 3; axis++) {
        float raised = steps.raw[axis] + 128.5f;
        landing |= ((raised > 1.0f ? (uint32_t)glm_min(raised, 255.0f) : 1) ^ 128) << 8 * axis;
    }
    return landing;
}

static uint32_t pack_color(vec3s color)
{
    int exponent;
    frexpf(glms_vec3_max(color) * (256.0f / 255.0f), &exponent);
    if (exponent - 8 < FLT_MIN_EXP)
        return 0;
    uint32_t packed = (uint32_t)(exponent - 8 + 127) << 24;
    for (int c = 0; c < 3; c++)
        packed |= (uint32_t)(ldexpf(color.raw[c], 8 - exponent) + 0.5f) << 8 * c;
    return packed;
}

static vec3s unpack_color(uint32_t packed)
{
    return glms_vec3_scale(
        (vec3s){{(uint8_t)packed, (uint8_t)(packed >> 8), (uint8_t)(packed >> 16)}},
        ldexpf(1.0f, (int)(packed >> 24) - 127));
}

static void add_group(sgi_light_page *page, const sgi_transport *transport, const sgi_flux_map *map,
                      uint32_t group)
{
    uint32_t i = page->count++;
    sgi_box box = sgi_box_empty();
    memset(page->irradiance[i], 0, sizeof page->irradiance[i]);
    memset(page->landings[i], 0, sizeof page->landings[i]);
    SGI_FOR_EACH_TOUCHED (surfel, map, group) {
        const sgi_landing *landing = &map->landings[surfel];
        uint32_t lane = surfel % SGI_BATCH;
        page->irradiance[i][lane] =
            landing->flux > 0.0f ? glm_min(landing->flux, SGI_MAX_RADIANCE) : 0.0f;
        if (page->tinted)
            page->colors[i][lane] =
                pack_color(glms_vec3_scale(map->tints[surfel], page->irradiance[i][lane]));
        page->landings[i][lane] = pack_landing(transport, surfel, sgi_v3(landing->moment));
        sgi_box_add(&box, sgi_landing_point(transport, surfel, page->landings[i][lane]));
    }
    page->spheres[i] = sgi_sphere_around(&box);
    page->groups[i] = group;
    page->lit[i] = page->dirty_surfels[i] = map->touched[group];
    page->shadowed[i] = 0;
    page->dirty |= 1u << i;
}

uint32_t sgi_chain_store(sgi_page_pool *pool, const sgi_transport *transport,
                         const sgi_flux_map *map, sgi_range groups)
{
    uint32_t first = SGI_NONE;
    sgi_light_page *page = NULL;
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++) {
        if (!map->touched[g])
            continue;
        if (!page || page->count == SGI_PAGE_GROUPS) {
            uint32_t *link = page ? &page->next : &first;
            *link = take_page(pool);
            page = &pool->pages.at[*link];
            page->tinted = map->lamp.light.cookie != NULL;
        }
        add_group(page, transport, map, g);
    }
    return first;
}

static void recall_surfel(sgi_flux_map *map, uint32_t surfel, vec3s color, vec3s point)
{
    float irradiance = glms_vec3_max(color);
    sgi_landing *landing = &map->landings[surfel];
    const sgi_punctual *light = &map->lamp.light;
    float distance2 =
        light->directional ? 1.0f : glms_vec3_distance2(point, sgi_v3(light->position));
    if (!(landing->flux > 0.0f || irradiance * distance2 > FAINTEST))
        return;
    if (light->cookie)
        map->tints[surfel] = glms_vec3_divs(sgi_v3_madd(color, map->tints[surfel], landing->flux),
                                            landing->flux + irradiance);
    landing->flux += irradiance;
    sgi_v3_store(landing->moment,
                 glms_vec3_lerp(sgi_v3(landing->moment), point, irradiance / landing->flux));
    map->touched[surfel / SGI_BATCH] |= (uint16_t)(1u << surfel % SGI_BATCH);
}

void sgi_chain_recall(const sgi_page_pool *pool, const sgi_transport *transport, uint32_t first,
                      float share, sgi_flux_map *map)
{
    SGI_FOR_EACH_PAGE (page, pool, first)
        for (uint32_t i = 0; i < page->count; i++)
            for (uint32_t left = page->lit[i]; left; left &= left - 1) {
                uint32_t lane = (uint32_t)__builtin_ctz(left);
                uint32_t surfel = page->groups[i] * SGI_BATCH + lane;
                vec3s color = page->tinted ? unpack_color(page->colors[i][lane])
                                           : glms_vec3_broadcast(page->irradiance[i][lane]);
                recall_surfel(map, surfel, glms_vec3_scale(color, share),
                              sgi_landing_point(transport, surfel, page->landings[i][lane]));
            }
}
