/* Each baked texel gets a shift, which keeps the realtime lookup on its side of any wall, and a
 * gain: its own openness over the openness that the lookup averages. */
#include "detail/detail.h"

#include "level/texel.h"
#include "transport/sites.h"

/* Baked texels must be this much finer than realtime ones to add anything. */
#define LEAST_REFINEMENT 1.5f
/* Added to both sides of the gain's ratio, so that it stays tame deep in a crevice. */
#define LEAST_OPENNESS 0.02f
/* In realtime texels: faces that place a texel's centre further apart are of different charts. */
#define SAME_CHART 1.0f

enum { TEXELS_PER_JOB = 1024 };

typedef struct pass {
    const sgi_detailing *work;
    sgi_detail_fn *function;
} pass;

static void run_pass(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const pass *p = context;
    uint32_t end = SGI_MIN((index + 1) * TEXELS_PER_JOB, p->work->coverage.texel_count);
    for (uint32_t texel = index * TEXELS_PER_JOB; texel < end; texel++)
        if (p->work->texels[texel].page)
            p->function(p->work, texel);
}

sgi_result sgi_detail_pass(sgi_detailing *work, float share, sgi_detail_fn *function)
{
    return sgi_baking_run(work->baking, share, work->coverage.texel_count / TEXELS_PER_JOB + 1,
                          run_pass, &(pass){work, function});
}

const sgi_detail_texel *sgi_detail_neighbor(const sgi_detailing *work, uint32_t texel, int dx,
                                            int dy)
{
    uint32_t other = sgi_coverage_neighbor(&work->coverage, texel, dx, dy);
    return other != SGI_NONE && work->texels[other].page ? &work->texels[other] : NULL;
}

sgi_detail_taps sgi_detail_taps_at(const sgi_page *page, vec2s lookup)
{
    sgi_detail_taps taps = {
        .first = {{glm_clamp(floorf(lookup.x), 0.0f, (float)page->width - 2.0f),
                   glm_clamp(floorf(lookup.y), 0.0f, (float)page->height - 2.0f)}}};
    vec2s at = glms_vec2_clamp(glms_vec2_sub(lookup, taps.first), 0.0f, 1.0f);
    for (uint32_t i = 0; i < 4; i++) {
        taps.texels[i] = page->first_texel + ((uint32_t)taps.first.y + (i >> 1)) * page->width +
                         (uint32_t)taps.first.x + (i & 1);
        taps.weights[i] = (i & 1 ? at.x : 1.0f - at.x) * (i & 2 ? at.y : 1.0f - at.y);
    }
    return taps;
}

static const sgi_placement *realtime_side(const sgi_level *level, const sgi_atlas_face *face)
{
    return sgi_placement_of(level->lighting.at[face->renderer].realtime, face->back);
}

/* Takes a point of the baked page through a face, or its continuation, to the realtime page.
 * `ratio` receives the area that one texel becomes. */
static vec2s to_realtime(const sgi_level *level, const sgi_atlas_face *face, vec2s point,
                         float *ratio)
{
    const sgi_placement *side = realtime_side(level, face);
    const sgi_page *page = &level->realtime.pages.at[side->lightmap];
    const float *uv2 = sgi_level_renderer_uv2(level, face->renderer);
    uint32_t triangle = sgi_level_mesh_of(level, face->renderer)->triangles.first + face->triangle;
    vec2s to[3];
    for (int i = 0; i < 3; i++) {
        const float *uv = uv2 + 2 * (size_t)level->geometry.triangles.at[triangle].v[i];
        to[i] = (vec2s){{(uv[0] * side->scale[0] + side->offset[0]) * (float)page->width - 0.5f,
                         (uv[1] * side->scale[1] + side->offset[1]) * (float)page->height - 0.5f}};
    }
    vec2s a = glms_vec2_sub(face->corners[1], face->corners[0]),
          first = glms_vec2_sub(to[1], to[0]);
    vec2s b = glms_vec2_sub(face->corners[2], face->corners[0]),
          second = glms_vec2_sub(to[2], to[0]);
    vec2s offset = glms_vec2_sub(point, face->corners[0]);
    float twice_area = glms_vec2_cross(a, b);
    *ratio = fabsf(glms_vec2_cross(first, second) / twice_area);
    return glms_vec2_add(
        to[0], glms_vec2_add(glms_vec2_scale(first, glms_vec2_cross(offset, b) / twice_area),
                             glms_vec2_scale(second, glms_vec2_cross(a, offset) / twice_area)));
}

