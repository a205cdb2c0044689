/* Obscurance (Zhukov, Iones and Kronin 1998): a near surface replaces the light from its direction
 * with what it reflects. One that emits replaces nothing, so a furnace stays even. */
#include "detail/detail.h"

#include "trace/sampling.h"
static const float REACH = 2, BOUNCE = 1, FALL = 2, RAYS = 16, PASSES = 1;

/* With this share of its rays ending inside things, a texel is buried. */
#define BURIED_SHARE 0.3f
/* Enough to find out whether anything is near, together with the neighbours'. */
enum { SCOUT_RAYS = 2, SCOUT_RADIUS = 2 };

typedef struct ray_sum {
    float light;
    uint32_t hits, inside;
} ray_sum;

static float reflected_share(const sgi_baking *baking, const sgi_hit *hit)
{
    const sgi_material *material =
        sgi_level_slot_material(baking->level, sgi_tracer_slot(baking->tracer, hit));
    sgi_hit_tint tint = sgi_tracer_tint(baking->tracer, hit);
    if (glms_vec3_dot(tint.emission, sgi_v3(material->emission)) > 0.0f)
        return 1.0f;
    return fminf(BOUNCE * sgi_luminance(glms_vec3_mul(tint.albedo, sgi_v3(material->base_color))),
                 1.0f);
}

/* The texels of each 4 by 4 block share one stratified set, so a filter over them leaves little
 * noise. */
static ray_sum cast_rays(const sgi_detailing *work, uint32_t texel, uint32_t count)
{
    const sgi_detail_texel *t = &work->texels[texel];
    sgi_texel_place place = sgi_coverage_place(&work->coverage, texel);
    uint32_t member = (place.x & 1) | (place.y & 1) << 1 | (place.x & 2) << 1 | (place.y & 2) << 2;
    sgi_axes axes = sgi_axes_about(t->normal);
    float reach = REACH * t->size;
    ray_sum sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        vec3s direction =
            sgi_cosine_direction(&axes, t->face_normal, sgi_sobol(member * count + i, 1));
        sgi_hit hit;
        float light = 1.0f;
        if (sgi_tracer_hit(work->baking->tracer, t->position, direction, reach, &hit)) {
            sum.hits++;
            if (sgi_tracer_is_inside(work->baking->tracer, &hit)) {
                sum.inside++;
                continue;
            }
            light = glm_lerp(reflected_share(work->baking, &hit), 1.0f,
                             powf(hit.distance / reach, FALL));
        }
        sum.light += light;
    }
    return sum;
}

static void scout(const sgi_detailing *work, uint32_t texel)
{
    bool *found = work->context;
    found[texel] = cast_rays(work, texel, SCOUT_RAYS).hits > 0;
}

static void measure(const sgi_detailing *work, uint32_t texel)
{
    const bool *found = work->context;
    sgi_detail_texel *t = &work->texels[texel];
    for (int dy = -SCOUT_RADIUS; dy <= SCOUT_RADIUS; dy++) {
        for (int dx = -SCOUT_RADIUS; dx <= SCOUT_RADIUS && !t->enclosed; dx++) {
            uint32_t other = sgi_coverage_neighbor(&work->coverage, texel, dx, dy);
            t->enclosed = other == SGI_NONE || found[other];
        }
    }
    t->openness = 1.0f;
    if (!t->enclosed)
        return;
    uint32_t rays = (uint32_t)RAYS;
    ray_sum sum = cast_rays(work, texel, rays);
    t->buried = (float)sum.inside > BURIED_SHARE * (float)rays;
    if (sum.inside < rays)
        t->openness = sum.light / (float)(rays - sum.inside);
}

/* A binomial filter within the chart. Buried texels take their neighbours' values. */
static void smooth(const sgi_detailing *work, uint32_t texel)
{
    const sgi_detail_texel *t = &work->texels[texel];
    float sum = 0.0f, weights = 0.0f;
    for (int i = 0; i < 9; i++) {
        int dx = i % 3 - 1, dy = i / 3 - 1;
        const sgi_detail_texel *other = sgi_detail_neighbor(work, texel, dx, dy);
        if (!other)
            continue;
        float alike = fmaxf(glms_vec3_dot(t->normal, other->normal), 0.1f);
        float weight = (dx ? 1.0f : 2.0f) * (dy ? 1.0f : 2.0f) * alike * alike *
                       (other->buried ? 1e-3f : 1.0f);
        sum += weight * other->openness;
        weights += weight;
    }
    ((float *)work->context)[texel] = sum / weights;
}

sgi_result sgi_detail_measure_openness(sgi_detailing *work, float share)
{
    uint32_t count = work->coverage.texel_count;
    bool *found = SGI_NEW(&work->baking->scratch, bool, count);
    float *smoothed = SGI_NEW(&work->baking->scratch, float, count);
    if (!found || !smoothed)
        return SGI_OUT_OF_MEMORY(work->baking->error);
    work->context = found;
    SGI_TRY(sgi_detail_pass(work, 0.15f * share, scout));
    SGI_TRY(sgi_detail_pass(work, 0.85f * share, measure));
    work->context = smoothed;
    for (int pass = 0; pass < (int)PASSES; pass++) {
        SGI_TRY(sgi_detail_pass(work, 0.0f, smooth));
        for (uint32_t texel = 0; texel < count; texel++)
            work->texels[texel].openness = smoothed[texel];
    }
    return SGI_OK;
}
