/* A texel whose footprint a wall splits holds its darker side, so that a plain bilinear lookup
 * never leaks. That would leave a dark line on the bright side. So each cell with such a corner is
 * divided along the walls, and each part reads copies of the nearest texels on its own side.
 *
 * A part grows from a seed on the cell's rim. It starts as the whole cell, and is clipped by the
 * plane of each face that a ray meets on the way to one of its corners or along one of its edges.
 * What no part takes keeps the page's texels. */
#include "bake/lightmap/cuts.h"

#include "bake/lightmap/imaging.h"
#include "bake/surface/burial.h"

/* In texels. Seeds and edges keep this far inside a part, and rays to its corners go as far past.
 */
static const float MARGIN = 1.0f / 64.0f;

/* A square that two lines clip has six corners. Sources lie in a window of 4 by 4 texels. */
enum { LINES = 2, MOST_CORNERS = 4 + LINES, SEEDS = 16, WINDOW = 4, ROWS_PER_JOB = 4 };

typedef struct planned_cut {
    sgi_cell_cut cut;
    uint32_t sources[4];
} planned_cut;

typedef SGI_ARRAY(planned_cut) planned_cuts;

typedef struct cutting {
    const sgi_surfels *surfels;
    const sgi_page *page;
    planned_cuts *runs; /* one a job, so that their order is fixed */
    atomic_bool out_of_memory;
} cutting;

/* A convex part of a cell, in the plane of its seed. */
typedef struct cell_part {
    sgi_surfel seed;
    vec2s at; /* of the seed, in the cell */
    vec3s steps[2];
    vec2s corners[MOST_CORNERS];
    int corner_count, line_count;
    float lines[LINES][3];
} cell_part;

static float height_over(const float line[3], vec2s point)
{
    return line[0] * point.x + line[1] * point.y + line[2];
}

static vec3s in_world(const cell_part *part, vec2s point)
{
    vec3s along = sgi_v3_madd(sgi_surfel_skim(&part->seed), part->steps[0], point.x - part->at.x);
    return sgi_v3_madd(along, part->steps[1], point.y - part->at.y);
}

/* A corner, moved `distance` toward the seed. */
static vec3s corner_in_world(const cell_part *part, int index, float distance)
{
    vec2s corner = part->corners[index % part->corner_count];
    float length = glms_vec2_distance(corner, part->at);
    return in_world(part, glms_vec2_lerp(corner, part->at, glm_min(distance / length, 1.0f)));
}

static void clip(cell_part *part, const float line[3])
{
    vec2s kept[MOST_CORNERS];
    int count = 0;
    for (int i = 0; i < part->corner_count; i++) {
        vec2s a = part->corners[i], b = part->corners[(i + 1) % part->corner_count];
        float from = height_over(line, a), to = height_over(line, b);
        if (from >= 0.0f && count < MOST_CORNERS)
            kept[count++] = a;
        if (from * to < 0.0f && count < MOST_CORNERS)
            kept[count++] = glms_vec2_lerp(a, b, from / (from - to));
    }
    memcpy(part->corners, kept, (size_t)count * sizeof *kept);
    part->corner_count = count;
    memcpy(part->lines[part->line_count++], line, sizeof *part->lines);
}

typedef enum finding { NOTHING_NEW, CLIPPED, NO_PART } finding;

