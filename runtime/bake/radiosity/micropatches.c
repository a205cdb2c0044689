/* Dices the static surfaces. Each side of a triangle is cut into rows toward one corner, and each
 * row into the same number of columns. A hit's barycentric coordinates then give its micropatch
 * with no search, and a long thin triangle gets no more micropatches than its length needs. */
#include "bake/radiosity/micropatches.h"

#include "bake/density/grading.h"
#include "bake/radiosity/sample_point.h"
#include "bake/trace/sampling.h"
#include "format/texel.h"

/* A renderer that is lit by probes has no texels to bound its size, and may be a huge backdrop. It
 * gets at most about this many surfels. */
static const double PROBE_LIT_SURFELS = 1024.0;

/* So a surfel has three or more, and can follow a wall or the border of a material. */
static const float PATCHES_PER_SPACING = 1.8f;
/* A micropatch narrower than this many spacings hides no room worth testing for. */
static const float TINY_PATCH = 0.1f;
/* A micropatch's corners are tested this share of its width inside it, clear of its neighbours. */
static const float CORNER_INSET = 1e-3f;

enum {
    MAX_ROWS = 65535,
    MAX_COLUMNS = 16383,
    SLIVER_COLUMNS = 4, /* at most this many times what the triangle's width needs */
    MAX_PATCHES = 1 << 30
};

static uint32_t static_triangles(const sgi_level *level, uint32_t renderer)
{
    return level->renderers.at[renderer].dynamic
               ? 0
               : sgi_level_mesh_of(level, renderer)->triangles.count;
}

static float used_texels(const sgi_level *level)
{
    float texels = 0.0f;
    for (uint32_t i = 0; i < level->realtime.pages.count; i++)
        texels += (float)level->realtime.pages.at[i].used_texels;
    return texels;
}

/* In metres, from the level's spacing in texels. */
static float renderer_spacing(const sgi_level *level, const sgi_tracer *tracer, uint32_t renderer,
                              float texels)
{
    const sgi_renderer_lighting *lighting = &level->lighting.at[renderer];
    if (lighting->realtime[0].lightmap != SGI_NONE && lighting->realtime_density > 0.0f)
        return texels / lighting->realtime_density;
    double area = 0.0;
    for (uint32_t t = 0; t < static_triangles(level, renderer); t++) {
        vec3s corners[3];
        sgi_tracer_corners(tracer, renderer, t, corners);
        area += sgi_triangle_area(corners);
    }
    return fmaxf(SGI_SURFEL_TEXELS / level->settings.at->realtime_resolution,
                 (float)sqrt(area / PROBE_LIT_SURFELS));
}

static uint16_t steps_over(float length, float size, float most)
{
    return (uint16_t)glm_clamp(ceilf(length / size), 1.0f, most);
}

/* The apex faces the shortest edge, so that micropatches are as near square as they can be. */
static sgi_micropatch_grid plan_grid(const sgi_level *level, const sgi_tracer *tracer,
                                     const sgi_hit *side, float spacing)
{
    vec3s corners[3];
    sgi_tracer_corners(tracer, side->renderer, side->triangle, corners);
    float area = sgi_triangle_area(corners), edges[3];
    const sgi_material *material = sgi_level_slot_material(level, sgi_tracer_slot(tracer, side));
    if (!(area > 0.0f && area < FLT_MAX) || material->alpha_mode == SGI_ALPHA_BLEND ||
        sgi_tracer_is_inside(tracer, side))
        return (sgi_micropatch_grid){0};
    uint32_t apex = 0;
    for (uint32_t i = 0; i < 3; i++) {
        edges[i] = glms_vec3_distance(corners[(i + 1) % 3], corners[(i + 2) % 3]);
        apex = edges[i] < edges[apex] ? i : apex;
    }
    float size = spacing / PATCHES_PER_SPACING;
    float longest = glms_vec3_max(sgi_v3(edges));
    uint32_t across = steps_over(2.0f * area / longest, size, MAX_COLUMNS);
    uint32_t columns = SGI_MIN(steps_over(edges[apex], size, MAX_COLUMNS), SLIVER_COLUMNS * across);
    return (sgi_micropatch_grid){0, steps_over(longest, size, MAX_ROWS), columns & MAX_COLUMNS,
                                 apex & 3};
}

