/* From the flux that has landed on the surfels to their irradiance.
 *
 * A micropatch that a wall crosses has one surfel, though it lies in two rooms. So a surfel keeps
 * its flux only if the light is proved to reach its side: by a sure sample, or by a clear way from
 * where a sample ended. If not, the flux goes to the nearest surfel for which that is proved.
 *
 * A surfel gets few samples, so their number is noisy. Those of a group that are wholly lit, as far
 * as that number can tell, pool their flux and share it by the light's own formula. The sum stays
 * the same, and an open floor is lit evenly and steadily. */
#include "lighting/radiosity/shooting.h"

/* A surfel that expects n samples gets n, give or take less than half the root of n. It counts as
 * wholly lit if it lacks fewer than the first of these roots, and not at all past the second. */
static const float WHOLE_ROOTS = 0.75f, PARTIAL_ROOTS = 1.5f;

void sgi_landings_clear(const sgi_shooting *shooting, sgi_flux_map *map)
{
    for (uint32_t g = 0; g < shooting->transport->groups.count; g++) {
        SGI_FOR_EACH_TOUCHED (surfel, map, g)
            map->landings[surfel] = (sgi_landing){.state = 0};
        map->touched[g] = 0;
    }
}

void sgi_landings_scale(const sgi_shooting *shooting, sgi_flux_map *map, float factor)
{
    for (uint32_t g = 0; g < shooting->transport->groups.count; g++)
        SGI_FOR_EACH_TOUCHED (surfel, map, g)
            map->landings[surfel].flux *= factor;
}

static vec3s witness_of(const sgi_flux_map *map, uint32_t surfel)
{
    return glms_vec3_add(map->origin, sgi_v3(map->landings[surfel].witness));
}

/* The nearest proved surfel within reach of a point, or NULL. */
static sgi_landing *find_heir(const sgi_transport *t, const sgi_flux_map *map, vec3s point,
                              float reach)
{
    sgi_landing *heir = NULL;
    for (const sgi_system *system = t->systems.at; system < SGI_END(t->systems); system++) {
        if (glms_vec3_distance(sgi_v3(system->center), point) > system->radius + reach)
            continue;
        for (uint32_t g = system->groups.first; g < sgi_range_end(system->groups); g++) {
            const sgi_surfel_group *group = &t->groups.at[g];
            float both = map->touched[g] ? group->bounding_radius + reach : 0.0f;
            if (!map->touched[g] || glms_vec3_distance2(sgi_v3(group->center), point) > both * both)
                continue;
            SGI_FOR_EACH_TOUCHED (surfel, map, g) {
                float distance = glms_vec3_distance(sgi_surfel_position(t, surfel), point);
                if (distance < reach && map->landings[surfel].state & SGI_LANDED_SURE) {
                    reach = distance;
                    heir = &map->landings[surfel];
                }
            }
        }
    }
    return heir;
}

/* The layer above an under one has had the same flux already. An heir's middle stays where it is.
 */
static void disown(const sgi_transport *t, sgi_flux_map *map, uint32_t surfel)
{
    sgi_landing *landing = &map->landings[surfel];
    sgi_landing *heir = landing->state & SGI_LANDED_UNDER
                            ? NULL
                            : find_heir(t, map, witness_of(map, surfel),
                                        SGI_SURFEL_REACH * sgi_surfel_spacing(t, surfel));
    if (heir) {
        sgi_v3_store(heir->moment,
                     glms_vec3_scale(sgi_v3(heir->moment), 1.0f + landing->flux / heir->flux));
        heir->flux += landing->flux;
        if (map->lamp.light.cookie)
            map->tints[heir - map->landings] =
                glms_vec3_add(map->tints[heir - map->landings], map->tints[surfel]);
        heir->state += landing->state & -SGI_LANDED_SAMPLE;
    }
    *landing = (sgi_landing){.state = 0};
    map->touched[surfel / SGI_BATCH] &= (uint16_t) ~(1u << surfel % SGI_BATCH);
}

static void resolve_group(const sgi_shooting *shooting, sgi_flux_map *map, uint32_t group)
{
    const sgi_punctual *light = &map->lamp.light;
    const float *areas = shooting->faces.map.areas;
    float wholly[SGI_BATCH], expected[SGI_BATCH], pooled = 0.0f, pooled_expected = FLT_MIN;
    SGI_FOR_EACH_TOUCHED (surfel, map, group) {
        sgi_landing *landing = &map->landings[surfel];
        uint32_t lane = surfel % SGI_BATCH, samples = landing->state / SGI_LANDED_SAMPLE;
        vec3s middle = sgi_v3_madd(map->origin, sgi_v3(landing->moment), 1.0f / landing->flux);
        sgi_v3_store(landing->moment, middle);
        if (light->cookie)
            map->tints[surfel] = glms_vec3_divs(map->tints[surfel], landing->flux);
        vec3s normal = sgi_surfel_normal(shooting->transport, surfel);
        sgi_incident incident = light->area ? sgi_area_incident(light, middle, normal)
                                            : sgi_punctual_incident(light, middle);
        expected[lane] = areas[surfel] * sgi_incident_on(incident, normal).x;
        float due = (float)samples * expected[lane] / landing->flux;
        float lack = (due - (float)samples) / sqrtf(due);
        wholly[lane] = due > 0.0f
                           ? glm_clamp_zo((PARTIAL_ROOTS - lack) / (PARTIAL_ROOTS - WHOLE_ROOTS))
                           : 0.0f;
        pooled += wholly[lane] * landing->flux;
        pooled_expected += wholly[lane] * expected[lane];
    }
    SGI_FOR_EACH_TOUCHED (surfel, map, group) {
        sgi_landing *landing = &map->landings[surfel];
        uint32_t lane = surfel % SGI_BATCH;
        float flux =
            glm_lerp(landing->flux, pooled / pooled_expected * expected[lane], wholly[lane]);
        landing->flux = areas[surfel] > 0.0f ? flux / areas[surfel] : 0.0f;
    }
}

void sgi_landings_resolve(const sgi_shooting *shooting, sgi_flux_map *map)
{
    const sgi_transport *t = shooting->transport;
    for (uint32_t g = 0; g < t->groups.count; g++)
        SGI_FOR_EACH_TOUCHED (surfel, map, g)
            if (!(map->landings[surfel].state & SGI_LANDED_SURE) &&
                (!map->lamp.casts_shadows ||
                 !sgi_wall_parts_surfel(&shooting->tree, t, surfel, witness_of(map, surfel))))
                map->landings[surfel].state |= SGI_LANDED_SURE;
    for (uint32_t g = 0; g < t->groups.count; g++)
        SGI_FOR_EACH_TOUCHED (surfel, map, g)
            if (!(map->landings[surfel].state & SGI_LANDED_SURE))
                disown(t, map, surfel);
    for (uint32_t g = 0; g < t->groups.count; g++)
        if (map->touched[g])
            resolve_group(shooting, map, g);
}
