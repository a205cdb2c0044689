/* A model's lights, as one entry of `objects` places them. */
#ifndef SGI_IMPORT_SCENE_FILE_MODEL_LIGHTS_H
#define SGI_IMPORT_SCENE_FILE_MODEL_LIGHTS_H

#include "import/scene_file/importer.h"

/* The entry's units, or else the model's. A guess is told in a note, once for the model. */
sgi_light_units sgi_choose_light_units(const sgi_importer *importer, sgi_model *model,
                                       const sgi_object_entry *entry);

/* Sizes and turns a light's rectangle or cookie as its node is. Its direction is in the world. */
void sgi_place_light_frame(sgi_light *light, mat4s world);

#endif
