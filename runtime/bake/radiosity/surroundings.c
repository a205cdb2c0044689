#include "bake/radiosity/surroundings.h"

#include "bake/radiosity/sample_point.h"
#include "bake/trace/sampling.h"

/* All surfels send the same rays, so that neighbours differ by what they see and not by chance. */
enum { RAYS = 64 };

/* Depths count from half a surfel's radius up to this many radii, which is also the sky's. */
static const float FARTHEST_RADII = 1024.0f;

typedef struct surveying {
    const sgi_tracer *tracer;
    const sgi_surfel_set *surfels;
    const sgi_system_layout *layout;
    sgi_surroundings *surroundings;
} surveying;

static void survey_lane(void *context, uint32_t lane)
{
    surveying *work = context;
    if (work->layout->lane_surfels[lane] == SGI_NONE)
        return;
    const sgi_radiosity_surfel *surfel = &work->surfels->at[work->layout->lane_surfels[lane]];
    sgi_surroundings *means = &work->surroundings[lane];
    sgi_axes axes = sgi_axes_about(surfel->face_normal);
    for (uint32_t i = 0; i < RAYS; i++) {
        vec3s direction = sgi_cosine_direction(&axes, surfel->face_normal, sgi_sobol(i, 0));
        sgi_hit hit;
        if (!sgi_tracer_hit(work->tracer, surfel->position, direction, INFINITY, &hit)) {
            hit.distance = INFINITY;
            means->sky += 1.0f / RAYS;
        }
        means->bent_normal = sgi_v3_madd(means->bent_normal, direction,
                                         sgi_openness(hit.distance, surfel->spacing) / RAYS);
        means->log_depth +=
            log2f(glm_clamp(hit.distance / sgi_surfel_radius(surfel), 0.5f, FARTHEST_RADII)) / RAYS;
    }
}

sgi_result sgi_surroundings_trace(sgi_baking *baking, float share, const sgi_surfel_set *surfels,
                                  const sgi_system_layout *layout, const sgi_surroundings **out)
{
    uint32_t lanes = layout->group_count * SGI_BATCH;
    surveying work = {baking->tracer, surfels, layout,
                      SGI_NEW(&baking->scratch, sgi_surroundings, lanes)};
    if (!work.surroundings)
        return SGI_OUT_OF_MEMORY(baking->error);
    *out = work.surroundings;
    return sgi_for_each(baking, share, lanes, SGI_GRAIN_FEW_RAYS, survey_lane, &work);
}
