/* Light sampling for the two kinds of area light: the cells of emissive triangles, and the pixels
 * of a sky image that are far brighter than the rest. Each is picked from a table, in proportion to
 * its power.
 *
 * The sky is cut at a ceiling: rays see what is below it, and light samples what is above. Emitters
 * are found both ways, and weighted as in Veach and Guibas, "Optimally combining sampling
 * techniques for Monte Carlo rendering" (1995). */
#include "bake/trace/area_lights.h"

#include "bake/trace/emitter_cells.h"
#include "bake/trace/tracer_data.h"

/* A pixel is a peak where it is this many times as bright as the mean of the sky without peaks. */
static const float PEAK_RATIO = 12.0f;
enum { CEILING_ROUNDS = 4 };

/* Emitters are shared between rays and light samples by the power heuristic (Veach 1997). Taking
 * the rays' density per steradian as a constant makes the shares the same for any receiver. */
static const float RAY_DENSITY = 0.5f;

/* One shadow ray goes to the best of this many points on emitters (Talbot et al. 2005), once there
 * are so many triangles that most must be far away or face elsewhere. */
enum { CANDIDATES = 6, FEW_EMITTERS = 4 };

/* Cells are a pixel wide, or as much wider as keeps their table to 40 MB. */
enum { MOST_CELLS = 1 << 19 };

/* A cancelled bake leaves the tables incomplete, and never reads them. */
static bool goes_on(const sgi_paths *paths, uint32_t round)
{
    return sgi_baking_poll(paths->tracer->baking, round) == SGI_OK;
}

static bool make_table(sgi_area_light_table *table, uint32_t capacity, sgi_heap *heap)
{
    table->count = 0;
    table->items = sgi_alloc(heap, capacity, sizeof *table->items);
    table->sums = SGI_NEW(heap, double, capacity);
    return table->items && table->sums;
}

/* Only counts, until the table has been made. */
static void add_item(sgi_area_light_table *table, const uint32_t item[3], double power)
{
    if (!(power > 0.0))
        return;
    uint32_t index = table->count++;
    if (!table->sums)
        return;
    memcpy(table->items[index], item, sizeof *table->items);
    table->sums[index] = (index ? table->sums[index - 1] : 0.0) + power;
}

static float total_power(const sgi_area_light_table *table)
{
    return (float)table->sums[table->count - 1];
}

/* ---- The sky ---- */

static vec3s sky_pixel(const sgi_paths *paths, uint32_t column, uint32_t row)
{
    const float *rgb = paths->sky_image.rgb + 3 * ((size_t)row * paths->sky_image.width + column);
    return glms_vec3_scale(sgi_v3(rgb), paths->sky.intensity);
}

static double pixel_solid_angle(const sgi_sky_image *image, uint32_t row)
{
    double step = SGI_PI / (double)image->height;
    return (cos(row * step) - cos((row + 1) * step)) * 2.0 * SGI_PI / image->width;
}

static float mean_sky_below(const sgi_paths *paths, float ceiling)
{
    double sum = 0.0;
    for (uint32_t row = 0; row < paths->sky_image.height && goes_on(paths, 0); row++) {
        double row_sum = 0.0;
        for (uint32_t column = 0; column < paths->sky_image.width; column++)
            row_sum += glm_min(sgi_luminance(sky_pixel(paths, column, row)), ceiling);
        sum += row_sum * pixel_solid_angle(&paths->sky_image, row);
    }
    return (float)(sum / (4.0 * SGI_PI));
}

static void list_sky_peaks(sgi_paths *paths)
{
    for (uint32_t row = 0; row < paths->sky_image.height && goes_on(paths, 0); row++) {
        double solid_angle = pixel_solid_angle(&paths->sky_image, row);
        for (uint32_t column = 0; column < paths->sky_image.width; column++) {
            float excess = sgi_luminance(sky_pixel(paths, column, row)) - paths->sky_ceiling;
            add_item(&paths->area_lights[SGI_AREA_LIGHT_SKY], (uint32_t[3]){column, row},
                     excess * solid_angle);
        }
    }
}

