/* Overlap is found by sampling the faces on a grid of bits, and the gaps between charts by
 * rasterising their footprints at the size that they would have. */
#include "bake/uv/authored.h"

#include "bake/uv/grid.h"

/* Exporters leave a few collapsed or overlapping slivers in good layouts. */
#define TOLERATED_SHARE 0.002
/* And round coordinates to just outside the unit square. */
#define TOLERATED_EXCESS 1e-3f
/* A layout is kept if its bounds hold at most this many times its area, or are small anyway. */
#define MOST_EMPTINESS 8.0
#define SMALL_LAYOUT 4096.0
/* Overlap is sampled: this many points across for each root of the face count, within limits. */
#define SAMPLES_PER_FACE_SIDE 16.0f
#define FEWEST_SAMPLES_ACROSS 32.0f
#define MOST_SAMPLES_ACROSS 4096.0f

typedef struct bounds {
    vec2s low, high;
} bounds;

static bounds bounds_of(const sgi_charts *charts, const uint32_t *faces, uint32_t count)
{
    bounds b = {charts->corners[3 * faces[0]], charts->corners[3 * faces[0]]};
    for (uint32_t i = 0; i < 3 * count; i++) {
        b.low = glms_vec2_minv(b.low, charts->corners[3 * faces[i / 3] + i % 3]);
        b.high = glms_vec2_maxv(b.high, charts->corners[3 * faces[i / 3] + i % 3]);
    }
    return b;
}

static void face_on_grid(const sgi_charts *charts, uint32_t face, vec2s low, vec2s scale,
                         vec2s corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = glms_vec2_mul(glms_vec2_sub(charts->corners[3 * face + i], low), scale);
}

/* Takes the samples inside a triangle, and counts those that were taken already. */
static void sample_triangle(sgi_grid *grid, const vec2s c[3], double *inside, double *twice)
{
    const float edge = 1e-2f; /* a sample on an edge belongs to neither side */
    float top = fminf(c[0].y, fminf(c[1].y, c[2].y)), bottom = fmaxf(c[0].y, fmaxf(c[1].y, c[2].y));
    for (uint32_t y = (uint32_t)ceilf(top + edge); (float)y < bottom - edge; y++) {
        float span[2];
        if (!sgi_triangle_span(c, (float)y, (float)y, span))
            continue;
        for (uint32_t x = (uint32_t)ceilf(span[0] + edge); (float)x < span[1] - edge; x++) {
            *inside += 1.0;
            *twice += sgi_grid_last_taken(grid, (sgi_run){x, y, 1}) != SGI_NONE;
            sgi_grid_take(grid, (sgi_run){x, y, 1});
        }
    }
}

/* The share of the flat area of these faces that lies on another of them. */
static bool overlap_share(sgi_heap *heap, sgi_grid *grid, const sgi_uv_surface *surface,
                          const sgi_charts *charts, const uint32_t *faces, uint32_t count,
                          double *share)
{
    bounds b = bounds_of(charts, faces, count);
    vec2s size = glms_vec2_sub(b.high, b.low);
    float across = glm_clamp(SAMPLES_PER_FACE_SIDE * sqrtf((float)count), FEWEST_SAMPLES_ACROSS,
                             MOST_SAMPLES_ACROSS);
    *share = 0.0;
    if (!(size.x > 1e-20f && size.y > 1e-20f))
        return true;
    if (!sgi_grid_reset(heap, grid, (uint32_t)across + 2, (uint32_t)across + 2))
        return false;
    double inside = 0.0, twice = 0.0;
    for (uint32_t i = 0; i < count && twice <= across * across; i++) {
        if (sgi_uv_cancelled(surface, i))
            return false;
        vec2s corners[3];
        face_on_grid(charts, faces[i], b.low, (vec2s){{across / size.x, across / size.y}}, corners);
        if (sgi_face_is_distinct(surface, faces[i]))
            sample_triangle(grid, corners, &inside, &twice);
    }
    *share = twice / fmax(inside, 1.0);
    return true;
}

static const char *area_fault(const sgi_uv_surface *surface, const sgi_charts *charts)
{
    double area = 0.0, collapsed = 0.0;
    for (uint32_t f = 0; f < surface->face_count; f++) {
        area += surface->areas[f];
        collapsed += sgi_flat_area(charts->corners + 3 * f) == 0.0f ? surface->areas[f] : 0.0f;
    }
    if (collapsed <= TOLERATED_SHARE * area)
        return NULL;
    return collapsed == area ? "is all zero, or has no area" : "gives some faces no area";
}

