/* The list of draws: their places in the world, the numbering of their meshlets in ids, and the two
 * trees over the static and the dynamic ones. */
#include "render/raster/list.h"

#include "base/error.h"
#include "base/maths.h"

/* The last one would hold the id SGI_NONE. */
#define MAX_MESHLETS ((1u << (32 - SGI_ID_MESHLET_SHIFT)) - 1)

/* Bounds the rounding of a transformed corner, as a share of the magnitudes that were summed. */
#define BOUNDS_SLACK (4 * FLT_EPSILON)

/* Past this the eye would overflow a float in the mesh's space. */
#define LARGEST_INVERSE 1e18

sgi_raster *sgi_raster_new(sgi_heap *heap, sgi_isa isa)
{
    sgi_raster *raster = SGI_NEW(heap, sgi_raster, 1);
    if (raster)
        *raster = (sgi_raster){.heap = heap, .isa = isa, .relisted = {true, true}};
    return raster;
}

static void invert(sgi_placed_draw *placed)
{
    const float *m = placed->draw.world;
    double cofactors[3][3], determinant = 0, largest = 0;
    for (int column = 0; column < 3; column++) {
        const float *a = m + 4 * ((column + 1) % 3), *b = m + 4 * ((column + 2) % 3);
        for (int row = 0; row < 3; row++) {
            int next = (row + 1) % 3, last = (row + 2) % 3;
            cofactors[column][row] = (double)a[next] * b[last] - (double)a[last] * b[next];
            largest = SGI_MAX(largest, fabs(cofactors[column][row]));
        }
    }
    for (int row = 0; row < 3; row++)
        determinant += m[row] * cofactors[0][row];
    placed->mirrored = determinant < 0;
    placed->flattened = !(fabs(determinant) * LARGEST_INVERSE > largest);
    double scale = placed->flattened ? 0 : 1 / determinant;
    for (int i = 0; i < 9; i++)
        placed->to_mesh[i / 3][i % 3] = cofactors[i / 3][i % 3] * scale;
}

/* Bounds the greatest eigenvalue of the columns' products by Gershgorin's circles. That is exact
 * unless the transform shears. */
static float greatest_stretch(const float world[16])
{
    float greatest = 0.0f;
    for (int a = 0; a < 3; a++) {
        float sum = 0.0f;
        for (int b = 0; b < 3; b++)
            sum += fabsf(glms_vec3_dot(sgi_v3(world + 4 * a), sgi_v3(world + 4 * b)));
        greatest = SGI_MAX(greatest, sum);
    }
    return sqrtf(greatest);
}

/* Arvo, "Transforming Axis-Aligned Bounding Boxes", Graphics Gems, 1990. */
static sgi_box world_bounds(const sgi_draw *draw)
{
    const sgi_box *box = &draw->shape->tree.bounds;
    sgi_box bounds;
    for (int row = 0; row < 3; row++) {
        float low = draw->world[12 + row], high = low, magnitude = fabsf(low);
        for (int column = 0; column < 3; column++) {
            float a = draw->world[4 * column + row] * box->min[column];
            float b = draw->world[4 * column + row] * box->max[column];
            low += SGI_MIN(a, b);
            high += SGI_MAX(a, b);
            magnitude += SGI_MAX(fabsf(a), fabsf(b));
        }
        bounds.min[row] = low - magnitude * BOUNDS_SLACK;
        bounds.max[row] = high + magnitude * BOUNDS_SLACK;
    }
    return bounds;
}

static bool is_drawn(const sgi_placed_draw *placed)
{
    return placed->draw.shape && placed->draw.shape->meshlets.count > 0;
}

static void place(sgi_raster *raster, sgi_placed_draw *placed)
{
    placed->revision = ++raster->revision;
    if (!is_drawn(placed))
        return;
    invert(placed);
    placed->stretch = greatest_stretch(placed->draw.world);
    placed->bounds = world_bounds(&placed->draw);
}

