/* Skies, cookies, and lightmaps baked elsewhere. Pixels have the top row first, and lie in `heap`.
 */
#ifndef SGI_IMPORT_IMAGES_PICTURES_H
#define SGI_IMPORT_IMAGES_PICTURES_H

#include "import/model/reader.h"

typedef struct sgi_picture {
    uint32_t width, height;
    union {
        float *rgb;
        uint8_t *rgba;
    };
} sgi_picture;

/* Linear RGB, finite and not negative, from a Radiance HDR, OpenEXR or PFM, or from a PNG, JPEG,
 * WebP, TGA or BMP taken as sRGB. */
sgi_result sgi_picture_load_rgb(const sgi_reader *reader, const char *origin, const char *reference,
                                sgi_heap *heap, sgi_picture *picture, sgi_error *error);

/* The same from a Radiance HDR or a PFM in memory. `name` is for messages. */
sgi_result sgi_picture_decode_floats(const sgi_reader *reader, const char *name, sgi_bytes file,
                                     sgi_heap *heap, sgi_picture *picture, sgi_error *error);

/* The bytes of a PNG, JPEG, WebP, TGA or BMP, as they are. */
sgi_result sgi_picture_load_rgba(const sgi_reader *reader, const char *origin,
                                 const char *reference, sgi_heap *heap, sgi_picture *picture,
                                 sgi_error *error);

static inline sgi_image sgi_image_of_picture(const sgi_picture *rgba)
{
    return (sgi_image){sizeof(sgi_image), rgba->width, rgba->height, 4 * rgba->width * rgba->height,
                       rgba->rgba};
}

#endif
