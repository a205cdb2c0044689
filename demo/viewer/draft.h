/* A draft is all that the viewer can change in a scene, as JSON that is never altered once it is
 * made. Its keys are a scene file's, with two differences: a list of named entries is an object,
 * and the sky has a `look`, which is its image's name, or a list of one or three colours. */
#ifndef VIEWER_DRAFT_H
#define VIEWER_DRAFT_H

#include "cli/cli.h"

#include <jansson.h>

/* One number is bare, and more are a list. */
json_t *draft_numbers(const float *values, size_t count);
/* Leaves `values` as they are if the key is missing. */
void draft_read_numbers(const json_t *keys, const char *key, float *values);

/* The keys of an entry of `objects`, `renderers` or `lights`, or NULL. */
json_t *draft_entry(const json_t *draft, const char *list, const char *name);
/* For a draft that is still being made. Takes the value. With no name it does nothing. */
void draft_put(json_t *draft, const char *list, const char *name, const char *key, json_t *value);

/* Adds the level's objects, and what only the scene file's text tells. */
void draft_add_scene(json_t *draft, const sgi_level *level, const json_t *scene_file);

/* Either may be NULL. Numbers may differ by what saving rounds off. */
bool draft_same(json_t *a, json_t *b);
/* What became of `base` in the other two. Where both changed one key, `theirs` wins. */
json_t *draft_merge(json_t *base, json_t *mine, json_t *theirs);

/* The edits that turn the files' draft into the wanted one: the first `given` of the command
 * line's, and one more if the drafts differ. */
typedef struct draft_edits {
    const char **list;
    uint32_t count;
    char *patch;
} draft_edits;

sgi_result draft_edits_make(draft_edits *edits, const cli_options *options, uint32_t given,
                            json_t *stated, json_t *wanted, sgi_error *error);
void draft_edits_free(draft_edits *edits);

#endif