sgi_result sgi_raster_set_draw(sgi_raster *raster, uint32_t index, const sgi_draw *draw,
                               sgi_error *error)
{
    if (index >= raster->draws.count && !SGI_RESIZE(raster->heap, raster->draws, (size_t)index + 1))
        return SGI_OUT_OF_MEMORY(error);
    sgi_placed_draw *placed = &raster->draws.at[index];
    raster->relisted[placed->draw.dynamic] |= placed->draw.shape != NULL;
    raster->relisted[draw->dynamic] |= draw->shape != NULL;
    placed->draw = *draw;
    place(raster, placed);
    return SGI_OK;
}

void sgi_raster_move_draw(sgi_raster *raster, uint32_t index, const float world[16])
{
    sgi_placed_draw *placed = &raster->draws.at[index];
    sgi_box swept = placed->bounds;
    memcpy(placed->draw.world, world, sizeof placed->draw.world);
    place(raster, placed);
    if (placed->draw.holder)
        return;
    raster->moved = true;
    sgi_box_merge(&swept, &placed->bounds);
    if (is_drawn(placed) && placed->draw.casts_shadows)
        raster->moves.boxes[raster->moves.count++ % SGI_LISTED_MOVES] = swept;
}

static sgi_result number_meshlets(sgi_raster *raster, sgi_error *error)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < raster->draws.count; i++)
        total +=
            is_drawn(&raster->draws.at[i]) ? raster->draws.at[i].draw.shape->meshlets.count : 0;
    SGI_REQUIRE(total <= MAX_MESHLETS, SGI_ERROR_LIMIT, "more than %u groups of triangles to draw",
                MAX_MESHLETS);
    if (!SGI_RESIZE(raster->heap, raster->meshlet_draws, total))
        return SGI_OUT_OF_MEMORY(error);
    uint32_t next = 0;
    for (uint32_t i = 0; i < raster->draws.count; i++) {
        sgi_placed_draw *placed = &raster->draws.at[i];
        placed->first_meshlet = next;
        for (uint32_t m = 0; is_drawn(placed) && m < placed->draw.shape->meshlets.count; m++)
            raster->meshlet_draws.at[next++] = i;
    }
    return SGI_OK;
}

static bool build_tree(sgi_raster *raster, sgi_casters kind)
{
    if (!SGI_RESERVE(raster->heap, raster->items, raster->draws.count) ||
        !SGI_RESERVE(raster->heap, raster->held, raster->draws.count))
        return false;
    uint32_t count = raster->held.count = 0;
    for (uint32_t i = 0; i < raster->draws.count; i++) {
        const sgi_placed_draw *placed = &raster->draws.at[i];
        if (is_drawn(placed) && placed->draw.holder)
            raster->held.at[raster->held.count++] = i;
        else if (is_drawn(placed) && placed->draw.dynamic == (kind == SGI_CASTERS_DYNAMIC))
            raster->items.at[count++] = (sgi_tree_item){placed->bounds, i};
    }
    return sgi_tree_build(&raster->trees[kind], raster->heap, raster->items.at, count);
}

static void count_caster(sgi_caster_summary *casters, const sgi_placed_draw *placed)
{
    if (!placed->draw.casts_shadows)
        return;
    sgi_box_merge(&casters->bounds, &placed->bounds);
    casters->boxes[casters->count++ % SGI_LISTED_CASTERS] = placed->bounds;
}

static void fit_tree(sgi_raster *raster, sgi_casters kind)
{
    sgi_tree *tree = &raster->trees[kind];
    sgi_tree_fit(tree, tree->nodes.count ? &raster->draws.at->bounds : NULL,
                 sizeof(sgi_placed_draw));
    sgi_caster_summary *casters = &raster->casters[kind];
    *casters = (sgi_caster_summary){.revision = ++raster->revision,
                                    .bounds = sgi_box_empty(),
                                    .previous = casters->revision,
                                    .moves = raster->moves};
    if (raster->relisted[kind])
        casters->moves.count = UINT32_MAX;
    for (uint32_t node = 0; node < tree->nodes.count; node++) {
        const uint32_t *children = tree->nodes.at[node].children;
        for (int i = 0; i < SGI_NODE_WIDTH && children[i] != SGI_NONE; i++)
            if (children[i] & SGI_TREE_LEAF)
                count_caster(casters, &raster->draws.at[children[i] - SGI_TREE_LEAF]);
    }
}

