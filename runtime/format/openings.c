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

sgi_result sgi_openings_validate(const sgi_level *level, sgi_error *error)
{
    const sgi_openings *openings = &level->openings;
    REQUIRE_VALID(boxes_are_valid(openings->given.at, openings->given.count) &&
                      boxes_are_valid(openings->list.at, openings->list.count) &&
                      openings->clear.count == openings->list.count,
                  "boxes");
    return SGI_OK;
}
