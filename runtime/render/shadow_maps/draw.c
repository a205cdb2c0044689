/* Drawing the pages of shadow maps. A page of static casters is drawn once. Dynamic casters go over
 * a copy of it, which keeps a hash of the casters in each zone: a later frame draws only the zones
 * whose hash has changed. A caster that the static page hides is in no hash. When few casters have
 * moved, only the zones that they have crossed are hashed again. */
#include "base/jobs.h"
#include "base/maths.h"
#include "base/random.h"
#include "render/shadow_maps/maps.h"

/* A lamp this near to a face, beside the numbers that place both, lies in it and lights both sides.
 */
#define LAMP_CLEARANCE (2 * FLT_EPSILON)

/* Bounds the rounding of a projected box, as a share, and the w of one that reaches the light. */
#define BOX_SLACK (8 * FLT_EPSILON)
#define LEAST_W 1e-18f

/* Texels by which a caster's level of detail may stray: less than a point is lifted for the filter.
 */
#define CASTER_TOLERANCE 0.25f

/* A rim map is there to show walls, which neither foliage nor fine detail is. */
#define RIM_TOLERANCE 1.0f

#define ALL_ZONES UINT64_MAX

/* What is to be drawn. */
typedef struct page_request {
    sgi_shadow_reader *reader;
    const sgi_shadow_map *map;
    sgi_page_key key;
    sgi_projection projection;
    /* For dynamic casters. */
    const sgi_shadow_page *under; /* the static ones, or NULL */
    uint64_t surveyed;            /* the zones in which they are looked for */
    uint64_t casters[SGI_PAGE_ZONES];
    bool has_casters;
} page_request;

/* ---- Projections ---- */

/* In texels. */
static double page_centre(int64_t first)
{
    return (double)first + 0.5 * (SGI_PAGE_STEP - 1);
}

static sgi_projection project_along(const sgi_shadow_view *map, const sgi_page_key *key)
{
    double place[3] = {page_centre(key->x), page_centre(key->y), (double)key->zero};
    double scale = ldexp(1, -key->level);
    sgi_projection projection = {.rows[3][3] = 1,
                                 .tolerance = ldexpf(CASTER_TOLERANCE, key->level)};
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++) {
            projection.origin[i] += map->axes[row][i] * place[row] / scale;
            projection.rows[row][i] = map->axes[row][i] * scale;
        }
    }
    /* The axes are floats, so not quite orthonormal. */
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++)
            projection.rows[row][3] += projection.rows[row][i] * projection.origin[i];
        projection.rows[row][3] -= place[row];
    }
    return projection;
}

static sgi_projection project_face(const sgi_raster *raster, const sgi_map_placement *placement,
                                   const sgi_page_key *key)
{
    int axis = key->face / 2;
    double sign = key->face % 2 ? -1 : 1;
    sgi_box statics = sgi_raster_casters(raster, SGI_CASTERS_STATIC)->bounds;
    float magnitude = glms_vec3_norm(sgi_v3(placement->vector)) +
                      (placement->has_static ? glms_vec3_norm(sgi_box_size(&statics)) : 0.0f);
    sgi_projection projection = {.rows[2][3] = 1,
                                 .clearance = magnitude * LAMP_CLEARANCE,
                                 .radius = placement->radius,
                                 .mirrored = sign < 0,
                                 .tolerance =
                                     ldexpf(CASTER_TOLERANCE * SGI_FACE_TEXEL, key->level)};
    for (int i = 0; i < 3; i++)
        projection.origin[i] = placement->vector[i];
    for (int row = 0; row < 2; row++) {
        projection.rows[row][(axis + 1 + row) % 3] = ldexp(1.0f / SGI_FACE_TEXEL, -key->level);
        projection.rows[row][axis] = -sign * page_centre(row ? key->y : key->x);
    }
    projection.rows[3][axis] = sign;
    return projection;
}

