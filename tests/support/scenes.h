/* Small scenes for tests, built through the public API. Any failure ends the test. */
#ifndef TESTS_SCENES_H
#define TESTS_SCENES_H

#include <softgi/bake.h>

typedef enum test_shape {
    TEST_QUAD, /* 1 m square at y = 0, facing +Y */
    TEST_BOX,  /* 1 m cube about the origin, facing out */
    TEST_ROOM, /* the same, facing in */
    TEST_BALL, /* smooth sphere of radius 1 m, facing out */
    TEST_DOME  /* the same, facing in */
} test_shape;

/* An object with a mesh of its own, which is Lambertian by default. */
typedef struct test_object {
    const char *name;
    test_shape shape;
    float position[3], rotation[3], scale[3]; /* as in sgi_object */
    float albedo[3], emission[3];
    float metallic, specular, polish; /* polish is 1 less the roughness */
    float clearness;                  /* 1 less the alpha: above 0, it is blended */
    bool double_sided;
    sgi_renderer renderer; /* struct_size, mesh and object are filled in */
} test_object;

/* `settings` may be NULL. Here and below, struct_size may be left out. */
sgi_scene *test_scene(const sgi_settings *settings);
uint32_t test_add_mesh(sgi_scene *scene, test_shape kind);
/* Gives the renderer's index. Its object's index is one more. */
uint32_t test_add_object(sgi_scene *scene, const test_object *object);
/* A colour left at zero is white. */
uint32_t test_add_light(sgi_scene *scene, sgi_light light);
void test_set_sky(sgi_scene *scene, float radiance, sgi_mode mode);

/* Bakes on one thread, and destroys the scene. */
sgi_level *test_bake(sgi_scene *scene, sgi_quality quality);
/* A runtime on one thread, settled. */
sgi_runtime *test_run(const sgi_level *level);

/* The lightmaps where a renderer's surface is nearest to `point`. */
sgi_surface_light test_light_at(const sgi_runtime *runtime, uint32_t renderer, const float point[3],
                                bool back);

#endif