static void locate(const sgi_detailing *work, uint32_t texel)
{
    const sgi_level *level = work->baking->level;
    const sgi_coverage *coverage = &work->coverage;
    sgi_detail_texel *t = &work->texels[texel];
    sgi_texel_sample sample;
    t->page = NULL;
    if (!sgi_coverage_nearest(coverage, texel, glms_vec2_zero(), &sample))
        return;
    const sgi_atlas_face *face = &coverage->faces.at[sample.face];
    const sgi_renderer_lighting *lighting = &level->lighting.at[face->renderer];
    sgi_texel_place place = sgi_coverage_place(coverage, texel);
    if (place.page->external ||
        lighting->baked_density <= LEAST_REFINEMENT * lighting->realtime_density)
        return;
    sgi_hit_point point = sgi_tracer_point(work->baking->tracer, &sample.hit);
    vec2s center = {{(float)place.x, (float)place.y}};
    float ratio;
    *t = (sgi_detail_texel){
        .page = &level->realtime.pages.at[realtime_side(level, face)->lightmap],
        .position = sgi_tracer_lift(work->baking->tracer, point.position, point.face_normal),
        .face_normal = point.face_normal,
        .normal = point.normal,
        .size = 1.0f / lighting->realtime_density,
        .lookup = to_realtime(level, face, glms_vec2_add(center, sample.offset), &ratio)};
    t->center = to_realtime(level, face, center, &ratio);
    t->weight = ratio * fmaxf(1.0f - 1.5f * glms_vec2_norm(sample.offset), 0.1f) + 1e-6f;
    for (uint32_t i = coverage->starts[texel]; i < coverage->starts[texel + 1] && !t->straddles;
         i++) {
        vec2s other = to_realtime(level, &coverage->faces.at[coverage->lists[i]], center, &ratio);
        t->straddles = !(glms_vec2_distance(other, t->center) < SAME_CHART);
    }
}

/* The mean openness of the baked texels that read each realtime texel. */
static float *average_openness(const sgi_detailing *work)
{
    const sgi_realtime_layout *realtime = &work->baking->level->realtime;
    uint32_t count = sgi_pages_texels(realtime->pages.at, realtime->pages.count);
    float *sums = SGI_NEW(&work->baking->scratch, float, count);
    float *weights = SGI_NEW(&work->baking->scratch, float, count);
    if (!sums || !weights)
        return NULL;
    for (uint32_t texel = 0; texel < work->coverage.texel_count; texel++) {
        const sgi_detail_texel *t = &work->texels[texel];
        if (!t->page)
            continue;
        sgi_detail_taps taps = sgi_detail_taps_at(t->page, t->target);
        for (int i = 0; i < 4; i++) {
            float weight = taps.weights[i] * t->weight * (t->buried ? 1e-3f : 1.0f);
            sums[taps.texels[i]] += weight * t->openness;
            weights[taps.texels[i]] += weight;
        }
    }
    for (uint32_t texel = 0; texel < count; texel++)
        sums[texel] = weights[texel] > 0.0f ? sums[texel] / weights[texel] : 1.0f;
    return sums;
}

static bool is_shifted(const sgi_detail_texel *t)
{
    return t && !glms_vec2_eqv(t->target, t->lookup);
}

/* Where any of them moves, all the texels of a lookup lead it to their targets, even those whose
 * centres are off the surface. It then stays between the targets, and so on the chart. */
static vec2s shift_of(const sgi_detailing *work, uint32_t texel)
{
    const sgi_detail_texel *t = &work->texels[texel];
    for (int i = 0; i < 9 && !t->straddles; i++)
        if (is_shifted(sgi_detail_neighbor(work, texel, i % 3 - 1, i / 3 - 1)))
            return glms_vec2_sub(t->target, t->center);
    return glms_vec2_zero();
}

static void pack(const sgi_detailing *work, uint32_t texel)
{
    const sgi_detail_texel *t = &work->texels[texel];
    const float *averages = work->context;
    sgi_detail_taps taps = sgi_detail_taps_at(t->page, t->target);
    float average = 0.0f;
    for (int i = 0; i < 4; i++)
        average += taps.weights[i] * averages[taps.texels[i]];
    float gain = (t->openness + LEAST_OPENNESS) / (average + LEAST_OPENNESS);
    vec2s shift = glms_vec2_scale(shift_of(work, texel), SGI_DETAIL_SHIFT_UNIT);
    work->baking->level->baked.detail.at[texel] =
        sgi_signed_byte_pack(shift.x) | sgi_signed_byte_pack(shift.y) << 8 |
        (uint32_t)lrintf(fminf(gain * SGI_DETAIL_GAIN_UNIT, 255.0f)) << 16;
}

sgi_result sgi_bake_realtime_detail(sgi_baking *baking)
{
    sgi_level *level = baking->level;
    sgi_detailing work = {.baking = baking};
    SGI_TRY(sgi_coverage_build(&work.coverage, baking, SGI_ATLAS_BAKED, &baking->scratch));
    uint32_t count = work.coverage.texel_count;
    work.texels = SGI_NEW(&baking->scratch, sgi_detail_texel, count);
    if (!work.texels || !SGI_RESIZE(&level->heap, level->baked.detail, count))
        return SGI_OUT_OF_MEMORY(baking->error);
    for (uint32_t texel = 0; texel < count; texel++) {
        level->baked.detail.at[texel] = SGI_DETAIL_NEUTRAL;
        work.texels[texel].page = level->realtime.pages.at;
    }
    SGI_TRY(sgi_detail_pass(&work, 0.1f, locate));
    SGI_TRY(sgi_detail_measure_openness(&work, 0.7f));
    SGI_TRY(sgi_detail_pass(&work, 0.15f, sgi_detail_avoid_walls));
    work.context = average_openness(&work);
    if (!work.context)
        return SGI_OUT_OF_MEMORY(baking->error);
    return sgi_detail_pass(&work, 0.05f, pack);
}
