#include "format/reflections.h"

#include "base/error.h"
#include "format/descriptors.h"

#define REQUIRE_VALID(condition, what) \
    SGI_REQUIRE(condition, SGI_ERROR_FORMAT, "the reflection probes' %s are damaged", what)

static bool texels_are_valid(const sgi_level *level, const sgi_site_texels *at)
{
    uint32_t realtime = sgi_pages_texels(level->realtime.pages.at, level->realtime.pages.count);
    return (at->baked == SGI_NONE || at->baked < level->baked.texels.count) &&
           (at->realtime == SGI_NONE || sgi_fits(at->realtime, at->pitch + 2u, realtime));
}

static bool site_is_valid(const sgi_level *level, const sgi_reflection_site *site)
{
    for (int i = 0; i < SGI_SITE_GATES; i++)
        if (site->gates[i] != SGI_NO_GATE && site->gates[i] >= level->openings.list.count)
            return false;
    if (site->kind == SGI_SITE_SKY || site->kind == SGI_SITE_DARK)
        return true;
    return site->kind < SGI_SITE_KINDS && site->slot < level->appearance.slots.count &&
           (site->surfel == SGI_NONE || site->surfel < sgi_first_sky_node(&level->transport)) &&
           (site->kind != SGI_SITE_LIGHTMAPPED || texels_are_valid(level, &site->texels)) &&
           (site->kind != SGI_SITE_PROBE_LIT || sgi_all_sane(site->position, 3));
}

/* Every word of its maps is safe to read. */
static sgi_result validate_probe(const sgi_level *level, const sgi_reflection_probe *probe,
                                 sgi_error *error)
{
    const sgi_reflections *data = &level->reflections;
    const float range = fabsf(probe->range);
    REQUIRE_VALID(sgi_all_sane(probe->position, 3) &&
                      sgi_all_between(&range, 1, FLT_MIN, SGI_MAX_MAGNITUDE),
                  "positions");
    uint32_t nodes = 0, in_node = 0;
    for (uint32_t i = 0; i < probe->sites.count; i++) {
        const sgi_reflection_site *site = &data->sites.at[probe->sites.first + i];
        REQUIRE_VALID(site_is_valid(level, site) && ++in_node <= SGI_SITES_PER_NODE, "sites");
        nodes += site->last != 0;
        in_node = site->last ? 0 : in_node;
    }
    REQUIRE_VALID(nodes == SGI_SITE_NODES && !in_node, "sites");
    for (uint32_t i = 0; i < probe->lamps.count; i++) {
        const sgi_site_lamp *lamp = &data->lamps.at[probe->lamps.first + i];
        REQUIRE_VALID(lamp->site < probe->sites.count && lamp->light < level->lights.count &&
                          (!i || lamp->site >= lamp[-1].site),
                      "lamps");
    }
    return SGI_OK;
}

sgi_result sgi_reflections_validate(const sgi_level *level, sgi_error *error)
{
    const sgi_reflections *data = &level->reflections;
    SGI_REQUIRE(SGI_MAX(data->given.count, data->probes.count) <= SGI_MAX_REFLECTION_PROBES,
                SGI_ERROR_LIMIT, "more than the limit of %u reflection probes",
                SGI_MAX_REFLECTION_PROBES);
    REQUIRE_VALID(!data->wish.count ||
                      (data->wish.count == 1 &&
                       sgi_all_between(&data->wish.at->spacing, 1, 0.0f, SGI_MAX_MAGNITUDE)),
                  "settings");
    for (uint32_t i = 0; i < data->given.count; i++)
        REQUIRE_VALID(sgi_all_sane(data->given.at[i].v, 3), "positions");
    uint32_t sites = 0;
    for (const sgi_reflection_probe *probe = data->probes.at; probe < SGI_END(data->probes);
         probe++) {
        REQUIRE_VALID(probe->sites.first == sites &&
                          sgi_fits(sites, probe->sites.count, data->sites.count) &&
                          sgi_fits(probe->lamps.first, probe->lamps.count, data->lamps.count),
                      "ranges");
        SGI_TRY(validate_probe(level, probe, error));
        sites += probe->sites.count;
    }
    REQUIRE_VALID(sites == data->sites.count, "ranges");
    return SGI_OK;
}
