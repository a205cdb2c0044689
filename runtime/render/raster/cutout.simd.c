/* Pixels of triangles with an alpha mask. The blocks that pass the depth test are listed first.
 * Reading their texture coordinates and masks then needs no branch, so its cache misses overlap. */
#include "format/geometry.h"
#include "render/raster/blocks.h"
#include "shaders_c/mask.h"

enum { LIST_SIZE = 2 * SGI_TILE_BLOCKS * SGI_TILE_BLOCKS }; /* two of the largest triangles */

enum { ONE, U, V, OPACITY };
typedef float attributes __attribute__((vector_size(16)));

/* A block of a triangle. It counts from the triangle's first block. */
typedef struct patch {
    uint8_t triangle, column, row;
    uint8_t pixel; /* one that passed */
} patch;

typedef struct patch_list {
    uint32_t count;
    uint64_t triangles; /* a bit for each that has a patch */
    patch patches[LIST_SIZE];
    attributes planes[SGI_MESHLET_TRIANGLES][3]; /* over w, as the functions of sgi_batch */
} patch_list;

static void list_patches(const sgi_tile *tile, const sgi_batch *batch, int triangle,
                         patch_list *list)
{
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[triangle]);
    uint32_t columns = area.right - area.left + 1, rows = area.bottom - area.top + 1;
    uint32_t count = list->count;
    for (uint32_t column = 0, row = 0; row < rows;) {
        const float *old = tile->solid.depth + sgi_block_index(area.left + column, area.top + row);
        uint32_t passing = 0;
        for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++) {
            sgi_scan scan = sgi_scan_at(batch, triangle, column * SGI_BLOCK_SIZE,
                                        row * SGI_BLOCK_SIZE + part * SGI_VECTOR_ROWS);
            passing |= vbits(sgi_scan_fragments(scan) > vload_int(old + part * LANES))
                       << part * LANES;
        }
        list->patches[count] = (patch){(uint8_t)triangle, (uint8_t)column, (uint8_t)row,
                                       (uint8_t)__builtin_ctz(passing | 1u << SGI_BLOCK_PIXELS)};
        count += passing != 0;
        uint32_t wraps = ++column == columns;
        row += wraps;
        column &= wraps - 1;
    }
    list->triangles |= (uint64_t)(count > list->count) << triangle;
    list->count = count;
}

VINLINE const uint32_t *vertices_of(const sgi_meshlet_instance *instance, const sgi_batch *batch,
                                    int triangle)
{
    const sgi_shape_tree *shape = instance->shape;
    uint32_t place =
        instance->meshlet->first_triangle + (batch->ids[triangle] >> 1) % SGI_MESHLET_TRIANGLES;
    return ((const sgi_triangle *)shape->mesh.indices)[shape->triangles[place]].v;
}

static void set_up_planes(const sgi_meshlet_instance *instance, const sgi_batch *batch,
                          int triangle, attributes planes[3])
{
    const sgi_mesh *mesh = &instance->shape->mesh;
    const sgi_texture *texture = &instance->mask->texture;
    const uint32_t *v = vertices_of(instance, batch, triangle);
    const sgi_float2 *uvs = sgi_mask_uvs(instance->mask, mesh);
    const sgi_float4 *colors = mesh->colors.data;
    const float *m = texture->transform;
    attributes corners[3];
    for (int c = 0; c < 3; c++) {
        corners[c] = (attributes){1, m[4], m[5], colors ? colors[v[c]].v[3] : 1};
        if (uvs)
            corners[c] += (attributes){0, m[0], m[1], 0} * uvs[v[c]].v[0] +
                          (attributes){0, m[2], m[3], 0} * uvs[v[c]].v[1];
    }
    for (int i = 0; i < 3; i++)
        planes[i] = corners[0] * batch->weights[0][i][triangle] +
                    corners[1] * batch->weights[1][i][triangle] +
                    corners[2] * batch->weights[2][i][triangle];
}

