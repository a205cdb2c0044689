/* How an image's colours are coded, and what lies beyond its edges. */
#ifndef SGI_BASE_IMAGES_H
#define SGI_BASE_IMAGES_H

#include <math.h>
#include <softgi/level.h>

static inline float sgi_srgb_to_linear(float encoded)
{
    return encoded <= 0.04045f ? encoded / 12.92f : powf((encoded + 0.055f) / 1.055f, 2.4f);
}

/* Clamping is left to the caller. */
static inline float sgi_wrapped(float coordinate, sgi_wrap mode)
{
    if (mode == SGI_WRAP_MIRROR)
        return 1.0f - fabsf(coordinate - 2.0f * floorf(0.5f * coordinate) - 1.0f);
    return mode == SGI_WRAP_REPEAT ? coordinate - floorf(coordinate) : coordinate;
}

#endif