static sgi_micropatch_grid grid_of(const sgi_micropatches *patches, uint32_t renderer,
                                   uint32_t triangle, bool back)
{
    return patches->grids[2 * (patches->first_triangles[renderer] + triangle) + back];
}

uint32_t sgi_micropatch_of(const sgi_micropatches *patches, const sgi_hit *hit)
{
    sgi_micropatch_grid grid = grid_of(patches, hit->renderer, hit->triangle, hit->back);
    if (!grid.rows)
        return SGI_NONE;
    const float weights[4] = {1.0f - hit->u - hit->v, hit->u, hit->v, 1.0f - hit->u - hit->v};
    float up = glm_clamp(weights[grid.apex], 0.0f, SGI_BELOW_ONE);
    float across = glm_clamp_zo(weights[grid.apex + 1] / (1.0f - up));
    return grid.first + SGI_MIN((uint32_t)(up * grid.rows), grid.rows - 1u) * grid.columns +
           SGI_MIN((uint32_t)(across * (float)grid.columns), grid.columns - 1u);
}

sgi_hit sgi_micropatch_point(const sgi_micropatches *patches, uint32_t index, vec2s square)
{
    const sgi_micropatch *patch = &patches->at[index];
    sgi_micropatch_grid grid = grid_of(patches, patch->renderer, patch->triangle, patch->back);
    uint32_t row = (index - grid.first) / grid.columns;
    uint32_t column = (index - grid.first) % grid.columns;
    /* A row narrows toward the apex; the root spreads `square` evenly over its area. */
    float wide = (float)(grid.rows - row), narrow = wide - 1.0f, weights[3];
    float width = sqrtf(glm_lerp(wide * wide, narrow * narrow, square.y)) / grid.rows;
    float across = ((float)column + square.x) / (float)grid.columns;
    weights[grid.apex] = 1.0f - width;
    weights[(grid.apex + 1) % 3] = width * across;
    weights[(grid.apex + 2) % 3] = width * (1.0f - across);
    return (sgi_hit){patch->renderer, patch->triangle, weights[1], weights[2], 0.0f, patch->back};
}

typedef struct dicing {
    const sgi_tracer *tracer;
    const sgi_micropatches *layout; /* where each micropatch lies */
    SGI_ARRAY(sgi_micropatch) patches;
} dicing;

/* Appends a side's micropatches, which know only their side so far. */
static sgi_result add_side(sgi_baking *baking, dicing *work, const sgi_hit *side, float spacing,
                           sgi_micropatch_grid *grid)
{
    sgi_error *error = baking->error;
    *grid = plan_grid(baking->level, baking->tracer, side, spacing);
    grid->first = work->patches.count;
    size_t end = (size_t)grid->first + (size_t)grid->rows * grid->columns;
    SGI_REQUIRE(end <= MAX_PATCHES, SGI_ERROR_LIMIT,
                "the surfaces are too large for realtime GI: lower realtime_resolution");
    if (!SGI_RESIZE(&baking->scratch, work->patches, end))
        return SGI_OUT_OF_MEMORY(error);
    for (size_t i = grid->first; i < end; i++)
        work->patches.at[i] = (sgi_micropatch){
            .renderer = side->renderer, .triangle = side->triangle, .back = side->back};
    return SGI_OK;
}

