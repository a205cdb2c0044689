/* The decoders of radiosity_codecs.h, with a value in each lane. Only for *.simd.c files. */
#ifndef SGI_FORMAT_LANES_RADIOSITY_CODECS_H
#define SGI_FORMAT_LANES_RADIOSITY_CODECS_H

#include "base/lanes.h"
#include "format/radiosity_codecs.h"

/* The weight in byte `link` of each word, times SGI_WEIGHT_UNIT. */
VINLINE vfloat vlink_weight(vuint words, int link)
{
    int shift = SGI_WEIGHT_SHIFT - 8 * link;
    return (vfloat)((shift >= 0 ? words << shift : words >> -shift) & 255u << SGI_WEIGHT_SHIFT);
}

VINLINE vint vtap_gather_point(vuint taps)
{
    return (vint)(taps >> SGI_TAP_WEIGHT_BITS);
}

VINLINE vfloat vtap_weight(vuint taps)
{
    return vto_float((vint)(taps & SGI_TAP_FULL_WEIGHT));
}

#endif
