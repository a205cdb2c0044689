#include "render/raster/sample.h"

#include "render/shadow_maps/visibility.h"

float SGI_KERNEL(test_sample_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                     const float position[3], const float normal[3])
{
    shadow_receiver receiver = {.position = vsplat3(position), .normal = vsplat3(normal)};
    return shadow_map_visibility(reader, light, &receiver, vlane_index() == LANES - 1)[LANES - 1];
}
