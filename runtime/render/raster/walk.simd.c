/* Hierarchical depth culling (Greene, Kass and Miller, "Hierarchical Z-Buffer Visibility", 1993):
 * boxes are visited from the nearest, and one that the tile's depth already hides is dropped with
 * all that is in it. */
#include "base/maths.h"
#include "render/raster/blocks.h"
#include "render/raster/fragments.h"

/* Bounds the rounding of a projected box, as a share of its distance and in pixels. */
#define BOX_SLACK (4 * FLT_EPSILON)
#define PIXEL_SLACK (1.0f / 64)

/* The depth of a box that reaches the eye. */
#define NEAREST 1e25f

/* A queue that is nearly full goes depth first, by giving children a depth above all others. That
 * needs at most this many more entries, given the balance of sgi_tree_split. */
enum { DEPTH_FIRST_ROOM = 1024 };

/* In a visit to a tree of draws: the node is in the tree of dynamic ones. */
#define DYNAMIC_NODE 0x40000000u

static void push(sgi_tile_work *work, sgi_visit visit)
{
    uint32_t at = ++work->waiting;
    for (; at > 1 && work->queue[at / 2].nearest < visit.nearest; at /= 2)
        work->queue[at] = work->queue[at / 2];
    work->queue[at] = visit;
}

/* The hole sinks to the bottom with no branch to mispredict, and the last entry rises from it. */
static sgi_visit pop(sgi_tile_work *work)
{
    sgi_visit *queue = work->queue;
    sgi_visit first = queue[1], last = queue[work->waiting--];
    uint32_t at = 1;
    for (uint32_t child = 2; child <= work->waiting; at = child, child *= 2) {
        child += queue[child + 1].nearest > queue[child].nearest && child < work->waiting;
        queue[at] = queue[child];
    }
    for (; at > 1 && queue[at / 2].nearest < last.nearest; at /= 2)
        queue[at] = queue[at / 2];
    queue[at] = last;
    return first;
}

static void compose(const sgi_tile_work *work, uint32_t draw, sgi_transform *transform)
{
    static const sgi_placed_draw world = {
        .draw.world = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1},
        .to_mesh = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const sgi_placed_draw *placed = draw == SGI_NONE ? &world : &work->raster->draws.at[draw];
    const float *m = placed->draw.world;
    const double *origin = work->projection.origin;
    double eye[3] = {origin[0] - m[12], origin[1] - m[13], origin[2] - m[14]}, rest[3];
    const double *cut = work->projection.cut;
    bool is_cut = cut[0] != 0 || cut[1] != 0 || cut[2] != 0;
    float *pivot = transform->pivot, near_cut = placed->draw.holder ? 0 : work->projection.near_cut;
    transform->draw = draw;
    transform->has_near = is_cut || near_cut > 0;
    transform->cut_slack = work->projection.cut_slack;
    transform->cut_overlap = work->projection.cut_overlap;
    for (int i = 0; i < 3; i++) {
        const double *row = placed->to_mesh[i];
        pivot[i] = (float)(row[0] * eye[0] + row[1] * eye[1] + row[2] * eye[2]);
    }
    for (int i = 0; i < 3; i++)
        rest[i] = (double)m[i] * pivot[0] + (double)m[4 + i] * pivot[1] +
                  (double)m[8 + i] * pivot[2] - eye[i];
    for (int r = 0; r < 4 + is_cut; r++) {
        const double *row = r < 4 ? work->projection.rows[r] : cut;
        double *exact = transform->exact[r];
        for (int c = 0; c < 3; c++)
            exact[c] = row[0] * m[4 * c] + row[1] * m[4 * c + 1] + row[2] * m[4 * c + 2];
        exact[3] = row[0] * rest[0] + row[1] * rest[1] + row[2] * rest[2] + row[3];
        for (int c = 0; c < 4; c++)
            transform->rows[r][c] = (float)exact[c];
    }
    if (placed->draw.holder)
        transform->exact[2][3] = transform->rows[2][3] = SGI_HELD_SHRINK;
    for (int c = 0; c < 4 && !is_cut; c++) {
        transform->exact[4][c] = transform->exact[3][c] - transform->exact[2][c] * near_cut;
        transform->rows[4][c] = (float)transform->exact[4][c];
    }
}

