#include "import/images/pictures.h"

#include "import/images/formats.h"
#include "import/images/openexr.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double sgi_header_number(const char **text)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0), hosts = uselocale(plain);
    char *end;
    double number = strtod(*text, &end);
    uselocale(hosts);
    if (plain)
        freelocale(plain);
    number = end == *text ? NAN : number;
    *text = end;
    return number;
}

static sgi_result decode_pixels(sgi_bytes file, sgi_image_layout layout, sgi_heap *heap,
                                sgi_decoded_image *image, sgi_error *error)
{
    SGI_TRY(sgi_image_decode_as(file.at, (uint32_t)file.size, layout, heap, image, error));
    SGI_REQUIRE(!image->cut_short, SGI_ERROR_FORMAT, "it is cut short");
    return SGI_OK;
}

static sgi_result decode_bytes(sgi_bytes file, sgi_heap *heap, sgi_picture *picture,
                               sgi_error *error)
{
    if (sgi_is_webp(file)) {
        sgi_bitmap bitmap;
        SGI_TRY(sgi_webp_decode(file, heap, &bitmap, NULL, error));
        *picture = (sgi_picture){bitmap.width, bitmap.height, {.rgba = (uint8_t *)bitmap.pixels}};
        return SGI_OK;
    }
    sgi_decoded_image image;
    SGI_TRY(decode_pixels(file, SGI_IMAGE_RGBA8, heap, &image, error));
    *picture = (sgi_picture){image.width, image.height, {.rgba = image.pixels}};
    return SGI_OK;
}

/* Only a PNG can have more than 8 bits a channel. */
static sgi_result decode_srgb(sgi_bytes file, bool wide, sgi_heap *heap, sgi_picture *picture,
                              sgi_error *error)
{
    sgi_decoded_image image;
    if (wide) {
        SGI_TRY(decode_pixels(file, SGI_IMAGE_RGB16, heap, &image, error));
    } else {
        SGI_TRY(decode_bytes(file, heap, picture, error));
        image = (sgi_decoded_image){picture->width, picture->height, picture->rgba, false};
    }
    size_t count = (size_t)image.width * image.height * 3, levels = wide ? 1 << 16 : 1 << 8;
    *picture = (sgi_picture){image.width, image.height, {SGI_NEW(heap, float, count)}};
    float *linear = SGI_NEW(heap, float, levels);
    if (!picture->rgb || !linear)
        return SGI_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < levels; i++)
        linear[i] = sgi_srgb_to_linear((float)i / (float)(levels - 1));
    for (size_t i = 0; i < count; i++)
        picture->rgb[i] = linear[wide ? ((const uint16_t *)image.pixels)[i]
                                      : ((const uint8_t *)image.pixels)[i / 3 * 4 + i % 3]];
    sgi_free(heap, linear);
    sgi_free(heap, image.pixels);
    return SGI_OK;
}

typedef struct destination {
    sgi_heap *heap;
    sgi_picture *picture;
} destination;

static float *make_room(void *user, uint32_t width, uint32_t height)
{
    const destination *to = user;
    *to->picture =
        (sgi_picture){width, height, {SGI_NEW(to->heap, float, (size_t)width *height * 3)}};
    return to->picture->rgb;
}

static sgi_result decode_light(sgi_bytes file, sgi_heap *heap, sgi_picture *picture,
                               sgi_error *error)
{
    if (sgi_starts_with(file, "#?"))
        return sgi_radiance_decode(file, heap, picture, error);
    if (sgi_starts_with(file, "PF") || sgi_starts_with(file, "Pf"))
        return sgi_pfm_decode(file, heap, picture, error);
    if (sgi_starts_with(file, "v/1\1"))
        return sgi_openexr_decode(file.at, file.size, make_room, &(destination){heap, picture},
                                  error);
    uint32_t width, height;
    sgi_result known = sgi_is_webp(file) ? SGI_OK
                                         : sgi_image_measure(file.at, (uint32_t)file.size, heap,
                                                             &width, &height, error);
    SGI_REQUIRE(known != SGI_ERROR_FORMAT, SGI_ERROR_FORMAT,
                "not a Radiance HDR, OpenEXR, PFM, PNG, JPEG, WebP, TGA or BMP image");
    SGI_TRY(known);
    return decode_srgb(file, sgi_starts_with(file, "\x89PNG"), heap, picture, error);
}

