/* Reflection probes, as a level stores them. docs/reflections.md describes the method.
 *
 * A probe holds no light. It holds what it sees, so that it can be lit again: a few thousand sites,
 * each a patch of surface with its places in the lighting data, and a finer image of tints.
 *
 * All its maps are octahedral (see octahedral.h), with nodes on the corners of their cells. A map
 * of n cells a side has n + 1 nodes a side, so a bilinear lookup needs no border. */
#ifndef SGI_FORMAT_REFLECTIONS_H
#define SGI_FORMAT_REFLECTIONS_H

#include "base/maths.h"
#include "format/chunk.h"

enum {
    SGI_TINT_CELLS = 128,
    SGI_SITE_CELLS = 32,
    SGI_SITE_SIDE = SGI_SITE_CELLS + 1,
    SGI_SITE_NODES = SGI_SITE_SIDE * SGI_SITE_SIDE,
    SGI_SITES_PER_NODE = 3,
    SGI_TINT_BLOCK_SIDE = SGI_TINT_CELLS / SGI_SITE_CELLS,
    SGI_TINT_BLOCK = SGI_TINT_BLOCK_SIDE * SGI_TINT_BLOCK_SIDE,
    SGI_DEPTH_CELLS = 64,
    SGI_DEPTH_SIDE = SGI_DEPTH_CELLS + 1,
    SGI_SOFT_DEPTH_CELLS = 16,
    SGI_SOFT_DEPTH_SIDE = SGI_SOFT_DEPTH_CELLS + 1,
    SGI_SITE_GATES = 2
};

/* ---- Nearness ----
 *
 * One over a distance, measured as |x| + |y| + |z|. Over a plane that is linear in the map's
 * coordinates, so interpolation is exact. Its code is 16 bits of a float, from 2^-20 on. */

enum { SGI_NEARNESS_SHIFT = 12, SGI_NEARNESS_BASE = (127 - 20) << 23, SGI_REACH_SHIFT = 16 };

static inline uint32_t sgi_nearness_encode(float nearness)
{
    const float bounded = glm_clamp(nearness, 0x1p-20f, 0x1.ffep11f);
    uint32_t bits;
    memcpy(&bits, &bounded, sizeof bits);
    return (bits - SGI_NEARNESS_BASE + (1u << (SGI_NEARNESS_SHIFT - 1))) >> SGI_NEARNESS_SHIFT;
}

/* Of the low half of a word. */
static inline float sgi_nearness_decode(uint32_t word)
{
    uint32_t bits = ((word & 0xffff) << SGI_NEARNESS_SHIFT) + SGI_NEARNESS_BASE;
    float nearness;
    memcpy(&nearness, &bits, sizeof nearness);
    return word & 0xffff ? nearness : 0.0f;
}

/* ---- A tint ----
 *
 * Three bytes, each 255 times the square root of a channel; all 0 for the sky. The last byte has
 * two bits for each corner of the tint's cell of sites: which site there it is lit as, from 1, or 0
 * for none. */

enum { SGI_TINT_CHOICE_SHIFT = 24, SGI_LEAST_TINT_BYTE = 8 };

static inline uint32_t sgi_tint_encode(vec3s tint)
{
    uint32_t word = 0;
    for (int c = 0; c < 3; c++) {
        uint32_t byte = (uint32_t)(255.0f * sqrtf(glm_clamp_zo(tint.raw[c])) + 0.5f);
        word |= SGI_MAX(byte, (uint32_t)SGI_LEAST_TINT_BYTE) << 8 * c;
    }
    return word;
}

static inline vec3s sgi_tint_decode(uint32_t word)
{
    vec3s bytes = {{(float)(word & 255), (float)(word >> 8 & 255), (float)(word >> 16 & 255)}};
    return glms_vec3_scale(glms_vec3_mul(bytes, bytes), 1.0f / (255 * 255));
}

typedef enum sgi_site_kind {
    SGI_SITE_SKY,
    SGI_SITE_DARK, /* a side that is not drawn */
    SGI_SITE_UNLIT,
    SGI_SITE_LIGHTMAPPED,
    SGI_SITE_PROBE_LIT,
    SGI_SITE_KINDS
} sgi_site_kind;

