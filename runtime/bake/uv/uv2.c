/* The realtime streams: one for each mesh, scale, resolution and merge setting in use. */
#include "bake/density/grading.h"
#include "bake/uv/atlas.h"
#include "bake/uv/authored.h"
#include "bake/uv/curvature.h"
#include "bake/uv/merge.h"

/* Renderers share a stream when their lengths in texels agree this closely. */
#define SAME_SCALE 1e-3
/* Bounds the search for a stream to share among very many of nearly one size. */
enum { MOST_CANDIDATES = 256 };

/* A side of a chart takes the nearest whole number of texels. */
static const sgi_layout_rules layout_rules = {.slack = 0.5f};
/* Layouts end with their charts' own half texel, and need no more. */
static const sgi_atlas_rules atlas_rules = {"realtime_resolution", SGI_MAX_REALTIME_TEXELS, 0};

typedef struct stream {
    uint32_t renderer; /* the first that uses it */
    uint32_t previous; /* the stream of the same mesh that was made before, or SGI_NONE */
    sgi_metric metric;
    sgi_result result;
    const char *fault; /* of the mesh's TEXCOORD_2 */
    sgi_uv_source source;
    uint32_t charts;
    sgi_layout layout;
} stream;

typedef struct uv2_step {
    sgi_baking *baking;
    SGI_ARRAY(stream) streams;
    double *texels; /* of each renderer: what its area asks for */
    bool *two_sided;
} uv2_step;

static float density_of(const sgi_baking *baking, uint32_t renderer)
{
    float own = baking->level->renderers.at[renderer].realtime_resolution;
    return (own > 0.0f ? own : baking->level->settings.at->realtime_resolution) *
           sgi_realtime_octaves(baking, renderer).share;
}

static uint32_t find_stream(const uv2_step *step, uint32_t latest, const stream *wanted)
{
    const sgi_renderer *renderers = step->baking->level->renderers.at;
    for (uint32_t tried = 0; latest != SGI_NONE && tried < MOST_CANDIDATES; tried++) {
        const stream *s = &step->streams.at[latest];
        if (!renderers[s->renderer].keep_realtime_charts ==
                !renderers[wanted->renderer].keep_realtime_charts &&
            sgi_metric_agrees(&s->metric, &wanted->metric, SAME_SCALE))
            return latest;
        latest = s->previous;
    }
    return SGI_NONE;
}

/* Renderers go by size, so that a stream to share is among the last made for its mesh. */
static bool assign_streams(uv2_step *step)
{
    sgi_level *level = step->baking->level;
    sgi_heap *heap = &step->baking->scratch;
    uint64_t *order = SGI_NEW(heap, uint64_t, level->renderers.count);
    uint32_t *latest = SGI_NEW(heap, uint32_t, level->geometry.meshes.count);
    if (!order || !latest)
        return false;
    memset(latest, 0xff, level->geometry.meshes.count * sizeof *latest);
    uint32_t count = 0;
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        if (sgi_baking_poll(step->baking, 0) != SGI_OK)
            return false;
        if (!sgi_renderer_takes_texels(&level->renderers.at[r]))
            continue;
        sgi_metric metric = sgi_metric_of(level, r, density_of(step->baking, r));
        step->texels[r] = sgi_metric_area(&metric, &level->geometry, sgi_level_mesh_of(level, r),
                                          sgi_realtime_octaves(step->baking, r).of_face);
        order[count++] = sgi_rank((float)sqrt(sgi_metric_trace(&metric)), r);
    }
    sgi_ranks_sort(order, count);
    for (uint32_t i = 0; i < count; i++) {
        if (sgi_baking_poll(step->baking, i) != SGI_OK)
            return false;
        uint32_t r = sgi_rank_index(order[i]), mesh = level->renderers.at[r].mesh;
        stream wanted = {.renderer = r,
                         .previous = latest[mesh],
                         .metric = sgi_metric_of(level, r, density_of(step->baking, r))};
        uint32_t index = find_stream(step, latest[mesh], &wanted);
        if (index == SGI_NONE) {
            index = latest[mesh] = step->streams.count;
            if (!SGI_PUSH(heap, step->streams, wanted))
                return false;
        }
        level->lighting.at[r].uv2_stream = index;
    }
    return true;
}

static bool allocate_streams(const uv2_step *step)
{
    sgi_level *level = step->baking->level;
    if (!SGI_RESIZE(&level->heap, level->realtime.streams, step->streams.count))
        return false;
    size_t vertices = 0;
    for (uint32_t s = 0; s < step->streams.count; s++) {
        uint32_t count = sgi_level_mesh_of(level, step->streams.at[s].renderer)->vertex_count;
        level->realtime.streams.at[s] = (sgi_range){(uint32_t)vertices, count};
        vertices += count;
    }
    return SGI_RESIZE(&level->heap, level->realtime.uv2, vertices);
}

static bool read_input(const sgi_level *level, sgi_heap *heap, const sgi_uv_surface *surface,
                       stream *s, sgi_charts *charts)
{
    const sgi_geometry *geometry = &level->geometry;
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, s->renderer);
    if (mesh->uv2 != SGI_NONE) {
        s->source = SGI_UV_TEXCOORD_2;
        if (!sgi_charts_of_stream(heap, surface, geometry->uv2.at + mesh->uv2, charts) ||
            !sgi_authored_chart_fault(heap, surface, charts, &s->fault))
            return false;
        if (!s->fault)
            return true;
    }
    s->source = level->lighting.at[s->renderer].uv1_source;
    return sgi_charts_of_stream(heap, surface, geometry->uv1.at + mesh->uv1, charts);
}

