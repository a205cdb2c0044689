/* Sampling a binding for a batch: listing its bilinear taps, and then adding them up.
 *
 * Where a floor or a ceiling is seen at a slant, a pixel's footprint is long. It then takes two
 * samples of a finer mip level along its length, after McCormack et al., "Feline: Fast Elliptical
 * Lines for Anisotropic Texture Mapping", 1999. They part from one place as the slant grows, so the
 * picture has no seam where the second begins. */
#include "base/lanes_raster.h"
#include "render/shading/batch.h"

/* The blur from a slant is left alone down to this cosine: that of a face turned by 70 degrees. */
#define TOLERATED_COSINE 0.34f
/* The cosine of its slope. Steeper faces that are seen at a slant are mostly the rims of round
 * things, which cost as much and gain nothing. */
#define STEEPEST_FLOOR 0.375f

/* ---- Listing taps ---- */

/* Each step is a short loop over all of a batch's taps, so that the processor overlaps them. */
typedef struct tap_plan {
    vtexture_point points[BATCH_PACKETS];
    vmip_point at[MOST_TAPS];
    uint8_t *packets;
    uint32_t count;
} tap_plan;

VINLINE void plan_tap(tap_plan *plan, uint32_t packet_index, vmip_point at)
{
    plan->packets[plan->count] = (uint8_t)packet_index;
    plan->at[plan->count++] = at;
}

VINLINE const vfloat *place_of(const batch *work, uint32_t i, uint32_t binding)
{
    return binding ? work->extra[i] + EXTRA_BINDINGS + 3 * (binding - 1)
                   : work->packets[i].common + VARYING_TEXTURE_UV;
}

VINLINE vfloat lod_of(const batch *work, uint32_t i, uint32_t binding)
{
    const packet *p = &work->packets[i];
    return (binding ? place_of(work, i, binding)[2] : p->common[VARYING_LOD]) + p->lod_offset;
}

VINLINE void plan_trilinear(const batch *work, uint32_t binding, uint32_t packets, tap_plan *plan)
{
    const sgi_packed_texture *packed = work->submesh->bindings[binding].packed;
    uint32_t blending = 0;
    for (uint32_t set = packets; set;) {
        uint32_t i = take_first(&set);
        const vfloat *place = place_of(work, i, binding);
        plan->points[i] = texture_locate(packed, place[0], place[1], lod_of(work, i, binding));
    }
    for (uint32_t set = packets; set;) {
        uint32_t i = take_first(&set);
        plan_tap(plan, i, texture_mip_point(packed, &plan->points[i], false));
        blending |= (uint32_t)vany(plan->points[i].share > 0) << i;
    }
    for (uint32_t set = blending; set;) {
        uint32_t i = take_first(&set);
        plan_tap(plan, i, texture_mip_point(packed, &plan->points[i], true));
    }
}

/* A texture that is magnified has nothing to gain. */
VINLINE vint is_slanted(const batch *work, uint32_t i, uint32_t binding)
{
    const packet *p = &work->packets[i];
    return (vabs(vdot3(p->view, p->face)) < TOLERATED_COSINE) & (vabs(p->face.y) > STEEPEST_FLOOR) &
           (lod_of(work, i, binding) > 0.0f);
}

/* How much finer a pixel samples, up to one mip level. */
VINLINE vfloat sharpening_of(const batch *work, uint32_t i, uint32_t binding)
{
    const packet *p = &work->packets[i];
    vfloat blur =
        -STRETCH_POWER * vlog2_rough(vabs(vdot3(p->view, p->face)) * (1.0f / TOLERATED_COSINE));
    vfloat flatness = (vabs(p->face.y) - STEEPEST_FLOOR) * 4.0f;
    return vkeep(is_slanted(work, i, binding),
                 vsaturate(vmin(vmin(blur, flatness), lod_of(work, i, binding))));
}

/* The change in a binding's u and v over the length of a pixel's footprint: that from moving its
 * ray by one pixel toward the face's normal. */
