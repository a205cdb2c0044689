/* A running level's scene as it is now: settings, sky, lights and bodies. The solver, the renderer
 * and the truth tracer read it; only the public setters change it.
 *
 * Each part has a revision: the value of one counter, from 1, when the part last changed. A reader
 * keeps the revision that it last saw. Setting a value to what it was is no change. */
#ifndef SGI_LIGHTING_WORLD_WORLD_H
#define SGI_LIGHTING_WORLD_WORLD_H

#include "base/handles.h"
#include "base/punctual.h"
#include "format/level.h"
#include "lighting/visibility/reach.h"

#include <softgi/runtime.h>

typedef struct sgi_light_slot {
    sgi_light light;
    bool in_use;
    uint64_t revision;  /* anything, removal included */
    uint64_t placement; /* all but colour, intensity and indirect boost: what its shadows follow */
    const struct sgi_cookie *cookie; /* or NULL; it lasts as long as its image */
} sgi_light_slot;

static inline sgi_punctual sgi_slot_punctual(const sgi_light_slot *slot)
{
    sgi_punctual punctual = sgi_punctual_of(&slot->light);
    punctual.cookie = slot->cookie;
    return punctual;
}

/* The factors of one submesh. */
typedef struct sgi_slot_colors {
    float base_color[3], emission[3];
} sgi_slot_colors;

/* What a handle stands for. */
typedef enum sgi_thing {
    SGI_THING_NONE,
    SGI_THING_RENDERER,
    SGI_THING_OCCLUDER,
    SGI_THING_OBJECT,
    SGI_THING_IMAGE,
    SGI_THING_MATERIAL,
    SGI_THING_MESH,
    SGI_THING_MODEL
} sgi_thing;

/* A triangle mesh somewhere in the world. Body i is the level's renderer i; added renderers and
 * occluders follow, in any order. A free slot and a hidden body have no triangles and empty bounds,
 * and neither block light nor affect GI. */
typedef struct sgi_body {
    float world[16];
    sgi_box bounds;              /* in the world */
    const sgi_float3 *positions; /* in the mesh's space, after morphing and skinning */
    const sgi_float3 *normals;   /* likewise, or NULL */
    const sgi_triangle *triangles;
    uint32_t vertex_count, triangle_count;

    sgi_thing kind;  /* a renderer, an occluder, or none in a free slot */
    uint32_t handle; /* as the public API knows it */
    /* Its mesh at rest. These and the two arrays below are NULL in a free slot. */
    const sgi_geometry *geometry;
    const sgi_mesh_record *mesh;
    uint32_t *materials;     /* one a submesh, for sgi_world_material; an occluder's are 0 */
    sgi_slot_colors *colors; /* one a submesh, in place of its material's */

    bool deforms;      /* `positions` are its own, not its mesh's */
    bool affects_gi;   /* it is shown, and not left out */
    bool blocks_light; /* it affects GI, casts shadows, and not all its faces are blended */

    uint64_t revision;       /* anything */
    uint64_t placement;      /* moved, or whatever changes `shape_revision` */
    uint64_t shape_revision; /* deformed, or whatever changes `setup_revision` */
    uint64_t setup_revision; /* added, removed, or given new flags, materials or `deforms` */
    uint32_t older, newer;   /* its neighbours in the order of revisions, or SGI_NONE */
} sgi_body;

/* An image, a material or a mesh that was added, by itself or with a model. It never changes or
 * moves. */
typedef struct sgi_asset {
    sgi_thing kind;
    uint32_t handle;
    union {
        sgi_image image;
        sgi_material material;
        struct {
            const sgi_geometry *geometry;
            uint32_t mesh; /* among the geometry's */
        };
        struct sgi_prefab *model;
    };
    uint32_t users;          /* assets, objects and submeshes that refer to it */
    struct sgi_asset *owner; /* the model that it came with, or NULL */
} sgi_asset;

