/* Percentage-closer filtering of one page of a shadow map: the share of the texels about a point
 * that do not hide it (Reeves, Salesin and Cook, "Rendering Antialiased Shadows with Depth Maps",
 * 1987). Each texel is compared with the receiver's own plane (Isidoro, "Shadow Mapping: GPU-based
 * Tips and Techniques", 2006), and the receiver with the plane of the face in each texel. A face
 * that meets the receiver in a ridge is under the first, and the receiver is over the plane of one
 * that meets it in a valley. So neither shadows it, at any angle. */
#ifndef SGI_SHADERS_SHADOW_FILTER_H
#define SGI_SHADERS_SHADOW_FILTER_H

#include "base/lanes_raster.h"
#include "shaders_c/shadow_page.h"

#include <float.h>

/* The filter's faintest and strongest share is cut off. A wall's foot then lets no light in, and
 * the edge of a shadow stays where it is. */
#define SHADOW_TAIL 0.1f

/* In texels across a surface: how far it may curve above its plane, and under it. */
#define SHADOW_ABOVE 0.35f
#define SHADOW_UNDER 1.25f

/* The weight of a texel that has neither a caster nor the surface in it: low enough to keep light
 * out of a room with thin walls, and high enough to filter on a leaf. */
#define SHADOW_STRAY 0.05f

/* The weight of one that shows the other side of a near face. It decides only if no other does. */
#define SHADOW_LAST_WORD 1e-4f

/* Faces within about this angle of one another, in radians, are taken for one surface. */
#define SHADOW_SAME_TILT 0.25f

/* A point under the floor is in shadow, and one that is not under the ceiling is lit. */
typedef struct shadow_bounds {
    vfloat floor, ceiling;
} shadow_bounds;

/* Here and below, texels count from the first inside the page's border, and are whole at their
 * centres. Depth is greater toward the light. */
VINLINE shadow_bounds bounds_in_cell(const sgi_shadow_page *page, vint column, vint row, vfloat x,
                                     vfloat y)
{
    uint32_t offsets[LANES];
    vint cell[4];
    vuint index = (vuint)row / SGI_PAGE_CELL * SGI_CELL_PITCH + (vuint)column / SGI_PAGE_CELL;
    vstore_indices(offsets, (vint)(index * (uint32_t)sizeof *page->cells));
    vload_records(page->cells, offsets, 1, cell);
    vfloat rise = (vfloat)cell[0] * x + (vfloat)cell[1] * y;
    return (shadow_bounds){rise + (vfloat)cell[3], rise + (vfloat)cell[2]};
}

/* The surface under a point, in depths. */
typedef struct shadow_plane {
    vfloat slope_x, slope_y; /* over a texel */
    vfloat drop;             /* from the point down to it */
    vfloat across;           /* of one texel across it */
    /* From the point, in texels and depth, to one that is close to the pixel's own, and on the side
     * of every face that the camera is on. */
    vvec3 anchor;
    vint back;   /* 1 where the light should see the back of its face */
    vint in_map; /* it casts, and the point is near it, so that texels can be expected to show it */
    /* It is so far under that a wall may pass between the two, and is then no sign of light. */
    bool far_under;
} shadow_plane;

/* Cubic B-spline weights of four texels, at `t` between the middle two. */
VINLINE void spline_weights(vfloat t, vfloat weights[4])
{
    vfloat s = 1.0f - t;
    weights[0] = s * s * s * (1.0f / 6);
    weights[3] = t * t * t * (1.0f / 6);
    weights[1] = 3.0f * weights[3] + (2.0f / 3 - t * t);
    weights[2] = 1.0f - weights[0] - weights[1] - weights[3];
}

/* The 4x4 texels about a point, as depths over the point and over its surface's upper bound. */
typedef struct shadow_taps {
    vfloat in_front[4][4], above[4][4];
    vint facets[4][4];
} shadow_taps;

/* The weights of the texels that hide the point, that show its surface, that show the other side
 * of some face, and of those the ones that are near. */
typedef struct shadow_votes {
    vfloat hiding, showing, reversed, near_reversed;
} shadow_votes;

/* With `sided` false, no texel shows the other side. The same plane is the same surface, whichever
 * way its faces are wound. */
