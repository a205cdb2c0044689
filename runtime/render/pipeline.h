/* The inside of a pipeline. While a frame is drawn, its jobs read the pipeline and write only to
 * their own worker and their own part of the canvas. */
#ifndef SGI_RENDER_PIPELINE_H
#define SGI_RENDER_PIPELINE_H

#include "base/cpu.h"
#include "lighting/interface.h"
#include "lighting/level/cuts.h"
#include "render/debug_views/charts.h"
#include "render/effects/effects.h"
#include "render/history.h"
#include "render/meshes.h"
#include "render/mirrors/mirrors.h"
#include "render/post/bloom.h"
#include "render/post/exposure.h"
#include "render/raster/scene.h"
#include "render/schedule.h"
#include "render/shading/body_grid.h"
#include "render/shading/deferred.h"
#include "render/shading/materials.h"

#include <softgi/render.h>

/* The parts of a pixel's key. */
enum {
    SGI_KEY_SURFACE = 0xff, /* changes slowly along one surface, and jumps at its edges */
    SGI_KEY_HARD = 0x100,   /* its texels have hard edges */
    SGI_KEY_MOVING = 0x200  /* its depth does not tell where it was in the last frame */
};

/* A shaded tile, in the order of sgi_tile_index. */
typedef struct sgi_shaded_tile {
    _Alignas(64) float radiance[3][SGI_TILE_PIXELS];
    uint32_t keys[SGI_TILE_PIXELS];
} sgi_shaded_tile;

typedef struct sgi_worker {
    sgi_shaded_tile shaded;
    sgi_tile *tile;
    struct sgi_sorter *sorter;
    sgi_shadow_reader *shadows;
    SGI_ARRAY(uint32_t) lamps; /* those in the tile's frustum */
    sgi_layer_lamps *layer_lamps;
    sgi_body_grid *body_grid;
    sgi_deferred *deferred; /* NULL until there are enough lamps to need it */
    sgi_tile_effects effects;
    /* Of this frame. */
    sgi_histogram histogram;
    double raster_seconds, shading_seconds;
    uint32_t triangles;
} sgi_worker;

enum { SGI_EDGE_MARGIN = 2 };

/* An 8-bit frame before anti-aliasing. Both arrays have a margin that is safe to read. */
typedef struct sgi_canvas {
    size_t pitch;               /* pixels */
    SGI_ARRAY(uint32_t) colors; /* in the target's order, with the key in place of alpha */
    SGI_ARRAY(uint8_t) edges;   /* with SGI_EDGE_MARGIN rows of zeros above and below */
} sgi_canvas;

struct sgi_pipeline {
    sgi_heap heap;
    const sgi_runtime *runtime;
    const sgi_world *world;
    const sgi_indirect_light *indirect;
    const sgi_level *level;
    sgi_jobs *jobs;
    sgi_isa isa;
    sgi_worker *workers;
    sgi_schedule schedule;

    sgi_raster_scene *scene;
    sgi_histories histories[SGI_MAX_VIEWPORTS][2]; /* perspective, and orthographic */
    sgi_materials materials;
    sgi_cut_index cuts;
    sgi_added_meshes meshes;
    sgi_chart_labels charts;

    /* Of the frame being drawn, or the last. */
    sgi_frame frame; /* with its pitch filled in */
    sgi_viewpoint viewpoint;
    sgi_lamps lamps;
    const sgi_proxy_set *proxies;
    sgi_proxy_set own_proxies; /* see sgi_runtime_proxies */
    const sgi_proxy_kernels *proxy_kernels;
    sgi_effects effects;
    sgi_mirrors mirrors;
    sgi_canvas canvas;
    sgi_bloom bloom;
    float exposure;
    sgi_shadows *shadows; /* these three are of its history */
    sgi_temporal *temporal;
    sgi_adaptation *adaptation;
    sgi_frame_stats stats;
};

static inline bool sgi_pipeline_has(const sgi_pipeline *pipeline, sgi_feature feature)
{
    return !(pipeline->frame.disabled & (uint32_t)feature);
}

/* Whether a view shows light that leaves surfaces. */
static inline bool sgi_view_is_radiance(sgi_view view)
{
    return view == SGI_VIEW_FINAL || view == SGI_VIEW_PROBES;
}

static inline bool sgi_frame_blooms(const sgi_frame *frame)
{
    return frame->format != SGI_TARGET_RGB32F && sgi_view_is_radiance(frame->view) &&
           !(frame->disabled & (SGI_FEATURE_BLOOM | SGI_FEATURE_TONE_MAPPING));
}

static inline bool sgi_view_is_irradiance(sgi_view view)
{
    return view == SGI_VIEW_DIRECT || view == SGI_VIEW_INDIRECT || view == SGI_VIEW_BAKED ||
           view == SGI_VIEW_REALTIME;
}

static inline bool sgi_shows_bodies(const sgi_pipeline *pipeline)
{
    sgi_view view = pipeline->frame.view;
    return pipeline->proxies->active && sgi_pipeline_has(pipeline, SGI_FEATURE_BODY_GI) &&
           (sgi_pipeline_has(pipeline, SGI_FEATURE_BAKED_GI) ||
            sgi_pipeline_has(pipeline, SGI_FEATURE_REALTIME_GI)) &&
           (sgi_view_is_radiance(view) ||
            (sgi_view_is_irradiance(view) && view != SGI_VIEW_DIRECT));
}

/* The others are false colours from 0 to 1. */
static inline bool sgi_view_is_exposed(sgi_view view)
{
    return sgi_view_is_radiance(view) || sgi_view_is_irradiance(view) || view == SGI_VIEW_DEPTH;
}

#endif