bool sgi_authored_chart_fault(sgi_heap *heap, const sgi_uv_surface *surface,
                              const sgi_charts *charts, const char **fault)
{
    sgi_buckets faces;
    sgi_grid grid = {0};
    *fault = area_fault(surface, charts);
    if (!sgi_buckets_fill(heap, &faces, charts->count, charts->of_face, surface->face_count))
        return false;
    for (uint32_t c = 0; c < charts->count && !*fault; c++) {
        const uint32_t *members = sgi_bucket_items(&faces, c);
        double share, area = 0.0;
        if (!overlap_share(heap, &grid, surface, charts, members, sgi_bucket_size(&faces, c),
                           &share))
            return false;
        for (uint32_t i = 0; i < sgi_bucket_size(&faces, c); i++)
            area += surface->areas[members[i]];
        /* A sliver is a small share of its chart, or less than a texel. */
        if (share > TOLERATED_SHARE && share * area > 1.0)
            *fault = "has a chart that overlaps itself";
    }
    return true;
}

bool sgi_authored_layout_fault(sgi_heap *heap, const sgi_uv_surface *surface,
                               const sgi_charts *charts, const char **fault)
{
    sgi_buckets faces;
    *fault = area_fault(surface, charts);
    if (*fault || charts->count == 0)
        return true;
    if (!sgi_buckets_fill(heap, &faces, charts->count, charts->of_face, surface->face_count))
        return false;
    uint32_t count = faces.starts[charts->count];
    bounds b = bounds_of(charts, faces.items, count);
    if (fminf(b.low.x, b.low.y) < -TOLERATED_EXCESS ||
        fmaxf(b.high.x, b.high.y) > 1.0f + TOLERATED_EXCESS) {
        *fault = "tiles, or leaves the range 0 to 1";
        return true;
    }
    sgi_grid grid = {0};
    double share;
    if (!overlap_share(heap, &grid, surface, charts, faces.items, count, &share))
        return false;
    *fault = share > TOLERATED_SHARE ? "has overlapping faces" : NULL;
    /* Packing parts charts that overlap a little, but cannot help one that lies on itself. */
    return *fault || sgi_authored_chart_fault(heap, surface, charts, fault);
}

/* Whether charts are two texels apart, wherever the texel grid lies. */
static bool charts_are_apart(const sgi_uv_surface *surface, sgi_grid *grid,
                             const sgi_charts *charts, const sgi_buckets *faces, vec2s low,
                             vec2s size)
{
    const sgi_footprint footprint = {.slop = SGI_CHART_INSET, .spread = 1};
    vec2s corners[3];
    for (uint32_t c = 0; c < charts->count; c++) {
        for (uint32_t i = faces->starts[c]; i < faces->starts[c + 1]; i++) {
            if (sgi_uv_cancelled(surface, i))
                return false;
            face_on_grid(charts, faces->items[i], low, size, corners);
            if (!sgi_footprint_is_free(grid, footprint, corners))
                return false;
        }
        for (uint32_t i = faces->starts[c]; i < faces->starts[c + 1]; i++) {
            if (sgi_uv_cancelled(surface, i))
                return false;
            face_on_grid(charts, faces->items[i], low, size, corners);
            sgi_footprint_take(grid, footprint, corners);
        }
    }
    return true;
}

bool sgi_authored_size(sgi_heap *heap, const sgi_uv_surface *surface, const sgi_charts *charts,
                       sgi_layout *layout, bool *fits)
{
    static const float enlargements[] = {1.0f, 1.2f, 1.5f};
    sgi_chart_scale scale = {0};
    for (uint32_t f = 0; f < surface->face_count; f++)
        if (charts->of_face[f] != SGI_NONE)
            sgi_chart_scale_add(&scale, surface, f, charts->corners + 3 * f);
    *layout = (sgi_layout){.size = {{1.0f, 1.0f}}};
    *fits = charts->count == 0;
    if (!(scale.uu > 0.0 && scale.vv > 0.0))
        return true;
    sgi_buckets faces;
    if (!sgi_buckets_fill(heap, &faces, charts->count, charts->of_face, surface->face_count))
        return false;
    bounds b = bounds_of(charts, faces.items, faces.starts[charts->count]);
    double side = sqrt(scale.area / scale.flat_area), aspect = sqrt(sqrt(scale.uu / scale.vv));
    *layout = (sgi_layout){{{(float)(side * aspect), (float)(side / aspect)}}, scale.area, false};
    sgi_grid grid = {0};
    for (size_t i = 0; i < SGI_COUNT_OF(enlargements) && !*fits; i++) {
        vec2s size = glms_vec2_scale(layout->size, enlargements[i]);
        vec2s used = glms_vec2_mul(glms_vec2_sub(b.high, b.low), size);
        if (!(fmaxf(used.x, used.y) < SGI_MAX_LAYOUT_SIZE) ||
            (double)used.x * used.y > MOST_EMPTINESS * scale.area + SMALL_LAYOUT)
            break;
        if (!sgi_grid_reset(heap, &grid, (uint32_t)used.x + 3, (uint32_t)used.y + 3))
            return false;
        *fits = charts_are_apart(surface, &grid, charts, &faces, b.low, size);
        if (*fits)
            *layout = (sgi_layout){size, scale.area * enlargements[i] * enlargements[i], false};
    }
    return true;
}
