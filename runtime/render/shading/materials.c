/* Grouping each material's maps into packed textures, and building each distinct one once. */
#include "render/shading/materials.h"

#include "base/error.h"
#include "image/decode.h"
#include "render/sampler.h"

#include <string.h>

/* The normal map leads, since the tangent frame follows the first binding's coordinates. */
static const sgi_map PACKING_ORDER[SGI_MAP_COUNT] = {SGI_MAP_NORMAL, SGI_MAP_BASE_COLOR,
                                                     SGI_MAP_METALLIC_ROUGHNESS, SGI_MAP_OCCLUSION,
                                                     SGI_MAP_EMISSION};

static const sgi_texture *texture_of(const sgi_material *material, sgi_map map)
{
    const sgi_texture *textures[SGI_MAP_COUNT] = {
        [SGI_MAP_BASE_COLOR] = &material->base_color_texture,
        [SGI_MAP_NORMAL] = &material->normal_texture,
        [SGI_MAP_METALLIC_ROUGHNESS] = &material->metallic_roughness_texture,
        [SGI_MAP_OCCLUSION] = &material->occlusion_texture,
        [SGI_MAP_EMISSION] = &material->emission_texture};
    return textures[map];
}

static bool has_room(const sgi_texture_contents *contents, sgi_map map)
{
    if (map == SGI_MAP_EMISSION)
        return !contents->images[SGI_MAP_BASE_COLOR];
    return map != SGI_MAP_OCCLUSION || !contents->has_alpha;
}

static void group_maps(const sgi_material *material, sgi_texture_set *texture_set,
                       sgi_texture_contents contents[SGI_MAP_COUNT])
{
    const sgi_texture *firsts[SGI_MAP_COUNT] = {0}; /* of each binding */
    texture_set->count = 0;
    for (int i = 0; i < SGI_MAP_COUNT; i++) {
        sgi_map map = PACKING_ORDER[i];
        const sgi_texture *texture = texture_of(material, map);
        if (!texture->image || (material->unlit && map != SGI_MAP_BASE_COLOR))
            continue;
        uint32_t at = 0;
        while (at < texture_set->count &&
               !(has_room(&contents[at], map) && sgi_samples_alike(firsts[at], texture)))
            at++;
        if (at == texture_set->count) {
            firsts[texture_set->count++] = texture;
            texture_set->bindings[at].uv_set = texture->uv_set;
            memcpy(texture_set->bindings[at].transform, texture->transform,
                   sizeof texture->transform);
            contents[at] = (sgi_texture_contents){.wrap = {texture->wrap_u, texture->wrap_v},
                                                  .filter = texture->filter};
        }
        contents[at].images[map] = texture->image;
        if (map == SGI_MAP_BASE_COLOR)
            contents[at].has_alpha = material->alpha_mode != SGI_ALPHA_OPAQUE;
    }
}

/* ---- Listing what a material needs ---- */

static bool has_images(const sgi_texture_contents *contents)
{
    bool any = false;
    for (int map = 0; map < SGI_MAP_COUNT; map++)
        any |= contents->images[map] != 0;
    return any;
}

/* SGI_NONE when memory runs out. */
static uint32_t list_texture(sgi_materials *materials, const sgi_texture_contents *contents)
{
    uint32_t count = materials->textures.count, free = count;
    for (uint32_t i = 0; i < count; i++) {
        const sgi_packed_texture *known = &materials->textures.at[i];
        if (memcmp(&known->contents, contents, sizeof *contents) == 0)
            return i;
        if (!known->texels && !has_images(&known->contents))
            free = i;
    }
    if (free == count && (!SGI_RESIZE(materials->heap, materials->texture_users, count + 1) ||
                          !SGI_RESIZE(materials->heap, materials->textures, count + 1)))
        return SGI_NONE;
    materials->textures.at[free].contents = *contents;
    return free;
}

/* Materials that differ only in colour, such as tinted leaves, share a mask. */
static bool same_mask(const sgi_material *a, const sgi_material *b)
{
    return a->base_color_texture.image == b->base_color_texture.image &&
           a->alpha_mode == b->alpha_mode &&
           sgi_samples_alike(&a->base_color_texture, &b->base_color_texture) &&
           a->alpha_cutoff == b->alpha_cutoff && a->base_color[3] == b->base_color[3];
}

static uint32_t list_mask(sgi_materials *materials, const sgi_material *material)
{
    uint32_t count = materials->masks.count, free = count;
    for (uint32_t i = 0; i < count; i++) {
        if (same_mask(&materials->masks.at[i].material, material))
            return i;
        if (materials->masks.at[i].material.alpha_mode != SGI_ALPHA_MASK)
            free = i;
    }
    if (free == count && !SGI_RESIZE(materials->heap, materials->masks, count + 1))
        return SGI_NONE;
    materials->masks.at[free].material = *material;
    return free;
}

