/* A meshlet's vertices, and the culling and set-up of its triangles, one to a lane. Edge functions
 * are exact integers with the top-left rule (Pineda, "A Parallel Algorithm for Polygon
 * Rasterization", 1988). */
#include "render/raster/blocks.h"

#include <math.h>

/* A smaller w has lost its precision. */
#define LEAST_W 1e-25f

/* Below this a doubled area in subpixels fits 32 bits, and above it a float has its sign right. */
#define EXACT_AREA 0x1p30f

typedef struct vcorner {
    vint x, y;
    vfloat depth;
    vint outcode;
} vcorner;

typedef struct triangle_list {
    const sgi_screen_vertex *vertices;
    const uint8_t *corners; /* first corners, then second, then third */
    uint32_t count;
    bool keep_clockwise, keep_anticlockwise;
} triangle_list;

VINLINE vfloat apply_row(const float row[4], vvec3 p)
{
    return row[0] * p.x + (row[1] * p.y + (row[2] * p.z + row[3]));
}

VINLINE vint sign_to_bit(vfloat value, int bit)
{
    return (vint)((vuint)value >> (31 - bit)) & 1 << bit;
}

static void transform_vertices(const sgi_meshlet_instance *instance, sgi_screen_vertex *vertices)
{
    const sgi_transform *transform = instance->transform;
    const float *run =
        instance->shape->coordinates.at + 3 * (size_t)instance->meshlet->first_vertex;
    uint32_t count = instance->meshlet->vertex_count;
    for (uint32_t i = 0; i < count; i += LANES) {
        vvec3 p = {vload(run + i), vload(run + count + i), vload(run + 2 * count + i)};
        p = vsub3(p, vsplat3(transform->pivot));
        vfloat x = apply_row(transform->rows[0], p), y = apply_row(transform->rows[1], p);
        vfloat w = apply_row(transform->rows[3], p), over_w = 1.0f / w;
        vfloat z = apply_row(transform->rows[2], p), past_near = apply_row(transform->rows[4], p);
        vfloat side = 0.5f * SGI_TILE_SIZE * w;
        vint guarded = vmax(vmax(vabs(x), vabs(y)), vsplat(LEAST_W)) < (float)SGI_GUARD_BAND * w;
        guarded &= past_near >= -transform->cut_slack;
        vfloat scale = vkeep(guarded, over_w * (float)SGI_SUBPIXELS);
        vint words[4] = {vround(x * scale + SGI_TILE_HALF * SGI_SUBPIXELS),
                         vround(y * scale + SGI_TILE_HALF * SGI_SUBPIXELS), (vint)(z * over_w),
                         sign_to_bit(side + x, 0) | sign_to_bit(side - x, 1) |
                             sign_to_bit(side + y, 2) | sign_to_bit(side - y, 3) |
                             sign_to_bit(past_near - transform->cut_slack, 4) |
                             (~guarded & SGI_OUT_GUARD)};
        vstore_records(vertices + i, words);
    }
}

VINLINE vcorner load_corners(const triangle_list *list, uint32_t corner, uint32_t first)
{
    vint words[4];
    vload_listed_records(list->vertices, list->corners + corner * list->count + first, words);
    return (vcorner){words[0], words[1], (vfloat)words[2], words[3]};
}

/* The first and last pixel centre between the least and the greatest of three. */
VINLINE void pixel_span(vint a, vint b, vint c, uint32_t size, vint *first, vint *last)
{
    vint low = (vint)((vuint)vmin_int(vmin_int(a, b), c) + (SGI_SUBPIXELS - 1));
    *first = vmax_int(low >> SGI_SUBPIXEL_BITS, vsplat_int(0));
    *last =
        vmin_int(vmax_int(vmax_int(a, b), c) >> SGI_SUBPIXEL_BITS, vsplat_int((int32_t)size - 1));
}

/* The edge function over SGI_SUBPIXELS, rounded down, which keeps its sign at every pixel. The
 * arithmetic is unsigned because it wraps on the way. */
