/* glTF's five maps, read at a point. They have no mip levels, since paths are spread over a pixel.
 */
#include "bake/trace/fine_surface.h"

#include "bake/trace/tracer_data.h"
#include "base/error.h"
#include "format/descriptors.h"

sgi_result sgi_fine_surfaces_start(sgi_fine_surfaces *surfaces, const sgi_world *world,
                                   const sgi_tracer *tracer, sgi_heap *heap, sgi_error *error)
{
    const sgi_level *level = world->level;
    *surfaces = (sgi_fine_surfaces){
        world, tracer, SGI_NEW(heap, sgi_bitmap, level->appearance.images.count), {0}};
    if (!surfaces->bitmaps)
        return SGI_OUT_OF_MEMORY(error);
    for (int i = 0; i < 256; i++)
        surfaces->linear[i] = sgi_srgb_to_linear((float)i / 255.0f);
    for (uint32_t slot = 0; slot < level->appearance.slots.count; slot++) {
        sgi_material material = *sgi_level_slot_material(level, slot);
        for (int i = 0; i < SGI_MATERIAL_TEXTURES; i++) {
            uint32_t image = sgi_material_texture(&material, i)->image;
            if (image && !surfaces->bitmaps[image].pixels)
                SGI_TRY(sgi_image_decode(level, image, heap, &surfaces->bitmaps[image], error));
        }
    }
    return SGI_OK;
}

/* A texture's transformed coordinates at the corners of the hit's triangle. */
static void corner_uvs(const sgi_placed *placed, const sgi_hit *hit, const sgi_texture *texture,
                       vec2s corners[3])
{
    const sgi_float2 *uvs = placed->uv[texture->uv_set && placed->uv[1]];
    const float *m = texture->transform;
    for (int i = 0; i < 3; i++) {
        sgi_float2 uv = uvs ? uvs[placed->triangles[hit->triangle].v[i]] : (sgi_float2){{0}};
        corners[i] = (vec2s){
            {m[0] * uv.v[0] + m[2] * uv.v[1] + m[4], m[1] * uv.v[0] + m[3] * uv.v[1] + m[5]}};
    }
}

static float corner_weight(const sgi_hit *hit, int corner)
{
    return corner == 0 ? 1.0f - hit->u - hit->v : corner == 1 ? hit->u : hit->v;
}

/* Bilinear, unless the texture asks for the nearest pixel. */
static sgi_float4 read_map(const sgi_fine_surfaces *surfaces, const sgi_hit *hit,
                           const sgi_texture *texture, bool srgb)
{
    if (!texture->image)
        return (sgi_float4){{1.0f, 1.0f, 1.0f, 1.0f}};
    const sgi_bitmap *bitmap = &surfaces->bitmaps[texture->image];
    vec2s corners[3], size = {{(float)bitmap->width, (float)bitmap->height}};
    corner_uvs(&surfaces->tracer->placed[hit->renderer], hit, texture, corners);
    vec2s at = {{-0.5f, -0.5f}};
    for (int i = 0; i < 3; i++)
        at = glms_vec2_muladds(glms_vec2_mul(corners[i], size), corner_weight(hit, i), at);
    if (texture->filter == SGI_FILTER_NEAREST)
        at = (vec2s){{floorf(at.x + 0.5f), floorf(at.y + 0.5f)}};
    sgi_float4 sum = {{0}};
    for (int i = 0; i < 4; i++) {
        float x = floorf(at.x) + (float)(i & 1), y = floorf(at.y) + (float)(i >> 1);
        float weight = (1.0f - fabsf(at.x - x)) * (1.0f - fabsf(at.y - y));
        size_t row = sgi_wrapped_pixel((y + 0.5f) / size.y, texture->wrap_v, bitmap->height);
        uint32_t column = sgi_wrapped_pixel((x + 0.5f) / size.x, texture->wrap_u, bitmap->width);
        for (int c = 0; c < 4; c++) {
            uint32_t byte = bitmap->pixels[row * bitmap->width + column] >> 8 * c & 255;
            sum.v[c] += weight * (srgb && c < 3 ? surfaces->linear[byte] : (float)byte / 255.0f);
        }
    }
    return sum;
}

/* The x and y of the front's normal map, in the world. Without tangents, x follows u and y runs
 * against v. */
