/* Whether a box is hidden from a light, by the floors of the cells that it covers in the light's
 * map. This is the test of Greene, Kass and Miller's "Hierarchical Z-Buffer Visibility" (1993),
 * with a tilted plane for each cell, so that a wall hides what is behind it at any angle. */
#include "base/maths.h"
#include "render/shadow_maps/maps.h"

/* Of a cube's page, in a tangent. */
#define CUBE_TEXELS ((float)(1 << -SGI_CUBE_LEVEL) / SGI_FACE_TEXEL)

/* No light gets this far into a shadow, in radii of its true penumbra. */
#define UMBRA_RADII 2.0f

/* How far under a cell's floor a homogeneous point is, times its w. */
static float drop_under(const sgi_shadow_cell *cell, const float vector[4])
{
    return cell->slope_x * vector[0] + cell->slope_y * vector[1] + cell->floor * vector[3] -
           vector[2];
}

static bool cell_hides(const sgi_shadow_page *page, uint32_t column, uint32_t row,
                       const sgi_box_image *box)
{
    if (box->nearest < sgi_cell_range(page, column, row).floor)
        return true;
    const sgi_shadow_cell *cell = &page->cells[row * SGI_CELL_PITCH + column];
    return box->has_sides &&
           drop_under(cell, box->centre) > fabsf(drop_under(cell, box->sides[0])) +
                                               fabsf(drop_under(cell, box->sides[1])) +
                                               fabsf(drop_under(cell, box->sides[2]));
}

bool sgi_page_hides(const sgi_shadow_page *page, const sgi_box_image *box)
{
    uint32_t first[2], last[2];
    sgi_cells_between(box->low, box->high, first, last);
    for (uint32_t row = first[1]; row <= last[1]; row++)
        for (uint32_t column = first[0]; column <= last[0]; column++)
            if (!cell_hides(page, column, row, box))
                return false;
    return true;
}

/* Under the light's whole source: all that the filter would read about the box must hide it too.
 * `farthest` is the box's least depth. */
static bool hides_source(const sgi_shadow_page *page, sgi_box_image box, float farthest,
                         float source)
{
    if (!page || !sgi_page_hides(page, &box))
        return false;
    if (source == 0.0f)
        return true;
    uint32_t first[2], last[2];
    sgi_cells_between(box.low, box.high, first, last);
    float highest = farthest;
    for (uint32_t row = first[1]; row <= last[1]; row++)
        for (uint32_t column = first[0]; column <= last[0]; column++)
            highest = SGI_MAX(highest, sgi_cell_range(page, column, row).ceiling);
    float reach = UMBRA_RADII * source * (highest - farthest) * CUBE_TEXELS;
    for (int i = 0; i < 2; i++) {
        box.low[i] -= reach;
        box.high[i] += reach;
    }
    return sgi_page_hides(page, &box);
}

/* The box is relative to the lamp. False if it misses the face. */
static bool find_image(const sgi_box *box, int face, sgi_box_image *on)
{
    int axis = face / 2;
    float from = face % 2 ? -box->max[axis] : box->min[axis];
    float to = face % 2 ? -box->min[axis] : box->max[axis];
    /* Within a face, a point is at least as far along its axis as along any other. */
    for (int other = 0; other < 3; other++)
        if (other != axis)
            from = SGI_MAX(from, SGI_MAX(box->min[other], -box->max[other]));
    from = SGI_MAX(from, 1e-18f);
    if (from > to)
        return false;
    float nearest = 1.0f / from, farthest = 1.0f / to;
    float middle = 0.5f * (to + from), half = 0.5f * (to - from);
    *on = (sgi_box_image){.nearest = nearest,
                          .has_sides = true,
                          .centre = {[2] = 1.0f, middle},
                          .sides[2] = {SGI_FACE_MIDDLE * half, SGI_FACE_MIDDLE * half, 0.0f, half}};
    for (int i = 0; i < 2; i++) {
        float low = box->min[(axis + 1 + i) % 3], high = box->max[(axis + 1 + i) % 3];
        on->low[i] = SGI_FACE_MIDDLE + CUBE_TEXELS * SGI_MIN(low * nearest, low * farthest);
        on->high[i] = SGI_FACE_MIDDLE + CUBE_TEXELS * SGI_MAX(high * nearest, high * farthest);
        on->centre[i] = SGI_FACE_MIDDLE * middle + CUBE_TEXELS * 0.5f * (high + low);
        on->sides[i][i] = CUBE_TEXELS * 0.5f * (high - low);
    }
    return true;
}

bool sgi_shadow_hides_box(sgi_shadow_reader *reader, uint32_t light, const sgi_box *box,
                          bool with_dynamic)
{
    const sgi_shadow_map *map = &reader->maps[light];
    sgi_box relative;
    for (int axis = 0; axis < 3; axis++) {
        relative.min[axis] = box->min[axis] - map->view.position[axis];
        relative.max[axis] = box->max[axis] - map->view.position[axis];
    }
    for (int face = 0; face < SGI_CUBE_FACES; face++) {
        sgi_box_image on;
        if (!find_image(&relative, face, &on))
            continue;
        /* Where walls hide the box, no dynamic caster in the lamp's room has to be drawn. */
        const sgi_shadow_page *walls = sgi_shadow_face(reader, light, face, SGI_CASTERS_STATIC);
        float farthest = 1.0f / (on.centre[3] + on.sides[2][3]);
        if (hides_source(walls, on, farthest, map->view.source))
            continue;
        const sgi_shadow_page *all =
            with_dynamic ? sgi_shadow_face(reader, light, face, SGI_CASTERS_DYNAMIC) : NULL;
        if (!hides_source(all, on, farthest, map->view.source))
            return false;
    }
    return true;
}
