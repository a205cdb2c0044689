/* The final gather: rays from every texel that end in the light cache.
 *
 * A patch's texels take consecutive runs of one Sobol sequence in Z order (Ahmed and Wonka 2020),
 * so that neighbours' errors cancel under the denoiser. A first, even round shows where each
 * patch's light comes from and how noisy it is; the rest of the budget goes where it is needed. */
#include "lightmap/guide.h"
#include "lightmap/lightmapper.h"

/* No texel takes more than this many times the mean budget. */
static const float MOST_OVER_MEAN = 8.0f;

/* A small scene may spend as much as one with this many texels. */
static const float LEAST_BUDGET_TEXELS = 1e5f;

/* A patch's own figure for its noise counts as much as the scene's once it has this many rays. */
static const float RAYS_TO_JUDGE = 64.0f;

/* A few rays may all land in the dark, which would make them look infinitely noisy. */
static const float NOISIEST = 100.0f;

/* A guided ray is worth about this many even ones. */
static const float GUIDED_WORTH = 2.0f;

/* A patch that sees this share of hidden sides is inside a solid. */
static const float BURIED_SHARE = 0.95f;

enum { BUDGET_BISECTIONS = 24, LEAST_PATCH_RAYS = 32 };

typedef struct patch_plan {
    sgi_guide guide;
    float noise; /* the variance of one ray over the square of the light */
    uint32_t first_rays, more_rays; /* for each texel */
    bool buried;
} patch_plan;

typedef struct gather_work {
    const sgi_lightmapper *mapper;
    patch_plan *plans;
    sgi_value *image;
} gather_work;

/* One round of one patch. */
typedef struct patch_round {
    const sgi_patch *patch;
    uint32_t rays; /* for each texel */
    const sgi_guide_warp *warp; /* NULL: even rays, which `guide` learns from */
    sgi_guide *guide;
    sgi_random random;
    uint32_t inside;
    sgi_value sums[SGI_PATCH_TEXELS];
} patch_round;

static void cast_rays(const sgi_lightmapper *mapper, patch_round *round)
{
    uint32_t scramble = sgi_random_bits(&round->random);
    for (uint32_t member = 0; member < round->patch->count; member++) {
        const sgi_surfel *surfel = &mapper->surfels.at[round->patch->texels[member]];
        sgi_axes axes = sgi_patch_axes(round->patch, surfel);
        for (uint32_t ray = 0; ray < round->rays; ray++) {
            vec2s square = sgi_sobol(member * round->rays + ray, scramble);
            float density = 1.0f;
            if (round->warp)
                square = sgi_guide_warp_point(round->warp, square, &density);
            vec3s direction = sgi_cosine_direction(&axes, surfel->face_normal, square);
            sgi_path path = sgi_paths_radiance(&mapper->paths, surfel->origin, direction, &round->random);
            sgi_value_add_sample(&round->sums[member], glms_vec3_scale(path.radiance, SGI_PI / density),
                                 direction, glms_vec3_dot(direction, surfel->normal));
            round->inside += path.inside;
            if (!round->warp)
                sgi_guide_learn(round->guide, square, sgi_luminance(path.radiance));
        }
    }
}

static void first_round(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const gather_work *work = context;
    const sgi_lightmapper *mapper = work->mapper;
    const sgi_patch *patch = &mapper->patches.list.at[index];
    patch_plan *plan = &work->plans[index];
    plan->first_rays = mapper->effort->first_rays;
    while (plan->first_rays * patch->count < LEAST_PATCH_RAYS)
        plan->first_rays *= 2;
    patch_round round = {patch, plan->first_rays, NULL, &plan->guide, {(uint64_t)1 << 32 | index}, 0, {{{0}}}};
    cast_rays(mapper, &round);

    float variance = 0.0f, light = 0.0f;
    for (uint32_t i = 0; i < patch->count; i++) {
        uint32_t texel = patch->texels[i];
        work->image[texel] = sgi_value_mean(round.sums[i], round.rays);
        variance += work->image[texel].v[SGI_VALUE_VARIANCE] * (float)round.rays;
        light += sgi_value_luminance(&work->image[texel]) + sgi_value_luminance(&mapper->light[texel]);
    }
    plan->noise = light > 0.0f ? glm_min(variance / light * (float)patch->count / light, NOISIEST) : 0.0f;
    plan->buried = (float)round.inside >= BURIED_SHARE * (float)plan->guide.rays;
}

