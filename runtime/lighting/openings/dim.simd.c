/* A texel's light for given gains. Each inlet has a smooth estimate e of its light, and a gain g.
 * What the estimates miss of the baked value is shared among them by their squares, which is the
 * least-squares answer if their errors grow with them:
 *
 *     light = sum(g e) + (baked - sum(e)) sum(g e e) / sum(e e)
 *
 * So the brightest inlet has the fine detail, and takes its shadows with it when its door shuts. */
#include "base/lanes_records.h"
#include "format/lanes_texel.h"
#include "format/texel.h"
#include "lighting/openings/dimming.h"

/* A door hides light from a texel whose centre is fewer than the first of these many texels beyond
 * its far face, and hides none from the second on. */
static const float HIDDEN_TEXELS = 1.0f, CLEAR_TEXELS = 1.5f;

/* The four sums along a run, in Bernstein's basis; and the range of the gains. */
typedef struct inlet_sums {
    quad light[2], gained[2], squares[3], gained_squares[3];
    quad least, greatest;
} inlet_sums;

typedef struct dimmed_light {
    vvec3 light;
    vfloat direction; /* the factor of the baked direction */
} dimmed_light;

VINLINE quad quad_pick(quad_int mask, quad yes, quad no)
{
    return (quad)((mask & (quad_int)yes) | (~mask & (quad_int)no));
}

VINLINE quad unpack_end(uint32_t packed)
{
    quad_int bits = {(int32_t)packed, (int32_t)(packed >> 9), (int32_t)(packed >> 18), 0};
    return __builtin_convertvector(bits & 511, quad) *
           (sgi_power_of_two((int)(packed >> 27) - SGI_RGB9E5_BIAS) * SGI_TEXEL_SCALE);
}

VINLINE void add_part(inlet_sums *sums, const sgi_inlet_part *part, quad gain)
{
    quad first = unpack_end(part->ends[0]), last = unpack_end(part->ends[1]);
    const quad ends[2] = {first, last},
               squares[3] = {first * first, 2.0f * first * last, last * last};
    for (int i = 0; i < 2; i++) {
        sums->light[i] += ends[i];
        sums->gained[i] += gain * ends[i];
    }
    for (int i = 0; i < 3; i++) {
        sums->squares[i] += squares[i];
        sums->gained_squares[i] += gain * squares[i];
    }
    sums->least = quad_pick(gain < sums->least, gain, sums->least);
    sums->greatest = quad_pick(gain > sums->greatest, gain, sums->greatest);
}

/* `t` runs from 0 at the first end to 1 at the last. */
VINLINE dimmed_light dim(const inlet_sums *sums, vfloat t, vint colors)
{
    vvec3 all = vtexel_irradiance(vtexel_accumulate((vvec3){0}, colors, vsplat(1.0f)));
    const vfloat baked[3] = {all.x, all.y, all.z}, s = 1.0f - t, ss = s * s, st = s * t, tt = t * t;
    vfloat light[3], brightest = {0};
    VUNROLL
    for (int c = 0; c < 3; c++) {
        vfloat squares =
            ss * sums->squares[0][c] + st * sums->squares[1][c] + tt * sums->squares[2][c];
        vfloat gained = ss * sums->gained_squares[0][c] + st * sums->gained_squares[1][c] +
                        tt * sums->gained_squares[2][c];
        vfloat gain = gained / vmax(squares, vsplat(FLT_MIN));
        vfloat missing = baked[c] - (s * sums->light[0][c] + t * sums->light[1][c]);
        light[c] = s * sums->gained[0][c] + t * sums->gained[1][c] + missing * gain;
        light[c] = vmin(vmax(light[c], baked[c] * sums->least[c]), baked[c] * sums->greatest[c]);
        brightest += gain * baked[c];
    }
    /* The direction is mostly the brightest inlet's, and fades as that gives way to others. */
    vfloat total = vmax(light[0] + light[1] + light[2], vsplat(FLT_MIN));
    return (dimmed_light){{light[0], light[1], light[2]}, vmin(brightest / total, vsplat(1.0f))};
}

/* As sgi_rgb9e5_pack, for colours that are in its range. */
VINLINE vint pack_colors(vvec3 light)
{
    light = vscale3(light, vsplat(1.0f / SGI_TEXEL_SCALE));
    vint bits = (vint)vmax(vmax(light.x, light.y), light.z);
    vint exponent = vmax_int(((bits + 0x4000) >> 23) - 127 + 16, vsplat_int(0));
    vfloat scale = vpower_of_two(SGI_RGB9E5_BIAS - exponent);
    return (vint)((vuint)exponent << 27) | vto_int(light.x * scale + 0.5f) |
           vto_int(light.y * scale + 0.5f) << 9 | vto_int(light.z * scale + 0.5f) << 18;
}

