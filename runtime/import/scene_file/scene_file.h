/* A scene file as JSON, and edits to it. */
#ifndef SGI_IMPORT_SCENE_FILE_SCENE_FILE_H
#define SGI_IMPORT_SCENE_FILE_SCENE_FILE_H

#include "import/model/reader.h"
#include "import/scene_file/schema.h"

typedef struct sgi_scene_file {
    const char *path;
    bool bare;       /* the path is a model's, and the JSON is made up around it */
    json_t *root;    /* kept by the reader */
    json_t *implied; /* the list entries that edits made merely by naming one of their keys */
} sgi_scene_file;

/* Reads the file, gives each list entry a name, and applies the reader's edits. */
sgi_result sgi_scene_file_open(sgi_scene_file *file, sgi_reader *reader, const char *path,
                               sgi_error *error);

/* Names the list entries that have no name, and refuses a name that is given twice. */
sgi_result sgi_scene_file_name_entries(const sgi_scene_file *file, sgi_reader *reader,
                                       sgi_error *error);

/* Applies the reader's edits, each "PATH=JSON" or "{...}". */
sgi_result sgi_scene_file_edit(sgi_scene_file *file, sgi_reader *reader, sgi_error *error);

/* Applies one edit of the second form. */
sgi_result sgi_scene_file_merge(sgi_scene_file *file, sgi_reader *reader, const char *text,
                                sgi_error *error);

/* The keys of the entries of a list that is addressed by name, or NULL. */
const sgi_key *sgi_entry_keys(const char *list);
/* Of keys that exclude each other, the one that an edit sets wins. */
void sgi_drop_alternatives(json_t *object, const char *key);
/* The list's entry of that name, which is implied if it is missing. NULL if memory runs out. */
json_t *sgi_scene_file_entry(sgi_scene_file *file, json_t *list, const char *name);
bool sgi_scene_file_implies(const sgi_scene_file *file, const json_t *entry);

bool sgi_is_gltf(const char *path);
bool sgi_is_model(const char *path);

/* A list entry's name, or "". */
const char *sgi_entry_name(const json_t *entry);
/* The index of the entry of that name, or the size of the list. */
size_t sgi_entry_find(const json_t *list, const char *name);

/* `wanted`, or if the object `taken` has that key, "wanted 2" and so on. It becomes a key, with the
 * number `value`. NULL if memory runs out. */
const char *sgi_claim_name(sgi_heap *heap, json_t *taken, const char *wanted, uint32_t value);

/* The value that an entry's name was claimed with, or SGI_NONE. */
uint32_t sgi_claimed_value(const json_t *taken, const json_t *entry);

#endif
