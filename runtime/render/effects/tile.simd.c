/* The steps of a tile's effects that need no more than its pixels: listing them, and fog. */
#include "render/effects/fog.h"
#include "render/kernels.h"

static uint32_t list_touching(const sgi_tile_spans *all, const sgi_tile *tile, uint32_t *listed)
{
    int32_t column = (int32_t)(tile->x / SGI_TILE_SIZE), row = (int32_t)(tile->y / SGI_TILE_SIZE);
    uint32_t count = 0;
    for (uint32_t first = 0; first < all->spans.count; first += LANES) {
        vint span = vload_int(all->spans.at + first);
        vint touches = ((span & 255) <= column) & ((span >> 8 & 255) >= column) &
                       ((span >> 16 & 255) <= row) & ((span >> 24 & 255) >= row) &
                       (vlane_index() < (int32_t)(all->spans.count - first));
        for (uint32_t lanes = vbits(touches); lanes; lanes &= lanes - 1)
            listed[count++] = all->items.at[first + (uint32_t)__builtin_ctz(lanes)];
    }
    return count;
}

/* A mirror's tile may be only a part of the square that the sprites were listed for. */
static void drop_sprites_beside(const sgi_effects *all, const sgi_tile *tile, sgi_tile_effects *own)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < own->sprites.count; i++) {
        const sgi_pixel_box *box = &all->sprites.at[own->sprites.at[i]].box;
        if (box->end[0] > tile->x && box->first[0] < tile->x + tile->width &&
            box->end[1] > tile->y && box->first[1] < tile->y + tile->height)
            own->sprites.at[count++] = own->sprites.at[i];
    }
    own->sprites.count = count;
}

void SGI_KERNEL(sgi_list_effects)(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    const sgi_effects *all = &pipeline->effects;
    sgi_tile_effects *own = &worker->effects;
    own->sprites.count = list_touching(&all->sprite_spans, worker->tile, own->sprites.at);
    own->decals.count = list_touching(&all->decal_spans, worker->tile, own->decals.at);
    if (pipeline->viewpoint.mirrored)
        drop_sprites_beside(all, worker->tile, own);
}

void SGI_KERNEL(sgi_fog_solid)(const sgi_pipeline *pipeline, sgi_worker *worker)
{
    const sgi_tile *tile = worker->tile;
    float(*radiance)[SGI_TILE_PIXELS] = worker->shaded.radiance;
    uint32_t row_pixels = (tile->width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE * SGI_BLOCK_PIXELS;
    for (uint32_t y = 0; has_fog(pipeline) && y < tile->height; y += SGI_BLOCK_SIZE)
        for (uint32_t at = sgi_tile_index(0, y), end = at + row_pixels; at < end; at += LANES) {
            vvec3 color = {vload(radiance[0] + at), vload(radiance[1] + at),
                           vload(radiance[2] + at)};
            color = through_fog(pipeline, color, fog_to_layer(pipeline, tile, &tile->solid, at));
            vstore(radiance[0] + at, color.x);
            vstore(radiance[1] + at, color.y);
            vstore(radiance[2] + at, color.z);
        }
}
