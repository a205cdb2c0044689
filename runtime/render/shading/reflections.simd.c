/* Reflection probes, in place of the wide lobe that lightmaps and light probes give, for the pixels
 * that are smooth enough to show the difference. */
#include "base/maths.h"
#include "render/shading/batch.h"

#include <softgi/reflections.h>

/* Metres across. The parts of a larger thing may be in different rooms. */
static const float LARGEST_ANCHORED = 4.0f;
/* Curvature makes a lobe no wider than this, which is too wide to sparkle. */
static const float ROUGHEST_WIDENED = 0.33f;

enum { MOST_PIXELS = (BATCH_PACKETS + 1) * LANES };

/* The glossy pixels of a batch, side by side. */
typedef struct glossy_pixels {
    _Alignas(vfloat) float position[3][MOST_PIXELS];
    float normal[3][MOST_PIXELS], direction[3][MOST_PIXELS], roughness[MOST_PIXELS];
    float irradiance[3][MOST_PIXELS], ambient[3][MOST_PIXELS], radiance[3][MOST_PIXELS];
    float facing[MOST_PIXELS];    /* the cosine between the vertex normal and the view */
    float gloss[MOST_PIXELS];     /* by the batch's own order */
    uint32_t pixels[MOST_PIXELS]; /* in that order */
    uint32_t runs[BATCH_PACKETS]; /* where each packet's start */
    uint32_t count, run_count;
} glossy_pixels;

/* As sgi_is_glossy, with its fade. */
VINLINE vfloat gloss_of(const packet *p, float specular)
{
    vfloat roughest =
        SGI_ROUGHEST_DIELECTRIC + (SGI_ROUGHEST_METAL - SGI_ROUGHEST_DIELECTRIC) * p->metallic;
    return vkeep(p->metallic + specular > 0.0f,
                 vsaturate((roughest - p->roughness) * (1.0f / SGI_GLOSS_FADE)));
}

/* Stores some lanes of a packet's vector side by side, and others after them. */
VINLINE void put(float *to, vfloat value, vint lanes)
{
    const vfloat table[16 / LANES] = {value};
    vstore(to, (vfloat)vlookup(table, lanes));
}

VINLINE void put3(float to[3][MOST_PIXELS], uint32_t first, vvec3 value, vint lanes)
{
    put(to[0] + first, value.x, lanes);
    put(to[1] + first, value.y, lanes);
    put(to[2] + first, value.z, lanes);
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

/* Those of one packet, which start at `first`. */
static __attribute__((noinline)) void put_pixels(const batch *work, glossy_pixels *px,
                                                 uint32_t first)
{
    const packet *p = &work->packets[px->pixels[first] / LANES];
    const vint lanes = vload_int(px->pixels + first) & (LANES - 1);
    const vvec3 lobe =
        specular_direction(p->normal, p->view, vdot3(p->normal, p->view), p->roughness);
    put3(px->position, first, vadd3(p->position, vsplat3(work->pipeline->viewpoint.eye)), lanes);
    put3(px->normal, first, p->vertex_normal, lanes);
    put3(px->direction, first, vnormalize3_rough(lobe), lanes);
    put3(px->irradiance, first, p->irradiance, lanes);
    put3(px->ambient, first, vscale3(p->reflected, vsplat(1.0f / SGI_PI)), lanes);
    put(px->roughness + first, p->roughness, lanes);
    put(px->facing + first, vdot3(p->vertex_normal, p->view), lanes);
}

/* Gives their number, with the last one repeated to fill a vector. */
static uint32_t gather_pixels(const batch *work, glossy_pixels *px)
{
    vstore_int(px->pixels + px->count, vsplat_int((int32_t)px->pixels[px->count - 1]));
    for (uint32_t i = 0; i < px->run_count; i++)
        put_pixels(work, px, px->runs[i]);
    put_pixels(work, px, px->count);
    uint32_t count = 0;
    for (; count < px->count; count += LANES)
        vstore(px->roughness + count,
               widened(work, px->pixels + count, vload(px->roughness + count),
                       vload(px->facing + count)));
    return count;
}

static __attribute__((noinline)) void reflect_pixels(batch *work, glossy_pixels *px)
{
    const uint32_t count = gather_pixels(work, px);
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
    px.count = px.run_count = 0;
    for (uint32_t packets = batch_all(work) & ~work->wholly_mirrored; packets;) {
        const uint32_t i = take_first(&packets);
        const vfloat gloss = gloss_of(&work->packets[i], submesh->material->specular);
        vstore(px.gloss + (size_t)i * LANES, gloss);
        uint32_t lanes =
            vbits((gloss > 0.0f) & (vlane_index() < (int32_t)(work->pixel_count - i * LANES)));
        px.runs[px.run_count] = px.count;
        px.run_count += lanes != 0;
        while (lanes)
            px.pixels[px.count++] = i * LANES + take_first(&lanes);
    }
    /* Light that the user has set is all that such a renderer shows. */
    if (px.count &&
        (submesh->lightmapped || submesh->material_index == SGI_NONE ||
         work->pipeline->world->renderers[submesh->body].probe_mode != SGI_PROBES_CUSTOM))
        reflect_pixels(work, &px);
}
