/* Materials in the form that the shaders read: their maps grouped into as few packed textures as
 * can be, and their alpha masks. Materials share whatever of these they can. */
#ifndef SGI_RENDER_SHADING_MATERIALS_H
#define SGI_RENDER_SHADING_MATERIALS_H

#include "base/jobs.h"
#include "render/raster/raster.h"
#include "render/textures/cache.h"
#include "render/textures/packed_texture.h"

/* A surface that is rougher than this shows no mirror image. */
#define SGI_POLISHED_ROUGHNESS 0.25f

/* Maps that share their coordinates, wrap modes and filter, and so one sample. */
typedef struct sgi_texture_binding {
    uint32_t packed; /* an index into `textures` */
    uint32_t uv_set;
    float transform[6];
} sgi_texture_binding;

typedef struct sgi_texture_set {
    uint32_t count;
    sgi_texture_binding bindings[SGI_MAP_COUNT]; /* the first has the normal map, if there is one */
} sgi_texture_set;

typedef struct sgi_prepared_material {
    bool ready;
    sgi_texture_set textures;
    uint32_t mask; /* into `masks`, or SGI_NONE */
    sgi_raster_state state;
    float least_roughness; /* but for the smoothest twentieth of its map */
} sgi_prepared_material;

typedef struct sgi_shared_mask {
    sgi_material material; /* that it is made from; opaque in a free entry */
    sgi_mask *mask;        /* NULL until it is built */
    uint32_t users;
} sgi_shared_mask;

typedef struct sgi_added_material {
    uint32_t handle; /* 0: the world's asset in this slot is no material */
    sgi_prepared_material prepared;
} sgi_added_material;

typedef struct sgi_materials {
    const sgi_world *world;
    sgi_heap *heap;
    sgi_jobs *jobs;
    sgi_prepared_material *of_level;
    SGI_ARRAY(sgi_added_material) added; /* one for each of the world's assets */
    uint64_t assets_revision;

    SGI_ARRAY(sgi_packed_texture) textures; /* a free entry has no images */
    SGI_ARRAY(uint32_t) texture_users;
    sgi_texture_cache cache;
    SGI_ARRAY(sgi_shared_mask) masks;
    bool untidy; /* some of those may have lost their use */
} sgi_materials;

/* Prepares the materials that the level's renderers have. */
sgi_result sgi_materials_start(sgi_materials *materials, const sgi_world *world, sgi_heap *heap,
                               sgi_jobs *jobs, sgi_error *error);

/* Prepares the materials that were added to the world since, so that their first use costs
 * nothing, and lets go of those that were removed. */
sgi_result sgi_materials_follow(sgi_materials *materials, sgi_error *error);

/* Prepares one of the world's materials, unless it is ready. */
sgi_result sgi_materials_require(sgi_materials *materials, uint32_t index, sgi_error *error);

static inline sgi_prepared_material *sgi_materials_get(const sgi_materials *materials,
                                                       uint32_t index)
{
    const sgi_world *world = materials->world;
    return index < world->level->appearance.materials.count
               ? &materials->of_level[index]
               : &materials->added.at[sgi_handle_find(&world->handles, SGI_THING_MATERIAL, index)]
                      .prepared;
}

/* For an accepted material that is not the world's. The result outlasts the world's images. */
sgi_result sgi_materials_prepare(sgi_materials *materials, const sgi_material *material,
                                 sgi_prepared_material *prepared, sgi_error *error);
void sgi_materials_release(sgi_materials *materials, sgi_prepared_material *prepared);

/* The packed texture of an image that exists, as a clamped colour with alpha. It lasts as long as
 * the image does. */
sgi_result sgi_materials_find_image(sgi_materials *materials, uint32_t image, sgi_filter filter,
                                    uint32_t *packed, sgi_error *error);

/* Call it once the frame's materials are prepared. False when memory runs out. */
bool sgi_materials_begin_frame(sgi_materials *materials, size_t pixels);

/* Frees the masks that nothing uses, and the unused textures of images that are gone. Call it when
 * no draw has a released mask. */
void sgi_materials_tidy(sgi_materials *materials);

#endif