VINLINE shadow_votes count_votes(const shadow_taps *taps, vvec3 point, const shadow_plane *plane,
                                 bool sided)
{
    vfloat across[4], down[4], thickness = (SHADOW_ABOVE + SHADOW_UNDER) * plane->across;
    spline_weights(point.x, across);
    spline_weights(point.y, down);
    shadow_votes votes = {0};
    for (int y = 0; y < 4; y++) {
        shadow_votes row = {0};
        vfloat run_y = point.y + plane->anchor.y - (float)(y - 1);
        VUNROLL
        for (int x = 0; x < 4; x++) {
            vfloat in_front = taps->in_front[y][x], above = taps->above[y][x];
            vint facet = taps->facets[y][x];
            vfloat slope_x = (vfloat)facet, slope_y = (vfloat)((vuint)facet << 16);
            vfloat run_x = point.x + plane->anchor.x - (float)(x - 1);
            vfloat covering = in_front - plane->anchor.z + slope_x * run_x + slope_y * run_y;
            vfloat hiding = vmin(vmin(in_front, above), covering), near = above + thickness;
            vfloat showing = vmin(-(plane->far_under ? vmax(in_front, above) : in_front), near);
            if (sided) {
                vfloat tilt = vabs(slope_x - plane->slope_x) + vabs(slope_y - plane->slope_y);
                vint reversed = ((facet & 1) != plane->back) & plane->in_map & (hiding <= 0.0f) &
                                (tilt > SHADOW_SAME_TILT * plane->across);
                showing = vkeep(~reversed, showing);
                row.reversed += vkeep(reversed, across[x]);
                row.near_reversed += vkeep(reversed & (near > 0.0f), across[x]);
            }
            row.hiding = vadd_where_positive(hiding, row.hiding, across[x]);
            row.showing = vadd_where_positive(showing, row.showing, across[x]);
        }
        votes.hiding += row.hiding * down[y];
        votes.showing += row.showing * down[y];
        votes.reversed += row.reversed * down[y];
        votes.near_reversed += row.near_reversed * down[y];
    }
    return votes;
}

/* The index of the first of the taps about a point, given the texel at or before it. */
VINLINE vint first_tap(vint column, vint row)
{
    return (row + SGI_PAGE_BORDER - 1) * SGI_PAGE_SIZE + column + SGI_PAGE_BORDER - 1;
}

/* Returns the lanes in which a texel is nearer the light than both the point and its surface. */
VINLINE vint read_depths(const sgi_shadow_page *page, const uint32_t *index, vvec3 point,
                         const shadow_plane *plane, shadow_taps *taps)
{
    vfloat first = point.z - plane->drop + SHADOW_ABOVE * plane->across -
                   (point.x + 1.0f) * plane->slope_x - (point.y + 1.0f) * plane->slope_y;
    vfloat most_hiding = vsplat(0.0f);
    for (int y = 0; y < 4; y++) {
        vint texels[4];
        vload_records(page->depth + y * SGI_PAGE_SIZE, index, sizeof(float), texels);
        vfloat surface = first + (float)y * plane->slope_y;
        VUNROLL
        for (int x = 0; x < 4; x++) {
            taps->in_front[y][x] = (vfloat)texels[x] - point.z;
            taps->above[y][x] = (vfloat)texels[x] - surface;
            most_hiding = vmax(vmin(taps->in_front[y][x], taps->above[y][x]), most_hiding);
            surface += plane->slope_x;
        }
    }
    return most_hiding > 0.0f;
}

/* A texel gives shadow if it is nearer the light than the point and its surface, and its face's
 * plane covers the point. It gives light if it shows the surface, behind the point. Any other says
 * little, and counts only as `stray`. That is light, unless it shows the other side of a face: the
 * light then falls on the outside of the wall or the sheet that the point is on the inside of.
 *
 * The point's x and y count from the texel at `column` and `row`. Only the `wanted` lanes of the
 * result mean anything. */
VINLINE vfloat filter_shadow(const sgi_shadow_page *page, vint column, vint row, vvec3 point,
                             const shadow_plane *plane, vint wanted)
{
    uint32_t index[LANES];
    vstore_indices(index, first_tap(column, row));
    shadow_taps taps;
    vload_records(page->facets + SGI_PAGE_SIZE, index, sizeof(float), taps.facets[1]);
    vint reversed = ((taps.facets[1][1] & 1) != plane->back) & plane->in_map;
    /* Most points get here only because they are near a crease. */
    if (!vany(wanted & (read_depths(page, index, point, plane, &taps) | reversed)))
        return vsplat(1.0f);

    VUNROLL
    for (int y = 0; y < 4; y++) {
        if (y != 1)
            vload_records(page->facets + y * SGI_PAGE_SIZE, index, sizeof(float), taps.facets[y]);
        VUNROLL
        for (int x = 0; x < 4; x++)
            reversed |= taps.facets[y][x] ^ plane->back;
    }
    shadow_votes votes = vany(wanted & plane->in_map & ((reversed & 1) != 0))
                             ? count_votes(&taps, point, plane, true)
                             : count_votes(&taps, point, plane, false);
    vfloat stray = vselect(plane->in_map, vsplat(SHADOW_STRAY), vsplat(1.0f));
    vfloat others = vmax(1.0f - votes.hiding - votes.showing - votes.reversed, vsplat(FLT_EPSILON));
    vfloat light = votes.showing + stray * others;
    vfloat shadow = votes.hiding + SHADOW_LAST_WORD * votes.near_reversed;
    return vsaturate((light / (light + shadow) - SHADOW_TAIL) *
                     (1.0f / (1.0f - 2.0f * SHADOW_TAIL)));
}

#endif
