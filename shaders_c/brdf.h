/* glTF's metallic-roughness reflectance: Lambert's diffuse term, and a microfacet specular term
 * with the GGX distribution (Walter et al., "Microfacet Models for Refraction through Rough
 * Surfaces", 2007), Smith's masking (Heitz, "Understanding the Masking-Shadowing Function in
 * Microfacet-Based BRDFs", 2014) and Schlick's Fresnel term. `alpha2` is roughness to the fourth
 * power.
 *
 * Light that meets a second microfacet is given back to a metal by making its lobe brighter
 * (Turquin, "Practical multiple scattering compensation for microfacet models", 2019). The diffuse
 * albedo is at most what the lobe leaves, so no surface reflects more than it receives. */
#ifndef SGI_SHADERS_BRDF_H
#define SGI_SHADERS_BRDF_H

#include "base/lanes.h"
#include "base/types.h"

/* Of an index of refraction of 1.5. */
#define DIELECTRIC_REFLECTANCE 0.04f
/* Below this a highlight falls between pixels, and between the values of a float. */
#define MIN_ROUGHNESS 0.06f
/* Keeps the visibility term finite at silhouettes. */
#define MIN_COSINE 1e-3f

/* Trowbridge and Reitz's distribution (GGX) is alpha2 over this. The sine comes from a cross
 * product: one minus the cosine squared would need vectors of exactly unit length. */
VINLINE vfloat ggx_distribution_divisor(vvec3 normal, vvec3 half, vfloat alpha2)
{
    vvec3 across = vcross3(normal, half);
    vfloat slope = vlerp(vdot3(across, across), vsplat(1.0f), alpha2);
    return SGI_PI * slope * slope;
}

/* The square root in Smith's masking term: cosine (1 + 2 Lambda). */
VINLINE vfloat smith_root(vfloat cosine, vfloat alpha2)
{
    vfloat square = alpha2 + (1.0f - alpha2) * cosine * cosine;
    return square * vrsqrt_rough(square);
}

/* The height-correlated Smith visibility (Heitz 2014) is one over this. */
VINLINE vfloat smith_visibility_divisor(vfloat n_dot_l, vfloat n_dot_v, vfloat alpha2)
{
    return 2.0f * (n_dot_l * smith_root(n_dot_v, alpha2) + n_dot_v * smith_root(n_dot_l, alpha2));
}

VINLINE vvec3 fresnel_schlick(vvec3 f0, vfloat f90, vfloat v_dot_h)
{
    vfloat away = 1.0f - v_dot_h, away2 = away * away;
    return vlerp3(f0, vgrey3(f90), away2 * away2 * away);
}

/* The share of even light that a white lobe reflects by one scattering. This fit and the next are
 * to numerical integrals, and this one is within 1.7% of its own. */
VINLINE vfloat single_scattering(vfloat alpha, vfloat n_dot_v)
{
    vfloat t = alpha * vrcp_rough(alpha + 0.5f * n_dot_v), s = alpha * n_dot_v;
    vfloat bend = t * (29.9098f + t * (23.6846f * t - 46.8241f - 1.3909f * s)) - 4.1853f;
    return 1.0f - t * (0.0154f + t * (0.5761f - 0.5782f * t + s * bend));
}

/* The mean of Schlick's fifth power over that light. */
VINLINE vfloat mean_grazing(vfloat alpha, vfloat n_dot_v)
{
    vfloat t = alpha * vrcp_rough(alpha + n_dot_v), away = 1.0f - n_dot_v, away2 = away * away;
    return away2 * (away2 * away * (1.0f - 0.4845f * t) + 1.0248f * alpha) *
           vrcp_rough(1.0f + alpha * (1.7656f + 36.07f * alpha));
}

typedef struct vreflectance {
    vvec3 diffuse; /* albedo / pi */
    vvec3 f0;      /* it and f90 include the light that scatters more than once */
    vfloat f90, alpha2;
    vfloat n_dot_v;        /* at least MIN_COSINE */
    vvec3 specular_albedo; /* the share of even surrounding light that the lobe reflects */
} vreflectance;

/* `specular` scales a dielectric's Fresnel term, as KHR_materials_specular does. */
VINLINE vreflectance reflectance_of_lanes(vvec3 base_color, vfloat metallic, vfloat roughness,
                                          vfloat specular, vfloat n_dot_v)
{
    vfloat clamped = vmax(roughness, vsplat(MIN_ROUGHNESS)), alpha = clamped * clamped;
    vfloat cosine = vmax(n_dot_v, vsplat(MIN_COSINE)), once = single_scattering(alpha, cosine);
    vvec3 metal = vscale3(base_color, metallic);
    vfloat brightest = vmin(vmax(vmax(base_color.x, base_color.y), base_color.z), vsplat(1.0f));
    vfloat gain = vlerp(vsplat(1.0f), vrcp_rough(once), brightest);
    vfloat coat = (1.0f - metallic) * specular, f90 = metallic * gain + coat;
    vvec3 f0 = vmadd3(vgrey3(coat * DIELECTRIC_REFLECTANCE), metal, gain);
    vvec3 albedo = vscale3(vlerp3(f0, vgrey3(f90), mean_grazing(alpha, cosine)), once);
    vvec3 left = vmax3(vsub3(vgrey3(vsplat(1.0f)), albedo), vgrey3(vsplat(0.0f)));
    return (vreflectance){.diffuse =
                              vscale3(vmin3(vsub3(base_color, metal), left), vsplat(1.0f / SGI_PI)),
                          .f0 = f0,
                          .f90 = f90,
                          .alpha2 = alpha * alpha,
                          .n_dot_v = cosine,
                          .specular_albedo = albedo};
}

/* Where all lanes have one material. */
VINLINE vreflectance reflectance_of(vvec3 base_color, vfloat metallic, vfloat roughness,
                                    float specular, vfloat n_dot_v)
{
    return reflectance_of_lanes(base_color, metallic, roughness, vsplat(specular), n_dot_v);
}

/* The part of the specular term that has no colour. */
typedef struct vlobe {
    vfloat divisor; /* of alpha2: the distribution times the visibility */
    vfloat v_dot_h;
} vlobe;

VINLINE vlobe specular_lobe(const vreflectance *surface, vvec3 normal, vvec3 view, vvec3 light)
{
    vvec3 half = vnormalize3_rough(vadd3(view, light));
    vfloat n_dot_l = vmax(vdot3(normal, light), vsplat(0.0f));
    return (vlobe){ggx_distribution_divisor(normal, half, surface->alpha2) *
                       smith_visibility_divisor(n_dot_l, surface->n_dot_v, surface->alpha2),
                   vdot3(view, half)};
}

/* The diffuse and specular terms together. */
VINLINE vvec3 brdf(const vreflectance *surface, vlobe lobe)
{
    return vmadd3(surface->diffuse, fresnel_schlick(surface->f0, surface->f90, lobe.v_dot_h),
                  surface->alpha2 * vrcp_rough(lobe.divisor));
}

/* Where the specular lobe points: a mirror's direction, drawn to the normal as roughness grows
 * (after Lagarde and de Rousiers 2014). Not of unit length. */
VINLINE vvec3 specular_direction(vvec3 normal, vvec3 view, vfloat n_dot_v, vfloat roughness)
{
    vvec3 mirrored = vsub3(vscale3(normal, 2.0f * n_dot_v), view);
    return vlerp3(mirrored, normal, roughness * roughness);
}

#endif
