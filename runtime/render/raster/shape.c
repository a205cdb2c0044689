/* Cutting a mesh into meshlets. Its triangles are split by the surface area heuristic until each
 * group fits one. A meshlet gets a box, and a cone that holds its normals, by which it is culled
 * when it faces away (Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of
 * Curved Patches", 1993).
 *
 * A group that has levels of detail gets meshlets and a subtree of its own, and so does each level.
 */
#include "render/raster/shape.h"

#include "base/maths.h"
#include "format/geometry.h"

enum { WELD_BITS = 9, WELD_SLOTS = 1 << WELD_BITS }; /* well above SGI_MESHLET_VERTICES */

/* A wider cone culls too seldom to be worth its test. */
#define LEAST_CONE_COSINE 0.1f

typedef struct builder {
    sgi_heap *heap;
    sgi_shape_tree *shape;
    const sgi_float3 *positions;
    bool deforms;
    const sgi_geometry *geometry;
    sgi_range groups; /* of its detail_groups */
    const sgi_triangle *triangles;
    uint32_t submesh, triangles_done;
    sgi_tree_item *items; /* with room for the longest list */
    sgi_tree subtree;
} builder;

/* The vertices of one meshlet. Those at one position are one, unless the shape deforms. */
typedef struct vertex_set {
    uint32_t count;
    uint32_t vertices[SGI_MESHLET_VERTICES];
    uint8_t slots[WELD_SLOTS]; /* a place in `vertices` plus one, or 0 */
} vertex_set;

static uint8_t place_of(vertex_set *set, const builder *build, uint32_t vertex)
{
    uint32_t bits[3], other[3];
    memcpy(bits, &build->positions[vertex], sizeof bits);
    uint32_t hash = ((bits[0] * 0x9e3779b1u + bits[1]) * 0x85ebca6bu + bits[2]) * 0xc2b2ae35u;
    uint32_t slot = hash >> (32 - WELD_BITS);
    for (; set->slots[slot]; slot = (slot + 1) % WELD_SLOTS) {
        uint32_t known = set->vertices[set->slots[slot] - 1];
        memcpy(other, &build->positions[known], sizeof other);
        if (known == vertex || (!build->deforms && memcmp(bits, other, sizeof bits) == 0))
            return (uint8_t)(set->slots[slot] - 1);
    }
    set->vertices[set->count++] = vertex;
    set->slots[slot] = (uint8_t)set->count;
    return (uint8_t)(set->count - 1);
}

static void copy_positions(sgi_shape_tree *shape, sgi_meshlet *meshlet, const uint32_t *vertices,
                           const sgi_float3 *positions)
{
    float *run = shape->coordinates.at + 3 * (size_t)meshlet->first_vertex;
    meshlet->bounds = sgi_box_empty();
    for (uint32_t i = 0; i < meshlet->vertex_count; i++) {
        const float *position = positions[vertices[i]].v;
        for (uint32_t axis = 0; axis < 3; axis++)
            run[axis * meshlet->vertex_count + i] = position[axis];
        sgi_box_add(&meshlet->bounds, sgi_v3(position));
    }
}

/* Zero for a triangle with no area. */
static vec3s face_normal(const builder *build, uint32_t triangle)
{
    const uint32_t *v = build->triangles[triangle].v;
    vec3s origin = sgi_v3(build->positions[v[0]].v);
    vec3s first = glms_vec3_normalize(glms_vec3_sub(sgi_v3(build->positions[v[1]].v), origin));
    vec3s second = glms_vec3_normalize(glms_vec3_sub(sgi_v3(build->positions[v[2]].v), origin));
    return glms_vec3_normalize(glms_vec3_cross(first, second));
}

static void fit_cone(const builder *build, sgi_meshlet *meshlet, const sgi_tree_item *items)
{
    vec3s normals[SGI_MESHLET_TRIANGLES];
    sgi_box spread = sgi_box_empty();
    for (uint32_t i = 0; i < meshlet->triangle_count; i++) {
        normals[i] = face_normal(build, items[i].id);
        sgi_box_add(&spread, normals[i]);
    }
    vec3s axis = glms_vec3_normalize(sgi_box_center(&spread));
    float cosine = 1.0f;
    for (uint32_t i = 0; i < meshlet->triangle_count; i++)
        cosine = fminf(cosine, glms_vec3_dot(axis, normals[i]));
    sgi_v3_store(meshlet->cone_axis, axis);
    if (cosine > LEAST_CONE_COSINE)
        meshlet->cone_sine = sqrtf(1.0f - cosine * cosine);
}

