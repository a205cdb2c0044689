/* Checking a frame's effects. A message names the item, such as "sprite 12". */
#include "base/error.h"
#include "format/descriptors.h"
#include "lighting/interface.h"
#include "render/effects/effects.h"

#define REQUIRE_RANGE(item, field, low, high) \
    SGI_REQUIRE(sgi_all_between((const float *)&(item)->field, \
                                sizeof((item)->field) / (sizeof(float)), low, high), \
                SGI_ERROR_ARGUMENT, "%s must be from %g to %g", #field, (double)(low), \
                (double)(high))
#define REQUIRE_SANE(item, field) REQUIRE_RANGE(item, field, -SGI_MAX_MAGNITUDE, SGI_MAX_MAGNITUDE)
#define REQUIRE_POSITIVE(item, field) REQUIRE_RANGE(item, field, 0.0f, SGI_MAX_MAGNITUDE)
#define REQUIRE_COLOR(item) \
    REQUIRE_POSITIVE(item, color); \
    REQUIRE_RANGE(item, color[3], 0.0f, 1.0f)

typedef struct checker {
    const sgi_runtime *runtime;
    uint32_t known_image; /* the last that was found to exist */
} checker;

typedef sgi_result check_fn(checker *with, const void *item, sgi_error *error);

static sgi_result check_part(checker *with, const sgi_image_part *part, sgi_error *error)
{
    sgi_image image = {.struct_size = sizeof image};
    SGI_REQUIRE(!part->image || part->image == with->known_image ||
                    sgi_image_get(with->runtime, part->image, &image) == SGI_OK,
                SGI_ERROR_ARGUMENT, "there is no image %u", part->image);
    with->known_image = part->image;
    SGI_REQUIRE((uint32_t)part->filter <= SGI_FILTER_NEAREST, SGI_ERROR_ARGUMENT,
                "unknown filter %u", (uint32_t)part->filter);
    REQUIRE_RANGE(part, rect, 0.0f, 1.0f);
    return SGI_OK;
}

static sgi_result check_fog(const sgi_fog *fog, sgi_error *error)
{
    REQUIRE_POSITIVE(fog, color);
    REQUIRE_POSITIVE(fog, density);
    REQUIRE_POSITIVE(fog, start);
    REQUIRE_SANE(fog, height);
    REQUIRE_POSITIVE(fog, thickness);
    return SGI_OK;
}

static sgi_result check_sprite(checker *with, const void *item, sgi_error *error)
{
    const sgi_sprite *sprite = item;
    REQUIRE_SANE(sprite, position);
    REQUIRE_POSITIVE(sprite, size);
    REQUIRE_SANE(sprite, angle);
    REQUIRE_COLOR(sprite);
    REQUIRE_POSITIVE(sprite, softness);
    SGI_REQUIRE((uint32_t)sprite->mode <= SGI_SPRITE_LIT, SGI_ERROR_ARGUMENT, "unknown mode %u",
                (uint32_t)sprite->mode);
    return check_part(with, &sprite->part, error);
}

static sgi_result check_decal(checker *with, const void *item, sgi_error *error)
{
    const sgi_decal *decal = item;
    REQUIRE_SANE(decal, position);
    REQUIRE_SANE(decal, normal);
    REQUIRE_POSITIVE(decal, size);
    REQUIRE_POSITIVE(decal, depth);
    REQUIRE_SANE(decal, angle);
    REQUIRE_COLOR(decal);
    REQUIRE_POSITIVE(decal, emission);
    REQUIRE_RANGE(decal, roughness, 0.0f, 1.0f);
    SGI_REQUIRE(decal->color[3] == 0.0f || !glms_vec3_eq(sgi_v3(decal->normal), 0.0f),
                SGI_ERROR_ARGUMENT, "normal must not be 0");
    return check_part(with, &decal->part, error);
}

static sgi_result check_line(checker *with, const void *item, sgi_error *error)
{
    (void)with;
    const sgi_line *line = item;
    REQUIRE_SANE(line, from);
    REQUIRE_SANE(line, to);
    REQUIRE_COLOR(line);
    REQUIRE_RANGE(line, width, 0.0f, (float)SGI_MAX_IMAGE_SIZE);
    return SGI_OK;
}

static sgi_result check_overlay(checker *with, const void *item, sgi_error *error)
{
    const sgi_overlay *overlay = item;
    REQUIRE_SANE(overlay, position);
    REQUIRE_POSITIVE(overlay, size);
    REQUIRE_COLOR(overlay);
    SGI_REQUIRE(!overlay->pixels || (overlay->width - 1 < SGI_MAX_IMAGE_SIZE &&
                                     overlay->height - 1 < SGI_MAX_IMAGE_SIZE),
                SGI_ERROR_ARGUMENT, "its pixels need a width and a height from 1 to %u",
                SGI_MAX_IMAGE_SIZE);
    return check_part(with, &overlay->part, error);
}

static sgi_result check_all(checker *with, const char *kind, const void *items, uint32_t count,
                            size_t size, check_fn *check, sgi_error *error)
{
    SGI_REQUIRE(items || !count, SGI_ERROR_ARGUMENT, "the frame has a %s count but no %ss", kind,
                kind);
    SGI_REQUIRE(count <= SGI_MAX_EFFECTS, SGI_ERROR_LIMIT, "a frame has at most %u %ss",
                SGI_MAX_EFFECTS, kind);
    sgi_error cause;
    for (uint32_t i = 0; i < count; i++)
        if (check(with, (const char *)items + i * size, &cause) != SGI_OK)
            return SGI_FAIL(error, cause.code, "%s %u: %s", kind, i, cause.message);
    return SGI_OK;
}

sgi_result sgi_effects_accept(const sgi_frame *frame, const sgi_runtime *runtime, sgi_error *error)
{
    checker with = {runtime, 0};
    sgi_error cause;
    if (check_fog(&frame->fog, &cause) != SGI_OK)
        return SGI_FAIL(error, cause.code, "fog: %s", cause.message);
    SGI_TRY(check_all(&with, "sprite", frame->sprites, frame->sprite_count, sizeof(sgi_sprite),
                      check_sprite, error));
    SGI_TRY(check_all(&with, "decal", frame->decals, frame->decal_count, sizeof(sgi_decal),
                      check_decal, error));
    SGI_TRY(check_all(&with, "line", frame->lines, frame->line_count, sizeof(sgi_line), check_line,
                      error));
    return check_all(&with, "overlay", frame->overlays, frame->overlay_count, sizeof(sgi_overlay),
                     check_overlay, error);
}
