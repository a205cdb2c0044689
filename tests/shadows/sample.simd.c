#include "shadows/sample.h"

#include "shaders_c/shadow_map.h"

float SGI_KERNEL(test_sample_shadow)(sgi_shadow_reader *reader, uint32_t light,
                                     const float position[3], const float normal[3])
{
    return shadow_map_visibility(reader, light, vsplat3(position), vsplat3(normal),
                                 vlane_index() == LANES - 1)[LANES - 1];
}
