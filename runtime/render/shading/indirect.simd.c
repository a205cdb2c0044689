/* Indirect light for each pixel's normal and specular lobe: from what the lightmaps gave, or from
 * probes, which give its baked shadows too. Moving bodies then change it. */
#include "render/shading/body_nodes.h"
#include "shaders_c/harmonics.h"

VINLINE vvec3 lobe_of(const packet *p)
{
    return specular_direction(p->normal, p->view, vdot3(p->normal, p->view), p->roughness);
}

/* Light that is linear in its direction has 1.5 times the slope of its irradiance. */
static void turn_lightmaps(batch *work)
{
    for (packet *p = work->packets; p < batch_end(work); p++) {
        vvec3 light = p->irradiance;
        p->reflected =
            vscale3(light, lightmap_tilt(p->direction, vscale3(lobe_of(p), vsplat(1.5f))));
        p->irradiance =
            vscale3(light, lightmap_bump(p->direction, p->focus, p->normal, p->vertex_normal));
    }
}

/* ---- Probes ---- */

/* `lobe` is NULL in a view of irradiance. */
VINLINE void add_probe(const sgi_shader_probe *probe, vvec3 normal, const vvec3 *lobe,
                       vfloat weight, packet *p)
{
    p->irradiance = vmadd3(p->irradiance, harmonics_diffuse(&probe->sh, normal), weight * SGI_PI);
    if (lobe)
        p->reflected = vmadd3(p->reflected, harmonics_glossy(&probe->sh, *lobe, p->roughness),
                              weight * SGI_PI);
    for (int channel = 0; channel < 4; channel++)
        p->baked_shadow[channel] += weight * probe->occlusion[channel];
}

/* Trilinear: each node that the packet comes near is weighted by a tent. */
static void add_volume(const batch *work, vvec3 normal, const vvec3 *lobe, packet *p)
{
    const sgi_volume *volume = &work->submesh->volume;
    vfloat tents[3][SGI_MOST_VOLUME_SIDE];
    uint32_t near[3] = {0};
    for (int axis = 0; axis < 3; axis++) {
        vfloat place =
            vclamp(vdot3(p->position, vsplat3(volume->places[axis])) + volume->places[axis][3] +
                       vdot3(p->face, vsplat3(volume->turns[axis])),
                   0.0f, (float)(volume->sides[axis] - 1));
        for (uint32_t i = 0; i < volume->sides[axis]; i++) {
            tents[axis][i] = vmax(1.0f - vabs(place - (float)i), vsplat(0.0f));
            near[axis] |= (uint32_t)vany(tents[axis][i] > 0.0f) << i;
        }
    }
    for (uint32_t zs = near[2]; zs; zs &= zs - 1)
        for (uint32_t ys = near[1]; ys; ys &= ys - 1)
            for (uint32_t xs = near[0]; xs; xs &= xs - 1) {
                uint32_t x = __builtin_ctz(xs), y = __builtin_ctz(ys), z = __builtin_ctz(zs);
                uint32_t node = x + volume->sides[0] * (y + volume->sides[1] * z);
                add_probe(sgi_submesh_volume_node(work->submesh, work->pipeline, node), normal,
                          lobe, tents[0][x] * tents[1][y] * tents[2][z], p);
            }
}

static void read_probes(batch *work, bool has_surface)
{
    for (packet *p = work->packets; p < batch_end(work); p++) {
        vvec3 normal = has_surface ? p->normal : p->vertex_normal;
        vvec3 lobe = has_surface ? vnormalize3_rough(lobe_of(p)) : normal;
        p->irradiance = p->reflected = vgrey3(vsplat(0.0f));
        memset(p->baked_shadow, 0, sizeof p->baked_shadow);
        if (work->submesh->has_volume)
            add_volume(work, normal, has_surface ? &lobe : NULL, p);
        else
            add_probe(&work->submesh->probe, normal, has_surface ? &lobe : NULL, vsplat(1.0f), p);
    }
}

/* ---- Either ---- */

static void wipe(batch *work, bool has_surface)
{
    const sgi_frame *frame = &work->pipeline->frame;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        packet *p = &work->packets[i];
        vfloat x =
            corner_of(work->worker->tile).x + pixel_column(vload_int(work->sources[i].pixels));
        vfloat kept = vkeep(x > frame->wipe * (float)frame->width, vsplat(1.0f));
        p->irradiance = vscale3(p->irradiance, kept);
        if (has_surface)
            p->reflected = vscale3(p->reflected, kept);
    }
}

void SGI_KERNEL(sgi_gather_indirect)(batch *work)
{
    bool has_surface = sgi_view_is_radiance(work->pipeline->frame.view);
    if (!work->submesh->lightmapped)
        read_probes(work, has_surface);
    else if (has_surface)
        turn_lightmaps(work);
    if (has_surface && sgi_pipeline_has(work->pipeline, SGI_FEATURE_REFLECTIONS))
        SGI_KERNEL(sgi_reflect_probes)(work);
    if (work->worker->body_grid->patches && work->submesh->owner != SGI_NO_SURFACE)
        SGI_KERNEL(sgi_add_bodies)(work);
    if (work->pipeline->frame.wipe > 0.0f)
        wipe(work, has_surface);
}
