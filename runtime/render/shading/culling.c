#include "render/pipeline.h"

/* A box is widened by this share of its coordinates, for their rounding. */
#define BOX_SLACK (16 * FLT_EPSILON)

typedef struct culler {
    const sgi_pipeline *pipeline;
    sgi_shadow_reader *shadows;
    sgi_quadtree_node *nodes;
} culler;

/* ---- The quadtree ---- */

/* Leaves are in Morton order. */
static uint32_t leaf_of(uint32_t subtile)
{
    uint32_t x = subtile % SGI_SUBTILE_COLUMNS, y = subtile / SGI_SUBTILE_COLUMNS, leaf = 0;
    for (uint32_t bit = 1; bit < SGI_SUBTILE_COLUMNS; bit *= 2)
        leaf += ((x & bit) + 2 * (y & bit)) * bit;
    return SGI_FIRST_LEAF + leaf;
}

/* The blocks of each subtile that hold the layer. */
static void list_blocks(const sgi_tile *tile, bool blended, uint16_t blocks[SGI_SUBTILES])
{
    memset(blocks, 0, SGI_SUBTILES * sizeof *blocks);
    for (uint32_t i = 0; blended && i < tile->blended_block_count; i++) {
        uint32_t block = tile->blended_blocks[i];
        uint32_t column = block % SGI_SUBTILE_BLOCKS,
                 row = block / SGI_TILE_BLOCKS % SGI_SUBTILE_BLOCKS;
        blocks[sgi_subtile_of(block * SGI_BLOCK_PIXELS)] |=
            (uint16_t)(1u << (row * SGI_SUBTILE_BLOCKS + column));
    }
    for (uint32_t y = 0; !blended && y < tile->height; y += SGI_BLOCK_SIZE)
        for (uint32_t x = 0; x < tile->width; x += SGI_SUBTILE_SIZE) {
            uint32_t width = SGI_MIN(tile->width - x, (uint32_t)SGI_SUBTILE_SIZE);
            uint32_t row = (1u << (width + SGI_BLOCK_SIZE - 1) / SGI_BLOCK_SIZE) - 1;
            blocks[sgi_subtile_of(sgi_tile_index(x, y))] |=
                (uint16_t)(row << y % SGI_SUBTILE_SIZE / SGI_BLOCK_SIZE * SGI_SUBTILE_BLOCKS);
        }
}

static void bound_leaf(const sgi_lamps *lamps, const sgi_shadow_hull *hull, sgi_quadtree_node *leaf)
{
    float farthest2 = 0.0f;
    for (int axis = 0; axis < 3; axis++) {
        float low = FLT_MAX, high = -FLT_MAX;
        for (int i = 0; i < SGI_HULL_CORNERS; i++) {
            low = SGI_MIN(hull->corners[axis][i], low);
            high = SGI_MAX(hull->corners[axis][i], high);
        }
        leaf->box.min[axis] = low;
        leaf->box.max[axis] = high;
        farthest2 += SGI_MAX(low * low, high * high);
    }
    leaf->unfaded = farthest2 * lamps->fade_scale + lamps->fade_offset <= 0.0f;
}

static void build_quadtree(const sgi_pipeline *pipeline, const sgi_tile *tile,
                           sgi_layer_lamps *lamps)
{
    sgi_bound_subtile_fn *bound_subtile = SGI_KERNEL_PICK(pipeline->isa, sgi_bound_subtile);
    uint16_t blocks[SGI_SUBTILES];
    list_blocks(tile, lamps->transmittance != NULL, blocks);
    for (sgi_quadtree_node *node = lamps->nodes; node < lamps->nodes + SGI_QUADTREE_NODES; node++) {
        node->box = sgi_box_empty();
        node->unfaded = true;
        node->located = false;
    }
    for (uint32_t i = 0; i < SGI_SUBTILES; i++) {
        if (!blocks[i] || !bound_subtile(&pipeline->viewpoint, tile, lamps->layer, i, blocks[i],
                                         &lamps->hulls[i]))
            continue;
        sgi_quadtree_node *leaf = &lamps->nodes[leaf_of(i)];
        bound_leaf(&pipeline->lamps, &lamps->hulls[i], leaf);
        lamps->present |= (uint64_t)1 << i;
        lamps->unfaded |= (uint64_t)leaf->unfaded << i;
    }
    for (uint32_t i = SGI_QUADTREE_NODES - 1; i > 0; i--) {
        sgi_quadtree_node *parent = &lamps->nodes[(i - 1) / 4];
        sgi_box_merge(&parent->box, &lamps->nodes[i].box);
        parent->unfaded &= lamps->nodes[i].unfaded;
    }
}

