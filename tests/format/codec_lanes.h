/* The solver's vector decoders, for one value at a time. */
#ifndef TESTS_FORMAT_CODEC_LANES_H
#define TESTS_FORMAT_CODEC_LANES_H

#include "base/cpu.h"

typedef struct test_lane_decoders {
    float (*weight)(uint32_t word, int link);
    uint32_t (*tap_gather_point)(uint32_t tap);
    float (*tap_weight)(uint32_t tap);
} test_lane_decoders;

SGI_KERNEL_DECLARE(const test_lane_decoders, test_decoders);

#endif
