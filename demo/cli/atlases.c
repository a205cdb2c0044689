/* A level's atlases as images, for softgi inspect --atlases. */
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct atlas_image {
    const char *name;
    sgi_kind kind;
    sgi_layer layer;
    bool exists;
} atlas_image;

/* Irradiance is shown with its mean at middle grey. The mask's alpha would hide its other
 * channels, so all four are mixed into red, green, blue and grey. */
static void make_viewable(const float *values, size_t count, sgi_layer layer, uint8_t *rgba)
{
    double mean = 1e-30;
    for (size_t i = 0; i < 4 * count; i++)
        mean += i % 4 == 3 ? 0.0 : values[i] / (3.0 * (double)count);
    for (size_t i = 0; i < 4 * count; i++) {
        double value = values[i];
        if (layer == SGI_LAYER_IRRADIANCE)
            value = pow(value / (value + 3.0 * mean), 1.0 / 2.2);
        else if (layer == SGI_LAYER_SHADOWMASK)
            value = 0.7 * value + 0.3 * values[i | 3];
        rgba[i] = i % 4 == 3 ? 255 : (uint8_t)lrint(255.0 * value);
    }
}

static sgi_result write_atlas(const cli_stage *stage, const atlas_image *image, uint32_t index,
                              const char *folder, sgi_error *error)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s-%u.png", folder, image->name, index) >= PATH_MAX)
        return cli_error(error, SGI_ERROR_IO, "%s: %s", folder, strerror(ENAMETOOLONG));
    sgi_lightmap_info info = {.struct_size = sizeof info};
    sgi_level_get_lightmap(stage->level, image->kind, index, &info);
    size_t count = (size_t)info.width * info.height;
    float *values = malloc(count * (4 * sizeof *values + 4));
    if (!values)
        return cli_error(error, SGI_ERROR_MEMORY, "out of memory");
    uint8_t *rgba = (uint8_t *)(values + 4 * count);
    const sgi_pixels pixels = {.struct_size = sizeof pixels, .data = values};
    sgi_result result =
        image->kind == SGI_KIND_BAKED_LIGHTMAP
            ? sgi_level_read_lightmap(stage->level, index, image->layer, &pixels, error)
            : sgi_runtime_read_lightmap(stage->runtime, index, image->layer, &pixels, error);
    if (result == SGI_OK) {
        make_viewable(values, count, image->layer, rgba);
        result = cli_write_png(path, info.width, info.height, rgba, error);
    }
    free(values);
    return result;
}

sgi_result cli_write_atlases(const cli_stage *stage, const char *folder, sgi_error *error)
{
    if (mkdir(folder, 0777) != 0 && errno != EEXIST)
        return cli_error(error, SGI_ERROR_IO, "%s: %s", folder, strerror(errno));
    sgi_level_info info = {.struct_size = sizeof info};
    sgi_level_get_info(stage->level, &info);
    const atlas_image images[] = {
        {"baked", SGI_KIND_BAKED_LIGHTMAP, SGI_LAYER_IRRADIANCE, info.has_baked_light},
        {"baked-direction", SGI_KIND_BAKED_LIGHTMAP, SGI_LAYER_DIRECTION, info.has_baked_light},
        {"shadowmask", SGI_KIND_BAKED_LIGHTMAP, SGI_LAYER_SHADOWMASK, info.has_shadowmask},
        {"realtime-detail", SGI_KIND_BAKED_LIGHTMAP, SGI_LAYER_REALTIME_DETAIL,
         info.has_realtime_detail},
        {"realtime", SGI_KIND_REALTIME_LIGHTMAP, SGI_LAYER_IRRADIANCE, true},
        {"realtime-direction", SGI_KIND_REALTIME_LIGHTMAP, SGI_LAYER_DIRECTION, true},
    };
    sgi_result result = SGI_OK;
    for (const atlas_image *image = images; image < images + sizeof images / sizeof *images;
         image++) {
        uint32_t count = image->exists ? sgi_level_count(stage->level, image->kind) : 0;
        for (uint32_t i = 0; i < count && result == SGI_OK; i++)
            result = write_atlas(stage, image, i, folder, error);
    }
    return result;
}
