/* The shadow on all the points of a convex hull at once. Depth and texel are a projective map of
 * position, which keeps the hull convex. So it is lit if its corners are over the ceiling of every
 * cell that it covers, and dark if they are under every floor. For a light with a radius, the same
 * is asked of the cells that each band of its penumbra would read. */
#include "render/shadow_maps/bands.h"

#include <math.h>

enum { HULL_VECTORS = (SGI_HULL_CORNERS + LANES - 1) / LANES };

/* Texels. A wider hull is mostly empty, and would draw pages that no pixel needs. */
#define WIDEST_HULL (0.5f * SGI_PAGE_STEP)

typedef struct placed_hull {
    shadow_place corners[HULL_VECTORS];
    int32_t level, face;
    float low[2], high[2];
} placed_hull;

VINLINE vvec3 corners_of(const sgi_shadow_hull *hull, int vector)
{
    return (vvec3){vload(hull->corners[0] + vector * LANES),
                   vload(hull->corners[1] + vector * LANES),
                   vload(hull->corners[2] + vector * LANES)};
}

/* In the finest level that any corner takes. False if it is too wide, or on two faces. */
VINLINE bool place_hull(const sgi_shadow_view *map, const sgi_shadow_hull *hull,
                        placed_hull *placed)
{
    vfloat level = vsplat(map->coarsest);
    for (int i = 0; i < HULL_VECTORS; i++)
        level = vmin(shadow_map_level(map, corners_of(hull, i)), level);
    placed->level = (int32_t)vleast(vfloor(level));
    vfloat left = vsplat(FLT_MAX), top = left, right = -left, bottom = -left;
    for (int i = 0; i < HULL_VECTORS; i++) {
        shadow_place *place = &placed->corners[i];
        *place =
            place_in_map(map, bias_for_cells(map, corners_of(hull, i)), vsplat_int(placed->level));
        placed->face = placed->corners->face[0];
        if (!vall((place->face == placed->face) & (vabs(place->x) + vabs(place->y) < FLT_MAX)))
            return false;
        left = vmin(place->x, left);
        right = vmax(place->x, right);
        top = vmin(place->y, top);
        bottom = vmax(place->y, bottom);
    }
    placed->low[0] = vleast(left);
    placed->low[1] = vleast(top);
    placed->high[0] = vgreatest(right);
    placed->high[1] = vgreatest(bottom);
    return placed->high[0] - placed->low[0] < WIDEST_HULL &&
           placed->high[1] - placed->low[1] < WIDEST_HULL;
}

/* What the cells over a hull, and over a margin about it, show. */
typedef struct hull_survey {
    /* Set by the caller. */
    float margin;   /* texels */
    float headroom; /* a cell that is no more than this over the hull's depths does not shade it */
    float steepest; /* a cell with more slope is judged by its highest corner, and not its plane */
    /* Those of the bits SGI_HULL_LIT and SGI_HULL_DARK that the cells allow. */
    uint32_t possible;
    sgi_depth_range heights; /* of the cells over the hull, at least and at most */
} hull_survey;

/* The rectangle is in the site's page. */
VINLINE void judge_cells(const sgi_shadow_site *site, const placed_hull *hull, const float low[2],
                         const float high[2], hull_survey *survey, bool soft)
{
    uint32_t first[2], last[2];
    sgi_cells_between(low, high, first, last);
    vint lit = vsplat_int(-1), dark = lit;
    for (int i = 0; i < HULL_VECTORS; i++) {
        page_place at = place_in_page(site, &hull->corners[i]);
        float lowest = soft ? vleast(at.depth) : 0.0f, highest = soft ? vgreatest(at.depth) : 0.0f;
        for (uint32_t row = first[1]; row <= last[1]; row++)
            for (uint32_t column = first[0]; column <= last[0]; column++) {
                const sgi_shadow_cell *cell = &site->page->cells[row * SGI_CELL_PITCH + column];
                vfloat rise = cell->slope_x * at.x + cell->slope_y * at.y;
                vint over = at.depth >= rise + cell->ceiling, under = at.depth < rise + cell->floor;
                if (soft) {
                    sgi_depth_range range = texel_range(site->page, column, row);
                    int32_t gentle = fabsf(cell->slope_x) + fabsf(cell->slope_y) < survey->steepest;
                    over = (over & -gentle) | -(range.ceiling <= lowest + survey->headroom);
                    under = vsplat_int(-(range.floor > highest));
                    survey->heights.floor = SGI_MIN(survey->heights.floor, range.floor - highest);
                    survey->heights.ceiling =
                        SGI_MAX(survey->heights.ceiling, range.ceiling - lowest);
                }
                lit &= over;
                dark &= under;
            }
    }
    survey->possible &= vall(dark) ? SGI_HULL_DARK : vall(lit) ? SGI_HULL_LIT : SGI_HULL_UNSURE;
}

/* With its margin the hull covers at most 2x2 pages, each of which holds a corner of its rectangle.
 */
