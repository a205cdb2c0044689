#include "patterns.h"

#include <stb/stb_perlin.h>
#include <stdint.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

float chance(int item, int purpose)
{
    return (float)(XXH32(&item, sizeof item, (uint32_t)purpose) >> 8) * 0x1p-24f;
}

static vec3s rgb(uint32_t hex)
{
    return glms_vec3_divs(
        (vec3s){{(float)(hex >> 16), (float)(hex >> 8 & 255), (float)(hex & 255)}}, 255);
}

static vec3s mix(vec3s a, vec3s b, float t)
{
    return glms_vec3_lerp(a, b, glm_clamp_zo(t));
}

static vec3s shade(vec3s color, float change)
{
    return glms_vec3_scale(color, 1 + change);
}

static float fract(float x)
{
    return x - floorf(x);
}

/* The distance to the nearest whole number. */
static float zigzag(float x)
{
    return fabsf(x - roundf(x));
}

/* Octaves of Perlin noise, roughly within +-0.5. Frequencies are powers of two, so it repeats. */
static float noise(float u, float v, int across, int down, int octaves, float seed)
{
    float sum = 0, weight = 0.7f;
    for (int i = 0; i < octaves; i++, across *= 2, down *= 2) {
        sum += weight * stb_perlin_noise3(u * (float)across, v * (float)down,
                                          seed + 0.37f + 3.1f * (float)i, across, down, 0);
        weight *= 0.6f;
    }
    return sum;
}

texel pattern_plaster(float u, float v)
{
    float wash = noise(u, v, 4, 2, 5, 1), trowel = noise(u, v, 16, 16, 4, 2);
    return (texel){shade(rgb(0xf2f2f2), 0.07f * wash + 0.025f * trowel), 4 * trowel};
}

texel pattern_stone(float u, float v)
{
    float beds = noise(u, v, 2, 8, 5, 3), grain = noise(u, v, 64, 64, 2, 4);
    float pit = glm_smoothstep(0.42f, 0.6f, grain + 0.4f * beds);
    return (texel){
        shade(mix(rgb(0xf4f4f4), rgb(0xe2dcd2), 0.5f + 1.3f * beds), 0.04f * grain - 0.13f * pit),
        0.5f * grain - pit};
}

texel pattern_wood(float u, float v)
{
    const float planks = 8;
    float plank = chance((int)(u * planks), 1), grain = noise(u, v, 64, 2, 3, 20 * plank);
    float gap = 1 - glm_smoothstep(0.01f, 0.05f, zigzag(u * planks));
    return (texel){shade(rgb(0xdedede), 0.12f * (plank - 0.5f) + 0.2f * grain - 0.45f * gap),
                   grain - 3 * gap};
}

/* A plain field, with woven bands toward its foot and a line down each side. */
texel pattern_cloth(float u, float v)
{
    float weave = noise(u, v, 128, 8, 1, 5) + noise(u, v, 8, 128, 1, 6);
    float from_band = fabsf(v - 0.87f);
    bool diamond = from_band / 0.036f + zigzag(u * 7) * 2 < 1;
    bool line = fabsf(from_band - 0.052f) < 0.006f || fabsf(zigzag(u) - 0.05f) < 0.007f;
    return (texel){shade(rgb(diamond || line ? 0x8c8c8c : 0xf0f0f0), 0.05f * weave), 0};
}

/* One block of a running bond. */
typedef struct block {
    int id;
    float edge; /* the distance to its joint, in texture units */
} block;

static block block_at(float u, float v, int rows, int per_row)
{
    int row = (int)(v * (float)rows);
    float x =
        fract(u + (0.5f * (float)row + 0.35f * chance(row, 2)) / (float)per_row) * (float)per_row;
    return (block){row * per_row + (int)x,
                   fminf(zigzag(x) / (float)per_row, zigzag(v * (float)rows) / (float)rows)};
}

static texel masonry(float u, float v, block b, uint32_t pale, uint32_t dark, uint32_t mortar)
{
    float cloud = noise(u, v, 8, 16, 5, 40 * chance(b.id, 3)), grain = noise(u, v, 128, 128, 2, 7);
    float edge = b.edge + 0.0016f * noise(u, v, 32, 32, 3, 8);
    float face = glm_smoothstep(0.0006f, 0.0024f, edge), worn = glm_smoothstep(0, 0.012f, edge);
    vec3s stone = mix(rgb(pale), rgb(dark), 0.1f + 0.75f * chance(b.id, 4) + 0.8f * cloud);
    return (texel){mix(rgb(mortar), shade(stone, 0.06f * grain + 0.05f * (worn - 1)), face),
                   2.5f * face + 2.5f * worn + 3 * cloud + 0.7f * grain};
}

