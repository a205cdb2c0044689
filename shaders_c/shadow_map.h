/* Visibility from a light's shadow map. Positions are relative to the camera.
 *
 * Most pixels are far from the edge of any shadow, and the bounds of their cell say so at once.
 * The rest are filtered. */
#ifndef SGI_SHADERS_SHADOW_MAP_H
#define SGI_SHADERS_SHADOW_MAP_H

#include "shaders_c/shadow_filter.h"

#include <float.h>

/* For filtering, a point is lifted off its surface, and slid along it toward the camera, which
 * takes it out of corners on the right side of the wall. Both are in the texels that its pixel
 * would like, so they shrink with the pixel, and neighbouring levels agree on them. */
#define SHADOW_LIFT 0.3f
#define SHADOW_SLIDE 1.4f

/* Within about this sine of seeing a surface head on, there is no one way to slide. */
#define SHADOW_HEAD_ON 0.2f

/* Against a cell, it moves straight toward the camera, off the plane of a wall that it touches. */
#define SHADOW_CELL_APPROACH 0.3f

/* In the same texels, the farthest from a point that a caster can matter. */
#define SHADOW_REACH 6.0f

/* A surface is taken to face the light by at least this cosine. */
#define SHADOW_LEAST_COSINE (1.0f / 32)

/* Over this last part of a level, it fades into the next. */
#define SHADOW_LEVEL_FADE 0.25f

/* Points in a map, each in its own level, before a site's shift. */
typedef struct shadow_place {
    vint level, face;
    vfloat x, y, depth;
} shadow_place;

VINLINE vfloat major_distance(vvec3 a)
{
    return vmax(vmax(vabs(a.x), vabs(a.y)), vmax(vabs(a.z), vsplat(1e-18f)));
}

/* The level whose texels suit the pixel there; its fraction says how near the next one is. */
VINLINE vfloat shadow_map_level(const sgi_shadow_reader *reader, uint32_t light, vvec3 position)
{
    const sgi_shadow_map *map = &reader->maps[light];
    float angle = map->texel_angle;
    vfloat level = 0.5f * vlog2_rough(vdot3(position, position) * (angle * angle));
    if (!map->placement.directional)
        level -= vlog2_rough(major_distance(vsub3(position, vsplat3(map->from_eye))));
    return vclamp(level, map->finest, map->coarsest);
}

/* A vector along the x, y and depth of a directional light's map. */
VINLINE vvec3 turn_to_light(const sgi_shadow_map *map, vvec3 a)
{
    return (vvec3){vdot3(a, vsplat3(map->axes[0])), vdot3(a, vsplat3(map->axes[1])),
                   vdot3(a, vsplat3(map->axes[2]))};
}

/* A vector along the x and y of a cube's face, and along its axis. */
VINLINE vvec3 turn_to_face(vint face, vvec3 a)
{
    return vselect3(face < 2, (vvec3){a.y, a.z, a.x},
                    vselect3(face < 4, (vvec3){a.z, a.x, a.y}, a));
}

VINLINE shadow_place place_in_map(const sgi_shadow_map *map, vvec3 position, vint level)
{
    vfloat scale = vpower_of_two(-level);
    if (map->placement.directional) {
        vvec3 texels = vscale3(turn_to_light(map, position), scale);
        return (shadow_place){level, vsplat_int(0), texels.x, texels.y, texels.z};
    }
    vvec3 ray = vsub3(position, vsplat3(map->from_eye));
    vfloat distance = major_distance(ray), depth = 1.0f / distance;
    vint face = (vabs(ray.x) < distance) & (((vabs(ray.y) < distance) & 2) + 2);
    ray = turn_to_face(face, ray);
    return (shadow_place){level, face - (ray.z < 0.0f), ray.x * depth * scale,
                          ray.y * depth * scale, depth};
}

/* The same points in the terms of one site's page. */
typedef struct page_place {
    vint here;        /* the others have texel 0 */
    vint column, row; /* of the texel at or before the point, from the first inside the border */
    vfloat x, y, depth;
} page_place;

