/* Each face casts short rays up and down, from its middle and from near its corners. */
#include "bake/uv/stacks.h"

#include "bake/trace/tracer.h"

/* A face with less area, in texels, is asked at its middle alone. */
static const float SMALL_FACE = 1.0f / 16.0f;

typedef struct stacking {
    sgi_heap *heap;
    const sgi_uv_surface *surface;
    const sgi_charts *charts;
    float reach;
    SGI_ARRAY(uint32_t) pairs; /* of charts, one after the other */
    uint32_t last[2];          /* the latest pair, which the next face often repeats */
} stacking;

static bool look(stacking *work, const sgi_hit *from, float way)
{
    const sgi_tracer *tracer = work->surface->baking->tracer;
    sgi_hit_point point = sgi_tracer_point(tracer, from);
    vec3s direction = glms_vec3_scale(point.face_normal, way);
    vec3s origin = sgi_tracer_lift(tracer, point.position, direction);
    uint32_t chart = work->charts->of_face[from->triangle];
    sgi_hit hit;
    for (bool found = sgi_tracer_hit(tracer, origin, direction, work->reach, &hit); found;
         found = sgi_tracer_hit_next(tracer, origin, direction, work->reach, &hit)) {
        uint32_t other =
            hit.renderer == from->renderer ? work->charts->of_face[hit.triangle] : SGI_NONE;
        if (other == SGI_NONE || other == chart || hit.back != (way > 0.0f))
            continue;
        if (work->last[0] == chart && work->last[1] == other)
            continue;
        work->last[0] = chart;
        work->last[1] = other;
        if (!SGI_PUSH(work->heap, work->pairs, chart) || !SGI_PUSH(work->heap, work->pairs, other))
            return false;
    }
    return true;
}

bool sgi_stacks_find(sgi_heap *heap, const sgi_uv_surface *surface, const sgi_charts *charts,
                     uint32_t renderer, float reach, sgi_buckets *stacks)
{
    static const float places[][2] = {
        {1.0f / 3, 1.0f / 3}, {0.02f, 0.02f}, {0.96f, 0.02f}, {0.02f, 0.96f}};
    stacking work = {.heap = heap, .surface = surface, .charts = charts, .reach = reach};
    for (uint32_t f = 0; f < surface->face_count && charts->count > 1; f++) {
        if (sgi_uv_cancelled(surface, f))
            return false;
        size_t count = surface->areas[f] < SMALL_FACE ? 1 : SGI_COUNT_OF(places);
        for (size_t i = 0; i < count && charts->of_face[f] != SGI_NONE; i++) {
            sgi_hit from = {renderer, f, places[i][0], places[i][1], 0.0f, false};
            if (!look(&work, &from, 1.0f) || !look(&work, &from, -1.0f))
                return false;
        }
    }
    if (!sgi_buckets_fill(heap, stacks, charts->count, work.pairs.at, work.pairs.count))
        return false;
    for (uint32_t i = 0; i < work.pairs.count; i++)
        stacks->items[i] = work.pairs.at[stacks->items[i] ^ 1];
    return true;
}
