#include "format/geometry.h"

#include "base/error.h"
#include "base/maths.h"
#include "format/descriptors.h"

/* Where one vertex attribute lies in each of the structs that name it. */
typedef struct attribute {
    const char *name;
    size_t size, array, first, stream;
} attribute;

#define ATTRIBUTE(type, member, tag) \
    {#member, sizeof(type), offsetof(sgi_geometry, member), offsetof(sgi_mesh_record, member), \
     offsetof(sgi_mesh, member)},
static const attribute ATTRIBUTES[] = {SGI_VERTEX_CHUNKS(ATTRIBUTE)};

#define FOR_EACH_ATTRIBUTE(a) \
    for (const attribute *a = ATTRIBUTES; (a) < ATTRIBUTES + SGI_COUNT_OF(ATTRIBUTES); (a)++)
#define MEMBER(type, base, offset) ((type *)((const char *)(base) + (offset)))

static bool holds_floats(const attribute *a)
{
    return a->array != offsetof(sgi_geometry, joints) && a->array != offsetof(sgi_geometry, remap);
}

static sgi_result check_attributes(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                   sgi_error *error)
{
    FOR_EACH_ATTRIBUTE(a)
    {
        const sgi_array *array = MEMBER(sgi_array, geometry, a->array);
        uint32_t first = *MEMBER(uint32_t, mesh, a->first);
        if (first == SGI_NONE)
            continue;
        SGI_REQUIRE(sgi_fits(first, mesh->vertex_count, array->count), SGI_ERROR_ARGUMENT,
                    "its %s lie outside their array", a->name);
        for (uint32_t v = 0; holds_floats(a) && v < mesh->vertex_count; v++)
            SGI_REQUIRE(sgi_all_sane(MEMBER(float, array->at, (first + v) * a->size),
                                     a->size / sizeof(float)),
                        SGI_ERROR_ARGUMENT,
                        "vertex %u: a value of its %s is not a number, or is beyond %g", v, a->name,
                        (double)SGI_MAX_MAGNITUDE);
    }
    return SGI_OK;
}

static sgi_result check_submeshes(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                  sgi_error *error)
{
    SGI_REQUIRE(mesh->submeshes.count && sgi_fits(mesh->submeshes.first, mesh->submeshes.count,
                                                  geometry->submeshes.count),
                SGI_ERROR_ARGUMENT, "its submeshes lie outside their array");
    uint64_t covered = 0;
    for (uint32_t i = 0; i < mesh->submeshes.count; i++) {
        const sgi_submesh *submesh = &geometry->submeshes.at[mesh->submeshes.first + i];
        SGI_REQUIRE(submesh->first_triangle == covered, SGI_ERROR_ARGUMENT,
                    "submesh %u does not start where the one before it ends", i);
        covered += submesh->triangle_count;
    }
    SGI_REQUIRE(covered == mesh->triangles.count, SGI_ERROR_ARGUMENT,
                "its submeshes do not add up to its %u triangles", mesh->triangles.count);
    return SGI_OK;
}

static sgi_result check_mesh(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                             sgi_box *bounds, sgi_error *error)
{
    SGI_REQUIRE(mesh->positions != SGI_NONE && mesh->triangles.count, SGI_ERROR_ARGUMENT,
                "a mesh needs positions and at least one triangle");
    SGI_REQUIRE(sgi_fits(mesh->triangles.first, mesh->triangles.count, geometry->triangles.count),
                SGI_ERROR_ARGUMENT, "its triangles lie outside their array");
    SGI_TRY(check_attributes(geometry, mesh, error));
    SGI_TRY(check_submeshes(geometry, mesh, error));
    SGI_TRY(sgi_deformation_check(geometry, mesh, error));
    *bounds = sgi_box_empty();
    for (uint32_t t = 0; t < mesh->triangles.count; t++)
        for (int corner = 0; corner < 3; corner++) {
            uint32_t vertex = geometry->triangles.at[mesh->triangles.first + t].v[corner];
            SGI_REQUIRE(vertex < mesh->vertex_count, SGI_ERROR_ARGUMENT,
                        "triangle %u uses vertex %u of %u", t, vertex, mesh->vertex_count);
            sgi_box_add(bounds, sgi_v3(geometry->positions.at[mesh->positions + vertex].v));
        }
    return SGI_OK;
}

