/* Area lights and cookies with known answers. */
#ifndef TESTS_LIGHTS_H
#define TESTS_LIGHTS_H

#include "base/maths.h"

#include <softgi/bake.h>

/* Red irradiance before shadows, as a plain sum over small parts of the rectangle. */
double test_rectangle_irradiance(sgi_light light, vec3s point, vec3s normal);

/* A window of four panes. The top row is red and green, and the bottom row red and black. */
sgi_image test_panes(void);
uint32_t test_add_panes(sgi_scene *scene);

#endif
