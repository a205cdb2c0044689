/* Drawing what the mirrors show. For each in turn, the pipeline is aimed at the camera's image in
 * it, and draws that as it would any camera's tiles, but with all other pixels closed. Those hide
 * what lies behind them, so geometry costs only where the mirror shows it. */
#include "render/kernels.h"

/* The near plane is this many times as thick as the mirror, so that none of it gets in the way. */
#define CUT_MARGIN 2.0f

/* ---- Memory ---- */

static uint32_t size_at(uint32_t pixels, uint32_t level)
{
    return (pixels + (1u << level) - 1) >> level;
}

static uint32_t tiles_along(uint32_t pixels)
{
    return (pixels + SGI_TILE_SIZE - 1) / SGI_TILE_SIZE;
}

void sgi_mirrors_erase_tile(const sgi_mirrors *mirrors, uint32_t layer, uint32_t index)
{
    sgi_mirror_tile *tile = &mirrors->layers[layer].tiles.at[index];
    for (uint32_t level = 0; tile->written && level < SGI_MIRROR_LEVELS; level++) {
        uint32_t side = SGI_TILE_SIZE >> level;
        uint32_t left = index % mirrors->columns * side, top = index / mirrors->columns * side;
        uint32_t width = SGI_MIN(side, size_at(mirrors->width, level) - left);
        sgi_mirror_texel *first = mirrors->layers[layer].texels.at + mirrors->firsts[level] + left;
        for (uint32_t y = top; y < SGI_MIN(top + side, size_at(mirrors->height, level)); y++)
            memset(first + (size_t)y * (size_t)mirrors->pitches[level], 0, width * sizeof *first);
    }
    tile->written = false;
    tile->piece_count = 0;
}

/* The image is all zeros afterward, so another layout can use the same memory. */
static void lay_out(sgi_mirrors *mirrors, uint32_t width, uint32_t height)
{
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++) {
        for (uint32_t i = 0; i < mirrors->layers[layer].tiles.count; i++)
            sgi_mirrors_erase_tile(mirrors, layer, i);
        mirrors->layers[layer].tiles.count = 0;
    }
    mirrors->width = width;
    mirrors->height = height;
    mirrors->columns = tiles_along(width);
    for (uint32_t level = 0, first = 0; level <= SGI_MIRROR_LEVELS; level++) {
        mirrors->firsts[level] = (int32_t)first;
        mirrors->pitches[level] = (int32_t)size_at(width, level) + 1;
        first += (size_at(width, level) + 1) * (size_at(height, level) + 1);
    }
}

bool sgi_mirrors_fit(sgi_pipeline *pipeline, const sgi_frame *frame)
{
    sgi_mirrors *mirrors = &pipeline->mirrors;
    const bool *polished = pipeline->scene->polished;
    mirrors->enabled = sgi_view_is_radiance(frame->view) &&
                       !(frame->disabled & SGI_FEATURE_MIRRORS) &&
                       (polished[SGI_MIRRORS_SOLID] || polished[SGI_MIRRORS_BLENDED]);
    if (!mirrors->enabled)
        return true;
    if (mirrors->width != frame->width || mirrors->height != frame->height)
        lay_out(mirrors, frame->width, frame->height);
    uint32_t texels = (uint32_t)mirrors->firsts[SGI_MIRROR_LEVELS];
    uint32_t tiles = mirrors->columns * tiles_along(frame->height);
    for (int i = 0; i < SGI_MIRROR_LAYERS; i++) {
        sgi_mirror_layer *layer = &mirrors->layers[i];
        if (polished[i] &&
            !(SGI_RESIZE(&pipeline->heap, layer->texels, SGI_MAX(texels, layer->texels.count)) &&
              SGI_RESIZE(&pipeline->heap, layer->tiles, tiles)))
            return false;
    }
    return true;
}

/* ---- One view ---- */

typedef struct view_job {
    const sgi_pipeline *pipeline;
    sgi_mirror_shader *shade;
    uint32_t view;
} view_job;

static void mirror_vector(float vector[3], vec3s normal)
{
    sgi_v3_store(
        vector, sgi_v3_madd(sgi_v3(vector), normal, -2.0f * glms_vec3_dot(sgi_v3(vector), normal)));
}

