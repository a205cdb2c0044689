#include "lighting/radiosity/faces.h"

/* The last of `count` rising values, `stride` bytes apart, that is not above `value`. */
static uint32_t last_not_above(const uint32_t *values, size_t stride, uint32_t count,
                               uint32_t value)
{
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += values[(low + half) * (stride / sizeof *values)] <= value ? half : 0;
        count -= half;
    }
    return low;
}

static uint32_t renderer_of(const sgi_static_faces *faces, uint32_t index)
{
    return last_not_above(faces->firsts, sizeof *faces->firsts, faces->level->renderers.count,
                          index);
}

sgi_static_face sgi_static_face_at(const sgi_static_faces *faces, uint32_t index)
{
    const sgi_level *level = faces->level;
    const sgi_geometry *geometry = &level->geometry;
    uint32_t renderer = renderer_of(faces, index), triangle = index - faces->firsts[renderer];
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, renderer);
    mat4s world = sgi_m4(level->instances.at[renderer].world);
    uint32_t submesh = last_not_above(&geometry->submeshes.at[mesh->submeshes.first].first_triangle,
                                      sizeof(sgi_submesh), mesh->submeshes.count, triangle);
    sgi_static_face face = {.renderer = renderer,
                            .slot = level->instances.at[renderer].first_slot + submesh,
                            .mirrored = sgi_m4_mirrors(world)};
    for (int i = 0; i < 3; i++) {
        uint32_t vertex = geometry->triangles.at[mesh->triangles.first + triangle].v[i];
        face.corners[i] =
            sgi_m4_point(world, sgi_v3(geometry->positions.at[mesh->positions + vertex].v));
    }
    return face;
}

bool sgi_static_face_meets_light(const sgi_static_faces *faces, const sgi_static_face *face)
{
    float area = sgi_triangle_area(face->corners);
    return area > 0.0f && area < FLT_MAX &&
           sgi_level_slot_material(faces->level, face->slot)->alpha_mode != SGI_ALPHA_BLEND;
}

bool sgi_static_face_is_lamp(const sgi_static_faces *faces, uint32_t index, vec3s center,
                             float radius)
{
    const sgi_level *level = faces->level;
    uint32_t renderer = renderer_of(faces, index);
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, renderer);
    uint32_t shell =
        faces->shells.of_triangle[mesh->triangles.first + index - faces->firsts[renderer]];
    mat4s world = sgi_m4(level->instances.at[renderer].world);
    return sgi_shell_is_lamp(&faces->shells.list.at[shell],
                             level->geometry.positions.at + mesh->positions, &world, center,
                             radius);
}

bool sgi_static_faces_list(sgi_static_faces *faces, sgi_heap *heap, const sgi_level *level)
{
    const sgi_transport *t = &level->transport;
    *faces = (sgi_static_faces){.level = level,
                                .firsts = SGI_NEW(heap, uint32_t, level->renderers.count + 1),
                                .map = {t->grids.at, t->owners.at, t->areas.at}};
    for (uint32_t r = 0; faces->firsts && r < level->renderers.count; r++)
        faces->firsts[r + 1] = faces->count += sgi_static_triangles(level, r);
    return faces->firsts && sgi_shells_find(&faces->shells, heap, &level->geometry);
}
