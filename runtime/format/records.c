#include "format/records.h"

#include "format/container.h"

#include <string.h>

/* Each table is of the struct that RECORD names at that point. */
#define BETWEEN(member, added, removed) \
    { \
        offsetof(RECORD, member), sizeof((RECORD *)0)->member, added, removed \
    }
#define ADDED(version, member) BETWEEN(member, version, 0)
#define REMOVED(version, member) BETWEEN(member, 1, version)
#define GONE(version, bytes) \
    { \
        SGI_FIELD_GONE, bytes, 1, version \
    }
#define FIELD(member) BETWEEN(member, 1, 0)

// clang-format off
#define RECORD sgi_settings
static const sgi_record_field SETTINGS[] = {
    REMOVED(2, struct_size), FIELD(no_baked_gi), FIELD(no_realtime_gi), FIELD(mixed_mode),
    FIELD(shadow_distance), FIELD(shadow_color), FIELD(indirect_boost), FIELD(lightmap_resolution),
    FIELD(realtime_resolution), FIELD(lightmap_padding), FIELD(max_atlas_size),
    FIELD(probe_spacing), FIELD(no_probe_dering)};
#undef RECORD

#define RECORD sgi_sky
static const sgi_record_field SKY[] = {
    REMOVED(2, struct_size), FIELD(type), FIELD(mode), FIELD(color), FIELD(horizon), FIELD(ground),
    FIELD(intensity), ADDED(2, rotation)};
#undef RECORD

#define RECORD sgi_object
static const sgi_record_field OBJECT[] = {
    REMOVED(2, struct_size), FIELD(position), FIELD(rotation), FIELD(scale)};
#undef RECORD

#define RECORD sgi_renderer
static const sgi_record_field RENDERER[] = {
    REMOVED(2, struct_size), FIELD(mesh), FIELD(object), FIELD(node), FIELD(skin), FIELD(transform),
    FIELD(dynamic), FIELD(probe_lit), FIELD(no_shadows), FIELD(emission_mode),
    FIELD(lightmap_scale), FIELD(realtime_resolution), FIELD(keep_realtime_charts),
    FIELD(probe_mode), FIELD(has_anchor), FIELD(anchor), FIELD(custom_sh.c), FIELD(own_lightmap),
    FIELD(own_scale_offset), ADDED(2, morph_weights), ADDED(2, hidden), ADDED(2, no_gi)};
#undef RECORD

#define PLACEMENT(p) FIELD(p.lightmap), FIELD(p.scale), FIELD(p.offset)
#define RECORD sgi_renderer_lighting
static const sgi_record_field LIGHTING[] = {
    REMOVED(2, struct_size), PLACEMENT(baked[0]), PLACEMENT(baked[1]), PLACEMENT(realtime[0]),
    PLACEMENT(realtime[1]), FIELD(uv2_stream), FIELD(uv1_source), FIELD(uv2_source),
    FIELD(baked_charts), FIELD(realtime_charts), FIELD(baked_density), FIELD(realtime_density)};
#undef RECORD

#define RECORD sgi_light
static const sgi_record_field LIGHT[] = {
    REMOVED(2, struct_size), FIELD(type), FIELD(mode), FIELD(position), FIELD(direction),
    FIELD(color), FIELD(intensity), FIELD(range), FIELD(inner_angle), FIELD(outer_angle),
    FIELD(radius), FIELD(indirect_boost), FIELD(no_shadows), FIELD(mask_slot),
    ADDED(2, bake_far_light), ADDED(2, size), ADDED(2, roll), ADDED(2, cookie),
    ADDED(2, cookie_size), ADDED(2, cookie_wrap)};
#undef RECORD

#define RECORD sgi_camera
static const sgi_record_field CAMERA[] = {
    REMOVED(2, struct_size), FIELD(position), FIELD(target), FIELD(fov), ADDED(2, up),
    ADDED(2, near_plane), ADDED(2, ortho_height), ADDED(2, exposure)};
#undef RECORD

#define TEXTURE(t) \
    FIELD(t.image), FIELD(t.uv_set), FIELD(t.wrap_u), FIELD(t.wrap_v), FIELD(t.transform), \
    ADDED(2, t.filter)
#define RECORD sgi_material
static const sgi_record_field MATERIAL[] = {
    REMOVED(2, struct_size), FIELD(base_color), FIELD(emission), FIELD(metallic), FIELD(roughness),
    FIELD(specular), FIELD(normal_scale), FIELD(occlusion_strength), FIELD(alpha_cutoff),
    FIELD(alpha_mode), FIELD(double_sided), FIELD(unlit), TEXTURE(base_color_texture),
    TEXTURE(metallic_roughness_texture), TEXTURE(normal_texture), TEXTURE(occlusion_texture),
    TEXTURE(emission_texture)};
#undef RECORD

#define RECORD sgi_submesh
static const sgi_record_field SUBMESH[] = {FIELD(first_triangle), FIELD(triangle_count)};
#undef RECORD

#define RECORD sgi_probe
static const sgi_record_field PROBE[] = {FIELD(sh.c), FIELD(occlusion), REMOVED(2, reserved)};
#undef RECORD

