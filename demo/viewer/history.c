#include "viewer/history.h"

static void replace(json_t **slot, json_t *draft)
{
    json_incref(draft);
    json_decref(*slot);
    *slot = draft;
}

void history_begin(history *h, json_t *stated)
{
    replace(&h->stated, stated);
    replace(&h->now, stated);
    replace(&h->kept, stated);
    json_decref(h->undo);
    json_decref(h->redo);
    h->undo = stated ? json_array() : NULL;
    h->redo = stated ? json_array() : NULL;
}

void history_push(history *h, json_t *draft)
{
    if (!draft || draft_same(h->now, draft))
        return;
    json_array_append(h->undo, h->now);
    json_array_clear(h->redo);
    replace(&h->now, draft);
}

bool history_step(history *h, bool back)
{
    json_t *from = back ? h->undo : h->redo;
    size_t count = json_array_size(from);
    if (count == 0)
        return false;
    json_array_append(back ? h->redo : h->undo, h->now);
    replace(&h->now, json_array_get(from, count - 1));
    json_array_remove(from, count - 1);
    return true;
}

static void rebase_one(json_t **slot, json_t *before, json_t *after)
{
    json_t *merged = draft_merge(before, *slot, after);
    replace(slot, merged);
    json_decref(merged);
}

static void rebase_list(json_t *list, json_t *before, json_t *after)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        json_array_set_new(list, i, draft_merge(before, json_array_get(list, i), after));
}

void history_rebase(history *h, json_t *stated)
{
    if (draft_same(h->stated, stated))
        return;
    rebase_one(&h->now, h->stated, stated);
    rebase_one(&h->kept, h->stated, stated);
    rebase_list(h->undo, h->stated, stated);
    rebase_list(h->redo, h->stated, stated);
    replace(&h->stated, stated);
}

void history_keep(history *h, bool in_files)
{
    replace(&h->kept, h->now);
    if (in_files)
        replace(&h->stated, h->now);
}

bool history_is_unsaved(const history *h)
{
    return !draft_same(h->now, h->kept) && !draft_same(h->now, h->stated);
}