texel pattern_ashlar(float u, float v)
{
    return masonry(u, v, block_at(u, v, 8, 4), 0xe6d5b5, 0xcdb38a, 0xa8977a);
}

texel pattern_paving(float u, float v)
{
    return masonry(u, v, block_at(u, v, 8, 5), 0xd2c8b6, 0xb0a28d, 0x766c5c);
}

/* Clay octagons, with a small glazed square where four of them meet. */
texel pattern_floor_tiles(float u, float v)
{
    const float tiles = 8, inset = 0.2f;
    float x = zigzag(u * tiles), y = zigzag(v * tiles), from_inset = (x + y - inset) * GLM_SQRT1_2f;
    block b = {(int)(u * tiles) + (int)tiles * (int)(v * tiles),
               (from_inset < 0 ? -from_inset : fminf(from_inset, fminf(x, y))) / tiles};
    return from_inset < 0 ? masonry(u, v, (block){0, b.edge}, 0x3f7f88, 0x2c5f70, 0xb5a58c)
                          : masonry(u, v, b, 0xdcc3a2, 0xc49c78, 0xa08f78);
}

/* Stars of eight points, each two squares, with crosses between them. */
texel pattern_zellige(float u, float v)
{
    const float stars = 4, reach = 0.3536f;
    float x = 0.5f - zigzag(u * stars), y = 0.5f - zigzag(v * stars);
    float star = fminf(fmaxf(x, y), (x + y) * GLM_SQRT1_2f);
    float edge = fminf(fabsf(star - reach), fabsf(star - 0.4f * reach));
    int id = (int)(u * stars + (star < reach ? 0 : 0.5f)) % (int)stars +
             (int)stars * ((int)(v * stars + (star < reach ? 0 : 0.5f)) % (int)stars);
    vec3s glaze = rgb(star < 0.4f * reach ? 0xe0a838 : star < reach ? 0x23508f : 0x2f9a9c);
    float cloud = noise(u, v, 16, 16, 3, 9);
    glaze = shade(glaze, 0.24f * (chance(id, star < reach) - 0.5f) + 0.2f * cloud);
    return (texel){mix(rgb(0xece5d3), glaze, glm_smoothstep(0.02f, 0.032f, edge)),
                   0.6f * glm_smoothstep(0, 0.03f, fabsf(edge - 0.026f)) + 0.8f * cloud};
}

/* The courses of barrel tiles, whose curve is in the mesh. */
texel pattern_roof(float u, float v)
{
    const float tiles = 8;
    int id = (int)(u * tiles) + (int)tiles * (int)(v * tiles);
    float along = fract(v * tiles), stain = noise(u, v, 8, 8, 5, 10);
    vec3s clay = mix(rgb(0xd08a58), rgb(0x9c4e30), chance(id, 5) + stain);
    return (texel){shade(clay, -0.45f * (1 - glm_smoothstep(0, 0.16f, along))), 0};
}

texel pattern_water(float u, float v)
{
    float swell = noise(u, v, 8, 8, 2, 11);
    float caustic = 1 - glm_smoothstep(0, 0.13f, fabsf(noise(u + 0.05f * swell, v, 8, 8, 2, 12)));
    return (texel){mix(rgb(0x08343a), rgb(0x1d6a68), 0.2f + 0.4f * swell + 0.25f * caustic),
                   3 * swell};
}

/* Stepped diamonds on red, within a border. */
texel pattern_kilim(float u, float v)
{
    static const uint32_t rings[] = {0xe8d9b5, 0x23405f, 0xdc9a30, 0xc22c22, 0xe8d9b5};
    float x = (floorf(u * 96) + 0.5f) / 96, y = (floorf(v * 144) + 0.5f) / 144;
    float border = fminf(zigzag(x), 1.5f * zigzag(y));
    int ring = (int)((fabsf(x - 0.5f) * 3 + zigzag((y - 0.5f) * 4) * 1.5f) * 8);
    uint32_t wool = ring < 5 ? rings[ring] : 0xc22c22;
    if (border < 0.11f)
        wool = fabsf(border - 0.06f) > 0.035f           ? 0x7d1a1c
               : zigzag(x * 12) + zigzag(y * 18) < 0.4f ? 0xdc9a30
                                                        : 0x23405f;
    return (texel){shade(rgb(wool), 0.14f * noise(u, v, 4, 64, 3, 13)), 0};
}
