/* An unbaked scene of cards, seen square on, whose pixels have closed forms. */
#ifndef TESTS_RENDER_STUDIO_H
#define TESTS_RENDER_STUDIO_H

#include "support/check.h"
#include "support/scenes.h"

#include <softgi/render.h>

enum { STUDIO_SIZE = 64, STUDIO_MIDDLE = STUDIO_SIZE / 2 };

/* The camera is at z = 1, and sees the square from -1 to 1 at z = 0. */
typedef struct studio {
    sgi_scene *scene;
    sgi_level *level;
    sgi_runtime *runtime;
    sgi_pipeline *pipeline;
    sgi_camera camera;
    sgi_frame frame; /* the options of the next picture */
    float rgb[STUDIO_SIZE][STUDIO_SIZE][3];
    uint8_t bytes[STUDIO_SIZE][STUDIO_SIZE][4];
} studio;

/* A cmocka test whose state is a studio with an empty scene. */
int studio_set_up(void **state);
int studio_tear_down(void **state);
#define studio_test(test) cmocka_unit_test_setup_teardown(test, studio_set_up, studio_tear_down)

/* That square, facing the camera. Its uv0 runs from 0 at the top left to 1. */
sgi_mesh studio_card(void);
/* White and Lambertian. */
sgi_material studio_matte(void);
/* Pixels are 0xAABBGGRR. */
sgi_texture studio_texture(studio *s, uint32_t width, uint32_t height, const uint32_t *pixels);
/* `renderer` may be NULL. */
void studio_add(studio *s, sgi_mesh mesh, sgi_material material, const sgi_renderer *renderer);
/* A sun of irradiance pi that casts no shadow, from this direction. */
void studio_sun(studio *s, float x, float y, float z);

/* Into `rgb` or `bytes`. The first picture closes the scene. */
void studio_draw(studio *s, sgi_view view);
void studio_photograph(studio *s);

#endif
