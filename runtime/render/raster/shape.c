/* Cutting a mesh into meshlets. Its triangles are split by the surface area heuristic until each
 * group fits one. A meshlet gets a box, and a cone that holds its normals, by which it is culled
 * when it faces away (Shirman and Abi-Ezzi, "The Cone of Normals Technique for Fast Processing of
 * Curved Patches", 1993). */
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
    const sgi_triangle *triangles;
    bool deforms;
    uint32_t submesh, triangles_done;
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

/* `items` has room for each triangle. */
static bool build_shape(builder *build, sgi_tree_item *items)
{
    sgi_shape_tree *shape = build->shape;
    for (uint32_t i = 0; i < shape->mesh.triangle_count; i++) {
        items[i] = (sgi_tree_item){sgi_box_empty(), i};
        for (int c = 0; c < 3; c++)
            sgi_box_add(&items[i].box, sgi_v3(build->positions[build->triangles[i].v[c]].v));
    }
    for (; build->submesh < shape->mesh.submesh_count; build->submesh++) {
        const sgi_submesh *submesh = &shape->mesh.submeshes[build->submesh];
        if (!add_meshlets(build, items + submesh->first_triangle, submesh->triangle_count))
            return false;
    }
    for (uint32_t i = 0; i < shape->meshlets.count; i++)
        items[i] = (sgi_tree_item){shape->meshlets.at[i].bounds, i};
    if (!sgi_tree_build(&shape->tree, build->heap, items, shape->meshlets.count))
        return false;
    fit_tree(shape);
    return true;
}

sgi_shape_tree *sgi_shape_new(sgi_heap *heap, const sgi_mesh *mesh, bool deforms)
{
    sgi_shape_tree *shape = SGI_NEW(heap, sgi_shape_tree, 1);
    if (!shape)
        return NULL;
    shape->mesh = *mesh;
    shape->positions = mesh->positions.data;
    shape->corners = SGI_NEW(heap, uint8_t, 3 * (size_t)mesh->triangle_count + SGI_WIDEST_VECTOR);
    shape->triangles = SGI_NEW(heap, uint32_t, mesh->triangle_count);
    sgi_tree_item *items = SGI_NEW(heap, sgi_tree_item, mesh->triangle_count);
    builder build = {.heap = heap,
                     .shape = shape,
                     .positions = mesh->positions.data,
                     .triangles = mesh->indices,
                     .deforms = deforms};
    bool built = shape->corners && shape->triangles && items && build_shape(&build, items) &&
                 sgi_shells_of_mesh(&shape->shells, heap, mesh);
    sgi_free(heap, items);
    if (built)
        return shape;
    sgi_shape_free(heap, shape);
    return NULL;
}

void sgi_shape_free(sgi_heap *heap, sgi_shape_tree *shape)
{
    if (!shape)
        return;
    sgi_array_free(heap, &shape->tree.nodes.raw);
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
