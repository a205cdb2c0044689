/* Setting faces up for a tile, and reading them at its samples. Only for tile_draw.simd.c.
 *
 * Edge functions are homogeneous, so nothing is clipped (Olano and Greer 1997, "Triangle Scan
 * Conversion using 2D Homogeneous Coordinates"). Each is widened by what rounding may have moved
 * it, so no sample passes between two faces, even of pieces that only abut. */
#ifndef SGI_LIGHTING_RADIOSITY_TILE_FACES_H
#define SGI_LIGHTING_RADIOSITY_TILE_FACES_H

#include "format/micropatch_grid.h"
#include "lighting/radiosity/lanes.h"
#include "lighting/radiosity/tiles.h"

enum { SIDE = SGI_FLUX_TILE_SIDE };

/* A depth that is in front of any lamp, and whose inverse times a coordinate is finite. */
static const float LEAST_DEPTH = 1e-20f;

/* Along a ray that skims a face, rounding could hide any distance. It is taken to hide at most this
 * many times what it does across the face. */
static const float MOST_SLANT = 64.0f;

/* Where boxes or faces lie in a tile, in columns and rows. One in each lane. */
typedef struct extent_lanes {
    vfloat low[2], high[2];
    vfloat nearest;
} extent_lanes;

/* Planes are over the tile's columns and rows. */
typedef struct face_lanes {
    vfloat weights[3][3], slack[3]; /* of its corners, not normalised; what each was widened by */
    vfloat nearness[3], least, most;
    vfloat tie_scale, tie_offset; /* from a nearness to its `front` */
    vint face;                    /* as in sgi_tile_hits */
} face_lanes;

VINLINE vvec3 to_view(const sgi_light_view *view, vvec3 offset)
{
    return (vvec3){vdot3(offset, vsplat3(view->axes[0].raw)),
                   vdot3(offset, vsplat3(view->axes[1].raw)),
                   vdot3(offset, vsplat3(view->axes[2].raw))};
}

VINLINE vfloat sum_of_sizes(vvec3 a)
{
    return vabs(a.x) + vabs(a.y) + vabs(a.z);
}

/* From a place in the view to a column or a row. */
VINLINE vfloat to_tile(const sgi_flux_tile *tile, int axis, vfloat at)
{
    return (at - tile->corner[axis]) * (1.0f / tile->step) - 0.5f;
}

VINLINE vint overlaps_tile(const extent_lanes *extent)
{
    return (vmin(extent->high[0], extent->high[1]) >= -0.5f) &
           (vmax(extent->low[0], extent->low[1]) <= SIDE - 0.5f);
}

VINLINE vint holds_sample(const extent_lanes *extent)
{
    vint holds = ~(vint){0};
    for (int axis = 0; axis < 2; axis++)
        holds &= vfloor(vclamp(extent->high[axis], -1.0f, SIDE - 1)) >=
                 vmax(extent->low[axis], vsplat(0.0f));
    return holds;
}

/* From a plane over the view to one over the tile. */
VINLINE void tile_plane(const sgi_flux_tile *tile, vvec3 plane, vfloat out[3])
{
    out[0] = plane.x * tile->step;
    out[1] = plane.y * tile->step;
    out[2] =
        plane.x * sgi_tile_place(tile, 0, 0.0f) + plane.y * sgi_tile_place(tile, 1, 0.0f) + plane.z;
}

VINLINE vfloat most_over_tile(const vfloat plane[3])
{
    return plane[2] + 0.5f * (SIDE - 1) * (plane[0] + plane[1]) +
           0.5f * SIDE * (vabs(plane[0]) + vabs(plane[1]));
}

/* `p` are the corners in the view, each good to `error`. Returns the lanes that reach the tile. */
VINLINE vint bound_faces(const sgi_flux_map *map, const vvec3 p[3], vfloat error,
                         extent_lanes *extent, face_lanes *out)
{
    bool parallel = map->lamp.light.directional;
    vfloat near = vmin(vmin(p[0].z, p[1].z), p[2].z), far = vmax(vmax(p[0].z, p[1].z), p[2].z);
    vfloat scale[3] = {vsplat(1.0f), vsplat(1.0f), vsplat(1.0f)};
    for (int i = 0; i < 3 && !parallel; i++)
        scale[i] = 1.0f / vmax(p[i].z, vsplat(LEAST_DEPTH));
    /* A face that reaches behind the lamp may cover any sample. */
    vfloat largest = vmax(vmax(scale[0], scale[1]), scale[2]);
    vfloat margin =
        parallel ? 2.0f * error : vselect(near > error, 2.0f * error * largest, vsplat(INFINITY));
    for (int axis = 0; axis < 2; axis++) {
        vfloat at[3];
        for (int i = 0; i < 3; i++)
            at[i] = (axis ? p[i].y : p[i].x) * scale[i];
        vfloat low = vmin(vmin(at[0], at[1]), at[2]), high = vmax(vmax(at[0], at[1]), at[2]);
        extent->low[axis] = to_tile(&map->tile, axis, low - margin);
        extent->high[axis] = to_tile(&map->tile, axis, high + margin);
    }
    extent->nearest = out->most = parallel ? -near : largest;
    out->least = parallel ? -far : vmin(vmin(scale[0], scale[1]), scale[2]);
    return overlaps_tile(extent) & (parallel ? ~(vint){0} : far > 0.0f);
}

