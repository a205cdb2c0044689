/* Lanes, continued: what the rasteriser needs besides. */
#ifndef SGI_BASE_LANES_RASTER_H
#define SGI_BASE_LANES_RASTER_H

#include "base/lanes_records.h"

/* The inverse of vload_records, to consecutive records. It spoils `words`. */
VINLINE void vstore_records(void *records, vint words[4])
{
    vtranspose_groups(words);
    VUNROLL
    for (int row = 0; row < 4; row++) {
#define RECORD(g) ((void *)((char *)records + 16 * (4 * (g) + row)))
#if LANES == 16
        _mm_storeu_si128(RECORD(0), _mm512_castsi512_si128((vnative)words[row]));
        _mm_storeu_si128(RECORD(1), _mm512_extracti32x4_epi32((vnative)words[row], 1));
        _mm_storeu_si128(RECORD(2), _mm512_extracti32x4_epi32((vnative)words[row], 2));
        _mm_storeu_si128(RECORD(3), _mm512_extracti32x4_epi32((vnative)words[row], 3));
#elif LANES == 8
        _mm256_storeu2_m128i(RECORD(1), RECORD(0), (vnative)words[row]);
#else
        vstore_int(RECORD(0), words[row]);
#endif
#undef RECORD
    }
}

/* As vload_records, from an array of them, by indices of one byte. */
VINLINE void vload_listed_records(const void *records, const uint8_t *listed, vint words[4])
{
    uint32_t index[LANES];
    VUNROLL
    for (int i = 0; i < LANES; i++)
        index[i] = listed[i];
    vload_records(records, index, 16, words);
}

/* `yes` where a > b. Unlike vselect_int of a comparison, this is one masked move. */
VINLINE vint vselect_greater(vint a, vint b, vint yes, vint no)
{
#if LANES == 16
    return (vint)_mm512_mask_mov_epi32((vnative)no, _mm512_cmpgt_epi32_mask((vnative)a, (vnative)b),
                                       (vnative)yes);
#elif LANES == 8
    return (vint)_mm256_blendv_ps((vfloat)no, (vfloat)yes, (vfloat)(a > b));
#else
    return vselect_int(a > b, yes, no);
#endif
}

/* `sum`, plus `term` where `test` is above 0. */
VINLINE vfloat vadd_where_positive(vfloat test, vfloat sum, vfloat term)
{
#if LANES == 16
    return _mm512_mask_add_ps(sum, _mm512_cmp_ps_mask(test, vsplat(0.0f), _CMP_GT_OQ), sum, term);
#else
    return sum + vkeep(test > 0.0f, term);
#endif
}

/* The inverse of vbits. */
VINLINE vint vmask_of_bits(uint32_t bits)
{
#if LANES == 16
    return (vint)_mm512_movm_epi32((__mmask16)bits);
#else
    return (vload_int((const int32_t[]){1, 2, 4, 8, 16, 32, 64, 128}) & (int32_t)bits) != 0;
#endif
}

#endif