static bool is_shaded_flat(const builder *build, uint32_t triangle)
{
    const sgi_float3 *normals = build->shape->mesh.normals.data;
    const uint32_t *v = build->triangles[triangle].v;
    for (int c = 1; normals && c < 3; c++)
        if (glms_vec3_distance2(sgi_v3(normals[v[c]].v), sgi_v3(normals[v[0]].v)) >
            SGI_FLAT_CURVE * SGI_FLAT_CURVE)
            return false;
    return true;
}

static bool add_meshlet(builder *build, const sgi_tree_item *items, uint32_t count)
{
    sgi_shape_tree *shape = build->shape;
    sgi_meshlet meshlet = {.cone_sine = 1.0f,
                           .submesh = build->submesh,
                           .first_vertex = shape->coordinates.count / 3,
                           .first_triangle = build->triangles_done,
                           .triangle_count = (uint16_t)count};
    vertex_set set = {0};
    uint8_t *corners = shape->corners + 3 * (size_t)meshlet.first_triangle;
    for (uint32_t i = 0; i < count; i++) {
        shape->triangles[build->triangles_done++] = items[i].id;
        meshlet.flat |= (uint64_t)is_shaded_flat(build, items[i].id) << i;
        for (uint32_t c = 0; c < 3; c++)
            corners[c * count + i] = place_of(&set, build, build->triangles[items[i].id].v[c]);
    }
    meshlet.vertex_count = (uint16_t)set.count;

    size_t floats = shape->coordinates.count + 3 * set.count;
    if (!SGI_RESERVE(build->heap, shape->coordinates, floats + SGI_WIDEST_VECTOR) ||
        (build->deforms && !SGI_APPEND(build->heap, shape->vertices, set.vertices, set.count)))
        return false;
    shape->coordinates.count = (uint32_t)floats;
    copy_positions(shape, &meshlet, set.vertices, build->positions);
    if (!build->deforms)
        fit_cone(build, &meshlet, items);
    return SGI_PUSH(build->heap, shape->meshlets, meshlet);
}

static bool add_meshlets(builder *build, sgi_tree_item *items, uint32_t count)
{
    if (count <= SGI_MESHLET_TRIANGLES)
        return count == 0 || add_meshlet(build, items, count);
    uint32_t first = sgi_tree_split(items, count);
    return add_meshlets(build, items, first) && add_meshlets(build, items + first, count - first);
}

static void fit_tree(sgi_shape_tree *shape)
{
    sgi_tree_fit(&shape->tree, shape->meshlets.count ? &shape->meshlets.at->bounds : NULL,
                 sizeof(sgi_meshlet));
}

static sgi_tree_item item_of(const builder *build, uint32_t triangle)
{
    sgi_tree_item item = {sgi_box_empty(), triangle};
    for (int c = 0; c < 3; c++)
        sgi_box_add(&item.box, sgi_v3(build->positions[build->triangles[triangle].v[c]].v));
    return item;
}

/* ---- Levels of detail ---- */

/* Cuts the first of the items into meshlets, and appends a tree of them to the shape's nodes. Its
 * root is the first of those. */
static bool add_subtree(builder *build, uint32_t count)
{
    sgi_shape_tree *shape = build->shape;
    const uint32_t first = shape->meshlets.count, root = shape->tree.nodes.count;
    if (!add_meshlets(build, build->items, count))
        return false;
    for (uint32_t i = first; i < shape->meshlets.count; i++)
        build->items[i - first] = (sgi_tree_item){shape->meshlets.at[i].bounds, i};
    if (!sgi_tree_build(&build->subtree, build->heap, build->items, shape->meshlets.count - first))
        return false;
    sgi_tree_fit(&build->subtree, &shape->meshlets.at->bounds, sizeof(sgi_meshlet));
    for (sgi_tree_node *node = build->subtree.nodes.at; node < SGI_END(build->subtree.nodes);
         node++)
        for (int i = 0; i < SGI_NODE_WIDTH; i++)
            node->children[i] += node->children[i] & SGI_TREE_LEAF ? 0 : root;
    return SGI_APPEND(build->heap, shape->tree.nodes, build->subtree.nodes.at,
                      build->subtree.nodes.count);
}