VINLINE void store_edge(sgi_batch *batch, int edge, uint32_t first, vcorner from, vcorner to,
                        vint flip)
{
    vuint a = (((vuint)from.y - (vuint)to.y) ^ (vuint)flip) - (vuint)flip;
    vuint b = (((vuint)to.x - (vuint)from.x) ^ (vuint)flip) - (vuint)flip;
    vint excluded = (vint)(a - (vuint)((vint)b > 0)) <= 0; /* neither a top nor a left edge */
    vuint fraction = (vuint)excluded - a * ((vuint)from.x & (SGI_SUBPIXELS - 1)) -
                     b * ((vuint)from.y & (SGI_SUBPIXELS - 1));
    vuint c = (vuint)((vint)fraction >> SGI_SUBPIXEL_BITS) -
              a * (vuint)(from.x >> SGI_SUBPIXEL_BITS) - b * (vuint)(from.y >> SGI_SUBPIXEL_BITS);
    vstore_int(batch->edges[edge][0] + first, (vint)a);
    vstore_int(batch->edges[edge][1] + first, (vint)b);
    vstore_int(batch->edges[edge][2] + first, (vint)c);
}

/* Two sides from the first corner, in subpixels, and twice the area, positive if clockwise. */
typedef struct vsides {
    vfloat x1, y1, x2, y2, area;
} vsides;

VINLINE vsides sides_of(const vcorner v[3])
{
    vuint x1 = (vuint)v[1].x - (vuint)v[0].x, y1 = (vuint)v[1].y - (vuint)v[0].y;
    vuint x2 = (vuint)v[2].x - (vuint)v[0].x, y2 = (vuint)v[2].y - (vuint)v[0].y;
    vsides s = {vto_float((vint)x1), vto_float((vint)y1), vto_float((vint)x2), vto_float((vint)y2),
                vto_float((vint)(x1 * y2 - x2 * y1))};
    vfloat rough = s.x1 * s.y2 - s.x2 * s.y1;
    s.area = vselect(vabs(rough) < EXACT_AREA, s.area, rough);
    return s;
}

VINLINE void store_depth(sgi_batch *batch, uint32_t first, const vcorner v[3], vsides s)
{
    vfloat rise1 = v[1].depth - v[0].depth, rise2 = v[2].depth - v[0].depth, scale = 1.0f / s.area;
    vfloat along_x = (rise1 * s.y2 - rise2 * s.y1) * scale;
    vfloat along_y = (rise2 * s.x1 - rise1 * s.x2) * scale;
    vstore(batch->depth[0] + first, along_x * (float)SGI_SUBPIXELS);
    vstore(batch->depth[1] + first, along_y * (float)SGI_SUBPIXELS);
    vstore(batch->depth[2] + first,
           v[0].depth - (along_x * vto_float(v[0].x) + along_y * vto_float(v[0].y)));
}

/* A corner's weight is the function of the edge across from it, over its w. */
VINLINE void store_weights(sgi_batch *batch, uint32_t first, const vcorner v[3], bool perspective)
{
    VUNROLL
    for (int c = 0; c < 3; c++) {
        vfloat over_w = perspective ? v[c].depth : vsplat(1.0f);
        VUNROLL
        for (int i = 0; i < 3; i++) {
            vfloat edge = vto_float(vload_int(batch->edges[(c + 1) % 3][i] + first));
            vstore(batch->weights[c][i] + first, (i < 2 ? edge : edge + 0.5f) * over_w);
        }
    }
}

/* Sorts triangles by the blocks that they span, and makes the corners count from the first. */
VINLINE void store_blocks(sgi_batch *batch, uint32_t first, vuint blocks, vcorner v[3])
{
    vint left = (vint)(blocks & 255), top = (vint)(blocks >> 16 & 255);
    vint spans = (vint)((blocks >> 8 & 0xff00ff) - (blocks & 0xff00ff));
    vint cornered = vmax_int(left, top) == SGI_TILE_BLOCKS - 1; /* 2x2 would leave the tile */
    batch->tiny |= (uint64_t)vbits(spans == 0) << first;
    batch->small |= (uint64_t)vbits(((spans & 0xfe00fe) | cornered) == 0) << first;
    vstore_int(batch->blocks + first, (vint)blocks);
    VUNROLL
    for (int c = 0; c < 3; c++) {
        v[c].x = (vint)((vuint)v[c].x - (vuint)left * (SGI_BLOCK_SIZE * SGI_SUBPIXELS));
        v[c].y = (vint)((vuint)v[c].y - (vuint)top * (SGI_BLOCK_SIZE * SGI_SUBPIXELS));
    }
}