/* A vertex of degenerate faces alone goes to a corner of some chart. */
static void write_stream(const sgi_uv_surface *surface, const sgi_charts *charts, sgi_float2 *uv2)
{
    bool first = true;
    for (uint32_t c = 0; c < 3 * surface->face_count; c++) {
        if (charts->of_face[c / 3] == SGI_NONE)
            continue;
        sgi_float2 uv = {{charts->corners[c].x, charts->corners[c].y}};
        for (uint32_t v = 0; first && v < surface->vertex_count; v++)
            uv2[v] = uv;
        first = false;
        uv2[sgi_corner_vertex(surface, c)] = uv;
    }
}

static sgi_result make_stream_on(const uv2_step *step, sgi_heap *heap, uint32_t index)
{
    sgi_level *level = step->baking->level;
    stream *s = &step->streams.at[index];
    sgi_uv_surface surface;
    sgi_charts charts;
    if (!sgi_uv_surface_build(step->baking, heap, sgi_level_mesh_of(level, s->renderer), &s->metric,
                              sgi_realtime_octaves(step->baking, s->renderer).of_face,
                              step->two_sided, &surface) ||
        !read_input(level, heap, &surface, s, &charts) ||
        !sgi_charts_to_texels(heap, &surface, &charts))
        return SGI_ERROR_MEMORY;
    if (!level->renderers.at[s->renderer].keep_realtime_charts)
        SGI_TRY(sgi_merge_charts(step->baking, heap, &surface, s->renderer,
                                 density_of(step->baking, s->renderer), layout_rules, &charts));
    if (!sgi_charts_follow_curves(heap, &surface, &charts))
        return SGI_ERROR_MEMORY;
    SGI_TRY(sgi_layout_charts(heap, &surface, layout_rules, &charts, &s->layout));
    s->charts = charts.count;
    write_stream(&surface, &charts,
                 level->realtime.uv2.at + level->realtime.streams.at[index].first);
    return SGI_OK;
}

static void make_stream(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    const uv2_step *step = context;
    sgi_heap heap;
    sgi_heap_init_like(&heap, &step->baking->scratch);
    step->streams.at[index].result = make_stream_on(step, &heap, index);
    sgi_heap_clear(&heap);
}

static sgi_result report(sgi_baking *baking, const stream *s)
{
    const char *name =
        sgi_level_name(baking->level, SGI_KIND_MESH, baking->level->renderers.at[s->renderer].mesh);
    if (s->result != SGI_OK)
        return sgi_layout_failure(baking, s->result, name);
    if (s->fault && s->previous == SGI_NONE)
        sgi_baking_say(baking, SGI_SEVERITY_WARNING,
                       "mesh '%s': TEXCOORD_2 %s, so realtime charts come from its baked layout",
                       name, s->fault);
    if (s->layout.reduced)
        sgi_baking_say(baking, SGI_SEVERITY_WARNING,
                       "mesh '%s' gets a lower realtime resolution, to fit %u texels a side", name,
                       SGI_MAX_IMAGE_SIZE);
    return SGI_OK;
}

static sgi_result place_renderers(const uv2_step *step)
{
    sgi_level *level = step->baking->level;
    sgi_atlas_request *requests =
        SGI_NEW(&step->baking->scratch, sgi_atlas_request, level->renderers.count);
    if (!requests)
        return SGI_OUT_OF_MEMORY(step->baking->error);
    for (uint32_t r = 0; r < level->renderers.count; r++) {
        if (!sgi_renderer_takes_texels(&level->renderers.at[r]))
            continue;
        sgi_renderer_lighting *lighting = &level->lighting.at[r];
        const stream *s = &step->streams.at[lighting->uv2_stream];
        lighting->uv2_source = s->source;
        lighting->realtime_charts = s->charts;
        if (step->texels[r] > 0.0)
            lighting->realtime_density =
                (float)(density_of(step->baking, r) * sqrt(s->layout.area / step->texels[r]));
        uint32_t first = level->realtime.streams.at[lighting->uv2_stream].first;
        requests[r] =
            (sgi_atlas_request){level->realtime.uv2.at + first, s->layout.size, lighting->realtime};
    }
    return sgi_atlas_build(step->baking, requests, &atlas_rules, &level->realtime.pages.raw);
}

sgi_result sgi_bake_uv2(sgi_baking *baking)
{
    uv2_step step = {.baking = baking,
                     .texels = SGI_NEW(&baking->scratch, double, baking->level->renderers.count),
                     .two_sided = sgi_two_sided_submeshes(&baking->scratch, baking->level)};
    if (!step.texels || !step.two_sided || !assign_streams(&step))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_atlas_admit(baking, step.texels, &atlas_rules));
    if (!allocate_streams(&step))
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_baking_run(baking, 0.9f, step.streams.count, make_stream, &step));
    for (uint32_t s = 0; s < step.streams.count; s++)
        SGI_TRY(report(baking, &step.streams.at[s]));
    return place_renderers(&step);
}