vec3s sgi_sky_without_peaks(const sgi_paths *paths, vec3s direction)
{
    if (paths->sky.intensity <= 0.0f)
        return glms_vec3_zero();
    vec3s radiance = sgi_sky_radiance(&paths->sky, &paths->sky_image, direction);
    float luminance = sgi_luminance(radiance);
    return luminance > paths->sky_ceiling
               ? glms_vec3_scale(radiance, paths->sky_ceiling / luminance)
               : radiance;
}

static sgi_incident sample_sky(const sgi_paths *paths, vec3s origin, vec3s normal, vec2s square)
{
    const sgi_area_light_table *table = &paths->area_lights[SGI_AREA_LIGHT_SKY];
    const uint32_t *pixel = table->items[sgi_pick_weighted(table->sums, table->count, &square.x)];
    vec3s toward =
        sgi_sky_direction(&paths->sky, ((float)pixel[0] + square.x) / (float)paths->sky_image.width,
                          ((float)pixel[1] + square.y) / (float)paths->sky_image.height);
    sgi_incident incident = {toward, INFINITY, glms_vec3_zero()};
    if (glms_vec3_dot(toward, normal) < 0.0f ||
        sgi_tracer_shadowed(paths->tracer, origin, toward, INFINITY))
        return incident;
    vec3s radiance = sky_pixel(paths, pixel[0], pixel[1]);
    incident.irradiance = glms_vec3_scale(radiance, total_power(table) / sgi_luminance(radiance));
    return incident;
}

/* ---- Emitters ---- */

/* Calls `visit` for each emissive triangle, in order, with the luminance of its material. */
typedef void emitter_fn(sgi_paths *paths, sgi_hit face, float luminance, void *context);

static void visit_emitters(sgi_paths *paths, emitter_fn *visit, void *context)
{
    for (uint32_t r = 0; r < paths->tracer->level->renderers.count; r++) {
        for (uint32_t t = 0; t < paths->tracer->placed[r].triangle_count && goes_on(paths, t);
             t++) {
            sgi_hit face = {.renderer = r, .triangle = t};
            float luminance =
                sgi_luminance(paths->surfaces[sgi_tracer_slot(paths->tracer, &face)].emission);
            if (luminance > 0.0f)
                visit(paths, face, luminance, context);
        }
    }
}

static void count_cells(sgi_paths *paths, sgi_hit face, float luminance, void *total)
{
    (void)luminance;
    double side = sgi_cells_across(paths->tracer, &face, 1.0f);
    *(double *)total += side * side - 1.0;
}

static void list_cells(sgi_paths *paths, sgi_hit face, float luminance, void *context)
{
    (void)context;
    vec3s corners[3];
    sgi_tracer_corners(paths->tracer, face.renderer, face.triangle, corners);
    uint32_t side = sgi_cells_across(paths->tracer, &face, paths->cell_size);
    double power = (double)luminance * sgi_triangle_area(corners) / (side * side);
    for (uint32_t cell = 0; cell < side * side; cell++)
        add_item(&paths->area_lights[SGI_AREA_LIGHT_EMITTERS],
                 (uint32_t[3]){face.renderer, face.triangle, cell},
                 power * sgi_cell_brightness(paths->tracer, face, side, cell));
}

static void list_emitters(sgi_paths *paths)
{
    visit_emitters(paths, list_cells, NULL);
}

/* The item that a hit lies in, or SGI_NONE if its cell is too dark to be listed. */
static uint32_t find_item(const sgi_area_light_table *table, const sgi_hit *hit, uint32_t side)
{
    const uint32_t key[3] = {hit->renderer, hit->triangle, sgi_cell_of(hit, side)};
    for (uint32_t low = 0, high = table->count; low < high;) {
        uint32_t middle = low + (high - low) / 2, word = 0;
        while (word < 3 && table->items[middle][word] == key[word])
            word++;
        if (word == 3)
            return middle;
        if (table->items[middle][word] < key[word])
            low = middle + 1;
        else
            high = middle;
    }
    return SGI_NONE;
}