static sgi_viewpoint mirrored_viewpoint(const sgi_pipeline *pipeline, const sgi_viewpoint *camera,
                                        const sgi_mirror_view *view)
{
    const sgi_mirror_plane *plane = &view->plane;
    float height = -glms_vec3_dot(plane->anchor, plane->normal);
    sgi_viewpoint seen = *camera;
    sgi_v3_store(seen.eye, sgi_v3_madd(sgi_v3(camera->eye), plane->normal, -2.0f * height));
    mirror_vector(seen.right, plane->normal);
    mirror_vector(seen.up, plane->normal);
    mirror_vector(seen.forward, plane->normal);
    seen.mirrored = true;
    seen.near_plane = 0.0f;
    seen.width >>= view->level;
    seen.height >>= view->level;
    seen.focal /= (float)(1u << view->level);
    sgi_box bounds = sgi_raster_bounds(sgi_raster_scene_draws(pipeline->scene));
    sgi_viewpoint_fit(&seen, &bounds);
    seen.advance += camera->advance;
    sgi_v3_store(seen.cut, plane->normal);
    seen.cut[3] =
        height + glms_vec3_dot(glms_vec3_sub(sgi_v3(seen.eye), sgi_v3(camera->eye)), plane->normal);
    seen.cut_slack = CUT_MARGIN * plane->thickness;
    return seen;
}

/* The frame's own viewpoint has been through all of this, so it needs no more memory. */
static void aim(sgi_pipeline *pipeline, const sgi_viewpoint *viewpoint)
{
    pipeline->viewpoint = *viewpoint;
    sgi_shadows_aim(pipeline->shadows, viewpoint);
    sgi_lamps_gather(&pipeline->lamps, &pipeline->heap, pipeline->world, viewpoint,
                     sgi_pipeline_has(pipeline, SGI_FEATURE_SHADOW_MAPS) ? pipeline->shadows
                                                                         : NULL);
    sgi_effects_place(pipeline, &pipeline->frame, viewpoint, NULL);
    SGI_KERNEL_PICK(pipeline->isa, sgi_light_effects)(pipeline);
}

/* The frame's tile at a column and row, if it shows the view. */
static const sgi_mirror_tile *tile_showing(const sgi_mirrors *mirrors, uint32_t view,
                                           uint32_t column, uint32_t row)
{
    if (column >= mirrors->columns || row >= tiles_along(mirrors->height))
        return NULL;
    const sgi_mirror_tile *tile = sgi_mirror_tile_of(mirrors, mirrors->views[view].plane.layer,
                                                     row * mirrors->columns + column);
    return tile && memchr(tile->views + 1, (int)view + 1, tile->piece_count) ? tile : NULL;
}

/* Opens the pixels for which a tile of the frame shows the view, from (left, top) on. At half size
 * all four must, or one that looks past the foot of a wall would show what is behind it. */
static void open_pixels(const sgi_mirror_tile *from, uint32_t view, uint32_t level, uint32_t left,
                        uint32_t top, sgi_tile *tile)
{
    float depths[1 + SGI_MOST_MIRRORS];
    for (uint32_t label = 0; label <= from->piece_count; label++)
        depths[label] = from->views[label] == view + 1 ? 0.0f : SGI_CLOSED_DEPTH;
    for (uint32_t i = 0; level == 0 && i < SGI_TILE_PIXELS; i++)
        tile->solid.depth[i] = depths[from->labels[i]];
    for (uint32_t y = 0; level == 1 && y < SGI_TILE_SIZE / 2; y++)
        for (uint32_t x = 0; x < SGI_TILE_SIZE / 2; x++) {
            const uint8_t *labels = from->labels + sgi_tile_index(2 * x, 2 * y);
            float upper = SGI_MAX(depths[labels[0]], depths[labels[1]]);
            float lower =
                SGI_MAX(depths[labels[SGI_BLOCK_SIZE]], depths[labels[SGI_BLOCK_SIZE + 1]]);
            tile->solid.depth[sgi_tile_index(left + x, top + y)] = SGI_MAX(upper, lower);
        }
}

