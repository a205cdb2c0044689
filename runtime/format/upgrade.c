/* Brings a level that was read from an older file up to date. Its newer fields and chunks are zero
 * and empty; these steps fill in the ones for which that is not right. Nothing has been validated
 * yet, so they follow no index. */
#include "base/error.h"
#include "format/level.h"

#include <softgi/scene.h>

static bool has_alpha_masks(const sgi_level *level)
{
    for (uint32_t i = 0; i < level->appearance.materials.count; i++)
        if (level->appearance.materials.at[i].alpha_mode == SGI_ALPHA_MASK)
            return true;
    return false;
}

static bool from_version_1(sgi_level *level)
{
    if (!has_alpha_masks(level))
        sgi_array_free(&level->heap, &level->transport.depth_maps.raw);
    for (uint32_t i = 0; i < level->cameras.count; i++)
        level->cameras.at[i].up[1] = 1.0f;
    for (uint32_t i = 0; i < level->tracks.count; i++)
        level->tracks.at[i].width = level->tracks.at[i].target == SGI_TRACK_ROTATION ? 4 : 3;
    return SGI_RESIZE(&level->heap, level->weight_sets, 1) &&
           SGI_RESIZE(&level->heap, level->clip_names, 1);
}

sgi_result sgi_level_upgrade(sgi_level *level, uint32_t version, sgi_error *error)
{
    if (version < 2 && !from_version_1(level))
        return SGI_OUT_OF_MEMORY(error);
    return SGI_OK;
}
