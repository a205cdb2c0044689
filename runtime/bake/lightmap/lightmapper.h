/* One run of sgi_bake_lightmaps, and its passes. `share` is as in sgi_baking_run. */
#ifndef SGI_BAKE_LIGHTMAP_LIGHTMAPPER_H
#define SGI_BAKE_LIGHTMAP_LIGHTMAPPER_H

#include "bake/lightmap/imaging.h"
#include "bake/lightmap/patches.h"
#include "bake/trace/paths.h"

/* What a quality spends. Counts are for one texel, and powers of two. */
typedef struct sgi_lightmap_quality {
    uint32_t shadow_samples; /* at the edge of a light's shadow; at most SGI_FILTER_SUBSAMPLES */
    uint32_t area_light_samples; /* at most, of each kind */
    uint32_t bounce_links;
    uint32_t first_rays; /* of the final gather, before it adapts */
    float more_rays;     /* its budget after that, as a mean */
    float noise;         /* relative, after denoising, at which a texel needs no more rays */
    int denoise_passes;
} sgi_lightmap_quality;

typedef struct sgi_lightmapper {
    sgi_baking *baking;
    const sgi_lightmap_quality *quality;
    sgi_paths paths;
    sgi_surfels surfels;
    sgi_patches patches;
    sgi_cached_texel *cache; /* of baking->light_cache */
    sgi_value *light;        /* what the lightmap will hold, so far */
    sgi_value *mask;         /* NULL if no light has a channel */
    vec3s *area_light;       /* one a texel: the area lights' irradiance */
} sgi_lightmapper;

/* Adds their direct light to `light`. Fills `mask`, and the cache's `albedo` and `punctual`. */
sgi_result sgi_lightmapper_punctual_lights(sgi_lightmapper *mapper, float share);
/* Adds the area lights to `light` and `area_light`. */
sgi_result sgi_lightmapper_area_lights(sgi_lightmapper *mapper, float share);
/* Solves all bounces between patches, which completes the cache. */
sgi_result sgi_lightmapper_bounce(sgi_lightmapper *mapper, float share);
/* Adds what rays find to `light`, and brings the cache to the detail of texels. */
sgi_result sgi_lightmapper_gather(sgi_lightmapper *mapper, float share);

static inline void sgi_lightmapper_cache(const sgi_lightmapper *mapper, uint32_t texel,
                                         vec3s gathered)
{
    mapper->cache[texel].others =
        sgi_cached_pack(glms_vec3_add(mapper->area_light[texel], gathered));
}

/* Adds `irradiance`, which already has its cosine, from a direction. Light from near the horizon
 * would give the moment no bound on its variance, so it counts as if from a little higher. */
static inline void sgi_value_add_light(sgi_value *sum, vec3s irradiance, vec3s toward, float cosine)
{
    const float least_cosine = 0.2f;
    float moment = sgi_luminance(irradiance) / glm_max(cosine, least_cosine);
    sum->v[SGI_VALUE_FLUENCE] += moment;
    for (int c = 0; c < 3; c++) {
        sum->v[c] += irradiance.raw[c];
        sum->v[SGI_VALUE_MOMENT + c] += moment * toward.raw[c];
    }
}

/* The same for one of many samples, whose squares add up in SGI_VALUE_VARIANCE. */
static inline void sgi_value_add_sample(sgi_value *sum, vec3s irradiance, vec3s toward,
                                        float cosine)
{
    sgi_value_add_light(sum, irradiance, toward, cosine);
    sum->v[SGI_VALUE_VARIANCE] += sgi_luminance(irradiance) * sgi_luminance(irradiance);
}

/* Turns such a sum into the mean and the variance of the mean. */
static inline sgi_value sgi_value_mean(sgi_value sum, uint32_t samples)
{
    sgi_value_scale(&sum, 1.0f / (float)samples);
    float mean = sgi_value_luminance(&sum);
    float spread = glm_clamp(sum.v[SGI_VALUE_VARIANCE] - mean * mean, 0.0f, 1e30f);
    sum.v[SGI_VALUE_VARIANCE] = spread / (float)samples;
    return sum;
}

#endif
