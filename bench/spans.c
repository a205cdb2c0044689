/* Times the calls that an engine's own rasteriser makes for each pixel, on one thread. The points
 * lie on a level's lightmapped triangles: in rows of neighbours, as a rasteriser gives them, and
 * scattered over each renderer. Usage: spans LEVEL.sgi */
#include "base/maths.h"
#include "base/random.h"
#include "bench/bench.h"

#include <softgi/spans.h>
#include <time.h>

enum { SPAN = 256, SPANS = 64, ROW = 32, ROUNDS = 51 };

typedef struct pixels {
    uint32_t renderer;
    float uv1[2][SPAN], uv2[2][SPAN], normal[3][SPAN];
    sgi_surface_point points[SPAN];
} pixels;

typedef enum call { LIGHTMAPS, IRRADIANCE, PROBE, POINTS } call;

static float blend(const float *uvs, const uint32_t *vertices, vec3s weights, uint32_t c)
{
    return uvs ? glms_vec3_dot(weights, (vec3s){{uvs[2 * vertices[0] + c], uvs[2 * vertices[1] + c],
                                                 uvs[2 * vertices[2] + c]}})
               : 0.0f;
}

static uint32_t below(sgi_random *random, uint32_t count)
{
    return SGI_MIN((uint32_t)sgi_random_between(random, 0.0f, (float)count), count - 1);
}

/* Each `row` points cross one triangle. */
static void fill(const sgi_level *level, uint32_t row, sgi_random *random, pixels *p)
{
    sgi_renderer renderer = {.struct_size = sizeof renderer};
    sgi_mesh mesh = {.struct_size = sizeof mesh};
    do
        p->renderer = below(random, sgi_level_count(level, SGI_KIND_RENDERER));
    while (!sgi_level_renderer_uv2(level, p->renderer));
    sgi_level_get_renderer(level, p->renderer, &renderer);
    sgi_level_get_mesh(level, renderer.mesh, &mesh);
    const uint32_t *vertices = mesh.indices;
    for (uint32_t i = 0; i < SPAN; i++) {
        if (i % row == 0)
            vertices = (const uint32_t *)mesh.indices + 3 * below(random, mesh.triangle_count);
        float along = 0.7f * (float)(i % ROW) / ROW;
        vec3s weights = {{along, 0.7f - along, 0.3f}};
        sgi_surface_point *point = &p->points[i];
        *point = (sgi_surface_point){.renderer = p->renderer, .normal = {0.6f, 0.8f, 0.0f}};
        for (uint32_t c = 0; c < 2; c++) {
            p->uv1[c][i] = point->uv1[c] = blend(mesh.uv1.data, vertices, weights, c);
            p->uv2[c][i] = point->uv2[c] =
                blend(sgi_level_renderer_uv2(level, p->renderer), vertices, weights, c);
            p->normal[c][i] = point->normal[c];
        }
    }
}

static void light(const sgi_runtime *runtime, const pixels *p, call kind, uint32_t length)
{
    static float out[10][SPAN];
    static sgi_surface_light lights[SPAN];
    static const sgi_probe probe = {.sh = {{1.0f, 0.1f, 0.2f}}};
    for (uint32_t i = 0; i < SPAN; i += length) {
        sgi_span span = {
            .struct_size = sizeof span,
            .count = length,
            .renderer = p->renderer,
            .uv1 = {p->uv1[0] + i, p->uv1[1] + i},
            .uv2 = {p->uv2[0] + i, p->uv2[1] + i},
            .normal = {p->normal[0] + i, p->normal[1] + i, p->normal[2] + i},
            .irradiance = {out[0], out[1], out[2]},
            .direction = {kind == IRRADIANCE ? NULL : out[3], out[4], out[5]},
            .shadowmask = {kind == IRRADIANCE ? NULL : out[6], out[7], out[8], out[9]}};
        if (kind == POINTS)
            sgi_lightmap_sample(runtime, p->points + i, length, lights);
        else if (kind == PROBE)
            sgi_span_evaluate_probe(runtime, &probe, &span);
        else
            sgi_span_sample_lightmaps(runtime, &span);
    }
}

/* The median, in nanoseconds of processor time a pixel. */
static double measure(const sgi_runtime *runtime, const pixels *all, call kind, uint32_t length)
{
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        clock_t start = clock();
        for (int i = 0; i < SPANS; i++)
            light(runtime, &all[i], kind, length);
        times[round] = 1e9 * (double)(clock() - start) / CLOCKS_PER_SEC / (SPANS * SPAN);
    }
    return bench_percentile(times, ROUNDS, 0.5);
}

static void report(const sgi_level *level, sgi_isa isa)
{
    static pixels rows[SPANS], scattered[SPANS];
    sgi_runtime *runtime;
    if (sgi_runtime_create(level, &(sgi_host){sizeof(sgi_host), .max_isa = isa}, &runtime, NULL))
        return;
    sgi_runtime_update(runtime);
    sgi_random random = {1};
    for (int i = 0; i < SPANS; i++) {
        fill(level, ROW, &random, &rows[i]);
        fill(level, 1, &random, &scattered[i]);
    }
    printf("%-7s %9.1f %9.1f %9.1f %10.1f %9.1f %9.1f %9.1f\n", sgi_isa_name(isa),
           measure(runtime, rows, LIGHTMAPS, SPAN), measure(runtime, rows, LIGHTMAPS, 16),
           measure(runtime, scattered, LIGHTMAPS, SPAN), measure(runtime, rows, IRRADIANCE, SPAN),
           measure(runtime, rows, PROBE, SPAN), measure(runtime, rows, POINTS, SPAN),
           measure(runtime, rows, POINTS, 1));
    sgi_runtime_destroy(runtime);
}

int main(int count, char **arguments)
{
    sgi_error error = {.code = SGI_ERROR_ARGUMENT,
                       .message = "usage: spans LEVEL.sgi, of a level with realtime lightmaps"};
    sgi_level *level = NULL;
    if (count != 2 || sgi_level_load(arguments[1], NULL, &level, &error) != SGI_OK ||
        !sgi_level_count(level, SGI_KIND_REALTIME_LIGHTMAP)) {
        sgi_level_destroy(level);
        return cli_report(&error);
    }
    printf("ns/px   lightmaps  16 a call scattered irradiance     probe    points one point\n");
    for (sgi_isa isa = SGI_ISA_BASELINE; isa <= sgi_isa_select(SGI_ISA_BEST); isa++)
        report(level, isa);
    sgi_level_destroy(level);
    return STATUS_DONE;
}
