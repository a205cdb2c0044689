/* Reflection probes, in place of the wide lobe that lightmaps and light probes give, for the pixels
 * that are smooth enough to show the difference. */
#include "base/maths.h"
#include "render/shading/batch.h"

#include <softgi/reflections.h>

/* Metres across. The parts of a larger thing may be in different rooms. */
static const float LARGEST_ANCHORED = 4.0f;
/* Curvature makes a lobe no wider than this, which is too wide to sparkle. */
static const float ROUGHEST_WIDENED = 0.4f;

enum { MOST_PIXELS = BATCH_PACKETS * LANES };

/* The glossy pixels of a batch, side by side. */
typedef struct glossy_pixels {
    _Alignas(vfloat) float position[3][MOST_PIXELS];
    float normal[3][MOST_PIXELS], direction[3][MOST_PIXELS], roughness[MOST_PIXELS];
    float irradiance[3][MOST_PIXELS], ambient[3][MOST_PIXELS], radiance[3][MOST_PIXELS];
    float gloss[MOST_PIXELS];             /* by the batch's own order */
    uint32_t pixels[MOST_PIXELS + LANES]; /* in that order */
    uint32_t count;
} glossy_pixels;

/* As sgi_is_glossy, with its fade. */
VINLINE vfloat gloss_of(const packet *p, float specular)
{
    vfloat roughest =
        SGI_ROUGHEST_DIELECTRIC + (SGI_ROUGHEST_METAL - SGI_ROUGHEST_DIELECTRIC) * p->metallic;
    return vkeep(p->metallic + specular > 0.0f,
                 vsaturate((roughest - p->roughness) * (1.0f / SGI_GLOSS_FADE)));
}

VINLINE void put(float to[3][MOST_PIXELS], uint32_t first, vvec3 value)
{
    vstore(to[0] + first, value.x);
    vstore(to[1] + first, value.y);
    vstore(to[2] + first, value.z);
}

/* A thing that moves takes one blend of probes, so that no border between them sweeps over it.
 * False if each pixel chooses, as on a door, which has a room on either side. */
static bool find_anchor(const batch *work, float anchor[3])
{
    const sgi_shaded_submesh *submesh = work->submesh;
    const sgi_pipeline *pipeline = work->pipeline;
    if (!submesh->dynamic && !submesh->held)
        return false;
    vec3s at = sgi_v3(pipeline->viewpoint.eye);
    if (submesh->material_index == SGI_NONE && !submesh->held) {
        at = glms_vec3_add(at, sgi_v3(submesh->to_camera[3]));
    } else if (!submesh->held) {
        const sgi_renderer *renderer = &pipeline->world->renderers[submesh->body];
        const sgi_body *body = &pipeline->world->bodies.at[submesh->body];
        if (!renderer->has_anchor &&
            (glms_vec3_max(sgi_box_size(&body->bounds)) > LARGEST_ANCHORED ||
             sgi_door_weight(&pipeline->indirect->doors, pipeline->world, submesh->body) > 0.0f))
            return false;
        at = renderer->has_anchor ? sgi_m4_point(sgi_m4(body->world), sgi_v3(renderer->anchor))
                                  : sgi_box_center(&body->bounds);
    }
    sgi_v3_store(anchor, at);
    return true;
}

/* A vector of the packets, at these floats from the first packet's. */
static __attribute__((noinline)) void gather3(const vvec3 *first, vint offsets, vvec3 *to)
{
    const float *floats = (const float *)first;
    if (vall(offsets == offsets[0] + vlane_index()))
        *to = *(const vvec3 *)(floats + offsets[0]);
    else
        *to = (vvec3){vgather(floats, offsets), vgather(floats + LANES, offsets),
                      vgather(floats + (size_t)2 * LANES, offsets)};
}

/* The square of the angle by which a triangle's normals turn from one pixel to the next, for a
 * focal length of 1 and a triangle that faces the eye. */
static float turn_of(const triangle_setup *setup)
{
    const float *base = setup->common.base + VARYING_NORMAL;
    float sum = 0.0f;
    for (int c = 0; c < 3; c++) {
        const quad slope = setup->weights[0] * setup->common.along[0][VARYING_NORMAL + c] +
                           setup->weights[1] * setup->common.along[1][VARYING_NORMAL + c];
        sum += slope[0] * slope[0] + slope[1] * slope[1] + slope[2] * slope[2];
    }
    return sum / (glms_vec3_norm2(sgi_v3(base)) + FLT_MIN);
}

/* A pixel of a small curved thing mirrors a wide angle, which a sharp lookup would make sparkle. So
 * that angle is added to the lobe's, after Kaplanyan et al., "Filtering Distributions of Normals
 * for Shading Antialiasing" (2016). */
