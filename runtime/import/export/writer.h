/* A glTF file being put together. The first failure is kept, and later calls then do no harm. */
#ifndef SGI_IMPORT_EXPORT_WRITER_H
#define SGI_IMPORT_EXPORT_WRITER_H

#include "base/maths.h"
#include "import/model/json_file.h"
#include "import/model/reader.h"

typedef struct sgi_writer {
    sgi_heap heap;
    json_t *root;
    SGI_ARRAY(uint8_t) binary;
    sgi_result result;
    sgi_error *error;
} sgi_writer;

/* Keeps a failure to allocate, and returns whether all is well so far. */
bool sgi_writer_check(sgi_writer *writer, bool success);
/* NULL after any failure. */
void *sgi_writer_alloc(sgi_writer *writer, size_t count, size_t size);

/* These take over `value`, which is NULL if memory ran out. */
void sgi_writer_set(sgi_writer *writer, json_t *object, const char *key, json_t *value);
/* Appends to a list, which is made if it is missing, and gives the index. */
int sgi_writer_add(sgi_writer *writer, json_t *object, const char *list, json_t *value);
/* Sets the object's extension of that name, and lists it as used. */
void sgi_writer_extend(sgi_writer *writer, json_t *object, const char *name, json_t *value);
/* Adds a node to the scene. */
void sgi_writer_add_node(sgi_writer *writer, json_t *node);

/* A name as valid JSON text, whatever its bytes. */
json_t *sgi_writer_text(sgi_writer *writer, const char *name);

/* These give the index of a new buffer view, accessor or image. */
int sgi_writer_add_bytes(sgi_writer *writer, sgi_bytes bytes);
int sgi_writer_add_floats(sgi_writer *writer, const float *values, size_t count,
                          uint32_t components);
int sgi_writer_add_attribute(sgi_writer *writer, const float *values, size_t count,
                             uint32_t components);
int sgi_writer_add_positions(sgi_writer *writer, const float *values, size_t count);
int sgi_writer_add_indices(sgi_writer *writer, const uint32_t *indices, size_t count);
int sgi_writer_add_image(sgi_writer *writer, const char *name, const char *type, sgi_bytes file);
int sgi_writer_add_png(sgi_writer *writer, const char *name, uint32_t width, uint32_t height,
                       void *rgba);

/* Writes a GLB, or as text, JSON with its buffer as a data URI. */
sgi_result sgi_writer_save(sgi_writer *writer, const char *path, bool as_text);

#endif
