/* From cached lights to the radiance of surfels. Each lane is a surfel. */
#include "format/texel.h"
#include "lighting/radiosity/lanes.h"

/* Fed-back light meets at most this albedo, so that a closed white room settles. */
static const float MAX_FEEDBACK = 0.96f;

enum { PREFETCH_GROUPS = 12 };

static void add_tinted_page(const sgi_light_page *page, const float color[3],
                            sgi_group_light *direct)
{
    for (uint32_t i = 0; i < page->count; i++)
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
            vint hidden = byte_of(vload_int(page->landings[i] + lane), SGI_HIDDEN_BYTE);
            vint packed = vload_int(page->colors[i] + lane);
            vfloat scale =
                vpower_of_two(byte_of(packed, 3) - 127) * vto_float(255 - hidden) * (1.0f / 255.0f);
            for (int c = 0; c < 3; c++) {
                float *sum = direct[page->groups[i]].irradiance[c] + lane;
                vstore(sum, vload(sum) + vto_float(byte_of(packed, c)) * scale * color[c]);
            }
        }
}

static void add_page(const sgi_light_page *page, const float color[3], sgi_group_light *direct)
{
    if (page->tinted) {
        add_tinted_page(page, color, direct);
        return;
    }
    const float channels[3] = {color[0], color[1], color[2]};
    for (uint32_t i = 0; i < page->count; i++)
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
            vint hidden = byte_of(vload_int(page->landings[i] + lane), SGI_HIDDEN_BYTE);
            vfloat light =
                vload(page->irradiance[i] + lane) * vto_float(255 - hidden) * (1.0f / 255.0f);
            for (int c = 0; c < 3; c++) {
                float *sum = direct[page->groups[i]].irradiance[c] + lane;
                vstore(sum, vload(sum) + light * channels[c]);
            }
        }
}

VINLINE vvec3 load_tint(const uint32_t *packed)
{
    vuint words = (vuint)vload_int(packed);
    vvec3 mantissas = {vto_float((vint)(words & 511)), vto_float((vint)(words >> 9 & 511)),
                       vto_float((vint)(words >> 18 & 511))};
    return vscale3(mantissas, vpower_of_two((vint)(words >> 27) - SGI_RGB9E5_BIAS));
}

VINLINE vvec3 radiance_of(const sgi_surfel_materials *materials, uint32_t lane,
                          const sgi_slot_light *slots, vvec3 direct, const sgi_received *received)
{
    const uint32_t *slot = materials->slot + lane;
    vint words[4];
    vload_records(&slots->albedo, slot, sizeof *slots, words);
    vvec3 albedo = vmul3(load_tint(materials->albedo + lane),
                         (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]});
    vvec3 fed_back = vload_colors(received, materials->gather_point + lane, sizeof *received);
    vvec3 reflected =
        vadd3(vmul3(albedo, direct), vmul3(vmin3(albedo, vgrey3(vsplat(MAX_FEEDBACK))), fed_back));
    vvec3 radiance = vscale3(reflected, vsplat(1.0f / SGI_PI));
    if (vany(words[3] != 0))
        radiance = vadd3(radiance, vmul3(load_tint(materials->emission + lane),
                                         vload_colors(&slots->emission, slot, sizeof *slots)));
    return vlimit3(radiance, SGI_MAX_RADIANCE);
}

static void radiate(const sgi_transport *transport, sgi_range groups, const sgi_slot_light *slots,
                    const sgi_group_light *direct, const sgi_received *received, sgi_rgb *nodes)
{
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++) {
        const sgi_surfel_materials *materials = &transport->materials.at[g];
        sgi_rgb *own = nodes + (size_t)g * SGI_BATCH;
        prefetch_bytes(materials, PREFETCH_GROUPS * sizeof *materials, sizeof *materials);
        prefetch_bytes(own, PREFETCH_GROUPS * sizeof(sgi_rgb[SGI_BATCH]),
                       sizeof(sgi_rgb[SGI_BATCH]));
        prefetch_bytes(direct + g, PREFETCH_GROUPS * sizeof *direct, sizeof *direct);
        const uint32_t soon = SGI_MIN(g + PREFETCH_GROUPS / 2, transport->materials.count - 1);
        VUNROLL
        for (int lane = 0; lane < SGI_BATCH; lane++)
            __builtin_prefetch(&received[transport->materials.at[soon].gather_point[lane]]);
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
            vvec3 radiance = radiance_of(materials, lane, slots,
                                         vload_planes(direct[g].irradiance, lane), received);
            vstore_colors(own + lane, vscale3(radiance, vsplat(SGI_WEIGHT_GAIN)), (vint){0});
        }
    }
}

const sgi_surfel_kernels SGI_KERNEL(sgi_surfel) = {add_page, radiate};