static const sgi_detail_group *group_at(const builder *build, uint32_t index)
{
    return &build->geometry->detail_groups.at[build->groups.first + index];
}

static bool add_group(builder *build, const sgi_detail_group *group)
{
    sgi_shape_tree *shape = build->shape;
    const sgi_geometry *geometry = build->geometry;
    const uint32_t root = shape->tree.nodes.count;
    sgi_node_levels of_root = {group->submesh, {shape->levels.count, group->levels.count}, FLT_MAX};
    build->submesh = group->submesh;
    for (uint32_t i = 0; i < group->members.count; i++)
        build->items[i] = item_of(build, geometry->group_members.at[group->members.first + i]);
    if (!add_subtree(build, group->members.count))
        return false;
    for (uint32_t l = 0; l < group->levels.count; l++) {
        const sgi_detail_level *level = &geometry->detail_levels.at[group->levels.first + l];
        uint32_t first = level->triangles.first - geometry->meshes.at[group->mesh].triangles.first;
        for (uint32_t i = 0; i < level->triangles.count; i++)
            build->items[i] = item_of(build, first + i);
        of_root.least_error = fminf(of_root.least_error, level->error);
        sgi_shape_level made = {level->use, level->error, shape->tree.nodes.count};
        if (!SGI_PUSH(build->heap, shape->levels, made) ||
            !add_subtree(build, level->triangles.count))
            return false;
    }
    if (!SGI_RESIZE(build->heap, shape->node_levels, shape->tree.nodes.count))
        return false;
    shape->node_levels.at[root] = of_root;
    return true;
}

/* ---- The whole mesh ---- */

/* Marks the triangles that are in groups. Returns how many there are to cut into meshlets, and
 * raises `longest` to the most in one list. In a damaged file, groups may overlap. */
static size_t count_triangles(const builder *build, const sgi_mesh *mesh, bool *grouped,
                              size_t *longest)
{
    size_t total = mesh->triangle_count;
    for (uint32_t g = 0; g < build->groups.count; g++) {
        const sgi_detail_group *group = group_at(build, g);
        const uint32_t *members = build->geometry->group_members.at + group->members.first;
        for (uint32_t i = 0; i < group->members.count; i++) {
            total += grouped[members[i]];
            grouped[members[i]] = true;
        }
        *longest = SGI_MAX(*longest, (size_t)group->members.count);
        const sgi_detail_level *levels = build->geometry->detail_levels.at + group->levels.first;
        for (uint32_t l = 0; l < group->levels.count; l++) {
            total += levels[l].triangles.count;
            *longest = SGI_MAX(*longest, (size_t)levels[l].triangles.count);
        }
    }
    return total;
}

/* Of the triangles that are in no group. */
static bool add_loose_meshlets(builder *build, const bool *grouped)
{
    const sgi_mesh *mesh = &build->shape->mesh;
    for (; build->submesh < mesh->submesh_count; build->submesh++) {
        const sgi_submesh *submesh = &mesh->submeshes[build->submesh];
        uint32_t count = 0;
        for (uint32_t i = 0; i < submesh->triangle_count; i++)
            if (!grouped[submesh->first_triangle + i])
                build->items[count++] = item_of(build, submesh->first_triangle + i);
        if (!add_meshlets(build, build->items, count))
            return false;
    }
    return true;
}

