/* A small model with one of everything, for tests that spawn. Any failure ends the test. */
#ifndef TESTS_PUPPET_H
#define TESTS_PUPPET_H

#include <softgi/runtime.h>
#include <softgi/scene.h>

/* Its renderer "body" is an unlit square of 1 m about the origin that faces +Z, with a red texture.
 * It hangs on the joint "hand", and its one morph target moves it 1 m along +Z. The node "tip" is
 * 1 m along +X from the hand, and carries "hat": the same mesh, green and a tenth the size.
 *
 * The clip "rise", which it starts with, lifts the hand 4 m in 2 s. "slide" takes it 2 m along +X
 * in 1 s, and the morph weight from 0 to 1. */
sgi_scene *puppet_scene(void);
sgi_mesh puppet_mesh(void);
sgi_material puppet_material(float red, float green, float blue);
uint32_t puppet_add(sgi_runtime *runtime);

typedef struct puppet_matrix {
    float m[16];
} puppet_matrix;

puppet_matrix puppet_place(float x, float y, float z, float scale);

#endif