typedef struct sgi_world {
    const sgi_level *level;
    uint64_t revision; /* the counter */
    sgi_settings settings;

    sgi_sky sky;
    sgi_sky_image sky_image;
    struct sgi_coarse_sky *coarse_sky; /* of `sky_image`, or NULL if there is none */
    uint64_t sky_revision;
    uint64_t sky_image_revision; /* of its pixels and its rotation */
    sgi_sh ambient;              /* the open sky's probe, whatever its mode */

    SGI_ARRAY(sgi_light_slot) lights;
    SGI_ARRAY(sgi_reach) reaches; /* one a light slot */
    struct sgi_flood *flood;      /* in which the setters work them out */

    SGI_ARRAY(sgi_body) bodies;
    SGI_ARRAY(uint32_t) movers; /* the bodies that are not static, free slots included */
    uint32_t newest_body;       /* the mover that changed last, or SGI_NONE */

    /* One a body, as it is now: transform, flags and probe mode. `mesh` and `object` may be
     * handles. An occluder's is a plain dynamic one. */
    sgi_renderer *renderers;
    sgi_slot_colors *colors; /* one for each of the level's material slots */
    uint64_t static_colors_revision;

    const struct sgi_doors *doors; /* for a solve alone, which measures them first */

    sgi_handles handles;           /* their slots are in `bodies` and `assets` */
    SGI_ARRAY(sgi_asset *) assets; /* NULL in a free slot */
    uint64_t assets_revision;      /* counts additions and removals, apart from `revision` */
} sgi_world;

/* The body of a renderer's index or handle, or SGI_NONE. */
static inline uint32_t sgi_world_find_renderer(const sgi_world *world, uint32_t index)
{
    return index < world->level->renderers.count
               ? index
               : sgi_handle_find(&world->handles, SGI_THING_RENDERER, index);
}

/* NULL unless the handle is that of an asset of this kind. */
static inline sgi_asset *sgi_world_asset(const sgi_world *world, sgi_thing kind, uint32_t handle)
{
    uint32_t slot = sgi_handle_find(&world->handles, kind, handle);
    return slot == SGI_NONE ? NULL : world->assets.at[slot];
}

/* These two take a level's index or a handle. If there is no such thing, they give NULL, and an
 * image without data. */
static inline const sgi_material *sgi_world_material(const sgi_world *world, uint32_t index)
{
    if (index < world->level->appearance.materials.count)
        return &world->level->appearance.materials.at[index];
    const sgi_asset *asset = sgi_world_asset(world, SGI_THING_MATERIAL, index);
    return asset ? &asset->material : NULL;
}

static inline sgi_image sgi_world_image(const sgi_world *world, uint32_t index)
{
    if (index < world->level->appearance.images.count)
        return sgi_level_image(world->level, index);
    const sgi_asset *asset = sgi_world_asset(world, SGI_THING_IMAGE, index);
    return asset ? asset->image : (sgi_image){0};
}

/* Accepts a caller's material, whose images are the level's or added ones. */
SGI_SHARED sgi_result sgi_world_accept_material(const sgi_world *world, sgi_material *ours,
                                                const sgi_material *theirs, sgi_error *error);

/* A submesh's material, with the colours that it has now. */
static inline sgi_material sgi_body_material(const sgi_world *world, const sgi_body *body,
                                             uint32_t submesh)
{
    sgi_material material = *sgi_world_material(world, body->materials[submesh]);
    for (int i = 0; i < 3; i++) {
        material.base_color[i] = body->colors[submesh].base_color[i];
        material.emission[i] = body->colors[submesh].emission[i];
    }
    return material;
}

enum { SGI_ALL_FLAGS = SGI_FLAG_HIDDEN | SGI_FLAG_NO_SHADOWS | SGI_FLAG_NO_GI };

/* Whether a pipeline draws it. */
static inline bool sgi_body_is_drawn(const sgi_body *body)
{
    return body->kind == SGI_THING_RENDERER && body->triangle_count;
}

/* The movers that changed after revision `seen`, newest first, at no cost for the others:
 *     for (i = sgi_changed_body(world, SGI_NONE, seen); i != SGI_NONE;
 *          i = sgi_changed_body(world, i, seen)) */
static inline uint32_t sgi_changed_body(const sgi_world *world, uint32_t after, uint64_t seen)
{
    uint32_t next = after == SGI_NONE ? world->newest_body : world->bodies.at[after].older;
    return next != SGI_NONE && world->bodies.at[next].revision > seen ? next : SGI_NONE;
}

#endif