/* The top of the tree holds the loose meshlets, and the groups, whose ids follow theirs. */
static bool build_tree(builder *build)
{
    sgi_shape_tree *shape = build->shape;
    const uint32_t loose = shape->meshlets.count;
    for (uint32_t i = 0; i < loose; i++)
        build->items[i] = (sgi_tree_item){shape->meshlets.at[i].bounds, i};
    for (uint32_t g = 0; g < build->groups.count; g++) {
        sgi_range members = group_at(build, g)->members;
        build->items[loose + g] = (sgi_tree_item){sgi_box_empty(), loose + g};
        for (uint32_t i = members.first; i < members.first + members.count; i++) {
            sgi_tree_item item = item_of(build, build->geometry->group_members.at[i]);
            sgi_box_merge(&build->items[loose + g].box, &item.box);
        }
    }
    if (!sgi_tree_build(&shape->tree, build->heap, build->items, loose + build->groups.count))
        return false;
    const uint32_t places = shape->tree.nodes.count * SGI_NODE_WIDTH;
    for (uint32_t place = 0; place < places; place++) {
        uint32_t *child =
            &shape->tree.nodes.at[place / SGI_NODE_WIDTH].children[place % SGI_NODE_WIDTH];
        if (*child == SGI_NONE || *child < SGI_TREE_LEAF + loose)
            continue;
        const sgi_detail_group *group = group_at(build, *child - SGI_TREE_LEAF - loose);
        *child = shape->tree.nodes.count;
        if (!add_group(build, group))
            return false;
    }
    fit_tree(shape);
    return true;
}

static sgi_shape_tree *build_shape(builder *build, const sgi_mesh *mesh)
{
    sgi_heap *heap = build->heap;
    sgi_shape_tree *shape = build->shape = SGI_NEW(heap, sgi_shape_tree, 1);
    if (!shape)
        return NULL;
    bool *grouped = SGI_NEW(heap, bool, mesh->triangle_count);
    size_t longest = (size_t)mesh->triangle_count + build->groups.count;
    size_t total = grouped ? count_triangles(build, mesh, grouped, &longest) : 0;
    shape->mesh = *mesh;
    build->triangles = mesh->indices;
    shape->positions = build->positions = mesh->positions.data;
    shape->corners = SGI_NEW(heap, uint8_t, 3 * total + SGI_WIDEST_VECTOR);
    shape->triangles = SGI_NEW(heap, uint32_t, total);
    build->items = SGI_NEW(heap, sgi_tree_item, longest);
    bool built = shape->corners && shape->triangles && build->items && grouped &&
                 add_loose_meshlets(build, grouped) && build_tree(build) &&
                 sgi_shells_of_mesh(&shape->shells, heap, mesh);
    sgi_free(heap, grouped);
    sgi_free(heap, build->items);
    sgi_array_free(heap, &build->subtree.nodes.raw);
    if (built)
        return shape;
    sgi_shape_free(heap, shape);
    return NULL;
}

sgi_shape_tree *sgi_shape_new(sgi_heap *heap, const sgi_mesh *mesh, bool deforms)
{
    return build_shape(&(builder){.heap = heap, .deforms = deforms}, mesh);
}

sgi_shape_tree *sgi_shape_with_levels(sgi_heap *heap, const sgi_geometry *geometry, uint32_t mesh)
{
    const sgi_mesh view = sgi_geometry_view_mesh(geometry, mesh);
    return build_shape(&(builder){.heap = heap,
                                  .geometry = geometry,
                                  .groups = sgi_detail_groups_of(geometry, mesh)},
                       &view);
}

void sgi_shape_free(sgi_heap *heap, sgi_shape_tree *shape)
{
    if (!shape)
        return;
    sgi_array_free(heap, &shape->tree.nodes.raw);
    sgi_array_free(heap, &shape->node_levels.raw);
    sgi_array_free(heap, &shape->levels.raw);
    sgi_array_free(heap, &shape->meshlets.raw);
    sgi_array_free(heap, &shape->coordinates.raw);
    sgi_array_free(heap, &shape->vertices.raw);
    sgi_array_free(heap, &shape->shells.list.raw);
    sgi_free(heap, shape->shells.of_triangle);
    sgi_free(heap, shape->corners);
    sgi_free(heap, shape->triangles);
    sgi_free(heap, shape);
}

void sgi_shape_pose(sgi_shape_tree *shape, const sgi_float3 *positions)
{
    shape->positions = positions;
    for (uint32_t i = 0; i < shape->meshlets.count; i++) {
        sgi_meshlet *meshlet = &shape->meshlets.at[i];
        copy_positions(shape, meshlet, shape->vertices.at + meshlet->first_vertex, positions);
    }
    fit_tree(shape);
}