/* A leaf takes its parent's cells: finding its own costs more than it saves. */
static const sgi_region *region_of(const culler *cull, sgi_quadtree_node *node)
{
    const sgi_pipeline *pipeline = cull->pipeline;
    const ptrdiff_t index = node - cull->nodes;
    if (node->located)
        return &node->region;
    sgi_box box;
    for (int axis = 0; axis < 3; axis++) {
        float eye = pipeline->viewpoint.eye[axis], low = node->box.min[axis],
              high = node->box.max[axis];
        float slack = BOX_SLACK * (fabsf(eye) + fabsf(low) + fabsf(high));
        box.min[axis] = eye + low - slack;
        box.max[axis] = eye + high + slack;
    }
    node->region = index < SGI_FIRST_LEAF ? sgi_region_of(pipeline->level, &box)
                                          : *region_of(cull, &cull->nodes[(index - 1) / 4]);
    node->region.box = box;
    node->located = true;
    return &node->region;
}

/* ---- Lamps against it ---- */

/* Walls hide a lamp only as far as its shadow map would show them. */
static bool reaches(const culler *cull, const sgi_lamp *lamp, sgi_quadtree_node *node)
{
    if (sgi_box_is_empty(&node->box))
        return false;
    const sgi_reach *reach = &cull->pipeline->world->reaches.at[lamp->light];
    const sgi_region *region = region_of(cull, node);
    return lamp->maps_walls && node->unfaded ? sgi_reaches(reach, region)
                                             : sgi_in_range_and_cone(reach, &region->box);
}

/* The next node in depth-first order that is not under this one; 0 at the end. */
static uint32_t node_after(uint32_t node)
{
    while (node > 0 && node % 4 == 0)
        node = (node - 1) / 4;
    return node > 0 ? node + 1 : 0;
}

/* Dynamic casters are drawn only for a subtile that the static ones leave lit. */
static bool cube_hides(const culler *cull, const sgi_lamp *lamp, uint32_t index)
{
    const sgi_quadtree_node *node = &cull->nodes[index];
    return node->unfaded &&
           sgi_shadow_hides_box(cull->shadows, lamp->light, &node->box, index >= SGI_FIRST_LEAF);
}

static bool lights_any_subtile(const culler *cull, const sgi_lamp *lamp, bool reads_cube)
{
    uint32_t index = 0;
    do {
        if (!reaches(cull, lamp, &cull->nodes[index]) ||
            (reads_cube && cube_hides(cull, lamp, index)))
            index = node_after(index);
        else if (index < SGI_FIRST_LEAF)
            index = 4 * index + 1;
        else
            return true;
    } while (index > 0);
    return false;
}

/* The cube is read last, since that may draw it. A lamp that is not crowded does without, as the
 * cube could miss the light through a narrow slit. */
static bool is_needed(const culler *cull, const sgi_lamp *lamp)
{
    return lights_any_subtile(cull, lamp, false) &&
           (!lamp->crowded || !lamp->has_map || lights_any_subtile(cull, lamp, true));
}

static uint64_t subtiles_not_reached(const culler *cull, const sgi_lamp *lamp)
{
    uint64_t subtiles = 0;
    for (uint32_t i = 0; i < SGI_SUBTILES; i++)
        subtiles |= (uint64_t)!reaches(cull, lamp, &cull->nodes[leaf_of(i)]) << i;
    return subtiles;
}

void sgi_cull_for_layer(const sgi_pipeline *pipeline, sgi_worker *worker,
                        const float *transmittance)
{
    sgi_layer_lamps *lamps = worker->layer_lamps;
    lamps->layer = transmittance ? &worker->tile->blended : &worker->tile->solid;
    lamps->transmittance = transmittance;
    lamps->forward.count = lamps->deferred.count = 0;
    lamps->present = lamps->unfaded = 0;
    sgi_view view = pipeline->frame.view;
    bool has_lamps =
        worker->lamps.count > 0 && (sgi_view_is_radiance(view) || view == SGI_VIEW_DIRECT);
    if (has_lamps || sgi_shows_bodies(pipeline))
        build_quadtree(pipeline, worker->tile, lamps);
    if (!has_lamps)
        return;
    const culler cull = {pipeline, worker->shadows, lamps->nodes};
    for (uint32_t i = 0; i < worker->lamps.count; i++) {
        const sgi_lamp *lamp = &pipeline->lamps.all.at[worker->lamps.at[i]];
        if (!is_needed(&cull, lamp))
            continue;
        if (lamp->crowded)
            lamps->deferred.at[lamps->deferred.count++] = (sgi_culled_lamp){.lamp = lamp};
        else
            lamps->forward.at[lamps->forward.count++] = (sgi_culled_lamp){.lamp = lamp};
    }
    /* So few would all be major at every pixel. */
    if (lamps->deferred.count <= SGI_MAJOR_LAMPS) {
        for (uint32_t i = 0; i < lamps->deferred.count; i++)
            lamps->forward.at[lamps->forward.count++] = lamps->deferred.at[i];
        lamps->deferred.count = 0;
    }
    for (sgi_culled_lamp *culled = lamps->forward.at; culled < SGI_END(lamps->forward); culled++)
        culled->skipped = subtiles_not_reached(&cull, culled->lamp);
}
