/* The surface at each pixel: glTF's factors, times its maps and vertex colours, under its decals,
 * and then whatever the engine's own shader makes of them. */
#include "render/shading/batch.h"
#include "shaders_c/color.h"

/* ---- Maps ---- */

/* The map holds x and y; z follows from them. The result is not of unit length. */
VINLINE vvec3 mapped_normal(const packet *p, const vchannels *texel, float strength)
{
    vfloat x = channel_signed(texel, SGI_PACKED_NORMAL, 1.0f / 127.0f);
    vfloat y = channel_signed(texel, SGI_PACKED_NORMAL + 1, 1.0f / 127.0f);
    vfloat z2 = vmax(1.0f - x * x - y * y, vsplat(1e-4f));

    const vfloat *given = p->common + VARYING_TANGENT;
    vvec3 normal = p->vertex_normal, tangent = {given[0], given[1], given[2]};
    tangent = vmadd3(tangent, normal, -vdot3(tangent, normal));
    vfloat scale = strength * vrsqrt_rough(vdot3(tangent, tangent) + 1e-30f);
    vvec3 bent = vmadd3(vscale3(normal, z2 * vrsqrt_rough(z2)), tangent, x * scale);
    return vmadd3(bent, vcross3(normal, tangent), vflip_sign(y * scale, given[3]));
}

/* The numbers of a surface that maps multiply. */
typedef struct factors {
    vvec3 base_color, emission;
    vfloat alpha, metallic, roughness, occlusion;
} factors;

VINLINE void apply_binding(factors *to, const sgi_texture_contents *contents,
                           const vchannels *texel, float occlusion_strength)
{
    if (contents->images[SGI_MAP_BASE_COLOR] || contents->images[SGI_MAP_EMISSION]) {
        vvec3 color = {channel_unit(texel, SGI_PACKED_COLOR),
                       channel_unit(texel, SGI_PACKED_COLOR + 1),
                       channel_unit(texel, SGI_PACKED_COLOR + 2)};
        color = contents->filter == SGI_FILTER_NEAREST
                    ? srgb_decode_bytes(color)
                    : (vvec3){srgb_decode(color.x), srgb_decode(color.y), srgb_decode(color.z)};
        if (contents->images[SGI_MAP_BASE_COLOR])
            to->base_color = vmul3(to->base_color, color);
        else
            to->emission = vmul3(to->emission, color);
    }
    if (contents->has_alpha)
        to->alpha *= channel_unit(texel, SGI_PACKED_ALPHA);
    if (contents->images[SGI_MAP_OCCLUSION])
        to->occlusion = 1.0f + occlusion_strength * (channel_unit(texel, SGI_PACKED_ALPHA) - 1.0f);
    if (contents->images[SGI_MAP_METALLIC_ROUGHNESS]) {
        to->roughness *= channel_unit(texel, SGI_PACKED_ROUGHNESS);
        to->metallic *= vsaturate(channel_unit(texel, SGI_PACKED_METALLIC));
    }
}

VINLINE void store_factors(packet *p, const factors *from)
{
    p->base_color = from->base_color;
    p->emission = from->emission;
    p->alpha = from->alpha;
    p->metallic = from->metallic;
    p->roughness = from->roughness;
    p->occlusion = from->occlusion;
}

static void apply_first_binding(batch *work)
{
    const sgi_shaded_submesh *submesh = work->submesh;
    const sgi_material *material = submesh->material;
    const factors plain = {vsplat3(submesh->base_color),   vsplat3(submesh->emission),
                           vsplat(submesh->base_color[3]), vsplat(material->metallic),
                           vsplat(material->roughness),    vsplat(1.0f)};
    sgi_texture_contents contents = {0};
    vchannels texels[BATCH_PACKETS];
    if (submesh->binding_count) {
        contents = submesh->bindings->packed->contents;
        SGI_KERNEL(sgi_read_texels)(work, 0, texels);
    }
    for (uint32_t i = 0; i < work->packet_count; i++) {
        factors surface = plain;
        apply_binding(&surface, &contents, &texels[i], material->occlusion_strength);
        store_factors(&work->packets[i], &surface);
    }
    if (!contents.images[SGI_MAP_NORMAL]) {
        for (packet *p = work->packets; p < batch_end(work); p++)
            p->normal = p->vertex_normal;
        return;
    }
    for (uint32_t i = 0; i < work->packet_count; i++)
        work->packets[i].normal =
            mapped_normal(&work->packets[i], &texels[i], material->normal_scale);
    for (packet *p = work->packets; p < batch_end(work); p++)
        p->normal = vnormalize3_rough(p->normal);
}

