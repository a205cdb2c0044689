#include "support/gloss.h"

#include "support/check.h"

vec3s test_reflection(const sgi_runtime *runtime, test_gloss point)
{
    const vec3s direction = glms_vec3_normalize(glms_vec3_sub(point.target, point.position));
    vec3s radiance = {{NAN, NAN, NAN}};
    sgi_reflection_span span = {.struct_size = sizeof span,
                                .count = 1,
                                .anchor = point.moves ? point.position.raw : NULL,
                                .roughness = &point.roughness};
    for (int c = 0; c < 3; c++) {
        span.position[c] = &point.position.raw[c];
        span.normal[c] = &point.normal.raw[c];
        span.direction[c] = &direction.raw[c];
        span.irradiance[c] = point.irradiance;
        span.radiance[c] = &radiance.raw[c];
    }
    assert_ok(sgi_span_sample_reflections(runtime, &span));
    return radiance;
}
