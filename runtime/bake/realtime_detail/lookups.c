/* Finds where each baked texel lies in the realtime lightmap. The face under the texel has corners
 * in both atlases, and the affine map between those two triangles carries the texel across. */
#include "bake/realtime_detail/detail.h"

#include "bake/radiosity/texel_points.h"
#include "bake/uv/charts.h"

/* In realtime texels: faces that place a point further apart are of different charts. */
static const float SAME_CHART = 1.0f;

typedef struct locating {
    const sgi_baking *baking;
    const sgi_surfels *surfels;
    const sgi_atlas_coverage *coverage;
    sgi_realtime_lookup *lookups;
} locating;

/* Gives a face's corners on the realtime page, and the page. */
static const sgi_page *realtime_corners(const sgi_level *level, const sgi_atlas_face *face,
                                        vec2s corners[3])
{
    const sgi_placement *side =
        sgi_placement_of(level->lighting.at[face->renderer].realtime, face->back);
    const sgi_page *page = &level->realtime.pages.at[side->lightmap];
    const float *uv2 = sgi_level_renderer_uv2(level, face->renderer);
    uint32_t triangle = sgi_level_mesh_of(level, face->renderer)->triangles.first + face->triangle;
    for (int i = 0; i < 3; i++) {
        const float *uv = uv2 + 2 * (size_t)level->geometry.triangles.at[triangle].v[i];
        corners[i].x = (uv[0] * side->scale[0] + side->offset[0]) * (float)page->width - 0.5f;
        corners[i].y = (uv[1] * side->scale[1] + side->offset[1]) * (float)page->height - 0.5f;
    }
    return page;
}

/* The affine map that takes one triangle to another. */
static vec2s carry(const vec2s from[3], const vec2s to[3], vec2s point)
{
    float area = sgi_flat_area(from);
    float u = sgi_flat_area((vec2s[]){from[0], point, from[2]}) / area;
    float v = sgi_flat_area((vec2s[]){from[0], from[1], point}) / area;
    return glms_vec2_add(to[0], glms_vec2_add(glms_vec2_scale(glms_vec2_sub(to[1], to[0]), u),
                                              glms_vec2_scale(glms_vec2_sub(to[2], to[0]), v)));
}

static bool straddles(const locating *work, uint32_t texel, vec2s point, vec2s expected)
{
    const sgi_atlas_coverage *coverage = work->coverage;
    for (uint32_t i = coverage->starts[texel]; i < coverage->starts[texel + 1]; i++) {
        const sgi_atlas_face *face = &coverage->faces.at[coverage->lists[i]];
        vec2s corners[3];
        realtime_corners(work->baking->level, face, corners);
        if (!(glms_vec2_distance(carry(face->corners, corners, point), expected) < SAME_CHART))
            return true;
    }
    return false;
}

static void locate(void *context, uint32_t texel, const sgi_page *page)
{
    (void)page;
    locating *work = context;
    const sgi_level *level = work->baking->level;
    sgi_texel_sample sample;
    sgi_coverage_nearest(work->coverage, texel, work->surfels->at[texel].offset, &sample);
    const sgi_atlas_face *face = &work->coverage->faces.at[sample.face];
    if (!sgi_takes_realtime_detail(work->baking, face->renderer, face->triangle))
        return;
    sgi_texel_place place = sgi_coverage_place(work->coverage, texel);
    vec2s center = {{(float)place.x, (float)place.y}}, corners[3];
    sgi_realtime_lookup *lookup = &work->lookups[texel];
    lookup->page = realtime_corners(level, face, corners);
    lookup->size = sgi_realtime_texel_size(work->baking, face->renderer, face->triangle);
    lookup->center = carry(face->corners, corners, center);
    lookup->surface = carry(face->corners, corners, glms_vec2_add(center, sample.offset));
    lookup->area = sample.weight * fabsf(sgi_flat_area(corners) / sgi_flat_area(face->corners));
    if (!isfinite(lookup->surface.x + lookup->surface.y + lookup->area)) {
        *lookup = (sgi_realtime_lookup){0};
        return;
    }
    lookup->straddles = straddles(work, texel, center, lookup->center);
}

sgi_result sgi_detail_locate(const sgi_surfels *surfels, float share,
                             const sgi_realtime_lookup **lookups)
{
    sgi_baking *baking = surfels->baking;
    locating work = {baking, surfels, &surfels->coverage,
                     SGI_NEW(&baking->scratch, sgi_realtime_lookup, surfels->coverage.texel_count)};
    if (!work.lookups)
        return SGI_OUT_OF_MEMORY(baking->error);
    *lookups = work.lookups;
    return sgi_surfels_visit(surfels, share, locate, &work);
}