VINLINE void long_axis(const batch *work, uint32_t i, uint32_t binding, vfloat axis[2])
{
    const sgi_viewpoint *viewpoint = &work->pipeline->viewpoint;
    const packet *p = &work->packets[i];
    const uint32_t *setups = work->sources[i].setups;
    const varyings *values = binding ? work->extras : &work->setups->common;
    const size_t stride = binding ? sizeof(varyings) : sizeof(triangle_setup);
    const uint32_t at = binding ? EXTRA_BINDINGS + 3 * (binding - 1) : VARYING_TEXTURE_UV;
    vfloat cosine = vmax(vdot3(p->view, p->face), vsplat(1.0f / 64));
    vvec3 move = vnormalize3_rough(vmadd3(p->face, p->view, -cosine));
    vfloat nearer = viewpoint->orthographic ? vsplat(0.0f) : vdot3(move, p->face);
    vfloat scale =
        vabs(vdot3(p->view, vsplat3(viewpoint->forward))) * vrcp_rough(cosine * viewpoint->focal);
    axis[0] = axis[1] = vsplat(0.0f);
    VUNROLL
    for (int corner = 0; corner < 2; corner++) {
        vint plane[4], along[4];
        vload_records(&work->setups->weights[corner], setups, sizeof(triangle_setup), plane);
        vload_records(values->along[corner] + at, setups, stride, along);
        vfloat change = vdot3(move, (vvec3){(vfloat)plane[0], (vfloat)plane[1], (vfloat)plane[2]});
        change = (change - p->weights[corner] * nearer) * scale;
        axis[0] += change * (vfloat)along[0];
        axis[1] += change * (vfloat)along[1];
    }
}

/* Two samples, each of a footprint that is shorter by the sharpening, cover the whole of it. */
VINLINE void plan_anisotropic(const batch *work, uint32_t binding, uint32_t packets, tap_plan *plan)
{
    const sgi_packed_texture *packed = work->submesh->bindings[binding].packed;
    vfloat axes[BATCH_PACKETS][2], sharpenings[BATCH_PACKETS];
    vtexture_point ends[BATCH_PACKETS][2];
    uint32_t blending = 0;
    for (uint32_t set = packets; set;) {
        uint32_t i = take_first(&set);
        long_axis(work, i, binding, axes[i]);
        sharpenings[i] = sharpening_of(work, i, binding);
    }
    for (uint32_t set = packets; set;) {
        uint32_t i = take_first(&set);
        const vfloat *place = place_of(work, i, binding);
        vfloat offset = 0.5f - 0.5f * vrcp_rough(1.0f + sharpenings[i]);
        vfloat u = axes[i][0] * offset, v = axes[i][1] * offset;
        ends[i][0] = ends[i][1] = texture_locate(packed, place[0] + u, place[1] + v,
                                                 lod_of(work, i, binding) - sharpenings[i]);
        texture_move(packed, &ends[i][1], place[0] - u, place[1] - v);
        blending |= (uint32_t)vany(ends[i][0].share > 0) << i;
    }
    for (int second = 0; second < 2; second++)
        for (uint32_t set = second ? blending : packets; set;) {
            uint32_t i = take_first(&set);
            VUNROLL
            for (int end = 0; end < 2; end++) {
                vmip_point at = texture_mip_point(packed, &ends[i][end], second);
                at.share >>= 1;
                plan_tap(plan, i, at);
            }
        }
}

static void list_taps(batch *work, uint32_t binding)
{
    const bool hard =
        work->submesh->bindings[binding].packed->contents.filter == SGI_FILTER_NEAREST;
    uint32_t slanted = 0;
    if (sgi_pipeline_has(work->pipeline, SGI_FEATURE_ANISOTROPY) && !hard)
        for (uint32_t i = 0; i < work->packet_count; i++)
            slanted |= (uint32_t)vany(is_slanted(work, i, binding)) << i;
    tap_plan plan;
    plan.packets = work->taps.packets;
    plan.count = 0;
    plan_trilinear(work, binding, batch_all(work) & ~slanted, &plan);
    if (slanted)
        plan_anisotropic(work, binding, slanted, &plan);
    for (uint32_t i = 0; i < plan.count; i++)
        texture_tap_at(plan.at[i], &work->taps.at[i]);
    for (uint32_t i = 0; hard && i < work->packet_count; i++)
        texture_harden(&plan.points[i], &work->taps.at[i]);
    work->taps.count = plan.count;
}

/* ---- Finding their texels ---- */

static uint32_t thread_of(const batch *work)
{
    return (uint32_t)(work->worker - work->pipeline->workers);
}

