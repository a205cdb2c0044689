/* Welds vertices by position, finds repeated faces, and pairs each edge with its neighbour's. */
#include "bake/uv/surface.h"

#include "bake/density/pieces.h"

/* A face whose height is under this share of its length has no normal that floats can tell. */
#define DEGENERATE_HEIGHT 1e-6f
/* In texels: squares of anything smaller are lost to underflow. */
#define SMALLEST_AREA 1e-15f
/* Bounds the search along an edge that very many faces share. */
enum { MOST_RIVALS = 32 };

static bool place_vertices(sgi_heap *heap, const sgi_float3 *positions, const sgi_box *bounds,
                           const sgi_metric *metric, sgi_uv_surface *surface)
{
    uint32_t *keys = SGI_NEW(heap, uint32_t, 3 * (size_t)surface->vertex_count);
    surface->positions = SGI_NEW(heap, vec3s, surface->vertex_count);
    if (!keys || !surface->positions)
        return false;
    mat3s transform = sgi_metric_transform(metric);
    mat4s unit = glms_mat4_identity();
    glm_mat4_ins3(transform.raw, unit.raw);
    glm_mat4_scale(unit.raw, (float)(1.0 / sqrt(fmax(sgi_metric_trace(metric), FLT_MIN))));
    surface->normal_transform = sgi_m4_normal_matrix(unit);
    vec3s center = sgi_box_center(bounds);
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        if (sgi_uv_cancelled(surface, v))
            return false;
        surface->positions[v] =
            glms_mat3_mulv(transform, glms_vec3_sub(sgi_v3(positions[v].v), center));
        for (int axis = 0; axis < 3; axis++)
            keys[3 * (size_t)v + axis] = sgi_float_key(positions[v].v[axis]);
    }
    surface->welded = sgi_first_equal(surface->baking, heap, keys, 3, surface->vertex_count);
    sgi_free(heap, keys);
    return surface->welded != NULL;
}

/* Shrinks the faces of each octave to their own texels, and sets the octaves in a row, so that no
 * later step takes those of two for neighbours. */
static bool part_octaves(sgi_heap *heap, const uint8_t *octaves, sgi_uv_surface *surface)
{
    uint32_t(*keys)[2] = sgi_alloc(heap, surface->vertex_count, sizeof *keys);
    if (!keys)
        return false;
    sgi_box bounds[SGI_OCTAVES];
    for (int i = 0; i < SGI_OCTAVES; i++)
        bounds[i] = sgi_box_empty();
    for (uint32_t c = 0; c < 3 * surface->face_count; c++) {
        keys[sgi_corner_vertex(surface, c)][0] = sgi_corner_welded(surface, c);
        keys[sgi_corner_vertex(surface, c)][1] = octaves[c / 3];
        sgi_box_add(&bounds[octaves[c / 3]], sgi_corner_position(surface, c));
    }
    float starts[SGI_OCTAVES] = {0};
    for (int i = 0; i + 1 < SGI_OCTAVES; i++)
        starts[i + 1] = starts[i] + ldexpf(2.0f * glms_vec3_norm(sgi_box_size(&bounds[i])), -i);
    for (uint32_t v = 0; v < surface->vertex_count; v++) {
        int octave = (int)keys[v][1];
        vec3s offset = glms_vec3_sub(surface->positions[v], sgi_v3(bounds[octave].min));
        surface->positions[v] =
            sgi_v3_madd((vec3s){{starts[octave], 0, 0}}, offset, ldexpf(1.0f, -octave));
    }
    surface->welded = sgi_first_equal(surface->baking, heap, keys[0], 2, surface->vertex_count);
    return surface->welded != NULL;
}

static bool measure_faces(sgi_uv_surface *surface)
{
    for (uint32_t f = 0; f < surface->face_count; f++) {
        if (sgi_uv_cancelled(surface, f))
            return false;
        float longest = 0.0f;
        for (uint32_t i = 0; i < 3; i++)
            longest = fmaxf(longest, glms_vec3_norm2(sgi_edge_vector(surface, 3 * f + i)));
        vec3s cross =
            glms_vec3_cross(sgi_edge_vector(surface, 3 * f), sgi_edge_vector(surface, 3 * f + 1));
        float length = glms_vec3_norm(cross);
        if (length > DEGENERATE_HEIGHT * longest && length > SMALLEST_AREA && isfinite(length)) {
            surface->normals[f] = glms_vec3_divs(cross, length);
            surface->areas[f] = 0.5f * length;
        }
    }
    return true;
}

/* A face of the opposite winding is the other side of a sheet, and no repeat. */
static bool find_repeats(sgi_heap *heap, sgi_uv_surface *surface)
{
    uint32_t *keys = SGI_NEW(heap, uint32_t, 3 * (size_t)surface->face_count);
    if (!keys)
        return false;
    for (uint32_t f = 0; f < surface->face_count; f++) {
        uint32_t corner = 3 * f;
        for (uint32_t other = 3 * f + 1; other < 3 * f + 3; other++)
            if (sgi_corner_welded(surface, other) < sgi_corner_welded(surface, corner))
                corner = other;
        for (uint32_t i = 0; i < 3; i++, corner = sgi_next_corner(corner))
            keys[3 * f + i] = sgi_corner_welded(surface, corner);
    }
    surface->original = sgi_first_equal(surface->baking, heap, keys, 3, surface->face_count);
    sgi_free(heap, keys);
    for (uint32_t f = 0; surface->original && f < surface->face_count; f++) {
        surface->areas[f] = surface->areas[surface->original[f]];
        surface->two_sided[surface->original[f]] |= surface->two_sided[f];
    }
    return surface->original != NULL;
}