static sgi_hit point_in_item(const sgi_paths *paths, uint32_t index, vec2s weights)
{
    const uint32_t *item = paths->area_lights[SGI_AREA_LIGHT_EMITTERS].items[index];
    sgi_hit face = {.renderer = item[0], .triangle = item[1]};
    uint32_t side = sgi_cells_across(paths->tracer, &face, paths->cell_size);
    return sgi_cell_point(face, side, item[2], weights);
}

static sgi_emitter_cell describe_cell(const sgi_paths *paths, uint32_t item)
{
    const sgi_area_light_table *table = &paths->area_lights[SGI_AREA_LIGHT_EMITTERS];
    sgi_hit_point points[3];
    vec3s corners[3];
    for (int i = 0; i < 3; i++) {
        sgi_hit hit = point_in_item(paths, item, (vec2s){{i == 1, i == 2}});
        points[i] = sgi_tracer_point(paths->tracer, &hit);
        corners[i] = points[i].position;
    }
    double power = fmax(table->sums[item] - (item ? table->sums[item - 1] : 0.0), FLT_MIN);
    float area = glm_max(sgi_triangle_area(corners), FLT_MIN);
    return (sgi_emitter_cell){
        corners[0],
        {glms_vec3_sub(corners[1], corners[0]), glms_vec3_sub(corners[2], corners[0])},
        glms_vec3_scale(points[0].face_normal,
                        (float)fmin(area * total_power(table) / power, 1e30)),
        (float)(power / area)};
}

/* The solid angle that one light sample in a cell stands for. */
static float sample_solid_angle(const sgi_emitter_cell *cell, vec3s toward, float distance)
{
    return glm_max(-glms_vec3_dot(cell->area, toward), 0.0f) /
           glm_max(distance * distance, FLT_MIN);
}

static float light_sample_weight(float solid_angle)
{
    float ratio = RAY_DENSITY * solid_angle;
    return 1.0f / (1.0f + ratio * ratio);
}

float sgi_emitter_ray_weight(const sgi_paths *paths, const sgi_hit *hit, vec3s direction)
{
    uint32_t side = sgi_cells_across(paths->tracer, hit, paths->cell_size);
    uint32_t item = find_item(&paths->area_lights[SGI_AREA_LIGHT_EMITTERS], hit, side);
    if (item == SGI_NONE)
        return 1.0f;
    return 1.0f -
           light_sample_weight(sample_solid_angle(&paths->cells[item], direction, hit->distance));
}

/* A point on an emitter. */
typedef struct emitter_candidate {
    uint32_t item;
    vec2s weights;
    vec3s toward;
    float distance;
    float solid_angle; /* times the share that light samples take */
    float worth;       /* about its irradiance before shadows */
} emitter_candidate;

static emitter_candidate propose_emitter(const sgi_paths *paths, vec3s origin, vec3s normal,
                                         vec2s square)
{
    const sgi_area_light_table *table = &paths->area_lights[SGI_AREA_LIGHT_EMITTERS];
    emitter_candidate c = {.item = sgi_pick_weighted(table->sums, table->count, &square.x)};
    const sgi_emitter_cell *cell = &paths->cells[c.item];
    c.weights = sgi_square_to_triangle(square);
    vec3s offset = sgi_v3_madd(glms_vec3_sub(cell->corner, origin), cell->edges[0], c.weights.x);
    offset = sgi_v3_madd(offset, cell->edges[1], c.weights.y);
    c.distance = glms_vec3_norm(offset);
    c.toward = glms_vec3_scale(offset, 1.0f / glm_max(c.distance, FLT_MIN));
    c.solid_angle = sample_solid_angle(cell, c.toward, c.distance);
    c.solid_angle *= light_sample_weight(c.solid_angle);
    bool in_air = glms_vec3_norm2(normal) == 0.0f;
    c.worth = cell->luminance * c.solid_angle * (in_air ? 1.0f : glms_vec3_dot(c.toward, normal));
    return c;
}

static bool same_face(const sgi_hit *a, const sgi_hit *b)
{
    return a->renderer == b->renderer && a->triangle == b->triangle;
}

