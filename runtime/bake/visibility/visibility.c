/* The bake's step that divides a level into cells, and the records that it leaves. */
#include "bake/visibility/division.h"

/* In tolerances: a blocker's thickness and widening, the planes of one portal, and the rounding of
 * floats at run time. */
static const double MARGIN = 10.0;

static bool store_cells(const sgi_division *division, sgi_heap *heap, sgi_visibility *visibility)
{
    if (!SGI_RESIZE(heap, visibility->cells, division->cell_count) ||
        !SGI_RESIZE(heap, visibility->exits, 2 * (size_t)visibility->portals.count))
        return false;
    sgi_cell_record *cells = visibility->cells.at;
    for (uint32_t i = 0; i < division->cell_count; i++)
        cells[i].bounds = sgi_box_empty();
    for (const sgi_partition_leaf *l = division->leaves.at; l < SGI_END(division->leaves); l++) {
        sgi_box_merge(&cells[l->cell].bounds, &l->bounds);
        cells[l->cell].volume += (float)fmax(l->volume, 0.0);
    }
    for (uint32_t exit = 0; exit < visibility->exits.count; exit++)
        cells[visibility->portals.at[exit / 2].cells[exit % 2]].exits.count++;
    for (uint32_t i = 0, first = 0; i < division->cell_count; i++) {
        if (sgi_box_is_empty(&cells[i].bounds))
            cells[i].bounds = division->bounds;
        uint32_t count = cells[i].exits.count;
        cells[i].exits = (sgi_range){first, 0};
        first += count;
    }
    for (uint32_t exit = 0; exit < visibility->exits.count; exit++) {
        sgi_range *exits = &cells[visibility->portals.at[exit / 2].cells[exit % 2]].exits;
        visibility->exits.at[exits->first + exits->count++] = exit;
    }
    return true;
}

/* Turns leaves into cells, and a subtree that lies in one cell into a leaf. Gives the root. */
static uint32_t prune_tree(sgi_division *division)
{
    sgi_partition_node *nodes = division->nodes.at;
    for (uint32_t i = division->nodes.count; i-- > SGI_BOUNDING_NODES - 1;)
        for (uint32_t *child = nodes[i].children; child < nodes[i].children + 2; child++) {
            if (*child & SGI_CELL_LEAF)
                *child = SGI_CELL_LEAF | division->leaves.at[*child & ~SGI_CELL_LEAF].cell;
            else if (nodes[*child].children[0] == nodes[*child].children[1])
                *child = nodes[*child].children[0];
        }
    return nodes[SGI_BOUNDING_NODES - 1].children[0];
}

/* Gives a child its place among the stored nodes. Its own children still have their old numbers. */
static bool store_child(const sgi_division *division, sgi_heap *heap, sgi_visibility *visibility,
                        uint32_t *child)
{
    if (*child & SGI_CELL_LEAF)
        return true;
    const sgi_partition_node *node = &division->nodes.at[*child];
    sgi_cell_node stored = {.offset = (float)node->plane.offset,
                            .children = {node->children[0], node->children[1]}};
    sgi_v3_store(stored.normal, sgi_vector_rounded(node->plane.normal));
    *child = visibility->nodes.count;
    return SGI_PUSH(heap, visibility->nodes, stored);
}

static bool store_tree(sgi_division *division, sgi_heap *heap, sgi_visibility *visibility)
{
    sgi_visibility_header header = {division->bounds, (float)(MARGIN * division->tolerance),
                                    prune_tree(division), division->first_crack,
                                    division->first_solid};
    if (!store_child(division, heap, visibility, &header.root))
        return false;
    for (uint32_t i = 0; i < visibility->nodes.count; i++)
        for (int side = 0; side < 2; side++) {
            uint32_t child = visibility->nodes.at[i].children[side];
            if (!store_child(division, heap, visibility, &child))
                return false;
            visibility->nodes.at[i].children[side] = child;
        }
    return SGI_PUSH(heap, visibility->header, header);
}

static bool is_flat(const sgi_division *division)
{
    return glms_vec3_min(sgi_box_size(&division->bounds)) <= MARGIN * division->tolerance;
}

sgi_result sgi_bake_visibility(sgi_baking *baking)
{
    sgi_heap *heap = &baking->level->heap;
    sgi_division division = {.baking = baking, .heap = &baking->scratch};
    sgi_visibility visibility = {0};
    SGI_TRY(sgi_splitters_choose(&division));
    if (is_flat(&division))
        return SGI_OK;
    SGI_TRY(sgi_partition_build(&division));
    SGI_TRY(sgi_apertures_find(&division));
    SGI_TRY(sgi_rooms_join(&division));
    SGI_TRY(sgi_portals_fit(&division, &visibility));
    if (division.cell_count == 1 || visibility.portals.count > SGI_MAX_PORTALS) {
        sgi_array_free(heap, &visibility.portals.raw);
        return SGI_OK;
    }
    if (!store_cells(&division, heap, &visibility) || !store_tree(&division, heap, &visibility))
        return SGI_OUT_OF_MEMORY(baking->error);
    baking->level->visibility = visibility;
    return SGI_OK;
}