static sgi_result validate_mesh(const sgi_geometry *geometry, const sgi_mesh_record *mesh,
                                sgi_error *error)
{
    sgi_box bounds;
    SGI_TRY(check_mesh(geometry, mesh, &bounds, error));
    SGI_REQUIRE(glms_vec3_eqv(sgi_v3(bounds.min), sgi_v3(mesh->bounds.min)) &&
                    glms_vec3_eqv(sgi_v3(bounds.max), sgi_v3(mesh->bounds.max)),
                SGI_ERROR_FORMAT, "its bounds are not those of its triangles");
    return SGI_OK;
}

sgi_result sgi_geometry_validate(const sgi_geometry *geometry, sgi_error *error)
{
    /* Meshes share nothing, which keeps all work on them in proportion to the file. */
    uint64_t vertices = 0, triangles = 0, submeshes = 0, morphed = 0, influences = 0;
    for (uint32_t i = 0; i < geometry->meshes.count; i++) {
        const sgi_mesh_record *mesh = &geometry->meshes.at[i];
        vertices += mesh->vertex_count;
        triangles += mesh->triangles.count;
        submeshes += mesh->submeshes.count;
        morphed += (uint64_t)mesh->morphs.count * mesh->given_vertices;
        influences += mesh->influences.count;
        SGI_REQUIRE(vertices <= geometry->positions.count &&
                        triangles <= SGI_MIN(geometry->triangles.count, SGI_MAX_TRIANGLES) &&
                        submeshes <= geometry->submeshes.count && morphed <= SGI_MAX_VERTICES &&
                        influences <= geometry->influences.count,
                    SGI_ERROR_FORMAT, "the meshes claim more than their arrays hold");
        if (validate_mesh(geometry, mesh, error) != SGI_OK) {
            sgi_error_prefix(error, "mesh %u", i);
            return SGI_ERROR_FORMAT;
        }
    }
    return sgi_detail_levels_validate(geometry, error);
}

static bool append_vertices(sgi_geometry *geometry, sgi_heap *heap, const sgi_mesh *mesh,
                            sgi_mesh_record *record)
{
    FOR_EACH_ATTRIBUTE(a)
    {
        const sgi_stream *stream = MEMBER(sgi_stream, mesh, a->stream);
        sgi_array *array = MEMBER(sgi_array, geometry, a->array);
        size_t first = array->count, stride = stream->stride ? stream->stride : a->size;
        *MEMBER(uint32_t, record, a->first) = stream->data ? (uint32_t)first : SGI_NONE;
        if (!stream->data)
            continue;
        if (!sgi_array_resize(heap, array, first + mesh->vertex_count, a->size))
            return false;
        for (size_t v = 0; v < mesh->vertex_count; v++)
            memcpy(MEMBER(char, array->at, (first + v) * a->size),
                   MEMBER(char, stream->data, (v * stride)), a->size);
    }
    return true;
}

static bool append_triangles(sgi_geometry *geometry, sgi_heap *heap, const sgi_mesh *mesh,
                             sgi_mesh_record *record)
{
    record->triangles = (sgi_range){geometry->triangles.count, mesh->triangle_count};
    if (!SGI_RESIZE(heap, geometry->triangles, record->triangles.first + mesh->triangle_count))
        return false;
    for (uint32_t i = 0; i < 3 * mesh->triangle_count; i++) {
        uint32_t vertex = mesh->index_size ? 0 : i;
        if (mesh->index_size)
            memcpy(&vertex, MEMBER(char, mesh->indices, (size_t)i * mesh->index_size),
                   mesh->index_size);
        geometry->triangles.at[record->triangles.first + i / 3].v[i % 3] = vertex;
    }
    const sgi_submesh whole = {0, mesh->triangle_count};
    record->submeshes = (sgi_range){geometry->submeshes.count, SGI_MAX(mesh->submesh_count, 1)};
    return SGI_APPEND(heap, geometry->submeshes, mesh->submesh_count ? mesh->submeshes : &whole,
                      record->submeshes.count);
}

