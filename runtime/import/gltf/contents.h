/* The steps that turn a glTF file's lists into a model. */
#ifndef SGI_IMPORT_GLTF_CONTENTS_H
#define SGI_IMPORT_GLTF_CONTENTS_H

#include "import/gltf/data.h"

/* Reads a primitive's material on its first use. */
sgi_gltf_material sgi_gltf_read_material(sgi_gltf *gltf, sgi_gltf_item primitive);

/* Gives the scene's index of a texture's image, which is 0 if that had to be left out. */
uint32_t sgi_gltf_read_source(sgi_gltf *gltf, sgi_gltf_item texture);

/* Makes a material as clear as `factor` times the red of `texture` says, where it is not metal. */
void sgi_gltf_apply_transmission(sgi_gltf *gltf, sgi_gltf_item item, float factor,
                                 const sgi_texture *texture, sgi_material *material);

/* Moves the triangles that are mostly solid to the front, and counts them. `uvs` are the mesh's two
 * sets for materials; either may be NULL. */
uint32_t sgi_gltf_put_solid_first(const sgi_gltf_glass *map, const float *const uvs[2],
                                  uint32_t *corners, uint32_t triangle_count);

/* Upper bounds on what reading a mesh gives, from the JSON alone. */
void sgi_gltf_measure_mesh(sgi_gltf *gltf, sgi_gltf_item mesh, uint64_t *vertices,
                           uint64_t *triangles);
/* An element of a node's or a mesh's `weights`; 0 if there is none. */
float sgi_gltf_morph_weight(const json_t *weights, uint32_t index);
/* Reads a mesh on its first use. NULL after a fault. */
const sgi_gltf_mesh *sgi_gltf_read_mesh(sgi_gltf *gltf, sgi_gltf_item mesh);

/* The hierarchy, and the meshes, lights and cameras of the default scene. */
bool sgi_gltf_read_nodes(sgi_gltf *gltf);
bool sgi_gltf_read_light(sgi_gltf *gltf, sgi_gltf_item node);
bool sgi_gltf_read_camera(sgi_gltf *gltf, sgi_gltf_item node);

/* What the file's `extras.softgi` adds to an entry of its lights or cameras. `camera` is one of the
 * model's, and becomes its first if the file says so. */
void sgi_gltf_complete_light(sgi_gltf *gltf, sgi_gltf_item node, uint32_t index, sgi_light *light);
void sgi_gltf_complete_camera(sgi_gltf *gltf, uint32_t index, sgi_model_camera *camera);
/* The rest of it: the sky, and the units of light. It comes after the nodes. */
bool sgi_gltf_read_own_extras(sgi_gltf *gltf);
void sgi_gltf_guess_light_units(sgi_gltf *gltf);

/* Sets `keeps_morphs` of the meshes whose weights are animated. It comes before they are read. */
bool sgi_gltf_find_animated_morphs(sgi_gltf *gltf);

/* These two come after the nodes. */
bool sgi_gltf_read_skins(sgi_gltf *gltf);
bool sgi_gltf_read_animations(sgi_gltf *gltf);

#endif
