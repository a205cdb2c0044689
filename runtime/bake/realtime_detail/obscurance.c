/* Measures how much the surfaces close to each baked texel darken it. This is obscurance, a kind of
 * ambient occlusion in which a hit counts less the farther away it is (Zhukov, Iones and Kronin
 * 1998, "An Ambient Light Illumination Model"). Here a hit replaces the light from its direction
 * with the share that it reflects. One on an emitter replaces nothing, so a furnace stays even.
 *
 * Most texels have nothing near. A scouting pass finds the others, and only they get all the rays.
 */
#include "bake/realtime_detail/detail.h"

#include "bake/radiosity/quality.h"
#include "bake/trace/sampling.h"

/* In realtime texels. What is further off changes the light slowly enough for them to hold it. */
static const float REACH = 2.0f;

/* Of the step's time. */
static const float SCOUTING = 0.05f, TRACING = 0.85f, DENOISING = 0.1f;

enum { DENOISE_PASSES = 2 };

/* A texel gets all the rays if a scout ray hits from any texel within SCOUT_SPREAD of it. */
enum { SCOUT_RAYS = 1, SCOUT_SPREAD = 3 };

typedef struct measuring {
    const sgi_surfels *surfels;
    const sgi_realtime_lookup *lookups;
    uint32_t rays;
    bool *found, *spread; /* something is near: before and after a pass of spreading */
    sgi_value *values;
} measuring;

static float reflected_share(const sgi_baking *baking, const sgi_hit *hit)
{
    const sgi_material *material =
        sgi_level_slot_material(baking->level, sgi_tracer_slot(baking->tracer, hit));
    sgi_hit_tint tint = sgi_tracer_tint(baking->tracer, hit);
    if (glms_vec3_dot(tint.emission, sgi_v3(material->emission)) > 0.0f)
        return 1.0f;
    float albedo = sgi_luminance(glms_vec3_mul(tint.albedo, sgi_v3(material->base_color)));
    return fminf(albedo, 1.0f);
}

/* Gives whether any ray hit. */
static bool cast_rays(measuring *work, uint32_t texel, const sgi_page *page, uint32_t count)
{
    const sgi_tracer *tracer = work->surfels->baking->tracer;
    const sgi_surfel *surfel = &work->surfels->at[texel];
    uint32_t member = sgi_place_in_tile(texel, page), counted = 0, hits = 0;
    sgi_axes axes = sgi_axes_about(surfel->normal);
    float reach = REACH * work->lookups[texel].size, sum = 0.0f, squares = 0.0f;
    for (uint32_t i = 0; i < count; i++) {
        vec3s direction =
            sgi_cosine_direction(&axes, surfel->face_normal, sgi_sobol(member * count + i, 1));
        sgi_hit hit;
        float light = 1.0f;
        if (sgi_tracer_hit(tracer, surfel->origin, direction, reach, &hit)) {
            hits++;
            if (sgi_tracer_is_inside(tracer, &hit))
                continue;
            float far = hit.distance / reach;
            light = glm_lerp(reflected_share(work->surfels->baking, &hit), 1.0f, far * far);
        }
        counted++;
        sum += light;
        squares += light * light;
    }
    float mean = counted ? sum / (float)counted : 1.0f;
    sgi_value *value = &work->values[texel];
    *value = (sgi_value){{mean, mean, mean}};
    value->v[SGI_VALUE_VARIANCE] = fmaxf(squares - mean * sum, 0.0f) / (float)(count * count);
    return hits > 0;
}

static void scout(void *context, uint32_t texel, const sgi_page *page)
{
    measuring *work = context;
    work->values[texel] = (sgi_value){{1.0f, 1.0f, 1.0f}};
    work->found[texel] = work->lookups[texel].page && (work->surfels->at[texel].flags ||
                                                       cast_rays(work, texel, page, SCOUT_RAYS));
}

static void spread(void *context, uint32_t texel, const sgi_page *page)
{
    measuring *work = context;
    work->spread[texel] = work->found[texel];
    for (int d = 0; d < SGI_NEIGHBORS; d++)
        if (work->surfels->at[texel].present >> d & 1)
            work->spread[texel] |= work->found[sgi_texel_toward(texel, page, d, 1)];
}

static void measure(void *context, uint32_t texel, const sgi_page *page)
{
    measuring *work = context;
    if (work->lookups[texel].page && work->found[texel] &&
        !(work->surfels->at[texel].flags & SGI_SURFEL_BURIED))
        cast_rays(work, texel, page, work->rays);
}

sgi_result sgi_detail_measure_obscurance(const sgi_detail_inputs *in, float share,
                                         sgi_value *obscurance)
{
    const sgi_surfels *surfels = in->surfels;
    sgi_baking *baking = surfels->baking;
    uint32_t texels = surfels->coverage.texel_count;
    measuring work = {.surfels = surfels,
                      .lookups = in->lookups,
                      .rays = sgi_radiosity_quality_of(baking->desc.quality)->obscurance_rays,
                      .found = SGI_NEW(&baking->scratch, bool, texels),
                      .spread = SGI_NEW(&baking->scratch, bool, texels),
                      .values = obscurance};
    if (!work.found || !work.spread)
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_surfels_visit(surfels, SCOUTING * share, scout, &work));
    for (int pass = 0; pass < SCOUT_SPREAD; pass++) {
        SGI_TRY(sgi_surfels_visit(surfels, 0.0f, spread, &work));
        bool *wider = work.spread;
        work.spread = work.found;
        work.found = wider;
    }
    SGI_TRY(sgi_surfels_visit(surfels, TRACING * share, measure, &work));
    SGI_TRY(sgi_image_denoise(surfels, work.values, DENOISE_PASSES, DENOISING * share));
    SGI_TRY(sgi_image_mend(surfels, work.values, SGI_IMAGE_PLAIN, 0.0f));
    return sgi_image_stitch(in->seams, work.values, SGI_IMAGE_PLAIN);
}
