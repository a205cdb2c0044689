/* Where points lie in a light's shadow map: their level, face, texel and depth, and the bias that
 * they need. Positions are relative to the camera. Finding the pages is left to the caller. */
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

/* Against a caster's plane, it moves just past the rounding of its own position. Farther up would
 * take it through a wall that leans over it, and farther toward the camera under a ridge. On a
 * curved surface it gets the whole lift, which clears folds that are finer than a texel. */
#define SHADOW_ANCHOR_LIFT 0.02f
#define SHADOW_ANCHOR_APPROACH 0.05f

/* In the same texels, the farthest from a point that a caster can matter. */
#define SHADOW_REACH 6.0f

/* A soft shadow ends within this many times the radius of its true penumbra. */
#define SHADOW_PENUMBRA_REACH 3.0f

/* A surface is taken to face the light by at least this cosine. */
#define SHADOW_LEAST_COSINE (1.0f / 32)

/* Over this last part of a level, it fades into the next. */
#define SHADOW_LEVEL_FADE 0.25f

/* Points that may be in shadow, and the surfaces that they lie on. */
typedef struct shadow_receiver {
    vvec3 position;
    vvec3 normal;  /* unit, on the side that the light must reach */
    vint back;     /* 1 where that is the back of its face */
    vfloat height; /* metres over the face; SHADOW_NO_FACE if that casts no shadow */
    vint dynamic;
    vint curved; /* its vertex normal is not its face's */
} shadow_receiver;

#define SHADOW_NO_FACE FLT_MAX

/* Points in a map, each in its own level, before a site's shift. */
typedef struct shadow_place {
    vint level, face;
    vfloat x, y, depth;
} shadow_place;

VINLINE vfloat major_distance(vvec3 a)
{
    return vmax(vmax(vabs(a.x), vabs(a.y)), vmax(vabs(a.z), vsplat(1e-18f)));
}

/* Metres: the width that a texel of level 0 has at these points of a cube. */
VINLINE vfloat face_texel_width(const sgi_shadow_view *map, vvec3 position)
{
    return SGI_FACE_TEXEL * major_distance(vsub3(position, vsplat3(map->position)));
}

/* From the camera to the points. For an orthographic lens, it is the same for all. */
VINLINE vvec3 sight_to(const sgi_shadow_view *map, vvec3 position)
{
    return vmadd3(vsplat3(map->sight), position, vsplat(map->perspective));
}

/* The level whose texels suit the pixel there; its fraction says how near the next one is. */
VINLINE vfloat shadow_map_level(const sgi_shadow_view *map, vvec3 position)
{
    float angle = map->texel_angle;
    vvec3 sight = sight_to(map, position);
    vfloat level = 0.5f * vlog2_rough(vdot3(sight, sight) * (angle * angle));
    if (!map->directional)
        level -= vlog2_rough(face_texel_width(map, position));
    return vclamp(level, map->finest, map->coarsest);
}

/* A vector along the x, y and depth of a directional light's map. */
VINLINE vvec3 turn_to_light(const sgi_shadow_view *map, vvec3 a)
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

VINLINE shadow_place place_in_map(const sgi_shadow_view *map, vvec3 position, vint level)
{
    if (map->directional) {
        vvec3 texels = vscale3(turn_to_light(map, position), vpower_of_two(-level));
        return (shadow_place){level, vsplat_int(0), texels.x, texels.y, texels.z};
    }
    vvec3 ray = vsub3(position, vsplat3(map->position));
    vfloat distance = major_distance(ray), depth = 1.0f / distance;
    vint face = (vabs(ray.x) < distance) & (((vabs(ray.y) < distance) & 2) + 2);
    ray = turn_to_face(face, ray);
    vfloat scale = vpower_of_two(-level) * (1.0f / SGI_FACE_TEXEL);
    return (shadow_place){level, face - (ray.z < 0.0f), ray.x * scale * depth,
                          ray.y * scale * depth, depth};
}

/* How texel x, texel y and depth change over a step from a place, to first order. */
VINLINE vvec3 step_in_map(const sgi_shadow_view *map, const shadow_place *place, vvec3 step)
{
    vfloat scale = vpower_of_two(-place->level);
    if (map->directional)
        return vscale3(turn_to_light(map, step), scale);
    step = vscale3(turn_to_face(place->face, step), place->depth);
    vfloat nearer = vselect((place->face & 1) != 0, step.z, -step.z);
    scale *= 1.0f / SGI_FACE_TEXEL;
    return (vvec3){step.x * scale + place->x * nearer, step.y * scale + place->y * nearer,
                   place->depth * nearer};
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
    vint here = (place->level == site->level) & (place->face == site->face) &
                (column < SGI_PAGE_STEP) & (row < SGI_PAGE_STEP);
    return (page_place){here,
                        (vint)column & here,
                        (vint)row & here,
                        x - (float)site->x,
                        y - (float)site->y,
                        place->depth + site->shift[2]};
}

VINLINE vfloat filter_in_page(const sgi_shadow_page *page, const page_place *at,
                              const shadow_plane *plane, vint wanted)
{
    vvec3 point = {at->x - vto_float(at->column), at->y - vto_float(at->row), at->depth};
    return filter_shadow(page, at->column, at->row, point, plane, wanted);
}

