/* The levels of a map. Each is the one before it under a tent filter, at half the size. A GGX lobe
 * has a longer tail than any such filter, so each level then takes a share of the next, which has
 * a share of those after it. */
#include "lighting/reflections/lanes_map.h"
#include "shaders_c/sky.h"

/* What lies beyond an angle in a GGX lobe falls to about this share as the angle doubles. */
static const float TAIL_SHARE = 0.33f;

_Static_assert(SGI_TINT_BLOCK % LANES == 0 && 4 * (SGI_SITES_PER_NODE + 1) == 16,
               "a block is whole vectors, and the sites at its corners fit one vlookup");

void SGI_KERNEL(sgi_add_map_light)(const uint32_t *texels, vint level, vfloat x, vfloat y,
                                   vfloat weight, vvec3 *sum)
{
    vnodes nodes = nodes_around(texels, vlookup(SGI_LEVEL_FIRSTS, level),
                                SGI_TINT_CELLS * vpower_of_two(-level),
                                vlookup(SGI_LEVEL_PITCHES, level), (vplace){x, y});
    vvec3 total = *sum;
    VUNROLL
    for (int i = 0; i < 4; i++)
        total = vtexel_accumulate(total, nodes.words[i], nodes.weights[i] * weight);
    *sum = total;
}

/* As sgi_texel_pack. */
static __attribute__((noinline)) void store_light(uint32_t *to, const vvec3 *light)
{
    const float most = 65408.0f * SGI_TEXEL_SCALE;
    vvec3 color = {vclamp(light->x, 0.0f, most), vclamp(light->y, 0.0f, most),
                   vclamp(light->z, 0.0f, most)};
    vfloat largest = vmax(vmax(color.x, color.y), color.z) * (1.0f / SGI_TEXEL_SCALE);
    vint exponent = vmax_int((((vint)largest + 0x4000) >> 23) - 127 + 16, vsplat_int(0));
    color = vscale3(color, vpower_of_two(24 - exponent) * (1.0f / SGI_TEXEL_SCALE));
    vstore_int(to, (vint)((vuint)exponent << 27) | vround(color.x) | vround(color.y) << 9 |
                       vround(color.z) << 18);
}

static uint32_t length_of(uint32_t level)
{
    return sgi_reflection_side(level) * (uint32_t)SGI_LEVEL_PITCHES[level];
}

/* Of a level's texels from `first` on. */
VINLINE vplace places_in(uint32_t level, uint32_t first)
{
    const float pitch = (float)SGI_LEVEL_PITCHES[level], step = 2.0f / (SGI_TINT_CELLS >> level);
    vfloat index = vto_float(vlane_index() + (int32_t)first);
    vfloat row = vto_float(vto_int((index + 0.5f) * (1.0f / pitch)));
    return (vplace){(index - row * pitch) * step - 1.0f, row * step - 1.0f};
}

/* The point of the octahedron itself. */
VINLINE vvec3 vector_at(vplace p)
{
    vfloat up = 1.0f - vabs(p.x) - vabs(p.y);
    p = fold_where(up < 0.0f, p);
    return (vvec3){p.x, up, p.y};
}

/* Each edge of the square meets itself, mirrored about its middle. */
VINLINE vplace wrap(vplace p)
{
    vint past = vabs(p.x) > 1.0f;
    p = (vplace){vselect(past, vflip_sign(2.0f - vabs(p.x), p.x), p.x), vselect(past, -p.y, p.y)};
    past = vabs(p.y) > 1.0f;
    return (vplace){vselect(past, -p.x, p.x),
                    vselect(past, vflip_sign(2.0f - vabs(p.y), p.y), p.y)};
}

static void paint_sky(const sgi_sky *sky, const sgi_sky_image *image, uint32_t *texels)
{
    for (uint32_t i = 0; i < length_of(0); i += LANES) {
        vvec3 light = vscale3(sky_radiance(sky, image, vnormalize3(vector_at(places_in(0, i)))),
                              vsplat(SGI_PI));
        store_light(texels + i, &light);
    }
}

/* Four bilinear taps, weighted by their solid angles. */
static void shrink(uint32_t *texels, uint32_t level)
{
    const float offset = 0.5f / (SGI_TINT_CELLS >> level);
    for (uint32_t i = 0; i < length_of(level); i += LANES) {
        vplace middle = places_in(level, i);
        vvec3 sum = vgrey3(vsplat(0.0f));
        vfloat total = vsplat(0.0f);
#pragma GCC unroll 1
        for (int tap = 0; tap < 4; tap++) {
            vplace at = wrap((vplace){middle.x + (tap & 1 ? offset : -offset),
                                      middle.y + (tap & 2 ? offset : -offset)});
            vvec3 vector = vector_at(at);
            vfloat nearness = vrsqrt_rough(vdot3(vector, vector));
            vfloat angle = nearness * nearness * nearness;
            SGI_KERNEL(sgi_add_map_light)
            (texels, vsplat_int((int32_t)level - 1), at.x, at.y, angle, &sum);
            total += angle;
        }
        sum = vscale3(vtexel_irradiance(sum), 1.0f / total);
        store_light(texels + SGI_LEVEL_FIRSTS[level] + i, &sum);
    }
}