static const sgi_transform *transform_of(sgi_tile_work *work, uint32_t draw)
{
    uint32_t slot = draw % SGI_TRANSFORM_SLOTS;
    if (!(work->known_transforms >> slot & 1) || work->transforms[slot].draw != draw)
        compose(work, draw, &work->transforms[slot]);
    work->known_transforms |= 1u << slot;
    return &work->transforms[slot];
}

/* ---- Boxes against the tile ---- */

typedef struct vinterval {
    vfloat low, high;
} vinterval;

VINLINE vinterval project_boxes(const float row[4], vvec3 centre, vvec3 extent)
{
    vfloat middle = vdot3(vsplat3(row), centre) + row[3];
    vfloat reach = fabsf(row[0]) * extent.x + fabsf(row[1]) * extent.y + fabsf(row[2]) * extent.z;
    return (vinterval){middle - reach, middle + reach};
}

/* The first and last pixel that x / w can reach, given the bounds of 1 / w. */
VINLINE void pixel_span(vinterval x, vinterval over_w, uint32_t size, vint *first, vint *last)
{
    vfloat low = vmin(x.low * over_w.low, x.low * over_w.high) + (SGI_TILE_HALF - PIXEL_SLACK);
    vfloat high = vmax(x.high * over_w.low, x.high * over_w.high) + (SGI_TILE_HALF + PIXEL_SLACK);
    *first = SGI_TILE_SIZE - vto_int(SGI_TILE_SIZE - vclamp(low, 0.0f, SGI_TILE_SIZE));
    *last = vto_int(vclamp(high, -1.0f, (float)size - 1.0f) + 1.0f) - 1;
}

/* Returns a bit for each child that may touch a pixel. */
static uint32_t project_node(const sgi_tile *tile, const sgi_transform *transform,
                             const sgi_tree_node *node, float *nearest, uint32_t *blocks)
{
    uint32_t touching = 0;
    for (int i = 0; i < SGI_NODE_WIDTH && node->children[i] != SGI_NONE; i += LANES) {
        vvec3 centre = {vload(node->centre[0] + i), vload(node->centre[1] + i),
                        vload(node->centre[2] + i)};
        vvec3 extent = {vload(node->extent[0] + i), vload(node->extent[1] + i),
                        vload(node->extent[2] + i)};
        centre = vsub3(centre, vsplat3(transform->pivot));
        vvec3 reach = vadd3(extent, (vvec3){vabs(centre.x), vabs(centre.y), vabs(centre.z)});
        extent = vmadd3(extent, reach, vsplat(BOX_SLACK));

        vinterval w = project_boxes(transform->rows[3], centre, extent);
        vinterval over_w = {1.0f / w.high, 1.0f / vmax(w.low, vsplat(1.0f / NEAREST))};
        vfloat depth = project_boxes(transform->rows[2], centre, extent).high * over_w.high;
        vint left, right, top, bottom;
        pixel_span(project_boxes(transform->rows[0], centre, extent), over_w, tile->width, &left,
                   &right);
        pixel_span(project_boxes(transform->rows[1], centre, extent), over_w, tile->height, &top,
                   &bottom);
        vint touches = (w.high > 0.0f) & (depth > 0.0f) & (left <= right) & (top <= bottom) &
                       (vload_int(node->children + i) != (int32_t)SGI_NONE);
        if (transform->has_near)
            touches &=
                project_boxes(transform->rows[4], centre, extent).high >= transform->cut_slack;
        touching |= vbits(touches) << i;
        vstore(nearest + i, vmin(depth, vsplat(NEAREST)));
        vstore_int(blocks + i, (vint)sgi_pack_blocks(left, right, top, bottom));
    }
    return touching;
}

/* ---- Boxes against the depth ---- */

VINLINE vfloat least_depths(const float *depth, sgi_blocks area)
{
    vfloat least = vsplat(FLT_MAX);
    for (uint32_t y = area.top; y <= area.bottom; y++) {
        const float *row = depth + sgi_block_index(area.left, y);
        vfloat of_row = vload(row);
        for (uint32_t i = LANES; i < (area.right - area.left + 1) * SGI_BLOCK_PIXELS; i += LANES)
            of_row = vmin(of_row, vload(row + i));
        least = vmin(least, of_row);
    }
    return least;
}

