/* A list of changes to a running level, made all together or not at all. */
#ifndef SGI_IMPORT_LIVE_EDIT_CHANGES_H
#define SGI_IMPORT_LIVE_EDIT_CHANGES_H

#include "import/scene_file/entries.h"

typedef enum sgi_change_kind {
    /* These can be undone. */
    SGI_CHANGE_SETTINGS,
    SGI_CHANGE_LIGHT,
    SGI_CHANGE_NEW_LIGHT,
    SGI_CHANGE_OBJECT,
    /* This cannot, since it may drop an image. A list has at most one. */
    SGI_CHANGE_SKY,
    /* Nor can these, so whoever lists one has made sure that it will not fail. */
    SGI_CHANGE_REMOVE_LIGHT,
    SGI_CHANGE_BASE_COLOR,
    SGI_CHANGE_EMISSION,
    SGI_CHANGE_FLAG,
    SGI_CHANGE_PROBE_MODE
} sgi_change_kind;

typedef struct sgi_change {
    sgi_change_kind kind;
    uint32_t index;    /* of the light, object or renderer */
    const char *where; /* its path, for a message */
    union {
        sgi_settings settings;
        sgi_light light;
        sgi_object object;
        struct {
            sgi_sky sky;
            sgi_sky_image image; /* empty: keep the one it has */
        };
        float color[3];
        struct {
            sgi_flag flag;
            bool on;
        };
        sgi_renderer renderer;
    };
} sgi_change;

/* The keys of an object that stand for a flag which is off. */
enum { SGI_FLAG_KEYS = 2 };
static const struct sgi_flag_key {
    const char *name;
    sgi_flag flag;
} sgi_flag_keys[SGI_FLAG_KEYS] = {{"visible", SGI_FLAG_HIDDEN}, {"affects_gi", SGI_FLAG_NO_GI}};

static inline bool sgi_has_flag(const sgi_renderer *renderer, sgi_flag flag)
{
    return (flag == SGI_FLAG_HIDDEN ? renderer->hidden : renderer->no_gi) != 0;
}

/* Uses up the list. */
sgi_result sgi_changes_apply(sgi_runtime *runtime, sgi_change *changes, uint32_t count,
                             sgi_error *error);

#endif
