/* Reflection probes, in place of the wide lobe that lightmaps and light probes give, for the pixels
 * that are smooth enough to show the difference. */
#include "base/maths.h"
#include "render/shading/batch.h"

#include <softgi/reflections.h>

/* Metres across. The parts of a larger thing may be in different rooms. */
static const float LARGEST_ANCHORED = 4.0f;

enum { MOST_PIXELS = BATCH_PACKETS * LANES };

/* The glossy packets of a batch, side by side. */
typedef struct glossy_pixels {
    _Alignas(vfloat) float position[3][MOST_PIXELS];
    float normal[3][MOST_PIXELS], direction[3][MOST_PIXELS], roughness[MOST_PIXELS];
    float irradiance[3][MOST_PIXELS], ambient[3][MOST_PIXELS], radiance[3][MOST_PIXELS];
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

static __attribute__((noinline)) void reflect_packets(batch *work, uint32_t packets)
{
    glossy_pixels px;
    uint32_t count = 0;
    for (uint32_t set = packets; set; count += LANES) {
        const packet *p = &work->packets[take_first(&set)];
        vvec3 lobe =
            specular_direction(p->normal, p->view, vdot3(p->normal, p->view), p->roughness);
        put(px.position, count, vadd3(p->position, vsplat3(work->pipeline->viewpoint.eye)));
        put(px.normal, count, p->vertex_normal);
        put(px.direction, count, vnormalize3_rough(lobe));
        put(px.irradiance, count, p->irradiance);
        put(px.ambient, count, vscale3(p->reflected, vsplat(1.0f / SGI_PI)));
        vstore(px.roughness + count, p->roughness);
    }
    float anchor[3];
    sgi_reflection_span span = {.struct_size = sizeof span,
                                .count = count,
                                .anchor = find_anchor(work, anchor) ? anchor : NULL,
                                .roughness = px.roughness};
    for (int c = 0; c < 3; c++) {
        span.position[c] = px.position[c];
        span.normal[c] = px.normal[c];
        span.direction[c] = px.direction[c];
        span.irradiance[c] = px.irradiance[c];
        span.ambient[c] = px.ambient[c];
        span.radiance[c] = px.radiance[c];
    }
    if (sgi_span_sample_reflections(work->pipeline->runtime, &span) != SGI_OK)
        return;
    for (uint32_t first = 0; packets; first += LANES) {
        packet *p = &work->packets[take_first(&packets)];
        vvec3 radiance = {vload(px.radiance[0] + first), vload(px.radiance[1] + first),
                          vload(px.radiance[2] + first)};
        p->reflected = vlerp3(p->reflected, vscale3(radiance, vsplat(SGI_PI)),
                              gloss_of(p, work->submesh->material->specular));
    }
}

void SGI_KERNEL(sgi_reflect_probes)(batch *work)
{
    const sgi_shaded_submesh *submesh = work->submesh;
    uint32_t packets = 0;
    for (uint32_t i = 0; i < work->packet_count; i++)
        packets |= (uint32_t)vany(gloss_of(&work->packets[i], submesh->material->specular) > 0.0f)
                   << i;
    packets &= ~work->wholly_mirrored;
    if (!packets)
        return;
    /* Light that the user has set is all that such a renderer shows. */
    if (submesh->lightmapped || submesh->material_index == SGI_NONE ||
        work->pipeline->world->renderers[submesh->body].probe_mode != SGI_PROBES_CUSTOM)
        reflect_packets(work, packets);
}
