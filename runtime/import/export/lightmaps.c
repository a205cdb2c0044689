/* Each lightmap is written as floats for an engine, and as an image for a viewer. */
#include "import/export/exporter.h"

#include "base/sort.h"
#include "base/texel_raster.h"

#include <stdio.h>

typedef struct exported_page {
    uint32_t index, width, height;
    size_t texels;
    sgi_float4 *light; /* irradiance */
} exported_page;

/* A few texels beside a lamp may clip, so that the rest keep their precision in eight bits. */
static float choose_white(const exported_page *map)
{
    enum { SAMPLES = 4096, CLIPPED_SHARE = 500 };
    float brightness[SAMPLES];
    size_t count = 0;
    for (size_t i = 0; i < map->texels; i += map->texels / SAMPLES + 1) {
        brightness[count] = glms_vec3_max(sgi_v3(map->light[i].v));
        count += brightness[count] > 0.0f;
    }
    sgi_sort_floats(brightness, count);
    return count ? brightness[count - 1 - count / CLIPPED_SHARE] : 1.0f;
}

static sgi_shown_lightmap add_picture(sgi_writer *writer, const exported_page *map,
                                      const char *kind, int uv_set)
{
    sgi_shown_lightmap shown = {0, uv_set, choose_white(map)};
    uint8_t *rgba = sgi_writer_alloc(writer, map->texels, 4);
    for (size_t i = 0; rgba && i < map->texels * 4; i++)
        rgba[i] = i % 4 == 3 ? 255 : sgi_export_srgb(map->light[i / 4].v[i % 4] / shown.white);
    char name[64];
    snprintf(name, sizeof name, "%s_lightmap_%u", kind, map->index);
    shown.image = sgi_writer_add_png(writer, name, map->width, map->height, rgba);
    sgi_free(&writer->heap, rgba);
    return shown;
}

/* Writes a lightmap both as floats and as a picture, and describes the two. */
static json_t *add_lightmap(sgi_writer *writer, const exported_page *map, const char *kind,
                            int uv_set, sgi_shown_lightmap *shown)
{
    sgi_float3 *rgb = sgi_writer_alloc(writer, map->texels, sizeof *rgb);
    for (size_t i = 0; rgb && i < map->texels; i++)
        memcpy(rgb[i].v, map->light[i].v, sizeof rgb[i].v);
    int accessor = sgi_writer_add_floats(writer, (const float *)rgb, map->texels, 3);
    sgi_free(&writer->heap, rgb);
    *shown = add_picture(writer, map, kind, uv_set);
    return json_pack("{si si si si so}", "width", (int)map->width, "height", (int)map->height,
                     "irradiance", accessor, "image", shown->image, "white",
                     sgi_json_float(shown->white));
}

static int add_shadowmask(sgi_exporter *self, const exported_page *map)
{
    sgi_pixels pixels = {sizeof pixels, SGI_FORMAT_RGBA8,
                         sgi_writer_alloc(&self->writer, map->texels, 4), 0};
    sgi_level_read_lightmap(self->level, map->index, SGI_LAYER_SHADOWMASK, &pixels, NULL);
    char name[64];
    snprintf(name, sizeof name, "shadowmask_%u", map->index);
    int image = sgi_writer_add_png(&self->writer, name, map->width, map->height, pixels.data);
    sgi_free(&self->writer.heap, pixels.data);
    return image;
}

typedef struct lit_mesh {
    uint32_t renderer;
    const sgi_placement *placement;
    const float *uv1, *uv2;
} lit_mesh;

/* Each texel that a bilinear fetch can reach takes the light of the nearest triangle. Its fourth
 * float holds the squared distance of the nearest so far. */
static void resample_triangle(const sgi_runtime *runtime, const lit_mesh *from,
                              const uint32_t indices[3], exported_page *map)
{
    const sgi_footprint bilinear = {0};
    const float size[2] = {(float)map->width, (float)map->height};
    vec2s corners[3];
    for (int i = 0; i < 6; i++) {
        int axis = i % 2;
        float uv = from->uv1[2 * (size_t)indices[i / 2] + axis];
        corners[i / 2].raw[axis] =
            (uv * from->placement->scale[axis] + from->placement->offset[axis]) * size[axis] - 0.5f;
    }
    sgi_range rows = sgi_footprint_rows(bilinear, corners, map->height);
    for (uint32_t y = rows.first; y < rows.first + rows.count; y++) {
        sgi_range columns = sgi_footprint_columns(bilinear, corners, y, map->width);
        for (uint32_t x = columns.first; x < columns.first + columns.count; x++) {
            sgi_triangle_point on = sgi_triangle_nearest(corners, (vec2s){{(float)x, (float)y}});
            float *texel = map->light[(size_t)y * map->width + x].v;
            if (!(glms_vec2_norm2(on.offset) < texel[3]))
                continue;
            sgi_surface_point point = {.renderer = from->renderer};
            for (int i = 0; i < 6; i++) {
                size_t at = 2 * (size_t)indices[i / 2] + i % 2;
                point.uv1[i % 2] += on.weights[i / 2] * from->uv1[at];
                point.uv2[i % 2] += on.weights[i / 2] * from->uv2[at];
            }
            sgi_surface_light light;
            if (sgi_lightmap_sample(runtime, &point, 1, &light) == SGI_OK)
                memcpy(texel, light.irradiance, sizeof light.irradiance);
            texel[3] = glms_vec2_norm2(on.offset);
        }
    }
}

