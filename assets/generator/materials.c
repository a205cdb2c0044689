#include "materials.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

const material *material_of(material_id id)
{
    static const material materials[MATERIAL_COUNT] = {
        [WHITEWASH] = {"whitewash", {.92f, .89f, .83f}, 1, 2.8f, 512, pattern_plaster},
        [OCHRE] = {"ochre", {.86f, .55f, .27f}, 1, 2.8f, 512, pattern_plaster},
        [ASHLAR] = {"ashlar", {1, 1, 1}, .9f, 2.8f, 1024, pattern_ashlar, true},
        [LIMESTONE] = {"limestone", {.84f, .77f, .64f}, .7f, 1.2f, 512, pattern_stone},
        [BRICK] = {"brick", {.56f, .19f, .11f}, .9f, 1.2f, 512, pattern_stone},
        [PAVING] = {"paving", {1, 1, 1}, .6f, 4.2f, 1024, pattern_paving, true},
        [FLOOR_TILES] = {"floor tiles", {1, 1, 1}, .45f, 2.8f, 1024, pattern_floor_tiles, true},
        [ZELLIGE] = {"zellige", {1, 1, 1}, .25f, 1, 512, pattern_zellige, true},
        [ROOF] = {"roof", {1, 1, 1}, .9f, 2.24f, 256, pattern_roof},
        [WATER] = {"water", {1, 1, 1}, .02f, 2, 256, pattern_water, true, .faintness = 15},
        [OAK] = {"oak", {.30f, .15f, .07f}, .6f, 1.2f, 512, pattern_wood},
        [BLUE_WOOD] = {"blue wood", {.05f, .27f, .42f}, .5f, 1.2f, 512, pattern_wood, true},
        [IRON] = {"iron", {.035f, .03f, .028f}, .45f, 1},
        [BRASS] = {"brass", {.91f, .72f, .36f}, .16f, 1, .metal = true},
        [CLAY] = {"clay", {.62f, .25f, .12f}, .75f, 1.2f, 512, pattern_stone},
        [SOIL] = {"soil", {.06f, .04f, .025f}, 1, 1},
        [DARK_GLASS] = {"dark glass", {.015f, .022f, .035f}, .15f, 1},
        [LAMP_GLASS] = {"lamp glass", {1, .55f, .2f}, .4f, 1, .emission = 0.9f},
        [LAMP_PAPER] = {"lamp paper", {1, .5f, .16f}, 1, 1, .emission = 4},
        [NEON] = {"neon", {1, .05f, .35f}, .4f, 1, .emission = 1.6f},
        [RED_CLOTH] = {"red cloth", {.85f, .035f, .03f}, 1, 1, 512, pattern_cloth, false, true},
        [GREEN_CLOTH] = {"green cloth", {.03f, .55f, .25f}, 1, 1, 512, pattern_cloth, false, true},
        [SAFFRON_CLOTH] =
            {"saffron cloth", {.95f, .5f, .03f}, 1, 1, 512, pattern_cloth, false, true},
        [BLUE_CLOTH] = {"blue cloth", {.04f, .2f, .8f}, 1, 1, 512, pattern_cloth, false, true},
        [KILIM] = {"kilim", {1, 1, 1}, 1, 1, 512, pattern_kilim},
        /* These two take their colours from their vertices. */
        [FOLIAGE] = {"foliage", {1, 1, 1}, .55f, 1, .double_sided = true},
        [PAINT] = {"paint", {1, 1, 1}, .8f, 1}};
    return &materials[id];
}