/* Returns a bit for each triangle that is left out because it must be clipped first. */
static uint64_t set_up(const sgi_tile *tile, const sgi_meshlet_instance *instance,
                       const triangle_list *list, sgi_batch *batch)
{
    uint64_t unguarded = 0;
    batch->live = batch->tiny = batch->small = 0;
    for (uint32_t first = 0; first < list->count; first += LANES) {
        vcorner v[3] = {load_corners(list, 0, first), load_corners(list, 1, first),
                        load_corners(list, 2, first)};
        vint triangle = vlane_index() + (int32_t)first;
        vint inside = ((v[0].outcode & v[1].outcode & v[2].outcode & SGI_OUT_SIDES) == 0) &
                      (triangle < (int32_t)list->count);
        vint guarded = ((v[0].outcode | v[1].outcode | v[2].outcode) & SGI_OUT_GUARD) == 0;
        unguarded |= (uint64_t)vbits(inside & ~guarded) << first;

        vint left, right, top, bottom;
        pixel_span(v[0].x, v[1].x, v[2].x, tile->width, &left, &right);
        pixel_span(v[0].y, v[1].y, v[2].y, tile->height, &top, &bottom);
        vsides sides = sides_of(v);
        vint clockwise = sides.area > 0.0f, anticlockwise = sides.area < 0.0f;
        vint facing = (clockwise & -(int32_t)list->keep_clockwise) |
                      (anticlockwise & -(int32_t)list->keep_anticlockwise);
        uint32_t kept = vbits(inside & guarded & facing & (left <= right) & (top <= bottom));
        if (!kept)
            continue;
        batch->live |= (uint64_t)kept << first;
        store_blocks(batch, first, sgi_pack_blocks(left, right, top, bottom), v);
        VUNROLL
        for (int e = 0; e < 3; e++)
            store_edge(batch, e, first, v[e], v[(e + 1) % 3], anticlockwise);
        store_depth(batch, first, v, sides);
        if (instance->mask)
            store_weights(batch, first, v, tile->work->projection.rows[3][3] == 0);
        vint back = (clockwise & 1) ^ (int32_t)instance->mirrored;
        vstore_int(batch->ids + first, (int32_t)instance->first_id | triangle << 1 | back);
    }
    return unguarded;
}

/* A slope that is rounded down would let a valley's far side shadow the near one. */
VINLINE vuint at_least_ending_in(vuint value, vuint ending, uint32_t mask)
{
    return value + ((ending - value) & mask);
}

VINLINE void mark_triangles(const sgi_tile *tile, sgi_batch *batch, uint32_t count)
{
    for (uint32_t first = 0; first < count; first += LANES) {
        vuint mark = (vuint)vload_int(batch->ids + first);
        if (tile->work->kind == SGI_PASS_DEPTH) {
            vuint slope_x = (vuint)vload_int(batch->depth[0] + first);
            vuint slope_y = (vuint)vload_int(batch->depth[1] + first);
            vuint low = at_least_ending_in((slope_y + 0x8000) >> 16, mark & 1, 1);
            mark = at_least_ending_in(slope_x, low, 0xffff);
        }
        vstore_int(batch->marks + first, (vint)mark);
    }
}

/* Gives a part of a clipped triangle the functions of the whole, which are more exact. */
static void restore_planes(const sgi_exact_triangle *exact, const sgi_meshlet_instance *instance,
                           sgi_batch *batch, int part)
{
    sgi_blocks area = sgi_unpack_blocks(batch->blocks[part]);
    uint32_t x = area.left * SGI_BLOCK_SIZE, y = area.top * SGI_BLOCK_SIZE;
    float plane[3];
    sgi_triangle_plane(exact, exact->z, x, y, plane);
    for (int i = 0; i < 3; i++)
        batch->depth[i][part] = plane[i];
    for (int c = 0; instance->mask && c < 3; c++) {
        sgi_triangle_plane(exact, (const double[]){c == 0, c == 1, c == 2}, x, y, plane);
        for (int i = 0; i < 3; i++)
            batch->weights[c][i][part] = plane[i];
    }
}

