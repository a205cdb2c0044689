/* How a static triangle is diced into micropatches, and the word that gives each to a surfel. This
 * is what takes a point on a face to its surfel, in the bake and in the solver alike.
 *
 * A triangle is cut into rows toward one corner, its apex, and each row into the same number of
 * columns. Barycentric coordinates then give a micropatch with no search, and a long thin triangle
 * gets no more of them than its length needs. */
#ifndef SGI_FORMAT_MICROPATCH_GRID_H
#define SGI_FORMAT_MICROPATCH_GRID_H

#include "base/maths.h"
#include "format/radiosity.h"

enum { SGI_GRID_APEX_SHIFT = 14, SGI_GRID_MAX_COLUMNS = (1 << SGI_GRID_APEX_SHIFT) - 1 };

static inline uint32_t sgi_grid_columns(const sgi_micropatch_grid *grid)
{
    return grid->columns_and_apex & SGI_GRID_MAX_COLUMNS;
}

static inline uint32_t sgi_grid_apex(const sgi_micropatch_grid *grid)
{
    return grid->columns_and_apex >> SGI_GRID_APEX_SHIFT;
}

/* On one side. */
static inline uint32_t sgi_grid_size(const sgi_micropatch_grid *grid)
{
    return grid->rows * sgi_grid_columns(grid);
}

/* For surfels that lie `spacing` apart. Neither side has micropatches yet. */
SGI_SHARED sgi_micropatch_grid sgi_grid_plan(const vec3s corners[3], float spacing);

/* Maps the unit square evenly onto a side's micropatch, and gives the weights of the corners. */
SGI_SHARED vec3s sgi_grid_point(const sgi_micropatch_grid *grid, uint32_t patch, vec2s square);

/* The micropatch of a side that holds a point, from the weights of the apex and the next corner. */
static inline uint32_t sgi_grid_patch(const sgi_micropatch_grid *grid, float apex, float next)
{
    const float below_one = 1.0f - FLT_EPSILON;
    float up = apex > 0.0f ? glm_min(apex, below_one) : 0.0f;
    float across = next > 0.0f ? glm_min(next / (1.0f - up), below_one) : 0.0f;
    return (uint32_t)(up * grid->rows) * sgi_grid_columns(grid) +
           (uint32_t)(across * (float)sgi_grid_columns(grid));
}

/* The same among all micropatches, from the weights of the triangle's second and third vertex.
 * SGI_NONE on a side that is hidden. */
static inline uint32_t sgi_grid_patch_at(const sgi_micropatch_grid *grid, bool back, float u,
                                         float v)
{
    const float weights[4] = {1.0f - u - v, u, v, 1.0f - u - v};
    uint32_t first = grid->first[back], apex = sgi_grid_apex(grid);
    return first == SGI_NONE ? SGI_NONE
                             : first + sgi_grid_patch(grid, weights[apex], weights[apex + 1]);
}

/* The share of the triangle's area that a side's micropatch has. */
static inline float sgi_grid_share(const sgi_micropatch_grid *grid, uint32_t patch)
{
    uint32_t row = patch / sgi_grid_columns(grid);
    return (float)(2 * (grid->rows - row) - 1) / ((float)grid->rows * (float)sgi_grid_size(grid));
}

/* A micropatch is crossed if a face stands on it, so that its parts may lie in different rooms.
 * That is tested on an outline this share of its width inside it, clear of its neighbours. */
#define SGI_PATCH_INSET 0.01f

/* Corner 0 to 3 of that outline, in order around it, for sgi_grid_point. */
static inline vec2s sgi_patch_corner(int corner)
{
    const float near = SGI_PATCH_INSET, far = 1.0f - SGI_PATCH_INSET;
    return (vec2s){{corner == 1 || corner == 2 ? far : near, corner >= 2 ? far : near}};
}

/* ---- An owner: a surfel, how much of the micropatch an alpha mask cuts away, and a flag ---- */

enum {
    SGI_NO_OWNER = (1 << 24) - 1, /* also the mask of the surfel's bits */
    SGI_OWNER_CLEAR_SHIFT = 24,
    SGI_OWNER_ALL_CLEAR = 64
};

/* `clear` is from 0 to 1. */
static inline uint32_t sgi_owner_pack(uint32_t surfel, float clear, bool crossed)
{
    return (surfel & SGI_NO_OWNER) |
           (uint32_t)lroundf(clear * SGI_OWNER_ALL_CLEAR) << SGI_OWNER_CLEAR_SHIFT |
           (uint32_t)crossed << 31;
}

/* Out of SGI_OWNER_ALL_CLEAR. */
static inline uint32_t sgi_owner_clear(uint32_t owner)
{
    return owner >> SGI_OWNER_CLEAR_SHIFT & (2 * SGI_OWNER_ALL_CLEAR - 1);
}

#endif