/* The depth of an empty texel. It hides the casters that are out of range from the start. */
static float empty_depth(const sgi_shadow_map *map)
{
    return map->placement.range > 0.0f ? 1.0f / map->placement.range : 0.0f;
}

/* ---- Which dynamic casters a page holds ---- */

/* A projection counts from the tile's centre. */
static void project_vector(const sgi_projection *projection, const double vector[4], float image[4])
{
    for (int row = 3; row >= 0; row--) {
        const double *by = projection->rows[row];
        image[row] =
            (float)(by[0] * vector[0] + by[1] * vector[1] + by[2] * vector[2] + by[3] * vector[3]);
        image[row] += row < 2 ? (float)page_centre(0) * image[3] : 0.0f;
    }
}

static void project_sides(const sgi_projection *projection, const sgi_box *box,
                          sgi_box_image *image)
{
    double centre[4] = {[3] = 1};
    for (int axis = 0; axis < 3; axis++) {
        double side[4] = {0}, low = box->min[axis], high = box->max[axis];
        side[axis] = 0.5 * (high - low);
        centre[axis] = 0.5 * (high + low) - projection->origin[axis];
        project_vector(projection, side, image->sides[axis]);
    }
    project_vector(projection, centre, image->centre);
    image->has_sides = true;
}

static bool is_hidden(const page_request *request, const sgi_box_image *image)
{
    return image->nearest <= empty_depth(request->map) ||
           (request->under && sgi_page_hides(request->under, image));
}

static uint64_t zones_under(const sgi_box_image *image)
{
    uint32_t first[2], last[2];
    for (int i = 0; i < 2; i++) {
        float low = SGI_MAX(image->low[i] + SGI_PAGE_BORDER, 0.0f);
        float high = SGI_MIN(image->high[i] + SGI_PAGE_BORDER, SGI_PAGE_SIZE - 1.0f);
        if (low > high)
            return 0;
        first[i] = (uint32_t)low / SGI_ZONE_SIZE;
        last[i] = (uint32_t)high / SGI_ZONE_SIZE;
    }
    uint64_t zones = 0, row = (2u << last[0]) - (1u << first[0]);
    for (uint32_t y = first[1]; y <= last[1]; y++)
        zones |= row << y * SGI_ZONE_COLUMNS;
    return zones;
}

static bool survey_box(void *context, const sgi_caster_box *box)
{
    page_request *request = context;
    sgi_box_image image = {
        .low = {(float)box->left - SGI_PAGE_BORDER, (float)box->top - SGI_PAGE_BORDER},
        .high = {(float)box->right - SGI_PAGE_BORDER, (float)box->bottom - SGI_PAGE_BORDER},
        .nearest = box->nearest};
    uint64_t zones = zones_under(&image) & request->surveyed;
    if (zones && box->bounds && request->under)
        project_sides(&request->projection, box->bounds, &image);
    if (!zones || is_hidden(request, &image))
        return false;
    if (!box->bounds)
        return true;
    uint64_t hash = (uint64_t)sgi_hash(box->revision) << 32 | (sgi_hash(~box->revision) | 1u);
    for (; zones; zones &= zones - 1)
        request->casters[__builtin_ctzll(zones)] += hash;
    request->has_casters =
        request->has_casters ||
        sgi_shadow_may_cast(request->reader->shadows, request->key.light, box->bounds);
    return true;
}

static void survey(page_request *request, uint64_t zones)
{
    request->surveyed = zones;
    for (uint64_t left = zones; left; left &= left - 1)
        request->casters[__builtin_ctzll(left)] = 0;
    if (zones)
        sgi_raster_survey(request->reader->shadows->raster, &request->projection,
                          request->reader->tile, survey_box, request);
}

