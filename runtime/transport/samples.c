/* Samples: evenly spaced patches of cells that have one material, face one way, and lie on one side
 * of any wall. */
#include "transport/precompute.h"
#include "uv/keys.h"

/* Poisson-disc thinning leaves about one point for each square of this many radii. */
static const float SPACING_PER_RADIUS = 1.1f;
/* Cells of one sample turn at most about 65 degrees from its first. */
static const float LEAST_ALIGNMENT = 0.42f;
/* Emissive materials that cover less of the level than this get rays aimed at them. */
static const double SMALL_EMITTER = 0.05;

enum { MAX_SAMPLES = 15 << 20 };

static uint32_t grade_cell(const void *context, uint32_t id)
{
    const sgi_cell *cell = &((const sgi_precompute *)context)->cells.at[id];
    return cell->crossed || !cell->solid;
}

static float cell_radius(const void *context, uint32_t id)
{
    const sgi_precompute *work = context;
    return work->spacings[work->cells.at[id].renderer] / SPACING_PER_RADIUS;
}

static bool accepts_cell(const void *context, uint32_t leader, uint32_t id)
{
    const sgi_precompute *work = context;
    const sgi_cell *a = &work->cells.at[leader], *b = &work->cells.at[id];
    return a->slot == b->slot && glms_vec3_dot(a->face_normal, b->face_normal) > LEAST_ALIGNMENT &&
           sgi_same_side(work->tracer, a->position, a->face_normal, b->position, b->face_normal);
}

/* Fills `cell_samples` with the leading cell of each. */
static sgi_result thin_cells(sgi_precompute *work, float share)
{
    sgi_point_tree tree = {0};
    work->cell_samples = SGI_NEW(work->heap, uint32_t, work->cells.count);
    if (!work->cell_samples || !SGI_RESIZE(work->heap, tree.points, work->cells.count))
        return SGI_OUT_OF_MEMORY(work->baking->error);
    for (uint32_t i = 0; i < work->cells.count; i++)
        tree.points.at[i] = (sgi_point){work->cells.at[i].position, i};
    SGI_TRY(sgi_point_tree_build(&tree, work->baking));
    sgi_thinning thinning = {work, 2, grade_cell, cell_radius, accepts_cell};
    SGI_TRY(sgi_points_thin(&tree, &thinning, work->baking, share, work->cell_samples));
    sgi_array_free(work->heap, &tree.points.raw);
    sgi_free(work->heap, tree.splits);
    return SGI_OK;
}

/* A cell that a mask has cut away still takes the hits on what is left of it. */
static float weight_of(const sgi_cell *cell)
{
    return cell->solid ? cell->area : 1e-3f * cell->area;
}

static uint32_t middle_cell(const sgi_precompute *work, const uint32_t *cells, uint32_t count,
                            vec3s center, vec3s normal)
{
    uint32_t best = cells[0];
    float least = INFINITY, spacing = work->spacings[work->cells.at[best].renderer];
    for (uint32_t i = 0; i < count; i++) {
        const sgi_cell *cell = &work->cells.at[cells[i]];
        float cost = glms_vec3_distance2(cell->position, center) / (spacing * spacing) -
                     glms_vec3_dot(cell->face_normal, normal) + (cell->solid ? 0.0f : 1.0f);
        if (cost < least) {
            least = cost;
            best = cells[i];
        }
    }
    return best;
}

static float glow_of(const sgi_precompute *work, const sgi_cell *cell, vec3s tint)
{
    if (work->level->renderers.at[cell->renderer].emission_mode != SGI_MODE_REALTIME)
        return 0.0f;
    return sgi_luminance(
        glms_vec3_mul(tint, sgi_v3(sgi_level_slot_material(work->level, cell->slot)->emission)));
}

static sgi_sample average_cells(const sgi_precompute *work, const uint32_t *cells, uint32_t count)
{
    sgi_sample sample = {.site = SGI_NONE};
    vec3s center = glms_vec3_zero();
    float total = FLT_MIN;
    for (uint32_t i = 0; i < count; i++) {
        const sgi_cell *cell = &work->cells.at[cells[i]];
        sgi_hit hit = sgi_cell_point(work, cells[i], (vec2s){{0.5f, 0.5f}});
        sgi_hit_tint tint = sgi_tracer_tint(work->tracer, &hit);
        total += weight_of(cell);
        float share = i ? weight_of(cell) / total : 1.0f;
        center = glms_vec3_lerp(center, cell->position, share);
        sample.normal = glms_vec3_lerp(sample.normal, cell->face_normal, share);
        sample.albedo = glms_vec3_lerp(sample.albedo, tint.albedo, share);
        sample.emission = glms_vec3_lerp(sample.emission, tint.emission, share);
        sample.area += cell->area;
    }
    sample.cell = middle_cell(work, cells, count, center, sample.normal);
    sample.glow = glow_of(work, &work->cells.at[sample.cell], sample.emission);
    return sample;
}