/* Of the edges that run the other way, the one whose face continues this one most smoothly. */
static uint32_t best_partner(const sgi_uv_surface *surface, uint32_t edge, const uint32_t *rivals,
                             uint32_t count)
{
    uint32_t best = SGI_NONE;
    float smoothest = -2.0f;
    for (uint32_t i = 0; i < SGI_MIN(count, MOST_RIVALS); i++) {
        if (sgi_corner_welded(surface, rivals[i]) == sgi_corner_welded(surface, edge))
            continue;
        float cosine = glms_vec3_dot(surface->normals[edge / 3], surface->normals[rivals[i] / 3]);
        if (cosine > smoothest) {
            smoothest = cosine;
            best = rivals[i];
        }
    }
    return best;
}

static bool pair_edges(sgi_heap *heap, sgi_uv_surface *surface)
{
    uint32_t count = 3 * surface->face_count;
    uint32_t *keys = SGI_NEW(heap, uint32_t, 2 * (size_t)count);
    if (!keys)
        return false;
    for (uint32_t e = 0; e < count; e++) {
        if (sgi_uv_cancelled(surface, e))
            return false;
        uint32_t from = sgi_corner_welded(surface, e);
        uint32_t to = sgi_corner_welded(surface, sgi_next_corner(e));
        keys[2 * (size_t)e] = SGI_MIN(from, to);
        keys[2 * (size_t)e + 1] = SGI_MAX(from, to);
    }
    uint32_t *line = sgi_first_equal(surface->baking, heap, keys, 2, count);
    sgi_free(heap, keys);
    if (!line)
        return false;
    for (uint32_t e = 0; e < count; e++)
        if (!sgi_face_is_distinct(surface, e / 3))
            line[e] = SGI_NONE;
    sgi_buckets lines;
    if (!sgi_buckets_fill(heap, &lines, count, line, count))
        return false;
    uint32_t *across = surface->across = line;
    for (uint32_t e = 0; e < count; e++) {
        if (sgi_uv_cancelled(surface, e))
            return false;
        if (line[e] != SGI_NONE)
            across[e] = best_partner(surface, e, sgi_bucket_items(&lines, line[e]),
                                     sgi_bucket_size(&lines, line[e]));
    }
    for (uint32_t e = 0; e < count; e++)
        if (across[e] != SGI_NONE && across[across[e]] != e)
            across[e] = SGI_NONE;
    sgi_free(heap, lines.starts);
    sgi_free(heap, lines.items);
    return true;
}

bool sgi_uv_surface_build(sgi_baking *baking, sgi_heap *heap, const sgi_mesh_record *mesh,
                          const sgi_metric *metric, const uint8_t *octaves, const bool *two_sided,
                          sgi_uv_surface *surface)
{
    const sgi_geometry *geometry = &baking->level->geometry;
    uint32_t faces = mesh->triangles.count;
    *surface = (sgi_uv_surface){.baking = baking,
                                .face_count = faces,
                                .vertex_count = mesh->vertex_count,
                                .triangles = geometry->triangles.at + mesh->triangles.first,
                                .vertex_normals = SGI_VERTICES(geometry, mesh, normals),
                                .normals = SGI_NEW(heap, vec3s, faces),
                                .areas = SGI_NEW(heap, float, faces),
                                .two_sided = SGI_NEW(heap, bool, faces)};
    if (!surface->normals || !surface->areas || !surface->two_sided ||
        !place_vertices(heap, geometry->positions.at + mesh->positions, &mesh->bounds, metric,
                        surface) ||
        (octaves && !part_octaves(heap, octaves, surface)))
        return false;
    for (uint32_t s = mesh->submeshes.first; s - mesh->submeshes.first < mesh->submeshes.count; s++)
        for (uint32_t t = 0; t < geometry->submeshes.at[s].triangle_count; t++)
            surface->two_sided[geometry->submeshes.at[s].first_triangle + t] = two_sided[s];
    return measure_faces(surface) && find_repeats(heap, surface) && pair_edges(heap, surface);
}

bool *sgi_two_sided_submeshes(sgi_heap *heap, const sgi_level *level)
{
    bool *two_sided = SGI_NEW(heap, bool, level->geometry.submeshes.count);
    for (uint32_t r = 0; two_sided && r < level->renderers.count; r++) {
        if (!sgi_renderer_takes_texels(&level->renderers.at[r]))
            continue;
        sgi_range submeshes = sgi_level_mesh_of(level, r)->submeshes;
        for (uint32_t s = 0; s < submeshes.count; s++)
            if (sgi_level_slot_material(level, level->instances.at[r].first_slot + s)->double_sided)
                two_sided[submeshes.first + s] = true;
    }
    return two_sided;
}