VINLINE vint scale_directions(vint directions, vfloat factor)
{
    vint focus = vround(vto_float((vint)((vuint)directions >> 25)) * factor);
    vint scaled = (directions & (int32_t)SGI_TEXEL_BURIED) | (vint)((vuint)focus << 25);
    VUNROLL
    for (int axis = 0; axis < 3; axis++) {
        vint bytes = (vint)((vuint)directions << (24 - 8 * axis)) >> 24;
        scaled |= (vround(vto_float(bytes) * factor) & 255) << 8 * axis;
    }
    return scaled;
}

/* One texel from its light on two sides of something. It has the lesser of the two, and the given
 * shares of what each has more. */
VINLINE sgi_texel choose_side(sgi_texel baked, const dimmed_light sides[2], const float shares[2])
{
    vvec3 least = vmin3(sides[0].light, sides[1].light), light = least;
    for (int i = 0; i < 2; i++)
        light = vmadd3(light, vsub3(sides[i].light, least), vsplat(shares[i]));
    vint direction = scale_directions(vsplat_int((int32_t)baked.direction),
                                      vmin(sides[0].direction, sides[1].direction));
    return (sgi_texel){(uint32_t)pack_colors(light)[0], (uint32_t)direction[0]};
}

VINLINE quad gain_quad(const float gain[3])
{
    return (quad){gain[0], gain[1], gain[2], 0.0f};
}

void SGI_KERNEL(sgi_dim_run)(const sgi_level *level, const sgi_doors *doors,
                             const sgi_inlet_run *run, sgi_texel *texels)
{
    inlet_sums sums = {.least = {1.0f, 1.0f, 1.0f}};
    for (uint32_t i = run->parts.first; i < run->parts.first + run->parts.count; i++) {
        const sgi_inlet_part *part = &level->inlets.parts.at[i];
        add_part(&sums, part, gain_quad(sgi_gain_of(doors, part->inlet)->passing));
    }
    const sgi_texel *from = level->baked.texels.at + run->texels.first;
    sgi_texel *to = texels + run->texels.first;
    int32_t count = (int32_t)run->texels.count;
    if (count == 1) {
        vint color = vsplat_int((int32_t)from->color);
        const dimmed_light sides[2] = {dim(&sums, vsplat(0.0f), color),
                                       dim(&sums, vsplat(1.0f), color)};
        *to = choose_side(*from, sides, (const float[2]){0});
        return;
    }
    for (int32_t first = 0; first < count; first += LANES) {
        vint at = vmin_int(vlane_index() + first, vsplat_int(count - 1));
        dimmed_light dimmed =
            dim(&sums, vto_float(at) * (1.0f / (float)(count - 1)), vgather_int(from, 2 * at));
        vint colors = pack_colors(dimmed.light);
        vint directions = scale_directions(vgather_int(from, 2 * at + 1), dimmed.direction);
        for (int32_t i = 0; i < SGI_MIN(count - first, LANES); i++)
            to[first + i] = (sgi_texel){(uint32_t)colors[i], (uint32_t)directions[i]};
    }
}

/* The texel's light is worked out as if it lay behind the door, and as if it lay in front. */
void SGI_KERNEL(sgi_dim_sill)(const sgi_level *level, const sgi_doors *doors, const sgi_sill *sill,
                              sgi_texel *texels)
{
    const sgi_door *door = &doors->at[sill->opening];
    sgi_texel baked = level->baked.texels.at[sill->texel];
    dimmed_light sides[2];
    for (uint32_t side = 0; side < 2; side++) {
        inlet_sums sums = {.least = {1.0f, 1.0f, 1.0f}};
        for (uint32_t i = sill->parts.first; i < sill->parts.first + sill->parts.count; i++) {
            const sgi_inlet_part *part = &level->inlets.parts.at[i];
            const sgi_gain *gain = sgi_gain_of(doors, part->inlet);
            bool is_through = part->inlet / 2 == sill->opening;
            uint32_t comes_from = is_through ? 1 - part->inlet % 2 : sill->z > 0.0f;
            add_part(&sums, part,
                     gain_quad(is_through ? gain->arriving : gain->passing) *
                         (comes_from == side ? 1.0f : door->open));
        }
        sides[side] = dim(&sums, vsplat(0.0f), vsplat_int((int32_t)baked.color));
    }
    float low = HIDDEN_TEXELS * sill->size, high = CLEAR_TEXELS * sill->size;
    const float shares[2] = {glm_smoothstep(low, high, door->front - sill->z),
                             glm_smoothstep(low, high, sill->z - door->back)};
    texels[sill->texel] = choose_side(baked, sides, shares);
}
