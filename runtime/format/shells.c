/* Vertices are welded by position in a hash table, and then joined along the faces. */
#include "format/shells.h"

#include "base/disjoint_sets.h"
#include "base/random.h"

static uint32_t position_hash(const sgi_float3 *position)
{
    uint32_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        float coordinate = position->v[axis] + 0.0f; /* -0 becomes 0 */
        uint32_t bits;
        memcpy(&bits, &coordinate, sizeof bits);
        hash = sgi_hash((uint64_t)hash << 32 | bits);
    }
    return hash;
}

/* `slots` has two for each vertex, all zero. Each that is taken holds a vertex plus 1. */
static void weld(const sgi_float3 *positions, uint32_t count, uint32_t *slots, uint32_t *sets)
{
    size_t slot_count = 2 * (size_t)count;
    for (uint32_t v = 0; v < count; v++) {
        size_t slot = position_hash(&positions[v]) % slot_count;
        while (slots[slot] &&
               !glms_vec3_eqv(sgi_v3(positions[slots[slot] - 1].v), sgi_v3(positions[v].v)))
            slot = (slot + 1) % slot_count;
        slots[slot] = slots[slot] ? slots[slot] : v + 1;
        sets[v] = slots[slot] - 1;
    }
}

static void extend(sgi_shell *shell, const sgi_float3 *positions, uint32_t vertex)
{
    for (int end = 0; end < SGI_SHELL_ENDS; end++) {
        float beyond = positions[vertex].v[end / 2] - positions[shell->ends[end]].v[end / 2];
        if (end % 2 ? beyond > 0.0f : beyond < 0.0f)
            shell->ends[end] = vertex;
    }
}

/* `room` has three words for each vertex, all zero. `of_triangle` is the mesh's own run. */
static bool number_shells(sgi_shells *shells, sgi_heap *heap, const sgi_mesh *mesh,
                          uint32_t *of_triangle, uint32_t *room)
{
    const sgi_float3 *positions = mesh->positions.data;
    const sgi_triangle *triangles = mesh->indices;
    uint32_t *sets = room, *numbers = room + mesh->vertex_count;
    weld(positions, mesh->vertex_count, numbers, sets);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        for (int i = 1; i < 3; i++)
            sgi_set_join(sets, triangles[t].v[0], triangles[t].v[i]);
    memset(numbers, 0, mesh->vertex_count * sizeof *numbers); /* of each root: its shell plus 1 */
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t first = triangles[t].v[0], *number = &numbers[sgi_set_root(sets, first)];
        if (!*number) {
            sgi_shell shell = {{first, first, first, first, first, first}};
            if (!SGI_PUSH(heap, shells->list, shell))
                return false;
            *number = shells->list.count;
        }
        of_triangle[t] = *number - 1;
        for (int i = 0; i < 3; i++)
            extend(&shells->list.at[*number - 1], positions, triangles[t].v[i]);
    }
    return true;
}

static bool add_mesh(sgi_shells *shells, sgi_heap *heap, const sgi_mesh *mesh, uint32_t first)
{
    uint32_t *room = SGI_NEW(heap, uint32_t, 3 * (size_t)mesh->vertex_count);
    bool added = room && number_shells(shells, heap, mesh, shells->of_triangle + first, room);
    sgi_free(heap, room);
    return added;
}

bool sgi_shells_of_mesh(sgi_shells *shells, sgi_heap *heap, const sgi_mesh *mesh)
{
    *shells = (sgi_shells){.of_triangle = SGI_NEW(heap, uint32_t, mesh->triangle_count)};
    return shells->of_triangle && add_mesh(shells, heap, mesh, 0);
}

bool sgi_shells_find(sgi_shells *shells, sgi_heap *heap, const sgi_geometry *geometry)
{
    *shells = (sgi_shells){.of_triangle = SGI_NEW(heap, uint32_t, geometry->triangles.count)};
    bool found = shells->of_triangle != NULL;
    for (uint32_t m = 0; found && m < geometry->meshes.count; m++) {
        sgi_mesh mesh = sgi_geometry_view_mesh(geometry, m);
        found = add_mesh(shells, heap, &mesh, geometry->meshes.at[m].triangles.first);
    }
    return found;
}
