/* Procedural textures. Each is a function on the unit square, and repeats beyond it. */
#ifndef ASSETS_PATTERNS_H
#define ASSETS_PATTERNS_H

#include <cglm/struct.h>

typedef struct texel {
    vec3s color;  /* sRGB */
    float height; /* millimetres */
} texel;

typedef texel pattern_fn(float u, float v);

/* Nearly white, for materials to tint. */
pattern_fn pattern_plaster, pattern_stone, pattern_wood, pattern_cloth;
/* In their own colours. */
pattern_fn pattern_ashlar, pattern_paving, pattern_floor_tiles, pattern_zellige, pattern_roof,
    pattern_water, pattern_kilim;

/* In [0, 1), and always the same for the same two numbers. */
float chance(int item, int purpose);

#endif
