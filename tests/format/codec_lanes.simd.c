#include "format/codec_lanes.h"

#include "format/lanes_radiosity_codecs.h"

static float weight(uint32_t word, int link)
{
    return vlink_weight(word + (vuint){0}, link)[LANES - 1];
}

static uint32_t tap_gather_point(uint32_t tap)
{
    return (uint32_t)vtap_gather_point(tap + (vuint){0})[LANES - 1];
}

static float tap_weight(uint32_t tap)
{
    return vtap_weight(tap + (vuint){0})[LANES - 1];
}

const test_lane_decoders SGI_KERNEL(test_decoders) = {weight, tap_gather_point, tap_weight};
