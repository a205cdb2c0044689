/* From radiance to the bytes of the canvas: exposure, tone mapping, sRGB and dither. */
#include "render/kernels.h"
#include "render/shading/batch.h"
#include "shaders_c/color.h"

typedef struct display_settings {
    float exposure;
    bool tone_mapped, dithered;
} display_settings;

VINLINE vint to_display(const display_settings *settings, const sgi_shaded_tile *shaded,
                        uint32_t first, vfloat place, bool swapped)
{
    vvec3 color = {vload(shaded->radiance[0] + first), vload(shaded->radiance[1] + first),
                   vload(shaded->radiance[2] + first)};
    color = vscale3(color, vsplat(settings->exposure));
    if (settings->tone_mapped)
        color = tone_map(color);
    else
        color = (vvec3){vsaturate(color.x), vsaturate(color.y), vsaturate(color.z)};
    vfloat red = srgb_encode(color.x), green = srgb_encode(color.y), blue = srgb_encode(color.z);

    vfloat rounding = settings->dithered ? dither_noise(place) : vsplat(0.5f);
    vint bytes =
        pack_bytes(swapped ? (vvec3){blue, green, red} : (vvec3){red, green, blue}, rounding);
    return bytes | (vint)((vuint)vload_int(shaded->keys + first) << 24);
}

void SGI_KERNEL(sgi_tone_map_tile)(const sgi_pipeline *pipeline, const sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    bool exposed = sgi_view_is_exposed(pipeline->frame.view);
    const display_settings settings = {exposed ? pipeline->exposure : 1.0f,
                                       exposed &&
                                           sgi_pipeline_has(pipeline, SGI_FEATURE_TONE_MAPPING),
                                       sgi_pipeline_has(pipeline, SGI_FEATURE_DITHER)};
    bool swapped = pipeline->frame.format == SGI_TARGET_BGRA8;
    const sgi_shaded_tile *shaded = &worker->shaded;
    vfloat within[SGI_BLOCK_PIXELS / LANES];
    for (int i = 0; i < SGI_BLOCK_PIXELS; i++)
        within[i / LANES][i % LANES] =
            dither_place((float)(tile->x + i % SGI_BLOCK_SIZE), (float)(tile->y + (i >> 2)));
    size_t pitch = pipeline->canvas.pitch;
    uint32_t *corner = pipeline->canvas.colors.at + tile->y * pitch + tile->x;
    for (uint32_t y = 0; y < tile->height; y += SGI_BLOCK_SIZE)
        for (uint32_t x = 0; x < tile->width; x += SGI_BLOCK_SIZE) {
            uint32_t block[SGI_BLOCK_SIZE][SGI_BLOCK_SIZE];
            VUNROLL
            for (uint32_t i = 0; i < SGI_BLOCK_PIXELS; i += LANES)
                vstore_int(block[i / SGI_BLOCK_SIZE],
                           to_display(&settings, shaded, sgi_tile_index(x, y) + i,
                                      within[i / LANES] + dither_place((float)x, (float)y),
                                      swapped));
            VUNROLL
            for (uint32_t row = 0; row < SGI_BLOCK_SIZE; row++)
                memcpy(corner + (y + row) * pitch + x, block[row], sizeof block[row]);
        }
    if (pipeline->temporal->now.kept)
        SGI_KERNEL(sgi_keep_depths)(pipeline, worker);
    if (sgi_frame_blooms(&pipeline->frame))
        SGI_KERNEL(sgi_sum_glare)(pipeline, worker);
}
