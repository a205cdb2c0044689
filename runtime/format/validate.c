/* The checks that make an untrusted level safe to read. Each relies on those before it. */
#include "base/error.h"
#include "format/descriptors.h"
#include "format/pose.h"

#define EXPECT(condition, ...) SGI_REQUIRE(condition, SGI_ERROR_FORMAT, __VA_ARGS__)

/* Each stored descriptor must be what accepting it gives. */
#define EXPECT_ACCEPTED(type, array, ...) \
    for (uint32_t i = 0; i < (array).count; i++) { \
        type ours; \
        const type *stored = &(array).at[i]; \
        if (type##_accept(&ours, stored, __VA_ARGS__) != SGI_OK) { \
            sgi_error_prefix(error, #type " %u", i); \
            return SGI_ERROR_FORMAT; \
        } \
        EXPECT(memcmp((const void *)&ours, (const void *)stored, sizeof ours) == 0, \
               #type " %u lacks its defaults", i); \
    }

static sgi_result check_counts(const sgi_level *level, sgi_error *error)
{
    EXPECT(level->header.count == 1 && level->settings.count == 1 && level->sky.count == 1,
           "the header, the settings or the sky is missing");
    EXPECT(level->appearance.images.count && level->appearance.materials.count &&
               level->objects.count && level->nodes.count && level->skins.count &&
               level->weight_sets.count && level->clip_names.count,
           "an entry 0 is missing");
    EXPECT(level->instances.count == level->renderers.count &&
               level->lighting.count == level->renderers.count,
           "the renderers' arrays differ in length");
    EXPECT(level->renderers.count <= SGI_MAX_RENDERERS && level->lights.count <= SGI_MAX_LIGHTS &&
               level->probes.positions.count <= SGI_MAX_PROBES,
           "there are more renderers, lights or probes than the limit");
    EXPECT(sgi_all_sane((const float *)level->probes.positions.at,
                        3 * (size_t)level->probes.positions.count),
           "a probe's position is not a number");
    return SGI_OK;
}

static sgi_result check_names(const sgi_level *level, sgi_error *error)
{
    EXPECT(level->strings.count && level->strings.at[level->strings.count - 1] == '\0',
           "the names do not end");
    for (sgi_kind kind = SGI_KIND_IMAGE; kind <= SGI_KIND_CAMERA; kind++) {
        const sgi_array *names = sgi_level_names(level, kind);
        EXPECT(names->count == sgi_level_count(level, kind), "a list of names has a wrong length");
        for (uint32_t i = 0; i < names->count; i++)
            EXPECT(((const uint32_t *)names->at)[i] < level->strings.count,
                   "a name lies outside the strings");
    }
    return SGI_OK;
}

static sgi_result check_appearance(const sgi_level *level, sgi_error *error)
{
    const sgi_appearance *appearance = &level->appearance;
    for (uint32_t i = 0; i < appearance->images.count; i++) {
        const sgi_image_record *image = &appearance->images.at[i];
        bool encoded = !image->width && !image->height;
        EXPECT(image->bytes.count &&
                   sgi_fits(image->bytes.first, image->bytes.count, appearance->image_bytes.count),
               "image %u lies outside its array", i);
        EXPECT(encoded || (SGI_MAX(image->width, image->height) <= SGI_MAX_IMAGE_SIZE &&
                           image->bytes.count == 4 * image->width * image->height),
               "image %u has a wrong size", i);
    }
    EXPECT_ACCEPTED(sgi_material, appearance->materials, level, error)
    for (uint32_t i = 0; i < appearance->slots.count; i++)
        EXPECT(appearance->slots.at[i] < appearance->materials.count, "slot %u has no material", i);
    for (const sgi_light *light = level->lights.at; light < SGI_END(level->lights); light++) {
        EXPECT(light->cookie < appearance->images.count, "a light's cookie is no image");
        const sgi_image cookie = sgi_level_image(level, light->cookie);
        SGI_TRY(sgi_cookie_check(light, &cookie, error));
    }

    EXPECT_ACCEPTED(sgi_sky, level->sky, error)
    sgi_sky_image sky = sgi_level_sky_image(level);
    EXPECT((uint64_t)sky.width * sky.height == appearance->sky_pixels.count,
           "the sky image has a wrong size");
    bool has_image = level->sky.at->type == SGI_SKY_IMAGE || sky.width || sky.height;
    return has_image ? sgi_sky_image_check(&sky, error) : SGI_OK;
}

static sgi_result check_clips(const sgi_level *level, sgi_error *error)
{
    for (uint32_t i = 0; i < level->nodes.count; i++)
        EXPECT(level->nodes.at[i].name < level->strings.count, "node %u has a wrong name", i);
    for (uint32_t i = 0; i < level->clip_names.count; i++)
        EXPECT(level->clip_names.at[i] < level->strings.count, "clip %u has a wrong name", i);
    for (uint32_t i = 0; i < level->bindings.count; i++)
        SGI_TRY(sgi_binding_check(&level->bindings.at[i], level, error));
    return SGI_OK;
}

static sgi_result check_animation(const sgi_level *level, sgi_error *error)
{
    for (uint32_t i = 0; i < level->nodes.count; i++)
        SGI_TRY(sgi_node_check(&level->nodes.at[i], i, error));
    uint64_t keys = 0, weights = 0;
    for (uint32_t i = 0; i < level->weight_sets.count; i++) {
        EXPECT(level->weight_sets.at[i].first == weights, "morph weights %u are out of order", i);
        weights += level->weight_sets.at[i].count;
    }
    EXPECT(weights == level->morph_weights.count &&
               sgi_all_sane(level->morph_weights.at, level->morph_weights.count),
           "the morph weights are damaged");
    for (uint32_t i = 0; i < level->tracks.count; i++) {
        const sgi_track_record *track = &level->tracks.at[i];
        keys += track->key_count;
        EXPECT(track->key_count && track->width <= level->keys.count && keys <= level->keys.count &&
                   sgi_fits(track->first_time, track->key_count, level->keys.count) &&
                   sgi_fits(track->first_value, sgi_track_floats(track), level->keys.count),
               "track %u lies outside the keys", i);
        SGI_TRY(sgi_track_check(track, level->keys.at + track->first_time,
                                level->keys.at + track->first_value, level, error));
    }
    for (uint32_t i = 0; i < level->skins.count; i++)
        EXPECT(sgi_fits(level->skins.at[i].first, level->skins.at[i].count, level->joints.count),
               "skin %u lies outside the joints", i);
    for (uint32_t i = 0; i < level->joints.count; i++)
        EXPECT(level->joints.at[i].node < level->nodes.count &&
                   sgi_all_sane(level->joints.at[i].inverse_bind, 16),
               "joint %u is damaged", i);
    return SGI_OK;
}

static sgi_result check_pages(const sgi_page *pages, uint32_t count, uint32_t limit,
                              sgi_error *error)
{
    uint64_t texels = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sgi_page *page = &pages[i];
        EXPECT(SGI_MIN(page->width, page->height) >= 2 &&
                   SGI_MAX(page->width, page->height) <= SGI_MAX_IMAGE_SIZE &&
                   page->first_texel == texels && page->used_texels <= page->width * page->height,
               "lightmap %u has a wrong size or place", i);
        texels += page->width * page->height;
        EXPECT(texels <= limit, "the lightmaps have more than the limit of %u texels", limit);
    }
    return SGI_OK;
}

/* `values` is the length of the layers. */
static sgi_result check_cuts(const sgi_baked *baked, uint32_t values, sgi_error *error)
{
    uint32_t texels = sgi_pages_texels(baked->pages.at, baked->pages.count);
    EXPECT(baked->cut_cells.count == (baked->cuts.count ? (texels + 31) / 32 : 0),
           "the marks of cuts do not fit the lightmaps");
    const sgi_page *page = baked->pages.at;
    for (uint32_t i = 0; i < baked->cuts.count; i++) {
        const sgi_cell_cut *cut = &baked->cuts.at[i];
        EXPECT(cut->cell < texels && (i == 0 || cut[-1].cell <= cut->cell),
               "cut %u is out of order, or in no lightmap", i);
        while (cut->cell >= page->first_texel + page->width * page->height)
            page++;
        EXPECT(cut->block >= texels && (uint64_t)cut->block + page->width + 1 < values &&
                   sgi_all_sane(&cut->lines[0][0], 3) && sgi_all_sane(&cut->lines[1][0], 3),
               "cut %u lies outside the baked layers, or is not a number", i);
    }
    return SGI_OK;
}

static sgi_result check_lightmaps(const sgi_level *level, sgi_error *error)
{
    const sgi_baked *baked = &level->baked;
    const sgi_realtime_layout *realtime = &level->realtime;
    SGI_TRY(check_pages(baked->pages.at, baked->pages.count, SGI_MAX_BAKED_TEXELS, error));
    SGI_TRY(check_pages(realtime->pages.at, realtime->pages.count, SGI_MAX_REALTIME_TEXELS, error));
    uint32_t texels = sgi_pages_texels(baked->pages.at, baked->pages.count);
    const uint32_t layers[] = {baked->texels.count, baked->shadowmask.count, baked->detail.count};
    uint32_t values = sgi_baked_values(baked);
    for (size_t i = 0; i < SGI_COUNT_OF(layers); i++)
        EXPECT(layers[i] == 0 || (layers[i] == (baked->cuts.count ? values : texels) &&
                                  values <= SGI_MAX_BAKED_TEXELS),
               "a baked layer does not fit its lightmaps");
    SGI_TRY(check_cuts(baked, values, error));
    for (uint32_t i = 0; i < realtime->streams.count; i++)
        EXPECT(sgi_fits(realtime->streams.at[i].first, realtime->streams.at[i].count,
                        realtime->uv2.count),
               "UV2 stream %u lies outside its array", i);
    EXPECT(sgi_all_sane((const float *)realtime->uv2.at, 2 * (size_t)realtime->uv2.count),
           "a UV2 coordinate is not a number");
    return SGI_OK;
}

/* A back needs a front, and a front needs coordinates. */
static bool placements_hold(const sgi_placement sides[2], uint32_t pages, bool has_uvs)
{
    for (int side = 0; side < 2; side++) {
        const sgi_placement *p = &sides[side];
        if (!sgi_all_sane(p->scale, 2) || !sgi_all_sane(p->offset, 2) ||
            (p->lightmap != SGI_NONE &&
             (p->lightmap >= pages || !has_uvs || sides[0].lightmap == SGI_NONE)))
            return false;
    }
    return true;
}

static bool lighting_holds(const sgi_level *level, uint32_t renderer)
{
    const sgi_renderer_lighting *lighting = &level->lighting.at[renderer];
    const sgi_mesh_record *mesh = sgi_level_mesh_of(level, renderer);
    bool takes_texels = sgi_renderer_takes_texels(&level->renderers.at[renderer]);
    bool has_stream = lighting->uv2_stream != SGI_NONE;
    return (!has_stream ||
            (lighting->uv2_stream < level->realtime.streams.count &&
             level->realtime.streams.at[lighting->uv2_stream].count == mesh->vertex_count)) &&
           placements_hold(lighting->baked, level->baked.pages.count,
                           takes_texels && mesh->uv1 != SGI_NONE) &&
           placements_hold(lighting->realtime, level->realtime.pages.count,
                           takes_texels && has_stream) &&
           (uint32_t)lighting->uv1_source <= SGI_UV_TEXCOORD_2 &&
           (uint32_t)lighting->uv2_source <= SGI_UV_TEXCOORD_2 &&
           isfinite(lighting->baked_density) && isfinite(lighting->realtime_density);
}

static bool box_holds(const sgi_box *box)
{
    return sgi_all_sane(box->min, 3) && sgi_all_sane(box->max, 3) && box->min[0] <= box->max[0] &&
           box->min[1] <= box->max[1] && box->min[2] <= box->max[2];
}

static sgi_result check_renderers(const sgi_level *level, sgi_error *error)
{
    EXPECT_ACCEPTED(sgi_renderer, level->renderers, level, error)
    uint64_t slots = 0, triangles = 0, vertices = 0;
    for (uint32_t i = 0; i < level->renderers.count; i++) {
        const sgi_instance *instance = &level->instances.at[i];
        const sgi_mesh_record *mesh = sgi_level_mesh_of(level, i);
        sgi_box bounds;
        SGI_TRY(sgi_place_bounds(instance->world, &mesh->bounds, &bounds, error));
        EXPECT(instance->first_slot == slots && box_holds(&instance->bounds),
               "renderer %u has wrong slots or bounds", i);
        EXPECT(lighting_holds(level, i), "renderer %u has a wrong place in the lightmaps", i);
        slots += mesh->submeshes.count;
        triangles += mesh->triangles.count;
        vertices += sgi_renderer_deforms(&level->renderers.at[i]) ? mesh->vertex_count : 0;
    }
    const sgi_level_header *header = level->header.at;
    const sgi_box empty = sgi_box_empty();
    EXPECT(slots == level->appearance.slots.count, "the slots do not match the renderers");
    EXPECT(triangles == header->triangles && triangles <= SGI_MAX_TRIANGLES &&
               vertices <= SGI_MAX_VERTICES,
           "the renderers have a wrong number of triangles or vertices");
    EXPECT(triangles
               ? box_holds(&header->bounds)
               : memcmp((const void *)&header->bounds, (const void *)&empty, sizeof empty) == 0,
           "the level has wrong bounds");
    return SGI_OK;
}

static sgi_result check_all(const sgi_level *level, sgi_error *error)
{
    SGI_TRY(check_counts(level, error));
    SGI_TRY(check_names(level, error));
    EXPECT_ACCEPTED(sgi_settings, level->settings, error)
    EXPECT_ACCEPTED(sgi_light, level->lights, error)
    EXPECT_ACCEPTED(sgi_camera, level->cameras, error)
    EXPECT_ACCEPTED(sgi_object, level->objects, error)
    SGI_TRY(sgi_geometry_validate(&level->geometry, error));
    SGI_TRY(check_appearance(level, error));
    SGI_TRY(check_animation(level, error));
    SGI_TRY(check_clips(level, error));
    SGI_TRY(check_lightmaps(level, error));
    SGI_TRY(check_renderers(level, error));
    SGI_TRY(sgi_probe_data_validate(level, error));
    SGI_TRY(sgi_visibility_validate(&level->visibility, error));
    SGI_TRY(sgi_openings_validate(level, error));
    SGI_TRY(sgi_transport_validate(level, error));
    return sgi_reflections_validate(level, error);
}

sgi_result sgi_level_validate(const sgi_level *level, sgi_error *error)
{
    sgi_result result = check_all(level, error);
    if (result == SGI_OK || result == SGI_ERROR_MEMORY)
        return result;
    if (error)
        error->code = SGI_ERROR_FORMAT;
    return SGI_ERROR_FORMAT;
}
