/* Drawing a moving body into a small depth map, and reading that at the surfels. */
#include "lighting/radiosity/lanes.h"

#include <float.h>

enum { SIDE = SGI_BODY_MAP_SIDE };

/* A triangle in each lane. Homogeneous edge functions need no clipping (Olano and Greer 1997). */
typedef struct triangle_lanes {
    _Alignas(vfloat) float edges[3][3][LANES]; /* the weight of each corner at (x, y, 1) */
    float w[3][LANES], q[3][LANES];
    int32_t low[2][LANES], high[2][LANES]; /* the pixels whose centres it may cover */
} triangle_lanes;

/* Lanes past the last triangle repeat it. */
VINLINE void load_corners(const sgi_body *body, uint32_t first, vvec3 corners[3])
{
    float planes[3][3][LANES];
    for (uint32_t lane = 0; lane < LANES; lane++) {
        const uint32_t *v = body->triangles[SGI_MIN(first + lane, body->triangle_count - 1)].v;
        VUNROLL
        for (int i = 0; i < 9; i++)
            planes[i / 3][i % 3][lane] = body->positions[v[i / 3]].v[i % 3];
    }
    for (int i = 0; i < 3; i++)
        corners[i] = (vvec3){vload(planes[i][0]), vload(planes[i][1]), vload(planes[i][2])};
}

/* Of one axis. A triangle that reaches behind the light may cover any pixel. */
VINLINE vint bound_pixels(const vfloat at[3], vint in_front, int32_t *low, int32_t *high)
{
    vfloat least = vkeep(in_front, vmin(vmin(at[0], at[1]), at[2]));
    vfloat most = vselect(in_front, vmax(vmax(at[0], at[1]), at[2]), vsplat(SIDE));
    vint first = vto_int(vclamp(least, 0.0f, SIDE) + 0.499f);
    vint end = vto_int(vclamp(most, 0.0f, SIDE) + 0.501f);
    vstore_int(low, first);
    vstore_int(high, end);
    return first < end;
}

/* Returns a bit for each triangle that may cover a pixel. */
VINLINE uint32_t set_up(const float rows[4][4], const vvec3 local[3], triangle_lanes *out)
{
    vvec3 p[3]; /* x, y and w */
    vfloat x[3], y[3];
    VUNROLL
    for (int i = 0; i < 3; i++) {
        vfloat mapped[4];
        VUNROLL
        for (int row = 0; row < 4; row++)
            mapped[row] = vdot3(local[i], vsplat3(rows[row])) + rows[row][3];
        p[i] = (vvec3){mapped[0], mapped[1], mapped[2]};
        x[i] = mapped[0] / mapped[2];
        y[i] = mapped[1] / mapped[2];
        vstore(out->w[i], mapped[2]);
        vstore(out->q[i], mapped[3]);
    }
    vfloat side = vdot3(vcross3(p[1], p[2]), p[0]);
    VUNROLL
    for (int i = 0; i < 3; i++) {
        vvec3 edge = vcross3(p[(i + 1) % 3], p[(i + 2) % 3]);
        vstore(out->edges[i][0], vflip_sign(edge.x, side));
        vstore(out->edges[i][1], vflip_sign(edge.y, side));
        vstore(out->edges[i][2], vflip_sign(edge.z, side));
    }
    vint in_front = vmin(vmin(p[0].z, p[1].z), p[2].z) > 0.0f;
    return vbits((vmax(vmax(p[0].z, p[1].z), p[2].z) > 0.0f) &
                 bound_pixels(x, in_front, out->low[0], out->high[0]) &
                 bound_pixels(y, in_front, out->low[1], out->high[1]));
}

/* Neighbours round their shared edge apart, so each reaches this share of its weights past it. */
static const float OVERLAP = 1e-3f;

VINLINE void fill(sgi_body_map *map, const triangle_lanes *all, int t)
{
    for (int32_t y = all->low[1][t]; y < all->high[1][t]; y++)
        for (int32_t x = all->low[0][t] & -LANES; x < all->high[0][t]; x += LANES) {
            vint column = vlane_index() + x;
            vfloat weights[3], q = {0}, w = {0};
            VUNROLL
            for (int i = 0; i < 3; i++) {
                weights[i] = all->edges[i][0][t] * (vto_float(column) + 0.5f) +
                             (all->edges[i][1][t] * ((float)y + 0.5f) + all->edges[i][2][t]);
                q += weights[i] * all->q[i][t];
                w += weights[i] * all->w[i][t];
            }
            vint inside = (vmin(vmin(weights[0], weights[1]), weights[2]) >=
                           -OVERLAP * (weights[0] + weights[1] + weights[2])) &
                          (column >= all->low[0][t]) & (column < all->high[0][t]);
            float *at = map->nearness + y * SIDE + x;
            vstore(at, vselect(inside, vmax(q / w, vload(at)), vload(at)));
        }
}