/* Looks from the seed to a point, and clips the part by what is in the way. */
static finding look(const sgi_tracer *tracer, cell_part *part, vec3s to)
{
    sgi_hit hit;
    sgi_sight sight = sgi_look_to(tracer, sgi_surfel_skim(&part->seed), to, &hit);
    if (sight != SGI_SEES_OUTSIDE)
        return sight == SGI_SEES_NOTHING ? NOTHING_NEW : NO_PART;
    sgi_hit_point wall = sgi_tracer_point(tracer, &hit);
    vec2s normal = {{glms_vec3_dot(wall.face_normal, part->steps[0]),
                     glms_vec3_dot(wall.face_normal, part->steps[1])}};
    float length = glms_vec2_norm(normal);
    float height = glms_vec3_dot(wall.face_normal, glms_vec3_sub(part->seed.origin, wall.position));
    if (!(height > 0.0f && height < WINDOW * length))
        return NO_PART;
    const float line[3] = {normal.x / length, normal.y / length,
                           (height - glms_vec2_dot(normal, part->at)) / length};
    /* A plane that takes nothing from the part lies past it, or is one that has clipped it. */
    float lowest = 0.0f;
    for (int i = 0; i < part->corner_count; i++)
        lowest = glm_min(lowest, height_over(line, part->corners[i]));
    if (lowest > -MARGIN * MARGIN)
        return NOTHING_NEW;
    if (part->line_count == LINES)
        return NO_PART;
    clip(part, line);
    return part->corner_count < 3 ? NO_PART : CLIPPED;
}

/* The corner of a room may come in through an edge. The seed then looks just past the place where
 * it does, since the face that is met there may be turned from it. */
static finding look_along_edge(const sgi_tracer *tracer, cell_part *part, int edge)
{
    vec3s from = corner_in_world(part, edge, MARGIN), to = corner_in_world(part, edge + 1, MARGIN);
    sgi_hit hit;
    if (sgi_look_to(tracer, from, to, &hit) == SGI_SEES_NOTHING)
        return NOTHING_NEW;
    float past = (hit.distance + 0.25f * MARGIN * part->seed.size) / glms_vec3_distance(from, to);
    return look(tracer, part, glms_vec3_lerp(from, to, past)) == CLIPPED ? CLIPPED : NO_PART;
}

/* False if the seed lies in a solid, or two lines do not clear it of walls. */
static bool shape_part(const sgi_tracer *tracer, cell_part *part)
{
    for (int ray = 0; ray < 2 * part->corner_count; ray++) {
        finding found = ray < part->corner_count
                            ? look(tracer, part, corner_in_world(part, ray, -MARGIN))
                            : look_along_edge(tracer, part, ray);
        if (found == NO_PART)
            return false;
        ray = found == CLIPPED ? -1 : ray;
    }
    return true;
}

/* The texels round a cell, and what is known of which lie on a seed's side. */
typedef struct texel_window {
    uint32_t texels[WINDOW * WINDOW]; /* SGI_NONE: no source */
    vec2s places[WINDOW * WINDOW];    /* of their surfels, from the cell's first corner */
    uint32_t joined;
} texel_window;

static texel_window window_of(const cutting *work, uint32_t cell)
{
    const sgi_page *page = work->page;
    const uint32_t *charts = work->surfels->coverage.charts;
    uint32_t x = (cell - page->first_texel) % page->width;
    uint32_t y = (cell - page->first_texel) / page->width;
    texel_window window = {0};
    for (uint32_t i = 0; i < WINDOW * WINDOW; i++) {
        uint32_t column = x + i % WINDOW - 1, row = y + i / WINDOW - 1;
        uint32_t texel = page->first_texel + row * page->width + column;
        bool serves = column < page->width && row < page->height && charts[texel] == charts[cell] &&
                      !(work->surfels->at[texel].flags & (SGI_SURFEL_BURIED | SGI_SURFEL_CRAMPED));
        window.texels[i] = serves ? texel : SGI_NONE;
        vec2s center = {{(float)(int)(column - x), (float)(int)(row - y)}};
        if (serves)
            window.places[i] = glms_vec2_add(center, work->surfels->at[texel].offset);
    }
    return window;
}