static void draw_view_tile(void *context, uint32_t index, uint32_t worker_index)
{
    const view_job *job = context;
    const sgi_pipeline *pipeline = job->pipeline;
    const sgi_mirrors *mirrors = &pipeline->mirrors;
    const uint32_t level = mirrors->views[job->view].level, half = SGI_TILE_SIZE / 2;
    uint32_t columns = tiles_along(pipeline->viewpoint.width);
    uint32_t column = index % columns, row = index / columns;
    const sgi_mirror_tile *parts[4] = {NULL};
    for (uint32_t i = 0; i < 1u << 2 * level; i++)
        parts[i] =
            tile_showing(mirrors, job->view, (column << level) + i % 2, (row << level) + i / 2);
    if (!parts[0] && !parts[1] && !parts[2] && !parts[3])
        return;

    sgi_worker *worker = &pipeline->workers[worker_index];
    sgi_tile *tile = worker->tile;
    double start = sgi_seconds();
    sgi_raster_start_tile(&pipeline->viewpoint, column * SGI_TILE_SIZE, row * SGI_TILE_SIZE, tile);
    for (uint32_t i = 0; level && i < SGI_TILE_PIXELS; i++)
        tile->solid.depth[i] = SGI_CLOSED_DEPTH;
    for (uint32_t i = 0; i < 4; i++)
        if (parts[i])
            open_pixels(parts[i], job->view, level, i % 2 * half, i / 2 * half, tile);
    sgi_raster_draw_solid(sgi_raster_scene_draws(pipeline->scene), tile);
    double drawn = sgi_seconds();
    job->shade(pipeline, worker);
    SGI_KERNEL_PICK(pipeline->isa, sgi_store_mirror)(pipeline, worker, job->view);
    worker->triangles += tile->triangles;
    worker->raster_seconds += drawn - start;
    worker->shading_seconds += sgi_seconds() - drawn;
}

/* ---- All of them ---- */

static void blur_tile(void *context, uint32_t index, uint32_t worker)
{
    const sgi_pipeline *pipeline = context;
    const sgi_mirrors *mirrors = &pipeline->mirrors;
    double start = sgi_seconds();
    for (uint32_t layer = 0; layer < SGI_MIRROR_LAYERS; layer++)
        if (mirrors->layers[layer].tiles.count && mirrors->layers[layer].tiles.at[index].written)
            SGI_KERNEL_PICK(pipeline->isa, sgi_blur_mirror)(mirrors, layer, index, mirrors->levels);
    pipeline->workers[worker].shading_seconds += sgi_seconds() - start;
}

bool sgi_mirrors_draw(sgi_pipeline *pipeline, sgi_mirror_shader *shade)
{
    sgi_mirrors *mirrors = &pipeline->mirrors;
    uint32_t tiles = mirrors->columns * tiles_along(mirrors->height);
    bool any_waits = false;
    for (uint32_t i = 0; mirrors->enabled && i < tiles; i++)
        any_waits |= sgi_mirrors_hold_back(mirrors, i);
    uint32_t count = any_waits ? sgi_mirrors_choose(mirrors, &pipeline->viewpoint) : 0;
    if (!count)
        return any_waits;

    const sgi_viewpoint camera = pipeline->viewpoint;
    const sgi_frame frame = pipeline->frame;
    pipeline->frame.view = SGI_VIEW_FINAL;
    pipeline->frame.line_count = pipeline->frame.overlay_count = 0;
    bool blurs = false;
    for (uint32_t i = 0; i < count; i++) {
        const sgi_mirror_view *view = &mirrors->views[i];
        sgi_viewpoint seen = mirrored_viewpoint(pipeline, &camera, view);
        pipeline->frame.wipe = frame.wipe / (float)(1u << view->level);
        aim(pipeline, &seen);
        sgi_jobs_run(pipeline->jobs, tiles_along(seen.width) * tiles_along(seen.height),
                     draw_view_tile, &(view_job){pipeline, shade, i});
        blurs |= view->plane.blurs;
    }
    pipeline->frame = frame;
    aim(pipeline, &camera);
    for (mirrors->levels = 1; blurs && mirrors->levels < SGI_MIRROR_LEVELS; mirrors->levels++)
        sgi_jobs_run(pipeline->jobs, tiles, blur_tile, pipeline);
    return true;
}
