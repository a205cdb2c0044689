/* A packed texture: up to four of a material's maps, interleaved, with mipmaps. One address and two
 * loads give a bilinear sample of them all. Plain data, for any file to include.
 *
 * Each level has a border of one texel that its wrap modes fill, and is cut into upright strips.
 * A strip repeats the first column of the next, so the four texels of a sample always lie in two
 * neighbouring rows of one strip, and a block of pixels touches few cache lines and pages. */
#ifndef SGI_SHADERS_TEXTURE_LAYOUT_H
#define SGI_SHADERS_TEXTURE_LAYOUT_H

#include <softgi/level.h>

typedef enum sgi_map {
    SGI_MAP_BASE_COLOR,
    SGI_MAP_NORMAL,
    SGI_MAP_METALLIC_ROUGHNESS,
    SGI_MAP_OCCLUSION,
    SGI_MAP_EMISSION,
    SGI_MAP_COUNT
} sgi_map;

/* The bytes of a texel. Colour is sRGB: the base colour, or the emission. */
enum {
    SGI_PACKED_COLOR = 0,
    SGI_PACKED_ALPHA = 3, /* occlusion if it has that map, otherwise alpha */
    SGI_PACKED_NORMAL = 4,
    SGI_PACKED_ROUGHNESS = 6,
    SGI_PACKED_METALLIC = 7,
    SGI_PACKED_CHANNELS = 8
};

enum {
    SGI_STRIP_SHIFT = 3,
    SGI_STRIP_WIDTH = 1 << SGI_STRIP_SHIFT,
    SGI_STRIP_PITCH = SGI_STRIP_WIDTH + 1,
    SGI_PACKED_LEVELS = 16 /* room for SGI_MAX_IMAGE_SIZE */
};

/* Texels are stored less 128, since the filter multiplies signed bytes by unsigned weights. */
#define SGI_PACKED_SIGNS 0x8080808080808080u

/* What a packed texture is made from. Materials with equal contents share one. */
typedef struct sgi_texture_contents {
    uint32_t images[SGI_MAP_COUNT]; /* 0: it lacks that map */
    sgi_wrap wrap[2];
    sgi_filter filter;
    uint32_t has_alpha; /* the base colour's alpha is kept, and weighs its colour in mipmaps */
    uint32_t bleeds;    /* clear texels take the colour of their neighbours */
} sgi_texture_contents;

typedef struct sgi_packed_texture {
    sgi_texture_contents contents;
    uint64_t *texels; /* NULL until it is built */
    /* Of each level; those past the smallest repeat it. */
    uint32_t first[SGI_PACKED_LEVELS];
    float width[SGI_PACKED_LEVELS], height[SGI_PACKED_LEVELS];
} sgi_packed_texture;

#endif