/* The choice depends on the corner and the side alone, so that it holds in the next cell too. */
static uint32_t find_source(const sgi_surfels *surfels, const sgi_surfel *seed,
                            texel_window *window, uint32_t corner)
{
    const vec2s place = {{corner & 1 ? 1.0f : 0.0f, corner & 2 ? 1.0f : 0.0f}};
    const uint32_t own = (1 + corner / 2) * WINDOW + 1 + corner % 2;
    for (;;) {
        uint32_t best = SGI_NONE;
        float least = INFINITY;
        for (uint32_t i = 0; i < WINDOW * WINDOW; i++) {
            float distance = i == own ? 0.0f : glms_vec2_distance2(window->places[i], place);
            if (window->texels[i] != SGI_NONE && distance < least) {
                least = distance;
                best = i;
            }
        }
        if (best == SGI_NONE)
            return SGI_NONE;
        if (window->joined >> best & 1 || !sgi_surfels_parted(surfels->baking->tracer, seed,
                                                              &surfels->at[window->texels[best]])) {
            window->joined |= 1u << best;
            return window->texels[best];
        }
        window->texels[best] = SGI_NONE;
    }
}

/* The corners first, then the middles of the sides, then the points between those. */
static vec2s seed_place(int index)
{
    static const float alongs[SEEDS / 4] = {0.0f, 0.5f, 0.25f, 0.75f};
    vec2s place = {{glm_max(alongs[index / 4], MARGIN), MARGIN}};
    for (int turn = 0; turn < index % 4; turn++)
        place = (vec2s){{1.0f - place.y, place.x}};
    return place;
}

static bool is_taken(const planned_cuts *cuts, uint32_t cell, vec2s place)
{
    for (uint32_t i = cuts->count; i > 0 && cuts->at[i - 1].cut.cell == cell; i--)
        if (height_over(cuts->at[i - 1].cut.lines[0], place) >= 0.0f &&
            height_over(cuts->at[i - 1].cut.lines[1], place) >= 0.0f)
            return true;
    return false;
}

static bool plan_cut(const cutting *work, uint32_t cell, vec2s place, planned_cut *plan)
{
    const sgi_surfels *surfels = work->surfels;
    const sgi_tracer *tracer = surfels->baking->tracer;
    sgi_texel_sample sample;
    if (!sgi_coverage_at(&surfels->coverage, cell, place, &sample))
        sgi_coverage_nearest(&surfels->coverage, cell, place, &sample);
    if (glm_min(sample.offset.x, sample.offset.y) <= 0.0f ||
        glm_max(sample.offset.x, sample.offset.y) >= 1.0f)
        return false;
    cell_part part = {.seed = sgi_surfel_at(tracer, &sample, surfels->at[cell].size),
                      .at = sample.offset,
                      .corners = {{{0, 0}}, {{1, 0}}, {{1, 1}}, {{0, 1}}},
                      .corner_count = 4};
    sgi_coverage_steps(&surfels->coverage, tracer, sample.face, part.steps);
    if (!shape_part(tracer, &part) || height_over(part.lines[0], place) < 0.0f ||
        height_over(part.lines[1], place) < 0.0f || sgi_surfel_is_covered(tracer, &part.seed))
        return false;
    *plan = (planned_cut){.cut.cell = cell};
    memcpy(plan->cut.lines, part.lines, sizeof part.lines);
    texel_window window = window_of(work, cell);
    for (uint32_t corner = 0; corner < 4; corner++) {
        plan->sources[corner] = find_source(surfels, &part.seed, &window, corner);
        if (plan->sources[corner] == SGI_NONE)
            return false;
    }
    return true;
}

static uint32_t corner_of(const sgi_page *page, uint32_t first, uint32_t corner)
{
    return first + corner % 2 + corner / 2 * page->width;
}

static bool needs_cuts(const cutting *work, uint32_t cell)
{
    const uint32_t *charts = work->surfels->coverage.charts;
    bool shared = false;
    for (uint32_t corner = 0; corner < 4; corner++) {
        uint32_t texel = corner_of(work->page, cell, corner);
        if (charts[texel] == SGI_NONE || charts[texel] != charts[cell])
            return false;
        shared |= work->surfels->at[texel].shared;
    }
    return shared;
}