/* The zones in which anything inside a box of the world could show. */
static uint64_t zones_crossed(const page_request *request, const sgi_box *box)
{
    sgi_box_image image;
    project_sides(&request->projection, box, &image);
    float low[4], high[4];
    for (int i = 0; i < 4; i++) {
        float half = fabsf(image.sides[0][i]) + fabsf(image.sides[1][i]) + fabsf(image.sides[2][i]);
        half += BOX_SLACK * (half + fabsf(image.centre[i]));
        low[i] = image.centre[i] - half;
        high[i] = image.centre[i] + half;
    }
    if (high[3] <= 0.0f)
        return 0;
    float least = 1.0f / high[3], most = 1.0f / SGI_MAX(low[3], LEAST_W);
    for (int i = 0; i < 2; i++) {
        image.low[i] = SGI_MIN(low[i] * least, low[i] * most) - SGI_BLOCK_SIZE;
        image.high[i] = SGI_MAX(high[i] * least, high[i] * most) + SGI_BLOCK_SIZE;
    }
    image.nearest = high[2] * most;
    uint64_t zones = zones_under(&image);
    return zones && !is_hidden(request, &image) ? zones : 0;
}

/* The zones that may have changed since a revision of the dynamic casters. */
static uint64_t zones_moved_in(const page_request *request, uint64_t since)
{
    const sgi_caster_summary *casters =
        sgi_raster_casters(request->reader->shadows->raster, SGI_CASTERS_DYNAMIC);
    if (since == casters->revision)
        return 0;
    if (since != casters->previous || casters->moves.count > SGI_LISTED_MOVES)
        return ALL_ZONES;
    uint64_t zones = 0;
    for (uint32_t i = 0; i < casters->moves.count; i++)
        zones |= zones_crossed(request, &casters->moves.boxes[i]);
    return zones;
}

/* The zones whose casters differ from those that the page was drawn with. */
static uint64_t changed_zones(const page_request *request, sgi_stored_page *stored, bool is_new)
{
    uint64_t zones = 0;
    for (uint32_t i = 0; i < SGI_PAGE_ZONES; i++)
        zones |= (uint64_t)(request->casters[i] != (is_new ? 0 : stored->casters[i])) << i;
    return zones;
}

/* ---- Drawing ---- */

static void draw_zones(const page_request *request, sgi_stored_page *stored, uint64_t zones,
                       bool is_new)
{
    sgi_shadow_reader *reader = request->reader;
    const sgi_raster *raster = reader->shadows->raster;
    sgi_isa isa = sgi_raster_isa(raster);
    sgi_tile *tile = reader->tile;
    bool dynamic = request->key.dynamic;
    (*SGI_KERNEL_PICK(isa, sgi_page_load))(&tile->solid, request->under, empty_depth(request->map),
                                           zones, ~reader->closed_zones);
    reader->closed_zones = ~zones;
    sgi_raster_draw_depth(raster, &request->projection,
                          dynamic ? SGI_CASTERS_DYNAMIC : SGI_CASTERS_STATIC, tile);
    stored->blank = !dynamic && tile->triangles == 0;
    float angle =
        request->map->view.directional ? 0.0f : ldexpf(SGI_FACE_TEXEL, request->key.level);
    if (!stored->blank)
        (*SGI_KERNEL_PICK(isa, sgi_page_store))(&stored->page, &tile->solid, angle, zones,
                                                is_new ? request->under : NULL);
    reader->stats.pages_drawn++;
    *(dynamic ? &reader->stats.dynamic_triangles : &reader->stats.static_triangles) +=
        tile->triangles;
}

static void draw_page(const page_request *request, sgi_stored_page *stored, bool is_new)
{
    if (!request->key.dynamic) {
        draw_zones(request, stored, ALL_ZONES, true);
        return;
    }
    uint64_t zones = changed_zones(request, stored, is_new);
    if (is_new && !request->under)
        zones = ALL_ZONES;
    if (zones)
        draw_zones(request, stored, zones, is_new);
    memcpy(stored->casters, request->casters, sizeof stored->casters);
    stored->revision =
        sgi_raster_casters(request->reader->shadows->raster, SGI_CASTERS_DYNAMIC)->revision;
    stored->blank = true;
    for (uint32_t i = 0; i < SGI_PAGE_ZONES; i++)
        stored->blank &= stored->casters[i] == 0;
}

