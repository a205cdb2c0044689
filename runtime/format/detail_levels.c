#include "base/error.h"
#include "format/geometry.h"

#include <float.h>

sgi_range sgi_detail_groups_of(const sgi_geometry *geometry, uint32_t mesh)
{
    const sgi_detail_group *groups = geometry->detail_groups.at;
    uint32_t first = 0, count = 0;
    for (uint32_t end = geometry->detail_groups.count; first < end;) {
        uint32_t middle = first + (end - first) / 2;
        if (groups[middle].mesh < mesh)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < geometry->detail_groups.count && groups[first + count].mesh == mesh)
        count++;
    return (sgi_range){first, count};
}

/* Whether a range is not empty, and is the next in its array. It moves `next` on. */
static bool follows(sgi_range range, uint32_t *next, uint32_t total)
{
    bool holds = range.first == *next && range.count && sgi_fits(range.first, range.count, total);
    *next += range.count;
    return holds;
}

static bool level_holds(const sgi_geometry *geometry, const sgi_detail_level *level,
                        const sgi_mesh_record *mesh, uint32_t *next)
{
    if (level->use >= SGI_DETAIL_USES || !(level->error >= 0.0f && level->error <= FLT_MAX) ||
        level->triangles.first < mesh->triangles.first + mesh->triangles.count ||
        !follows(level->triangles, next, geometry->triangles.count))
        return false;
    const sgi_triangle *triangles = geometry->triangles.at + level->triangles.first;
    for (uint32_t i = 0; i < 3 * level->triangles.count; i++)
        if (triangles[i / 3].v[i % 3] >= mesh->vertex_count)
            return false;
    return true;
}

static bool members_hold(const sgi_geometry *geometry, const sgi_detail_group *group,
                         uint32_t *next)
{
    const sgi_mesh_record *mesh = &geometry->meshes.at[group->mesh];
    if (group->submesh >= mesh->submeshes.count ||
        !follows(group->members, next, geometry->group_members.count))
        return false;
    const sgi_submesh *submesh = &geometry->submeshes.at[mesh->submeshes.first + group->submesh];
    for (uint32_t i = 0; i < group->members.count; i++)
        if (geometry->group_members.at[group->members.first + i] - submesh->first_triangle >=
            submesh->triangle_count)
            return false;
    return true;
}

sgi_result sgi_detail_levels_validate(const sgi_geometry *geometry, sgi_error *error)
{
    uint32_t mesh = 0, members = 0, levels = 0;
    uint32_t triangles =
        geometry->detail_levels.count ? geometry->detail_levels.at->triangles.first : 0;
    for (uint32_t i = 0; i < geometry->detail_groups.count; i++) {
        const sgi_detail_group *group = &geometry->detail_groups.at[i];
        bool holds = group->mesh >= mesh && group->mesh < geometry->meshes.count &&
                     members_hold(geometry, group, &members) &&
                     follows(group->levels, &levels, geometry->detail_levels.count);
        mesh = group->mesh;
        for (uint32_t level = group->levels.first; holds && level < levels; level++)
            holds = level_holds(geometry, &geometry->detail_levels.at[level],
                                &geometry->meshes.at[mesh], &triangles);
        SGI_REQUIRE(holds, SGI_ERROR_FORMAT, "the levels of detail of group %u are damaged", i);
    }
    return SGI_OK;
}
