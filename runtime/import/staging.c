#include "import/staging.h"

#include "core/error.h"
#include "core/maths.h"

sgi_result sgi_stage_scene(const sgi_level *contents, const sgi_heap *like, sgi_staging *staging,
                           sgi_error *error)
{
    (void)like;
    (void)error;
    sgi_level_info info = {.struct_size = sizeof info};
    SGI_TRY(sgi_level_get_info(contents, &info));
    vec3s low = sgi_v3(info.bounds_min), high = sgi_v3(info.bounds_max);
    vec3s center = info.triangles ? glms_vec3_center(low, high) : glms_vec3_zero();
    float size = info.triangles ? fmaxf(glms_vec3_distance(low, high), 1e-3f) : 1.0f;
    *staging = (sgi_staging){{.struct_size = sizeof(sgi_camera)}, {-0.3f, -1.0f, -0.2f}};
    sgi_v3_store(staging->camera.target, center);
    sgi_v3_store(staging->camera.position, sgi_v3_step(center, (vec3s){{0.5f, 0.4f, 0.8f}}, size));
    return SGI_OK;
}
