/* Writes a binary glTF file. It runs during the build, so any failure ends the program. */
#ifndef ASSETS_GLB_H
#define ASSETS_GLB_H

#include "shapes.h"

#include <jansson.h>
#include <stdio.h>

typedef struct glb {
    json_t *root;
    FILE *binary; /* grows `bytes` */
    char *bytes;
    size_t size;
    json_t *materials[MATERIAL_COUNT]; /* each one's index in the file; NULL until it is used */
    json_t *textures[MATERIAL_COUNT][2];
    shaper *shaper;
} glb;

void glb_open(glb *g);
void glb_write(glb *g, const char *folder, const char *name);

/* Takes the shaper's triangles as a mesh, and resets the shaper. */
int glb_mesh(glb *g);
/* `extras` is a JSON object of the scene file's keys, or NULL. Gives the node. */
int glb_place(glb *g, const char *name, int mesh, vec3s position, float quarters,
              const char *extras);
/* Both, for a mesh that was made where it stands. */
void glb_part(glb *g, const char *name, const char *extras);
/* Keys at even times over `seconds`. `path` is "translation" or "rotation". */
void glb_animate(glb *g, int node, const char *path, const float *values, int keys, float seconds);

#endif