/* Takes its textures and its mask, built or not. It is to be released after a failure too. */
static bool plan(sgi_materials *materials, const sgi_material *material,
                 sgi_prepared_material *prepared)
{
    sgi_texture_contents contents[SGI_MAP_COUNT];
    *prepared =
        (sgi_prepared_material){.ready = true,
                                .mask = SGI_NONE,
                                .state = {.double_sided = material->double_sided != 0,
                                          .blended = material->alpha_mode == SGI_ALPHA_BLEND}};
    sgi_texture_set *set = &prepared->textures;
    group_maps(material, set, contents);
    for (uint32_t i = 0; i < set->count; i++) {
        set->bindings[i].packed = list_texture(materials, &contents[i]);
        if (set->bindings[i].packed == SGI_NONE) {
            set->count = i;
            return false;
        }
        materials->texture_users.at[set->bindings[i].packed]++;
    }
    if (material->alpha_mode != SGI_ALPHA_MASK)
        return true;
    prepared->mask = list_mask(materials, material);
    if (prepared->mask != SGI_NONE)
        materials->masks.at[prepared->mask].users++;
    return prepared->mask != SGI_NONE;
}

void sgi_materials_release(sgi_materials *materials, sgi_prepared_material *prepared)
{
    if (!prepared->ready)
        return;
    for (uint32_t i = 0; i < prepared->textures.count; i++)
        materials->texture_users.at[prepared->textures.bindings[i].packed]--;
    if (prepared->mask != SGI_NONE)
        materials->masks.at[prepared->mask].users--;
    materials->untidy = true;
    prepared->ready = false;
}

/* ---- Building it ---- */

typedef struct building {
    const sgi_materials *materials;
    atomic_bool failed;
    sgi_error error; /* written by the first job to fail */
} building;

static sgi_result build_mask(const sgi_materials *materials, sgi_shared_mask *shared,
                             sgi_error *error)
{
    uint32_t index = shared->material.base_color_texture.image;
    const sgi_image image = sgi_world_image(materials->world, index);
    sgi_bitmap bitmap;
    SGI_TRY(sgi_image_decode_from(materials->world->level, index, &image, materials->heap, &bitmap,
                                  error));
    shared->mask = sgi_mask_new(materials->heap, &shared->material, bitmap.pixels, bitmap.width,
                                bitmap.height);
    sgi_free(materials->heap, bitmap.pixels);
    return shared->mask ? SGI_OK : SGI_OUT_OF_MEMORY(error);
}

/* The entries are the textures, and then the masks. */
static sgi_result build_entry(const sgi_materials *materials, uint32_t index, sgi_error *error)
{
    if (index >= materials->textures.count) {
        sgi_shared_mask *shared = &materials->masks.at[index - materials->textures.count];
        return shared->users && !shared->mask ? build_mask(materials, shared, error) : SGI_OK;
    }
    sgi_packed_texture *texture = &materials->textures.at[index];
    return materials->texture_users.at[index] && !texture->texels
               ? sgi_packed_texture_build(texture, materials->world,
                                          sgi_jobs_workers(materials->jobs), materials->heap, error)
               : SGI_OK;
}

static void build_job(void *context, uint32_t index, uint32_t worker)
{
    (void)worker;
    building *work = context;
    sgi_error error;
    if (!work->failed && build_entry(work->materials, index, &error) != SGI_OK &&
        !atomic_exchange(&work->failed, true))
        work->error = error;
}

static sgi_result build_all(const sgi_materials *materials, sgi_error *error)
{
    building work = {.materials = materials};
    sgi_jobs_run(materials->jobs, materials->textures.count + materials->masks.count, build_job,
                 &work);
    return work.failed ? SGI_FAIL(error, work.error.code, "%s", work.error.message) : SGI_OK;
}

/* False if any of it is yet to be built. */
static bool complete(const sgi_materials *materials, const sgi_material *material,
                     sgi_prepared_material *prepared)
{
    bool built = true;
    prepared->least_roughness = material->roughness;
    for (uint32_t i = 0; i < prepared->textures.count; i++) {
        const sgi_packed_texture *texture =
            &materials->textures.at[prepared->textures.bindings[i].packed];
        built &= texture->texels != NULL;
        if (texture->contents.images[SGI_MAP_METALLIC_ROUGHNESS])
            prepared->least_roughness *= texture->least_roughness;
    }
    prepared->state.polished = !material->unlit &&
                               (material->metallic > 0.0f || material->specular > 0.0f) &&
                               prepared->least_roughness < SGI_POLISHED_ROUGHNESS;
    if (prepared->mask == SGI_NONE)
        return built;
    prepared->state.mask = materials->masks.at[prepared->mask].mask;
    return built && prepared->state.mask;
}

sgi_result sgi_materials_prepare(sgi_materials *materials, const sgi_material *material,
                                 sgi_prepared_material *prepared, sgi_error *error)
{
    sgi_result result = plan(materials, material, prepared) ? SGI_OK : SGI_OUT_OF_MEMORY(error);
    if (result == SGI_OK && !complete(materials, material, prepared))
        result = build_all(materials, error);
    if (result == SGI_OK)
        complete(materials, material, prepared);
    else
        sgi_materials_release(materials, prepared);
    return result;
}