sgi_result sgi_raster_commit(sgi_raster *raster, sgi_error *error)
{
    if (raster->relisted[SGI_CASTERS_STATIC] || raster->relisted[SGI_CASTERS_DYNAMIC])
        SGI_TRY(number_meshlets(raster, error));
    for (sgi_casters kind = 0; kind < SGI_CASTER_KINDS; kind++) {
        if (raster->relisted[kind] && !build_tree(raster, kind))
            return SGI_OUT_OF_MEMORY(error);
        if (raster->relisted[kind] || (raster->moved && kind == SGI_CASTERS_DYNAMIC))
            fit_tree(raster, kind);
        raster->relisted[kind] = false;
    }
    raster->moved = false;
    raster->moves.count = 0;
    return SGI_OK;
}

sgi_box sgi_raster_bounds(const sgi_raster *raster)
{
    sgi_box bounds = sgi_box_empty();
    for (sgi_casters kind = 0; kind < SGI_CASTER_KINDS; kind++)
        if (raster->trees[kind].nodes.count > 0)
            sgi_box_merge(&bounds, &raster->trees[kind].bounds);
    return bounds;
}

float sgi_raster_held_reach(const sgi_raster *raster, const sgi_viewpoint *viewpoint)
{
    float reach = 0.0f;
    for (uint32_t i = 0; i < raster->held.count && !viewpoint->orthographic && !viewpoint->mirrored;
         i++) {
        const sgi_placed_draw *placed = &raster->draws.at[raster->held.at[i]];
        for (int corner = 0; corner < 8 && placed->draw.holder == 1 + viewpoint->viewport; corner++)
            reach = fmaxf(reach, glms_vec3_distance(sgi_box_corner(&placed->bounds, corner),
                                                    sgi_v3(viewpoint->eye)));
    }
    return reach;
}

sgi_isa sgi_raster_isa(const sgi_raster *raster)
{
    return raster->isa;
}

const sgi_caster_summary *sgi_raster_casters(const sgi_raster *raster, sgi_casters casters)
{
    return &raster->casters[casters];
}

sgi_fragment_source sgi_raster_source(const sgi_raster *raster, uint32_t id)
{
    uint32_t number = id >> SGI_ID_MESHLET_SHIFT;
    uint32_t draw = raster->meshlet_draws.at[number];
    const sgi_placed_draw *placed = &raster->draws.at[draw];
    const sgi_shape_tree *shape = placed->draw.shape;
    const sgi_meshlet *meshlet = &shape->meshlets.at[number - placed->first_meshlet];
    uint32_t triangle = meshlet->first_triangle + (id >> 1) % SGI_MESHLET_TRIANGLES;
    return (sgi_fragment_source){draw,
                                 meshlet->submesh,
                                 shape->triangles[triangle],
                                 id & 1,
                                 placed->draw.dynamic,
                                 placed->draw.holder != 0,
                                 placed->draw.casts_shadows,
                                 placed->revision};
}

const uint32_t *sgi_raster_meshlet_triangles(const sgi_raster *raster, uint32_t id)
{
    uint32_t number = id >> SGI_ID_MESHLET_SHIFT;
    const sgi_placed_draw *placed = &raster->draws.at[raster->meshlet_draws.at[number]];
    const sgi_shape_tree *shape = placed->draw.shape;
    return shape->triangles + shape->meshlets.at[number - placed->first_meshlet].first_triangle;
}

uint64_t sgi_raster_polished_triangles(const sgi_raster *raster, uint32_t id)
{
    uint32_t number = id >> SGI_ID_MESHLET_SHIFT;
    const sgi_placed_draw *placed = &raster->draws.at[raster->meshlet_draws.at[number]];
    const sgi_meshlet *meshlet = &placed->draw.shape->meshlets.at[number - placed->first_meshlet];
    return placed->draw.states[meshlet->submesh].polished && !placed->draw.holder ? meshlet->flat
                                                                                  : 0;
}

uint64_t sgi_raster_revision(const sgi_raster *raster)
{
    return raster->revision;
}
