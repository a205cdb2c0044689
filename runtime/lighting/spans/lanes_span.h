/* Reading and writing a caller's span, whose last vector may be partly filled. Only for *.simd.c
 * files. */
#ifndef SGI_LIGHTING_SPANS_LANES_SPAN_H
#define SGI_LIGHTING_SPANS_LANES_SPAN_H

#include "base/lanes.h"

/* Up to LANES pixels of a span. */
typedef struct span_part {
    uint32_t first, count;
} span_part;

/* Lanes past the end repeat the last pixel. */
VINLINE vfloat span_read(const float *values, span_part part)
{
    if (part.count == LANES)
        return vload(values + part.first);
    return vgather(values + part.first,
                   vmin_int(vlane_index(), vsplat_int((int32_t)part.count - 1)));
}

VINLINE vvec3 span_read3(const float *const values[3], span_part part)
{
    if (!values[0])
        return vgrey3(vsplat(0.0f));
    return (vvec3){span_read(values[0], part), span_read(values[1], part),
                   span_read(values[2], part)};
}

VINLINE void span_write(float *values, span_part part, vfloat value)
{
    if (part.count == LANES) {
        vstore(values + part.first, value);
        return;
    }
    for (uint32_t i = 0; i < LANES; i++)
        if (i < part.count)
            values[part.first + i] = value[i];
}

VINLINE void span_write3(float *const values[3], span_part part, vvec3 value)
{
    if (!values[0])
        return;
    span_write(values[0], part, value.x);
    span_write(values[1], part, value.y);
    span_write(values[2], part, value.z);
}

#endif
