/* From cached lights to the radiance of surfels. Each lane is a surfel. */
#include "format/texel.h"
#include "lighting/radiosity/lanes.h"

/* Fed-back light meets at most this albedo, so that a closed white room settles. */
static const float MAX_FEEDBACK = 0.96f;

static void add_page(const sgi_light_page *page, const float color[3], sgi_group_light *direct)
{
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

static void radiate(const sgi_transport *transport, sgi_range groups, const sgi_slot_light *slots,
                    const sgi_group_light *direct, const sgi_received *received, sgi_rgb *nodes)
{
    for (uint32_t g = groups.first; g < sgi_range_end(groups); g++)
        for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
            const sgi_surfel_materials *materials = &transport->materials.at[g];
            const uint32_t *slot = materials->slot + lane;
            vvec3 albedo = vmul3(load_tint(materials->albedo + lane),
                                 vload_colors(&slots->albedo, slot, sizeof *slots));
            vvec3 emitted = vmul3(load_tint(materials->emission + lane),
                                  vload_colors(&slots->emission, slot, sizeof *slots));
            vvec3 fed_back =
                vload_colors(received, materials->gather_point + lane, sizeof *received);
            vvec3 reflected = vadd3(vmul3(albedo, vload_planes(direct[g].irradiance, lane)),
                                    vmul3(vlimit3(albedo, MAX_FEEDBACK), fed_back));
            vvec3 radiance =
                vlimit3(vmadd3(emitted, reflected, vsplat(1.0f / SGI_PI)), SGI_MAX_RADIANCE);
            vstore_colors(nodes + (size_t)g * SGI_BATCH + lane,
                          vscale3(radiance, vsplat(SGI_WEIGHT_GAIN)), (vint){0});
        }
}

const sgi_surfel_kernels SGI_KERNEL(sgi_surfel) = {add_page, radiate};
