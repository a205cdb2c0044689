/* Writes a scene file again, or one for a model. */
#ifndef SGI_IMPORT_SCENE_FILE_WRITER_H
#define SGI_IMPORT_SCENE_FILE_WRITER_H

#include "import/scene_file/entries.h"

/* The arguments of sgi_scene_file_save, and what changes the JSON after the edits, unless NULL. */
typedef struct sgi_writing {
    const char *source, *path;
    const sgi_import_desc *desc;
    const sgi_camera *camera;
    sgi_result (*amend)(void *user, sgi_reader *reader, json_t *root, sgi_error *error);
    void *user;
} sgi_writing;

sgi_result sgi_scene_file_write(const sgi_writing *writing, sgi_error *error);

/* These make what is missing, and give NULL if memory runs out. */
json_t *sgi_member_in(json_t *object, const char *key, json_t *(*make)(void));
json_t *sgi_entry_in(json_t *owner, const char *list_name, const char *name);

#endif