VINLINE bool block_shows(const float *depth, uint32_t x, uint32_t y, float nearest)
{
    return vany(least_depths(depth, (sgi_blocks){x, x, y, y}) < nearest);
}

/* A cell's floor is brought up to date only when it fails to hide something. */
static bool cell_hides(sgi_tile_work *work, uint32_t x, uint32_t y, sgi_blocks area, float nearest)
{
    float *floor = &work->floors[y * SGI_TILE_CELLS + x];
    if (*floor >= nearest)
        return true;
    uint32_t left = x * SGI_CELL_BLOCKS, top = y * SGI_CELL_BLOCKS;
    sgi_blocks cell = {left, left + SGI_CELL_BLOCKS - 1, top, top + SGI_CELL_BLOCKS - 1};
    *floor = vleast(least_depths(work->occluders + sgi_block_index(left, top),
                                 (sgi_blocks){0, SGI_CELL_BLOCKS - 1, 0, SGI_CELL_BLOCKS - 1}));
    if (*floor >= nearest)
        return true;
    sgi_blocks part = {SGI_MAX(cell.left, area.left), SGI_MIN(cell.right, area.right),
                       SGI_MAX(cell.top, area.top), SGI_MIN(cell.bottom, area.bottom)};
    return !vany(least_depths(work->occluders, part) < nearest);
}

static bool is_hidden(sgi_tile_work *work, const sgi_visit *visit)
{
    sgi_blocks area = sgi_unpack_blocks(visit->blocks);
    float nearest = visit->nearest;
    if (work->kind == SGI_PASS_BLENDED) {
        /* A fragment that is culled by mistake would be missed by every later pass too. */
        nearest *= 1 + SGI_DEPTH_SLACK;
        area.top = SGI_MAX(area.top, work->lists->top);
        area.bottom = SGI_MIN(area.bottom, work->lists->bottom);
        if (area.top > area.bottom)
            return true;
    }
    /* Most boxes that show at all show in their middle. */
    if (block_shows(work->occluders, (area.left + area.right) / 2, (area.top + area.bottom) / 2,
                    nearest))
        return false;
    for (uint32_t y = area.top / SGI_CELL_BLOCKS; y <= area.bottom / SGI_CELL_BLOCKS; y++)
        for (uint32_t x = area.left / SGI_CELL_BLOCKS; x <= area.right / SGI_CELL_BLOCKS; x++)
            if (!cell_hides(work, x, y, area, nearest))
                return false;
    return true;
}

/* ---- The walk ---- */

/* The walk jumps about in memory, so the next visit's data is fetched during this one. */
VINLINE void prefetch_visit(const sgi_raster *raster, const sgi_visit *visit)
{
    if (visit->draw == SGI_NONE)
        return;
    const sgi_shape_tree *shape = raster->draws.at[visit->draw].draw.shape;
    if (!(visit->child & SGI_TREE_LEAF)) {
        sgi_prefetch(&shape->tree.nodes.at[visit->child], sizeof(sgi_tree_node));
        if (shape->node_levels.count)
            __builtin_prefetch(&shape->node_levels.at[visit->child]);
        return;
    }
    const sgi_meshlet *meshlet = &shape->meshlets.at[visit->child - SGI_TREE_LEAF];
    sgi_prefetch(shape->coordinates.at + 3 * (size_t)meshlet->first_vertex,
                 meshlet->vertex_count * sizeof(sgi_float3));
    sgi_prefetch(shape->corners + 3 * (size_t)meshlet->first_triangle,
                 3 * (size_t)meshlet->triangle_count);
}

/* Whether every face of the meshlet is seen from behind, by its cone of normals. */
static bool faces_away(const sgi_meshlet *meshlet, const float eye[3])
{
    if (meshlet->cone_sine >= 1.0f)
        return false;
    vec3s sight = glms_vec3_sub(sgi_box_center(&meshlet->bounds), sgi_v3(eye));
    float radius = 0.5f * glms_vec3_norm(sgi_box_size(&meshlet->bounds));
    return glms_vec3_dot(sight, sgi_v3(meshlet->cone_axis)) >
           meshlet->cone_sine * glms_vec3_norm(sight) + radius;
}