/* Whether the way to the light passes through the sphere of one of the map's few casters. */
VINLINE vint passes_caster(const sgi_shadow_view *map, vvec3 position)
{
    vvec3 toward = vsplat3(map->axes[2]);
    vfloat length = vsplat(FLT_MAX), nearest = vsplat(1.0f);
    if (!map->directional) {
        vvec3 way = vsub3(vsplat3(map->position), position);
        toward = vnormalize3(way);
        length = vdot3(way, toward);
    }
    vvec3 sight = sight_to(map, position);
    vfloat margin =
        (vabs(sight.x) + vabs(sight.y) + vabs(sight.z)) * (SHADOW_REACH * map->texel_angle);
    for (uint32_t i = 0; i < map->sphere_count; i++) {
        vvec3 centre = vsub3(vsplat3(map->spheres[i].v), position);
        vfloat along = vmin(vmax(vdot3(centre, toward), vsplat(0.0f)), length);
        vvec3 miss = vmadd3(centre, toward, -along);
        vfloat radius = map->spheres[i].v[3] + margin;
        if (map->source > 0.0f)
            radius += SHADOW_PENUMBRA_REACH * map->source *
                      (map->directional ? along + radius : vsaturate((along + radius) / length));
        nearest = vmin(nearest, vdot3(miss, miss) - radius * radius);
    }
    return nearest < 0.0f;
}

/* The points that are compared with a cell's bounds. */
VINLINE vvec3 bias_for_cells(const sgi_shadow_view *map, vvec3 position)
{
    return vmadd3(position, sight_to(map, position),
                  vsplat(-SHADOW_CELL_APPROACH * map->texel_angle));
}

/* The points that are filtered, and how high over their surface they lie. */
typedef struct biased_point {
    vvec3 position;
    vvec3 anchor; /* the step from there to the point that casters' planes are compared with */
    vfloat height;
    vint in_map; /* as in shadow_plane */
    bool high;   /* by a texel or more */
} biased_point;

VINLINE vint is_in_map(const sgi_shadow_view *map, const shadow_receiver *receiver, vfloat texel)
{
    return (receiver->height < texel) & (receiver->dynamic | -(int32_t)map->has_static);
}

/* `level` is from shadow_map_level. The slide may take a point under the far side of a valley, so
 * its anchor moves only along the line to the camera, on which nothing lies. */
VINLINE biased_point bias_for_filter(const sgi_shadow_view *map, const shadow_receiver *receiver,
                                     vfloat level)
{
    vvec3 position = receiver->position, normal = receiver->normal;
    vfloat whole = vfloor(level), texel = (1.0f + level - whole) * vpower_of_two(vto_int(whole));
    if (!map->directional)
        texel *= face_texel_width(map, position);
    vvec3 sight = sight_to(map, position);
    vfloat facing = vdot3(sight, normal), lift = SHADOW_LIFT * texel;
    vvec3 away = vmadd3(sight, normal, -facing); /* along the surface */
    vfloat square = vdot3(sight, sight);
    vfloat slide = vrsqrt_rough(vdot3(away, away) / square + SHADOW_HEAD_ON * SHADOW_HEAD_ON) *
                   (SHADOW_SLIDE * map->texel_angle);
    vfloat approach = vkeep(facing < 0.0f, vsplat(SHADOW_ANCHOR_APPROACH * map->texel_angle));
    vvec3 bias = vmadd3(vscale3(normal, lift), away, -slide);
    vvec3 anchor =
        vmadd3(vscale3(normal, vselect(receiver->curved, lift, SHADOW_ANCHOR_LIFT * texel)), sight,
               -approach);
    return (biased_point){vadd3(position, bias), vsub3(anchor, bias), lift,
                          is_in_map(map, receiver, texel), false};
}

/* A texel of a level that is coarser than the pixel's can be wider than a wall is thick, so a lift
 * or a slide could cross one. The point moves along the line to the camera instead, or away from a
 * card that is lit from behind. */
VINLINE biased_point bias_for_coarse(const sgi_shadow_view *map, const shadow_receiver *receiver,
                                     vint level)
{
    vfloat texel = vpower_of_two(level);
    if (!map->directional)
        texel *= face_texel_width(map, receiver->position);
    vvec3 sight = sight_to(map, receiver->position);
    vfloat facing = vdot3(sight, receiver->normal);
    vfloat share = vmin(SHADOW_SLIDE * texel * vrsqrt_rough(vdot3(sight, sight)), vsplat(0.9f));
    return (biased_point){vmadd3(receiver->position, sight, vflip_sign(share, facing)),
                          vgrey3(vsplat(0.0f)), vabs(facing) * share,
                          is_in_map(map, receiver, texel), true};
}

/* The surface under the points, in a map's terms. */
VINLINE shadow_plane plane_in_map(const sgi_shadow_view *map, const shadow_place *place,
                                  const biased_point *point, const shadow_receiver *receiver)
{
    vvec3 normal = receiver->normal;
    vfloat across, texels = point->height * vpower_of_two(-place->level);
    if (map->directional) {
        normal = turn_to_light(map, normal);
        across = 1.0f / vmax(normal.z, vsplat(SHADOW_LEAST_COSINE));
    } else {
        vfloat facing =
            vdot3(normal, vsub3(vsplat3(map->position), point->position)) * place->depth;
        normal = turn_to_face(place->face, normal);
        across = SGI_FACE_TEXEL * vpower_of_two(place->level) * place->depth /
                 vmax(facing, vsplat(SHADOW_LEAST_COSINE));
        texels *= place->depth * (1.0f / SGI_FACE_TEXEL);
    }
    return (shadow_plane){.slope_x = -normal.x * across,
                          .slope_y = -normal.y * across,
                          .drop = texels * across,
                          .across = across,
                          .anchor =
                              point->high ? point->anchor : step_in_map(map, place, point->anchor),
                          .back = receiver->back,
                          .in_map = point->in_map,
                          .far_under = point->high};
}

#endif