/* Returns the lanes whose edges leave them a part of the tile. */
VINLINE vint set_up_faces(const sgi_flux_map *map, const vvec3 p[3], vfloat error, face_lanes *out)
{
    bool parallel = map->lamp.light.directional;
    vvec3 normal = vcross3(vsub3(p[1], p[0]), vsub3(p[2], p[0]));
    vfloat height = vdot3(normal, p[0]), facing = parallel ? normal.z : height;
    vint inside = vabs(facing) > 0.0f;
    VUNROLL
    for (int i = 0; i < 3; i++) {
        vvec3 from = p[(i + 1) % 3], edge = vsub3(p[(i + 2) % 3], from);
        if (parallel) {
            from.z = vsplat(1.0f);
            edge.z = (vfloat){0};
        }
        vvec3 plane = vcross3(from, edge);
        out->slack[i] = error * sum_of_sizes(edge);
        tile_plane(&map->tile,
                   (vvec3){vflip_sign(plane.x, facing), vflip_sign(plane.y, facing),
                           vflip_sign(plane.z, facing) + out->slack[i]},
                   out->weights[i]);
        inside &= most_over_tile(out->weights[i]) >= 0.0f;
    }
    vfloat inverse = 1.0f / facing, slant = sum_of_sizes(normal) * vabs(inverse);
    normal.z = parallel ? -height : normal.z;
    tile_plane(&map->tile, vscale3(normal, inverse), out->nearness);
    vfloat tie = error * vmin(slant, MOST_SLANT * (parallel ? vsplat(1.0f) : out->least));
    out->tie_scale = parallel ? vsplat(1.0f) : 1.0f + tie;
    out->tie_offset = parallel ? tie : (vfloat){0};
    out->most = vmin(vmax(most_over_tile(out->nearness), out->least), out->most);
    out->face ^= (facing > 0.0f) & SGI_FACE_MIRRORED;
    return inside;
}

/* One lane's face in every lane. */
VINLINE face_lanes spread_face(const face_lanes *all, int i)
{
    face_lanes one = {.least = vsplat(all->least[i]),
                      .most = vsplat(all->most[i]),
                      .tie_scale = vsplat(all->tie_scale[i]),
                      .tie_offset = vsplat(all->tie_offset[i]),
                      .face = vsplat_int(all->face[i])};
    VUNROLL
    for (int k = 0; k < 9; k++)
        one.weights[k / 3][k % 3] = vsplat(all->weights[k / 3][k % 3][i]);
    VUNROLL
    for (int k = 0; k < 3; k++) {
        one.slack[k] = vsplat(all->slack[k][i]);
        one.nearness[k] = vsplat(all->nearness[k][i]);
    }
    return one;
}

VINLINE vfloat plane_at(const vfloat plane[3], vfloat column, vfloat row)
{
    return plane[1] * row + (plane[0] * column + plane[2]);
}

VINLINE vint covers(const face_lanes *face, vfloat column, vfloat row)
{
    return vmin(vmin(plane_at(face->weights[0], column, row),
                     plane_at(face->weights[1], column, row)),
                plane_at(face->weights[2], column, row)) >= 0.0f;
}

typedef struct hit_lanes {
    vfloat nearness, front, apex, next;
    vint face, sample;
} hit_lanes;

VINLINE hit_lanes hits_at(const face_lanes *face, vfloat column, vfloat row)
{
    vfloat weights[3];
    VUNROLL
    for (int i = 0; i < 3; i++)
        weights[i] = plane_at(face->weights[i], column, row) - face->slack[i];
    vfloat scale = 1.0f / (weights[0] + weights[1] + weights[2]);
    vfloat nearness = vmin(vmax(plane_at(face->nearness, column, row), face->least), face->most);
    return (hit_lanes){nearness,           nearness * face->tie_scale + face->tie_offset,
                       weights[0] * scale, weights[1] * scale,
                       face->face,         vto_int(row * (float)SIDE + column)};
}

#endif