typedef struct averaging {
    sgi_precompute *work;
    sgi_buckets members; /* of each leading cell */
} averaging;

enum { SAMPLES_PER_JOB = 512 };

static void average_job(void *context, uint32_t job, uint32_t worker)
{
    (void)worker;
    const averaging *self = context;
    sgi_precompute *work = self->work;
    uint32_t end = SGI_MIN((job + 1) * SAMPLES_PER_JOB, work->samples.count);
    for (uint32_t s = job * SAMPLES_PER_JOB; s < end; s++) {
        const uint32_t *cells = sgi_bucket_items(&self->members, work->samples.at[s].cell);
        uint32_t count = sgi_bucket_size(&self->members, work->samples.at[s].cell);
        work->samples.at[s] = average_cells(work, cells, count);
        for (uint32_t i = 0; i < count; i++)
            work->cell_samples[cells[i]] =
                s | (work->cells.at[cells[i]].crossed ? SGI_CELL_CROSSED : 0);
    }
}

static sgi_result average_samples(sgi_precompute *work, float share)
{
    sgi_error *error = work->baking->error;
    averaging self = {.work = work};
    if (!sgi_buckets_fill(work->heap, &self.members, work->cells.count, work->cell_samples,
                          work->cells.count))
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < work->cells.count; i++)
        if (work->cell_samples[i] == i &&
            !SGI_PUSH(work->heap, work->samples, (sgi_sample){.cell = i}))
            return SGI_OUT_OF_MEMORY(error);
    SGI_REQUIRE(work->samples.count <= MAX_SAMPLES, SGI_ERROR_LIMIT,
                "the surfaces are too intricate for realtime GI: lower realtime_resolution");
    SGI_TRY(sgi_baking_run(work->baking, share,
                           (work->samples.count + SAMPLES_PER_JOB - 1) / SAMPLES_PER_JOB,
                           average_job, &self));
    sgi_free(work->heap, self.members.starts);
    sgi_free(work->heap, self.members.items);
    return SGI_OK;
}

static bool list_aimed_cells(sgi_precompute *work)
{
    double *glowing = SGI_NEW(work->heap, double, work->level->appearance.slots.count);
    double total = 0.0, aimed = 0.0;
    if (!glowing)
        return false;
    for (uint32_t s = 0; s < work->samples.count; s++) {
        total += work->samples.at[s].area;
        if (work->samples.at[s].glow > 0.0f)
            glowing[sgi_sample_cell(work, s)->slot] += work->samples.at[s].area;
    }
    for (uint32_t i = 0; i < work->cells.count; i++) {
        const sgi_cell *cell = &work->cells.at[i];
        sgi_sample *sample = &work->samples.at[work->cell_samples[i] & ~SGI_CELL_CROSSED];
        sample->is_aimed = sample->glow > 0.0f && glowing[cell->slot] < SMALL_EMITTER * total;
        if (!sample->is_aimed)
            continue;
        aimed += cell->area;
        if (!SGI_PUSH(work->heap, work->aimed_cells, i) ||
            !SGI_PUSH(work->heap, work->aimed_areas, aimed))
            return false;
    }
    return true;
}

sgi_result sgi_make_samples(sgi_precompute *work, float share)
{
    SGI_TRY(thin_cells(work, 0.8f * share));
    SGI_TRY(average_samples(work, 0.2f * share));
    if (!list_aimed_cells(work) ||
        !SGI_RESIZE(work->heap, work->sample_tree.points, work->samples.count))
        return SGI_OUT_OF_MEMORY(work->baking->error);
    for (uint32_t s = 0; s < work->samples.count; s++)
        work->sample_tree.points.at[s] = (sgi_point){sgi_sample_cell(work, s)->position, s};
    return sgi_point_tree_build(&work->sample_tree, work->baking);
}
