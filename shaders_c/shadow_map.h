/* Visibility from a light's shadow map. Positions are relative to the camera. */
#ifndef SGI_SHADERS_SHADOW_MAP_H
#define SGI_SHADERS_SHADOW_MAP_H

#include "shaders_c/shadow_filter.h"

/* In texels, so they shrink with the pixels: how far a point is lifted off its surface, and how
 * much nearer the light a caster must be. */
#define SHADOW_LIFT 0.5f
#define SHADOW_BIAS 0.25f

/* A surface is taken to face the light by at least this cosine. */
#define SHADOW_LEAST_COSINE (1.0f / 32)

/* Over this last part of a level, it fades into the next. */
#define SHADOW_LEVEL_FADE 0.2f

/* Keeps a texel's number an integer, whatever an unused lane holds. */
#define SHADOW_FARTHEST_TEXEL 1e8f

/* Points in a map's terms, each in its own level, before a site's shift. */
typedef struct shadow_point {
    vint level, face;
    shadow_receiver at;
} shadow_point;

VINLINE vfloat major_distance(vvec3 a)
{
    return vmax(vmax(vabs(a.x), vabs(a.y)), vmax(vabs(a.z), vsplat(1e-18f)));
}

/* The level whose texels suit the pixel there; its fraction says how near the next one is. */
VINLINE vfloat shadow_map_level(const sgi_shadow_reader *reader, uint32_t light, vvec3 position)
{
    const sgi_shadow_map *map = &reader->maps[light];
    vfloat texel = vsqrt(vdot3(position, position)) * reader->texel_angle;
    if (!map->placement.directional)
        texel /= major_distance(vsub3(position, vsplat3(map->from_eye)));
    return vclamp(vlog2_rough(texel), map->finest, map->coarsest);
}

VINLINE shadow_point project_along_light(const sgi_shadow_map *map, vvec3 position, vvec3 normal,
                                         vint level)
{
    vvec3 x = vsplat3(map->axes[0]), y = vsplat3(map->axes[1]), z = vsplat3(map->axes[2]);
    vvec3 texels = vstep3(vscale3(position, vpower_of_two(-level)), normal, vsplat(SHADOW_LIFT));
    vfloat steepness = -1.0f / vmax(vdot3(normal, z), vsplat(SHADOW_LEAST_COSINE));
    return (shadow_point){level,
                          vsplat_int(0),
                          {vdot3(texels, x), vdot3(texels, y), vdot3(texels, z) + SHADOW_BIAS,
                           vdot3(normal, x) * steepness, vdot3(normal, y) * steepness}};
}

VINLINE shadow_point project_on_cube(const sgi_shadow_map *map, vvec3 position, vvec3 normal,
                                     vint level)
{
    vfloat texel = vpower_of_two(level);
    vvec3 ray = vsub3(position, vsplat3(map->from_eye));
    ray = vstep3(ray, normal, major_distance(ray) * texel * SHADOW_LIFT);
    vfloat distance = major_distance(ray), depth = 1.0f / distance;
    vint on_x = vabs(ray.x) >= distance, on_y = ~on_x & (vabs(ray.y) >= distance);
#define ON_FACE(a, b, c) vselect(on_x, a, vselect(on_y, b, c))
    vint face = (~on_x & 4) + (on_y & -2) - (ON_FACE(ray.x, ray.y, ray.z) < 0.0f);
    vfloat scale = depth * vpower_of_two(-level);
    vfloat steepness = texel / vmin(vdot3(normal, ray), distance * -SHADOW_LEAST_COSINE);
    return (shadow_point){
        level,
        face,
        {ON_FACE(ray.y, ray.z, ray.x) * scale, ON_FACE(ray.z, ray.x, ray.y) * scale,
         depth + depth * texel * SHADOW_BIAS, ON_FACE(normal.y, normal.z, normal.x) * steepness,
         ON_FACE(normal.z, normal.x, normal.y) * steepness}};
#undef ON_FACE
}

VINLINE sgi_shadow_site *find_site(sgi_shadow_reader *reader, uint32_t light, int32_t level,
                                   int32_t face)
{
    sgi_shadow_site *site =
        &reader->sites[(light * 13u + (uint32_t)(level + 4 * face)) % SGI_READER_SITES];
    if (site->tag != sgi_shadow_tag(light, level, face))
        sgi_shadow_site_open(reader, site, light, level, face);
    return site;
}

VINLINE vint within_page(vint texel, int32_t first)
{
    return (vuint)(texel - first) < SGI_PAGE_STEP;
}

/* Nearby pixels nearly always share a page, so this loop nearly always runs once. */
VINLINE vfloat read_pages(sgi_shadow_reader *reader, uint32_t light, shadow_point point,
                          vint waiting)
{
    vfloat visibility = vsplat(1.0f);
    for (uint32_t lanes; (lanes = vbits(waiting)) != 0;) {
        int first = __builtin_ctz(lanes);
        int32_t level = point.level[first], face = point.face[first];
        sgi_shadow_site *site = find_site(reader, light, level, face);
        shadow_receiver at = point.at;
        at.x = vclamp(at.x + site->shift[0], -SHADOW_FARTHEST_TEXEL, SHADOW_FARTHEST_TEXEL);
        at.y = vclamp(at.y + site->shift[1], -SHADOW_FARTHEST_TEXEL, SHADOW_FARTHEST_TEXEL);
        vint x = vround(at.x), y = vround(at.y);
        if (!(vbits(within_page(x, site->x) & within_page(y, site->y)) >> first & 1))
            sgi_shadow_site_move(reader, site, x[first], y[first]);
        vint here = waiting & (point.level == level) & (point.face == face) &
                    within_page(x, site->x) & within_page(y, site->y);
        waiting &= ~here;
        if (!site->page)
            continue;
        at.x -= vto_float(x);
        at.y -= vto_float(y);
        at.depth += site->shift[2];
        vint corner = ((y - site->y) & here) * SGI_PAGE_SIZE + ((x - site->x) & here);
        visibility = vselect(here, filter_shadow(site->page, corner, at), visibility);
    }
    return visibility;
}

/* From 0 in shadow to 1, which inactive lanes get. The face's normal has unit length, and either
 * sign. The light must have a map. */
VINLINE vfloat shadow_map_visibility(sgi_shadow_reader *reader, uint32_t light, vvec3 position,
                                     vvec3 face_normal, vint active)
{
    const sgi_shadow_map *map = &reader->maps[light];
    vvec3 normal = vscale3(face_normal, vflip_sign(vsplat(-1.0f), vdot3(face_normal, position)));
    vfloat wanted = shadow_map_level(reader, light, position), whole = vfloor(wanted);
    vfloat fade = vsaturate((wanted - whole - 1.0f) * (1.0f / SHADOW_LEVEL_FADE) + 1.0f);
    vfloat visibility = vsplat(1.0f), weight = vsplat(1.0f);
    for (vint level = vto_int(whole); vany(active); level += 1) {
        shadow_point point = map->placement.directional
                                 ? project_along_light(map, position, normal, level)
                                 : project_on_cube(map, position, normal, level);
        visibility =
            vlerp(visibility, read_pages(reader, light, point, active), vkeep(active, weight));
        active &= fade > 0.0f;
        weight = fade;
        fade = vsplat(0.0f);
    }
    return visibility;
}

#endif