VINLINE void survey_hull(sgi_shadow_reader *reader, uint32_t light, const placed_hull *hull,
                         hull_survey *survey, bool soft)
{
    const float low[2] = {hull->low[0] - survey->margin, hull->low[1] - survey->margin};
    const float high[2] = {hull->high[0] + survey->margin, hull->high[1] + survey->margin};
    survey->possible = SGI_HULL_LIT | SGI_HULL_DARK;
    survey->heights = (sgi_depth_range){FLT_MAX, 0.0f};
    for (uint32_t corner = 0, crossed = 0; corner < 4 && survey->possible; corner++) {
        if (corner & ~crossed)
            continue;
        const sgi_shadow_site *site =
            sgi_shadow_find_site(reader, light, hull->level, hull->face,
                                 corner & 1 ? high[0] : low[0], corner & 2 ? high[1] : low[1]);
        const float shift[2] = {site->shift[0] - (float)site->x, site->shift[1] - (float)site->y};
        if (corner == 0)
            crossed = (high[0] + site->shift[0] >= (float)(site->x + SGI_PAGE_STEP)) |
                      (high[1] + site->shift[1] >= (float)(site->y + SGI_PAGE_STEP)) << 1;
        if (site->page)
            judge_cells(site, hull, (const float[]){low[0] + shift[0], low[1] + shift[1]},
                        (const float[]){high[0] + shift[0], high[1] + shift[1]}, survey, soft);
        else
            survey->possible &= site->face < 0 ? SGI_HULL_UNSURE : SGI_HULL_LIT;
    }
}

static __attribute__((noinline)) sgi_hull_shadow
judge_sharp(sgi_shadow_reader *reader, uint32_t light, const placed_hull *hull)
{
    hull_survey survey = {0};
    survey_hull(reader, light, hull, &survey, false);
    return (sgi_hull_shadow)survey.possible;
}

/* ---- A light with a radius ---- */

/* A surface that rises by less than this, in radii of the penumbra that it casts over the distance
 * that it runs, hides none of the source from what is over its plane. */
#define GENTLE_SLOPE 0.3f

VINLINE placed_hull coarsen_hull(const sgi_shadow_view *map, placed_hull hull, int32_t levels)
{
    float scale = sgi_power_of_two(-levels);
    hull.level += levels;
    for (int i = 0; i < HULL_VECTORS; i++) {
        hull.corners[i].x *= scale;
        hull.corners[i].y *= scale;
        hull.corners[i].depth *= map->directional ? scale : 1.0f;
    }
    for (int i = 0; i < 2; i++) {
        hull.low[i] *= scale;
        hull.high[i] *= scale;
    }
    return hull;
}

/* From the widest band down, so that a hull deep in a wide shadow needs no fine page. The bands
 * that read the hull's own level are judged together. */
static __attribute__((noinline)) sgi_hull_shadow judge_soft(sgi_shadow_reader *reader,
                                                            uint32_t light, const placed_hull *hull)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    float lowest = FLT_MAX;
    for (int i = 0; i < HULL_VECTORS; i++)
        lowest = SGI_MIN(lowest, vleast(hull->corners[i].depth));
    int32_t bands = count_bands(map, hull->level, lowest);
    if (bands == 0)
        return judge_sharp(reader, light, hull);
    bool lit = true, closed = true; /* no wider band lets light in */
    for (int32_t band = bands;; band--) {
        int32_t levels = SGI_MAX(band - SGI_BLOCK_LEVELS, 0);
        placed_hull coarse = coarsen_hull(map, *hull, levels);
        float block = sgi_power_of_two(band - levels), least = texels_a_depth(map, coarse.level);
        float most = least * (map->directional ? 1.0f : GREATEST_STRETCH);
        hull_survey survey = {.margin = SGI_MAX(WINDOW_REACH * block - SGI_PAGE_BORDER, 0.0f),
                              .headroom = (levels ? 0.5f * block : 1.0f) / most,
                              .steepest = GENTLE_SLOPE / most};
        survey_hull(reader, light, &coarse, &survey, true);
        /* The hull's own surface may rise into the light beside it, higher than the hull. */
        bool sealed = survey.heights.floor >= NO_SIGN_OF_LIGHT * survey.heights.ceiling;
        closed = survey.possible == SGI_HULL_DARK && sealed &&
                 (closed || survey.heights.ceiling * most <= block);
        if (closed && (!levels || survey.heights.floor * least >= 0.5f * block))
            return SGI_HULL_DARK;
        lit &= survey.possible == SGI_HULL_LIT;
        if (!levels)
            return lit && judge_sharp(reader, light, hull) == SGI_HULL_LIT ? SGI_HULL_LIT
                                                                           : SGI_HULL_UNSURE;
    }
}

sgi_hull_shadow SGI_KERNEL(sgi_shadow_of_hull)(sgi_shadow_reader *reader, uint32_t light,
                                               const sgi_shadow_hull *hull)
{
    const sgi_shadow_view *map = &reader->maps[light].view;
    placed_hull placed;
    if (!place_hull(map, hull, &placed))
        return SGI_HULL_UNSURE;
    return map->source > 0.0f ? judge_soft(reader, light, &placed)
                              : judge_sharp(reader, light, &placed);
}
