/* Laying a tile's sprites among its blended faces, from front to back. A sprite faces the camera,
 * so it has one distance and sorting puts the sprites in their exact order. Before each layer of
 * faces is shaded, every pixel takes those that lie between its last face and this one. */
#include "render/effects/image.h"
#include "render/raster/blocks.h"
#include "render/shading/batch.h"

/* Where some pixel has room for a sprite between `passed` and `limit`. */
typedef struct gap {
    sgi_blocks blocks;
    float nearest, farthest;
} gap;

static sgi_blocks blocks_under(const sgi_placed_sprite *sprite, const sgi_tile *tile)
{
    const sgi_pixel_box *box = &sprite->box;
    return (sgi_blocks){(SGI_MAX((uint32_t)box->first[0], tile->x) - tile->x) / SGI_BLOCK_SIZE,
                        (SGI_MIN(box->end[0] - tile->x, tile->width) - 1) / SGI_BLOCK_SIZE,
                        (SGI_MAX((uint32_t)box->first[1], tile->y) - tile->y) / SGI_BLOCK_SIZE,
                        (SGI_MIN(box->end[1] - tile->y, tile->height) - 1) / SGI_BLOCK_SIZE};
}

VINLINE vfloat distance_in(const sgi_viewpoint *viewpoint, const sgi_layer_buffer *layer,
                           uint32_t at, vfloat empty)
{
    vfloat depth = vload(layer->depth + at);
    return vselect(depth > 0.0f, depth_to_distance(viewpoint, depth), empty);
}

/* `x` and `y` are pixels from the sprite's centre. */
VINLINE void draw_pixels(const sgi_pipeline *pipeline, const sgi_tile *tile,
                         const sgi_placed_sprite *sprite, blend_buffer *to, uint32_t at, vfloat x,
                         vfloat y)
{
    vfloat showing = vload(to->transmittance + at);
    vint open = (vload(to->passed + at) <= sprite->distance) &
                (vload(to->limit + at) > sprite->distance) & (showing >= LEAST_TRANSMITTANCE);
    if (!vany(open))
        return;
    vfloat across = x * sprite->cosine - y * sprite->sine;
    vfloat down = x * sprite->sine + y * sprite->cosine;
    vfloat weight = vkeep(open, band_coverage(across, sprite->size[0], sprite->smooth) *
                                    band_coverage(down, sprite->size[1], sprite->smooth));
    if (!vany(weight > 0.0f))
        return;
    if (sprite->hardness > 0.0f) {
        vfloat surface = distance_in(&pipeline->viewpoint, &tile->solid, at, vsplat(FLT_MAX));
        weight *= vsaturate((surface - sprite->distance) * sprite->hardness);
    }
    vrgba texel = read_part(pipeline, &sprite->image, across * (1.0f / sprite->size[0]),
                            down * (1.0f / sprite->size[1]), vsplat(sprite->lod));
    weight *= showing * sprite->alpha * texel.alpha;
    vvec3 color = vadd3(vmul3(texel.color, vsplat3(sprite->color)), vsplat3(sprite->haze));
    vstore(to->radiance[0] + at, vload(to->radiance[0] + at) + color.x * weight);
    vstore(to->radiance[1] + at, vload(to->radiance[1] + at) + color.y * weight);
    vstore(to->radiance[2] + at, vload(to->radiance[2] + at) + color.z * weight);
    if (sprite->mode != SGI_SPRITE_ADDITIVE)
        vstore(to->transmittance + at, showing - weight);
}

static void draw_sprite(const sgi_pipeline *pipeline, const sgi_tile *tile,
                        const sgi_placed_sprite *given, sgi_blocks within,
                        blend_buffer *restrict to)
{
    const sgi_placed_sprite sprite = *given;
    sgi_blocks area = blocks_under(&sprite, tile);
    vfloat x = vto_float(sgi_lane_x()) + (corner_of(tile).x - sprite.centre[0]);
    vfloat y = vto_float(sgi_lane_y()) + (corner_of(tile).y - sprite.centre[1]);
    for (uint32_t row = SGI_MAX(area.top, within.top); row <= SGI_MIN(area.bottom, within.bottom);
         row++)
        for (uint32_t column = SGI_MAX(area.left, within.left);
             column <= SGI_MIN(area.right, within.right); column++)
            for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++)
                draw_pixels(pipeline, tile, &sprite, to,
                            sgi_block_index(column, row) + part * LANES,
                            x + (float)(column * SGI_BLOCK_SIZE),
                            y + (float)(row * SGI_BLOCK_SIZE + part * SGI_VECTOR_ROWS));
}