VINLINE page_place place_in_page(const sgi_shadow_site *site, const shadow_place *place)
{
    vfloat x = place->x + site->shift[0], y = place->y + site->shift[1];
    vuint column = (vuint)vround(x - 0.5f) - (uint32_t)site->x;
    vuint row = (vuint)vround(y - 0.5f) - (uint32_t)site->y;
    vint here = (place->level == site->base.level) & (place->face == site->base.face) &
                (column < SGI_PAGE_STEP) & (row < SGI_PAGE_STEP);
    return (page_place){here,
                        (vint)column & here,
                        (vint)row & here,
                        x - (float)site->x,
                        y - (float)site->y,
                        place->depth + site->shift[2]};
}

/* The site of the first lane that waits, which is then in `lane`. */
VINLINE const sgi_shadow_site *next_site(sgi_shadow_reader *reader, uint32_t light,
                                         const shadow_place *place, uint32_t waiting,
                                         uint32_t *lane)
{
    int i = __builtin_ctz(waiting);
    *lane = 1u << i;
    return sgi_shadow_find_site(reader, light, place->level[i], place->face[i], place->x[i],
                                place->y[i]);
}

/* Whether the way to the light passes near one of the map's few casters. */
VINLINE vint passes_caster(const sgi_shadow_map *map, vvec3 position)
{
    vvec3 toward = vsplat3(map->axes[2]);
    vfloat length = vsplat(FLT_MAX), nearest = vsplat(1.0f);
    if (!map->placement.directional) {
        vvec3 way = vsub3(vsplat3(map->from_eye), position);
        toward = vnormalize3(way);
        length = vdot3(way, toward);
    }
    vfloat margin = (vabs(position.x) + vabs(position.y) + vabs(position.z)) *
                    (SHADOW_REACH * map->texel_angle);
    for (uint32_t i = 0; i < map->ball_count; i++) {
        vvec3 centre = vsub3(vsplat3(map->balls[i].v), position);
        vvec3 miss =
            vstep3(centre, toward, -vmin(vmax(vdot3(centre, toward), vsplat(0.0f)), length));
        vfloat radius = map->balls[i].v[3] + margin;
        nearest = vmin(nearest, vdot3(miss, miss) - radius * radius);
    }
    return nearest < 0.0f;
}

/* A bit for each lane. */
typedef struct shadow_verdict {
    uint32_t dark, unsure;
} shadow_verdict;

/* Nearby pixels nearly always share the page that was read last, so this nearly never loops. A
 * lane is not tried twice, because a NaN is in no page. */
VINLINE shadow_verdict judge_by_cells(sgi_shadow_reader *reader, uint32_t light,
                                      const vvec3 *position, uint32_t waiting)
{
    const sgi_shadow_map *map = &reader->maps[light];
    float nearer = 1.0f - SHADOW_CELL_APPROACH * map->texel_angle;
    shadow_verdict verdict = {0};
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, light);
    for (uint32_t tried = 0;;) {
        /* Placed in the site's level, they need not wait for their own to be known. */
        vint guess = vsplat_int(site->base.level);
        shadow_place place = place_in_map(map, vscale3(*position, vsplat(nearer)), guess);
        page_place at = place_in_page(site, &place);
        vint level = vto_int(vfloor(shadow_map_level(reader, light, *position)));
        uint32_t here = waiting & vbits(at.here & (level == guess));
        if (site->page) {
            shadow_bounds bounds = bounds_in_cell(site->page, at.column, at.row, at.x, at.y);
            uint32_t dark = here & vbits(at.depth < bounds.floor);
            verdict.dark |= dark;
            verdict.unsure |= here & ~dark & vbits(at.depth < bounds.ceiling);
        }
        waiting &= ~(here | tried);
        if (__builtin_expect(!waiting, 1))
            return verdict;
        vfloat scale = vpower_of_two(guess - level);
        shadow_place own = {level, place.face, place.x * scale, place.y * scale, place.depth};
        site = next_site(reader, light, &own, waiting, &tried);
    }
}

