/* A scene with baked GI alone, and reading its lightmaps. */
#ifndef TESTS_LIGHTMAP_BAKED_H
#define TESTS_LIGHTMAP_BAKED_H

#include "format/level.h"
#include "support/check.h"
#include "support/scenes.h"

typedef struct baked {
    sgi_level *level;
    sgi_runtime *runtime;
} baked;

static inline sgi_scene *baked_scene(float resolution, sgi_mixed_mode mode)
{
    sgi_scene *scene = test_scene(&(sgi_settings){
        .no_realtime_gi = 1, .lightmap_resolution = resolution, .mixed_mode = mode});
    assert_ok(sgi_scene_set_probes(scene, NULL, 0, &error));
    return scene;
}

/* A black floor, as renderer 0. */
static inline sgi_scene *baked_floor(float resolution, float side)
{
    sgi_scene *scene = baked_scene(resolution, SGI_MIXED_SHADOWMASK);
    test_add_object(scene, &(test_object){.scale = {side, 1, side}});
    return scene;
}

static inline baked baked_start(sgi_scene *scene, sgi_quality quality)
{
    sgi_level *level = test_bake(scene, quality);
    return (baked){level, test_run(level)};
}

static inline sgi_surface_light baked_at(baked b, uint32_t renderer, float x, float y, float z)
{
    return test_light_at(b.runtime, renderer, (const float[]){x, y, z}, false);
}

static inline float baked_on_floor(baked b, float x, float z)
{
    return baked_at(b, 0, x, 0, z).irradiance[0];
}

static inline void baked_stop(baked b)
{
    sgi_runtime_destroy(b.runtime);
    sgi_level_destroy(b.level);
}

#endif