static void add_tail(uint32_t *texels, uint32_t level)
{
    for (uint32_t i = 0; i < length_of(level); i += LANES) {
        uint32_t *own = texels + SGI_LEVEL_FIRSTS[level] + i;
        vplace at = places_in(level, i);
        vvec3 sum =
            vtexel_accumulate(vgrey3(vsplat(0.0f)), vload_int(own), vsplat(1.0f - TAIL_SHARE));
        SGI_KERNEL(sgi_add_map_light)
        (texels, vsplat_int((int32_t)level + 1), at.x, at.y, vsplat(TAIL_SHARE), &sum);
        sum = vtexel_irradiance(sum);
        store_light(own, &sum);
    }
}

/* ---- Tints ---- */

/* The sites at the corners of a block: entry 4 corner + choice. */
typedef struct block_sites {
    uint32_t scales[16], doors[16];
    bool has_doors;
} block_sites;

/* Joint bilateral upsampling (Kopf et al. 2007): a tint's light is interpolated between the sites
 * around it that lie on its own surface. `sky` has the block's texels of the sky's map. */
static void paint_block(const block_sites *sites, const uint32_t *tints, const uint32_t *sky,
                        uint32_t *painted)
{
    for (int32_t first = 0; first < SGI_TINT_BLOCK; first += LANES) {
        vint words = vload_int(tints + first), index = vlane_index() + first;
        /* No weight is 0, since any one corner may be all that a tint has. */
        vfloat right =
            vto_float(index % SGI_TINT_BLOCK_SIDE) * (1.0f / SGI_TINT_BLOCK_SIDE) + 0.01f;
        vfloat down = vto_float(index / SGI_TINT_BLOCK_SIDE) * (1.0f / SGI_TINT_BLOCK_SIDE) + 0.01f;
        vvec3 scale = vgrey3(vsplat(0.0f)), door = scale;
        vfloat total = vsplat(1e-20f);
#pragma GCC unroll 1
        for (int corner = 0; corner < 4; corner++) {
            vint choice = words >> (SGI_TINT_CHOICE_SHIFT + 2 * corner) & 3;
            vfloat weight = vkeep(choice != 0, (corner & 1 ? right : 1.0f - right) *
                                                   (corner & 2 ? down : 1.0f - down));
            scale = vtexel_accumulate(scale, vlookup(sites->scales, choice + 4 * corner), weight);
            if (sites->has_doors)
                door = vtexel_accumulate(door, vlookup(sites->doors, choice + 4 * corner), weight);
            total += weight;
        }
        vvec3 bytes = {vto_float(words & 255), vto_float(words >> 8 & 255),
                       vto_float(words >> 16 & 255)};
        vvec3 tint = vscale3(vmul3(bytes, bytes), vsplat(1.0f / (255 * 255)));
        vvec3 open = vtexel_accumulate(vgrey3(vsplat(0.0f)), vload_int(sky + first),
                                       vsplat(1.0f / SGI_TEXEL_SCALE));
        tint = vselect3((words & 0xffffff) == 0, vtexel_irradiance(open), tint);
        vvec3 light = vscale3(vtexel_irradiance(vadd3(vmul3(tint, scale), door)), 1.0f / total);
        store_light(painted + first, &light);
    }
}

static void paint_tints(const sgi_reflection_probe *probe, const sgi_reflection_site *sites,
                        const sgi_site_light *lights, const uint32_t *sky, uint32_t *texels)
{
    const size_t pitch = (size_t)SGI_LEVEL_PITCHES[0], row_size = SGI_TINT_BLOCK_SIDE * sizeof *sky;
    uint16_t firsts[SGI_SITE_NODES + 1] = {0};
    for (uint32_t i = 0, node = 0; i < probe->sites.count; i++)
        if (sites[i].last)
            firsts[++node] = (uint16_t)(i + 1);
    for (uint32_t block = 0; block < SGI_SITE_NODES; block++) {
        const uint32_t x = block % SGI_SITE_SIDE, y = block / SGI_SITE_SIDE;
        block_sites around = {.has_doors = false};
        for (uint32_t corner = 0; corner < 4; corner++) {
            uint32_t node = SGI_MIN(y + corner / 2, (uint32_t)SGI_SITE_CELLS) * SGI_SITE_SIDE +
                            SGI_MIN(x + corner % 2, (uint32_t)SGI_SITE_CELLS);
            for (uint32_t i = firsts[node], entry = 4 * corner + 1; i < firsts[node + 1]; i++) {
                around.scales[entry] = lights[i].scale;
                around.doors[entry++] = lights[i].door;
                around.has_doors |= lights[i].door != 0;
            }
        }
        const size_t first = (y * pitch + x) * SGI_TINT_BLOCK_SIDE;
        uint32_t open[SGI_TINT_BLOCK], painted[SGI_TINT_BLOCK];
        for (size_t row = 0; row < SGI_TINT_BLOCK_SIDE; row++)
            memcpy(open + row * SGI_TINT_BLOCK_SIDE, sky + first + row * pitch, row_size);
        paint_block(&around, probe->tints[block], open, painted);
        for (size_t row = 0; row < SGI_TINT_BLOCK_SIDE; row++)
            memcpy(texels + first + row * pitch, painted + row * SGI_TINT_BLOCK_SIDE, row_size);
    }
}

const sgi_reflection_filters SGI_KERNEL(sgi_reflection_filter) = {paint_sky, paint_tints, shrink,
                                                                  add_tail};