/* A bit for each face that lies within the lamp. */
VINLINE uint32_t within_lamp(const sgi_body_map *map, const sgi_body *body, const vvec3 local[3],
                             float radius)
{
    vint within = ~(vint){0};
    for (int i = 0; i < 3; i++) {
        vvec3 offset = vsub3(vsplat3(body->world + 12), vsplat3(map->origin));
        offset = vmadd3(offset, vsplat3(body->world), local[i].x);
        offset = vmadd3(offset, vsplat3(body->world + 4), local[i].y);
        offset = vmadd3(offset, vsplat3(body->world + 8), local[i].z);
        within &= vdot3(offset, offset) <= radius * radius;
    }
    return vbits(within);
}

static void draw_body(sgi_body_map *map, const sgi_body *body, float lamp_radius)
{
    for (int i = 0; i < SIDE * SIDE; i++)
        map->nearness[i] = -FLT_MAX;
    float rows[4][4]; /* from the mesh's space */
    for (int row = 0; row < 4; row++)
        for (int column = 0; column < 4; column++) {
            float sum = column == 3 ? map->rows[row][3] : 0.0f;
            for (int i = 0; i < 3; i++)
                sum += map->rows[row][i] *
                       (body->world[4 * column + i] - (column == 3 ? map->origin[i] : 0.0f));
            rows[row][column] = sum;
        }
    for (uint32_t first = 0; first < body->triangle_count; first += LANES) {
        vvec3 corners[3];
        triangle_lanes lanes;
        load_corners(body, first, corners);
        uint32_t left = set_up((const float(*)[4])rows, corners, &lanes);
        if (left && lamp_radius > 0.0f)
            left &= ~within_lamp(map, body, corners, lamp_radius);
        for (; left; left &= left - 1)
            fill(map, &lanes, __builtin_ctz(left));
    }
}

static uint32_t cast_shadow(const sgi_surfel_group *group, uint32_t surfels,
                            const sgi_body_map *map, uint32_t landings[SGI_BATCH])
{
    const float side = SGI_BODY_MAP_SIDE;
    uint32_t shadowed = 0;
    for (uint32_t lane = 0; lane < SGI_BATCH; lane += LANES) {
        vuint words = (vuint)vload_int(landings + lane);
        vvec3 steps = {vto_float((vint)(words << 24) >> 24), vto_float((vint)(words << 16) >> 24),
                       vto_float((vint)(words << 8) >> 24)};
        vvec3 offset = vmadd3(vsub3(vload_planes(group->position, lane), vsplat3(map->origin)),
                              steps, SGI_OFFSET_RADII * vload(group->radius + lane));
        vfloat rows[4];
        for (int i = 0; i < 4; i++)
            rows[i] = vdot3(offset, vsplat3(map->rows[i])) + map->rows[i][3];
        vfloat inverse = 1.0f / rows[2];
        vfloat x = rows[0] * inverse, y = rows[1] * inverse, nearness = rows[3] * inverse;
        vint inside = (rows[2] > 0.0f) & (x >= 0.0f) & (x <= side) & (y >= 0.0f) & (y <= side);
        inside &= (vto_int(vpower_of_two(vlane_index())) & (int)(surfels >> lane)) != 0;
        if (!vany(inside))
            continue;
        x = vclamp(x - 0.5f, 0.0f, side - 1.001f);
        y = vclamp(y - 0.5f, 0.0f, side - 1.001f);
        vint column = vto_int(x), row = vto_int(y);
        x -= vto_float(column);
        y -= vto_float(row);
        vfloat hidden = {0};
        for (int corner = 0; corner < 4; corner++) {
            vint texel = (row + corner / 2) * SGI_BODY_MAP_SIDE + column + corner % 2;
            hidden += vkeep(inside & (vgather(map->nearness, texel) > nearness),
                            (corner & 1 ? x : 1.0f - x) * (corner & 2 ? y : 1.0f - y));
        }
        vint more = vmin_int(vround(hidden * 255.0f), 255 - byte_of((vint)words, SGI_HIDDEN_BYTE));
        vstore_int(landings + lane, (vint)(words + ((vuint)more << 8 * SGI_HIDDEN_BYTE)));
        shadowed |= vbits(vround(hidden * 255.0f) > 0) << lane;
    }
    return shadowed;
}

const sgi_body_map_kernels SGI_KERNEL(sgi_body_maps) = {draw_body, cast_shadow};