static vfloat widened(const batch *work, const uint32_t *pixels, vfloat roughness, vfloat facing)
{
    if (!vany(roughness < ROUGHEST_WIDENED))
        return roughness;
    float turns[LANES], turn = 0.0f;
    for (uint32_t lane = 0, last = SGI_NONE; lane < LANES; lane++) {
        const uint32_t setup = work->sources[pixels[lane] / LANES].setups[pixels[lane] % LANES];
        turns[lane] = turn = setup == last ? turn : turn_of(&work->setups[setup]);
        last = setup;
    }
    const vfloat scale = work->pipeline->viewpoint.focal * facing, alpha = roughness * roughness;
    const vfloat wide = vsqrt(vsqrt(alpha * alpha + vload(turns) / (scale * scale + 1e-20f)));
    return vmax(vmin(wide, vsplat(ROUGHEST_WIDENED)), roughness);
}

static void gather_pixels(const batch *work, glossy_pixels *px, uint32_t first)
{
    const packet *p = work->packets;
    const vint pixels = vload_int(px->pixels + first);
    const vint offsets = (vint)((vuint)pixels / LANES) * (int32_t)(sizeof *p / sizeof(float)) +
                         (pixels & (LANES - 1));
    vvec3 value, normal, view;
    gather3(&p->position, offsets, &value);
    put(px->position, first, vadd3(value, vsplat3(work->pipeline->viewpoint.eye)));
    gather3(&p->irradiance, offsets, &value);
    put(px->irradiance, first, value);
    gather3(&p->reflected, offsets, &value);
    put(px->ambient, first, vscale3(value, vsplat(1.0f / SGI_PI)));
    gather3(&p->vertex_normal, offsets, &value);
    put(px->normal, first, value);
    gather3(&p->normal, offsets, &normal);
    gather3(&p->view, offsets, &view);
    const vfloat roughness = vgather((const float *)&p->roughness, offsets);
    put(px->direction, first,
        vnormalize3_rough(specular_direction(normal, view, vdot3(normal, view), roughness)));
    vstore(px->roughness + first, widened(work, px->pixels + first, roughness, vdot3(value, view)));
}

static __attribute__((noinline)) void reflect_pixels(batch *work, glossy_pixels *px)
{
    /* The last one fills the last vector. */
    vstore_int(px->pixels + px->count, vsplat_int((int32_t)px->pixels[px->count - 1]));
    uint32_t count = 0;
    for (; count < px->count; count += LANES)
        gather_pixels(work, px, count);
    float anchor[3];
    sgi_reflection_span span = {.struct_size = sizeof span,
                                .count = count,
                                .anchor = find_anchor(work, anchor) ? anchor : NULL,
                                .roughness = px->roughness};
    for (int c = 0; c < 3; c++) {
        span.position[c] = px->position[c];
        span.normal[c] = px->normal[c];
        span.direction[c] = px->direction[c];
        span.irradiance[c] = px->irradiance[c];
        span.ambient[c] = px->ambient[c];
        span.radiance[c] = px->radiance[c];
    }
    if (sgi_span_sample_reflections(work->pipeline->runtime, &span) != SGI_OK)
        return;
    for (uint32_t i = 0; i < px->count; i++) {
        const uint32_t pixel = px->pixels[i];
        float *reflected = (float *)&work->packets[pixel / LANES].reflected + pixel % LANES;
        for (int c = 0; c < 3; c++, reflected += LANES)
            *reflected += (SGI_PI * px->radiance[c][i] - *reflected) * px->gloss[pixel];
    }
}

void SGI_KERNEL(sgi_reflect_probes)(batch *work)
{
    const sgi_shaded_submesh *submesh = work->submesh;
    glossy_pixels px;
    px.count = 0;
    for (uint32_t packets = batch_all(work) & ~work->wholly_mirrored; packets;) {
        const uint32_t i = take_first(&packets);
        const vfloat gloss = gloss_of(&work->packets[i], submesh->material->specular);
        vstore(px.gloss + (size_t)i * LANES, gloss);
        for (uint32_t lanes = vbits(gloss > 0.0f); lanes;)
            px.pixels[px.count++] = i * LANES + take_first(&lanes);
    }
    /* Light that the user has set is all that such a renderer shows. */
    if (px.count &&
        (submesh->lightmapped || submesh->material_index == SGI_NONE ||
         work->pipeline->world->renderers[submesh->body].probe_mode != SGI_PROBES_CUSTOM))
        reflect_pixels(work, &px);
}
