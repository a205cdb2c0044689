#include "format/openings.h"

#include "base/error.h"
#include "format/descriptors.h"

#define REQUIRE_VALID(condition, what) \
    SGI_REQUIRE(condition, SGI_ERROR_FORMAT, "the openings' %s are damaged", what)

static bool boxes_are_valid(const sgi_opening *openings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const sgi_opening *opening = &openings[i];
        const float *half = opening->half_size;
        if (!sgi_all_sane(opening->center, 3) ||
            !sgi_all_between(half, 3, 0.0f, SGI_MAX_MAGNITUDE) || half[1] > half[0] ||
            half[1] < 1.0f / SGI_MAX_MAGNITUDE)
            return false;
        for (int axis = 0; axis < 3; axis++)
            if (!sgi_all_between(opening->axes[axis], 3, -1.001f, 1.001f))
                return false;
    }
    return count <= SGI_MAX_OPENINGS;
}

static bool probe_gates_are_valid(const sgi_level *level)
{
    const sgi_openings *openings = &level->openings;
    for (uint32_t i = 0; i < openings->probe_gates.count; i++) {
        const sgi_probe_gate *gate = &openings->probe_gates.at[i];
        if (gate->probe >= level->probes.positions.count || (i && gate->probe < gate[-1].probe) ||
            gate->opening >= openings->list.count || !sgi_all_sane(gate->low, 2) ||
            !sgi_all_sane(gate->high, 2))
            return false;
    }
    return true;
}

static bool is_inlet(const sgi_level *level, uint32_t inlet)
{
    return inlet == SGI_NO_INLET || inlet / 2 < level->openings.list.count;
}

static bool feeds_are_valid(const sgi_level *level)
{
    for (uint32_t i = 0; i < level->inlets.feeds.count; i++) {
        const sgi_inlet_feed *feed = &level->inlets.feeds.at[i];
        if (feed->to / 2 >= level->openings.list.count || (i && feed->to < feed[-1].to) ||
            !is_inlet(level, feed->from) || !sgi_all_between(feed->share, 3, 0.0f, 1.0f))
            return false;
    }
    return true;
}

static bool parts_fit(const sgi_inlets *inlets, sgi_range parts)
{
    return parts.count >= 1 && parts.count <= SGI_MAX_INLETS &&
           sgi_fits(parts.first, parts.count, inlets->parts.count);
}

static bool texels_are_valid(const sgi_level *level)
{
    const sgi_inlets *inlets = &level->inlets;
    for (uint32_t i = 0; i < inlets->parts.count; i++)
        if (!is_inlet(level, inlets->parts.at[i].inlet))
            return false;
    for (uint32_t i = 0, end = 0; i < inlets->runs.count; i++) {
        sgi_range texels = inlets->runs.at[i].texels;
        if (texels.first < end || texels.count < 1 || texels.count > SGI_MAX_INLET_RUN ||
            !sgi_fits(texels.first, texels.count, level->baked.texels.count) ||
            !parts_fit(inlets, inlets->runs.at[i].parts))
            return false;
        end = texels.first + texels.count;
    }
    for (uint32_t i = 0; i < inlets->sills.count; i++) {
        const sgi_sill *sill = &inlets->sills.at[i];
        if (sill->texel >= level->baked.texels.count || !parts_fit(inlets, sill->parts) ||
            sill->opening >= level->openings.list.count ||
            (i && sill->opening < sill[-1].opening) || !sgi_all_sane(&sill->z, 1) ||
            !sgi_all_between(&sill->size, 1, FLT_MIN, FLT_MAX))
            return false;
    }
    return true;
}

static bool probe_parts_are_valid(const sgi_level *level)
{
    for (uint32_t i = 0; i < level->inlets.probe_parts.count; i++) {
        const sgi_probe_part *part = &level->inlets.probe_parts.at[i];
        if (part->probe >= level->probes.baked.count || (i && part->probe < part[-1].probe) ||
            !is_inlet(level, part->inlet) || !sgi_all_between(part->sh, 27, -FLT_MAX, FLT_MAX))
            return false;
    }
    return true;
}

sgi_result sgi_openings_validate(const sgi_level *level, sgi_error *error)
{
    const sgi_openings *openings = &level->openings;
    REQUIRE_VALID(boxes_are_valid(openings->given.at, openings->given.count) &&
                      boxes_are_valid(openings->list.at, openings->list.count) &&
                      openings->clear.count == openings->list.count,
                  "boxes");
    REQUIRE_VALID(feeds_are_valid(level), "feeds");
    REQUIRE_VALID(texels_are_valid(level), "texels");
    REQUIRE_VALID(probe_gates_are_valid(level) && probe_parts_are_valid(level), "probes");
    return SGI_OK;
}
