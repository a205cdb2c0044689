/* Shading a batch: the stages that each kind of view needs, and then its pixels into the tile. */
#include "render/shading/batch.h"

#include "render/effects/fog.h"
#include "render/shading/lattice.h"

static void copy_to_color(batch *work, size_t member)
{
    for (packet *p = work->packets; p < batch_end(work); p++)
        p->color = *(const vvec3 *)((const char *)p + member);
}

static void scale_positions(batch *work, float scale)
{
    for (packet *p = work->packets; p < batch_end(work); p++)
        p->position = vscale3(p->position, vsplat(scale));
}

/* `stage` adds the layer's lamps. A held mesh takes those that reach the eye instead, at its true
 * size. They have no shadow maps, so no thread writes to their list. */
static void add_direct_light(batch *work, void (*stage)(batch *work))
{
    if (!work->submesh->held) {
        stage(work);
        return;
    }
    sgi_layer_lamps *lamps = work->worker->layer_lamps;
    sgi_array forward = lamps->forward.raw;
    uint32_t deferred = lamps->deferred.count;
    lamps->forward.raw = work->pipeline->effects.held_list.raw;
    lamps->deferred.count = 0;
    scale_positions(work, SGI_HELD_SHRINK);
    stage(work);
    scale_positions(work, 1.0f / SGI_HELD_SHRINK);
    lamps->forward.raw = forward;
    lamps->deferred.count = deferred;
}

static void show_mirror_images(batch *work)
{
    for (uint32_t set = work->mirrored; set;) {
        uint32_t i = take_first(&set);
        packet *p = &work->packets[i];
        p->reflected = vlerp3(p->reflected, work->images[i].reflected, work->images[i].share);
    }
}

static void shade_radiance(batch *work, bool blended)
{
    SGI_KERNEL(sgi_request_texels)(work);
    SGI_KERNEL(sgi_read_lightmaps)(work);
    SGI_KERNEL(sgi_subtract_shadows)(work);
    SGI_KERNEL(sgi_apply_material)(work);
    if (work->submesh->material->unlit) {
        copy_to_color(work, offsetof(packet, base_color));
        return;
    }
    if (work->pipeline->mirrors.drawn)
        SGI_KERNEL(sgi_read_mirrors)(work, blended);
    SGI_KERNEL(sgi_gather_indirect)(work);
    show_mirror_images(work);
    add_direct_light(work, SGI_KERNEL(sgi_light_surface));
}

static void shade_irradiance(batch *work)
{
    SGI_KERNEL(sgi_read_lightmaps)(work);
    SGI_KERNEL(sgi_subtract_shadows)(work);
    SGI_KERNEL(sgi_gather_indirect)(work);
    if (work->pipeline->frame.view == SGI_VIEW_DIRECT)
        add_direct_light(work, SGI_KERNEL(sgi_sum_direct_irradiance));
    else
        copy_to_color(work, offsetof(packet, irradiance));
}

/* A step of 1 is a change of 1% in the distance, which through an orthographic lens is taken to be
 * eight pixels, or of a few degrees in the normal. Each submesh starts from a number of its own. */
VINLINE vint edge_key(const batch *work, const packet *p, vfloat depth)
{
    const float bend[3] = {7.0f, 13.0f, 19.0f};
    const sgi_viewpoint *viewpoint = &work->pipeline->viewpoint;
    const sgi_shaded_submesh *submesh = work->submesh;
    uint32_t own = submesh->body * 101 + submesh->index * 37 + (submesh->back ? 67 : 0);
    vint steps = viewpoint->orthographic
                     ? vto_int(vmin(depth * (viewpoint->focal / 8), vsplat(0x1p30f)))
                     : (vint)depth >> 17;
    return (steps + vround(vdot3(p->vertex_normal, vsplat3(bend))) + (int32_t)(own & 255)) &
           SGI_KEY_SURFACE;
}

