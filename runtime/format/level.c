/* A level's life, and its table of chunks. */
#include "format/chunk_table.h"

#define CHUNK(section, type, path, tag) {tag, section, sizeof(type), offsetof(sgi_level, path)},
#define SCENE(type, member, tag) CHUNK(SGI_SECTION_SCENE, type, member, tag)
#define GEOMETRY(type, member, tag) CHUNK(SGI_SECTION_GEOMETRY, type, geometry.member, tag)
#define APPEARANCE(type, member, tag) CHUNK(SGI_SECTION_APPEARANCE, type, appearance.member, tag)
#define BAKED(type, member, tag) CHUNK(SGI_SECTION_BAKED, type, baked.member, tag)
#define REALTIME(type, member, tag) CHUNK(SGI_SECTION_REALTIME, type, realtime.member, tag)
#define TRANSPORT(type, member, tag) CHUNK(SGI_SECTION_REALTIME, type, transport.member, tag)
#define PROBES(type, member, tag) CHUNK(SGI_SECTION_PROBES, type, probes.member, tag)
#define VISIBILITY(type, member, tag) CHUNK(SGI_SECTION_GEOMETRY, type, visibility.member, tag)
#define OPENINGS(type, member, tag) CHUNK(SGI_SECTION_GEOMETRY, type, openings.member, tag)
#define INLETS(type, member, tag) CHUNK(SGI_SECTION_BAKED, type, inlets.member, tag)
#define REFLECTIONS(type, member, tag) CHUNK(SGI_SECTION_PROBES, type, reflections.member, tag)

// clang-format off
const sgi_chunk_type sgi_chunk_types[SGI_CHUNK_TYPES] = {
    SGI_SCENE_CHUNKS(SCENE)
    SGI_GEOMETRY_CHUNKS(GEOMETRY)
    SGI_APPEARANCE_CHUNKS(APPEARANCE)
    SGI_BAKED_CHUNKS(BAKED)
    SGI_REALTIME_CHUNKS(REALTIME)
    SGI_TRANSPORT_CHUNKS(TRANSPORT)
    SGI_PROBE_CHUNKS(PROBES)
    SGI_VISIBILITY_CHUNKS(VISIBILITY)
    SGI_OPENING_CHUNKS(OPENINGS)
    SGI_INLET_CHUNKS(INLETS)
    SGI_REFLECTION_CHUNKS(REFLECTIONS)
};
// clang-format on

sgi_level *sgi_level_new(const sgi_host *host)
{
    return sgi_heap_new_owner(host, sizeof(sgi_level));
}

sgi_level *sgi_level_copy(const sgi_level *level, const sgi_host *host)
{
    sgi_level *copy = sgi_level_new(host);
    for (int i = 0; copy && i < SGI_CHUNK_TYPES; i++) {
        const sgi_chunk_type *type = &sgi_chunk_types[i];
        const sgi_array *from = sgi_chunk_array(level, type);
        if (!sgi_array_append(&copy->heap, sgi_chunk_array(copy, type), from->at, from->count,
                              type->struct_size)) {
            sgi_level_destroy(copy);
            return NULL;
        }
    }
    return copy;
}

void sgi_level_destroy(sgi_level *level)
{
    if (level)
        sgi_heap_clear(&level->heap);
}