static void apply_further_binding(batch *work, uint32_t binding)
{
    const sgi_packed_texture *packed = work->submesh->bindings[binding].packed;
    vchannels texels[BATCH_PACKETS];
    SGI_KERNEL(sgi_read_texels)(work, binding, texels);
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet *p = &work->packets[i];
        factors surface = {p->base_color, p->emission,  p->alpha,
                           p->metallic,   p->roughness, p->occlusion};
        apply_binding(&surface, &packed->contents, &texels[i],
                      work->submesh->material->occlusion_strength);
        store_factors(p, &surface);
    }
}

static void apply_vertex_colors(batch *work)
{
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet *p = &work->packets[i];
        const vfloat *color = work->extra[i] + EXTRA_COLOR;
        p->base_color = vmul3(p->base_color, (vvec3){color[0], color[1], color[2]});
        p->alpha *= color[3];
    }
}

/* ---- The engine's shader ---- */

typedef struct plain_arrays {
    vfloat position[3][BATCH_PACKETS], uv[2][BATCH_PACKETS], normal[3][BATCH_PACKETS];
    vfloat base_color[4][BATCH_PACKETS], emission[3][BATCH_PACKETS];
    vfloat metallic[BATCH_PACKETS], roughness[BATCH_PACKETS], occlusion[BATCH_PACKETS];
} plain_arrays;

VINLINE void put_vector(vfloat arrays[3][BATCH_PACKETS], uint32_t i, vvec3 value)
{
    arrays[0][i] = value.x;
    arrays[1][i] = value.y;
    arrays[2][i] = value.z;
}

VINLINE vvec3 take_vector(vfloat arrays[3][BATCH_PACKETS], uint32_t i, float low)
{
    return (vvec3){vclamp(arrays[0][i], low, SGI_MAX_MAGNITUDE),
                   vclamp(arrays[1][i], low, SGI_MAX_MAGNITUDE),
                   vclamp(arrays[2][i], low, SGI_MAX_MAGNITUDE)};
}

static sgi_fragments describe_fragments(const batch *work, plain_arrays *arrays)
{
    sgi_fragments fragments = {.struct_size = sizeof fragments,
                               .count = work->pixel_count,
                               .renderer = work->submesh->handle,
                               .submesh = work->submesh->index,
                               .material = work->submesh->material_index,
                               .back = work->submesh->back,
                               .uv = {(float *)arrays->uv[0], (float *)arrays->uv[1]},
                               .base_color[3] = (float *)arrays->base_color[3],
                               .metallic = (float *)arrays->metallic,
                               .roughness = (float *)arrays->roughness,
                               .occlusion = (float *)arrays->occlusion};
    for (int c = 0; c < 3; c++) {
        fragments.position[c] = (float *)arrays->position[c];
        fragments.normal[c] = (float *)arrays->normal[c];
        fragments.base_color[c] = (float *)arrays->base_color[c];
        fragments.emission[c] = (float *)arrays->emission[c];
    }
    return fragments;
}

/* What comes back is clamped, NaN included. */
static void run_engine_shader(batch *work)
{
    const sgi_pipeline *pipeline = work->pipeline;
    const vfloat scale = vsplat(work->submesh->held ? SGI_HELD_SHRINK : 1.0f);
    plain_arrays arrays;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const packet *p = &work->packets[i];
        put_vector(arrays.position, i,
                   vmadd3(vsplat3(pipeline->viewpoint.eye), p->position, scale));
        put_vector(arrays.normal, i, p->normal);
        put_vector(arrays.base_color, i, p->base_color);
        put_vector(arrays.emission, i, p->emission);
        arrays.uv[0][i] = p->common[VARYING_UV0];
        arrays.uv[1][i] = p->common[VARYING_UV0 + 1];
        arrays.base_color[3][i] = p->alpha;
        arrays.metallic[i] = p->metallic;
        arrays.roughness[i] = p->roughness;
        arrays.occlusion[i] = p->occlusion;
    }
    sgi_fragments fragments = describe_fragments(work, &arrays);
    pipeline->frame.shader(pipeline->frame.shader_user, &fragments);
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet *p = &work->packets[i];
        p->normal = vnormalize3(take_vector(arrays.normal, i, -SGI_MAX_MAGNITUDE));
        p->base_color = take_vector(arrays.base_color, i, 0.0f);
        p->emission = take_vector(arrays.emission, i, 0.0f);
        p->alpha = arrays.base_color[3][i];
        p->metallic = vsaturate(arrays.metallic[i]);
        p->roughness = vsaturate(arrays.roughness[i]);
        p->occlusion = vsaturate(arrays.occlusion[i]);
    }
}

void SGI_KERNEL(sgi_apply_material)(batch *work)
{
    apply_first_binding(work);
    for (uint32_t binding = 1; binding < work->submesh->binding_count; binding++)
        apply_further_binding(work, binding);
    if (work->submesh->colors)
        apply_vertex_colors(work);
    if (work->worker->effects.decals.count && !work->submesh->held)
        SGI_KERNEL(sgi_apply_decals)(work);
    if (work->pipeline->frame.shader)
        run_engine_shader(work);
}
