/* Between lanes and the solver's records of four words. Only for *.simd.c files. */
#ifndef SGI_LIGHTING_RADIOSITY_LANES_H
#define SGI_LIGHTING_RADIOSITY_LANES_H

#include "base/lanes_records.h"
#include "format/lanes_radiosity_codecs.h"
#include "lighting/radiosity/kernels.h"

VINLINE vvec3 vload_planes(const float planes[3][SGI_BATCH], uint32_t lane)
{
    return (vvec3){vload(planes[0] + lane), vload(planes[1] + lane), vload(planes[2] + lane)};
}

VINLINE vvec3 vload_colors(const void *records, const uint32_t *index, size_t stride)
{
    vint words[4];
    vload_records(records, index, stride, words);
    return (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]};
}

/* One record of 16 bytes for each lane, one after another. */
VINLINE vvec3 vload_colors_in_order(const void *records, vint *spare)
{
    static const uint32_t in_order[SGI_BATCH] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                 8, 9, 10, 11, 12, 13, 14, 15};
    vint words[4];
    vload_records(records, in_order, 16, words);
    *spare = words[3];
    return (vvec3){(vfloat)words[0], (vfloat)words[1], (vfloat)words[2]};
}

VINLINE void vstore_colors(void *records, vvec3 color, vint spare)
{
    vint rows[4] = {(vint)color.x, (vint)color.y, (vint)color.z, spare};
    vtranspose_groups(rows);
    VUNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        memcpy((char *)records + 16 * lane, (const char *)&rows[lane % 4] + 16 * (lane / 4), 16);
}

/* Asks for bytes that may lie past their array's end. */
VINLINE void prefetch_bytes(const void *base, ptrdiff_t offset, size_t size)
{
    VUNROLL
    for (size_t at = 0; at < size; at += 64)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        __builtin_prefetch((const void *)((uintptr_t)base + (uintptr_t)offset + at));
}

VINLINE vint byte_of(vint words, uint32_t byte)
{
    return (vint)((vuint)words >> 8 * byte) & 255;
}

/* NaN becomes 0. */
VINLINE vvec3 vlimit3(vvec3 color, float limit)
{
    return (vvec3){vclamp(color.x, 0.0f, limit), vclamp(color.y, 0.0f, limit),
                   vclamp(color.z, 0.0f, limit)};
}

#endif
