/* The palette of the bundled scene. */
#ifndef ASSETS_MATERIALS_H
#define ASSETS_MATERIALS_H

#include "patterns.h"

typedef enum material_id {
    WHITEWASH,
    OCHRE,
    ASHLAR,
    LIMESTONE,
    BRICK,
    PAVING,
    FLOOR_TILES,
    ZELLIGE,
    ROOF,
    WATER,
    OAK,
    BLUE_WOOD,
    IRON,
    BRASS,
    CLAY,
    SOIL,
    DARK_GLASS,
    LAMP_GLASS,
    LAMP_PAPER,
    NEON,
    RED_CLOTH,
    GREEN_CLOTH,
    SAFFRON_CLOTH,
    BLUE_CLOTH,
    KILIM,
    FOLIAGE,
    PAINT,
    MATERIAL_COUNT
} material_id;

typedef struct material {
    const char *name;
    float color[3]; /* linear; it multiplies the pattern */
    float roughness;
    float metres; /* after which the pattern repeats */
    int size;     /* of its textures */
    pattern_fn *pattern;
    bool bumpy, double_sided;
    float emission; /* radiance, in multiples of the colour */
    bool metal;
    float faintness; /* its normal map is 1 + this times too steep, so that 8 bits hold faint slopes
                      */
} material;

const material *material_of(material_id id);

#endif
