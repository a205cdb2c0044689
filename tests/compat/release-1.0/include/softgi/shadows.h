/* How a shadow map and baked occlusion combine, for engines that draw their own shadow maps.
 * Visibilities run from 0 in shadow to 1 in light. These are plain formulas, cheap enough to call
 * for each pixel. */
#ifndef SOFTGI_SHADOWS_H
#define SOFTGI_SHADOWS_H

#include <softgi/level.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Shadow maps start to fade at this fraction of the Shadow Distance. */
#define SGI_SHADOW_FADE_START 0.8f

/* Whether static renderers are drawn into the light's shadow map. Dynamic ones always are. */
static inline bool sgi_shadow_has_static_casters(sgi_mixed_mode mixed_mode, const sgi_light *light)
{
    return light->mode == SGI_MODE_REALTIME || mixed_mode == SGI_MIXED_DISTANCE_SHADOWMASK ||
           mixed_mode == SGI_MIXED_BAKED_INDIRECT;
}

/* 0 where the shadow map counts in full, 1 where it has faded out. `distance` is from the camera.
 * A `shadow_distance` of 0 never fades. */
static inline float sgi_shadow_fade(float distance, float shadow_distance)
{
    const float start2 = SGI_SHADOW_FADE_START * SGI_SHADOW_FADE_START;
    float ratio = shadow_distance > 0.0f ? distance / shadow_distance : 0.0f;
    float fade = (ratio * ratio - start2) / (1.0f - start2);
    return fade > 0.0f ? (fade < 1.0f ? fade : 1.0f) : 0.0f;
}

/* The visibility of a realtime or mixed light. `mapped` comes from its shadow map, and `occlusion`
 * is the four channels of the shadowmask or of a probe. In Subtractive mode this is for surfaces
 * that probes light; lightmapped ones use sgi_shadow_subtract. */
static inline float sgi_shadow_compose(sgi_mixed_mode mixed_mode, const sgi_light *light,
                                       float mapped, const float occlusion[4], float fade)
{
    float faded = mapped + (1.0f - mapped) * fade;
    if (light->mode != SGI_MODE_MIXED || light->mask_slot < 1 || light->mask_slot > 4 ||
        mixed_mode == SGI_MIXED_BAKED_INDIRECT)
        return faded;
    float baked = occlusion[light->mask_slot - 1];
    if (mixed_mode == SGI_MIXED_DISTANCE_SHADOWMASK)
        return mapped + (baked - mapped) * fade;
    return faded < baked ? faded : baked;
}

/* Subtractive mode: takes a dynamic shadow out of a baked lightmap's irradiance, down to the shadow
 * colour. `direct` is the main light's share of it: its irradiance on the surface, times its
 * channel of the shadowmask. */
static inline void sgi_shadow_subtract(float irradiance[3], const float direct[3], float mapped,
                                       float fade, const float shadow_color[3])
{
    for (int c = 0; c < 3; c++) {
        float left = irradiance[c] - direct[c] * (1.0f - mapped) * (1.0f - fade);
        left = left > shadow_color[c] ? left : shadow_color[c];
        irradiance[c] = left < irradiance[c] ? left : irradiance[c];
    }
}

#ifdef __cplusplus
}
#endif
#endif
