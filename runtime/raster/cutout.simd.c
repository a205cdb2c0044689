/* Pixels of triangles with an alpha mask. The mask is read only where the depth test passes. */
#include "level/geometry.h"
#include "raster/blocks.h"

#include <math.h>

/* Beyond this a texture coordinate has no fraction left. */
#define LARGEST_COORDINATE 1e7f

/* Functions of the pixel, each over w. */
typedef struct cutout {
    float one[3], u[3], v[3], opacity[3];
} cutout;

static bool set_up_cutout(const sgi_piece *piece, uint32_t id, cutout *planes)
{
    uint32_t local = (id >> 1) % SGI_MESHLET_TRIANGLES;
    sgi_exact_triangle exact;
    if (!sgi_triangle_project(piece, local, &exact))
        return false;
    const sgi_mesh *mesh = &piece->shape->mesh;
    const sgi_texture *texture = &piece->mask->texture;
    const sgi_triangle *triangle = (const sgi_triangle *)mesh->indices +
                                   piece->shape->triangles[piece->meshlet->first_triangle + local];
    const sgi_float2 *uvs =
        texture->uv_set && mesh->material_uv.data ? mesh->material_uv.data : mesh->uv0.data;
    const sgi_float4 *colors = mesh->colors.data;
    const float *m = texture->transform;
    double u[3], v[3], opacity[3];
    for (int c = 0; c < 3; c++) {
        sgi_float2 uv = uvs ? uvs[triangle->v[c]] : (sgi_float2){{0}};
        u[c] = m[0] * uv.v[0] + m[2] * uv.v[1] + m[4];
        v[c] = m[1] * uv.v[0] + m[3] * uv.v[1] + m[5];
        opacity[c] = colors ? colors[triangle->v[c]].v[3] : 1.0f;
    }
    sgi_triangle_plane(&exact, (const double[]){1, 1, 1}, planes->one);
    sgi_triangle_plane(&exact, u, planes->u);
    sgi_triangle_plane(&exact, v, planes->v);
    sgi_triangle_plane(&exact, opacity, planes->opacity);
    return true;
}

static float plane_at(const float plane[3], float x, float y)
{
    return plane[0] * x + plane[1] * y + plane[2];
}

/* The level whose texels are from half as large as a pixel's footprint to as large. */
static const sgi_mask_level *level_at(const sgi_mask *mask, const cutout *planes, float x, float y)
{
    float w = 1.0f / plane_at(planes->one, x, y);
    float u = plane_at(planes->u, x, y) * w, v = plane_at(planes->v, x, y) * w;
    float footprint = 1.0f; /* squared */
    for (int axis = 0; axis < 2; axis++) {
        float du = (planes->u[axis] - u * planes->one[axis]) * w * (float)mask->levels->width;
        float dv = (planes->v[axis] - v * planes->one[axis]) * w * (float)mask->levels->height;
        footprint = du * du + dv * dv > footprint ? du * du + dv * dv : footprint;
    }
    uint32_t bits;
    memcpy(&bits, &footprint, sizeof bits);
    uint32_t level = ((bits >> 23) - 127) / 2;
    return &mask->levels[SGI_MIN(level, mask->level_count - 1)];
}

/* From a texture coordinate to the entries of a level. */
VINLINE vfloat entry_coordinate(vfloat u, sgi_wrap wrap, uint32_t size)
{
    u = vclamp(u, -LARGEST_COORDINATE, LARGEST_COORDINATE);
    if (wrap == SGI_WRAP_REPEAT)
        u -= vfloor(u);
    else if (wrap == SGI_WRAP_MIRROR)
        u = 1.0f - vabs(u - 2.0f * vfloor(0.5f * u) - 1.0f);
    return vsaturate(u) * (float)size + 0.5f;
}

VINLINE vfloat vplane_at(const float plane[3], vfloat x, vfloat y)
{
    return plane[0] * x + plane[1] * y + plane[2];
}

VINLINE vint is_solid(const sgi_mask *mask, const sgi_mask_level *level, const cutout *planes,
                      vfloat x, vfloat y)
{
    vfloat w = 1.0f / vplane_at(planes->one, x, y);
    vfloat s = entry_coordinate(vplane_at(planes->u, x, y) * w, mask->texture.wrap_u, level->width);
    vfloat t =
        entry_coordinate(vplane_at(planes->v, x, y) * w, mask->texture.wrap_v, level->height);
    vint column = vto_int(s), row = vto_int(t);
    vint texels = vgather_short_pairs(level->pairs, row * (int32_t)(level->width + 2) + column);
    s -= vto_float(column);
    t -= vto_float(row);
    vfloat left = vlerp(vto_float(texels & 255), vto_float(texels >> 8 & 255), t);
    vfloat right = vlerp(vto_float(texels >> 16 & 255), vto_float(texels >> 24 & 255), t);
    /* A quarter of a step keeps rounding from holing a mask that is exactly at its cutoff. */
    return vlerp(left, right, s) * vplane_at(planes->opacity, x, y) * w + 0.25f >= level->cutoff;
}

/* The block's depths, and a bit for each pixel that passes the depth test. */
VINLINE uint32_t test_block(const sgi_tile *tile, const sgi_scan *scan, uint32_t x, uint32_t y,
                            vint depths[SGI_BLOCK_VECTORS])
{
    uint32_t passing = 0;
    for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++) {
        depths[part] = sgi_scan_depth(scan, x, y + part * SGI_VECTOR_ROWS);
        vint old = vload_int(tile->solid.depth + sgi_tile_index(x, y) + part * LANES);
        passing |= vbits(depths[part] > old) << part * LANES;
    }
    return passing;
}

static void fill_triangle(sgi_tile *tile, const sgi_piece *piece, const sgi_batch *batch,
                          int triangle)
{
    sgi_scan scan = sgi_scan_start(batch, triangle);
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    uint32_t id = batch->ids[triangle];
    cutout planes;
    bool set_up = false;
    for (uint32_t row = area.top; row <= area.bottom; row++) {
        for (uint32_t column = area.left; column <= area.right; column++) {
            uint32_t x = column * SGI_BLOCK_SIZE, y = row * SGI_BLOCK_SIZE;
            vint depths[SGI_BLOCK_VECTORS];
            uint32_t passing = test_block(tile, &scan, x, y, depths);
            if (!passing)
                continue;
            if (!set_up && !set_up_cutout(piece, id, &planes))
                return;
            set_up = true;
            uint32_t first = (uint32_t)__builtin_ctz(passing), down = first / SGI_BLOCK_SIZE;
            const sgi_mask_level *level = level_at(
                piece->mask, &planes, (float)(x + first % SGI_BLOCK_SIZE), (float)(y + down));
            for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++) {
                vint solid =
                    is_solid(piece->mask, level, &planes, vto_float(sgi_lane_x() + (int32_t)x),
                             vto_float(sgi_lane_y() + (int32_t)(y + part * SGI_VECTOR_ROWS)));
                sgi_write_fragments(tile, tile->work->kind, sgi_tile_index(x, y) + part * LANES,
                                    depths[part] & solid, vsplat_int((int32_t)id));
            }
        }
    }
}

void SGI_KERNEL(sgi_raster_fill_cutout)(sgi_tile *tile, const sgi_piece *piece,
                                        const sgi_batch *batch, uint64_t live)
{
    for (; live; live &= live - 1)
        fill_triangle(tile, piece, batch, __builtin_ctzll(live));
}
