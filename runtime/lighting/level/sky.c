#include "lighting/level/sky.h"

#include <string.h>

static vec3s image_radiance(const sgi_sky_image *image, float turn, vec3s direction)
{
    float u = 0.5f + atan2f(direction.z, direction.x) / (2.0f * SGI_PI) + turn;
    u -= floorf(u);
    float v = acosf(glm_clamp(direction.y, -1.0f, 1.0f)) / SGI_PI;
    size_t x = (size_t)glm_clamp(u * (float)image->width, 0.0f, (float)(image->width - 1));
    size_t y = (size_t)glm_clamp(v * (float)image->height, 0.0f, (float)(image->height - 1));
    return sgi_v3(image->rgb + 3 * (y * image->width + x));
}

vec3s sgi_sky_radiance(const sgi_sky *sky, const sgi_sky_image *image, vec3s direction)
{
    vec3s radiance = sgi_v3(sky->color);
    if (sky->type == SGI_SKY_GRADIENT)
        radiance =
            glms_vec3_lerp(sgi_v3(sky->horizon),
                           direction.y > 0.0f ? radiance : sgi_v3(sky->ground), fabsf(direction.y));
    else if (sky->type == SGI_SKY_IMAGE)
        radiance = image_radiance(image, sgi_sky_turn(sky), direction);
    return glms_vec3_scale(radiance, sky->intensity);
}

vec3s sgi_sky_direction(const sgi_sky *sky, float u, float v)
{
    float azimuth = (u - sgi_sky_turn(sky) - 0.5f) * 2.0f * SGI_PI;
    float ring = sinf(v * SGI_PI);
    return (vec3s){{ring * cosf(azimuth), cosf(v * SGI_PI), ring * sinf(azimuth)}};
}

/* Of the band between two values of v. */
static float band_solid_angle(float top, float bottom)
{
    return 4.0f * SGI_PI * sinf(0.5f * SGI_PI * (top + bottom)) *
           sinf(0.5f * SGI_PI * (bottom - top));
}

/* Adds a row of any width to a coarse one. Both are measured in steps that divide their pixels. */
static void add_row(const float *pixels, uint32_t width, float share, vec3s *coarse)
{
    for (uint32_t at = 0; at < width * SGI_COARSE_SKY_COLUMNS;) {
        uint32_t from = at / SGI_COARSE_SKY_COLUMNS, to = at / width;
        uint32_t end = SGI_MIN((from + 1) * SGI_COARSE_SKY_COLUMNS, (to + 1) * width);
        coarse[to] = glms_vec3_muladds(sgi_v3(pixels + 3 * (size_t)from),
                                       share * (float)(end - at) / (float)width, coarse[to]);
        at = end;
    }
}

void sgi_sky_coarsen(const sgi_sky_image *image, sgi_coarse_sky *coarse)
{
    uint32_t height = image->height, steps = height * SGI_COARSE_SKY_ROWS;
    memset(coarse, 0, sizeof *coarse);
    for (uint32_t at = 0; at < steps;) {
        uint32_t from = at / SGI_COARSE_SKY_ROWS, to = at / height;
        uint32_t end = SGI_MIN((from + 1) * SGI_COARSE_SKY_ROWS, (to + 1) * height);
        float part = band_solid_angle((float)at / (float)steps, (float)end / (float)steps);
        float whole = band_solid_angle((float)to / SGI_COARSE_SKY_ROWS,
                                       (float)(to + 1) / SGI_COARSE_SKY_ROWS);
        add_row(image->rgb + 3 * (size_t)from * image->width, image->width, part / whole,
                coarse->radiance[to]);
        at = end;
    }
}

void sgi_coarse_sky_visit(const sgi_sky *sky, const sgi_coarse_sky *coarse, sgi_sky_pixel_fn *visit,
                          void *context)
{
    vec3s level[SGI_COARSE_SKY_COLUMNS];
    for (uint32_t x = 0; x < SGI_COARSE_SKY_COLUMNS; x++)
        level[x] = sgi_sky_direction(sky, ((float)x + 0.5f) / SGI_COARSE_SKY_COLUMNS, 0.5f);
    for (uint32_t y = 0; y < SGI_COARSE_SKY_ROWS; y++) {
        float top = (float)y / SGI_COARSE_SKY_ROWS, bottom = (float)(y + 1) / SGI_COARSE_SKY_ROWS;
        float ring = sinf(0.5f * SGI_PI * (top + bottom)),
              rise = cosf(0.5f * SGI_PI * (top + bottom));
        float solid_angle = band_solid_angle(top, bottom) / SGI_COARSE_SKY_COLUMNS;
        for (uint32_t x = 0; x < SGI_COARSE_SKY_COLUMNS; x++)
            visit(context, (vec3s){{level[x].x * ring, rise, level[x].z * ring}}, solid_angle,
                  coarse->radiance[y][x]);
    }
}