/* Whether the whole box lies in front of where this pass over the blended faces begins. */
static bool was_drawn_before(const sgi_tile_work *work, const sgi_transform *transform,
                             const sgi_box *box)
{
    if (work->lists->front_limit == FLT_MAX)
        return false;
    vvec3 centre = vsub3(vsplat3(sgi_box_center(box).raw), vsplat3(transform->pivot));
    vvec3 extent = vscale3(vsplat3(sgi_box_size(box).raw), vsplat(0.5f));
    vvec3 reach = {fabsf(transform->pivot[0]) + vabs(centre.x),
                   fabsf(transform->pivot[1]) + vabs(centre.y),
                   fabsf(transform->pivot[2]) + vabs(centre.z)};
    extent = vmadd3(extent, reach, vsplat(BOX_SLACK));
    float z = project_boxes(transform->rows[2], centre, extent).low[0];
    float w = project_boxes(transform->rows[3], centre, extent).high[0];
    return z * (1 - SGI_DEPTH_SLACK) > work->lists->front_limit * w;
}

static void mark_blocks(uint32_t rows[SGI_TILE_BLOCKS], sgi_blocks area)
{
    for (uint32_t row = area.top; row <= area.bottom; row++)
        rows[row] |= (2u << area.right) - (1u << area.left);
}

static void visit_meshlet(sgi_tile *tile, const sgi_visit *visit)
{
    sgi_tile_work *work = tile->work;
    const sgi_placed_draw *placed = &work->raster->draws.at[visit->draw];
    uint32_t index = visit->child - SGI_TREE_LEAF;
    const sgi_meshlet *meshlet = &placed->draw.shape->meshlets.at[index];
    const sgi_raster_state *state = &placed->draw.states[meshlet->submesh];
    work->met_blended |= state->blended;
    if (state->polished && meshlet->flat && work->kind == SGI_PASS_SOLID)
        mark_blocks(tile->polished[state->blended], sgi_unpack_blocks(visit->blocks));
    if (state->blended != (work->kind == SGI_PASS_BLENDED) ||
        (state->mask && work->projection.no_masks))
        return;
    sgi_meshlet_instance instance = {
        .transform = transform_of(work, visit->draw),
        .shape = placed->draw.shape,
        .meshlet = meshlet,
        .mask = state->blended ? NULL : state->mask,
        .first_id = (placed->first_meshlet + index) << SGI_ID_MESHLET_SHIFT,
        .mirrored = placed->mirrored != work->projection.mirrored,
        .two_sided = state->double_sided || tile->two_sided || work->kind == SGI_PASS_DEPTH};
    if (state->blended && was_drawn_before(work, instance.transform, &meshlet->bounds))
        return;
    bool has_eye = !placed->flattened && work->projection.rows[3][3] == 0;
    if (instance.two_sided || !has_eye || !faces_away(meshlet, instance.transform->pivot))
        SGI_KERNEL(sgi_raster_draw_meshlet)(tile, &instance);
}

/* The node to visit: the root of the coarsest level of detail that is near enough, if it has any. A
 * mask needs the mesh's own triangles, and so does a lamp's bulb. */
static uint32_t choose_level(const sgi_tile_work *work, const sgi_visit *visit)
{
    const sgi_placed_draw *placed = &work->raster->draws.at[visit->draw];
    const sgi_shape_tree *shape = placed->draw.shape;
    const sgi_node_levels *group = &shape->node_levels.at[visit->child];
    const sgi_projection *projection = &work->projection;
    float w = projection->rows[3][3] == 0 ? 1.0f / visit->nearest : 1.0f;
    uint32_t node = visit->child,
             use = work->kind == SGI_PASS_DEPTH ? SGI_DETAIL_CASTER : SGI_DETAIL_VIEW;
    if (!group->levels.count || group->least_error * placed->stretch >= projection->tolerance * w ||
        placed->draw.states[group->submesh].mask || w <= projection->radius)
        return node;
    const sgi_shape_level *levels = shape->levels.at + group->levels.first;
    for (uint32_t i = 0; i < group->levels.count; i++)
        if (levels[i].use == use && levels[i].error * placed->stretch < projection->tolerance * w)
            node = levels[i].root;
    return node;
}