/* Replaces a baked lightmap by the sum of both, since a glTF material can show only one. */
static void add_realtime_light(const sgi_exporter *self, exported_page *map)
{
    for (size_t i = 0; i < map->texels; i++)
        map->light[i].v[3] = FLT_MAX;
    for (uint32_t i = 0; i < sgi_level_count(self->level, SGI_KIND_RENDERER); i++) {
        sgi_renderer renderer = {.struct_size = sizeof renderer};
        sgi_renderer_lighting lighting = {.struct_size = sizeof lighting};
        sgi_mesh mesh = {.struct_size = sizeof mesh};
        sgi_level_get_renderer(self->level, i, &renderer);
        sgi_level_get_lighting(self->level, i, &lighting);
        sgi_level_get_mesh(self->level, renderer.mesh, &mesh);
        lit_mesh from = {i, &lighting.baked[0], mesh.uv1.data,
                         sgi_level_renderer_uv2(self->level, i)};
        if (from.placement->lightmap != map->index || !from.uv1 || !from.uv2)
            continue;
        for (size_t t = 0; t < mesh.triangle_count; t++)
            resample_triangle(self->runtime, &from, (const uint32_t *)mesh.indices + 3 * t, map);
    }
}

static bool read_page(sgi_exporter *self, sgi_kind kind, uint32_t index, exported_page *map)
{
    sgi_lightmap_info info = {.struct_size = sizeof info};
    sgi_level_get_lightmap(self->level, kind, index, &info);
    *map = (exported_page){index, info.width, info.height, (size_t)info.width * info.height, NULL};
    map->light = sgi_writer_alloc(&self->writer, map->texels, sizeof *map->light);
    sgi_pixels pixels = {sizeof pixels, SGI_FORMAT_RGBA32F, map->light, 0};
    if (kind == SGI_KIND_BAKED_LIGHTMAP)
        sgi_level_read_lightmap(self->level, index, SGI_LAYER_IRRADIANCE, &pixels, NULL);
    else
        sgi_runtime_read_lightmap(self->runtime, index, SGI_LAYER_IRRADIANCE, &pixels, NULL);
    return map->light != NULL;
}

void sgi_export_lightmaps(sgi_exporter *exporter)
{
    sgi_writer *writer = &exporter->writer;
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_level_get_info(exporter->level, &info);
    uint32_t baked = sgi_level_count(exporter->level, SGI_KIND_BAKED_LIGHTMAP);
    uint32_t realtime = sgi_level_count(exporter->level, SGI_KIND_REALTIME_LIGHTMAP);
    exporter->baked = sgi_writer_alloc(writer, baked, sizeof *exporter->baked);
    exporter->realtime = sgi_writer_alloc(writer, realtime, sizeof *exporter->realtime);
    exported_page map;
    for (uint32_t i = 0; i < realtime && read_page(exporter, SGI_KIND_REALTIME_LIGHTMAP, i, &map);
         i++) {
        sgi_writer_add(
            writer, exporter->extras, "realtime_lightmaps",
            add_lightmap(writer, &map, "realtime", SGI_REALTIME_UV_SET, &exporter->realtime[i]));
        sgi_free(&writer->heap, map.light);
    }
    for (uint32_t i = 0; i < baked && read_page(exporter, SGI_KIND_BAKED_LIGHTMAP, i, &map); i++) {
        json_t *entry =
            info.has_baked_light
                ? add_lightmap(writer, &map, "baked", SGI_BAKED_UV_SET, &exporter->baked[i])
                : json_pack("{si si}", "width", (int)map.width, "height", (int)map.height);
        if (info.has_shadowmask)
            sgi_writer_set(writer, entry, "shadowmask",
                           json_integer(add_shadowmask(exporter, &map)));
        sgi_writer_add(writer, exporter->extras, "baked_lightmaps", entry);
        if (realtime && !sgi_export_is_for_blender(exporter)) {
            add_realtime_light(exporter, &map);
            exporter->baked[i] = add_picture(writer, &map, "combined", SGI_BAKED_UV_SET);
        }
        sgi_free(&writer->heap, map.light);
    }
}
