/* Tables of JSON keys, which fill in a struct from an object or the other way round. */
#ifndef SGI_IMPORT_SCENE_FILE_KEYS_H
#define SGI_IMPORT_SCENE_FILE_KEYS_H

#include "base/error.h"

#include <jansson.h>

typedef enum sgi_key_type {
    SGI_KEY_NUMBERS,    /* `count` floats; one is written bare */
    SGI_KEY_SCALE,      /* `count` floats, or one for all */
    SGI_KEY_COLOR,      /* four floats, of which the last may be left out */
    SGI_KEY_MULTIPLIER, /* a float, stored less one */
    SGI_KEY_INTEGER,    /* a uint32_t */
    SGI_KEY_SLOT,       /* a uint32_t, stored plus one */
    SGI_KEY_FLAG,       /* true or false, as a uint32_t */
    SGI_KEY_NOT_FLAG,   /* the same, stored inverted */
    SGI_KEY_WORD,       /* one of `words`, as an enum */
    SGI_KEY_TEXT,       /* these four are borrowed: a const char * and three json_t * */
    SGI_KEY_OBJECT,
    SGI_KEY_LIST,
    SGI_KEY_ANY
} sgi_key_type;

typedef struct sgi_key {
    const char *name; /* NULL ends a table */
    sgi_key_type type;
    size_t offset;
    uint32_t count;
    float low, high;
    bool above_low;             /* `low` itself is refused */
    bool live;                  /* of an object or a material: it may change with no new bake */
    const char *const *words;   /* ending with NULL */
    const struct sgi_key *more; /* in a table's last entry: a table that continues it */
} sgi_key;

const sgi_key *sgi_keys_find(const sgi_key *table, const char *name, size_t length);

/* Changes the fields whose keys the object has, and are not null. `object` may be NULL. A message
 * starts with `where`, the object's path. */
sgi_result sgi_keys_read(const sgi_key *table, json_t *object, const char *where, void *target,
                         sgi_error *error);
sgi_result sgi_key_read(const sgi_key *key, json_t *value, void *target, sgi_error *error);

/* Sets the keys whose fields differ from `baseline`'s, or all if that is NULL. Borrowed types are
 * passed over. False if memory runs out. */
bool sgi_keys_write(const sgi_key *table, const void *source, const void *baseline, json_t *object);

/* Whether the object has the key, and it is not null. */
bool sgi_key_is_given(const json_t *object, const char *name);

/* Keeps, of the candidates offered, the one spelt most like `word`. */
typedef struct sgi_nearest {
    const char *word;
    const char *best; /* NULL until one is offered */
    size_t distance;
} sgi_nearest;

void sgi_nearest_offer(sgi_nearest *nearest, const char *candidate);

#endif