static sgi_result append_mesh(sgi_geometry *geometry, sgi_heap *heap, const sgi_mesh *mesh,
                              sgi_error *error)
{
    sgi_mesh_record record = {.vertex_count = mesh->vertex_count};
    if (!append_vertices(geometry, heap, mesh, &record) ||
        !append_triangles(geometry, heap, mesh, &record))
        return SGI_OUT_OF_MEMORY(error);
    SGI_TRY(sgi_deformation_append(geometry, heap, mesh, &record, error));
    SGI_TRY(check_mesh(geometry, &record, &record.bounds, error));
    sgi_float3 *normals = SGI_VERTICES(geometry, &record, normals);
    for (uint32_t v = 0; normals && v < record.vertex_count; v++)
        sgi_v3_store(normals[v].v, glms_vec3_normalize(sgi_v3(normals[v].v)));
    return SGI_PUSH(heap, geometry->meshes, record) ? SGI_OK : SGI_OUT_OF_MEMORY(error);
}

static sgi_result check_descriptor(const sgi_geometry *geometry, const sgi_mesh *mesh,
                                   sgi_error *error)
{
    SGI_REQUIRE(mesh->positions.data && mesh->vertex_count && mesh->triangle_count,
                SGI_ERROR_ARGUMENT, "a mesh needs positions and at least one triangle");
    SGI_REQUIRE(mesh->indices ? mesh->index_size == 2 || mesh->index_size == 4 : !mesh->index_size,
                SGI_ERROR_ARGUMENT, "index_size is 2 or 4 with indices, and 0 without");
    SGI_REQUIRE(mesh->submeshes || !mesh->submesh_count, SGI_ERROR_ARGUMENT,
                "the submeshes are NULL");
    SGI_REQUIRE(sgi_fits(geometry->triangles.count, mesh->triangle_count, SGI_MAX_TRIANGLES),
                SGI_ERROR_LIMIT, "more than the limit of %u triangles", SGI_MAX_TRIANGLES);
    SGI_REQUIRE(sgi_fits(geometry->positions.count, mesh->vertex_count, SGI_MAX_VERTICES),
                SGI_ERROR_LIMIT, "more than the limit of %u vertices", SGI_MAX_VERTICES);
    SGI_REQUIRE(geometry->meshes.count < SGI_MAX_RENDERERS &&
                    mesh->submesh_count <= SGI_MAX_RENDERERS,
                SGI_ERROR_LIMIT, "more than the limit of %u meshes", SGI_MAX_RENDERERS);
    return SGI_OK;
}

sgi_result sgi_geometry_add_mesh(sgi_geometry *geometry, sgi_heap *heap, const sgi_mesh *mesh,
                                 sgi_error *error)
{
    sgi_mesh own;
    SGI_TRY(SGI_STRUCT_READ(sgi_mesh, &own, mesh, error));
    SGI_TRY(check_descriptor(geometry, &own, error));
    const sgi_geometry before = *geometry;
    sgi_result result = append_mesh(geometry, heap, &own, error);
    if (result != SGI_OK)
        sgi_geometry_rewind(geometry, &before);
    return result;
}

void sgi_geometry_rewind(sgi_geometry *geometry, const sgi_geometry *before)
{
#define RESTORE_COUNT(type, member, tag) geometry->member.count = before->member.count;
    SGI_GEOMETRY_CHUNKS(RESTORE_COUNT)
}

sgi_mesh sgi_geometry_view_mesh(const sgi_geometry *geometry, uint32_t index)
{
    const sgi_mesh_record *record = &geometry->meshes.at[index];
    sgi_mesh mesh = {.struct_size = sizeof mesh,
                     .vertex_count = record->vertex_count,
                     .triangle_count = record->triangles.count,
                     .index_size = sizeof(uint32_t),
                     .submesh_count = record->submeshes.count,
                     .indices = geometry->triangles.at + record->triangles.first,
                     .submeshes = geometry->submeshes.at + record->submeshes.first};
#define VIEW_STREAM(type, member, tag) mesh.member.data = SGI_VERTICES(geometry, record, member);
    SGI_VERTEX_CHUNKS(VIEW_STREAM)
    return mesh;
}

void sgi_geometry_free(sgi_geometry *geometry, sgi_heap *heap)
{
#define FREE_ARRAY(type, member, tag) sgi_array_free(heap, &geometry->member.raw);
    SGI_GEOMETRY_CHUNKS(FREE_ARRAY)
}
