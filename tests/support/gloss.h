/* Asking a runtime what one glossy point reflects. Any failure ends the test. */
#ifndef TESTS_GLOSS_H
#define TESTS_GLOSS_H

#include "base/maths.h"

#include <softgi/reflections.h>

typedef struct test_gloss {
    vec3s position, normal, target; /* the lobe points at the last */
    float roughness;
    bool moves;              /* it is its own anchor */
    const float *irradiance; /* grey; NULL: nothing is dimmed */
} test_gloss;

vec3s test_reflection(const sgi_runtime *runtime, test_gloss point);

#endif