/* The ray must end on the very face that was chosen, so a repeated face shines only once. */
static bool reaches(const sgi_tracer *tracer, vec3s origin, vec3s toward, const sgi_hit *target)
{
    sgi_hit found;
    if (sgi_tracer_casts_shadows(tracer, target))
        return sgi_tracer_hit_caster(tracer, origin, toward, &found) && same_face(&found, target);
    bool goes = sgi_tracer_hit(tracer, origin, toward, INFINITY, &found);
    while (goes && !same_face(&found, target))
        goes = !sgi_tracer_casts_shadows(tracer, &found) &&
               sgi_tracer_hit_next(tracer, origin, toward, INFINITY, &found);
    return goes;
}

static sgi_incident sample_emitters(const sgi_paths *paths, vec3s origin, vec3s normal,
                                    vec2s square, sgi_random *random)
{
    int candidates =
        paths->area_lights[SGI_AREA_LIGHT_EMITTERS].count > FEW_EMITTERS ? CANDIDATES : 1;
    emitter_candidate chosen = {.toward = {{0.0f, 1.0f, 0.0f}}};
    float total_worth = 0.0f;
    for (int i = 0; i < candidates; i++) {
        vec2s point = {
            {glm_min(((float)i + square.x) / (float)candidates, SGI_BELOW_ONE), square.y}};
        emitter_candidate next = propose_emitter(paths, origin, normal, point);
        if (!(next.worth > 0.0f))
            continue;
        total_worth += next.worth;
        if (sgi_random_unit(random) * total_worth <= next.worth)
            chosen = next;
    }
    sgi_incident incident = {chosen.toward, chosen.distance, glms_vec3_zero()};
    if (chosen.worth == 0.0f)
        return incident;
    sgi_hit target = point_in_item(paths, chosen.item, chosen.weights);
    if (!reaches(paths->tracer, origin, chosen.toward, &target))
        return incident;
    vec3s radiance =
        glms_vec3_mul(paths->surfaces[sgi_tracer_slot(paths->tracer, &target)].emission,
                      sgi_tracer_tint(paths->tracer, &target).emission);
    incident.irradiance = glms_vec3_scale(radiance, chosen.solid_angle * total_worth /
                                                        (chosen.worth * (float)candidates));
    return incident;
}

/* ---- Both ---- */

sgi_incident sgi_paths_area_light(const sgi_paths *paths, sgi_area_light_kind kind, vec3s origin,
                                  vec3s normal, vec2s square, sgi_random *random)
{
    if (!paths->area_lights[kind].count)
        return (sgi_incident){{{0.0f, 1.0f, 0.0f}}, INFINITY, glms_vec3_zero()};
    return kind == SGI_AREA_LIGHT_SKY ? sample_sky(paths, origin, normal, square)
                                      : sample_emitters(paths, origin, normal, square, random);
}

static bool fill_table(sgi_paths *paths, sgi_area_light_kind kind, void (*list)(sgi_paths *),
                       sgi_heap *heap)
{
    list(paths);
    if (!make_table(&paths->area_lights[kind], paths->area_lights[kind].count, heap))
        return false;
    list(paths);
    return true;
}

bool sgi_area_lights_find(sgi_paths *paths, sgi_heap *heap)
{
    paths->sky_ceiling = INFINITY;
    if (paths->sky.type == SGI_SKY_IMAGE && paths->sky.intensity > 0.0f) {
        for (int round = 0; round < CEILING_ROUNDS; round++)
            paths->sky_ceiling = PEAK_RATIO * mean_sky_below(paths, paths->sky_ceiling);
        if (!fill_table(paths, SGI_AREA_LIGHT_SKY, list_sky_peaks, heap))
            return false;
    }
    double cells = 0.0;
    visit_emitters(paths, count_cells, &cells);
    paths->cell_size = (float)sqrt(fmax(cells / MOST_CELLS, 1.0));
    if (!fill_table(paths, SGI_AREA_LIGHT_EMITTERS, list_emitters, heap))
        return false;
    uint32_t count = paths->area_lights[SGI_AREA_LIGHT_EMITTERS].count;
    paths->cells = SGI_NEW(heap, sgi_emitter_cell, count);
    for (uint32_t i = 0; paths->cells && i < count && goes_on(paths, i); i++)
        paths->cells[i] = describe_cell(paths, i);
    return paths->cells && goes_on(paths, 0);
}