/* The level whose texels are from half as large as a pixel's footprint to as large. */
static const sgi_mask_level *level_at(const sgi_mask *mask, const attributes planes[3], uint32_t x,
                                      uint32_t y)
{
    attributes at = planes[0] * (float)x + planes[1] * (float)y + planes[2];
    float w = 1.0f / at[ONE];
    attributes texels =
        (attributes){0, (float)mask->levels->width, (float)mask->levels->height} * w;
    attributes across = (planes[0] - at * (w * planes[0][ONE])) * texels;
    attributes down = (planes[1] - at * (w * planes[1][ONE])) * texels;
    across *= across;
    down *= down;
    float squared = SGI_MAX(across[U] + across[V], down[U] + down[V]);
    int32_t bits;
    memcpy(&bits, &squared, sizeof bits);
    uint32_t level = (uint32_t)SGI_MAX((bits >> 23) - 127, 0) / 2;
    return &mask->levels[SGI_MIN(level, mask->level_count - 1)];
}

VINLINE vint is_solid(const sgi_mask *mask, const sgi_mask_level *level, const attributes planes[3],
                      vfloat x, vfloat y)
{
#define AT(attribute) (planes[0][attribute] * x + (planes[1][attribute] * y + planes[2][attribute]))
    vfloat w = 1.0f / AT(ONE), opacity = AT(OPACITY) * w;
    return mask_is_solid(mask, level, AT(U) * w, AT(V) * w, opacity);
#undef AT
}

static void draw_patches(sgi_tile *tile, const sgi_meshlet_instance *instance,
                         const sgi_batch *batch, patch_list *list)
{
    for (; list->triangles; list->triangles &= list->triangles - 1) {
        int triangle = __builtin_ctzll(list->triangles);
        set_up_planes(instance, batch, triangle, list->planes[triangle]);
    }
    const sgi_mask_level *levels[LIST_SIZE];
    for (uint32_t i = 0; i < list->count; i++) {
        patch p = list->patches[i];
        levels[i] = level_at(instance->mask, list->planes[p.triangle],
                             p.column * SGI_BLOCK_SIZE + p.pixel % SGI_BLOCK_SIZE,
                             p.row * SGI_BLOCK_SIZE + p.pixel / SGI_BLOCK_SIZE);
    }
    for (uint32_t i = 0; i < list->count; i++) {
        patch p = list->patches[i];
        sgi_blocks area = sgi_unpack_blocks(batch->blocks[p.triangle]);
        uint32_t at = sgi_block_index(area.left + p.column, area.top + p.row);
        for (uint32_t part = 0; part < SGI_BLOCK_VECTORS; part++) {
            uint32_t x = p.column * SGI_BLOCK_SIZE;
            uint32_t y = p.row * SGI_BLOCK_SIZE + part * SGI_VECTOR_ROWS;
            vint solid = is_solid(instance->mask, levels[i], list->planes[p.triangle],
                                  vto_float(sgi_lane_x() + (int32_t)x),
                                  vto_float(sgi_lane_y() + (int32_t)y));
            sgi_write_fragments(tile, at + part * LANES,
                                sgi_scan_fragments(sgi_scan_at(batch, p.triangle, x, y)) & solid,
                                vsplat_int((int32_t)batch->marks[p.triangle]));
        }
    }
    list->count = 0;
}

void SGI_KERNEL(sgi_raster_fill_cutout)(sgi_tile *tile, const sgi_meshlet_instance *instance,
                                        const sgi_batch *batch)
{
    patch_list list;
    list.count = 0;
    list.triangles = 0;
    for (uint64_t left = batch->live; left; left &= left - 1)
        __builtin_prefetch(vertices_of(instance, batch, __builtin_ctzll(left)));
    const sgi_float2 *uvs = sgi_mask_uvs(instance->mask, &instance->shape->mesh);
    for (uint64_t left = batch->live; left; left &= left - 1) {
        if (list.count >= LIST_SIZE / 2)
            draw_patches(tile, instance, batch, &list);
        list_patches(tile, batch, __builtin_ctzll(left), &list);
        const uint32_t *v = vertices_of(instance, batch, __builtin_ctzll(left));
        for (int c = 0; uvs && c < 3; c++)
            __builtin_prefetch(uvs + v[c]);
    }
    draw_patches(tile, instance, batch, &list);
}