static void fill_gap(const sgi_pipeline *pipeline, const sgi_worker *worker, gap open,
                     blend_buffer *to)
{
    for (uint32_t i = 0; i < worker->effects.sprites.count; i++) {
        const sgi_placed_sprite *sprite =
            &pipeline->effects.sprites.at[worker->effects.sprites.at[i]];
        if (sprite->distance >= open.farthest)
            break;
        if (sprite->distance >= open.nearest)
            draw_sprite(pipeline, worker->tile, sprite, open.blocks, to);
    }
}

void SGI_KERNEL(sgi_begin_sprites)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                   blend_buffer *to)
{
    for (uint32_t i = 0; i < worker->effects.sprites.count; i++) {
        sgi_blocks area = blocks_under(&pipeline->effects.sprites.at[worker->effects.sprites.at[i]],
                                       worker->tile);
        to->first = SGI_MIN(to->first, sgi_block_index(area.left, area.top));
        to->end = SGI_MAX(to->end, sgi_block_index(area.right, area.bottom) + SGI_BLOCK_PIXELS);
    }
    for (uint32_t at = to->first; at < to->end; at += LANES) {
        vstore(to->passed + at, vsplat(-FLT_MAX));
        vstore(to->limit + at, vsplat(-FLT_MAX));
    }
}

void SGI_KERNEL(sgi_draw_sprites_before_layer)(const sgi_pipeline *pipeline,
                                               const sgi_worker *worker, blend_buffer *to)
{
    const sgi_tile *tile = worker->tile;
    sgi_blocks area = {SGI_TILE_BLOCKS, 0, tile->blended_blocks[0] / SGI_TILE_BLOCKS, 0};
    vfloat nearest = vsplat(FLT_MAX), farthest = -nearest;
    for (uint32_t i = 0; i < tile->blended_block_count; i++) {
        uint32_t block = tile->blended_blocks[i];
        area.left = SGI_MIN(area.left, block % SGI_TILE_BLOCKS);
        area.right = SGI_MAX(area.right, block % SGI_TILE_BLOCKS);
        area.bottom = block / SGI_TILE_BLOCKS;
        for (uint32_t at = block * SGI_BLOCK_PIXELS; at < (block + 1) * SGI_BLOCK_PIXELS;
             at += LANES) {
            vfloat passed = vload(to->passed + at);
            vfloat limit = distance_in(&pipeline->viewpoint, &tile->blended, at, passed);
            vstore(to->limit + at, limit);
            nearest = vselect(passed < limit, vmin(nearest, passed), nearest);
            farthest = vselect(passed < limit, vmax(farthest, limit), farthest);
        }
    }
    fill_gap(pipeline, worker, (gap){area, vleast(nearest), vgreatest(farthest)}, to);
    for (uint32_t i = 0; i < tile->blended_block_count; i++) {
        uint32_t at = tile->blended_blocks[i] * SGI_BLOCK_PIXELS;
        memcpy(to->passed + at, to->limit + at, sizeof(float[SGI_BLOCK_PIXELS]));
    }
}

void SGI_KERNEL(sgi_draw_last_sprites)(const sgi_pipeline *pipeline, const sgi_worker *worker,
                                       blend_buffer *to)
{
    vfloat farthest = vsplat(-FLT_MAX);
    for (uint32_t at = to->first; at < to->end; at += LANES) {
        vfloat limit = distance_in(&pipeline->viewpoint, &worker->tile->solid, at, vsplat(FLT_MAX));
        vstore(to->limit + at, limit);
        farthest = vmax(farthest, limit);
    }
    const sgi_blocks all = {0, SGI_TILE_BLOCKS - 1, 0, SGI_TILE_BLOCKS - 1};
    fill_gap(pipeline, worker, (gap){all, -FLT_MAX, vgreatest(farthest)}, to);
}
