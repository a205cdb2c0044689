/* The steps that turn a scene file into a scene. Their messages start with a path in the file. */
#ifndef SGI_IMPORT_SCENE_FILE_IMPORTER_H
#define SGI_IMPORT_SCENE_FILE_IMPORTER_H

#include "import/model/model.h"
#include "import/scene_file/entries.h"
#include "import/scene_file/rig.h"

typedef struct sgi_importer {
    sgi_reader reader;
    sgi_scene_file file;
    sgi_root_entry root;
    /* The models' own, in the world. They join the scene last, since entries may change them. */
    SGI_ARRAY(sgi_light_entry) lights;
    SGI_ARRAY(sgi_camera_entry) cameras;
    const sgi_model *sky_model;         /* the first that has a sky, or NULL */
    json_t *light_names, *camera_names; /* as for sgi_claim_name, with indices into those two */
    json_t *lightmaps;                  /* the scene's index of each own lightmap read so far */
    json_t *cookies;                    /* the same of each cookie's image */
    json_t *renderer_keys; /* the entries of `renderers` that are still to be met, by name */
    bool has_daylight;     /* the lights and the sky are made up, for a bare model */
    bool hides_meshes;     /* one of the models does */
    bool as_model;         /* it is to be spawned: all is dynamic, and only the objects count */
} sgi_importer;

/* Makes the scene of an importer whose reader is open. The scene is the caller's to destroy, also
 * after a failure. */
sgi_result sgi_import_file(sgi_importer *self, const char *path, sgi_error *error);

/* Reads each model once, and places every entry of `objects`. */
sgi_result sgi_import_objects(sgi_importer *importer, sgi_error *error);

/* Adds one entry's object and renderers. */
sgi_result sgi_place_model(sgi_importer *importer, sgi_model *model, sgi_rig *rig, json_t *entry,
                           sgi_error *error);

/* The scene's index of the lightmap that a `lightmap` key describes, and its scale and offset. */
sgi_result sgi_import_lightmap(sgi_importer *importer, json_t *keys, const char *where,
                               sgi_renderer *renderer, sgi_error *error);

#endif