static void visit_node(sgi_tile *tile, const sgi_visit *visit)
{
    sgi_tile_work *work = tile->work;
    uint32_t dynamic = visit->draw == SGI_NONE ? visit->child & DYNAMIC_NODE : 0;
    const sgi_shape_tree *shape =
        visit->draw == SGI_NONE ? NULL : work->raster->draws.at[visit->draw].draw.shape;
    const sgi_tree *tree = shape ? &shape->tree : &work->raster->trees[dynamic != 0];
    bool has_levels = shape && shape->node_levels.count;
    const sgi_tree_node *node =
        &tree->nodes.at[has_levels ? choose_level(work, visit) : visit->child - dynamic];
    float nearest[SGI_NODE_WIDTH];
    uint32_t blocks[SGI_NODE_WIDTH];
    uint32_t touching = project_node(tile, transform_of(work, visit->draw), node, nearest, blocks);
    bool crowded = work->waiting >= SGI_QUEUE_SIZE - DEPTH_FIRST_ROOM;
    for (; touching; touching &= touching - 1) {
        int i = __builtin_ctz(touching);
        uint32_t child = node->children[i];
        if (shape && child & SGI_TREE_LEAF)
            sgi_prefetch(&shape->meshlets.at[child - SGI_TREE_LEAF], sizeof(sgi_meshlet));
        float depth = crowded ? 1.25f * SGI_MAX(visit->nearest, NEAREST) : nearest[i];
        push(work, (sgi_visit){depth, visit->draw, child & SGI_TREE_LEAF ? child : child | dynamic,
                               blocks[i]});
    }
}

static void visit_draw(sgi_tile *tile, const sgi_visit *visit)
{
    sgi_tile_work *work = tile->work;
    uint32_t draw = visit->child - SGI_TREE_LEAF;
    const sgi_placed_draw *placed = &work->raster->draws.at[draw];
    if (placed->draw.casts_shadows || work->kind != SGI_PASS_DEPTH)
        visit_node(tile, &(sgi_visit){visit->nearest, draw, 0, visit->blocks});
}

/* Returns whether to go on to what is in the box. */
static bool survey(const sgi_tile_work *work, const sgi_visit *visit)
{
    sgi_blocks area = sgi_unpack_blocks(visit->blocks);
    sgi_caster_box box = {.left = area.left * SGI_BLOCK_SIZE,
                          .right = (area.right + 1) * SGI_BLOCK_SIZE - 1,
                          .top = area.top * SGI_BLOCK_SIZE,
                          .bottom = (area.bottom + 1) * SGI_BLOCK_SIZE - 1,
                          .nearest = visit->nearest};
    if (!(visit->child & SGI_TREE_LEAF))
        return work->survey(work->survey_context, &box);
    const sgi_placed_draw *placed = &work->raster->draws.at[visit->child - SGI_TREE_LEAF];
    box.bounds = &placed->bounds;
    box.revision = placed->revision;
    if (placed->draw.casts_shadows)
        work->survey(work->survey_context, &box);
    return false;
}

static void visit_all_waiting(sgi_tile *tile)
{
    sgi_tile_work *work = tile->work;
    while (work->waiting > 0) {
        sgi_visit visit = pop(work);
        if (work->waiting > 0)
            prefetch_visit(work->raster, &work->queue[1]);
        if (work->kind == SGI_PASS_SURVEY ? !survey(work, &visit) : is_hidden(work, &visit))
            continue;
        if (!(visit.child & SGI_TREE_LEAF))
            visit_node(tile, &visit);
        else if (visit.draw == SGI_NONE)
            visit_draw(tile, &visit);
        else
            visit_meshlet(tile, &visit);
    }
}

void SGI_KERNEL(sgi_raster_walk)(sgi_tile *tile)
{
    sgi_tile_work *work = tile->work;
    const sgi_raster *raster = work->raster;
    work->waiting = 0;
    for (uint32_t i = 0; work->holder && i < raster->held.count; i++) {
        if (raster->draws.at[raster->held.at[i]].draw.holder == work->holder)
            visit_node(tile, &(sgi_visit){NEAREST, raster->held.at[i], 0, 0});
        visit_all_waiting(tile);
    }
    for (uint32_t kind = 0; kind < SGI_CASTER_KINDS; kind++)
        if (work->trees >> kind & 1 && raster->trees[kind].nodes.count > 0)
            visit_node(tile, &(sgi_visit){NEAREST, SGI_NONE, kind ? DYNAMIC_NODE : 0, 0});
    visit_all_waiting(tile);
}