static void second_round(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const gather_work *work = context;
    const patch_plan *plan = &work->plans[index];
    if (!plan->more_rays)
        return;
    const sgi_patch *patch = &work->mapper->patches.list.at[index];
    sgi_guide_warp warp;
    sgi_guide_warp_make(&warp, &plan->guide);
    patch_round round = {patch, plan->more_rays, &warp, NULL, {(uint64_t)2 << 32 | index}, 0, {{{0}}}};
    cast_rays(work->mapper, &round);

    float worth = GUIDED_WORTH * (float)plan->more_rays;
    float share = worth / (worth + (float)plan->first_rays);
    for (uint32_t i = 0; i < patch->count; i++) {
        sgi_value *value = &work->image[patch->texels[i]];
        sgi_value guided = sgi_value_mean(round.sums[i], round.rays);
        value->v[SGI_VALUE_VARIANCE] *= 1.0f - share;
        guided.v[SGI_VALUE_VARIANCE] *= share;
        sgi_value_scale(value, 1.0f - share);
        sgi_value_add(value, &guided, share);
    }
}

/* ---- The budget ---- */

/* Draws each patch's figure toward the scene's, by as much as it rests on few rays. */
static void steady_noise(const gather_work *work)
{
    uint32_t count = work->mapper->patches.list.count;
    double sum = 0.0, rays = 0.0;
    for (const patch_plan *plan = work->plans; plan < work->plans + count; plan++) {
        sum += plan->buried ? 0.0 : (double)plan->noise * plan->guide.rays;
        rays += plan->buried ? 0 : plan->guide.rays;
    }
    float usual = (float)(sum / fmax(rays, 1.0));
    for (patch_plan *plan = work->plans; plan < work->plans + count; plan++) {
        float own = (float)plan->guide.rays / ((float)plan->guide.rays + RAYS_TO_JUDGE);
        plan->noise = plan->buried ? 0.0f : glm_lerp(usual, plan->noise, own);
    }
}

/* Gives out rays by the root of the noise, which makes the sum of squared errors least, and returns
 * their number. Counts are powers of two, so that each texel's run is stratified. */
static double share_out(const gather_work *work, float rays_per_root)
{
    const sgi_effort *effort = work->mapper->effort;
    double total = 0.0;
    for (uint32_t i = 0; i < work->mapper->patches.list.count; i++) {
        patch_plan *plan = &work->plans[i];
        float enough = plan->noise / (effort->noise * effort->noise) - (float)plan->first_rays;
        float rays = glm_min(glm_min(rays_per_root * sqrtf(plan->noise), enough),
                             MOST_OVER_MEAN * effort->more_rays);
        plan->more_rays =
            rays < 0.5f * (float)effort->first_rays ? 0 : 1u << ilogbf(rays * GLM_SQRT2f);
        total += (double)plan->more_rays * work->mapper->patches.list.at[i].count;
    }
    return total;
}

static void plan_budget(const gather_work *work)
{
    const sgi_lightmapper *mapper = work->mapper;
    double budget = mapper->effort->more_rays *
                    fmax(mapper->patches.texel_count, LEAST_BUDGET_TEXELS);
    steady_noise(work);
    float low = 0.0f, high = 64.0f * mapper->effort->more_rays;
    for (int i = 0; i < BUDGET_BISECTIONS; i++) {
        float middle = 0.5f * (low + high);
        *(share_out(work, middle) > budget ? &high : &low) = middle;
    }
    share_out(work, low);
}

static void refresh_cache(void *context, uint32_t texel, const sgi_page *page)
{
    (void)page;
    const gather_work *work = context;
    sgi_lightmapper_cache(work->mapper, texel, sgi_v3(work->image[texel].v));
}

static void finish_texel(void *context, uint32_t texel, const sgi_page *page)
{
    const gather_work *work = context;
    refresh_cache(context, texel, page);
    sgi_value_add(&work->mapper->light[texel], &work->image[texel], 1.0f);
    if (work->plans[work->mapper->patches.of_texel[texel]].buried)
        work->mapper->surfels.at[texel].flags |= SGI_SURFEL_BURIED;
}

sgi_result sgi_lightmapper_gather(sgi_lightmapper *mapper, float share)
{
    sgi_baking *baking = mapper->baking;
    const sgi_effort *effort = mapper->effort;
    uint32_t count = mapper->patches.list.count;
    gather_work work = {mapper, SGI_NEW(&baking->scratch, patch_plan, count),
                        SGI_NEW(&baking->scratch, sgi_value, mapper->surfels.coverage.texel_count)};
    if (!work.plans || !work.image)
        return SGI_OUT_OF_MEMORY(baking->error);
    float first_share = share * (float)effort->first_rays / ((float)effort->first_rays + effort->more_rays);
    SGI_TRY(sgi_baking_run(baking, first_share, count, first_round, &work));
    plan_budget(&work);
    SGI_TRY(sgi_baking_run(baking, share - first_share, count, second_round, &work));
    SGI_TRY(sgi_image_denoise(&mapper->surfels, work.image, effort->denoise_passes, 0.0f));
    SGI_TRY(sgi_surfels_visit(&mapper->surfels, 0.0f, finish_texel, &work));
    sgi_free(&baking->scratch, work.plans);
    sgi_free(&baking->scratch, work.image);
    return SGI_OK;
}