static bool grazes_eye(const sgi_exact_triangle *exact, float clearance)
{
    float depth[3];
    sgi_triangle_plane(exact, exact->z, 0, 0, depth);
    return (fabsf(depth[2]) + SGI_TILE_SIZE * (fabsf(depth[0]) + fabsf(depth[1]))) * clearance > 1;
}

/* Draws what is left of it as a fan. */
static bool draw_clipped(sgi_tile *tile, const sgi_meshlet_instance *instance,
                         const triangle_list *list, uint32_t triangle, sgi_batch *batch)
{
    enum { FAN = SGI_CLIPPED_VERTICES - 2 };
    static const uint8_t fan[3 * FAN + LANES] = {0, 0, 0, 0, 0, 0, 1, 2, 3,
                                                 4, 5, 6, 2, 3, 4, 5, 6, 7};
    sgi_exact_triangle exact;
    if (!sgi_triangle_project(instance, triangle, &exact) ||
        !(exact.clockwise ? list->keep_clockwise : list->keep_anticlockwise))
        return false;
    if (grazes_eye(&exact, tile->work->projection.clearance))
        return false;
    sgi_screen_vertex snapped[3], polygon[SGI_CLIPPED_VERTICES] = {0};
    for (uint32_t c = 0; c < 3; c++)
        snapped[c] = list->vertices[list->corners[c * list->count + triangle]];
    uint32_t count = sgi_triangle_clip(&exact, snapped, polygon);
    if (count < 3)
        return false;

    set_up(tile, instance, &(triangle_list){polygon, fan, FAN, exact.clockwise, !exact.clockwise},
           batch);
    batch->live &= (1u << (count - 2)) - 1;
    for (uint64_t left = batch->live; left; left &= left - 1) {
        int part = __builtin_ctzll(left);
        restore_planes(&exact, instance, batch, part);
        batch->ids[part] =
            instance->first_id | triangle << 1 | (exact.clockwise != instance->mirrored);
    }
    mark_triangles(tile, batch, FAN);
    SGI_KERNEL(sgi_raster_fill)(tile, instance, batch);
    return batch->live != 0;
}

void SGI_KERNEL(sgi_raster_draw_meshlet)(sgi_tile *tile, const sgi_meshlet_instance *instance)
{
    /* Lanes past the last triangle read any of these, and are then ignored. */
    _Alignas(64) sgi_screen_vertex vertices[SGI_MESHLET_VERTICES];
    transform_vertices(instance, vertices);
    triangle_list list = {
        vertices, instance->shape->corners + 3 * (size_t)instance->meshlet->first_triangle,
        instance->meshlet->triangle_count, instance->two_sided || instance->mirrored,
        instance->two_sided || !instance->mirrored};
    sgi_batch batch;
    uint64_t to_clip = set_up(tile, instance, &list, &batch);
    if (tile->work->projection.radius > 0.0f && batch.live | to_clip) {
        uint64_t lamp = sgi_lamp_triangles(tile->work, instance);
        batch.live &= ~lamp;
        to_clip &= ~lamp;
    }
    mark_triangles(tile, &batch, batch.live ? list.count : 0);
    if (batch.live && (instance->mask || tile->work->kind != SGI_PASS_DEPTH)) /* ids will be read */
        sgi_prefetch(instance->shape->triangles + instance->meshlet->first_triangle,
                     list.count * sizeof(uint32_t));
    SGI_KERNEL(sgi_raster_fill)(tile, instance, &batch);
    tile->triangles += (uint32_t)__builtin_popcountll(batch.live);
    for (; to_clip; to_clip &= to_clip - 1)
        tile->triangles +=
            draw_clipped(tile, instance, &list, (uint32_t)__builtin_ctzll(to_clip), &batch);
}
