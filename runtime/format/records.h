/* File records that differ from the structs in memory. A record is the fields that its table lists,
 * in that order, with no padding, so a public struct can change without changing the file.
 *
 * To store a new field, list it as added in the version being written. An older file leaves it at
 * zero, which upgrade.c may then replace. A chunk with no table is stored as it lies in memory;
 * give it one before changing its struct. */
#ifndef SGI_FORMAT_RECORDS_H
#define SGI_FORMAT_RECORDS_H

#include "format/chunk_table.h"

/* The offset of a removed field that the struct has no place for. */
enum { SGI_FIELD_GONE = UINT16_MAX };

typedef struct sgi_record_field {
    uint16_t offset, size;   /* in the struct */
    uint16_t added, removed; /* the first version with it, and the first without, or 0 */
} sgi_record_field;

typedef struct sgi_record_layout {
    char tag[5];
    bool is_descriptor; /* the struct starts with `struct_size` */
    const sgi_record_field *fields;
    size_t field_count;
} sgi_record_layout;

/* NULL if the chunk has no table. */
const sgi_record_layout *sgi_record_layout_of(const sgi_chunk_type *type);

/* Bytes of one of a chunk's records in a file of that version. */
uint32_t sgi_record_size(const sgi_chunk_type *type, uint32_t version);

/* A record may end before any of the fields that were added to its end. Those are then zero. */
bool sgi_record_size_is_valid(const sgi_chunk_type *type, uint32_t version, uint32_t size);

/* For a chunk that has a table. Encoding writes the current version. */
void sgi_records_encode(const sgi_chunk_type *type, const void *structs, size_t count,
                        void *records);
void sgi_records_decode(const sgi_chunk_type *type, uint32_t version, const void *records,
                        uint32_t record_size, size_t count, void *structs);

#endif
