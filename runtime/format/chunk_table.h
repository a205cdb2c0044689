/* Every array of a level, for code that treats them all alike. */
#ifndef SGI_FORMAT_CHUNK_TABLE_H
#define SGI_FORMAT_CHUNK_TABLE_H

#include "format/level.h"

typedef enum sgi_section {
    SGI_SECTION_SCENE,
    SGI_SECTION_GEOMETRY,
    SGI_SECTION_APPEARANCE,
    SGI_SECTION_BAKED,
    SGI_SECTION_REALTIME,
    SGI_SECTION_PROBES,
    SGI_SECTIONS
} sgi_section;

typedef struct sgi_chunk_type {
    char tag[5];
    sgi_section section;
    uint32_t struct_size; /* in memory; sgi_record_size has the size in a file */
    size_t offset;        /* of its array in the level */
} sgi_chunk_type;

#define SGI_PLUS_ONE(type, member, tag) +1
enum {
    SGI_CHUNK_TYPES = SGI_SCENE_CHUNKS(SGI_PLUS_ONE) SGI_GEOMETRY_CHUNKS(SGI_PLUS_ONE)
        SGI_APPEARANCE_CHUNKS(SGI_PLUS_ONE) SGI_BAKED_CHUNKS(SGI_PLUS_ONE)
            SGI_REALTIME_CHUNKS(SGI_PLUS_ONE) SGI_TRANSPORT_CHUNKS(SGI_PLUS_ONE)
                SGI_PROBE_CHUNKS(SGI_PLUS_ONE) SGI_VISIBILITY_CHUNKS(SGI_PLUS_ONE)
                    SGI_OPENING_CHUNKS(SGI_PLUS_ONE) SGI_INLET_CHUNKS(SGI_PLUS_ONE)
                        SGI_REFLECTION_CHUNKS(SGI_PLUS_ONE)
};

extern const sgi_chunk_type sgi_chunk_types[SGI_CHUNK_TYPES];

static inline sgi_array *sgi_chunk_array(const sgi_level *level, const sgi_chunk_type *type)
{
    return (sgi_array *)((const char *)level + type->offset);
}

static inline size_t sgi_chunk_size(const sgi_level *level, const sgi_chunk_type *type)
{
    return (size_t)sgi_chunk_array(level, type)->count * type->struct_size;
}

#endif
