/* The public queries of a runtime's doors. */
#include "lighting/level/layers.h"
#include "lighting/runtime.h"

sgi_result sgi_opening_get_open_share(const sgi_runtime *runtime, uint32_t index, float *share)
{
    if (!runtime || !share || index >= runtime->published.light.doors.count)
        return SGI_ERROR_ARGUMENT;
    *share = runtime->published.light.doors.at[index].open;
    return SGI_OK;
}

uint64_t sgi_runtime_baked_revision(const sgi_runtime *runtime, uint32_t index)
{
    return runtime && runtime->dimmer.texels &&
                   index < runtime->state.world.level->baked.pages.count
               ? runtime->dimmer.page_revisions[index]
               : 0;
}

sgi_result sgi_runtime_read_baked_lightmap(const sgi_runtime *runtime, uint32_t index,
                                           sgi_layer layer, const sgi_pixels *pixels,
                                           sgi_error *error)
{
    SGI_REQUIRE_RUNTIME(runtime);
    const sgi_level *level = runtime->state.world.level;
    SGI_REQUIRE(index < level->baked.pages.count, SGI_ERROR_ARGUMENT,
                "there is no baked lightmap %u", index);
    sgi_layers layers = sgi_layers_baked(level, runtime->published.light.baked, index);
    return sgi_layers_copy(&layers, layer, pixels, error);
}
