/* The drafts of a scene: what its files say, what the user wants, and the steps to undo and redo.
 */
#ifndef VIEWER_HISTORY_H
#define VIEWER_HISTORY_H

#include "viewer/draft.h"

/* All zero is one with no scene. */
typedef struct history {
    json_t *stated;
    json_t *now;
    json_t *kept;        /* the latest draft whose loss would be no loss */
    json_t *undo, *redo; /* lists, with the next step last */
} history;

/* NULL ends it. */
void history_begin(history *h, json_t *stated);
/* Makes `draft` the present, as a step that can be undone, unless it changes nothing. */
void history_push(history *h, json_t *draft);
/* False if there is no such step. */
bool history_step(history *h, bool back);

/* The files now say this. Every draft takes on what has changed in them, and keeps the rest. */
void history_rebase(history *h, json_t *stated);
/* The present draft is of no account, or with `in_files` is what the files now say. */
void history_keep(history *h, bool in_files);
bool history_is_unsaved(const history *h);

#endif