static void cut_rows(void *context, uint32_t job, uint32_t worker)
{
    (void)worker;
    cutting *work = context;
    const sgi_page *page = work->page;
    planned_cuts *cuts = &work->runs[job];
    uint32_t end = SGI_MIN((job + 1) * ROWS_PER_JOB, page->height - 1) * page->width;
    for (uint32_t i = job * ROWS_PER_JOB * page->width; i < end; i++) {
        uint32_t cell = page->first_texel + i;
        if (i % page->width == page->width - 1 || !needs_cuts(work, cell))
            continue;
        if (sgi_baking_cancelled(work->surfels->baking))
            return;
        for (int seed = 0; seed < SEEDS; seed++) {
            planned_cut plan;
            if (!is_taken(cuts, cell, seed_place(seed)) &&
                plan_cut(work, cell, seed_place(seed), &plan) &&
                !SGI_PUSH(&work->surfels->baking->scratch, *cuts, plan))
                work->out_of_memory = true;
        }
    }
}

/* Blocks stand side by side in strips two texels high, and as wide as their page. `number` counts
 * those of the page. */
static bool add_cut(sgi_surfels *surfels, const sgi_page *page, uint32_t number,
                    const planned_cut *plan)
{
    sgi_level *level = surfels->baking->level;
    uint32_t texels = surfels->coverage.texel_count, column = 2 * (number % (page->width / 2));
    for (uint32_t i = 0; column == 0 && i < 2 * page->width; i++)
        if (!SGI_PUSH(&surfels->baking->heap, surfels->extras,
                      (sgi_extra_texel){SGI_NONE, SGI_NONE}))
            return false;
    uint32_t block = surfels->extras.count - 2 * page->width + column;
    for (uint32_t corner = 0; corner < 4; corner++)
        surfels->extras.at[corner_of(page, block, corner)] =
            (sgi_extra_texel){plan->sources[corner], corner_of(page, plan->cut.cell, corner)};
    sgi_cell_cut cut = plan->cut;
    cut.block = texels + block;
    if (!SGI_RESIZE(&level->heap, level->baked.cut_cells, (texels + 31) / 32))
        return false;
    level->baked.cut_cells.at[cut.cell / 32] |= 1u << cut.cell % 32;
    return SGI_PUSH(&level->heap, level->baked.cuts, cut);
}

static sgi_result cut_page(sgi_surfels *surfels, const sgi_page *page, float share)
{
    sgi_baking *baking = surfels->baking;
    uint32_t jobs = (page->height + ROWS_PER_JOB - 1) / ROWS_PER_JOB, number = 0;
    cutting work = {surfels, page, SGI_NEW(&baking->scratch, planned_cuts, jobs), false};
    if (!work.runs)
        return SGI_OUT_OF_MEMORY(baking->error);
    SGI_TRY(sgi_baking_run(baking, share, jobs, cut_rows, &work));
    for (planned_cuts *run = work.runs; run < work.runs + jobs; run++) {
        /* At the limit on texels, the cells that are left keep the page's. */
        for (uint32_t i = 0; i < run->count &&
                             sgi_surfels_values(surfels) + 2 * page->width <= SGI_MAX_BAKED_TEXELS;
             i++)
            if (!add_cut(surfels, page, number++, &run->at[i]))
                return SGI_OUT_OF_MEMORY(baking->error);
        sgi_array_free(&baking->scratch, &run->raw);
    }
    sgi_free(&baking->scratch, work.runs);
    return work.out_of_memory ? SGI_OUT_OF_MEMORY(baking->error) : SGI_OK;
}

static void mark_shared(void *context, uint32_t texel, const sgi_page *page)
{
    const sgi_surfels *surfels = context;
    surfels->at[texel].shared = sgi_texel_is_shared(surfels->at, texel, page);
}

sgi_result sgi_cuts_find(sgi_surfels *surfels, float share)
{
    const sgi_atlas_coverage *coverage = &surfels->coverage;
    SGI_TRY(sgi_surfels_visit(surfels, 0.0f, mark_shared, surfels));
    for (uint32_t i = 0; i < coverage->page_count; i++)
        if (!coverage->pages[i].external)
            SGI_TRY(cut_page(surfels, &coverage->pages[i], share / (float)coverage->page_count));
    return SGI_OK;
}