sgi_result sgi_materials_find_image(sgi_materials *materials, uint32_t image, sgi_filter filter,
                                    uint32_t *packed, sgi_error *error)
{
    const sgi_texture_contents contents = {.images = {[SGI_MAP_BASE_COLOR] = image},
                                           .wrap = {SGI_WRAP_CLAMP, SGI_WRAP_CLAMP},
                                           .filter = filter,
                                           .has_alpha = true,
                                           .of_effect = true};
    *packed = list_texture(materials, &contents);
    if (*packed == SGI_NONE)
        return SGI_OUT_OF_MEMORY(error);
    sgi_packed_texture *texture = &materials->textures.at[*packed];
    return texture->texels
               ? SGI_OK
               : sgi_packed_texture_build(texture, materials->world, 0, materials->heap, error);
}

/* ---- The world's materials ---- */

sgi_result sgi_materials_start(sgi_materials *materials, const sgi_world *world, sgi_heap *heap,
                               sgi_jobs *jobs, sgi_error *error)
{
    const sgi_appearance *appearance = &world->level->appearance;
    sgi_prepared_material *all = SGI_NEW(heap, sgi_prepared_material, appearance->materials.count);
    *materials = (sgi_materials){.world = world, .heap = heap, .jobs = jobs, .of_level = all};
    if (!all)
        return SGI_OUT_OF_MEMORY(error);
    for (uint32_t slot = 0; slot < appearance->slots.count; slot++) {
        uint32_t index = appearance->slots.at[slot];
        if (!all[index].ready && !plan(materials, &appearance->materials.at[index], &all[index]))
            return SGI_OUT_OF_MEMORY(error);
    }
    SGI_TRY(build_all(materials, error));
    for (uint32_t i = 0; i < appearance->materials.count; i++)
        if (all[i].ready)
            complete(materials, &appearance->materials.at[i], &all[i]);
    return SGI_OK;
}

sgi_result sgi_materials_require(sgi_materials *materials, uint32_t index, sgi_error *error)
{
    sgi_prepared_material *prepared = sgi_materials_get(materials, index);
    return prepared->ready
               ? SGI_OK
               : sgi_materials_prepare(materials, sgi_world_material(materials->world, index),
                                       prepared, error);
}

sgi_result sgi_materials_follow(sgi_materials *materials, sgi_error *error)
{
    const sgi_world *world = materials->world;
    if (materials->assets_revision == world->assets_revision)
        return SGI_OK;
    if (!SGI_RESIZE(materials->heap, materials->added, world->assets.count))
        return SGI_OUT_OF_MEMORY(error);
    materials->untidy = true;
    for (uint32_t i = 0; i < world->assets.count; i++) {
        const sgi_asset *asset = world->assets.at[i];
        sgi_added_material *added = &materials->added.at[i];
        uint32_t handle = asset && asset->kind == SGI_THING_MATERIAL ? asset->handle : 0;
        if (added->handle == handle)
            continue;
        sgi_materials_release(materials, &added->prepared);
        added->handle = handle;
        /* A damaged image is an error only once something is drawn with it. */
        if (handle && sgi_materials_require(materials, handle, NULL) == SGI_ERROR_MEMORY)
            return SGI_OUT_OF_MEMORY(error);
    }
    materials->assets_revision = world->assets_revision;
    return SGI_OK;
}

bool sgi_materials_begin_frame(sgi_materials *materials, size_t pixels)
{
    size_t pages = 0;
    for (uint32_t i = 0; i < materials->textures.count; i++)
        pages += materials->textures.at[i].coded ? materials->textures.at[i].page_count : 0;
    return sgi_texture_cache_turn(&materials->cache, materials->heap,
                                  sgi_jobs_workers(materials->jobs), pages, pixels);
}

static bool has_lost_an_image(const sgi_world *world, const sgi_texture_contents *contents)
{
    bool lost = false;
    for (int map = 0; map < SGI_MAP_COUNT; map++)
        lost |= !sgi_world_image(world, contents->images[map]).data;
    return lost;
}

void sgi_materials_tidy(sgi_materials *materials)
{
    for (uint32_t i = 0; materials->untidy && i < materials->textures.count; i++) {
        sgi_packed_texture *texture = &materials->textures.at[i];
        if (materials->texture_users.at[i] ||
            !has_lost_an_image(materials->world, &texture->contents))
            continue;
        if (texture->coded)
            sgi_texture_cache_empty(&materials->cache);
        sgi_packed_texture_free(texture, materials->heap);
        *texture = (sgi_packed_texture){0};
    }
    for (uint32_t i = 0; materials->untidy && i < materials->masks.count; i++) {
        sgi_shared_mask *shared = &materials->masks.at[i];
        if (shared->users)
            continue;
        sgi_mask_free(materials->heap, shared->mask);
        *shared = (sgi_shared_mask){0};
    }
    materials->untidy = false;
}