/* Filtering and a change of gamut leave slightly negative pixels, and a sun that overflows half
 * floats leaves infinite ones. */
static sgi_result make_physical(const sgi_reader *reader, const char *path, sgi_picture *picture,
                                sgi_error *error)
{
    const double noticeable_share = 0.01;
    size_t count = (size_t)picture->width * picture->height * 3, infinite = 0;
    double positive = 0.0, negative = 0.0;
    float brightest = 0.0f;
    for (size_t i = 0; i < count; i++) {
        float value = picture->rgb[i];
        SGI_REQUIRE(!isnan(value), SGI_ERROR_FORMAT, "%s: the pixel at %zu, %zu is not a number",
                    path, i / 3 % picture->width, i / 3 / picture->width);
        if (value == INFINITY) {
            infinite++;
            continue;
        }
        *(value < 0.0f ? &negative : &positive) += fabsf(value);
        brightest = SGI_MAX(brightest, value);
    }
    for (size_t i = 0; i < count; i++)
        picture->rgb[i] = SGI_MIN(SGI_MAX(picture->rgb[i], 0.0f), brightest);
    if (negative > noticeable_share * positive)
        sgi_reader_say(reader, SGI_SEVERITY_WARNING, "%s: its negative values are taken as 0",
                       path);
    if (infinite)
        sgi_reader_say(reader, SGI_SEVERITY_WARNING,
                       "%s: %zu infinite values are taken as its largest other one, %g", path,
                       infinite, (double)brightest);
    return SGI_OK;
}

typedef sgi_result decoder(sgi_bytes file, sgi_heap *heap, sgi_picture *picture, sgi_error *error);

static sgi_result load(const sgi_reader *reader, const char *path, decoder *decode, sgi_heap *heap,
                       sgi_picture *picture, sgi_error *error)
{
    if (!path)
        return SGI_OUT_OF_MEMORY(error);
    sgi_bytes file;
    SGI_TRY(sgi_reader_load(reader, heap, path, &file, error));
    sgi_result result = decode(file, heap, picture, error);
    sgi_free(heap, (void *)file.at);
    if (result != SGI_OK)
        sgi_error_prefix(error, "%s", path);
    return result;
}

sgi_result sgi_picture_load_rgb(const sgi_reader *reader, const char *origin, const char *reference,
                                sgi_heap *heap, sgi_picture *picture, sgi_error *error)
{
    const char *path = sgi_path_resolve(heap, origin, reference);
    SGI_TRY(load(reader, path, decode_light, heap, picture, error));
    return make_physical(reader, path, picture, error);
}

sgi_result sgi_picture_decode_floats(const sgi_reader *reader, const char *name, sgi_bytes file,
                                     sgi_heap *heap, sgi_picture *picture, sgi_error *error)
{
    SGI_REQUIRE(sgi_starts_with(file, "#?") || sgi_starts_with(file, "PF"), SGI_ERROR_FORMAT,
                "%s is not a Radiance HDR or a PFM", name);
    /* The decoders read headers as text, up to a zero byte. */
    uint8_t *copy = SGI_NEW(heap, uint8_t, file.size + 1);
    if (!copy)
        return SGI_OUT_OF_MEMORY(error);
    memcpy(copy, file.at, file.size);
    sgi_result result = decode_light((sgi_bytes){copy, file.size}, heap, picture, error);
    sgi_free(heap, copy);
    return result == SGI_OK ? make_physical(reader, name, picture, error) : result;
}

sgi_result sgi_picture_load_rgba(const sgi_reader *reader, const char *origin,
                                 const char *reference, sgi_heap *heap, sgi_picture *picture,
                                 sgi_error *error)
{
    return load(reader, sgi_path_resolve(heap, origin, reference), decode_bytes, heap, picture,
                error);
}