VINLINE bool is_in_one_run(const packet_source *source, uint32_t count)
{
    return count >= LANES &&
           vall(vload_int(source->pixels) == vlane_index() + (int32_t)source->pixels[0]);
}

static int32_t key_flags(const sgi_shaded_submesh *submesh)
{
    int32_t flags = submesh->moving ? SGI_KEY_MOVING : 0;
    for (uint32_t i = 0; i < submesh->binding_count; i++)
        if (submesh->bindings[i].packed->contents.filter == SGI_FILTER_NEAREST)
            flags |= SGI_KEY_HARD;
    return flags;
}

static void write_solid(const batch *work, sgi_shaded_tile *to)
{
    const int32_t flags = key_flags(work->submesh);
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const packet *p = &work->packets[i];
        const packet_source *source = &work->sources[i];
        uint32_t places[LANES], keys[LANES];
        vint key = edge_key(work, p, vload(source->depths));
        /* An image does not move with its mirror. */
        if (work->mirrored >> i & 1)
            key = ((key + work->images[i].key) & SGI_KEY_SURFACE) |
                  ((work->images[i].share > 0.0f) & SGI_KEY_MOVING);
        vstore_indices(keys, key | flags);
        vstore_indices(places, phase_index(vload_int(source->pixels)));
        /* Backward, so that a pixel's own lane is written after those that repeat it. */
        VUNROLL
        for (int lane = LANES - 1; lane >= 0; lane--) {
            size_t at = places[lane];
            to->radiance[0][at] = ((const float *)&p->color.x)[lane];
            to->radiance[1][at] = ((const float *)&p->color.y)[lane];
            to->radiance[2][at] = ((const float *)&p->color.z)[lane];
            to->keys[at] = keys[lane];
        }
    }
}

VINLINE void add_run(float *to, vfloat color, vfloat weight)
{
    vstore(to, vload(to) + color * weight);
}

/* Porter and Duff's "over" ("Compositing Digital Images", 1984), from front to back. */
static void write_blended(const batch *work, blend_buffer *to)
{
    for (uint32_t i = 0; i < work->packet_count; i++) {
        const packet *p = &work->packets[i];
        const packet_source *source = &work->sources[i];
        uint32_t count = work->pixel_count - i * LANES, first = source->pixels[0];
        vfloat alpha = vsaturate(p->alpha);
        if (is_in_one_run(source, count)) {
            vfloat showing = vload(to->transmittance + first), weight = showing * alpha;
            add_run(to->radiance[0] + first, p->color.x, weight);
            add_run(to->radiance[1] + first, p->color.y, weight);
            add_run(to->radiance[2] + first, p->color.z, weight);
            vstore(to->transmittance + first, showing - weight);
            continue;
        }
        for (uint32_t lane = 0; lane < SGI_MIN(count, LANES); lane++) {
            uint32_t pixel = source->pixels[lane];
            float weight = to->transmittance[pixel] * alpha[lane];
            to->radiance[0][pixel] += p->color.x[lane] * weight;
            to->radiance[1][pixel] += p->color.y[lane] * weight;
            to->radiance[2][pixel] += p->color.z[lane] * weight;
            to->transmittance[pixel] -= weight;
        }
    }
}

void SGI_KERNEL(sgi_shade_batch)(batch *work, sgi_shaded_tile *solid, blend_buffer *blended)
{
    work->mirrored = work->wholly_mirrored = 0;
    SGI_KERNEL(sgi_interpolate)(work);
    if (sgi_view_is_radiance(work->pipeline->frame.view))
        shade_radiance(work, blended != NULL);
    else if (sgi_view_is_irradiance(work->pipeline->frame.view))
        shade_irradiance(work);
    else
        SGI_KERNEL(sgi_paint_view)(work);
    for (packet *p = work->packets; blended && has_fog(work->pipeline) && p < batch_end(work); p++)
        p->color = through_fog(work->pipeline, p->color, fog_to_point(work->pipeline, p->position));
    if (blended)
        write_blended(work, blended);
    else
        write_solid(work, solid);
}
