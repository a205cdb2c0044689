/* A packed texture: up to four of a material's maps, interleaved, with mipmaps. One address and two
 * loads give a bilinear sample of them all. Plain data, for any file to include.
 *
 * Each level has a border of one texel that its wrap modes fill, and is cut into square pages. A
 * page repeats the first row and column of its neighbours, so the four texels of a sample always
 * lie in one page. A small texture is sampled where it lies. Most pages of a large one are
 * compressed, and it is sampled from a cache of decoded pages. */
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
    SGI_TEXTURE_PAGE_SIDE = 16,
    SGI_TEXTURE_PAGE_STEP = SGI_TEXTURE_PAGE_SIDE - 1, /* from one page to the next */
    SGI_TEXELS_IN_PAGE = SGI_TEXTURE_PAGE_SIDE * SGI_TEXTURE_PAGE_SIDE,
    SGI_PAGE_NUMBER_BITS = 21, /* these two have room for SGI_MAX_IMAGE_SIZE */
    SGI_PACKED_LEVELS = 16
};

/* Texels are stored less 128, since the filter multiplies signed bytes by unsigned weights. */
#define SGI_PACKED_SIGNS 0x8080808080808080u

/* What a packed texture is made from. Materials with equal contents share one. */
typedef struct sgi_texture_contents {
    uint32_t images[SGI_MAP_COUNT]; /* 0: it lacks that map */
    sgi_wrap wrap[2];
    sgi_filter filter;
    uint32_t has_alpha; /* the base colour's alpha is kept, and weighs its colour in mipmaps */
    uint32_t of_effect; /* it is not compressed, and clear texels take their neighbours' colour */
} sgi_texture_contents;

typedef struct sgi_packed_texture {
    sgi_texture_contents contents;
    /* Pages count from the smallest level, row by row. The first are plain, and the rest coded. */
    uint32_t plain_pages, page_count;
    uint64_t *texels; /* NULL until it is built */
    uint8_t *coded;   /* these three are NULL if all pages are plain */
    uint32_t *starts; /* of each coded page */
    uint16_t *slots;  /* for each thread and each page, its place in the cache, or 0 */
    float width, height;
    float least_roughness; /* of its map, but for the smoothest twentieth */
    /* Of each level; those past the smallest repeat it. */
    uint32_t sizes[SGI_PACKED_LEVELS]; /* the width, and above it the height, in 16 bits each */
    uint32_t
        pages[SGI_PACKED_LEVELS]; /* the first, and above SGI_PAGE_NUMBER_BITS those in a row */
} sgi_packed_texture;

#endif
