/* Setting faces up for a tile, and reading them at its samples. Only for tiles.simd.c.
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

typedef struct face_lanes {
    extent_lanes extent;
    vfloat weights[3][3], slack[3], nearness[3], least, tie;
    vint back;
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

VINLINE float from_tile(const sgi_flux_tile *tile, int axis, float at)
{
    return tile->corner[axis] + (at + 0.5f) * tile->step;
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
    out[2] = plane.x * from_tile(tile, 0, 0.0f) + plane.y * from_tile(tile, 1, 0.0f) + plane.z;
}

VINLINE vfloat most_over_tile(const vfloat plane[3])
{
    return plane[2] + 0.5f * (SIDE - 1) * (plane[0] + plane[1]) +
           0.5f * SIDE * (vabs(plane[0]) + vabs(plane[1]));
}

/* `p` are the corners in the view, each good to `error`. Returns the lanes that reach the tile. */
VINLINE vint bound_faces(const sgi_flux_map *map, const vvec3 p[3], vfloat error, face_lanes *out)
{
    bool parallel = map->lamp.light.directional;
    vfloat near = vmin(vmin(p[0].z, p[1].z), p[2].z), far = vmax(vmax(p[0].z, p[1].z), p[2].z);
    vfloat scale[3] = {vsplat(1.0f), vsplat(1.0f), vsplat(1.0f)};
    for (int i = 0; i < 3 && !parallel; i++)
        scale[i] = 1.0f / vmax(p[i].z, vsplat(LEAST_DEPTH));
    vfloat largest = vmax(vmax(scale[0], scale[1]), scale[2]), margin = 2.0f * error * largest;
    for (int axis = 0; axis < 2; axis++) {
        vfloat at[3];
        for (int i = 0; i < 3; i++)
            at[i] = (axis ? p[i].y : p[i].x) * scale[i];
        vfloat low = vmin(vmin(at[0], at[1]), at[2]), high = vmax(vmax(at[0], at[1]), at[2]);
        out->extent.low[axis] = to_tile(&map->tile, axis, low - margin);
        out->extent.high[axis] = to_tile(&map->tile, axis, high + margin);
    }
    out->extent.nearest = parallel ? -near : largest;
    out->least = parallel ? -far : vmin(vmin(scale[0], scale[1]), scale[2]);
    return overlaps_tile(&out->extent) & (parallel ? ~(vint){0} : far > 0.0f);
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
    out->tie = error * vmin(slant, MOST_SLANT * (parallel ? vsplat(1.0f) : out->least));
    out->extent.nearest =
        vmin(vmax(most_over_tile(out->nearness), out->least), out->extent.nearest);
    out->back = facing > 0.0f;
    return inside;
}

VINLINE vfloat plane_at(const float plane[3], vfloat column, uint32_t row)
{
    return plane[0] * column + (plane[1] * (float)row + plane[2]);
}

/* Samples of one row, on a face. */
typedef struct face_samples {
    vfloat column, weights[3], nearness;
    vint inside;
} face_samples;

VINLINE face_samples sample_face(const sgi_drawn_face *face, uint32_t column, uint32_t row)
{
    face_samples at = {.column = vto_float(vlane_index()) + (float)column};
    VUNROLL
    for (int i = 0; i < 3; i++)
        at.weights[i] = plane_at(face->weights[i], at.column, row);
    at.nearness = vclamp(plane_at(face->nearness, at.column, row), face->least, face->most);
    at.inside = (vmin(vmin(at.weights[0], at.weights[1]), at.weights[2]) >= 0.0f) &
                (at.column >= (float)face->low[0]) & (at.column <= (float)face->high[0]);
    return at;
}

/* The words of the micropatches under the samples, on the side that starts at `owners`. `inner` is
 * set where a sample lies within the outline on which its micropatch was tested. */
VINLINE vint owners_at(const sgi_drawn_face *face, const sgi_micropatch_grid *grid,
                       const uint32_t *owners, const face_samples *at, vint *inner)
{
    const float below_one = 1.0f - FLT_EPSILON;
    vfloat apex = at->weights[0] - face->slack[0], next = at->weights[1] - face->slack[1];
    vfloat base = next + (at->weights[2] - face->slack[2]);
    vfloat up = vclamp(apex / (apex + base), 0.0f, below_one) * (float)grid->rows;
    vfloat across = vclamp(next / base, 0.0f, below_one) * (float)sgi_grid_columns(grid);
    vint row = vto_int(up), column = vto_int(across);
    /* The last row comes to a point, and its outline ends the root of the inset short of that. */
    vfloat rest = (float)grid->rows - up;
    *inner = (vmax(vabs(up - vto_float(row) - 0.5f), vabs(across - vto_float(column) - 0.5f)) <
              0.5f - SGI_PATCH_INSET) &
             (rest * rest > SGI_PATCH_INSET);
    return vgather_int(owners, row * (int)sgi_grid_columns(grid) + column);
}

/* An alpha mask lets each micropatch's share of the samples through, in an even pattern: the R2
 * sequence of Roberts 2018, shifted for each face so that layers of leaves add up. */
VINLINE vint is_solid(const sgi_drawn_face *face, vint owners, uint32_t column, uint32_t row)
{
    const uint32_t steps[3] = {0xc13fa9a9u, 0x91e10da5u, 0x9e3779b9u};
    vuint pattern = ((vuint)vlane_index() + column) * steps[0] +
                    (row * steps[1] + (face->face >> SGI_FACE_FLAG_BITS) * steps[2]);
    return (vint)(pattern / (UINT32_MAX / SGI_OWNER_ALL_CLEAR + 1)) >=
           (owners >> SGI_OWNER_CLEAR_SHIFT & (2 * SGI_OWNER_ALL_CLEAR - 1));
}

#endif