static void map_axes(const sgi_fine_surfaces *surfaces, const sgi_hit *hit,
                     const sgi_texture *texture, vec3s normal, vec3s axes[2])
{
    const sgi_level *level = surfaces->world->level;
    const sgi_placed *placed = &surfaces->tracer->placed[hit->renderer];
    const sgi_body *body = &surfaces->world->bodies.at[hit->renderer];
    const sgi_float4 *given =
        SGI_VERTICES(&level->geometry, sgi_level_mesh_of(level, hit->renderer), tangents);
    vec3s along = glms_vec3_zero();
    float sign;
    if (given && placed->normals && !body->deforms) {
        const uint32_t *v = placed->triangles[hit->triangle].v;
        for (int i = 0; i < 3; i++)
            along = sgi_v3_madd(along, sgi_v3(given[v[i]].v), corner_weight(hit, i));
        along = glms_mat4_mulv3(sgi_m4(body->world), along, 0.0f);
        sign = given[v[0]].v[3];
    } else {
        vec3s p[3];
        vec2s uv[3];
        sgi_tracer_corners(surfaces->tracer, hit->renderer, hit->triangle, p);
        corner_uvs(placed, hit, texture, uv);
        vec2s first = glms_vec2_sub(uv[1], uv[0]), second = glms_vec2_sub(uv[2], uv[0]);
        sign = copysignf(1.0f, second.x * first.y - first.x * second.y);
        along = sgi_v3_madd(glms_vec3_scale(glms_vec3_sub(p[2], p[0]), sign * first.y),
                            glms_vec3_sub(p[1], p[0]), -sign * second.y);
    }
    axes[0] =
        sgi_unit_or(sgi_v3_madd(along, normal, -glms_vec3_dot(along, normal)), glms_vec3_zero());
    axes[1] = glms_vec3_scale(glms_vec3_cross(normal, axes[0]),
                              (sign < 0.0f) != placed->mirrored ? -1.0f : 1.0f);
}

/* A back has its whole frame negated. */
static vec3s mapped_normal(const sgi_fine_surfaces *surfaces, const sgi_hit *hit,
                           const sgi_material *material, vec3s normal)
{
    if (!material->normal_texture.image)
        return normal;
    float side = hit->back ? -1.0f : 1.0f;
    vec3s axes[2];
    map_axes(surfaces, hit, &material->normal_texture, glms_vec3_scale(normal, side), axes);
    sgi_float4 texel = read_map(surfaces, hit, &material->normal_texture, false);
    vec3s bent = glms_vec3_scale(normal, 2.0f * texel.v[2] - 1.0f);
    for (int i = 0; i < 2; i++)
        bent =
            sgi_v3_madd(bent, axes[i], (2.0f * texel.v[i] - 1.0f) * side * material->normal_scale);
    return sgi_unit_or(bent, normal);
}

sgi_fine_surface sgi_fine_surface_at(const sgi_fine_surfaces *surfaces, const sgi_hit *hit)
{
    const sgi_placed *placed = &surfaces->tracer->placed[hit->renderer];
    const sgi_material *material = sgi_tracer_material(surfaces->tracer, hit);
    sgi_hit_point point = sgi_tracer_point(surfaces->tracer, hit);
    const sgi_slot_colors *factors = &surfaces->world->colors[point.slot];
    sgi_float4 color = read_map(surfaces, hit, &material->base_color_texture, true);
    for (int c = 0; c < 4 && placed->colors; c++) {
        float vertex = 0.0f;
        for (int i = 0; i < 3; i++)
            vertex +=
                corner_weight(hit, i) * placed->colors[placed->triangles[hit->triangle].v[i]].v[c];
        color.v[c] *= vertex;
    }
    sgi_float4 glow = read_map(surfaces, hit, &material->emission_texture, true);
    sgi_float4 finish = read_map(surfaces, hit, &material->metallic_roughness_texture, false);
    float open = read_map(surfaces, hit, &material->occlusion_texture, false).v[0];
    return (sgi_fine_surface){
        .material = material,
        .point = {point.position, point.face_normal,
                  mapped_normal(surfaces, hit, material, point.normal), point.slot},
        .vertex_normal = point.normal,
        .base_color = glms_vec3_mul(sgi_v3(color.v), sgi_v3(factors->base_color)),
        .emission = glms_vec3_mul(sgi_v3(glow.v), sgi_v3(factors->emission)),
        .alpha = color.v[3] * material->base_color[3],
        .metallic = finish.v[2] * material->metallic,
        .roughness = finish.v[1] * material->roughness,
        .occlusion = 1.0f + material->occlusion_strength * (open - 1.0f)};
}