/* A wall that crosses a micropatch crosses one of its diagonals. */
static bool is_crossed(const sgi_tracer *tracer, const sgi_micropatches *patches, uint32_t index)
{
    const float tiny = TINY_PATCH * sgi_spacing_at(patches, index);
    const float near = CORNER_INSET, far = 1.0f - CORNER_INSET;
    vec3s corners[4];
    for (int i = 0; i < 4; i++) {
        sgi_hit hit =
            sgi_micropatch_point(patches, index, (vec2s){{i & 1 ? far : near, i & 2 ? far : near}});
        corners[i] = sgi_sample_point_at(tracer, &hit).position;
    }
    for (int i = 0; i < 2; i++)
        if (glms_vec3_distance(corners[i], corners[3 - i]) > tiny &&
            sgi_tracer_parted(tracer, corners[i], corners[3 - i]))
            return true;
    return false;
}

static void measure_patch(void *context, uint32_t index)
{
    dicing *work = context;
    sgi_micropatch *patch = &work->patches.at[index];
    sgi_micropatch_grid grid = grid_of(work->layout, patch->renderer, patch->triangle, patch->back);
    sgi_hit hit = sgi_micropatch_point(work->layout, index, (vec2s){{0.5f, 0.5f}});
    sgi_sample_point middle = sgi_sample_point_at(work->tracer, &hit);
    vec3s corners[3];
    sgi_tracer_corners(work->tracer, patch->renderer, patch->triangle, corners);
    uint32_t row = (index - grid.first) / grid.columns;
    patch->position = middle.position;
    patch->face_normal = middle.face_normal;
    patch->area = sgi_triangle_area(corners) * (float)(2 * (grid.rows - row) - 1) /
                  ((float)grid.rows * (float)grid.rows * (float)grid.columns);
    patch->slot = sgi_tracer_slot(work->tracer, &hit);
    patch->solid = sgi_tracer_is_solid(work->tracer, &hit);
    patch->crossed = is_crossed(work->tracer, work->layout, index);
    sgi_hit_tint tint = sgi_tracer_tint(work->tracer, &hit);
    patch->albedo = sgi_rgb9e5_pack(tint.albedo);
    patch->emission = sgi_rgb9e5_pack(tint.emission);
}

sgi_result sgi_micropatches_make(sgi_baking *baking, float share,
                                 const sgi_radiosity_quality *quality, sgi_micropatches *out)
{
    const sgi_level *level = baking->level;
    sgi_heap *heap = &baking->scratch;
    float *spacings = SGI_NEW(heap, float, level->header.at->triangles);
    uint32_t *first_triangles = SGI_NEW(heap, uint32_t, level->renderers.count);
    sgi_micropatch_grid *grids =
        SGI_NEW(heap, sgi_micropatch_grid, 2 * (size_t)level->header.at->triangles);
    if (!spacings || !first_triangles || !grids)
        return SGI_OUT_OF_MEMORY(baking->error);
    dicing work = {.tracer = baking->tracer, .layout = out};
    float texels = sgi_quality_surfel_spacing(quality, used_texels(level));
    for (uint32_t r = 0, sides = 0; r < level->renderers.count; r++) {
        float finest = renderer_spacing(level, baking->tracer, r, texels);
        const uint8_t *octaves = sgi_realtime_octaves(baking, r).of_face;
        first_triangles[r] = sides / 2;
        for (uint32_t s = 0, count = 2 * static_triangles(level, r); s < count; s++) {
            SGI_TRY(sgi_baking_poll(baking, sides));
            const sgi_hit side = {.renderer = r, .triangle = s / 2, .back = s % 2};
            float spacing = spacings[sides / 2] = ldexpf(finest, octaves ? octaves[s / 2] : 0);
            SGI_TRY(add_side(baking, &work, &side, spacing, &grids[sides++]));
        }
    }
    *out =
        (sgi_micropatches){work.patches.at, work.patches.count, spacings, first_triangles, grids};
    return sgi_for_each(baking, share, out->count, SGI_GRAIN_FEW_RAYS, measure_patch, &work);
}