/* From the indices of some taps in their texture to those in the cache. Plain loads are quicker
 * than a gather, if each step is a loop of its own. */
VINLINE void find_slots(const uint16_t *slots, tap_list *list, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        vstore_indices(list->cached[i],
                       (vint)((vuint)vload_int(list->at[i].index) / SGI_TEXELS_IN_PAGE));
    for (uint32_t i = first; i < end; i++) {
        volatile uint32_t *pages = list->cached[i]; /* or compilers build a vector lane by lane */
        VUNROLL
        for (int lane = 0; lane < LANES; lane++)
            pages[lane] = slots[pages[lane]];
    }
    for (uint32_t i = first; i < end; i++) {
        const vint slot = vload_int(list->cached[i]);
        list->lacking[i] = vany(slot == 0);
        vstore_indices(list->cached[i], slot * SGI_TEXELS_IN_PAGE + (vload_int(list->at[i].index) &
                                                                     (SGI_TEXELS_IN_PAGE - 1)));
    }
}

static void request_binding(batch *work, uint32_t binding)
{
    const sgi_packed_texture *packed = work->submesh->bindings[binding].packed;
    tap_list *list = &work->taps;
    list_taps(work, binding);
    const uint32_t count = list->count;
    if (!packed->coded) {
        for (uint32_t i = 0; i < count; i++)
            texture_prefetch(packed->texels, list->at[i].index);
        return;
    }
    const uint16_t *slots = sgi_texture_slots(packed, thread_of(work));
    const uint64_t *cache = work->pipeline->materials.cache.texels;
    find_slots(slots, list, 0, count);
    for (uint32_t i = 0; i < count; i++)
        texture_prefetch(cache, list->cached[i]);
}

void SGI_KERNEL(sgi_request_texels)(batch *work)
{
    if (work->submesh->binding_count)
        request_binding(work, 0);
}

/* ---- Reading them ---- */

VINLINE void add_tap(const tap_list *list, uint32_t i, const uint64_t *texels,
                     const uint32_t *index, vchannels *sums)
{
    vchannels *sum = &sums[list->packets[i]];
    *sum = channels_sum(*sum,
                        filter_texels(texels, SGI_TEXTURE_PAGE_SIDE, index, list->at[i].weights));
}

/* A page that is loaded may push out one that another lane has found, so all are looked up again.
 */
static void add_lacking_tap(batch *work, const sgi_packed_texture *packed, uint32_t i,
                            vchannels *sums)
{
    const sgi_texture_cache *cache = &work->pipeline->materials.cache;
    const uint16_t *slots = sgi_texture_slots(packed, thread_of(work));
    tap_list *list = &work->taps;
    for (; list->lacking[i]; find_slots(slots, list, i, i + 1))
        for (int lane = 0; lane < LANES; lane++) {
            uint32_t page = list->at[i].index[lane] / SGI_TEXELS_IN_PAGE;
            if (!slots[page])
                sgi_texture_cache_load(cache, thread_of(work), packed, page,
                                       SGI_KERNEL(sgi_texels_decode));
        }
    add_tap(list, i, cache->texels, list->cached[i], sums);
}

/* The first binding's have been requested. No page is loaded until those that were found are read.
 */
void SGI_KERNEL(sgi_read_texels)(batch *work, uint32_t binding, vchannels *texels)
{
    const sgi_packed_texture *packed = work->submesh->bindings[binding].packed;
    const tap_list *list = &work->taps;
    if (binding)
        request_binding(work, binding);
    const bool coded = packed->coded != NULL;
    const uint64_t *from = coded ? work->pipeline->materials.cache.texels : packed->texels;
    const uint32_t count = list->count;
    bool lacking = false;
    for (uint32_t i = 0; i < work->packet_count; i++) {
        texels[i] = (vchannels){0};
        __asm__(""); /* a call of memset would cost more */
    }
    for (uint32_t i = 0; i < count; i++)
        if (coded && list->lacking[i])
            lacking = true;
        else
            add_tap(list, i, from, coded ? list->cached[i] : list->at[i].index, texels);
    for (uint32_t i = 0; lacking && i < count; i++)
        if (list->lacking[i])
            add_lacking_tap(work, packed, i, texels);
}