/* The plane that passes `height` metres under the points, in a map's terms. */
VINLINE shadow_plane plane_in_map(const sgi_shadow_map *map, const shadow_place *place,
                                  vvec3 position, vvec3 normal, vfloat height)
{
    vfloat across, texels = height * vpower_of_two(-place->level);
    if (map->placement.directional) {
        normal = turn_to_light(map, normal);
        across = 1.0f / vmax(normal.z, vsplat(SHADOW_LEAST_COSINE));
    } else {
        vfloat facing = vdot3(normal, vsub3(vsplat3(map->from_eye), position)) * place->depth;
        normal = turn_to_face(place->face, normal);
        across =
            vpower_of_two(place->level) * place->depth / vmax(facing, vsplat(SHADOW_LEAST_COSINE));
        texels *= place->depth;
    }
    return (shadow_plane){-normal.x * across, -normal.y * across, texels * across, across};
}

VINLINE vfloat filter_level(sgi_shadow_reader *reader, uint32_t light, const shadow_place *place,
                            const shadow_plane *plane, uint32_t waiting)
{
    vfloat visibility = vsplat(1.0f);
    const sgi_shadow_site *site = sgi_shadow_last_site(reader, light);
    for (uint32_t tried = 0;; site = next_site(reader, light, place, waiting, &tried)) {
        page_place at = place_in_page(site, place);
        uint32_t here = waiting & vbits(at.here);
        if (site->page && here) {
            vvec3 point = {at.x - vto_float(at.column), at.y - vto_float(at.row), at.depth};
            vfloat filtered = filter_shadow(site->page, at.column, at.row, point, plane,
                                            reader->maps[light].stray);
            visibility = vselect(vmask_of_bits(here), filtered, visibility);
        }
        waiting &= ~(here | tried);
        if (!waiting)
            return visibility;
    }
}

static __attribute__((noinline)) vfloat filter_levels(sgi_shadow_reader *reader, uint32_t light,
                                                      const vvec3 *position, const vvec3 *normal,
                                                      uint32_t lanes)
{
    const sgi_shadow_map *map = &reader->maps[light];
    vfloat wanted = shadow_map_level(reader, light, *position), whole = vfloor(wanted);
    vint level = vto_int(whole);
    vfloat lift = SHADOW_LIFT * (1.0f + wanted - whole) * vpower_of_two(level);
    if (!map->placement.directional)
        lift *= major_distance(vsub3(*position, vsplat3(map->from_eye)));
    vvec3 away = vstep3(*position, *normal, -vdot3(*position, *normal)); /* along the surface */
    vfloat square = vdot3(*position, *position);
    vfloat slide = vrsqrt_rough(vdot3(away, away) / square + SHADOW_HEAD_ON * SHADOW_HEAD_ON) *
                   (SHADOW_SLIDE * map->texel_angle);
    vvec3 lifted = vstep3(vstep3(*position, away, -slide), *normal, lift);

    vfloat fade = (wanted - whole - 1.0f) * (1.0f / SHADOW_LEVEL_FADE) + 1.0f;
    vfloat visibility = vsplat(1.0f), weight = vsplat(1.0f);
    for (; lanes; level += 1) {
        shadow_place place = place_in_map(map, lifted, level);
        shadow_plane plane = plane_in_map(map, &place, lifted, *normal, lift);
        visibility = vlerp(visibility, filter_level(reader, light, &place, &plane, lanes),
                           vkeep(vmask_of_bits(lanes), weight));
        lanes &= vbits(fade > 0.0f);
        weight = fade;
        fade = vsplat(0.0f);
    }
    return visibility;
}

/* From 0 in shadow to 1, which inactive lanes get. The face's normal has unit length, and is on the
 * side that is seen. The light must have a map. */
VINLINE vfloat shadow_map_visibility(sgi_shadow_reader *reader, uint32_t light,
                                     const vvec3 *position, const vvec3 *normal, vint active)
{
    if (reader->maps[light].ball_count > 0) {
        active &= passes_caster(&reader->maps[light], *position);
        if (!vany(active))
            return vsplat(1.0f);
    }
    shadow_verdict verdict = judge_by_cells(reader, light, position, vbits(active));
    vfloat visibility = vkeep(~vmask_of_bits(verdict.dark), vsplat(1.0f));
    if (verdict.unsure)
        visibility *= filter_levels(reader, light, position, normal, verdict.unsure);
    return visibility;
}

#endif