#define RECORD sgi_mesh_record
static const sgi_record_field MESH[] = {
    FIELD(vertex_count), FIELD(triangles), FIELD(submeshes), FIELD(bounds), FIELD(positions),
    FIELD(normals), FIELD(tangents), FIELD(colors), FIELD(uv0), FIELD(material_uv), FIELD(uv1),
    FIELD(uv2), FIELD(joints), FIELD(weights), FIELD(remap), ADDED(2, given_vertices),
    ADDED(2, morphs), ADDED(2, influences)};
#undef RECORD

#define RECORD sgi_track_record
static const sgi_record_field TRACK[] = {
    FIELD(subject), FIELD(target), FIELD(interpolation), FIELD(period), FIELD(key_count),
    FIELD(first_time), FIELD(first_value), ADDED(2, width), ADDED(2, clip)};
#undef RECORD

#define RECORD sgi_node_record
static const sgi_record_field NODE[] = {
    FIELD(parent), FIELD(translation), FIELD(rotation), FIELD(scale), ADDED(2, name)};
#undef RECORD

#define RECORD sgi_surfel_group
static const sgi_record_field SURFEL_GROUP[] = {
    FIELD(position), FIELD(normal), FIELD(radius), FIELD(center), FIELD(bounding_radius),
    GONE(2, 44)};
#undef RECORD

#define LAYOUT(tag, is_descriptor, fields) {tag, is_descriptor, fields, SGI_COUNT_OF(fields)}
static const sgi_record_layout LAYOUTS[] = {
    LAYOUT("SETS", true, SETTINGS),
    LAYOUT("SKY_", true, SKY),
    LAYOUT("OBJS", true, OBJECT),
    LAYOUT("RNDS", true, RENDERER),
    LAYOUT("RLIT", true, LIGHTING),
    LAYOUT("LITS", true, LIGHT),
    LAYOUT("CAMS", true, CAMERA),
    LAYOUT("MATS", true, MATERIAL),
    LAYOUT("SUBM", false, SUBMESH),
    LAYOUT("PBAK", false, PROBE),
    LAYOUT("GGRP", false, SURFEL_GROUP),
    LAYOUT("MESH", false, MESH),
    LAYOUT("NODE", false, NODE),
    LAYOUT("TRAK", false, TRACK)};
// clang-format on

const sgi_record_layout *sgi_record_layout_of(const sgi_chunk_type *type)
{
    for (size_t i = 0; i < SGI_COUNT_OF(LAYOUTS); i++)
        if (strcmp(LAYOUTS[i].tag, type->tag) == 0)
            return &LAYOUTS[i];
    return NULL;
}

static uint32_t stored_size(const sgi_record_field *field, uint32_t version)
{
    return version >= field->added && (!field->removed || version < field->removed) ? field->size
                                                                                    : 0;
}

uint32_t sgi_record_size(const sgi_chunk_type *type, uint32_t version)
{
    const sgi_record_layout *layout = sgi_record_layout_of(type);
    uint32_t size = layout ? 0 : type->struct_size;
    for (size_t f = 0; layout && f < layout->field_count; f++)
        size += stored_size(&layout->fields[f], version);
    return size;
}

void sgi_records_encode(const sgi_chunk_type *type, const void *structs, size_t count,
                        void *records)
{
    const sgi_record_layout *layout = sgi_record_layout_of(type);
    const char *from = structs;
    char *to = records;
    for (size_t i = 0; i < count; i++, from += type->struct_size)
        for (size_t f = 0; f < layout->field_count; f++) {
            uint32_t size = stored_size(&layout->fields[f], SGI_FILE_VERSION);
            if (size)
                memcpy(to, from + layout->fields[f].offset, size);
            to += size;
        }
}

bool sgi_record_size_is_valid(const sgi_chunk_type *type, uint32_t version, uint32_t size)
{
    const sgi_record_layout *layout = sgi_record_layout_of(type);
    uint32_t whole = sgi_record_size(type, version);
    for (size_t f = layout ? layout->field_count : 0;
         f > 0 && whole > size && layout->fields[f - 1].added > 1; f--)
        whole -= stored_size(&layout->fields[f - 1], version);
    return size == whole;
}

void sgi_records_decode(const sgi_chunk_type *type, uint32_t version, const void *records,
                        uint32_t record_size, size_t count, void *structs)
{
    const sgi_record_layout *layout = sgi_record_layout_of(type);
    const char *from = records;
    char *to = structs;
    memset(structs, 0, count * type->struct_size);
    for (size_t i = 0; i < count; i++, to += type->struct_size) {
        const char *end = from + record_size;
        for (size_t f = 0; from < end; f++) {
            uint32_t size = stored_size(&layout->fields[f], version);
            if (layout->fields[f].offset != SGI_FIELD_GONE)
                memcpy(to + layout->fields[f].offset, from, size);
            from += size;
        }
        if (layout->is_descriptor)
            memcpy(to, &type->struct_size, sizeof type->struct_size);
    }
}