static const sgi_stored_page *spare_page(const page_request *request)
{
    sgi_shadow_reader *reader = request->reader;
    uint32_t i = 0;
    do {
        if (memcmp(&reader->spare_keys[i], &request->key, sizeof request->key) == 0)
            return &reader->spares.at[i];
    } while (++i < reader->spares.count);
    reader->next_spare +=
        request->under == &reader->spares.at[reader->next_spare % reader->spares.count].page;
    uint32_t spare = reader->next_spare++ % reader->spares.count;
    sgi_shadow_reader_forget(reader, spare);
    reader->spare_keys[spare] = request->key;
    draw_page(request, &reader->spares.at[spare], true);
    return &reader->spares.at[spare];
}

static const sgi_shadow_page *page_of(const page_request *request, const sgi_stored_page *stored)
{
    return stored->blank ? request->under : &stored->page;
}

/* No thread waits for another: it draws a copy of its own. */
static const sgi_shadow_page *fetch(const page_request *request)
{
    sgi_page_claim claim;
    sgi_page_slot *slot =
        sgi_page_cache_find(&request->reader->shadows->cache, &request->key, false, &claim);
    if (claim != SGI_CLAIM_NONE) {
        draw_page(request, slot->stored, claim == SGI_CLAIM_DRAW);
        atomic_store_explicit(&slot->ready, true, memory_order_release);
    }
    bool ready = slot && atomic_load_explicit(&slot->ready, memory_order_acquire);
    return page_of(request, ready ? slot->stored : spare_page(request));
}

/* Brings the last frame's page of dynamic casters up to date. NULL if there is none to be had. */
static const sgi_stored_page *fetch_kept(page_request *request)
{
    sgi_page_claim claim;
    sgi_page_slot *slot =
        sgi_page_cache_find(&request->reader->shadows->cache, &request->key, true, &claim);
    if (claim != SGI_CLAIM_NONE) {
        memcpy(request->casters, slot->stored->casters, sizeof request->casters);
        survey(request, zones_moved_in(request, slot->stored->revision));
        draw_page(request, slot->stored, false);
        atomic_store_explicit(&slot->ready, true, memory_order_release);
    }
    return slot && atomic_load_explicit(&slot->ready, memory_order_acquire) ? slot->stored : NULL;
}

/* Without the walls, whether a caster counts depends on the light's reach, which no page records.
 */
static const sgi_shadow_page *fetch_dynamic(page_request *request, const sgi_shadow_page *under)
{
    request->key.dynamic = true;
    request->under = under;
    const sgi_stored_page *kept = request->map->placement.has_static ? fetch_kept(request) : NULL;
    if (kept)
        return page_of(request, kept);
    survey(request, ALL_ZONES);
    return request->has_casters ? fetch(request) : under;
}

const sgi_shadow_page *sgi_shadow_get_page(sgi_shadow_reader *reader, const sgi_page_key *key)
{
    double start = sgi_seconds();
    const sgi_raster *raster = reader->shadows->raster;
    const sgi_shadow_map *map = &reader->maps[key->light];
    page_request request = {.reader = reader,
                            .map = map,
                            .key = *key,
                            .projection = map->view.directional
                                              ? project_along(&map->view, key)
                                              : project_face(raster, &map->placement, key)};
    if (map->is_rim) {
        request.projection.no_masks = true;
        request.projection.tolerance *= RIM_TOLERANCE / CASTER_TOLERANCE;
    }
    request.key.dynamic = false;
    const sgi_shadow_page *page = map->placement.has_static ? fetch(&request) : NULL;
    if (key->dynamic && map->has_dynamic)
        page = fetch_dynamic(&request, page);
    reader->stats.milliseconds += (float)(1e3 * (sgi_seconds() - start));
    return page;
}
