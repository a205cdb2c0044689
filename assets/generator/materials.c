#include "materials.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const material *material_of(material_id id)
{
    static const material materials[MATERIAL_COUNT] = {
        [WHITEWASH] = {"whitewash", {.92f, .89f, .83f}, 1, 2.8f, pattern_plaster, 512},
        [OCHRE] = {"ochre", {.86f, .55f, .27f}, 1, 2.8f, pattern_plaster, 512},
        [ASHLAR] = {"ashlar", {1, 1, 1}, .9f, 2.8f, pattern_ashlar, 1024, true},
        [LIMESTONE] = {"limestone", {.84f, .77f, .64f}, .7f, 1.2f, pattern_stone, 512},
        [BRICK] = {"brick", {.56f, .19f, .11f}, .9f, 1.2f, pattern_stone, 512},
        [PAVING] = {"paving", {1, 1, 1}, .6f, 4.2f, pattern_paving, 1024, true},
        [FLOOR_TILES] = {"floor tiles", {1, 1, 1}, .45f, 2.8f, pattern_floor_tiles, 1024, true},
        [ZELLIGE] = {"zellige", {1, 1, 1}, .25f, 1, pattern_zellige, 512, true},
        [ROOF] = {"roof", {1, 1, 1}, .9f, 2.24f, pattern_roof, 256},
        [WATER] = {"water", {1, 1, 1}, .12f, 2, pattern_water, 256, true},
        [OAK] = {"oak", {.30f, .15f, .07f}, .6f, 1.2f, pattern_wood, 512},
        [BLUE_WOOD] = {"blue wood", {.05f, .27f, .42f}, .5f, 1.2f, pattern_wood, 512, true},
        [IRON] = {"iron", {.035f, .03f, .028f}, .45f, 1},
        [CLAY] = {"clay", {.62f, .25f, .12f}, .75f, 1.2f, pattern_stone, 512},
        [SOIL] = {"soil", {.06f, .04f, .025f}, 1, 1},
        [GLAZE] = {"glaze", {.85f, .85f, .83f}, .25f, 1},
        [DARK_GLASS] = {"dark glass", {.015f, .022f, .035f}, .15f, 1},
        [LAMP_GLASS] = {"lamp glass", {1, .55f, .2f}, .4f, 1, .emission = 3},
        [NEON] = {"neon", {1, .05f, .35f}, .4f, 1, .emission = 9},
        [RED_CLOTH] = {"red cloth", {.85f, .035f, .03f}, 1, 1, pattern_cloth, 512, false, true},
        [GREEN_CLOTH] = {"green cloth", {.03f, .55f, .25f}, 1, 1, pattern_cloth, 512, false, true},
        [SAFFRON_CLOTH] =
            {"saffron cloth", {.95f, .5f, .03f}, 1, 1, pattern_cloth, 512, false, true},
        [BLUE_CLOTH] = {"blue cloth", {.04f, .2f, .8f}, 1, 1, pattern_cloth, 512, false, true},
        [KILIM] = {"kilim", {1, 1, 1}, 1, 1, pattern_kilim, 512},
        /* These two take their colours from their vertices. */
        [FOLIAGE] = {"foliage", {1, 1, 1}, .55f, 1, .double_sided = true},
        [PAINT] = {"paint", {1, 1, 1}, .8f, 1}};
    return &materials[id];
}