/* A site's place in the lightmaps, with the realtime detail already applied. */
typedef struct sgi_site_texels {
    uint32_t baked;      /* the nearest texel, or SGI_NONE */
    uint32_t realtime;   /* the top left of four, or SGI_NONE */
    uint16_t pitch;      /* of that page */
    uint8_t right, down; /* in 255ths */
} sgi_site_texels;

/* The part of a node's view that shows one material on one surface. */
typedef struct sgi_reflection_site {
    uint8_t kind;
    uint8_t share;                  /* of the node's view, in 255ths */
    uint8_t glows;                  /* its tints are those of its emission, and not of its albedo */
    uint8_t last;                   /* of its node's sites. Nodes follow one another, row by row */
    uint16_t gates[SGI_SITE_GATES]; /* that it is seen through, nearest first, or SGI_NO_GATE */
    uint32_t slot;
    uint32_t albedo, emission; /* RGB9E5; they multiply the slot's */
    uint32_t surfel;           /* whose realtime direct light it takes, or SGI_NONE */
    int8_t normal[3];          /* times 127 */
    uint8_t gain;              /* of the realtime lightmap, as in the realtime detail */
    union {
        sgi_site_texels texels;
        float position[3]; /* if probes light it */
    };
} sgi_reflection_site;

/* The direct light of a lamp that neither the lightmaps nor the surfels hold. */
typedef struct sgi_site_lamp {
    uint16_t site; /* among its probe's */
    uint16_t light;
    uint32_t irradiance; /* RGB9E5, shadows included, for a colour and intensity of 1 */
} sgi_site_lamp;

typedef struct sgi_reflection_probe {
    float position[3];
    float
        range; /* metres to which it counts; negative: it is within an object, and for that alone */
    sgi_range sites, lamps;
    /* The low half is the nearness of its shell, where reflected rays end. The high half is that of
     * its reach: the walls and gates around it, as if there were no furniture. */
    uint32_t depths[SGI_DEPTH_SIDE * SGI_DEPTH_SIDE];
    uint32_t soft_depths[SGI_SOFT_DEPTH_SIDE * SGI_SOFT_DEPTH_SIDE]; /* the low half, blurred */
    /* A block for each node of the sites, which is its top left corner. */
    uint32_t tints[SGI_SITE_NODES][SGI_TINT_BLOCK];
} sgi_reflection_probe;

/* What the user asked for. */
typedef struct sgi_reflection_wish {
    uint32_t given; /* the positions, which may be none */
    float spacing;  /* metres; above 0 there are probes even with no gloss */
} sgi_reflection_wish;

/* Tags start with E. A scene has the first two at most. */
#define SGI_REFLECTION_CHUNKS(X) \
    X(sgi_reflection_wish, wish, "EWSH") /* one, or none */ \
    X(sgi_float3, given, "EGIV") \
    X(sgi_reflection_probe, probes, "EPRB") \
    X(sgi_reflection_site, sites, "ESIT") \
    X(sgi_site_lamp, lamps, "ELMP") /* by site within each probe */

typedef struct sgi_reflections {
    SGI_REFLECTION_CHUNKS(SGI_CHUNK_MEMBER)
} sgi_reflections;

/* Called when every other section is known to be valid. */
sgi_result sgi_reflections_validate(const sgi_level *level, sgi_error *error);

/* ---- Which surfaces need probes ----
 *
 * Light probes and lightmaps hold enough for a wide lobe. A dielectric reflects so little that this
 * is true of it sooner. Probes fade out over the last SGI_GLOSS_FADE of roughness. */

#define SGI_ROUGHEST_DIELECTRIC 0.5f
#define SGI_ROUGHEST_METAL 0.7f
#define SGI_GLOSS_FADE 0.1f

static inline bool sgi_is_glossy(float roughness, float metallic, float specular)
{
    return (metallic > 0.0f || specular > 0.0f) &&
           roughness < glm_lerp(SGI_ROUGHEST_DIELECTRIC, SGI_ROUGHEST_METAL, metallic);
}

#endif
