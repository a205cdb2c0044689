/* GGX with height-correlated Smith masking. Directions are drawn from the normals that the viewer
 * sees, as in Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps" (2023). */
#include "bake/trace/microfacets.h"

enum { TABLE_SAMPLES = 512 };

static const float DIELECTRIC_F0 = 0.04f;
/* A lamp is a point, which a perfect mirror would never show. The shaders have the same limit. */
static const float LEAST_HIGHLIGHT_ROUGHNESS = 0.06f;
static const float LEAST_ALPHA = 1e-5f, LEAST_COSINE = 1e-3f;

static float smith_lambda(float cosine, float alpha)
{
    return 0.5f * sqrtf(1.0f + alpha * alpha * (1.0f / (cosine * cosine) - 1.0f)) - 0.5f;
}

static vec3s fresnel(const sgi_microfacets *facets, float cosine)
{
    return glms_vec3_lerp(facets->f0, glms_vec3_broadcast(facets->f90),
                          powf(glm_clamp_zo(1.0f - cosine), 5.0f));
}

vec3s sgi_microfacets_highlight(const sgi_microfacets *facets, vec3s light)
{
    vec3s normal = facets->axes.normal;
    vec3s half = sgi_unit_or(glms_vec3_add(facets->view, light), normal);
    float to_light = glms_vec3_dot(normal, light), to_view = glms_vec3_dot(normal, facets->view);
    if (to_light < LEAST_COSINE)
        return glms_vec3_zero();
    float alpha = glm_pow2(glm_max(facets->roughness, LEAST_HIGHLIGHT_ROUGHNESS));
    float spread = glms_vec3_norm2(glms_vec3_cross(normal, half)) / alpha +
                   alpha * glm_pow2(glms_vec3_dot(normal, half));
    float masking = 1.0f + smith_lambda(to_light, alpha) + smith_lambda(to_view, alpha);
    return glms_vec3_divs(fresnel(facets, glms_vec3_dot(half, light)),
                          SGI_PI * spread * spread * masking * 4.0f * to_light * to_view);
}

vec3s sgi_microfacets_sample(const sgi_microfacets *facets, vec2s square, vec3s *light)
{
    const sgi_axes *axes = &facets->axes;
    float alpha = glm_max(glm_pow2(facets->roughness), LEAST_ALPHA);
    float to_view = glms_vec3_dot(axes->normal, facets->view);
    vec3s cap = glms_vec3_normalize(
        (vec3s){{alpha * glms_vec3_dot(axes->tangent, facets->view),
                 alpha * glms_vec3_dot(axes->bitangent, facets->view), to_view}});
    float height = (1.0f - square.y) * (1.0f + cap.z), turn = 2.0f * SGI_PI * square.x;
    float ring = sqrtf(glm_max(1.0f - glm_pow2(height - cap.z), 0.0f));
    vec2s slope = {{alpha * (cap.x + ring * cosf(turn)), alpha * (cap.y + ring * sinf(turn))}};
    vec3s half = sgi_unit_or(sgi_axes_vector(axes, slope, height), axes->normal);
    float cosine = glms_vec3_dot(half, facets->view);
    *light = sgi_v3_madd(glms_vec3_negate(facets->view), half, 2.0f * cosine);
    float to_light = glms_vec3_dot(axes->normal, *light);
    if (!(to_light > 1e-6f))
        return glms_vec3_zero();
    float hidden = 1.0f + smith_lambda(to_view, alpha);
    return glms_vec3_scale(fresnel(facets, cosine),
                           hidden / (hidden + smith_lambda(to_light, alpha)));
}

/* Red reflects everything, and green only Schlick's term. */
void sgi_albedo_table_fill(sgi_albedo_table *table)
{
    sgi_microfacets facets = {
        .axes = sgi_axes_about((vec3s){{0.0f, 0.0f, 1.0f}}), .f0 = {{1.0f}}, .f90 = 1.0f};
    for (int row = 0; row <= SGI_ALBEDO_STEPS; row++)
        for (int column = 0; column <= SGI_ALBEDO_STEPS; column++) {
            float cosine = glm_max(glm_pow2((float)column / SGI_ALBEDO_STEPS), LEAST_COSINE);
            facets.view = (vec3s){{sqrtf(1.0f - cosine * cosine), 0.0f, cosine}};
            facets.roughness = (float)row / SGI_ALBEDO_STEPS;
            vec3s sum = glms_vec3_zero(), light;
            for (uint32_t i = 0; i < TABLE_SAMPLES; i++)
                sum = glms_vec3_add(sum, sgi_microfacets_sample(&facets, sgi_sobol(i, 1), &light));
            table->at[row][column] = (vec2s){{sum.x / TABLE_SAMPLES, sum.y / TABLE_SAMPLES}};
        }
}

static vec2s look_up(const sgi_albedo_table *table, float roughness, float cosine)
{
    float y = glm_clamp_zo(roughness) * SGI_ALBEDO_STEPS;
    float x = sqrtf(glm_clamp_zo(cosine)) * SGI_ALBEDO_STEPS;
    int row = SGI_MIN((int)y, SGI_ALBEDO_STEPS - 1), column = SGI_MIN((int)x, SGI_ALBEDO_STEPS - 1);
    const vec2s *low = table->at[row] + column, *high = table->at[row + 1] + column;
    return glms_vec2_lerp(glms_vec2_lerp(low[0], low[1], x - (float)column),
                          glms_vec2_lerp(high[0], high[1], x - (float)column), y - (float)row);
}

sgi_microfacets sgi_microfacets_of(const sgi_albedo_table *table, const sgi_fine_surface *surface,
                                   vec3s view)
{
    /* A normal that faces away from the viewer is turned until it is just seen. */
    float cosine = glms_vec3_dot(surface->point.normal, view);
    vec3s normal = sgi_unit_or(
        sgi_v3_madd(surface->point.normal, view, glm_max(LEAST_COSINE - cosine, 0.0f)), view);
    vec2s once = look_up(table, surface->roughness, glms_vec3_dot(normal, view));
    vec3s metal = glms_vec3_scale(surface->base_color, surface->metallic);
    float coat = (1.0f - surface->metallic) * surface->material->specular;
    float gain = 1.0f + glm_min(glms_vec3_max(surface->base_color), 1.0f) * (1.0f / once.x - 1.0f);
    sgi_microfacets facets = {
        .axes = sgi_axes_about(normal),
        .view = view,
        .f0 = glms_vec3_adds(glms_vec3_scale(metal, gain), DIELECTRIC_F0 * coat),
        .f90 = surface->metallic * gain + coat,
        .roughness = surface->roughness};
    for (int c = 0; c < 3; c++) {
        float specular = facets.f0.raw[c] * (once.x - once.y) + facets.f90 * once.y;
        facets.albedo.raw[c] =
            glm_min(surface->base_color.raw[c] - metal.raw[c], glm_max(1.0f - specular, 0.0f));
    }
    return facets;
}
